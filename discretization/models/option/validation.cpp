#include "discretization/models/option/validation.hpp"

#include <fmt/format.h>

#include <cmath>

#include "discretization/models/option/domain_bounds.hpp"
#include "solvers/base/spelling.hpp"

namespace heptad::option {
namespace {

void require_within(const Formula& formula, double maturity, Interval range) {
  if (formula.varies_in_space())
    formula.location().refuse("this varies with x, y or z; expected a number, or a formula of the time t");
  const int samples = formula.varies_in_time() ? 1000 : 0;
  for (int n = 0; n <= samples; ++n) {
    const double t = maturity * n / std::max(samples, 1);
    const double value = formula({}, t);
    if (value >= range.from && value <= range.to) continue;
    formula.location().refuse(
        fmt::format("found {:.6g} at t = {:.6g}; expected a number from {} to {} until maturity", value, t,
                    range.from, range.to));
  }
}

// Far out, where the price hardly ever goes, a negative or undefined value counts as 0.
void require_sound_local_volatility(const Problem& problem, const Formula& volatility) {
  if (problem.market.asset_count() > 1 || volatility.axes() != 1)
    volatility.location().refuse(
        "a local volatility is accepted for a single asset, as a formula of its price x and the time t");
  constexpr int samples = 100;
  const auto require_at = [&](double price, Interval range) {
    for (int n = 0; n <= samples; ++n) {
      const double t = problem.contract.maturity * n / samples;
      const double value = volatility({price}, t);
      if (value >= range.from && value <= range.to) continue;
      volatility.location().refuse(
          fmt::format("found {:.6g} at x = {:.6g} and t = {:.6g}; expected a number from {:g} to {:g} there; "
                      "bound the formula, as in max(..., 0.01)",
                      value, price, t, range.from, range.to));
    }
  };
  require_at(problem.market.assets[0].spot, {1e-4, max_volatility});
  const Interval likely = bounds_along(problem, 0, 6);
  for (int n = 0; n <= samples; ++n)
    require_at(likely.from * std::pow(likely.to / likely.from, 1.0 * n / samples), {0, 1e6});
}

void require_sound_payoff(const Problem& problem) {
  const Formula& payoff = problem.contract.payoff;
  const int assets = problem.market.asset_count();
  for (const Instruction& instruction : payoff.code()) {
    const int variable = static_cast<int>(instruction.operation) - static_cast<int>(Operation::x);
    if (variable < assets || instruction.operation > Operation::t) continue;
    payoff.location().refuse(fmt::format(
        "the formula uses {}; a payoff may use only the assets' prices, here {}", "xyzt"[variable],
        listing(Words(axis_names.begin(), axis_names.begin() + assets), "and")));
  }
  if (!std::isfinite(payoff(problem.market.today())))
    payoff.location().refuse("the formula is not finite at the spot");
}

// A price cannot go past a barrier that knocks out, nor far from a deterministic path.
bool may_go_far(const Problem& problem, int asset, int side) {
  const std::optional<Barrier>& barrier = problem.contract.barrier;
  if (asset == 0 && barrier && !barrier->knocks_in &&
      std::isfinite(side > 0 ? barrier->upper : barrier->lower) &&
      (barrier->dates.empty() || barrier->has_date_at(problem.contract.maturity)))
    return false;
  return problem.contract.maturity > 0 &&
         (spread_of(problem, asset).diffusion > 0 || problem.market.has_jumps());
}

void require_expectation(const Problem& problem) {
  if (problem.contract.kind != PayoffKind::formula) return;
  const Box ways = heptad::box_of(3, 3, 3);
  for (int n = 0; n < ways.size(); ++n) {
    Index way;
    std::vector<std::string> moves;
    for (int a = 0; a < problem.market.asset_count(); ++a) {
      const int side = std::array{0, 1, -1}[ways.cell(n)[a]];
      if (side == 0 || !may_go_far(problem, a, side)) continue;
      way = way.with(a, side);
      moves.push_back(fmt::format("{} {}", axis_names[a], side > 0 ? "rises" : "falls"));
    }
    if (moves.empty() || !outgrows_tails(problem, way)) continue;
    problem.contract.payoff.location().refuse(
        fmt::format("the formula grows so fast as {} that it has no expected value in this market; expected "
                    "a payoff that grows more slowly, or one with a cap, as in min(payoff, 1000)",
                    fmt::join(moves, " and ")));
  }
}

}  // namespace

void require_possible_correlations(const Market& market, const SourceLocation& location) {
  const auto [r12, r13, r23] = market.correlation;
  if (1 + 2 * r12 * r13 * r23 - r12 * r12 - r13 * r13 - r23 * r23 > -1e-12) return;
  const double half_width = std::sqrt((1 - r12 * r12) * (1 - r13 * r13));
  location.refuse(
      fmt::format("the correlation matrix is not positive semi-definite: with {} between assets 1 and 2, and "
                  "{} between 1 and 3, that between 2 and 3 must be from {:.4g} to {:.4g}, and is {}",
                  r12, r13, r12 * r13 - half_width, r12 * r13 + half_width, r23));
}

void require_stable_theta(const Problem& problem, const SourceLocation& location) {
  const int axes = problem.market.axes();
  const auto [scheme, theta] = problem.stepping.splitting(axes);
  // The limit is rounded down, so that 0.3333 is accepted for a third.
  const double least = std::floor(least_theta(scheme, axes) * 1e4) / 1e4;
  if (theta >= least) return;
  location.refuse(fmt::format("{} is unstable at {} on {} ax{}s; expected a number from {} to 1",
                              scheme_names[static_cast<std::size_t>(scheme)], theta, axes,
                              axes == 1 ? 'i' : 'e', least));
}

void require_sound_formulas(const Problem& problem) {
  const double maturity = problem.contract.maturity;
  require_within(problem.market.rate, maturity, {-max_rate, max_rate});
  for (const Asset& asset : problem.market.assets) {
    if (asset.volatility.varies_in_space()) {
      require_sound_local_volatility(problem, asset.volatility);
    } else {
      require_within(asset.volatility, maturity, {0, max_volatility});
    }
    require_within(asset.yield, maturity, {-max_rate, max_rate});
  }
  require_sound_payoff(problem);
  require_expectation(problem);
}

void require_supported_barrier(const Contract& contract, const SourceLocation& location) {
  if (contract.barrier && contract.barrier->knocks_in && contract.exercise != Exercise::european)
    location.refuse("a barrier that knocks in is accepted only with european exercise");
}

}  // namespace heptad::option
