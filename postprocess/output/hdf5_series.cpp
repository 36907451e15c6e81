// One HDF5 file for each frame, never reopened, and an XDMF index that makes them a series for ParaView.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "postprocess/files/escape.hpp"
#include "postprocess/files/hdf5_file.hpp"
#include "postprocess/output/series.hpp"

namespace heptad {
namespace {

constexpr int frame_format = 1;

using hdf5::Shape;

Shape shape_of(const NamedField& field, const Grid& grid) {
  const auto& [x, y, z] = grid.axes;
  Shape shape{z.faces.size() - 1, y.faces.size() - 1, x.faces.size() - 1};
  if (field.components > 1) shape.push_back(field.components);
  return shape;
}

std::string write_hdf5_frame(OutputFolder& folder, const Grid& grid, const Frame& frame) {
  const Box own = grid.partition(folder.comm()).own();
  std::vector<hdf5::Block> blocks;
  blocks.reserve(frame.fields.size());
  for (const NamedField& field : frame.fields)
    blocks.push_back({field.name, shape_of(field, grid), own, field.values});
  const auto write_rest = [&](hdf5::Writer& file) {
    file.attribute("time", frame.time);
    for (int axis = 0; axis < 3; ++axis) file.dataset(grid.names()[axis], grid.axes[axis].faces);
    if (grid.is_cylindrical) file.dataset("grid_corners", corners_of(grid, grid.box()));
  };
  std::string name = numbered(hdf5_names.frames, frame.number);
  hdf5::write_blocks(folder.comm(), folder.claim(name), frame_format, write_rest, blocks);
  return name;
}

constexpr const char* xdmf_head = R"(<?xml version="1.0" encoding="UTF-8"?>
<Xdmf Version="2.0">
  <Domain>
    <Grid Name="fields" GridType="Collection" CollectionType="Temporal">
)";

constexpr const char* frame_element = R"(      <Grid Name="frame" GridType="Uniform">
        <Time Value="{time}"/>
        <Topology TopologyType="{topology}" Dimensions="{points}"/>
        <Geometry GeometryType="{geometry}">
          {coordinates}
        </Geometry>
{fields}      </Grid>
)";

constexpr const char* field_element = R"(        <Attribute Name="{}" AttributeType="{}" Center="Cell">
          {}
        </Attribute>
)";

constexpr const char* xdmf_tail = R"(    </Grid>
  </Domain>
</Xdmf>
)";

std::string xdmf_entry(const std::string& file, const Grid& grid, const Frame& frame) {
  // Without the precision, readers round the data to floats.
  const auto item = [&](std::string_view name, const Shape& shape) {
    return fmt::format(
        R"(<DataItem Format="HDF" NumberType="Float" Precision="8" Dimensions="{}">{}:/{}</DataItem>)",
        fmt::join(shape, " "), file, xml_text(name));
  };
  std::string fields;
  for (const NamedField& field : frame.fields) {
    fields += fmt::format(field_element, xml_text(field.name), field.components > 1 ? "Vector" : "Scalar",
                          item(field.name, shape_of(field, grid)));
  }
  const Shape points{grid.axes[2].faces.size(), grid.axes[1].faces.size(), grid.axes[0].faces.size()};
  const std::array axes{item("x", {points[2]}), item("y", {points[1]}), item("z", {points[0]})};
  const std::string coordinates = grid.is_cylindrical
                                      ? item("grid_corners", {3 * points[0] * points[1] * points[2]})
                                      : fmt::format("{}", fmt::join(axes, "\n          "));
  return fmt::format(frame_element, fmt::arg("time", frame.time),
                     fmt::arg("points", fmt::format("{}", fmt::join(points, " "))),
                     fmt::arg("topology", grid.is_cylindrical ? "3DSMesh" : "3DRectMesh"),
                     fmt::arg("geometry", grid.is_cylindrical ? "XYZ" : "VXVYVZ"),
                     fmt::arg("coordinates", coordinates), fmt::arg("fields", fields));
}

}  // namespace

std::unique_ptr<Series> make_hdf5_series(OutputFolder& folder, const Grid& grid,
                                         std::optional<FilePrefix> earlier) {
  return std::make_unique<Series>(
      folder, grid, SeriesFormat{hdf5_names.index, xdmf_head, xdmf_tail, write_hdf5_frame, xdmf_entry},
      earlier);
}

}  // namespace heptad
