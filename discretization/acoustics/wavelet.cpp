#include "discretization/acoustics/wavelet.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace heptad::acoustics {
namespace {

using std::numbers::pi;

double integral_of(const Ricker& ricker, double from, double to) {
  const auto primitive = [&](double t) {
    return (t - ricker.delay) * std::exp(-std::pow(pi * ricker.frequency * (t - ricker.delay), 2));
  };
  return primitive(to) - primitive(from);
}

double integral_of(const Formula& formula, double from, double to, const Point& at) {
  const double sum = gauss_integral([&](double t) { return formula(at, t); }, from, to);
  if (!std::isfinite(sum)) formula.location().refuse(fmt::format("is not a finite number near t = {:g}", to));
  return sum;
}

double integral_of(const Table& table, double from, double to) {
  const auto& [times, values] = *table.samples;
  from -= table.delay;
  to -= table.delay;
  double sum = 0;
  auto n = std::max<std::size_t>(std::ranges::upper_bound(times, from) - times.begin(), 1);
  for (; n < times.size() && times[n - 1] < to; ++n) {
    const double a = std::max(from, times[n - 1]);
    const double b = std::min(to, times[n]);
    const double along = (0.5 * (a + b) - times[n - 1]) / (times[n] - times[n - 1]);
    sum += (b - a) * std::lerp(values[n - 1], values[n], along);
  }
  return sum;
}

double share_before_start_of(const Formula& /*formula*/) { return 0; }

// With s = pi frequency (t - delay), the square integrates to a multiple of erfc(-sqrt(2) s) plus this
// polynomial times a Gaussian.
double share_before_start_of(const Ricker& ricker) {
  const double s = std::clamp(-pi * ricker.frequency * ricker.delay, -100.0, 100.0);
  return 0.5 * std::erfc(-std::numbers::sqrt2 * s) +
         std::sqrt(2 / pi) * (s - 4 * s * s * s) / 3 * std::exp(-2 * s * s);
}

double share_before_start_of(const Table& table) {
  const auto& [times, values] = *table.samples;
  if (times.front() + table.delay >= 0) return 0;
  double before = 0;
  double all = 0;
  for (std::size_t n = 1; n < times.size(); ++n) {
    const double mean_square =
        (values[n - 1] * values[n - 1] + values[n - 1] * values[n] + values[n] * values[n]) / 3;
    all += mean_square * (times[n] - times[n - 1]);
    before += mean_square * (std::clamp(-table.delay, times[n - 1], times[n]) - times[n - 1]);
  }
  return all > 0 ? before / all : 0;
}

// Kaiser's window leaves an error below 1e-4 up to 0.75 of the Nyquist frequency.
constexpr int half_window = 12;

double windowed_sinc(double x) {
  constexpr double beta = 9;
  const double window = std::cyl_bessel_i(0, beta * std::sqrt(1 - x * x / (half_window * half_window)));
  return x == 0 ? window : window * std::sin(pi * x) / (pi * x);
}

// Returns how many parts each interval needs, so that straight lines are within 1e-4 of the peak.
int parts_needed(const Samples& samples) {
  const auto& [times, values] = samples;
  if (times.size() < half_window) return 1;
  const double interval = (times.back() - times.front()) / static_cast<double>(times.size() - 1);
  double peak = 0;
  double curvature = 0;
  for (std::size_t n = 1; n + 1 < times.size(); ++n) {
    if (std::fabs(times[n] - times.front() - static_cast<double>(n) * interval) > 0.02 * interval) return 1;
    peak = std::max(peak, std::fabs(values[n]));
    curvature = std::max(curvature, std::fabs(values[n - 1] - 2 * values[n] + values[n + 1]));
  }
  const double most = std::max(1.0, 3e7 / static_cast<double>(times.size()));
  return peak > 0 ? static_cast<int>(std::clamp(std::ceil(std::sqrt(curvature / (8e-4 * peak))), 1.0,
                                                std::min(most, 64.0)))
                  : 1;
}

}  // namespace

double integral(const Wavelet& wavelet, double from, double to, const Point& at) {
  if (const auto* formula = std::get_if<Formula>(&wavelet)) return integral_of(*formula, from, to, at);
  const auto* const ricker = std::get_if<Ricker>(&wavelet);
  return ricker != nullptr ? integral_of(*ricker, from, to) : integral_of(std::get<Table>(wavelet), from, to);
}

double share_before_start(const Wavelet& wavelet) {
  return std::visit([](const auto& kind) { return share_before_start_of(kind); }, wavelet);
}

// Beyond each end the samples continue as their point reflection, which adds neither a jump nor a kink.
Samples within_their_band(Samples samples) {
  const int parts = parts_needed(samples);
  if (parts == 1) return samples;
  const std::vector<double>& values = samples.values;
  const Count last = std::ssize(values) - 1;
  const auto value = [&](Count n) {
    const Count end = std::clamp<Count>(n, 0, last);
    return n == end ? values[n] : 2 * values[end] - values[2 * end - n];
  };
  Samples dense{uniform_faces({samples.times.front(), samples.times.back()}, static_cast<int>(last * parts)),
                {}};
  dense.values.resize(dense.times.size());
  for (int part = 0; part < parts; ++part) {
    std::array<double, std::size_t{2} * half_window> weights{};
    for (int m = 0; m < 2 * half_window; ++m)
      weights[m] = windowed_sinc(m + 1 - half_window - 1.0 * part / parts);
    const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
    for (Count n = 0; n * parts + part <= last * parts; ++n) {
      for (int m = 0; m < 2 * half_window; ++m)
        dense.values[n * parts + part] +=
            weights[m] / sum * value(std::clamp(n + m + 1 - half_window, -last, 2 * last));
    }
  }
  return dense;
}

}  // namespace heptad::acoustics
