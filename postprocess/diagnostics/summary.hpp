// How a run ended: what summary.json holds, and the terminal and the report show.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "discretization/model/model.hpp"
#include "discretization/model/quantities.hpp"
#include "solvers/runtime/context.hpp"

namespace heptad {

// The solver's progress after a step, or before the first.
struct Progress {
  double time = 0;
  Count steps = 0;
  Count iterations = 0;  // the total of all solves so far
  double residual = 0;   // the residual of the last solve
  double step = 0;       // the length of the last step, if it was chosen
};

// How a run chose its steps.
struct Stepping {
  std::string scheme;
  double tolerance;
  StepCounts counts;
};

struct SurveyProgress {
  int done;
  int shots;
  int ranks;  // those that share the shots
};

struct Summary {
  std::optional<std::string> error;  // the message, if the run failed
  bool stopped = false;              // whether the observer stopped the run early
  std::optional<double> restarted_at;
  Backend backend = Backend::cpu;
  std::string device;
  Index blocks{1, 1, 1};  // the number of ranks along each axis
  Traffic traffic;        // the largest communication counts of any rank
  Count cells = 0;
  Count steps = 0;  // the completed steps
  double time = 0;  // the time after the last completed step
  std::optional<Stepping> stepping;
  std::optional<bool> steady;  // whether the run reached the steady state that it sought
  std::vector<ResultRequest> requests;
  std::vector<double> values;            // the results at `time`, as Diagnostics::finish gives them
  std::optional<double> error_estimate;  // where the plan predicts it
  std::optional<SurveyProgress> survey;
  SolverStats solver;
  std::vector<Progress> progress;       // a sample of the steps since the start or the restart
  std::optional<EnergyBalance> energy;  // none after a failure, which leaves the state in mid-step
  std::optional<Balance> balance;       // the same
  std::array<double, phase_names.size()> phase_seconds{};
  double total_seconds = 0;
  std::size_t memory_bytes = 0;  // the largest peak of any rank
  std::vector<std::string> warnings;

  int ranks() const { return blocks.i * blocks.j * blocks.k; }
  bool shows(Phase phase) const { return phase != Phase::nonlinear || solver.nonlinear_iterations > 0; }
  void take_timings(Timers& timers, double total) {
    for (std::size_t n = 0; n < phase_names.size(); ++n)
      phase_seconds[n] = timers.seconds(static_cast<Phase>(n));
    total_seconds = total;
  }
};

// A number that is not finite becomes null.
std::string json_of(const Summary& summary);

// Whether the text is a summary.json whose status is "done".
bool says_done(const std::string& json);

}  // namespace heptad
