#include "discretization/conduction/diagnosis.hpp"

#include <fmt/format.h>

#include "solvers/runtime/reduce.hpp"

namespace heptad::conduction {
namespace {

// Returns the cell's value, the negated minimum and the maximum around it, and its material. The values
// around it are those of its neighbours, and those that its walls hold.
HEPTAD_KERNEL Reduction<0, 4> surroundings_of(Index c, const SurfaceView& surface, In field) {
  const MaterialsView& materials = surface.materials;
  Reduction<0, 4> found{field[c], -field[c], field[c], static_cast<double>(materials.label(c))};
  const auto admit = [&](double value) { found.add({field[c], -value, value, 0}); };
  for (int side = 0; side < side_count; ++side) {
    if (materials.conducts_through(c, side)) admit(field[materials.stored(materials.beyond(c, side))]);
  }
  const Subrange walls = materials.network.walls_of(c);
  for (int n = walls.first; n < walls.end(); ++n) {
    const Condition& given = surface.conditions[surface.wall(n).boundary];
    if (given.kind == BoundaryKind::temperature || given.kind == BoundaryKind::convection)
      admit(surface.sample(given.outside, c, materials.x.centre(c)));
  }
  return found;
}

struct Suspect {
  const Formula* formula;
  Interval allowed;
  const char* expected;
};

// The cell's own material comes first.
std::vector<Suspect> suspects_in(const Problem& problem, std::size_t material) {
  constexpr double most = std::numeric_limits<double>::max();
  std::vector<Suspect> suspects;
  const auto add = [&](const Formula& formula, Interval allowed, const char* expected) {
    if (formula.uses_fields()) suspects.push_back({&formula, allowed, expected});
  };
  for (std::size_t n = 0; n < problem.materials.size(); ++n) {
    const Material& own = problem.materials[(material + n) % problem.materials.size()];
    for (const Formula& k : own.conductivity) add(k, {1e-300, most}, "above 0");
    for (const Formula* property : {&own.density, &own.specific_heat})
      add(*property, {1e-300, most}, "above 0");
  }
  for (const Contact& contact : problem.contacts) add(contact.resistance, {0, most}, "0 or above");
  for (const Boundary& boundary : problem.boundaries) {
    add(boundary.h, {0, most}, "0 or above");
    if (boundary.radiation) suspects.push_back({&boundary.radiation->emissivity, {0, 1}, "from 0 to 1"});
    for (const Formula* input : {&boundary.input_factor, &boundary.input_rest})
      add(*input, {-most, most}, "finite");
  }
  for (const Region& region : problem.regions) {
    for (const FieldTerm& term : region.terms) add(term.factor, {-most, most}, "finite");
  }
  return suspects;
}

// Looks ever further from the cell's own temperature, since a heated surface is hotter than all around it.
std::optional<std::string> find_culprit(const std::vector<Suspect>& suspects, const Point& at, double t,
                                        double own, Interval around) {
  constexpr int steps = 1000;
  for (int n = 0; n < 4 * steps; ++n) {
    const double share = static_cast<double>(n) / steps;
    const double beyond = std::max(share - 1, 0.0);
    const double spare = 1e-3 * share * std::fabs(own) + beyond * beyond * (around.length() + std::fabs(own));
    for (const double value :
         {own + share * (around.to - own) + spare, own + share * (around.from - own) - spare}) {
      for (const auto& [formula, allowed, expected] : suspects) {
        const double found = (*formula)(at, t, &value);
        if (found >= allowed.from && found <= allowed.to) continue;
        return fmt::format("the temperature reaches {:.5g}, where {} is {:.3g}; it must be {}", value,
                           formula->location().key, found, expected);
      }
    }
  }
  return std::nullopt;
}

}  // namespace

std::string diagnose(Context& context, const Setback& setback) {
  const Step& step = setback.step;
  const Geometry& geometry = step.state.geometry;
  const Problem& problem = step.state.materials.problem();
  const Box cell{setback.cell, setback.cell + Index{1, 1, 1}};
  const auto [own, least_negated, most, label] =
      reduce<surroundings_of>(context, geometry.clip(cell), step.surface(), step.state.temperature.in())
          .value;
  Point at{};
  for (int a = 0; a < 3; ++a) at[a] = problem.grid.axes[a].centre(setback.cell[a]);
  const std::string place = problem.grid.describe(at);
  const std::string when =
      problem.scheme ? fmt::format("at t = {:g}", step.end) : "no steady state was found:";
  const std::string value =
      fmt::format("{} is {:.5g}", problem.is_species ? "'" + problem.field + "'" : "the temperature", own);

  const bool has_soared = setback.has_grown && (!setback.is_invalid || std::fabs(own) > 1e30);
  if (setback.is_invalid && !problem.is_species && !has_soared) {
    const auto suspects = suspects_in(problem, static_cast<std::size_t>(label) - 1);
    if (const auto culprit = find_culprit(suspects, at, step.walls.time, own, {-least_negated, most}))
      return fmt::format("{} near {}, {}", when, place, *culprit);
  }
  if (problem.radiates() && own < *problem.absolute_zero + 1)
    return fmt::format("{} near {}, {}, and falls below absolute zero; less heat must be withdrawn", when,
                       place, value);
  if (has_soared) {
    return fmt::format("{} {} near {}, where {}; a source there grows faster than it is carried off{}", when,
                       problem.is_species ? "a reaction runs away" : "there is thermal runaway", place, value,
                       problem.scheme && !problem.tolerance ? ", or the step is too long for it" : "");
  }
  if (setback.is_invalid)
    return fmt::format("{} a reaction or a boundary value is out of range near {}, where {}", when, place,
                       value);
  const char* remedy =
      problem.tolerance ? "look for a formula that jumps there" : "leave out `scheme` or `step`";
  if (!problem.scheme)
    remedy = "look for a supply that nothing carries off, or a formula that jumps there; or give `time`";
  return fmt::format("{} the nonlinear iteration does not converge near {}, where {}; {}", when, place, value,
                     remedy);
}

}  // namespace heptad::conduction
