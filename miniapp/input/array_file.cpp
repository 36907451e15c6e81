#include "miniapp/input/array_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cctype>
#include <cerrno>
#include <fstream>
#include <numeric>
#include <regex>
#include <system_error>
#include <tuple>

#include "miniapp/input/tiff_stack.hpp"
#include "solvers/base/spelling.hpp"
#include "solvers/runtime/context.hpp"

namespace heptad::input {
namespace {

// The count is a double, so that no product of extents overflows.
double count_of(const Extents& shape) {
  return std::accumulate(shape.begin(), shape.end(), 1.0, std::multiplies{});
}

// Calls visit(first, end) for runs of selected numbers, in increasing order; the last axis is fastest.
template <class Visit>
void for_each_run(const Extents& shape, const Selection& selection, const Visit& visit, std::size_t axis = 0,
                  Count outer = 0) {
  if (selection.empty()) return visit(0, static_cast<Count>(count_of(shape)));
  const std::vector<Count>& positions = selection[axis];
  const Count base = outer * shape[axis];
  for (std::size_t n = 0; n < positions.size(); ++n) {
    const Count first = base + positions[n];
    if (axis + 1 < shape.size()) {
      for_each_run(shape, selection, visit, axis + 1, first);
    } else {
      while (n + 1 < positions.size() && positions[n + 1] == positions[n] + 1) ++n;
      visit(first, base + positions[n] + 1);
    }
  }
}

struct NumberType {
  std::string_view code;  // NumPy's code for the type
  std::size_t bytes;
  double (*read)(const char* bytes, bool swap);
};

template <class T>
constexpr NumberType number_type(std::string_view code) {
  return {code, sizeof(T), [](const char* bytes, bool swap) {
            std::array<char, sizeof(T)> copy{};
            swap ? std::reverse_copy(bytes, bytes + sizeof(T), copy.data())
                 : std::copy_n(bytes, sizeof(T), copy.data());
            return static_cast<double>(std::bit_cast<T>(copy));
          }};
}

// The order is that of `number_type_names`.
constexpr std::array number_types{
    number_type<float>("f4"),         number_type<double>("f8"),        number_type<std::int8_t>("i1"),
    number_type<std::int16_t>("i2"),  number_type<std::int32_t>("i4"),  number_type<std::int64_t>("i8"),
    number_type<std::uint8_t>("u1"),  number_type<std::uint16_t>("u2"), number_type<std::uint32_t>("u4"),
    number_type<std::uint64_t>("u8"), number_type<std::uint8_t>("b1")};

// Returns the end of the values.
double* convert(NumberType type, const char* bytes, Count count, bool swap, double* values) {
  for (Count n = 0; n < count; ++n) values[n] = type.read(bytes + n * type.bytes, swap);
  return values + count;
}

ArrayFile open_numbers(const ArraySource& source, const RawLayout& layout, std::size_t skipped) {
  const double needed = bytes_of(layout);
  const std::size_t held = std::filesystem::file_size(source.file) - skipped;
  if (needed != static_cast<double>(held)) {
    source.refuse(fmt::format("holds {} bytes of numbers, but {} of {} takes {:.0f}", held,
                              shape_text(layout.shape), number_type_names[layout.type], needed));
  }
  return {layout.shape, false, [&source, layout, skipped](const Selection& selection) {
            return read_numbers(source, layout, skipped, selection);
          }};
}

// After the signature come two bytes of version, the length of the header, and a Python dictionary.
ArrayFile open_numpy(const ArraySource& source, const std::string& start) {
  const auto byte = [&](std::size_t n) {
    return n < start.size() ? static_cast<unsigned char>(start[n]) : 0;
  };
  const std::size_t before = byte(6) == 1 ? 10 : 12;
  const std::size_t data = before + byte(8) + 256 * byte(9);
  if (data > start.size()) source.refuse("is cut short, or is no plain array");
  const std::string header = start.substr(before, data - before);
  const auto entry = [&](const std::string& key, const std::string& pattern) {
    std::smatch found;
    if (!std::regex_search(header, found, std::regex("['\"]" + key + "['\"] *: *" + pattern)))
      source.refuse("is no plain array of numbers: its header has no such " + key);
    return found.str(1);
  };

  const std::string code = entry("descr", "['\"]([<>|=][^'\"]+)");
  const std::optional<int> type = number_type_of(code.substr(1));
  if (!type) {
    source.refuse(fmt::format("holds NumPy's type {}; expected {}", excerpt(code),
                              listing({number_type_names.begin(), number_type_names.end()})));
  }
  RawLayout layout{*type, code[0] == '>', {}};
  const std::string extents = entry("shape", "\\(([0-9L, ]*)\\)");
  const std::regex digits("[0-9]{1,18}");
  for (std::sregex_iterator found(extents.begin(), extents.end(), digits), end; found != end; ++found)
    layout.shape.push_back(std::stoll(found->str()));

  ArrayFile array = open_numbers(source, layout, data);
  array.first_axis_fastest = entry("fortran_order", "(True|False)") == "True";
  if (array.first_axis_fastest) {
    std::ranges::reverse(layout.shape);
    array.read_part = [&source, layout, data](const Selection& selection) {
      return read_numbers(source, layout, data, {selection.rbegin(), selection.rend()});
    };
  }
  return array;
}

ArrayFile open_by_format(const ArraySource& source) {
  const bool are_slices = names_slices(source.file);
  const std::string start = are_slices ? "" : start_of(source);
  const bool is_hdf5 = !are_slices && holds_hdf5(source.file);
  const bool is_numpy = start.starts_with("\x93NUMPY");
  const bool is_tiff = are_slices || starts_as_tiff(start);
  if (source.dataset && !is_hdf5 && !start.starts_with("CDF") && !start.starts_with("MATLAB"))
    source.refuse("is not HDF5, and so has no `dataset`");
  if (source.raw && are_slices) source.refuse("is no single file; raw numbers must be in one");
  const bool is_segy = names_segy(source.file);
  if (source.raw && (is_hdf5 || is_numpy || is_tiff || is_segy))
    source.refuse("states its own type and shape; leave `type` out");
  if (is_hdf5) return open_hdf5(source);
  if (is_numpy) return open_numpy(source, start);
  if (is_tiff) return are_slices ? open_tiff_slices(source) : open_tiff(source);
  if (is_segy) return open_segy(source);
  if (source.raw) return open_numbers(source, *source.raw, 0);
  if (start.starts_with("PK\x03\x04"))
    source.refuse("is an archive; unpack it, or save the array with numpy.save");
  if (start.starts_with("CDF"))
    source.refuse("is classic netCDF; expected netCDF-4, to which `nccopy -k nc4` converts it");
  if (start.starts_with("MATLAB"))
    source.refuse("is a MAT-file older than version 7.3; save it with the option -v7.3");
  source.refuse(
      "is not HDF5, .npy or TIFF, nor named .sgy or .segy; for raw numbers, give their `type`, such as "
      "float32");
}

}  // namespace

std::optional<int> number_type_of(std::string_view code) {
  const auto* const type = std::ranges::find(number_types, code, &NumberType::code);
  return type == number_types.end() ? std::nullopt : std::optional<int>(type - number_types.begin());
}

double number_at(const char* bytes, int type, bool swapped) {
  return number_types[type].read(bytes, swapped);
}

std::size_t selected_count(Extents shape, const Selection& selection) {
  for (std::size_t axis = 0; axis < selection.size(); ++axis) shape[axis] = std::ssize(selection[axis]);
  return static_cast<std::size_t>(count_of(shape));
}

double bytes_of(const RawLayout& layout) {
  return count_of(layout.shape) * static_cast<double>(number_types[layout.type].bytes);
}

std::vector<double> read_numbers(const ArraySource& source, const RawLayout& layout, std::size_t skipped,
                                 const Selection& selection) {
  const NumberType& type = number_types[layout.type];
  const bool swap = layout.big_endian != (std::endian::native == std::endian::big);
  const auto size = static_cast<Count>(type.bytes);
  const auto start = static_cast<Count>(skipped);
  const auto total = static_cast<Count>(count_of(layout.shape));
  std::ifstream stream(source.file, std::ios::binary | std::ios::ate);
  if (stream.tellg() < start + total * size) source.refuse("is cut short");

  std::vector<double> values = host_vector<double>(selected_count(layout.shape, selection));
  double* next = values.data();
  // One batch serves all the runs within it, so that short ones do not each cost a call to the system.
  constexpr Count batch = 1 << 16;
  std::vector<char> bytes(batch * size);
  Count held_first = 0;
  Count held_end = 0;
  for_each_run(layout.shape, selection, [&](Count first, Count end) {
    while (first < end) {
      if (first >= held_end) {
        held_first = first;
        held_end = std::min(first + batch, total);
        if (!stream.seekg(start + first * size).read(bytes.data(), (held_end - first) * size))
          source.refuse("is cut short");
      }
      const Count count = std::min(end, held_end) - first;
      next = convert(type, &bytes[(first - held_first) * size], count, swap, next);
      first += count;
    }
  });
  return values;
}

std::string shape_text(const Extents& shape) { return fmt::format("[{}]", fmt::join(shape, "][")); }

std::string start_of(const ArraySource& source) {
  std::error_code error;
  if (!std::filesystem::is_regular_file(source.file, error))
    source.refuse("cannot be read: " + (error ? error.message() : "it is no plain file"));
  std::ifstream stream(source.file, std::ios::binary);
  if (!stream) source.refuse("cannot be read: " + std::generic_category().message(errno));
  std::string start(4096, 0);
  start.resize(stream.read(start.data(), std::ssize(start)).gcount());
  return start;
}

ArrayAxis axis_named(std::string name) {
  for (char& letter : name) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  const auto is_among = [&](const Words& names) { return std::ranges::count(names, name) > 0; };
  if (is_among({"x", "nx", "lon", "longitude"})) return {.direction = 0};
  if (is_among({"y", "ny", "lat", "latitude"})) return {.direction = 1};
  if (is_among({"z", "nz"})) return {.direction = 2};
  if (is_among({"t", "time", "times", "valid_time"})) return {.counts = "time points"};
  if (is_among({"c", "channel", "channels", "band"})) return {.counts = "channels"};
  return {};
}

bool drop_single_axis(ArrayFile& array) {
  std::vector<std::size_t> singles;
  for (std::size_t n = 0; n < array.shape.size(); ++n) {
    if (array.shape[n] == 1) singles.push_back(n);
  }
  if (singles.empty()) return false;
  const std::size_t single = std::ranges::min(singles, {}, [&](std::size_t n) {
    return std::tuple(array.axes[n].counts.empty(), array.axes[n].direction.has_value(),
                      n + 1 < array.shape.size());
  });
  array.shape.erase(array.shape.begin() + single);
  array.axes.erase(array.axes.begin() + single);
  array.read_part = [read = std::move(array.read_part), single](Selection selection) {
    if (!selection.empty()) selection.insert(selection.begin() + single, std::vector<Count>{0});
    return read(selection);
  };
  return true;
}

ArrayFile open_array(const ArraySource& source) {
  ArrayFile array = open_by_format(source);
  while (array.shape.size() > 3 && drop_single_axis(array)) continue;
  return array;
}

}  // namespace heptad::input
