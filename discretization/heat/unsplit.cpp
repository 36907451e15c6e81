#include "discretization/heat/unsplit.hpp"

#include <fmt/format.h>

#include "solvers/matrix/stencil_csr.hpp"
#include "solvers/runtime/reduce.hpp"

namespace heptad {
namespace {

HEPTAD_KERNEL void set_scaled(Index c, double shift, In capacity, Out excess) {
  excess[c] = shift * capacity[c];
}
HEPTAD_KERNEL void add_wall(Index c, In conductance, Out excess) { excess[c] += conductance[c]; }
HEPTAD_KERNEL void withdraw(Index c, Coordinates x, double per_volume, Out r) {
  r[c] -= per_volume * x.volume(c);
}

template <bool heated>
HEPTAD_KERNEL void conduct(Index c, Conductances g, In temperature, In source, Out r) {
  r[c] = (heated ? source[c] : 0) - g.outflow(c, temperature);
}

HEPTAD_KERNEL void add_wall_heat(Index c, WallView wall, In temperature, Out r) {
  r[c] += wall.heat_in(c, temperature[c]);
}

HEPTAD_KERNEL Sum wall_heat(Index c, WallView wall, In temperature, In x) {
  return {wall.heat_after(c, temperature[c], x[c])};
}

HEPTAD_KERNEL void add(Index c, In x, Out temperature) { temperature[c] += x[c]; }

HEPTAD_KERNEL Sum store_heat(Index c, double scale, In x, In capacity, Out temperature) {
  const double change = scale * x[c];
  temperature[c] += change;
  return {capacity[c] * change};
}

}  // namespace

UnsplitStepper::UnsplitStepper(Context& context, const HeatProblem& problem, int solves_ahead)
    : rule_(problem.stopping),
      faces_(context, problem.grid.box(), problem.grid.periodic()),
      capacity_(problem.scheme ? Field<>(context, faces_.box()) : Field<>()),
      matrix_(context, faces_),
      rhs_(context, faces_.box()),
      x_(context, faces_.box()),
      sums_(context, side_count + 1, solves_ahead),
      solver_(matrix_, {GridMethod::automatic, problem.preconditioner, problem.triangular}),
      report_(plan(problem, context.backend())) {}

std::size_t UnsplitStepper::bytes(const HeatProblem& problem, Backend backend) {
  const Box box = problem.grid.box();
  const std::size_t fields = problem.scheme ? 7 : 6;
  return fields * sizeof(double) * Layout(box).size() +
         StencilSolver::bytes(box, problem.grid.periodic(),
                              {GridMethod::automatic, problem.preconditioner, problem.triangular}, backend);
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

void UnsplitStepper::assemble(Context& context, const Body& body, double t) {
  body.medium.assemble_faces(context, t, faces_);
  if (capacity_) body.medium.assemble_capacity(context, t, capacity_);
}

void UnsplitStepper::assemble_matrix(Context& context, const Step& step) {
  const auto timed = context.timers().time(Phase::assembly);
  Field<>& excess = matrix_.excess();
  if (capacity_) {
    for_each<set_scaled>(context, excess.box(), step.shift, capacity_.in(), excess.out());
  } else {
    excess.clear();
  }
  for (const auto& side : step.walls.sides) {
    if (side.conductance)
      for_each<add_wall>(context, side.conductance.box(), side.conductance.in(), excess.out());
  }
}

void UnsplitStepper::assemble_heat_in(Context& context, const Step& step) {
  const auto timed = context.timers().time(Phase::assembly);
  Field<>& temperature = step.body.temperature;
  const Field<>& source = step.body.sources.heat();
  exchange_ghosts(context, rhs_.box(), faces_.periodic(), temperature.out());
  if (source) {
    for_each<conduct<true>>(context, rhs_.box(), faces_.in(), temperature.in(), source.in(), rhs_.out());
  } else {
    for_each<conduct<false>>(context, rhs_.box(), faces_.in(), temperature.in(), source.in(), rhs_.out());
  }
  for (int side = 0; side < side_count; ++side) {
    if (!step.walls.in(side).exists()) continue;
    for_each<add_wall_heat>(context, step.body.geometry.grid().cells_on(side), step.walls.in(side),
                            temperature.in(), rhs_.out());
  }
}

std::optional<std::string> UnsplitStepper::begin(Context& context, const Step& step) {
  if (!step.same_matrix) {
    assemble_matrix(context, step);
    solver_.factor(context);
  }
  assemble_heat_in(context, step);
  assembled_ = true;

  if (step.shift == 0 && step.body.is_floating()) {
    const Geometry& geometry = step.body.geometry;
    for_each<withdraw>(context, rhs_.box(), geometry.in(), step.body.supply().net / geometry.grid().volume(),
                       rhs_.out());
    matrix_.set_singular(true);
    matrix_.project_on_range(context, rhs_.data());
  }
  auto warning = judge(solver_.solve(context, rhs_, x_, rule_));
  update(context, step);
  return warning;
}

void UnsplitStepper::update(Context& context, const Step& step) {
  Sum* const sums = sums_.begin();
  Field<>& temperature = step.body.temperature;
  for (int side = 0; side < side_count; ++side) {
    if (!step.walls.in(side).exists()) continue;
    reduce_into<wall_heat>(context, step.body.geometry.grid().cells_on(side), sums + side,
                           step.walls.in(side), temperature.in(), x_.in());
  }
  if (capacity_) {
    reduce_into<store_heat>(context, x_.box(), sums + side_count, 1 / step.theta, x_.in(), capacity_.in(),
                            temperature.out());
  } else {
    for_each<add>(context, x_.box(), x_.in(), temperature.out());
  }
}

StepOutcome UnsplitStepper::finish() {
  const std::span<const Sum> sums = sums_.take();
  StepOutcome outcome{.stored = sums.back()[0]};
  for (const Sum& side : sums.first(side_count)) outcome.wall_heat += side[0];
  return outcome;
}

std::optional<std::string> UnsplitStepper::judge(const SolveReport& solve) {
  report_.iterations += solve.iterations;
  if (!(solve.residual <= report_.residual)) report_.residual = solve.residual;
  if (solve.status == SolveStatus::out_of_iterations) {
    throw NumericalError(
        fmt::format("the solver did not converge: after {} iterations the true relative residual is {:.3g}, "
                    "above the tolerance {:g}; raise solver.max_iterations or solver.tolerance",
                    solve.iterations, solve.residual, rule_.tolerance));
  }
  if (solve.status == SolveStatus::broke_down) {
    throw NumericalError(
        fmt::format("the solver broke down after {} iterations, with a true relative residual of {:.3g}; "
                    "look for values so large, so small or so unequal that double precision cannot hold them",
                    solve.iterations, solve.residual));
  }
  // A run that stalls in every step says so once, and again only if it gets much worse.
  if (solve.status == SolveStatus::converged || solve.residual < 10 * stall_reported_) return std::nullopt;
  stall_reported_ = solve.residual;
  return stall_warning(solve, rule_);
}

}  // namespace heptad
