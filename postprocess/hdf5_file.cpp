#include "postprocess/hdf5_file.hpp"

namespace heptad::hdf5 {
namespace {

Handle without_time_stamps(hid_t property_class) {
  const hid_t properties = H5Pcreate(property_class);
  H5Pset_obj_track_times(properties, false);
  return Handle(properties);
}

hid_t create(const std::filesystem::path& path) {
  prepare();
  return H5Fcreate(path.c_str(), H5F_ACC_TRUNC, *without_time_stamps(H5P_FILE_CREATE), H5P_DEFAULT);
}

}  // namespace

// HDF5's clean-up at exit crashes on a file that a full disk kept it from closing, and its own report of an
// error is a page of stack trace.
void prepare() {
  H5dont_atexit();
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

Writer::Writer(const std::filesystem::path& path, int format) : file_(create(path)) {
  attribute("format", H5T_NATIVE_INT, &format);
}

void Writer::attribute(const char* name, hid_t type, const void* value) {
  if (!good_) return;
  const Handle scalar(H5Screate(H5S_SCALAR));
  Handle attribute(H5Acreate2(*file_, name, type, *scalar, H5P_DEFAULT, H5P_DEFAULT));
  good_ = H5Awrite(*attribute, type, value) >= 0 && attribute.close();
}

void Writer::dataset(const char* name, std::span<const double> values, const Shape& shape) {
  if (!good_) return;
  const Handle space(H5Screate_simple(static_cast<int>(shape.size()), shape.data(), nullptr));
  const Handle properties = without_time_stamps(H5P_DATASET_CREATE);
  Handle dataset(H5Dcreate2(*file_, name, H5T_IEEE_F64LE, *space, H5P_DEFAULT, *properties, H5P_DEFAULT));
  good_ = H5Dwrite(*dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()) >= 0 &&
          dataset.close();
}

}  // namespace heptad::hdf5
