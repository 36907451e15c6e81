// The one time loop. It owns time and output, and knows a model only as a Model and its Results.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "discretization/model.hpp"
#include "miniapp/console.hpp"
#include "miniapp/schedule.hpp"
#include "postprocess/results.hpp"
#include "postprocess/run_output.hpp"
#include "solvers/runtime/timers.hpp"

namespace heptad {

class TimeLoop {
 public:
  // Without an output, nothing is written.
  TimeLoop(Model& model, Results& results, Timers& timers, Console& console, RunOutput* output)
      : model_(model), results_(results), timers_(timers), console_(console), output_(output) {}

  // Without a schedule, solves for the steady state. Returns once every frame is written.
  void run(const std::optional<Schedule>& schedule);

  // As of the last step that was completed, even where `run` threw. There are no values before the first.
  Count steps() const { return steps_; }
  double time() const { return time_; }
  const std::vector<double>& values() const { return values_; }

  // The model's, all of which the console has shown.
  const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  void settle();
  void march(const Schedule& schedule);
  void take_steps(const OutputInterval& interval, Count done, Count count);
  void record_results();
  void record_frame();
  void pass_on_warnings();

  Model& model_;
  Results& results_;
  Timers& timers_;
  Console& console_;
  RunOutput* output_;

  Count all_steps_ = 0;
  Count steps_ = 0;
  double time_ = 0;
  std::vector<double> values_;
  std::vector<std::string> warnings_;
};

}  // namespace heptad
