#include "miniapp/simulation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "miniapp/stop_signals.hpp"
#include "miniapp/time_loop.hpp"
#include "postprocess/readings.hpp"

namespace heptad {

Simulation::Simulation(Context& context, const Case& the_case, Console& console)
    : context_(context), case_(the_case), console_(console), started_(start(context, the_case)) {}

Outcome Simulation::run(RunOutput* output, std::optional<SavedState> checkpoint) {
  const auto& [outline, model, results] = started_;
  for (const std::string& warning : outline.warnings) console_.warn(warning);

  Outcome outcome;
  Summary& summary = outcome.summary;
  TimeLoop loop(*model, *results, context_.timers(), console_, output);
  try {
    if (checkpoint) {
      loop.resume(*std::exchange(checkpoint, std::nullopt));
      summary.restarted_at = loop.time();
      console_.print(
          fmt::format("restarted at t = {:g}, after {}\n", loop.time(), count_text(loop.steps(), "step")));
    }
    loop.run(outline.schedule);
    summary.energy = results->energy_balance();
    summary.stopped = loop.has_stopped();
    if (summary.stopped) {
      outcome.status = StopSignals::exit_status();
    } else if (std::ranges::any_of(readings_of(case_.results, loop.values()), &Reading::missed)) {
      outcome.status = ExitStatus::expectation_missed;
    }
  } catch (const std::exception&) {
    const Failure failure = current_failure();
    outcome.status = failure.status;
    summary.error = failure.message;
  }

  summary.backend = context_.backend();
  summary.device = context_.device_name();
  summary.solver = model->solver_report();
  summary.cells = summary.solver.nodes.value_or(case_.grid().box()).size();
  summary.steps = loop.steps() + summary.solver.steps;
  summary.time = loop.time();
  summary.requests = case_.results;
  summary.values = loop.values();
  summary.values.resize(value_names(case_.results).size(), std::numeric_limits<double>::quiet_NaN());
  summary.memory_bytes = context_.peak_bytes();
  summary.warnings = outline.warnings;
  summary.warnings.insert(summary.warnings.end(), loop.warnings().begin(), loop.warnings().end());
  return outcome;
}

}  // namespace heptad
