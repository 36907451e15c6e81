// The temperature at points. A point lies in the octant of a cell between its centre and one of its corners,
// and is interpolated from that octant's eight nodes. A node between cells takes the value at which their
// heat flows balance, and a node on a wall takes the surface's, so kinks at materials and gradients at walls
// are kept. On a contact, the value is that of the point's own side. Near cut cells, probe_fit.hpp takes
// over.
#pragma once

#include <array>
#include <vector>

#include "discretization/conduction/probe_fit.hpp"
#include "discretization/conduction/state.hpp"
#include "discretization/model/quantities.hpp"

namespace heptad::conduction {

// The temperature of the solid and of its surface, as kernels see it.
struct StateView {
  SurfaceView surface;
  In temperature;
  In remainder;  // see State::remainder

  explicit StateView(const State& state)
      : surface(state.walls.in(state.walls_now)),
        temperature(state.temperature.in()),
        remainder(state.remainder.in()) {}

  HEPTAD_KERNEL const MaterialsView& materials() const { return surface.materials; }

  // The heat that enters through a wall, per unit area.
  HEPTAD_KERNEL double flux(int n) const {
    const Wall& wall = surface.wall(n);
    const double rest = remainder.data == nullptr ? 0 : remainder[wall.cell];
    return (surface.exchanges[n].heat_in(temperature[wall.cell]) - surface.exchanges[n].conductance * rest) /
           surface.area(wall);
  }

  // A wall that lies between nodes stays within their range, even before a layer has formed at it.
  [[gnu::noinline]] HEPTAD_KERNEL double on_wall(int n) const {
    const Wall& wall = surface.wall(n);
    if (surface.conditions[wall.boundary].kind == BoundaryKind::temperature)
      return surface.exchanges[n].outside;
    const double resistance = surface.resistance(wall);
    const double value = temperature[wall.cell] + flux(n) * resistance;
    if (wall.cut >= 0 && surface.cut(wall).is_constricted) return on_constricted_wall(n, value);
    if (resistance >= 0) return value;
    const Interval range = range_around(wall.cell);
    return std::clamp(value, range.from, range.to);
  }

  // Only the flux in excess of that beside a patch passes its constriction. Under a plain film, the patch
  // lies between the nodes and its ambient temperature.
  HEPTAD_KERNEL double on_constricted_wall(int n, double value) const {
    const Wall& wall = surface.wall(n);
    const double outside = outside_of(surface, wall);
    if (const int beside = surface.cut(wall).beside; beside >= 0)
      value -= surface.constriction(wall, span_to(surface, wall, outside)) *
               flux(materials().network.walls_of(wall.cell).first + beside);
    if (!surface.conditions[wall.boundary].is_plain_film) return value;
    const Interval range = range_around(wall.cell);
    return std::clamp(value, std::fmin(range.from, outside), std::fmax(range.to, outside));
  }

  HEPTAD_KERNEL Interval range_around(Index c) const {
    Interval range{temperature[c], temperature[c]};
    for (int n = 0; n < 27; ++n) {
      Index at = c;
      for (int axis = 0, digits = n; axis < 3; ++axis, digits /= 3)
        at = digits % 3 == 2 ? at : materials().beyond(at, 2 * axis + digits % 3);
      at = materials().stored(at);
      if (materials().is_solid(at))
        range = {std::fmin(range.from, temperature[at]), std::fmax(range.to, temperature[at])};
    }
    return range;
  }
};

// A probe may lie at a peak between the nodes, but an extreme that is fitted must not invent one.
inline constexpr double overshoot_of_a_probe = 0.25;
inline constexpr double no_overshoot = 0;

// The fit keeps the sign of the temperatures that it is made from. It leaves their range by at most the share
// `overshoot` of it, and not at all if it must reach from outside.
HEPTAD_KERNEL double fitted_temperature(const StateView& state, Index c, Subrange fit, const FitTerm* terms,
                                        double overshoot) {
  const double own = state.temperature[c];
  double value = own;
  Interval range = state.range_around(c);
  // The weights of fluxes are those of the conductivity at the material's typical temperature.
  const MaterialPrograms& material = state.materials().material(c);
  const double flux_scale =
      material.conducts_by_temperature
          ? material.conductivity[0](state.materials().x.centre(c), 0, &material.typical_temperature) /
                state.materials().conductivity(c, 0, state.surface.t)
          : 1;
  for (int n = fit.first; n < fit.end(); ++n) {
    const auto [cell, wall, weight] = terms[n];
    value += weight * (wall < 0 ? state.temperature[state.materials().stored(cell)] - own
                                : flux_scale * state.flux(wall));
    if (wall >= 0)
      range = {std::fmin(range.from, state.on_wall(wall)), std::fmax(range.to, state.on_wall(wall))};
  }
  const double margin = state.materials().holds_node(c) ? overshoot * range.length() : 0;
  return std::clamp(value, range.from - (range.from < 0 ? margin : std::fmin(margin, range.from)),
                    range.to + margin);
}

struct WallValues {
  double area;  // 0 for a wall that is no surface
  double temperature;
  double flow;
};

std::vector<WallValues> values_on_walls(Context& context, const State& state);

struct Octant {
  Point point;
  Point corner;
  Point toward_corner;  // from 0 at the centre to 1
  Index cell;
  Index neighbour;           // the next index along each axis, or the cell's own at a wall
  std::array<int, 3> sides;  // the cell's sides that face the corner
  std::array<std::array<std::int16_t, 3>, 8> walls;  // each cell's boundaries toward the corner, or -1
  bool is_in_void;
  bool is_fitted;
  Subrange terms;  // those of the fit
};

// At order 4, a point takes the cubic through the four nearest centres along each axis.
struct CubicProbe {
  int place;  // among all points
  std::array<std::array<int, 4>, 3> cells;
  std::array<std::array<double, 4>, 3> weights;
};

class Probes {
 public:
  // Refuses a probe within a void. On a line, such a point has the value NaN.
  Probes(Context& context, const State& state, const Requests& requests);

  // Leaves a value in the back end's memory for each point. The values of all ranks must be summed.
  void sample(Context& context, double* values) const;
  void sample_liquid_fraction(Context& context, double* values) const;

 private:
  const State* state_;
  Buffer<Octant> octants_;
  Buffer<FitTerm> terms_;
  Buffer<CubicProbe> cubics_;
};

}  // namespace heptad::conduction
