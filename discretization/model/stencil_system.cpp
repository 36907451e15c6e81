#include "discretization/model/stencil_system.hpp"

#include <fmt/format.h>

namespace heptad {

SolverStats planned_solver(const SolverOptions& requested, Backend backend) {
  if (is_direct(requested.method)) return {name_of(requested.method), "none", ""};
  if (is_left_open(requested)) return {name_of(requested.method), "auto", ""};
  SolverStats report{"pcg", name_of(resolved(requested.preconditioner)), ""};
  if (is_factorisation(requested.preconditioner))
    report.triangular = name_of(stencil_method(requested.triangular, backend));
  return report;
}

StencilSystem::StencilSystem(Context& context, const Partition& partition, const SolverOptions& requested,
                             SourceLocation location, Reuse reuse, bool is_likely_separable)
    : faces(context, partition),
      matrix(context, faces),
      rhs(context, faces.box()),
      x(context, faces.box()),
      requested_(requested),
      reuse_(reuse),
      location_(std::move(location)),
      solver_(std::in_place, matrix, requested, reuse) {
  if (!context.is_dry_run()) return;
  SolverOptions likely = requested;
  if (is_likely_separable && requested.method == GridMethod::automatic && is_left_open(requested))
    likely.method = GridMethod::direct;
  solver_estimate_ = Buffer<std::byte>(context, StencilSolver::bytes(partition, likely, context.backend()));
  likely_choice_ = likely;
  if (is_cholesky_likely(partition.whole(), likely, reuse))
    likely_choice_->preconditioner = PreconditionerKind::cholesky;
}

bool StencilSystem::iterates() const {
  const SolverOptions choice = likely_choice_.value_or(solver_->choice());
  return !is_direct(choice.method) && choice.preconditioner != PreconditionerKind::cholesky;
}

void StencilSystem::factor(Context& context) {
  try {
    if (!context.is_dry_run()) solver_->factor(context);
  } catch (const InputError& fault) {
    location_.refuse(fault.what());
  }
}

void StencilSystem::checkpoint(Context& context, const Archive& archive, SolverStats& stats) {
  if (archive.is_snapshot()) return;
  solver_->checkpoint(context, archive.part("solver"));
  stats.checkpoint(archive.part("report"));
}

void StencilSystem::record(const SolveReport& solve, const StoppingRule& rule, SolverStats& stats) const {
  const SolverChoice& choice = solver_->choice();
  stats.method = name_of(choice.method);
  stats.preconditioner = name_of(choice.preconditioner);
  stats.triangular = is_factorisation(choice.preconditioner) ? name_of(choice.triangular) : "";
  stats.reason = choice.reason;
  stats.iterations += solve.iterations;
  stats.last_solve.assign(solver_->residual_history().begin(), solver_->residual_history().end());
  if (!(solve.residual <= stats.residual)) stats.residual = solve.residual;
  if (solve.status == SolveStatus::out_of_iterations) {
    throw NumericalError(
        fmt::format("the solver did not converge: after {} iterations the true relative residual is {:.3g}, "
                    "above the tolerance {:g}; raise solver.max_iterations or solver.tolerance",
                    solve.iterations, solve.residual, rule.tolerance));
  }
  if (solve.status == SolveStatus::broke_down) {
    throw NumericalError(
        fmt::format("the solver broke down after {} iterations, with a true relative residual of {:.3g}; "
                    "look for values so large, so small or so unequal that double precision cannot hold them",
                    solve.iterations, solve.residual));
  }
}

}  // namespace heptad
