// A conduction problem as plain data:  rho c dT/dt = div(k grad T) + q.
// Flux and power are positive into the solid. A side that no boundary names is insulated.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "discretization/formula.hpp"
#include "discretization/grid.hpp"
#include "discretization/origin.hpp"
#include "solvers/krylov/settings.hpp"
#include "solvers/lines/method.hpp"

namespace heptad {

struct Material {
  std::string name;
  std::array<Formula, 3> conductivity{1, 1, 1};
  Formula density = 1;
  Formula specific_heat = 1;

  template <class Test>
  bool has_property(Test test) const {
    return test(conductivity[0]) || test(conductivity[1]) || test(conductivity[2]) || test(density) ||
           test(specific_heat);
  }
};

// The cells whose centres lie within the bounds and where the formula is not 0. Each of material, initial
// value and heating (source or power) comes from the last region that sets it.
struct Region {
  Bounds bounds;
  Formula where = 1;            // of x, y and z
  std::optional<int> material;  // an index into `materials`
  std::optional<Formula> initial;
  std::optional<Formula> source;  // per volume
  std::optional<Formula> power;   // in total; never together with `source`
  Origin origin;
};

enum class BoundaryKind : std::uint8_t { temperature, flux, power, convection };

// The faces of the sides whose centres lie within the bounds. A later boundary takes faces from an earlier
// one.
struct Boundary {
  std::string name;
  std::vector<int> sides;  // none on a periodic axis
  Bounds bounds;
  BoundaryKind kind = BoundaryKind::flux;
  Formula value;                 // the temperature, flux, power or ambient temperature
  Formula h;                     // for convection
  bool h_is_resistance = false;  // that is, its reciprocal
  Origin origin;
};

enum class Scheme : std::uint8_t { crank_nicolson, backward_euler, adi };

inline constexpr std::array scheme_names{"crank_nicolson", "backward_euler", "adi"};

struct HeatProblem {
  Grid grid;
  std::vector<Material> materials;  // a single one fills the grid
  std::vector<Region> regions;
  std::vector<Boundary> boundaries;
  std::optional<Formula> initial;  // where no region sets one

  std::optional<Scheme> scheme;  // none: steady
  int damped_steps = 2;          // each is taken as two fully implicit half steps
  PreconditionerKind preconditioner = PreconditionerKind::automatic;
  TriangularMethod triangular = TriangularMethod::automatic;
  StoppingRule stopping;
  LineMethod lines = LineMethod::automatic;

  // Of the keys `regions`, `boundaries` and `initial`, or of the case itself where one is absent.
  Origin regions_origin;
  Origin boundaries_origin;
  Origin initial_origin;

  bool gives_initial() const {
    return initial ||
           std::ranges::any_of(regions, [](const Region& region) { return region.initial.has_value(); });
  }
};

}  // namespace heptad
