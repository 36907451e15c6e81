// The mean of a formula over a box, by adaptive Gauss quadrature with two or three points along each axis.
// Interval bounds show where the points have missed something, so a spot far narrower than the box keeps its
// integral.
#pragma once

#include "discretization/formula/derivative.hpp"
#include "discretization/formula/enclosure.hpp"
#include "discretization/mesh/subdivision.hpp"

namespace heptad {

struct Quadrature {
  AxisSet axes = 0;        // the axes along which the formula varies
  double peak = 0;         // about its largest magnitude anywhere; variations far below it are not resolved
  bool is_radial = false;  // whether the first coordinate is a radius, which weights the mean
  bool is_smooth = false;  // whether the formula is known to be smooth in every cell, which spares the bounds
  double least_scale =
      0;  // the mean over some other cell is at least this, so far smaller errors do not matter
};

// A formula of the position and of fields, with the fields at given values.
struct FrozenProgram {
  Program program;
  const double* variables;
  int with_respect_to = 0;  // the variable of `slope`

  HEPTAD_KERNEL double operator()(const Point& at, double t) const { return program(at, t, variables); }
  HEPTAD_KERNEL double slope(const Point& at, double t) const {
    return differentiate(program, at, t, variables, with_respect_to).slope;
  }
};

HEPTAD_KERNEL Enclosure enclose(const FrozenProgram& f, const Bounds& space, Interval time) {
  return enclose(f.program, space, time, f.variables);
}

namespace detail {

struct GaussRule {
  double mean = 0;
  double spread = 0;  // the range of the values at the points
};

// The product rule with one, two or three points along each of the axes.
template <class Function>
HEPTAD_KERNEL GaussRule gauss_rule(const Function& f, const Bounds& box, double t, AxisSet axes, int points,
                                   bool is_radial) {
  const double spacing = points == 3 ? 0.3872983346207417 : std::numbers::inv_sqrt3;
  int count = 1;
  for (int a = 0; a < 3; ++a) count *= has_bit(axes, a) ? points : 1;
  double sum = 0;
  double weights = 0;
  Interval values{interval::unlimited, -interval::unlimited};
  for (int n = 0; n < count; ++n) {
    Point at = middle_of(box);
    double weight = 1;
    for (int a = 0, digits = n; a < 3; ++a) {
      if (!has_bit(axes, a)) continue;
      const double place = digits % points - 0.5 * (points - 1);
      at[a] += place * spacing * box[a].length();
      weight *= place == 0 ? 8 : 5;
      digits /= points;
    }
    const double value = f(at, t);
    weight *= is_radial ? at[0] : 1;
    sum += weight * value;
    weights += weight;
    values = {std::fmin(values.from, value), std::fmax(values.to, value)};
  }
  return {sum / weights, values.length()};
}

// The mean of a formula that is smooth in the box. Two points do not suffice on the crest of a spot about as
// wide as the box, where the mean lies well below the value at the middle.
template <class Function>
HEPTAD_KERNEL double mean_of_smooth(const Function& f, const Bounds& box, double t, AxisSet axes,
                                    bool is_radial, double at_middle) {
  const double mean = gauss_rule(f, box, t, axes, 2, is_radial).mean;
  return std::fabs(mean - at_middle) > 0.05 * std::fabs(mean) ? gauss_rule(f, box, t, axes, 3, is_radial).mean
                                                              : mean;
}

HEPTAD_KERNEL double mean_slope(const Program& /*f*/, const Bounds& /*box*/, double /*t*/,
                                const Quadrature& /*rule*/) {
  return 0;
}

HEPTAD_KERNEL double mean_slope(const FrozenProgram& f, const Bounds& box, double t, const Quadrature& rule) {
  const auto slope = [&](const Point& at, double when) { return f.slope(at, when); };
  return gauss_rule(slope, box, t, rule.axes, 2, rule.is_radial).mean;
}

HEPTAD_KERNEL double share_of(const Bounds& part, const Bounds& whole, const Quadrature& rule) {
  double share = rule.is_radial ? part[0].middle() / whole[0].middle() : 1;
  for (int a = 0; a < 3; ++a) share *= has_bit(rule.axes, a) ? part[a].length() / whole[a].length() : 1;
  return share;
}

struct AdaptiveSum {
  double mean = 0;
  double gross = 0;    // the mean magnitude
  double largest = 0;  // the most that any part seemed to hold, before it was divided
  double slope = 0;
};

// A jump that only the bounds see, such as that of `mod`, may use up many parts before any of the load has
// been found. The rest of the box is then still divided, though less finely.
HEPTAD_KERNEL int deepest_level(AxisSet axes, int parts) {
  constexpr int many_parts = 20000;
  if (parts < many_parts) return count_axes(axes) == 1 ? 40 : 20;
  return parts < 3 * many_parts ? std::array{14, 10, 6}[count_axes(axes) - 1] : 0;
}

// A part is divided until its error is small beside `scale`, or without one beside the largest part so far.
template <class Function>
[[gnu::noinline]] HEPTAD_KERNEL AdaptiveSum sum_adaptively(const Function& f, const Bounds& whole, double t,
                                                           const Quadrature& rule, double scale) {
  const double for_jumps = std::array{1e-10, 1e-3, 1e-2}[count_axes(rule.axes) - 1];
  AdaptiveSum sum;
  BoxWalk walk(whole, rule.axes);
  for (int parts = 0;; ++parts) {
    const Bounds box = walk.box();
    const double share = share_of(box, whole, rule);
    const Enclosure bounds = enclose(f, box, {t, t});
    const bool is_faint = bounds.width() <= 1e-7 * rule.peak;
    auto [mean, spread] = gauss_rule(f, box, t, rule.axes, is_faint ? 1 : 2, rule.is_radial);
    sum.largest = std::fmax(sum.largest, share * std::fabs(mean));
    bool is_resolved = is_faint || share * bounds.width() <=
                                       (bounds.switches > 0 ? for_jumps : 1e-4) *
                                           std::fmax(scale > 0 ? scale : sum.largest, rule.least_scale);
    // Where the points have seen most of the range, a finer rule shows their error. Along one axis it is
    // always heeded, since the errors of the factors of a product add up.
    if (!is_resolved && bounds.switches == 0 && (bounds.is_smooth() || bounds.width() <= 4 * spread)) {
      const double coarse = mean;
      mean = gauss_rule(f, box, t, rule.axes, 3, rule.is_radial).mean;
      const double size = std::fmax(std::fabs(mean), bounds.is_smooth() ? spread : 0);
      is_resolved = (bounds.is_smooth() && count_axes(rule.axes) > 1) ||
                    std::fabs(mean - coarse) <= 3e-3 * size + 1e-6 * rule.peak;
    }
    if (!std::isfinite(mean)) return {mean};
    if (!is_resolved && walk.level() < deepest_level(rule.axes, parts)) {
      walk.descend();
      continue;
    }
    sum.mean += share * mean;
    sum.gross += share * std::fabs(mean);
    sum.slope += share * mean_slope(f, box, t, rule);
    if (!walk.advance()) return sum;
  }
}

template <class Function>
HEPTAD_KERNEL AdaptiveSum integrate(const Function& f, Bounds box, double t, const Quadrature& rule) {
  // A jump on the box's own surface is none within it.
  for (Interval& span : box) span = {span.from + 1e-10 * span.length(), span.to - 1e-10 * span.length()};
  const AdaptiveSum first = sum_adaptively(f, box, t, rule, 0);
  // A coarse point that hits a narrow spot makes the integral seem far larger than it is.
  return first.largest > 2 * first.gross && first.gross > 0 ? sum_adaptively(f, box, t, rule, first.gross)
                                                            : first;
}

}  // namespace detail

HEPTAD_KERNEL double mean_over(const Program& f, const Bounds& box, double t, Quadrature rule) {
  rule.axes &= axes_with_length(box);
  return rule.axes == 0 ? f(middle_of(box), t) : detail::integrate(f, box, t, rule).mean;
}

// Returns the mean and its derivative.
[[gnu::noinline]] HEPTAD_KERNEL Dual mean_over(const FrozenProgram& f, const Bounds& box, double t,
                                               Quadrature rule) {
  rule.axes &= axes_with_length(box);
  const Enclosure bounds = enclose(f, box, {t, t});
  if (rule.axes == 0 || bounds.width() <= 1e-7 * rule.least_scale)
    return differentiate(f.program, middle_of(box), t, f.variables, f.with_respect_to);
  if (bounds.is_smooth()) {
    return {detail::mean_of_smooth(f, box, t, rule.axes, rule.is_radial, f(middle_of(box), t)),
            detail::mean_slope(f, box, t, rule)};
  }
  const detail::AdaptiveSum sum = detail::integrate(f, box, t, rule);
  return {sum.mean, sum.slope};
}

// The factor of a load that depends on fields. If it may vary sharply in space, it is integrated over each
// cell or face, with the fields at their values there.
struct FieldFactor {
  Program program;
  Quadrature quadrature{};  // without axes, the factor is sampled

