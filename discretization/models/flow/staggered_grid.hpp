// The staggered grid and its walls. Component a of the velocity is stored on each cell's lower face along a,
// so the last face of an axis is a ghost. All fields share one layout, and are indexed by `at`.
//
// A face is free if its centre lies in the fluid, and its velocity is then an unknown. Any other face is
// closed, and holds its wall's velocity. Where a wall lies between a free face and the next, a link gives the
// true distance to it. That makes curved walls of second order, and leaves every control volume whole
// (Luchini et al., 2025).
#pragma once

#include <array>
#include <vector>

#include "discretization/geometry/region_cells.hpp"
#include "discretization/models/flow/problem.hpp"
#include "solvers/runtime/domain.hpp"
#include "solvers/runtime/halo.hpp"

namespace heptad::flow {

// The index of the temperature, after the three components of velocity.
inline constexpr int of_temperature = 3;
inline constexpr int ghost_layers = 2;

// Bit a of a cell's flags says that its lower face along a is closed.
using Flags = std::uint16_t;
inline constexpr Flags all_closed = 7;
inline constexpr Flags inactive = 1U << 3U;      // it has no free face, and so no pressure
inline constexpr Flags mostly_solid = 1U << 4U;  // or inactive; its pressure is not that of the fluid
inline constexpr Flags has_links = 1U << 5U;
inline constexpr Flags partly_solid = 1U << 9U;

// A ghost beyond a side says what its boundary holds.
inline constexpr Flags holds_velocity = 1U << 6U;
inline constexpr Flags holds_temperature = 1U << 7U;
inline constexpr Flags holds_pressure = 1U << 8U;

struct Condition {
  Motion motion = Motion::given;
  std::array<Program, 3> velocity;
  Program pressure;
  bool holds_temperature = false;
  Program heat;
  bool passes_fluid =
      false;  // whether fluid crosses the true surface, as it does not that of a wall which spins
  Program inflow;
};

// A face's control volume has a half in each of its two cells, and each half has its own links. A cell lists
// those of the half behind its lower face, and those of its own two halves.
enum class Half : std::uint8_t { behind, lower, upper };

struct Link {
  double distance;  // from the face's centre to the wall
  std::uint16_t boundary;
  std::uint8_t component;
  std::uint8_t side;  // toward which the wall lies; along the component's own axis, the link crosses the cell
  Half half;
  bool is_on_side;  // whether the wall is a side of the grid
};

// A piece of a named boundary that the fluid touches.
struct SurfacePiece {
  Index cell;
  int boundary;
  double area;
  Point centroid;
  Point normal;               // out of the fluid
  AxisSet parallel_axes = 0;  // for the largest piece within a cell, those along which all such pieces lie

  // For a piece of an opening on a side of the grid: its share of the face's fluid, and that of all openings.
  float share_of_face = 1;
  float open_share = 1;
};

// A closed face of an active cell through which fluid or heat passes.
struct Port {
  Index cell;
  int boundary;
  int side;
  bool is_inner;    // whether the cell beyond is active too
  Subrange pieces;  // on a side of the grid, the pieces of the face that have a velocity
  Point at;

  // The share of the face's fluid that openings take. The face holds the mean velocity over all of it.
  double open_share = 1;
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
  const Flags* flags;
  const float* fluid_shares;    // null if every cell is whole
  const Condition* conditions;  // by boundary, and then that of what is in none

  HEPTAD_KERNEL Count at(Index c) const { return offset + c.j * row + c.k * plane + c.i; }
  HEPTAD_KERNEL Count stride(int axis) const {
    if (axis == 0) return 1;
    return axis == 1 ? row : plane;
  }
  HEPTAD_KERNEL Count step(int side) const { return direction_of(side) * stride(axis_of(side)); }

  HEPTAD_KERNEL bool is_free(Count n, int axis) const { return (flags[n] >> axis & 1U) == 0; }
  HEPTAD_KERNEL bool is_active(Count n) const { return (flags[n] & inactive) == 0; }
  HEPTAD_KERNEL bool is_fluid(Count n) const { return (flags[n] & mostly_solid) == 0; }
  HEPTAD_KERNEL bool touches_a_cut(Count n, Count beside) const {
    return ((flags[n] | flags[beside]) & partly_solid) != 0;
  }
  HEPTAD_KERNEL double fluid_share(Count n) const {
    return fluid_shares != nullptr ? fluid_shares[n] : truth(is_active(n));
  }

