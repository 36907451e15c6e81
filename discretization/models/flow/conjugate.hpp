// One energy equation for the fluid and the solids:  C dT/dt = A(T) + R(T),  where A is advection, and R is
// conduction with its sources and walls. The flow's stages integrate A beside the last step's mean of R. The
// conduction model then takes the same step with the mean of A as a source. This splitting conserves heat, is
// of second order, and leaves a steady state independent of the step (Speth et al., 2013).
//
// The node of a cut cell may lie in a solid or very near a wall, which then pins it to its own temperature.
// The fluid that passes through the cell lies further out. It keeps the temperature with which it came, as
// far as the node is pinned; otherwise every oblique stream would draw heat from the wall that conduction
// cannot deliver.
#pragma once

#include "discretization/conduction/model.hpp"
#include "discretization/models/flow/state.hpp"

namespace heptad::flow {

class ConjugateHeat {
 public:
  // Gives the flow its initial temperature.
  ConjugateHeat(Context& context, const std::shared_ptr<const Problem>& problem, const StaggeredGrid& mesh,
                State& state);

  conduction::ConductionModel& model() { return model_; }
  const conduction::ConductionModel& model() const { return model_; }

  // Turns a stage's advection of whole cells of fluid into the change of each true cell, and adds conduction.
  void complete(Context& context, const Stage& stage, const FlowView& flow, const StageOutput& to) const;

  struct Outcome {
    double error = 0;    // over what is allowed
    double rate = 0;     // the largest rate of change that the flow's stages have not seen
    double clipped = 0;  // the most by which a temperature had left its bounds
    Interval range{};    // over the fluid and the solids
  };

  // Takes the step, once the flow's stages have.
  Outcome conduct(Context& context, double t, double dt, Interval bounds, State& state);

  // Updates the temperature that the fluid carries. Call it after each stage but the last.
  void follow_streams(Context& context, double t, State& state);

  // The largest Courant rate of a cut cell, which holds less than a whole one.
  double courant_rate(Context& context, const FlowView& flow) const;

  // A bound on the time in which the temperature settles, if it does.
  double slowest_time(Context& context) const;

  void checkpoint(Context& context, const Archive& archive, double t, State& state);

 private:
  void copy_to_flow(Context& context, double t, State& state);

  bool jumps_to_its_level() const;
  double settle_level(Context& context, double gain, State& state);

  const Problem& problem_;
  const StaggeredGrid& mesh_;
  conduction::ConductionModel model_;
  Field<> capacity_;
  Field<> pinning_;                        // from 0 to 1; empty without cut cells
  std::array<Buffer<double>, 2> streams_;  // the advected temperature, and the one before
  Field<> drift_;                          // R / C, as a mean over the last step
};

}  // namespace heptad::flow
