// One HDF5 file for each frame, never reopened, and an XDMF index that makes them a series for ParaView.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <hdf5.h>

#include <utility>

#include "postprocess/escape.hpp"
#include "postprocess/file_series.hpp"

namespace heptad {
namespace {

constexpr int file_format = 1;

// Slowest axis first.
using Shape = std::vector<hsize_t>;

Shape cell_shape(const Grid& grid) {
  const auto& [x, y, z] = grid.axes;
  return {z.faces.size() - 1, y.faces.size() - 1, x.faces.size() - 1};
}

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

// Time stamps would make the files of identical runs differ.
Handle without_time_stamps(hid_t property_class) {
  const hid_t properties = H5Pcreate(property_class);
  H5Pset_obj_track_times(properties, false);
  return Handle(properties);
}

bool write_attribute(hid_t file, const char* name, hid_t type, const void* value) {
  const Handle scalar(H5Screate(H5S_SCALAR));
  Handle attribute(H5Acreate2(file, name, type, *scalar, H5P_DEFAULT, H5P_DEFAULT));
  return H5Awrite(*attribute, type, value) >= 0 && attribute.close();
}

bool write_dataset(hid_t file, const char* name, const Shape& shape, const std::vector<double>& values) {
  const Handle space(H5Screate_simple(static_cast<int>(shape.size()), shape.data(), nullptr));
  const Handle properties = without_time_stamps(H5P_DATASET_CREATE);
  Handle dataset(H5Dcreate2(file, name, H5T_IEEE_F64LE, *space, H5P_DEFAULT, *properties, H5P_DEFAULT));
  return H5Dwrite(*dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()) >= 0 &&
         dataset.close();
}

bool write_frame(const std::filesystem::path& path, const Grid& grid, const Frame& frame) {
  // HDF5 keeps this setting for each thread. Its own report of an error is a page of stack trace.
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  Handle file(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, *without_time_stamps(H5P_FILE_CREATE), H5P_DEFAULT));
  bool good = write_attribute(*file, "format", H5T_NATIVE_INT, &file_format) &&
              write_attribute(*file, "time", H5T_NATIVE_DOUBLE, &frame.time);
  for (int axis = 0; axis < 3; ++axis) {
    const std::vector<double>& faces = grid.axes[axis].faces;
    good = good && write_dataset(*file, axis_names[axis], {faces.size()}, faces);
  }
  for (const NamedField& field : frame.fields) {
    good = good && write_dataset(*file, field.name.c_str(), cell_shape(grid), field.values);
  }
  return good && file.close();
}

constexpr const char* index_head = R"(<?xml version="1.0" encoding="UTF-8"?>
<Xdmf Version="2.0">
  <Domain>
    <Grid Name="fields" GridType="Collection" CollectionType="Temporal">
)";

constexpr const char* frame_element = R"(      <Grid Name="frame" GridType="Uniform">
        <Time Value="{time}"/>
        <Topology TopologyType="3DRectMesh" Dimensions="{points}"/>
        <Geometry GeometryType="VXVYVZ">
          {x}
          {y}
          {z}
        </Geometry>
{fields}      </Grid>
)";

constexpr const char* field_element = R"(        <Attribute Name="{}" AttributeType="Scalar" Center="Cell">
          {}
        </Attribute>
)";

constexpr const char* index_tail = R"(    </Grid>
  </Domain>
</Xdmf>
)";

std::string index_entry(const std::string& file, const Grid& grid, const Frame& frame) {
  // Without the precision, readers round the data to floats.
  const auto item = [&](std::string_view name, const Shape& shape) {
    return fmt::format(
        R"(<DataItem Format="HDF" NumberType="Float" Precision="8" Dimensions="{}">{}:/{}</DataItem>)",
        fmt::join(shape, " "), file, xml_text(name));
  };
  std::string fields;
  for (const NamedField& field : frame.fields) {
    fields += fmt::format(field_element, xml_text(field.name), item(field.name, cell_shape(grid)));
  }
  const Shape points{grid.axes[2].faces.size(), grid.axes[1].faces.size(), grid.axes[0].faces.size()};
  return fmt::format(frame_element, fmt::arg("time", frame.time),
                     fmt::arg("points", fmt::format("{}", fmt::join(points, " "))),
                     fmt::arg("x", item("x", {points[2]})), fmt::arg("y", item("y", {points[1]})),
                     fmt::arg("z", item("z", {points[0]})), fmt::arg("fields", fields));
}

}  // namespace

std::unique_ptr<Series> make_hdf5_series(OutputFolder& folder, const Grid& grid) {
  // HDF5's clean-up at exit crashes on a file that a full disk kept it from closing.
  H5dont_atexit();
  return std::make_unique<FileSeries>(
      folder, grid, SeriesFormat{hdf5_names, index_head, index_tail, write_frame, index_entry});
}

}  // namespace heptad
