// Draws the slices of a field side by side with one colour bar, or a curve if the grid is a line. The
// geometry has a legend instead.
#pragma once

#include <string>

#include "postprocess/report/slices.hpp"

namespace heptad {

struct Picture {
  std::string svg;
  std::string caption;
};

Picture picture_of(const Grid& grid, const SlicedField& field, const AxisLabels& coordinates = {});
Picture picture_of(const Grid& grid, const SlicedGeometry& geometry, const AxisLabels& coordinates = {});

// Draws the speed of a frame that has a velocity, with arrows, and with its solids in grey.
std::optional<Picture> picture_of_flow(const Grid& grid, const SlicedFrame& frame);

}  // namespace heptad
