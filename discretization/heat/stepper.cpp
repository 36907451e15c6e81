#include "discretization/heat/stepper.hpp"

#include "solvers/runtime/reduce.hpp"

namespace heptad {
namespace {

template <bool heated>
HEPTAD_KERNEL void conduct(Index c, Conductances g, In temperature, In source, Out r) {
  r[c] = (heated ? source[c] : 0) - g.outflow(c, temperature);
}

HEPTAD_KERNEL void add_wall_heat(Index c, WallView wall, In temperature, Out r) {
  r[c] += wall.heat_in(c, temperature[c]);
}

HEPTAD_KERNEL Sum wall_heat(Index c, WallView wall, In temperature, In x) {
  return {wall.heat_in(c, temperature[c]) - wall.conductance[c] * x[c]};
}

}  // namespace

void assemble_heat_in(Context& context, const Step& step, const WallState& walls, Field<>& r) {
  const auto timed = context.timers().time(Phase::assembly);
  Field<>& temperature = step.body.temperature;
  const Field<>& source = step.body.sources.heat();
  exchange_ghosts(context, r.box(), step.faces.periodic(), temperature.out());
  if (source) {
    for_each<conduct<true>>(context, r.box(), step.faces.in(), temperature.in(), source.in(), r.out());
  } else {
    for_each<conduct<false>>(context, r.box(), step.faces.in(), temperature.in(), source.in(), r.out());
  }
  for (int side = 0; side < side_count; ++side) {
    if (!walls.in(side).exists()) continue;
    for_each<add_wall_heat>(context, step.body.geometry.grid().cells_on(side), walls.in(side),
                            temperature.in(), r.out());
  }
}

void record_wall_heat(Context& context, const Step& step, int axis, const Field<>& x) {
  for (const int side : {2 * axis, 2 * axis + 1}) {
    if (!step.walls.in(side).exists()) continue;
    reduce_into<wall_heat>(context, step.body.geometry.grid().cells_on(side), step.wall_heat + side,
                           step.walls.in(side), step.body.temperature.in(), x.in());
  }
}

}  // namespace heptad
