// Shows a run's progress and remaining time on the console, and ends the run on a stop signal.
#pragma once

#include "miniapp/cli/console.hpp"
#include "miniapp/cli/stop_signals.hpp"
#include "miniapp/driver/time_loop.hpp"

namespace heptad {

class ConsoleObserver : public Observer {
 public:
  explicit ConsoleObserver(Console& console) : console_(console) {}

  void on_warning(const std::string& message) override { console_.warn(message); }
  void on_restart(double t, Count steps) override;
  void on_start(double t, double end) override;
  void on_shots(int done, int total) override;

  // Draws after the first step, and then at most ten times a second.
  void on_progress(double t) override;

  void on_pause() override { console_.clear_status(); }
  bool wants_stop() const override { return StopSignals::caught(); }

 private:
  Console& console_;
  double start_ = 0;
  double end_ = 0;
  bool counts_shots_ = false;
  Stopwatch stopwatch_;
  double next_drawing_ = 0;
};

}  // namespace heptad
