#include "miniapp/cli/console_observer.hpp"

#include <fmt/format.h>

#include <cmath>
#include <string>

#include "solvers/base/phrases.hpp"

namespace heptad {
namespace {

std::string duration_text(double seconds) {
  const auto whole = static_cast<long>(std::ceil(seconds));
  if (whole < 60) return fmt::format("{} s", whole);
  if (whole < 3600) return fmt::format("{} min {} s", whole / 60, whole % 60);
  return fmt::format("{} h {} min", whole / 3600, whole / 60 % 60);
}

}  // namespace

void ConsoleObserver::on_restart(double t, Count steps) {
  console_.print(fmt::format("restarted at t = {:g}, after {}\n", t, count_text(steps, "step")));
}

void ConsoleObserver::on_start(double t, double end) {
  start_ = t;
  end_ = end;
  stopwatch_ = Stopwatch();
  next_drawing_ = 0;
  if (end == 0) console_.show_status("solving");
}

void ConsoleObserver::on_shots(int done, int total) {
  if (done > 0) console_.print(fmt::format("restarted after {} of {}\n", done, count_text(total, "shot")));
  on_start(done, total);
  counts_shots_ = true;
}

void ConsoleObserver::on_progress(double t) {
  constexpr double seconds_between_drawings = 0.1;

  const double elapsed = stopwatch_.seconds();
  if (elapsed < next_drawing_) return;
  next_drawing_ = elapsed + seconds_between_drawings;

  // A run toward a steady state has no end in sight, and so no estimate.
  constexpr double longest_estimate = 365 * 86400;
  const double left = elapsed * (end_ - t) / (t - start_);
  const std::string place =
      counts_shots_ ? fmt::format("shot {} of {} ", std::ceil(t), end_) : fmt::format("t = {:<10.4g}", t);
  console_.show_progress(
      t / end_, left < longest_estimate ? fmt::format("{} {} left", place, duration_text(left)) : place);
}

}  // namespace heptad
