// The keys of a case of waves.
#pragma once

#include <vector>

#include "discretization/schema/keys.hpp"

namespace heptad::wave {

// The most shots, and the most receivers in a file.
inline constexpr int max_points = 100000;

std::vector<input::Key> keys();

// The keys that waves add to `output`.
std::vector<input::Key> output_keys();

}  // namespace heptad::wave
