// The conditions on the walls, which lie on the sides of the grid and around voids. Every wall passes into
// its cell
//   heat = G (outside - T) + inflow,
// where G is the conductance from the node to the wall and of any convective film, in series. A nonlinear
// wall is linearised about the temperature of its surface.
#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "discretization/conduction/materials.hpp"
#include "discretization/conduction/separable_means.hpp"
#include "discretization/conduction/sources.hpp"
#include "discretization/formula/derivative.hpp"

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
  const double* cut_films = nullptr;  // the means of h over the cut walls, if it may be narrow
  HeldProgram flux{};                 // it is multiplied by `scale`
  double scale = 0;
  const double* cut_fluxes = nullptr;  // its means over the cut walls, if it varies within them
  Box support{};                       // the flux is negligible outside it
  FactorTables flux_tables{};

  // These may depend on the temperature of the surface, and so may `h`.
  FieldFactor input_factor{{.constant = 1}};
  FieldFactor input_rest{};  // it is multiplied by `rest_scale`
  double rest_scale = 1;
  Program emissivity{};
  HeldProgram surroundings{};
  double absolute_zero = 0;
  bool h_is_of_temperature = false;
  bool radiates = false;
  bool is_plain_film = false;  // whether convection is all that acts, with no flux or radiation beside it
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
  HEPTAD_KERNEL WallKind kind(const Wall& wall) const {
    return wall.cut < 0 ? WallKind::surface : cut(wall).kind;
  }
  HEPTAD_KERNEL bool is_surface(const Wall& wall) const { return kind(wall) == WallKind::surface; }

  HEPTAD_KERNEL double area(const Wall& wall) const {
    return wall.cut < 0 ? materials.x.face_area(wall.cell, wall.side) : cut(wall).area;
  }

  HEPTAD_KERNEL bool is_nonlinear() const { return materials.temperature.data != nullptr; }

  HEPTAD_KERNEL Point centre(const Wall& wall) const {
    return wall.cut < 0 ? materials.x.face_centre(wall.cell, wall.side) : cut(wall).centroid;
  }

  // The resistance per unit area of the constriction at the edge of a patch. Early in a run, heat enters the
  // solid straight from the patch, with the conductance  k / sqrt(pi alpha t),  and so bypasses the
  // constriction.
  HEPTAD_KERNEL double constriction(const Wall& wall, Interval span) const {
    if (wall.cut < 0 || !cut(wall).is_constricted) return 0;
    const double steady =
        materials.resistance({cut(wall).resistors.end() - 1, 1}, cut(wall).normal, t, {span});
    if (cut(wall).spreading_time == 0) return steady;
    const double age = t / cut(wall).spreading_time;
    return steady / (1 + std::exp(-age) / std::sqrt(std::numbers::pi * age));
  }

  // The resistance per unit area from the node to the wall, for the span between their temperatures. It is
  // negative if the node lies beyond the wall.
  HEPTAD_KERNEL double resistance(const Wall& wall, Interval span) const {
    if (wall.cut >= 0) {
      const Subrange others{cut(wall).resistors.first,
                            cut(wall).resistors.count - (cut(wall).is_constricted ? 1 : 0)};
      return materials.resistance(others, cut(wall).normal, t, {span}) + constriction(wall, span);
    }
    const Index c = wall.cell;
    const int axis = axis_of(wall.side);
    return 0.5 * materials.x.width(c, axis) /
           materials.conductivity(materials.material(c), axis, materials.x.centre(c), t, span);
  }

  // The same at the present temperatures.
  HEPTAD_KERNEL double resistance(const Wall& wall) const;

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

// The heat per unit time that a flux or a power brings to the wall, before any factor of the temperature.
HEPTAD_KERNEL double input_to(const SurfaceView& surface, const Wall& wall) {
  const Condition& given = surface.conditions[wall.boundary];
  return given.scale == 0 || !given.support.contains(wall.cell)
             ? 0
             : surface.area(wall) * given.scale * mean_flux(surface, wall, given);
}

HEPTAD_KERNEL double outside_of(const SurfaceView& surface, const Wall& wall) {
  return surface.sample(surface.conditions[wall.boundary].outside, wall.cell,
                        wall.cut < 0 ? surface.centre(wall) : surface.cut(wall).foot);
}

// A film coefficient that may be narrow, like that of a jet, has a quadrature, and is averaged over the wall.
HEPTAD_KERNEL double film_on(const SurfaceView& surface, const Wall& wall, const Condition& given) {
  if (given.h.quadrature.axes == 0) return surface.sample(given.h, wall.cell, surface.centre(wall));
  return wall.cut < 0 ? given.h.mean(surface.materials.x.face_bounds(wall.cell, wall.side), surface.t)
                      : given.cut_films[wall.cut];
}

