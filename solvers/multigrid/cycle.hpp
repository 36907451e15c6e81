// A V-cycle: from the finest level's r to its z. The way up smooths in the reverse order of the way down, so
// the cycle is symmetric and positive definite whatever the coarse levels hold.
#pragma once

#include <optional>
#include <vector>

#include "solvers/multigrid/hierarchy.hpp"
#include "solvers/multigrid/line_smoother.hpp"
#include "solvers/multigrid/steps.hpp"

namespace heptad::multigrid {

class Cycle {
 public:
  // Each level is smoothed by lines along its flagged axes, or else cell by cell.
  Cycle(Context& context, const Hierarchy& hierarchy, const std::vector<Flags>& lines);

  const std::vector<Flags>& lines() const { return lines_; }

  // The spare room is that of a vector of the finest level, and is used only on the CPU.
  void run(Context& context, float* spare);

 private:
  void take(Context& context, const Step& step, float* spare);

  std::vector<Level> levels_;
  std::vector<Partition> partitions_;
  std::vector<Flags> lines_;
  std::vector<std::optional<LineSmoother>> smoothers_;
  std::vector<Step> steps_;
  Buffer<Level> stored_levels_;
  Buffer<Step> stored_steps_;
};

}  // namespace heptad::multigrid
