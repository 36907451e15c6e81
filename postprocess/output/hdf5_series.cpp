// One HDF5 file for each frame, never changed again, and an XDMF index that makes them a series for ParaView.
// Compact frames reach their constant fields by external links to the first frame that holds them.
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

std::string xdmf_entry(const Grid& grid, const Frame& frame, Count holder_of_constants) {
  // Without the precision, readers round the data to floats.
  const auto item = [&](std::string_view name, const Shape& shape, std::optional<Count> holder = {}) {
    return fmt::format(
        R"(<DataItem Format="HDF" NumberType="Float" Precision="8" Dimensions="{}">{}:/{}</DataItem>)",
        fmt::join(shape, " "), numbered(hdf5_names.frames, holder.value_or(frame.number)), xml_text(name));
  };
  std::string fields;
  const auto add = [&](const NamedField& field, Count holder) {
    fields += fmt::format(field_element, xml_text(field.name), field.components > 1 ? "Vector" : "Scalar",
                          item(field.name, shape_of(field, grid), holder));
  };
  for (const NamedField& field : frame.fields) add(field, frame.number);
  for (const NamedField& field : frame.constant_fields) add(field, holder_of_constants);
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

class FrameWriter {
 public:
  FrameWriter(OutputFolder& folder, const Grid& grid)
      : folder_(folder), grid_(grid), own_(grid.partition(folder.comm()).own()) {}

  std::string operator()(const Frame& frame) {
    if (!has_compact_frames(grid_)) holder_ = frame.number;
    if (!holder_) holder_ = frame.number > 0 && first_frame_holds(frame.constant_fields) ? 0 : frame.number;
    const bool links = holder_ != frame.number;
    std::vector<hdf5::Block> blocks;
    for (const NamedField* field : frame.all_fields())
      blocks.push_back({field->name, shape_of(*field, grid_), own_, field->values});
    if (links) blocks.resize(frame.fields.size());
    const auto write_rest = [&](hdf5::Writer& file) {
      file.attribute("time", frame.time);
      for (int axis = 0; axis < 3; ++axis) file.dataset(grid_.names()[axis], grid_.axes[axis].faces);
      if (grid_.is_cylindrical) file.dataset("grid_corners", corners_of(grid_, grid_.box()));
      for (const NamedField& field : links ? frame.constant_fields : std::span<const NamedField>())
        file.link(field.name.c_str(), path_of(*holder_).filename());
    };
    hdf5::write_blocks(folder_.comm(), folder_.claim(numbered(hdf5_names.frames, frame.number)), frame_format,
                       write_rest, blocks);
    return xdmf_entry(grid_, frame, *holder_);
  }

 private:
  std::filesystem::path path_of(Count frame) const {
    return folder_.path() / numbered(hdf5_names.frames, frame);
  }

  // Before a restart, the first frame may have been deleted, or written by a release with other fields.
  bool first_frame_holds(std::span<const NamedField> fields) const {
    const hdf5::Handle file(hdf5::open(path_of(0)));
    return !folder_.comm().any(std::ranges::any_of(fields, [&](const NamedField& field) {
      const auto same = [](double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); };
      const auto stored = hdf5::read_block(*file, field.name, own_);
      return !stored || !std::ranges::equal(*stored, field.values, same);
    }));
  }

  OutputFolder& folder_;
  const Grid& grid_;
  Box own_;
  std::optional<Count> holder_;  // the frame that holds the constant fields
};

}  // namespace

std::unique_ptr<Series> make_hdf5_series(OutputFolder& folder, const Grid& grid,
                                         std::optional<FilePrefix> earlier) {
  return std::make_unique<Series>(
      folder, SeriesFormat{hdf5_names.index, xdmf_head, xdmf_tail, FrameWriter(folder, grid)}, earlier);
}

}  // namespace heptad
