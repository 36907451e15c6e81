#include "discretization/conduction/source_peaks.hpp"

#include "discretization/conduction/probe.hpp"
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

// Against the load of the source's own cell, a cell with the first share lies within the source, and one with
// less than the second lies outside it.
constexpr double share_within = 0.3;
constexpr double share_outside = 0.1;

// The most flat cells that count as one along an axis.
constexpr int largest_group = 33;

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

// On the axis of a cylinder, the radius stands for two directions.
HEPTAD_KERNEL bool is_on_axis(const Metric& x, Index c) { return x.is_cylindrical && x.span(c, 0).from == 0; }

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

// The load times the second largest of the temperature's second differences along the axes.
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
  return load * std::fmax(std::fmin(x, y), std::fmin(std::fmax(x, y), std::fabs(differences[2])));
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

// The flux counts as a density of heat in a cell of these widths.
HEPTAD_KERNEL Reduction<0, 1> peak_at_walls(Index c, const LoadView& load, Point widths) {
  const SurfaceView& surface = load.state.surface;
  const Condition& given = surface.conditions[load.boundary];
  const Metric& x = surface.materials.x;
  const Subrange walls = surface.materials.network.walls_of(c);
  double peak = 0;
  for (int n = walls.first; n < walls.end(); ++n) {
    const Wall& wall = surface.wall(n);
    if (load.of_wall(n) == 0) continue;
    double flux = load.of_wall(n) / surface.area(wall);
    if (!load.is_patch) {
      const Bounds box = wall.cut < 0 ? x.face_bounds(c, wall.side) : x.bounds(c);
      flux = std::fmax(flux, std::fabs(given.scale) * sampled_peak(given.flux, box, surface.t));
    }
    peak = std::fmax(peak, flux / widths[axis_of(wall.side)]);
  }
  return {peak};
}

HEPTAD_KERNEL Reduction<2> volume_of_material(Index c, MaterialsView materials, Label material) {
  return {materials.is_solid(c) ? materials.volume_of(c, material) : 0, materials.x.volume(c)};
}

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

// Each rank adds its own cells.
HEPTAD_KERNEL void sum_group(Index group, Box groups, Grouping grouping, const LoadView& load, double* sums) {
  const MaterialsView& materials = load.state.materials();
  const Box cells = grouping.cells_of({group, group + Index{1, 1, 1}}, materials.own);
  double* const own = sums + group_sum_count * groups.number(group);
  for (unsigned n = 0; n < cells.size(); ++n) {
    const Index c = cells.cell(n);
    if (!materials.is_solid(c)) continue;
    const Reduction<3> found = load.in(c);
    const double volume = materials.volume(c);
    double k = 0;
    for (int a = 0; a < 3; ++a) k += materials.conductivity(c, a, load.state.surface.t) / 3;
    own[of_load] += found[0];
    own[of_load_times_temperature] += found[1];
    own[of_heat] += found[2];
    own[of_volume] += volume;
    own[of_solid_cells] += volume / materials.x.volume(c) * materials.x.scale(materials.x.centre(c)[0], 1);
    own[of_conductivity] += k * volume;
    own[of_conductivity_times_temperature] += k * volume * load.state.temperature[c];
  }
}

// The groups within two of a peak, on the host. A group is one cell, unless the cells are flat.
class Neighbourhood {
 public:
  Neighbourhood(Context& context, const Geometry& geometry, const LoadView& load, const Grouping& grouping)
      : x_(geometry.on_host()), grouping_(grouping), grid_(geometry.grid().box()) {
    for (int a = 0; a < 3; ++a) {
      const int below = std::max(grouping.centre[a] - grouping.size[a] / 2, 0);
      const int above = std::max(grid_.hi[a] - 1 - grouping.centre[a] - grouping.size[a] / 2, 0);
      const auto groups_in = [&](int cells) { return std::min(divide_up(cells, grouping.size[a]), 2); };
      groups_ = groups_.with(a, -groups_in(below), groups_in(above) + 1);
    }
    Buffer<double> sums(context, std::vector<double>(group_sum_count * groups_.size()));
    for_each<sum_group>(context, groups_, groups_, grouping, load, sums.data());
    sums_ = sums.to_host();
    context.comm().allreduce_sum(sums_);
    drop_separate_sources();
  }

