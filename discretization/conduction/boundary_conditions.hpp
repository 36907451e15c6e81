// The conditions on the walls, which lie on the sides of the grid and around voids. Every wall passes into
// its cell
//   heat = G (outside - T) + inflow,
// where G is the conductance from the node to the wall and of any convective film, in series.
#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "discretization/conduction/materials.hpp"
#include "discretization/conduction/separable_means.hpp"
#include "discretization/conduction/sources.hpp"

namespace heptad::conduction {

// The walls of one side, summed for each cell. The views are empty if the whole side is insulated.
struct SideFaces {
  In conductance;
  In outside;
  In inflow;

  HEPTAD_KERNEL bool exists() const { return conductance.data != nullptr; }
  HEPTAD_KERNEL double heat_in(Index c, double temperature) const {
    return conductance[c] * (outside[c] - temperature) + inflow[c];
  }
  HEPTAD_KERNEL double heat_after(Index c, double temperature, double rise) const {
    return heat_in(c, temperature) - conductance[c] * rise;
  }
};

struct Exchange {
  double conductance = 0;
  double outside = 0;
  double inflow = 0;

  HEPTAD_KERNEL double heat_in(double temperature) const {
    return conductance * (outside - temperature) + inflow;
  }
};

struct Condition {
  BoundaryKind kind = BoundaryKind::flux;
  HeldProgram outside{};
  HeldProgram h{};
  bool h_is_resistance = false;
  HeldProgram flux{};  // it is multiplied by `scale`
  double scale = 0;
  const double* cut_fluxes = nullptr;  // its means over the cut walls, if it varies within them
  Box support{};                       // the flux is negligible outside it
  FactorTables flux_tables{};
};

// The boundary values over one period. Only the fused ADI stepper needs the sums for each side.
struct BoundaryFaces {
  struct Side {
    Field<> conductance;
    Field<> outside;
    Field<> inflow;
  };

  double time = 0;  // the time at which material properties are taken
  Buffer<Condition> conditions;
  Buffer<Exchange> exchanges;  // by wall
  std::array<Side, side_count> sides;
  double conductance = 0;   // the sum over all faces
  double mean_outside = 0;  // weighted by conductance
  Supply supply;
  Interval outside;  // the range of the temperatures in contact; `from` exceeds `to` if there are none

  SideFaces in(int side) const {
    return {sides[side].conductance.in(), sides[side].outside.in(), sides[side].inflow.in()};
  }
};

struct SurfaceView {
  MaterialsView materials;
  const Condition* conditions;  // by boundary, and then that of what is in none
  const Exchange* exchanges;
  double t;

  HEPTAD_KERNEL const Wall& wall(Count n) const { return materials.network.walls[n]; }
  HEPTAD_KERNEL const CutWall& cut(const Wall& wall) const { return materials.network.cut_walls[wall.cut]; }
  HEPTAD_KERNEL bool is_surface(const Wall& wall) const { return wall.cut < 0 || !cut(wall).is_link; }

  HEPTAD_KERNEL double area(const Wall& wall) const {
    return wall.cut < 0 ? materials.x.face_area(wall.cell, wall.side) : cut(wall).area;
  }

  // The resistance per unit area from the node to the wall. It is negative if the node lies beyond the wall.
  HEPTAD_KERNEL double resistance(const Wall& wall) const {
    return wall.cut < 0 ? materials.resistance(wall.cell, axis_of(wall.side), t)
                        : materials.resistance(cut(wall).resistors, cut(wall).normal, t);
  }

