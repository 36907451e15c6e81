// `model: heat`: its keys, and their reader. discretization/conduction solves it.
#include <fmt/format.h>

#include <algorithm>

#include "discretization/conduction/input.hpp"
#include "discretization/conduction/nonlinear_input.hpp"
#include "discretization/conduction/plan.hpp"

namespace heptad::heat {
namespace {

using namespace input;
using namespace conduction;

Type region_type() {
  return region_record(
      "heat-region",
      {
          optional("material", name(), "The material of the region's cells."),
          optional("boundary", name(),
                   "Makes the region a void, which is not solved for and has this boundary as its surface."),
          optional("initial", formula(), "The temperature at the start."),
          optional("source", thermal_formula(), "Heat per unit time and volume."),
          optional(
              "power", thermal_formula(),
              "Heat per unit time in the whole region, instead of `source`. It may not vary with position."),
          profile_key(),
      },
      Cells::cut);
}

Type boundary_type() {
  return boundary_record(
      "heat-boundary",
      {
          optional("temperature", formula(), "The temperature of the surface."),
          optional("flux", thermal_formula(), "Heat per unit time and area, into the solid."),
          optional("power", thermal_formula(),
                   "Heat per unit time through the whole boundary, into the solid. It may not vary with "
                   "position."),
          profile_key(),
          optional("convection", convection_type(),
                   "A flux of h (ambient - surface temperature) into the solid. It may stand beside `flux` "
                   "or `power`."),
          radiation_key(),
      },
      Cells::cut);
}

Type result_type() {
  const std::vector own{
      boundary_key(),
      material_key(),
      area_key(),
      alternative("heat_flow", name(), "The heat per unit time that enters the solid through this boundary."),
      alternative(
          "energy", choice({"stored", "supplied", "imbalance"}),
          "The total since the start, or the rate in a steady case. The imbalance is supplied less stored."),
  };
  return result_record("heat-result", choice({"temperature", "liquid_fraction"}),
                       "The integral of a formula over the solid. It may use `temperature`, "
                       "`liquid_fraction`, `density`, `specific_heat`, "
                       "`conductivity_x` and so on, and their mean `conductivity`.",
                       own);
}

std::vector<Key> keys() {
  const Type time = time_type("heat-time", {scheme_names.begin(), scheme_names.end() - 1});
  return {
      required("grid", grid_type(Cells::cut), "The cells, along one, two or three axes."),
      temperature_unit_key(),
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

Problem read_problem(const Value& root, const Grid& grid, const DataSource& data) {
  Problem problem;
  problem.grid = grid;
  read_numerics(root, problem);
  read_solids(root, data, problem);
  problem.face_mean = root["face_mean"].choice<FaceMean>();
  read_initial(root, problem);
  prepare_nonlinear(root, problem);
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
  problems.fields[0].results = results;
  return {as_any(std::move(problems)), std::move(results)};
}

void align_faces_with_layers(const Value& root, Grid& grid) {
  for (int a = 0; a < 3; ++a) move_faces_onto(edges_of_layers(root, grid, a), grid.axes[a]);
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
