// heptad verify: runs cases without output, and compares each result with its expected value.
#include <fmt/format.h>

#include <algorithm>

#include "heptad/errors.hpp"
#include "miniapp/cli/console_observer.hpp"
#include "miniapp/commands/commands.hpp"
#include "miniapp/commands/machine.hpp"
#include "miniapp/driver/descriptions.hpp"
#include "miniapp/driver/simulation.hpp"
#include "solvers/base/phrases.hpp"

namespace heptad {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> cases_at(const fs::path& path) {
  // The reader says what is wrong with a path that is no folder and no case either.
  std::error_code unreadable;
  if (!fs::is_directory(path, unreadable)) return {path};

  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(path)) {
    const fs::path extension = entry.path().extension();
    if (!entry.is_directory() && (extension == ".yaml" || extension == ".yml")) files.push_back(entry);
  }
  if (files.empty()) throw InputError(fmt::format("{} holds no case file (*.yaml or *.yml)", path.string()));
  std::ranges::sort(files);
  return files;
}

ExitStatus verify_case(Context& shared, const fs::path& file, const CaseOptions& options, Console& console) {
  Case the_case = read_case(file, options.overrides, shared.comm());
  if (!the_case.occupies(shared.comm())) return ExitStatus::done;
  std::optional<Context> alone;
  Context& context =
      the_case.comm.count() == shared.comm().count() ? shared : alone.emplace(shared.backend());
  // Without formats, no memory is needed for output. The output times stay, since steps land on them.
  the_case.output.vtk = the_case.output.hdf5 = the_case.output.checkpoints = false;

  ConsoleObserver observer(console);
  const auto [status, summary] = Simulation(context, the_case, &observer).run();
  const std::vector<ResultValue> results = result_values(summary.requests, summary.values);
  if (summary.error) {
    console.error(fmt::format("{}: {}", file.string(), *summary.error));
  } else if (!results.empty()) {
    console.print(results_table(results));
  }
  return status;
}

}  // namespace

ExitStatus verify_command(const std::vector<fs::path>& paths, const CaseOptions& options, Console& console,
                          const Communicator& comm) {
  std::vector<fs::path> files;
  for (const fs::path& path : paths) std::ranges::copy(cases_at(path), std::back_inserter(files));
  Context context(choose_backend(options.backend, console, comm), comm);

  std::vector<ExitStatus> statuses;
  for (const fs::path& file : files) {
    console.print(file.string() + '\n');
    ExitStatus& status = statuses.emplace_back();
    if (const auto thrown = comm.attempt([&] { status = verify_case(context, file, options, console); })) {
      const Failure failure = failure_of(thrown);
      console.error(failure.message);
      status = failure.status;
    }
    console.print(statuses.back() > ExitStatus::expectation_missed ? "  FAILED\n\n" : "\n");
  }

  const Count passed = std::ranges::count(statuses, ExitStatus::done);
  const Count missed = std::ranges::count(statuses, ExitStatus::expectation_missed);
  console.print(fmt::format("{} on {}: {} passed, {} missed, {} failed\n",
                            count_text(std::ssize(files), "case"), context.device_name(), passed, missed,
                            std::ssize(files) - passed - missed));
  return std::ranges::max(statuses);
}

}  // namespace heptad
