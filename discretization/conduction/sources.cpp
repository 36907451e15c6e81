#include "discretization/conduction/sources.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "solvers/runtime/reduce.hpp"

namespace heptad::conduction {
namespace {

HEPTAD_KERNEL Reduction<2> release_in_cell(Index c, Metric x, View<const Label> labels,
                                           const Sources::Density* densities, double t, Out heat) {
  const Sources::Density& density = densities[labels[c]];
  heat[c] =
      density.support.contains(c) ? density.scale * density.value.mean(x.bounds(c), t) * x.volume(c) : 0;
  return {heat[c], std::fabs(heat[c])};
}

HEPTAD_KERNEL Reduction<2> release_in_shares(Count n, const SharedCell* cells, const Share* shares,
                                             const Sources::Density* densities, double t, double* of_shares,
                                             Out heat) {
  const auto [c, own] = cells[n];
  for (int m = own.first; m < own.end(); ++m) {
    const Share& share = shares[m];
    const Sources::Density& density = densities[share.region];
    of_shares[m] =
        density.support.contains(c)
            ? density.scale * density.value.mean(share.box, share.centroid, share.fills_box, t) * share.volume
            : 0;
    heat[c] += of_shares[m];
  }
  return {heat[c], std::fabs(heat[c])};
}

// Both return the heat and its negative.
HEPTAD_KERNEL Reduction<1, 1> heat_in_cell(Index c, CellSet cells, In heat) {
  return cells.holds(c) ? Reduction<1, 1>{heat[c], -heat[c]} : Reduction<1, 1>::empty();
}

HEPTAD_KERNEL Reduction<1, 1> heat_in_share(Count n, const Share* shares, Label region, const double* heat) {
  return shares[n].region == region ? Reduction<1, 1>{heat[n], -heat[n]} : Reduction<1, 1>::empty();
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

Sources::Sources(Context& context, const Body& body, const std::vector<Region>& regions)
    : geometry_(body.geometry()) {
  const RegionValues heating = heating_of(regions);
  if (std::ranges::count(heating, nullptr) == std::ssize(heating)) return;
  cells_ = RegionCells(context, body, heating);
  heat_ = Field<>(context, geometry_.box());
  heat_of_shares_ = Buffer<double>(context, std::ssize(cells_.shares()) + 1);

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
    heaters_.push_back({label_of(n),
                        {*heating[n], places},
                        store_.add(context, *heating[n]),
                        region.power ? 1 / volume : 1,
                        region.profile ? std::optional(Load(*region.profile, places)) : std::nullopt,
                        store_.add(context, region.profile.value_or(0))});
  }
  densities_ = Buffer<Density>(context, cells_.of_the_rest() + 1);
  evaluate(context, Period::at(0));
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
  auto total = reduce<release_in_cell>(context, geometry_.box(), geometry_.in(), cells_.labels(),
                                       densities_.data(), t, heat_.out());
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

// Profiles are released once as they are, which gives their integrals.
void Sources::evaluate(Context& context, const Period& period) {
  const Grid& grid = geometry_.grid();
  std::vector<Density> densities(densities_.size());
  std::vector<double> powers(densities.size());
  for (auto& [label, load, program, scale, profile, profile_program] : heaters_) {
    densities[label] = {load.hold_for_integrals(context, program, period, grid), scale, load.support(grid)};
    if (!profile) continue;
    powers[label] = densities[label].value.program.constant;
    densities[label] = {profile->hold_for_integrals(context, profile_program, period, grid), 1,
                        profile->support(grid)};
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
