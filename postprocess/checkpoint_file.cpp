#include "postprocess/checkpoint_file.hpp"

#include <fmt/format.h>

#include <optional>

#include "postprocess/files.hpp"
#include "postprocess/hdf5_file.hpp"
#include "solvers/runtime/errors.hpp"

namespace heptad {
namespace {

using hdf5::Handle;

constexpr int file_format = 1;

double checksum_of(const SavedState& state) {
  Extent all;
  for (const auto& [name, number] : state.numbers) {
    all.add(name);
    all.add(bytes_in({&number, 1}));
  }
  for (const auto& [name, text] : state.texts) all.add(name + text);
  for (const auto& [name, array] : state.arrays) {
    all.add(name);
    all.add(bytes_in(array.values));
  }
  return all.checksum;
}

herr_t read_number(hid_t file, const char* name, const H5A_info_t* /*about*/, void* state) {
  const Handle attribute(H5Aopen(file, name, H5P_DEFAULT));
  if (H5Sget_simple_extent_npoints(*Handle(H5Aget_space(*attribute))) != 1) return 0;
  if (double value = 0; H5Aread(*attribute, H5T_NATIVE_DOUBLE, &value) >= 0)
    static_cast<SavedState*>(state)->numbers[name] = value;
  return 0;
}

// What cannot be read is left out, and so fails the checksum.
void read_dataset(hid_t file, const std::string& name, std::size_t file_bytes, SavedState& state) {
  const Handle dataset(H5Dopen2(file, name.c_str(), H5P_DEFAULT));
  const Handle type(H5Dget_type(*dataset));
  const Handle space(H5Dget_space(*dataset));
  const hssize_t count = H5Sget_simple_extent_npoints(*space);
  if (count < 0 || static_cast<double>(count) * H5Tget_size(*type) > file_bytes) return;
  const auto read = [&](hid_t as, void* to) {
    return H5Dread(*dataset, as, H5S_ALL, H5S_ALL, H5P_DEFAULT, to) >= 0;
  };
  if (H5Tget_class(*type) == H5T_STRING) {
    std::string text(H5Tget_size(*type), 0);
    if (count == 1 && read(*type, text.data())) state.texts[name] = text.substr(0, text.size() - 1);
  } else if (std::vector<double> values(count); count == 0 || read(H5T_NATIVE_DOUBLE, values.data())) {
    const hdf5::Shape shape = hdf5::shape_of(*space);
    state.arrays[name] = {{shape.begin(), shape.end()}, std::move(values)};
  }
}

std::optional<double> take_number(SavedState& state, const std::string& name) {
  const auto entry = state.numbers.extract(name);
  return entry ? std::optional(entry.mapped()) : std::nullopt;
}

}  // namespace

bool write_checkpoint(const std::filesystem::path& path, const SavedState& state) {
  hdf5::Writer file(path, file_format);
  file.attribute("checksum", checksum_of(state));
  for (const auto& [name, number] : state.numbers) file.attribute(name.c_str(), number);
  for (const auto& [name, text] : state.texts) file.text(name.c_str(), text);
  for (const auto& [name, array] : state.arrays)
    file.dataset(name.c_str(), array.values, {array.shape.begin(), array.shape.end()});
  return file.close();
}

SavedState read_checkpoint(const std::filesystem::path& path) {
  const auto refuse = [&](const std::string& fault) { throw InputError(path.string() + ' ' + fault); };
  if (!std::ifstream(path)) refuse("cannot be read: " + std::generic_category().message(errno));
  const Handle file(hdf5::open(path));
  SavedState state;
  H5Aiterate2(*file, H5_INDEX_NAME, H5_ITER_INC, nullptr, read_number, &state);
  const std::optional<double> format = take_number(state, "format");
  if (format > file_format) {
    refuse(fmt::format("has format {}, which needs a newer version of heptad; this one reads format {}",
                       *format, file_format));
  }
  for (const std::string& name : hdf5::datasets_in(*file))
    read_dataset(*file, name.substr(1), std::filesystem::file_size(path), state);
  const std::optional<double> checksum = take_number(state, "checksum");
  if (format != file_format || checksum != checksum_of(state))
    refuse("is damaged, or is no checkpoint; put a whole copy in its place, or start anew without --restart");
  return state;
}

}  // namespace heptad
