// Solves a stage of an implicit scheme, or a steady state, when coefficients depend on the fields:
//   shift (H(T) - H(T at the start) - owed) = R(T).
// Each iteration solves for a correction x with the matrix  shift dH/dT + K,  where K lags the conductivity
// and has the derivatives of walls and sources. The cell then takes up the heat (dH/dT) x, and its
// temperature follows from H. So the balance of energy holds across a melting point, whatever the step.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "discretization/conduction/coupled_system.hpp"
#include "discretization/conduction/skipped_loads.hpp"
#include "heptad/errors.hpp"

namespace heptad::conduction {

// A failure that a shorter step may avoid. The fields are then those of the stage's start.
struct Unsolved : NumericalError {
  using NumericalError::NumericalError;
};

class NonlinearSolver {
 public:
  // One of the fields that are solved together. The model keeps `step` and `range` up to date.
  struct Unknown {
    State& state;
    ImplicitStepper& stepper;
    const std::optional<Step>& step;
    const Interval& range;  // of the field so far
  };

  NonlinearSolver(Context& context, const std::vector<Unknown>& unknowns);

  // Evaluates conductances, walls and sources at the present fields, from which the next solve must start.
  void linearise();

  struct Request {
    double tolerance;     // of the last correction, as a share of a field's range
    bool may_be_retried;  // whether a shorter step would follow a failure
    double owed = 0;      // the multiple of the last stage's heat that this one starts with
  };

  // Leaves the fields at the implicit value of the stage, or throws Unsolved.
  void solve(const Request& request);

  // Adds that multiple of the last stage's heat, as the extrapolation of a theta scheme.
  void extrapolate(double multiple);

  const StepOutcome& outcome(std::size_t n) const { return fields_[n].outcome; }

  // The heat that each cell has taken up in the last stage, beyond what it was owed.
  In absorbed(std::size_t n) const { return fields_[n].absorbed.in(); }

  // Returns the error from peaks of loads that the stages since the last call have passed over.
  double take_skipped_error(std::size_t n) { return std::exchange(fields_[n].skipped_error, 0); }

  // The fastest rate at which a source would make its own field grow, in the last iteration.
  double growth_rate() const { return growth_rate_; }

  // How much the fields' rate of change has grown between the last two stages, for whatever cause.
  double e_foldings_in_last_stage() const;

  // The size of the last linear solution. Latent heat counts as the change of temperature that the same heat
  // would make.
  double size_of_solution();

  // Solves with the last Jacobian, from each stepper's right-hand side into its solution.
  SolveReport solve_linear(double tolerance);

 private:
  struct FieldWork : Unknown {
    Field<> start;
    Field<> before;  // the iterate before the last correction
    Field<> absorbed;
    SkippedLoads skipped;
    StepOutcome outcome{};
    double skipped_error = 0;
  };

  struct Residual;
  struct Correction;

  void linearise(bool with_faces);
  Residual assemble(double owed, double damping);
  Correction measure(bool has_before);
  void correct(double share);
  void retreat();
  void finish(double owed);
  double first_damping() const;
  double begin_pseudo_time();
  void try_newton_if_slow(int iteration, double tolerance);
  Count cell_of_largest_correction(std::size_t n);
  [[noreturn]] void fail(std::size_t n, Count cell, bool is_invalid);

  Context& context_;
  std::vector<FieldWork> fields_;
  std::vector<In> values_;  // by the field's number in the case
  std::optional<CoupledSystem> coupled_;
  double growth_rate_ = 0;
  std::array<double, 2> squared_rates_{};  // the squared norms of the rates of change in the last two stages
  bool starts_positive_ = true;
  bool has_faces_ = false;  // whether the conductances are those of the present fields
  bool has_grown_ = false;  // whether a source has risen with its own field in this solve
};

}  // namespace heptad::conduction
