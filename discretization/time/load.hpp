// A formula that drives a model, such as a source, a flux or an ambient temperature. A step holds it at its
// mean over that step, so that a pulse keeps its energy whatever the step.
#pragma once

#include <vector>

#include "discretization/formula/quadrature.hpp"
#include "discretization/time/signal.hpp"
#include "solvers/runtime/buffer.hpp"

namespace heptad {

// The times from which a solve takes its data.
struct Period {
  Interval whole{0, 0};
  Interval inner = whole;       // without any jumps on its ends
  double theta = 1;             // the place of the solve's implicit value, from 0 to 1
  bool is_first_stage = false;  // whether a second stage follows, at the end and with the weight theta

  static Period at(double t) { return {{t, t}}; }

  bool is_instant() const { return whole.from == whole.to; }
  double time() const { return std::clamp(std::lerp(whole.from, whole.to, theta), inner.from, inner.to); }
};

enum class LoadRole : std::uint8_t {
  input,        // a source or a flux
  ambient,      // a fully implicit step takes a smooth one at its end, where it takes the field
  coefficient,  // a rate, a film coefficient or a profile, which must not turn negative
  sampled,      // an explicit scheme only samples it, so steps must be short beside a travelling pulse
  wall_value,   // the cells at a wall follow it closely, and would ring if a smooth one were averaged
};

// Returns the part of the grid within the bounds, or on one of its sides.
Bounds place_in(const Grid& grid, const Bounds& bounds = {}, std::optional<int> side = std::nullopt);

class Load {
 public:
  Load(Formula formula, std::vector<Bounds> places, LoadRole role = LoadRole::input);

  const Formula& formula() const { return formula_; }
  const std::vector<Bounds>& places() const { return places_; }

  // There is a signal for each term that depends on time alone.
  std::span<Signal> signals() { return signals_; }

  // Whether a feature that travels, such as a spray along a plate, would pass some point unseen within the
  // step.
  bool passes_unseen(Interval step) const;

  // The time within the span at which the load differs most from its value at the span's start.
  double time_of_peak(Interval span) const;

  // Returns the load as the period holds it. `program` is its formula on the back end. The result is valid
  // until the next call.
  HeldProgram hold(Context& context, const Program& program, const Period& period);

  // As `hold`, for a source or a flux, which is integrated over cells or faces.
  HeldProgram hold_for_integrals(Context& context, const Program& program, const Period& period,
                                 const Grid& grid);

  // Of the times that the last `hold` used, the one at which a value is likeliest to be out of range.
  double time_to_check() const { return time_to_check_; }

  // The span of the times that the last `hold` used.
  Interval times_held() const;

  // Returns the cells outside of which the last hold for integrals is negligible, as it is far from a laser's
  // spot.
  Box support(const Grid& grid) const;

  // Whether the load changes from t until `end` by no more than this share of its changes so far.
  bool has_ceased(double t, double end, double share) const;

 private:
  void choose_nodes(const Period& period);
  int add_mean(Interval span, double weight);
  bool is_smooth(Interval span) const;
  int count_panels(Interval piece) const;

  // Descends by bisection toward the point whose enclosure over the span has the highest score.
  Point search(Interval span, double (Enclosure::*score)() const) const;

  Formula formula_;
  std::vector<Bounds> places_;
  LoadRole role_;
  std::vector<Signal> signals_;
  std::vector<QuadratureNode> nodes_;
  Buffer<QuadratureNode> stored_nodes_;
  double time_to_check_ = 0;
  double peak_ = 0;  // about the largest magnitude in the last hold for integrals
};

// The loads of a model that vary in time.
struct Forcing {
  void add(Load& load);
  void add(const Forcing& other);

  std::vector<const Load*> loads;
  Signals signals;
};

}  // namespace heptad
