// Reads an array and its metadata from an HDF5 dataset, a NumPy .npy file, a TIFF stack, SEG-Y or raw bytes.
// Formats are recognised by their contents, but SEG-Y, which has no signature, by its name. A fault is an
// InputError at the source's location.
#pragma once

#include <array>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "discretization/mesh/grid.hpp"
#include "discretization/schema/keys.hpp"
#include "solvers/base/box.hpp"
#include "solvers/base/source_location.hpp"

namespace heptad::input {

// The extents are listed from the slowest axis to the fastest.
using Extents = std::vector<Count>;

// A selection lists, for each axis of the shape, one or more increasing positions to read. An empty selection
// stands for the whole array.
using Selection = std::vector<std::vector<Count>>;

// The layout of a raw file, which the case must state.
struct RawLayout {
  int type;  // an index into `number_type_names`
  bool big_endian;
  Extents shape;
};

struct ArraySource {
  std::filesystem::path file;  // or a folder or pattern of TIFF slices
  std::optional<std::string> dataset;
  std::optional<RawLayout> raw;
  SourceLocation location;

  [[noreturn]] void refuse(const std::string& fault) const { location.refuse(file.string() + ' ' + fault); }
};

struct ArrayAxis {
  std::optional<int> direction{};  // 0 to 2, if the file names the axis x, y or z
  std::string_view counts{};       // "time points", "channels" or "series", if the axis is not in space
  double side = 0;                 // a voxel's side, or 0 if the file states none
  std::string unit{};              // the unit of `side`
  bool decreases = false;          // whether the coordinates decrease along the axis
};

// Recognises x, y, z, time, channel and their usual synonyms. Any other name gives a default ArrayAxis.
ArrayAxis axis_named(std::string name);

// How the stored numbers stand for values, as in netCDF's conventions and ImageJ's calibration.
struct Packing {
  std::string name{};                // the calibration's name in messages; empty if the values are as stored
  std::vector<double> polynomial{};  // lowest power first; empty for any other calibration
  bool clips_at_zero = false;
  double modulus = 0;  // added to negative numbers, where unsigned integers are stored as signed
  std::vector<double> fill_values{};  // the stored numbers that mean "missing"
  Interval valid{};                   // a stored number outside this range is missing too
};

// An opened array. Its shape is known before any number is read, so that a wrong one is refused early.
struct ArrayFile {
  Extents shape;
  bool first_axis_fastest = false;
  // Reads the Cartesian product of the selected positions in the file's order, with one buffer, chunk or page
  // of extra memory. A truncated file is always refused; other damage may show only where it is selected.
  std::function<std::vector<double>(const Selection&)> read_part;

  std::vector<ArrayAxis> axes = std::vector<ArrayAxis>(shape.size());
  std::string unclear_sides{};  // why the sides that the file states cannot be used, if they cannot
  Packing packing{};            // `read_part` does not apply the packing
  std::vector<std::filesystem::path> other_files{};  // files that are read besides the source
  bool holds_traces = false;                         // whether the last axis runs down into the ground

  std::vector<double> read() const { return read_part({}); }
};

// The source must outlive the array. Beyond three axes, those of length 1 are dropped.
ArrayFile open_array(const ArraySource& source);

bool holds_hdf5(const std::filesystem::path& file);

// Opens a dataset, which may be a variable of netCDF-4 or of a MAT-file of version 7.3.
// HDF5 reads absent numbers as zeros, so a dataset is refused if it was never written or lacks a source file.
ArrayFile open_hdf5(const ArraySource& source);

bool names_segy(const std::filesystem::path& file);
ArrayFile open_segy(const ArraySource& source);

// Drops one axis of length 1, if there is one. It prefers a non-spatial axis, then an unnamed one, and among
// equals the last axis or else the first.
bool drop_single_axis(ArrayFile& array);

// The first bytes of the file, by which its format is known.
std::string start_of(const ArraySource& source);

// Turns a NumPy code such as "u1" or "f8" into an index into `number_type_names`.
std::optional<int> number_type_of(std::string_view code);
double number_at(const char* bytes, int type, bool swapped);

std::size_t selected_count(Extents shape, const Selection& selection);
double bytes_of(const RawLayout& layout);
std::vector<double> read_numbers(const ArraySource& source, const RawLayout& layout, std::size_t skipped,
                                 const Selection& selection);

// "[401][1601]"
std::string shape_text(const Extents& shape);

}  // namespace heptad::input
