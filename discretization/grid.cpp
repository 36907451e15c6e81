#include "discretization/grid.hpp"

#include <algorithm>
#include <ranges>

namespace heptad {

Box Grid::cells_within(const Bounds& bounds) const {
  Box within = box();
  for (int a = 0; a < 3; ++a) {
    const Axis& axis = axes[a];
    // A bound that falls on a centre includes it, whichever way rounding went.
    const auto slack = [&](int n) { return 1e-9 * (axis.faces[n + 1] - axis.faces[n]); };
    const auto cells = std::views::iota(0, axis.cells());
    const auto count_while = [&](auto holds) {
      return static_cast<int>(std::ranges::partition_point(cells, holds) - cells.begin());
    };
    const int from = count_while([&](int n) { return axis.centre(n) + slack(n) < bounds[a].from; });
    const int to = count_while([&](int n) { return axis.centre(n) - slack(n) <= bounds[a].to; });
    within = within.with(a, from, std::max(from, to));
  }
  return within;
}

std::vector<double> uniform_faces(Interval span, int cells) {
  std::vector<double> faces(cells + 1, span.to);
  for (int n = 0; n < cells; ++n) faces[n] = span.from + (span.to - span.from) * n / cells;
  return faces;
}

}  // namespace heptad
