// HDF5's C interface, made to close what it opens. Only one thread may use it at a time.
#pragma once

#include <hdf5.h>

#include <filesystem>
#include <span>
#include <utility>
#include <vector>

namespace heptad::hdf5 {

// Slowest axis first.
using Shape = std::vector<hsize_t>;

// Comes before any other call on a thread.
void prepare();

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
  hid_t id_;
};

// Writes doubles, with no time stamps, which would make the files of identical runs differ.
class Writer {
 public:
  Writer(const std::filesystem::path& path, int format);

  void attribute(const char* name, double value) { attribute(name, H5T_NATIVE_DOUBLE, &value); }
  void dataset(const char* name, std::span<const double> values) { dataset(name, values, {values.size()}); }
  void dataset(const char* name, std::span<const double> values, const Shape& shape);

  // Whether everything was written.
  [[nodiscard]] bool close() { return good_ && file_.close(); }

 private:
  void attribute(const char* name, hid_t type, const void* value);

  Handle file_;
  bool good_ = true;
};

}  // namespace heptad::hdf5
