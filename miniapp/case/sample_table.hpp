// A signal from a text file, as spreadsheets and scripts save it: a time and one or more values on each line,
// apart by commas, semicolons, tabs or spaces. There may be lines of headings, and comments after `#`.
#pragma once

#include <filesystem>

#include "discretization/origin.hpp"
#include "discretization/wave/wavelet.hpp"

namespace heptad::input {

// Columns count from 1. A fault names the origin, and then the file's own line.
wave::Samples read_samples(const std::filesystem::path& file, int column, const Origin& origin);

}  // namespace heptad::input
