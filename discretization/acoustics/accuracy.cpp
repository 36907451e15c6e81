#include "discretization/acoustics/accuracy.hpp"

#include <cmath>
#include <numbers>

#include "discretization/acoustics/interpolation.hpp"
#include "discretization/acoustics/layer_design.hpp"
#include "discretization/acoustics/wide_differences.hpp"

namespace heptad::acoustics {
namespace {

// A component whose phase is lost differs from the true one by about this multiple of its amplitude.
constexpr double lost = 1.4;

// The amplitude that Lagrange interpolation over so many cells loses, on average over the places in a cell.
double interpolation_loss(int cells, double angle) {
  double factor = 1;
  for (int n = 1; n <= cells / 2; ++n) factor *= (2.0 * n - 1) / (2 * n);
  const double half = std::min(angle / 2, 1.4);
  return 0.64 * factor * std::pow(std::sin(half), cells) / std::cos(half);
}

bool is_open(const Problem& problem, int axis) {
  return problem.sides[2 * axis].kind == SideKind::absorbing ||
         problem.sides[2 * axis + 1].kind == SideKind::absorbing;
}

// The ray's length along a side, and the sum of the distances of its ends from that side.
std::pair<double, double> beside(const Grid& grid, const Ray& ray, int side) {
  const int axis = axis_of(side);
  Point way = ray.to - ray.from;
  way[axis] = 0;
  return {length_of(way), std::fabs(ray.from[axis] + ray.to[axis] - 2 * grid.plane_of(side))};
}

bool is_at_a_free_wall(const Problem& problem, const Point& point, const Communicator& comm) {
  if (!problem.has_free_obstacle()) return false;
  std::vector<Point> around(side_count, point);
  for (int side = 0; side < side_count; ++side) {
    const Axis& axis = problem.grid.axes[axis_of(side)];
    double& coordinate = around[side][axis_of(side)];
    if (axis.cells() > 1)
      coordinate = std::clamp(coordinate + direction_of(side) * axis.width(axis.cell_at(coordinate)),
                              axis.faces.front(), axis.faces.back());
  }
  return std::ranges::count(medium_at(problem, around, comm), 0.0, &LocalMedium::speed) > 0;
}

}  // namespace

double speed_in_space(int order, double angle) {
  if (angle < 1e-4) return 1;
  if (angle > std::numbers::pi) return 0;
  double symbol = 0;
  for (int m = 1; m <= order / 2; ++m)
    symbol += 4 * central_weight(order / 2, m) * std::pow(std::sin(m * angle / 2), 2);
  return std::sqrt(symbol) / angle;
}

double speed_in_time(Scheme scheme, double angle) {
  const double half = angle / 2;
  if (scheme == Scheme::adi) return std::atan(half) / half;
  const double correction = scheme == Scheme::leapfrog ? 0 : angle * angle / 12;
  return std::asin(std::min(half * std::sqrt(std::max(1 - correction, 0.0)), 1.0)) / half;
}

ErrorModel::ErrorModel(Context& context, const Medium& medium, const MediumStatistics& statistics)
    : medium_(medium),
      problem_(medium.domain().problem()),
      statistics_(statistics),
      spectrum_(spectrum_of_sources(problem_)) {
  Spectrum initial = initial_spectrum(context, medium, statistics);
  if (initial.frequency > spectrum_.frequency) spectrum_ = std::move(initial);
  Path longest = longest_path();
  if (std::isinf(spectrum_.wavenumber) && spectrum_.is_of_a_source && !problem_.rays.empty()) {
    for (const Ray& ray : problem_.rays) paths_.push_back(direct_path(ray, context.comm()));
    const Path farthest = std::ranges::max(paths_, {}, &Path::time);
    longest.weight = echo_weight(farthest.time);
    longest.is_ghosted = farthest.is_ghosted;
  }
  paths_.push_back(longest);
}

// Samples the medium along the ray, as far as a wave gets in the run.
Path ErrorModel::direct_path(const Ray& ray, const Communicator& comm) const {
  constexpr int samples = 64;
  const Point way = ray.to - ray.from;
  const double length = length_of(way);
  const std::vector<Point> points = evenly_spaced(ray.from, ray.to, samples);
  const std::vector<LocalMedium> local = medium_at(problem_, points, comm);
  const PaddedDomain& domain = medium_.domain();
  Path path{0, {}, {}, 0, 1, false, echo_of_layers(ray)};
  for (int n = 0; n < samples && path.time < problem_.end; ++n) {
    const double speed = local[n].speed > 0 ? local[n].speed : statistics_.speeds.from;
    const double time = std::max(length, 1e-30) / (samples * speed);
    path.time += time;
    path.loss += time * local[n].loss;
    for (const int a : domain.axes()) {
      const Axis& axis = problem_.grid.axes[a];
      path.crossings[a] +=
          time * std::pow(axis.width(axis.cell_at(points[n][a])) / speed, domain.order_of_accuracy(a));
    }
  }
  path.loss /= path.time;
  for (const Point& end : {ray.from, ray.to})
    path.ends_at_free_walls += is_at_a_free_wall(problem_, end, comm) ? 1 : 0;
  for (const int a : domain.axes()) {
    path.crossings[a] = std::pow(path.crossings[a] / path.time, 1.0 / domain.order_of_accuracy(a));
    path.direction[a] = length > 0 ? std::fabs(way[a]) / length : 1;
  }
  for (int side = 0; side < side_count; ++side) {
    if (problem_.sides[side].kind != SideKind::free) continue;
    const auto [along, across] = beside(problem_.grid, ray, side);
    const double delay = (std::hypot(along, across) - length) / length * path.time;
    path.is_ghosted = path.is_ghosted || delay * spectrum_.frequency < 0.3;
  }
  return path;
}

// A wave runs along the worst axis for the whole run, or across the grid if nothing sends it back.
Path ErrorModel::longest_path() const {
  Path path{problem_.end,
            {},
            statistics_.mean_crossings,
            statistics_.mean_loss,
            1,
            spectrum_.is_of_a_source && problem_.has_free_side(),
            0};
  const std::vector<int>& axes = medium_.domain().axes();
  const auto error_along = [&](int a) {
    return 1 - speed_in_space(medium_.domain().order_of_accuracy(a),
                              4 * std::numbers::pi * frequency() * path.crossings[a]);
  };
  path.direction[std::ranges::max(axes, {}, error_along)] = 1;
  double diagonal = 0;
  for (const int a : axes) diagonal = std::hypot(diagonal, problem_.grid.axes[a].length());
  if (echo_weight(problem_.end) == 0) path.time = std::min(path.time, diagonal / statistics_.speeds.from);
  return path;
}

// The peak of the last echo over that of the direct wave. It spreads along the axes on which it can leave.
double ErrorModel::echo_weight(double direct_time) const {
  const std::vector<int>& axes = medium_.domain().axes();
  const auto open = std::ranges::count_if(axes, [&](int axis) { return is_open(problem_, axis); });
  const double reflection = open < std::ssize(axes) || problem_.has_obstacles() ? 1 : statistics_.contrast;
  return reflection *
         std::pow(std::min(direct_time / problem_.end, 1.0), 0.5 * std::max<double>(open - 1, 0));
}

double ErrorModel::echo_of_layers(const Ray& ray) const {
  const PaddedDomain& domain = medium_.domain();
  double sum = 0;
  for (int side = 0; side < side_count; ++side) {
    const Box layer = domain.layer(side);
    if (layer.size() == 0) continue;
    const int axis = axis_of(side);
    const double width = domain.width(axis, layer.lo[axis]);
    const auto [along, across] = beside(problem_.grid, ray, side);
    sum = std::hypot(sum, profile_of(problem_, side, medium_.varies_toward(side))
                              .reflection(along / width, across / width,
                                          1 / (frequency() * statistics_.mean_crossings[axis])));
  }
  return sum;
}

// The spectrum is tilted by the Green's function. A source's size and attenuation take its high frequencies.
template <class Error>
double ErrorModel::mean_over_band(const Path& path, const Error& error) const {
  const auto dimensions = static_cast<double>(medium_.domain().axes().size());
  const double tilt = 0.5 * (dimensions - (spectrum_.is_of_a_source ? 3 : 1)) + (path.is_ghosted ? 1 : 0);
  double sum = 0;
  double total = 0;
  double unattenuated = 0;
  for (const auto& [omega, amplitude] : spectrum_.lines) {
    const double emitted = amplitude * std::pow(std::max(omega, 1 / problem_.end), tilt) /
                           (1 + std::pow(omega / (spectrum_.wavenumber * statistics_.speeds.to), 2));
    const double weight = emitted * std::exp(-0.5 * omega * path.time * path.loss);
    sum += weight * std::min(error(omega), lost);
    total += weight;
    unattenuated += emitted;
  }
  // An echo is measured against the direct wave, which has lost less.
  const double peak = path.weight < 1 ? std::sqrt(total * unattenuated) : total;
  return peak > 0 ? path.weight * sum / peak : 0;
}

// A wave's amplitude falls as its group speed rises, whose error is order + 1 times that of its phase speed.
double ErrorModel::error_of_grid(const Path& path, double refinement) const {
  const PaddedDomain& domain = medium_.domain();
  return mean_over_band(path, [&](double omega) {
    const double scaled = omega * spectrum_.along_axis / refinement;
    double slowness = 0;
    double amplitude = 0;
    for (const int a : domain.axes()) {
      const double angle = scaled * path.crossings[a] * path.direction[a];
      const double error =
          path.direction[a] * path.direction[a] * (1 - speed_in_space(domain.order_of_accuracy(a), angle));
      slowness += error;
      amplitude += 2 * interpolation_loss(interpolation_width(domain.order()), angle);
      amplitude += spectrum_.is_of_a_source ? (domain.order_of_accuracy(a) + 1) * error : 0;
    }
    return std::hypot(omega * path.time * slowness, amplitude) + error_of_shapes(path, omega, refinement);
  });
}

// The factors are measured against plane beds, waveguides, cylinders and slopes. A wave that a wall guides
// meets an interface again and again, and one that runs along an obstacle gathers its error.
double ErrorModel::error_of_shapes(const Path& path, double omega, double refinement) const {
  constexpr double of_a_jump = 0.05;
  constexpr double of_plain_means = 0.1;
  constexpr double of_a_strong_jump = 0.18;
  constexpr double of_a_dip = 0.15;
  constexpr double of_a_wavelength_of_wall = 0.032;
  constexpr double of_an_end_at_a_free_wall = 0.05;
  const PaddedDomain& domain = medium_.domain();
  const double scaled = omega / refinement;
  const double periods = path.time * frequency();
  const auto reflects = [&](int a) {
    return problem_.sides[2 * a].kind != SideKind::absorbing ||
           problem_.sides[2 * a + 1].kind != SideKind::absorbing;
  };
  const double echoes = std::ranges::any_of(domain.axes(), reflects) ? std::min(1 + periods / 8, 3.0) : 1;
  const double jump = std::cbrt(statistics_.jump_error) * scaled;
  const double of_interfaces =
      (domain.order() == highest_order ? of_a_jump * jump : of_plain_means) * jump * jump +
      (of_a_strong_jump * statistics_.strong_jump_error * scaled + of_a_dip * statistics_.dip_error) * scaled;

  const double size = domain.axes().size() == 3 ? std::sqrt(statistics_.wall_area) : statistics_.wall_area;
  const double wavelengths =
      domain.axes().size() == 1 ? size
                                : std::min({size * frequency() / statistics_.speeds.from, 3 * periods, 20.0});
  const double angle = std::ranges::max(path.crossings) * scaled;
  return echoes * of_interfaces + (of_a_wavelength_of_wall * wavelengths * angle +
                                   of_an_end_at_a_free_wall * path.ends_at_free_walls) *
                                      angle;
}

double ErrorModel::uncancelled(double step) const {
  const PaddedDomain& domain = medium_.domain();
  double speed = statistics_.speeds.from;  // that of the wave for which g is right
  for (const int axis : domain.axes()) {
    if (!domain.has_wide_lines(axis)) return 1;
    speed = std::min(speed, most_cancelled_cells * domain.width(axis, 0) / step);
  }
  return std::max(domain.axes().size() == 3 ? 0.25 : 1.0 / 12,
                  1 - 13.0 / 12 * std::pow(speed / statistics_.speeds.to, 2));
}

// Lax and Wendroff's scheme stays of second order for attenuation, and in the amplitude of what is spread
// over cells. A component that is shorter than two cells has its whole error in that of the grid.
double ErrorModel::error_of_steps(const Path& path, Scheme scheme, double step) const {
  const bool is_spread = problem_.has_initial_rate() || !problem_.volume_sources.empty();
  const double left = uncancelled(step);
  return mean_over_band(path, [&](double omega) {
    if (omega * std::ranges::max(path.crossings) > std::numbers::pi) return 0.0;
    const double square = omega * step * omega * step;
    const double speed =
        std::min(left + square / 4, 1.0) * std::fabs(speed_in_time(scheme, omega * step) - 1) +
        path.loss * square / 16;
    const double of_amplitude =
        scheme != Scheme::lax_wendroff || is_spread ? square / 10 : square * square / 100;
    return std::hypot(omega * path.time * speed, of_amplitude);
  });
}

ErrorEstimate ErrorModel::estimate(Scheme scheme, double step, double refinement) const {
  ErrorEstimate worst;
  for (const Path& path : paths_) {
    ErrorEstimate own{error_of_grid(path, refinement), error_of_steps(path, scheme, step),
                      path.echo_of_layers};
    if (path.loss > 0) {
      own.of_attenuation = mean_over_band(path, [&](double omega) {
        return omega * path.time * medium_.relaxation().error(omega, path.loss);
      });
    }
    if (own.total() > worst.total()) worst = own;
  }
  return worst;
}

double ErrorModel::accurate_step(Scheme scheme, double most) const {
  const Path path = longest_path();
  const double allowed =
      std::max(problem_.tolerance / 4, std::min(error_of_grid(path, 1), 10 * problem_.tolerance) / 8);
  // Beyond one radian a step, the error no longer grows with the step.
  double step = std::min(most, 1 / (2 * std::numbers::pi * frequency()));
  for (int n = 0; n < 400 && error_of_steps(path, scheme, step) > allowed; ++n) step *= 0.95;
  return step;
}

}  // namespace heptad::acoustics
