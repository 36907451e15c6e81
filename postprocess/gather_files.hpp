// A shot gather as data and as a picture.
#pragma once

#include <filesystem>
#include <string>

#include "postprocess/results.hpp"

namespace heptad {

// As HDF5. Says whether it could.
bool write_gather(const std::filesystem::path& path, const Gather& gather);

// Receivers run across and time down. The strongest hundredth of the pixels is clipped, so that echoes show
// beside the direct wave.
std::string gather_svg(const Gather& gather);

}  // namespace heptad
