// The cells around the peak of a load, summed over all ranks. They show in which directions the load is
// narrow, and how far its temperature lies above its surroundings. All ranks must construct a neighbourhood
// together.
#pragma once

#include "discretization/conduction/probe.hpp"

namespace heptad::conduction {

// The indices within `reach` of a centre along each axis, as far as they lie within `limit`.
inline Box box_around(Index centre, int reach, const Box& limit) {
  return overlap({centre - Index{reach, reach, reach}, centre + Index{reach + 1, reach + 1, reach + 1}},
                 limit);
}

// On the axis of a cylinder, the radius stands for two directions.
HEPTAD_KERNEL bool is_on_axis(const Metric& x, Index c) { return x.is_cylindrical && x.span(c, 0).from == 0; }

struct LoadView {
  StateView state;
  In of_cells;  // before any factor of the temperature
  In heat;      // without data, that of the supply and the uptake
  ReactionView reactions;
  int boundary;

  // The load of a patch is its area, since its flux has peaks at its edges however wide it is.
  bool is_patch;

  HEPTAD_KERNEL double of_wall(int n) const {
    const Wall& wall = state.surface.wall(n);
    if (wall.boundary != boundary || !state.surface.is_surface(wall)) return 0;
    return is_patch ? state.surface.area(wall) : std::fabs(input_to(state.surface, wall));
  }

  // Returns the magnitude of the load, that times the temperature where it acts, and the magnitude of the
  // heat.
  HEPTAD_KERNEL Reduction<3> in(Index c) const {
    if (boundary < 0) {
      const double own = state.temperature[c];
      return {std::fabs(of_cells[c]), std::fabs(of_cells[c]) * own,
              std::fabs(heat.data != nullptr ? heat[c] : reactions.gain[c] - reactions.exchange[c] * own)};
    }
    Reduction<3> sums{};
    const Subrange walls = state.materials().network.walls_of(c);
    for (int n = walls.first; n < walls.end(); ++n) {
      if (const double load = of_wall(n); load > 0)
        sums.add({load, load * state.on_wall(n),
                  std::fabs(state.flux(n)) * state.surface.area(state.surface.wall(n))});
    }
    return sums;
  }
};

// Cells in groups of an odd size, which are counted from the group around `centre`.
struct Grouping {
  Index centre;
  Index size{1, 1, 1};

  // The cells of a box of groups, as far as they lie within `limit`.
  HEPTAD_KERNEL Box cells_of(const Box& groups, const Box& limit) const {
    Box cells = limit;
    for (int a = 0; a < 3; ++a) {
      const auto start = [&](int group) {
        return std::clamp(centre[a] - size[a] / 2 + group * size[a], limit.lo[a], limit.hi[a]);
      };
      cells = cells.with(a, start(groups.lo[a]), start(groups.hi[a]));
    }
    return cells;
  }
};

// The sums over a group. In `of_solid_cells`, a cell counts by its solid share whatever its width, and a ring
// by its radius too.
enum GroupSum : std::uint8_t {
  of_load,
  of_load_times_temperature,
  of_heat,
  of_volume,
  of_solid_cells,
  of_conductivity,  // times the volume
  of_conductivity_times_temperature,
  group_sum_count
};

// The groups within two of a peak, on the host. A group is one cell, unless the cells are flat.
class Neighbourhood {
 public:
  Neighbourhood(Context& context, const Geometry& geometry, const LoadView& load, const Grouping& grouping);

  Box cells_within_one() const { return grouping_.cells_of(within(1), grid_); }

  double total(GroupSum sum, int reach) const;

  // The mean density of the load within two groups, over that within one.
  double density_ratio() const {
    return total(of_load, 2) / total(of_solid_cells, 2) / (total(of_load, 1) / total(of_solid_cells, 1));
  }

  // The directions in which the source does not reach through three groups, as their axes.
  std::vector<int> narrow_axes() const;

  // The mean widths of the groups within one.
  Point widths() const;

  double own_temperature() const { return total(of_load_times_temperature, 0) / total(of_load, 0); }

  // The mean over the unheated groups at that distance, weighted by their conductivity.
  std::optional<double> temperature_at(int distance) const;

  // How far the source's temperature lies above the straight line through those one and two groups away. The
  // rise is 0 if the heat leaves along a conductor, and does not spread. Other causes may curve the
  // temperature too, so the rise is at most what the source's own heat could make in the worst conductor. The
  // heat may pass through a share of a cell's face alone.
  double rise(double share) const;

  // How far the temperature of a layer that is narrow along the axis would lie above that beside it, if the
  // cells were as thick as they are wide.
  double rise_of_layer(int axis, double share) const;

 private:
  double widest() const;
  double largest_rise(double share) const;
  Box within(int reach) const { return box_around({}, reach, groups_); }
  double at(Index group, GroupSum sum) const { return sums_[group_sum_count * groups_.number(group) + sum]; }

  bool has_share(Index group, double share) const {
    return groups_.contains(group) && at(group, of_load) > share * at({}, of_load);
  }

  // Wires that lie side by side must not count as one sheet.
  void drop_separate_sources();

  Metric x_;
  Grouping grouping_;
  Box grid_;
  Box groups_{};
  std::vector<double> sums_;
};

// A source that is narrow along one axis alone may still be smaller than the cells' width along it, if the
// cells are flat. They are then grouped into cubes.
Neighbourhood neighbourhood_of(Context& context, const State& state, const LoadView& load, Index centre);

}  // namespace heptad::conduction
