#include "discretization/models/option/refinement.hpp"

#include <cmath>
#include <numeric>
#include <utility>

#include "discretization/models/option/domain_bounds.hpp"
#include "discretization/models/option/operator.hpp"

namespace heptad::option {
namespace {

// These numbers and the shares given to `agree` kept the Greeks within 2 % at some thousand random spots.
struct Effort {
  double zoom;
  double first_work;  // nodes times steps of the first level, unless the price has needed more
  double most_work;
};

// Problems of several axes have few nodes to spare, and get a single level.
Effort effort_for(const Problem& problem) {
  return problem.market.axes() == 1 ? Effort{0.005, 3e5, 5e6} : Effort{0.03, 7e5, 0};
}

// Tells whether the Greeks agree to this share of their sizes, whose floors scale with the tolerance.
bool agree(const Problem& problem, const Greeks& coarse, const Greeks& fine, double share) {
  const auto holds = [&](int place, double tolerances) {
    return std::abs(fine[place] - coarse[place]) <=
           share * std::max(std::abs(fine[place]), tolerances * problem.tolerance);
  };
  const double spot = problem.market.assets[0].spot;
  return holds(Greeks::gamma, 1e5 / (spot * spot)) && holds(Greeks::theta, 500) &&
         holds(Greeks::vega, 2500) && holds(Greeks::rho, 2500);
}

}  // namespace

int resolution_at(int level) {
  return level == 0 ? least_resolution : (3 * resolution_at(level - 1) + 1) / 2;
}

double extrapolation_weight(int fine_level) {
  const double ratio = static_cast<double>(resolution_at(fine_level)) / resolution_at(fine_level - 1);
  return 1 / (ratio * ratio - 1);
}

Greeks extrapolated(const Greeks& coarse, const Greeks& fine, int fine_level) {
  Greeks result = fine;
  result.add(extrapolation_weight(fine_level), fine);
  result.add(-extrapolation_weight(fine_level), coarse);
  return result;
}

Greeks Refinement::best() const { return extrapolated(solved_[levels() - 2], solved_.back(), levels() - 1); }

double Refinement::error(int place) const {
  if (levels() < least_levels) return std::numeric_limits<double>::infinity();
  const auto plain = [&](int back) { return solved_[levels() - 1 - back][place]; };
  const auto result = [&](int back) {
    return plain(back) + extrapolation_weight(levels() - 1 - back) * (plain(back) - plain(back + 1));
  };
  const double last_change = std::abs(result(0) - result(1));
  const double change_before = std::abs(result(1) - result(2));
  const double correction = std::abs(result(0) - plain(0));
  if (!std::isfinite(last_change + change_before)) return std::numeric_limits<double>::infinity();

  // Two results may agree by chance, so their difference alone will not do. The true error exceeded this
  // estimate for under 2 % of 270 random options, at tolerances from 1e-2 to 1e-5.
  if (!erratic_) return std::max({1.5 * last_change, 0.2 * change_before, 0.03 * correction});

  // Changes that fall more slowly than at second order add up to more than the correction.
  const double fall = (plain(1) - plain(2)) / (plain(0) - plain(1));
  const double rest = fall > 0 ? std::abs(plain(0) - plain(1)) / (std::max(fall, 1.3) - 1) : 0;
  return std::max({2 * last_change, 0.45 * change_before, 0.3 * correction, 1.5 * (rest - correction)});
}

bool is_beside_boundary(const Problem& problem, const Boundary& boundary) {
  // Before exercise is allowed, diffusion smooths the boundary's errors away, unless exercise starts soon.
  const Contract& contract = problem.contract;
  if (problem.steps || problem.has_rough_price() || !contract.is_american_at(contract.maturity / 10))
    return false;
  // On several axes a close-up takes the place of the solves for vega and rho, and costs about as much.
  const bool one_axis = problem.market.axes() == 1;
  if (!one_axis && !problem.vega_and_rho) return false;
  if (boundary.is_exercised) return boundary.cells <= 3;
  // A boundary that sweeps over the cells averages its errors away. Against a strong drift it stands still.
  const Spread spread = spread_of(problem, 0);
  const bool stands_still = one_axis && std::abs(spread.drift) > spread.diffusion;
  return boundary.cells < (stands_still ? Boundary::far : Boundary::near);
}

bool has_erratic_greeks(const Problem& problem, const Greeks& coarse, const Greeks& fine) {
  return problem.market.axes() == 1 && !problem.steps && problem.contract.exercise != Exercise::european &&
         !agree(problem, coarse, fine, 0.012);
}

CloseUp::CloseUp(const Problem& problem, int price_level)
    : problem_(problem), mesh_(problem, effort_for(problem).zoom), level_(price_level - 1) {
  while (work_at(level_ + 1) <= effort_for(problem).first_work) ++level_;
}

Task CloseUp::task() const {
  const int resolution = resolution_at(level_);
  const std::vector<Count> steps = steps_at_resolution(problem_, resolution, true);
  Task task{.problem = &problem_,
            .nodes = mesh_.nodes(resolution),
            .time_grid = make_time_grid(problem_, steps, effort_for(problem_).zoom)};
  task.central_limit = central_limits(problem_, task.nodes, 1);
  return task;
}

void CloseUp::add(const Greeks& greeks) {
  coarse_ = std::exchange(fine_, greeks);
  ++level_;
}

bool CloseUp::is_done() const {
  return work_at(level_) > effort_for(problem_).most_work ||
         (coarse_ && agree(problem_, *coarse_, *fine_, 0.006));
}

double CloseUp::better_price(double price, double error) const {
  if (!coarse_) return price;
  const double own = extrapolated(*coarse_, *fine_, level_ - 1)[Greeks::price];
  return std::abs(own - (*fine_)[Greeks::price]) <= 2 * error ? own : price;
}

double CloseUp::work_at(int level) const {
  const std::vector<Count> steps = steps_at_resolution(problem_, resolution_at(level), true);
  return static_cast<double>(mesh_.box(resolution_at(level)).size() *
                             std::reduce(steps.begin(), steps.end()));
}

}  // namespace heptad::option
