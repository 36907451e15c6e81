#include "miniapp/driver/simulation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

namespace heptad {
namespace {

Traffic most_traffic(const Communicator& comm) {
  Traffic most;
  for (const Traffic& each : comm.all(comm.traffic())) {
    most = {std::max(most.exchanges, each.exchanges), std::max(most.messages, each.messages),
            std::max(most.bytes, each.bytes), std::max(most.reductions, each.reductions),
            std::max(most.seconds, each.seconds)};
  }
  return most;
}

const char* why_not_finite(const ResultRequest& request) {
  const ResultKind kind = request.kind;
  if (kind == ResultKind::crossing && request.over_time)
    return "; at some times the field does not pass `level` along the line, so give a later `from`";
  if (kind == ResultKind::integral)
    return "; look in its formula for a division by zero, or a root or logarithm of a negative value";
  if (kind == ResultKind::crossing) return "; the field does not pass `level` along the line";
  return kind == ResultKind::probe ? "; the field has no value within an obstacle or void" : "";
}

// A model's built-in results have no key in the case, and the model itself warns when one has no value.
std::vector<std::string> warnings_of_values(const std::vector<ResultRequest>& requests,
                                            std::span<const double> values) {
  std::vector<std::string> warnings;
  for (const ResultRequest& request : requests) {
    const auto own = values.first(request.value_count());
    values = values.subspan(own.size());
    if (request.location.key.empty() ||
        std::ranges::all_of(own, [](double value) { return std::isfinite(value); }))
      continue;
    warnings.push_back(request.location.describe(
        fmt::format("the result is not finite, and is null in summary.json{}", why_not_finite(request))));
  }
  return warnings;
}

}  // namespace

Simulation::Simulation(Context& context, Case the_case, Observer* observer)
    : context_(context),
      case_(std::move(the_case)),
      observer_(observer != nullptr ? *observer : silent_),
      memory_(memory_need(context, case_)),
      model_(build_model(context, case_, memory_)),
      plan_(plan_run(context, case_, model_.get())),
      diagnostics_(case_.shots.empty() ? Diagnostics(context, *model_, case_.results, case_.gathers)
                                       : Diagnostics(context, *model_, {})),
      loop_(context, *model_, diagnostics_, plan_.schedule, observer_, case_.planned_steps) {
  if (plan_.refusal) throw InputError(*plan_.refusal);
  if (!case_.shots.empty()) survey_.emplace(context, case_, *model_, plan_.schedule.value(), observer_);
}

void Simulation::announce_plan() {
  if (std::exchange(has_announced_, true)) return;
  for (const std::string& warning : plan_.warnings) observer_.on_warning(warning);
}

void Simulation::require_reachable(double t) const {
  if (survey_) throw InputError("a survey has no one time to advance to; run it whole");
  if (case_.time && !(time() <= t && t <= case_.time->end)) {
    throw InputError(fmt::format("cannot advance to t = {}; expected a time from {} to time.end, which is {}",
                                 t, time(), case_.time->end));
  }
}

void Simulation::advance_to(double t) {
  require_reachable(t);
  announce_plan();
  if (const std::exception_ptr thrown = context_.comm().attempt([&] { loop_.advance_to(t); }))
    std::rethrow_exception(thrown);
}

std::vector<double> Simulation::values() const {
  std::vector<double> values = survey_ ? survey_->values() : loop_.values();
  values.resize(value_names(case_.results).size(), std::numeric_limits<double>::quiet_NaN());
  return values;
}

int Simulation::field_number(std::string_view name) const {
  const std::vector<std::string> names = diagnostics_.quantities().field_names();
  const auto found = std::ranges::find(names, name);
  if (found == names.end())
    throw InputError(
        fmt::format("there is no field {}; expected {}", excerpt(name), listing(input::words_of(names))));
  return static_cast<int>(found - names.begin());
}

CellField Simulation::field(std::string_view name) const {
  const Box box = case_.grid().partition(context_.comm()).own();
  CellField field{box, {context_, box.size()}};
  diagnostics_.quantities().evaluate(field_number(name), time(), field.values.data());
  return field;
}

Outcome Simulation::run(RunOutput* output, std::optional<SavedState> checkpoint) {
  announce_plan();
  const Communicator& comm = context_.comm();
  Outcome outcome;
  Summary& summary = outcome.summary;
  loop_.write_to(output);
  const auto march = [&] {
    if (survey_) return survey_->run(output, checkpoint);
    if (checkpoint) {
      loop_.resume(*std::exchange(checkpoint, std::nullopt));
      summary.restarted_at = time();
      observer_.on_restart(time(), loop_.steps());
    }
    loop_.run();
    summary.balance = model_->balance(time());
  };
  if (const std::exception_ptr thrown = (survey_ ? case_.shot_comm : comm).attempt(march)) {
    const Failure failure = failure_of(thrown);
    outcome.status = failure.status;
    summary.error = failure.message;
  } else {
    summary.energy = model_->energy_balance();
    summary.stopped = survey_ ? survey_->has_stopped() : loop_.has_stopped();
    if (summary.stopped) {
      outcome.status = ExitStatus::signalled;
    } else if (std::ranges::any_of(results(), &ResultValue::missed)) {
      outcome.status = ExitStatus::expectation_missed;
    }
  }

  summary.backend = context_.backend();
  summary.device = context_.device_name();
  summary.blocks = case_.grid().partition(comm).blocks();
  summary.traffic = most_traffic(comm);
  summary.solver = model_->stats();
  summary.progress.assign(loop_.progress().begin(), loop_.progress().end());
  summary.cells = summary.solver.nodes.value_or(case_.grid().box()).size();
  summary.steps = loop_.steps() + summary.solver.steps;
  summary.time = loop_.time();
  if (survey_) {
    summary.survey = {survey_->shots_done(), static_cast<int>(case_.shots.size()), case_.shot_comm.count()};
    summary.steps = plan_.schedule.value().steps();
    summary.time = plan_.schedule.value().end();
  }
  summary.error_estimate = plan_.error_estimate;
  if (plan_.tolerance) summary.stepping = {plan_.scheme, *plan_.tolerance, loop_.step_counts()};
  if (plan_.steady) summary.steady = model_->transient()->is_steady();
  summary.requests = case_.results;
  summary.values = values();
  summary.memory_bytes = std::ranges::max(comm.all(context_.peak_bytes()));
  summary.warnings = plan_.warnings;
  summary.warnings.insert(summary.warnings.end(), loop_.warnings().begin(), loop_.warnings().end());
  if (summary.error || summary.stopped) return outcome;
  if (summary.steady == false) {
    observer_.on_warning(summary.warnings.emplace_back(fmt::format(
        "the run ended at t = {:g} before it was steady to {:g}; raise time.end, or give `time: steady`",
        summary.time, *plan_.steady)));
  }
  for (const std::string& warning : warnings_of_values(case_.results, summary.values))
    observer_.on_warning(summary.warnings.emplace_back(warning));
  return outcome;
}

}  // namespace heptad
