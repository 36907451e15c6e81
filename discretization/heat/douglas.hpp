// The Douglas ADI scheme: the step's matrix is replaced by a product of one tridiagonal factor per axis,
//   (shift C + K_a) x_a = shift C x_(a-1) + (change of the heat through the walls of axis a),
// where the first right-hand side starts from R(T). With theta = 1/2 it is second order, and it conserves
// energy. Each wall's change enters in its own sweep: all in the first, they would spoil the order next to
// the walls.
#pragma once

#include <cstddef>

#include "discretization/heat/stepper.hpp"
#include "solvers/lines/line_solver.hpp"

namespace heptad {

class DouglasStepper final : public Stepper {
 public:
  DouglasStepper(Context& context, const HeatProblem& problem);

  static std::size_t bytes(const HeatProblem& problem, Backend backend);
  static SolverReport plan(const HeatProblem& problem, Backend backend);

  // Stability is proven only where the factors commute, or where there are at most two.
  static bool may_diverge(const HeatProblem& problem);

  std::optional<std::string> solve(Context& context, const Step& step, Field<>& x) override;
  SolverReport report() const override { return report_; }

 private:
  std::vector<int> axes_;
  LineSolver lines_;
  SolverReport report_;
};

}  // namespace heptad
