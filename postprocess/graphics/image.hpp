// Values as colours: a PNG within an SVG picture, and its colour bar.
#pragma once

#include <string>
#include <vector>

#include "postprocess/graphics/scale.hpp"

namespace heptad::svg {

// The top row comes first. A value that cannot be drawn is grey.
struct Raster {
  std::size_t columns;
  std::size_t rows;
  std::vector<double> values;
};

// A value beyond the range has the colour of its end.
struct Colours {
  Range range;
  bool diverge = false;  // from blue through white to red, or else from dark blue through green to yellow
};

std::string image(const Raster& raster, const Colours& colours, const Area& area);

// Each whole number from 0 has a pale colour of its own, and what cannot be drawn is white.
std::string image_of_classes(const Raster& raster, const Area& area);
std::string class_colour(std::size_t n);

std::string colour_bar(const Colours& colours, const Area& area);

}  // namespace heptad::svg
