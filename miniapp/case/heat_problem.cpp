// The checked keys of `model: heat` as a HeatProblem.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "miniapp/case/sections.hpp"

namespace heptad::input {
namespace {

std::optional<Formula> optional_formula(const Value& record, std::string_view key) {
  const Value* const value = record.find(key);
  return value != nullptr ? std::optional(value->formula) : std::nullopt;
}

void read_convection(const Value& convection, Boundary& boundary) {
  const Value* const resistance = convection.find("resistance");
  const Formula& h = resistance != nullptr ? resistance->formula : convection["h"].formula;
  const bool has_no_resistance = resistance != nullptr && h.is_constant() && h() == 0;
  boundary.kind = has_no_resistance ? BoundaryKind::temperature : BoundaryKind::convection;
  boundary.value = convection["ambient"].formula;
  boundary.h = h;
  boundary.h_is_resistance = resistance != nullptr;
}

Boundary read_boundary(const Value& entry, const Grid& grid) {
  Boundary boundary{.name = entry.name,
                    .sides = read_sides(entry["side"], grid),
                    .bounds = read_bounds(entry),
                    .value = {},
                    .h = {0, entry.origin},
                    .origin = entry.origin};
  if (const Value* convection = entry.find("convection")) read_convection(*convection, boundary);
  for (const auto& [key, kind] : {std::pair{"temperature", BoundaryKind::temperature},
                                  {"flux", BoundaryKind::flux},
                                  {"power", BoundaryKind::power}}) {
    if (const Value* value = entry.find(key)) {
      boundary.kind = kind;
      boundary.value = value->formula;
    }
  }
  return boundary;
}

// A side of an axis that is left out still conducts along that axis.
void check_no_side_lacks_a_component(const Value& conductivity, const HeatProblem& problem) {
  for (const Boundary& boundary : problem.boundaries) {
    for (const int side : boundary.sides) {
      if (problem.grid.axes[side / 2].given) continue;
      conductivity.origin.refuse(
          fmt::format("found no component along {}, which the boundary {} on {} needs; expected [kx, ky, kz]",
                      axis_names[side / 2], excerpt(boundary.name), side_names[side]));
    }
  }
}

std::array<Formula, 3> read_conductivity(const Value& conductivity, const HeatProblem& problem) {
  const auto k = conductivity.each();
  if (k.size() == 3) return {k[0].formula, k[1].formula, k[2].formula};
  std::array components{k[0].formula, k[0].formula, k[0].formula};
  if (conductivity.shape != Shape::list) return components;

  const std::vector<int> axes = given_axes(problem.grid);
  if (k.size() != axes.size()) {
    conductivity.origin.refuse(fmt::format(
        "found a list of {}; expected a single value, [kx, ky, kz], or one for each axis of the grid",
        k.size()));
  }
  check_no_side_lacks_a_component(conductivity, problem);
  for (std::size_t n = 0; n < axes.size(); ++n) components[axes[n]] = k[n].formula;
  return components;
}

Material read_material(const Value& entry, const HeatProblem& problem) {
  const auto for_capacity = [&](std::string_view key) {
    if (const Value* value = entry.find(key)) return value->formula;
    const Origin origin{entry.origin.place, path_to(entry.origin.key, key)};
    if (problem.scheme) origin.refuse("the key is missing; a transient case needs density and specific_heat");
    return Formula(1, origin);
  };
  return {entry.name, read_conductivity(entry["conductivity"], problem), for_capacity("density"),
          for_capacity("specific_heat")};
}

Region read_region(const Value& entry, const Value& materials) {
  const Value* const material = entry.find("material");
  Region region{.bounds = read_bounds(entry),
                .where = optional_formula(entry, "where").value_or(Formula(1, entry.origin)),
                .material = material != nullptr ? std::optional(material->index_in(materials)) : std::nullopt,
                .initial = optional_formula(entry, "initial"),
                .source = optional_formula(entry, "source"),
                .power = optional_formula(entry, "power"),
                .origin = entry.origin};
  if (region.where.varies_in_time()) {
    region.where.origin().refuse(
        "the formula uses t, but a region cannot move; expected a formula of x, y and z");
  }
  if (region.source && region.power)
    entry.origin.refuse("found source and power together; expected at most one of them");
  if (!region.material && !region.initial && !region.source && !region.power) {
    entry.origin.refuse(
        "the region sets nothing; expected at least one of material, initial, source and power");
  }
  return region;
}

void read_numerics(const Value& root, HeatProblem& problem) {
  if (const Value* time = root.find("time")) {
    problem.scheme = (*time)["scheme"].choice<Scheme>();
    problem.damped_steps = (*time)["damped_steps"].whole_number();
  }
  const Value& solver = root["solver"];
  problem.preconditioner = solver["preconditioner"].choice<PreconditionerKind>();
  problem.triangular = solver["triangular"].choice<TriangularMethod>();
  problem.stopping = {solver["tolerance"].number(), solver["max_iterations"].whole_number()};
  problem.lines = solver["lines"].choice<LineMethod>();
}

void read_initial(const Value& root, HeatProblem& problem) {
  problem.initial = optional_formula(root, "initial");
  problem.initial_origin = problem.initial ? problem.initial->origin() : Origin{root.origin.place, "initial"};
  if (problem.scheme && !problem.gives_initial()) {
    problem.initial_origin.refuse(
        "the key is missing; a transient case needs an initial temperature, here or in its regions");
  }
}

}  // namespace

HeatProblem read_heat_problem(const Value& root, Grid grid) {
  const Value& boundaries = root["boundaries"];
  const Value& materials = root["materials"];
  const Value& regions = root["regions"];
  HeatProblem problem;
  problem.grid = std::move(grid);
  problem.boundaries_origin = boundaries.origin;
  problem.regions_origin = regions.origin;
  read_numerics(root, problem);
  for (const Value& entry : boundaries.items)
    problem.boundaries.push_back(read_boundary(entry, problem.grid));
  for (const Value& entry : materials.items) problem.materials.push_back(read_material(entry, problem));
  for (const Value& entry : regions.items) problem.regions.push_back(read_region(entry, materials));
  read_initial(root, problem);
  return problem;
}

}  // namespace heptad::input
