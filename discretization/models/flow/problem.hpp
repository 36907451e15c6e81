// An incompressible flow of density 1 as plain data:
//   du/dt + div(u u) = -grad p + nu laplacian u + force + buoyancy T,   div u = 0,
//   dT/dt + div(u T) = kappa laplacian T.
// A side that no boundary names is a still, insulated wall. Nothing varies along an axis of one cell.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "discretization/geometry/patch.hpp"
#include "discretization/geometry/regions.hpp"
#include "solvers/krylov/settings.hpp"

namespace heptad::flow {

using Vector = std::array<Formula, 3>;

enum class Motion : std::uint8_t { given, slip, outflow };

// A boundary covers the faces of its sides within its bounds, and the surfaces of its obstacles.
struct Boundary : Patch {
  std::string name{};
  Motion motion = Motion::given;
  Vector velocity{};
  bool holds_temperature = false;
  Formula heat{};  // the temperature, or else the flux into the fluid
};

struct Obstacle : RegionShape {
  int boundary = 0;
};

// The volume per unit time through a section of a periodic axis.
struct FlowRate {
  int axis;
  Formula value;  // a function of t
};

enum class Advection : std::uint8_t { central, bounded };
enum class Diffusion : std::uint8_t { automatic, explicit_only, implicit_only };

inline constexpr std::array advection_names{"central", "bounded"};
inline constexpr std::array diffusion_names{"auto", "explicit", "implicit"};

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
};

inline constexpr std::array quantity_names{
    "velocity_x",     "velocity_y",  "velocity_z",  "temperature",  "pressure",
    "speed",          "vorticity_x", "vorticity_y", "vorticity_z",  "q",
    "kinetic_energy", "dissipation", "divergence",  "driving_force"};

inline Quantity component_of(Quantity first, int axis) {
  return static_cast<Quantity>(static_cast<int>(first) + axis);
}

struct Problem {
  Grid grid;
  double viscosity = 1;
  std::optional<double> diffusivity;  // none: there is no temperature
  Point buoyancy{};
  Vector force;
  std::optional<FlowRate> flow_rate;
  Advection advection = Advection::central;  // applies to temperature only
  std::vector<Boundary> boundaries;
  std::vector<Obstacle> obstacles;
  Vector initial_velocity;
  Formula initial_temperature;
  Timing timing;
  SolverOptions solver;
  StoppingRule stopping;
  SourceLocation solver_location;
  SourceLocation boundaries_location;
  std::vector<std::string> warnings;  // found while the case was read

  // The number of velocity components that are solved for.
  int components() const { return grid.axes[2].given ? 3 : 2; }

  double longest_side() const {
    return std::ranges::max(grid.axes, {},
                            [](const Axis& axis) { return axis.cells() > 1 ? axis.length() : 0; })
        .length();
  }

  // The time in which the slower of momentum and heat diffuses along the longest side.
  double diffusion_time() const {
    return longest_side() * longest_side() / std::min(viscosity, diffusivity.value_or(viscosity));
  }
};

}  // namespace heptad::flow
