// Heat conduction by cell-centred finite volumes:  C dT/dt = R(T, t),  R being the heat into each cell.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <queue>
#include <vector>

#include "discretization/conduction/coupled_adi.hpp"
#include "discretization/conduction/error_estimate.hpp"
#include "discretization/conduction/narrow_sources.hpp"
#include "discretization/conduction/nonlinear_solver.hpp"
#include "discretization/conduction/output.hpp"
#include "discretization/model/model.hpp"

namespace heptad::conduction {

class ConductionModel final : public Model, public Transient {
 public:
  ConductionModel(Context& context, std::shared_ptr<const Problem> problem);

  Transient* transient() override { return problem_.scheme ? this : nullptr; }
  void solve() override;
  StepLimit limit() const override;
  void enqueue_step(double t, double dt) override;
  double finish_step() override;
  Forcing forcing() override { return forcing_; }
  void head_for(double horizon, bool is_end) override;
  void checkpoint(const Archive& archive) override;
  std::unique_ptr<Quantities> quantities() override;
  std::string failure() const override { return failure_; }
  std::vector<NamedField> fields() const override { return solved_fields_of(context_, *state_); }
  std::vector<NamedField> constant_fields() const override { return shape_fields_of(*state_); }
  std::optional<SurfaceMesh> surface() const override { return surface_of(context_, *state_); }
  std::optional<Balance> balance(double t) override { return balance_of(context_, *state_, t); }
  std::optional<EnergyBalance> energy_balance() const override { return energy_; }
  const SolverStats& stats() const override { return stepper_->report(); }
  std::optional<std::string> inaccuracy() override;
  std::optional<LinearSystem> last_system() const override;

  const Problem& problem() const { return problem_; }
  const State& state() const { return *state_; }
  State& state() { return *state_; }

  // Makes this model solve and step those models too, which must include itself, in one nonlinear iteration
  // or one split step. Each must still finish its own steps.
  void lead(std::vector<ConductionModel*> coupled);

  // Returns an address at which each later step leaves its mean flow through the boundary, weighted by theta.
  // For an unsplit scheme, its integral over time agrees with the energy stored, even after an abrupt start.
  const double* track_flow(int boundary);

 private:
  // A solve that is not yet in the energy balance.
  struct QueuedSolve {
    double duration;
    double end;
    double from_sources;  // heat per unit time
    bool ends_step;
    std::optional<StepOutcome> outcome{};  // that of a nonlinear solve
  };

  void assemble_materials(double t);
  Period period_of(Interval step, double theta) const {
    return {step, within_jumps(forcing_.signals, step), theta};
  }
  BoundaryFaces& hold_data(const Period& period);
  void move_walls_to(double t);
  void begin_solves(bool ends_step);
  void solve_nonlinear(double owed, bool ends_step);
  void solve_nonlinear_stage(const Period& period, Interval share);
  void add_tracked_flows(const BoundaryFaces& walls, double weight);
  void finish_solves();

  // These step all the coupled models. `share` is the part of the whole step that the stage covers. The last
  // stage ends at 1.
  void take_stage(const Period& period, double theta, double duration, Interval share);
  void take_theta_step(double t, double dt, double theta, Interval share = {0, 1});
  void take_tr_bdf2_step(double t, double dt);

  void take_fixed_step(double t, double dt);
  bool walls_change_abruptly(Interval step);
  void require_small_splitting_error(const Step& step);
  void require_nearly_linear_reactions(double t);

  void take_estimated_step(double t, double dt);
  // Returns the step's error over what is allowed. Its estimate counts `weight` times, and as at least
  // `least_error`.
  double judge_step(Interval step, bool was_positive, double weight, double least_error);
  double e_foldings_in_step(double dt);
  void take_doubled_step(double t, double dt);
  double relative_splitting_error(const Step& step);
  void preview_range(Interval step);

  Context& context_;
  std::shared_ptr<const Problem> shared_problem_;
  const Problem& problem_ = *shared_problem_;
  std::unique_ptr<State> state_;
  NarrowSources narrow_sources_{*state_};
  std::optional<BoundaryFaces> walls_held_;  // the walls over a step, if they vary in time
  std::unique_ptr<Stepper> stepper_;
  std::optional<ErrorEstimator> estimator_;
  std::vector<ConductionModel*> coupled_{this};
  std::optional<NonlinearSolver> nonlinear_;
  std::optional<CoupledAdi> coupled_adi_;
  std::optional<Step> stage_;  // the last
  std::string failure_;        // why the last step could not be solved, if it could not
  std::queue<QueuedSolve> queued_;
  EnergyBalance energy_;
  std::optional<double> last_shift_;
  Signals wall_signals_;
  Forcing forcing_;
  std::map<int, Buffer<double>> tracked_flows_;  // by boundary
  bool has_tracked_in_step_ = false;
  int damped_steps_left_;
  double first_guess_ = 0;  // the uniform first guess of a steady solve
  double horizon_ = std::numeric_limits<double>::infinity();
  bool ends_at_horizon_ = false;
  Count steps_to_check_ = 0;  // the fixed steps until another check of splitting is worth its time
  double error_ = 0;          // the last chosen step's error, over what is allowed
  double e_foldings_ = 0;     // of the growth that has amplified errors so far
  Interval range_;            // the range of the temperature so far
  Interval previewed_range_;  // a range that it is known to reach
  double previewed_until_ = 0;
};

std::unique_ptr<Model> make_species_model(Context& context, const std::shared_ptr<const Problems>& problems);

// Makes the quantities of one field or of several species. Heat's include its material properties.
std::unique_ptr<Quantities> make_quantities(Context& context, std::vector<ConductionModel*> models);

}  // namespace heptad::conduction