// A cut wall is sampled at its centroid.
HEPTAD_KERNEL Dual factor_on(const SurfaceView& surface, const Wall& wall, const FieldFactor& factor,
                             double value) {
  return factor.is_integrated() && wall.cut < 0
             ? factor.mean(surface.materials.x.face_bounds(wall.cell, wall.side), surface.t, &value)
             : differentiate(factor.program, surface.centre(wall), surface.t, &value);
}

// The flux into a surface from its film and from radiation. A value out of range gives no number.
HEPTAD_KERNEL Dual film_flux(const SurfaceView& surface, const Wall& wall, double outside,
                             double temperature) {
  constexpr double stefan_boltzmann = 5.670374419e-8;
  const Condition& given = surface.conditions[wall.boundary];
  if (given.kind != BoundaryKind::convection) return {};
  const Point at = surface.centre(wall);
  Dual h = given.h_is_of_temperature
               ? factor_on(surface, wall, {given.h.program, given.h.quadrature}, temperature)
               : Dual{film_on(surface, wall, given)};
  if (!(h.value >= 0)) return {std::nan("")};
  if (given.h_is_resistance)
    h = {1 / (h.value + least_resistance), -h.slope / std::pow(h.value + least_resistance, 2)};
  const Dual flux = h * Dual{outside - temperature, -1};
  if (!given.radiates) return flux;
  const Dual emissivity = differentiate(
      given.emissivity, given.emissivity.array != nullptr ? surface.materials.x.centre(wall.cell) : at,
      surface.t, &temperature);
  if (!(emissivity.value >= 0 && emissivity.value <= 1)) return {std::nan("")};
  const double ambient = surface.sample(given.surroundings, wall.cell, at);
  const double far = ambient - given.absolute_zero;
  const double own = std::max(temperature - given.absolute_zero, 0.0);
  if (far < 0) return {std::nan("")};
  const double difference = (far * far + own * own) * (far + own) * (ambient - temperature);
  return flux + emissivity * Dual{stefan_boltzmann * difference, -4 * stefan_boltzmann * own * own * own};
}

// The flux that is supplied to a surface at that temperature. `input` is the part that has been integrated.
HEPTAD_KERNEL Dual supplied_flux(const SurfaceView& surface, const Wall& wall, double input, double value) {
  const Condition& given = surface.conditions[wall.boundary];
  return Dual{input} * factor_on(surface, wall, given.input_factor, value) +
         Dual{given.rest_scale} * factor_on(surface, wall, given.input_rest, value);
}

struct WallBalance {
  Exchange exchange;
  double resistance;
};

// The resistance is lagged, so the iteration creeps if the conductivity jumps. After some tries it therefore
// lengthens its steps until the solution is bracketed, and then bisects.
HEPTAD_KERNEL double next_surface_value(double value, double proposed, Interval bracket, int tries) {
  constexpr int plain_tries = 40;
  const bool is_within = proposed > bracket.from && proposed < bracket.to;
  if (is_within && tries < plain_tries) return proposed;
  if (!is_within || std::isfinite(bracket.length())) return bracket.middle();
  return value + (proposed - value) * (tries - plain_tries + 2);
}

// Finds the surface temperature at which conduction carries off what arrives, by Newton's method within a
// bracket. A flux that rises with the temperature is lagged, since a conductance must not be negative.
[[gnu::noinline]] HEPTAD_KERNEL WallBalance balance_wall(const SurfaceView& surface, const Wall& wall) {
  const Condition& given = surface.conditions[wall.boundary];
  const double own = surface.materials.temperature_at(wall.cell);
  const double outside = outside_of(surface, wall);
  if (given.kind == BoundaryKind::temperature) {
    const double check = surface.materials.conducts_at(wall.cell, surface.t, outside) ? 0 : std::nan("");
    return {{}, check + surface.resistance(wall, {own, outside})};
  }
  const double area = surface.area(wall);
  const double input = input_to(surface, wall) / area;
  Interval bracket;
  double value = own;
  for (int tries = 0; tries < 200; ++tries) {
    const Dual supplied = supplied_flux(surface, wall, input, value);
    const Dual flux = supplied + film_flux(surface, wall, outside, value);
    const double resistance = surface.resistance(wall, {own, value});
    const double h = std::max(-flux.slope, 0.0);
    const double share = std::fmin(1 / std::fmax(1 + h * resistance, 0.0), 4.0);
    const double conducted = share * (flux.value + h * (value - own));
    const double next = own + resistance * conducted;
    const double close = 1e-12 * (std::fabs(own) + std::fabs(value)) + 1e-300;
    if (std::fabs(next - value) <= close || (bracket.length() <= close && !std::isnan(next))) {
      const double inflow = h > 0 ? share * supplied.value : conducted;
      return {{area * h * share, h > 0 ? own + (conducted - inflow) / (h * share) : own, area * inflow},
              resistance};
    }
    if (std::isnan(next) && (value == own || bracket.length() <= close)) break;
    // Beyond the range of a formula, the solution can only lie on the cell's side.
    const bool is_too_high = std::isnan(next) ? value > own : next < value;
    (is_too_high ? bracket.to : bracket.from) = value;
    value = next_surface_value(value, next, bracket, tries);
  }
  return {{std::nan(""), own, 0}, std::nan("")};
}

