// Points from a text file, one in each row. docs/text-files.md gives the rules.
#pragma once

#include <filesystem>
#include <vector>

#include "discretization/mesh/grid.hpp"
#include "solvers/base/source_location.hpp"

namespace heptad::input {

// Refuses a point outside the grid, and more than `most`. An error names `location` and the line of the file.
std::vector<Point> read_points(const std::filesystem::path& file, const Grid& grid, int most,
                               const SourceLocation& location);

}  // namespace heptad::input
