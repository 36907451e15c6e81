// Chooses the steps of every model that adapts them. A step is as long as its estimated error and its
// stability allow. It lands on each jump of a load, and on each kink that matters, and resolves the load in
// between. Its length changes seldom, since a change makes a model factor its matrix again.
#pragma once

#include <vector>

#include "discretization/time/load.hpp"
#include "discretization/time/schedule.hpp"
#include "solvers/runtime/archive.hpp"

namespace heptad {

struct StepLimit {
  std::optional<double> max_dt{};  // the longest stable next step, if steps are chosen; it may be infinite

  // How many fixed steps may be queued before the oldest is finished, so that small grids are not bound by
  // waiting.
  int queue_depth = 1;

  double tolerance = 0;  // the share of its range to which a load must be resolved
  int error_order = 0;   // the next step's error estimate grows as dt to this power; 0 if it has none
};

struct StepCounts {
  Count rejected = 0;
  double shortest = std::numeric_limits<double>::infinity();
  double longest = 0;
};

// The steps of an earlier run, each to be split into equal parts, whatever their error.
struct PlannedSteps {
  std::vector<double> ends;
  int parts = 1;
};

class StepController {
 public:
  explicit StepController(PlannedSteps planned = {}) : planned_(std::move(planned)) {}

  // Returns equal steps from t, of which the first is to be taken. None passes `target`. `horizon` is the
  // next output time. Nothing beyond it is looked at, so an extended run takes the steps of one that was that
  // long.
  OutputInterval plan(double t, double target, double horizon, const StepLimit& limit,
                      const Forcing& forcing);

  // Judges the step that was planned last, by its error over what is allowed. Throws if no step will do, with
  // the model's `failure` if it gives one.
  bool accepts(double error, const StepLimit& limit, const std::string& failure = {});

  double last_step() const { return dt_; }
  const StepCounts& counts() const { return counts_; }

  void checkpoint(const Archive& archive);

 private:
  OutputInterval follow_loads(double target, double longest, double horizon, double tolerance,
                              const Forcing& forcing) const;
  void adapt(double error, int order);

  PlannedSteps planned_;
  double wished_ = std::numeric_limits<double>::infinity();  // the step that the error allows
  double dt_ = 0;
  double t_ = 0;
  double shortest_ = 0;  // a step this short is accepted whatever its error
  int rejections_in_a_row_ = 0;
  int forced_in_a_row_ = 0;
  StepCounts counts_;
};

}  // namespace heptad
