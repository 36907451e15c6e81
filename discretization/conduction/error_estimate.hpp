// The error of a time step, in three parts:
// - TR-BDF2 has an embedded formula of third order. Its difference is filtered through the step's matrix, or
//   stiff modes would be overestimated (Hosea and Shampine, 1996).
// - Other schemes compare one step with two of half the length.
// - Splitting acts as a source, the residual r of the unsplit equation. After a time t it has left the error
// E
//   of (C / t + K) E = r. That includes fast modes which should have died away, but which splitting froze.
#pragma once

#include <numbers>

#include "discretization/conduction/implicit_stepper.hpp"

namespace heptad::conduction {

// Both stages of TR-BDF2 have the matrix C / (diagonal dt) + K. The first stage here includes the
// extrapolation from which BDF2 starts, so the second is a backward Euler step.
inline constexpr double tr_bdf2_diagonal = 1 - std::numbers::sqrt2 / 2;

// The largest change of a value, and of each boundary's flow, that splitting has caused.
struct SplittingError {
  double of_field = 0;
  std::vector<double> of_flows{};
};

class ErrorEstimator {
 public:
  // `stepper` is the model's own.
  ErrorEstimator(Context& context, const Problem& problem, State& state, Stepper& stepper);

  // For TR-BDF2, call `start_embedded` with the data at the step's start, and `add_stage` after each stage.
  // A nonlinear stage gives the heat that it has absorbed. Its solver filters the estimate, between
  // `pose_embedded` and `embedded_error`.
  void start_embedded(const Step& start);
  void add_stage(int stage, double shift, In absorbed);
  void pose_embedded();
  double embedded_error(const std::optional<Step>& linear_stage);

  // `keep_start` copies the temperature. `return_to_start` goes back to that copy, and keeps the temperature
  // that it leaves, from which `distance_from_coarse` then measures.
  void keep_start();
  void return_to_start();
  double distance_from_coarse();

  // The error after a step from `keep_start`. A cheap upper bound is returned if it is within `allowed`.
  // Nothing is returned if the memory does not suffice for an unsplit solve.
  std::optional<SplittingError> splitting_error(const Step& step, const SplittingError& allowed);

  // Returns a share of the field's range, and another of each flow that a result may report.
  SplittingError allowed_splitting(const Step& step, double range, double of_field, double of_flows);

  // Returns the range of the temperature after one backward Euler step, which is not taken.
  Interval preview(const Step& step);

  void checkpoint(const Archive& archive);

 private:
  bool make_unsplit();

  Context& context_;
  const Problem& problem_;
  State& state_;
  std::optional<ImplicitStepper> own_unsplit_;  // beside a split stepper
  ImplicitStepper* unsplit_ = nullptr;
  Field<> start_;
  Field<> rhs_;
  Field<> error_;
  Buffer<double> flow_;
};

}  // namespace heptad::conduction
