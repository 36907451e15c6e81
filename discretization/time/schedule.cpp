#include "discretization/time/schedule.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "heptad/errors.hpp"

namespace heptad {
namespace {

// With more steps than this, neighbouring times would differ only in their last digits.
constexpr double most_steps = 1e12;

// How far rounding may have moved a quotient from the whole number that the user meant.
double slack(double quotient) { return std::max(1e-9, 1e-15 * quotient); }

Count steps_in(double length, double longest_step) {
  const double quotient = length / longest_step;
  return std::max<Count>(1, std::ceil(quotient - slack(quotient)));
}

}  // namespace

double as_decimal(double time) {
  const std::string digits = fmt::format("{:.15g}", time);
  std::from_chars(digits.data(), digits.data() + digits.size(), time);
  return time;
}

OutputInterval divided(double from, double to, double longest_step) {
  const Count steps = steps_in(to - from, longest_step);
  return {from, to, steps, (to - from) / steps};
}

double OutputInterval::time(Count n) const { return n == steps ? to : as_decimal(from + n * dt); }

std::optional<Count> OutputInterval::steps_until(double time) const {
  const double whole = std::round((time - from) / dt);
  // Times are kept to 15 digits.
  if (std::fabs(from + whole * dt - time) > 1e-9 * dt + 1e-14 * time) return std::nullopt;
  return static_cast<Count>(whole);
}

Schedule::Schedule(TimeSpan span, std::optional<double> every)
    : end_(span.end), every_(std::min(every.value_or(end_), end_)), has_step_(span.step.has_value()) {
  const double step = span.step.value_or(end_);
  if (const double steps = end_ / std::min(step, every_); steps > most_steps) {
    throw InputError(
        fmt::format("time.end, time.step and output.every ask for {:.3g} steps; at most {:g} are accepted",
                    steps, most_steps));
  }
  const double quotient = end_ / every_;
  whole_intervals_ = static_cast<Count>(quotient + slack(quotient));
  whole_steps_ = steps_in(every_, step);
  const double rest = end_ - whole_intervals_ * every_;
  if (quotient - whole_intervals_ <= slack(quotient)) return;
  // The rest that a rounded third leaves would be a sliver, so it joins the last whole interval.
  const bool is_sliver = rest < 1e-3 * every_ / whole_steps_;
  whole_intervals_ -= is_sliver ? 1 : 0;
  rest_steps_ = is_sliver ? whole_steps_ : steps_in(rest, step);
}

OutputInterval Schedule::interval(Count n) const {
  const double from = as_decimal(n * every_);
  const double to = n + 1 == intervals() ? end_ : as_decimal((n + 1) * every_);
  if (n < whole_intervals_) return {from, to, whole_steps_, every_ / whole_steps_};
  return {from, to, rest_steps_, (to - from) / rest_steps_};
}

Count Schedule::intervals_until(double time) const {
  const double quotient = time / every_;
  const double reached = quotient + slack(10 * quotient);
  return reached >= end_ / every_ ? intervals() : std::min(static_cast<Count>(reached), intervals() - 1);
}

}  // namespace heptad
