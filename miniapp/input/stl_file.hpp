// Parts from CAD, as binary or ASCII STL, which Assimp reads.
#pragma once

#include <filesystem>
#include <memory>

#include "discretization/geometry/polyhedron.hpp"
#include "discretization/schema/value.hpp"

namespace heptad::input {

// Reads the file, and scales, rotates and translates it as the keys of `stl` say.
std::shared_ptr<const Polyhedron> read_part(const std::filesystem::path& file, const Value& keys);

}  // namespace heptad::input
