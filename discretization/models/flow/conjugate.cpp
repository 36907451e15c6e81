#include "discretization/models/flow/conjugate.hpp"

#include "discretization/conduction/flows.hpp"
#include "discretization/models/flow/cell_values.hpp"
#include "solvers/matrix/stencil_csr.hpp"
#include "solvers/runtime/reduce.hpp"

namespace heptad::flow {
namespace {

// The conduction model measures its error against the range of temperature that it expects within this many
// steps.
constexpr double steps_previewed = 20;

// Turns the conductance to a cell's walls into the share of all its conductance that a whole cell of fluid at
// a wall would not have.
HEPTAD_KERNEL void set_pinning(Index c, const conduction::MaterialsView& materials, double conductivity,
                               Out pinning) {
  double found = pinning[c];
  double usual = 0;
  double largest = 0;
  const bool is_cut = materials.is_solid(c) && (materials.labels[c] & cut_bit) != 0;
  for (int side = 0; side < side_count && is_cut; ++side) {
    if (materials.cells[axis_of(side)] == 1) continue;
    const double area = materials.x.face_area(c, side);
    if (materials.conducts_through(c, side)) found += area / materials.face_resistance(c, side, 0);
    const double of_fluid = conductivity * area / materials.x.width(c, axis_of(side));
    usual += of_fluid;
    largest = std::fmax(largest, of_fluid);
  }
  pinning[c] = is_cut && found > usual + largest ? 1 - (usual + largest) / found : 0;
}

// The boundary that lets fluid in through a closed face, or null.
HEPTAD_KERNEL const Condition* inlet_at(Index c, const FlowView& flow, int side) {
  const Link* const link = Cell{flow, c, 0}.link(axis_of(side), 1 - end_of(side), side);
  return link != nullptr && flow.mesh.conditions[link->boundary].passes_fluid
             ? &flow.mesh.conditions[link->boundary]
             : nullptr;
}

HEPTAD_KERNEL void set_stream(Index c, const FlowView& flow, In pinning, double t, double* stream) {
  const Count n = flow.mesh.at(c);
  const double own = flow.q[of_temperature][n];
  stream[n] = own;
  if (pinning[c] == 0) return;
  Reduction<2> inflow{};
  for (int side = 0; side < side_count; ++side) {
    const Count from = n + flow.mesh.step(side);
    const double rate = flow.inward_velocity(n, side) * flow.mesh.inv_width(c, axis_of(side));
    if (!(rate > 0)) continue;
    const bool is_free = flow.mesh.is_free(is_lower(side) ? n : from, axis_of(side));
    if (const Condition* const inlet = is_free ? nullptr : inlet_at(c, flow, side)) {
      inflow.add({rate * inlet->inflow(flow.mesh.x.face_centre(c, side), t), rate});
    } else if (flow.mesh.is_active(from)) {
      inflow.add(
          {rate * (pinning[c + outward(side)] > 0 ? flow.advected : flow.q[of_temperature])[from], rate});
    }
  }
  // A trickle, whose direction may be rounding, has time to take the node's temperature.
  const Point inv{flow.mesh.inv_width(c, 0), flow.mesh.inv_width(c, 1), flow.mesh.inv_width(c, 2)};
  stream[n] = own + pinning[c] * (inflow[0] - inflow[1] * own) /
                        (inflow[1] + 0.01 * flow.fluid.diffusivity * dot(inv, inv));
}

// The rise from the upwind cell to a face of a cut cell. The line behind that cell may lie in the solid, and
// the upwind value would diffuse heat across the boundary layer along any slanted wall. So the central rise
// is limited by the most that the cell's own node or any neighbour pulls the other way.
HEPTAD_KERNEL double rise_at_cut(const FlowView& flow, Count upwind, Count downwind) {
  constexpr double rise_over_pull = 3;
  const double own = flow.advected[upwind];
  const double central = 0.5 * (flow.advected[downwind] - own);
  const double sign = std::copysign(1.0, central);
  double pull = std::max(sign * (own - flow.q[of_temperature][upwind]), 0.0);
  for (int side = 0; side < side_count; ++side) {
    const Count near = upwind + flow.mesh.step(side);
    if (flow.mesh.is_free(is_lower(side) ? upwind : near, axis_of(side)))
      pull =
          std::max({pull, sign * (own - flow.advected[near]), sign * (own - flow.q[of_temperature][near])});
  }
  const double most = rise_over_pull * pull;
  return central * most / std::sqrt(central * central + most * most + 1e-300);
}

// What the fluid carries through a face beyond the upwind value. A pinned node cannot pass that heat on to
// its stream, so its share is at most what the face conducts between the nodes beyond that between the
// streams.
HEPTAD_KERNEL double antidiffusion(const FlowView& flow, Count upwind, Count downwind, double speed,
                                   double inv_distance, double pinning) {
  const double excess = flow.fluid.excess_speed(speed, inv_distance);
  if (excess == 0) return 0;
  const double whole = excess * rise_at_cut(flow, upwind, downwind);
  const double* const node = flow.q[of_temperature];
  const double conducted =
      flow.fluid.diffusivity * inv_distance *
      ((node[downwind] - node[upwind]) - (flow.advected[downwind] - flow.advected[upwind]));
  return (1 - pinning) * whole +
         std::clamp(pinning * whole, std::fmin(conducted, 0.0), std::fmax(conducted, 0.0));
}

HEPTAD_KERNEL void sharpen_at_cuts(Index c, const FlowView& flow, const Stage& stage, In pinning,
                                   const StageOutput& to) {
  const StaggeredView& mesh = flow.mesh;
  const Count n = mesh.at(c);
  double gain = 0;
  for (int side = 0; side < side_count; ++side) {
    const Count beside = n + mesh.step(side);
    if (!mesh.touches_a_cut(n, beside) || !mesh.is_free(is_lower(side) ? n : beside, axis_of(side))) continue;
    const double inward = flow.inward_velocity(n, side);
    gain +=
        std::copysign(mesh.inv_width(c, axis_of(side)), inward) *
        antidiffusion(flow, inward > 0 ? beside : n, inward > 0 ? n : beside, inward,
                      mesh.inv_center_distance(c, side), std::fmax(pinning[c], pinning[c + outward(side)]));
  }
  if (gain != 0) to.add(stage, of_temperature, n, gain, 0);
}

HEPTAD_KERNEL double weight_of(Index c, const FlowView& flow, In capacity) {
  return capacity[c] > 0 ? flow.fluid.capacity * flow.mesh.x.volume(c) / capacity[c] : 0;
}

HEPTAD_KERNEL void complete_cell(Index c, FlowView flow, double duration, In capacity, In drift,
                                 double* next) {
  const Count n = flow.mesh.at(c);
  const double before = flow.q[of_temperature][n];
  next[n] = before + weight_of(c, flow, capacity) * (next[n] - before) + duration * drift[c];
}

HEPTAD_KERNEL void set_carried(Index c, In predicted, In start, In capacity, In drift, double dt,
                               Out carried) {
  carried[c] = capacity[c] * ((predicted[c] - start[c]) / dt - drift[c]);
}

// The values before the last stage move too, so that the flow's error estimate sees only its own stages.
HEPTAD_KERNEL Reduction<0, 4> accept_cell(Index c, In capacity, double dt, Interval bounds, Out conducted,
                                          Out drift, Out now, Out before) {
  if (capacity[c] == 0) return Reduction<0, 4>::empty();
  const double found = conducted[c];
  const double correction = (conducted[c] - now[c]) / dt;
  drift[c] += correction;
  conducted[c] = std::clamp(conducted[c], bounds.from, bounds.to);
  before[c] += conducted[c] - now[c];
  now[c] = conducted[c];
  return {std::fabs(correction), std::fabs(found - now[c]), -now[c], now[c]};
}

HEPTAD_KERNEL void shift_cell(Index c, In capacity, double rise, Out now, Out before) {
  now[c] += capacity[c] > 0 ? rise : 0;
  before[c] += capacity[c] > 0 ? rise : 0;
}

HEPTAD_KERNEL Reduction<0, 1> rate_of_cut_cell(Index c, const FlowView& flow, In capacity) {
  double rate = 0;
  for (int side = 0; side < side_count; ++side)
    rate +=
        0.5 * std::fabs(flow.inward_velocity(flow.mesh.at(c), side)) * flow.mesh.inv_width(c, axis_of(side));
  return {rate * weight_of(c, flow, capacity)};
}

}  // namespace

ConjugateHeat::ConjugateHeat(Context& context, const std::shared_ptr<const Problem>& problem,
                             const StaggeredGrid& mesh, State& state)
    : problem_(*problem),
      mesh_(mesh),
      model_(context, {problem, &*problem->conduction}),
      capacity_(context, mesh.box()),
      drift_(context, mesh.box()) {
  model_.state().carried = Field<>(context, mesh.box());
  model_.state().materials.assemble_capacity(context, 0, capacity_);
  if (mesh.body().is_cut_anywhere()) {
    conduction::State& solid = model_.state();
    pinning_ = Field<>(context, mesh.box());
    conduction::add_wall_conductance(context, {solid, solid.walls_now}, conduction::all_axes, pinning_.out());
    for_each<set_pinning>(context, mesh.box(), solid.materials.in(),
                          problem->capacity * *problem->diffusivity, pinning_.out());
    fill_halo(context, mesh.partition(), pinning_.out());
    for (Buffer<double>& values : streams_) values = Buffer<double>(context, mesh.layout().size());
  }
  copy_to_flow(context, 0, state);
}

// The temperature passes on by one pinned cell in each call.
void ConjugateHeat::follow_streams(Context& context, double t, State& state) {
  if (!pinning_) return;
  std::swap(streams_[0], streams_[1]);
  for_each<set_stream>(context, mesh_.box(), state.in(), pinning_.in(), t, streams_[0].data());
  fill_halo(context, mesh_.partition(), mesh_.layout().view(streams_[0].data()), state.halo_rule(),
            ghost_layers);
  state.set_advected(streams_[0].data());
}

void ConjugateHeat::copy_to_flow(Context& context, double t, State& state) {
  copy_cells(context, mesh_.box(), model_.state().temperature.in(),
             mesh_.layout().view(state.values(of_temperature)));
  state.fill_ghosts(context);
  state.set_advected(nullptr);
  follow_streams(context, t, state);
}

void ConjugateHeat::complete(Context& context, const Stage& stage, const FlowView& flow,
                             const StageOutput& to) const {
  if (pinning_ && problem_.advection == Advection::bounded)
    for_each<sharpen_at_cuts>(context, mesh_.box(), flow, stage, pinning_.in(), to);
  for_each<complete_cell>(context, mesh_.box(), flow, stage.alpha_dt(), capacity_.in(), drift_.in(),
                          to.next[of_temperature]);
}

ConjugateHeat::Outcome ConjugateHeat::conduct(Context& context, double t, double dt, Interval bounds,
                                              State& state) {
  conduction::State& solid = model_.state();
  const Layout& layout = mesh_.layout();
  for_each<set_carried>(context, mesh_.box(), layout.view<const double>(state.values(of_temperature)),
                        solid.temperature.in(), capacity_.in(), drift_.in(), dt, solid.carried.out());
  model_.head_for(t + steps_previewed * dt, false);
  const bool jumps = jumps_to_its_level();
  const double stored = jumps ? model_.energy_balance()->stored : 0;
  const double error = model_.advance(t, dt);
  const auto found = reduce<accept_cell>(
      context, mesh_.box(), capacity_.in(), dt, bounds, solid.temperature.out(), drift_.out(),
      layout.view(state.values(of_temperature)), layout.view(state.stage_output().next[of_temperature]));
  solid.share_temperature(context);
  state.fill_temperature_ghosts(context);
  const double rise =
      jumps ? settle_level(context, (model_.energy_balance()->stored - stored) / dt, state) : 0;
  follow_streams(context, t + dt, state);
  return {error, found[0] + std::fabs(rise) / dt, found[1], {rise - found[2], rise + found[3]}};
}

// A sealed case that only films cool would warm for far longer than its flow takes to settle.
bool ConjugateHeat::jumps_to_its_level() const {
  const auto holds_level = [](const Boundary& boundary) {
    return boundary.holds_temperature || boundary.motion == Motion::open;
  };
  return !problem_.timing.has_end && std::ranges::none_of(problem_.boundaries, holds_level) &&
         std::ranges::none_of(problem_.conduction->boundaries, &Patch::is_on_background);
}

// Moves the whole temperature by as much as makes the films carry off the present gain of heat.
double ConjugateHeat::settle_level(Context& context, double gain, State& state) {
  conduction::State& solid = model_.state();
  if (solid.walls_now.conductance == 0) return 0;
  const double rise = gain / solid.walls_now.conductance;
  solid.raise_temperature(context, rise);
  for_each<shift_cell>(context, mesh_.box(), capacity_.in(), rise,
                       mesh_.layout().view(state.values(of_temperature)),
                       mesh_.layout().view(state.stage_output().next[of_temperature]));
  state.fill_temperature_ghosts(context);
  return rise;
}

double ConjugateHeat::slowest_time(Context& context) const {
  const conduction::State& solid = model_.state();
  const Point middle = middle_of(place_in(problem_.grid));
  const auto conductivity = [&](const conduction::Material& material) {
    return material.conductivity[0](middle, 0, &material.typical_temperature);
  };
  const std::vector<conduction::Material>& materials = problem_.conduction->materials;
  const double by_films = solid.walls_now.conductance > 0
                              ? solid.materials.total_capacity(context, 0) / solid.walls_now.conductance
                              : 0;
  return 5 * by_films + problem_.diffusion_time() * conductivity(materials[0]) /
                            conductivity(std::ranges::min(materials, {}, conductivity));
}

double ConjugateHeat::courant_rate(Context& context, const FlowView& flow) const {
  return reduce<rate_of_cut_cell>(context, mesh_.wall_cells(), flow, capacity_.in())[0];
}

// Before format 4, the flow alone held the temperature, and only in the cells whose centres lay in the fluid.
void ConjugateHeat::checkpoint(Context& context, const Archive& archive, double t, State& state) {
  const Archive own = archive.part("conduction");
  if (own.holds("stored")) {
    model_.checkpoint(own);
    own.field(context, "drift", mesh_.grid().box(), drift_);
    if (!pinning_) return;
    own.cells(context, "advected", mesh_.grid().box(), mesh_.box(), mesh_.layout(), streams_[0].data());
    if (archive.restores())
      fill_halo(context, mesh_.partition(), mesh_.layout().view(streams_[0].data()), state.halo_rule(),
                ghost_layers);
    return;
  }
  conduction::State& solid = model_.state();
  copy_cells(context, mesh_.box(), mesh_.layout().view<const double>(state.values(of_temperature)),
             solid.temperature.out());
  solid.share_temperature(context);
  solid.continue_into_cut_cells(context);
  copy_to_flow(context, t, state);
}

}  // namespace heptad::flow