  HEPTAD_KERNEL bool is_integrated() const { return quadrature.axes != 0; }

  HEPTAD_KERNEL Dual mean(const Bounds& box, double t, const double* variables,
                          int with_respect_to = 0) const {
    return is_integrated() ? mean_over(FrozenProgram{program, variables, with_respect_to}, box, t, quadrature)
                           : differentiate(program, middle_of(box), t, variables, with_respect_to);
  }

  // A lower bound of the mean's magnitude in a box where the factor is not smooth, and else 0.
  HEPTAD_KERNEL double least_if_rough(const Bounds& box, double t, const double* variables) const {
    const Enclosure bounds = enclose(program, box, {t, t}, variables);
    const double least = std::fmax(std::fmax(bounds.lo, -bounds.hi), 0.0);
    return !bounds.is_smooth() && std::isfinite(least) ? least : 0;
  }

  // How far the mean over an unknown part of the box may lie from `mean`, if the factor is not smooth there.
  HEPTAD_KERNEL double doubt(const Bounds& box, double t, const double* variables, double mean) const {
    const Enclosure bounds = enclose(program, box, {t, t}, variables);
    return bounds.is_smooth() ? 0 : std::fmin(bounds.width(), std::fabs(mean));
  }
};

struct QuadratureNode {
  double time;
  double weight;
};

// A program, or a weighted sum of its values at several times. The weights sum to 1.
struct HeldProgram {
  Program program;
  const QuadratureNode* nodes = nullptr;
  int count = 0;
  Quadrature quadrature{};

