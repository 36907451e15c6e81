// A formula of time, divided into smooth pieces. Interval arithmetic finds every jump, kink and narrow peak,
// and a Gauss rule integrates each piece almost exactly. The pieces are found as they are needed, and depend
// on nothing but the formula, so a restart finds the same ones.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "discretization/formula/enclosure.hpp"
#include "discretization/formula/quadrature.hpp"

namespace heptad {

// Times are kept to 15 digits, and so may miss a jump by this share.
inline constexpr double time_rounding = 1e-14;

// Appends the Gauss-Legendre rule of 3 or 5 points on an interval, whose weights sum to `share`.
void add_gauss_rule(Interval span, int points, double share, std::vector<QuadratureNode>& nodes);

// The end of a smooth piece.
struct Break {
  double time;     // the last instant of the piece
  bool is_switch;  // false if the piece ends only because it has varied enough
  double jump;     // the size of a jump over the larger of its two values, or 0
};

class Signal {
 public:
  static constexpr double max_pieces = 1e7;

  // A formula of position is followed at one point. Nothing before `start` may be asked for.
  explicit Signal(Formula formula, const Point& at = {}, double start = 0)
      : formula_(std::move(formula)), at_(at), start_(start), reached_(start) {}

  const Formula& formula() const { return formula_; }
  double operator()(double t) const { return formula_(at_, t); }

  // Returns the breaks from `span.from` up to, but not at, `span.to`. They are valid until the next call.
  std::span<const Break> breaks(Interval span);

  // The difference between the highest and the lowest value until that time, which must never decrease.
  double range_until(double t);

  // Moves the ends of a step inward past jumps that lie on them, give or take the rounding of a typed number.
  Interval within_jumps(Interval step);

  // Whether the span holds no switch and at most one break, so that nothing can hide between its ends.
  bool is_plain_in(Interval span);

  // The largest distance from the parabola that has the signal's mean and its values at both ends.
  double misfit(Interval span);

  // The time at which the signal is farthest from its value at the start of the span.
  double time_of_peak(Interval span);

  // Returns the jump or kink that lies farthest from the chord between the ends, if there is any.
  std::optional<double> sharpest_switch(Interval span);

 private:
  void find_pieces_until(double t);
  Break end_of_next_piece() const;
  std::span<const Break> breaks_around(double t, double margin);

  // Leaves Gauss nodes for the mean in `nodes_`, and both sides of each break as nodes of no weight.
  void sample(Interval span);

  Formula formula_;
  Point at_;
  double start_;
  double reached_;  // the start of the next piece
  std::vector<Break> breaks_;
  int idle_switches_ = 0;  // the last pieces in a row that were tiny, and ended in no jump
  std::vector<QuadratureNode> nodes_;

  Interval values_ = no_range;  // over the whole pieces until `ranged_until_`
  double ranged_until_ = start_;
  double last_asked_ = -1;  // the last argument and result of `range_until`
  double last_range_ = 0;
};

using Signals = std::vector<Signal*>;

// Applies Signal::within_jumps for all the signals. Values at the ends of a step are taken at these times.
Interval within_jumps(const Signals& signals, Interval step);

// Whether any signal jumps at the start of the step or within it.
bool jumps_in(const Signals& signals, Interval step);

}  // namespace heptad
