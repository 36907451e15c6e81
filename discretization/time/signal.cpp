#include "discretization/time/signal.hpp"

#include <fmt/format.h>

#include <bit>

namespace heptad {
namespace {

constexpr double forever = 1e300;
constexpr double least_idle_piece = 1e-6;  // as a share of the time

double just_after(double t) { return std::nextafter(t, forever); }

// Halves the count of doubles between two times that are not negative.
double halfway(double from, double to) {
  return std::bit_cast<double>((std::bit_cast<std::uint64_t>(from) + std::bit_cast<std::uint64_t>(to)) / 2);
}

// A jump this near an end of a step counts as lying on it, as 1/3 does on an output time of 0.3333333.
double margin_at(double t, Interval step) {
  return std::max(time_rounding * t, std::min(1e-6 * t, 1e-4 * (step.to - step.from)));
}

bool is_jump(const Break& end) { return end.jump > 0; }

}  // namespace

void add_gauss_rule(Interval span, int points, double share, std::vector<QuadratureNode>& nodes) {
  static constexpr std::array<QuadratureNode, 3> three{
      {{-0.7745966692414834, 5.0 / 9}, {0, 8.0 / 9}, {0.7745966692414834, 5.0 / 9}}};
  static constexpr std::array<QuadratureNode, 5> five{{{-0.906179845938664, 0.23692688505618908},
                                                       {-0.5384693101056831, 0.47862867049936647},
                                                       {0, 128.0 / 225},
                                                       {0.5384693101056831, 0.47862867049936647},
                                                       {0.906179845938664, 0.23692688505618908}}};
  for (const auto [place, weight] : points == 3 ? std::span<const QuadratureNode>(three) : five)
    nodes.push_back({std::lerp(span.from, span.to, 0.5 + 0.5 * place), 0.5 * weight * share});
}

// Gallops from the length of the last piece, and then bisects down to neighbouring doubles.
Break Signal::end_of_next_piece() const {
  const auto until = [&](double t) { return enclose(formula_, bounds_at(at_), {reached_, t}); };
  double smooth = reached_;
  double beyond = reached_ + (breaks_.size() < 2 ? 1 : 2 * (reached_ - breaks_[breaks_.size() - 2].time));
  for (; until(beyond).is_smooth(); beyond = just_after(reached_ + 8 * (beyond - reached_))) {
    if (beyond > forever / 10) return {forever, false, 0};
    smooth = beyond;
  }
  while (just_after(smooth) < beyond) {
    const double middle = halfway(smooth, beyond);
    (until(middle).is_smooth() ? smooth : beyond) = middle;
  }

  // Near a double root, as in max(t*t - 2*t + 1, 0), the bounds suspect switches without end.
  if (idle_switches_ > 300 && smooth < (1 + least_idle_piece) * reached_)
    return {(1 + least_idle_piece) * reached_, true, 0};

  // Unlike a kink, a jump changes more between neighbouring doubles than over many on either side.
  const Signal& f = *this;
  const double side = std::max(1e-12 * smooth, 1 / forever);
  const double step = std::fabs(f(beyond) - f(smooth));
  const double size = step / std::fmax(std::fabs(f(beyond)), std::fabs(f(smooth)));
  const double beside =
      std::fabs(f(smooth) - f(std::max(reached_, smooth - side))) + std::fabs(f(beyond + side) - f(beyond));
  const bool switches = until(beyond).switches > 0;
  return {smooth, switches, switches && step > 0.5 * beside && size > 1e-12 ? size : 0};
}

void Signal::find_pieces_until(double t) {
  while (reached_ < t && reached_ < forever) {
    breaks_.push_back(end_of_next_piece());
    const Break& end = breaks_.back();
    const bool is_idle = end.is_switch && end.jump == 0 && end.time <= (1 + least_idle_piece) * reached_ &&
                         formula_.tables().empty();
    idle_switches_ = is_idle ? idle_switches_ + 1 : 0;
    reached_ = just_after(end.time);
    // The pieces so far foretell how many there will be, so a hopeless formula is refused early.
    const auto count = static_cast<double>(breaks_.size());
    if (count < max_pieces / 100 || count * (t - start_) <= max_pieces * (reached_ - start_)) continue;
    formula_.location().refuse(
        fmt::format("the formula switches or swings about {:.2g} times until t = {:g}, "
                    "and at most {:g} are accepted; give its mean over a period instead",
                    count * (t - start_) / (reached_ - start_), t, max_pieces));
  }
}

std::span<const Break> Signal::breaks(Interval span) {
  find_pieces_until(span.to);
  const auto first = std::ranges::lower_bound(breaks_, span.from, {}, &Break::time);
  return {first, std::ranges::lower_bound(first, breaks_.end(), span.to, {}, &Break::time)};
}

void Signal::sample(Interval span) {
  nodes_.clear();
  double from = span.from;
  const auto add_piece = [&](double to) {
    nodes_.push_back({from, 0});
    add_gauss_rule({from, to}, 5, (to - from) / (span.to - span.from), nodes_);
    nodes_.push_back({to, 0});
    from = just_after(to);
  };
  for (const Break& end : breaks(span)) add_piece(end.time);
  add_piece(span.to);
}

double Signal::range_until(double t) {
  if (t == last_asked_) return last_range_;
  const auto widened = [&](Interval values, Interval piece) {
    sample(piece);
    for (const QuadratureNode& node : nodes_) {
      const double value = (*this)(node.time);
      if (std::isfinite(value)) values = {std::min(values.from, value), std::max(values.to, value)};
    }
    return values;
  };
  for (const Break& end : breaks({ranged_until_, t}))
    values_ = widened(values_, {std::exchange(ranged_until_, just_after(end.time)), end.time});
  const Interval all = widened(values_, {ranged_until_, t});
  last_asked_ = t;
  return last_range_ = std::max(0.0, all.to - all.from);
}

// Two jumps near a time are a short pulse, and not a rounded number.
std::span<const Break> Signal::breaks_around(double t, double margin) {
  const auto within = [&](double distance) { return breaks({t - distance, just_after(t + distance)}); };
  const std::span<const Break> near = within(margin);
  return std::ranges::count_if(near, is_jump) > 1 ? within(time_rounding * t) : near;
}

Interval Signal::within_jumps(Interval step) {
  // A kernel rounds differently from the host, so the ends keep some distance from a jump.
  const double distance = std::min(1e-11 * step.to, 1e-2 * (step.to - step.from));
  Interval inner = step;
  for (const Break& end : breaks_around(step.from, margin_at(step.from, step))) {
    if (is_jump(end)) inner.from = std::max(inner.from, end.time + distance);
  }
  for (const Break& end : breaks_around(step.to, margin_at(step.to, step))) {
    if (is_jump(end)) inner.to = std::min(inner.to, end.time - distance);
  }
  return inner.from < inner.to ? inner : step;
}

bool Signal::is_plain_in(Interval span) {
  const std::span<const Break> found = breaks(span);
  return found.empty() || (found.size() == 1 && !found.front().is_switch);
}

double Signal::misfit(Interval span) {
  const Signal& f = *this;
  sample(span);
  const double first = f(span.from);
  const double last = f(span.to);
  double bulge = -0.5 * (first + last);
  for (const auto [time, weight] : nodes_) bulge += weight * f(time);
  double misfit = 0;
  for (const QuadratureNode& node : nodes_) {
    const double s = (node.time - span.from) / (span.to - span.from);
    misfit = std::fmax(misfit, std::fabs(f(node.time) - std::lerp(first, last, s) - 6 * bulge * s * (1 - s)));
  }
  return misfit;
}

double Signal::time_of_peak(Interval span) {
  const Signal& f = *this;
  const double first = f(span.from);
  sample(span);
  return std::ranges::max(nodes_, {},
                          [&](const QuadratureNode& node) {
                            return node.weight > 0 ? std::fmax(std::fabs(f(node.time) - first), 0) : -1;
                          })
      .time;
}

std::optional<double> Signal::sharpest_switch(Interval span) {
  const Signal& f = *this;
  const double length = span.to - span.from;
  std::optional<double> sharpest;
  double farthest = 0;
  for (const Break& end : breaks({span.from + 1e-3 * length, span.to - 1e-3 * length})) {
    const double chord = std::lerp(f(span.from), f(span.to), (end.time - span.from) / length);
    const double distance =
        std::fmax(std::fabs(f(end.time) - chord), std::fabs(f(just_after(end.time)) - chord));
    if (!end.is_switch || !(distance > farthest)) continue;
    farthest = distance;
    sharpest = end.time;
  }
  return sharpest;
}

Interval within_jumps(const Signals& signals, Interval step) {
  Interval inner = step;
  for (Signal* signal : signals) {
    const auto [from, to] = signal->within_jumps(step);
    inner = {std::max(inner.from, from), std::min(inner.to, to)};
  }
  return inner;
}

bool jumps_in(const Signals& signals, Interval step) {
  return std::ranges::any_of(signals, [&](Signal* signal) {
    const double to = signal->within_jumps(step).to;
    return std::ranges::any_of(signal->breaks({step.from - margin_at(step.from, step), to}), is_jump);
  });
}

}  // namespace heptad
