// Starts each of a sequence of solves with one matrix from the best combination of the last solutions x_i:
//   x = sum of a_i x_i,  where  sum over j of (x_i' A x_j) a_j = x_i' b.
// This Galerkin projection minimises the error's energy (Fischer, 1998), so it is never worse than x = 0.
#pragma once

#include <array>
#include <vector>

#include "solvers/stencil/stencil_solver.hpp"

namespace heptad {

class EarlierSolutions {
 public:
  // These span two steps of three stages, and so each stage's trend in time.
  static constexpr int count = 6;

  // The matrix must not change. Its null space must be empty or declared, since energy does not bound it.
  EarlierSolutions(Context& context, const Stencil& matrix);

  SolveReport solve(Context& context, StencilSolver& solver, Field<>& b, Field<>& x,
                    const StoppingRule& rule);

  void checkpoint(Context& context, const Archive& archive);

 private:
  double guess(Context& context, const Field<>& b, Field<>& x);
  void remember(Context& context, const Field<>& x);

  const Stencil& matrix_;
  std::array<Field<>, count> solutions_;  // the newest is first, and those not yet found are 0
  std::vector<double> energies_;          // x_i' A x_j is at i * count + j, for j >= i
};

}  // namespace heptad
