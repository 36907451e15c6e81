// The planes of faces that part good conductors, as in an array of pins or inclusions. Once two of those
// share a coarse cell, nothing corrects one against the other, and each such pair costs an iteration or more.
#pragma once

#include <array>
#include <vector>

#include "solvers/matrix/stencil.hpp"

namespace heptad::multigrid {

// Along each axis, for each cell: whether its lower face is in a gap.
using Gaps = std::array<std::vector<bool>, 3>;

// Thick layers need none, so where one axis alone has gaps, only films count.
Gaps find_gaps(Context& context, const Faces& faces);

}  // namespace heptad::multigrid
