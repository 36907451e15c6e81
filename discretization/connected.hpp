// The parts of a set of cells that are joined through faces, by a flood fill on the host.
#pragma once

#include <functional>
#include <vector>

#include "discretization/grid.hpp"

namespace heptad {

// Calls `visit` with the cells of each part, numbered [z][y][x], its lowest first.
void for_each_connected_part(const Grid& grid, std::vector<bool> members,
                             const std::function<void(const std::vector<unsigned>&)>& visit);

}  // namespace heptad
