#include "discretization/acoustics/statistics.hpp"

#include "solvers/runtime/reduce.hpp"

namespace heptad::acoustics {
namespace {

template <class D>
HEPTAD_KERNEL Reduction<0, 1> largest_eigenvalue(Index c, D differences, In stiffness) {
  const double bound = differences.bound(c);
  return {stiffness[c] * bound};
}

struct CellSurvey {
  Materials materials;
  View<const float> loss;
  std::array<Spacing, 3> spacing;
  Point is_active;  // 1 along the axes that waves travel, and 0 along the others
  std::array<bool, 3> is_wide;
  Interval impedances;  // those of the fluids that waves reach

  HEPTAD_KERNEL double crossing(Index c, int axis) const {
    return is_active[axis] * spacing[axis].width[c[axis]] / materials.speed(c);
  }
  HEPTAD_KERNEL double impedance(Index c) const { return materials.speed(c) * materials.density(c); }
  HEPTAD_KERNEL bool is_reached(Index c) const {
    return impedance(c) > impedances.from && impedance(c) < impedances.to;
  }
};

// Maximises the cells crossed per unit time along each axis, the time to cross one cell, the speed and the
// impedance, and the negatives of those two.
HEPTAD_KERNEL Reduction<0, 8> extremes(Index c, CellSurvey cells) {
  const double speed = cells.materials.speed(c);
  if (speed == 0) return Reduction<0, 8>::empty();
  Reduction<0, 8> found{0, 0, 0, 0, speed, -speed, cells.impedance(c), -cells.impedance(c)};
  for (int axis = 0; axis < 3; ++axis) {
    found.value[axis] = cells.is_active[axis] * speed * cells.spacing[axis].inv_width[c[axis]];
    found.value[3] = std::fmax(found[3], cells.is_reached(c) ? cells.crossing(c, axis) : 0);
  }
  return found;
}

// Sums the volume, and with that weight each axis's crossing time to the power of its order, and the loss.
HEPTAD_KERNEL Reduction<5> means(Index c, CellSurvey cells) {
  if (!cells.is_reached(c)) return {};
  const double volume =
      cells.spacing[0].width[c.i] * cells.spacing[1].width[c.j] * cells.spacing[2].width[c.k];
  Reduction<5> found{0, 0, 0, volume, cells.loss.data != nullptr ? volume * cells.loss[c] : 0};
  for (int axis = 0; axis < 3; ++axis) {
    const double square = cells.crossing(c, axis) * cells.crossing(c, axis);
    found.value[axis] = volume * (cells.is_wide[axis] ? square * square * square * square : square);
  }
  return found;
}

// Sums the dip error with a weight, and that weight, and maximises the two jump errors. Differences span two
// cells, since a cut cell lies between the two sides of an interface.
HEPTAD_KERNEL Reduction<2, 2> jumps(Index c, CellSurvey cells) {
  const auto reflection = [](double below, double above) {
    return std::fabs(above - below) / (above + below);
  };
  Reduction<2, 2> found{};
  Point of_density{};
  double crossing = 0;
  for (int axis = 0; axis < 3 && cells.is_reached(c); ++axis) {
    const Index e = unit(axis);
    if (cells.is_active[axis] == 0 || cells.impedance(c - e) == 0 || cells.impedance(c + e) == 0) continue;
    const double own = cells.crossing(c, axis);
    const double echo = reflection(cells.impedance(c - e), cells.impedance(c + e));
    found.value[2] = std::fmax(found[2], echo * own * own * own);
    found.value[3] = std::fmax(found[3], echo * echo * echo * echo * own * own);
    of_density[axis] = reflection(cells.materials.density(c - e), cells.materials.density(c + e));
    crossing = std::fmax(crossing, own);
  }
  found.value[1] = dot(of_density, of_density);
  found.value[0] =
      found[1] * crossing *
      std::fmax(of_density[0] * std::fmax(of_density[1], of_density[2]), of_density[1] * of_density[2]);
  return found;
}

// The area of the walls within the grid. Against a rigid one that slopes, a free one errs a third as much,
// and one along an axis a twentieth.
HEPTAD_KERNEL Sum wall_area(Index c, CellSurvey cells, std::array<In, 3> apertures) {
  double area = 0;
  for (int axis = 0; axis < 3; ++axis) {
    if (apertures[axis].data == nullptr || apertures[axis][c] == 1) continue;
    const double aperture = apertures[axis][c];
    const Index e = unit(axis);
    double face = 0.05 * truth(cells.materials.share(c) + cells.materials.share(c - e) > 0);
    if (aperture > 0 && std::fabs(aperture - apertures[axis][c - e]) > 1e-6) face = aperture < 1 ? 0.8 : 0.3;
    for (int other = 0; other < 3; ++other)
      face *= other != axis && cells.is_active[other] > 0 ? cells.spacing[other].width[c[other]] : 1;
    area += face;
  }
  return {area};
}

// Under 2 % of a pulse returns from a fluid whose impedance differs from the sources' by this factor.
Interval impedances_in_reach(const Medium& medium, const Communicator& comm) {
  constexpr double factor = 200;
  const Problem& problem = medium.domain().problem();
  if (!problem.density_varies() || problem.point_sources.empty() || !problem.has_only_point_sources())
    return {0, std::numeric_limits<double>::infinity()};
  Interval found{std::numeric_limits<double>::infinity(), 0};
  for (const LocalMedium& local : medium_at(problem, problem.source_points(), comm))
    found = {std::min(found.from, local.speed * local.density / factor),
             std::max(found.to, local.speed * local.density * factor)};
  return found;
}

}  // namespace

MediumStatistics statistics_of_medium(Context& context, const Medium& medium) {
  const PaddedDomain& domain = medium.domain();
  double eigenvalue = 0;
  medium.with_differences([&]<class D>(const D& differences) {
    eigenvalue =
        reduce<largest_eigenvalue<D>>(context, domain.box(), differences, medium.stiffness().in())[0];
  });
  if (!(eigenvalue > 0)) domain.problem().grid_location.refuse("obstacles fill the whole grid");

  CellSurvey cells{medium.in(),
                   medium.loss().in(),
                   {medium.spacing(0), medium.spacing(1), medium.spacing(2)},
                   {},
                   {},
                   impedances_in_reach(medium, context.comm())};
  for (const int axis : domain.axes()) {
    cells.is_active[axis] = 1;
    cells.is_wide[axis] = domain.order_of_accuracy(axis) > 2;
  }
  const auto most = reduce<extremes>(context, domain.own_inner(), cells);
  const auto sums = reduce<means>(context, domain.own_inner(), cells);
  const auto at_jumps = domain.problem().has_interfaces() ? reduce<jumps>(context, domain.own_inner(), cells)
                                                          : Reduction<2, 2>{};
  const auto mean_crossing = [&](int axis) {
    return std::pow(sums[axis] / sums[3], cells.is_wide[axis] ? 0.125 : 0.5);
  };
  return {.explicit_limit = 2 / std::sqrt(eigenvalue),
          .crossing_rates = {most[0], most[1], most[2]},
          .longest_crossing = most[3],
          .mean_crossings = {mean_crossing(0), mean_crossing(1), mean_crossing(2)},
          .speeds = {-most[5], most[4]},
          .mean_loss = sums[4] / sums[3],
          .contrast = (most[6] + most[7]) / (most[6] - most[7]),
          .jump_error = at_jumps[2],
          .strong_jump_error = at_jumps[3],
          .dip_error = at_jumps[1] > 0 ? at_jumps[0] / at_jumps[1] : 0,
          .wall_area = domain.problem().has_obstacles()
                           ? reduce<wall_area>(
                                 context, domain.own_inner(), cells,
                                 std::array{medium.apertures(0), medium.apertures(1), medium.apertures(2)})[0]
                           : 0};
}

}  // namespace heptad::acoustics
