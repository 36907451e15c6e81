// The results that a case asks for, and what a model offers to measure them with.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "discretization/formula/formula.hpp"

namespace heptad {

enum class ResultKind : std::uint8_t {
  // Every model can measure these kinds on its fields.
  probe,
  crossing,  // where a field first passes a level among the points
  minimum,
  maximum,
  mean,
  integral,
  // The rest are a model's own. Energies are totals since the start, or rates in a steady case.
  heat_flow,
  area,
  force,
  torque,
  flow_rate,
  energy_stored,
  energy_supplied,
  energy_imbalance,  // supplied less stored
  named,             // a number that the model always gives, such as a price
};

enum class OverTime : std::uint8_t { mean, minimum, maximum, frequency, integral };

struct ResultRequest {
  std::string name;
  ResultKind kind = ResultKind::mean;
  std::vector<Point> points;    // within the grid, and at 0.5 along an axis that is left out
  bool is_list = false;         // whether the value is written as a list, even of one number
  std::optional<int> boundary;  // an index into the problem's boundaries; without one, the volume is measured
  std::vector<double> expect;   // empty, or one for each value
  double within = 0;
  int field = 0;        // an index into the model's field names
  Formula integrand{};  // its variables are indices into the same names
  SourceLocation location{};
  std::vector<int> axes{};  // the axes of the components of a force or torque
  std::optional<OverTime> over_time{};
  double from = 0;                // the time at which `over_time` starts
  bool is_line = false;           // whether the points sample a line, which may pass through voids
  double level = 0;               // the level that a crossing passes
  std::optional<int> material{};  // restricts a statistic or an integral
  bool is_weighted_by_flow = false;
  Point about{};   // the centre of a torque
  int length = 1;  // of a named result
  int shots = 1;   // how many runs of a survey give it their values
  int shot = 0;    // the run that it measures, of those that a model makes at once

  // Whether only the model can measure it. A restricted result has the record of its kind.
  bool is_models_own() const { return kind > ResultKind::integral || material || is_weighted_by_flow; }

  std::size_t value_count() const {
    if (kind == ResultKind::force || kind == ResultKind::torque) return axes.size();
    return shots * (kind == ResultKind::probe ? points.size() : length);
  }
};

using Requests = std::vector<const ResultRequest*>;

inline std::vector<Point> points_of(const Requests& requests) {
  std::vector<Point> points;
  for (const ResultRequest* request : requests)
    points.insert(points.end(), request->points.begin(), request->points.end());
  return points;
}

// A set of receivers, which record the model's first field.
struct Gather {
  std::vector<Point> receivers;
  std::optional<double> every{};  // the time between samples; without it, the end of every step is recorded
  bool is_relative = false;       // whether the receivers are offsets from the shot
  std::optional<Point> source{};
  Depth depth{};
  int shot = 0;                 // as in a ResultRequest
  std::vector<int> channels{};  // where some receivers are left out, the places of the others in their set

  // Places the receivers for a shot, and leaves out those that then lie outside the grid.
  Gather of_shot(const Point& at, const Grid& grid) const {
    Gather placed{is_relative ? std::vector<Point>() : receivers, every, false, at, depth};
    for (std::size_t n = 0; is_relative && n < receivers.size(); ++n) {
      const std::optional<Point> point = grid.point_within(at + receivers[n]);
      if (!point) continue;
      placed.receivers.push_back(*point);
      placed.channels.push_back(static_cast<int>(n));
    }
    return placed;
  }
};

// Launches kernels that measure the state which the queued steps will leave at time t. They write into a
// record that the host reads later, so on one rank nothing waits.
using Measure = std::function<void(double t, double* record)>;

// The layout of the record of a field's statistics. The weight is a volume or an area.
enum Statistic : std::uint8_t { weighted_sum, total_weight, negated_minimum, maximum, statistic_count };

// A Monitor measures one of a model's own results.
struct Monitor {
  std::size_t record_size = 0;
  Measure measure{};  // empty if the host knows the value

  // Gives the n-th value once the step is finished. If it is empty, the record holds the values.
  std::function<double(std::span<const double> record, std::size_t n)> value{};

  bool is_step_mean = false;  // whether the value is the mean over the step, and not that at its end
};

// Interpolation depends on the physics, so each model has its own. cell_measures.hpp has the shared kernels.
class Quantities {
 public:
  virtual ~Quantities() = default;

  virtual std::vector<std::string> field_names() const = 0;

  // Writes the field at the cells of this rank, [z][y][x], into memory of the back end.
  virtual void evaluate(int field, double t, double* values) = 0;

  // The record has a value for each point requested. Each rank writes its share, and the caller sums them.
  virtual Measure at_points(int field, const Requests& requests) = 0;

  // The record holds each Statistic, over all ranks.
  virtual Measure statistics(int field, std::optional<int> boundary) = 0;

  // The record holds the integral over all ranks, by the midpoint rule.
  virtual Measure integral(const Formula& integrand) = 0;

  virtual Monitor own_result(const ResultRequest& request) = 0;

  // Whether all results have a meaning at t = 0, before the first step.
  virtual bool is_known_at_start() const { return true; }
};

}  // namespace heptad
