#include "miniapp/driver/survey_loop.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

namespace heptad {
namespace {

// Records the receivers of one batch, and reports its progress as that of the survey.
class BatchObserver final : public Observer {
 public:
  BatchObserver(Observer& of_survey, const std::vector<Gather>& gathers, std::function<void(double)> progress)
      : of_survey_(of_survey), progress_(std::move(progress)), recorders_(gathers.begin(), gathers.end()) {}

  void on_warning(const std::string& message) override { of_survey_.on_warning(message); }
  void on_progress(double t) override { progress_(t); }
  bool wants_stop() const override { return of_survey_.wants_stop(); }

  void on_samples(double t, std::span<const double> samples) override { add_samples(recorders_, t, samples); }

  std::vector<Traces> finish() {
    std::vector<Traces> all(recorders_.size());
    std::ranges::transform(recorders_, all.begin(), &TraceRecorder::finish);
    return all;
  }

 private:
  Observer& of_survey_;
  std::function<void(double)> progress_;
  std::vector<TraceRecorder> recorders_;
};

network::Message message_of(int rank, std::vector<double>& values) {
  return {rank, values.data(), values.size() * sizeof(double)};
}

}  // namespace

SurveyLoop::SurveyLoop(Context& context, const Case& the_case, Model& model, const Schedule& schedule,
                       Observer& observer)
    : context_(context),
      case_(the_case),
      model_(model),
      shots_(*model.shots()),
      schedule_(schedule),
      observer_(observer),
      values_(value_names(the_case.results).size(), std::numeric_limits<double>::quiet_NaN()) {}

void SurveyLoop::run(RunOutput* output, const std::optional<SavedState>& saved) {
  const Communicator& comm = case_.shot_comm;
  const int total = static_cast<int>(case_.shots.size());
  if (saved) checkpoint(Archive::restoring(*saved));
  done_ = comm.all(done_).front();
  observer_.on_shots(done_, total);
  while (done_ < total && !has_stopped_) {
    std::optional<Recorded> own = fire(batch_of(comm.number()));
    has_stopped_ = comm.any(!own);
    if (!has_stopped_) collect(std::move(own.value()), output);
    has_stopped_ = done_ < total && (has_stopped_ || comm.any(observer_.wants_stop()));
    if (output == nullptr) continue;
    const auto timing = context_.timers().time(Phase::output);
    if (done_ == total) {
      output->add_row(schedule_.end(), values_);
      output->add_frame(schedule_.end(), model_);
    }
    SavedState state;
    checkpoint(Archive::saving(state));
    output->add_checkpoint(std::move(state));
  }
  observer_.on_pause();
  const auto timing = context_.timers().time(Phase::output);
  if (output != nullptr) output->finish();
  if (comm.is_parallel()) values_ = comm.allgatherv(comm.is_root() ? values_ : std::vector<double>());
}

// The last round divides what is left evenly. The root's batch is never empty.
SurveyLoop::Batch SurveyLoop::batch_of(int rank) const {
  const int ranks = case_.shot_comm.count();
  const int left = static_cast<int>(case_.shots.size()) - done_;
  const int each = std::min(shots_.batch(), divide_up(left, ranks));
  return {done_ + rank * each, std::clamp(left - rank * each, 0, each)};
}

std::vector<Gather> SurveyLoop::gathers_of(Batch batch) const {
  std::vector<Gather> gathers;
  for (int n = 0; n < batch.count; ++n) {
    for (const Gather& gather : case_.gathers)
      gathers.emplace_back(gather.of_shot(case_.shots[batch.first + n], case_.grid())).shot = n;
  }
  return gathers;
}

// Returns nothing if the observer stops the batch.
std::optional<SurveyLoop::Recorded> SurveyLoop::fire(Batch batch) {
  if (batch.count == 0) return Recorded{};
  shots_.fire({&case_.shots[batch.first], &case_.shots[batch.first] + batch.count});
  std::vector<ResultRequest> requests;
  for (int n = 0; n < batch.count; ++n) {
    for (const ResultRequest& request : case_.results) {
      requests.push_back(request);
      std::tie(requests.back().shots, requests.back().shot) = std::pair(1, n);
    }
  }
  const std::vector<Gather> gathers = gathers_of(batch);
  const int total = static_cast<int>(case_.shots.size());
  const int in_round = std::min(batch.count * case_.shot_comm.count(), total - done_);
  BatchObserver observer(observer_, gathers,
                         [&](double t) { observer_.on_progress(done_ + in_round * t / schedule_.end()); });
  Diagnostics diagnostics(context_, model_, requests, gathers);
  TimeLoop loop(context_, model_, diagnostics, schedule_, observer);
  loop.advance_to(schedule_.end());
  if (loop.has_stopped()) return std::nullopt;
  return Recorded{observer.finish(), loop.values()};
}

// The root knows the size of every message, since all shots have the same times.
void SurveyLoop::collect(Recorded own, RunOutput* output) {
  const Communicator& comm = case_.shot_comm;
  const auto messages_of = [](int rank, Recorded& recorded, std::vector<double>& peak) {
    std::vector messages{message_of(rank, recorded.values), message_of(rank, peak)};
    for (Traces& traces : recorded.gathers) messages.push_back(message_of(rank, traces.values));
    return messages;
  };
  std::vector<double> peak = comm.is_parallel() ? shots_.peak() : std::vector<double>();
  if (!comm.is_root() && batch_of(comm.number()).count > 0) comm.exchange(messages_of(0, own, peak), {});
  for (int rank = 1; comm.is_root() && rank < comm.count() && batch_of(rank).count > 0; ++rank) {
    Recorded other{{}, std::vector<double>(values_.size() / case_.shots.size() * batch_of(rank).count)};
    for (Gather& gather : gathers_of(batch_of(rank))) {
      const std::vector<double>& times = own.gathers[other.gathers.size() % case_.gathers.size()].times;
      std::vector<double> values(times.size() * gather.receivers.size());
      other.gathers.push_back({std::move(gather), times, std::move(values)});
    }
    comm.exchange({}, messages_of(rank, other, peak));
    shots_.raise_peak(peak);
    keep(batch_of(rank), std::move(other), output);
  }
  if (comm.is_root()) keep(batch_of(0), std::move(own), output);
  done_ = std::min<int>(done_ + batch_of(0).count * comm.count(), case_.shots.size());
}

void SurveyLoop::keep(Batch batch, Recorded recorded, RunOutput* output) {
  auto value = recorded.values.begin();
  for (int shot = batch.first; shot < batch.first + batch.count; ++shot) {
    for (auto of_result = values_.begin(); const ResultRequest& request : case_.results) {
      const auto count = static_cast<Count>(request.value_count()) / request.shots;
      std::copy_n(std::exchange(value, value + count), count, of_result + shot * count);
      of_result += count * request.shots;
    }
  }
  const auto timing = context_.timers().time(Phase::output);
  for (std::size_t n = 0; output != nullptr && n < recorded.gathers.size(); ++n) {
    Traces& traces = recorded.gathers[n];
    traces.shot = batch.first + traces.gather.shot;
    output->add_gather(n % case_.gathers.size(), std::move(traces));
  }
}

// `time` tells how far the run has come, as it does in any checkpoint.
void SurveyLoop::checkpoint(const Archive& archive) {
  double time = schedule_.end() * (done_ / static_cast<double>(case_.shots.size()));
  double end = schedule_.end();
  archive.number("time", time);
  archive.number("end", end);
  if (end != schedule_.end())
    throw InputError(
        fmt::format("the survey's shots so far end at t = {}; a restart must keep that time.end", end));
  archive.number("shots", done_);
  if (!values_.empty()) archive.list("results", values_);
  std::vector<double> peak = shots_.peak();
  if (!peak.empty()) archive.list("peak", peak);
  archive.restores() ? shots_.raise_peak(peak) : shots_.checkpoint_plan(archive.part("model"));
}

}  // namespace heptad
