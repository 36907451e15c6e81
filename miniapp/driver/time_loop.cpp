#include "miniapp/driver/time_loop.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <exception>
#include <utility>

#include "heptad/errors.hpp"

namespace heptad {

void TimeLoop::resume(const SavedState& state) {
  const auto timing = timers_.time(Phase::output);
  checkpoint(Archive::restoring(state));
  output_->replay(diagnostics_);
  for (const std::string& warning : warnings_) observer_.on_warning(warning);
}

void TimeLoop::checkpoint(const Archive& archive) {
  archive.number("time", time_);
  archive.number("steps", steps_);
  archive.list("results", values_);
  archive.number("interval.from", interval_.from);
  archive.number("interval.to", interval_.to);
  archive.number("interval.steps", interval_.steps);
  archive.number("interval.dt", interval_.dt);
  archive.number("interval.done", done_in_interval_);
  std::size_t count = warnings_.size();
  archive.number("warnings", count);
  warnings_.resize(count);
  for (std::size_t n = 0; n < count; ++n) archive.text("warning" + std::to_string(n), warnings_[n]);
  transient_->checkpoint(archive.part("model"));
  controller_.checkpoint(archive.part("controller"));
  // In format 1, an adaptive flow kept the steps that it had last planned as its interval.
  if (!archive.holds("controller.wished") && transient_->limit().max_dt && time_ < interval_.to) {
    interval_ = divided(time_, interval_.to, schedule_->interval(0).dt);
    done_in_interval_ = 0;
  }
}

void TimeLoop::advance_to(double t) {
  pass_on_warnings();
  if (progress_.items().empty()) record_progress();
  observer_.on_start(time_, schedule_ ? t : 0);
  try {
    schedule_ ? march(t) : solve();
  } catch (const std::exception&) {
    observer_.on_pause();
    // The model's warnings may explain the failure.
    pass_on_warnings();
    throw;
  }
  observer_.on_pause();
}

void TimeLoop::run() {
  const auto finish_output = [&] {
    const auto timing = timers_.time(Phase::output);
    if (output_) output_->finish();
  };
  try {
    advance_to(schedule_ ? schedule_->end() : 0);
  } catch (const std::exception&) {
    try {
      finish_output();
    } catch (const MachineError&) {  // NOLINT(bugprone-empty-catch): the first failure is the one to report
    }
    throw;
  }
  finish_output();
  const std::optional<std::string> inaccuracy = has_stopped_ ? std::nullopt : model_.inaccuracy();
  pass_on_warnings();
  if (inaccuracy) throw NumericalError(*inaccuracy);
}

void TimeLoop::solve() {
  if (!std::exchange(is_solved_, true)) {
    model_.solve();
    diagnostics_.enqueue(time_);
    pass_on_warnings();
    record_results();
  }
  record_frame();
}

void TimeLoop::march(double until) {
  const Count first = schedule_->intervals_until(time_);
  const Count last = schedule_->intervals_until(until);
  has_stopped_ = false;
  if (steps_ == 0) record_frame();
  // A restart may move the end to where the run was stopped, between frames.
  if (first == schedule_->intervals() && time_ < interval_.to && !transient_->is_steady()) {
    interval_.to = time_;
    record_frame();
    record_checkpoint();
  }
  const auto goes_on = [&] { return !transient_->is_steady() && !has_stopped_; };
  for (Count n = first; n < last && goes_on(); ++n) {
    enter(schedule_->interval(n));
    complete_interval(true);
  }
  if (last == schedule_->intervals() || !goes_on()) return;

  // `until` lies within an output interval. If a planned step ends there, the planned steps are kept.
  const OutputInterval planned = schedule_->interval(last);
  const std::optional<Count> steps = planned.steps_until(until);
  if (until <= time_ || (steps && steps == planned.steps_until(time_))) return;
  enter(steps ? OutputInterval{planned.from, until, *steps, planned.dt} : divided(time_, until, planned.dt));
  complete_interval(false);
}

void TimeLoop::complete_interval(bool is_output_time) {
  const auto has_ended = [&] { return time_ >= schedule_->end() || transient_->is_steady(); };
  const auto has_arrived = [&] { return time_ >= interval_.to || has_ended(); };
  Request request = Request::none;
  while (!has_arrived() && !has_stopped_) {
    if (request == Request::checkpoint) record_checkpoint();
    const Stopwatch advancing;
    advance();
    observer_.on_progress(time_);
    request = request_after(advancing.seconds());
    has_stopped_ = request == Request::stop && !has_ended();
  }
  if (!output_ || !is_output_time) return;
  if (has_arrived()) record_frame();
  // A finished run must not be left with a checkpoint from its middle.
  if (request != Request::none || (has_checkpoint_ && has_ended()) ||
      output_->plan().checkpoints == Checkpoints::at_output_times)
    record_checkpoint();
}

// A checkpoint is due if another advance as slow as the last would pass the wall-clock limit. The clocks of
// the ranks differ, so the strongest request of any rank holds for all.
TimeLoop::Request TimeLoop::request_after(double seconds_of_advance) const {
  Request own = Request::none;
  if (output_ && output_->plan().checkpoints != Checkpoints::never &&
      since_checkpoint_.seconds() + seconds_of_advance >= output_->plan().checkpoint_seconds)
    own = Request::checkpoint;
  if (observer_.wants_stop()) own = Request::stop;
  return comm_.is_parallel() ? std::ranges::max(comm_.all(own)) : own;
}

// Starts an interval, perhaps in its middle: after a restart, or after `advance_to` stopped within it. If the
// present time is not one of its planned steps, the rest of the interval is divided anew.
void TimeLoop::enter(const OutputInterval& planned) {
  horizon_ = schedule_->interval(std::min(schedule_->intervals_until(time_), schedule_->intervals() - 1)).to;
  transient_->head_for(horizon_, horizon_ == schedule_->end());
  if (planned.to == interval_.to) return;
  const std::optional<Count> done = planned.steps_until(time_);
  const bool is_in_step = done && *done < planned.steps;
  interval_ = is_in_step ? planned : divided(time_, planned.to, planned.dt);
  done_in_interval_ = is_in_step ? *done : 0;
}

bool TimeLoop::is_asked_to_stop() const { return comm_.any(observer_.wants_stop()); }

void TimeLoop::advance() {
  const StepLimit limit = transient_->limit();
  limit.max_dt ? take_chosen_step(limit)
               : take_fixed_steps(std::min<Count>(limit.queue_depth, interval_.steps - done_in_interval_));
}

// Results are measured before any jump of a load at the step's end, since the field has not yet felt it.
void TimeLoop::enqueue_step(double t, double dt, double end) {
  transient_->enqueue_step(t, dt);
  diagnostics_.enqueue(end, within_jumps(forcing_.signals, {t, end}).to);
}

// Statistics over time see only the ends of steps, so steps land on their starts and are not too few.
void TimeLoop::take_chosen_step(const StepLimit& limit) {
  const double row = interval_.time(done_in_interval_ + 1);
  const double start = diagnostics_.next_start(time_ * (1 + 1e-6));
  StepLimit bound = limit;
  if (diagnostics_.has_statistics() && !schedule_->has_step())
    bound.max_dt = std::min(*limit.max_dt, horizon_ / 50);
  if (limit.error_order > 0) transient_->allow_rejection();
  for (;;) {
    const double end =
        controller_.plan(time_, start * (1 + 1e-6) < row ? start : row, horizon_, bound, forcing_).time(1);
    const auto timing = timers_.time(Phase::solve);
    enqueue_step(time_, controller_.last_step(), end);
    const double error = transient_->finish_step();
    if (controller_.accepts(error, limit, transient_->failure())) {
      time_ = end;
      break;
    }
    transient_->reject_step();
    diagnostics_.discard();
  }
  if (time_ >= row) ++done_in_interval_;
  record_step(time_ >= row || !schedule_->has_step() || transient_->is_steady());
}

// If a step cannot be queued, the earlier ones are finished before the error is thrown. A parallel run throws
// at once, since the other ranks may never finish those steps.
void TimeLoop::take_fixed_steps(Count count) {
  std::exception_ptr failure;
  Count begun = 0;
  try {
    const auto timing = timers_.time(Phase::solve);
    for (; begun < count && (begun == 0 || !is_asked_to_stop()); ++begun) {
      const Count n = done_in_interval_ + begun;
      enqueue_step(begun == 0 ? time_ : interval_.time(n), interval_.dt, interval_.time(n + 1));
    }
  } catch (const std::exception&) {
    if (comm_.is_parallel()) throw;
    failure = std::current_exception();
  }
  const auto timing = timers_.time(Phase::output);
  for (; begun > 0; --begun) {
    transient_->finish_step();
    time_ = interval_.time(++done_in_interval_);
    record_step(true);
  }
  if (failure) std::rethrow_exception(failure);
}

void TimeLoop::record_step(bool is_row) {
  ++steps_;
  pass_on_warnings();
  record_results(is_row);
  record_progress();
}

void TimeLoop::record_checkpoint() {
  const auto timing = timers_.time(Phase::output);
  SavedState state;
  checkpoint(Archive::saving(state));
  output_->add_checkpoint(std::move(state));
  since_checkpoint_ = Stopwatch();
  has_checkpoint_ = true;
}

void TimeLoop::record_results(bool is_row) {
  const auto timing = timers_.time(Phase::output);
  const std::span<const double> values = diagnostics_.finish();
  values_.assign(values.begin(), values.end());
  if (output_ && is_row) output_->add_row(time_, values_);
  if (is_row) observer_.on_row(time_, values_);
  if (output_) output_->add_samples(time_, diagnostics_.samples());
  observer_.on_samples(time_, diagnostics_.samples());
}

void TimeLoop::record_progress() {
  if (!output_) return;
  const SolverStats& solver = model_.stats();
  progress_.add({time_, steps_, solver.iterations,
                 solver.last_solve.empty() ? 0 : solver.last_solve.back().residual, controller_.last_step()});
}

void TimeLoop::record_frame() {
  const auto timing = timers_.time(Phase::output);
  if (output_) output_->add_frame(time_, model_);
}

void TimeLoop::pass_on_warnings() {
  for (std::string& warning : model_.take_warnings()) {
    // A restarted model repeats the warnings of its set-up.
    if (std::ranges::count(warnings_, warning) > 0) continue;
    observer_.on_warning(warning);
    warnings_.push_back(std::move(warning));
  }
}

}  // namespace heptad
