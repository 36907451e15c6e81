// A TIFF stack as an array [page][row][column], or a single page as [row][column]. The numbers are those
// stored: a palette, or white as 0, only says how to show them.
#pragma once

#include <string_view>

#include "miniapp/case/array_file.hpp"

namespace heptad::input {

bool starts_as_tiff(std::string_view start);

// The source must outlive it.
ArrayFile open_tiff(const ArraySource& source);

}  // namespace heptad::input
