#include "discretization/mesh/grid.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <ranges>

namespace heptad {
namespace {

// A stretched cell's width is ratio^rise(u), where u counts the cells to the nearest refined point, scaled to
// 1 at the farthest. The rise is level at both ends, so fitting the ratio to a cell count moves the mapping
// by only O(h^2). A geometric progression would move by O(h), which blurs an observed order.
double rise(double u) { return 0.5 - 0.5 * std::cos(std::numbers::pi * u); }

// Maps a distance to the u that reaches it. Both run from 0 to 1.
class CellsToCover {
 public:
  explicit CellsToCover(double ratio) {
    for (int n = 0; n < pieces; ++n)
      distance_[n + 1] = distance_[n] + std::pow(ratio, rise((n + 0.5) / pieces));
  }

  double operator()(double fraction) const {
    const double distance = fraction * distance_.back();
    const auto n =
        std::upper_bound(distance_.begin() + 1, distance_.end() - 1, distance) - distance_.begin() - 1;
    return (static_cast<double>(n) + (distance - distance_[n]) / (distance_[n + 1] - distance_[n])) / pieces;
  }

 private:
  static constexpr int pieces = 1024;
  std::vector<double> distance_ = std::vector<double>(pieces + 1);
};

// Returns the start of the span, the sorted points and the end of the span, as positions in u.
std::vector<double> stops_in_cells(Interval span, std::span<const double> toward, double ratio) {
  std::vector<double> stops{span.from, span.to};
  for (const double point : toward) stops.push_back(std::clamp(point, span.from, span.to));
  std::ranges::sort(stops);

  // Between two points, cells widen from both sides; between a point and an end, from one.
  const std::size_t gaps = stops.size() - 1;
  const auto slopes = [&](std::size_t gap) { return gap == 0 || gap == gaps - 1 ? 1.0 : 2.0; };
  const auto slope_length = [&](std::size_t gap) { return (stops[gap + 1] - stops[gap]) / slopes(gap); };
  double farthest = 0;
  for (std::size_t gap = 0; gap < gaps; ++gap) farthest = std::max(farthest, slope_length(gap));

  const CellsToCover cells_to_cover(ratio);
  std::vector<double> u{0};
  for (std::size_t gap = 0; gap < gaps; ++gap)
    u.push_back(u.back() + slopes(gap) * cells_to_cover(slope_length(gap) / farthest));
  return u;
}

// Returns the widths of the fewest cells that cover the length, stopping once they exceed the limit. Each
// cell is added at the end of the interval where it would be thinner.
std::vector<double> graded_widths(double length, std::array<bool, 2> fine_ends, const Grading& grading,
                                  std::size_t limit) {
  std::array next{fine_ends[0] ? grading.finest : grading.coarsest,
                  fine_ends[1] ? grading.finest : grading.coarsest};
  std::array<std::vector<double>, 2> from_end;
  for (double covered = 0;
       covered < length * (1 - 1e-9) && from_end[0].size() + from_end[1].size() <= limit;) {
    const int end = next[1] < next[0] ? 1 : 0;
    covered += from_end[end].emplace_back(next[end]);
    next[end] = std::min(next[end] * grading.growth, grading.coarsest);
  }
  from_end[0].insert(from_end[0].end(), from_end[1].rbegin(), from_end[1].rend());
  return from_end[0];
}

}  // namespace

std::string Grid::describe(const Point& point) const {
  std::string text;
  for (int axis = 0; axis < 3; ++axis) {
    if (axes[axis].given)
      text += fmt::format("{}{} = {:g}", text.empty() ? "" : ", ", names()[axis], point[axis]);
  }
  return text;
}

Point Grid::cartesian(const Point& point) const {
  return is_cylindrical ? Point{point[0] * std::cos(point[1]), point[0] * std::sin(point[1]), point[2]}
                        : point;
}

std::optional<Point> Grid::point_within(Point point) const {
  for (int a = 0; a < 3; ++a) {
    const double nearest = std::clamp(point[a], axes[a].faces.front(), axes[a].faces.back());
    if (!(std::fabs(nearest - point[a]) <= 1e-9 * axes[a].length())) return std::nullopt;
    point[a] = nearest;
  }
  return point;
}

int Axis::cell_at(double coordinate) const {
  const auto above = static_cast<int>(std::ranges::upper_bound(faces, coordinate) - faces.begin());
  return std::clamp(above - 1, 0, cells() - 1);
}

std::array<std::vector<double>, 3> Grid::widths() const {
  std::array<std::vector<double>, 3> widths;
  for (int a = 0; a < 3; ++a) {
    for (int n = 0; n < axes[a].cells(); ++n) widths[a].push_back(axes[a].width(n));
  }
  return widths;
}

bool Grid::is_uniform() const {
  return std::ranges::all_of(axes, [](const Axis& axis) {
    return std::ranges::all_of(std::views::iota(0, axis.cells()), [&](int n) {
      return std::fabs(axis.width(n) - axis.mean_width()) <= 2e-4 * axis.mean_width();
    });
  });
}

Box Grid::cells_within(const Bounds& bounds) const {
  Box within = box();
  for (int a = 0; a < 3; ++a) {
    const Axis& axis = axes[a];
    // A bound that falls on a centre includes it, whichever way rounding went.
    const auto slack = [&](int n) { return 1e-9 * axis.width(n); };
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

std::array<Index, 27> Grid::cells_around(const Point& point, double slack) const {
  constexpr std::array nudges{0.0, -1.0, 1.0};
  std::array<Index, 27> cells{};
  for (std::size_t n = 0; n < cells.size(); ++n) {
    for (int a = 0, digits = static_cast<int>(n); a < 3; ++a, digits /= 3) {
      const double reach = 1e-9 * axes[a].length() + slack * axes[a].width(axes[a].cell_at(point[a]));
      const int home = axes[a].cell_at(point[a]);
      cells[n] = cells[n].with(
          a, std::clamp(axes[a].cell_at(point[a] + nudges[digits % 3] * reach), home - 1, home + 1));
    }
  }
  return cells;
}

std::vector<Point> evenly_spaced(const Point& from, const Point& to, int count) {
  std::vector<Point> points(count);
  for (int n = 0; n < count; ++n) {
    for (int a = 0; a < 3; ++a) points[n][a] = std::lerp(from[a], to[a], n / (count - 1.0));
  }
  return points;
}

int axis_of_most_change(const std::vector<Point>& points) {
  return std::ranges::max({0, 1, 2}, {},
                          [&](int a) { return std::fabs(points.back()[a] - points.front()[a]); });
}

std::vector<double> uniform_faces(Interval span, int cells) {
  std::vector<double> faces(cells + 1, span.to);
  for (int n = 0; n < cells; ++n) faces[n] = span.from + (span.to - span.from) * n / cells;
  return faces;
}

std::vector<double> stretched_faces(Interval span, int cells, std::span<const double> toward, double ratio) {
  if (toward.empty() || ratio == 1) return uniform_faces(span, cells);
  const std::vector<double> stops = stops_in_cells(span, toward, ratio);
  std::vector<double> rises(cells);
  std::size_t nearest = 1;
  for (int n = 0; n < cells; ++n) {
    const double u = stops.back() * (n + 0.5) / cells;
    while (nearest < toward.size() && 2 * u > stops[nearest] + stops[nearest + 1]) ++nearest;
    rises[n] = rise(u - stops[nearest]);
  }

  // A few cells may all lie equally far from a refined point, as two cells do between refined ends.
  const auto [least, most] = std::ranges::minmax(rises);
  if (most - least < 1e-9) return uniform_faces(span, cells);

  std::vector<double> faces(cells + 1);
  for (int n = 0; n < cells; ++n)
    faces[n + 1] = faces[n] + std::pow(ratio, (rises[n] - least) / (most - least));
  const double total = faces.back();
  for (double& face : faces) face = std::lerp(span.from, span.to, face / total);
  return faces;
}

void move_faces_onto(std::vector<double> edges, Axis& axis) {
  const auto are_one = [&](double from, double to) {
    return to - from < 1e-4 * axis.width(axis.cell_at(from));
  };
  std::erase_if(edges, [&](double edge) {
    return are_one(axis.faces.front(), edge) || are_one(edge, axis.faces.back());
  });
  std::ranges::sort(edges);
  edges.erase(std::ranges::unique(edges, are_one).begin(), edges.end());
  if (std::ssize(edges) >= axis.cells()) return;
  std::vector<int> chosen;
  for (const double edge : edges) {
    const int cell = axis.cell_at(edge);
    chosen.push_back(
        std::max(edge > axis.centre(cell) ? cell + 1 : cell, chosen.empty() ? 1 : chosen.back() + 1));
  }
  const std::vector<double> before = axis.faces;
  for (int n = static_cast<int>(edges.size()) - 1, beyond = axis.cells(); n >= 0; --n) {
    beyond = std::min(chosen[n], beyond - 1);
    if (std::fabs(edges[n] - before[beyond]) > rounding_of({before[beyond - 1], before[beyond]}))
      axis.faces[beyond] = edges[n];
  }
}

std::vector<double> fitted_faces(std::span<const double> edges, std::array<bool, 2> fine_ends,
                                 const Grading& grading, int max_count) {
  std::vector<double> faces{edges.front()};
  for (const double edge : edges.subspan(1)) {
    const double from = faces.back();
    std::vector<double> ends = graded_widths(
        edge - from, {fine_ends[0] || from > edges.front(), fine_ends[1] || edge < edges.back()}, grading,
        max_count);
    if (std::ssize(faces) - 1 + std::ssize(ends) > max_count) return {};
    std::partial_sum(ends.begin(), ends.end(), ends.begin());
    for (const double end : ends) faces.push_back(std::lerp(from, edge, end / ends.back()));
  }
  return faces;
}

}  // namespace heptad
