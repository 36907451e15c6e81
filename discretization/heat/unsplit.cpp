#include "discretization/heat/unsplit.hpp"

#include <fmt/format.h>

#include "solvers/matrix/stencil_csr.hpp"
#include "solvers/runtime/for_each.hpp"

namespace heptad {
namespace {

HEPTAD_KERNEL void set_scaled(Index c, double shift, In capacity, Out excess) {
  excess[c] = shift * capacity[c];
}
HEPTAD_KERNEL void add_wall(Index c, In conductance, Out excess) { excess[c] += conductance[c]; }
HEPTAD_KERNEL void withdraw(Index c, Coordinates x, double per_volume, Out r) {
  r[c] -= per_volume * x.volume(c);
}

}  // namespace

UnsplitStepper::UnsplitStepper(Context& context, const HeatProblem& problem, const Faces& faces)
    : rule_(problem.stopping),
      matrix_(context, faces),
      rhs_(context, faces.box()),
      solver_(context, matrix_, problem.preconditioner, problem.triangular),
      report_(plan(problem, context.backend())) {
  solver_.analyse(context);
}

std::size_t UnsplitStepper::bytes(const HeatProblem& problem, Backend backend) {
  const Box box = problem.grid.box();
  return 2 * sizeof(double) * Layout(box).size() + StencilSolver::bytes(box, problem.grid.periodic(),
                                                                        problem.preconditioner,
                                                                        problem.triangular, backend);
}

SolverReport UnsplitStepper::plan(const HeatProblem& problem, Backend backend) {
  SolverReport report{"pcg", name_of(resolved(problem.preconditioner)), ""};
  if (is_factorisation(problem.preconditioner))
    report.triangular = name_of(stencil_method(problem.triangular, backend));
  return report;
}

std::optional<LinearSystem> UnsplitStepper::last_system(Context& context) const {
  if (!assembled_) return std::nullopt;
  return LinearSystem{csr_of(context, matrix_).to_host(), rhs_.to_host()};
}

void UnsplitStepper::assemble_matrix(Context& context, const Step& step) {
  const auto timed = context.timers().time(Phase::assembly);
  Field<>& excess = matrix_.excess();
  if (step.capacity) {
    for_each<set_scaled>(context, excess.box(), step.shift, step.capacity.in(), excess.out());
  } else {
    excess.clear();
  }
  for (const auto& side : step.walls.sides) {
    if (side.conductance)
      for_each<add_wall>(context, side.conductance.box(), side.conductance.in(), excess.out());
  }
}

std::optional<std::string> UnsplitStepper::solve(Context& context, const Step& step, Field<>& x) {
  if (!step.same_matrix) {
    assemble_matrix(context, step);
    solver_.factor(context);
  }
  assemble_heat_in(context, step, step.walls, rhs_);
  assembled_ = true;

  const auto timed = context.timers().time(Phase::solve);
  if (step.shift == 0 && step.body.is_floating()) {
    const Geometry& geometry = step.body.geometry;
    for_each<withdraw>(context, rhs_.box(), geometry.in(), step.body.supply().net / geometry.grid().volume(),
                       rhs_.out());
    matrix_.set_singular(true);
    matrix_.project_on_range(context, rhs_.data());
  }
  auto warning = judge(solver_.solve(context, rhs_, x, rule_));
  for (int axis = 0; axis < 3; ++axis) record_wall_heat(context, step, axis, x);
  return warning;
}

std::optional<std::string> UnsplitStepper::judge(const SolveReport& solve) {
  report_.iterations += solve.iterations;
  if (!(solve.residual <= report_.residual)) report_.residual = solve.residual;
  if (solve.status == SolveStatus::out_of_iterations) {
    throw NumericalError(
        fmt::format("the solver did not converge: after {} iterations the true relative residual is {:.3g}, "
                    "above the tolerance "
                    "{:g}; raise solver.max_iterations or solver.tolerance",
                    solve.iterations, solve.residual, rule_.tolerance));
  }
  if (solve.status == SolveStatus::broke_down) {
    throw NumericalError(
        fmt::format("the solver broke down after {} iterations, with a true relative residual of {:.3g}; "
                    "look for values so large, "
                    "so small or so unequal that double precision cannot hold them",
                    solve.iterations, solve.residual));
  }
  // A run that stalls in every step says so once, and again only if it gets much worse.
  if (solve.status == SolveStatus::converged || solve.residual < 10 * stall_reported_) return std::nullopt;
  stall_reported_ = solve.residual;
  return stall_warning(solve, rule_);
}

}  // namespace heptad
