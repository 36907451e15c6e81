#include <fmt/format.h>

#include <algorithm>

#include "discretization/conduction/input.hpp"
#include "discretization/conduction/nonlinear_input.hpp"
#include "discretization/models/flow/keys.hpp"
#include "discretization/models/flow/model.hpp"

namespace heptad::flow {
namespace {

using namespace input;

Vector read_vector(const Value& record, std::string_view key, const Grid& grid) {
  Vector vector;
  const Value* const given = record.find(key);
  if (given == nullptr) return vector;
  const std::vector<int> axes = given_axes(grid);
  const std::span<const Value> components = given->each();
  if (components.size() == axes.size()) {
    for (std::size_t n = 0; n < axes.size(); ++n) vector[axes[n]] = components[n].formula;
    return vector;
  }
  // A 2D grid accepts [u, v, 0] for [u, v].
  const auto fits = [&](int a) {
    return grid.axes[a].given || (components[a].formula.is_constant() && components[a].number() == 0);
  };
  if (components.size() == 3 && fits(0) && fits(1) && fits(2))
    return {components[0].formula, components[1].formula, components[2].formula};
  Words names;
  names.reserve(axes.size());
  for (const int a : axes) names.emplace_back(axis_names[a]);
  given->location.refuse(fmt::format("found {} component{}; expected one for each axis of the grid: {}",
                                     components.size(), components.size() == 1 ? "" : "s",
                                     listing(names, "and")));
}

void require_temperature(const Value* user, const Problem& problem) {
  if (user != nullptr && !problem.diffusivity)
    user->location.refuse(
        "there is no temperature without fluid.diffusivity or fluid.conductivity; give one, or leave this "
        "out");
}

bool is_opening(const Value& boundary) {
  const Value* const outflow = boundary.find("outflow");
  return boundary.find("pressure") != nullptr || (outflow != nullptr && outflow->flag());
}

Boundary read_boundary(const Value& root, const Value& entry, const Problem& problem) {
  require_at_most_one(entry, {"velocity", "slip", "pressure", "outflow"});
  Boundary boundary{read_patch(root, entry, problem.grid), entry.name};
  boundary.velocity = read_vector(entry, "velocity", problem.grid);
  for (const int side : boundary.sides) {
    if (problem.grid.axes[axis_of(side)].cells() > 1) continue;
    entry["side"].location.refuse(
        fmt::format("nothing varies along {}, which has one cell, so it has no sides; give it more cells",
                    axis_names[axis_of(side)]));
  }
  if (entry.find("slip") != nullptr && entry["slip"].flag()) boundary.motion = Motion::slip;
  if (is_opening(entry)) boundary.motion = Motion::open;
  if (const Value* pressure = entry.find("pressure")) boundary.pressure = pressure->formula;
  for (const char* key : {"temperature", "flux", "power", "convection", "radiation"})
    require_temperature(entry.find(key), problem);
  if (const Value* flux = entry.find("flux"); flux != nullptr && !flux->formula.uses_fields())
    boundary.heat = flux->formula;
  if (const Value* temperature = entry.find("temperature")) {
    boundary.inflow = temperature->formula;
    boundary.holds_temperature = boundary.motion != Motion::open;
    if (boundary.holds_temperature) boundary.heat = temperature->formula;
  }
  return boundary;
}

Point read_constant_vector(const Value& fluid, std::string_view key, const Grid& grid) {
  const Vector vector = read_vector(fluid, key, grid);
  return {vector[0](), vector[1](), vector[2]()};
}

void read_heat_of_fluid(const Value& fluid, Problem& problem) {
  require_at_most_one(fluid, {"diffusivity", "conductivity"});
  require_at_most_one(fluid, {"buoyancy", "gravity"});
  const auto require_key = [&](const char* key, std::string_view reason) {
    if (fluid.find(key) == nullptr)
      SourceLocation{fluid.location.place, path_to(fluid.location.key, key)}.refuse(
          fmt::format("the key is missing; {}", reason));
  };
  if (fluid.find("density") != nullptr)
    require_key("specific_heat", "a fluid with a density and a temperature needs it");
  if (fluid.find("specific_heat") != nullptr) {
    require_key("density", "a fluid with a specific heat needs it");
    problem.capacity = problem.density * fluid["specific_heat"].number();
  }
  const Value* const conductivity = fluid.find("conductivity");
  if (conductivity != nullptr)
    require_key("density", "a fluid with a conductivity needs it, and specific_heat");
  problem.diffusivity =
      conductivity != nullptr ? conductivity->number() / problem.capacity : fluid["diffusivity"].number();
  problem.advection = fluid["advection"].choice<Advection>();
  problem.buoyancy = read_constant_vector(fluid, "buoyancy", problem.grid);
  if (fluid.find("gravity") != nullptr) {
    require_key("reference_temperature", "with gravity, expected the temperature of the surroundings");
    problem.buoyancy = -fluid["expansion"].number() * read_constant_vector(fluid, "gravity", problem.grid);
  }
  if (const Value* reference = fluid.find("reference_temperature"))
    problem.reference_temperature = reference->number();
}

Turbulence read_turbulence(const Value& keys) {
  require_at_most_one(keys, {"constant", "length"});
  const auto model = keys["model"].choice<EddyModel>();
  Turbulence turbulence{model, model == EddyModel::vreman ? 0.07 : 0.1, {}, keys["prandtl"].number()};
  if (const Value* constant = keys.find("constant")) turbulence.constant = constant->number();
  if (const Value* length = keys.find("length")) {
    if (model == EddyModel::vreman)
      length->location.refuse("only Smagorinsky's model has a mixing length; expected `constant`");
    turbulence.length = length->formula;
  }
  return turbulence;
}

void read_fluid(const Value& fluid, Problem& problem) {
  if (const Value* density = fluid.find("density")) problem.density = density->number();
  const Value* const dynamic = fluid.find("dynamic_viscosity");
  if (dynamic != nullptr && fluid.find("density") == nullptr)
    dynamic->location.refuse(
        "a dynamic viscosity needs fluid.density; give that, or the kinematic `viscosity`");
  problem.viscosity = dynamic != nullptr ? dynamic->number() / problem.density : fluid["viscosity"].number();
  if (fluid.find("diffusivity") != nullptr || fluid.find("conductivity") != nullptr)
    read_heat_of_fluid(fluid, problem);
  if (const Value* turbulence = fluid.find("turbulence")) problem.turbulence = read_turbulence(*turbulence);
  problem.force = read_vector(fluid, "force", problem.grid);
  for (int a = 0; a < 3 && fluid.find("flow_rate") != nullptr; ++a) {
    const Value* const rate = fluid["flow_rate"].find(axis_names[a]);
    if (rate == nullptr) continue;
    if (!problem.grid.axes[a].periodic)
      rate->location.refuse("this axis is not periodic; make it so, or give an inlet and an outflow instead");
    if (rate->formula.varies_in_space())
      rate->location.refuse("the formula uses x, y or z; expected a number or a formula of t");
    problem.flow_rate = {a, rate->formula};
  }
}

Timing read_timing(const Value& time, const Problem& problem) {
  if (const Value* from = time.find("average_from")) require_before_end(*from, time);
  const auto number = [&](std::string_view key) {
    return time.find(key) != nullptr ? std::optional(time[key].number()) : std::nullopt;
  };
  if (!number("end") && !number("steady")) {
    SourceLocation{time.location.place, path_to(time.location.key, "end")}.refuse(
        "the key is missing; expected a number above 0, or else `time: steady`");
  }
  return {number("end").value_or(1e6 * problem.diffusion_time()),
          number("end").has_value(),
          number("cfl").value_or(number("step") ? 1.6 : Timing().cfl),
          time["tolerance"].number(),
          number("steady"),
          number("average_from"),
          time["diffusion"].choice<Diffusion>()};
}

// Tells whether 0 is a plausible initial temperature, as in a dimensionless case: no boundary fixes a
// temperature, or the fixed ones lie on both sides of 0.
bool temperatures_span_zero(const Problem& problem) {
  const auto holds = [&](const auto& is_such) {
    return std::ranges::any_of(problem.boundaries, [&](const Boundary& boundary) {
      return boundary.inflow && is_such(*boundary.inflow);
    });
  };
  return !holds([](const Formula&) { return true; }) ||
         (holds([](const Formula& held) { return held.is_constant() && held() <= 0; }) &&
          holds([](const Formula& held) { return !held.is_constant() || held() >= 0; }));
}

void read_start(const Value& initial, Problem& problem) {
  problem.initial_velocity = read_vector(initial, "velocity", problem.grid);
  require_temperature(initial.find("temperature"), problem);
  if (const Value* temperature = initial.find("temperature")) {
    problem.initial_temperature = temperature->formula;
  } else if (problem.reference_temperature) {
    problem.initial_temperature = *problem.reference_temperature;
  } else if (problem.diffusivity) {
    if (!temperatures_span_zero(problem)) {
      SourceLocation{initial.location.place, path_to(initial.location.key, "temperature")}.refuse(
          "the key is missing, and 0 lies outside the temperatures of the boundaries; expected the "
          "temperature of the fluid at the start");
    }
    problem.warnings.push_back(initial.location.describe("no temperature is given, so it starts at 0"));
  }
}

void read_obstacles(const Value& root, const DataSource& data, Problem& problem) {
  const int named = static_cast<int>(problem.boundaries.size());
  problem.material_count = root["materials"].items.size();
  for (const Value& material : root["materials"].items) {
    require_temperature(&material, problem);
    problem.boundaries.push_back({{.location = material.location}, material.name});
  }
  for (const Value& entry : root["regions"].items) {
    for (const char* key : {"initial", "source", "power"}) require_temperature(entry.find(key), problem);
    Obstacle obstacle{conduction::read_region(entry, problem.grid, data), std::nullopt};
    if (const Value* boundary = entry.find("boundary"))
      obstacle.boundary = boundary->index_in(root["boundaries"]);
    const Value* const material = entry.find("material");
    if (const int solid = material != nullptr ? material_named(root, *material) : 0; solid > 0)
      obstacle.boundary = named + solid - 1;
    if (obstacle.boundary || material != nullptr) problem.obstacles.push_back(obstacle);
  }
}

// A cut cell holds at least a quarter of a whole cell's heat, so that it does not limit the step. On the way
// to a steady state, capacities are free: solids then get almost none, and follow the fluid at once.
void read_conduction(const Value& root, const DataSource& data, Problem& problem) {
  conduction::Problem& heat = problem.conduction.emplace();
  heat.grid = problem.grid;
  heat.holds_fluid = true;
  const Formula conductivity = problem.capacity * *problem.diffusivity;
  heat.materials.push_back({"fluid", {conductivity, conductivity, conductivity}, problem.capacity, 1});
  conduction::read_solids(root, data, heat);
  for (std::size_t n = 0; n < heat.boundaries.size(); ++n) {
    conduction::Boundary& boundary = heat.boundaries[n];
    problem.needs_conduction |= boundary.has_power() || boundary.is_nonlinear() ||
                                boundary.kind == conduction::BoundaryKind::convection;
    boundary.is_on_background = std::ranges::any_of(boundary.sides, [&](int side) {
      const Formula& inward = problem.boundaries[n].velocity[axis_of(side)];
      return !inward.is_constant() || inward() != 0;
    });
    if (boundary.kind != conduction::BoundaryKind::temperature) continue;
    if (problem.boundaries[n].motion == Motion::open) {
      boundary.kind = conduction::BoundaryKind::flux;
      boundary.value = 0;
    } else if (boundary.is_limited() && !boundary.is_on_background) {
      // The conduction model corrects the edges of a heated patch.
      problem.needs_conduction = true;
    }
  }
  problem.needs_conduction |= !heat.regions.empty();
  const bool is_transient = problem.timing.has_end;
  for (conduction::Material& solid : std::span(heat.materials).subspan(1)) {
    if (!is_transient)
      std::tie(solid.density, solid.specific_heat, solid.melting) =
          std::tuple(1e-3 * problem.capacity, 1.0, conduction::Melting{});
    for (const Formula* property : {&solid.density, &solid.specific_heat}) {
      if (property->varies_in_time()) property->location().refuse("in a flow, this cannot vary in time");
    }
  }
  heat.least_capacity = (is_transient ? 0.25 : 1) * problem.capacity;
  heat.initial = problem.initial_temperature;
  heat.scheme = is_transient ? conduction::Scheme::tr_bdf2 : conduction::Scheme::backward_euler;
  if (is_transient) heat.tolerance = std::min(problem.timing.tolerance, 0.1);
  heat.solver = {GridMethod::automatic, problem.solver.preconditioner, problem.solver.triangular};
  heat.stopping.tolerance =
      is_transient ? problem.stopping.tolerance : std::max(problem.stopping.tolerance, 1e-4);
  heat.regions_location = problem.regions_location;
  heat.boundaries_location = problem.boundaries_location;
  conduction::prepare_nonlinear(root, heat);
}

// A projection corrects the velocity by O(dt^2), and the next one removes the divergence that it leaves. But
// that divergence would heat the fluid in proportion to its temperature, not to its range. And a changing
// level of pressure, or hydrostatic force, makes corrections far larger than any motion.
bool allows_rough_projections(const Problem& problem) {
  return !problem.diffusivity && std::ranges::none_of(problem.force, &Formula::varies_in_time) &&
         std::ranges::none_of(problem.boundaries, &Formula::varies_in_time, &Boundary::pressure);
}

Problem read_problem(const Value& root, Grid grid, const DataSource& data) {
  Problem problem;
  problem.grid = std::move(grid);
  read_fluid(root["fluid"], problem);
  for (const Value& entry : root["boundaries"].items)
    problem.boundaries.push_back(read_boundary(root, entry, problem));
  read_obstacles(root, data, problem);
  read_start(root["initial"], problem);
  problem.timing = read_timing(root["time"], problem);
  problem.solver = read_solver_options(root["solver"]);
  problem.stopping = read_stopping_rule(root["solver"]);
  if (root["solver"].find("tolerance") == nullptr && allows_rough_projections(problem))
    problem.stage_tolerance = std::clamp(problem.timing.tolerance, problem.stopping.tolerance, 1e-3);
  problem.solver_location = root["solver"]["method"].location;
  problem.boundaries_location = root["boundaries"].location;
  problem.regions_location = root["regions"].location;
  if (problem.diffusivity) read_conduction(root, data, problem);
  return problem;
}

std::vector<ResultRequest> read_flow_results(const Value& root, const Problem& problem) {
  constexpr int temperature = static_cast<int>(Quantity::temperature);
  std::vector<ResultRequest> requests =
      read_results(root, problem.grid, {quantity_names.begin(), quantity_names.end()});
  for (ResultRequest& request : requests) {
    const Value& result = root["results"][request.name];
    if (request.field == temperature || request.kind == ResultKind::heat_flow ||
        std::ranges::count(request.integrand.fields(), temperature) > 0)
      require_temperature(&result, problem);
    if (request.is_weighted_by_flow && request.kind != ResultKind::mean)
      result["weight"].location.refuse("only a mean has a weight; leave this key out");
    const bool is_integral = request.kind == ResultKind::integral;
    const std::vector<int> fields = is_integral ? request.integrand.fields() : std::vector{request.field};
    const bool is_of_melt = std::ranges::count(fields, static_cast<int>(Quantity::liquid_fraction)) > 0;
    if (is_of_melt && !(problem.conduction && problem.conduction->melts()))
      result.location.refuse(
          "nothing melts here; liquid_fraction needs a material with `melting`, and `time.end`");
    if ((is_of_melt || request.material.value_or(0) > 0) && !std::ranges::all_of(fields, exists_in_solids))
      (is_of_melt ? result : result["material"])
          .location.refuse(
              "a solid has only a temperature and a liquid fraction; measure those, or leave this key out");
  }
  return requests;
}

ModelInput read_input(const Value& root, Grid&& grid, const DataSource& data, const Communicator& /*comm*/) {
  Problem problem = read_problem(root, std::move(grid), data);
  std::vector<ResultRequest> results = read_flow_results(root, problem);
  problem.results = results;
  const auto latest_end = problem.timing.has_end ? std::nullopt : std::optional(problem.timing.end);
  return {as_any(std::move(problem)), std::move(results), {}, latest_end};
}

// An end that lies next to another edge stays within its face, since a sliver between them would shorten the
// steps.
void add_ends_of_opening(Interval range, const Axis& axis, std::vector<double>& edges) {
  std::vector<double> ends{range.from, range.to};
  std::erase_if(ends, [&](double end) {
    return std::ranges::any_of(
        edges, [&](double edge) { return std::fabs(edge - end) < 0.25 * axis.width(axis.cell_at(end)); });
  });
  edges.insert(edges.end(), ends.begin(), ends.end());
}

// An opening is most accurate on whole faces, and a plate thinner than the cells must hold a face to stop the
// fluid.
void align_faces(const Value& root, Grid& grid) {
  for (int a = 0; a < 3; ++a) {
    Axis& axis = grid.axes[a];
    std::vector<double> edges = conduction::edges_of_layers(root, grid, a);
    std::vector<Interval> openings;
    for (const Value& region : root["regions"].items) {
      const Value* const boundary = region.find("boundary");
      if (boundary == nullptr) continue;
      const Interval range = read_bounds(region)[a];
      const int cell = axis.cell_at(range.from);
      if (is_opening(root["boundaries"].items[boundary->index_in(root["boundaries"])])) {
        openings.push_back(range);
      } else if (axis.faces[cell] < range.from && range.to < axis.faces[cell + 1]) {
        edges.push_back(range.middle());
      }
    }
    for (const Value& boundary : root["boundaries"].items) {
      if (is_opening(boundary)) openings.push_back(read_bounds(boundary)[a]);
    }
    std::ranges::sort(openings, {}, [](Interval range) { return std::pair(range.from, range.to); });
    for (const Interval range : openings) add_ends_of_opening(range, axis, edges);
    move_faces_onto(edges, axis);
  }
}

}  // namespace

// NOLINTNEXTLINE(misc-use-internal-linkage): the registry calls it
ModelType type() {
  return {.name = "flow",
          .tables = {{"flow-case", "flow", keys}},
          .read = read_input,
          .prepare = complete_case,
          .align_grid = align_faces};
}

}  // namespace heptad::flow
