// While it lives, SIGINT and SIGTERM ask the run to stop, instead of ending the process. One that comes a
// second or more after the first does end it. Sooner, it is taken for an echo: `timeout` sends each twice.
#pragma once

#include <array>
#include <csignal>

#include "miniapp/exit_status.hpp"
#include "solvers/runtime/ranks.hpp"

namespace heptad {

class StopSignals {
 public:
  // Only one may live at a time.
  StopSignals();
  ~StopSignals();
  StopSignals(const StopSignals&) = delete;
  StopSignals& operator=(const StopSignals&) = delete;

  static bool caught();

  // Of a run that stops for the one caught, on any rank.
  static ExitStatus exit_status(const Ranks& ranks);

 private:
  std::array<struct sigaction, 2> actions_before_{};
  sigset_t blocked_before_{};
};

// If the status is that of a signal, ends the process by it. A shell then knows to stop its script too.
void pass_on_signal(ExitStatus status);

}  // namespace heptad
