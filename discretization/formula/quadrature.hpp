// The mean of a formula over a box, by adaptive Gauss quadrature with two points along each axis. Interval
// bounds show where the points have missed something, so a spot far narrower than the box keeps its integral.
#pragma once

#include "discretization/formula/enclosure.hpp"
#include "discretization/mesh/subdivision.hpp"

namespace heptad {

struct Quadrature {
  AxisSet axes = 0;        // the axes along which the formula varies
  double peak = 0;         // about its largest magnitude anywhere; variations far below it are not resolved
  bool is_radial = false;  // whether the first coordinate is a radius, which weights the mean
};

namespace detail {

struct GaussRule {
  double mean = 0;
  double spread = 0;  // the range of the values at the points
};

HEPTAD_KERNEL GaussRule gauss_rule(const Program& f, const Bounds& box, double t, AxisSet axes,
                                   bool is_radial) {
  constexpr double inset = 0.5 - 0.5 * std::numbers::inv_sqrt3;
  Bounds points = bounds_at(middle_of(box));
  for (int a = 0; a < 3; ++a) {
    if (has_bit(axes, a))
      points[a] = {box[a].from + inset * box[a].length(), box[a].to - inset * box[a].length()};
  }
  double sum = 0;
  double weights = 0;
  Interval values{interval::unlimited, -interval::unlimited};
  for (AxisSet corner = 0; corner < 8; ++corner) {
    if ((corner & ~axes) != 0) continue;
    const Point at = corner_of(points, corner);
    const double value = f(at, t);
    const double weight = is_radial ? at[0] : 1;
    sum += weight * value;
    weights += weight;
    values = {std::fmin(values.from, value), std::fmax(values.to, value)};
  }
  return {sum / weights, values.length()};
}

}  // namespace detail

[[gnu::noinline]] HEPTAD_KERNEL double mean_over(const Program& f, Bounds whole, double t,
                                                 const Quadrature& rule) {
  const AxisSet axes = rule.axes & axes_with_length(whole);
  if (axes == 0) return f(middle_of(whole), t);
  // A jump on the box's own surface is none within it.
  for (Interval& span : whole) span = {span.from + 1e-10 * span.length(), span.to - 1e-10 * span.length()};

  // A jump is followed until a part can hold no more than this share of the largest part so far.
  const double tolerance = std::array{1e-10, 1e-3, 1e-2}[count_axes(axes) - 1];
  const int deepest = count_axes(axes) == 1 ? 40 : 20;
  constexpr int most_parts = 20000;
  double sum = 0;
  double largest = 0;
  BoxWalk walk(whole, axes);
  for (int parts = 0;; ++parts) {
    const Bounds box = walk.box();
    double share = rule.is_radial ? box[0].middle() / whole[0].middle() : 1;
    for (int a = 0; a < 3; ++a) share *= has_bit(axes, a) ? box[a].length() / whole[a].length() : 1;
    const Enclosure bounds = enclose(f, box, {t, t});
    const bool is_level = bounds.width() <= 1e-13 * rule.peak;
    const auto [mean, spread] = detail::gauss_rule(f, box, t, is_level ? 0 : axes, rule.is_radial);
    if (!std::isfinite(mean)) return mean;
    largest = std::fmax(largest, share * std::fabs(mean));
    const bool is_resolved =
        bounds.is_smooth() || bounds.width() <= 1e-6 * rule.peak ||
        share * bounds.width() <= (bounds.switches > 0 ? tolerance : 1e-4) * largest ||
        (bounds.switches == 0 && bounds.width() <= 4 * spread &&
         std::fabs(mean - f(middle_of(box), t)) <= 0.02 * std::fabs(mean) + 1e-4 * rule.peak);
    if (!is_resolved && walk.level() < deepest && parts < most_parts) {
      walk.descend();
      continue;
    }
    sum += share * mean;
    if (!walk.advance()) return sum;
  }
}

}  // namespace heptad
