#include "discretization/conduction/splitting.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "heptad/errors.hpp"

namespace heptad::conduction {
namespace {

std::string line_phrase(const Grid& grid, const Breakdown& line) {
  std::vector<std::string> places;
  for (int axis = 0; axis < 3; ++axis) {
    if (axis == line.axis || grid.axes[axis].cells() == 1) continue;
    places.push_back(fmt::format("{} = {:g}", grid.names()[axis], grid.axes[axis].centre(line.start[axis])));
  }
  return fmt::format("the line along {}{}{}", grid.names()[line.axis], places.empty() ? "" : " at ",
                     fmt::join(places, ", "));
}

}  // namespace

bool conducts_along(const Problem& problem, int axis) {
  const auto on_axis = [&](const Boundary& boundary) {
    return std::ranges::any_of(boundary.sides, [&](int side) { return axis_of(side) == axis; });
  };
  const Axis& given = problem.grid.axes[axis];
  return given.cells() > 1 || (given.given && problem.has_voids()) ||
         std::ranges::any_of(problem.boundaries, on_axis);
}

SplitStepper::SplitStepper(Context& context, const Problem& problem, const State& state,
                           std::vector<LineSet> sets, SolverStats report)
    : sets_(std::move(sets)),
      lines_(context, sets_, problem.lines),
      problem_(problem),
      limit_(state.temperature_range(context)),
      report_(std::move(report)) {}

Interval SplitStepper::watch(const Step& step) {
  limit_.admit(step.walls.outside,
               step.duration * (step.walls.supply.gross + step.state.sources.supply().gross));
  limit_.admit(step.state.reactions.targets(), 0);
  limit_.admit_capacity(total_capacity_);
  queued_.push({step.end, limit_});
  return limit_.usual_range();
}

bool SplitStepper::judge(double stored, double held_beyond) {
  const auto [end, limit] = queued_.front();
  queued_.pop();
  if (std::isfinite(stored)) return !problem_.is_coupled && !limit.explains(held_beyond);
  if (const std::optional<Breakdown> line = lines_.breakdown()) {
    throw NumericalError(fmt::format(
        "at t = {:g} {} broke down: a pivot vanished, or the {} is not finite; no line method "
        "pivots, so take a smaller step or leave `scheme` out, or look for extremely unequal values",
        end, line_phrase(problem_.grid, *line), problem_.field));
  }
  return false;
}

}  // namespace heptad::conduction
