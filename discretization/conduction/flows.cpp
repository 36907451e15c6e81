#include "discretization/conduction/flows.hpp"

#include "discretization/model/cell_measures.hpp"

namespace heptad::conduction {
namespace {

template <bool heated>
HEPTAD_KERNEL void conduct(Index c, Conductances g, In temperature, In source, Out heat) {
  heat[c] = (heated ? source[c] : 0) - g.outflow(c, temperature);
}

HEPTAD_KERNEL void add_reactions(Index c, ReactionView reactions, In temperature, Out heat) {
  heat[c] += reactions.net(c, temperature[c]);
}

HEPTAD_KERNEL void add_gain(Index c, In gain, Out heat) { heat[c] += gain[c]; }

HEPTAD_KERNEL void add_loss(Index c, ReactionView reactions, Out row_sum) { row_sum[c] += reactions.loss(c); }

// The walls of a cell that are normal to the axis, as one. Its `outside` is the given temperature, so that
// nothing is lost to rounding.
HEPTAD_KERNEL Exchange sum_of_walls(const SurfaceView& surface, Subrange walls, int axis,
                                    double temperature) {
  Exchange sum{0, temperature, 0};
  for (int n = walls.first; n < walls.end(); ++n) {
    if (axis != all_axes && axis_of(surface.wall(n).side) != axis) continue;
    sum.conductance += surface.exchanges[n].conductance;
    sum.inflow += surface.exchanges[n].heat_in(temperature);
  }
  return sum;
}

HEPTAD_KERNEL void add_conductance(Count n, int axis, SurfaceView surface, Out row_sum) {
  const auto [c, walls] = surface.materials.network.wall_cells[n];
  row_sum[c] += sum_of_walls(surface, walls, axis, 0).conductance;
}

HEPTAD_KERNEL void add_heat(Count n, int axis, SurfaceView surface, double weight, In temperature, Out heat) {
  const auto [c, walls] = surface.materials.network.wall_cells[n];
  heat[c] += weight * sum_of_walls(surface, walls, axis, or_zero(temperature, c)).inflow;
}

HEPTAD_KERNEL Sum heat_after(Count n, int axis, SurfaceView surface, In temperature, In rise) {
  const auto [c, walls] = surface.materials.network.wall_cells[n];
  const Exchange sum = sum_of_walls(surface, walls, axis, or_zero(temperature, c));
  return {sum.inflow - sum.conductance * rise[c]};
}

HEPTAD_KERNEL Sum flow_through_wall(Count n, WallList list, SurfaceView surface, double weight,
                                    In temperature, In remainder) {
  const Index c = surface.wall(list.walls[n]).cell;
  const Exchange& wall = surface.exchanges[list.walls[n]];
  return {weight * (wall.heat_in(temperature[c]) - wall.conductance * or_zero(remainder, c))};
}

Count cells_of(const SurfaceView& surface) { return surface.materials.network.wall_cell_count; }

}  // namespace

void set_to_heat_within(Context& context, const State& state, const FaceCoefficients& faces, Out heat) {
  const Box& box = faces.box();
  const Field<>& source = state.sources.heat();
  if (source) {
    for_each<conduct<true>>(context, box, faces.in(), state.temperature.in(), source.in(), heat);
  } else {
    for_each<conduct<false>>(context, box, faces.in(), state.temperature.in(), source.in(), heat);
  }
  if (const Field<>& gain = state.nonlinear_sources.gain()) for_each<add_gain>(context, box, gain.in(), heat);
  if (state.carried) for_each<add_gain>(context, box, state.carried.in(), heat);
  if (state.reactions.in().exists())
    for_each<add_reactions>(context, box, state.reactions.in(), state.temperature.in(), heat);
}

void add_reaction_loss(Context& context, const State& state, Out row_sum) {
  if (state.reactions.in().exists())
    for_each<add_loss>(context, state.geometry.box(), state.reactions.in(), row_sum);
}

void add_wall_conductance(Context& context, const Step& step, int axis, Out row_sum) {
  for_each<add_conductance>(context, cells_of(step.surface()), axis, step.surface(), row_sum);
}

void add_wall_heat(Context& context, const State& state, const BoundaryFaces& walls, int axis, double weight,
                   In temperature, Out heat) {
  const SurfaceView surface = state.walls.in(walls);
  for_each<add_heat>(context, cells_of(surface), axis, surface, weight, temperature, heat);
}

void sum_wall_heat(Context& context, const Step& step, int axis, In temperature, In rise, Sum* sum) {
  reduce_into<heat_after>(context, cells_of(step.surface()), sum, axis, step.surface(), temperature, rise);
}

double wall_heat_after(Context& context, const Step& step, In temperature, In rise) {
  return reduce<heat_after>(context, cells_of(step.surface()), all_axes, step.surface(), temperature,
                            rise)[0];
}

void add_boundary_flow(Context& context, const State& state, const SurfaceView& surface, int boundary,
                       double weight, bool is_first, double* sum, In rise) {
  const WallList list = state.walls.walls_of(boundary);
  reduce_then<flow_through_wall>(context, list.size, Collect<Sum>{sum, is_first}, list, surface, weight,
                                 state.temperature.in(), rise.data != nullptr ? rise : state.remainder.in());
}

}  // namespace heptad::conduction
