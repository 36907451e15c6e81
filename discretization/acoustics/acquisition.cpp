#include "discretization/acoustics/acquisition.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "discretization/acoustics/composition.hpp"
#include "discretization/acoustics/input.hpp"
#include "discretization/acoustics/spectrum.hpp"

namespace heptad::acoustics {
namespace {

using namespace input;

using Tables = std::map<std::string, std::map<int, std::shared_ptr<const Samples>>>;

// Each file is read once, however many sources use it.
Tables read_tables(std::span<const Value> sources, const DataSource& data) {
  std::map<std::string, std::map<int, const SourceLocation*>> wanted;
  for (const Value& source : sources) {
    if (const Value* table = source.find("table"))
      wanted[(*table)["file"].text].try_emplace((*table)["column"].whole_number(), &table->location);
  }
  Tables tables;
  for (const auto& [file, locations] : wanted) {
    std::vector<int> columns;
    for (const auto& [column, location] : locations) columns.push_back(column);
    std::vector<Samples> samples = data.samples(file, columns, *locations.begin()->second);
    for (std::size_t n = 0; n < columns.size(); ++n)
      tables[file][columns[n]] = std::make_shared<Samples>(within_their_band(std::move(samples[n])));
  }
  return tables;
}

Wavelet read_wavelet(const Value& source, const Tables& tables) {
  if (const Value* ricker = source.find("ricker")) {
    const double frequency = (*ricker)["frequency"].number();
    const Value* const delay = ricker->find("delay");
    return Ricker{frequency, delay != nullptr ? delay->number() : 1.5 / frequency};
  }
  if (const Value* table = source.find("table"))
    return Table{tables.at((*table)["file"].text).at((*table)["column"].whole_number()),
                 (*table)["delay"].number()};
  const Value& formula = source["formula"];
  if (formula.formula.varies_in_space()) {
    formula.location.refuse(
        "the formula uses x, y or z; expected one of t alone, or no `at` for a source per volume");
  }
  return formula.formula;
}

// Losing this share of a wavelet's energy changes a trace by about 1 % of its root mean square.
void require_whole_wavelet(const Value& source, const Wavelet& wavelet) {
  constexpr double negligible = 1e-4;
  const double share = share_before_start(wavelet);
  if (share <= negligible) return;
  const auto* const table = std::get_if<Table>(&wavelet);
  source[table != nullptr ? "table" : "ricker"].location.refuse(fmt::format(
      "{:.3g} % of the wavelet's energy lies before t = 0, where the run starts, and would be lost; give it "
      "`delay: {:g}`",
      100 * share,
      table != nullptr ? -table->samples->times.front() : 1.5 / std::get<Ricker>(wavelet).frequency));
}

void read_source(const Value& source, const Tables& tables, Problem& problem) {
  const double amplitude = source["amplitude"].number();
  if (const Value* at = source.find("at")) {
    problem.point_sources.push_back({read_point(*at, problem.grid), read_wavelet(source, tables), amplitude});
    require_whole_wavelet(source, problem.point_sources.back().wavelet);
  } else if (const Value* formula = source.find("formula")) {
    problem.volume_sources.push_back({formula->formula, amplitude});
  } else {
    SourceLocation{source.location.place, path_to(source.location.key, "at")}.refuse(
        "the key is missing; expected a point");
  }
}

std::optional<int> free_side_under(const Point& point, const Problem& problem) {
  for (int side = 0; side < side_count; ++side) {
    const Axis& axis = problem.grid.axes[axis_of(side)];
    const double distance = point[axis_of(side)] - problem.grid.plane_of(side);
    if (problem.sides[side].kind == SideKind::free && std::fabs(distance) <= 1e-9 * axis.length())
      return side;
  }
  return std::nullopt;
}

std::string fault_on_free_side(const Problem& problem, int side, const char* effect) {
  return fmt::format("lies on the {} side {}, where the {} is 0, so it {} nothing; move it into the medium",
                     problem.shows_compliance ? "conducting" : "free", problem.grid.side_name(side),
                     problem.names[0], effect);
}

// Reads the points of a line or of a file. Offsets may lie anywhere.
std::vector<Point> read_points(const Value& entry, Grid grid, const DataSource& data, bool are_offsets) {
  for (Axis& axis : grid.axes) {
    if (are_offsets) axis.faces = {-1e100, 1e100};
  }
  std::vector<Point> points;
  if (const Value* file = entry.find("file")) {
    points = data.points(file->text, grid, max_points, entry.location);
  } else {
    const int count = entry["count"].whole_number();
    points =
        evenly_spaced(read_point(entry["from"], grid), read_point(entry["to"], grid), std::max(count, 2));
    points.resize(count);
  }
  for (Point& point : points) {
    for (int a = 0; a < 3; ++a) point[a] = are_offsets && !grid.axes[a].given ? 0 : point[a];
  }
  return points;
}

void read_shots(const Value& root, const DataSource& data, const Communicator& comm, Problem& problem) {
  const Value& shots = root["shots"];
  require_at_most_one(shots, {"count", "file"});
  if (shots.find("count") == nullptr && shots.find("file") == nullptr)
    shots.location.refuse("nothing says where the shots are; expected `from`, `to` and `count`, or `file`");
  if (!root["sources"].items.empty())
    shots.location.refuse(
        "the case has `sources` too; expected shots, which fire in turn, or sources, which fire together");
  if (problem.has_initial_rate() || problem.has_initial_pressure())
    root["initial"].location.refuse("each shot of a survey starts at rest; leave this key out");
  problem.shots = read_points(shots, problem.grid, data, false);
  problem.point_sources.push_back({problem.shots.front(),
                                   read_wavelet(shots, read_tables(std::span(&shots, 1), data)),
                                   shots["amplitude"].number()});
  require_whole_wavelet(shots, problem.point_sources.back().wavelet);
  check_places(problem.shots, std::vector(problem.shots.size(), shots.location), problem.shots.size(), comm,
               problem);
}

// The usual intervals are 1, 2 and 4 times a power of ten. This one gives ten samples or more to a period.
double usual_interval(double frequency, double end) {
  const double most = std::min(frequency > 0 ? 0.1 / frequency : end / 100, 0.03);
  const double decade = std::pow(10, std::floor(std::log10(most)));
  return decade * std::exp2(std::min(std::floor(std::log2(most / decade) + 1e-9), 2.0));
}

// SEG-Y counts microseconds and samples in 16 bits.
void require_segy_sampling(const SourceLocation& location, double every, double end) {
  constexpr double most = 32767;
  const double microseconds = every * 1e6;
  if (std::fabs(microseconds - std::round(microseconds)) > 1e-6 || microseconds < 0.5 ||
      microseconds > most) {
    location.refuse(
        fmt::format("the samples are {:g} s apart, but SEG-Y needs 1 to {} whole microseconds; give such an "
                    "`every`, or write hdf5",
                    every, most));
  }
  if (end / every >= most) {
    location.refuse(fmt::format(
        "a trace has {:.0f} samples, but SEG-Y holds at most {}; give a longer `every`, or write hdf5",
        std::floor(end / every) + 1, most));
  }
}

std::optional<double> read_sampling(const Value& root, const Value& entry, const Spectrum& spectrum,
                                    Problem& problem) {
  const bool is_segy = std::ranges::count(root["output"]["gathers"].items, "segy", &Value::text) > 0;
  const Value* const given = entry.find("every");
  if (given == nullptr && !is_segy) return std::nullopt;
  const double every = given != nullptr ? given->number() : usual_interval(spectrum.frequency, problem.end);
  const SourceLocation& location = given != nullptr ? given->location : entry.location;
  if (is_segy) require_segy_sampling(location, every, problem.end);
  if (problem.end / every > 1e8)
    location.refuse("this makes over 1e8 samples in a trace; expected a longer interval");
  if (const double highest = spectrum.quantile(0.95); highest * every > std::numbers::pi) {
    problem.warnings.push_back(location.describe(fmt::format(
        "each sample is right, but they are too far apart to hold the sources' band, which needs {:.2g}",
        std::numbers::pi / highest)));
  }
  return every;
}

void check_receivers(const Value& entry, const Gather& gather, Problem& problem) {
  const std::vector<Point> sources =
      problem.shots.empty() ? std::vector{gather.source.value_or(Point{})} : problem.shots;
  std::size_t short_gathers = 0;
  for (std::size_t n = 0; n < (gather.is_relative ? sources.size() : 1); ++n) {
    const std::vector<Point> placed = gather.of_shot(sources[n], problem.grid).receivers;
    if (placed.empty()) {
      entry.location.refuse(fmt::format(
          "all receivers lie outside the grid for the shot at {}; the coordinates are offsets from the shot",
          problem.grid.describe(sources[n])));
    }
    short_gathers += placed.size() < gather.receivers.size() ? 1 : 0;
    const auto side = free_side_under(placed.front(), problem);
    if (n == 0 && side && side == free_side_under(placed.back(), problem))
      problem.warnings.push_back(
          entry.location.describe("the line " + fault_on_free_side(problem, *side, "records")));
  }
  if (short_gathers > 0) {
    problem.warnings.push_back(entry.location.describe(fmt::format(
        "receivers that lie outside the grid are left out of {}", count_text(short_gathers, "gather"))));
  }
}

// Keeps the points that lie farthest along each axis and each diagonal.
std::vector<Point> outermost(const std::vector<Point>& points) {
  std::vector<Point> kept;
  visit_cells(points.empty() ? Box{} : box_of(3, 3, 3), [&](Index c) {
    const Point direction{c.i - 1.0, c.j - 1.0, c.k - 1.0};
    kept.push_back(std::ranges::max(points, {}, [&](const Point& point) { return dot(point, direction); }));
  });
  return kept;
}

}  // namespace

void check_places(const std::vector<Point>& points, const std::vector<SourceLocation>& locations,
                  std::size_t sources, const Communicator& comm, Problem& problem) {
  const std::vector<LocalMedium> local =
      problem.has_obstacles() ? medium_at(problem, points, comm) : std::vector<LocalMedium>();
  const char* const subject = problem.shots.empty() ? "source" : "shot";
  std::vector<std::string> silent;
  for (std::size_t n = 0; n < points.size(); ++n) {
    if (!local.empty() && local[n].speed == 0) {
      locations[n].refuse(fmt::format("the {} at {} lies within an obstacle; move it into the medium",
                                      subject, problem.grid.describe(points[n])));
    }
    if (const auto side = free_side_under(points[n], problem))
      silent.push_back(locations[n].describe(
          fmt::format("the {} {}", subject, fault_on_free_side(problem, *side, "radiates"))));
  }
  if (silent.empty()) return;
  if (!problem.shots.empty() || silent.size() == sources) throw InputError(silent.front());
  problem.warnings.push_back(silent.front());
}

void read_sources(const Value& root, const DataSource& data, const Communicator& comm, Problem& problem) {
  if (root.find("shots") != nullptr) return read_shots(root, data, comm, problem);
  const Tables tables = read_tables(root["sources"].items, data);
  std::vector<Point> points;
  std::vector<SourceLocation> locations;
  for (const Value& entry : root["sources"].items) {
    read_source(entry, tables, problem);
    if (entry.find("at") == nullptr) continue;
    points.push_back(problem.point_sources.back().at);
    locations.push_back(entry["at"].location);
  }
  check_places(points, locations, root["sources"].items.size(), comm, problem);
}

std::vector<Gather> read_receivers(const Value& root, const DataSource& data, Problem& problem) {
  if (root["receivers"].items.empty()) return {};
  const Spectrum spectrum = spectrum_of_sources(problem);
  std::vector<Gather> gathers;
  for (const Value& entry : root["receivers"].items) {
    Gather gather{.receivers = read_points(entry, problem.grid, data, entry["relative"].flag()),
                  .every = read_sampling(root, entry, spectrum, problem),
                  .is_relative = entry["relative"].flag(),
                  .depth = depth_of(root, problem.grid)};
    if (problem.point_sources.size() == 1) gather.source = problem.point_sources.front().at;
    if (gather.is_relative && !gather.source)
      entry["relative"].location.refuse(
          "the receivers have no shot to move with; expected `shots`, or one point source");
    check_receivers(entry, gather, problem);
    gathers.push_back(gather.is_relative && problem.shots.empty()
                          ? gather.of_shot(gather.source.value(), problem.grid)
                          : gather);
  }
  return gathers;
}

std::vector<Ray> longest_rays(const Problem& problem, const std::vector<ResultRequest>& results,
                              const std::vector<Gather>& gathers) {
  std::vector<Ray> rays;
  for (const Point& source : outermost(problem.source_points())) {
    std::vector<Point> ends;
    for (const ResultRequest& result : results) std::ranges::copy(result.points, std::back_inserter(ends));
    for (const Gather& gather : gathers)
      std::ranges::copy(gather.of_shot(source, problem.grid).receivers, std::back_inserter(ends));
    for (const Point& end : outermost(ends)) rays.push_back({source, end});
  }
  if (rays.empty()) return {};
  std::vector longest{
      std::ranges::max(rays, {}, [](const Ray& ray) { return length_of(ray.to - ray.from); })};
  for (const int a : given_axes(problem.grid)) {
    // The error of the highest order falls with this power of the direction's cosine.
    longest.push_back(std::ranges::max(rays, {}, [&](const Ray& ray) {
      const double length = length_of(ray.to - ray.from);
      return length > 0 ? length * std::pow((ray.to[a] - ray.from[a]) / length, highest_order + 2) : 0;
    }));
  }
  return longest;
}

}  // namespace heptad::acoustics
