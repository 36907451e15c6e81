#include "discretization/conduction/load_neighbourhood.hpp"

#include "solvers/runtime/for_each.hpp"

namespace heptad::conduction {
namespace {

// Against the load of the source's own cell, a cell with the first share lies within the source, and one with
// less than the second lies outside it.
constexpr double share_within = 0.3;
constexpr double share_outside = 0.1;

// The most flat cells that count as one along an axis.
constexpr int largest_group = 33;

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

}  // namespace

Neighbourhood::Neighbourhood(Context& context, const Geometry& geometry, const LoadView& load,
                             const Grouping& grouping)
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

double Neighbourhood::total(GroupSum sum, int reach) const {
  double all = 0;
  visit_cells(within(reach), [&](Index group) { all += at(group, sum); });
  return all;
}

std::vector<int> Neighbourhood::narrow_axes() const {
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

Point Neighbourhood::widths() const {
  const Box cells = cells_within_one();
  Point widths{};
  for (int a = 0; a < 3; ++a) {
    for (int n = cells.lo[a]; n < cells.hi[a]; ++n)
      widths[a] += x_.width(grouping_.centre.with(a, n), a) / within(1).extent(a);
  }
  return widths;
}

std::optional<double> Neighbourhood::temperature_at(int distance) const {
  Reduction<2> sums{};
  visit_cells(within(distance), [&](Index group) {
    if (!within(distance - 1).contains(group) && !has_share(group, share_outside))
      sums.add({at(group, of_conductivity_times_temperature), at(group, of_conductivity)});
  });
  return sums[1] > 0 ? std::optional(sums[0] / sums[1]) : std::nullopt;
}

double Neighbourhood::widest() const {
  const Point width = widths();
  double widest = 0;
  for (int a = 0; a < 3; ++a) widest = std::max(widest, groups_.extent(a) > 1 ? width[a] : 0);
  return widest;
}

double Neighbourhood::largest_rise(double share) const {
  const Point width = widths();
  double least_k = Interval{}.to;
  visit_cells(groups_, [&](Index group) {
    least_k = std::fmin(least_k, at(group, of_conductivity) / at(group, of_volume));
  });
  return total(of_heat, 1) * std::pow(widest(), 2) / (2 * share * least_k * width[0] * width[1] * width[2]);
}

double Neighbourhood::rise(double share) const {
  const std::optional<double> far = temperature_at(2);
  if (!far) return 0;
  const double most = largest_rise(share);
  return std::clamp(own_temperature() - 2 * temperature_at(1).value_or(*far) + *far, -most, most);
}

double Neighbourhood::rise_of_layer(int axis, double share) const {
  const double rise = own_temperature() - temperature_at(1).value_or(own_temperature());
  const double most = largest_rise(share);
  return std::clamp(rise * widest() / widths()[axis], -most, most);
}

void Neighbourhood::drop_separate_sources() {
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

}  // namespace heptad::conduction
