// Numbers from an HDF5 dataset, a NumPy .npy file, or raw bytes. The first two are known by their contents,
// whatever their names. A fault is an InputError at the origin.
#pragma once

#include <array>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "discretization/origin.hpp"
#include "solvers/runtime/box.hpp"

namespace heptad::input {

inline constexpr std::array number_type_names{"float32", "float64", "int8",   "int16",  "int32",
                                              "int64",   "uint8",   "uint16", "uint32", "uint64"};

// Slowest axis first.
using Extents = std::vector<Count>;

// What a raw file does not say of itself.
struct RawLayout {
  int type;  // an index into the names
  bool big_endian;
  Extents shape;
};

struct ArraySource {
  std::filesystem::path file;
  std::optional<std::string> dataset;
  std::optional<RawLayout> raw;
  Origin origin;
};

// The shape comes first, so that a wrong one is refused before anything is read.
struct ArrayFile {
  Extents shape;
  bool first_axis_fastest = false;
  std::function<std::vector<double>()> read;
};

// The source must outlive it.
ArrayFile open_array(const ArraySource& source);

// "[401][1601]"
std::string shape_text(const Extents& shape);

}  // namespace heptad::input
