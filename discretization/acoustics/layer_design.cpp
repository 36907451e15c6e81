#include "discretization/acoustics/layer_design.hpp"

#include <cmath>

#include "discretization/acoustics/composition.hpp"
#include "discretization/acoustics/spectrum.hpp"

namespace heptad::acoustics {
namespace {

constexpr int thinnest_chosen = 10;
constexpr int thickest_chosen = 200;

// A discrete layer reflects about exp(-log(1000) (cells / usual_cells)^steepness) of a wave that runs along
// it. This is fitted to pulses over 40 to 1,500 cells, at 10 to 150 points per wavelength.
constexpr double steepness = 1.85;

double usual_cells(double cells_along, double points_per_wavelength) {
  return 1.28 * std::pow(std::max(cells_along, 30.0), 0.35) *
         std::pow(std::max(std::min({points_per_wavelength, cells_along, 150.0}), 10.0), 0.24);
}

double edge_width(const Problem& problem, int side) {
  const Axis& axis = problem.grid.axes[axis_of(side)];
  return axis.width(is_lower(side) ? 0 : axis.cells() - 1);
}

// The side's diagonal, in widths of the layer's cells.
double span_of(const Problem& problem, int side) {
  double span = 0;
  for (int a = 0; a < 3; ++a) {
    const Axis& axis = problem.grid.axes[a];
    if (a != axis_of(side) && axis.cells() > 1) span = std::hypot(span, axis.length());
  }
  return span / edge_width(problem, side);
}

int margin_of(const Problem& problem) {
  const bool is_uniform = problem.grid.is_uniform() && !problem.density_varies() && !problem.has_obstacles();
  return is_uniform ? 0 : problem.flux_reach();
}

// A free surface cancels most of a wave that runs along it, but less of its echo from the opposite side.
double allowed_echo(const Problem& problem, int side) {
  return std::min(problem.tolerance, 0.1) / (problem.sides[side ^ 1].kind == SideKind::free ? 100 : 10);
}

double fastest_speed_on(const Problem& problem, int side, const Communicator& comm) {
  constexpr int samples = 5;
  std::vector<Point> points;
  visit_cells(box_of(samples, samples, samples).first_layer(axis_of(side)), [&](Index n) {
    const Box cells = problem.grid.cells_on(side);
    Point& point = points.emplace_back();
    for (int a = 0; a < 3; ++a)
      point[a] = problem.grid.axes[a].centre(cells.lo[a] + n[a] * (cells.extent(a) - 1) / (samples - 1));
  });
  double fastest = 0;
  for (const LocalMedium& local : medium_at(problem, points, comm)) fastest = std::fmax(fastest, local.speed);
  return fastest;
}

// The band of a formula depends on the end of the run, which a restart may change, so formulas do not count.
double frequency_of_pulses(const Problem& problem) {
  for (const PointSource& source : problem.point_sources) {
    if (const auto* ricker = std::get_if<Ricker>(&source.wavelet)) return ricker->frequency;
    if (const auto* table = std::get_if<Table>(&source.wavelet))
      return spectrum_of(*table, std::fabs(table->samples->times.back() + table->delay) * 1.01).frequency;
  }
  return 0;
}

}  // namespace

double LayerProfile::damping(double depth) const {
  return 2 * strength / cells * std::pow(std::max(depth - margin, 0.0) / cells, 3);
}

double LayerProfile::reflection(double along, double across, double points_per_wavelength) const {
  const double depth = across + 2 * (margin + cells);
  // The grazing length shrinks once the ends of the ray lie farther from the side than the Fresnel zone is
  // wide.
  const double grazed = along / (1 + across * across / (along * points_per_wavelength + 1));
  return std::exp(-strength * depth / std::hypot(along, depth)) +
         std::pow(1e-3, std::pow(cells / usual_cells(grazed, points_per_wavelength), steepness));
}

// A thin layer is not made so strong that it would reflect steep waves.
LayerProfile profile_of(const Problem& problem, int side, bool needs_margin) {
  const int thickness = problem.sides[side].layer;
  const int cells = std::max(thickness - (needs_margin ? margin_of(problem) : 0), 3);
  const double needed =
      std::log(10 / allowed_echo(problem, side)) * std::hypot(span_of(problem, side) / (2 * thickness), 1);
  return {thickness - cells, cells, std::min(needed, 0.5 * cells * cells)};
}

// Without a wavelet's frequency, the grid is taken to resolve the wave generously.
void choose_layers(Problem& problem, const Communicator& comm) {
  if (std::ranges::none_of(problem.sides, &Side::is_chosen)) return;
  const double frequency = frequency_of_pulses(problem);
  for (int side = 0; side < side_count; ++side) {
    if (!problem.sides[side].is_chosen) continue;
    const double points =
        frequency > 0 ? fastest_speed_on(problem, side, comm) / (frequency * edge_width(problem, side)) : 50;
    const double cells = usual_cells(span_of(problem, side), points) *
                         std::pow(std::log(allowed_echo(problem, side)) / std::log(1e-3), 1 / steepness);
    problem.sides[side].layer = margin_of(problem) + static_cast<int>(std::clamp<double>(
                                                         std::ceil(cells), thinnest_chosen, thickest_chosen));
  }
}

}  // namespace heptad::acoustics
