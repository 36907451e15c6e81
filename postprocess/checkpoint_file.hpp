// A saved state as HDF5: its numbers are attributes, and its arrays and texts are datasets. The attribute
// `checksum` covers them all.
#pragma once

#include <filesystem>

#include "solvers/runtime/keeper.hpp"

namespace heptad {

inline constexpr const char* checkpoint_name = "checkpoint.h5";

// Says whether it could.
bool write_checkpoint(const std::filesystem::path& path, const SavedState& state);

// Throws an InputError for a file that is damaged or of a later format.
SavedState read_checkpoint(const std::filesystem::path& path);

}  // namespace heptad
