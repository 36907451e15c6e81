#include "discretization/time/load.hpp"

#include <numeric>

namespace heptad {
namespace {

// A moving spot takes at most this many Gauss rules in each smooth piece of a step.
constexpr double most_panels = 4096;

// On a side, only the values in its plane matter.
Bounds bounds_within(const Grid& grid, const Box& cells, const Bounds& place) {
  Bounds bounds = place;
  for (int a = 0; a < 3; ++a) {
    if (place[a].length() > 0 || grid.axes[a].cells() == 1)
      bounds[a] = {grid.axes[a].faces[cells.lo[a]], grid.axes[a].faces[cells.hi[a]]};
  }
  return bounds;
}

// Whether the formula is smooth in each of these cells, or on their faces in the plane of a side. A yes for a
// block of cells holds for each, so blocks are bisected at most `cuts` times, and never within a cell.
bool is_smooth_in_cells(const Formula& formula, const Grid& grid, const Bounds& place, const Box& cells,
                        Interval span, int cuts) {
  if (enclose(formula, bounds_within(grid, cells, place), span).is_smooth()) return true;
  const auto length = [&](int axis) { return has_bit(formula.axes(), axis) ? cells.extent(axis) : 1; };
  const int axis = std::ranges::max({0, 1, 2}, {}, length);
  if (cuts <= 0 || length(axis) == 1) return false;
  const int middle = std::midpoint(cells.lo[axis], cells.hi[axis]);
  return is_smooth_in_cells(formula, grid, place, cells.with(axis, cells.lo[axis], middle), span, cuts - 1) &&
         is_smooth_in_cells(formula, grid, place, cells.with(axis, middle, cells.hi[axis]), span, cuts - 1);
}

}  // namespace

Bounds place_in(const Grid& grid, const Bounds& bounds, std::optional<int> side) {
  Bounds place;
  for (int a = 0; a < 3; ++a) {
    const Axis& axis = grid.axes[a];
    place[a] = {std::max(bounds[a].from, axis.faces.front()), std::min(bounds[a].to, axis.faces.back())};
    if (axis.cells() == 1) place[a] = {axis.centre(0), axis.centre(0)};
    if (side && a == axis_of(*side)) place[a].from = place[a].to = grid.plane_of(*side);
  }
  return place;
}

Load::Load(Formula formula, std::vector<Bounds> places, LoadRole role)
    : formula_(std::move(formula)), places_(std::move(places)), role_(role) {
  for (Formula& term : formula_.time_terms()) signals_.emplace_back(std::move(term));
}

void Forcing::add(Load& load) {
  if (load.formula().varies_in_time()) loads.push_back(&load);
  for (Signal& signal : load.signals()) signals.push_back(&signal);
}

void Forcing::add(const Forcing& other) {
  loads.insert(loads.end(), other.loads.begin(), other.loads.end());
  signals.insert(signals.end(), other.signals.begin(), other.signals.end());
}

bool Load::is_smooth(Interval span) const {
  return std::ranges::all_of(places_,
                             [&](const Bounds& place) { return enclose(formula_, place, span).is_smooth(); });
}

// The error estimate sees whatever differs between the ends of a step, so only a return to the first value
// can hide. Switches of the time terms have their own signals, and steps land on them.
bool Load::passes_unseen(Interval step) const {
  if (!formula_.varies_in_space() || is_smooth(step)) return false;
  const Point at = search(step, &Enclosure::width);
  Signal f(formula_, at, step.from);
  if (f.is_plain_in(step)) return false;
  const double change = std::fabs(f(f.time_of_peak(step)) - f(step.from));
  if (f.breaks(step).size() > 1 &&
      change > 2 * std::fabs(f(step.to) - f(step.from)) + 1e-9 * std::fabs(f(step.from)))
    return true;
  if (role_ != LoadRole::sampled) return false;

  const auto is_jump = [](const Break& end) { return end.jump > 1e-3; };
  const double margin = 50 * (step.to - step.from);
  const Interval around{std::max(0.0, step.from - margin), step.to + margin};
  return std::ranges::any_of(f.breaks(step), is_jump) &&
         std::ranges::count_if(Signal(formula_, at, around.from).breaks(around), is_jump) > 1;
}

double Load::time_of_peak(Interval span) const {
  return Signal(formula_, search(span, &Enclosure::width), span.from).time_of_peak(span);
}

Point Load::search(Interval span, double (Enclosure::*score)() const) const {
  const auto score_of = [&](const Bounds& box) { return (enclose(formula_, box, span).*score)(); };
  const auto scores_of = [&](const Bounds& box) {
    return std::pair(score_of(box), score_of(bounds_at(middle_of(box))));
  };
  Bounds box = *std::ranges::max_element(places_, {}, score_of);
  auto [bound, found] = scores_of(box);
  for (int cut = 0; cut < 3 * 16 && found < 0.5 * bound; ++cut) {
    const int axis = cut % 3;
    if (box[axis].from == box[axis].to) continue;
    Bounds upper = box;
    upper[axis].from = box[axis].to = middle_of(box)[axis];
    const auto [of_lower, of_upper] = std::pair(scores_of(box), scores_of(upper));
    if (of_upper > of_lower) box = upper;
    std::tie(bound, found) = std::max(of_lower, of_upper);
  }
  return middle_of(box);
}

// Terms of both position and time may vary at other times in each cell, as under a moving spot. The pace at
// the point that changes most therefore sets the length of equal panels for all.
int Load::count_panels(Interval piece) const {
  if (!formula_.varies_in_space() || piece.from >= piece.to || is_smooth(piece)) return 1;
  Signal signal(formula_, search(piece, &Enclosure::width), piece.from);
  const std::span<const Break> breaks = signal.breaks(piece);
  const double length = piece.to - piece.from;
  double panels = 1;
  for (std::size_t n = 0; n < breaks.size(); ++n) {
    const double gap = n == 0 ? length : breaks[n].time - breaks[n - 1].time;
    if (gap > 1e-9 * length) panels = std::max(panels, (breaks[n].is_switch ? 8 : 0.4) * length / gap);
  }
  return static_cast<int>(std::ceil(std::min(panels, most_panels)));
}

// Appends the nodes of the mean, times a weight. Returns the number of panels, with a switch counted twice.
int Load::add_mean(Interval span, double weight) {
  const double length = span.to - span.from;
  std::vector<Break> ends;
  const Interval unrounded{span.from * (1 + time_rounding), span.to * (1 - time_rounding)};
  for (Signal& signal : signals_) std::ranges::copy(signal.breaks(unrounded), std::back_inserter(ends));
  std::ranges::sort(ends, {}, &Break::time);
  ends.push_back({span.to, false, 0});

  int count = 0;
  double from = span.from;
  for (const Break& end : ends) {
    // Ever shorter pieces lead up to a singular point, such as that of sqrt(t).
    if (end.time <= from || (!end.is_switch && end.time < span.to && end.time - from < 1e-12 * length))
      continue;
    const int panels = count_panels({from * (1 + time_rounding) + 1e-300, end.time * (1 - time_rounding)});
    for (int n = 0; n < panels; ++n) {
      add_gauss_rule(
          {std::lerp(from, end.time, 1.0 * n / panels), std::lerp(from, end.time, (n + 1.0) / panels)},
          formula_.varies_in_space() ? 3 : 5, weight * (end.time - from) / (length * panels), nodes_);
    }
    const bool is_inside = std::min(end.time - span.from, span.to - end.time) > 1e-4 * length;
    if (end.time - from > 1e-4 * length || is_inside) count += panels + (end.is_switch && is_inside ? 1 : 0);
    from = end.time;
  }
  return count;
}

void Load::choose_nodes(const Period& period) {
  const double theta = period.theta;
  nodes_.clear();
  if (period.is_instant() || (period.is_first_stage && role_ == LoadRole::coefficient)) {
    nodes_.push_back({period.time(), 1});
  } else if (period.is_first_stage) {
    add_mean(period.whole, 1 / (1 - theta));
    nodes_.push_back({period.inner.to, -theta / (1 - theta)});
  } else if (add_mean(period.whole, 1) <= 2 &&
             (role_ == LoadRole::wall_value || (role_ == LoadRole::ambient && theta == 1))) {
    nodes_ = {{period.inner.from, 1 - theta}, {period.inner.to, theta}};
  }
}

HeldProgram Load::hold(Context& context, const Program& program, const Period& period) {
  time_to_check_ = period.time();
  if (!formula_.varies_in_time()) return {program};
  choose_nodes(period);
  if (formula_.varies_in_space()) {
    if (nodes_.size() == 1) return {program};
    if (stored_nodes_.size() < std::ssize(nodes_))
      stored_nodes_ = Buffer<QuadratureNode>(context, 2 * std::ssize(nodes_));
    stored_nodes_.upload(nodes_);
    return {program, stored_nodes_.data(), static_cast<int>(nodes_.size())};
  }
  double sum = 0;
  bool has_suspect = false;
  for (const auto [time, weight] : nodes_) {
    const double value = formula_({}, time);
    sum += weight * value;
    const bool is_suspect = !std::isfinite(value) || (role_ == LoadRole::coefficient && value < 0);
    if (is_suspect && !std::exchange(has_suspect, true)) time_to_check_ = time;
  }
  return {{.constant = sum}};
}

HeldProgram Load::hold_for_integrals(Context& context, const Program& program, const Period& period,
                                     const Grid& grid) {
  HeldProgram held = hold(context, program, period);
  if (formula_.axes() == 0) return held;
  const double t = nodes_.empty() ? period.time() : nodes_[nodes_.size() / 2].time;
  peak_ = std::fabs(formula_(search({t, t}, &Enclosure::magnitude), t));
  if (!std::isfinite(peak_)) peak_ = 0;
  held.quadrature = {formula_.axes(), peak_, grid.is_cylindrical};
  // An axis that the grid leaves out is sampled at its middle.
  for (int axis = 0; axis < 3; ++axis) held.quadrature.axes &= grid.axes[axis].given ? 7U : ~(1U << axis);
  // The blocks are fewer than the cells, whose bounds they may spare.
  const int cuts = std::min(static_cast<int>(std::log2(grid.cells())) - 2, 8);
  held.quadrature.is_smooth = std::ranges::all_of(places_, [&](const Bounds& place) {
    Box cells = grid.box();
    for (int a = 0; a < 3; ++a) {
      const auto [first, last] =
          std::minmax({grid.axes[a].cell_at(place[a].from), grid.axes[a].cell_at(place[a].to)});
      cells = cells.with(a, first, last + 1);
    }
    return is_smooth_in_cells(formula_, grid, place, cells, times_held(), cuts);
  });
  return held;
}

Interval Load::times_held() const {
  Interval span{time_to_check_, time_to_check_};
  for (const QuadratureNode& node : nodes_)
    span = {std::min(span.from, node.time), std::max(span.to, node.time)};
  return span;
}

Box Load::support(const Grid& grid) const {
  if (formula_.axes() == 0 || nodes_.empty()) return grid.box();
  const Interval times = times_held();
  const auto is_idle = [&](const Box& cells) {
    const Bounds bounds = bounds_within(grid, cells, places_.size() == 1 ? places_[0] : place_in(grid));
    return enclose(formula_, bounds, times).magnitude() <= 1e-13 * peak_;
  };
  Box box = grid.box();
  for (int a = 0; a < 3; ++a) {
    for (int layers = box.extent(a) / 2; layers > 0; layers /= 2) {
      if (box.extent(a) > layers && is_idle(box.with(a, box.lo[a], box.lo[a] + layers)))
        box = box.with(a, box.lo[a] + layers, box.hi[a]);
      if (box.extent(a) > layers && is_idle(box.with(a, box.hi[a] - layers, box.hi[a])))
        box = box.with(a, box.lo[a], box.hi[a] - layers);
    }
  }
  return box;
}

bool Load::has_ceased(double t, double end, double share) const {
  const auto has_ceased_in = [&](const Formula& formula, const Bounds& place) {
    const double to_come = enclose(formula, place, {t, std::max(t, end)}).width();
    const double so_far = enclose(formula, place, {0, t}).width();
    return to_come == 0 || (std::isfinite(so_far) && to_come <= share * so_far);
  };
  return std::ranges::all_of(signals_,
                             [&](const Signal& term) { return has_ceased_in(term.formula(), {}); }) ||
         std::ranges::all_of(places_, [&](const Bounds& place) { return has_ceased_in(formula_, place); });
}

}  // namespace heptad
