#include "discretization/models/option/job.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "discretization/models/option/deterministic.hpp"
#include "discretization/models/option/domain_bounds.hpp"
#include "discretization/models/option/operator.hpp"

namespace heptad::option {
namespace {

// Shifted solves keep the mesh and the steps, so only rounding limits how small a shift may be. A shift moves
// a log price by at most a small share of its spread.
constexpr double largest_shift = 1e-6;
constexpr double share_of_spread = 1e-3;
constexpr double rough_shift = 1e-3;  // where the price is not a smooth function of the market

// The share of the tolerance that is set aside for the ends of the mesh, which refining does not move.
constexpr double truncation = 0.02;

// The relative rounding error of the price, per squared count of nodes along an axis.
constexpr double rounding = 2e-17;

// Upwinding is decided as at this resolution, so that every level has the same scheme.
constexpr int upwinding_resolution = 9;

// A kink that the drift carries across the mesh, and diffusion hardly widens, converges at a lower order.
bool carries_sharp_kink(const Problem& problem) {
  for (int a = 0; a < problem.market.asset_count(); ++a) {
    const Spread spread = spread_of(problem, a);
    if (std::abs(spread.drift) > 10 * spread.diffusion) return true;
  }
  return false;
}

bool is_erratic(const Leg& leg) {
  const Contract& contract = leg.problem.contract;
  return carries_sharp_kink(leg.problem) || contract.exercise != Exercise::european ||
         varies_in_time(leg.problem.market) || leg.problem.market.has_local_volatility() ||
         (contract.barrier && leg.problem.market.has_jumps()) ||
         (contract.payoff.may_jump() && (contract.barrier || contract.kind == PayoffKind::formula));
}

Count total(const std::vector<Count>& counts) { return std::reduce(counts.begin(), counts.end()); }

}  // namespace

Limits Limits::of(Backend backend) {
  return backend == Backend::cuda ? Limits{1 << 26, 1 << 19, 4e10} : Limits{1 << 24, 1 << 19, 2e9};
}

Job::Job(const Problem& problem, Limits limits, bool keep_surfaces)
    : problem_(problem),
      limits_(limits),
      keeps_surfaces_(keep_surfaces),
      legs_(decompose(problem)),
      refinement_(std::ranges::any_of(legs_, is_erratic)),
      quote_{.greeks = {}, .note = barrier_note(problem)} {
  if (legs_.empty()) {
    quote_.greeks[Greeks::price] = problem.contract.barrier->rebate;
    stage_ = Stage::done;
  } else if (is_deterministic(problem)) {
    quote_.greeks = deterministic_greeks(problem);
    stage_ = Stage::done;
    refuse_if_meaningless();
  } else if (!problem.steps) {
    for (const Leg& leg : legs_) meshes_.emplace_back(leg.problem);
    if (!may_refine_to(Refinement::least_levels - 1)) conclude(std::numeric_limits<double>::infinity());
  }
}

std::vector<Task> Job::next_tasks() const {
  std::vector<Task> tasks;
  const auto add = [&](int level) {
    for (std::size_t leg = 0; leg < legs_.size(); ++leg) tasks.push_back(task_for(leg, level));
  };
  if (stage_ == Stage::refining) add(refinement_.levels());
  if (stage_ == Stage::shifting) std::ranges::for_each(levels_to_shift(), add);
  if (stage_ == Stage::closing_up) tasks.push_back(close_up_->task());
  if (stage_ == Stage::refining || stage_ == Stage::done) return tasks;

  // A close-up is solved without a shift too, while the levels have been already.
  std::vector<Task> shifted = stage_ == Stage::closing_up ? tasks : std::vector<Task>();
  for (const Sensitivity& sensitivity : sensitivities()) {
    for (const Task& task : tasks)
      set_rates(shifted.emplace_back(task).time_grid, task.problem->market, sensitivity.shift);
  }
  return shifted;
}

void Job::take(std::span<const Task> tasks, std::span<Solution> solutions) {
  if (stage_ == Stage::refining) return take_level(tasks, solutions);
  if (stage_ == Stage::shifting) return take_sensitivities(solutions);
  if (stage_ == Stage::closing_up) take_close_up(solutions);
}

Task Job::task_for(std::size_t leg, int level) const {
  const Problem& problem = legs_[leg].problem;
  Task task{.problem = &problem,
            .nodes = {},
            .time_grid = {},
            .keeps_surface = keeps_surfaces_ && stage_ == Stage::refining};
  if (problem.steps) {
    // There are two levels: half of the grid, for the estimate, and then all of it.
    task.nodes = given_nodes(problem, level == 0);
    task.time_grid = make_time_grid(problem, steps_in_total(problem, *problem.steps / (2 - level)));
    task.central_limit = central_limits(problem, task.nodes, 1);
  } else {
    const int resolution = resolution_at(level);
    task.nodes = meshes_[leg].nodes(resolution);
    task.time_grid = make_time_grid(problem, steps_at_resolution(problem, resolution));
    task.central_limit =
        central_limits(problem, task.nodes, static_cast<double>(resolution) / upwinding_resolution);
  }
  return task;
}

Greeks Job::sum_over_legs(std::span<const Solution> solutions) const {
  Greeks sum;
  for (std::size_t leg = 0; leg < legs_.size(); ++leg)
    sum.add(legs_[leg].weight, in_spots(legs_[leg], solutions[leg].greeks));
  return sum;
}

// Under Heston's model vega needs no shifted solve, since it is a slope along the variance.
std::vector<Job::Sensitivity> Job::sensitivities() const {
  if (!problem_.vega_and_rho) return {};
  const double maturity = problem_.contract.maturity;
  std::vector<Sensitivity> all;
  // A boundary near the strike times rate over yield moves fast with the rate, and a close-up would see that.
  const double largest = legs_[0].problem.has_rough_price() ? rough_shift : largest_shift;
  double of_rate = close_up_ ? largest / 50 : largest;
  for (int a = 0; a < problem_.market.asset_count(); ++a) {
    const double move = std::max(share_of_spread, 10 * largest) * spread_of(legs_[0].problem, a).total;
    of_rate = std::min(of_rate, move / maturity);
    if (problem_.market.heston) continue;
    all.push_back({Greeks::vega + a, {}, std::min(largest, move / std::sqrt(maturity))});
    all.back().shift.volatility[a] = all.back().size;
  }
  all.push_back({Greeks::rho, {.rate = of_rate}, of_rate});
  return all;
}

// With several axes the finest level is skipped, since it costs more than all others together.
std::vector<int> Job::levels_to_shift() const {
  if (problem_.steps) return {1};
  const int fine = refinement_.levels() - (problem_.market.axes() == 1 ? 1 : 2);
  return {fine - 1, fine};
}

void Job::take_level(std::span<const Task> tasks, std::span<Solution> solutions) {
  refinement_.add(sum_over_legs(solutions));
  boundary_ = solutions[0].boundary;
  quote_.nodes = box_of(tasks[0].nodes);
  // A damped step is taken in halves.
  const std::vector<Action>& actions = tasks[0].time_grid.actions;
  quote_.steps = std::ssize(actions) - (std::ranges::count(actions, true, &Action::damped) + 1) / 2;
  if (keeps_surfaces_) keep_surfaces(tasks, solutions);
  if (refinement_.levels() < 2) return;

  if (problem_.steps) {
    // A third of the change would be the error if the order were exactly 2.
    quote_.greeks = refinement_.solved(1);
    return conclude(std::abs(quote_.greeks[Greeks::price] - refinement_.solved(0)[Greeks::price]) / 2);
  }
  quote_.greeks = refinement_.best();
  // Beside the exercise boundary, extrapolation would turn the erratic error of a Greek into a wrong sign.
  if (problem_.contract.is_american_at(0) && boundary_.cells < Boundary::near)
    quote_.greeks.take_greeks(refinement_.solved(refinement_.levels() - 1));
  const double error = refinement_.error(Greeks::price) + least_error();
  if (!should_refine(error)) conclude(error);
}

void Job::keep_surfaces(std::span<const Task> tasks, std::span<Solution> solutions) {
  const int level = refinement_.levels() - 1;
  const double extrapolation = level == 0 || problem_.steps ? 0 : extrapolation_weight(level);
  std::vector<Surface> surfaces;
  surfaces.reserve(2 * legs_.size());
  for (std::size_t leg = 0; leg < legs_.size(); ++leg) {
    surfaces.push_back({legs_[leg].weight * (1 + extrapolation), in_spots(legs_[leg], tasks[leg].nodes),
                        std::move(solutions[leg].surface), legs_[leg].problem.contract.barrier});
  }
  for (std::size_t leg = 0; leg < legs_.size() && extrapolation > 0; ++leg) {
    surfaces.push_back(std::move(quote_.surfaces[leg]));
    surfaces.back().weight = -legs_[leg].weight * extrapolation;
  }
  quote_.surfaces = std::move(surfaces);
}

void Job::take_sensitivities(std::span<const Solution> solutions) {
  const std::vector<int> levels = levels_to_shift();
  for (const Sensitivity& sensitivity : sensitivities()) {
    for (const int level : levels) {
      Greeks& greeks = refinement_.solved(level);
      greeks[sensitivity.place] =
          (sum_over_legs(solutions)[Greeks::price] - greeks[Greeks::price]) / sensitivity.size;
      solutions = solutions.subspan(legs_.size());
    }
    const Greeks best =
        extrapolated(refinement_.solved(levels[0]), refinement_.solved(levels.back()), levels.back());
    quote_.greeks[sensitivity.place] = best[sensitivity.place];
  }
  check_greeks();
}

void Job::check_greeks() {
  const int fine = refinement_.levels() - 1;
  if (is_exercised() ||
      !has_erratic_greeks(legs_[0].problem, refinement_.solved(fine - 1), refinement_.solved(fine)))
    return finish();
  begin_close_up();
}

void Job::begin_close_up() {
  close_up_.emplace(legs_[0].problem, refinement_.levels() - 1);
  stage_ = Stage::closing_up;
}

// An option that may be exercised early has a single leg.
void Job::take_close_up(std::span<const Solution> solutions) {
  Solution solution = solutions[0];
  for (const Sensitivity& sensitivity : sensitivities()) {
    solutions = solutions.subspan(1);
    solution.greeks[sensitivity.place] =
        (solutions[0].greeks[Greeks::price] - solution.greeks[Greeks::price]) / sensitivity.size;
  }
  close_up_->add(solution.greeks);
  const bool is_well_inside = solution.boundary.is_exercised && solution.boundary.cells >= Boundary::near;
  if (!is_well_inside && !close_up_->is_done()) return;
  Greeks& greeks = quote_.greeks;
  double& price = greeks[Greeks::price];
  if (!quote_.failure) price = close_up_->better_price(price, greeks[Greeks::error_estimate]);
  greeks.take_greeks(solution.greeks);
  boundary_ = solution.boundary;
  finish();
}

bool Job::may_refine_to(int level, double share_of_work) const {
  const Count nodes = meshes_[0].box(resolution_at(level)).size();
  const Count steps = total(steps_at_resolution(legs_[0].problem, resolution_at(level)));
  return nodes <= limits_.nodes && steps <= limits_.steps &&
         static_cast<double>(nodes) * static_cast<double>(steps) <= share_of_work * limits_.work;
}

// The part of the error that refinement cannot reduce.
double Job::least_error() const {
  return truncation * problem_.tolerance +
         rounding * std::pow(quote_.nodes.extent(0), 2) * std::abs(quote_.greeks[Greeks::price]);
}

bool Job::should_refine(double error) const {
  const int next = refinement_.levels();
  if (next < Refinement::least_levels) return true;
  int levels_left = 0;
  while (may_refine_to(next + levels_left)) ++levels_left;
  if (levels_left == 0 || !std::isfinite(error)) return false;
  if (error > problem_.tolerance) {
    // At fourth order a level gains a factor of 5. An unreachable tolerance is not worth a long wait.
    const bool is_attainable =
        least_error() < problem_.tolerance && error < problem_.tolerance * std::pow(8, levels_left);
    return is_attainable || (may_refine_to(next, 0.005) && error > 2 * least_error());
  }

  // If that is cheap, refine until the tolerance also holds after the spots move by min(1 %, their spread).
  if (levels_left < 4 || problem_.price_only || legs_[0].problem.contract.exercise != Exercise::european)
    return false;
  for (int a = 0; a < problem_.market.asset_count(); ++a) {
    const double move = std::min(0.01, spread_of(legs_[0].problem, a).total) * problem_.market.assets[a].spot;
    if (move * refinement_.error(Greeks::delta + a) > problem_.tolerance) return true;
  }
  return false;
}

void Job::conclude(double error) {
  Greeks& greeks = quote_.greeks;
  greeks[Greeks::error_estimate] = error;
  stage_ = Stage::done;
  if (refinement_.levels() == 0) {
    greeks[Greeks::price] = std::numeric_limits<double>::quiet_NaN();
    quote_.failure = "the dates and jumps need more steps than this back end allows; use fewer of either";
    return;
  }
  refuse_if_meaningless();
  if (quote_.failure) return;
  if (error > problem_.tolerance && !problem_.steps) {
    quote_.failure = fmt::format(
        "the tolerance {} cannot be met within this back end's limits; the price is {:.10g}, with an "
        "estimated error of {:.2g}; ask for a larger tolerance{}",
        problem_.tolerance, greeks[Greeks::price], error,
        problem_.contract.kind == PayoffKind::formula ? ", or bound the payoff if it has a pole or grows fast"
                                                      : "");
  }

  if (problem_.price_only) {
    finish();
  } else if (is_beside_boundary(legs_[0].problem, boundary_)) {
    begin_close_up();
  } else if (problem_.vega_and_rho && !is_exercised()) {
    stage_ = Stage::shifting;
  } else {
    check_greeks();
  }
}

// A Bermudan date that falls today is not part of any solve, so it is tested here.
bool Job::is_exercised() const {
  const Contract& contract = legs_[0].problem.contract;
  const double payoff = contract.payoff(problem_.market.today());
  return boundary_.is_exercised ||
         (contract.has_date_at(0) && payoff != 0 && quote_.greeks[Greeks::price] <= payoff);
}

void Job::finish() {
  Greeks& greeks = quote_.greeks;
  const Contract& contract = legs_[0].problem.contract;
  const double payoff = contract.payoff(problem_.market.today());
  double& price = greeks[Greeks::price];
  if (is_exercised()) {
    price = payoff;
    greeks.take_greeks(payoff_greeks(problem_));
  }
  // A polynomial through the nodes, or an extrapolation, may dip below what the option is sure to be worth.
  if (contract.may_exercise_at(0)) price = std::max(price, payoff);
  if (contract.kind != PayoffKind::formula) price = std::max(price, 0.0);
  stage_ = Stage::done;
  refuse_if_meaningless();
}

void Job::refuse_if_meaningless() {
  Greeks& greeks = quote_.greeks;
  if (greeks.are_finite()) return;
  greeks[Greeks::price] = std::numeric_limits<double>::quiet_NaN();
  quote_.failure =
      "the price, its error or a Greek is not finite; the payoff or a formula of the market is undefined or "
      "too large far from the spot or from today; bound it there, as in min(payoff, cap)";
}

}  // namespace heptad::option
