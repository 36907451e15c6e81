// A conduction problem as plain data:  rho c dT/dt = div(k grad T) + q + S (saturation - T) - (U + decay) T.
// The supply S, the uptake U and the decay are those of a diffusing species; heat has none.
// Properties, sources and walls of heat may depend on T, and species may react with each other.
// Flux and power are positive into the solid. A side that no boundary names is insulated.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "discretization/formula/field_terms.hpp"
#include "discretization/geometry/patch.hpp"
#include "discretization/geometry/shape.hpp"
#include "discretization/model/quantities.hpp"
#include "solvers/krylov/settings.hpp"
#include "solvers/lines/method.hpp"

namespace heptad::conduction {

// The properties that an `integral` of the heat model may use beside the temperature.
inline constexpr std::array property_names{"liquid_fraction", "conductivity_x", "conductivity_y",
                                           "conductivity_z",  "conductivity",   "density",
                                           "specific_heat"};

// The latent heat is taken up evenly between two temperatures. A pure substance is given a tiny range.
struct Melting {
  double from = 0;
  double to = 1;
  double latent_heat = 0;  // per mass; 0 if the material does not melt

  HEPTAD_KERNEL double liquid_fraction(double temperature) const {
    return latent_heat > 0 ? std::clamp((temperature - from) / (to - from), 0.0, 1.0) : 0;
  }
};

struct Material {
  std::string name;
  std::array<Formula, 3> conductivity{1, 1, 1};
  Formula density = 1;
  Formula specific_heat = 1;
  Melting melting{};
  double typical_temperature = 0;  // one at which all properties are in range

  template <class Test>
  bool has_property(Test test) const {
    return test(conductivity[0]) || test(conductivity[1]) || test(conductivity[2]) || test(density) ||
           test(specific_heat);
  }
};

// A resistance per unit area on the faces between two materials.
struct Contact {
  std::array<int, 2> materials;
  Formula resistance;
  SourceLocation location;
};

// The boundary index of a void whose surface is insulated.
inline constexpr int no_boundary = -1;

enum class FaceMean : std::uint8_t { harmonic, arithmetic };
inline constexpr std::array face_mean_names{"harmonic", "arithmetic"};

// `material` and `boundary` count as one property of a cell, and so do `source` and `power`.
struct Region : RegionShape {
  std::optional<int> material{};  // an index into `materials`
  std::optional<int> boundary{};  // an index into `boundaries`; it makes the cells a void
  std::optional<Formula> initial{};
  std::optional<Formula> source{};   // per volume
  std::optional<Formula> power{};    // in total; never together with `source`
  std::optional<Formula> profile{};  // the weight by which the power is spread
  std::optional<Formula> supply{};
  Formula saturation = 0;
  std::optional<Formula> uptake{};
  std::vector<FieldTerm> terms{};  // the parts of the source or the power that depend on the temperature

  bool has_shaped_load() const { return profile || (source && source->axes() != 0); }
};

enum class BoundaryKind : std::uint8_t { temperature, flux, power, convection };

// A film's resistance is raised by this much before it is inverted, since it may be 0.
inline constexpr double least_resistance = 1e-15;

struct Radiation {
  Formula emissivity;
  Formula ambient;
};

// A boundary has the faces of its patch and the surface of its voids. One within another keeps its faces.
struct Boundary : Patch {
  std::string name{};
  BoundaryKind kind = BoundaryKind::flux;
  Formula value{};               // the temperature, flux, power or ambient temperature
  Formula h{};                   // for convection
  bool h_is_resistance = false;  // whether `h` holds 1 / h
  Formula added{};               // a flux or power beside convection
  bool added_is_power = false;
  std::optional<Formula> profile{};      // the weight by which a power is spread
  std::optional<Radiation> radiation{};  // its boundary is of the kind convection, perhaps with h = 0

  // A flux or a power that depends on the temperature is `input` times this factor, plus the rest.
  Formula input_factor = 1;
  Formula input_rest = 0;

