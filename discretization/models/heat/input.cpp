// `model: heat`: its keys, and their reader. discretization/conduction solves it.
#include <fmt/format.h>

#include <algorithm>

#include "discretization/conduction/input.hpp"
#include "discretization/conduction/plan.hpp"

namespace heptad::heat {
namespace {

using namespace input;
using namespace conduction;

Type material_type() {
  return record("material",
                {
                    required("conductivity", one_or_list(formula(positive)),
                             "A list is orthotropic: `[kx, ky, kz]`, or one for each axis of the grid."),
                    optional("density", formula(positive), "Mass per volume. A transient case needs it."),
                    optional("specific_heat", formula(positive),
                             "Heat per mass and degree. A transient case needs it."),
                });
}

Key profile_key() {
  return optional("profile", formula(not_negative),
                  "The weight by which the power is spread; by default, evenly.")
      .beside({"power"});
}

Type region_type() {
  return region_record(
      "heat-region",
      {
          optional("material", name(), "The material of the region's cells."),
          optional("boundary", name(),
                   "Makes the region a void, which is not solved for and has this boundary as its surface."),
          optional("initial", formula(), "The temperature at the start."),
          optional("source", formula(), "Heat per unit time and volume."),
          optional("power", formula(),
                   "Heat per unit time in the whole region, instead of `source`. It may vary in time only."),
          profile_key(),
      },
      Cells::cut);
}

Type convection_type() {
  return record("convection",
                {
                    alternative("h", formula(not_negative), "The heat transfer coefficient."),
                    alternative("resistance", formula(not_negative),
                                "The surface resistance 1/h. At 0 the surface has the ambient temperature."),
                    required("ambient", formula(), "The temperature of the surroundings."),
                });
}

Type boundary_type() {
  return boundary_record(
      "heat-boundary",
      {
          optional("temperature", formula(), "The temperature of the surface."),
          optional("flux", formula(), "Heat per unit time and area, into the solid."),
          optional(
              "power", formula(),
              "Heat per unit time through the whole boundary, into the solid. It may vary in time only."),
          profile_key(),
          optional("convection", convection_type(),
                   "A flux of h (ambient - surface temperature) into the solid. It may stand beside `flux` "
                   "or `power`."),
      },
      Cells::cut);
}

Type contact_type() {
  return record("contact", {
                               required("between", list(name(), {2, 2}), "The names of the two materials."),
                               required("resistance", formula(not_negative),
                                        "The jump of temperature across the contact, per unit of heat flux."),
                           });
}

Type result_type() {
  const std::vector own{
      boundary_key(),
      area_key(),
      alternative("heat_flow", name(), "The heat per unit time that enters the solid through this boundary."),
      alternative(
          "energy", choice({"stored", "supplied", "imbalance"}),
          "The total since the start, or the rate in a steady case. The imbalance is supplied less stored."),
  };
  return result_record(
      "heat-result", choice({"temperature"}),
      "The integral of a formula over the solid. It may use `temperature`, `density`, `specific_heat`, "
      "`conductivity_x` and so on, and their mean `conductivity`.",
      own);
}

std::vector<Key> keys() {
  const Type time = time_type("heat-time", {scheme_names.begin(), scheme_names.end() - 1});
  return {
      required("grid", grid_type(Cells::cut), "The cells, along one, two or three axes."),
      required("materials", table(material_type(), {1, max_labels}),
               "A single material fills the grid; several are placed by regions."),
      defaulted("regions", list(region_type(), {0, max_labels}), "[]",
                "Parts of the grid. Where regions set the same property, the last one wins."),
      defaulted("boundaries", table(boundary_type(), {0, max_labels}), "{}",
                "A boundary that lies within another keeps its faces. Faces in no boundary are insulated."),
      defaulted("contacts", list(contact_type(), {0, max_labels}), "[]",
                "Resistances where two materials meet."),
      defaulted("face_mean", choice(words_of(face_mean_names)), "harmonic",
                "The conductivity of a face between two cells. Only the harmonic mean is exact for layers."),
      optional("initial", formula(), "The temperature at the start, where no region sets one."),
      optional("time", time, "Makes the case transient; without it, the case is steady."),
      defaulted("solver", solver_type(), "{}", "How linear systems are solved."),
      defaulted("results", table(result_type()), "{}", "The numbers to report."),
  };
}

Material read_material(const Value& entry, const Problem& problem) {
  const auto for_capacity = [&](std::string_view key) {
    if (const Value* value = entry.find(key)) return value->formula;
    const SourceLocation location{entry.location.place, path_to(entry.location.key, key)};
    if (problem.scheme)
      location.refuse("the key is missing; a transient case needs density and specific_heat");
    return Formula(1, location);
  };
  return {entry.name, read_conductivity(entry["conductivity"], problem), for_capacity("density"),
          for_capacity("specific_heat")};
}

Region read_heat_region(const Value& root, const Value& entry, const Grid& grid, const DataSource& data) {
  Region region = read_region(entry, grid, data);
  if (const Value* material = entry.find("material")) region.material = material->index_in(root["materials"]);
  if (const Value* boundary = entry.find("boundary"))
    region.boundary = boundary->index_in(root["boundaries"]);
  return region;
}

Contact read_contact(const Value& entry, const Value& materials, const std::vector<Contact>& before) {
  const Value& between = entry["between"];
  std::array pair{between.items[0].index_in(materials), between.items[1].index_in(materials)};
  std::ranges::sort(pair);
  if (pair[0] == pair[1])
    between.location.refuse(
        "found one material twice; expected two, so give the second solid a material of its own");
  if (std::ranges::count(before, pair, &Contact::materials) > 0)
    between.location.refuse("these materials already have a contact; expected each pair once");
  return {pair, entry["resistance"].formula, entry.location};
}

Problem read_problem(const Value& root, const Grid& grid, const DataSource& data) {
  const Value& materials = root["materials"];
  Problem problem;
  problem.grid = grid;
  read_numerics(root, problem);
  for (const Value& entry : root["regions"].items)
    problem.regions.push_back(read_heat_region(root, entry, grid, data));
  for (const Value& entry : root["boundaries"].items)
    problem.boundaries.push_back(read_boundary(root, entry, problem.grid));
  for (const Value& entry : materials.items) problem.materials.push_back(read_material(entry, problem));
  for (const Value& entry : root["contacts"].items)
    problem.contacts.push_back(read_contact(entry, materials, problem.contacts));
  problem.face_mean = root["face_mean"].choice<FaceMean>();
  read_initial(root, problem);
  return problem;
}

std::vector<ResultRequest> read_heat_results(const Value& root, const Grid& grid) {
  std::vector<std::string> names{"temperature"};
  names.insert(names.end(), property_names.begin(), property_names.end());
  std::vector<ResultRequest> requests = read_results(root, grid, names);
  for (const ResultRequest& request : requests) {
    for (const int used : request.integrand.fields()) {
      if (names[used] != "density" && names[used] != "specific_heat") continue;
      for (const Value& material : root["materials"].items) {
        if (material.find(names[used]) != nullptr) continue;
        request.integrand.location().refuse(fmt::format("the formula uses {}, which the material {} lacks",
                                                        names[used], excerpt(material.name)));
      }
    }
  }
  return requests;
}

ModelInput read_input(const Value& root, Grid&& grid, const DataSource& data, const Communicator& /*comm*/) {
  Problems problems{std::move(grid), {}};
  problems.fields.push_back(read_problem(root, problems.grid, data));
  std::vector<ResultRequest> results = read_heat_results(root, problems.grid);
  return {as_any(std::move(problems)), std::move(results)};
}

// A cut cell has one temperature, which cannot serve both sides of a contact or of a thin layer.
void align_faces_with_layers(const Value& root, Grid& grid) {
  if (root["materials"].items.size() < 2) return;
  for (int a = 0; a < 3; ++a) {
    Axis& axis = grid.axes[a];
    std::vector<double> edges{axis.faces.front(), axis.faces.back()};
    for (const Value& region : root["regions"].items) {
      const Value* const range = region.find("material") != nullptr ? region.find(grid.names()[a]) : nullptr;
      for (const Value& end : range != nullptr ? std::span(range->items) : std::span<const Value>())
        edges.push_back(std::clamp(end.number(), edges[0], edges[1]));
    }
    std::ranges::sort(edges);
    const auto is_within = [&](double cells) {
      return
          [&, cells](double from, double to) { return to - from < cells * axis.width(axis.cell_at(from)); };
    };
    edges.erase(std::ranges::unique(edges, is_within(1e-4)).begin(), edges.end());
    if (!root["contacts"].items.empty() || std::ranges::adjacent_find(edges, is_within(2)) != edges.end())
      move_faces_onto(std::span(edges).subspan(1, edges.size() - 2), axis);
  }
}

}  // namespace

// NOLINTNEXTLINE(misc-use-internal-linkage): the registry calls it
ModelType type() {
  return {.name = "heat",
          .tables = {{"heat-case", "heat", keys}},
          .read = read_input,
          .align_grid = align_faces_with_layers};
}

}  // namespace heptad::heat
