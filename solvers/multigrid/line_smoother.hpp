// Relaxes whole lines of a level at once. Across their axis, lines are coloured like a chessboard.
#pragma once

#include "solvers/lines/line_solver.hpp"
#include "solvers/multigrid/level.hpp"

namespace heptad::multigrid {

class LineSmoother {
 public:
  LineSmoother(Context& context, const Level& level, const Partition& partition);

  void relax(Context& context, int axis, int colour);

 private:
  Level level_;
  LineSolver solver_;
};

}  // namespace heptad::multigrid
