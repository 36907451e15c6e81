#include "discretization/wave/wavelet.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace heptad::wave {
namespace {

using std::numbers::pi;

double integral_of(const Ricker& ricker, double from, double to) {
  const auto primitive = [&](double t) {
    return (t - ricker.delay) * std::exp(-std::pow(pi * ricker.frequency * (t - ricker.delay), 2));
  };
  return primitive(to) - primitive(from);
}

double integral_of(const Formula& formula, double from, double to) {
  const double sum = gauss_integral([&](double t) { return formula({}, t); }, from, to);
  if (!std::isfinite(sum)) formula.origin().refuse(fmt::format("is not a finite number near t = {:g}", to));
  return sum;
}

double integral_of(const Samples& samples, double from, double to) {
  const auto& [times, values] = samples;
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

constexpr int slices = 8192;

std::vector<double> sliced(const Wavelet& wavelet, double end) {
  std::vector<double> parts(slices);
  for (int n = 0; n < slices; ++n) parts[n] = integral(wavelet, end * n / slices, end * (n + 1) / slices);
  return parts;
}

}  // namespace

double integral(const Wavelet& wavelet, double from, double to) {
  return std::visit([&](const auto& kind) { return integral_of(kind, from, to); }, wavelet);
}

double dominant_frequency(const Wavelet& wavelet, double end) {
  if (const auto* ricker = std::get_if<Ricker>(&wavelet)) return ricker->frequency;

  // A short pulse in a long run is sliced again, up to where it has died away.
  std::vector<double> parts = sliced(wavelet, end);
  const auto magnitude = [](double part) { return std::fabs(part); };
  const double peak = magnitude(std::ranges::max(parts, {}, magnitude));
  if (peak == 0) return 0;
  while (magnitude(parts.back()) < 1e-6 * peak) parts.pop_back();
  const double span = end * static_cast<double>(parts.size()) / slices;
  parts = sliced(wavelet, span);

  double size = 0;
  double change = 0;
  for (int n = 1; n < slices; ++n) {
    size += std::pow(parts[n] / peak, 2);
    change += std::pow((parts[n] - parts[n - 1]) / peak, 2);
  }
  return change > 1e-18 * size && size > 0 ? std::sqrt(change / size) * slices / (2 * pi * span) : 0;
}

}  // namespace heptad::wave
