// The force on a boundary is the momentum that the links pass to it, plus the body force on the fluid between
// the control volumes and the wall. So in a steady flow it balances the other forces.
#include "discretization/models/flow/forces.hpp"

#include "discretization/conduction/flows.hpp"
#include "discretization/model/cell_measures.hpp"

namespace heptad::flow {
namespace {

// The scheme diffuses grad u, but the stress has its transpose too. On a wall, the wall's own velocity gives
// that.
HEPTAD_KERNEL Point transposed_stress(const Condition& wall, int a, const Point& at, double step, double t) {
  const auto derivative = [&](int component, int axis) {
    const Point way = step * normal_of(2 * axis + 1);
    return wall.velocity[component].length == 0
               ? 0
               : (wall.velocity[component](at + way, t) - wall.velocity[component](at - way, t)) / (2 * step);
  };
  Point stress{};
  for (int turn = 1; turn < 3; ++turn) {
    const int b = (a + turn) % 3;
    stress[b] = derivative(a, b);
    stress[a] -= derivative(b, b);
  }
  return stress;
}

HEPTAD_KERNEL double body_force(const FlowView& flow, const Point& at, Count n, int a, double t) {
  const Fluid& fluid = flow.fluid;
  return fluid.force[a] + fluid.drive[a] + fluid.varying[a](at, t) +
         fluid.buoyancy[a] * flow.q[of_temperature][n];
}

HEPTAD_KERNEL Point force_across(const FlowView& flow, Index c, const Link& link, double t) {
  const StaggeredView& mesh = flow.mesh;
  const int a = link.component;
  const Count n = mesh.at(c);
  const double width = mesh.x.width(c, a);
  const WallExchange now = exchange_of(flow, c, link, t);
  const double through = -direction_of(link.side) * flow.inward_velocity(n, link.side);
  const double wall = link.distance < width ? now.wall : through;
  const double middle = 0.5 * (now.own + through);
  const bool starts_in_fluid =
      mesh.is_fluid(n) || mesh.is_free(n + (1 - end_of(link.side)) * mesh.stride(a), a);
  Point force{};
  if (!link.is_on_side)
    force = -direction_of(link.side) * now.viscosity *
            transposed_stress(mesh.conditions[link.boundary], a, mesh.end_of_link(c, link), 1e-4 * width, t);
  force[a] +=
      direction_of(link.side) * (flow.pressure[n] - *flow.level + middle * middle - through * through) +
      (now.viscosity + flow.eddy_viscosity_at(n)) * (now.own - wall) / link.distance +
      (starts_in_fluid ? body_force(flow, mesh.x.centre(c), n, a, t) * (link.distance - 0.5 * width) : 0);
  return mesh.x.area(c, a) * force;
}

HEPTAD_KERNEL Point force_along(const FlowView& flow, Index c, const Link& link, double t) {
  const int a = link.component;
  Point force{};
  const int end = link.half == Half::upper ? 1 : 0;
  const WallExchange now = exchange_of(flow, c, link, t);
  const bool passes_a_side = !flow.mesh.periodic[a] && c[a] == end * (flow.mesh.cells[a] - 1) && now.own != 0;
  if (!passes_a_side && !flow.mesh.is_free(flow.mesh.at(c) + end * flow.mesh.stride(a), a)) return force;
  force[a] = 0.5 * flow.mesh.x.area(c, axis_of(link.side)) *
             (now.viscosity * (now.own - now.wall) / link.distance - now.inward * (now.carried - now.wall));
  return force;
}

// The slope of the pressure along an axis, from the fluid cells at and beside a cell.
HEPTAD_KERNEL double pressure_slope(const FlowView& flow, Index c, int a) {
  const StaggeredView& mesh = flow.mesh;
  const Count n = mesh.at(c);
  Reduction<2> slope{};
  for (int side = 2 * a; side < 2 * a + 2; ++side) {
    if (mesh.is_fluid(n) && mesh.is_fluid(n + mesh.step(side)))
      slope.add({direction_of(side) * (flow.pressure[n + mesh.step(side)] - flow.pressure[n]) *
                     mesh.inv_center_distance(c, side),
                 1});
  }
  return slope[1] > 0 ? slope[0] / slope[1] : 0;
}

HEPTAD_KERNEL Reduction<6> with_torque(const Point& force, const Point& arm) {
  const Point torque = cross(arm, force);
  return {force[0], force[1], force[2], torque[0], torque[1], torque[2]};
}

// No link along an axis meets a wall that is parallel to it. There, the control volumes miss the fluid's true
// volume by a sliver, whose body force and pressure drop the wall bears too. A cell's largest piece within it
// stands for the cell.
HEPTAD_KERNEL Reduction<6> force_on_sliver(Count item, const FlowView& flow, int boundary, Point about,
                                           double t) {
  const StaggeredView& mesh = flow.mesh;
  const SurfacePiece& piece = flow.walls.pieces[item];
  if (piece.boundary != boundary || piece.parallel_axes == 0) return {};
  const Count n = mesh.at(piece.cell);
  const Index fluid = mesh.is_fluid(n) ? piece.cell : piece.cell - outward(side_along(piece.normal));
  Point force{};
  for (int a = 0; a < 3; ++a) {
    if (!has_bit(piece.parallel_axes, a)) continue;
    const bool is_counted = mesh.is_free(n, a) || mesh.is_free(n + mesh.stride(a), a);
    force[a] = flow.fluid.density * (mesh.fluid_share(n) - truth(is_counted)) * mesh.x.volume(piece.cell) *
               (body_force(flow, piece.centroid, n, a, t) - pressure_slope(flow, fluid, a));
  }
  return with_torque(force, piece.centroid - about);
}

// The components of the force, then those of the torque.
HEPTAD_KERNEL Reduction<6> force_in_cell(Count item, const FlowView& flow, int boundary, Point about,
                                         double t) {
  const Index c = flow.walls.cells[item];
  const Subrange links = flow.walls.links_of_cells[item];
  Reduction<6> total{};
  for (int m = links.first; m < links.end(); ++m) {
    const Link& link = flow.walls.links[m];
    if (link.boundary != boundary || link.half == Half::behind) continue;
    const Point force =
        flow.fluid.density * (axis_of(link.side) == link.component ? force_across(flow, c, link, t)
                                                                   : force_along(flow, c, link, t));
    total.add(with_torque(force, flow.mesh.end_of_link(c, link) - about));
  }
  return total;
}

// The volume and the heat that enter per unit time.
HEPTAD_KERNEL Reduction<2> flow_through_port(Count n, const FlowView& flow, int boundary, double t) {
  const Port& port = flow.walls.ports[n];
  Reduction<2> total{};
  for_each_stream(flow, port, t, [&](int own, double inflow, const Point& at) {
    if (own == boundary)
      total.add({inflow, inflow * carried_temperature(flow, port.cell, own, inflow, at, t)});
  });
  if (port.boundary == boundary && flow.is_thermal && !flow.fluid.is_conjugate)
    total.value[1] +=
        flow.mesh.x.face_area(port.cell, port.side) * conducted_flux(flow, port.cell, port.side, boundary, t);
  return {total[0], flow.fluid.capacity * total[1]};
}

void measure_flows(Context& context, const FlowModel& model, int boundary, double t, double* record) {
  reduce_then<flow_through_port>(context, model.mesh().walls().port_count, Collect<Reduction<2>>{record},
                                 model.in(), boundary, t);
  if (model.heat() == nullptr) return;
  const conduction::State& state = model.heat()->model().state();
  conduction::add_boundary_flow(context, state, state.walls.in(state.walls_now), boundary, 1, false,
                                record + 1);
}

// Whether a component of the result changes with the pressure's level in some enclosed part of the fluid.
bool is_arbitrary(const Communicator& comm, const FlowModel& model, const ResultRequest& request, int axis) {
  const StaggeredGrid& mesh = model.mesh();
  const WallLists& lists = mesh.lists();
  const Metric x = mesh.geometry().on_host();
  return model.projection().pushes_by_arbitrary_level(comm, [&](Index c) {
    Reduction<2> push{};
    if ((mesh.flags_of(c) & has_links) == 0) return push;
    const auto order = [&](Index cell) { return mesh.box().number(cell); };
    const Subrange links =
        lists
            .links_of_cells[std::ranges::lower_bound(lists.cells, order(c), {}, order) - lists.cells.begin()];
    for (const Link& link : std::span(lists.links).subspan(links.first, links.count)) {
      if (link.boundary != request.boundary || link.half == Half::behind ||
          axis_of(link.side) != link.component)
        continue;
      const Point force = x.area(c, link.component) * normal_of(link.side);
      const double effect =
          (request.kind == ResultKind::force ? force : cross(x.centre(c) - request.about, force))[axis];
      push.add({effect, std::fabs(effect)});
    }
    return push;
  });
}

}  // namespace

Monitor force_monitor(Context& context, const FlowModel& model, const ResultRequest& request) {
  std::vector<int> places;
  places.reserve(request.axes.size());
  for (const int axis : request.axes)
    places.push_back(is_arbitrary(context.comm(), model, request, axis)
                         ? -1
                         : axis + (request.kind == ResultKind::torque ? 3 : 0));
  return {6,
          [&context, &model, boundary = *request.boundary, about = request.about](double t, double* record) {
            reduce_then<force_in_cell>(context, model.mesh().walls().cell_count,
                                       Collect<Reduction<6>>{record}, model.in(), boundary, about, t);
            if (model.mesh().body().is_cut_anywhere())
              reduce_then<force_on_sliver>(context, model.mesh().walls().piece_count,
                                           Collect<Reduction<6>>{record, false}, model.in(), boundary, about,
                                           t);
          },
          [places](std::span<const double> record, std::size_t n) {
            return places[n] < 0 ? std::numeric_limits<double>::quiet_NaN() : record[places[n]];
          }};
}

Monitor flow_monitor(Context& context, const FlowModel& model, const ResultRequest& request) {
  return {2,
          [&context, &model, boundary = *request.boundary](double t, double* record) {
            measure_flows(context, model, boundary, t, record);
          },
          [place = request.kind == ResultKind::heat_flow ? 1 : 0](
              std::span<const double> record, std::size_t /*n*/) { return record[place]; }};
}

std::optional<Balance> FlowModel::balance(double t) {
  if (problem_.named_boundaries() == 0 && !heat_) return std::nullopt;
  Balance balance;
  std::vector<Balance::Row> of_heat;
  Buffer<double> record(context_, 2);
  const Body& body = heat_ ? heat_->model().state().body() : mesh_.body();
  for (std::size_t n = 0; n < problem_.named_boundaries(); ++n) {
    const Boundary& boundary = problem_.boundaries[n];
    measure_flows(context_, *this, static_cast<int>(n), t, record.data());
    const std::vector<double> flows = record.to_host();
    if (boundary.moves() || boundary.motion == Motion::open)
      balance.boundaries.push_back(
          {boundary.name, "mass", mesh_.body().area_of(n), problem_.density * flows[0]});
    if (problem_.diffusivity) of_heat.push_back({boundary.name, "heat", body.area_of(n), flows[1]});
  }
  balance.boundaries.insert(balance.boundaries.end(), of_heat.begin(), of_heat.end());
  if (heat_) balance.regions = heat_->model().balance(t)->regions;
  std::erase_if(balance.regions, [](const Balance::Row& region) { return region.rate == 0; });
  for (Balance::Row& region : balance.regions) region.field = "heat";
  return balance;
}

}  // namespace heptad::flow
