#include "discretization/conduction/input.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "discretization/conduction/nonlinear_input.hpp"

namespace heptad::conduction {

using namespace input;

namespace {

std::optional<Formula> optional_formula(const Value& record, std::string_view key) {
  const Value* const value = record.find(key);
  return value != nullptr ? std::optional(value->formula) : std::nullopt;
}

// A power is a total, so it cannot vary in space. Sampled cell by cell, such a formula would give its mean.
void require_uniform_power(const Value& entry, std::string_view instead) {
  const Value* const power = entry.find("power");
  if (power == nullptr || !power->formula.with_fields_at(0).varies_in_space()) return;
  power->location.refuse(
      fmt::format("the value varies with position, but a power is a total; expected a number or a formula of "
                  "t, with a `profile` to spread it, or else {}",
                  instead));
}

void read_convection(const Value& convection, Boundary& boundary) {
  const Value* const resistance = convection.find("resistance");
  const Formula& h = resistance != nullptr
                         ? resistance->formula
                         : convection[convection.name == "transfer" ? "coefficient" : "h"].formula;
  const bool has_no_resistance = resistance != nullptr && h.is_constant() && h() == 0;
  boundary.kind = has_no_resistance ? BoundaryKind::temperature : BoundaryKind::convection;
  boundary.value = convection["ambient"].formula;
  boundary.h = h;
  boundary.h_is_resistance = resistance != nullptr;
  if (resistance == nullptr || !boundary.has_shaped_film()) return;
  // The parts of a wall conduct in parallel, so it is 1 / resistance that must be averaged.
  boundary.h =
      Formula::of(Operation::divide, {{1, h.location()}, Formula::of(Operation::add, {h, least_resistance})});
  boundary.h_is_resistance = false;
}

// A film may have a flux or a power beside it.
void require_a_condition(const Value& root, const Value& entry) {
  const bool is_heat = root["model"].text != "diffusion";
  const Words keys = is_heat ? Words{"temperature", "flux", "power", "convection", "radiation"}
                             : Words{"concentration", "flux", "transfer"};
  if (root["model"].text != "flow" &&
      std::ranges::none_of(keys, [&](std::string_view key) { return entry.find(key) != nullptr; }))
    entry.location.refuse("a key is missing; expected " + listing(keys));
  const auto films = keys.end() - (is_heat ? 2 : 1);
  require_at_most_one(entry, {keys.begin(), films});
  for (auto film = films; film != keys.end(); ++film) require_at_most_one(entry, {keys.front(), *film});
}

// A boundary on an axis that the grid leaves out still needs the conductivity along that axis.
void check_no_side_lacks_a_component(const Value& conductivity, const Problem& problem) {
  for (const Boundary& boundary : problem.boundaries) {
    for (const int side : boundary.sides) {
      if (problem.grid.axes[axis_of(side)].given) continue;
      conductivity.location.refuse(fmt::format(
          "found no component along {}, which the boundary {} on {} needs; expected [kx, ky, kz]",
          problem.grid.names()[axis_of(side)], excerpt(boundary.name), problem.grid.side_name(side)));
    }
  }
}

Material read_material(const Value& entry, const Problem& problem, bool needs_capacity) {
  const auto for_capacity = [&](std::string_view key) {
    if (const Value* value = entry.find(key)) return value->formula;
    const SourceLocation location{entry.location.place, path_to(entry.location.key, key)};
    if (needs_capacity)
      location.refuse("the key is missing; a transient case needs density and specific_heat");
    return Formula(1, location);
  };
  return {entry.name, read_conductivity(entry["conductivity"], problem), for_capacity("density"),
          for_capacity("specific_heat"), read_melting(entry)};
}

Contact read_contact(const Value& root, const Value& entry, const std::vector<Contact>& before) {
  const Value& between = entry["between"];
  std::array pair{material_named(root, between.items[0]), material_named(root, between.items[1])};
  std::ranges::sort(pair);
  if (pair[0] == pair[1])
    between.location.refuse(
        "found one material twice; expected two, so give the second solid a material of its own");
  if (std::ranges::count(before, pair, &Contact::materials) > 0)
    between.location.refuse("these materials already have a contact; expected each pair once");
  return {pair, entry["resistance"].formula, entry.location};
}

}  // namespace

Type material_type() {
  return record(
      "material",
      {
          required("conductivity", one_or_list(thermal_formula(positive)),
                   "A list is orthotropic: `[kx, ky, kz]`, or one for each axis of the grid."),
          optional("density", thermal_formula(positive), "Mass per volume. A transient case needs it."),
          optional("specific_heat", thermal_formula(positive),
                   "Heat per mass and degree. A transient case needs it."),
          optional("melting", melting_type(), "Latent heat, which adds the field `liquid_fraction`."),
      });
}

Key profile_key() {
  return optional("profile", formula(not_negative),
                  "The weight by which the power is spread; by default, evenly.")
      .beside({"power"});
}

Type convection_type() {
  return record("convection",
                {
                    alternative("h", thermal_formula(not_negative), "The heat transfer coefficient."),
                    alternative("resistance", thermal_formula(not_negative),
                                "The surface resistance 1/h. At 0 the surface has the ambient temperature."),
                    required("ambient", formula(), "The temperature of the surroundings."),
                });
}

Type contact_type() {
  return record("contact", {
                               required("between", list(name(), {2, 2}), "The names of the two materials."),
                               required("resistance", thermal_formula(not_negative),
                                        "The jump of temperature across the contact, per unit of heat flux."),
                           });
}

Type time_type(std::string_view title, Words schemes) {
  schemes.insert(schemes.begin(), "auto");
  return record(
      title,
      {
          required("end", number(positive), "The time at which the run ends; it starts at 0."),
          defaulted(
              "tolerance", number({1e-9, 0.1}), fmt::format("{}", default_tolerance),
              "The error that chosen steps aim at over the whole run, as a share of the field's range."),
          optional("step", number(positive),
                   "The longest step, and the time between rows of the history. With a named `scheme`, every "
                   "step."),
          defaulted("scheme", choice(std::move(schemes)), "auto",
                    "`auto` is TR-BDF2. Steps are chosen by their error, unless a scheme is named beside a "
                    "`step`."),
          defaulted("damped_steps", whole_number({0, std::numeric_limits<int>::max()}),
                    std::to_string(Problem().damped_steps),
                    "How many fixed steps of `crank_nicolson` or `adi` are damped, at the start and after a "
                    "sudden change."),
      });
}

Type solver_type() {
  std::vector<Key> keys = stencil_solver_keys();
  keys.push_back(defaulted("lines", choice(words_of(line_method_names)), "auto",
                           "How a split scheme solves its tridiagonal lines."));
  keys.push_back(defaulted("order", choice({"2", "4"}), "2",
                           "The order in space. 4 is the compact scheme, for a steady box of one material."));
  return record("heat-solver", keys);
}

Key boundary_key() {
  return optional("boundary", name(), "Measures over this boundary, by area, instead of over the volume.")
      .beside({"minimum", "maximum", "mean"});
}

Key material_key() {
  return optional("material", name(), "Measures within this material only.")
      .beside({"minimum", "maximum", "mean", "integral"});
}

Key area_key() { return alternative("area", name(), "The area of this boundary."); }

Boundary read_boundary(const Value& root, const Value& entry, const Grid& grid) {
  require_uniform_power(entry, "`flux`, which is per area");
  require_a_condition(root, entry);
  Boundary boundary{read_patch(root, entry, grid), entry.name};
  boundary.h = {0, entry.location};
  for (const char* key : {"convection", "transfer"}) {
    if (const Value* film = entry.find(key)) read_convection(*film, boundary);
  }
  if (const Value* radiation = entry.find("radiation")) read_radiation(*radiation, boundary);
  for (const auto& [key, kind] : {std::pair{"temperature", BoundaryKind::temperature},
                                  {"concentration", BoundaryKind::temperature},
                                  {"flux", BoundaryKind::flux},
                                  {"power", BoundaryKind::power}}) {
    const Value* const value = entry.find(key);
    if (value == nullptr) continue;
    if (boundary.kind == BoundaryKind::convection) {
      boundary.added = value->formula;
      boundary.added_is_power = kind == BoundaryKind::power;
    } else if (boundary.has_outside()) {
      value->location.refuse(
          "a surface without resistance has the ambient value, so this would have no effect; leave one of "
          "them out");
    } else {
      boundary.kind = kind;
      boundary.value = value->formula;
    }
  }
  boundary.profile = optional_formula(entry, "profile");
  split_input(boundary);
  return boundary;
}

Region read_region(const Value& entry, const Grid& grid, const DataSource& data) {
  Region region{read_region_shape(entry, grid, data)};
  region.profile = optional_formula(entry, "profile");
  region.initial = optional_formula(entry, "initial");
  region.source = optional_formula(entry, "source");
  region.power = optional_formula(entry, "power");
  region.supply = optional_formula(entry, "supply");
  region.saturation = optional_formula(entry, "saturation").value_or(0);
  region.uptake = optional_formula(entry, "uptake");
  require_at_most_one(entry, {"source", "power"});
  require_uniform_power(entry, "`source`, which is per volume");
  split_heating(region);

  Words set{"boundary", "material", "initial", "source", "power", "supply", "uptake"};
  std::erase_if(set, [&](std::string_view key) { return entry.find(key) == nullptr; });
  if (set.empty())
    entry.location.refuse(
        "the region sets nothing; expected a value for its cells, such as initial or source, or a boundary");
  if (set.size() > 1 && set.front() == "boundary") {
    entry.location.refuse(fmt::format(
        "found {} together; the cells of a boundary are not solved for, so they take nothing else",
        listing(set, "and")));
  }
  return region;
}

void read_numerics(const Value& root, Problem& problem) {
  if (const Value* time = root.find("time")) {
    const int named = (*time)["scheme"].whole_number() - 1;
    const double tolerance = (*time)["tolerance"].number();
    problem.scheme = named < 0 ? Scheme::tr_bdf2 : static_cast<Scheme>(named);
    if (named < 0 || time->find("step") == nullptr) problem.tolerance = tolerance;
    problem.ignores_tolerance = !problem.tolerance && tolerance != default_tolerance;
    problem.damped_steps = (*time)["damped_steps"].whole_number();
  }
  for (int a = 0; a < 3; ++a)
    problem.is_fitted[a] = root["grid"].find("fit") != nullptr && root["grid"].find(axis_names[a]) == nullptr;
  const Value& solver = root["solver"];
  problem.solver = read_solver_options(solver);
  problem.solver.order = std::stoi(solver["order"].text);
  problem.order_location = solver["order"].location;
  problem.stopping = read_stopping_rule(solver);
  problem.lines = solver["lines"].choice<LineMethod>();
  problem.reports_wall_flows = std::ranges::any_of(root["results"].items, [](const Value& result) {
    return result.find("heat_flow") != nullptr || result.find("flow") != nullptr;
  });
  problem.solver_location = solver["method"].location;
  problem.boundaries_location = root["boundaries"].location;
  problem.regions_location = root["regions"].location;
}

std::array<Formula, 3> read_conductivity(const Value& conductivity, const Problem& problem) {
  const auto k = conductivity.each();
  if (k.size() == 3) return {k[0].formula, k[1].formula, k[2].formula};
  std::array components{k[0].formula, k[0].formula, k[0].formula};
  if (conductivity.shape != Shape::list) return components;

  const std::vector<int> axes = given_axes(problem.grid);
  if (k.size() != axes.size()) {
    conductivity.location.refuse(fmt::format(
        "found a list of {}; expected a single value, [kx, ky, kz], or one for each axis of the grid",
        k.size()));
  }
  check_no_side_lacks_a_component(conductivity, problem);
  for (std::size_t n = 0; n < axes.size(); ++n) components[axes[n]] = k[n].formula;
  return components;
}

void read_solids(const Value& root, const DataSource& data, Problem& problem) {
  const Value& materials = root["materials"];
  for (const Value& entry : root["regions"].items) {
    Region& region = problem.regions.emplace_back(read_region(entry, problem.grid, data));
    if (const Value* material = entry.find("material")) region.material = material_named(root, *material);
    if (const Value* boundary = entry.find("boundary"))
      region.boundary = boundary->index_in(root["boundaries"]);
  }
  for (const Value& entry : root["boundaries"].items)
    problem.boundaries.push_back(read_boundary(root, entry, problem.grid));
  const Value* const time = root.find("time");
  for (const Value& entry : materials.items)
    problem.materials.push_back(
        read_material(entry, problem, time != nullptr && time->find("end") != nullptr));
  for (const Value& entry : root["contacts"].items)
    problem.contacts.push_back(read_contact(root, entry, problem.contacts));
}

// A cut cell has one temperature, which cannot serve both sides of a contact, a thin layer or a fluid's film.
std::vector<double> edges_of_layers(const Value& root, const Grid& grid, int a) {
  const bool has_fluid = root.find("fluid") != nullptr;
  if (root["materials"].items.size() < (has_fluid ? 1 : 2)) return {};
  const Axis& axis = grid.axes[a];
  std::vector<double> edges{axis.faces.front(), axis.faces.back()};
  for (const Value& region : root["regions"].items) {
    const Value* const range = region.find("material") != nullptr ? region.find(grid.names()[a]) : nullptr;
    for (const Value& end : range != nullptr ? std::span(range->items) : std::span<const Value>())
      edges.push_back(std::clamp(end.number(), edges[0], edges[1]));
  }
  std::ranges::sort(edges);
  const auto is_within = [&](double cells) {
    return [&, cells](double from, double to) { return to - from < cells * axis.width(axis.cell_at(from)); };
  };
  edges.erase(std::ranges::unique(edges, is_within(1e-4)).begin(), edges.end());
  const bool has_thin_layer = std::ranges::adjacent_find(edges, is_within(2)) != edges.end();
  return has_fluid || has_thin_layer || !root["contacts"].items.empty() ? edges : std::vector<double>();
}

void read_initial(const Value& record, Problem& problem) {
  problem.initial = optional_formula(record, "initial");
  problem.initial_location =
      problem.initial ? problem.initial->location()
                      : SourceLocation{record.location.place, path_to(record.location.key, "initial")};
  if (problem.scheme && !problem.gives_initial()) {
    problem.initial_location.refuse(
        "the key is missing; a transient case needs an initial value, here or in its regions");
  }
}

}  // namespace heptad::conduction
