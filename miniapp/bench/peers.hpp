#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

namespace heptad {

// A driver lies beside the program in a build folder, and under libexec once installed.
std::optional<std::filesystem::path> find_peer(std::string_view file);

}  // namespace heptad
