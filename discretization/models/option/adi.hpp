// One ADI step of a batch, by the schemes in problem.hpp. Early exercise uses Ikonen and Toivanen's
// splitting: the step takes a guess g of the Lagrange multiplier m as a source, and then
//   m = max(payoff - (u - dt g), 0) / dt,   u <- u - dt g + dt m.
// They guess that m stays constant. Extrapolating it linearly, as here, leaves a far smaller error.
#pragma once

#include <optional>

#include "discretization/models/option/jumps.hpp"
#include "discretization/models/option/state.hpp"
#include "solvers/lines/line_solver.hpp"

namespace heptad::option {

class Adi {
 public:
  Adi(Context& context, Members members, const Differences& differences);

  void step(const Operator& equation, Splitting splitting, bool american, State& state);

 private:
  void solve(const Operator& equation, double theta, In rhs, Field<>& x);

  Context& context_;
  Shape shape_;
  LineSolver solver_;
  std::optional<JumpIntegral> jumps_;
  Field<> rhs_;
  Field<> zeros_;  // one row, broadcast to all
};

}  // namespace heptad::option
