#include "postprocess/output/traces.hpp"

#include "discretization/mesh/lagrange.hpp"
#include "discretization/time/schedule.hpp"

namespace heptad {
namespace {

constexpr std::size_t interpolated_steps = 8;

Count samples_up_to(double time, double every) { return static_cast<Count>(time / every * (1 + 1e-12)) + 1; }

}  // namespace

Count sample_count(const Gather& gather, Count steps, double end) {
  return gather.every ? samples_up_to(end, *gather.every) : steps;
}

// A step that is far shorter than the one before takes its place, since the two would magnify errors.
void TraceRecorder::add(double time, std::span<const double> values) {
  if (!traces_.gather.every) {
    traces_.times.push_back(time);
    traces_.values.insert(traces_.values.end(), values.begin(), values.end());
    return;
  }
  if (const std::size_t n = steps_.size();
      n > 1 && time - step_times_[n - 1] < 0.2 * (step_times_[n - 1] - step_times_[n - 2])) {
    step_times_.pop_back();
    steps_.pop_back();
  }
  if (steps_.size() == interpolated_steps) {
    interpolate_up_to(step_times_[interpolated_steps / 2]);
    step_times_.erase(step_times_.begin());
    steps_.pop_front();
  }
  step_times_.push_back(time);
  steps_.emplace_back(values.begin(), values.end());
}

void TraceRecorder::interpolate_up_to(double time) {
  const double every = traces_.gather.every.value();
  const std::size_t receivers = traces_.gather.receivers.size();
  const int count = static_cast<int>(steps_.size());
  while (std::ssize(traces_.times) < samples_up_to(time, every)) {
    const double t =
        traces_.times.emplace_back(as_decimal(static_cast<double>(traces_.times.size()) * every));
    traces_.values.resize(traces_.values.size() + receivers);
    const std::span row = std::span(traces_.values).last(receivers);
    for (int n = 0; n < count; ++n) {
      const double weight = lagrange_basis(step_times_.data(), count, n, t)[0];
      for (std::size_t m = 0; m < receivers; ++m) row[m] += weight * steps_[n][m];
    }
  }
}

Traces TraceRecorder::finish() {
  if (traces_.gather.every) interpolate_up_to(step_times_.back());
  return std::move(traces_);
}

void add_samples(std::span<TraceRecorder> recorders, double time, std::span<const double> samples) {
  for (TraceRecorder& recorder : recorders) {
    recorder.add(time, samples.first(recorder.receivers()));
    samples = samples.subspan(recorder.receivers());
  }
}

}  // namespace heptad
