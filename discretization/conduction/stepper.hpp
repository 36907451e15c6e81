// Takes a step of the theta scheme, or a stage of TR-BDF2, by solving for x = theta dT:
//   (shift C + K) x = R(T),  with  shift = 1 / (theta dt),  or 0 for a steady state.
// R is the heat that enters each cell at the old temperature, and K is its derivative, negated.
#pragma once

#include <optional>
#include <string>

#include "discretization/conduction/state.hpp"
#include "discretization/model/model.hpp"

namespace heptad::conduction {

HEPTAD_KERNEL double or_zero(In field, Index c) { return field.data == nullptr ? 0 : field[c]; }

struct Step {
  State& state;
  BoundaryFaces& walls;  // the boundary values that are held over the step
  double shift = 0;
  double theta = 1;
  double duration = 1;
  double end = 0;            // the time at the end of the step
  bool same_matrix = false;  // whether the matrix is that of the step before

  SurfaceView surface() const { return state.walls.in(walls); }
};

struct StepOutcome {
  double stored = 0;      // the heat stored in the step
  double wall_heat = 0;   // the heat per unit time that entered through the walls
  double reacted = 0;     // the net gain per unit time by reactions
  bool overshot = false;  // whether values lie far beyond what conduction can reach
};

class Stepper {
 public:
  Stepper() = default;
  Stepper(const Stepper&) = delete;
  Stepper& operator=(const Stepper&) = delete;
  virtual ~Stepper() = default;

  // Assembles C and K at time t. It is called before the first step, and before each if the materials vary.
  virtual void assemble(Context& context, const State& state, double t) = 0;

  // `begin` queues the update of the temperature, and may return a warning. `finish` completes steps in the
  // same order. Either throws a NumericalError on failure.
  virtual std::optional<std::string> begin(Context& context, const Step& step) = 0;
  virtual StepOutcome finish() = 0;

  // Fills State::remainder if wall flows need it. Call it after `begin`, with the walls at the step's end.
  virtual void resolve_wall_flows(Context& /*context*/, const Step& /*step*/) {}

  virtual void checkpoint(Context& context, const Archive& archive) = 0;

  virtual const SolverStats& report() const = 0;
  virtual std::optional<LinearSystem> last_system(Context& /*context*/) const { return std::nullopt; }
};

}  // namespace heptad::conduction
