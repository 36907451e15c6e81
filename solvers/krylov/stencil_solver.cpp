#include "solvers/krylov/stencil_solver.hpp"

#include "solvers/ilu/eisenstat_cg.hpp"
#include "solvers/ilu/ilu0.hpp"
#include "solvers/krylov/jacobi.hpp"
#include "solvers/krylov/plain_cg.hpp"

namespace heptad {
namespace {

// Eisenstat's form needs every coupling to be in the factor, and a periodic wrap is not.
bool fuses(const Box& box, const Periodicity& periodic, PreconditionerKind kind) {
  return resolved(kind) == PreconditionerKind::ilu0 && !wraps(box, periodic, 0) && !wraps(box, periodic, 1) &&
         !wraps(box, periodic, 2);
}

}  // namespace

StencilSolver::StencilSolver(Context& context, const Stencil& matrix, PreconditionerKind kind) {
  if (resolved(kind) == PreconditionerKind::ilu0) {
    auto ilu = std::make_unique<Ilu0>(context, matrix);
    if (fuses(matrix.faces().box(), matrix.faces().periodic(), kind)) {
      recurrence_ = std::make_unique<EisenstatCg>(context, *ilu);
    }
    preconditioner_ = std::move(ilu);
  } else if (kind == PreconditionerKind::jacobi) {
    preconditioner_ = std::make_unique<Jacobi>(context, matrix);
  }
  if (!recurrence_) recurrence_ = std::make_unique<PlainCg>(context, matrix, preconditioner_.get());
  cg_ = std::make_unique<Cg>(context, matrix, *recurrence_);
}

std::size_t StencilSolver::bytes(const Box& box, const Periodicity& periodic, PreconditionerKind kind,
                                 Backend backend) {
  const std::size_t vector = Layout(box).size() * sizeof(double);
  std::size_t bytes =
      fuses(box, periodic, kind) ? EisenstatCg::bytes(box, backend) : PlainCg::vector_count * vector;
  if (resolved(kind) == PreconditionerKind::ilu0) bytes += Ilu0::bytes(box, backend);
  if (kind == PreconditionerKind::jacobi) bytes += vector;
  return bytes;
}

void StencilSolver::analyse(Context& context) {
  const auto timed = context.timers().time(Phase::analysis);
  if (preconditioner_) preconditioner_->analyse(context);
}

void StencilSolver::factor(Context& context) {
  const auto timed = context.timers().time(Phase::factorization);
  if (preconditioner_) preconditioner_->factor(context);
}

SolveReport StencilSolver::solve(Context& context, Field<>& b, Field<>& x, const StoppingRule& rule) {
  const auto timed = context.timers().time(Phase::solve);
  return cg_->solve(context, b.data(), x.data(), rule);
}

}  // namespace heptad
