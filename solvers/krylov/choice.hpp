// Which solver a stencil gets, from the user's wish and from a look at its values.
#pragma once

#include <string>

#include "solvers/krylov/settings.hpp"
#include "solvers/matrix/stencil.hpp"
#include "solvers/runtime/errors.hpp"

namespace heptad {

// Nothing in it is automatic. The direct method has the preconditioner `none`, and `triangular` means
// something only for a factorisation.
struct SolverChoice : SolverWish {
  std::string reason;  // a clause, such as "the problem is separable"
};

// The direct method was asked for, and cannot solve the matrix. The text says why.
struct NotSeparable : InputError {
  using InputError::InputError;
};

SolverChoice choose_solver(Context& context, const Stencil& matrix, const SolverWish& wish);

// The method that will run.
TriangularMethod stencil_method(TriangularMethod wish, Backend backend);

}  // namespace heptad
