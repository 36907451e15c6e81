// A shot gather as data and as a picture. The traces have at least one sample.
#pragma once

#include <filesystem>
#include <string>

#include "postprocess/output/traces.hpp"

namespace heptad {

// These return whether they could write the file. SEG-Y needs evenly spaced samples.
bool write_gather_hdf5(const std::filesystem::path& path, const Traces& traces);
bool write_gather_segy(const std::filesystem::path& path, const Traces& traces);

// Receivers run across and time down. The strongest hundredth of the pixels is clipped, so that echoes show
// beside the direct wave.
std::string gather_svg(const Traces& traces);

}  // namespace heptad
