#include "solvers/sparse/csr_checks.hpp"

#include <fmt/format.h>

#include "heptad/errors.hpp"
#include "solvers/runtime/reduce.hpp"

namespace heptad {
namespace {

// Marks the row if its start, its columns or its values are bad, if its diagonal is 0, and if that is not
// positive. The diagonal's magnitude and its negative follow.
HEPTAD_KERNEL Reduction<0, 7> check_row(Count row, CsrView a, int entries) {
  const int first = a.starts[row];
  const int end = a.starts[row + 1];
  const bool has_bad_start = first < 0 || end < first || end > entries || (row == 0 && first != 0) ||
                             (row == a.rows - 1 && end != entries);
  bool has_bad_column = false;
  bool has_bad_value = false;
  double diagonal = 0;
  for (int n = first; n < end && !has_bad_start; ++n) {
    has_bad_column =
        has_bad_column || a.columns[n] <= (n == first ? -1 : a.columns[n - 1]) || a.columns[n] >= a.rows;
    has_bad_value = has_bad_value || !std::isfinite(a.values[n]);
    if (a.columns[n] == row) diagonal = a.values[n];
  }
  return {mark_if(has_bad_start, row), mark_if(has_bad_column, row), mark_if(has_bad_value, row),
          mark_if(diagonal == 0, row), mark_if(diagonal <= 0, row),  std::fabs(diagonal),
          -std::fabs(diagonal)};
}

HEPTAD_KERNEL Reduction<2> scale_row(Count row, CsrView a, const double* b, const double* x, double* r) {
  double terms = 0;
  for (int n = a.starts[row]; n < a.starts[row + 1]; ++n) terms += std::fabs(a.values[n] * x[a.columns[n]]);
  const double residual = b[row] - a.times(static_cast<int>(row), x);
  r[row] = std::fabs(residual) > 1e-15 * terms ? residual : 0;
  const double diagonal = a.at(static_cast<int>(row), static_cast<int>(row));
  return {std::pow(r[row] / diagonal, 2), std::pow(b[row] / diagonal, 2)};
}

HEPTAD_KERNEL void add_correction(Count n, double* x, const double* correction) { x[n] += correction[n]; }

// A difference that is small beside both diagonals is the rounding of an assembly.
HEPTAD_KERNEL Reduction<0, 1> find_asymmetry(Count n, CsrView a) {
  const int row = static_cast<int>(n);
  bool differs = false;
  for (int m = a.starts[row]; m < a.starts[row + 1]; ++m) {
    const int column = a.columns[m];
    const double difference = std::fabs(a.values[m] - a.at(column, row));
    differs = differs ||
              (difference > 1e-13 * std::fabs(a.values[m]) &&
               difference > 1e-13 * std::min(std::fabs(a.at(row, row)), std::fabs(a.at(column, column))));
  }
  return {mark_if(differs, row)};
}

HEPTAD_KERNEL Reduction<0, 1> find_other_index(Count n, CsrView a, CsrView b, int entries) {
  return {mark_if((n < a.rows && a.starts[n] != b.starts[n]) || (n < entries && a.columns[n] != b.columns[n]),
                  n)};
}

HEPTAD_KERNEL Reduction<1, 1> square_if_finite(Count n, const double* x) {
  return {x[n] * x[n], mark_if(!std::isfinite(x[n]), n)};
}

}  // namespace

Diagonal require_valid(Context& context, const CsrView& matrix, int entries) {
  const auto [start, column, value, zero, not_positive, largest, least_negated] =
      reduce<check_row>(context, Count{matrix.rows}, matrix, entries).value;
  if (const auto row = first_marked(start))
    throw InputError(fmt::format(
        "row {} of the matrix has a bad start or end; the row starts must rise from 0 to the {} entries",
        *row, entries));
  if (const auto row = first_marked(column))
    throw InputError(
        fmt::format("row {} of the matrix has a bad column; a row's columns must increase, from 0 to {}",
                    *row, matrix.rows - 1));
  if (const auto row = first_marked(value))
    throw InputError(fmt::format("row {} of the matrix has a value that is not finite", *row));
  return {first_marked(zero), !first_marked(not_positive), -largest / least_negated};
}

bool is_symmetric(Context& context, const CsrView& matrix) {
  return !first_marked(reduce<find_asymmetry>(context, Count{matrix.rows}, matrix)[0]);
}

bool has_pattern_of(Context& context, const CsrView& matrix, const Csr& other) {
  return !first_marked(reduce<find_other_index>(context, Count{std::max(other.rows(), other.entries())},
                                                matrix, other.in(), other.entries())[0]);
}

double scaled_residual(Context& context, const CsrView& matrix, const double* b, const double* x, double* r) {
  const auto [of_r, of_b] = reduce<scale_row>(context, Count{matrix.rows}, matrix, b, x, r).value;
  return of_b > 0 ? std::sqrt(of_r / of_b) : 0;
}

void add_to(Context& context, double* x, const double* correction, int size) {
  for_each<add_correction>(context, Count{size}, x, correction);
}

double finite_norm(Context& context, const double* vector, int size, const char* name) {
  const auto [square, fault] = reduce<square_if_finite>(context, Count{size}, vector).value;
  if (const auto index = first_marked(fault))
    throw InputError(fmt::format("{} is not finite at the index {}", name, *index));
  return std::sqrt(square);
}

}  // namespace heptad
