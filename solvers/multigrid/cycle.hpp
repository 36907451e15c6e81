// A V-cycle computes the finest level's z from its r. Post-smoothing runs in the reverse order of
// pre-smoothing, so the cycle is symmetric and positive definite whatever the coarse levels hold.
#pragma once

#include <optional>
#include <vector>

#include "solvers/lines/line_solver.hpp"
#include "solvers/multigrid/hierarchy.hpp"
#include "solvers/multigrid/inclusions.hpp"
#include "solvers/multigrid/steps.hpp"
#include "solvers/runtime/replay.hpp"

namespace heptad::multigrid {

// Zebra smoothing relaxes whole lines of a level at once. Across their axis, the lines are red and black.
class LineSmoother {
 public:
  LineSmoother(Context& context, const Level& level, const Partition& partition);

  void relax(Context& context, int axis, int colour);

 private:
  Level level_;
  LineSolver solver_;
};

class Cycle {
 public:
  // Each level is smoothed by lines along its flagged axes, or else cell by cell. `inclusions` is
  // empty, or has those of each level.
  Cycle(Context& context, const Hierarchy& hierarchy, const std::vector<Flags>& lines,
        std::vector<Inclusions> inclusions = {});

  const std::vector<Flags>& lines() const { return lines_; }

  // `spare` is scratch space for one vector of the finest level. Only the CPU uses it.
  void run(Context& context, float* spare);

 private:
  void take_all(Context& context, float* spare);
  void take(Context& context, const Step& step, float* spare);

  std::vector<Level> levels_;
  std::vector<Partition> partitions_;
  std::vector<Flags> lines_;
  std::vector<std::optional<LineSmoother>> smoothers_;
  std::vector<Inclusions> inclusions_;
  std::vector<Step> steps_;
  Buffer<Level> stored_levels_;
  Buffer<Step> stored_steps_;
  Replay replay_;
};

}  // namespace heptad::multigrid
