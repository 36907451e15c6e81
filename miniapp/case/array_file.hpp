// Numbers from an HDF5 dataset, a NumPy .npy file, a TIFF stack, or raw bytes. All but the last are known by
// their contents, whatever their names. A fault is an InputError at the origin.
#pragma once

#include <array>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "discretization/origin.hpp"
#include "solvers/runtime/box.hpp"

namespace heptad::input {

inline constexpr std::array number_type_names{"float32", "float64", "int8",   "int16",  "int32", "int64",
                                              "uint8",   "uint16",  "uint32", "uint64", "bool"};

// Slowest axis first.
using Extents = std::vector<Count>;

// For each axis of the shape, in its order: the positions to read, increasing, and at least one. A selection
// with no axes stands for the whole array.
using Selection = std::vector<std::vector<Count>>;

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

  [[noreturn]] void refuse(const std::string& fault) const { origin.refuse(file.string() + ' ' + fault); }
};

// The shape comes first, so that a wrong one is refused before anything is read.
struct ArrayFile {
  Extents shape;
  bool first_axis_fastest = false;
  // The product of the positions, in the file's own order. Beside it, only a buffer, a chunk or a page is
  // held. A file that is cut short is always refused; other damage may show only where it is selected.
  std::function<std::vector<double>(const Selection&)> read_part;

  std::vector<double> read() const { return read_part({}); }
};

// The source must outlive it.
ArrayFile open_array(const ArraySource& source);

// The type that NumPy calls "u1", "f8" and so on, as an index into the names.
std::optional<int> number_type_of(std::string_view code);
double number_at(const char* bytes, int type, bool swapped);

double bytes_of(const RawLayout& layout);
std::vector<double> read_numbers(const ArraySource& source, const RawLayout& layout, std::size_t skipped,
                                 const Selection& selection);

// "[401][1601]"
std::string shape_text(const Extents& shape);

}  // namespace heptad::input
