// Fields on the planes through a cell of a grid, or along its one axis, at no more points than a picture
// has pixels. So they take little memory, and every rank may hold them whole.
#pragma once

#include <string>
#include <vector>

#include "discretization/mesh/grid.hpp"
#include "discretization/model/model.hpp"
#include "postprocess/graphics/image.hpp"

namespace heptad {

struct Slice {
  int across;  // the horizontal and the vertical axis
  int up;
  std::array<std::vector<int>, 3> cells;  // the cells shown, by axis; in a plane, each is drawn equally wide

  int normal() const { return 3 - across - up; }
  bool is_line() const { return cells[up].size() == 1; }
};

struct SlicedField {
  std::string name;                  // the field's name, or a component's such as `velocity_x`
  svg::Range range;                  // the range over the whole grid
  std::vector<svg::Raster> rasters;  // one for each slice
  std::vector<Slice> slices;
};

// Where a plane meets the surface of a boundary.
struct BoundaryStroke {
  int slice;
  int boundary;
  std::array<Point, 2> ends;
};

// The materials and boundaries on the planes.
struct SlicedGeometry {
  SlicedField materials;
  std::vector<BoundaryStroke> strokes;
  std::vector<std::string> material_names;
  std::vector<std::string> boundary_names;
};

struct SlicedFrame {
  std::vector<SlicedField> fields;
  std::optional<SlicedGeometry> geometry;
};

// Returns three planes if the grid has several cells along each axis, and otherwise one plane or line.
// Without a cell, they pass through the middle.
std::vector<Slice> slices_of(const Grid& grid, std::optional<Index> through = std::nullopt);

// Every rank passes its block. Voids and obstacles become NaN. A vector component, or the field `material`,
// is left out if it is 0 in all other cells.
std::vector<SlicedField> slice_fields(const Grid& grid, const Communicator& comm,
                                      const std::vector<NamedField>& fields,
                                      std::optional<Index> through = std::nullopt);

// Where there is a surface, the planes pass through the highest value of a solid's first field, or of a
// flow's temperature.
SlicedFrame slice_frame(const Grid& grid, const Communicator& comm, const std::vector<NamedField>& fields,
                        const std::optional<SurfaceMesh>& surface);

}  // namespace heptad