  HEPTAD_KERNEL double operator()(const Point& at, double t) const {
    double sum = count == 0 ? program(at, t) : 0;
    for (int n = 0; n < count; ++n) sum += nodes[n].weight * program(at, nodes[n].time);
    return sum;
  }

  HEPTAD_KERNEL Enclosure enclosure(const Bounds& box, double t) const {
    return enclose(program, box,
                   count == 0 ? Interval{t, t} : Interval{nodes[0].time, nodes[count - 1].time});
  }

  // The mean over a cell or a face. Without a quadrature, it is the value at the middle.
  HEPTAD_KERNEL double mean(const Bounds& box, double t) const {
    return quadrature.axes == 0 ? (*this)(middle_of(box), t) : mean_by_quadrature(box, t);
  }

 private:
  // Where the program is smooth, the mean's excess over the middle's value is small, and is taken at one
  // time.
  [[gnu::noinline]] HEPTAD_KERNEL double mean_by_quadrature(const Bounds& box, double t) const {
    const AxisSet axes = quadrature.axes & axes_with_length(box);
    if (quadrature.is_smooth || enclosure(box, t).is_smooth()) {
      double when = count == 0 ? t : 0;
      for (int n = 0; n < count; ++n) when += nodes[n].weight * nodes[n].time;
      if (count > 0) when = std::clamp(when, nodes[0].time, nodes[count - 1].time);
      const double at_middle = program(middle_of(box), when);
      return (count == 0 ? 0 : (*this)(middle_of(box), t) - at_middle) +
             detail::mean_of_smooth(program, box, when, axes, quadrature.is_radial, at_middle);
    }
    if (count == 0) return mean_over(program, box, t, quadrature);
    double sum = 0;
    for (int n = 0; n < count; ++n)
      sum += nodes[n].weight * mean_over(program, box, nodes[n].time, quadrature);
    return sum;
  }
};

}  // namespace heptad
