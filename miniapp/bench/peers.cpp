#include "miniapp/bench/peers.hpp"

namespace heptad {

std::optional<std::filesystem::path> find_peer(std::string_view file) {
  std::error_code absent;
  const std::filesystem::path folder = std::filesystem::read_symlink("/proc/self/exe", absent).parent_path();
  if (absent) return std::nullopt;
  for (const std::filesystem::path& place : {folder / file, folder / HEPTAD_INSTALLED_PEERS / file}) {
    if (std::filesystem::exists(place, absent)) return place;
  }
  return std::nullopt;
}

}  // namespace heptad
