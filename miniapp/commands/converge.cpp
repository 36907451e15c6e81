// heptad converge: runs a case on ever finer levels, and extrapolates each of its results.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>

#include "miniapp/cli/console_observer.hpp"
#include "miniapp/commands/commands.hpp"
#include "miniapp/commands/machine.hpp"
#include "miniapp/driver/descriptions.hpp"
#include "miniapp/driver/simulation.hpp"
#include "miniapp/driver/split.hpp"
#include "miniapp/input/yaml.hpp"
#include "postprocess/diagnostics/extrapolation.hpp"

namespace heptad {
namespace {

using Json = nlohmann::ordered_json;

// The margins are fractions of a cell's width. No face is added for an edge or a probe within its margin of
// an existing face, and an edge within the rounding margin counts as lying on that face.
constexpr double edge_margin = 1e-3;
constexpr double probe_margin = 0.02;
constexpr double rounding_margin = 1e-6;

// The levels of a convergence study. Level 0 is the case itself, and each further level halves the cells, the
// steps or both. A level writes nothing, and its solves are so tight that only the method's error remains.
class ConvergenceStudy {
 public:
  // Refuses a case that has no result, or nothing to refine.
  ConvergenceStudy(Context& context, const CaseSource& source, const Case& own, Refined refined);

  // Refuses a level that is too large, and shortens the steps of all levels if this one would be unstable.
  // Call it for every level before running any.
  void admit(int level, Console& console);

  // Says where faces are added, and warns of an edge that is left without one.
  void describe(Console& console) const;

  Case case_at(int level) const;

  // Records the ends of the steps that level 0 chose. Finer levels split those, so that errors fall
  // regularly.
  void learn_from_coarsest(std::vector<double> ends) { chosen_steps_ = std::move(ends); }

  Orders orders() const { return orders_; }

 private:
  int parts_of_cell(int level) const { return refined_ == Refined::time ? 1 : 1 << level; }
  int parts_of_step(int level) const { return refined_ == Refined::space ? 1 : 1 << level; }

  void place_faces(const Case& own);

