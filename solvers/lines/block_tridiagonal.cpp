#include "solvers/lines/solve.hpp"
#include "solvers/lines/stored.hpp"

namespace heptad {
namespace {

// A block that is too large to unroll is padded to n x n with the identity.
template <int axis, int n>
struct StoredBlockLines : Lines<axis, Row<Block<n>>, Block<n>> {
  static constexpr bool any_method = false;

  LineSet set;
  BlockBands bands;

  HEPTAD_KERNEL int size() const { return n <= largest_unrolled_block ? n : set.block; }

  HEPTAD_KERNEL Row<Block<n>> row(Index c) const {
    const double* const first = &at<axis>(bands.entries, c);
    const auto block = [&](int band) {
      return block_of<n>([&](int i, int j) -> double {
        if (std::max(i, j) >= size()) return band == 1 && i == j ? 1 : 0;
        return first[((band * size() + i) * size() + j) * bands.spacing];
      });
    };
    const double* const rhs = &at<axis>(bands.rhs, c);
    return {block(0), block(1), block(2),
            Column<n>::of([&](int i) { return i < size() ? rhs[i * bands.spacing] : 0; })};
  }

  HEPTAD_KERNEL void apply_boundary(Index c, Row<Block<n>>& row) const {
    if (!set.periodic && c[axis] == set.box.lo[axis]) row.lower = {};
    if (!set.periodic && c[axis] == set.box.hi[axis] - 1) row.upper = {};
  }

  HEPTAD_KERNEL void store(Index c, const Column<n>& values) const {
    for_indices<n>([&](int i) {
      if (i < size()) (&at<axis>(bands.x, c))[i * bands.spacing] = values[i];
    });
  }
};

template <int n>
void solve_blocks(Context& context, LineSolver& solver, const LineSet& set, const BlockBands& bands) {
  if (set.axis == 0) return solver.solve(context, StoredBlockLines<0, n>{{}, set, bands});
  solver.solve(context, StoredBlockLines<1, n>{{}, set, bands});
}

}  // namespace

void solve_block_tridiagonal(Context& context, LineSolver& solver, const LineSet& set,
                             const BlockBands& bands) {
  if (set.block == 2) return solve_blocks<2>(context, solver, set, bands);
  if (set.block == 3) return solve_blocks<3>(context, solver, set, bands);
  if (set.block == 4) return solve_blocks<4>(context, solver, set, bands);
  solve_blocks<largest_line_block>(context, solver, set, bands);
}

}  // namespace heptad
