// Split steps of species that react with each other. The reactions are linearised at the start of the step,
// and each of the d axes carries 1 / d of their Jacobian J, so that a stage solves lines of blocks, with a
// row for each species:
//   (shift C + K_a - J / d) x_a = shift C x_(a-1) + ...
// In all else the stages are those of adi_stepper.hpp.
#pragma once

#include "discretization/conduction/adi_stepper.hpp"

namespace heptad::conduction {

class CoupledAdi {
 public:
  // The model keeps `step` up to date.
  struct Species {
    State& state;
    AdiStepper& stepper;
    const std::optional<Step>& step;
  };

  // Refuses several ranks.
  CoupledAdi(Context& context, std::vector<Species> species);

  // Queues the step of every species, in place of its own stepper's `begin`.
  void begin();

  // The fastest rate at which a reaction made its own species grow, in the last step.
  double growth_rate();

  // With fixed steps, nothing else shows the error of linearising. This returns the largest change that it
  // has made to a species in any step so far, which is infinite if a step has been too long for a reaction
  // that grows.
  double linearisation_error(std::size_t species);

 private:
  void linearise();
  void predict_gains(double sign);
  void solve_along(std::size_t stage);

  Context& context_;
  std::vector<Species> species_;
  std::vector<In> values_;  // by the species' number in the case
  Layout layout_;
  std::vector<LineSet> sets_;
  std::vector<LineSolver> solvers_;
  Buffer<double> entries_;
  Buffer<double> x_;
  std::vector<Field<>> predicted_;  // with fixed steps, each species' gain after the step, as linearised
  Buffer<double> errors_;
  double last_shift_ = 0;  // 0 unless a step has been predicted
};

}  // namespace heptad::conduction
