// HDF5's C interface, made to close what it opens.
#pragma once

#include <hdf5.h>

#include <filesystem>
#include <functional>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "solvers/base/box.hpp"
#include "solvers/parallel/communicator.hpp"

namespace heptad::hdf5 {

// The extents are listed from the slowest axis to the fastest.
using Shape = std::vector<hsize_t>;

// Call this before any other HDF5 function on a thread, and before MPI starts.
void prepare();

// HDF5 serves one thread at a time, and a caller may run several cases at once. Every Handle holds a turn.
using Turn = std::unique_lock<std::recursive_mutex>;
Turn take_turn();

// Owns an identifier. HDF5 refuses an invalid one, so a failure to open shows in the call that uses it.
class Handle {
 public:
  explicit Handle(hid_t id) : id_(id) {}
  ~Handle() { close(); }
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;

  hid_t operator*() const { return id_; }

  // Closing writes what HDF5 has held back, so it can fail too.
  bool close() { return id_ >= 0 && H5Idec_ref(std::exchange(id_, H5I_INVALID_HID)) >= 0; }

 private:
  Turn turn_ = take_turn();
  hid_t id_;
};

// Opens a file for reading without a lock, so another program may have it open.
hid_t open(const std::filesystem::path& path);

Shape shape_of(hid_t space);

// Returns the path of every dataset, with a leading slash.
std::vector<std::string> datasets_in(hid_t file);

// Writes doubles and text, with no time stamps, which would make the files of identical runs differ.
class Writer {
 public:
  Writer(const std::filesystem::path& path, int format);

  void attribute(const char* name, double value) { attribute(name, H5T_NATIVE_DOUBLE, &value); }
  void dataset(const char* name, std::span<const double> values) { dataset(name, values, {values.size()}); }
  void dataset(const char* name, std::span<const double> values, const Shape& shape);
  void text(const char* name, const std::string& text);

  // Makes the name stand for the dataset of that name in another file, which readers seek beside this one.
  void link(const char* name, const std::filesystem::path& file);

  // Creates a dataset to be filled later: by `fill`, in whole rows of its first axis, or by other ranks.
  void reserve(const char* name, const Shape& shape);
  void fill(const char* name, hsize_t first_row, std::span<const double> values);

  // Whether everything was written.
  [[nodiscard]] bool close() { return good_ && file_.close(); }

 private:
  void attribute(const char* name, hid_t type, const void* value);
  void dataset(const char* name, hid_t stored, hid_t given, const Shape& shape, const void* values);

  Handle file_;
  bool good_ = true;
};

// This rank's cells of a dataset that is stored [z][y][x], with any components last. There may be none.
struct Block {
  std::string dataset;
  Shape shape;
  Box cells;
  std::span<const double> values;
};

// Writes a file whose fields are distributed over ranks, and names it once it is complete. The root alone
// calls `write_rest`, lays the file out and reserves its disk space, since parallel HDF5 can hang on a fault
// that only some ranks meet. All ranks then write their blocks at once. A failure is a MachineError.
void write_blocks(const Communicator& comm, const std::filesystem::path& path, int format,
                  const std::function<void(Writer&)>& write_rest, std::span<const Block> blocks);

// Reads a box of cells from a dataset without components. Returns nothing if it cannot be read.
std::optional<std::vector<double>> read_block(hid_t file, const std::string& dataset, const Box& cells);

}  // namespace heptad::hdf5
