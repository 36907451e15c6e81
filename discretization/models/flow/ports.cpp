#include "discretization/models/flow/ports.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "solvers/runtime/reduce.hpp"

namespace heptad::flow {
namespace {

// Formulas that balance exactly may still differ by this share once they are sampled at face centres.
constexpr double balanced_to_sampling = 0.02;

// A developed flow in a duct peaks below this multiple of its mean speed.
constexpr double peak_over_mean = 2.2;

HEPTAD_KERNEL double area_of(const StaggeredView& mesh, const Port& port) {
  return mesh.x.face_area(port.cell, port.side);
}

// The inflow by the formulas of one boundary, or of all if it is -1.
HEPTAD_KERNEL double given_inflow(const FlowView& flow, const Port& port, int boundary, double t) {
  double inflow = 0;
  if (flow.mesh.conditions[port.boundary].motion == Motion::open) return inflow;
  for (int n = port.pieces.first; n < port.pieces.end(); ++n) {
    if (boundary < 0 || flow.walls.pieces[n].boundary == boundary)
      inflow += inflow_of(flow.mesh, flow.walls.pieces[n], t);
  }
  if (port.pieces.count > 0 || (boundary >= 0 && port.boundary != boundary)) return inflow;
  return inflow_of(flow.mesh,
                   {port.cell, port.boundary, area_of(flow.mesh, port), port.at, normal_of(port.side)}, t);
}

// Runs over the ports and then the pieces. Sums the inflow that the ports lack, and their area.
HEPTAD_KERNEL Reduction<2> lacking_inflow(Count n, const FlowView& flow, int boundary, double t) {
  if (n >= flow.walls.port_count) {
    const SurfacePiece& piece = flow.walls.pieces[n - flow.walls.port_count];
    return {piece.boundary == boundary ? inflow_of(flow.mesh, piece, t) : 0, 0};
  }
  const Port& port = flow.walls.ports[n];
  if (port.is_inner) return {};
  return {-given_inflow(flow, port, boundary, t), port.boundary == boundary ? area_of(flow.mesh, port) : 0};
}

HEPTAD_KERNEL Reduction<2> present_inflow(Count n, const FlowView& flow, int boundary) {
  const Port& port = flow.walls.ports[n];
  const double area = port.boundary == boundary ? area_of(flow.mesh, port) : 0;
  return {area * flow.inward_velocity(flow.mesh.at(port.cell), port.side), area * port.open_share};
}

struct StoreSpeed {
  double* speed;

  HEPTAD_KERNEL void operator()(const Reduction<2>& total) const {
    *speed = total[1] > 0 ? total[0] / total[1] : 0;
  }
};

// Sums the kinetic energy that enters by openings, that which leaves by any port, and the work of the
// pressure.
HEPTAD_KERNEL Reduction<3> power_at_port(Count item, const FlowView& flow, double t) {
  const Port& port = flow.walls.ports[item];
  if (port.is_inner) return {};
  const Count n = flow.mesh.at(port.cell);
  const bool is_open = flow.mesh.conditions[port.boundary].motion == Motion::open;
  const double inflow = area_of(flow.mesh, port) * flow.inward_velocity(n, port.side);
  const double speed = flow.inward_velocity(n, port.side) / port.open_share;
  const double kinetic = 0.5 * speed * speed * inflow;
  return {is_open ? std::fmax(kinetic, 0.0) : 0, std::fmax(-kinetic, 0.0),
          inflow * (is_open ? flow.held_pressure(port, t) : flow.pressure[n])};
}

// At a static pressure, inflow brings its kinetic energy for nothing, so a flow that leaves more slowly than
// it enters can drive itself. That gain is free up to half of the pressure's work, and not at all once it
// equals the work.
struct StoreFreeShare {
  double* share;

