// A case on a back end, from its state at t = 0 to its summary: where a model meets the time loop.
#pragma once

#include <memory>
#include <optional>

#include "discretization/heat/heat_model.hpp"
#include "miniapp/case/case.hpp"
#include "miniapp/console.hpp"
#include "miniapp/exit_status.hpp"
#include "miniapp/schedule.hpp"
#include "postprocess/run_output.hpp"
#include "postprocess/summary.hpp"

namespace heptad {

struct Outcome {
  ExitStatus status = ExitStatus::done;
  Summary summary;  // without timings, which are the caller's
};

class Simulation {
 public:
  // Throws if the case cannot start, being bad or too large. Every argument must outlive the simulation.
  Simulation(Context& context, const Case& the_case, Console& console);

  // A failure on the way is part of the outcome. Without an output, nothing is written.
  Outcome run(RunOutput* output);

  const Model& model() const { return model_; }

 private:
  Context& context_;
  const Case& case_;
  Console& console_;
  std::optional<Schedule> schedule_;
  HeatPlan plan_;
  HeatModel model_;
  std::unique_ptr<Results> results_;
};

}  // namespace heptad
