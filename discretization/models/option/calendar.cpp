#include "discretization/models/option/calendar.hpp"

#include <cmath>

namespace heptad::option {

double Calendar::years_to(std::chrono::sys_days date) const {
  if (day_count != DayCount::thirty_360)
    return static_cast<double>((date - today).count()) / (day_count == DayCount::actual_360 ? 360 : 365);
  const auto fields = [](std::chrono::year_month_day day) {
    return std::array{
        12 * static_cast<int>(day.year()) + static_cast<int>(static_cast<unsigned>(day.month())),
        static_cast<int>(static_cast<unsigned>(day.day()))};
  };
  const auto [first_month, first_day] = fields(today);
  const auto [last_month, last_day] = fields(date);
  const int days = (first_day >= 30 ? std::min(last_day, 30) : last_day) - std::min(first_day, 30);
  return (30 * (last_month - first_month) + days) / 360.0;
}

// The forward rate is d(z t)/dt. It jumps at each time of the curve, so its table has two points there.
Formula forward_rate(const Samples& zero, CurveInterpolation interpolation, const SourceLocation& location) {
  const auto& [times, rates] = zero;
  Samples forward{{0}, {rates[0]}};
  const auto jump = [&](double time, double before, double after) {
    forward.times.insert(forward.times.end(), {std::nextafter(time, 0.0), time});
    forward.values.insert(forward.values.end(), {before, after});
  };
  double before = rates[0];
  for (std::size_t n = 1; n < times.size(); ++n) {
    const double span = times[n] - times[n - 1];
    const double mean = (rates[n] * times[n] - rates[n - 1] * times[n - 1]) / span;
    const double tilt = interpolation == CurveInterpolation::linear_zero ? rates[n] - rates[n - 1] : 0;
    jump(times[n - 1], before, mean - tilt);
    before = mean + tilt;
  }
  jump(times.back(), before, rates.back());
  const Tables tables{{"forward", std::make_shared<Table>(TimeSeries{forward}, false, false)}};
  return Formula::parse("forward(t)", {}, location, {}, tables);
}

}  // namespace heptad::option
