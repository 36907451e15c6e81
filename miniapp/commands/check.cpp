// heptad check: finds what `run` would refuse and says what it would take. It solves and writes nothing.
#include <fmt/format.h>

#include "miniapp/commands/commands.hpp"
#include "miniapp/commands/machine.hpp"
#include "miniapp/driver/descriptions.hpp"
#include "miniapp/driver/planning.hpp"
#include "solvers/base/phrases.hpp"

namespace heptad {
namespace {

std::string memory_phrase(const Context& context, MemoryNeed need) {
  std::string phrase =
      fmt::format("{} of {} available", bytes_text(need.model_bytes), bytes_text(context.available_bytes()));
  if (need.output_bytes > 0)
    phrase += fmt::format(", plus {} on the host for output", bytes_text(need.output_bytes));
  return phrase;
}

std::string output_phrase(const Case& the_case, const RunPlan& plan, double bytes) {
  std::string phrase = count_text(frame_count(the_case), "frame");
  if (const Count count = checkpoint_count(the_case); count > 0)
    phrase += ", " + count_text(count, "checkpoint");
  if (plan.gather_bytes > 0) phrase += fmt::format(", {} of gathers", bytes_text(plan.gather_bytes));
  if (bytes > 0)
    phrase += fmt::format("; {} {} on the disk", plan.steady && the_case.output.every ? "at least" : "about",
                          bytes_text(std::min(bytes, 1e19)));
  return phrase;
}

}  // namespace

ExitStatus check_command(const std::filesystem::path& file, const CaseOptions& options, Console& console,
                         const Communicator& comm) {
  const Case the_case = read_case(file, options.overrides, comm);
  if (!the_case.occupies(comm)) return ExitStatus::done;
  Context context(choose_backend(options.backend, console, the_case), the_case.comm);
  const ThreadLimit threads(threads_for(context, the_case));
  const MemoryNeed memory = memory_need(context, the_case);
  require_memory(context, memory, the_case.grid_location);
  const RunPlan plan = plan_run(context, the_case);
  if (plan.refusal) throw InputError(*plan.refusal);
  const double on_disk = disk_need(the_case, plan, memory);

  std::vector<TableRow> rows{{"grid", grid_phrase(the_case.grid())},
                             {"steps", steps_phrase(plan)},
                             {"output", output_phrase(the_case, plan, on_disk)},
                             {"solver", solver_phrase(plan.solver)},
                             {"device", context.device_name()},
                             {"memory", memory_phrase(context, memory)}};
  if (the_case.comm.is_parallel())
    rows.insert(rows.end() - 1, {"ranks", ranks_phrase(the_case.grid().partition(comm).blocks())});
  rows.insert(rows.begin() + 2, plan.facts.begin(), plan.facts.end());
  console.print(table_text(rows, "<<"));
  for (const std::string& warning : plan.warnings) console.warn(warning);

  // The run may be given another disk, so a lack of room for frames is only a warning here.
  const Disk disk(std::filesystem::current_path());
  if (const auto fault = disk.shortage(the_case, plan, plan.gather_bytes, disk.capacity))
    throw MachineError(*fault);
  if (const auto fault = disk.shortage(the_case, plan, on_disk, disk.available)) console.warn(*fault);
  const auto warnings = the_case.problem->validate(the_case.comm, the_case.results);
  if (!warnings) console.note("on a grid this large, the cell-by-cell checks are left to the run");
  for (const std::string& warning : warnings.value_or(std::vector<std::string>())) console.warn(warning);
  console.print(fmt::format("{} is valid\n", file.string()));
  return ExitStatus::done;
}

}  // namespace heptad
