#include "discretization/heat/body.hpp"

#include <fmt/format.h>

#include "solvers/runtime/reduce.hpp"

namespace heptad {
namespace {

HEPTAD_KERNEL Sum times_volume(Index c, Coordinates x, In temperature) {
  return {temperature[c] * x.volume(c)};
}
HEPTAD_KERNEL Tally<0, 2> extremes(Index c, In temperature) { return {-temperature[c], temperature[c]}; }

HEPTAD_KERNEL Sum weighted_outside(Index c, WallView wall) { return {wall.conductance[c] * wall.outside[c]}; }

}  // namespace

double Body::mean_outside_temperature(Context& context) const {
  double sum = 0;
  for (int side = 0; side < side_count; ++side) {
    if (walls_now.in(side).exists())
      sum += reduce<weighted_outside>(context, geometry.grid().cells_on(side), walls_now.in(side))[0];
  }
  return std::clamp(sum / walls_now.conductance, walls_now.outside.from, walls_now.outside.to);
}

double Body::mean_temperature(Context& context) const {
  return reduce<times_volume>(context, geometry.box(), geometry.in(), temperature.in())[0] /
         geometry.grid().volume();
}

Interval Body::temperature_range(Context& context) const {
  const auto found = reduce<extremes>(context, geometry.box(), temperature.in());
  return {-found[0], found[1]};
}

void Body::require_steady_state(const Origin& boundaries) const {
  // Formulas that cancel exactly still leave the error of sampling them at centres.
  constexpr double balanced_to_sampling = 1e-2;
  const bool sampled = sources.varies_in_space() || walls.inflow_varies_in_space();
  const auto [net, gross] = supply();
  if (!is_floating() || std::fabs(net) <= (sampled ? balanced_to_sampling : balanced_to_rounding) * gross)
    return;
  boundaries.refuse(
      fmt::format("there is no steady state: no boundary has a temperature or convection, and the heat "
                  "inputs leave an imbalance "
                  "of {:g}; add such a boundary, balance the inputs, or give `time`",
                  net));
}

}  // namespace heptad
