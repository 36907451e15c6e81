#include "discretization/heat/douglas.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "discretization/heat/sweeps.hpp"
#include "solvers/runtime/errors.hpp"

namespace heptad {
namespace {

// Along an axis of one cell and no boundary, the factor is the identity.
bool conducts_along(const HeatProblem& problem, int axis) {
  const auto on_axis = [&](const Boundary& boundary) {
    return std::ranges::any_of(boundary.sides, [&](int side) { return side / 2 == axis; });
  };
  return problem.grid.axes[axis].cells() > 1 || std::ranges::any_of(problem.boundaries, on_axis);
}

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

std::string line_phrase(const Grid& grid, const BrokenLine& line) {
  std::vector<std::string> places;
  for (int axis = 0; axis < 3; ++axis) {
    if (axis == line.axis || grid.axes[axis].cells() == 1) continue;
    places.push_back(fmt::format("{} = {:g}", axis_names[axis], grid.axes[axis].centre(line.start[axis])));
  }
  return fmt::format("the line along {}{}{}", axis_names[line.axis], places.empty() ? "" : " at ",
                     fmt::join(places, ", "));
}

}  // namespace

DouglasStepper::DouglasStepper(Context& context, const HeatProblem& problem, const Body& body,
                               int solves_ahead)
    : grid_(problem.grid),
      sets_(sets_of(problem, context.backend())),
      lines_(context, sets_, problem.lines),
      x_(context, problem.grid.box()),
      sums_(context, 1, solves_ahead),
      growth_limit_(body.temperature_range(context)),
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

bool DouglasStepper::may_diverge(const HeatProblem& problem) {
  const bool graded =
      problem.materials.front().has_property([](const Formula& f) { return f.varies_in_space(); });
  return conducts_along(problem, 0) && conducts_along(problem, 1) && conducts_along(problem, 2) &&
         (problem.materials.size() > 1 || graded);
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
  growth_limit_.admit(step.walls.outside,
                      step.duration * (step.walls.supply.gross + body.sources.supply().gross));

  const SweepFields fields{.box = x_.box(),
                           .shift = step.shift,
                           .scale = 1 / step.theta,
                           .usual = growth_limit_.usual_range(),
                           .source = body.sources.heat().in(),
                           .temperature = body.temperature.out(),
                           .x = x_.out()};
  const SweepWalls walls{body.walls_now, step.walls};
  exchange_ghosts(context, x_.box(), grid_.periodic(), body.temperature.out());
  uniform_ ? sweep(context, lines_, sets_, fields, walls, *uniform_)
           : sweep(context, lines_, sets_, fields, walls, faces_->in(), capacity_.in());

  lines_.sum_into(context, sums_.begin());
  growth_limit_.admit_capacity(total_capacity_);
  begun_.push({step.end, growth_limit_});
  return std::nullopt;
}

StepOutcome DouglasStepper::finish() {
  const LineSums sums = sums_.take().front();
  const auto [end, limit] = begun_.front();
  begun_.pop();
  if (std::isfinite(sums[stored_sum])) {
    if (!limit.explains(sums[beyond_sum])) {
      throw NumericalError(
          fmt::format("the adi scheme diverged: at t = {:g} the temperature has grown beyond what the heat "
                      "supplied can explain; use the scheme crank_nicolson, or a smaller step",
                      end));
    }
  } else if (const std::optional<BrokenLine> line = lines_.broken_line()) {
    throw NumericalError(fmt::format(
        "at t = {:g} {} broke down: a pivot vanished, or the temperature is not finite; no line method "
        "pivots, so take a smaller step or the scheme crank_nicolson, or look for extremely unequal values",
        end, line_phrase(grid_, *line)));
  }
  return {sums[stored_sum], sums[wall_heat_sum]};
}

}  // namespace heptad
