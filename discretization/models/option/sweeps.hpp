// The implicit part of a step: (I - theta dt Aa) x = b along each axis in turn.
#pragma once

#include "discretization/models/option/operator.hpp"
#include "solvers/lines/line_solver.hpp"

namespace heptad::option {

// The solution may overwrite the right-hand side.
struct Sweep {
  Operator equation;
  double theta;
  In rhs;
  Out x;

  // An entry of I - theta dt Aa.
  template <int axis>
  HEPTAD_KERNEL double band(Index c, int offset) const {
    return (offset == 0 ? 1 : 0) - theta * equation.dt(c) * equation.band<axis>(c, offset);
  }
};

void sweep_upwinded(Context& context, LineSolver& solver, int axis, Box box, const Sweep& sweep);

// With two axes, all lines along the second have one matrix for each member. It is factored once in a step,
// and a thread then takes a whole line.
class SharedFactor {
 public:
  SharedFactor(Context& context, Box box);

  void factor(Context& context, const Operator& equation, double theta);
  void solve(Context& context, Out x) const;

  // One row of L U, where the diagonal of L is 1.
  struct Row {
    std::array<double, 2> lower;  // the nearer first
    std::array<double, 2> upper;
    double inverse_diagonal;
  };

 private:
  Box box_;
  Buffer<Row> rows_;  // [member][node]
};

}  // namespace heptad::option
