#include "discretization/conduction/sources.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "discretization/conduction/nodes.hpp"
#include "discretization/geometry/resolution.hpp"
#include "solvers/runtime/halo.hpp"
#include "solvers/runtime/reduce.hpp"

namespace heptad::conduction {
namespace {

HEPTAD_KERNEL Reduction<2> release_in_cell(Index c, Metric x, View<const Label> labels,
                                           const Sources::Density* densities, double t, Out heat) {
  const Sources::Density& density = densities[labels[c]];
  double mean = density.support.contains(c) ? density.tables.mean(c) : 0;
  if (std::isnan(mean)) mean = density.value.mean(x.bounds(c), t);
  heat[c] = density.scale * mean * x.volume(c);
  return {heat[c], std::fabs(heat[c])};
}

HEPTAD_KERNEL Reduction<2> release_in_shares(Count n, const SharedCell* cells, const Share* shares,
                                             const Sources::Density* densities, double t, double* of_shares,
                                             Out heat) {
  const auto [c, own] = cells[n];
  for (int m = own.first; m < own.end(); ++m) {
    const Share& share = shares[m];
    const Sources::Density& density = densities[share.region];
    const double mean =
        density.of_shares != nullptr ? density.of_shares[m] : density.value(share.centroid, t);
    of_shares[m] = density.scale * mean * share.volume;
    heat[c] += of_shares[m];
  }
  return {heat[c], std::fabs(heat[c])};
}

HEPTAD_KERNEL void pass_on(Count n, const SharedCell* cells, const std::int8_t* sides, int side,
                           const double* of_shares, Out passed) {
  const auto [c, own] = cells[n];
  passed[c] = 0;
  for (int m = own.first; m < own.end(); ++m) passed[c] += sides[m] == side ? of_shares[m] : 0;
}

HEPTAD_KERNEL void receive(Index c, Index step, In heat, In passed, Out delivered) {
  delivered[c] = heat[c] + (passed[c - step] - passed[c]);
}

// Both return the heat and its negative.
HEPTAD_KERNEL Reduction<1, 1> heat_in_cell(Index c, CellSet cells, In heat) {
  return cells.holds(c) ? Reduction<1, 1>{heat[c], -heat[c]} : Reduction<1, 1>::empty();
}

HEPTAD_KERNEL Reduction<1, 1> heat_in_share(Count n, const Share* shares, Label region, const double* heat) {
  return shares[n].region == region ? Reduction<1, 1>{heat[n], -heat[n]} : Reduction<1, 1>::empty();
}

HEPTAD_KERNEL LabelledPeak peak_of_density(const Sources::Density& density, Label region, const Bounds& box,
                                           double t, double mean) {
  const double scale = std::fabs(density.scale);
  return {scale * peak_of(density.value, box, t, std::fabs(mean) / scale), static_cast<double>(region)};
}

HEPTAD_KERNEL LabelledPeak peak_in_cell(Index c, Metric x, View<const Label> labels,
                                        const Sources::Density* densities, double t, In heat) {
  const Sources::Density& density = densities[labels[c]];
  if (density.scale == 0 || heat[c] == 0) return LabelledPeak::empty();
  return peak_of_density(density, labels[c], x.bounds(c), t, heat[c] / x.volume(c));
}

HEPTAD_KERNEL LabelledPeak peak_in_shares(Count n, Box box, Metric x, const SharedCell* cells,
                                          const Share* shares, const Sources::Density* densities, double t,
                                          const double* of_shares) {
  const auto [c, own] = cells[n];
  auto peak = LabelledPeak::empty();
  for (int m = own.first; m < own.end() && box.contains(c); ++m) {
    if (of_shares[m] == 0) continue;
    const Label region = shares[m].region;
    peak.add(peak_of_density(densities[region], region, x.bounds(c), t, of_shares[m] / shares[m].volume));
  }
  return peak;
}

}  // namespace

RegionValues heating_of(const std::vector<Region>& regions) {
  RegionValues heating = values_of(regions, &Region::source);
  for (std::size_t n = 0; n < regions.size(); ++n) {
    if (regions[n].power) heating[n] = &*regions[n].power;
  }
  return heating;
}

double scale_of_profile(const Formula& profile, double power, double weight, double most_negative, double t) {
  const std::string when = profile.varies_in_time() ? fmt::format(" at about t = {:g}", t) : "";
  if (!std::isfinite(weight) || most_negative > 1e-6 * weight)
    profile.location().refuse("is negative or not finite somewhere" + when +
                              "; expected a weight of 0 or above");
  if (power == 0) return 0;
  if (!std::isnormal(weight))
    profile.location().refuse("is 0 wherever the power could go" + when +
                              ", so that would be lost; move the profile, or switch the power off");
  return power / weight;
}

Sources::Sources(Context& context, const Body& body, const Problem& problem) : geometry_(body.geometry()) {
  const std::vector<Region>& regions = problem.regions;
  const RegionValues heating = heating_of(regions);
  if (std::ranges::count(heating, nullptr) == std::ssize(heating)) return;
  cells_ = RegionCells(context, body, heating, std::ranges::any_of(regions, &Region::has_shaped_load));
  heat_ = Field<>(context, geometry_.box());
  heat_of_shares_ = Buffer<double>(context, std::ssize(cells_.shares()) + 1);
  for (const Region& region : regions)
    means_.emplace_back(context, geometry_.grid(), region.profile.value_or(region.source.value_or(0)));

  for (std::size_t n = 0; n < regions.size() && !context.is_dry_run(); ++n) {
    const Region& region = regions[n];
    if (heating[n] == nullptr) continue;
    const double volume = cells_.volume_of(label_of(n));
    if (volume == 0 && (region.power || body.has_voids())) {
      region.location.refuse(
          fmt::format("voids or later heated regions take all its cells, so its {} would be lost",
                      region.power ? "power" : "source"));
    }
    const std::vector<Bounds> places{
        place_in(geometry_.grid(), region.is_outside ? Bounds{} : region.bounds)};
    heaters_.push_back(
        {label_of(n),
         {*heating[n], places},
         store_.add(context, *heating[n]),
         region.power ? 1 / volume : 1,
         region.profile ? std::optional(Load(*region.profile, places, LoadRole::coefficient)) : std::nullopt,
         store_.add(context, region.profile.value_or(0))});
  }
  densities_ = Buffer<Density>(context, cells_.of_the_rest() + 1);
  if (body.is_cut_anywhere() && problem.materials.size() > 1) route_around_barriers(context, body, problem);
  evaluate(context, Period::at(0));
}

// A heated layer that holds no node would take the temperature of the material beside it. That is refused if
// the resistance between them exceeds that of a few cells.
void Sources::route_around_barriers(Context& context, const Body& body, const Problem& problem) {
  const Nodes nodes(body, problem);
  const Metric x = geometry_.on_host();
  std::vector<std::int8_t> sides(cells_.shares().size() + 1, no_side);
  std::vector<double> uses(side_count);
  std::vector<double> stranded(cells_.of_the_rest());
  std::vector<std::pair<double, Point>> thickest(stranded.size());  // of the stranded shares
  for (const auto& [c, own] : cells_.cut_cells()) {
    for (int m = own.first; m < own.end(); ++m) {
      const Share& share = cells_.shares()[m];
      const Way way = share.region == no_label ? Way{} : nodes.way_to(c, share.material);
      if (way.side == no_side) continue;
      const std::optional<Index> beyond = body.neighbour(c, way.side);
      if (beyond && body.is_active(*beyond) && nodes.material_at(*beyond) == share.material) {
        if (way.barrier.empty()) continue;
        sides[m] = static_cast<std::int8_t>(way.side);
        ++uses[way.side];
      } else if (way.resistance * nodes.conductivity(nodes.material_at(c), x.centre(c), normal_of(way.side)) >
                 3 * x.width(c, axis_of(way.side))) {
        stranded[share.region] += share.volume;
        thickest[share.region] = std::max(thickest[share.region],
                                          std::pair(share.volume / x.face_area(c, way.side), share.centroid));
      }
    }
  }
  context.comm().allreduce_sum(uses);
  context.comm().allreduce_sum(stranded);
  for (const Heater& heater : heaters_) {
    const auto& [thickness, place] = thickest[heater.label];
    if (thickness == 0 || stranded[heater.label] < 0.1 * cells_.volume_of(heater.label)) continue;
    refuse_feature(
        problem.grid, problem.regions[heater.label - 1].location,
        fmt::format("the heated layer at {} is thinner than a cell, and insulated from the rest of it",
                    problem.grid.describe(place)),
        thickness);
  }
  for (int side = 0; side < side_count; ++side) {
    if (uses[side] > 0) used_sides_.push_back(side);
  }
  if (context.is_dry_run() ? problem.contacts.empty() : used_sides_.empty()) return;
  share_sides_ = Buffer<std::int8_t>(context, sides);
  passed_ = Field<>(context, geometry_.box());
  delivered_ = Field<>(context, geometry_.box());
}

void Sources::deliver(Context& context) {
  for (const int side : used_sides_) {
    for_each<pass_on>(context, std::ssize(cells_.cut_cells()), cells_.cut_cells_in(), share_sides_.data(),
                      side, heat_of_shares_.data(), passed_.out());
    fill_halo(context, geometry_.partition(), passed_.out());
    for_each<receive>(context, geometry_.box(), outward(side),
                      side == used_sides_.front() ? heat_.in() : delivered_.in(), passed_.in(),
                      delivered_.out());
  }
}

bool Sources::varies_in_time() const {
  return std::ranges::any_of(heaters_, [](const Heater& heater) {
    return heater.load.formula().varies_in_time() ||
           (heater.profile && heater.profile->formula().varies_in_time());
  });
}

bool Sources::varies_in_space() const {
  return std::ranges::any_of(heaters_,
                             [](const Heater& heater) { return heater.load.formula().varies_in_space(); });
}

void Sources::add_loads(Forcing& forcing) {
  for (Heater& heater : heaters_) {
    forcing.add(heater.load);
    if (heater.profile) forcing.add(*heater.profile);
  }
}

Reduction<2> Sources::release(Context& context, const std::vector<Density>& densities, double t) {
  densities_.upload(densities);
  // A laser's spot covers a small part of the grid.
  support_ = {};
  for (const Density& density : densities) support_ = hull_of(support_, density.support);
  support_ = geometry_.clip(support_);
  if (support_.size() < geometry_.box().size()) heat_.clear();
  auto total = reduce<release_in_cell>(context, support_, geometry_.in(), cells_.labels(), densities_.data(),
                                       t, heat_.out());
  if (cells_.has_cut_cells()) {
    total.add(reduce<release_in_shares>(context, std::ssize(cells_.cut_cells()), cells_.cut_cells_in(),
                                        cells_.shares_in(), densities_.data(), t, heat_of_shares_.data(),
                                        heat_.out()));
  }
  return total;
}

Reduction<1, 1> Sources::total_of(Context& context, Label region) const {
  const CellSet whole = cells_.whole_cells_of(region);
  auto total = reduce<heat_in_cell>(context, geometry_.clip(whole.box), whole, heat_.in());
  if (cells_.has_cut_cells())
    total.add(reduce<heat_in_share>(context, std::ssize(cells_.shares()), cells_.shares_in(), region,
                                    heat_of_shares_.data()));
  return total;
}

std::vector<double> Sources::powers(Context& context) const {
  std::vector<double> powers(densities_.size());
  for (const Heater& heater : heaters_) powers[heater.label] = total_of(context, heater.label)[0];
  return powers;
}

LabelledPeak Sources::peak_density(Context& context, const Box& cells) const {
  auto peak = reduce<peak_in_cell>(context, cells, geometry_.in(), cells_.labels(), densities_.data(), time_,
                                   heat_.in());
  if (cells_.has_cut_cells())
    peak.add(reduce<peak_in_shares>(context, std::ssize(cells_.cut_cells()), cells, geometry_.in(),
                                    cells_.cut_cells_in(), cells_.shares_in(), densities_.data(), time_,
                                    heat_of_shares_.data()));
  return peak;
}

// Profiles are released once as they are, which gives their integrals.
void Sources::evaluate(Context& context, const Period& period) {
  const Grid& grid = geometry_.grid();
  time_ = period.time();
  std::vector<Density> densities(densities_.size());
  std::vector<double> powers(densities.size());
  for (auto& [label, load, program, scale, profile, profile_program] : heaters_) {
    Density& density = densities[label];
    density = {load.hold_for_integrals(context, program, period, grid), scale, load.support(grid)};
    powers[label] = density.value.program.constant;
    if (profile)
      density = {profile->hold_for_integrals(context, profile_program, period, grid), 1,
                 profile->support(grid)};
    density.of_shares = cells_.means().average(context, label, density.value, period.time());
    density.tables = means_[label - 1].tabulate(context, geometry_, profile ? *profile : load, density.value,
                                                density.support, period.time());
  }
  auto total = release(context, densities, period.time());
  bool has_profile = false;
  for (const Heater& heater : heaters_) {
    if (!heater.profile) continue;
    const auto [weight, most_negative] = total_of(context, heater.label).value;
    densities[heater.label].scale = scale_of_profile(heater.profile->formula(), powers[heater.label], weight,
                                                     most_negative, period.time());
    has_profile = true;
  }
  if (has_profile) total = release(context, densities, period.time());
  deliver(context);
  supply_ = {total[0], total[1]};
  if (std::isfinite(supply_.gross)) return;
  for (const Heater& heater : heaters_)
    cells_.require(context, heater.label, heater.load.formula(), heater.program, Allowed::finite,
                   heater.load.time_to_check());
  for (const Heater& heater : heaters_) {
    if (std::isfinite(total_of(context, heater.label)[0])) continue;
    heater.load.formula().location().refuse(
        fmt::format("is not finite somewhere in its region, at about t = {:g}", period.time()));
  }
}

}  // namespace heptad::conduction
