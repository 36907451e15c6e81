#include "discretization/heat/step_errors.hpp"

#include "solvers/runtime/reduce.hpp"

namespace heptad {
namespace {

struct StepView {
  SurfaceView held;
  ReactionView reactions;
  In source;
  In start;
  In end;
  double theta;
  double shift;
  double t;  // of the coefficients

  HEPTAD_KERNEL double middle(Index c) const { return start[c] + theta * (end[c] - start[c]); }
};

HEPTAD_KERNEL Tally<0, 2> errors_in_cell(Index c, StepView step) {
  const MediumView& medium = step.held.medium;
  if (!medium.is_solid(c)) return {};
  const double middle = step.middle(c);
  const double released = step.source.data != nullptr ? step.source[c] : 0;
  double stiffness = step.reactions.exists() ? step.reactions.loss(c) : 0;
  double heat = released + (step.reactions.exists() ? step.reactions.net(c, middle) : 0);
  double heat_at_end = heat - stiffness * (step.end[c] - middle);
  for (int side = 0; side < side_count; ++side) {
    if (medium.conducts_through(c, side)) {
      const Index other = medium.beyond(c, side);
      const double g = medium.conductance(c, side, step.t);
      stiffness += g;
      heat += g * (step.middle(other) - middle);
      heat_at_end += g * (step.end[other] - step.end[c]);
    } else if (step.held.label(c, side) != no_part) {
      Exchange wall = step.held.exchange(c, side);
      stiffness += wall.conductance;
      heat += wall.heat_in(middle);
      if (wall.conductance > 0)
        wall.outside = step.held.condition(c, side).value(medium.x.face_centre(c, side), step.held.period.to);
      heat_at_end += wall.heat_in(step.end[c]);
    }
  }
  const double mass = step.shift * medium.capacity(c, step.t);
  const double diagonal = mass + stiffness;
  return {std::fabs(heat - mass * (middle - step.start[c])) / (step.theta * diagonal),
          2 * stiffness > mass ? std::fabs(heat_at_end - heat) / diagonal : 0};
}

}  // namespace

StepErrors estimate_errors(Context& context, const Step& step, In start) {
  const Body& body = step.body;
  const StepView view{step.surface(), body.reactions.in(),       body.sources.heat().in(),
                      start,          body.temperature.in(),     step.theta,
                      step.shift,     step.walls.period.middle()};
  const auto [splitting, ringing] = reduce<errors_in_cell>(context, body.geometry.box(), view).value;
  return {splitting, ringing};
}

}  // namespace heptad
