// The widths, areas and volumes of a grid's cells as kernels see them, and this rank's block of the grid.
#pragma once

#include <array>
#include <functional>
#include <optional>

#include "discretization/mesh/grid.hpp"
#include "solvers/runtime/buffer.hpp"

namespace heptad {

struct Metric {
  std::array<const double*, 3> faces;
  bool is_cylindrical = false;

  HEPTAD_KERNEL Interval span(Index c, int axis) const {
    return {faces[axis][c[axis]], faces[axis][c[axis] + 1]};
  }
  HEPTAD_KERNEL Bounds bounds(Index c) const { return {span(c, 0), span(c, 1), span(c, 2)}; }

  // The length of a unit of the axis's coordinate, at a point whose first coordinate is r.
  HEPTAD_KERNEL double scale(double r, int axis) const { return is_cylindrical && axis == 1 ? r : 1; }

  HEPTAD_KERNEL double width(Index c, int axis) const {
    return scale(span(c, 0).middle(), axis) * span(c, axis).length();
  }
  HEPTAD_KERNEL double volume(Index c) const { return width(c, 0) * width(c, 1) * width(c, 2); }

  // The area of the lower face along an axis, or with an `end` of 1 that of the upper.
  HEPTAD_KERNEL double area(Index c, int axis, int end = 0) const {
    if (is_cylindrical && axis == 0) return faces[0][c.i + end] * span(c, 1).length() * width(c, 2);
    return width(c, (axis + 1) % 3) * width(c, (axis + 2) % 3);
  }
  HEPTAD_KERNEL double face_area(Index c, int side) const { return area(c, axis_of(side), end_of(side)); }

  HEPTAD_KERNEL Bounds face_bounds(Index c, int side) const {
    Bounds box = bounds(c);
    box[axis_of(side)].from = box[axis_of(side)].to = faces[axis_of(side)][c[axis_of(side)] + end_of(side)];
    return box;
  }

  HEPTAD_KERNEL Point centre(Index c) const {
    Point point{};
    for (int axis = 0; axis < 3; ++axis)
      point[axis] = 0.5 * (faces[axis][c[axis]] + faces[axis][c[axis] + 1]);
    return point;
  }

  HEPTAD_KERNEL Point face_centre(Index c, int side) const {
    Point point = centre(c);
    point[axis_of(side)] = faces[axis_of(side)][c[axis_of(side)] + end_of(side)];
    return point;
  }
};

// Tables along one axis, by the position of a cell, for kernels that cannot afford to divide.
struct Spacing {
  const double* width;
  const double* inv_width;
  const double* inv_center_distance;  // 1 / the distance from the previous cell's centre
  const double* share;                // the fraction of that distance within the previous cell
};

class AxisSpacing {
 public:
  AxisSpacing() = default;

  // The tables run from the first ghost to one cell beyond the last ghost, and `width` is also called for the
  // cell before the first ghost. Along a flat axis nothing varies, so the reciprocals are 0.
  AxisSpacing(Context& context, int cells, int ghosts, const std::function<double(int)>& width,
              bool is_flat = false) {
    const Count length = cells + 2 * ghosts + 1;
    const double varies = is_flat ? 0 : 1;
    std::vector<double> values(4 * length);
    for (int n = 0; n < length; ++n) {
      const double before = width(n - ghosts - 1);
      const double own = values[n] = width(n - ghosts);
      values[n + length] = varies / own;
      values[n + 2 * length] = varies * 2 / (before + own);
      values[n + 3 * length] = before / (before + own);
    }
    values_ = Buffer<double>(context, values);
    const double* const first = values_.data() + ghosts;
    view_ = {first, first + length, first + 2 * length, first + 3 * length};
  }

  const Spacing& in() const { return view_; }

 private:
  Buffer<double> values_;
  Spacing view_{};
};

class Geometry {
 public:
  Geometry(Context& context, const Grid& grid)
      : grid_(grid), comm_(context.comm()), partition_(grid.partition(comm_)) {
    for (int axis = 0; axis < 3; ++axis) faces_[axis] = Buffer<double>(context, grid.axes[axis].faces);
  }

  const Grid& grid() const { return grid_; }
  const Partition& partition() const { return partition_; }
  const Box& box() const { return partition_.own(); }
  Box clip(const Box& cells) const { return partition_.clip(cells); }
  Metric in() const { return {{faces_[0].data(), faces_[1].data(), faces_[2].data()}, grid_.is_cylindrical}; }
  Metric on_host() const {
    return {{grid_.axes[0].faces.data(), grid_.axes[1].faces.data(), grid_.axes[2].faces.data()},
            grid_.is_cylindrical};
  }

  // Returns the first cell around the point that qualifies, as judged by its owner. All ranks must call it.
  std::optional<Index> cell_near(const Point& point, const std::function<bool(Index)>& qualifies,
                                 double slack = 0) const {
    const auto cells = grid_.cells_around(point, slack);
    const auto is_own = [&](Index c) { return box().contains(c) && qualifies(c); };
    const auto first = std::ranges::min(comm_.all(std::ranges::find_if(cells, is_own) - cells.begin()));
    return first < std::ssize(cells) ? std::optional(cells[first]) : std::nullopt;
  }

 private:
  const Grid& grid_;
  Communicator comm_;
  Partition partition_;
  std::array<Buffer<double>, 3> faces_;
};

}  // namespace heptad
