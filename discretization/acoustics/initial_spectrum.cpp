// The band of a field that is given at t = 0. It is the Fourier transform along the line on which the field
// is roughest, with the images that the sides give it, so a mode has one frequency and an edge has all.
#include <bit>
#include <numbers>
#include <numeric>

#include "discretization/acoustics/accuracy.hpp"
#include "solvers/runtime/reduce.hpp"

namespace heptad::acoustics {
namespace {

// The integrals over the fluid of u, u^2, c^2 |grad u|^2 and 1.
HEPTAD_KERNEL Reduction<4> moments(Index c, Metric x, Materials materials, Index corner, In u) {
  double slopes = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const Index before = c.with(axis, std::max(c[axis] - 1, 0));
    const double slope =
        2 * (u[c + corner] - u[before + corner]) / (x.width(c, axis) + x.width(before, axis));
    slopes += slope * slope;
  }
  const double speed = materials.speed(c + corner);
  const double value = u[c + corner];
  const double volume = x.volume(c) * materials.share(c + corner);
  return {volume * value, volume * value * value, volume * speed * speed * slopes, volume};
}

HEPTAD_KERNEL Reduction<0, 1> roughness(Index c, int axis, Materials materials, In u) {
  const Index e = unit(axis);
  for (int n = -2; n <= 2; ++n) {
    if (materials.share(c + n * e) == 0) return {0};
  }

  return {std::fabs((u[c - 2 * e] + u[c + 2 * e]) - 4 * (u[c - e] + u[c + e]) + 6 * u[c])};
}

HEPTAD_KERNEL Reduction<0, 1> last_as_rough(Index c, int axis, Materials materials, In u, double level,
                                            Box whole) {
  return {roughness(c, axis, materials, u)[0] >= level ? static_cast<double>(whole.number(c)) : 0};
}

HEPTAD_KERNEL void copy_line(Index c, int axis, Materials materials, In u, double* line) {
  line[c[axis]] = materials.share(c) > 0 ? u[c] : std::nan("");
}

// Cuts a line down to the fluid about the cell `middle`. The wall of an obstacle lies on no face, so it has
// no exact image. A straight line is taken off the values instead, which lets an odd image continue them
// smoothly.
void keep_to_one_fluid(std::vector<double>& line, AxisEnds& ends, int& middle) {
  int first = middle;
  int last = middle;
  while (first > 0 && !std::isnan(line[first - 1])) --first;
  while (last + 1 < ends.cells && !std::isnan(line[last + 1])) ++last;
  const std::array is_cut{first > 0 || ends.periodic, last + 1 < ends.cells || ends.periodic};
  if (last - first + 1 == ends.cells) return;
  line = {line.begin() + first, line.begin() + last + 1};
  middle -= first;
  ends = {last - first + 1, false, is_cut[0] ? -1 : ends.first_sign, is_cut[1] ? -1 : ends.last_sign};
  if (ends.cells < 3) {
    std::ranges::fill(line, 0);
    return;
  }
  const auto at_face = [](const auto& cell) { return (15 * cell[0] - 10 * cell[1] + 3 * cell[2]) / 8; };
  double from = is_cut[0] ? at_face(line.begin()) : 0;
  double to = is_cut[1] ? at_face(line.rbegin()) : 0;
  if (ends.first_sign > 0) from = to;
  if (ends.last_sign > 0) to = from;
  for (int n = 0; n < ends.cells; ++n) line[n] -= std::lerp(from, to, (n + 0.5) / ends.cells);
}

// Returns amplitudes against the phase change per cell. The window is a Gaussian about the cell `middle`.
std::vector<Spectrum::Line> transform_of(const std::vector<double>& line, const AxisEnds& ends, int middle) {
  const int length =
      static_cast<int>(std::bit_ceil(std::clamp<std::size_t>(64 * line.size(), 1024, 1 << 22)));
  const double mean =
      ends.first_sign + ends.last_sign == 2 ? std::reduce(line.begin(), line.end()) / ends.cells : 0;
  std::vector<double> values(length);
  for (int n = 0; n < length; ++n) {
    const Image image =
        ends.image(((middle + n - length / 2) % (4 * ends.cells) + 4 * ends.cells) % (4 * ends.cells));
    values[n] = image.sign * (line[image.cell] - mean) * std::exp(-100 * std::pow(1.0 * n / length - 0.5, 2));
  }
  return Spectrum::lines_of(std::move(values), 1);
}

// `integrations` is how often the field must be integrated over time to give a pressure.
Spectrum spectrum_of_field(Context& context, const Medium& medium, const MediumStatistics& statistics,
                           const Formula& formula, int integrations) {
  if (formula.is_constant()) return {};
  const PaddedDomain& domain = medium.domain();
  const Geometry& geometry = medium.geometry();
  Field<> u(context, domain.layout());
  sample(context, geometry, {geometry.box()}, formula, Allowed::finite, domain.on_grid(u.out()));
  domain.mirror(context, u, Parity::of_walls, std::nullopt, 2);
  const auto sums =
      reduce<moments>(context, geometry.box(), geometry.in(), medium.in(), domain.inner().lo, u.in());
  const double variance = sums[1] - sums[0] * sums[0] / sums[3];
  if (!(variance > 1e-12 * sums[1])) return {};

  int axis = 0;
  double level = -1;
  for (const int a : domain.axes()) {
    const double own = reduce<roughness>(context, domain.box(), a, medium.in(), u.in())[0];
    if (own > level) std::tie(axis, level) = std::pair(a, own);
  }
  const Index cell = domain.whole().cell_of_grid(static_cast<Count>(reduce<last_as_rough>(
      context, domain.box(), axis, medium.in(), u.in(), 0.999 * level, domain.whole())[0]));
  Buffer<double> own(context, domain.whole().extent(axis));
  for_each<copy_line>(
      context, overlap(domain.box(), Box{cell, cell + Index{1, 1, 1}}.with(axis, 0, domain.whole().hi[axis])),
      axis, medium.in(), u.in(), own.data());
  std::vector<double> line = own.to_host();
  context.comm().allreduce_sum(line);
  AxisEnds ends = domain.ends(axis);
  int middle = cell[axis];
  keep_to_one_fluid(line, ends, middle);

  // Rayleigh's quotient gives the root mean square of the frequency, of which one axis holds only a part.
  const double omega = std::sqrt(sums[2] / variance);
  Spectrum spectrum{omega / (2 * std::numbers::pi), transform_of(line, ends, middle)};
  double energy = 0;
  double squares = 0;
  for (const auto& [angle, amplitude] : spectrum.lines) {
    energy += amplitude * amplitude / angle;
    squares += amplitude * amplitude * angle;
  }
  if (!(squares > 0)) return {};
  const double per_cell = 1 / statistics.mean_crossings[axis];
  const double scale =
      std::clamp(omega / std::sqrt(squares / energy), per_cell, per_cell * std::sqrt(domain.axes().size()));
  spectrum.along_axis = per_cell / scale;
  for (Spectrum::Line& each : spectrum.lines)
    each = {each.omega * scale,
            each.amplitude * std::pow(std::max(each.omega * scale, 1 / domain.problem().end), -integrations)};
  return spectrum;
}

}  // namespace

Spectrum initial_spectrum(Context& context, const Medium& medium, const MediumStatistics& statistics) {
  const Problem& problem = medium.domain().problem();
  Spectrum highest;
  const auto consider = [&](const Formula& formula, int integrations) {
    Spectrum own = spectrum_of_field(context, medium, statistics, formula, integrations);
    if (own.frequency > highest.frequency) highest = std::move(own);
  };
  consider(problem.pressure, 0);
  consider(problem.rate, 1);
  ProgramStore store;
  for (const VolumeSource& source : problem.volume_sources) {
    require(context, medium.geometry(), {problem.grid.box()}, source.density,
            store.add(context, source.density), Allowed::finite, 0);
    if (!source.density.varies_in_time()) consider(source.density, 2);
  }
  return highest;
}

}  // namespace heptad::acoustics
