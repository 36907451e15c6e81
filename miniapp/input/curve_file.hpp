// A curve of zero rates or discount factors against dates or years, from a text file. docs/text-files.md
// gives the rules.
#pragma once

#include <filesystem>

#include "discretization/schema/sections.hpp"

namespace heptad::input {

// Returns the zero rates in the file's order. An error names `location`, and then the line of the file.
Samples read_zero_curve(const std::filesystem::path& file, const YearsTo& years_to,
                        const SourceLocation& location);

}  // namespace heptad::input
