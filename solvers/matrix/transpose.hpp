// The transpose of compressed rows on the host, by a counting sort. Its rows are sorted, whether or not those
// of the matrix are.
#pragma once

#include <numeric>
#include <vector>

namespace heptad {

// Fills the starts and columns of `turned`, and calls move(from, to) with both positions of each entry.
template <class Rows, class Move>
void transpose_rows(const Rows& matrix, int column_count, Rows& turned, Move move) {
  turned.starts.assign(column_count + 1, 0);
  turned.columns.resize(matrix.columns.size());
  for (const int column : matrix.columns) ++turned.starts[column + 1];
  std::partial_sum(turned.starts.begin(), turned.starts.end(), turned.starts.begin());
  std::vector<int> next = turned.starts;
  for (int row = 0; row < matrix.rows(); ++row) {
    for (int from = matrix.starts[row]; from < matrix.starts[row + 1]; ++from) {
      const int to = next[matrix.columns[from]]++;
      turned.columns[to] = row;
      move(from, to);
    }
  }
}

}  // namespace heptad