HEPTAD_KERNEL double SurfaceView::resistance(const Wall& wall) const {
  return is_nonlinear() ? balance_wall(*this, wall).resistance : resistance(wall, {0, 0});
}

// The span between the temperatures of a wall's cell and of what lies outside.
HEPTAD_KERNEL Interval span_to(const SurfaceView& surface, const Wall& wall, double outside) {
  return surface.is_nonlinear() ? Interval{surface.materials.temperature_at(wall.cell), outside}
                                : Interval{0, 0};
}

// The value of one of its patch's formulas for an edge wall.
HEPTAD_KERNEL double sample_patch(const SurfaceView& surface, const Wall& wall, const HeldProgram& given,
                                  const Point& at) {
  return surface.sample(given, surface.materials.beyond(wall.cell, surface.cut(wall).toward), at);
}

// The resistance per unit area of the film on an edge wall's patch.
HEPTAD_KERNEL double film_resistance_at_edge(const SurfaceView& surface, const Wall& wall) {
  const Condition& given = surface.conditions[wall.boundary];
  if (given.kind == BoundaryKind::temperature) return 0;
  const double h = std::fmax(sample_patch(surface, wall, given.h, surface.centre(wall)), 0.0);
  return given.h_is_resistance ? h : 1 / h;
}

[[gnu::noinline]] HEPTAD_KERNEL Exchange exchange_at_edge(const SurfaceView& surface, const Wall& wall) {
  const double outside =
      sample_patch(surface, wall, surface.conditions[wall.boundary].outside, surface.cut(wall).foot);
  const double resistance = surface.resistance(wall, span_to(surface, wall, outside));
  const double firmness = firmness_of_film(resistance / film_resistance_at_edge(surface, wall));
  return {surface.area(wall) / resistance * firmness * firmness, outside, 0};
}

// A negative film coefficient gives no number.
[[gnu::noinline]] HEPTAD_KERNEL Exchange exchange_at(const SurfaceView& surface, const Wall& wall) {
  const Condition& given = surface.conditions[wall.boundary];
  if (surface.kind(wall) == WallKind::edge) return exchange_at_edge(surface, wall);
  if (surface.is_nonlinear() && given.kind != BoundaryKind::temperature && surface.is_surface(wall))
    return balance_wall(surface, wall).exchange;
  const double area = surface.area(wall);
  const Point centre = surface.centre(wall);
  const double input = input_to(surface, wall);
  if (given.kind == BoundaryKind::flux || given.kind == BoundaryKind::power) return {0, 0, input};

  const double outside = outside_of(surface, wall);
  const double resistance = surface.resistance(wall);
  if (!surface.is_surface(wall))
    return {0, 0, area / resistance * (surface.sample(given.outside, wall.cell, centre) - outside)};
  if (given.kind == BoundaryKind::temperature) return {area / resistance, outside, 0};
  const double h = film_on(surface, wall, given);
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

  // Brings nonlinear walls up to the present temperature. A value out of range leaves no number.
  void linearise(Context& context, BoundaryFaces& faces) const;

 private:
  struct Loads {
    Load outside;
    Load h;
    Load input;
    std::optional<Load> profile;
    Program input_program;
    Program profile_program;
    SeparableMeans means;         // of the profile if there is one, and else of the input
    std::vector<Load> sampled{};  // what depends on the temperature, frozen, for the steps to follow
    std::optional<Load> surroundings{};
  };

  void add_nonlinear_terms(Context& context, const Boundary& boundary, const std::vector<Bounds>& places);
  void sum_walls(Context& context, BoundaryFaces& faces) const;
  void require_resolved_factors(Context& context, const BoundaryFaces& faces) const;
  void sort_by_boundary(Context& context);
  std::vector<Condition> hold(Context& context, const Period& period);
  [[noreturn]] void refuse_wall(const Wall& wall) const;

  const Geometry& geometry_;
  const Materials& materials_;
  const std::vector<Boundary>& boundaries_;
  bool has_side_sums_;
  bool has_growing_constrictions_;  // on any rank
  ProgramStore store_;
  std::vector<Condition> conditions_;
  std::vector<Loads> loads_;
  std::vector<int> starts_;  // where each boundary begins in `by_boundary_`
  Buffer<int> by_boundary_;
  PieceMeans cut_fluxes_;
  PieceMeans cut_films_;
};

}  // namespace heptad::conduction
