// An incompressible flow as plain data. Pressures and forces are per unit of density:
//   du/dt + div(u u) = -grad p + div(2 (nu + nu_t) S) + force + buoyancy (T - reference),   div u = 0,
//   dT/dt + div(u T) = div((kappa + nu_t / Pr_t) grad T).
// A side that no boundary names is a still, insulated wall. Nothing varies along an axis of one cell.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "discretization/conduction/problem.hpp"
#include "discretization/model/quantities.hpp"

namespace heptad::flow {

using Vector = std::array<Formula, 3>;

enum class Motion : std::uint8_t { given, slip, open };

// A boundary covers its patch on the sides, and the surfaces of its obstacles.
struct Boundary : Patch {
  std::string name{};
  Motion motion = Motion::given;
  Vector velocity{};
  Formula pressure{};  // of an opening, times the density
  bool holds_temperature = false;
  Formula heat{};                   // the temperature, or else the flux into the fluid
  std::optional<Formula> inflow{};  // the temperature of what enters, if the boundary gives one

  bool moves() const {
    return std::ranges::any_of(velocity, [](const Formula& u) { return !u.is_constant() || u() != 0; });
  }
  bool passes_heat() const { return holds_temperature || !heat.is_constant() || heat() != 0; }
};

// An obstacle or a conducting solid. Without a boundary, the region gives its volume back to the fluid.
struct Obstacle : RegionShape {
  std::optional<int> boundary = 0;
};

// The volume per unit time through a section of a periodic axis.
struct FlowRate {
  int axis;
  Formula value;  // a function of t
};

enum class Advection : std::uint8_t { bounded, central };
enum class Diffusion : std::uint8_t { automatic, explicit_only, implicit_only };
enum class EddyModel : std::uint8_t { vreman, smagorinsky };

inline constexpr std::array advection_names{"bounded", "central"};
inline constexpr std::array diffusion_names{"auto", "explicit", "implicit"};
inline constexpr std::array eddy_model_names{"vreman", "smagorinsky"};

struct Turbulence {
  EddyModel model;
  double constant;
  std::optional<Formula> length;  // Smagorinsky's mixing length, instead of the constant times the cell
  double prandtl;
};

struct Timing {
  double end = 1;
  bool has_end = true;  // if not, the flow must be steady by `end`, which is far beyond any time scale
  double cfl = 1;
  double tolerance = 1e-3;
  std::optional<double> steady;
  std::optional<double> average_from;
  Diffusion diffusion = Diffusion::automatic;
};

enum class Quantity : std::uint8_t {
  velocity_x,
  velocity_y,
  velocity_z,
  temperature,
  pressure,
  speed,
  vorticity_x,
  vorticity_y,
  vorticity_z,
  q,
  kinetic_energy,
  dissipation,
  divergence,
  driving_force,
  eddy_viscosity,
  liquid_fraction,  // of the solids; it is 0 in the fluid
};

inline constexpr std::array quantity_names{
    "velocity_x",     "velocity_y",  "velocity_z",  "temperature",   "pressure",
    "speed",          "vorticity_x", "vorticity_y", "vorticity_z",   "q",
    "kinetic_energy", "dissipation", "divergence",  "driving_force", "eddy_viscosity",
    "liquid_fraction"};

inline bool exists_in_solids(int field) {
  return field == static_cast<int>(Quantity::temperature) ||
         field == static_cast<int>(Quantity::liquid_fraction);
}

inline Quantity component_of(Quantity first, int axis) {
  return static_cast<Quantity>(static_cast<int>(first) + axis);
}

struct Problem {
  Grid grid;
  double density = 1;
  double viscosity = 1;               // kinematic
  std::optional<double> diffusivity;  // none: there is no temperature
  double capacity = 1;                // the density times the specific heat
  Point buoyancy{};
  std::optional<double> reference_temperature;
  Vector force;
  std::optional<FlowRate> flow_rate;
  std::optional<Turbulence> turbulence;
  Advection advection = Advection::bounded;  // applies to temperature only
  std::vector<Boundary> boundaries;          // those of the case, then the surface of each material
  std::size_t material_count = 0;
  std::vector<Obstacle> obstacles;
  Vector initial_velocity;
  Formula initial_temperature;
  Timing timing;
  SolverOptions solver;
  StoppingRule stopping;
  std::optional<double> stage_tolerance;  // replaces the tolerance in the projections of a step
  SourceLocation solver_location;
  SourceLocation regions_location;
  SourceLocation boundaries_location;
  std::vector<std::string> warnings;  // found while the case was read

  // Conduction in the fluid, which is its first material, and in the solids. It is needed wherever the flow's
  // own diffusion in a plain box does not serve.
  std::optional<conduction::Problem> conduction;
  bool needs_conduction = false;

  // The results for whose sake a thermal boundary layer must be resolved.
  std::vector<ResultRequest> results;

  // The number of velocity components that are solved for.
  int components() const { return grid.axes[2].given ? 3 : 2; }

  // The temperature of fluid that enters where its boundary gives none.
  Formula surroundings() const {
    return reference_temperature ? Formula(*reference_temperature) : initial_temperature;
  }

  std::size_t named_boundaries() const { return boundaries.size() - material_count; }
  bool has_openings() const { return std::ranges::count(boundaries, Motion::open, &Boundary::motion) > 0; }

  double longest_side() const {
    return std::ranges::max(grid.axes, {},
                            [](const Axis& axis) { return axis.cells() > 1 ? axis.length() : 0; })
        .length();
  }

  double shortest_side() const {
    double shortest = longest_side();
    for (const Axis& axis : grid.axes)
      shortest = axis.cells() > 1 ? std::min(shortest, axis.length()) : shortest;
    return shortest;
  }

  // The time in which the slower of momentum and heat diffuses along the longest side.
  double diffusion_time() const {
    return longest_side() * longest_side() / std::min(viscosity, diffusivity.value_or(viscosity));
  }
};

}  // namespace heptad::flow
