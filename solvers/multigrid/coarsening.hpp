// Which cells merge from level to level. Smoothing cell by cell leaves the error smooth only along the axes
// where cells are thinnest, so only thin cells merge, and a stretched grid grows more even as it coarsens.
#pragma once

#include <array>
#include <vector>

#include "solvers/multigrid/gaps.hpp"

namespace heptad::multigrid {

struct Coarsening {
  // Along each axis, the first fine cell of each coarse one, and then the number of fine cells.
  std::array<std::vector<int>, 3> children;

  Box box() const;
  std::vector<int> parents(int axis) const;
  bool operator==(const Coarsening&) const = default;
};

// Down to a single cell. The widths are such that, measured in them, the medium is isotropic. No cells merge
// across a gap while any others can.
std::vector<Coarsening> plan_coarsening(Widths widths, Gaps gaps);

}  // namespace heptad::multigrid