  HEPTAD_KERNEL double inv_width(Index c, int axis) const { return spacing[axis].inv_width[c[axis]]; }
  HEPTAD_KERNEL double inv_center_distance(Index c, int side) const {
    return spacing[axis_of(side)].inv_center_distance[c[axis_of(side)] + end_of(side)];
  }

  // The point at which a link of the cell meets its wall.
  HEPTAD_KERNEL Point end_of_link(Index c, const Link& link) const {
    Point point = x.face_centre(c, 2 * link.component + (link.half == Half::upper ? 1 : 0));
    point[axis_of(link.side)] += direction_of(link.side) * link.distance;
    return point;
  }

  HEPTAD_KERNEL double wall_velocity(Index c, const Link& link, double t) const {
    const Program& given = conditions[link.boundary].velocity[link.component];
    return given.length == 0 ? given.constant : given(end_of_link(c, link), t);
  }
};

struct WallsView {
  const Index* cells;  // this rank's cells that have links, in the order of the grid
  const Subrange* links_of_cells;
  const Link* links;
  const Port* ports;
  const SurfacePiece* pieces;
  Count cell_count;
  Count port_count;
  Count piece_count;

  // The cell must have links.
  HEPTAD_KERNEL Subrange links_of(const StaggeredView& mesh, Count n) const {
    Count first = 0;
    for (Count beyond = cell_count; beyond - first > 1;) {
      const Count middle = (first + beyond) / 2;
      (mesh.at(cells[middle]) > n ? beyond : first) = middle;
    }
    return links_of_cells[first];
  }
};

// The same lists on the host.
struct WallLists {
  std::vector<Index> cells;
  std::vector<Subrange> links_of_cells;
  std::vector<Link> links;
  std::vector<Port> ports;
  std::vector<SurfacePiece> pieces;
};

class StaggeredGrid {
 public:
  // Refuses a boundary that touches no fluid.
  StaggeredGrid(Context& context, const Problem& problem);

  const Geometry& geometry() const { return geometry_; }
  const Grid& grid() const { return geometry_.grid(); }
  const Partition& partition() const { return geometry_.partition(); }
  const Box& box() const { return geometry_.box(); }
  const Layout& layout() const { return flags_.layout(); }
  const StaggeredView& in() const { return view_; }
  const WallsView& walls() const { return walls_; }
  ProgramStore& programs() { return store_; }

  // The fluid is this body's solid, and all else its voids.
  const Body& body() const { return body_; }
  const WallLists& lists() const { return lists_; }
  Flags flags_of(Index c) const { return flags_on_host_[view_.at(c)]; }

  bool is_conjugate() const { return is_conjugate_; }
  bool passes_fluid(int boundary) const { return passes_fluid_[boundary]; }

  CellList wall_cells() const { return {walls_.cells, walls_.cell_count}; }

  // The volume of the whole cells that are mostly fluid.
  double volume_of_fluid_cells() const { return volume_of_fluid_cells_; }

 private:
  void trace_walls(Context& context, const Problem& problem);
  void measure_fluid(Context& context);
  void require_fluid(const Communicator& comm, const Problem& problem) const;
  void add_conditions(Context& context, const Problem& problem);

  Geometry geometry_;
  Body body_;
  bool is_conjugate_;
  Field<Flags> flags_;
  std::vector<Flags> flags_on_host_;
  Buffer<float> fluid_shares_;
  std::array<AxisSpacing, 3> spacing_;
  ProgramStore store_;
  Buffer<Condition> conditions_;
  std::vector<bool> passes_fluid_;
  WallLists lists_;
  std::tuple<Buffer<Index>, Buffer<Subrange>, Buffer<Link>, Buffer<Port>, Buffer<SurfacePiece>> stored_lists_;
  double volume_of_fluid_cells_ = 0;

  StaggeredView view_{};
  WallsView walls_{};
};

// Sets the flags of this rank's cells and ghosts, and lists the walls. `share` must fill the halo of the
// flags.
WallLists find_walls(Context& context, const Problem& problem, const Body& body, View<Flags> flags,
                     const std::function<void()>& share);

}  // namespace heptad::flow
