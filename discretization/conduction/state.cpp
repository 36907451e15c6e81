#include "discretization/conduction/state.hpp"

#include <fmt/format.h>

#include "discretization/conduction/flows.hpp"
#include "discretization/geometry/clusters.hpp"
#include "solvers/runtime/reduce.hpp"

namespace heptad::conduction {
namespace {

HEPTAD_KERNEL Sum times_volume(Index c, MaterialsView materials, In temperature) {
  return {temperature[c] * materials.volume(c)};
}

HEPTAD_KERNEL Reduction<0, 2> extremes(Index c, MaterialsView materials, In temperature) {
  return materials.is_solid(c) ? Reduction<0, 2>{-temperature[c], temperature[c]} : Reduction<0, 2>::empty();
}

HEPTAD_KERNEL void raise(Index c, MaterialsView materials, double amount, Out temperature) {
  temperature[c] += materials.is_solid(c) ? amount : 0.0;
}

HEPTAD_KERNEL void set_typical(Index c, MaterialsView materials, Out temperature) {
  if (materials.is_solid(c)) temperature[c] = materials.material(c).typical_temperature;
}

HEPTAD_KERNEL void set_liquid_fraction(Index c, MaterialsView materials, Out fractions) {
  fractions[c] = materials.is_solid(c) ? materials.liquid_fraction(c) : std::nan("");
}

HEPTAD_KERNEL Reduction<2> totals_of(Index c, MaterialsView materials, In values) {
  return {values[c] * materials.volume(c), std::max(values[c], 0.0) * materials.volume(c)};
}

HEPTAD_KERNEL void clip(Index c, double scale, Out values) { values[c] = scale * std::max(values[c], 0.0); }

HEPTAD_KERNEL void continue_solid(Index c, MaterialsView materials, In before, Out temperature) {
  const CutCell* const cut = materials.network.find(c);
  if (cut == nullptr || cut->holds_centre || before[c] != 0) return;
  Reduction<2> known{};
  for (int side = 0; side < side_count; ++side) {
    const double value = before[materials.stored(materials.beyond(c, side))];
    if (value != 0) known.add({cut->faces[side].area * value, cut->faces[side].area});
  }
  if (known[1] > 0) temperature[c] = known[0] / known[1];
}

void require_steady_state(const Problem& problem, const State& state) {
  // Formulas that cancel exactly still leave the error of quadrature, and curved shapes that of their facets.
  constexpr double balanced_to_sampling = 1e-2;
  const bool sampled = state.sources.varies_in_space() || state.walls.inflow_varies_in_space() ||
                       state.body().is_cut_anywhere();
  const auto [net, gross] = state.supply();
  if (!state.is_pure_neumann() ||
      std::fabs(net) <= (sampled ? balanced_to_sampling : balanced_to_rounding) * gross)
    return;
  problem.boundaries_location.refuse(fmt::format(
      "there is no steady state: nothing fixes the level of '{}', and the inputs leave an imbalance of "
      "{:g}; add a boundary that holds it or exchanges with an ambient value, balance the inputs, or give "
      "`time`",
      problem.field, net));
}

struct Cells {
  std::vector<double> conductance;  // from each cell to whatever fixes the level
  std::vector<double> input;
};

Cells cells_of(Context& context, State& state) {
  Field<> conductance(context, state.geometry.box());
  Field<> input(context, state.geometry.box());
  const std::size_t bytes = input.layout().size() * sizeof(double);
  if (state.sources.heat()) context.copy(input.data(), state.sources.heat().data(), bytes);
  add_wall_conductance(context, {state, state.walls_now}, all_axes, conductance.out());
  add_wall_heat(context, state, state.walls_now, all_axes, 1, {}, input.out());
  add_reaction_loss(context, state, conductance.out());
  return {conductance.to_host(), input.to_host()};
}

// Voids may divide a solid into components. Each has a steady state only if something fixes its level or its
// inputs cancel. This refuses a component without one, and returns a warning if a level is arbitrary.
std::optional<std::string> check_components(Context& context, const Problem& problem, State& state) {
  const Cells cells = cells_of(context, state);
  const auto terms = [&](Index c) {
    const Count n = state.geometry.box().number(c);
    return Reduction<3>{cells.conductance[n], cells.input[n], std::fabs(cells.input[n])};
  };
  const std::vector<ConnectedPart> parts = connected_parts(
      context.comm(), state.geometry.partition(), [&](Index c) { return state.body().is_active(c); }, terms);

  std::optional<std::string> warning;
  for (const auto& [first, sums] : parts) {
    const auto [conductance, net, gross] = sums.value;
    const bool is_balanced = std::fabs(net) <= balanced_to_rounding * gross;
    if (parts.size() == 1 || conductance > 0 || (is_balanced && warning)) continue;
    const std::string fault = fmt::format(
        "voids cut off the part at {}, and nothing fixes the level of '{}' there",
        locate(context, state.geometry, {{first, first + Index{1, 1, 1}}}).value_or(""), problem.field);
    if (!is_balanced) {
      problem.regions_location.refuse(fmt::format(
          "there is no steady state: {}, where the inputs leave an imbalance of {:g}", fault, net));
    }
    warning = problem.regions_location.describe(fault + ", so it is arbitrary");
  }
  return warning;
}

// A transient problem must give an initial value everywhere in the solid. Voids and unset steady cells get 0.
// A cut cell starts with the heat that its shares hold.
void set_initial_temperature(Context& context, const Problem& problem, const RegionCells& starts,
                             State& state) {
  const auto formula_of = [&](Label region) -> const std::optional<Formula>& {
    return region == no_label ? problem.initial : problem.regions[region - 1].initial;
  };
  const auto refuse = [&](const std::string& place) {
    problem.initial_location.refuse("the cell at " + place + " has no initial " + problem.field +
                                    "; give `initial` for the whole case, or in a region that holds it");
  };
  for (Label region = no_label; region < starts.of_the_rest(); ++region) {
    if (const std::optional<Formula>& formula = formula_of(region))
      sample(context, state.geometry, starts.whole_cells_of(region), *formula, Allowed::finite,
             state.temperature.out());
  }
  if (problem.scheme && !problem.initial) {
    if (const auto place = locate(context, state.geometry, starts.whole_cells_of(no_label))) refuse(*place);
  }
  std::vector<std::pair<Index, double>> values;
  for (const auto& [c, range] : starts.cut_cells()) {
    Reduction<2> held{};
    std::optional<Point> unset;
    for (const Share& share : std::span(starts.shares()).subspan(range.first, range.count)) {
      const Material& material = problem.materials[share.material - 1];
      const double capacity = material.density(share.centroid, 0, &material.typical_temperature) *
                              material.specific_heat(share.centroid, 0, &material.typical_temperature) *
                              share.volume;
      if (const std::optional<Formula>& formula = formula_of(share.region)) {
        held.add(
            {capacity * checked_value(problem.grid, *formula, Allowed::finite, share.centroid, 0), capacity});
      } else if (share.volume > 1e-3 * state.geometry.on_host().volume(c)) {
        unset = share.centroid;
      }
    }
    if (problem.scheme && unset) refuse(problem.grid.describe(*unset));
    if (held[1] > 0) values.emplace_back(c, held[0] / held[1]);
  }
  scatter(context, values, state.temperature.out());
}

// A region without volume still has an effect if a later one sets the same constant there.
void measure_regions(const std::vector<Region>& regions, const RegionCells& starts, State& state) {
  const Body& body = state.body();
  const std::array properties{std::pair(heating_of(regions), &state.sources.cells()),
                              std::pair(values_of(regions, &Region::supply), &state.reactions.suppliers()),
                              std::pair(values_of(regions, &Region::uptake), &state.reactions.takers()),
                              std::pair(values_of(regions, &Region::initial), &starts)};
  const auto are_equal = [](const Formula* a, const Formula* b) {
    return a != nullptr && b != nullptr && a->is_constant() && b->is_constant() && (*a)() == (*b)();
  };
  const auto repeats = [&](std::size_t later, std::size_t n) {
    const auto sets_the_same = [&](const auto& property) {
      return are_equal(property.first[later], property.first[n]) &&
             are_equal(&regions[later].saturation, &regions[n].saturation);
    };
    const Label label = body.plan().labels[n];
    return meet(body.shapes()[later].reach, body.shapes()[n].reach) &&
           ((label != no_label && body.plan().labels[later] == label) ||
            std::ranges::any_of(properties, sets_the_same));
  };
  for (std::size_t n = 0; n < regions.size(); ++n) {
    double& volume = state.region_volumes[label_of(n)] = body.volume_of(label_of(n));
    for (const auto& [values, cells] : properties)
      volume = volume > 0 ? volume : cells->volume_of(label_of(n));
    // A void of another species is checked when that species is set up.
    bool has_effect = volume > 0 || regions[n].boundary == no_boundary;
    for (std::size_t later = n + 1; later < regions.size() && !has_effect; ++later)
      has_effect = repeats(later, n);
    if (!has_effect) regions[n].refuse_as_overwritten();
  }
}

}  // namespace

State::State(Context& context, const Problem& problem)
    : geometry(context, problem.grid),
      temperature(context, geometry.box()),
      materials(context, geometry, problem, temperature.in()),
      walls(context, materials, problem),
      sources(context, body(), problem),
      reactions(context, materials, problem),
      nonlinear_sources(context, materials, problem),
      region_volumes(problem.regions.size() + 1),
      fractions(problem.melts() ? Field<>(context, geometry.box()) : Field<>()),
      walls_now(walls.make_faces(context)),
      warnings(materials.warnings()) {
  const RegionCells starts(context, body(), values_of(problem.regions, &Region::initial));
  if (context.is_dry_run()) return;
  if (materials.in().temperature.data != nullptr)
    for_each<set_typical>(context, geometry.box(), materials.in(), temperature.out());
  set_initial_temperature(context, problem, starts, *this);
  measure_regions(problem.regions, starts, *this);
  share_temperature(context);
  walls.linearise(context, walls_now);
  if (problem.scheme || problem.has_nonlinear_loads()) return;
  require_steady_state(problem, *this);
  if (auto warning = problem.has_voids() ? check_components(context, problem, *this) : std::nullopt)
    warnings.push_back(std::move(*warning));
}

double State::mean_temperature(Context& context) const {
  return reduce<times_volume>(context, geometry.box(), materials.in(), temperature.in())[0] /
         body().solid_volume();
}

Interval State::temperature_range(Context& context) const {
  const auto found = reduce<extremes>(context, geometry.box(), materials.in(), temperature.in());
  return {-found[0], found[1]};
}

std::vector<double> State::liquid_fractions(Context& context) const {
  for_each<set_liquid_fraction>(context, geometry.box(), materials.in(), fractions.out());
  return fractions.to_host();
}

void State::continue_into_cut_cells(Context& context) {
  if (!body().has_voids() || !body().is_cut_anywhere()) return;
  Field<> before(context, geometry.box());
  for (int layer = 0; layer < 4; ++layer) {
    context.copy(before.data(), temperature.data(), before.layout().size() * sizeof(double));
    for_each<continue_solid>(context, geometry.box(), materials.in(), before.in(), temperature.out());
    share_temperature(context);
  }
}

void State::clip_negative_values(Context& context) {
  const auto [all, positive] =
      reduce<totals_of>(context, geometry.box(), materials.in(), temperature.in()).value;
  for_each<clip>(context, geometry.box(), all > 0 ? all / positive : 0.0, temperature.out());
  share_temperature(context);
}

void State::raise_temperature(Context& context, double amount) {
  for_each<raise>(context, geometry.box(), materials.in(), amount, temperature.out());
  share_temperature(context);
}

}  // namespace heptad::conduction
