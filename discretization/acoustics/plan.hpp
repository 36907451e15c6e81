// The scheme and the step that a run takes, and the error that they will leave.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "discretization/acoustics/accuracy.hpp"
#include "discretization/acoustics/strang.hpp"
#include "discretization/model/model.hpp"

namespace heptad::acoustics {

// The resolution at the highest dominant frequency of the sources and the initial fields.
struct Resolution {
  double frequency;
  double points_per_wavelength;  // the fewest anywhere
  double steps_per_period;
  double speed_error;  // the relative error of the phase speed, in the worst direction
};

struct Plan {
  Scheme scheme = Scheme::lax_wendroff;
  double step = 0;  // given by the problem, or else chosen
  double explicit_limit = 0;
  Point crossing_rates{};
  std::optional<Resolution> resolution{};  // none if nothing oscillates
  ErrorEstimate error{};
  Splitting splitting{};
  SolverStats solver{};
  std::vector<std::string> warnings{};
  std::optional<std::string> refusal{};  // why the run would be too far from its tolerance
};

// Rounds down, so that a printed limit is itself accepted as a step.
double rounded_down(double value, int digits);

// Refuses a fixed step at which an explicit scheme would be unstable.
Plan plan_run(Context& context, const Medium& medium);

}  // namespace heptad::acoustics
