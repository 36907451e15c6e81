#include "discretization/conduction/probe.hpp"

#include <algorithm>
#include <limits>
#include <string>

#include "discretization/mesh/lagrange.hpp"
#include "solvers/base/reduction.hpp"
#include "solvers/runtime/for_each.hpp"
#include "solvers/runtime/team.hpp"

namespace heptad::conduction {
namespace {

Octant octant_of(const Grid& grid, Index cell, const Point& point) {
  Octant octant{};
  octant.point = point;
  octant.cell = cell;
  for (int a = 0; a < 3; ++a) {
    const Axis& axis = grid.axes[a];
    const int n = cell[a];
    // Across the axis of a cylinder the field has a slope, so it is extrapolated from the rings outside.
    const bool is_at_axis =
        grid.is_cylindrical && a == 0 && axis.faces[n] == 0 && axis.cells() > 1 && grid.axes[1].cells() > 1;
    const int upward = point[a] > axis.centre(n) || is_at_axis ? 1 : 0;
    const int next = n + 2 * upward - 1;
    const bool at_wall = !axis.periodic && (next < 0 || next == axis.cells());
    octant.corner[a] = axis.faces[n + upward];
    octant.toward_corner[a] =
        std::min(1.0, (point[a] - axis.centre(n)) / (octant.corner[a] - axis.centre(n)));
    octant.neighbour = octant.neighbour.with(a, at_wall ? n : (next + axis.cells()) % axis.cells());
    octant.sides[a] = 2 * a + upward;
  }
  return octant;
}

// Nodes and cells around the corner are numbered by a bit for each axis along which they are off the centre.
HEPTAD_KERNEL bool has(int axes, int axis) { return (axes >> axis & 1) != 0; }

HEPTAD_KERNEL Index cell_at(const Octant& octant, int axes) {
  Index c = octant.cell;
  for (int a = 0; a < 3; ++a) c = has(axes, a) ? c.with(a, octant.neighbour[a]) : c;
  return c;
}

HEPTAD_KERNEL int side_toward_corner(const Octant& octant, Index c, int axis) {
  return c[axis] == octant.cell[axis] ? octant.sides[axis] : octant.sides[axis] ^ 1;
}

// Adds the sum and the count of the temperatures prescribed at a point of the cell's walls along `axes`.
HEPTAD_KERNEL void add_prescribed(const StateView& state, const Octant& octant, int cell, int axes,
                                  const Point& at, Reduction<2>& prescribed) {
  for (int a = 0; a < 3; ++a) {
    if (!has(axes, a)) continue;
    if (octant.walls[cell][a] < 0) continue;
    const Condition& condition = state.surface.conditions[octant.walls[cell][a]];
    if (condition.kind == BoundaryKind::temperature)
      prescribed.add({state.surface.sample(condition.outside, cell_at(octant, cell), at), 1});
  }
}

// A void's sample has zero conductivity.
struct Sample {
  double temperature;
  std::array<double, 3> conductivity;
};

// Extrapolates the cell's value to each of the node's walls in turn. A film acts on the value reached so far,
// so that even a corner stays between the cell's temperature and the ambient ones.
HEPTAD_KERNEL Sample sample_cell(const StateView& state, const Octant& octant, int cell, int node) {
  const Index c = cell_at(octant, cell);
  const Index stored = state.materials().stored(c);
  if (!state.materials().is_solid(stored)) return {};
  Sample sample{state.temperature[stored], {}};
  Point at = state.materials().x.centre(c);
  for (int a = 0; a < 3; ++a) {
    sample.conductivity[a] = state.materials().conductivity(c, a, state.surface.t);
    if (!has(node, a) || octant.walls[cell][a] < 0) continue;
    // The cell may be another rank's, so its wall is in no list.
    const Wall wall{c, -1, static_cast<Label>(octant.walls[cell][a]),
                    static_cast<std::uint8_t>(side_toward_corner(octant, c, a))};
    at[a] = octant.corner[a];
    const Condition& condition = state.surface.conditions[wall.boundary];
    const Exchange exchange = exchange_at(state.surface, wall);
    double heat = exchange.heat_in(state.temperature[stored]);
    if (condition.kind == BoundaryKind::convection) {
      const double outside =
          state.surface.is_nonlinear() ? exchange.outside : state.surface.sample(condition.outside, c, at);
      heat = exchange.inflow + exchange.conductance * (outside - sample.temperature);
    }
    sample.temperature += heat / state.surface.area(wall) * state.surface.resistance(wall);
  }
  return sample;
}

// Returns the sample on the near side of the face between two samples. Applied along each axis in turn, it
// weights an isotropic cell by k / (dx dy dz).
HEPTAD_KERNEL Sample between(const Sample& near, const Sample& far, double near_width, double far_width,
                             double contact, int axis) {
  const double near_weight = near.conductivity[axis] / near_width;
  const double far_weight = far.conductivity[axis] / (far_width + 2 * contact * far.conductivity[axis]);
  const double far_share = far_weight > 0 ? far_weight / (near_weight + far_weight) : 0;
  Sample face{near.temperature + (far.temperature - near.temperature) * far_share, {}};
  for (int a = 0; a < 3; ++a)
    face.conductivity[a] = near.conductivity[a] / near_width + far.conductivity[a] / far_width;
  return face;
}

HEPTAD_KERNEL double node_temperature(const StateView& state, const Octant& octant, int node) {
  const MaterialsView& materials = state.materials();
  Point at = materials.x.centre(octant.cell);
  for (int a = 0; a < 3; ++a) at[a] = has(node, a) ? octant.corner[a] : at[a];

  std::array<Sample, 8> samples{};
  Reduction<2> prescribed{};
  for (int cell = 0; cell < 8; ++cell) {
    if ((cell & ~node) != 0) continue;
    samples[cell] = sample_cell(state, octant, cell, node);
    add_prescribed(state, octant, cell, node, at, prescribed);
  }
  if (prescribed[1] > 0) return prescribed[0] / prescribed[1];

  for (int a = 0, left = node; a < 3; ++a) {
    if (!has(node, a)) continue;
    left -= 1 << a;
    for (int cell = 0; cell < 8; ++cell) {
      if ((cell & ~left) != 0) continue;
      const double contact =
          materials.contact_resistance(cell_at(octant, cell), octant.sides[a], state.surface.t);
      samples[cell] = between(samples[cell], samples[cell | 1 << a], materials.x.width(octant.cell, a),
                              materials.x.width(octant.neighbour, a), contact, a);
    }
  }
  return samples[0].temperature;
}

HEPTAD_KERNEL void interpolate(Count thread, int team_size, const Octant* octants, const FitTerm* terms,
                               StateView state, double* values) {
  const Team team = Team::of(team_size);
  const Count n = thread / team_size;
  const Octant& octant = octants[n];
  if (!state.materials().own.contains(octant.cell)) return;
  if (octant.is_in_void) {
    values[n] = std::numeric_limits<double>::quiet_NaN();
    return;
  }
  if (octant.is_fitted) {
    if (team.member == 0)
      values[n] = fitted_temperature(state, octant.cell, octant.terms, terms, overshoot_of_a_probe);
    return;
  }
  int on_faces = 0;
  for (int a = 0; a < 3; ++a) on_faces |= octant.toward_corner[a] == 1 ? 1 << a : 0;
  Reduction<2> prescribed{};
  add_prescribed(state, octant, 0, on_faces, octant.point, prescribed);
  if (prescribed[1] > 0) {
    if (team.member == 0) values[n] = prescribed[0] / prescribed[1];
    return;
  }

  double value = 0;
  for (int node = team.member; node < 8; node += team.size) {
    double weight = 1;
    for (int a = 0; a < 3; ++a)
      weight *= has(node, a) ? octant.toward_corner[a] : 1 - octant.toward_corner[a];
    if (weight != 0) value += weight * node_temperature(state, octant, node);
  }
  value = team.total(value);
  if (team.member == 0) values[n] = value;
}

// Each rank adds the terms of its own cells.
HEPTAD_KERNEL void interpolate_cubic(Count n, const CubicProbe* probes, Box own, In temperature,
                                     double* values) {
  const auto& [place, cells, weights] = probes[n];
  double sum = 0;
  for (int term = 0; term < 64; ++term) {
    const Index at{term % 4, term / 4 % 4, term / 16};
    const Index c{cells[0][at.i], cells[1][at.j], cells[2][at.k]};
    if (own.contains(c)) sum += weights[0][at.i] * weights[1][at.j] * weights[2][at.k] * temperature[c];
  }
  values[place] = sum;
}

// The axes must be uniform. A point on a held side has no cubic, since the octant gives its exact value.
std::optional<CubicProbe> cubic_at(const Problem& problem, const Point& point, int place) {
  for (const Boundary& boundary : problem.boundaries) {
    const auto touches = [&](int side) { return point[axis_of(side)] == problem.grid.plane_of(side); };
    if (boundary.has_outside() && std::ranges::any_of(boundary.sides, touches)) return std::nullopt;
  }
  constexpr std::array<double, 4> nodes{0, 1, 2, 3};
  CubicProbe probe{place, {}, {}};
  for (int a = 0; a < 3; ++a) {
    const Axis& axis = problem.grid.axes[a];
    const int count = std::min(axis.cells(), 4);
    const double position = (point[a] - axis.centre(0)) / axis.mean_width();
    const int nearest = static_cast<int>(std::floor(position)) - 1;
    const int first = axis.periodic ? nearest : std::clamp(nearest, 0, axis.cells() - count);
    for (int n = 0; n < count; ++n) {
      probe.cells[a][n] = (first + n + 2 * axis.cells()) % axis.cells();
      probe.weights[a][n] = lagrange_basis(nodes.data(), count, n, position - first)[0];
    }
  }
  return probe;
}

// The fraction is interpolated between the centres of cells of one material.
HEPTAD_KERNEL void interpolate_liquid_fraction(Count n, const Octant* octants, MaterialsView materials,
                                               double* values) {
  const Octant& octant = octants[n];
  if (!materials.own.contains(octant.cell)) return;
  Reduction<2> sums{};
  for (int cell = 0; cell < 8 && !octant.is_in_void; ++cell) {
    const Index c = cell_at(octant, cell);
    if (materials.label(c) != materials.label(octant.cell)) continue;
    double weight = 1;
    for (int a = 0; a < 3; ++a) {
      const double width = materials.x.width(octant.cell, a);
      const double beyond =
          std::max(octant.toward_corner[a], 0.0) * width / (width + materials.x.width(octant.neighbour, a));
      weight *= has(cell, a) ? beyond : 1 - beyond;
    }
    sums.add({weight * materials.material(c).melting.liquid_fraction(materials.temperature_at(c)), weight});
  }
  values[n] = sums[0] / sums[1];
}

void find_walls(const Body& body, Octant& octant) {
  for (int cell = 0; cell < 8; ++cell) {
    const Index c = cell_at(octant, cell);
    for (int a = 0; a < 3; ++a) {
      const int boundary = body.boundary_on(c, side_toward_corner(octant, c, a));
      const bool is_wall = body.is_active(c) && boundary < std::ssize(body.plan().patches);
      octant.walls[cell][a] = static_cast<std::int16_t>(is_wall ? boundary : -1);
    }
  }
}

// An octant gives the exact value on a wall, and knows of a cylinder's axis.
bool touches_a_wall(const State& state, const Octant& octant) {
  std::vector<Facet> facets;
  state.body().facets_of(octant.cell, facets);
  return octant.toward_corner[0] < 0 ||
         std::ranges::any_of(
             facets, [&](const Facet& facet) { return is_wall(facet, state.materials.problem()); });
}

HEPTAD_KERNEL void read_wall(Count n, StateView state, WallValues* values) {
  const Wall& wall = state.surface.wall(n);
  const double area = state.surface.area(wall);
  values[n] = {state.surface.is_surface(wall) ? area : 0, state.on_wall(static_cast<int>(n)),
               area * state.flux(static_cast<int>(n))};
}

bool needs_fit(const State& state, const ProbeFit& fit, const Octant& octant) {
  for (int corner = 0; corner < 8; ++corner) {
    if (state.body().is_cut(cell_at(octant, corner))) return true;
  }
  return !touches_a_wall(state, octant) && fit.is_smooth_around(octant.cell);
}

std::vector<CubicProbe> cubics_for(const Problem& problem, std::span<const Octant> octants) {
  std::vector<CubicProbe> cubics;
  for (int n = 0; n < std::ssize(octants) && problem.solver.order == 4; ++n) {
    if (const auto cubic = cubic_at(problem, octants[n].point, n)) cubics.push_back(*cubic);
  }
  return cubics;
}

[[noreturn]] void refuse_in_void(const ResultRequest& request, std::size_t point) {
  request.location.refuse((request.is_list ? "point " + std::to_string(point + 1) : "the point") +
                          " lies within a region that is a boundary, where nothing is solved; expected a "
                          "point in the solid or on its surface");
}

}  // namespace

std::vector<WallValues> values_on_walls(Context& context, const State& state) {
  if (state.materials.wall_count() == 0) return {};
  Buffer<WallValues> values(context, state.materials.wall_count());
  for_each<read_wall>(context, values.size(), StateView(state), values.data());
  return values.to_host();
}

Probes::Probes(Context& context, const State& state, const Requests& requests) : state_(&state) {
  const Grid& grid = state.geometry.grid();
  const Body& body = state.body();
  std::optional<ProbeFit> fit;
  if (body.is_cut_anywhere()) fit.emplace(body, state.materials.problem(), state.materials.network());
  std::vector<Octant> octants;
  std::vector<FitTerm> terms;
  for (const ResultRequest* request : requests) {
    for (std::size_t n = 0; n < request->points.size(); ++n) {
      const Point& point = request->points[n];
      const std::optional<Index> cell = state.geometry.cell_near(
          point, [&](Index c) { return fit ? fit->reaches(c, point) : body.is_active(c); }, fit ? 0.1 : 0);
      if (!cell && !request->is_line) refuse_in_void(*request, n);
      Octant& octant =
          octants.emplace_back(octant_of(grid, cell.value_or(grid.cells_around(point).front()), point));
      octant.is_in_void = !cell;
      if (!cell || !state.geometry.box().contains(*cell)) continue;
      octant.is_fitted = fit && needs_fit(state, *fit, octant);
      if (!octant.is_fitted) find_walls(body, octant);
      octant.terms.first = static_cast<int>(terms.size());
      if (octant.is_fitted) fit->add_terms(*cell, point, terms);
      octant.terms.count = static_cast<int>(terms.size()) - octant.terms.first;
    }
  }
  if (!octants.empty()) octants_ = Buffer<Octant>(context, octants);
  if (!terms.empty()) terms_ = Buffer<FitTerm>(context, terms);
  const std::vector<CubicProbe> cubics = cubics_for(state.materials.problem(), octants);
  if (!cubics.empty()) cubics_ = Buffer<CubicProbe>(context, cubics);
}

void Probes::sample(Context& context, double* values) const {
  // One GPU thread would take as long over a probe as a small grid takes over a step.
  const int team_size = context.on_gpu() ? 8 : 1;
  for_each<interpolate>(context, team_size * octants_.size(), team_size, octants_.data(), terms_.data(),
                        StateView(*state_), values);
  for_each<interpolate_cubic>(context, cubics_.size(), cubics_.data(), state_->geometry.box(),
                              state_->temperature.in(), values);
}

void Probes::sample_liquid_fraction(Context& context, double* values) const {
  for_each<interpolate_liquid_fraction>(context, octants_.size(), octants_.data(), state_->materials.in(),
                                        values);
}

}  // namespace heptad::conduction
