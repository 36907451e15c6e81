#include "solvers/matrix/grid_matrix.hpp"

#include <cmath>

#include "solvers/matrix/structure.hpp"
#include "solvers/runtime/reduce.hpp"

namespace heptad {
namespace {

// A stencil holds the diagonal as a sum, in which a far larger coupling would round it away.
constexpr double most_coupling = 1e4;

// Returns the largest distance of an entry below the diagonal, and the smallest above 1, negated.
HEPTAD_KERNEL Reduction<0, 2> distances_in_row(Count row, CsrView a) {
  auto found = Reduction<0, 2>::empty();
  for (int n = a.starts[row]; n < a.starts[row + 1] && a.columns[n] < row - 1; ++n)
    found.add({static_cast<double>(row - a.columns[n]), static_cast<double>(a.columns[n] - row)});
  return found;
}

// A row of a grid has its entries above the diagonal among its last three.
HEPTAD_KERNEL double upper_entry(const CsrView& a, int entries, Count row, Count column) {
  const int end = std::clamp(a.starts[row + 1], 0, entries);
  double value = 0;
  for (int n = std::max({a.starts[row], end - 3, 0}); n < end; ++n)
    value = a.columns[n] == column ? a.values[n] : value;
  return value;
}

// Marks a row that does not fit, and returns the diagonal and its negative.
HEPTAD_KERNEL Reduction<0, 3> gather_row(Index c, Box box, CsrView a, int entries, std::array<Out, 3> lower,
                                         Out row_sum) {
  const Count row = box.number(c);
  const std::array<Count, 3> strides{1, box.extent(0), Count{box.extent(0)} * box.extent(1)};
  const int first = a.starts[row];
  const int end = a.starts[row + 1];
  bool fits = first >= 0 && first < end && end <= entries && end - first <= 7;
  std::array<double, 3> below{};
  double diagonal = 0;
  double couplings = 0;
  double largest = 0;
  for (int n = first; fits && n < end; ++n) {
    const Count offset = a.columns[n] - row;
    const double value = a.values[n];
    bool is_neighbour = false;
    for (int axis = 0; axis < 3; ++axis) {
      const bool is_below = offset == -strides[axis] && c[axis] > 0;
      below[axis] = is_below ? value : below[axis];
      is_neighbour = is_neighbour || is_below || (offset == strides[axis] && c[axis] + 1 < box.extent(axis));
    }
    fits = (is_neighbour || offset == 0) && (n == first || a.columns[n - 1] < a.columns[n]);
    (offset == 0 ? diagonal : couplings) += value;
    largest = std::max(largest, std::fabs(value));
  }
  for (int axis = 0; axis < 3; ++axis) {
    const double mirror = c[axis] > 0 ? upper_entry(a, entries, row - strides[axis], row) : 0;
    fits = fits && std::fabs(below[axis] - mirror) <= 1e-14 * std::fabs(mirror);
    lower[axis][c] = -below[axis];
  }
  row_sum[c] = diagonal + couplings;
  return {mark_if(!(fits && diagonal > 0 && largest <= most_coupling * diagonal &&
                    std::isfinite(diagonal + couplings)),
                  row),
          diagonal, -diagonal};
}

}  // namespace

std::optional<Box> grid_of_pattern(Context& context, const CsrView& matrix) {
  const auto [largest, least_negated] = reduce<distances_in_row>(context, Count{matrix.rows}, matrix).value;
  if (std::isinf(largest)) return box_of(matrix.rows, 1);
  const auto row = static_cast<int>(-least_negated);
  const int plane = largest > row ? static_cast<int>(largest) : matrix.rows;
  if (plane % row != 0 || matrix.rows % plane != 0) return std::nullopt;
  return box_of(row, plane / row, matrix.rows / plane);
}

std::optional<double> gather_stencil(Context& context, const CsrView& matrix, int entries,
                                     FaceCoefficients& faces, Stencil& stencil) {
  const std::array lower{faces.lower(0).out(), faces.lower(1).out(), faces.lower(2).out()};
  const auto [misfit, largest, least_negated] =
      reduce<gather_row>(context, faces.box(), faces.box(), matrix, entries, lower, stencil.row_sum().out())
          .value;
  return first_marked(misfit) ? std::nullopt : std::optional(-largest / least_negated);
}

bool GridMatrix::has_positive_pivots() const {
  const std::array stride = strides();
  std::vector<double> inverse(diagonal.size());
  for (int n = 0; n < box.size(); ++n) {
    double pivot = diagonal[n];
    for (int axis = 0; axis < 3; ++axis) {
      if (n < stride[axis]) continue;
      const double coupling = lower[axis][n];
      if (std::fabs(coupling) > most_coupling * std::min(diagonal[n], diagonal[n - stride[axis]]))
        return false;
      pivot -= coupling * inverse[n - stride[axis]] * coupling;
    }
    if (!(pivot > 1e-10 * diagonal[n])) return false;
    inverse[n] = 1 / pivot;
  }
  return true;
}

std::optional<GridMatrix> recognise_grid(const HostCsr& matrix) {
  if (matrix.rows() != matrix.cols || matrix.entries() <= matrix.rows()) return std::nullopt;
  Context host(Backend::cpu);
  const std::optional<Box> box = grid_of_pattern(
      host, {matrix.rows(), matrix.starts.data(), matrix.columns.data(), matrix.values.data()});
  if (!box || first_asymmetry(matrix, true)) return std::nullopt;

  const std::vector<double> zeros(matrix.rows());
  GridMatrix grid{*box, zeros, {zeros, zeros, zeros}};
  const std::array strides = grid.strides();
  bool misfits = false;
#pragma omp parallel for reduction(|| : misfits)
  for (int row = 0; row < matrix.rows(); ++row) {
    grid.diagonal[row] = entry(matrix, row, row).value_or(0);
    for (int n = matrix.starts[row]; n < matrix.starts[row + 1] && matrix.columns[n] < row; ++n) {
      const int axis =
          static_cast<int>(std::ranges::find(strides, row - matrix.columns[n]) - strides.begin());
      misfits = misfits || axis == 3 || grid.box.cell(row)[axis] == 0;
      if (!misfits) grid.lower[axis][row] = -matrix.values[n];
    }
  }
  if (misfits) return std::nullopt;
  return grid;
}

}  // namespace heptad
