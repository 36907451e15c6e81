#include "postprocess/output/checkpoint_file.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <cstdio>
#include <utility>

#include "heptad/errors.hpp"
#include "postprocess/files/hdf5_file.hpp"
#include "solvers/parallel/partition.hpp"

namespace heptad {
namespace {

using hdf5::Handle;

constexpr int checkpoint_format = 7;
constexpr const char* damaged =
    " is damaged, or is no checkpoint; put a whole copy in its place, or start anew without --restart";

Box cells_of(const std::vector<Count>& shape) {
  return box_of(static_cast<int>(shape[2]), static_cast<int>(shape[1]), static_cast<int>(shape[0]));
}

// The CRC of a field is the exclusive or of the CRCs of its pieces, each shifted by the bytes that follow it.
void add_blocks(FilePrefix& all, const SavedState::Array& field, const Communicator& comm) {
  const Box whole = cells_of(field.shape);
  const auto moved = [](uLong checksum, Count values) {
    return crc32_combine(checksum, 0, static_cast<z_off_t>(values * sizeof(double)));
  };
  const int width = field.block->extent(0);
  uLong own = 0;
  Count end = 0;
  for (unsigned n = 0; n < field.values.size(); n += width) {
    FilePrefix row;
    row.add(bytes_in({&field.values[n], static_cast<std::size_t>(width)}));
    const Count row_end = whole.number(field.block->cell(n)) + width;
    own = moved(own, row_end - std::exchange(end, row_end)) ^ row.checksum;
  }
  all.checksum = moved(all.checksum, whole.size());
  for (const uLong of_rank : comm.all(moved(own, whole.size() - end))) all.checksum ^= of_rank;
}

double checksum_of(const SavedState& state, const Communicator& comm) {
  FilePrefix all;
  for (const auto& [name, number] : state.numbers) {
    all.add(name);
    all.add(bytes_in({&number, 1}));
  }
  for (const auto& [name, text] : state.texts) all.add(name + text);
  for (const auto& [name, array] : state.arrays) {
    all.add(name);
    array.block ? add_blocks(all, array, comm) : all.add(bytes_in(array.values));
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

// Each rank reads an equal slice of a field, only for the checksum. The model later reads its own block.
SavedState::Array share_of_field(const std::filesystem::path& path, const std::string& name,
                                 const std::vector<Count>& shape, const Communicator& comm) {
  const auto read = [path, name](const Box& block) {
    auto values = hdf5::read_block(*Handle(hdf5::open(path)), name, block);
    if (!values) throw InputError(path.string() + damaged);
    return std::move(*values);
  };
  const Box whole = cells_of(shape);
  const int longest = std::ranges::max({2, 1, 0}, {}, [&](int axis) { return whole.extent(axis); });
  const Box share = slice_of(whole, longest, comm.number(), comm.count());
  return {shape, read(share), share, read};
}

// A text, like an array, is left out if it cannot be read, and so fails the checksum.
SavedState read_header(hid_t file, const std::filesystem::path& path) {
  SavedState state;
  H5Aiterate2(file, H5_INDEX_NAME, H5_ITER_INC, nullptr, read_number, &state);
  for (const std::string& name : hdf5::datasets_in(file)) {
    const Handle dataset(H5Dopen2(file, name.c_str(), H5P_DEFAULT));
    const Handle type(H5Dget_type(*dataset));
    if (H5Tget_class(*type) != H5T_STRING || H5Tget_size(*type) > file_size(path) ||
        H5Sget_simple_extent_npoints(*Handle(H5Dget_space(*dataset))) != 1)
      continue;
    std::string text(H5Tget_size(*type), 0);
    if (H5Dread(*dataset, *type, H5S_ALL, H5S_ALL, H5P_DEFAULT, text.data()) >= 0)
      state.texts[name.substr(1)] = text.substr(0, text.size() - 1);
  }
  return state;
}

void read_array(hid_t file, const std::filesystem::path& path, const std::string& name,
                const Communicator& comm, SavedState& state) {
  const Handle dataset(H5Dopen2(file, name.c_str(), H5P_DEFAULT));
  const Handle type(H5Dget_type(*dataset));
  const Handle space(H5Dget_space(*dataset));
  const hssize_t count = H5Sget_simple_extent_npoints(*space);
  if (H5Tget_class(*type) == H5T_STRING || count < 0 ||
      static_cast<double>(count) * H5Tget_size(*type) > file_size(path))
    return;
  const hdf5::Shape shape = hdf5::shape_of(*space);
  if (shape.size() == 3 && comm.is_parallel()) {
    state.arrays[name] = share_of_field(path, name, {shape.begin(), shape.end()}, comm);
  } else if (std::vector<double> values(count);
             count == 0 ||
             H5Dread(*dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()) >= 0) {
    state.arrays[name] = {{shape.begin(), shape.end()}, std::move(values)};
  }
}

std::optional<double> take_number(SavedState& state, const std::string& name) {
  const auto entry = state.numbers.extract(name);
  return entry ? std::optional(entry.mapped()) : std::nullopt;
}

}  // namespace

void write_checkpoint(const std::filesystem::path& path, const SavedState& state, const Communicator& comm) {
  const double checksum = checksum_of(state, comm);
  std::vector<hdf5::Block> blocks;
  for (const auto& [name, array] : state.arrays) {
    if (array.block)
      blocks.push_back({name, {array.shape.begin(), array.shape.end()}, *array.block, array.values});
  }
  const auto write_rest = [&](hdf5::Writer& file) {
    file.attribute("checksum", checksum);
    for (const auto& [name, number] : state.numbers) file.attribute(name.c_str(), number);
    for (const auto& [name, text] : state.texts) file.text(name.c_str(), text);
    for (const auto& [name, array] : state.arrays) {
      if (!array.block) file.dataset(name.c_str(), array.values, {array.shape.begin(), array.shape.end()});
    }
  };
  hdf5::write_blocks(comm, path, checkpoint_format, write_rest, blocks);
}

SavedState read_checkpoint_header(const std::filesystem::path& path) {
  return read_header(*Handle(hdf5::open(path)), path);
}

SavedState read_checkpoint(const std::filesystem::path& path, const Communicator& comm) {
  const auto refuse = [&](const std::string& fault) { throw InputError(path.string() + ' ' + fault); };
  if (!std::ifstream(path)) refuse("cannot be read: " + std::generic_category().message(errno));
  const Handle file(hdf5::open(path));
  SavedState state = read_header(*file, path);
  const std::optional<double> format = take_number(state, "format");
  if (format > checkpoint_format) {
    refuse(fmt::format("has format {}, which needs a newer version of heptad; this one reads formats 1 to {}",
                       *format, checkpoint_format));
  }
  for (const std::string& name : hdf5::datasets_in(*file))
    read_array(*file, path, name.substr(1), comm, state);
  const std::optional<double> checksum = take_number(state, "checksum");
  if (format < 1 || checksum != checksum_of(state, comm)) throw InputError(path.string() + damaged);
  for (auto& [name, array] : state.arrays) {
    if (array.block) array.values = std::vector<double>();
  }
  return state;
}

void CheckpointCommitter::drop_waiting() {
  const std::scoped_lock lock(mutex_);
  if (const auto outdated = std::exchange(waiting_, std::nullopt)) std::remove(outdated->c_str());
}

void CheckpointCommitter::add(std::filesystem::path checkpoint, Paths files) {
  std::unique_lock lock(mutex_);
  files_.merge(files);
  files_.insert(checkpoint);
  waiting_ = std::move(checkpoint);
  if (std::exchange(is_queued_, true)) return;
  lock.unlock();
  thread_.add([this] { commit(); });
}

void CheckpointCommitter::commit() {
  std::unique_lock lock(mutex_);
  is_queued_ = false;
  const auto checkpoint = std::exchange(waiting_, std::nullopt);
  if (!checkpoint) return;
  const Paths files = std::exchange(files_, {});
  lock.unlock();

  force_to_disk(files);
  if (std::rename(checkpoint->c_str(), target_.c_str()) != 0) fail_to_write(target_);
  force_to_disk({target_});
}

}  // namespace heptad
