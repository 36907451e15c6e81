// Checks of a matrix or a vector that lies in the back end's memory, and comes from a caller. Each waits for
// its result. Rows are counted from 0.
#pragma once

#include <optional>

#include "solvers/matrix/csr.hpp"

namespace heptad {

struct Diagonal {
  std::optional<int> zero_row;  // the first whose diagonal entry is 0 or absent
  bool is_positive;
  double spread;  // its largest magnitude over its smallest
};

// Throws an InputError unless the matrix is valid CSR with finite values. It reads nothing outside the
// arrays.
Diagonal require_valid(Context& context, const CsrView& matrix, int entries);

// These take valid matrices.
bool is_symmetric(Context& context, const CsrView& matrix);
bool has_pattern_of(Context& context, const CsrView& matrix, const Csr& other);

// The residual in the norm that divides each row by its diagonal, relative to b. Writes the residual to r,
// with 0 for a row that has only its rounding left.
double scaled_residual(Context& context, const CsrView& matrix, const double* b, const double* x, double* r);

void add_to(Context& context, double* x, const double* correction, int size);

// Returns the 2-norm. A value that is not finite is an InputError that uses the name.
double finite_norm(Context& context, const double* vector, int size, const char* name);

}  // namespace heptad
