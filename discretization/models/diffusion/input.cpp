// `model: diffusion`: its keys, and their reader. Each species is a problem of discretization/conduction.
#include <fmt/format.h>

#include <algorithm>

#include "discretization/conduction/input.hpp"
#include "discretization/conduction/nonlinear_input.hpp"
#include "discretization/conduction/plan.hpp"

namespace heptad::diffusion {
namespace {

using namespace input;
using namespace conduction;

constexpr int max_species = 100;

Key species_key() {
  return optional("species", name(),
                  "The species that this entry applies to; required if there are several.");
}

Type species_type() {
  return record(
      "species",
      {
          required("diffusivity", one_or_list(formula(positive)),
                   "A list is `[Dx, Dy, Dz]`, or one for each axis of the grid."),
          defaulted("decay", formula(not_negative), "0", "The fraction that is lost per unit time."),
          optional("reaction", integrand(),
                   "The gain per unit time, as a formula of all species, the position and t."),
          optional("initial", formula(), "The concentration at the start, where no region sets one."),
      });
}

Type region_type() {
  return region_record(
      "diffusion-region",
      {
          species_key(),
          optional("initial", formula(), "The concentration at the start."),
          optional("supply", formula(not_negative),
                   "The rate at which the concentration nears `saturation`."),
          required("saturation", formula(), "The concentration at which the supply stops.")
              .beside({"supply"}),
          optional("uptake", formula(not_negative), "The fraction that is taken up per unit time."),
          optional("source", formula(), "An amount per unit time and volume, whatever the concentration."),
          optional("boundary", name(),
                   "Makes the region a void, which is not solved for and has this boundary as its surface. "
                   "Other species see a sealed wall."),
      },
      Cells::cut);
}

Type boundary_type() {
  const Type transfer =
      record("transfer", {
                             required("coefficient", formula(not_negative), "The permeability of the wall."),
                             required("ambient", formula(), "The concentration beyond the wall."),
                         });
  return boundary_record(
      "diffusion-boundary",
      {
          species_key(),
          optional("concentration", formula(), "The concentration at the surface."),
          optional("flux", formula(), "An amount per unit time and area, inward."),
          optional("transfer", transfer,
                   "An inward flux of coefficient (ambient - surface value). It may stand beside `flux`."),
      },
      Cells::cut);
}

int species_of(const Value& root, const Value& entry) {
  const Value& all = root["species"];
  if (const Value* named = entry.find("species")) return named->index_in(all);
  if (all.items.size() == 1) return 0;
  Words names;
  for (const Value& species : all.items) names.emplace_back(species.name);
  SourceLocation{entry.location.place, path_to(entry.location.key, "species")}.refuse(
      "the key is missing; expected " + listing(names));
}

std::optional<int> boundary_named(const Problem& problem, const std::string& name) {
  const auto found = std::ranges::find(problem.boundaries, name, &Boundary::name);
  return found == problem.boundaries.end() ? std::nullopt
                                           : std::optional<int>(found - problem.boundaries.begin());
}

// Voids of other species are listed first, so that a void with a boundary for each species keeps this one's.
void read_regions(const Value& root, int species, const DataSource& data, Problem& problem) {
  std::vector<Region> sealed;
  for (const Value& entry : root["regions"].items) {
    Region region = read_region(entry, problem.grid, data);
    const Value* const boundary = entry.find("boundary");
    if (boundary == nullptr) {
      if (species_of(root, entry) == species) problem.regions.push_back(std::move(region));
      continue;
    }
    boundary->index_in(root["boundaries"]);
    if (entry.find("species") != nullptr)
      entry["species"].location.refuse("this key has no use here; a boundary names its own species");
    const std::optional<int> own = boundary_named(problem, boundary->text);
    region.boundary = own.value_or(no_boundary);
    (own ? problem.regions : sealed).push_back(std::move(region));
  }
  problem.regions.insert(problem.regions.begin(), sealed.begin(), sealed.end());
}

Problem read_species(const Value& root, int species, const Grid& grid, const DataSource& data) {
  const Value& entry = root["species"].items[species];
  if (!is_parameter_name(entry.name) || entry.name == "material" || entry.name == "solid_fraction" ||
      std::ranges::count(grid.names(), entry.name) > 0) {
    entry.location.refuse(
        "this cannot name a species; expected a letter, then letters, digits or underscores, and none "
        "of the coordinates or the reserved t, pi, and, or, not, material, solid_fraction");
  }
  if (root["parameters"].find(entry.name) != nullptr)
    entry.location.refuse("a parameter has this name too; give one of them another");
  Problem problem;
  problem.grid = grid;
  problem.field = entry.name;
  problem.number = species;
  problem.is_species = true;
  read_numerics(root, problem);
  for (const Value& boundary : root["boundaries"].items) {
    if (species_of(root, boundary) == species)
      problem.boundaries.push_back(read_boundary(root, boundary, grid));
  }
  for (Boundary& boundary : problem.boundaries) {
    if (!boundary.part_of) continue;
    boundary.part_of = boundary_named(problem, root["boundaries"].items[*boundary.part_of].name);
    if (!boundary.part_of)
      boundary.location.refuse("it is part of a boundary of another species; expected one of its own");
  }
  read_regions(root, species, data, problem);
  problem.materials.push_back({entry.name, read_conductivity(entry["diffusivity"], problem)});
  problem.decay = entry["decay"].formula;
  read_initial(entry, problem);
  return problem;
}

Type result_type() {
  const std::vector own{
      boundary_key(),
      area_key(),
      alternative("flow", name(),
                  "The amount of this boundary's species that enters through it per unit time."),
  };
  return result_record("diffusion-result", name(),
                       "The integral of a formula over the volume. It may use the names of the species.",
                       own);
}

std::vector<Key> keys() {
  const Type time = time_type("diffusion-time", words_of(scheme_names));
  return {
      required("grid", grid_type(Cells::cut), "The cells, along one, two or three axes."),
      required("species", table(species_type(), {1, max_species}),
               "The species, each of which gives a field of its name."),
      defaulted("regions", list(region_type(), {0, max_labels}), "[]",
                "Parts of the grid. Where regions set the same property, the last one wins."),
      defaulted("boundaries", table(boundary_type(), {0, max_labels}), "{}",
                "A boundary within another of its species keeps its faces. Faces in no boundary are sealed."),
      optional("time", time, "Makes the case transient; without it, the case is steady."),
      defaulted("solver", solver_type(), "{}", "How linear systems are solved."),
      defaulted("results", table(result_type()), "{}", "The numbers to report."),
  };
}

std::vector<ResultRequest> read_diffusion_results(const Value& root, const Problems& problem) {
  std::vector<std::string> names(problem.fields.size());
  std::ranges::transform(problem.fields, names.begin(), &Problem::field);
  std::vector<ResultRequest> requests = read_results(root, problem.grid, names);
  for (ResultRequest& request : requests) {
    const Value& result = root["results"][request.name];
    for (const char* key : field_keys) {
      if (const Value* species = result.find(key)) request.field = species->index_in(root["species"]);
    }
    if (!request.boundary) continue;
    const Value& boundary = root["boundaries"].items[*request.boundary];
    if (request.kind == ResultKind::heat_flow || request.kind == ResultKind::area)
      request.field = species_of(root, boundary);
    request.boundary = boundary_named(problem.fields[request.field], boundary.name);
    if (!request.boundary) {
      result["boundary"].location.refuse(
          fmt::format("{} is a boundary of another species; expected a boundary of {}",
                      excerpt(boundary.name), excerpt(names[request.field])));
    }
  }
  return requests;
}

ModelInput read_input(const Value& root, Grid&& grid, const DataSource& data, const Communicator& /*comm*/) {
  Problems problems{std::move(grid), {}};
  for (int n = 0; n < std::ssize(root["species"].items); ++n)
    problems.fields.push_back(read_species(root, n, problems.grid, data));
  read_reactions(root, problems);
  std::vector<ResultRequest> results = read_diffusion_results(root, problems);
  for (Problem& species : problems.fields) {
    std::ranges::copy_if(results, std::back_inserter(species.results), [&](const ResultRequest& result) {
      return result.kind == ResultKind::integral || result.field == species.number;
    });
  }
  return {as_any(std::move(problems)), std::move(results)};
}

}  // namespace

// NOLINTNEXTLINE(misc-use-internal-linkage): the registry calls it
ModelType type() { return {"diffusion", {{"diffusion-case", "diffusion", keys}}, read_input}; }

}  // namespace heptad::diffusion
