// The heat that regions release in each cell, integrated over the cell. A region's `power` is spread over the
// volume that voids and later heated regions leave to it, so the total is right on any grid.
#pragma once

#include <vector>

#include "discretization/conduction/materials.hpp"
#include "discretization/conduction/separable_means.hpp"
#include "solvers/base/reduction.hpp"

namespace heptad::conduction {

// Heat per unit time that enters regardless of the temperature.
struct Supply {
  double net = 0;
  double gross = 0;  // the sum of magnitudes
};

RegionValues heating_of(const std::vector<Region>& regions);

// Returns the factor that makes a profile whose integral is `weight` deliver the power. Refuses a profile
// that is negative somewhere, as `most_negative` says, or has no weight.
double scale_of_profile(const Formula& profile, double power, double weight, double most_negative, double t);

class Sources {
 public:
  Sources(Context& context, const Body& body, const Problem& problem);

  bool varies_in_time() const;
  bool varies_in_space() const;
  void add_loads(Forcing& forcing);
  void evaluate(Context& context, const Period& period);

  // The heat per unit time in each cell, over the period last evaluated. The field is empty if nothing is
  // heated.
  const Field<>& heat() const { return delivered_ ? delivered_ : heat_; }
  Supply supply() const { return supply_; }
  const Box& support() const { return support_; }  // the heat is negligible outside it
  const RegionCells& cells() const { return cells_; }

  // Returns the heat per unit time of each region, by its label.
  std::vector<double> powers(Context& context) const;

  struct Density {
    HeldProgram value;
    double scale = 0;
    Box support{};                      // the value is negligible outside it
    const double* of_shares = nullptr;  // its means over the shares of cut cells, if it varies within them
    FactorTables tables{};
  };

  const Density* densities() const { return densities_.data(); }  // by label, in the back end's memory

 private:
  struct Heater {
    Label label;
    Load load;
    Program program;
    double scale;
    std::optional<Load> profile;
    Program profile_program;
  };

  void route_around_barriers(Context& context, const Body& body, const Problem& problem);
  void deliver(Context& context);
  Reduction<2> release(Context& context, const std::vector<Density>& densities, double t);
  Reduction<1, 1> total_of(Context& context, Label region) const;

  const Geometry& geometry_;
  ProgramStore store_;
  std::vector<Heater> heaters_;
  std::vector<SeparableMeans> means_;  // by region: of its profile if it has one, and else of its load
  RegionCells cells_;
  Buffer<Density> densities_;  // by label
  Field<> heat_;
  Buffer<double> heat_of_shares_;
  Supply supply_;
  Box support_{};

  // A share that a contact or a layer parts from its cell's node heats the neighbour in its own material.
  Buffer<std::int8_t> share_sides_;  // where that neighbour lies, or no_side
  std::vector<int> used_sides_;      // on any rank
  Field<> passed_;
  Field<> delivered_;
};

}  // namespace heptad::conduction
