#include "postprocess/diagnostics/diagnostics.hpp"

#include <limits>
#include <map>

namespace heptad {
namespace {

std::string value_name(const ResultRequest& request, std::size_t n) {
  return request.is_list ? request.name + '_' + std::to_string(n) : request.name;
}

// Interpolates between the last value on one side of the level and the first on the other. Returns the
// coordinate along the axis on which the points change most, or NaN if there is no crossing.
double first_crossing(const std::vector<Point>& points, std::span<const double> values, double level) {
  const int axis = axis_of_most_change(points);
  for (std::size_t n = 1, last = 0; n < points.size(); ++n) {
    const double before = values[last] - level;
    const double after = values[n] - level;
    if (before * after < 0) return std::lerp(points[last][axis], points[n][axis], before / (before - after));
    if (after != 0) last = n;
  }
  return std::numeric_limits<double>::quiet_NaN();
}

int queue_depth(Model& model) {
  return model.transient() != nullptr ? model.transient()->limit().queue_depth : 1;
}

}  // namespace

std::vector<std::string> value_names(const std::vector<ResultRequest>& requests) {
  std::vector<std::string> names;
  for (const ResultRequest& request : requests) {
    for (std::size_t n = 0; n < request.value_count(); ++n) names.push_back(value_name(request, n));
  }
  return names;
}

std::vector<ResultValue> result_values(const std::vector<ResultRequest>& requests,
                                       std::span<const double> values) {
  std::vector<ResultValue> results;
  for (const ResultRequest& request : requests) {
    for (std::size_t n = 0; n < request.value_count(); ++n) {
      ResultValue result{value_name(request, n), values[results.size()], std::nullopt, request.within};
      if (!request.expect.empty()) result.expect = request.expect[n];
      results.push_back(result);
    }
  }
  return results;
}

// Measurements queued on a GPU are not timed, since the timing events would double their cost.
Diagnostics::Diagnostics(Context& context, Model& model, std::vector<ResultRequest> requests,
                         const std::vector<Gather>& gathers)
    : context_(context),
      quantities_(model.quantities()),
      is_timed_(!context.on_gpu() || queue_depth(model) == 1) {
  for (ResultRequest& request : requests) results_.push_back({std::move(request)});
  place_points(gathers);
  place_others();
  if (!record_.empty()) records_.emplace(context, record_.size(), queue_depth(model));

  samples_.resize(receiver_count_);
  for (auto& [request, offset, monitor, over_time] : results_) {
    if (request.over_time)
      over_time.assign(request.value_count(), {*request.over_time, request.from, monitor.is_step_mean});
    samples_.resize(samples_.size() + over_time.size());
  }
  if (has_statistics() && quantities_->is_known_at_start()) start_statistics();
}

std::size_t Diagnostics::add_measure(Measure measure, std::size_t size) {
  const std::size_t offset = record_.size();
  record_.resize(offset + size);
  if (measure) measures_.emplace_back(offset, std::move(measure));
  return offset;
}

// All the points of a field take one launch.
void Diagnostics::place_points(const std::vector<Gather>& gathers) {
  std::vector<Result> receivers(gathers.size());
  std::map<int, std::vector<Result*>> by_field;
  for (Result& result : results_) {
    if (!result.request.points.empty()) by_field[result.request.field].push_back(&result);
  }
  for (std::size_t n = 0; n < gathers.size(); ++n) {
    receivers[n].request.points = gathers[n].receivers;
    receivers[n].request.shot = gathers[n].shot;
    receiver_count_ += gathers[n].receivers.size();
    by_field[0].push_back(&receivers[n]);
  }
  for (const auto& [field, results] : by_field) {
    Requests requests;
    for (Result* result : results) {
      requests.push_back(&result->request);
      result->offset = std::exchange(point_count_, point_count_ + result->request.points.size());
    }
    add_measure(quantities_->at_points(field, requests), point_count_ - record_.size());
  }
  if (!receivers.empty()) receivers_offset_ = receivers.front().offset;
}

// The minimum, maximum and mean of a field over the volume, or over one boundary, share one pass.
void Diagnostics::place_others() {
  std::map<std::pair<int, std::optional<int>>, std::size_t> statistics;
  for (auto& [request, offset, monitor, over_time] : results_) {
    if (!request.points.empty()) continue;
    if (request.is_models_own()) {
      monitor = quantities_->own_result(request);
      offset = add_measure(monitor.measure, monitor.record_size);
    } else if (request.kind == ResultKind::integral) {
      offset = add_measure(quantities_->integral(request.integrand), 1);
    } else {
      const auto [place, is_new] = statistics.try_emplace({request.field, request.boundary});
      if (is_new)
        place->second =
            add_measure(quantities_->statistics(request.field, request.boundary), statistic_count);
      offset = place->second;
    }
  }
}

void Diagnostics::start_statistics() {
  enqueue(0);
  take_record();
  for (Result& result : results_) {
    for (std::size_t n = 0; n < result.over_time.size(); ++n) result.over_time[n].start(value_now(result, n));
  }
}

double Diagnostics::next_start(double t) const {
  double next = std::numeric_limits<double>::infinity();
  for (const Result& result : results_) {
    if (result.request.from > t) next = std::min(next, result.request.from);
  }
  return next;
}

void Diagnostics::enqueue(double t, double formula_time) {
  times_.push(t);
  if (!records_) return;
  std::optional<Timers::Scope> timed;
  if (is_timed_) timed.emplace(context_.timers(), Phase::output);
  double* const record = records_->begin();
  for (const auto& [offset, measure] : measures_) measure(formula_time, record + offset);
}

// Returns the time of the record.
double Diagnostics::take_record() {
  if (records_) std::ranges::copy(records_->take(), record_.begin());
  context_.comm().allreduce_sum(std::span(record_).first(point_count_));
  const double t = times_.front();
  times_.pop();
  return t;
}

double Diagnostics::value_now(const Result& result, std::size_t n) const {
  const std::span<const double> found = std::span(record_).subspan(result.offset);
  switch (result.request.kind) {
    case ResultKind::crossing:
      return first_crossing(result.request.points, found, result.request.level);
    case ResultKind::minimum:
      return -found[negated_minimum];
    case ResultKind::maximum:
      return found[maximum];
    case ResultKind::mean:
      return found[weighted_sum] / found[total_weight];
    default:
      return result.monitor.value ? result.monitor.value(found, n) : found[n];
  }
}

std::span<const double> Diagnostics::finish() {
  const double t = take_record();
  auto sample = std::copy_n(record_.data() + receivers_offset_, receiver_count_, samples_.begin());
  values_.clear();
  for (Result& result : results_) {
    for (std::size_t n = 0; n < result.request.value_count(); ++n) {
      values_.push_back(value_now(result, n));
      if (result.over_time.empty()) continue;
      *sample++ = values_.back();
      values_.back() = result.over_time[n].add(t, values_.back());
    }
  }
  return values_;
}

void Diagnostics::recall(double t, std::span<const double> samples) {
  auto sample = samples.subspan(receiver_count_).begin();
  for (Result& result : results_) {
    for (TimeStatistic& statistic : result.over_time) statistic.add(t, *sample++);
  }
}

}  // namespace heptad
