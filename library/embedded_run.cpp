#include "library/embedded_run.hpp"

#include <fmt/format.h>

#include "miniapp/commands/machine.hpp"
#include "postprocess/files/hdf5_file.hpp"

namespace heptad {
namespace {

RunOptions options_of(const CaseSource& source, const RunSettings& settings) {
  if (!settings.folder && (settings.restart || settings.overwrite))
    throw InputError("restart and overwrite need an output folder");
  if (settings.restart && settings.overwrite) throw InputError("restart and overwrite exclude each other");
  return {{backend_named(settings.backend), source.overrides},
          source.file_name,
          settings.folder,
          {},
          {},
          settings.restart,
          settings.overwrite,
          false};
}

Case read_embedded_case(const CaseSource& source, const RunOptions& options, const std::optional<int>& ranks,
                        Console& console) {
  const hdf5::Turn turn = hdf5::take_turn();
  const Communicator comm = ranks ? Communicator::borrowing(*ranks) : Communicator();
  Case the_case;
  const auto read = [&] {
    the_case =
        options.folder ? case_to_run(source, options, console, comm) : parse_split_case(source, {}, comm);
  };
  if (const std::exception_ptr thrown = comm.attempt(read)) std::rethrow_exception(thrown);
  if (the_case.comm.count() < comm.count())
    throw InputError("only the command shares an option or a survey among ranks; leave the communicator out");
  return the_case;
}

[[noreturn]] void throw_failure(ExitStatus status, const std::string& message) {
  if (status == ExitStatus::bad_input) throw InputError(message);
  if (status == ExitStatus::numerics_failed) throw NumericalError(message);
  throw MachineError(message);
}

}  // namespace

std::optional<Backend> backend_named(const std::string& name) {
  if (name == "auto") return std::nullopt;
  if (name == "cpu" || name == "cuda") return name == "cpu" ? Backend::cpu : Backend::cuda;
  throw InputError(fmt::format("backend: found {}; expected auto, cpu or cuda", excerpt(name)));
}

EmbeddedRun::EmbeddedRun(const CaseSource& source, RunSettings settings, Console& console)
    : ConsoleObserver(console),
      settings_(std::move(settings)),
      options_(options_of(source, settings_)),
      console_(console),
      case_(read_embedded_case(source, options_, settings_.mpi_communicator, console)),
      context_(std::make_shared<Context>(choose_backend(options_.backend, console, case_), case_.comm)) {
  context_->timers().add(Phase::startup, since_start_.seconds());
  context_->set_poll([this] {
    if (wants_stop()) throw MachineError("the run was cancelled");
  });
  Observer* const observer = this;
  if (const std::exception_ptr thrown =
          case_.comm.attempt([&] { simulation_.emplace(*context_, case_, observer); }))
    std::rethrow_exception(thrown);
  if (case_.time) context_->set_poll({});
  if (case_.shots.empty() && !settings_.restart)
    recorders_ = std::vector<TraceRecorder>(case_.gathers.begin(), case_.gathers.end());
}

// A failure leaves the model in the middle of a step.
void EmbeddedRun::work(const std::function<void()>& task) {
  if (has_failed_) throw InputError("the run has failed or was cancelled, and cannot go on; start a new one");
  const ThreadLimit threads(threads_for(*context_, case_));
  const std::exception_ptr thrown = case_.comm.attempt(task);
  has_failed_ = thrown != nullptr;
  if (thrown) std::rethrow_exception(thrown);
}

void EmbeddedRun::advance_to(double t) {
  if (options_.folder) throw InputError("a run that writes a folder runs whole, and cannot be advanced");
  // A sum of steps misses the end by rounding.
  if (case_.time && std::fabs(t - case_.time->end) <= 1e-12 * case_.time->end) t = case_.time->end;
  simulation_->require_reachable(t);
  work([&] { simulation_->advance_to(t); });
}

std::string EmbeddedRun::finish() {
  if (summary_) return *summary_;
  Outcome outcome;
  work([&] {
    if (options_.folder) {
      outcome = run_into_folder(options_, case_, *context_, *simulation_, console_, since_start_);
    } else {
      outcome = simulation_->run();
      outcome.summary.take_timings(context_->timers(), since_start_.seconds());
    }
    if (outcome.summary.error) throw_failure(outcome.status, *outcome.summary.error);
  });
  for (const ResultValue& result : simulation_->results()) {
    if (result.missed() && !outcome.summary.stopped) console_.warn(missed_phrase(result));
  }
  std::string summary = json_of(outcome.summary);
  if (!outcome.summary.stopped || options_.folder) summary_ = summary;
  return summary;
}

void EmbeddedRun::solve_if_steady() {
  if (!case_.time && history_.empty()) finish();
}

std::vector<ResultValue> EmbeddedRun::results() {
  solve_if_steady();
  return simulation_->results();
}

CellField EmbeddedRun::field(std::string_view name) {
  solve_if_steady();
  simulation_->field_number(name);
  CellField found;
  work([&] {
    found = simulation_->field(name);
    context_->synchronize();
  });
  return found;
}

std::vector<NamedField> EmbeddedRun::frame() {
  solve_if_steady();
  std::vector<NamedField> fields;
  if (!gives_fields(case_)) return fields;
  work([&] {
    fields = simulation_->model().all_fields();
    // A frame holds 0 in a void, which a caller's mean or minimum would count. A measured field holds NaN.
    const std::vector<std::string> measured = simulation_->diagnostics().quantities().field_names();
    for (NamedField& field : fields) {
      if (std::ranges::count(measured, field.name) > 0)
        simulation_->field(field.name).values.download(field.values);
    }
  });
  return fields;
}

std::vector<Traces> EmbeddedRun::traces() const {
  std::vector<Traces> all;
  for (TraceRecorder recorder : recorders_) {
    if (time() > 0) all.push_back(recorder.finish());
  }
  return all;
}

void EmbeddedRun::on_row(double t, std::span<const double> values) {
  history_.push_back(t);
  history_.insert(history_.end(), values.begin(), values.end());
}

void EmbeddedRun::on_samples(double t, std::span<const double> samples) {
  add_samples(recorders_, t, samples);
}

}  // namespace heptad
