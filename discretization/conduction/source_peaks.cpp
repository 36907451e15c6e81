#include "discretization/conduction/source_peaks.hpp"

#include <numbers>

#include "solvers/runtime/reduce.hpp"

namespace heptad::conduction {
namespace {

// From a block of 3 cells across to one of 5, the mean density of a load falls by a factor of 3/5 for each
// direction in which it is narrow, or of 2/3 at a wall. A sheet has at least the first of these factors, and
// a line at least the second.
constexpr double least_density_ratio_of_a_sheet = 0.47;
constexpr double least_density_ratio_of_a_line = 0.3;

// The error is at most about this times ln(resolved_fill / fill) times the source's rise. The factor is
// fitted to wires, spheres and spots from 0.1 to 6 cells across.
constexpr double error_per_log = 0.7;

// Sources in neighbouring cells make a row, and no sheet, if they cover less than this share of each cell's
// area. A patch has sharp edges, and so covers more of a cell than a resolved spot does.
constexpr double least_cover_of_a_sheet = 0.6;
constexpr double least_cover_of_a_patch = 0.85;

// The factor of the exact solution for a row of wires, with a margin of a quarter.
constexpr double error_per_log_of_a_row = 0.2;

LoadView view_of(const State& state, const PeakLoad& load) {
  LoadView view{StateView(state), {}, {}, state.reactions.in(), load.boundary, false};
  if (load.boundary >= 0) {
    view.is_patch = !state.materials.problem().boundaries[load.boundary].has_shaped_load();
  } else if (load.sources != nullptr) {
    view.of_cells = load.sources->heat().in();
    view.heat = load.sources == &state.sources ? view.of_cells : state.nonlinear_sources.gain().in();
  } else {
    view.of_cells = view.reactions.exchange;
  }
  return view;
}

// A value of a cell, and the cell's mark if that value is at least `least`.
using MarkedMaximum = Reduction<0, 2>;

HEPTAD_KERNEL MarkedMaximum marked(double value, double least, Index c, const MaterialsView& materials) {
  return {value, mark_if(value >= least, Box{{}, materials.cells}.number(c))};
}

// `search(least)` reduces marked values. Returns the first cell with the largest, if that exceeds `floor`.
template <class Search>
std::optional<Index> cell_of_maximum(const State& state, double floor, Search search) {
  const double largest = search(floor)[0];
  if (!(largest > floor) || std::isinf(largest)) return std::nullopt;
  return state.geometry.grid().box().cell_of_grid(static_cast<Count>(-search(largest)[1]));
}

// The load times the second largest of the temperature's second differences along the axes. The largest
// counts a little, so that an even row of sources is found too.
HEPTAD_KERNEL double sharpness(Index c, const StateView& state, double load, Label material) {
  const MaterialsView& materials = state.materials();
  if (!(load > 0) || !materials.is_solid(c) ||
      (material != no_label && materials.volume_of(c, material) == 0))
    return 0;
  std::array<double, 3> differences{};
  for (int side = 0; side < side_count; ++side) {
    if (materials.conducts_through(c, side))
      differences[axis_of(side)] +=
          state.temperature[c] - state.temperature[materials.stored(materials.beyond(c, side))];
  }
  const double x = std::fabs(differences[0]);
  const double y = is_on_axis(materials.x, c) ? x : std::fabs(differences[1]);
  const double z = std::fabs(differences[2]);
  return load * (std::fmax(std::fmin(x, y), std::fmin(std::fmax(x, y), z)) + 1e-3 * (x + y + z));
}

HEPTAD_KERNEL MarkedMaximum sharpness_of_cell(Index c, const LoadView& load, Label material, double least) {
  return marked(sharpness(c, load.state, std::fabs(load.of_cells[c]), material), least, c,
                load.state.materials());
}

HEPTAD_KERNEL MarkedMaximum sharpness_of_wall(Count n, const int* walls, Box cells, const LoadView& load,
                                              Label material, double least) {
  const Index c = load.state.surface.wall(walls[n]).cell;
  if (!cells.contains(c)) return MarkedMaximum::empty();
  return marked(sharpness(c, load.state, load.of_wall(walls[n]), material), least, c, load.state.materials());
}

HEPTAD_KERNEL MarkedMaximum signed_temperature(Index c, MaterialsView materials, In temperature, double sign,
                                               double least) {
  return materials.holds_node(c) ? marked(sign * temperature[c], least, c, materials)
                                 : MarkedMaximum::empty();
}

// Returns the peak of the flux, which counts as a density of heat in a cell of these widths, and the share of
// the cell's surface that the load would cover at that flux.
HEPTAD_KERNEL Reduction<0, 2> peak_at_walls(Index c, const LoadView& load, Point widths) {
  const SurfaceView& surface = load.state.surface;
  const Condition& given = surface.conditions[load.boundary];
  const Metric& x = surface.materials.x;
  const Subrange walls = surface.materials.network.walls_of(c);
  Reduction<0, 2> peak{};
  for (int n = walls.first; n < walls.end(); ++n) {
    const Wall& wall = surface.wall(n);
    if (load.of_wall(n) == 0) continue;
    double flux = load.of_wall(n) / surface.area(wall);
    if (!load.is_patch) {
      const Bounds box = wall.cut < 0 ? x.face_bounds(c, wall.side) : x.bounds(c);
      flux = std::fabs(given.scale) * peak_of(given.flux, box, surface.t, flux / std::fabs(given.scale));
    }
    Reduction<2> of_side{};
    for (int m = walls.first; m < walls.end(); ++m) {
      const Wall& other = surface.wall(m);
      if (other.side == wall.side && surface.is_surface(other))
        of_side.add({load.of_wall(m), surface.area(other)});
    }
    peak.add({flux / widths[axis_of(wall.side)], of_side[0] / (flux * of_side[1])});
  }
  return peak;
}

HEPTAD_KERNEL Reduction<2> volume_of_material(Index c, MaterialsView materials, Label material) {
  return {materials.is_solid(c) ? materials.volume_of(c, material) : 0, materials.x.volume(c)};
}

struct Concentration {
  double density;  // at its peak
  double fill;     // the share of the cells within one that the load would fill at its peak density
  double cover;    // for a boundary, the largest share of a cell's surface that the load would cover
  int number;      // of the load's region or boundary
};

Concentration concentration_of(Context& context, const State& state, const PeakLoad& load,
                               const Neighbourhood& around) {
  const Box cells = state.geometry.clip(around.cells_within_one());
  const auto fill_at = [&](double density) {
    return density > 0 ? std::max(around.total(of_load, 1) / (density * around.total(of_volume, 1)), 1e-6)
                       : 1;
  };
  if (load.boundary >= 0) {
    const auto [density, cover] =
        reduce<peak_at_walls>(context, cells, view_of(state, load), around.widths()).value;
    return {density, fill_at(density), cover, load.boundary};
  }
  const LabelledPeak peak = load.sources != nullptr ? load.sources->peak_density(context, cells)
                                                    : state.reactions.peak_exchange(context, cells);
  return {peak[0], fill_at(peak[0]), 1, static_cast<int>(std::max(peak[1], 1.0)) - 1};
}

// An upper bound of the density of a region's load within the box, by interval arithmetic. Where a profile or
// the temperature scales the load, it is unbounded.
double bound_of_load(const State& state, std::size_t number, const Bounds& box) {
  const Region& region = state.materials.problem().regions[number];
  const auto bound_of = [&](const std::optional<Formula>& formula) {
    return formula ? enclose(*formula, box, {0, 1e300}).magnitude() : 0;
  };
  if (!region.is_outside && (!meet(region.bounds, box) || bound_of(region.where) == 0 ||
                             (region.part && region.part->view().cover(box) == Cover::none)))
    return 0;
  if (region.profile || !region.terms.empty()) return Interval{}.to;
  const double of_power =
      region.power ? bound_of(region.power) / state.sources.cells().volume_of(label_of(number)) : 0;
  return bound_of(region.source) + of_power + bound_of(region.supply) + bound_of(region.uptake);
}

// Whether a line along the axis may meet a load of a tenth of this density. Its segments keep the bounds
// tight.
bool is_blocked(const State& state, const Bounds& line, int axis, double density) {
  constexpr int segment_count = 20;
  const double step = line[axis].length() / segment_count;
  for (int n = 0; n < segment_count; ++n) {
    Bounds segment = line;
    segment[axis] = {line[axis].from + n * step, line[axis].from + (n + 1) * step};
    for (std::size_t region = 0; region < state.materials.problem().regions.size(); ++region) {
      if (!(bound_of_load(state, region, segment) < 0.1 * density)) return true;
    }
  }
  return false;
}

// Whether loads of about this density block most lines along the axis through some cell near the centre.
// Irrational steps spread the lines evenly over a cell.
bool is_sheet_across(const State& state, Index centre, int axis, double density) {
  constexpr int line_count = 16;
  const Problem& problem = state.materials.problem();
  const Metric x = state.geometry.on_host();
  const Box reach = box_around(centre, 2, problem.grid.box());
  const Interval span = hull_of(x.span(reach.lo, axis), x.span(reach.hi - Index{1, 1, 1}, axis));
  bool is_sheet = false;
  visit_cells(box_around(centre, 1, reach).first_layer(axis), [&](Index c) {
    int blocked = 0;
    for (int n = 0; n < line_count && !is_sheet; ++n) {
      Bounds box = x.bounds(c);
      for (const auto& [a, step] :
           {std::pair((axis + 1) % 3, std::numbers::phi), std::pair((axis + 2) % 3, std::numbers::sqrt2)})
        box[a].from = box[a].to = std::lerp(box[a].from, box[a].to, std::fmod(0.5 + n * step, 1));
      box[axis] = span;
      blocked += is_blocked(state, box, axis, density) ? 1 : 0;
      is_sheet = blocked > least_cover_of_a_sheet * line_count;
    }
  });
  return is_sheet;
}

struct Estimate {
  double error;
  double refinement;
};

// The refinement aims at 1.5 times the resolved fill. That of a flux does not grow with finer cells across
// its wall.
Estimate estimate_for_single(const Neighbourhood& around, const Concentration& load, bool is_on_wall) {
  const int directions =
      (around.density_ratio() < least_density_ratio_of_a_line ? 3 : 2) - (is_on_wall ? 1 : 0);
  return {error_per_log * std::log(resolved_fill / load.fill) * around.rise(load.cover),
          std::pow(1.5 * resolved_fill / load.fill, 1.0 / directions)};
}

// Each source of a row fills a third of what the row does. On a wall, the part of the rise that the uncovered
// area would take away is the grid's.
Estimate estimate_for_row(const Neighbourhood& around, const Concentration& load, bool is_on_wall) {
  const double rise = around.rise_of_layer(around.narrow_axes().front(), load.cover);
  if (is_on_wall) return {(1 - load.cover) * rise, 2 / load.cover};
  return {error_per_log_of_a_row * std::log(resolved_fill / load.fill) * rise,
          std::sqrt(3 * 1.5 * resolved_fill / load.fill)};
}

}  // namespace

std::vector<PeakLoad> loads_that_may_peak(const State& state) {
  const Problem& problem = state.materials.problem();
  if ((problem.grid.dimensions() < 2 && !problem.grid.is_cylindrical) || problem.holds_fluid) return {};
  std::vector<PeakLoad> loads;
  if (state.sources.heat()) loads.push_back({&state.sources});
  for (const Sources* weight : state.nonlinear_sources.weights()) loads.push_back({weight});
  if (std::ranges::any_of(problem.regions,
                          [](const Region& region) { return region.supply || region.uptake; }))
    loads.emplace_back();
  for (int n = 0; n < std::ssize(problem.boundaries); ++n) {
    if (problem.boundaries[n].has_shaped_load() || problem.boundaries[n].is_limited())
      loads.push_back({nullptr, n});
  }
  return loads;
}

std::optional<NarrowPeak> find_narrow_peak(Context& context, const State& state, const PeakLoad& load,
                                           const Box& cells, Label material) {
  const LoadView view = view_of(state, load);
  const std::optional<Index> centre = cell_of_maximum(state, 0, [&](double least) {
    if (load.boundary >= 0) {
      const WallList list = state.walls.walls_of(load.boundary);
      return reduce<sharpness_of_wall>(context, list.size, list.walls, cells, view, material, least);
    }
    const Box own = load.sources != nullptr ? load.sources->support() : state.geometry.box();
    return reduce<sharpness_of_cell>(context, overlap(own, cells), view, material, least);
  });
  if (!centre) return std::nullopt;
  const Neighbourhood around = neighbourhood_of(context, state, view, *centre);
  const std::vector<int> narrow_axes = around.narrow_axes();
  if (narrow_axes.empty()) return std::nullopt;
  const Concentration concentration = concentration_of(context, state, load, around);
  const bool is_on_wall = load.boundary >= 0;
  const bool is_single = narrow_axes.size() > 1 && around.density_ratio() < least_density_ratio_of_a_sheet;
  const double least_cover = view.is_patch ? least_cover_of_a_patch : least_cover_of_a_sheet;
  const bool is_resolved =
      is_on_wall && !is_single ? concentration.cover > least_cover : concentration.fill >= resolved_fill;
  const auto is_sheet = [&](int axis) {
    return is_sheet_across(state, *centre, axis, concentration.density);
  };
  if (is_resolved || (!is_single && !is_on_wall && std::ranges::any_of(narrow_axes, is_sheet)))
    return std::nullopt;

  const Problem& problem = state.materials.problem();
  const int number = concentration.number;
  const auto [error, refinement] = is_single ? estimate_for_single(around, concentration, is_on_wall)
                                             : estimate_for_row(around, concentration, is_on_wall);
  // The heat of a supply or an uptake, over its load, is the difference of concentration that drives it.
  const bool changes_exchange =
      !is_on_wall && load.sources == nullptr &&
      std::fabs(error) * around.total(of_load, 1) > tolerated_peak_error * around.total(of_heat, 1);
  return NarrowPeak{state.geometry.on_host().centre(*centre),
                    around.cells_within_one(),
                    around.own_temperature(),
                    around.temperature_at(1).value_or(around.own_temperature()),
                    error,
                    refinement,
                    view.is_patch,
                    changes_exchange || (view.is_patch && problem.boundaries[number].has_outside()),
                    is_on_wall ? problem.boundaries[number].location : problem.regions[number].location};
}

std::optional<Index> extreme_cell(Context& context, const State& state, double sign) {
  return cell_of_maximum(state, Interval{}.from, [&](double least) {
    return reduce<signed_temperature>(context, state.geometry.box(), state.materials.in(),
                                      state.temperature.in(), sign, least);
  });
}

double share_of_material(Context& context, const State& state, const Box& cells, Label material) {
  const auto volumes =
      reduce<volume_of_material>(context, state.geometry.clip(cells), state.materials.in(), material);
  return volumes[0] / volumes[1];
}

}  // namespace heptad::conduction
