// heptad run: solves a case, writes its output folder and prints its results.
#include "miniapp/commands/run.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "heptad/errors.hpp"
#include "miniapp/cli/console_observer.hpp"
#include "miniapp/cli/stop_signals.hpp"
#include "miniapp/commands/machine.hpp"
#include "miniapp/commands/restart.hpp"
#include "miniapp/driver/descriptions.hpp"
#include "miniapp/driver/report.hpp"
#include "miniapp/input/yaml.hpp"
#include "postprocess/files/kept_runs.hpp"
#include "postprocess/files/output_folder.hpp"
#include "solvers/base/phrases.hpp"
#include "solvers/io/matrix_file.hpp"

namespace heptad {
namespace {

namespace fs = std::filesystem;

fs::path folder_for(const RunOptions& options, const Case& the_case) {
  if (options.folder && options.folder->empty()) throw InputError("--out: the folder's name is empty");
  if (!options.folder && (the_case.name == "." || the_case.name == "..")) {
    throw InputError(
        fmt::format("{}: no output folder can be named after this file; rename it, or give --out",
                    options.file.string()));
  }
  return options.folder.value_or(fs::path("out") / the_case.name);
}

// The case.yaml of an output folder may be run there again, or continued, but not overwritten with changes.
void protect_case_file(const RunOptions& options, const Case& the_case, const fs::path& folder) {
  std::error_code absent;
  if (options.overrides.empty() || options.restart ||
      !fs::equivalent(options.file, folder / resolved_case_name, absent))
    return;
  if (read_text(options.file) == the_case.resolved) return;
  throw InputError(fmt::format(
      "{} is the case being run, and this run would overwrite it; choose another folder with --out",
      options.file.string()));
}

OutputPlan plan_output(const RunOptions& options, const Case& the_case, const Diagnostics& diagnostics,
                       const fs::path& folder) {
  OutputPlan plan{.folder = folder,
                  .resolved_case = the_case.resolved,
                  .columns = value_names(the_case.results),
                  .vtk = the_case.output.vtk,
                  .hdf5 = the_case.output.hdf5,
                  .surface = the_case.output.vtk && the_case.problem->has_own_surface(),
                  .samples = diagnostics.samples().size(),
                  .gathers = the_case.gathers,
                  .gather_formats = the_case.output.gathers,
                  .is_survey = !the_case.shots.empty(),
                  .earlier = {.case_file = options.file},
                  .checkpoint_seconds = the_case.output.checkpoint_seconds,
                  .identity = identity_of(the_case),
                  .comm = the_case.comm};
  if (options.overwrite) plan.earlier.fate = EarlierFiles::Fate::removed;
  for (const auto& [key, path] : the_case.data_files) plan.earlier.data_files.push_back(path);
  if (the_case.time)
    plan.checkpoints = the_case.output.checkpoints ? Checkpoints::at_output_times : Checkpoints::by_clock;
  return plan;
}

// The files that the run replaces or continues count as free space.
void require_disk(const RunOptions& options, const Case& the_case, const Simulation& simulation,
                  const fs::path& folder) {
  const double needed = disk_need(the_case, simulation.plan(), simulation.memory());
  const Disk disk(folder);
  double room = disk.available;
  if (needed <= room || !the_case.comm.is_root()) return;
  for (const fs::path& file : options.restart || options.overwrite ? read_list(folder).own : Paths()) {
    std::error_code gone;
    if (const std::uintmax_t size = file_size(file, gone); !gone) room += static_cast<double>(size);
  }
  if (const auto fault = disk.shortage(the_case, simulation.plan(), needed, room)) throw MachineError(*fault);
}

void check_exports(const RunOptions& options, const Case& the_case) {
  if (!options.export_matrix && !options.export_rhs) return;
  std::vector<OptionalPath> in_use{options.file};
  for (const auto& [key, path] : the_case.data_files) in_use.emplace_back(path);
  if (options.export_rhs) require_writable(*options.export_rhs, "--export-rhs", in_use);
  in_use.push_back(options.export_rhs);
  if (options.export_matrix) require_writable(*options.export_matrix, "--export-matrix", in_use);
  the_case.problem->require_matrix_to_export();
  if (the_case.comm.is_parallel()) throw InputError("a matrix is exported by one rank; run without mpirun");
}

void write_exports(const RunOptions& options, const Model& model) {
  if (!options.export_matrix && !options.export_rhs) return;
  const std::optional<LinearSystem> system = model.last_system();
  if (system && options.export_matrix) write_matrix_market(*options.export_matrix, system->matrix);
  if (system && options.export_rhs) write_vector_file(*options.export_rhs, system->rhs);
}

// An earlier, finished run of the same case is deleted once this run has succeeded. Any other run is kept.
class EarlierRun {
 public:
  EarlierRun(RunOutput& output, const Case& the_case, Console& console)
      : output_(output), case_(the_case), console_(console) {
    for (const auto& [name, text] : output.plan().identity) identity_ += text;
    is_repeated_ = output.kept_run() && is_sealed(*output.kept_run(), identity_);
    if (output.kept_run() && !is_repeated_) note_that_it_stays();
  }

