// The one time loop. It owns time, output and restart, and knows a model only through its interface.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "discretization/model/model.hpp"
#include "discretization/time/schedule.hpp"
#include "miniapp/driver/stopwatch.hpp"
#include "postprocess/output/run_output.hpp"
#include "solvers/base/decimated_history.hpp"

namespace heptad {

// Follows a run, and may stop it. This base class does nothing.
class Observer {
 public:
  virtual ~Observer() = default;

  virtual void on_warning(const std::string& /*message*/) {}
  virtual void on_restart(double /*t*/, Count /*steps*/) {}

  // `on_start` announces stepping from t to `end`, which are both 0 for a model that is solved once.
  // `on_pause` follows when the stepping ends, even by a failure.
  virtual void on_start(double /*t*/, double /*end*/) {}
  virtual void on_progress(double /*t*/) {}
  virtual void on_pause() {}

  // A survey announces its shots instead of `on_start`, and its progress then counts shots.
  virtual void on_shots(int /*done*/, int /*total*/) {}

  // The results of each step that is a row of the history.
  virtual void on_row(double /*t*/, std::span<const double> /*values*/) {}

  // The samples of each step, as Diagnostics gives them.
  virtual void on_samples(double /*t*/, std::span<const double> /*samples*/) {}

  // Once this is true on any rank, the run finishes its queued steps and stops. Any output gets a checkpoint.
  virtual bool wants_stop() const { return false; }
};

class TimeLoop {
 public:
  // Without a schedule, the model is solved once.
  TimeLoop(Context& context, Model& model, Diagnostics& diagnostics, const std::optional<Schedule>& schedule,
           Observer& observer, PlannedSteps planned = {})
      : model_(model),
        transient_(model.transient()),
        diagnostics_(diagnostics),
        timers_(context.timers()),
        observer_(observer),
        comm_(context.comm()),
        schedule_(schedule),
        forcing_(transient_ != nullptr ? transient_->forcing() : Forcing()),
        controller_(std::move(planned)) {}

  // Without an output, nothing is written.
  void write_to(RunOutput* output) { output_ = output; }

  // Restores a checkpoint before the first step. The output must have been opened at the same checkpoint.
  void resume(const SavedState& state);

  // Steps to time t, shortening the steps to land on it, or solves a model that is not transient.
  void advance_to(double t);

  // Runs to the end, and returns once every file is written.
  void run();

  // These describe the last completed step, even after an exception. `values` is empty before the first step.
  Count steps() const { return steps_; }
  double time() const { return time_; }
  const std::vector<double>& values() const { return values_; }

  const StepCounts& step_counts() const { return controller_.counts(); }
  std::span<const Progress> progress() const { return progress_.items(); }

  bool has_stopped() const { return has_stopped_; }

  // The model's warnings so far. The observer has seen them all.
  const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  enum class Request : std::uint8_t { none, checkpoint, stop };

  void solve();
  void march(double until);
  void complete_interval(bool is_output_time);
  void enter(const OutputInterval& planned);
  bool is_asked_to_stop() const;
  Request request_after(double seconds_of_advance) const;
  void advance();
  void take_fixed_steps(Count count);
  void take_chosen_step(const StepLimit& limit);
  void enqueue_step(double t, double dt, double end);
  void record_step(bool is_row);
  void checkpoint(const Archive& archive);
  void record_checkpoint();
  void record_results(bool is_row = true);
  void record_progress();
  void record_frame();
  void pass_on_warnings();

  Model& model_;
  Transient* transient_;
  Diagnostics& diagnostics_;
  Timers& timers_;
  Observer& observer_;
  Communicator comm_;
  std::optional<Schedule> schedule_;
  Forcing forcing_;
  StepController controller_;
  double horizon_ = 0;  // the next output time
  RunOutput* output_ = nullptr;
  bool is_solved_ = false;
  OutputInterval interval_;
  Count done_in_interval_ = 0;  // the steps of `interval_` that are complete
  bool has_stopped_ = false;
  bool has_checkpoint_ = false;
  Stopwatch since_checkpoint_;
  Count steps_ = 0;
  double time_ = 0;
  std::vector<double> values_;
  std::vector<std::string> warnings_;
  DecimatedHistory<Progress, 256> progress_;
};

}  // namespace heptad
