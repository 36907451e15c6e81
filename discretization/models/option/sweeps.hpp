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

}  // namespace heptad::option
