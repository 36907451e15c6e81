// n rows of a line with 2 n + 1 bands make one row of blocks. For five bands, with primes for the second row:
//   | b0  b1  |          | b2  b3  |     | b4  0   |
//   | 0   b0' | before + | b1' b2' | x + | b3' b4' | after = rhs
#pragma once

#include <algorithm>

#include "solvers/lines/lines.hpp"

namespace heptad {

// bands(c, n) is band n of the row of cell c, and bands.prefetch_row(c) prefetches that row. The lines are
// open.
template <int axis, int n, class GivenBands>
struct BandedLines : Lines<axis, Row<Block<n>>, Block<n>> {
  static constexpr bool may_be_periodic = false;

  Box box;  // the cells of the single rows
  GivenBands bands;
  In rhs;
  Out x;

  HEPTAD_KERNEL Row<Block<n>> row(Index group) const {
    const auto entry = [&](int i, int j) {
      return std::abs(j - i) <= n ? bands(cell(group, i), n + j - i) : 0;
    };
    // The next group may lack all but its first row.
    const auto ahead = [&](int i, int j) {
      const double value = entry(i, n + j);
      return j == 0 || n * (group[axis] + 1) + j < box.extent(axis) ? value : 0;
    };
    return {block_of<n>([&](int i, int j) { return entry(i, j - n); }), block_of<n>(entry),
            block_of<n>(ahead), Column<n>::of([&](int i) { return at<axis>(rhs, cell(group, i)); })};
  }

  // The last group is filled with rows that say x = 0.
  HEPTAD_KERNEL void apply_boundary(Index group, Row<Block<n>>& row) const {
    const int rows_left = box.extent(axis) - n * group[axis];
    if (group[axis] == 0) row.lower = {};
    if (rows_left <= n) row.upper = {};
    for_indices<n>([&](int i) {
      if (i == 0 || i < rows_left) return;
      row.rhs[i] = 0;
      for_indices<n>([&](int j) {
        row.lower[j][i] = 0;
        if (j != i) row.diagonal[j][i] = row.diagonal[i][j] = 0;
      });
    });
  }

  // The first value is stored last, because the rows that fill the last group map to the last cell.
  HEPTAD_KERNEL void store(Index group, const Column<n>& values) const {
    for_indices<n>([&](int i) { at<axis>(x, cell(group, n - 1 - i)) = values[n - 1 - i]; });
  }

  void prefetch_row(Index group) const {
    for (int row = 0; row < n; ++row) {
      bands.prefetch_row(cell(group, row));
      prefetch(rhs[cell(group, row)]);
    }
  }

  HEPTAD_KERNEL Index cell(Index group, int row) const {
    return group.with(axis, std::min(box.lo[axis] + n * group[axis] + row, box.hi[axis] - 1));
  }
};

}  // namespace heptad
