// A grid as kernels see it.
#pragma once

#include <array>

#include "discretization/grid.hpp"
#include "solvers/runtime/buffer.hpp"

namespace heptad {

struct Coordinates {
  std::array<const double*, 3> faces;

  HEPTAD_KERNEL double width(Index c, int axis) const {
    return faces[axis][c[axis] + 1] - faces[axis][c[axis]];
  }
  HEPTAD_KERNEL double volume(Index c) const { return width(c, 0) * width(c, 1) * width(c, 2); }

  // Of the faces normal to the axis.
  HEPTAD_KERNEL double area(Index c, int axis) const {
    return width(c, (axis + 1) % 3) * width(c, (axis + 2) % 3);
  }

  HEPTAD_KERNEL Point centre(Index c) const {
    Point point{};
    for (int axis = 0; axis < 3; ++axis)
      point[axis] = 0.5 * (faces[axis][c[axis]] + faces[axis][c[axis] + 1]);
    return point;
  }

  HEPTAD_KERNEL Point face_centre(Index c, int side) const {
    Point point = centre(c);
    point[side / 2] = faces[side / 2][c[side / 2] + side % 2];
    return point;
  }
};

class Geometry {
 public:
  // The grid must outlive it.
  Geometry(Context& context, const Grid& grid) : grid_(grid) {
    for (int axis = 0; axis < 3; ++axis) faces_[axis] = Buffer<double>(context, grid.axes[axis].faces);
  }

  const Grid& grid() const { return grid_; }
  Box box() const { return grid_.box(); }
  Coordinates in() const { return {{faces_[0].data(), faces_[1].data(), faces_[2].data()}}; }
  Coordinates on_host() const {
    return {{grid_.axes[0].faces.data(), grid_.axes[1].faces.data(), grid_.axes[2].faces.data()}};
  }

 private:
  const Grid& grid_;
  std::array<Buffer<double>, 3> faces_;
};

}  // namespace heptad
