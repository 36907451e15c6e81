// Reductions over the flow that choose the next step, estimate its error, and detect a blow-up.
#pragma once

#include <string>

#include "discretization/models/flow/state.hpp"
#include "solvers/runtime/readback.hpp"

namespace heptad::flow {

struct FlowStats {
  double courant_rate;  // the largest sum over the axes of |u| / h; infinite for NaN or values over 1e30
  double speed;         // the largest component
  Interval temperature;
  double mean_pressure;
};

class FlowStatsQueue {
 public:
  FlowStatsQueue(Context& context, const StaggeredGrid& mesh, const Problem& problem)
      : mesh_(mesh),
        volume_(problem.has_openings() ? Interval{}.to : mesh.volume_of_fluid_cells()),
        record_(context, 5, 1) {}

  // The mean pressure is also written to `level`.
  void enqueue(Context& context, const FlowView& flow, double* level);

  // Waits for the back end.
  FlowStats take();

 private:
  const StaggeredGrid& mesh_;
  double volume_;  // infinite if openings fix the level, which makes the mean 0
  Readback<double> record_;
};

// The largest magnitudes over the velocity's components, and over the temperature.
struct FieldSizes {
  double velocity = 0;
  double temperature = 0;
};

// The error of a step is its difference from a scheme of second order on the same stages. With D the changes
// that the three stages make, that is D3 - 5/4 D2 - 5/16 D1. For implicit diffusion this overestimates the
// error.
class StepErrorSum {
 public:
  StepErrorSum(Context& context, const StaggeredGrid& mesh, const StageOutput& fields);

  // Call these after the first two stages, and after the last. `before` holds the values before that stage.
  void add(Context& context, int stage, const FlowView& flow, const StageOutput& before);
  struct Total {
    FieldSizes error;
    FieldSizes last_change;
  };
  Total finish(Context& context, const FlowView& flow, const StageOutput& before);

 private:
  std::array<float*, 4> sums();

  const StaggeredGrid& mesh_;
  std::array<Buffer<float>, 4> sums_;
};

// Bounds on what the walls and the body force can do to the fluid at one time.
struct ForcingBounds {
  double courant_rate;
  double speed;              // the largest component of a wall's velocity
  double acceleration_rate;  // the largest sum of |force| / h
  Interval temperature;
  double flux = 0;           // the largest magnitude, over the capacity
  double pressure_drop = 0;  // between openings
};

ForcingBounds bound_forcing(Context& context, const StaggeredGrid& mesh, const FlowView& flow, double t);

// Returns the place of the first cell that reaches this Courant rate, as in "x = 0.25, y = 0.5".
std::string locate_fastest(Context& context, const StaggeredGrid& mesh, const FlowView& flow,
                           double courant_rate);

}  // namespace heptad::flow
