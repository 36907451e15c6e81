// The staggered grid and its walls. Component a of the velocity is stored on each cell's lower face along a,
// so the last face of an axis is a ghost. All fields share one layout, and are indexed by `at`.
//
// A fluid cell has the label 0. A cell of an obstacle, or a ghost beyond a side, has its boundary's label. So
// every wall lies between a fluid cell and a labelled one. A face is free if both its cells are fluid.
#pragma once

#include <array>
#include <vector>

#include "discretization/geometry/domain.hpp"
#include "discretization/models/flow/problem.hpp"
#include "solvers/runtime/domain.hpp"
#include "solvers/runtime/halo.hpp"

namespace heptad::flow {

// The index of the temperature, after the three components of velocity.
inline constexpr int of_temperature = 3;
inline constexpr int ghost_layers = 2;

// The high bits of a label say which values its walls fix.
inline constexpr Label holds_velocity = 1U << 15U;
inline constexpr Label holds_temperature = 1U << 14U;

struct Condition {
  Motion motion = Motion::given;
  std::array<Program, 3> velocity;
  Program heat;
};

struct StaggeredView {
  Metric x;
  Index cells;  // the extents of the whole grid
  Box own;
  Periodicity periodic;
  Periodicity wrapped;  // periodic, with both ends on this rank
  Count offset;
  Count row;
  Count plane;
  std::array<Spacing, 3> spacing;
  const Label* labels;
  const Condition* conditions;

  HEPTAD_KERNEL Count at(Index c) const { return offset + c.j * row + c.k * plane + c.i; }
  HEPTAD_KERNEL Count stride(int axis) const {
    if (axis == 0) return 1;
    return axis == 1 ? row : plane;
  }

  HEPTAD_KERNEL bool is_free(Count n, int axis) const { return (labels[n] | labels[n - stride(axis)]) == 0; }
  HEPTAD_KERNEL Label beyond(Count n, int side) const {
    return labels[n + direction_of(side) * stride(axis_of(side))];
  }
  HEPTAD_KERNEL const Condition& condition(Label label) const { return conditions[boundary_of(label)]; }

  HEPTAD_KERNEL double inv_width(Index c, int axis) const { return spacing[axis].inv_width[c[axis]]; }
  HEPTAD_KERNEL double inv_center_distance(Index c, int side) const {
    return spacing[axis_of(side)].inv_center_distance[c[axis_of(side)] + end_of(side)];
  }

  // Component a of the velocity of the wall on `side`, at the cell's lower (0) or upper (1) face along a.
  HEPTAD_KERNEL double wall_velocity(Label label, Index c, int side, int a, int end, double t) const {
    const Program& given = condition(label).velocity[a];
    if (given.length == 0) return given.constant;
    Point point = x.face_centre(c, side);
    point[a] = x.faces[a][c[a] + end];
    return given(point, t);
  }
};

class StaggeredGrid {
 public:
  // Refuses a boundary that touches no fluid.
  StaggeredGrid(Context& context, const Problem& problem);

  const Geometry& geometry() const { return geometry_; }
  const Grid& grid() const { return geometry_.grid(); }
  const Partition& partition() const { return geometry_.partition(); }
  const Box& box() const { return geometry_.box(); }
  const Layout& layout() const { return domain_.labels().layout(); }
  const StaggeredView& in() const { return view_; }
  ProgramStore& programs() { return store_; }

  // This rank's fluid cells that have a wall, or whose lower faces end at one.
  CellList boundary_cells() const { return {boundary_cells_.data(), boundary_cells_.size()}; }

  double fluid_volume() const { return domain_.active_volume(); }
  bool is_fluid(Index c) const { return domain_.is_active(c); }

 private:
  void label_obstacles(Context& context, const Problem& problem);
  void find_boundary_cells(Context& context, const Problem& problem);

  Geometry geometry_;
  Domain domain_;
  std::array<AxisSpacing, 3> spacing_;
  ProgramStore store_;
  Buffer<Condition> conditions_;
  Buffer<Index> boundary_cells_;

  StaggeredView view_{};
};

}  // namespace heptad::flow
