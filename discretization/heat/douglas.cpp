#include "discretization/heat/douglas.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "solvers/runtime/for_each.hpp"

namespace heptad {
namespace {

// Along an axis of one cell and no boundary, the factor is the identity.
std::vector<int> swept_axes(const HeatProblem& problem) {
  std::vector<int> axes;
  for (int axis = 0; axis < 3; ++axis) {
    const auto on_axis = [&](const Boundary& boundary) {
      return std::ranges::any_of(boundary.sides, [&](int side) { return side / 2 == axis; });
    };
    if (problem.grid.axes[axis].cells() > 1 || std::ranges::any_of(problem.boundaries, on_axis))
      axes.push_back(axis);
  }
  if (axes.empty()) axes.push_back(0);
  return axes;
}

HEPTAD_KERNEL void add_wall_change(Index c, WallView before, WallView held, In temperature,
                                   DiffusionRows rows, Out b) {
  const double change = held.heat_in(c, temperature[c]) - before.heat_in(c, temperature[c]);
  b[c] += rows.times_capacity ? change / (rows.shift * rows.capacity[c]) : change;
}

}  // namespace

DouglasStepper::DouglasStepper(Context& context, const HeatProblem& problem)
    : axes_(swept_axes(problem)),
      lines_(context, problem.grid.box(), problem.grid.periodic(), problem.lines),
      report_(plan(problem, context.backend())) {}

std::size_t DouglasStepper::bytes(const HeatProblem& problem, Backend backend) {
  return LineSolver::bytes(problem.grid.box(), problem.grid.periodic(), problem.lines, backend);
}

SolverReport DouglasStepper::plan(const HeatProblem& problem, Backend backend) {
  std::vector<std::string> methods;
  for (const int axis : swept_axes(problem)) {
    const char* name = line_method_names[static_cast<std::size_t>(
        resolved(problem.lines, problem.grid.box(), axis, backend))];
    if (std::ranges::count(methods, name) == 0) methods.emplace_back(name);
  }
  return {"adi", "none", fmt::format("{}", fmt::join(methods, ", "))};
}

bool DouglasStepper::may_diverge(const HeatProblem& problem) {
  const bool graded =
      problem.materials.front().has_property([](const Formula& f) { return f.varies_in_space(); });
  return swept_axes(problem).size() == 3 && (problem.materials.size() > 1 || graded);
}

std::optional<std::string> DouglasStepper::solve(Context& context, const Step& step, Field<>& x) {
  const WallState& before = step.body.walls_now;
  assemble_heat_in(context, step, before, x);

  const auto timed = context.timers().time(Phase::solve);
  for (const int axis : axes_) {
    const DiffusionRows rows{
        .box = x.box(),
        .shift = step.shift,
        .capacity = step.capacity.in(),
        .faces = step.faces.in().lower[axis],
        .walls = {step.walls.in(2 * axis).conductance, step.walls.in(2 * axis + 1).conductance},
        .b = x.in(),
        .times_capacity = axis != axes_.front()};
    for (const int side : {2 * axis, 2 * axis + 1}) {
      if (&step.walls == &before || !before.in(side).exists()) continue;
      for_each<add_wall_change>(context, step.body.geometry.grid().cells_on(side), before.in(side),
                                step.walls.in(side), step.body.temperature.in(), rows, x.out());
    }
    lines_.solve(context, rows, axis, x.out());
    record_wall_heat(context, step, axis, x);
  }
  return std::nullopt;
}

}  // namespace heptad
