// A patch is the faces of a side whose centres lie within bounds.
#pragma once

#include "discretization/grid.hpp"
#include "discretization/origin.hpp"

namespace heptad {

// The cells behind it. It may be empty.
Box patch_cells(const Grid& grid, Bounds bounds, int side);

// Says why it is empty.
[[noreturn]] void refuse_untouched(const Grid& grid, const Bounds& bounds, int side, const Origin& origin);

}  // namespace heptad
