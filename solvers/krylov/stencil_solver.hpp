// PCG for a stencil, with the preconditioner and the recurrence that suit it. Times its own phases.
#pragma once

#include <cstddef>
#include <memory>

#include "solvers/krylov/krylov.hpp"
#include "solvers/krylov/preconditioner.hpp"
#include "solvers/matrix/stencil.hpp"

namespace heptad {

// The method that will run.
TriangularMethod stencil_method(TriangularMethod wish, Backend backend);

class StencilSolver {
 public:
  // Allocates all that it will need. The matrix must outlive it.
  StencilSolver(Context& context, const Stencil& matrix, PreconditionerKind kind,
                TriangularMethod triangular = TriangularMethod::automatic);

  // An estimate, unless the triangular solves are the grid's.
  static std::size_t bytes(const Box& box, const Periodicity& periodic, PreconditionerKind kind,
                           TriangularMethod triangular, Backend backend);

  void analyse(Context& context);
  void factor(Context& context);
  SolveReport solve(Context& context, Field<>& b, Field<>& x, const StoppingRule& rule);

 private:
  std::unique_ptr<Preconditioner> preconditioner_;
  std::unique_ptr<Recurrence> recurrence_;
  std::unique_ptr<Krylov> krylov_;
};

}  // namespace heptad
