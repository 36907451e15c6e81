#include "discretization/geometry/patch.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <tuple>

namespace heptad {
namespace {

struct Coverage {
  std::array<Box, side_count> cells{};
  Count faces = 0;
  Bounds bounds;  // clipped to the grid
  int depth = 0;  // the number of boundaries that it lies within
};

Coverage coverage_of(const Grid& grid, const Patch& boundary) {
  Coverage coverage;
  for (const int side : boundary.sides) {
    coverage.cells[side] = patch_cells(grid, boundary.bounds, side);
    coverage.faces += coverage.cells[side].size();
  }
  for (int axis = 0; axis < 3; ++axis) {
    const std::vector<double>& faces = grid.axes[axis].faces;
    const Interval& range = boundary.bounds[axis];
    coverage.bounds[axis] = {std::max(range.from, faces.front()), std::min(range.to, faces.back())};
  }
  return coverage;
}

// Whether the ranges have no more than an edge in common on this side.
bool only_touch(const Grid& grid, const Coverage& a, const Coverage& b, int side) {
  return std::ranges::any_of(std::array{0, 1, 2}, [&](int axis) {
    const double common =
        std::min(a.bounds[axis].to, b.bounds[axis].to) - std::max(a.bounds[axis].from, b.bounds[axis].from);
    return axis != axis_of(side) && common <= 1e-9 * grid.axes[axis].length();
  });
}

// Takes two boundaries that share faces on this side. If one lies within the other, its depth grows, once for
// the pair. Any other overlap beyond a common edge is refused.
void nest(const Grid& grid, Coverage& a, Coverage& b, int side, const SourceLocation& first,
          const SourceLocation& second) {
  Count shared = 0;
  bool is_first_shared = true;
  for (int each = 0; each < side_count; ++each) {
    if (each == side) is_first_shared = shared == 0;
    shared += overlap(a.cells[each], b.cells[each]).size();
  }
  if (shared == std::min(a.faces, b.faces) && a.faces != b.faces) {
    (a.faces < b.faces ? a : b).depth += is_first_shared ? 1 : 0;
    return;
  }
  if (only_touch(grid, a, b, side)) return;
  const bool are_same = shared == a.faces;
  second.refuse(fmt::format(
      "{} {} ({}) on {}; {}", are_same ? "has the same faces as" : "overlaps part of", first.key, first.place,
      grid.side_name(side),
      are_same ? "a face has one boundary, so remove one of them, or change its ranges"
               : "change their sides or ranges, so that they lie apart or one lies within the other"));
}

// Sweeps along the side, so that thousands of patches are not all compared with each other.
void check_overlaps(const Grid& grid, const Patches& boundaries, std::vector<Coverage>& coverages, int side) {
  const int along =
      std::ranges::max({0, 1, 2}, {}, [&](int axis) { return grid.cells_on(side).extent(axis); });
  const auto cells = [&](std::size_t n) -> const Box& { return coverages[n].cells[side]; };
  std::vector<std::size_t> present;
  for (std::size_t n = 0; n < coverages.size(); ++n) {
    if (cells(n).size() > 0) present.push_back(n);
  }
  std::ranges::stable_sort(present, {}, [&](std::size_t n) { return cells(n).lo[along]; });
  for (auto a = present.begin(); a != present.end(); ++a) {
    for (auto b = a + 1; b != present.end() && cells(*b).lo[along] < cells(*a).hi[along]; ++b) {
      if (overlap(cells(*a), cells(*b)).size() == 0) continue;
      const auto [first, second] = std::minmax(*a, *b);
      nest(grid, coverages[first], coverages[second], side, boundaries[first]->location,
           boundaries[second]->location);
    }
  }
}

}  // namespace

Box patch_cells(const Grid& grid, Bounds bounds, int side) {
  const int axis = axis_of(side);
  const double position = grid.plane_of(side);
  const double slack = 1e-9 * grid.axes[axis].length();
  const bool reached = bounds[axis].from <= position + slack && position - slack <= bounds[axis].to;
  bounds[axis] = {};
  const int layer = grid.cells_on(side).lo[axis];
  return grid.cells_within(bounds).with(axis, layer, reached ? layer + 1 : layer);
}

void refuse_untouched(const Grid& grid, const Bounds& bounds, int side, const SourceLocation& location) {
  const int normal = axis_of(side);
  if (patch_cells(grid, bounds, side).extent(normal) == 0) {
    location.refuse(fmt::format(
        "the patch touches no face: {} lies at {} = {:g}, outside its range; leave that range out",
        grid.side_name(side), grid.names()[normal], grid.plane_of(side)));
  }
  std::vector<std::string> spans;
  for (int axis = 0; axis < 3; ++axis) {
    const auto& faces = grid.axes[axis].faces;
    if (axis != axis_of(side))
      spans.push_back(fmt::format("{} from {:g} to {:g}", grid.names()[axis], faces.front(), faces.back()));
  }
  location.refuse(fmt::format("the patch holds no face of {}, which spans {}; move or widen the patch",
                              grid.side_name(side), fmt::join(spans, " and ")));
}

std::vector<std::size_t> marking_order(const Grid& grid, const Patches& boundaries) {
  std::vector<Coverage> coverages(boundaries.size());
  std::ranges::transform(boundaries, coverages.begin(),
                         [&](const Patch* each) { return coverage_of(grid, *each); });
  for (int side = 0; side < side_count; ++side) check_overlaps(grid, boundaries, coverages, side);

  std::vector<std::size_t> order(boundaries.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t n) {
    const auto& [x, y, z] = coverages[n].bounds;
    return std::tuple(coverages[n].depth, x.from, y.from, z.from,
                      std::string_view(boundaries[n]->location.key));
  });
  return order;
}

std::vector<std::size_t> nesting_order(const Grid& grid, const Patches& boundaries) {
  const Patch nowhere;
  Patches plain = boundaries;
  std::ranges::replace_if(plain, &Patch::is_shaped, &nowhere);
  // On a grid with a face at each end of a range, whole faces make up every patch.
  Grid fitted = grid;
  for (int a = 0; a < 3; ++a) {
    std::vector<double>& faces = fitted.axes[a].faces;
    const Interval span{faces.front(), faces.back()};
    faces = {span.from, span.to};
    for (const Patch* patch : plain) {
      for (const double end : {patch->bounds[a].from, patch->bounds[a].to}) {
        if (grid.axes[a].given) faces.push_back(std::clamp(end, span.from, span.to));
      }
    }
    std::ranges::sort(faces);
    const auto are_one = [&](double x, double y) { return y - x <= 1e-12 * span.length(); };
    faces.erase(std::ranges::unique(faces, are_one).begin(), faces.end());
  }
  for (const Patch* patch : plain) {
    for (const int side : patch->sides) {
      if (patch_cells(fitted, patch->bounds, side).size() == 0)
        refuse_untouched(grid, patch->bounds, side, patch->location);
    }
  }
  std::vector<std::size_t> order = marking_order(fitted, plain);
  std::ranges::stable_partition(order, [&](std::size_t n) { return !boundaries[n]->is_shaped(); });
  return order;
}

}  // namespace heptad
