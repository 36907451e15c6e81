// Whether a result of the run reads the temperature at a source that is too narrow for the cells.
// source_peaks.hpp estimates the error of that temperature.
#pragma once

#include "discretization/conduction/source_peaks.hpp"

namespace heptad::conduction {

// Keeps the worst narrow source that a result depends on, or the worst of all if the case has no results. All
// ranks must make each call.
class NarrowSources {
 public:
  explicit NarrowSources(const State& state) : state_(state), loads_(loads_that_may_peak(state)) {}

  // Examines the sources 1, 2, 4 and so on steps after a load has jumped or risen. A narrow source that
  // varies in time is examined after every step.
  void follow_step(Context& context, const Forcing& forcing, Interval step);

  // Examines the sharpest peak of each load, and those at the places that the results read.
  void examine(Context& context);

  // Describes the worst source, if its error is a large share of the temperature's range. That range is
  // widened to the given one.
  std::optional<std::string> fault(Interval range) const;

  // A fault only gets a warning in a case without results, and after a restart from a format below 7.
  bool may_refuse() const { return may_refuse_ && !state_.materials.problem().results.empty(); }

  void checkpoint(const Archive& archive);

 private:
  void examine_among(Context& context, const Box& cells, Label material = no_label);

  const State& state_;
  std::vector<PeakLoad> loads_;
  double error_ = 0;
  std::string message_;
  Interval range_ = no_range;  // of the temperature, while a source was narrow
  double time_ = 0;
  bool is_narrow_now_ = false;
  bool may_refuse_ = true;
  double largest_supply_ = 0;
  Count steps_since_change_ = 0;
};

}  // namespace heptad::conduction
