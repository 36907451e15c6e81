#include "miniapp/time_loop.hpp"

#include <utility>

#include "miniapp/progress_bar.hpp"

namespace heptad {

void TimeLoop::run(const std::optional<Schedule>& schedule) {
  pass_on_warnings();
  try {
    schedule ? march(*schedule) : settle();
  } catch (const std::exception&) {
    // They may explain the failure.
    pass_on_warnings();
    throw;
  }
  const auto timing = timers_.time(Phase::output);
  if (output_) output_->wait_for_frames();
}

void TimeLoop::settle() {
  console_.show_status("solving for the steady state");
  model_.solve_steady();
  console_.clear_status();
  pass_on_warnings();
  record_results();
  record_frame();
}

void TimeLoop::march(const Schedule& schedule) {
  ProgressBar progress(console_, schedule.steps());
  record_frame();
  for (Count frame = 0; frame < schedule.intervals(); ++frame) {
    const OutputInterval interval = schedule.interval(frame);
    for (Count n = 1; n <= interval.steps; ++n) {
      model_.advance(time_, interval.dt);
      time_ = interval.time(n);
      ++steps_;
      pass_on_warnings();
      record_results();
      progress.update(steps_, time_);
    }
    record_frame();
  }
}

void TimeLoop::record_results() {
  const auto timing = timers_.time(Phase::output);
  const std::span<const double> values = results_.measure(time_);
  values_.assign(values.begin(), values.end());
  if (output_) output_->add_row(time_, values_);
}

void TimeLoop::record_frame() {
  const auto timing = timers_.time(Phase::output);
  if (output_) output_->add_frame(time_, model_);
}

void TimeLoop::pass_on_warnings() {
  for (std::string& warning : model_.take_warnings()) {
    console_.warn(warning);
    warnings_.push_back(std::move(warning));
  }
}

}  // namespace heptad