  Context& context_;
  const CaseSource& source_;
  Refined refined_;
  ConvergenceTraits traits_;
  Orders orders_ = traits_.orders;
  std::array<std::vector<double>, 3> added_faces_;
  std::optional<Edge> loose_edge_;
  std::optional<Edge> unsplit_side_;
  std::optional<double> steps_;        // the step count of level 0, unless its steps are adaptive
  std::optional<double> least_steps_;  // a lower bound instead, if they are
  std::vector<double> chosen_steps_;
};

ConvergenceStudy::ConvergenceStudy(Context& context, const CaseSource& source, const Case& own,
                                   Refined refined)
    : context_(context), source_(source), refined_(refined), traits_(own.problem->convergence()) {
  if (own.results.empty()) {
    SourceLocation{source.file_name, "results"}.refuse(
        "the case has none, so there is nothing to extrapolate; add one, such as a probe or a mean");
  }
  const bool has_steps = own.time || traits_.takes_own_steps;
  const bool has_cells = own.grid().cells() > 1;
  if (!has_steps && refined == Refined::time)
    SourceLocation{source.file_name, "time"}.refuse(
        "the case is steady, so --refine time has no steps to shorten");
  if (!has_cells && (!has_steps || refined == Refined::space))
    own.grid_location.refuse(
        "an axis of one cell is not split, so there is nothing to refine; give more cells");
  if (refined == Refined::space) orders_.time = orders_.space;
  if (refined == Refined::time || !has_cells) orders_.space = orders_.time;
  if (refined == Refined::time) orders_ = traits_.orders_of_time.value_or(orders_);

  if (own.time) {
    require_memory(context, memory_need(context, own), own.grid_location);
    const RunPlan plan = plan_run(context, own);
    (plan.tolerance ? least_steps_ : steps_) = plan.has_end ? plan.schedule->steps() : 1;
  }
  if (refined == Refined::time) return;
  place_faces(own);
  unsplit_side_ = side_of_an_unsplit_axis(source, own.grid());
}

// Adds faces at the edges of regions and at probes. Otherwise their positions within a cell would change from
// level to level, and make the errors erratic. Waves and flows get no added faces, because one thin cell
// would shorten all their time steps.
void ConvergenceStudy::place_faces(const Case& own) {
  Grid grid = own.grid();
  const auto add = [&](int a, double coordinate, double margin) {
    Axis& axis = grid.axes[a];
    if (!traits_.accepts_thin_cells || !lies_within_a_cell(coordinate, axis, margin)) return;
    axis.faces.insert(std::ranges::upper_bound(axis.faces, coordinate), coordinate);
    added_faces_[a].push_back(coordinate);
  };
  for (const Edge& edge : edges_of(source_)) {
    add(edge.axis, edge.coordinate, edge_margin);
    if (!loose_edge_ && lies_within_a_cell(edge.coordinate, grid.axes[edge.axis], rounding_margin))
      loose_edge_ = edge;
  }
  Requests probes;
  for (const ResultRequest& request : own.results) {
    if (!request.is_line) probes.push_back(&request);
  }
  for (const Point& probe : points_of(probes)) {
    for (int a = 0; a < 3; ++a) {
      // Many probes are not worth a much larger grid.
      if (2 * std::ssize(added_faces_[a]) < own.grid().axes[a].cells()) add(a, probe[a], probe_margin);
    }
  }
}

void ConvergenceStudy::describe(Console& console) const {
  const Count added = std::ssize(added_faces_[0]) + std::ssize(added_faces_[1]) + std::ssize(added_faces_[2]);
  if (added > 0)
    console.note(
        fmt::format("the grid gains {} at edges and probes within cells, so level 1 may differ from a run",
                    count_text(added, "face")));
  if (unsplit_side_) {
    console.warn(unsplit_side_->location.describe(fmt::format(
        "{} has one cell and is not refined, so the estimates omit its error; give it two or more cells",
        axis_names[unsplit_side_->axis])));
  }
  if (!loose_edge_) return;
  console.warn(loose_edge_->location.describe(fmt::format(
      "{:g} lies on no face of the grid, so the errors may be larger than their estimates; put a face there",
      loose_edge_->coordinate)));
}

void ConvergenceStudy::admit(int level, Console& console) {
  const Case the_case = case_at(level);
  require_memory(context_, memory_need(context_, the_case), the_case.grid_location);
  const std::optional<double> limit = the_case.problem->stability_limit(context_);
  if (!limit) return;

  const double stable_steps = std::ceil(the_case.time->end / (*limit * parts_of_step(level)) * (1 - 1e-11));
  if (stable_steps <= *steps_) return;
  console.note(
      fmt::format("the first level takes {:.0f} steps instead of {:.0f}, so that leapfrog is stable on all",
                  stable_steps, *steps_));
  steps_ = stable_steps;
}

Case ConvergenceStudy::case_at(int level) const {
  Case the_case = parse_split_case(source_, {added_faces_, parts_of_cell(level)}, context_.comm());
  the_case.output.vtk = the_case.output.hdf5 = the_case.output.checkpoints = false;
  the_case.gathers.clear();
  std::erase_if(the_case.results, [](const ResultRequest& result) {
    return result.kind == ResultKind::named && result.name == "error_estimate";
  });
  LevelRefinement refinement{parts_of_cell(level), parts_of_step(level), {}, {source_.file_name, "time"}};
  if (least_steps_) refinement.require_accepted_steps(*least_steps_ * parts_of_step(level));
  if (steps_) {
    refinement.require_accepted_steps(*steps_ * parts_of_step(level));
    // Steps that land on output times would not be halved exactly.
    the_case.output.every.reset();
    refinement.step = the_case.time->step = the_case.time->end / (*steps_ * parts_of_step(level));
  }
  the_case.planned_steps = {chosen_steps_, parts_of_step(level)};
  the_case.problem->refine(refinement);
  return the_case;
}

// The relative noise that rounding and tight solves leave in a value.
constexpr double noise_share = 1e-10;

// One value of a result, on each level.
struct Sequence {
  std::string name;
  std::vector<double> values;
  Extrapolation limit;
};

struct Findings {
  std::vector<Summary> levels;
  double scale = 0;  // a result far below this scale may be rounding noise around 0
};

double largest_of(std::span<const double> values, double largest = 0) {
  for (const double value : values) {
    if (std::isfinite(value)) largest = std::max(largest, std::abs(value));
  }
  return largest;
}

double scale_of(const Case& the_case, const Simulation& simulation, const Summary& summary) {
  if (!the_case.problem->convergence().results_share_a_scale) return 0;
  double scale = largest_of(summary.values);
  for (const NamedField& field : simulation.model().all_fields()) scale = largest_of(field.values, scale);
  return the_case.comm.largest(scale);
}

// Whether the last three values move in one direction by small relative changes, as noise rarely does.
bool drifts(std::span<const double> values) {
  const auto last = values.last<3>();
  const std::array changes{last[1] - last[0], last[2] - last[1]};
  return (changes[0] > 0) == (changes[1] > 0) && largest_of(changes) < 0.25 * std::abs(last[2]) &&
         changes[0] != 0 && changes[1] != 0;
}

// A result far below the scale is either noise around 0 or has small units. Its trend tells which.
Extrapolation limit_of(std::span<const double> values, const ResultRequest& request, const Findings& findings,
                       Orders orders) {
  const double size = largest_of(values);
  const Extrapolation limit =
      extrapolate(values, orders, size * std::max(noise_share, findings.levels.back().solver.residual));
  const bool is_zero =
      size <= noise_share * findings.scale && limit.trend != Trend::regular && !drifts(values);
  if (!is_zero && request.kind != ResultKind::energy_imbalance) return limit;
  return extrapolate(values, orders, std::numeric_limits<double>::infinity());
}

std::vector<Sequence> sequences_of(const Findings& findings, Orders orders) {
  const std::vector<ResultRequest>& requests = findings.levels.front().requests;
  const std::vector<std::string> names = value_names(requests);
  std::vector<Sequence> sequences;
  for (const ResultRequest& request : requests) {
    for (std::size_t n = 0; n < request.value_count(); ++n) {
      const std::size_t place = sequences.size();
      std::vector<double> values(findings.levels.size());
      std::ranges::transform(findings.levels, values.begin(),
                             [&](const Summary& level) { return level.values[place]; });
      sequences.push_back({names[place], values, limit_of(values, request, findings, orders)});
    }
  }
  return sequences;
}

const char* name_of(Trend trend) { return trend_names[static_cast<std::size_t>(trend)]; }

std::string json_text(const std::vector<Summary>& levels, std::span<const Sequence> sequences) {
  Json json{{"results", Json::object()}, {"levels", Json::array()}};
  for (const ResultRequest& request : levels.front().requests) {
    Json& result = json["results"][request.name];
    const auto add = [&](const char* key, const Json& value) {
      if (request.is_list) return result[key].push_back(value);
      result[key] = value;
    };
    for (const auto& [name, values, limit] : sequences.first(request.value_count())) {
      add("order", limit.order);
      add("extrapolated", limit.value);
      add("error", limit.error);
      add("trend", name_of(limit.trend));
      add("values", values);
    }
    sequences = sequences.subspan(request.value_count());
  }
  for (const Summary& level : levels)
    json["levels"].push_back({{"cells", level.cells}, {"steps", level.steps}});
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

// Adding zero turns -0 into 0.
std::string cell_text(double value, int digits) {
  return std::isfinite(value) ? fmt::format("{:.{}g}", value + 0.0, digits) : "-";
}

std::string plain_text(const std::vector<Summary>& levels, const std::vector<Sequence>& sequences) {
  std::vector<TableRow> rows{{"level"}, {"cells"}, {"steps"}};
  for (const Summary& level : levels) {
    rows[0].push_back(std::to_string(rows[0].size()));
    rows[1].push_back(std::to_string(level.cells));
    rows[2].push_back(std::to_string(level.steps));
  }
  if (levels.back().steps == 0) rows.pop_back();
  rows[0].insert(rows[0].end(), {"order", "extrapolated", "error", "trend"});
  for (const auto& [name, values, limit] : sequences) {
    TableRow& row = rows.emplace_back(TableRow{name});
    for (const double value : values) row.push_back(cell_text(value, 8));
    row.insert(row.end(), {std::isfinite(limit.order) ? fmt::format("{:.2f}", limit.order) : "-",
                           cell_text(limit.value, 8), cell_text(limit.error, 2), name_of(limit.trend)});
  }
  return table_text(rows, '<' + std::string(levels.size() + 3, '>') + '<') +
         fmt::format("Each error is that of level {}.\n", levels.size());
}

void warn_of_trends(const std::vector<Sequence>& sequences, Console& console) {
  const auto warn = [&](Trend trend, const char* fault) {
    const auto has_it = [&](const Sequence& sequence) { return sequence.limit.trend == trend; };
    const Count count = std::ranges::count_if(sequences, has_it);
    if (count == 0) return;
    console.warn(fmt::format("{}{}: {}", std::ranges::find_if(sequences, has_it)->name,
                             count > 1 ? fmt::format(" and {} more", count - 1) : "", fault));
  };
  warn(Trend::erratic, "the values do not move one way, so there is no order");
  warn(Trend::diverging, "the changes do not fall; the levels are too coarse, or there is no finite limit");
  warn(Trend::not_finite, "a level has no finite value");
}

ExitStatus attempt_level(int level, int levels, const Communicator& comm, Console& console,
                         const std::function<std::optional<Failure>()>& work) {
  std::optional<Failure> failure;
  if (const std::exception_ptr thrown = comm.attempt([&] { failure = work(); })) failure = failure_of(thrown);
  if (!failure) return ExitStatus::done;
  console.error(fmt::format("level {} of {}: {}", level + 1, levels, failure->message));
  return failure->status;
}

struct StepRecorder final : ConsoleObserver {
  using ConsoleObserver::ConsoleObserver;

  void on_progress(double t) override {
    ends.push_back(t);
    ConsoleObserver::on_progress(t);
  }

  std::vector<double> ends;
};

std::optional<Failure> run_level(Context& context, ConvergenceStudy& study, Findings& findings,
                                 Console& console) {
  const int level = static_cast<int>(findings.levels.size());
  const Case the_case = study.case_at(level);
  StepRecorder observer(console);
  Simulation simulation(context, the_case, &observer);
  const auto& [ends, parts] = the_case.planned_steps;
  console.note(fmt::format("level {}: {}; {}", level + 1, grid_phrase(the_case.grid()),
                           ends.empty()
                               ? steps_phrase(simulation.plan())
                               : fmt::format("the steps of level 1, each in {}", count_text(parts, "part"))));
  const auto [status, summary] = simulation.run();
  if (summary.error) return Failure{status, *summary.error};
  if (level == 0) {
    if (summary.stepping) study.learn_from_coarsest(std::move(observer.ends));
    findings.scale = scale_of(the_case, simulation, summary);
  }
  findings.levels.push_back(summary);
  return std::nullopt;
}

}  // namespace

ExitStatus converge_command(const ConvergeOptions& options, Console& console, const Communicator& comm) {
  const CaseSource source{input::read_bytes(options.file), options.file.string(), options.overrides};
  const Case own = parse_split_case(source, {}, comm);
  if (!own.occupies(comm)) return ExitStatus::done;
  Context context(choose_backend(options.backend, console, own.comm), own.comm);
  ConvergenceStudy study(context, source, own, options.refined);

  // The finest level is checked first, since it is the likeliest to be too large.
  for (int level = options.levels - 1; level >= 0; --level) {
    const ExitStatus status = attempt_level(level, options.levels, own.comm, console, [&] {
      study.admit(level, console);
      return std::nullopt;
    });
    if (status != ExitStatus::done) return status;
  }
  study.describe(console);

  Findings findings;
  for (int level = 0; level < options.levels; ++level) {
    const ExitStatus status = attempt_level(level, options.levels, own.comm, console,
                                            [&] { return run_level(context, study, findings, console); });
    if (status != ExitStatus::done) return status;
  }
  const std::vector<Sequence> sequences = sequences_of(findings, study.orders());
  warn_of_trends(sequences, console);
  console.print(options.json ? json_text(findings.levels, sequences)
                             : plain_text(findings.levels, sequences));
  return ExitStatus::done;
}

}  // namespace heptad
