// A Simulation runs a case on a back end, from t = 0 to its summary. It needs no console or output folder,
// and uses the stream and the communicator of its context, so any program can drive it.
#pragma once

#include "miniapp/driver/exit_status.hpp"
#include "miniapp/driver/planning.hpp"
#include "miniapp/driver/survey_loop.hpp"
#include "miniapp/driver/time_loop.hpp"

namespace heptad {

struct Outcome {
  ExitStatus status = ExitStatus::done;  // `signalled` if the observer stopped the run
  Summary summary;                       // the caller adds the timings
};

// A field at the cells of this rank, [z][y][x], in the back end's memory.
struct CellField {
  Box box;
  Buffer<double> values;
};

class Simulation {
 public:
  // Throws if the case is invalid or too large. The context and any observer must outlive the simulation.
  Simulation(Context& context, Case the_case, Observer* observer = nullptr);

  // Steps to a time between now and the case's end, or solves a case that has no time. It returns early at a
  // steady state or if the observer asks it to stop, and throws on a failure.
  void advance_to(double t);

  // Throws the InputError that `advance_to` would for this time.
  void require_reachable(double t) const;

  // Runs to the end, and reports a failure in the outcome. Without an output, nothing is written. To restart,
  // pass a checkpoint together with an output that was opened at that checkpoint.
  Outcome run(RunOutput* output = nullptr, std::optional<SavedState> checkpoint = std::nullopt);

  double time() const { return loop_.time(); }

  // The results after the last step. They are NaN before the first step.
  std::vector<ResultValue> results() const { return result_values(case_.results, values()); }

  // Copies any field that a result may name. The copy is queued on the context's stream.
  CellField field(std::string_view name) const;

  // Throws an InputError that lists the fields, unless one has this name.
  int field_number(std::string_view name) const;

  const Model& model() const { return *model_; }
  const Diagnostics& diagnostics() const { return diagnostics_; }
  const RunPlan& plan() const { return plan_; }
  const MemoryNeed& memory() const { return memory_; }

 private:
  void announce_plan();
  std::vector<double> values() const;

  Context& context_;
  Case case_;
  Observer silent_;
  Observer& observer_;
  MemoryNeed memory_;
  std::unique_ptr<Model> model_;
  RunPlan plan_;
  Diagnostics diagnostics_;
  TimeLoop loop_;
  std::optional<SurveyLoop> survey_;  // runs a case of shots, instead of the loop
  bool has_announced_ = false;
};

}  // namespace heptad
