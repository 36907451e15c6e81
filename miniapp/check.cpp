// heptad check: finds what `run` would refuse and says what it would take. It solves and writes nothing.
#include <fmt/format.h>

#include "discretization/heat/heat_model.hpp"
#include "miniapp/commands.hpp"
#include "miniapp/descriptions.hpp"
#include "miniapp/machine.hpp"
#include "miniapp/schedule.hpp"
#include "miniapp/text.hpp"

namespace heptad {
namespace {

// A survey of this many takes a few seconds and 1.3 GB.
constexpr Count max_surveyed_cells = Count{1} << 25;

std::string memory_phrase(const Context& context, MemoryNeed need) {
  std::string phrase =
      fmt::format("{} of {} available", bytes_text(need.model_bytes), bytes_text(context.available_bytes()));
  if (need.frame_bytes > 0)
    phrase += fmt::format(", plus {} on the host for frames", bytes_text(need.frame_bytes));
  return phrase;
}

void survey(const HeatProblem& problem, Console& console) {
  if (problem.grid.cells() > max_surveyed_cells) {
    console.note("on a grid this large, the cell-by-cell checks are left to the run");
    return;
  }
  Context host(Backend::cpu);
  survey_heat(host, problem);
}

}  // namespace

ExitStatus check_command(const std::filesystem::path& file, const CaseOptions& options, Console& console) {
  const Case the_case = read_case(file, options.overrides);
  const Context context(choose_backend(options.backend, console));
  const HeatPlan plan = plan_heat(the_case.heat, context.backend());
  const MemoryNeed need{plan.bytes, frame_bytes_of(the_case)};

  console.print(table_text({{"grid", grid_phrase(the_case.heat.grid)},
                            {"steps", steps_phrase(the_case)},
                            {"output", count_text(frame_count(the_case), "frame")},
                            {"solver", solver_phrase(plan.solver)},
                            {"device", context.device_name()},
                            {"memory", memory_phrase(context, need)}},
                           "<<"));
  for (const std::string& warning : plan.warnings) console.warn(warning);
  require_memory(context, need, the_case.grid_origin);
  survey(the_case.heat, console);
  console.print(fmt::format("{} is valid\n", file.string()));
  return ExitStatus::done;
}

}  // namespace heptad
