#include "discretization/models/flow/projection.hpp"

#include <fmt/format.h>

#include "discretization/geometry/diffusion_operator.hpp"
#include "discretization/geometry/resolution.hpp"
#include "solvers/runtime/reduce.hpp"

namespace heptad::flow {
namespace {

// Checking the residual of a direct solve takes as long as the solve.
constexpr int solves_between_checks = 300;

// A smaller pocket, as between two surfaces that touch, is not worth a warning.
constexpr double fewest_cells_of_a_part = 4;

// The Laplacian, with obstacles as inactive cells.
struct UnitMedium {
  StaggeredView mesh;

  HEPTAD_KERNEL bool conducts(Index c, int axis) const { return mesh.is_free(mesh.at(c), axis); }
  HEPTAD_KERNEL double face_resistance(Index c, int axis) const {
    return 1 / mesh.inv_center_distance(c, 2 * axis);
  }
};

template <int a>
HEPTAD_KERNEL double outflow_along(Index c, const StaggeredView& mesh, const double* u) {
  const Count n = mesh.at(c);
  return (u[n + mesh.stride(a)] - u[n]) * mesh.inv_width(c, a);
}

HEPTAD_KERNEL void set_inflow(Index c, StaggeredView mesh, std::array<const double*, 4> q, Out inflow) {
  const double divergence =
      outflow_along<0>(c, mesh, q[0]) + outflow_along<1>(c, mesh, q[1]) + outflow_along<2>(c, mesh, q[2]);
  const double volume = mesh.x.volume(c);
  inflow[c] = mesh.is_active(mesh.at(c)) ? -divergence * volume : 0;
}

HEPTAD_KERNEL void set_unit_inflow(Index c, StaggeredView mesh, int a, Out inflow) {
  const Count n = mesh.at(c);
  inflow[c] = mesh.x.area(c, a) * (truth(mesh.is_free(n, a)) - truth(mesh.is_free(n + mesh.stride(a), a)));
}

// The projected flow through a cell's lower face. A null `u` stands for a velocity of 1.
HEPTAD_KERNEL Sum corrected_flow(Index c, StaggeredView mesh, int a, const double* u, In phi) {
  const Count n = mesh.at(c);
  const double gradient = (phi[c] - phi[c - unit(a)]) * mesh.inv_center_distance(c, 2 * a);
  return {mesh.is_free(n, a) ? mesh.x.area(c, a) * ((u != nullptr ? u[n] : 1) - gradient) : 0};
}

HEPTAD_KERNEL void add_scaled(Count n, double scale, const double* x, double* y) { y[n] += scale * x[n]; }

struct Correction {
  In phi;
  In inflow;
  Point push;
  double per_time;
  double of_inflow;
  double level;
};

template <int a>
HEPTAD_KERNEL double corrected(Index c, const StaggeredView& mesh, const Correction& by, const double* u) {
  const Count n = mesh.at(c);
  const double change = by.push[a] - (by.phi[c] - by.phi[c - unit(a)]) * mesh.inv_center_distance(c, 2 * a);
  return u[n] + (mesh.is_free(n, a) ? change : 0);
}

template <int components, bool rotational>
HEPTAD_KERNEL void correct(Index c, StaggeredView mesh, Correction by, std::array<double*, 3> u,
                           double* pressure) {
  const Count n = mesh.at(c);
  const double rise =
      by.per_time * by.phi[c] - by.level + (rotational ? by.of_inflow * by.inflow[c] / mesh.x.volume(c) : 0);
  const double p = pressure[n] + (mesh.is_active(n) ? rise : 0);
  const double first = corrected<0>(c, mesh, by, u[0]);
  const double second = corrected<1>(c, mesh, by, u[1]);
  if constexpr (components == 3) u[2][n] = corrected<2>(c, mesh, by, u[2]);
  u[0][n] = first;
  u[1][n] = second;
  pressure[n] = p;
}

// Calls use(port, conductance to its face) for each opening of a cell, if `first` is the cell's first port.
template <class Use>
HEPTAD_KERNEL void for_each_opening(Count first, const StaggeredView& mesh, const WallsView& walls, Use use) {
  const Index c = walls.ports[first].cell;
  if (first > 0 && walls.ports[first - 1].cell == c) return;
  for (Count n = first; n < walls.port_count && walls.ports[n].cell == c; ++n) {
    const Port& port = walls.ports[n];
    if (mesh.conditions[port.boundary].motion == Motion::open)
      use(port, 2 * port.open_share * mesh.x.face_area(c, port.side) * mesh.inv_width(c, axis_of(port.side)));
  }
}

HEPTAD_KERNEL void add_openings(Count n, const StaggeredView& mesh, const WallsView& walls, Out row_sum) {
  for_each_opening(n, mesh, walls,
                   [&](const Port& port, double conductance) { row_sum[port.cell] += conductance; });
}

// The value of phi on an opening, which gives its pressure the change since the stage before.
HEPTAD_KERNEL double held_phi(const FlowView& flow, const Port& port, const Stage& stage) {
  return stage.alpha_dt() *
         (flow.held_pressure(port, 0.5 * (stage.from + stage.to)) - flow.held_pressure(port, stage.before));
}

HEPTAD_KERNEL void hold_openings(Count n, const FlowView& flow, const Stage& stage, Out inflow) {
  for_each_opening(n, flow.mesh, flow.walls, [&](const Port& port, double conductance) {
    inflow[port.cell] += conductance * held_phi(flow, port, stage);
  });
}

// The rotational term takes the whole right-hand side for a divergence, so the share of the held values is
// undone here.
HEPTAD_KERNEL void correct_openings(Count n, const FlowView& flow, const Stage& stage, Correction by,
                                    std::array<double*, 4> u, double* pressure) {
  for_each_opening(n, flow.mesh, flow.walls, [&](const Port& port, double conductance) {
    const Index c = port.cell;
    const double held = held_phi(flow, port, stage);
    face_of(port, flow.mesh, u) +=
        direction_of(port.side) * conductance / flow.mesh.x.face_area(c, port.side) * (by.phi[c] - held);
    if (stage.has_lines())
      pressure[flow.mesh.at(c)] -= by.of_inflow * conductance * held / flow.mesh.x.volume(c);
  });
}

}  // namespace

Projection::Projection(Context& context, const StaggeredGrid& mesh, const Ports& ports,
                       const Problem& problem)
    : mesh_(mesh),
      ports_(ports),
      problem_(problem),
      system_(context, mesh.partition(), problem.solver, problem.solver_location, Reuse::many_times,
              problem.obstacles.empty()) {
  assemble_diffusion(context, mesh.geometry(), UnitMedium{mesh.in()}, system_.faces);
  for_each<add_openings>(context, mesh.walls().port_count, mesh.in(), mesh.walls(),
                         system_.matrix.row_sum().out());
  const bool knows_null_space = context.is_dry_run() || problem.obstacles.empty() || find_enclosures(context);
  system_.matrix.set_singular(!problem.has_openings());
  system_.factor(context);
  if (knows_null_space && system_.iterates()) earlier_.emplace(context, system_.matrix);
  if (!problem.flow_rate) return;

  const auto& [axis, rate] = *problem.flow_rate;
  phi_of_unit_force_ = Field<>(context, mesh.box());
  if (context.is_dry_run()) return;
  for_each<set_unit_inflow>(context, mesh.box(), mesh.in(), axis, system_.rhs.out());
  solve(context, phi_of_unit_force_);
  flow_of_unit_force_ = flow_through_section(context, nullptr, phi_of_unit_force_);
  if (flow_of_unit_force_ < 1e-7 * mesh.grid().volume() / mesh.grid().axes[axis].length())
    rate.location().refuse("obstacles block the whole section, so nothing can flow along this axis");
}

// The second sum of each part is the area of its openings.
std::vector<ConnectedPart> Projection::parts_of_fluid(const Communicator& comm,
                                                      const CellTerms& terms) const {
  const Metric x = mesh_.geometry().on_host();
  std::map<Count, double> open_areas;
  for (const Port& port : mesh_.lists().ports) {
    if (problem_.boundaries[port.boundary].motion == Motion::open)
      open_areas[mesh_.box().number(port.cell)] += x.face_area(port.cell, port.side);
  }
  return connected_parts(
      comm, mesh_.partition(), [&](Index c) { return (mesh_.flags_of(c) & inactive) == 0; },
      [&](Index c) {
        const auto found =
            (mesh_.flags_of(c) & has_links) != 0 ? open_areas.find(mesh_.box().number(c)) : open_areas.end();
        const auto [net, gross] = terms(c).value;
        return Reduction<3>{net, found == open_areas.end() ? 0 : found->second, gross};
      },
      [&](Index c, int axis) { return (mesh_.flags_of(c) >> axis & 1U) != 0; });
}

// Beside open parts, each enclosed one gets the pressure 0 in its first cell, which makes the matrix regular.
// Returns whether at most one level of pressure is then left free.
bool Projection::find_enclosures(Context& context) {
  const Metric x = mesh_.geometry().on_host();
  const auto parts = parts_of_fluid(context.comm(), [](Index /*c*/) { return Reduction<2>{1, 0}; });
  const double cells =
      std::ranges::max(parts, {}, [](const ConnectedPart& part) { return part.sums[0]; }).sums[0];
  std::vector<std::pair<Index, double>> pins;
  for (const auto& [first, sums] : parts) {
    if (sums[1] > 0) continue;
    has_closed_parts_ = true;
    if (sums[0] >= std::min(cells, fewest_cells_of_a_part)) ++enclosures_;
    if (problem_.has_openings() && mesh_.box().contains(first))
      pins.emplace_back(first, x.volume(first) / std::pow(largest_width(mesh_.geometry(), first), 2));
  }
  scatter(context, pins, system_.matrix.row_sum().out());
  if (!problem_.has_openings() && enclosures_ == 1) enclosures_ = 0;
  const auto has_faces = [](const ConnectedPart& part) { return part.sums[0] > 1; };
  return problem_.has_openings() || std::ranges::count_if(parts, has_faces) <= 1;
}

bool Projection::pushes_by_arbitrary_level(const Communicator& comm, const CellTerms& push) const {
  return enclosures_ > 0 && std::ranges::any_of(parts_of_fluid(comm, push), [](const ConnectedPart& part) {
           return part.sums[1] == 0 && std::fabs(part.sums[0]) > 1e-6 * part.sums[2];
         });
}

// Inflow must equal outflow in each part of the fluid that has no opening.
void Projection::require_balanced_parts(Context& context) {
  const std::vector<double> inflow = system_.rhs.to_host();
  const auto terms = [&](Index c) {
    return Reduction<2>{inflow[mesh_.box().number(c)], std::fabs(inflow[mesh_.box().number(c)])};
  };
  for (const auto& [first, sums] : parts_of_fluid(context.comm(), terms)) {
    const auto [net, open_area, gross] = sums.value;
    if (open_area > 0 ||
        std::fabs(net) <= 1e-6 * gross + 1e-12 * std::pow(mesh_.volume_of_fluid_cells(), 2.0 / 3))
      continue;
    problem_.boundaries_location.refuse(
        fmt::format("obstacles cut off the fluid at {}, where {:g} more {} than can {}; leave a way between "
                    "inlet and outlet",
                    mesh_.grid().describe(mesh_.geometry().on_host().centre(first)), std::fabs(net),
                    net > 0 ? "enters" : "leaves", net > 0 ? "leave" : "enter"));
  }
}

void Projection::solve(Context& context, Field<>& phi, bool is_of_a_stage) {
  if (unchecked_solves_left_ > 0) {
    --unchecked_solves_left_;
    ++stats_.iterations;
    system_.solver().solve_unchecked(context, system_.rhs, phi);
  } else {
    system_.matrix.project_on_range(context, system_.rhs.data());
    StoppingRule rule = problem_.stopping;
    if (is_of_a_stage && !is_direct(system_.solver().choice().method))
      rule.tolerance = problem_.stage_tolerance.value_or(rule.tolerance);
    const SolveReport solve = is_of_a_stage && earlier_
                                  ? earlier_->solve(context, system_.solver(), system_.rhs, phi, rule)
                                  : system_.solver().solve(context, system_.rhs, phi, rule);
    system_.record(solve, rule, stats_);
    if (is_direct(system_.solver().choice().method) && solve.iterations == 1)
      unchecked_solves_left_ = solves_between_checks;
  }
  fill_halo(context, mesh_.partition(), phi.out());
}

void Projection::checkpoint(Context& context, const Archive& archive) {
  system_.checkpoint(context, archive, stats_);
  archive.number("unchecked_solves_left", unchecked_solves_left_);
  if (earlier_) earlier_->checkpoint(context, archive.part("earlier"));
  if (archive.restores() && !archive.is_snapshot()) system_.factor(context);
}

double Projection::flow_through_section(Context& context, const double* u, const Field<>& phi) const {
  const int axis = problem_.flow_rate->axis;
  return reduce<corrected_flow>(context, mesh_.geometry().clip(mesh_.grid().cells_on(2 * axis)), mesh_.in(),
                                axis, u, phi.in())[0];
}

void Projection::project(Context& context, const Stage& stage, State& state) {
  const StaggeredView& mesh = mesh_.in();
  const FlowView flow = state.in();
  const double per_time = stage.alpha_dt() > 0 ? 1 / stage.alpha_dt() : 0;
  Correction by{system_.x.in(), system_.rhs.in(), {}, per_time, 0.5 * flow.fluid.viscosity, state.level()};

  state.fill_last_faces(context);
  for_each<set_inflow>(context, mesh_.box(), mesh, flow.q, system_.rhs.out());
  if (per_time == 0 && has_closed_parts_) require_balanced_parts(context);
  const Count ports = problem_.has_openings() ? flow.walls.port_count : 0;
  for_each<hold_openings>(context, ports, flow, stage, system_.rhs.out());
  // The first stage of a run finds the whole pressure, and not just its change.
  solve(context, system_.x, per_time > 0 && stage.before >= 0);
  if (problem_.flow_rate) {
    const auto& [axis, rate] = *problem_.flow_rate;
    by.push[axis] =
        (rate({}, stage.to) - flow_through_section(context, flow.q[axis], system_.x)) / flow_of_unit_force_;
    for_each<add_scaled>(context, system_.matrix.size(), by.push[axis], phi_of_unit_force_.data(),
                         system_.x.data());
    state.add_drive(axis, per_time * by.push[axis]);
  }

  const std::array u{state.values(0), state.values(1), state.values(2)};
  const auto apply = [&]<int components>() {
    stage.has_lines()
        ? for_each<correct<components, true>>(context, mesh_.box(), mesh, by, u, state.pressure())
        : for_each<correct<components, false>>(context, mesh_.box(), mesh, by, u, state.pressure());
  };
  problem_.components() == 3 ? apply.operator()<3>() : apply.operator()<2>();
  const std::array<double*, 4> velocity{u[0], u[1], u[2], nullptr};
  for_each<correct_openings>(context, ports, flow, stage, by, velocity, state.pressure());
  ports_.hand_on_openings(context, velocity);
  state.set_level(0);
  state.fill_ghosts(context);
}

}  // namespace heptad::flow
