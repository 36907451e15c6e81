#include "solvers/runtime/timers.hpp"

#include <chrono>
#include <utility>

#include "heptad/errors.hpp"

namespace heptad {

Timers::Timers(device::Stream stream) : stream_(stream) {
  constexpr std::size_t marks_between_waits = 256;
  if (stream_ == nullptr) return;
  marks_.resize(marks_between_waits);
  for (Mark& mark : marks_) mark.event = device::create_event();
}

Timers::~Timers() {
  for (const Mark& mark : marks_) device::destroy(mark.event);
}

Timers::Scope::Scope(Timers& timers, Phase phase) : timers_(timers), outer_(timers.current_) {
  timers_.switch_to(phase);
  device::push_range(phase_names[static_cast<std::size_t>(phase)]);
}

Timers::Scope::~Scope() {
  device::pop_range();
  try {
    timers_.switch_to(outer_);
  } catch (const MachineError&) {
    // A failed device stays failed, and its next use reports it.
    timers_.current_ = outer_;
  }
}

double Timers::seconds(Phase phase) {
  collect();
  return seconds_[static_cast<std::size_t>(phase)];
}

void Timers::reset() {
  collect();
  seconds_ = {};
}

void Timers::switch_to(std::optional<Phase> phase) {
  if (phase == current_) return;
  if (stream_ == nullptr) {
    const double now =
        std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
    if (current_) add(*current_, now - since_);
    since_ = now;
  } else {
    if (used_ == marks_.size()) collect();
    device::record(stream_, marks_[used_].event);
    marks_[used_++].begins = phase;
  }
  current_ = phase;
}

void Timers::collect() {
  if (used_ < 2) return;
  device::synchronize(stream_);
  for (std::size_t n = 0; n + 1 < used_; ++n) {
    if (const auto phase = marks_[n].begins) {
      add(*phase, device::seconds_between(marks_[n].event, marks_[n + 1].event));
    }
  }
  std::swap(marks_.front(), marks_[used_ - 1]);
  used_ = 1;
}

}  // namespace heptad
