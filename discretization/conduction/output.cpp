#include "discretization/conduction/output.hpp"

#include <map>

#include "discretization/conduction/probe.hpp"
#include "solvers/runtime/domain.hpp"

namespace heptad::conduction {
namespace {

constexpr double no_value = std::numeric_limits<double>::quiet_NaN();

void show_surfaces(Context& context, const State& state, std::vector<double>& temperature) {
  const Network& network = state.materials.network();
  const std::vector<WallValues> values = values_on_walls(context, state);
  const Box& own = state.geometry.box();
  std::vector<bool> is_outside(own.size());
  for (const auto& [c, position] : network.positions)
    is_outside[own.number(c)] = !network.cells[position - 1].holds_node;
  for (const auto& [c, walls] : network.wall_cells) {
    Reduction<2> sum{};
    for (int n = walls.first; n < walls.end() && is_outside[own.number(c)]; ++n)
      sum.add({values[n].area * values[n].temperature, values[n].area});
    if (sum[1] > 0) temperature[own.number(c)] = sum[0] / sum[1];
  }
}

// The flow through an edge wall belongs to the patch in the next cell, which another rank may own. Returns
// those flows by the number of that cell in the grid, and by the boundary.
std::map<std::pair<Count, int>, double> flows_at_edges(Context& context, const State& state,
                                                       const std::vector<WallValues>& on_walls) {
  struct Flow {
    Count cell;
    int boundary;
    double heat;
  };
  const Network& network = state.materials.network();
  std::vector<Flow> own;
  for (std::size_t n = 0; n < on_walls.size(); ++n) {
    const Wall& wall = network.walls[n];
    if (wall.cut < 0 || network.cut_walls[wall.cut].kind != WallKind::edge) continue;
    const Index patch = *state.body().neighbour(wall.cell, network.cut_walls[wall.cut].toward);
    own.push_back({state.geometry.grid().box().number(patch), wall.boundary, on_walls[n].flow});
  }
  std::map<std::pair<Count, int>, double> flows;
  for (const auto& [cell, boundary, heat] : context.comm().allgatherv(own)) flows[{cell, boundary}] += heat;
  return flows;
}

double area_in(std::span<const Facet> facets, int boundary) {
  double area = 0;
  for (const Facet& facet : facets) area += facet.boundary == boundary ? facet.area : 0;
  return area;
}

}  // namespace

NamedField solved_field_of(Context& context, const State& state) {
  const Problem& problem = state.materials.problem();
  NamedField field{problem.field, state.temperature.to_host()};
  if (!problem.has_voids()) return field;

  const std::vector<Label> labels = state.body().labels().to_host();
  const Box& own = state.geometry.box();
  const Metric x = state.geometry.on_host();
#pragma omp parallel for schedule(static) if (own.size() >= domain::threaded_size)
  for (unsigned n = 0; n < labels.size(); ++n) {
    if (is_solid(labels[n])) continue;
    const std::size_t boundary = boundary_of(labels[n]);
    field.values[n] = boundary < problem.boundaries.size() && problem.boundaries[boundary].has_outside()
                          ? problem.boundaries[boundary].value(x.centre(own.cell(n)), state.walls_now.time)
                          : no_value;
  }
  if (!state.materials.network().cut_walls.empty()) show_surfaces(context, state, field.values);
  return field;
}

std::vector<NamedField> solved_fields_of(Context& context, const State& state) {
  std::vector<NamedField> fields;
  fields.push_back(solved_field_of(context, state));
  if (state.materials.problem().melts())
    fields.push_back({"liquid_fraction", state.liquid_fractions(context)});
  return fields;
}

std::vector<NamedField> shape_fields_of(const State& state) {
  const Problem& problem = state.materials.problem();
  std::vector<NamedField> fields;
  if (!problem.shows_materials()) return fields;

  const std::vector<Label> labels = state.body().labels().to_host();
  const auto add = [&](const char* name, auto value_of) {
    fields.push_back({name, host_vector<double>(labels.size())});
    std::ranges::transform(labels, fields.back().values.begin(), value_of);
  };
  add("material", [](Label label) { return is_solid(label) ? without_cut_bit(label) - 1 : -1; });
  if (!problem.has_voids()) return fields;

  add("solid_fraction", [](Label label) { return is_solid(label) ? 1 : 0; });
  const Network& network = state.materials.network();
  const Metric x = state.geometry.on_host();
  for (const auto& [c, position] : network.positions) {
    fields.back().values[state.geometry.box().number(c)] =
        std::min(network.cells[position - 1].volume / x.volume(c), 1.0);
  }
  return fields;
}

SurfaceMesh surface_of(Context& context, const State& state) {
  const Problem& problem = state.materials.problem();
  const Network& network = state.materials.network();
  const std::vector<WallValues> on_walls = values_on_walls(context, state);
  const std::vector<double> in_cells = state.temperature.to_host();
  const auto at_edges = flows_at_edges(context, state, on_walls);
  SurfaceMesh mesh;
  mesh.fields = {{"boundary", {}},
                 {problem.field, {}},
                 {problem.is_species ? problem.field + "_flux" : "heat_flux", {}}};
  for (const Boundary& boundary : problem.boundaries) mesh.boundary_names.push_back(boundary.name);
  for (const Material& material : problem.materials)
    mesh.material_names.push_back(problem.is_species ? "medium" : material.name);
  const Box& own = state.geometry.box();
  auto cell = network.wall_cells.begin();
  state.body().visit_facets([&](std::span<const Facet> facets) {
    const Count place = own.number(facets.front().cell);
    while (cell != network.wall_cells.end() && own.number(cell->cell) < place) ++cell;
    for (int wall = cell == network.wall_cells.end() ? 0 : cell->walls.first; const Facet& facet : facets) {
      const WallValues values =
          is_wall(facet, problem) ? on_walls[wall++] : WallValues{facet.area, in_cells[place], 0};
      const std::vector<Point> outline = state.body().outline_of(facet);
      if (outline.size() < 3) continue;
      mesh.corners.insert(mesh.corners.end(), outline.begin(), outline.end());
      mesh.corner_counts.push_back(static_cast<int>(outline.size()));
      mesh.cells.push_back(facet.cell);
      mesh.fields[0].values.push_back(facet.boundary < std::ssize(problem.boundaries) ? facet.boundary : -1);
      mesh.fields[1].values.push_back(values.temperature);
      const auto edge = at_edges.find({state.geometry.grid().box().number(facet.cell), facet.boundary});
      mesh.fields[2].values.push_back(
          values.flow / values.area +
          (edge != at_edges.end() ? edge->second / area_in(facets, facet.boundary) : 0));
    }
  });
  return mesh;
}

Balance balance_of(Context& context, State& state, double t) {
  const Problem& problem = state.materials.problem();
  const std::vector<WallValues> values = values_on_walls(context, state);
  std::vector<double> flows(problem.boundaries.size() + 1);
  for (std::size_t n = 0; n < values.size(); ++n)
    flows[state.materials.network().walls[n].boundary] += values[n].flow;
  context.comm().allreduce_sum(flows);
  Balance balance;
  for (std::size_t n = 0; n < flows.size(); ++n)
    balance.boundaries.push_back({n < problem.boundaries.size() ? problem.boundaries[n].name : "",
                                  problem.field, state.body().area_of(n), flows[n]});

  if (state.sources.varies_in_time()) state.sources.evaluate(context, Period::at(t * (1 - time_rounding)));
  std::vector<double> powers = state.sources.powers(context);
  powers.resize(problem.regions.size() + 1);
  state.nonlinear_sources.add_powers(context, t * (1 - time_rounding), state.temperature.in(), powers);
  for (std::size_t n = 0; n < problem.regions.size(); ++n) {
    const Region& region = problem.regions[n];
    if (region.boundary == no_boundary) continue;
    balance.regions.push_back(
        {region.location.key, problem.field, state.region_volumes[label_of(n)], powers[label_of(n)]});
  }
  return balance;
}

}  // namespace heptad::conduction
