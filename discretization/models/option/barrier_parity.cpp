#include "discretization/models/option/barrier_parity.hpp"

#include <fmt/format.h>

#include <cmath>
#include <limits>

#include "discretization/models/option/domain_bounds.hpp"
#include "discretization/models/option/rates.hpp"

namespace heptad::option {
namespace {

bool starts_beyond_barrier(const Problem& problem) {
  return problem.contract.barrier && problem.contract.barrier->is_hit_today(problem.market.assets[0].spot);
}

// With a grid from the user, fields may be asked for at any price.
Interval possible_prices(const Problem& problem) {
  return problem.steps ? Interval{0, std::numeric_limits<double>::max() / 4}
                       : bounds_along(problem, 0, most_log_tail);
}

// By Merton's argument: exercising a call gains the yield on the price and loses the interest on the strike,
// and a put the reverse. That may be a loss at every possible price in the money.
bool is_never_exercised_early(const Problem& problem) {
  const Asset& asset = problem.market.assets[0];
  const Contract& contract = problem.contract;
  if (contract.exercise == Exercise::european || contract.kind > PayoffKind::put ||
      !asset.dividends.empty() || !problem.market.rate.is_constant() || !asset.yield.is_constant()) {
    return false;
  }
  const double strike = *contract.strike;
  const double side = contract.kind == PayoffKind::call ? 1 : -1;
  const auto gains_at = [&](double price) {
    const double in_the_money = side > 0 ? std::max(price, strike) : std::min(price, strike);
    return side * (asset.yield() * in_the_money - problem.market.rate() * strike) > 0;
  };
  const Interval prices = possible_prices(problem);
  return !gains_at(prices.from) && !gains_at(prices.to);
}

Problem without_barrier(Problem problem) {
  Contract& contract = problem.contract;
  contract.barrier.reset();
  if (is_never_exercised_early(problem)) {
    contract.exercise = Exercise::european;
    contract.exercise_from = 0;
    contract.exercise_dates.clear();
  }
  return problem;
}

bool may_hit_barrier(const Problem& problem) {
  const std::optional<Barrier>& barrier = problem.contract.barrier;
  if (!barrier) return false;
  const Interval prices = possible_prices(problem);
  return barrier->is_hit_at(prices.from) || barrier->is_hit_at(prices.to);
}

void write_on_forward(Leg& leg, int a) {
  Market& market = leg.problem.market;
  const double maturity = leg.problem.contract.maturity;
  const auto growth_from = [&](double t) {
    return t < maturity ? std::exp(mean_rates(market, {t, maturity}).drift[a] * (maturity - t)) : 1;
  };
  leg.growth[a] = growth_from(0);
  leg.carry[a] = mean_rates(market, {0, 0}).drift[a];
  Asset& asset = market.assets[a];
  asset.spot *= leg.growth[a];
  for (Dividend& dividend : asset.dividends) dividend.amount *= growth_from(dividend.time);
  asset.yield = market.rate;
}

std::vector<double> peaks_of(const Problem& problem) {
  const Contract& contract = problem.contract;
  if (contract.exercise != Exercise::american || contract.kind != PayoffKind::formula ||
      problem.market.asset_count() > 1)
    return {};
  std::vector<double> kinks =
      kinks_of(contract.payoff, bounds_along(problem, 0, most_log_tail), problem.market.assets[0].spot);
  std::erase_if(kinks, [&](double kink) {
    const double payoff = contract.payoff({kink});
    return 2 * payoff <= contract.payoff({kink * (1 - 1e-6)}) + contract.payoff({kink * (1 + 1e-6)}) +
                             1e-10 * std::abs(payoff);
  });
  return kinks;
}

// Forward prices are not used with early exercise, a barrier, jumps, a local volatility or a grid from the
// user.
Leg leg_of(double weight, const Problem& problem) {
  Leg leg{weight, may_hit_barrier(problem) ? problem : without_barrier(problem)};
  leg.problem.peaks = peaks_of(leg.problem);
  const Contract& contract = leg.problem.contract;
  if (contract.exercise != Exercise::european || contract.barrier || problem.steps ||
      problem.market.has_jumps() || problem.market.has_local_volatility())
    return leg;
  for (int a = 0; a < problem.market.asset_count(); ++a) {
    const Spread spread = spread_of(problem, a);
    if (spread.carry.to - spread.carry.from > 3 * spread.diffusion) write_on_forward(leg, a);
  }
  return leg;
}

}  // namespace

Greeks in_spots(const Leg& leg, Greeks greeks) {
  const Market& market = leg.problem.market;
  for (int a = 0; a < market.asset_count(); ++a) {
    greeks[Greeks::theta] -= leg.carry[a] * market.assets[a].spot * greeks[Greeks::delta + a];
    greeks[Greeks::delta + a] *= leg.growth[a];
    greeks[Greeks::gamma + a] *= leg.growth[a] * leg.growth[a];
    for (int b = 0; b < a; ++b) greeks[Greeks::cross_gamma + pair_of(b, a)] *= leg.growth[a] * leg.growth[b];
  }
  return greeks;
}

Nodes in_spots(const Leg& leg, Nodes nodes) {
  for (int a = 0; a < max_assets; ++a) {
    for (double& node : nodes[a]) node /= leg.growth[a];
  }
  return nodes;
}

std::vector<Leg> decompose(const Problem& problem) {
  const std::optional<Barrier>& barrier = problem.contract.barrier;
  std::vector<Leg> legs;
  if (barrier && !barrier->knocks_in) {
    if (!starts_beyond_barrier(problem)) legs.push_back(leg_of(1, problem));
    return legs;
  }
  legs.push_back(leg_of(1, without_barrier(problem)));
  if (!barrier || starts_beyond_barrier(problem)) return legs;

  // Either the knock-in pays or the knock-out does, and the rebate comes with the second.
  Problem knock_out = problem;
  knock_out.contract.barrier = {false, barrier->lower, barrier->upper, 0, barrier->dates};
  legs.push_back(leg_of(-1, knock_out));
  knock_out.contract.payoff = 1;
  if (barrier->rebate != 0) legs.push_back(leg_of(barrier->rebate, knock_out));
  return legs;
}

std::optional<std::string> barrier_note(const Problem& problem) {
  if (!starts_beyond_barrier(problem)) return std::nullopt;
  const Barrier& barrier = *problem.contract.barrier;
  const double spot = problem.market.assets[0].spot;
  return fmt::format("the spot {} is at or beyond the barrier {}, so the option is {}", spot,
                     spot <= barrier.lower ? barrier.lower : barrier.upper,
                     barrier.knocks_in
                         ? "knocked in already, and priced without it"
                         : fmt::format("knocked out already, and worth its rebate of {}", barrier.rebate));
}

}  // namespace heptad::option
