// The Douglas ADI scheme: the step's matrix is replaced by a product of one tridiagonal factor per axis,
//   (shift C + K_a) x_a = shift C x_(a-1) + (change of the heat through the walls of axis a),
// where the first right-hand side starts from R(T). With theta = 1/2 it is second order, and it conserves
// energy. Each wall's change enters in its own sweep: all in the first, they would spoil the order next to
// the walls. This stepper fuses all of a step into its sweeps, and knows neither hollows nor reactions.
#pragma once

#include <cstddef>

#include "discretization/heat/splitting.hpp"
#include "discretization/heat/uniform_medium.hpp"
#include "solvers/lines/line_solver.hpp"
#include "solvers/runtime/readback.hpp"

namespace heptad {

class DouglasStepper final : public Stepper {
 public:
  DouglasStepper(Context& context, const HeatProblem& problem, const Body& body, int solves_ahead);

  static std::size_t bytes(const HeatProblem& problem, Backend backend);
  static SolverReport plan(const HeatProblem& problem, Backend backend);

  void assemble(Context& context, const Body& body, double t) override;
  std::optional<std::string> begin(Context& context, const Step& step) override;
  StepOutcome finish() override;
  void keep(Context& /*context*/, const Keeper& keeper) override { watch_.keep(keeper); }
  SolverReport report() const override { return report_; }

 private:
  const Grid& grid_;
  std::vector<LineSet> sets_;
  LineSolver lines_;
  std::optional<UniformMedium> uniform_;  // or else the next two
  std::optional<Faces> faces_;
  Field<> capacity_;
  double total_capacity_ = 0;
  Field<> x_;
  Readback<LineSums> sums_;
  SweepWatch watch_;
  SolverReport report_;
};

}  // namespace heptad