  // The root calls this once every file is written. Data from a pipe cannot be compared with a later run's,
  // so a run that read a pipe is not sealed.
  void conclude(ExitStatus status) {
    const auto is_file = [](const fs::path& path) { return fs::is_regular_file(path); };
    const bool is_known = std::ranges::all_of(output_.plan().earlier.data_files, is_file);
    if (status <= ExitStatus::expectation_missed && is_known) output_.seal(identity_);
    if (!is_repeated_) return;
    if (status == ExitStatus::done && is_sealed(*output_.kept_run(), identity_)) {
      force_to_disk(read_list(output_.plan().folder).own);
      remove_kept_run(*output_.kept_run());
    } else {
      note_that_it_stays();
    }
  }

 private:
  void note_that_it_stays() const {
    const fs::path& kept = *output_.kept_run();
    console_.note(fmt::format(
        "the earlier run was moved to {0}, and the kept runs take {1} in all; {2}", kept.string(),
        bytes_text(bytes_of_kept_runs(kept)),
        could_go_on(kept, case_, output_.plan().identity)
            ? fmt::format(
                  "--restart would have gone on from its checkpoint, and --restart --out {} still does",
                  kept.string())
            : "--overwrite replaces a run instead"));
  }

  RunOutput& output_;
  const Case& case_;
  Console& console_;
  std::string identity_;
  bool is_repeated_ = false;
};

void print_outcome(Console& console, const Summary& summary, bool steady, const fs::path& folder) {
  const std::vector<ResultValue> results = result_values(summary.requests, summary.values);
  if (!results.empty()) console.print('\n' + results_table(results));
  if (summary.balance) {
    for (const auto& table : balance_tables(*summary.balance)) console.print('\n' + table_text(table, "<>>"));
  }
  if (summary.energy) console.print('\n' + table_text(energy_rows(*summary.energy, steady), "<>"));
  console.print('\n' + phases_table(summary));
  std::vector<TableRow> rows{{"solver", solve_phrase(summary.solver)},
                             {"device", device_phrase(summary)},
                             {"output", folder.string()},
                             {"report", (folder / report_name).string()}};
  if (summary.error_estimate > 0)
    rows.insert(rows.begin(),
                {"error", fmt::format("about {:.2g} % of a trace's peak", 100 * *summary.error_estimate)});
  if (summary.stepping) rows.insert(rows.begin(), {"steps", taken_steps_phrase(summary)});
  if (summary.ranks() > 1) {
    rows.insert(rows.end() - 2,
                {"ranks", fmt::format("{}, waiting up to {:.3g} s for each other",
                                      ranks_phrase(summary.blocks), summary.traffic.seconds)});
  }
  console.print('\n' + table_text(rows, "<<"));

  for (const ResultValue& result : results) {
    if (result.missed()) console.error(missed_phrase(result));
  }
}

// A rank that only fires shots leaves the folder to the root.
ExitStatus run_shots(Simulation& simulation, const Case& the_case) {
  const StopSignals signals;
  const auto [status, summary] = simulation.run();
  return summary.stopped ? StopSignals::exit_status(the_case.shot_comm) : status;
}

}  // namespace

std::string missed_phrase(const ResultValue& result) {
  return fmt::format("{} is {}, but {} was expected, within {}", result.name, result.value,
                     result.expect.value(), result.within);
}

Case case_to_run(const CaseSource& source, const RunOptions& options, Console& console,
                 const Communicator& comm) {
  Case the_case = parse_split_case(source, {}, comm);
  const fs::path folder = folder_for(options, the_case);
  protect_case_file(options, the_case, folder);
  if (!options.restart) return the_case;
  if (const auto old = old_default_in(folder, the_case)) {
    CaseSource as_before = source;
    as_before.overrides.push_back(fmt::format("{}.{}={}", old->section, old->key, old->before));
    the_case = parse_split_case(as_before, {}, comm);
    console.note(fmt::format("the run goes on with the {} of its checkpoint, {}", old->key, old->before));
  }
  repeat_choices(folder, the_case);
  return the_case;
}

Outcome run_into_folder(const RunOptions& options, const Case& the_case, Context& context,
                        Simulation& simulation, Console& console, const Stopwatch& since_launch) {
  const fs::path folder = folder_for(options, the_case);
  const Stopwatch opening;
  require_disk(options, the_case, simulation, folder);
  std::optional<FolderLock> lock;
  if (the_case.comm.is_root()) {
    lock.emplace(folder);
    undo_unfinished_move(folder);
  }
  the_case.comm.barrier();
  OutputPlan plan = plan_output(options, the_case, simulation.diagnostics(), folder);
  std::optional<SavedState> checkpoint =
      options.restart ? checkpoint_in(folder, the_case, plan.identity, console) : std::nullopt;
  std::optional<StopSignals> signals;
  if (the_case.time && options.catches_signals) signals.emplace();
  // Every rank must have read the folder before the root changes it.
  the_case.comm.barrier();
  RunOutput output(std::move(plan), the_case.grid(), checkpoint ? &*checkpoint : nullptr);
  EarlierRun earlier(output, the_case, console);
  context.timers().add(Phase::output, opening.seconds());
  console.print(fmt::format("{}: {}; {}\n", the_case.name, grid_phrase(the_case.grid()),
                            steps_phrase(simulation.plan())));

  Outcome outcome = simulation.run(&output, std::move(checkpoint));
  ExitStatus& status = outcome.status;
  Summary& summary = outcome.summary;
  if (summary.stopped && signals)
    status = StopSignals::exit_status(summary.survey ? the_case.shot_comm : the_case.comm);
  // The error is printed first, since its cause may also keep the summary from being written.
  if (summary.error) console.error(*summary.error);
  summary.take_timings(context.timers(), since_launch.seconds());
  // If a disk has already failed the run, a further failure to write is only a warning.
  const auto write = [&console, has_failed = status == ExitStatus::machine_failed](const auto& file) {
    try {
      file();
    } catch (const MachineError& error) {
      if (!has_failed) throw;
      console.warn(error.what());
    }
  };
  write([&] { output.write_summary(summary); });
  write_exports(options, simulation.model());
  if (summary.stopped) {
    console.warn(
        fmt::format("stopped {}; add --restart to the same command to go on", reached_phrase(summary)));
  } else if (!summary.error) {
    print_outcome(console, summary, !the_case.time, folder);
  }
  // The report comes last, so that a full disk cannot hide the results.
  const SlicedFrame fields = last_slices(the_case, simulation, status, output);
  if (!the_case.comm.is_root()) return outcome;
  write([&] { output.write_report(report_of(the_case, simulation.plan(), summary, fields, output)); });
  earlier.conclude(status);
  return outcome;
}

ExitStatus run_command(const RunOptions& options, Console& console, const Stopwatch& since_launch,
                       const Communicator& comm) {
  const Case the_case = case_to_run(
      {input::read_bytes(options.file), options.file.string(), options.overrides}, options, console, comm);
  if (the_case.comm.count() < comm.count() && the_case.shots.empty())
    console.note("an option case uses only the first rank; to use all ranks, give heptad price a book");
  if (!the_case.occupies(comm)) return ExitStatus::done;
  check_exports(options, the_case);
  Context context(choose_backend(options.backend, console, the_case), the_case.comm);
  context.timers().add(Phase::startup, since_launch.seconds());

  // The model is built before the folder is touched, so an invalid case leaves the last output alone.
  ConsoleObserver observer(console);
  Simulation simulation(context, the_case, &observer);
  const ThreadLimit threads(threads_for(context, the_case));
  if (!the_case.shot_comm.is_root()) return run_shots(simulation, the_case);
  return run_into_folder(options, the_case, context, simulation, console, since_launch).status;
}

}  // namespace heptad
