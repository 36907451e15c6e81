// Solves the whole 7-point system, directly or by PCG: steady states and the schemes that are not split.
#pragma once

#include "discretization/conduction/stepper.hpp"
#include "discretization/model/stencil_system.hpp"
#include "solvers/base/reduction.hpp"
#include "solvers/runtime/readback.hpp"

namespace heptad::conduction {

class ImplicitStepper final : public Stepper {
 public:
  ImplicitStepper(Context& context, const Problem& problem, const State& state, int solves_ahead);

  static SolverStats plan(const Problem& problem, const Partition& partition, Backend backend);

  void assemble(Context& context, const State& state, double t) override;

  // Assembles and factors the matrix, as `begin` does when it has changed. Refuses an unsuitable method.
  void factor(Context& context, const Step& step);

  std::optional<std::string> begin(Context& context, const Step& step) override;
  StepOutcome finish() override;
  void resolve_wall_flows(Context& context, const Step& step) override;
  void checkpoint(Context& context, const Archive& archive) override;
  const SolverStats& report() const override { return stats_; }
  std::optional<LinearSystem> last_system(Context& context) const override;

  // A nonlinear solve sets the matrix and the right-hand side itself. A failed solve only shows in the
  // report.
  StencilSystem& system() { return system_; }
  SolverStats& stats() { return stats_; }
  void refactor(Context& context);
  SolveReport solve_system(Context& context, double tolerance);

  // Records a solve, throws if it has failed, and returns a warning if it has stalled.
  std::optional<std::string> judge(const SolveReport& solve);

  // The members below serve error estimates.
  In capacity() const { return capacity_.in(); }
  In last_solution() const { return system_.x.in(); }
  void assemble_heat_in(Context& context, const Step& step, Field<>& heat) const;

  // Solves with the step's matrix to a residual of 1e-4, and leaves the state alone.
  void solve_roughly(Context& context, const Step& step, Field<>& rhs, Field<>& x);

 private:
  void assemble_matrix(Context& context, const Step& step);
  bool rounding_hides_wall_flows(Context& context, const Step& step) const;
  void settle_held_cells(Context& context, const Step& step);
  void add_settled(Context& context, double sign);
  SolveReport solve_for_the_rest(Context& context, const StoppingRule& rule, std::optional<Guess> guess = {});
  SolveReport solve(Context& context, const Step& step);
  void sum_flows(Context& context, const Step& step, In rise, Sum* sums) const;
  void update(Context& context, const Step& step);

  const Problem& problem_;
  StencilSystem system_;
  SolverStats stats_;
  Field<> capacity_;  // empty for a steady state
  const State& state_;
  Buffer<double> settled_;  // by cell with walls; empty unless a wall of fixed temperature cuts cells
  double total_capacity_ = 0;
  Readback<Sum> sums_;  // the heat through the walls, the net reaction, and the heat stored
  Sum* last_sums_ = nullptr;
  double stall_reported_ = 0;
  bool assembled_ = false;
};

}  // namespace heptad::conduction
