// The message for a case or a matrix that does not fit in memory.
#pragma once

#include <fmt/format.h>

#include <algorithm>

#include "solvers/base/phrases.hpp"

namespace heptad {

// The need is a double, since that of an absurd size may overflow an integer.
inline std::string memory_shortage(bool on_gpu, double needed, std::size_t available) {
  return fmt::format("too large for {} memory: {:.0f} bytes ({}) are needed, and {} bytes ({}) are available",
                     on_gpu ? "the GPU's" : "the host's", needed,
                     bytes_text(static_cast<std::size_t>(std::min(needed, 1e19))), available,
                     bytes_text(available));
}

}  // namespace heptad
