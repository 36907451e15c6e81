// Solves a steady state by the compact scheme of order 4, whose operator is in separable/compact.hpp. Sources
// and held values are sampled at centres. Mirrored ghosts keep the order only with two corrections:
// - a held value T becomes  T + h^2 T_nn / 24,  where the equation gives the normal derivative T_nn;
// - an insulated side gets the outward slope  h^2 q_n / (24 k),  where q is the source.
#pragma once

#include "discretization/conduction/implicit_stepper.hpp"

namespace heptad::conduction {

// Refuses a problem that the scheme cannot solve, with the reason.
void require_compact_problem(const Problem& problem);

class CompactStepper final : public Stepper {
 public:
  CompactStepper(Context& context, const Problem& problem, const State& state, int solves_ahead);

  static SolverStats plan(const Problem& problem, const Partition& partition, Backend backend);

  void assemble(Context& context, const State& state, double t) override {
    stencil_.assemble(context, state, t);
  }
  std::optional<std::string> begin(Context& context, const Step& step) override;
  StepOutcome finish() override { return outcome_; }
  void checkpoint(Context& context, const Archive& archive) override {
    stencil_.checkpoint(context, archive);
  }
  const SolverStats& report() const override { return stencil_.report(); }

 private:
  const Problem& problem_;
  ImplicitStepper stencil_;
  Field<> outflow_;  // the heat that leaves each cell along one axis
  StepOutcome outcome_;
};

}  // namespace heptad::conduction