  bool has_nonlinear_input() const { return input_factor.uses_fields() || input_rest.uses_fields(); }
  bool is_nonlinear() const { return radiation || h.uses_fields() || has_nonlinear_input(); }
  bool has_outside() const { return kind == BoundaryKind::temperature || kind == BoundaryKind::convection; }
  bool has_power() const { return kind == BoundaryKind::power || added_is_power; }
  const Formula& input() const { return has_outside() ? added : value; }
  bool has_shaped_load() const { return profile || input().axes() != 0; }
  bool has_shaped_film() const { return may_be_narrow(h); }
};

enum class Scheme : std::uint8_t { tr_bdf2, crank_nicolson, backward_euler, adi, lod };
inline constexpr std::array scheme_names{"tr_bdf2", "crank_nicolson", "backward_euler", "adi", "lod"};

inline constexpr double default_tolerance = 1e-3;

inline const char* name_of(std::optional<Scheme> scheme) {
  return scheme ? scheme_names[static_cast<std::size_t>(*scheme)] : "";
}

struct Problem {
  Grid grid;
  std::array<bool, 3> is_fitted{};  // the axes that `grid.fit` has made
  std::string field = "temperature";
  int number = 0;  // among the fields of the case
  bool is_species = false;
  bool holds_fluid = false;         // whether the first material is a fluid, which fills what no region holds
  double least_capacity = 0;        // of a cut cell, per volume of the whole cell
  std::vector<Material> materials;  // a single one fills the grid
  std::vector<Region> regions;
  std::vector<Boundary> boundaries;
  std::vector<Contact> contacts;
  FaceMean face_mean = FaceMean::harmonic;
  std::optional<Formula> initial;  // where no region sets one
  Formula decay = 0;
  std::optional<Formula> reaction;          // of the species, by their numbers
  bool is_coupled = false;                  // whether the species has a reaction, or takes part in one
  std::array<bool, 3> sweeps_for_others{};  // the axes along which any coupled species conducts
  bool reactions_keep_sign = true;          // whether no reaction consumes a species that has run out
  std::optional<double> absolute_zero;
  double first_guess = 0;  // the temperature from which a nonlinear steady state is sought

  std::optional<Scheme> scheme;     // empty for a steady problem
  std::optional<double> tolerance;  // the error aimed at, as a share of the range; empty if steps are fixed
  int damped_steps = 2;             // each is taken as two fully implicit half steps
  SolverOptions solver;
  StoppingRule stopping;
  LineMethod lines = LineMethod::automatic;
  bool ignores_tolerance = false;   // whether the case gives one although its steps are fixed
  bool reports_wall_flows = false;  // whether a result is the flow through a boundary

  // The results that may depend on this field. A narrow source fails the run only if one depends on it.
  std::vector<ResultRequest> results;

  // Where the case gives `regions`, `boundaries`, `initial`, `solver.method` and `solver.order`, for error
  // messages.
  SourceLocation regions_location;
  SourceLocation boundaries_location;
  SourceLocation initial_location;
  SourceLocation solver_location;
  SourceLocation order_location;

  bool is_split() const { return scheme == Scheme::adi || scheme == Scheme::lod; }
  bool is_fused() const { return scheme == Scheme::adi && !has_voids() && !reacts() && !is_coupled; }
  int order() const { return scheme == Scheme::backward_euler || scheme == Scheme::lod ? 1 : 2; }
  bool has_voids() const {
    return std::ranges::any_of(regions, [](const Region& region) { return region.boundary.has_value(); });
  }
  bool melts() const {
    return std::ranges::any_of(materials,
                               [](const Material& material) { return material.melting.latent_heat > 0; });
  }
  bool radiates() const {
    return std::ranges::any_of(boundaries,
                               [](const Boundary& boundary) { return boundary.radiation.has_value(); });
  }
  bool has_nonlinear_loads() const {
    return is_coupled || std::ranges::any_of(boundaries, &Boundary::is_nonlinear) ||
           std::ranges::any_of(regions, [](const Region& region) { return !region.terms.empty(); });
  }
  bool is_nonlinear() const {
    const auto uses_fields = [](const Formula& formula) { return formula.uses_fields(); };
    return has_nonlinear_loads() || melts() ||
           std::ranges::any_of(contacts, uses_fields, &Contact::resistance) ||
           std::ranges::any_of(materials,
                               [&](const Material& material) { return material.has_property(uses_fields); });
  }
  bool shows_materials() const { return materials.size() > 1 || has_voids(); }
  bool reacts() const {
    return !decay.is_constant() || decay() != 0 ||
           std::ranges::any_of(regions, [](const Region& region) { return region.supply || region.uptake; });
  }
  bool gives_initial() const {
    return initial ||
           std::ranges::any_of(regions, [](const Region& region) { return region.initial.has_value(); });
  }
};

// Chosen steps change the matrix whenever their length changes, and a nonlinear problem in every iteration.
inline Reuse reuse_of(const Problem& problem) {
  if (problem.is_nonlinear()) return Reuse::a_few_times;
  if (!problem.scheme || problem.is_split()) return Reuse::once;
  return problem.tolerance || problem.holds_fluid ? Reuse::a_few_times : Reuse::many_times;
}

// Heat has one field, and diffusion one for each species. Each species is a
// problem of unit capacity whose conductivity is its diffusivity. All have the same grid, scheme and voids.
struct Problems {
  Grid grid;
  std::vector<Problem> fields;
};

}  // namespace heptad::conduction
