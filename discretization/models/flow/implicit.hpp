// Crank-Nicolson diffusion along some axes, as a product of tridiagonal factors for a stage's change:
//   product over those axes b of (1 - alpha dt / 2 D L_b)  times the change  =  the explicit change.
// A value on a wall has a row of the identity, and so keeps the change that the wall gave it.
// A row with a stiff wall term is divided by its damping, as its explicit change has been.
#pragma once

#include "discretization/models/flow/state.hpp"
#include "solvers/lines/line_solver.hpp"

namespace heptad::flow {

class ImplicitDiffusion {
 public:
  ImplicitDiffusion(Context& context, const Partition& partition);

  // Turns the explicit changes into the next values.
  void solve(Context& context, const Stage& stage, const FlowView& flow, const StageOutput& to,
             std::array<const float*, 3> damping, Count stored);

 private:
  LineSolver lines_;
};

}  // namespace heptad::flow
