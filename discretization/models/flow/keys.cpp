#include "discretization/models/flow/keys.hpp"

#include <fmt/format.h>

#include "discretization/conduction/input.hpp"
#include "discretization/conduction/nonlinear_input.hpp"
#include "discretization/models/flow/problem.hpp"

namespace heptad::flow {
namespace {

using namespace input;

Type turbulence_type() {
  Type type = record(
      "turbulence",
      {
          required("model", choice(words_of(eddy_model_names)),
                   "The model of the eddy viscosity. Only Vreman's vanishes at walls and in laminar shear."),
          optional("constant", number(positive),
                   "By default 0.07 for Vreman's model, and 0.1 for Smagorinsky's."),
          optional("length", formula(not_negative),
                   "Smagorinsky's mixing length, instead of the constant times the size of a cell."),
          defaulted("prandtl", number(positive), "0.9",
                    "The eddy viscosity over the eddy diffusivity of heat."),
      });
  type.main_key = "model";
  return type;
}

Type fluid_type() {
  const Words thermal{"diffusivity", "conductivity"};
  std::vector<Key> along;
  along.reserve(axis_names.size());
  for (const char* axis : axis_names)
    along.push_back(alternative(axis, schedule({}), "Along this periodic axis."));
  return record(
      "fluid",
      {
          alternative("viscosity", number(positive), "The kinematic viscosity."),
          alternative("dynamic_viscosity", number(positive), "The kinematic viscosity times the density."),
          optional("density", number(positive),
                   "Mass per volume; by default 1. Pressures and forces include it."),
          optional("diffusivity", number(positive),
                   "The thermal diffusivity. Without it or `conductivity`, there is no temperature."),
          optional("conductivity", number(positive), "Instead of `diffusivity`: the thermal conductivity."),
          optional("specific_heat", number(positive), "Heat per mass and degree. A `density` needs it.")
              .beside(thermal),
          optional("buoyancy", one_or_list(number()),
                   "A vector: the force per unit of mass and of temperature.")
              .beside(thermal),
          optional("gravity", one_or_list(number()), "Instead of `buoyancy`: the vector of gravity.")
              .beside(thermal),
          required("expansion", number(), "The coefficient of thermal expansion.").beside({"gravity"}),
          optional("reference_temperature", number(),
                   "The temperature without buoyancy, and by default that at the start and of what enters.")
              .beside(thermal),
          defaulted("advection", choice(words_of(advection_names)), "bounded",
                    "For temperature, `bounded` adds no new extrema and `central` conserves its square.")
              .beside(thermal),
          optional("turbulence", turbulence_type(), "Makes the run a large-eddy simulation."),
          optional("force", one_or_list(formula()), "A vector: the body force per unit of mass."),
          optional("flow_rate", record("flow-rate", along),
                   "The volume per unit time through a section, kept by a uniform force."),
      });
}

Type region_type() {
  return region_record(
      "obstacle",
      {
          optional("boundary", name(),
                   "Makes the region an obstacle with this surface: a still, insulated wall, unless "
                   "`boundaries` has it."),
          optional("material", name(),
                   "Makes the region a solid that conducts, or with `fluid` makes it fluid again."),
          optional("initial", formula(), "The temperature at the start."),
          optional("source", thermal_formula(), "Heat per unit time and volume."),
          optional("power", thermal_formula(),
                   "Heat per unit time in the whole region, instead of `source`."),
          conduction::profile_key(),
      },
      Cells::staggered);
}

Type boundary_type() {
  return boundary_record(
      "flow-boundary",
      {
          optional("velocity", one_or_list(formula()),
                   "The velocity vector of a moving wall or an inlet. By default the wall is still."),
          optional("slip", flag(), "Instead of `velocity`: a wall with no shear."),
          optional(
              "pressure", formula(),
              "Instead of `velocity`: an opening at this static pressure, which fluid may leave or enter."),
          optional("outflow", flag(), "The same as `pressure: 0`."),
          optional("temperature", formula(),
                   "The temperature of a wall, or of the fluid that enters. By default a wall is insulated."),
          optional("flux", thermal_formula(), "Instead of `temperature`: the heat flux inward."),
          optional("power", thermal_formula(),
                   "Instead of `temperature`: the heat per unit time through the whole boundary."),
          conduction::profile_key(),
          optional("convection", conduction::convection_type(),
                   "Instead of `temperature`: a film to the surroundings."),
          conduction::radiation_key(),
      },
      Cells::staggered);
}

Type initial_type() {
  return record("flow-initial", {
                                    optional("velocity", one_or_list(formula()),
                                             "A vector, made free of divergence; by default 0."),
                                    optional("temperature", formula(),
                                             "By default the reference temperature, or else 0 if that lies "
                                             "within the boundary temperatures."),
                                });
}

Type time_type() {
  Type type = record(
      "flow-time",
      {
          optional("end", number(positive),
                   "The time at which the run ends; it starts at 0. Only `steady` can replace it."),
          optional("steady", number(positive),
                   "Ends the run once the change that is still to come is below this share of the range."),
          defaulted("tolerance", number({1e-9, 1}), fmt::format("{}", Timing().tolerance),
                    "The largest error of a step, as a share of the largest speed and of the range of "
                    "temperature."),
          optional("cfl", number(positive),
                   "The largest Courant number of a step: by default 1, or 1.6 beside a `step`."),
          optional("step", number(positive), "The longest step, and the time between rows of the history."),
          defaulted("diffusion", choice(words_of(diffusion_names)), "auto",
                    "`auto` is implicit along the axes whose cells would otherwise set the step."),
          optional("average_from", number(not_negative), "Adds fields that are averaged from this time on."),
      });
  type.choices = {"steady"};
  return type;
}

Type result_type() {
  const std::vector own{
      conduction::boundary_key(),
      optional("weight", choice({"area", "flow"}),
               "With `flow`, the mean is that of the fluid which passes the boundary.")
          .beside({"boundary"}),
      conduction::material_key(),
      conduction::area_key(),
      alternative("force", name(), "The force of the fluid on this boundary or material, as a list."),
      alternative("torque", name(), "Its torque, as a list, or in 2D as one number."),
      required("about", one_or_list(number()), "The point about which the torque is taken.")
          .beside({"torque"}),
      alternative("heat_flow", name(),
                  "The heat per unit time that is conducted and carried in through this boundary."),
      alternative("flow_rate", name(), "The volume per unit time that enters through this boundary."),
  };
  return result_record("flow-result", choice(words_of(quantity_names)),
                       "The integral of a formula over the fluid. It may use the names of the fields. With "
                       "`liquid_fraction`, it includes the solids.",
                       own);
}

// An obstacle's boundary that `boundaries` lacks is added to it, as a still, insulated wall.
void add_plain_obstacles(Node& root) {
  if (root.find("regions") == nullptr) return;
  if (root.find("boundaries") == nullptr) root.items.push_back({Shape::map, root.place, "boundaries"});
  Node& boundaries = *std::ranges::find(root.items, "boundaries", &Node::name);
  const std::vector<Node>& regions = root.find("regions")->items;
  for (const Node& region : std::span(regions).first(std::min<std::size_t>(regions.size(), max_labels))) {
    const Node* const name = region.find("boundary");
    if (name != nullptr && boundaries.shape == Shape::map && boundaries.find(name->text) == nullptr)
      boundaries.items.push_back({Shape::map, name->place, name->text});
  }
}

}  // namespace

std::size_t complete_case(Node& root) {
  add_plain_obstacles(root);
  const auto time = std::ranges::find(root.items, "time", &Node::name);
  if (time != root.items.end() && time->shape == Shape::scalar && time->text == "steady")
    *time = {Shape::map, time->place, "time", "", {{Shape::scalar, time->place, "steady", "1e-4"}}};
  return 0;
}

std::vector<Key> keys() {
  return {
      required("grid", grid_type(), "The cells, along two or three axes."),
      required("fluid", fluid_type(), "The fluid's properties, and the forces that drive it."),
      conduction::temperature_unit_key(),
      defaulted("materials", table(conduction::material_type(), {0, 0.5 * max_labels}), "{}",
                "The solids that conduct heat. They are still."),
      defaulted("regions", list(region_type(), {0, max_labels}), "[]",
                "Obstacles, solids and sources of heat. A later one overwrites an earlier one."),
      defaulted("contacts", list(conduction::contact_type(), {0, max_labels}), "[]",
                "Resistances where two materials meet."),
      defaulted("boundaries", table(boundary_type(), {0, max_labels}), "{}",
                "A boundary within another overrides it. All other faces are still, insulated walls."),
      defaulted("initial", initial_type(), "{}", "The state at the start."),
      required("time", time_type(), "How long the run is, and how it steps. `steady` is `{steady: 1e-4}`."),
      defaulted(
          "solver",
          record(
              "pressure-solver",
              stencil_solver_keys(
                  "The residual at which a solve ends, relative to the one it starts from. By default it is "
                  "`time.tolerance`, but at most 1e-3; with a temperature, or a force or pressure that "
                  "varies in time, it is 1e-8.")),
          "{}", "How the pressure is solved for."),
      defaulted("results", table(result_type()), "{}", "The numbers to report."),
  };
}

}  // namespace heptad::flow
