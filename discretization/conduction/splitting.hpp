// What the split steppers share: their line solver, and the check that their steps do not diverge.
#pragma once

#include <algorithm>
#include <cmath>
#include <queue>
#include <vector>

#include "discretization/conduction/stepper.hpp"
#include "discretization/mesh/grid.hpp"
#include "solvers/lines/line_solver.hpp"
#include "solvers/runtime/archive.hpp"

namespace heptad::conduction {

// Along an axis of one cell and no boundary, a sweep would change nothing.
bool conducts_along(const Problem& problem, int axis);

// Tells an instability from a physical rise in temperature. Conduction alone keeps the temperature within the
// range of its initial and outside values, so the heat held beyond that range cannot exceed the heat that
// sources and fluxes have put in or taken out. The margins allow for the ringing of a stable scheme.
class GrowthLimit {
 public:
  explicit GrowthLimit(Interval initial) : range_(initial) {}

  void admit(Interval outside, double gross_heat) {
    range_ = hull_of(range_, outside);
    gross_heat_ += gross_heat;
  }

  // Heat already given counts for more once the capacity has grown.
  void admit_capacity(double total) {
    if (capacity_ > 0) gross_heat_ *= std::max(1.0, total / capacity_);
    capacity_ = total;
  }

  Interval usual_range() const {
    const double margin = 2 * (range_.to - range_.from) + 1e-9 * std::fabs(range_.to);
    return {range_.from - margin, range_.to + margin};
  }

  bool explains(double heat_beyond_usual_range) const { return heat_beyond_usual_range <= 3 * gross_heat_; }

  void checkpoint(const Archive& archive) {
    archive.number("from", range_.from);
    archive.number("to", range_.to);
    archive.number("gross_heat", gross_heat_);
    archive.number("capacity", capacity_);
  }

 private:
  Interval range_;
  double gross_heat_ = 0;
  double capacity_ = 0;
};

class SplitStepper : public Stepper {
 public:
  void checkpoint(Context& /*context*/, const Archive& archive) final {
    limit_.checkpoint(archive.part("limit"));
  }
  const SolverStats& report() const final { return report_; }

 protected:
  SplitStepper(Context& context, const Problem& problem, const State& state, std::vector<LineSet> sets,
               SolverStats report);

  // Registers a queued step. Returns the temperature range beyond which the step must sum the heat held.
  Interval watch(const Step& step);

  // Returns whether the oldest step exceeded the growth limit. Throws if one of its lines broke down.
  bool judge(double stored, double held_beyond);

  std::vector<LineSet> sets_;
  LineSolver lines_;
  double total_capacity_ = 0;

 private:
  struct QueuedStep {
    double end;
    GrowthLimit limit;
  };

  const Problem& problem_;
  GrowthLimit limit_;
  std::queue<QueuedStep> queued_;
  SolverStats report_;
};

}  // namespace heptad::conduction
