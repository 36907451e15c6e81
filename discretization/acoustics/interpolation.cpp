#include "discretization/acoustics/interpolation.hpp"

#include "discretization/mesh/lagrange.hpp"
#include "solvers/runtime/for_each.hpp"

namespace heptad::acoustics {
namespace {

struct Place {
  Index home;
  Point offset;  // from the centre of `home`, the cell that holds the point
  int most;      // cells along an axis
};

struct Numbered {
  std::size_t number;
  InterpolationStencil stencil;
};

struct CellLine {
  Index home;
  int axis;
  AxisEnds ends;
  const double* widths;
  Materials materials;
  In apertures;  // null without obstacles

  HEPTAD_KERNEL double inertia(int n) const { return widths[n] * materials.density(home.with(axis, n)); }
};

// `count` must be even.
HEPTAD_KERNEL InterpolationStencil::Along interpolation(const CellLine& line, double offset, int count) {
  const int home = line.home[line.axis];
  const int first = home - count / 2 + (offset < 0 ? 0 : 1);
  std::array<double, highest_order> centres{};
  for (int n = 1; n < count; ++n)
    centres[n] = centres[n - 1] + 0.5 * (line.inertia(first + n - 1) + line.inertia(first + n));
  const double at = centres[home - first] + offset * line.materials.density(line.home);

  InterpolationStencil::Along along{count, {}, {}};
  for (int n = 0; n < count; ++n) {
    const Image image = line.ends.image(first + n);
    along.cells[n] = image.cell;
    along.weights[n] = image.sign * lagrange_basis(centres.data(), count, n, at)[0];
  }
  return along;
}

// Where widths or densities change abruptly a polynomial overshoots, and would magnify errors.
HEPTAD_KERNEL bool overshoots(const InterpolationStencil::Along& along) {
  double sum = 0;
  for (int n = 0; n < along.count; ++n) sum += std::fabs(along.weights[n]);
  return sum > 1.6;
}

HEPTAD_KERNEL void make_stencil(Count n, const Place* places, Box own, std::array<CellLine, 3> lines,
                                InterpolationStencil* stencils) {
  InterpolationStencil& stencil = stencils[n];
  if (!own.contains(places[n].home)) return;
  for (int axis = 0; axis < 3; ++axis) {
    CellLine line = lines[axis];
    line.home = places[n].home;
    InterpolationStencil::Along& along = stencil.axes[axis];
    along = {1, {0}, {1}};
    for (int count = places[n].most; line.ends.cells > 1 && count >= 2; count -= 2) {
      along = interpolation(line, places[n].offset[axis], count);
      if (!overshoots(along)) break;
    }
  }
}

HEPTAD_KERNEL void count_walls(Count n, const InterpolationStencil* stencils, Box own,
                               std::array<CellLine, 3> lines, double* walls) {
  for (int entry = 0; entry < stencils[n].size(); ++entry) {
    const Index c = stencils[n][entry].cell;
    if (!own.contains(c)) continue;
    walls[n] += truth(lines[0].materials.share(c) == 0);
    for (const CellLine& line : lines)
      walls[n] += truth(line.apertures.data != nullptr && line.apertures[c] == 0);
  }
}

std::vector<InterpolationStencil> stencils_at(Context& context, const Box& own,
                                              const std::vector<Place>& places,
                                              const std::array<CellLine, 3>& lines) {
  const Buffer<Place> placed(context, places);
  Buffer<InterpolationStencil> stencils(context, placed.size());
  for_each<make_stencil>(context, placed.size(), placed.data(), own, lines, stencils.data());
  std::vector<InterpolationStencil> all = stencils.to_host();
  std::vector<Numbered> numbered;
  for (std::size_t n = 0; n < places.size(); ++n) {
    if (own.contains(places[n].home)) numbered.push_back({n, all[n]});
  }
  for (const auto& [n, stencil] : context.comm().allgatherv(numbered)) all[n] = stencil;
  return all;
}

// Narrows each stencil that reaches a wall, and returns those that still do at four cells.
std::vector<std::size_t> narrow_at_walls(Context& context, const Box& own,
                                         const std::array<CellLine, 3>& lines, std::vector<Place> places,
                                         std::vector<InterpolationStencil>& stencils) {
  for (int most = places.front().most;; most -= 2) {
    const Buffer<InterpolationStencil> copies(context, stencils);
    Buffer<double> counts(context, copies.size());
    for_each<count_walls>(context, Tasks{copies.size()}, copies.data(), own, lines, counts.data());
    std::vector<double> walls = counts.to_host();
    context.comm().allreduce_sum(walls);
    std::vector<std::size_t> blocked;
    for (std::size_t n = 0; n < walls.size(); ++n) {
      if (walls[n] > 0) blocked.push_back(n);
    }
    if (blocked.empty() || most <= 4) return blocked;
    for (const std::size_t n : blocked) places[n].most = most - 2;
    stencils = stencils_at(context, own, places, lines);
  }
}

}  // namespace

std::vector<InterpolationStencil> interpolation_stencils(Context& context, const Medium& medium,
                                                         const std::vector<Point>& points) {
  if (points.empty()) return {};
  const PaddedDomain& domain = medium.domain();
  std::vector<Place> places(points.size(), {{}, {}, interpolation_width(domain.order())});
  std::array<CellLine, 3> lines{};
  for (int axis = 0; axis < 3; ++axis) {
    lines[axis] = {
        {}, axis, domain.ends(axis), medium.spacing(axis).width, medium.in(), medium.apertures(axis)};
    const Axis& given = domain.problem().grid.axes[axis];
    for (std::size_t n = 0; n < points.size(); ++n) {
      const int cell = given.cell_at(points[n][axis]);
      places[n].home = places[n].home.with(axis, cell + domain.inner().lo[axis]);
      places[n].offset[axis] = points[n][axis] - given.centre(cell);
    }
  }
  std::vector<InterpolationStencil> stencils = stencils_at(context, domain.box(), places, lines);
  if (!domain.problem().has_obstacles()) return stencils;
  const std::vector<std::size_t> blocked = narrow_at_walls(context, domain.box(), lines, places, stencils);
  std::vector<Point> at_walls(blocked.size());
  std::ranges::transform(blocked, at_walls.begin(), [&](std::size_t n) { return points[n]; });
  const std::vector<InterpolationStencil> fitted = fitted_stencils(context, medium, at_walls);
  for (std::size_t n = 0; n < blocked.size(); ++n) stencils[blocked[n]] = fitted[n];
  return stencils;
}

}  // namespace heptad::acoustics
