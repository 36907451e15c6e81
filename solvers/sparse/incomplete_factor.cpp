#include "solvers/sparse/incomplete_factor.hpp"

#include <fmt/format.h>

#include <cmath>
#include <limits>

#include "heptad/errors.hpp"
#include "solvers/runtime/reduce.hpp"

namespace heptad {
namespace {

HEPTAD_KERNEL Reduction<0, 1> lacks_diagonal(Count n, CsrView a) {
  const int row = static_cast<int>(n);
  return {mark_if(!a.holds(row, row, a.place(row, row)), row)};
}

HEPTAD_KERNEL void scale_diagonal(Count n, CsrView a, double scale, double* factors) {
  factors[a.place(static_cast<int>(n), static_cast<int>(n))] *= scale;
}

// A pivot that has cancelled to rounding counts as zero.
HEPTAD_KERNEL Reduction<0, 1> pivot_fails(Count n, CsrView a, const double* factors, bool positive) {
  const int place = a.place(static_cast<int>(n), static_cast<int>(n));
  const double pivot = positive ? factors[place] : std::fabs(factors[place]);
  return {mark_if(
      !(pivot > 1e-14 * std::fabs(a.values[place]) && pivot <= std::numeric_limits<double>::max()), n)};
}

}  // namespace

IncompleteFactor::IncompleteFactor(Context& context, const Csr& matrix, bool positive_pivots)
    : matrix_(matrix), factors_(context, matrix.entries()), positive_pivots_(positive_pivots) {
  if (const auto row = first_marked(reduce<lacks_diagonal>(context, Count{matrix.rows()}, matrix.in())[0])) {
    throw NumericalError(
        fmt::format("row {} has no diagonal entry, so there is no incomplete factorisation; reorder the "
                    "rows, or solve with no preconditioner",
                    *row + 1));
  }
}

std::optional<int> IncompleteFactor::try_shift(Context& context, double shift) {
  const Count rows = matrix_.rows();
  shift_ = shift;
  context.copy(factors_.data(), matrix_.values.data(), factors_.size() * sizeof(double));
  if (shift > 0) for_each<scale_diagonal>(context, rows, matrix_.in(), 1 + shift, factors_.data());
  eliminate(context);
  return first_marked(reduce<pivot_fails>(context, rows, matrix_.in(), factors_.data(), positive_pivots_)[0]);
}

void IncompleteFactor::factor(Context& context) {
  constexpr double first_shift = 1e-3;
  constexpr double greatest_shift = 1e3;
  failed_row_ = try_shift(context, 0);
  for (auto row = failed_row_; row; row = try_shift(context, std::max(first_shift, 2 * shift_))) {
    if (shift_ < greatest_shift) continue;
    throw NumericalError(fmt::format(
        "whatever the diagonal shift, the pivot of row {} is {}", *row + 1,
        positive_pivots_ ? "not positive; a matrix that is not positive definite needs bicgstab"
                         : "zero or not finite; reorder the rows, or solve with no preconditioner"));
  }
  prepare_solves(context);
}

TriangularMethod general_method(TriangularMethod method, Backend backend) {
  const bool gpu = backend == Backend::cuda;
  const bool unavailable = method == TriangularMethod::grid ||
                           method == (gpu ? TriangularMethod::sequential : TriangularMethod::cusparse);
  if (method != TriangularMethod::automatic && !unavailable) return method;
  return gpu ? TriangularMethod::sync_free_sorted : TriangularMethod::sequential;
}

}  // namespace heptad
