// The whole 7-point system by PCG: steady states, backward Euler and Crank-Nicolson.
#pragma once

#include <cstddef>

#include "discretization/heat/stepper.hpp"
#include "solvers/krylov/stencil_solver.hpp"

namespace heptad {

class UnsplitStepper final : public Stepper {
 public:
  UnsplitStepper(Context& context, const HeatProblem& problem, const Faces& faces);

  static std::size_t bytes(const HeatProblem& problem, Backend backend);
  static SolverReport plan(const HeatProblem& problem, Backend backend);

  std::optional<std::string> solve(Context& context, const Step& step, Field<>& x) override;
  SolverReport report() const override { return report_; }
  std::optional<LinearSystem> last_system(Context& context) const override;

 private:
  void assemble_matrix(Context& context, const Step& step);
  std::optional<std::string> judge(const SolveReport& solve);

  StoppingRule rule_;
  Stencil matrix_;
  Field<> rhs_;
  StencilSolver solver_;
  SolverReport report_;
  double stall_reported_ = 0;
  bool assembled_ = false;
};

}  // namespace heptad
