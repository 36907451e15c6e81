#include "miniapp/stop_signals.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>

namespace heptad {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::array signals{SIGINT, SIGTERM};

// A handler can be given nothing, so these two are global.
std::atomic<int> first_signal;
std::atomic<Clock::time_point> first_time;

ExitStatus status_of(int signal) {
  return signal == SIGINT ? ExitStatus::interrupted : ExitStatus::terminated;
}

void end_by(int signal) {
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void handle(int signal) {
  if (first_signal == 0) {
    first_time = Clock::now();
    first_signal = signal;
  } else if (Clock::now() - first_time.load() >= std::chrono::seconds(1)) {
    end_by(signal);
  }
}

}  // namespace

// A launcher may have left them ignored or blocked.
StopSignals::StopSignals() {
  struct sigaction action{};
  action.sa_handler = handle;
  action.sa_flags = SA_RESTART;
  for (const int signal : signals) sigaddset(&action.sa_mask, signal);
  for (std::size_t n = 0; n < signals.size(); ++n) sigaction(signals[n], &action, &actions_before_[n]);
  pthread_sigmask(SIG_UNBLOCK, &action.sa_mask, &blocked_before_);
}

StopSignals::~StopSignals() {
  pthread_sigmask(SIG_SETMASK, &blocked_before_, nullptr);
  for (std::size_t n = 0; n < signals.size(); ++n) sigaction(signals[n], &actions_before_[n], nullptr);
  first_signal = 0;
}

bool StopSignals::caught() { return first_signal != 0; }

ExitStatus StopSignals::exit_status(const Ranks& ranks) {
  return status_of(std::ranges::max(ranks.all(first_signal.load())));
}

void pass_on_signal(ExitStatus status) {
  for (const int signal : signals) {
    if (status == status_of(signal)) end_by(signal);
  }
}

}  // namespace heptad
