// Solves with a preconditioner that is nearly the matrix itself. Both stop on the true residual.
#pragma once

#include "solvers/krylov/krylov.hpp"
#include "solvers/krylov/preconditioner.hpp"

namespace heptad {

// Takes x = M^-1 b, and goes on by BiCGStab if that misses the tolerance.
SolveReport solve_refined(Context& context, const Operator& matrix, Preconditioner& factors, double* b,
                          double* x, const StoppingRule& rule);

// From 0, adds M^-1 (b - A x) to x again and again. A residual that grows is a breakdown.
SolveReport solve_by_splitting(Context& context, const Operator& matrix, Preconditioner& part,
                               const double* b, double* x, const StoppingRule& rule);

}  // namespace heptad
