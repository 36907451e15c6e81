#include "postprocess/files/hdf5_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "heptad/errors.hpp"
#include "postprocess/files/files.hpp"

namespace heptad::hdf5 {
namespace {

namespace fs = std::filesystem;

Handle without_time_stamps(hid_t property_class) {
  const hid_t properties = H5Pcreate(property_class);
  H5Pset_obj_track_times(properties, false);
  return Handle(properties);
}

// A file is never changed once it has its name, so locks could only get in the way.
Handle without_locks() {
  const hid_t properties = H5Pcreate(H5P_FILE_ACCESS);
#if H5_VERSION_GE(1, 10, 7)
  H5Pset_file_locking(properties, false, true);
#endif
  return Handle(properties);
}

hid_t create(const fs::path& path) {
  const Turn turn = take_turn();
  prepare();
  return H5Fcreate(path.c_str(), H5F_ACC_TRUNC, *without_time_stamps(H5P_FILE_CREATE), *without_locks());
}

// Selects the cells in the space of a file, and returns the space that they fill in memory.
hid_t select(hid_t in_file, const Box& cells) {
  Shape count = shape_of(in_file);
  Shape start(count.size());
  for (int axis = 0; axis < 3; ++axis) {
    start[2 - axis] = cells.lo[axis];
    count[2 - axis] = cells.extent(axis);
  }
  H5Sselect_hyperslab(in_file, H5S_SELECT_SET, start.data(), nullptr, count.data(), nullptr);
  return H5Screate_simple(static_cast<int>(count.size()), count.data(), nullptr);
}

// Allocates the file's blocks on the disk. A file system without preallocation is assumed to have space.
bool reserve_space(const fs::path& path) {
  const int descriptor = ::open(path.c_str(), O_WRONLY | O_CLOEXEC);
  if (descriptor < 0) return false;
  const int fault = fallocate(descriptor, 0, 0, lseek(descriptor, 0, SEEK_END)) == 0 ? 0 : errno;
  close(descriptor);
  errno = fault;
  return fault != ENOSPC && fault != EDQUOT;
}

// Once the file is open, every rank makes every call, whatever has failed.
bool fill(const Communicator& comm, const fs::path& path, std::span<const Block> blocks) {
  prepare();
  const Handle access(H5Pcreate(H5P_FILE_ACCESS));
  const Handle transfer(H5Pcreate(H5P_DATASET_XFER));
#ifdef H5_HAVE_PARALLEL
  H5Pset_fapl_mpio(*access, MPI_Comm_f2c(comm.handle()), MPI_INFO_NULL);
  H5Pset_dxpl_mpio(*transfer, H5FD_MPIO_COLLECTIVE);
#endif
  Handle file(H5Fopen(path.c_str(), H5F_ACC_RDWR, *access));
  if (*file < 0) {
    throw MachineError("cannot write " + path.string() +
                       ": MPI-IO cannot open it; choose a folder with no colon in its path, on a file system "
                       "that this MPI supports");
  }
  bool good = true;
  for (const Block& block : blocks) {
    const Handle dataset(H5Dopen2(*file, block.dataset.c_str(), H5P_DEFAULT));
    const Handle in_file(H5Dget_space(*dataset));
    const Handle in_memory(select(*in_file, block.cells));
    good = H5Dwrite(*dataset, H5T_NATIVE_DOUBLE, *in_memory, *in_file, *transfer, block.values.data()) >= 0 &&
           good;
  }
  good = file.close() && good;
  // The root forces checkpoints and frames to the disk, but cannot flush the caches of other nodes.
  if (comm.span_nodes()) force_to_disk({path});
  return good;
}

bool fill_together(const Communicator& comm, const fs::path& temporary, std::span<const Block> blocks) {
  comm.barrier();
  if (comm.any(!exists(temporary)))
    throw MachineError("cannot write " + temporary.string() + ": not all ranks see this folder");
  return !comm.any(!fill(comm, temporary, blocks));
}

}  // namespace

// HDF5's clean-up crashes on a file that a full disk kept it from closing. It would run at exit, or at the
// end of MPI if MPI had started first. HDF5's own error reports, which are long stack traces, are turned off.
void prepare() {
  H5dont_atexit();
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

Turn take_turn() {
  static std::recursive_mutex mutex;
  return Turn(mutex);
}

hid_t open(const fs::path& path) {
  const Turn turn = take_turn();
  prepare();
  return H5Fopen(path.c_str(), H5F_ACC_RDONLY, *without_locks());
}

Shape shape_of(hid_t space) {
  Shape shape(std::max(H5Sget_simple_extent_ndims(space), 0));
  H5Sget_simple_extent_dims(space, shape.data(), nullptr);
  return shape;
}

std::vector<std::string> datasets_in(hid_t file) {
  std::vector<std::string> names;
  const auto visit = [](hid_t group, const char* name, const H5L_info_t* /*link*/, void* found) {
    if (*Handle(H5Dopen2(group, name, H5P_DEFAULT)) >= 0)
      static_cast<std::vector<std::string>*>(found)->push_back(std::string("/") + name);
    return herr_t{0};
  };
  H5Lvisit(file, H5_INDEX_NAME, H5_ITER_INC, visit, &names);
  return names;
}

Writer::Writer(const fs::path& path, int format) : file_(create(path)) {
  attribute("format", H5T_NATIVE_INT, &format);
}

void Writer::attribute(const char* name, hid_t type, const void* value) {
  if (!good_) return;
  const Handle scalar(H5Screate(H5S_SCALAR));
  Handle attribute(H5Acreate2(*file_, name, type, *scalar, H5P_DEFAULT, H5P_DEFAULT));
  good_ = H5Awrite(*attribute, type, value) >= 0 && attribute.close();
}

void Writer::dataset(const char* name, hid_t stored, hid_t given, const Shape& shape, const void* values) {
  if (!good_) return;
  const Handle space(H5Screate_simple(static_cast<int>(shape.size()), shape.data(), nullptr));
  const Handle properties = without_time_stamps(H5P_DATASET_CREATE);
  if (values == nullptr) H5Pset_alloc_time(*properties, H5D_ALLOC_TIME_EARLY);
  Handle dataset(H5Dcreate2(*file_, name, stored, *space, H5P_DEFAULT, *properties, H5P_DEFAULT));
  good_ = (values == nullptr || H5Dwrite(*dataset, given, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) >= 0) &&
          dataset.close();
}

void Writer::dataset(const char* name, std::span<const double> values, const Shape& shape) {
  dataset(name, H5T_IEEE_F64LE, H5T_NATIVE_DOUBLE, shape, values.data());
}

void Writer::text(const char* name, const std::string& text) {
  const Handle type(H5Tcopy(H5T_C_S1));
  H5Tset_size(*type, text.size() + 1);
  H5Tset_cset(*type, H5T_CSET_UTF8);
  dataset(name, *type, *type, {}, text.c_str());
}

void Writer::link(const char* name, const fs::path& file) {
  good_ = good_ && H5Lcreate_external(file.c_str(), name, *file_, name, H5P_DEFAULT, H5P_DEFAULT) >= 0;
}

void Writer::reserve(const char* name, const Shape& shape) { dataset(name, {}, shape); }

void Writer::fill(const char* name, hsize_t first_row, std::span<const double> values) {
  if (!good_) return;
  Handle dataset(H5Dopen2(*file_, name, H5P_DEFAULT));
  const Handle in_file(H5Dget_space(*dataset));
  Shape count = shape_of(*in_file);
  Shape start(count.size());
  start[0] = first_row;
  count[0] = values.size() / (H5Sget_simple_extent_npoints(*in_file) / count[0]);
  const Handle in_memory(H5Screate_simple(static_cast<int>(count.size()), count.data(), nullptr));
  good_ = H5Sselect_hyperslab(*in_file, H5S_SELECT_SET, start.data(), nullptr, count.data(), nullptr) >= 0 &&
          H5Dwrite(*dataset, H5T_NATIVE_DOUBLE, *in_memory, *in_file, H5P_DEFAULT, values.data()) >= 0 &&
          dataset.close();
}

void write_blocks(const Communicator& comm, const fs::path& path, int format,
                  const std::function<void(Writer&)>& write_rest, std::span<const Block> blocks) {
  if (!comm.is_root()) {
    // The root reports a failure.
    fill_together(comm, temporary_for(path), blocks);
    return;
  }
  write_whole(path, [&](const fs::path& temporary) {
    Writer file(temporary, format);
    write_rest(file);
    for (const auto& [name, shape, cells, values] : blocks)
      comm.is_parallel() ? file.reserve(name.c_str(), shape) : file.dataset(name.c_str(), values, shape);
    return file.close() &&
           (!comm.is_parallel() || (reserve_space(temporary) && fill_together(comm, temporary, blocks)));
  });
}

std::optional<std::vector<double>> read_block(hid_t file, const std::string& dataset, const Box& cells) {
  std::vector<double> values(cells.size());
  if (values.empty()) return values;
  const Handle opened(H5Dopen2(file, dataset.c_str(), H5P_DEFAULT));
  const Handle in_file(H5Dget_space(*opened));
  if (shape_of(*in_file).size() != 3) return std::nullopt;
  const Handle in_memory(select(*in_file, cells));
  if (H5Dread(*opened, H5T_NATIVE_DOUBLE, *in_memory, *in_file, H5P_DEFAULT, values.data()) < 0)
    return std::nullopt;
  return values;
}

}  // namespace heptad::hdf5
