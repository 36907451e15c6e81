// Incompressible flow by staggered finite volumes and three Runge-Kutta stages, each ending in a projection.
// The length of a step depends on the previous step, so the host waits for each.
#pragma once

#include <optional>

#include "discretization/model/any_problem.hpp"
#include "discretization/models/flow/implicit.hpp"
#include "discretization/models/flow/projection.hpp"
#include "discretization/models/flow/sampling.hpp"
#include "discretization/models/flow/stability.hpp"
#include "discretization/models/flow/steady_state.hpp"
#include "discretization/models/flow/turbulence.hpp"
#include "discretization/models/flow/walls.hpp"
#include "discretization/time/load.hpp"

namespace heptad::flow {

// An error estimate costs a third of a step. While the error is below `small_error` tolerances, stability
// sets the steps, and the error changes too slowly to be worth an estimate in each.
inline constexpr double small_error = 0.3;
inline constexpr int steps_per_estimate = 12;

// The heat that has passed a surface, over the fluid's conductivity, and the part of it that passed a thermal
// layer too thin for the grid. That part weights the layer's thickness in cells, and their width.
struct LayerRecord {
  double heat = 0;
  double unresolved_heat = 0;
  double cells = 0;
  double width = 0;
};

std::shared_ptr<AnyProblem> as_any(Problem problem);

class FlowModel final : public Model, public Transient {
 public:
  // Projects the initial velocity, so that it is free of divergence.
  FlowModel(Context& context, std::shared_ptr<const Problem> problem);

  Transient* transient() override { return this; }
  StepLimit limit() const override {
    return {.max_dt = longest_step_,
            .tolerance = problem_.timing.tolerance,
            .error_order = steps_to_estimate_ > 0 ? 0 : 3};
  }
  bool is_steady() const override { return is_steady_; }
  void enqueue_step(double t, double dt) override;
  double finish_step() override;
  std::string failure() const override { return heat_ ? heat_->model().failure() : ""; }
  Forcing forcing() override { return forcing_; }
  void head_for(double horizon, bool is_end) override;
  std::unique_ptr<Quantities> quantities() override;
  void checkpoint(const Archive& archive) override;
  std::vector<NamedField> fields() const override {
    return sampler_.fields(context_, state_.in(), heat_.get(), time_);
  }
  std::vector<NamedField> constant_fields() const override { return sampler_.shape_fields(heat_.get()); }
  std::optional<SurfaceMesh> surface() const override {
    return problem_.obstacles.empty() ? std::nullopt
                                      : std::optional(sampler_.surface(context_, in(), heat_.get(), time_));
  }
  std::optional<Balance> balance(double t) override;
  std::optional<std::string> inaccuracy() override;
  const SolverStats& stats() const override;

  const StaggeredGrid& mesh() const { return mesh_; }
  FlowView in() const { return state_.in(); }
  const Problem& problem() const { return problem_; }
  const Projection& projection() const { return projection_; }
  ConjugateHeat* heat() const { return heat_.get(); }  // null unless the conduction model has the temperature

 private:
  void project_at(double t);
  void take_stage(const Stage& stage);
  Interval temperature_bounds(Interval step) const;
  void look_ahead(FlowStats stats);
  void widen_ranges(double speed, Interval temperature);
  FieldSizes scales() const;
  void require_sanity(const FlowStats& stats) const;
  void judge_steadiness(FieldSizes change, double duration);
  void record_layers();
  void checkpoint_layers(const Archive& archive);
  bool has_velocity_settled(double share, double until) const;
  bool has_settled(double share, double until) const;

  Context& context_;
  std::shared_ptr<const Problem> shared_problem_;
  const Problem& problem_ = *shared_problem_;
  StaggeredGrid mesh_;
  State state_;
  std::unique_ptr<ConjugateHeat> heat_;
  mutable SolverStats report_;
  std::optional<EddyViscosity> eddies_;
  Walls walls_;
  Ports ports_;
  Projection projection_;
  std::optional<ImplicitDiffusion> implicit_;
  Sampler sampler_;
  FlowStatsQueue stats_;
  StepErrorSum error_sum_;
  Stability stability_;
  std::vector<Load> loads_;
  Forcing forcing_;
  ForcingBounds forcing_bounds_{};
  double longest_step_ = 0;
  int steps_to_estimate_ = 0;  // the steps before the next one whose error is estimated

  // The largest speed and the range of temperature, of the fluid so far and of the walls until the next
  // output.
  double top_speed_ = 0;
  Interval temperatures_ = no_range;
  double driven_speed_ = 0;  // what forces might give the fluid, and fluxes the cells at a wall
  double driven_rise_ = 0;
  double horizon_ = 0;

  std::array<Approach, 2> approaches_;  // of the velocity and of the temperature
  std::array<Plateau, 2> plateaus_;     // of the rate of change over the range so far, and of the rate itself
  std::vector<LayerRecord> layer_records_ = std::vector<LayerRecord>(problem_.boundaries.size());
  double layers_recorded_at_ = 0;
  bool may_refuse_layers_ = true;  // not in a run from an older format, whose grid cannot change
  ConjugateHeat::Outcome conducted_;
  double eddy_stiffness_ = 0;
  bool has_staircase_ = false;  // whether the fields come from a checkpoint without true shapes
  bool is_steady_ = false;
  double pressure_time_ = -1;  // the middle of the last stage
  double time_ = 0;
  double dt_ = 0;  // the last step's length
  Count steps_ = 0;
};

}  // namespace heptad::flow
