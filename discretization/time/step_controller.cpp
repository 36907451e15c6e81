#include "discretization/time/step_controller.hpp"

#include <fmt/format.h>

#include "heptad/errors.hpp"

namespace heptad {
namespace {

constexpr double safety = 0.94;
constexpr double least_growth = 1.6;
constexpr double most_growth = 4;

// From a uniform field, the first steps have a large error beside its tiny range, however short they are. So
// some of the shortest steps are accepted unseen, but not an endless row of them.
constexpr double shortest_share = 1e-12;
constexpr int most_forced_steps = 1000;

// Returns the first jump within the span that exceeds the tolerance, or else the span's end.
double first_jump(const Signals& signals, Interval span, double tolerance) {
  double first = span.to;
  for (Signal* signal : signals) {
    const std::span<const Break> breaks = signal->breaks(signal->within_jumps(span));
    const auto jump = std::ranges::find_if(breaks, [&](const Break& end) { return end.jump > tolerance; });
    if (jump != breaks.end()) first = std::min(first, as_decimal(jump->time));
  }
  return first;
}

// Steps come from a ladder of lengths, so that estimates which differ slightly, as they do between back ends
// and numbers of ranks, still give the same steps.
double rung_below(double step) { return std::exp2(std::floor(6 * std::log2(step)) / 6); }

std::optional<double> kink_in(Signal* signal, Interval span) {
  const std::optional<double> kink = signal != nullptr ? signal->sharpest_switch(span) : std::nullopt;
  const double time = as_decimal(kink.value_or(span.to));
  return kink && span.from < time && time < span.to ? std::optional(time) : std::nullopt;
}

}  // namespace

// Looking two steps ahead lets the steps divide the way to a switch evenly, so that none is a sliver.
OutputInterval StepController::follow_loads(double target, double longest, double horizon, double tolerance,
                                            const Forcing& forcing) const {
  const Signals& signals = forcing.signals;
  const auto unresolved_in = [&](Interval step) -> Signal* {
    const Interval inner = within_jumps(signals, step);
    const auto found = std::ranges::find_if(signals, [&](Signal* signal) {
      const double rounding = 1e-12 * std::fabs((*signal)(inner.to));
      return !signal->is_plain_in(inner) &&
             signal->misfit(inner) > tolerance * signal->range_until(horizon) + rounding;
    });
    return found != signals.end() ? *found : nullptr;
  };
  const double seen = std::min(target, t_ + 2 * longest);
  if (const double jump = first_jump(signals, {t_, seen}, tolerance); t_ < jump && jump < seen) target = jump;
  for (;;) {
    const OutputInterval steps = divided(t_, target, longest);
    if (signals.empty() || steps.dt <= 2 * shortest_) return steps;
    const Interval first{t_, steps.time(1)};
    if (Signal* const signal = unresolved_in(first)) {
      const std::optional<double> kink = kink_in(signal, first);
      kink ? target = *kink : longest = steps.dt / 2;
      continue;
    }
    const Interval inner = within_jumps(signals, first);
    if (std::ranges::any_of(forcing.loads, [&](const Load* load) { return load->passes_unseen(inner); })) {
      longest = steps.dt / 2;
      continue;
    }
    if (steps.steps == 1) return steps;
    const Interval ahead{t_ + steps.dt / 2, t_ + 1.5 * steps.dt};
    const std::optional<double> kink = kink_in(unresolved_in(ahead), ahead);
    if (!kink) return steps;
    target = *kink;
  }
}

OutputInterval StepController::plan(double t, double target, double horizon, const StepLimit& limit,
                                    const Forcing& forcing) {
  t_ = t;
  shortest_ = shortest_share * std::max(t, std::min(horizon, *limit.max_dt));
  OutputInterval steps;
  if (const auto end = std::ranges::upper_bound(planned_.ends, t); end != planned_.ends.end()) {
    const double start = end == planned_.ends.begin() ? 0 : end[-1];
    steps = divided(t, std::min(target, *end),
                    std::min(*limit.max_dt, 1.000001 * (*end - start) / planned_.parts));
  } else {
    const double longest = std::max(shortest_, std::min({wished_, *limit.max_dt, target - t}));
    steps =
        follow_loads(std::min(target, t + max_steps * longest), longest, horizon, limit.tolerance, forcing);
  }
  // A step that differs from the last by rounding keeps its matrix.
  if (std::fabs(steps.dt - dt_) > 1e-9 * dt_ + 1e-14 * t / static_cast<double>(steps.steps)) dt_ = steps.dt;
  return steps;
}

// At a sudden change the error falls far more slowly than its order promises, so a second try is bolder.
void StepController::adapt(double error, int order) {
  const double ideal = dt_ * safety * std::pow(error, -1.0 / order);
  if (!(error <= 1)) {
    const double next = rejections_in_a_row_ == 0 ? ideal : 0.5 * dt_ / error;
    wished_ = std::fmax(0.02 * dt_, std::min(rung_below(next), 0.7 * dt_));
  } else if (ideal < dt_) {
    wished_ = rung_below(safety * ideal);
  } else if (ideal < least_growth * dt_) {
    wished_ = std::max(dt_, std::min(wished_, rung_below(ideal)));
  } else {
    wished_ = std::min(rung_below(ideal),
                       std::isinf(wished_) ? most_growth * dt_ : std::max(wished_, most_growth * dt_));
  }
}

bool StepController::accepts(double error, const StepLimit& limit, const std::string& failure) {
  const bool is_planned = !planned_.ends.empty() && t_ < planned_.ends.back();
  const bool is_too_long = limit.error_order > 0 && !is_planned && !(error <= 1);
  if (limit.error_order > 0 && !is_planned) adapt(error, limit.error_order);
  if (is_too_long && dt_ > 2 * shortest_) {
    ++rejections_in_a_row_;
    ++counts_.rejected;
    return false;
  }
  if (!failure.empty()) throw NumericalError(failure);
  forced_in_a_row_ = is_too_long ? forced_in_a_row_ + 1 : 0;
  if (forced_in_a_row_ > most_forced_steps || !std::isfinite(error)) {
    throw NumericalError(
        fmt::format("at t = {:g} even a step of {:.3g} is too inaccurate; "
                    "look for a formula that grows without bound there, or raise time.tolerance",
                    t_, dt_));
  }
  rejections_in_a_row_ = 0;
  counts_.shortest = std::min(counts_.shortest, dt_);
  counts_.longest = std::max(counts_.longest, dt_);
  return true;
}

void StepController::checkpoint(const Archive& archive) {
  if (!archive.holds("wished")) return;
  archive.number("wished", wished_);
  archive.number("last", dt_);
  archive.number("forced", forced_in_a_row_);
  archive.number("rejected", counts_.rejected);
  archive.number("shortest", counts_.shortest);
  archive.number("longest", counts_.longest);
}

}  // namespace heptad
