#include "miniapp/time_loop.hpp"

#include <algorithm>
#include <exception>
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
  if (output_) output_->finish(results_.gathers());
  model_.require_accuracy();
}

void TimeLoop::settle() {
  console_.show_status("solving");
  model_.solve_steady();
  console_.clear_status();
  results_.begin(time_);
  pass_on_warnings();
  record_results();
  record_frame();
}

void TimeLoop::march(const Schedule& schedule) {
  all_steps_ = schedule.steps();
  ProgressBar progress(console_, schedule.end());
  record_frame();
  for (Count frame = 0; frame < schedule.intervals() && !model_.has_settled(); ++frame) {
    const OutputInterval interval = schedule.interval(frame);
    for (Count done = 0; time_ < interval.to && !model_.has_settled(); progress.update(time_)) {
      if (const std::optional<double> longest = model_.longest_step()) {
        // What is left is divided anew for each step, so none is a sliver.
        const Count steps = steps_in(interval.to - time_, *longest);
        take_steps({time_, interval.to, steps, (interval.to - time_) / steps}, 0, 1);
      } else {
        const Count count = std::min<Count>(model_.steps_ahead(), interval.steps - done);
        take_steps(interval, done, count);
        done += count;
      }
    }
    record_frame();
  }
}

// A step that cannot begin fails after those before it have finished.
void TimeLoop::take_steps(const OutputInterval& interval, Count done, Count count) {
  std::exception_ptr failure;
  Count begun = 0;
  try {
    const auto timing = timers_.time(Phase::solve);
    for (; begun < count; ++begun) {
      if (done + begun + 1 == interval.steps) model_.scrutinise_next_step(steps_ + begun + 1 == all_steps_);
      model_.begin_step(begun == 0 ? time_ : interval.time(done + begun), interval.dt);
      results_.begin(interval.time(done + begun + 1));
    }
  } catch (const std::exception&) {
    failure = std::current_exception();
  }
  const auto timing = timers_.time(Phase::output);
  for (Count n = 1; n <= begun; ++n) {
    model_.finish_step();
    time_ = interval.time(done + n);
    ++steps_;
    pass_on_warnings();
    record_results();
  }
  if (failure) std::rethrow_exception(failure);
}

void TimeLoop::record_results() {
  const auto timing = timers_.time(Phase::output);
  const std::span<const double> values = results_.finish();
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