  HEPTAD_KERNEL void operator()(const Reduction<3>& power) const {
    const auto [entering, leaving, work] = power.value;
    const double gain = entering - leaving;
    *share = gain > 0 ? (leaving + std::clamp(work - gain, 0.0, gain)) / entering : 1;
  }
};

HEPTAD_KERNEL double inward_at(const FlowView& flow, const Port& port, const double* speeds, double t) {
  if (flow.mesh.conditions[port.boundary].motion == Motion::open)
    return flow.inward_velocity(flow.mesh.at(port.cell), port.side);
  return given_inflow(flow, port, -1, t) / area_of(flow.mesh, port) +
         (port.is_inner ? 0 : speeds[port.boundary]);
}

HEPTAD_KERNEL Reduction<2> gross_flows(Count n, const FlowView& flow, const double* speeds, double t) {
  const Port& port = flow.walls.ports[n];
  const double inflow = port.is_inner ? 0 : area_of(flow.mesh, port) * inward_at(flow, port, speeds, t);
  return {std::fmax(inflow, 0.0), std::fmax(-inflow, 0.0)};
}

// Without an opening, all ports absorb the imbalance, in proportion to their velocities.
HEPTAD_KERNEL void set_port(Count n, const FlowView& flow, const Stage& stage, const StageOutput& to,
                            const double* speeds, const Reduction<2>* flows) {
  const Port& port = flow.walls.ports[n];
  const auto [entering, leaving] = flows->value;
  double inward = inward_at(flow, port, speeds, stage.to);
  if (entering + leaving > 0 && !port.is_inner)
    inward -= std::fabs(inward) * (entering - leaving) / (entering + leaving);
  face_of(port, flow.mesh, to.next) =
      -direction_of(port.side) *
      (inward - (1 - stage.kept()) * flow.inward_velocity(flow.mesh.at(port.cell), port.side));
}

// Velocities count outward here, and within the open share of the face. The difference between the two faces
// decays by advection and viscosity, which is taken implicitly. Inflow approaches with a share of its speed,
// and no faster than a duct's peak. By Bernoulli's law it takes the rest of its kinetic energy from the
// pressure (Braack and Mucha, 2014).
HEPTAD_KERNEL void open_port(Count item, const FlowView& flow, const Stage& stage, const StageOutput& before,
                             const double* speeds, const double* free_share, SideShares approaches,
                             std::array<double*, 4> velocity) {
  const StaggeredView& mesh = flow.mesh;
  const Port& port = flow.walls.ports[item];
  if (mesh.conditions[port.boundary].motion != Motion::open) return;
  const int a = axis_of(port.side);
  const Count n = mesh.at(port.cell);
  const Count inner = n + (1 - end_of(port.side)) * mesh.stride(a);
  const double outward = -flow.inward_velocity(n, port.side) / port.open_share;
  const double inner_before = direction_of(port.side) * before.next[a][inner];
  const double inner_change = direction_of(port.side) * flow.q[a][inner] - inner_before;

  const double inv_width = mesh.inv_width(port.cell, a);
  const double inward = std::fmax(-outward, 0.0);
  const bool is_on_side = port.cell[a] == end_of(port.side) * (mesh.cells[a] - 1);
  const double usual = std::fmin(inward, peak_over_mean * std::fmax(speeds[port.boundary], 0.0)) *
                       (is_on_side ? approaches[port.side] : 1);
  const double loss = 0.5 * (inward * inward - *free_share * usual * usual);
  const double gradient = 2 * inv_width * (flow.held_pressure(port, stage.before) - loss - flow.pressure[n]);
  const double inner_gradient = mesh.is_free(inner, a)
                                    ? (flow.pressure[n] - flow.pressure[n - mesh.step(port.side)]) *
                                          mesh.inv_center_distance(port.cell, port.side ^ 1)
                                    : 0;
  const double rate = inv_width * (std::fabs(outward) + 2 * flow.fluid.viscosity * inv_width);
  const double damping = 1 + stage.alpha_dt() * (rate + inward * inv_width);
  const double change =
      stage.alpha_dt() * (inner_gradient - gradient - rate * (outward - inner_before)) / damping;
  face_of(port, mesh, velocity) =
      direction_of(port.side) * port.open_share * (outward + inner_change + change);
}

// A cell's ports are successive, and the first adds the heat of all.
HEPTAD_KERNEL void add_heat_of_ports(Count first, const FlowView& flow, const Stage& stage,
                                     const StageOutput& to) {
  const Port* const ports = flow.walls.ports;
  const Index c = ports[first].cell;
  if (first > 0 && ports[first - 1].cell == c) return;
  for (Count n = first; n < flow.walls.port_count && ports[n].cell == c; ++n) {
    const Port& port = ports[n];
    double carried = 0;
    for_each_stream(flow, port, stage.from, [&](int boundary, double inflow, const Point& at) {
      carried += inflow * carried_temperature(flow, c, boundary, inflow, at, stage.from);
    });
    const double implicit =
        flow.mesh.conditions[port.boundary].holds_temperature ? stage.implicit[axis_of(port.side)] : 0;
    const auto flux_at = [&](double t) { return conducted_flux(flow, c, port.side, port.boundary, t); };
    double conducted = flow.fluid.is_conjugate ? 0 : flux_at(stage.from);
    if (implicit > 0 && !flow.fluid.is_conjugate) conducted = 0.5 * (conducted + flux_at(stage.to));
    conducted *= flow.mesh.inv_width(c, axis_of(port.side));
    to.add(stage, of_temperature, flow.mesh.at(c),
           carried / flow.mesh.x.volume(c) + (1 - implicit) * conducted, implicit * conducted);
  }
}

HEPTAD_KERNEL void take_face(Index c, const StaggeredView& mesh, int axis, double* velocity) {
  const Count n = mesh.at(c);
  const Count before = n - mesh.stride(axis);
  if (!mesh.is_active(n) && mesh.is_active(before)) velocity[n] = velocity[before];
}

// Whether the fluid beside a port runs on along a part of the side that is not open.
bool is_at_rim(const StaggeredGrid& mesh, const Port& port) {
  for (int side = 0; side < side_count; ++side) {
    const Index beside = port.cell + outward(side);
    if (axis_of(side) == axis_of(port.side) || !mesh.grid().box().contains(beside)) continue;
    const bool is_free = (mesh.flags_of(is_lower(side) ? port.cell : beside) >> axis_of(side) & 1U) == 0;
    if (is_free && (mesh.flags_of(beside) & mostly_solid) == 0 &&
        (mesh.flags_of(beside + outward(port.side)) & holds_pressure) == 0)
      return true;
  }
  return false;
}

// With s the open share of a side, inflow pays for (1 - s^2)^2 of its kinetic energy: all of it at a small
// hole, and next to none at a narrow lip. A side whose openings have no rim holds only the ends of ducts.
SideShares approach_shares(const Communicator& comm, const StaggeredGrid& mesh) {
  const Metric x = mesh.geometry().on_host();
  const auto area = [&](Index c, int side) {
    const bool is_on_side = !mesh.grid().box().contains(c + outward(side));
    return is_on_side && (mesh.flags_of(c) & mostly_solid) == 0 ? x.face_area(c, side) : 0;
  };
  SideShares whole{};
  SideShares passing{};
  SideShares at_rim{};
  for (int side = 0; side < side_count; ++side) {
    const Box layer =
        is_lower(side) ? mesh.box().first_layer(axis_of(side)) : mesh.box().last_layer(axis_of(side));
    for (Count n = 0; n < layer.size(); ++n) whole[side] += area(layer.cell(n), side);
  }
  for (const Port& port : mesh.lists().ports) {
    if (!mesh.passes_fluid(port.boundary) || area(port.cell, port.side) == 0) continue;
    passing[port.side] += port.open_share * area(port.cell, port.side);
    if ((mesh.flags_of(port.cell + outward(port.side)) & holds_pressure) != 0 && is_at_rim(mesh, port))
      ++at_rim[port.side];
  }
  for (SideShares* sums : {&whole, &passing, &at_rim}) comm.allreduce_sum(*sums);
  SideShares approaches{};
  for (int side = 0; side < side_count; ++side)
    approaches[side] =
        at_rim[side] > 0 ? std::sqrt(1 - std::pow(1 - std::pow(passing[side] / whole[side], 2), 2)) : 1;
  return approaches;
}

}  // namespace

Ports::Ports(Context& context, const StaggeredGrid& mesh, const Problem& problem)
    : mesh_(mesh),
      problem_(problem),
      is_used_(problem.has_openings() || std::ranges::any_of(problem.boundaries, &Boundary::moves)),
      opens_an_obstacle_(std::ranges::any_of(
          problem.obstacles,
          [&](const Obstacle& obstacle) {
            return obstacle.boundary && problem.boundaries[*obstacle.boundary].motion == Motion::open;
          })),
      speeds_(context, std::ssize(problem.boundaries) + 1),
      free_share_(context, 1),
      flows_(context, 1) {
  if (problem.has_openings() && !context.is_dry_run()) approaches_ = approach_shares(context.comm(), mesh);
}

void Ports::survey_openings(Context& context, const FlowView& flow, double t) {
  if (!problem_.has_openings()) return;
  reduce_then<power_at_port>(context, flow.walls.port_count, StoreFreeShare{free_share_.data()}, flow, t);
  for (int n = 0; n < std::ssize(problem_.boundaries); ++n) {
    if (problem_.boundaries[n].motion == Motion::open)
      reduce_then<present_inflow>(context, flow.walls.port_count, StoreSpeed{speeds_.data() + n}, flow, n);
  }
}

void Ports::add_heat(Context& context, const Stage& stage, const FlowView& flow,
                     const StageOutput& to) const {
  if (problem_.diffusivity) for_each<add_heat_of_ports>(context, flow.walls.port_count, flow, stage, to);
}

void Ports::set_velocities(Context& context, const Stage& stage, const FlowView& flow,
                           const StageOutput& to) {
  if (!is_used_) return;
  const Count ports = flow.walls.port_count;
  for (int n = 0; n < std::ssize(problem_.boundaries) && mesh_.body().is_cut_anywhere(); ++n) {
    const Boundary& boundary = problem_.boundaries[n];
    if (boundary.moves() &&
        (!has_offsets_ || std::ranges::any_of(boundary.velocity, &Formula::varies_in_time)))
      reduce_then<lacking_inflow>(context, ports + flow.walls.piece_count, StoreSpeed{speeds_.data() + n},
                                  flow, n, stage.to);
  }
  has_offsets_ = true;
  if (!problem_.has_openings())
    reduce_into<gross_flows>(context, ports, flows_.data(), flow, speeds_.data(), stage.to);
  for_each<set_port>(context, ports, flow, stage, to, speeds_.data(), flows_.data());
  hand_on(context, to.next);
}

// The face before an obstacle's opening may be another rank's.
void Ports::open(Context& context, const Stage& stage, State& state) const {
  if (!problem_.has_openings()) return;
  if (opens_an_obstacle_) state.fill_last_faces(context);
  const std::array<double*, 4> velocity{state.values(0), state.values(1), state.values(2), nullptr};
  for_each<open_port>(context, mesh_.walls().port_count, state.in(), stage, state.stage_output(),
                      speeds_.data(), free_share_.data(), approaches_, velocity);
  hand_on_openings(context, velocity);
}

// The value passes through the upper rank's ghost layer.
void Ports::hand_on(Context& context, const std::array<double*, 4>& velocity) const {
  for (int axis = 0; axis < problem_.components() && !problem_.obstacles.empty(); ++axis) {
    const Box first = mesh_.box().first_layer(axis);
    const Out faces = mesh_.layout().view(velocity[axis]);
    const std::optional<int> before = mesh_.partition().neighbour(axis, 0);
    BoxExchange<Out> transfer;
    if (const auto after = mesh_.partition().neighbour(axis, 1))
      transfer.out.push_back({*after, mesh_.box().last_layer(axis), faces.from(unit(axis))});
    if (before) transfer.in.push_back({*before, first, faces.from(-1 * unit(axis))});
    exchange(context, transfer);
    if (before) for_each<take_face>(context, first, mesh_.in(), axis, velocity[axis]);
  }
}

void Ports::require_balance(double t) const {
  if (!is_used_ || problem_.has_openings()) return;
  const auto [entering, leaving] = flows_.front_to_host().value;
  // A velocity such as sin(pi x) leaves rounding errors where it should vanish, and those are no flow.
  const double rounding = 1e-12 * std::pow(mesh_.volume_of_fluid_cells(), 2.0 / 3);
  if (!(std::fabs(entering - leaving) > balanced_to_sampling * std::max(entering, leaving) + rounding))
    return;
  problem_.boundaries_location.refuse(
      fmt::format("at t = {:g} the velocities let {:g} in and {:g} out, but the fluid is incompressible; "
                  "balance them, or give a boundary `outflow: true`",
                  t, entering, leaving));
}

}  // namespace heptad::flow
