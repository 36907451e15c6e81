#include "discretization/acoustics/spectrum.hpp"

#include <cmath>
#include <numbers>
#include <random>
#include <set>

#include "solvers/fft/line_fft.hpp"

namespace heptad::acoustics {
namespace {

// A source's strength over time: a wavelet, or a formula at a point.
struct Emission {
  Wavelet wavelet;
  Point at{};
  double wavenumber = std::numeric_limits<double>::infinity();

  std::vector<double> sliced(Interval span, int slices) const {
    std::vector<double> parts(slices);
    const auto time = [&](int n) { return span.from + span.length() * n / slices; };
    for (int n = 0; n < slices; ++n) parts[n] = integral(wavelet, time(n), time(n + 1), at);
    return parts;
  }
};

constexpr int coarse_slices = 8192;
constexpr int most_slices = 1 << 20;

// Returns the time at which a pulse has died away, or `end`; 0 if the source is silent.
double duration_of(const Emission& emission, double end) {
  std::vector<double> parts = emission.sliced({0, end}, coarse_slices);
  const auto magnitude = [](double part) { return std::fabs(part); };
  const double peak = magnitude(std::ranges::max(parts, {}, magnitude));
  if (peak == 0) return 0;
  while (magnitude(parts.back()) < 1e-6 * peak) parts.pop_back();
  return end * static_cast<double>(parts.size()) / coarse_slices;
}

double rms_frequency(const std::vector<double>& parts, double span) {
  const double peak = std::max(std::ranges::max(parts), -std::ranges::min(parts));
  double size = 0;
  double change = 0;
  for (std::size_t n = 1; n < parts.size(); ++n) {
    size += std::pow(parts[n] / peak, 2);
    change += std::pow((parts[n] - parts[n - 1]) / peak, 2);
  }
  const auto count = static_cast<double>(parts.size());
  return change > 1e-18 * size && size > 0 ? std::sqrt(change / size) * count / (2 * std::numbers::pi * span)
                                           : 0;
}

// Slices a long signal more finely, until it has 32 slices a period.
std::vector<double> resolved(const Emission& emission, double span) {
  for (int slices = coarse_slices;; slices *= 4) {
    std::vector<double> parts = emission.sliced({0, span}, slices);
    if (32 * rms_frequency(parts, span) * span <= slices || 4 * slices > most_slices) return parts;
  }
}

double frequency_of(const Emission& emission, double end) {
  if (const auto* ricker = std::get_if<Ricker>(&emission.wavelet)) return ricker->frequency;
  const double span = duration_of(emission, end);
  return span > 0 ? rms_frequency(resolved(emission, span), span) : 0;
}

Spectrum spectrum_of(const Ricker& ricker) {
  Spectrum spectrum{ricker.frequency, {}, true};
  for (int n = 1; n <= 200; ++n) {
    const double x = 0.025 * n;
    spectrum.lines.push_back({2 * std::numbers::pi * ricker.frequency * x, x * x * std::exp(-x * x)});
  }
  return spectrum;
}

// The end of the run is no edge of the wavelet, so a signal that lasts until then is followed further, while
// it fades out.
Spectrum spectrum_of(const Emission& emission, double end) {
  if (const auto* ricker = std::get_if<Ricker>(&emission.wavelet)) return spectrum_of(*ricker);
  const double span = duration_of(emission, end);
  if (span == 0) return {};
  std::vector<double> parts = resolved(emission, span);
  Spectrum spectrum{rms_frequency(parts, span), {}, true, emission.wavenumber};
  const int count = static_cast<int>(parts.size());
  const double slice = span / count;
  const double fade = count / std::max(spectrum.frequency * span / 4, 1.0);
  for (int n = 0; n < fade && span > 0.999 * end; ++n) {
    const double from = span + n * slice;
    const auto* const formula = std::get_if<Formula>(&emission.wavelet);
    const double part = formula != nullptr ? slice * (*formula)(emission.at, from + slice / 2)
                                           : integral(emission.wavelet, from, from + slice);
    parts.push_back(std::isfinite(part) ? part * 0.5 * std::erfc(7 * n / fade - 3.5) : 0);
  }

  parts.resize(std::size_t{4} * count);
  spectrum.lines = Spectrum::lines_of(std::move(parts), slice);
  return spectrum;
}

// Searches random cells and times for the strongest, with the same seed in every run. The source's curvature
// there gives its size.
Emission emission_of(const Formula& density, const Grid& grid, double end) {
  const Box box = grid.box();
  const auto centre = [&](Index c) {
    return Point{grid.axes[0].centre(c.i), grid.axes[1].centre(c.j), grid.axes[2].centre(c.k)};
  };
  std::minstd_rand random;
  Index cell;
  double time = 0;
  double most = 0;
  for (int trial = 0; trial < 1 << 17; ++trial) {
    const Index c = box.cell(random() % box.size());
    const double t = end * std::fmod(trial * std::numbers::phi, 1);
    if (const double value = density(centre(c), t); std::fabs(value) > std::fabs(most))
      std::tie(cell, time, most) = std::tuple(c, t, value);
  }
  double square = 0;
  for (int a = 0; a < 3 && most != 0; ++a) {
    const Axis& axis = grid.axes[a];
    if (axis.cells() < 3) continue;
    const Index c = cell.with(a, std::clamp(cell[a], 1, axis.cells() - 2));
    const auto value = [&](int n) { return density(centre(c + n * unit(a)), time) / most; };
    square += std::fabs(value(-1) - 2 * value(0) + value(1)) / std::pow(axis.width(c[a]), 2) +
              std::pow(axis.length(), -2);
  }
  return {density, centre(cell), std::sqrt(square)};
}

}  // namespace

std::vector<Spectrum::Line> Spectrum::lines_of(std::vector<double> samples, double interval) {
  const int length = static_cast<int>(samples.size());
  std::vector<Complex> transform(length / 2 + 1);
  make_kiss_fft({length, 1, length / 2 + 1})->forward_row(samples.data(), transform.data());
  std::vector<Line> lines;
  for (int n = 1; n < length / 2; ++n) {
    const double omega = 2 * std::numbers::pi * n / (length * interval);
    if (lines.empty() || omega > 1.01 * lines.back().omega) lines.push_back({omega, 0});
    lines.back().amplitude += std::hypot(transform[n].re, transform[n].im);
  }
  return lines;
}

double Spectrum::quantile(double share) const {
  double rest = 0;
  for (const Line& line : lines) rest += share * line.amplitude;
  for (const Line& line : lines) {
    rest -= line.amplitude;
    if (rest <= 0) return line.omega;
  }
  return lines.empty() ? 0 : lines.back().omega;
}

Spectrum spectrum_of(const Wavelet& wavelet, double end) { return spectrum_of(Emission{wavelet}, end); }

Spectrum spectrum_of_sources(const Problem& problem) {
  std::optional<Emission> highest;
  double frequency = 0;
  const auto consider = [&](const Emission& emission) {
    const double own = frequency_of(emission, problem.end);
    if (own > frequency) std::tie(highest, frequency) = std::pair(emission, own);
  };
  std::set<const Samples*> tables;
  for (const PointSource& source : problem.point_sources) {
    const auto* const table = std::get_if<Table>(&source.wavelet);
    if (table == nullptr || table->delay >= problem.end || tables.insert(table->samples.get()).second)
      consider({source.wavelet});
  }
  for (const VolumeSource& source : problem.volume_sources) {
    if (source.density.varies_in_time()) consider(emission_of(source.density, problem.grid, problem.end));
  }
  return highest ? spectrum_of(*highest, problem.end) : Spectrum{};
}

}  // namespace heptad::acoustics
