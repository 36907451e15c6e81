// A conduction problem on a back end, with its temperature. The constructor checks every cell and face.
#pragma once

#include "discretization/conduction/boundary_conditions.hpp"
#include "discretization/conduction/nonlinear_sources.hpp"
#include "discretization/conduction/reactions.hpp"

namespace heptad::conduction {

struct State {
  State(Context& context, const Problem& problem);
  State(const State&) = delete;
  State& operator=(const State&) = delete;

  const Body& body() const { return materials.body(); }

  // Fills the halo of the temperature. Call it after every change.
  void share_temperature(Context& context) {
    fill_halo(context, geometry.partition(), temperature.out(), {.corners = true});
  }

  // The mean, the range and the raise all leave out the voids.
  double mean_temperature(Context& context) const;
  Interval temperature_range(Context& context) const;
  void raise_temperature(Context& context, double amount);

  // The value in a void is NaN.
  std::vector<double> liquid_fractions(Context& context) const;

  // A checkpoint from before cut cells holds 0 wherever a centre lies in a void. This continues the solid
  // there.
  void continue_into_cut_cells(Context& context);

  // Sets negative values to 0, and scales the others so that the total stays.
  void clip_negative_values(Context& context);

  // Whether the data last evaluated can only add to a field that is 0.
  bool keeps_sign() const {
    return supply().net >= (1 - 1e-12) * supply().gross && walls_now.outside.from >= 0 &&
           reactions.targets().from >= 0 && materials.problem().reactions_keep_sign;
  }

  // Whether steps of equal length have the same matrix.
  bool has_constant_matrix() const {
    return !walls.conductance_varies_in_time() && !reactions.varies_in_time();
  }

  // If no wall has an outside temperature and nothing reacts, a steady state needs inputs that cancel.
  bool is_pure_neumann() const {
    return !materials.problem().is_nonlinear() && walls_now.conductance == 0 && reactions.total_loss() == 0;
  }
  Supply supply() const {
    return {sources.supply().net + walls_now.supply.net, sources.supply().gross + walls_now.supply.gross};
  }

  Geometry geometry;
  Field<> temperature;
  Materials materials;
  BoundaryConditions walls;
  Sources sources;
  Reactions reactions;
  NonlinearSources nonlinear_sources;
  std::vector<double> region_volumes;  // what each region holds of the solid or of a void, by its label
  Field<> carried;            // the heat per unit time that a flow brings into each cell, if there is one
  Field<> remainder;          // the temperature's rounding error, kept only if a wall flow needs it
  mutable Field<> fractions;  // room for the liquid fractions of a frame, if anything melts
  BoundaryFaces walls_now;    // the boundary values at the time of `temperature`
  std::vector<std::string> warnings;
};

// Heat inputs count as balanced if their sum is at most this fraction of their magnitudes.
inline constexpr double balanced_to_rounding = 1e-9;

}  // namespace heptad::conduction
