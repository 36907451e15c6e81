#include "solvers/matrix/bands.hpp"

#include <cmath>

namespace heptad {
namespace {

template <class Test>
std::optional<std::pair<int, int>> first_nonzero(const HostCsr& matrix, Test holds) {
  for (int row = 0; row < matrix.rows(); ++row) {
    for (int n = matrix.starts[row]; n < matrix.starts[row + 1]; ++n) {
      if (matrix.values[n] != 0 && holds(row, matrix.columns[n])) return std::pair(row, matrix.columns[n]);
    }
  }
  return std::nullopt;
}

int bandwidth(const HostCsr& matrix) {
  int widest = 0;
  first_nonzero(matrix, [&](int row, int column) {
    widest = std::max(widest, std::abs(row - column));
    return false;
  });
  return widest;
}

// The entry that has ruled out one size mostly rules out the next.
std::optional<int> smallest_block(const HostCsr& matrix, int from, int to, int reach) {
  std::optional<std::pair<int, int>> beyond;
  for (int block = from; block <= to; ++block) {
    if (beyond && std::abs(beyond->first / block - beyond->second / block) > reach) continue;
    beyond = entry_beyond_blocks(matrix, block, reach);
    if (!beyond) return block;
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::pair<int, int>> entry_beyond_blocks(const HostCsr& matrix, int block, int reach) {
  return first_nonzero(matrix,
                       [&](int row, int column) { return std::abs(row / block - column / block) > reach; });
}

int tridiagonal_block(const HostCsr& matrix) {
  const int widest = std::max(bandwidth(matrix), 1);
  return smallest_block(matrix, widest / 2 + 1, widest, 1).value_or(widest);
}

std::optional<int> diagonal_block(const HostCsr& matrix, int largest) {
  return smallest_block(matrix, bandwidth(matrix) + 1, largest, 0);
}

std::optional<int> stride_of(const HostCsr& matrix) {
  const int stride = std::max(bandwidth(matrix), 1);
  if (first_nonzero(matrix,
                    [&](int row, int column) { return row != column && std::abs(row - column) != stride; }))
    return std::nullopt;
  return stride;
}

bool is_quasi_tridiagonal(const HostCsr& matrix) {
  for (int row = 0; row < matrix.rows(); ++row) {
    double spare = 0;
    for (int n = matrix.starts[row]; n < matrix.starts[row + 1]; ++n) {
      const int distance = std::abs(matrix.columns[n] - row);
      spare += std::fabs(matrix.values[n]) * (distance == 0 ? 1 : -std::min(distance, 2));
    }
    if (!(spare > 0)) return false;
  }
  return true;
}

}  // namespace heptad
