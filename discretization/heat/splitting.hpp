// What the steppers that sweep along the axes have in common: their lines, and the watch over their steps.
#pragma once

#include <queue>
#include <vector>

#include "discretization/heat/growth.hpp"
#include "discretization/heat/stepper.hpp"
#include "solvers/lines/line_solver.hpp"

namespace heptad {

// Along an axis of one cell and no boundary, a sweep would change nothing.
bool conducts_along(const HeatProblem& problem, int axis);

// Douglas's stability is proven only where the factors commute, or where there are at most two.
bool adi_may_diverge(const HeatProblem& problem);

class SweepWatch {
 public:
  SweepWatch(Context& context, const HeatProblem& problem, const Body& body)
      : problem_(problem), limit_(body.temperature_range(context)) {}

  // Returns the range of temperature beyond which the step is to sum the heat held.
  Interval begin(const Step& step, double total_capacity);

  // Throws if the oldest step diverged, or a line of it broke down. Returns whether it overshot as far, but
  // by a scheme that is stable.
  bool finish(const LineSolver& lines, double stored, double held_beyond);

  void keep(const Keeper& keeper) { limit_.keep(keeper.part("limit")); }

 private:
  struct Begun {
    double end;
    GrowthLimit limit;
  };

  const HeatProblem& problem_;
  GrowthLimit limit_;
  std::queue<Begun> begun_;
};

}  // namespace heptad
