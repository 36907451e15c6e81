#include "solvers/matrix/structure.hpp"

#include <cmath>
#include <limits>
#include <numeric>

#include "heptad/errors.hpp"
#include "solvers/matrix/transpose.hpp"

namespace heptad {
namespace {

HostCsr transposed_pattern(const HostCsr& matrix) {
  HostCsr transposed;
  transposed.cols = matrix.rows();
  transpose_rows(matrix, matrix.cols, transposed, [](int /*from*/, int /*to*/) {});
  return transposed;
}

}  // namespace

std::optional<double> entry(const HostCsr& matrix, int row, int column) {
  const auto columns = matrix.columns_of(row);
  const auto found = std::ranges::lower_bound(columns, column);
  if (found == columns.end() || *found != column) return std::nullopt;
  return matrix.values[matrix.starts[row] + (found - columns.begin())];
}

std::optional<std::pair<int, int>> first_asymmetry(const HostCsr& matrix, bool in_pattern_too) {
  constexpr double rounding = 1e-13;
  std::vector<double> root(matrix.rows());
#pragma omp parallel for
  for (int row = 0; row < matrix.rows(); ++row)
    root[row] = std::sqrt(std::fabs(entry(matrix, row, row).value_or(0)));

  const auto odd_column = [&](int row) -> std::optional<int> {
    for (int n = matrix.starts[row]; n < matrix.starts[row + 1]; ++n) {
      const int column = matrix.columns[n];
      const double value = matrix.values[n];
      const auto mirror = entry(matrix, column, row);
      const double allowed = rounding * std::max(std::fabs(value), root[row] * root[column]);
      if ((in_pattern_too && !mirror) || std::fabs(mirror.value_or(0) - value) > allowed) return column;
    }
    return std::nullopt;
  };
  int first = matrix.rows();
#pragma omp parallel for reduction(min : first)
  for (int row = 0; row < matrix.rows(); ++row) {
    if (row < first && odd_column(row)) first = row;
  }
  if (first == matrix.rows()) return std::nullopt;
  return std::pair(first, *odd_column(first));
}

HostCsr graph_of(const HostCsr& matrix) {
  const HostCsr transposed = transposed_pattern(matrix);
  HostCsr graph;
  graph.cols = matrix.cols;
  graph.columns.reserve(matrix.entries());
  std::vector<int> both;
  for (int row = 0; row < matrix.rows(); ++row) {
    both.clear();
    std::ranges::set_union(matrix.columns_of(row), transposed.columns_of(row), std::back_inserter(both));
    std::ranges::remove_copy(both, std::back_inserter(graph.columns), row);
    if (graph.columns.size() > std::numeric_limits<int>::max())
      throw InputError("the graph has 2^30 edges or more, which is too many");
    graph.starts.push_back(static_cast<int>(graph.columns.size()));
  }
  return graph;
}

HostCsr permuted(const HostCsr& matrix, const std::vector<int>& order) {
  std::vector<int> place(order.size());
  for (int n = 0; n < matrix.rows(); ++n) place[order[n]] = n;
  HostCsr result;
  result.cols = matrix.cols;
  result.columns.reserve(matrix.entries());
  result.values.reserve(matrix.entries());
  std::vector<std::pair<int, double>> entries;
  for (const int row : order) {
    entries.clear();
    for (int n = matrix.starts[row]; n < matrix.starts[row + 1]; ++n)
      entries.emplace_back(place[matrix.columns[n]], matrix.values[n]);
    result.add_row(entries);
  }
  return result;
}

}  // namespace heptad
