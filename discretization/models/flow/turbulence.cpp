#include "discretization/models/flow/turbulence.hpp"

#include "discretization/models/flow/cell_values.hpp"
#include "solvers/runtime/reduce.hpp"

namespace heptad::flow {
namespace {

// Row i holds the derivatives of the velocity along axis i.
using Gradient = std::array<Point, 3>;

template <int b>
HEPTAD_KERNEL Point derivative_along(const CellOf<false>& cell) {
  const auto of = [&](int a) {
    return a == b ? cell.stretching(a)
                  : 0.25 * (cell.shear(a, 0, 2 * b) + cell.shear(a, 1, 2 * b) + cell.shear(a, 0, 2 * b + 1) +
                            cell.shear(a, 1, 2 * b + 1));
  };
  return {of(0), of(1), of(2)};
}

// Vreman's invariant is the sum of the squared cross products of the rows, each scaled by its width.
HEPTAD_KERNEL double vreman(const Gradient& g, const Point& widths) {
  double invariant = 0;
  double squares = 1e-300;
  for (int i = 0; i < 3; ++i) {
    const Point product = (widths[i] * widths[(i + 1) % 3]) * cross(g[i], g[(i + 1) % 3]);
    invariant += dot(product, product);
    squares += dot(g[i], g[i]);
  }
  return std::sqrt(invariant / squares);
}

HEPTAD_KERNEL double strain_rate(const Gradient& g) {
  double squares = 0;
  for (int n = 0; n < 9; ++n)
    squares += 0.5 * (g[n / 3][n % 3] + g[n % 3][n / 3]) * (g[n / 3][n % 3] + g[n % 3][n / 3]);
  return std::sqrt(squares);
}

// Smagorinsky's filter width is the geometric mean over the axes that are divided.
HEPTAD_KERNEL double mixing_length(Index c, const StaggeredView& mesh, const EddyViscosity::Closure& closure,
                                   double t) {
  if (closure.has_length) return closure.length(mesh.x.centre(c), t);
  double size = 1;
  double dimensions = 0;
  for (int a = 0; a < 3; ++a) {
    size *= mesh.cells[a] > 1 ? mesh.x.width(c, a) : 1;
    dimensions += truth(mesh.cells[a] > 1);
  }
  return closure.constant * std::pow(size, 1 / dimensions);
}

HEPTAD_KERNEL Gradient gradient_of(const CellOf<false>& cell) {
  return {derivative_along<0>(cell), derivative_along<1>(cell), derivative_along<2>(cell)};
}

template <EddyModel model>
HEPTAD_KERNEL double eddy_viscosity_of(Index c, const StaggeredView& mesh, const Gradient& g,
                                       const EddyViscosity::Closure& closure, double t) {
  double value = 0;
  if constexpr (model == EddyModel::vreman) {
    value = closure.constant *
            vreman(g, {mesh.spacing[0].width[c.i], mesh.spacing[1].width[c.j], mesh.spacing[2].width[c.k]});
  } else {
    const double length = mixing_length(c, mesh, closure, t);
    value = length * length * strain_rate(g);
  }
  return truth(mesh.is_fluid(mesh.at(c))) * value;
}

template <EddyModel model>
HEPTAD_KERNEL void set_eddy_viscosity(Index c, FlowView flow, EddyViscosity::Closure closure, double t,
                                      double* nu) {
  nu[flow.mesh.at(c)] = eddy_viscosity_of<model>(c, flow.mesh, gradient_of({flow, c, t}), closure, t);
}

// Each link replaces the shear on one of the cell's edges.
template <EddyModel model>
HEPTAD_KERNEL void set_at_wall(Count item, const FlowView& flow, const EddyViscosity::Closure& closure,
                               double t, double* nu) {
  const CellOf<false> cell{flow, flow.walls.cells[item], t};
  const Subrange links = flow.walls.links_of_cells[item];
  Gradient g = gradient_of(cell);
  for (int m = links.first; m < links.end(); ++m) {
    const Link& link = flow.walls.links[m];
    if (link.half == Half::behind || axis_of(link.side) == link.component) continue;
    const int end = link.half == Half::upper ? 1 : 0;
    g[axis_of(link.side)][link.component] += 0.25 * (cell.shear_at(link, cell.velocity(link.component, end)) -
                                                     cell.shear(link.component, end, link.side));
  }
  nu[cell.n] = eddy_viscosity_of<model>(cell.c, flow.mesh, g, closure, t);
}

template <int a>
HEPTAD_KERNEL double eddy_force(Index c, const FlowView& flow) {
  const StaggeredView& mesh = flow.mesh;
  const auto normal_stress = [&](int back) {
    const Count n = mesh.at(c) - back * mesh.stride(a);
    return 2 * flow.eddy_viscosity[n] * (flow.q[a][n + mesh.stride(a)] - flow.q[a][n]) *
           mesh.spacing[a].inv_width[c[a] - back];
  };
  const auto shear_along = [&](int b) {
    return (eddy_stress(flow, c, a, 2 * b + 1) - eddy_stress(flow, c, a, 2 * b)) * mesh.inv_width(c, b);
  };
  const double force = (normal_stress(0) - normal_stress(1)) * mesh.inv_center_distance(c, 2 * a) +
                       shear_along((a + 1) % 3) + shear_along((a + 2) % 3);
  return truth(mesh.is_free(mesh.at(c), a)) * force;
}

template <int components>
HEPTAD_KERNEL void add_eddy_stress(Index c, FlowView flow, Stage stage, StageOutput to) {
  const Point force{eddy_force<0>(c, flow), eddy_force<1>(c, flow),
                    components == 3 ? eddy_force<2>(c, flow) : 0};
  for (int a = 0; a < components; ++a) to.add(stage, a, flow.mesh.at(c), force[a], 0);
}

HEPTAD_KERNEL void add_eddy_heat(Index c, FlowView flow, Stage stage, StageOutput to) {
  const StaggeredView& mesh = flow.mesh;
  const Count n = mesh.at(c);
  double rate = 0;
  for (int side = 0; side < side_count; ++side) {
    const Count next = n + mesh.step(side);
    const double flux = 0.5 * (flow.eddy_viscosity[n] + flow.eddy_viscosity[next]) *
                        mesh.inv_center_distance(c, side) *
                        (flow.q[of_temperature][next] - flow.q[of_temperature][n]);
    rate +=
        mesh.is_free(is_lower(side) ? n : next, axis_of(side)) ? flux * mesh.inv_width(c, axis_of(side)) : 0;
  }
  to.add(stage, of_temperature, n, rate / flow.fluid.eddy_prandtl, 0);
}

// The viscosity grows with the gradient, which doubles the stress's response.
HEPTAD_KERNEL Reduction<0, 1> eddy_rate(Index c, FlowView flow) {
  const Point inv{flow.mesh.inv_width(c, 0), flow.mesh.inv_width(c, 1), flow.mesh.inv_width(c, 2)};
  const Count n = flow.mesh.at(c);
  const double of_heat =
      flow.is_thermal ? 1 / (flow.fluid.eddy_prandtl * std::fmax(flow.mesh.fluid_share(n), 0.5)) : 0;
  return {4 * std::fmax(2, of_heat) * flow.eddy_viscosity[n] * dot(inv, inv)};
}

}  // namespace

EddyViscosity::EddyViscosity(Context& context, StaggeredGrid& mesh, const Turbulence& turbulence)
    : mesh_(mesh),
      closure_{turbulence.model, turbulence.constant, turbulence.length.has_value(),
               mesh.programs().add(context, turbulence.length.value_or(0))} {
  if (turbulence.length)
    require(context, mesh.geometry(), {.box = mesh.box()}, *turbulence.length, closure_.length,
            Allowed::finite, 0);
}

void EddyViscosity::update(Context& context, State& state, double t) const {
  const auto set = [&]<EddyModel model>() {
    for_each<set_eddy_viscosity<model>>(context, mesh_.box(), state.in(), closure_, t,
                                        state.eddy_viscosity());
    for_each<set_at_wall<model>>(context, mesh_.walls().cell_count, state.in(), closure_, t,
                                 state.eddy_viscosity());
  };
  closure_.model == EddyModel::vreman ? set.operator()<EddyModel::vreman>()
                                      : set.operator()<EddyModel::smagorinsky>();
  fill_halo(context, mesh_.partition(), mesh_.layout().view(state.eddy_viscosity()), state.halo_rule());
}

void EddyViscosity::add_fluxes(Context& context, const Stage& stage, const FlowView& flow,
                               const StageOutput& to) const {
  to.next[2] != nullptr ? for_each<add_eddy_stress<3>>(context, mesh_.box(), flow, stage, to)
                        : for_each<add_eddy_stress<2>>(context, mesh_.box(), flow, stage, to);
  if (flow.is_thermal) for_each<add_eddy_heat>(context, mesh_.box(), flow, stage, to);
}

double EddyViscosity::stiffness(Context& context, const FlowView& flow) const {
  return reduce<eddy_rate>(context, mesh_.box(), flow)[0];
}

}  // namespace heptad::flow
