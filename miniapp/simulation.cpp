#include "miniapp/simulation.hpp"

#include <algorithm>
#include <limits>

#include "miniapp/machine.hpp"
#include "miniapp/time_loop.hpp"
#include "postprocess/heat_results.hpp"
#include "postprocess/readings.hpp"

namespace heptad {
namespace {

HeatPlan plan_that_fits(const Context& context, const Case& the_case) {
  HeatPlan plan = plan_heat(the_case.heat, context.backend());
  require_memory(context, {plan.bytes, frame_bytes_of(the_case)}, the_case.grid_origin);
  return plan;
}

}  // namespace

Simulation::Simulation(Context& context, const Case& the_case, Console& console)
    : context_(context),
      case_(the_case),
      console_(console),
      schedule_(schedule_of(the_case)),
      plan_(plan_that_fits(context, the_case)),
      model_(context, the_case.heat),
      results_(make_heat_results(context, model_, the_case.results)) {}

Outcome Simulation::run(RunOutput* output) {
  for (const std::string& warning : plan_.warnings) console_.warn(warning);

  Outcome outcome;
  Summary& summary = outcome.summary;
  TimeLoop loop(model_, *results_, context_.timers(), console_, output);
  try {
    loop.run(schedule_);
    summary.energy = model_.energy_balance();
    if (std::ranges::any_of(readings_of(case_.results, loop.values()), &Reading::missed)) {
      outcome.status = ExitStatus::expectation_missed;
    }
  } catch (const std::exception&) {
    const Failure failure = current_failure();
    outcome.status = failure.status;
    summary.error = failure.message;
  }

  summary.backend = context_.backend();
  summary.device = context_.device_name();
  summary.cells = case_.heat.grid.cells();
  summary.steps = loop.steps();
  summary.time = loop.time();
  summary.requests = case_.results;
  summary.values = loop.values();
  summary.values.resize(value_names(case_.results).size(), std::numeric_limits<double>::quiet_NaN());
  summary.solver = model_.solver_report();
  summary.memory_bytes = context_.peak_bytes();
  summary.warnings = plan_.warnings;
  summary.warnings.insert(summary.warnings.end(), loop.warnings().begin(), loop.warnings().end());
  return outcome;
}

}  // namespace heptad