  // Evaluates a formula at a point of a cell's surface. An array gives the value of the cell itself.
  HEPTAD_KERNEL double sample(const HeldProgram& given, Index c, const Point& at) const {
    return given(given.program.array != nullptr ? materials.x.centre(c) : at, t);
  }
};

HEPTAD_KERNEL double mean_flux(const SurfaceView& surface, const Wall& wall, const Condition& given) {
  if (given.flux.program.array != nullptr) return surface.sample(given.flux, wall.cell, {});
  if (wall.cut < 0) {
    const double mean = given.flux_tables.mean(wall.cell, wall.side);
    return std::isnan(mean)
               ? given.flux.mean(surface.materials.x.face_bounds(wall.cell, wall.side), surface.t)
               : mean;
  }
  return given.cut_fluxes != nullptr ? given.cut_fluxes[wall.cut]
                                     : given.flux(surface.cut(wall).centroid, surface.t);
}

// A negative film coefficient gives no number.
[[gnu::noinline]] HEPTAD_KERNEL Exchange exchange_at(const SurfaceView& surface, const Wall& wall) {
  const Condition& given = surface.conditions[wall.boundary];
  const double area = surface.area(wall);
  const Point centre =
      wall.cut < 0 ? surface.materials.x.face_centre(wall.cell, wall.side) : surface.cut(wall).centroid;
  const double input = given.scale == 0 || !given.support.contains(wall.cell)
                           ? 0
                           : area * given.scale * mean_flux(surface, wall, given);
  if (given.kind == BoundaryKind::flux || given.kind == BoundaryKind::power) return {0, 0, input};

  const double outside =
      surface.sample(given.outside, wall.cell, wall.cut < 0 ? centre : surface.cut(wall).foot);
  const double resistance = surface.resistance(wall);
  if (!surface.is_surface(wall))
    return {0, 0, area / resistance * (surface.sample(given.outside, wall.cell, centre) - outside)};
  if (given.kind == BoundaryKind::temperature) return {area / resistance, outside, 0};
  const double h = surface.sample(given.h, wall.cell, centre);
  if (h < 0) return {std::nan(""), outside, 0};
  // This share of an input reaches the node. Its limit matters only if h has outgrown what placed the node.
  const double share = std::fmin(
      given.h_is_resistance ? h / std::fmax(h + resistance, 0.0) : 1 / std::fmax(1 + h * resistance, 0.0),
      4.0);
  if (!given.h_is_resistance) return {area * h * share, outside, share * input};
  return {h > 0 ? area * share / h : area / std::fabs(resistance), outside, h > 0 ? share * input : 0};
}

// Places in the list of walls.
struct WallList {
  const int* walls;
  Count size;
};

class BoundaryConditions {
 public:
  // The constructor refuses a boundary that is left with no face.
  BoundaryConditions(Context& context, const Materials& materials, const Problem& problem);

  // Whether each side has one conductance per area for all time, given a uniform conductivity.
  static bool conduct_evenly(const Grid& grid, const std::vector<Boundary>& boundaries);

  SurfaceView in(const BoundaryFaces& faces) const;

  WallList walls_of(std::size_t boundary) const {
    return {by_boundary_.data() + starts_[boundary], starts_[boundary + 1] - starts_[boundary]};
  }

  bool varies_in_time() const;
  bool conductance_varies_in_time() const;
  bool inflow_varies_in_space() const;

  void add_loads(Forcing& forcing);

  BoundaryFaces make_faces(Context& context);
  void evaluate(Context& context, const Period& period, BoundaryFaces& faces);

 private:
  struct Loads {
    Load outside;
    Load h;
    Load input;
    std::optional<Load> profile;
    Program input_program;
    Program profile_program;
    SeparableMeans means;  // of the profile if there is one, and else of the input
  };

  void sort_by_boundary(Context& context);
  std::vector<Condition> hold(Context& context, const Period& period);
  [[noreturn]] void refuse_wall(const Wall& wall) const;

  const Geometry& geometry_;
  const Materials& materials_;
  const std::vector<Boundary>& boundaries_;
  bool has_side_sums_;
  ProgramStore store_;
  std::vector<Condition> conditions_;
  std::vector<Loads> loads_;
  std::vector<int> starts_;  // where each boundary begins in `by_boundary_`
  Buffer<int> by_boundary_;
  PieceMeans cut_fluxes_;
};

}  // namespace heptad::conduction
