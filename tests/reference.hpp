// Published data that is not part of the project. A test skips, saying so, where it is absent.
#pragma once

#include <cstdlib>
#include <filesystem>

namespace heptad {

inline std::filesystem::path reference_folder() {
  const char* const folder = std::getenv("HEPTAD_REFERENCE");
  return std::filesystem::absolute(folder != nullptr ? folder : "../shared/reference");
}

}  // namespace heptad