  Box cells_within_one() const { return grouping_.cells_of(within(1), grid_); }

  double total(GroupSum sum, int reach) const {
    double all = 0;
    visit_cells(within(reach), [&](Index group) { all += at(group, sum); });
    return all;
  }

  // The mean density of the load within two groups, over that within one.
  double density_ratio() const {
    return total(of_load, 2) / total(of_solid_cells, 2) / (total(of_load, 1) / total(of_solid_cells, 1));
  }

  // The directions in which the source does not reach through three groups, as their axes.
  std::vector<int> narrow_axes() const {
    std::vector<int> axes;
    for (int a = 0; a < 3; ++a) {
      int length = 1;
      for (const int step : {-1, 1}) {
        for (Index group = step * unit(a); has_share(group, share_within); group = group + step * unit(a))
          ++length;
      }
      if (length < std::min(3, groups_.extent(a)))
        axes.insert(axes.end(), a == 0 && is_on_axis(x_, grouping_.centre) ? 2 : 1, a);
    }
    return axes;
  }

  // The mean widths of the groups within one.
  Point widths() const {
    const Box cells = cells_within_one();
    Point widths{};
    for (int a = 0; a < 3; ++a) {
      for (int n = cells.lo[a]; n < cells.hi[a]; ++n)
        widths[a] += x_.width(grouping_.centre.with(a, n), a) / within(1).extent(a);
    }
    return widths;
  }

  double own_temperature() const { return total(of_load_times_temperature, 0) / total(of_load, 0); }

  // The mean over the unheated groups at that distance, weighted by their conductivity.
  std::optional<double> temperature_at(int distance) const {
    Reduction<2> sums{};
    visit_cells(within(distance), [&](Index group) {
      if (!within(distance - 1).contains(group) && !has_share(group, share_outside))
        sums.add({at(group, of_conductivity_times_temperature), at(group, of_conductivity)});
    });
    return sums[1] > 0 ? std::optional(sums[0] / sums[1]) : std::nullopt;
  }

  // How far the source's temperature lies above the straight line through those one and two groups away. The
  // rise is 0 if the heat leaves along a conductor, and does not spread. Other causes may curve the
  // temperature too, so the rise is at most what the source's own heat could make in the worst conductor.
  double rise() const {
    const std::optional<double> far = temperature_at(2);
    if (!far) return 0;
    const Point width = widths();
    double widest = 0;
    for (int a = 0; a < 3; ++a) widest = std::max(widest, groups_.extent(a) > 1 ? width[a] : 0);
    double least_k = Interval{}.to;
    visit_cells(groups_, [&](Index group) {
      least_k = std::fmin(least_k, at(group, of_conductivity) / at(group, of_volume));
    });
    const double most = total(of_heat, 1) * widest * widest / (2 * least_k * width[0] * width[1] * width[2]);
    return std::clamp(own_temperature() - 2 * temperature_at(1).value_or(*far) + *far, -most, most);
  }

 private:
  Box within(int reach) const { return box_around({}, reach, groups_); }
  double at(Index group, GroupSum sum) const { return sums_[group_sum_count * groups_.number(group) + sum]; }

  bool has_share(Index group, double share) const {
    return groups_.contains(group) && at(group, of_load) > share * at({}, of_load);
  }

