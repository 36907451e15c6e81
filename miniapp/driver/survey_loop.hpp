// A survey runs one model once for each shot. It goes in rounds: every rank fires a batch of shots on the
// whole grid, and sends what it has recorded to the root, which writes the gathers and then a checkpoint.
#pragma once

#include "miniapp/driver/case.hpp"
#include "miniapp/driver/time_loop.hpp"

namespace heptad {

class SurveyLoop {
 public:
  SurveyLoop(Context& context, const Case& the_case, Model& model, const Schedule& schedule,
             Observer& observer);

  // All ranks must call this. Only the root has an output or a checkpoint.
  void run(RunOutput* output, const std::optional<SavedState>& saved);

  int shots_done() const { return done_; }
  bool has_stopped() const { return has_stopped_; }

  // Each result has the values of one shot after another. They are NaN for a shot that is not done.
  const std::vector<double>& values() const { return values_; }

 private:
  // The shots from `first` on that a rank fires at once.
  struct Batch {
    int first;
    int count;
  };

  struct Recorded {
    std::vector<Traces> gathers;  // by shot, and then by set of receivers
    std::vector<double> values;   // by shot, and then by result
  };

  Batch batch_of(int rank) const;
  std::vector<Gather> gathers_of(Batch batch) const;
  std::optional<Recorded> fire(Batch batch);
  void collect(Recorded own, RunOutput* output);
  void keep(Batch batch, Recorded recorded, RunOutput* output);
  void checkpoint(const Archive& archive);

  Context& context_;
  const Case& case_;
  Model& model_;
  Shots& shots_;
  Schedule schedule_;
  Observer& observer_;
  int done_ = 0;
  bool has_stopped_ = false;
  std::vector<double> values_;
};

}  // namespace heptad
