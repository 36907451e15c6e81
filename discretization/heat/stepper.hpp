// Solves a step of the theta scheme for x = theta dT:
//   (shift C + K) x = R(T),  with  shift = 1 / (theta dt),  or 0 for a steady state.
// R is the heat that enters each cell at the old temperature, and K is its derivative, negated.
#pragma once

#include <optional>
#include <string>

#include "discretization/heat/body.hpp"
#include "discretization/model.hpp"
#include "solvers/runtime/tally.hpp"

namespace heptad {

struct Step {
  Body& body;
  const Faces& faces;
  const Field<>& capacity;  // empty for a steady state
  const WallState& walls;   // as held over the step
  double shift;
  bool same_matrix;  // as in the step before
  Sum* wall_heat;    // per side, on the back end: receives the rate at which the step let heat in
};

class Stepper {
 public:
  Stepper() = default;
  Stepper(const Stepper&) = delete;
  Stepper& operator=(const Stepper&) = delete;
  virtual ~Stepper() = default;

  // Returns a warning, if it has one. A failure is a NumericalError.
  virtual std::optional<std::string> solve(Context& context, const Step& step, Field<>& x) = 0;

  virtual SolverReport report() const = 0;
  virtual std::optional<LinearSystem> last_system(Context& /*context*/) const { return std::nullopt; }
};

// r = R(T), with the given walls.
void assemble_heat_in(Context& context, const Step& step, const WallState& walls, Field<>& r);

// Records the heat through the two walls of an axis at the temperature T + x.
void record_wall_heat(Context& context, const Step& step, int axis, const Field<>& x);

}  // namespace heptad
