// The console's status line during a transient run: how far it is, and how long the rest will take.
#pragma once

#include "miniapp/console.hpp"
#include "miniapp/stopwatch.hpp"
#include "solvers/runtime/box.hpp"

namespace heptad {

class ProgressBar {
 public:
  ProgressBar(Console& console, Count steps) : console_(console), steps_(steps) {}
  ~ProgressBar() { console_.clear_status(); }
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;

  // Draws after the first step, then at most ten times a second.
  void update(Count steps_done, double time);

 private:
  Console& console_;
  Count steps_;
  Stopwatch stopwatch_;
  double next_drawing_ = 0;
};

}  // namespace heptad
