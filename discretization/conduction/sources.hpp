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

// The largest density of a load in some cells, and the label of the last region that has a load there.
using LabelledPeak = Reduction<0, 2>;

// The largest magnitude of a load among 5 points along each axis of a box. The outer points lie just within
// it, since an array would give the next cell's value on a face. If their mean is far below the load's known
// mean, they have missed its peak, and its upper bound serves.
HEPTAD_KERNEL double peak_of(const HeldProgram& load, const Bounds& box, double t, double mean) {
  const int count = load.program.length == 0 ? 1 : 125;
  double peak = mean;
  double sum = 0;
  for (int n = 0; n < count; ++n) {
    Point at{};
    for (int a = 0, digits = n; a < 3; ++a, digits /= 5)
      at[a] = box[a].middle() + 0.249 * (digits % 5 - 2) * box[a].length();
    const double value = std::fabs(load(at, t));
    peak = std::fmax(peak, value);
    sum += value;
  }
  const double bound = sum < 0.5 * count * mean ? load.enclosure(box, t).magnitude() : peak;
  return std::isfinite(bound) ? std::fmax(bound, peak) : peak;
}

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

  LabelledPeak peak_density(Context& context, const Box& cells) const;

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
  double time_ = 0;  // of the period last evaluated

  // A share that a contact or a layer parts from its cell's node heats the neighbour in its own material.
  Buffer<std::int8_t> share_sides_;  // where that neighbour lies, or no_side
  std::vector<int> used_sides_;      // on any rank
  Field<> passed_;
  Field<> delivered_;
};

}  // namespace heptad::conduction
