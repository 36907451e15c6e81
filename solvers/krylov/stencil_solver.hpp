// PCG for a stencil, with the preconditioner and the recurrence that suit it. Times its own phases.
#pragma once

#include <cstddef>
#include <memory>

#include "solvers/krylov/cg.hpp"
#include "solvers/krylov/preconditioner.hpp"
#include "solvers/matrix/stencil.hpp"

namespace heptad {

inline PreconditionerKind resolved(PreconditionerKind kind) {
  return kind == PreconditionerKind::automatic ? PreconditionerKind::ilu0 : kind;
}

class StencilSolver {
 public:
  // Allocates all that it will need. The matrix must outlive it.
  StencilSolver(Context& context, const Stencil& matrix, PreconditionerKind kind);

  static std::size_t bytes(const Box& box, const Periodicity& periodic, PreconditionerKind kind,
                           Backend backend);

  void analyse(Context& context);
  void factor(Context& context);
  SolveReport solve(Context& context, Field<>& b, Field<>& x, const StoppingRule& rule);

 private:
  std::unique_ptr<Preconditioner> preconditioner_;
  std::unique_ptr<CgRecurrence> recurrence_;
  std::unique_ptr<Cg> cg_;
};

}  // namespace heptad
