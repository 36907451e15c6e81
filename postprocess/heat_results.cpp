#include "postprocess/heat_results.hpp"

#include <map>
#include <optional>

#include "postprocess/body_view.hpp"
#include "postprocess/probe.hpp"
#include "solvers/runtime/readback.hpp"
#include "solvers/runtime/reduce.hpp"

namespace heptad {
namespace {

// All that is asked of the volume or of a boundary, gathered in one pass.
enum Statistic : std::uint8_t { integral, heat_in, negated_minimum, maximum, statistic_count };
using Statistics = Tally<2, 2>;

HEPTAD_KERNEL Statistics of_cell(Index c, Coordinates x, In temperature) {
  return {temperature[c] * x.volume(c), 0, -temperature[c], temperature[c]};
}

HEPTAD_KERNEL Statistics of_face(Index c, Part part, BodyView body) {
  if (!part.holds(c)) return Statistics::empty();
  const double temperature = body.surface_temperature(c, part.side);
  return {temperature * body.medium.x.area(c, part.side / 2), body.heat_in(c, part.side), -temperature,
          temperature};
}

// A boundary is gathered side by side.
struct Collect {
  double* statistics;
  bool first;

  HEPTAD_KERNEL void operator()(const Statistics& part) const {
    for (int n = 0; n < statistic_count; ++n)
      statistics[n] = first ? part[n] : Statistics::combine(n, statistics[n], part[n]);
  }
};

bool needs_statistics(ResultKind kind) {
  return kind == ResultKind::heat_flow || kind == ResultKind::minimum || kind == ResultKind::maximum ||
         kind == ResultKind::mean;
}

// Everything is measured into one record, the probes first.
class HeatResults final : public Results {
 public:
  HeatResults(Context& context, const HeatModel& model, const std::vector<ResultRequest>& requests)
      : context_(context),
        model_(model),
        requests_(requests),
        probes_(context, body().geometry.grid(), points_of(requests)) {
    std::size_t size = points_of(requests).size();
    for (const ResultRequest& request : requests) {
      if (!needs_statistics(request.kind) || places_.contains(request.boundary)) continue;
      places_[request.boundary] = {
          size, request.boundary ? body().walls.parts_of(*request.boundary) : std::vector<Part>{}};
      size += statistic_count;
    }
    if (size > 0) measured_.emplace(context, size, model.steps_ahead());
  }

  void begin(double t) override {
    if (measured_) measure(t, measured_->begin());
  }

  std::span<const double> finish() override {
    if (measured_) fetched_ = measured_->take();
    values_.clear();
    auto probe = fetched_.begin();
    for (const ResultRequest& request : requests_) {
      for (std::size_t n = 0; n < request.value_count(); ++n) {
        values_.push_back(request.kind == ResultKind::probe ? *probe++ : value_of(request));
      }
    }
    return values_;
  }

  std::optional<EnergyBalance> energy_balance() const override { return model_.energy_balance(); }

 private:
  struct Place {
    std::size_t offset;
    std::vector<Part> parts;  // none for the volume
  };

  const Body& body() const { return model_.body(); }

  void measure(double t, double* record) {
    const auto timed = context_.timers().time(Phase::output);
    probes_.sample(context_, body(), t, record);
    for (const auto& [boundary, place] : places_) {
      double* const to = record + place.offset;
      if (!boundary) {
        reduce_then<of_cell>(context_, body().geometry.box(), Collect{to, true}, body().geometry.in(),
                             body().temperature.in());
      }
      for (const Part& part : place.parts) {
        reduce_then<of_face>(context_, part.box, Collect{to, &part == place.parts.data()}, part,
                             BodyView(body(), t));
      }
    }
  }

  double value_of(const ResultRequest& request) const {
    const auto found = [&](Statistic statistic) {
      return fetched_[places_.at(request.boundary).offset + statistic];
    };
    switch (request.kind) {
      case ResultKind::heat_flow:
        return found(heat_in);
      case ResultKind::minimum:
        return -found(negated_minimum);
      case ResultKind::maximum:
        return found(maximum);
      case ResultKind::mean:
        return found(integral) /
               (request.boundary ? body().walls.area_of(*request.boundary) : body().geometry.grid().volume());
      case ResultKind::energy_stored:
        return model_.energy_balance().stored;
      case ResultKind::energy_supplied:
        return model_.energy_balance().supplied();
      default:
        return model_.energy_balance().imbalance();
    }
  }

  Context& context_;
  const HeatModel& model_;
  std::vector<ResultRequest> requests_;
  Probes probes_;
  std::map<std::optional<int>, Place> places_;
  std::optional<Readback<double>> measured_;
  std::span<const double> fetched_;
  std::vector<double> values_;
};

}  // namespace

std::unique_ptr<Results> make_heat_results(Context& context, const HeatModel& model,
                                           const std::vector<ResultRequest>& requests) {
  return std::make_unique<HeatResults>(context, model, requests);
}

}  // namespace heptad
