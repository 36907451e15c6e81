// The heat that regions release in each cell, integrated over the cell. A region's `power` is spread over the
// volume that voids and later heated regions leave to it, so the total is right on any grid.
#pragma once

#include <vector>

#include "discretization/conduction/materials.hpp"
#include "discretization/time/load.hpp"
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
  Sources(Context& context, const Body& body, const std::vector<Region>& regions);

  bool varies_in_time() const;
  bool varies_in_space() const;
  void add_loads(Forcing& forcing);
  void evaluate(Context& context, const Period& period);

  // The heat per unit time in each cell, over the period last evaluated. The field is empty if nothing is
  // heated.
  const Field<>& heat() const { return heat_; }
  Supply supply() const { return supply_; }
  const RegionCells& cells() const { return cells_; }

  // Returns the heat per unit time of each region, by its label.
  std::vector<double> powers(Context& context) const;

  struct Density {
    HeldProgram value;
    double scale = 0;
    Box support{};  // the value is negligible outside it
  };

 private:
  struct Heater {
    Label label;
    Load load;
    Program program;
    double scale;
    std::optional<Load> profile;
    Program profile_program;
  };

  Reduction<2> release(Context& context, const std::vector<Density>& densities, double t);
  Reduction<1, 1> total_of(Context& context, Label region) const;

  const Geometry& geometry_;
  ProgramStore store_;
  std::vector<Heater> heaters_;
  RegionCells cells_;
  Buffer<Density> densities_;  // by label
  Field<> heat_;
  Buffer<double> heat_of_shares_;
  Supply supply_;
};

}  // namespace heptad::conduction