  // Wires that lie side by side must not count as one sheet.
  void drop_separate_sources() {
    std::vector<Index> joined_groups{Index{}};
    for (std::size_t n = 0; n < joined_groups.size(); ++n) {
      visit_cells(box_around(joined_groups[n], 1, groups_), [&](Index group) {
        if (has_share(group, share_outside) && std::ranges::count(joined_groups, group) == 0)
          joined_groups.push_back(group);
      });
    }
    visit_cells(groups_, [&](Index group) {
      if (has_share(group, share_outside) && std::ranges::count(joined_groups, group) == 0)
        sums_[group_sum_count * groups_.number(group) + of_load] = 0;
    });
  }

  Metric x_;
  Grouping grouping_;
  Box grid_;
  Box groups_{};
  std::vector<double> sums_;
};

// A source that is narrow along one axis alone may still be smaller than the cells' width along it, if the
// cells are flat. They are then grouped into cubes.
Neighbourhood neighbourhood_of(Context& context, const State& state, const LoadView& load, Index centre) {
  Grouping grouping{centre};
  Neighbourhood cells(context, state.geometry, load, grouping);
  const std::vector<int> narrow = cells.narrow_axes();
  if (narrow.size() != 1) return cells;
  const Point widths = cells.widths();
  for (int a = 0; a < 3; ++a) {
    const double ratio = std::min<double>(widths[narrow[0]] / widths[a], largest_group);
    if (state.geometry.grid().axes[a].cells() > 1)
      grouping.size = grouping.size.with(a, 2 * static_cast<int>(ratio / 2) + 1);
  }
  if (grouping.size == Index{1, 1, 1}) return cells;
  return {context, state.geometry, load, grouping};
}

// Returns the largest density of the load in the neighbourhood, and the number of its region or boundary.
std::pair<double, int> peak_density(Context& context, const State& state, const PeakLoad& load,
                                    const Neighbourhood& around) {
  const Box cells = state.geometry.clip(around.cells_within_one());
  if (load.boundary >= 0)
    return {reduce<peak_at_walls>(context, cells, view_of(state, load), around.widths())[0], load.boundary};
  const LabelledPeak peak = load.sources != nullptr ? load.sources->peak_density(context, cells)
                                                    : state.reactions.peak_exchange(context, cells);
  return {peak[0], static_cast<int>(std::max(peak[1], 1.0)) - 1};
}

bool may_be_small(const Boundary& boundary) {
  const auto is_limited = [](Interval range) { return std::isfinite(range.length()); };
  return boundary.is_shaped() ||
         (!boundary.sides.empty() && std::ranges::any_of(boundary.bounds, is_limited));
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
    if (problem.boundaries[n].has_shaped_load() || may_be_small(problem.boundaries[n]))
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
  if (!(around.density_ratio() < least_density_ratio_of_a_sheet) || around.narrow_axes().size() < 2)
    return std::nullopt;
  const auto [density, number] = peak_density(context, state, load, around);
  const double fill = std::max(around.total(of_load, 1) / (density * around.total(of_volume, 1)), 1e-6);
  if (!(density > 0 && fill < resolved_fill)) return std::nullopt;

  const Problem& problem = state.materials.problem();
  const bool is_on_wall = load.boundary >= 0;
  const double error = error_per_log * std::log(resolved_fill / fill) * around.rise();
  // The fill of a flux does not grow with finer cells across its wall. The refinement aims at 1.5 times the
  // resolved fill.
  const int directions =
      (around.density_ratio() < least_density_ratio_of_a_line ? 3 : 2) - (is_on_wall ? 1 : 0);
  // The heat of a supply or an uptake, over its load, is the difference of concentration that drives it.
  const bool changes_exchange =
      !is_on_wall && load.sources == nullptr &&
      std::fabs(error) * around.total(of_load, 1) > tolerated_peak_error * around.total(of_heat, 1);
  return NarrowPeak{state.geometry.on_host().centre(*centre),
                    around.cells_within_one(),
                    around.own_temperature(),
                    around.temperature_at(1).value_or(around.own_temperature()),
                    error,
                    std::pow(1.5 * resolved_fill / fill, 1.0 / directions),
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
