#include "miniapp/progress_bar.hpp"

#include <fmt/format.h>

#include <cmath>
#include <string>

namespace heptad {
namespace {

std::string duration_text(double seconds) {
  const auto whole = static_cast<Count>(std::ceil(seconds));
  if (whole < 60) return fmt::format("{} s", whole);
  if (whole < 3600) return fmt::format("{} min {} s", whole / 60, whole % 60);
  return fmt::format("{} h {} min", whole / 3600, whole / 60 % 60);
}

}  // namespace

void ProgressBar::update(Count steps_done, double time) {
  constexpr int width = 30;
  constexpr double seconds_between_drawings = 0.1;

  const double elapsed = stopwatch_.seconds();
  if (elapsed < next_drawing_) return;
  next_drawing_ = elapsed + seconds_between_drawings;

  const std::string bar(width * steps_done / steps_, '#');
  const double left = elapsed * (steps_ - steps_done) / steps_done;
  console_.show_status(fmt::format("[{:.<{}}] {:3}%  t = {:<10.4g} {} left", bar, width,
                                   100 * steps_done / steps_, time, duration_text(left)));
}

}  // namespace heptad
