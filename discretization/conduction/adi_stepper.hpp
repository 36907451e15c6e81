// Split steps for any problem, voids and reactions included, as one stage for each of the d axes.
//
// - Douglas's ADI, as in fused_adi_stepper.hpp. Each K_a carries 1 / d of the loss by reactions.
// - LOD, as in BioFVM: an implicit step of sources, supply and uptake in each cell, and then a backward Euler
//   step along each axis, (shift C + K_a + decay / d) T_a = shift C T_(a-1) + (the heat through a's walls).
#pragma once

#include "discretization/conduction/splitting.hpp"
#include "solvers/runtime/readback.hpp"

namespace heptad::conduction {

class AdiStepper final : public SplitStepper {
 public:
  AdiStepper(Context& context, const Problem& problem, const State& state, int solves_ahead);

  static SolverStats plan(const Problem& problem, const Partition& partition, Backend backend);

  void assemble(Context& context, const State& state, double t) override;
  std::optional<std::string> begin(Context& context, const Step& step) override;
  StepOutcome finish() override;

  // These are the parts of `begin`. Between the two of a stage, lines turn x from their right-hand side into
  // their solution.
  void start(Context& context, const Step& step);
  void begin_stage(Context& context, const Step& step, int axis);
  void end_stage(Context& context, const Step& step, int axis);
  void update(Context& context, const Step& step);

  const std::vector<LineSet>& sets() const { return sets_; }
  In conductances(int axis) const { return faces_.in().lower[axis]; }
  In row_sum(int axis) const { return row_sum_[axis].in(); }
  In capacity() const { return capacity_.in(); }
  Field<>& x() { return x_; }

 private:
  // These form the first right-hand side, and sum what reactions bring before the first stage.
  void start_douglas(Context& context, const Step& step, Sum* gained);
  void start_lod(Context& context, const Step& step, Sum* gained);

  bool is_lod_;
  FaceCoefficients faces_;
  Field<> capacity_;
  std::array<Field<>, 3> row_sum_;
  Field<> x_;            // the right-hand side of a stage, and then its solution
  Readback<Sum> flows_;  // the heat through each side, and the reactions of each stage
  Sum* flows_of_step_ = nullptr;
  Readback<Reduction<2>> held_;  // the heat stored, and the heat beyond the usual range
};

}  // namespace heptad::conduction
