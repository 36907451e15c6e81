#include "discretization/conduction/narrow_sources.hpp"

#include <fmt/format.h>

#include <bit>

namespace heptad::conduction {
namespace {

// A supply has risen once it exceeds the largest so far by this factor.
constexpr double rise_of_supply = 1.25;

// A result with more points than this is searched as one box.
constexpr std::size_t most_single_points = 32;

// The boxes in which a narrow source would change a result's points.
std::vector<Box> cells_beside_points(const Grid& grid, const ResultRequest& result) {
  std::vector<Box> boxes;
  for (const Point& point : result.points) {
    const Box cells = box_around(grid.cells_around(point).front(), 1, grid.box());
    if (boxes.empty() || result.points.size() <= most_single_points) boxes.push_back(cells);
    boxes.back() = hull_of(boxes.back(), cells);
  }
  return boxes;
}

// Whether a narrow peak changes the result. `boundary` is the peak's, or -1, and `range` is that of the
// cells' temperatures.
bool depends_on(Context& context, const State& state, const ResultRequest& result, const NarrowPeak& peak,
                int boundary, Interval range) {
  const Problem& problem = state.materials.problem();
  if (peak.passes_wrong_heat) return result.kind != ResultKind::area;
  const bool has_point_at_it = std::ranges::any_of(result.points, [&](const Point& point) {
    return peak.cells.contains(problem.grid.cells_around(point).front());
  });
  if (result.kind == ResultKind::probe) return has_point_at_it;
  if (result.kind == ResultKind::crossing)
    return has_point_at_it && (result.level - peak.temperature_beside) * peak.error > 0;

  const bool is_extreme = result.kind == (peak.error > 0 ? ResultKind::maximum : ResultKind::minimum);
  const bool is_mean =
      result.kind == ResultKind::mean || (result.kind == ResultKind::integral &&
                                          std::ranges::count(result.integrand.fields(), problem.number) > 0);
  if (!is_extreme && !is_mean) return false;
  if (result.boundary) return result.boundary == boundary && (is_extreme || peak.is_patch);
  if (!result.material) {
    const double furthest = peak.temperature + peak.error;
    return is_extreme && (furthest > range.to || furthest < range.from);
  }
  // The source makes the mean of a material that is as narrow as itself.
  const double share = share_of_material(context, state, peak.cells, label_of(*result.material));
  return share > 0 && (is_extreme || share < resolved_fill);
}

}  // namespace

void NarrowSources::follow_step(Context& context, const Forcing& forcing, Interval step) {
  if (loads_.empty()) return;
  time_ = step.to;
  double supply = state_.walls_now.supply.gross;
  for (const PeakLoad& load : loads_) supply += load.sources != nullptr ? load.sources->supply().gross : 0;
  if (supply > rise_of_supply * largest_supply_ || jumps_in(forcing.signals, step)) {
    largest_supply_ = std::max(largest_supply_, supply);
    steps_since_change_ = 0;
  }
  if (std::has_single_bit(static_cast<std::uint64_t>(++steps_since_change_))) return examine(context);
  if (std::exchange(is_narrow_now_, false) && !forcing.loads.empty())
    examine_among(context, state_.geometry.grid().box());
}

void NarrowSources::examine(Context& context) {
  if (loads_.empty()) return;
  const Problem& problem = state_.materials.problem();
  is_narrow_now_ = false;
  examine_among(context, problem.grid.box());
  for (const ResultRequest& result : problem.results) {
    for (const Box& cells : cells_beside_points(problem.grid, result)) examine_among(context, cells);
    if (result.material) {
      examine_among(context, problem.grid.box(), label_of(*result.material));
    } else if (!result.boundary &&
               (result.kind == ResultKind::maximum || result.kind == ResultKind::minimum)) {
      if (const std::optional<Index> c =
              extreme_cell(context, state_, result.kind == ResultKind::maximum ? 1 : -1))
        examine_among(context, box_around(*c, 1, problem.grid.box()));
    }
  }
}

void NarrowSources::examine_among(Context& context, const Box& cells, Label material) {
  const Problem& problem = state_.materials.problem();
  for (const PeakLoad& load : loads_) {
    const std::optional<NarrowPeak> peak = find_narrow_peak(context, state_, load, cells, material);
    if (!peak) continue;
    const Interval range = state_.temperature_range(context);
    range_ = hull_of(range_, hull_of(range, state_.walls_now.outside));
    const bool matters =
        problem.results.empty() || std::ranges::any_of(problem.results, [&](const ResultRequest& result) {
          return depends_on(context, state_, result, *peak, load.boundary, range);
        });
    // A source that moves may yet pass a probe.
    is_narrow_now_ = is_narrow_now_ || matters ||
                     std::ranges::count(problem.results, ResultKind::probe, &ResultRequest::kind) > 0;
    if (!matters || !(std::fabs(peak->error) > error_)) continue;
    error_ = std::fabs(peak->error);
    message_ = peak->location.describe(
        fmt::format("the {} near {} is too narrow for the cells, so the {} there may be off by up to about "
                    "{:.3g}{}; it needs {:.0f} times as many cells across it; refine or `stretch` the grid",
                    peak->is_patch ? "patch" : "source", problem.grid.describe(peak->place),
                    problem.is_species ? "concentration" : "temperature", error_,
                    problem.scheme ? fmt::format(" at t = {:g}", time_) : "", std::ceil(peak->refinement)));
  }
}

std::optional<std::string> NarrowSources::fault(Interval range) const {
  const bool is_large = error_ > 0 && error_ > tolerated_peak_error * hull_of(range, range_).length();
  return is_large ? std::optional(message_) : std::nullopt;
}

void NarrowSources::checkpoint(const Archive& archive) {
  if (!archive.holds("error")) {
    may_refuse_ = false;
    return;
  }
  archive.number("error", error_);
  archive.text("message", message_);
  archive.number("range.from", range_.from);
  archive.number("range.to", range_.to);
  archive.number("time", time_);
  archive.number("is_narrow_now", is_narrow_now_);
  archive.number("may_refuse", may_refuse_);
  archive.number("largest_supply", largest_supply_);
  archive.number("steps_since_change", steps_since_change_);
}

}  // namespace heptad::conduction
