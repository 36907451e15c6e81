#include "discretization/conduction/nonlinear_input.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <random>

#include "discretization/conduction/nonlinear_sources.hpp"
#include "discretization/conduction/splitting.hpp"
#include "discretization/schema/table_section.hpp"

namespace heptad::conduction {

using namespace input;

namespace {

void require_unsplit(const Value& root, const Problem& problem) {
  if (!problem.is_split()) return;
  root["time"]["scheme"].location.refuse(
      fmt::format("the scheme {} takes only linear problems, without melting, radiation or formulas of "
                  "temperature; leave `scheme` out",
                  name_of(problem.scheme)));
}

// Douglas's scheme with reactions is unstable in three dimensions.
void share_sweeps(const Value& root, Problems& problems) {
  std::array<bool, 3> axes{};
  for (const Problem& species : problems.fields) {
    for (int a = 0; a < 3 && species.is_coupled; ++a) axes[a] = axes[a] || conducts_along(species, a);
  }
  for (Problem& species : problems.fields) {
    if (species.is_coupled) species.sweeps_for_others = axes;
  }
  if (problems.fields.front().is_split() &&
      std::ranges::count_if(problems.fields, &Problem::is_coupled) > largest_line_block)
    root["time"]["scheme"].location.refuse(fmt::format(
        "a split scheme takes at most {} species that react; leave `scheme` out", largest_line_block));
  if (problems.fields.front().scheme == Scheme::adi && std::ranges::count(axes, true) == 3)
    root["time"]["scheme"].location.refuse(
        "the scheme adi is unstable for species that react in three dimensions; leave `scheme` out, or take "
        "lod");
}

void require_absolute_temperatures(const Value& root, const Problem& problem) {
  const Point middle = middle_of(place_in(problem.grid));
  const auto require_warm = [&](const Formula& formula) {
    if (formula.is_constant() && formula(middle) < *problem.absolute_zero)
      formula.location().refuse(fmt::format("found {:g}, which is below absolute zero in {}", formula(),
                                            root["temperature_unit"].text));
  };
  if (problem.initial) require_warm(*problem.initial);
  for (const Boundary& boundary : problem.boundaries) {
    if (boundary.has_outside()) require_warm(boundary.value);
    if (boundary.radiation) require_warm(boundary.radiation->ambient);
  }
}

// The temperatures that the case names, with the initial ones first.
std::vector<double> named_temperatures(const Problem& problem, bool with_initial) {
  const Point middle = middle_of(place_in(problem.grid));
  std::vector<double> values;
  if (with_initial && problem.initial) values.push_back((*problem.initial)(middle));
  for (const Region& region : problem.regions) {
    if (with_initial && region.initial) values.push_back((*region.initial)(middle));
  }
  for (const Boundary& boundary : problem.boundaries) {
    if (boundary.has_outside()) values.push_back(boundary.value(middle));
  }
  std::erase_if(values, [](double value) { return !std::isfinite(value); });
  return values;
}

// Radiation has almost no conductance in the cold, so its guess is at least room temperature.
double first_guess_of(const Problem& problem) {
  const std::vector<double> values = named_temperatures(problem, true);
  if (problem.gives_initial() && !values.empty()) return values.front();
  double mean = 0;
  for (const double value : values) mean += value / static_cast<double>(values.size());
  return problem.radiates() ? std::max(mean, *problem.absolute_zero + 300) : mean;
}

void choose_typical_temperature(const Problem& problem, Material& material) {
  std::vector<double> candidates = named_temperatures(problem, true);
  candidates.insert(candidates.begin(), problem.first_guess);
  candidates.insert(candidates.end(), {20, 300, 1, 1000});
  const Point middle = middle_of(place_in(problem.grid));
  const auto suits = [&](double value) {
    return !material.has_property([&](const Formula& property) {
      const double found = property(middle, 0, &value);
      return property.uses_fields() && !(found > 0 && std::isfinite(found));
    });
  };
  const auto found = std::ranges::find_if(candidates, suits);
  material.typical_temperature = found != candidates.end() ? *found : problem.first_guess;
}

// A pure substance gets a range that is far below any accuracy, and far above the rounding of a temperature.
// The temperature alone then tells how much of a cell has melted.
void widen_melting_range(const Problem& problem, Material& material) {
  Melting& melting = material.melting;
  const double specific_heat =
      material.specific_heat(middle_of(place_in(problem.grid)), 0, &material.typical_temperature);
  const double scale =
      std::fmax(std::fabs(melting.from), std::fmin(melting.latent_heat / specific_heat, 1e3));
  melting.to = std::max(melting.to, melting.from + 1e-8 * std::max(scale, 1e-3));
}

// A consumption that starts with a jump at 0 has no solution in a cell that runs empty.
void require_gradual_onset(const Formula& reaction, const Problem& species) {
  const auto own = std::ranges::find(reaction.fields(), species.number);
  if (own == reaction.fields().end()) return;
  const Bounds whole = place_in(species.grid);
  for (int n = 0; n < 125; ++n) {
    Point at{};
    for (int a = 0, digits = n; a < 3; ++a, digits /= 5)
      at[a] = std::lerp(whole[a].from, whole[a].to, 0.1 + 0.2 * (digits % 5));
    const auto gain = [&](double value) {
      std::vector<double> values(reaction.fields().size(), 1);
      values[own - reaction.fields().begin()] = value;
      return reaction(at, 1, values.data());
    };
    if (std::fmax(gain(0), gain(-1e-200)) - gain(1e-200) > 1e-9 * std::fabs(gain(1)) + 1e-100) {
      reaction.location().refuse(
          fmt::format("the consumption jumps where {0} reaches 0, so an empty cell has no balance; in place "
                      "of the switch, multiply by "
                      "{0}/(K + {0}), with K about 1e-5 of its usual values",
                      species.field));
    }
  }
}

// Samples whether a reaction is never negative while its own species is at 0 and the others are not below.
bool keeps_sign(const Formula& reaction, int own, const Grid& grid, double end) {
  std::mt19937 random(1);
  const auto share = [&] { return static_cast<double>(random()) / std::mt19937::max(); };
  const Bounds whole = place_in(grid);
  std::array<double, max_variables> values{};
  for (int sample = 0; sample < 2000; ++sample) {
    for (std::size_t n = 0; n < reaction.fields().size(); ++n)
      values[n] = reaction.fields()[n] == own || share() < 0.2 ? 0 : std::pow(10, 24 * share() - 15);
    Point at{};
    for (int a = 0; a < 3; ++a) at[a] = std::lerp(whole[a].from, whole[a].to, share());
    if (reaction(at, end * share(), values.data()) < 0) return false;
  }
  return true;
}

}  // namespace

Type melting_type() {
  return record("melting",
                {
                    required("from", number(), "The solidus. A material at this temperature is solid."),
                    required("to", number(), "The liquidus. For a pure substance it equals `from`."),
                    required("latent_heat", number(not_negative), "Heat per mass."),
                });
}

Key radiation_key() {
  const Type radiation =
      record("radiation", {
                              required("emissivity", thermal_formula({0, 1}), "That of a grey surface."),
                              required("ambient", formula(), "The temperature of the black surroundings."),
                          });
  return optional(
      "radiation", radiation,
      "Exchange with the surroundings, in W/m^2. It may stand beside `convection`, and `flux` or `power`.");
}

Key temperature_unit_key() {
  return optional("temperature_unit", choice({"celsius", "kelvin"}),
                  "The unit of all temperatures. Radiation needs it.");
}

Melting read_melting(const Value& material) {
  const Value* const given = material.find("melting");
  if (given == nullptr) return {};
  const Melting melting{(*given)["from"].number(), (*given)["to"].number(), (*given)["latent_heat"].number()};
  if (melting.to < melting.from)
    (*given)["to"].location.refuse(
        fmt::format("found {:g}; expected at least `from`, {:g}", melting.to, melting.from));
  return melting;
}

void read_radiation(const Value& radiation, Boundary& boundary) {
  if (boundary.kind == BoundaryKind::temperature)
    radiation.location.refuse(
        "a surface without resistance has the ambient value, so this would have no effect; leave one of them "
        "out");
  boundary.radiation = {radiation["emissivity"].formula, radiation["ambient"].formula};
  if (boundary.kind != BoundaryKind::convection) boundary.value = boundary.radiation->ambient;
  boundary.kind = BoundaryKind::convection;
}

void split_heating(Region& region) {
  std::optional<Formula>& heating = region.power ? region.power : region.source;
  if (!heating) return;
  SplitFormula split = split_by_fields(*heating);
  heating = std::move(split.free);
  region.terms = std::move(split.terms);
}

// A wall integrates one weight over its steps and its cut faces, so that goes to the term which varies most
// in space.
void split_input(Boundary& boundary) {
  Formula& input = boundary.has_outside() ? boundary.added : boundary.value;
  if (!input.uses_fields()) return;
  if (boundary.profile) {
    boundary.input_factor = std::exchange(input, Formula(1, input.location()));
    return;
  }
  auto [free, terms] = split_by_fields(input);
  terms.insert(terms.begin(), {free, 1});
  const auto variety = [](const FieldTerm& term) {
    return std::tuple(may_be_narrow(term.weight), term.weight.axes() != 0, term.weight.varies_in_time());
  };
  const auto chosen = std::ranges::max_element(terms, {}, variety);
  boundary.input_rest = {0, input.location()};
  input = chosen->weight;
  boundary.input_factor = chosen->factor;
  terms.erase(chosen);
  for (const auto& [weight, factor] : terms)
    boundary.input_rest = Formula::of(
        Operation::add, {boundary.input_rest, Formula::of(Operation::multiply, {weight, factor})});
  if (boundary.input_rest.stack_depth() > max_stack_depth)
    input.location().refuse("the formula is nested too deeply; write it more simply");
}

void prepare_nonlinear(const Value& root, Problem& problem) {
  if (const Value* unit = root.find("temperature_unit"))
    problem.absolute_zero = unit->text == "celsius" ? -273.15 : 0;
  if (!problem.is_nonlinear()) return;
  require_unsplit(root, problem);
  for (const Boundary& boundary : problem.boundaries) {
    if (boundary.radiation && !problem.absolute_zero) {
      root["boundaries"][boundary.name]["radiation"].location.refuse(
          "radiation needs absolute temperatures; add `temperature_unit: celsius` or `temperature_unit: "
          "kelvin` to the case");
    }
  }
  if (problem.radiates()) require_absolute_temperatures(root, problem);
  // A front is a jump in every step, and Crank-Nicolson would leave the cells behind it oscillating.
  if (problem.melts() && problem.scheme == Scheme::crank_nicolson && !problem.tolerance)
    problem.scheme = Scheme::tr_bdf2;
  problem.first_guess = first_guess_of(problem);
  for (Material& material : problem.materials) {
    choose_typical_temperature(problem, material);
    if (material.melting.latent_heat > 0) widen_melting_range(problem, material);
  }
}

void read_reactions(const Value& root, Problems& problems) {
  std::vector<std::string> names(problems.fields.size());
  std::ranges::transform(problems.fields, names.begin(), &Problem::field);
  const Grid& grid = problems.grid;
  const double end = root.find("time") != nullptr ? root["time"]["end"].number() : 0;
  bool all_keep_sign = true;
  for (Problem& species : problems.fields) {
    const Value* const given = root["species"].items[species.number].find("reaction");
    if (given == nullptr) continue;
    species.reaction = formula_of_fields(root, *given, grid, names);
    require_gradual_onset(*species.reaction, species);
    species.is_coupled = true;
    for (const int used : species.reaction->fields()) problems.fields[used].is_coupled = true;
    all_keep_sign = all_keep_sign && keeps_sign(*species.reaction, species.number, grid, end);
    if (std::ranges::count_if(problems.fields, &Problem::is_coupled) > most_coupled_fields)
      given->location.refuse(
          fmt::format("at most {} species may take part in reactions", most_coupled_fields));
    require_tables_cover_run(root, grid, {&*species.reaction});
  }
  for (Problem& species : problems.fields) species.reactions_keep_sign = all_keep_sign || !species.is_coupled;
  share_sweeps(root, problems);
}

}  // namespace heptad::conduction
