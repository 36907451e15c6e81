#include "discretization/wave/footprint.hpp"

#include <algorithm>
#include <cmath>

namespace heptad::wave {
namespace {

// `offset` is from the centre of the cell `home` to the point, and `count` is even.
Footprint::Along interpolation(const Room& room, int axis, int home, double offset, int count) {
  const int first = home - count / 2 + (offset < 0 ? 0 : 1);
  std::array<double, highest_order> centres{};
  for (int n = 1; n < count; ++n)
    centres[n] = centres[n - 1] + 0.5 * (room.width(axis, first + n - 1) + room.width(axis, first + n));
  const double at = centres[home - first] + offset;

  Footprint::Along along{.count = count, .cells = {}, .weights = {}};
  for (int n = 0; n < count; ++n) {
    const Image image = room.ends(axis).image(first + n);
    along.cells[n] = image.cell;
    along.weights[n] = image.sign;
    for (int m = 0; m < count; ++m) {
      if (m != n) along.weights[n] *= (at - centres[m]) / (centres[n] - centres[m]);
    }
  }
  return along;
}

// Where widths change abruptly a polynomial overshoots, and would magnify errors.
bool overshoots(const Footprint::Along& along) {
  double sum = 0;
  for (const double weight : along.weights) sum += std::fabs(weight);
  return sum > 2;
}

}  // namespace

Footprint footprint_of(const Room& room, const Point& point) {
  Footprint footprint{};
  footprint.axes.fill({.count = 1, .cells = {0}, .weights = {1}});
  for (const int axis : room.axes()) {
    const Axis& given = room.problem().grid.axes[axis];
    const int cell = given.cell_at(point[axis]);
    const int home = cell + room.inner().lo[axis];
    const double offset = point[axis] - given.centre(cell);
    // Two points would lose a percent of the amplitude at twenty to the wavelength.
    const Footprint::Along along = interpolation(room, axis, home, offset, std::max(room.order(), 4));
    footprint.axes[axis] = overshoots(along) ? interpolation(room, axis, home, offset, 2) : along;
    footprint.home = footprint.home.with(axis, home);
  }
  return footprint;
}

}  // namespace heptad::wave
