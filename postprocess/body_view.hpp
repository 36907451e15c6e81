// The temperature of a body as kernels see it, on its surface too.
#pragma once

#include <array>

#include "discretization/heat/body.hpp"

namespace heptad {

struct BodyView {
  MediumView medium;
  ConditionsView conditions;
  std::array<WallView, side_count> walls;
  In temperature;
  double t;

  BodyView(const Body& body, double time)
      : medium(body.medium.in()), conditions(body.walls.in()), temperature(body.temperature.in()), t(time) {
    for (int side = 0; side < side_count; ++side) walls[side] = body.walls_now.in(side);
  }

  HEPTAD_KERNEL double heat_in(Index c, int side) const {
    return walls[side].exists() ? walls[side].heat_in(c, temperature[c]) : 0;
  }

  // The heat that enters has crossed half a cell before it reaches the centre.
  HEPTAD_KERNEL double surface_temperature(Index c, int side) const {
    if (conditions.at(c, side).kind == BoundaryKind::temperature) return walls[side].outside[c];
    return temperature[c] + heat_in(c, side) / medium.x.area(c, side / 2) * medium.resistance(c, side / 2, t);
  }
};

}  // namespace heptad
