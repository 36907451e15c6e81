#include "solvers/multigrid/coarsening.hpp"

#include <algorithm>
#include <limits>

namespace heptad::multigrid {
namespace {

// Cells merge along an axis while they are less than twice as wide as along another.
constexpr double tolerated_aspect = 1.99;

// A large level that would keep more than this share of its cells is worth the cost of smoothing by lines.
constexpr double most_kept = 0.7;
constexpr double cheap_level = 4096;

// Cells merge in pairs that are no wider than the limit.
std::vector<int> paired(const std::vector<double>& widths, const std::vector<bool>& gaps, double limit) {
  std::vector<int> children{0};
  for (std::size_t n = 0; n < widths.size();) {
    n += n + 1 < widths.size() && !gaps[n + 1] && widths[n] + widths[n + 1] <= limit ? 2 : 1;
    children.push_back(static_cast<int>(n));
  }
  return children;
}

double thinnest_pair(const std::vector<double>& widths, const std::vector<bool>& gaps) {
  double least = std::numeric_limits<double>::infinity();
  for (std::size_t n = 1; n < widths.size(); ++n) {
    if (!gaps[n]) least = std::min(least, widths[n - 1] + widths[n]);
  }
  return least;
}

// An axis is held back by the thinnest of the others, or by the second thinnest where lines take the first.
Coarsening coarsened(const Widths& widths, const Gaps& gaps, bool by_lines) {
  const std::array thinnest{thinnest_pair(widths[0], gaps[0]), thinnest_pair(widths[1], gaps[1]),
                            thinnest_pair(widths[2], gaps[2])};
  Coarsening coarsening;
  for (int axis = 0; axis < 3; ++axis) {
    const auto [first, second] = std::minmax(thinnest[(axis + 1) % 3], thinnest[(axis + 2) % 3]);
    coarsening.children[axis] =
        paired(widths[axis], gaps[axis], tolerated_aspect * (by_lines ? second : first));
  }
  return coarsening;
}

Count cells_of(const Widths& widths) {
  return static_cast<Count>(widths[0].size() * widths[1].size() * widths[2].size());
}

}  // namespace

Box Coarsening::box() const {
  const auto cells = [&](int axis) { return static_cast<int>(children[axis].size()) - 1; };
  return box_of(cells(0), cells(1), cells(2));
}

std::vector<int> Coarsening::parents(int axis) const {
  std::vector<int> parents;
  for (int n = 0; n < box().extent(axis); ++n) parents.resize(children[axis][n + 1], n);
  return parents;
}

std::vector<Coarsening> plan_coarsening(Widths widths, Gaps gaps) {
  std::vector<Coarsening> plan;
  while (cells_of(widths) > 1) {
    Coarsening next = coarsened(widths, gaps, false);
    if (next.box().size() == cells_of(widths)) {
      for (std::vector<bool>& along : gaps) along.assign(along.size(), false);
      continue;
    }
    const auto cells = static_cast<double>(cells_of(widths));
    if (cells > cheap_level && static_cast<double>(next.box().size()) > most_kept * cells)
      next = coarsened(widths, gaps, true);
    for (int axis = 0; axis < 3; ++axis) {
      const std::vector<int> parents = next.parents(axis);
      std::vector<double> merged(parents.back() + 1);
      for (std::size_t n = 0; n < parents.size(); ++n) merged[parents[n]] += widths[axis][n];
      widths[axis] = merged;
      for (std::size_t n = 0; n < merged.size(); ++n) gaps[axis][n] = gaps[axis][next.children[axis][n]];
      gaps[axis].resize(merged.size());
    }
    plan.push_back(std::move(next));
  }
  return plan;
}

}  // namespace heptad::multigrid
