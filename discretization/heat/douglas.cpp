#include "discretization/heat/douglas.hpp"

#include <algorithm>

#include "discretization/heat/sweeps.hpp"

namespace heptad {
namespace {

// The first sweep reads its neighbours' temperatures, so another must follow to update them.
std::vector<LineSet> sets_of(const HeatProblem& problem, Backend backend) {
  const Box box = problem.grid.box();
  std::vector<LineSet> sets;
  for (int axis = 0; axis < 3; ++axis) {
    if (axis == 0 || conducts_along(problem, axis) || (axis == 1 && !conducts_along(problem, 2)))
      sets.push_back({box, axis, wraps(box, problem.grid.periodic(), axis)});
  }
  const auto factored = [&](const LineSet& set) { return can_be_factored(set, problem.lines, backend); };
  if (UniformMedium::describes(problem) && std::ranges::all_of(sets, factored)) {
    for (LineSet& set : sets) set.bands = Bands::constant;
  }
  return sets;
}

}  // namespace

DouglasStepper::DouglasStepper(Context& context, const HeatProblem& problem, const Body& body,
                               int solves_ahead)
    : grid_(problem.grid),
      sets_(sets_of(problem, context.backend())),
      lines_(context, sets_, problem.lines),
      x_(context, problem.grid.box()),
      sums_(context, 1, solves_ahead),
      watch_(context, problem, body),
      report_(plan(problem, context.backend())) {
  if (sets_.front().bands == Bands::constant) {
    uniform_.emplace(context, problem, body.walls_now);
  } else {
    faces_.emplace(context, x_.box(), problem.grid.periodic());
    capacity_ = Field<>(context, x_.box());
  }
}

std::size_t DouglasStepper::bytes(const HeatProblem& problem, Backend backend) {
  const std::vector<LineSet> sets = sets_of(problem, backend);
  const Box box = problem.grid.box();
  const std::size_t field = Layout(box).size() * sizeof(double);
  return LineSolver::bytes(sets, problem.lines, backend) + field +
         (sets.front().bands == Bands::constant ? UniformMedium::bytes(box) : 4 * field);
}

SolverReport DouglasStepper::plan(const HeatProblem& problem, Backend backend) {
  std::vector<LineSet> sets = sets_of(problem, backend);
  if (problem.grid.cells() > 1)
    std::erase_if(sets, [&](const LineSet& set) { return !conducts_along(problem, set.axis); });
  return {"adi", "none", method_names(sets, problem.lines, backend)};
}

void DouglasStepper::assemble(Context& context, const Body& body, double t) {
  if (uniform_) return;
  body.medium.assemble_faces(context, t, *faces_);
  total_capacity_ = body.medium.assemble_capacity(context, t, capacity_);
}

std::optional<std::string> DouglasStepper::begin(Context& context, const Step& step) {
  Body& body = step.body;
  if (uniform_ && !step.same_matrix) {
    const auto timed = context.timers().time(Phase::factorization);
    for (const LineSet& set : sets_) lines_.factor(set.axis, uniform_->bands(set.axis, step.shift));
  }

  const SweepFields fields{.box = x_.box(),
                           .shift = step.shift,
                           .scale = 1 / step.theta,
                           .usual = watch_.begin(step, total_capacity_),
                           .source = body.sources.heat().in(),
                           .temperature = body.temperature.out(),
                           .x = x_.out()};
  const SweepWalls walls{body.walls_now, step.walls};
  exchange_ghosts(context, x_.box(), grid_.periodic(), body.temperature.out());
  uniform_ ? sweep(context, lines_, sets_, fields, walls, *uniform_)
           : sweep(context, lines_, sets_, fields, walls, faces_->in(), capacity_.in());

  lines_.sum_into(context, sums_.begin());
  return std::nullopt;
}

StepOutcome DouglasStepper::finish() {
  const LineSums sums = sums_.take().front();
  return {.stored = sums[stored_sum],
          .wall_heat = sums[wall_heat_sum],
          .overshot = watch_.finish(lines_, sums[stored_sum], sums[beyond_sum])};
}

}  // namespace heptad
