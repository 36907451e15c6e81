#include "discretization/models/option/implied.hpp"

#include <cmath>
#include <numbers>
#include <numeric>

#include "discretization/models/option/deterministic.hpp"
#include "discretization/models/option/validation.hpp"

namespace heptad::option {
namespace {

// The error allowed in a volatility, from the price's error and again from the search.
constexpr double accuracy = 4e-5;

// Where the price hardly depends on the volatility, it is still found only to this share of the spot.
constexpr double least_tolerance = 1e-7;

constexpr int most_trials = 40;

double normal_cdf(double x) { return std::erfc(-x / std::numbers::sqrt2) / 2; }

}  // namespace

bool has_implied_volatility(const Problem& problem) {
  const Market& market = problem.market;
  return problem.contract.kind <= PayoffKind::put && !problem.contract.barrier && !market.heston &&
         !market.has_jumps();
}

VolatilitySearch::VolatilitySearch(const Problem& problem) : problem_(problem), bracket_{0, max_volatility} {
  const Asset& asset = problem.market.assets[0];
  const Contract& contract = problem.contract;
  const double maturity = contract.maturity;
  const Rates rates = mean_rates(problem.market, {0, maturity});
  discount_ = std::exp(-rates.interest * maturity);
  const double growth = std::exp(rates.drift[0] * maturity);
  forward_ = asset.spot * growth;
  for (const auto [time, amount] : asset.dividends) {
    if (time <= maturity)
      forward_ -=
          amount * std::exp(mean_rates(problem.market, {time, maturity}).drift[0] * (maturity - time));
  }
  forward_ = std::max(forward_, 1e-3 * asset.spot);

  const bool is_call = contract.kind == PayoffKind::call;
  const double at_maturity = discount_ * (is_call ? asset.spot * growth : *contract.strike);
  const double today = is_call ? asset.spot : *contract.strike;
  const bool is_european = contract.exercise == Exercise::european;
  bounds_ = {DeterministicPath(problem, is_european ? 1 : 64).value(problem.market.today()),
             is_european ? at_maturity : std::max(at_maturity, today)};
  if (maturity == 0) bounds_.to = bounds_.from;

  if (*problem.quote <= bounds_.from + least_tolerance * asset.spot) {
    status_ = QuoteStatus::below_lower_bound;
  } else if (*problem.quote >= bounds_.to) {
    status_ = QuoteStatus::above_upper_bound;
  } else {
    target_ = black_volatility(*problem.quote);
    volatility_ = std::clamp(target_, 1e-3, max_volatility);
  }
}

double VolatilitySearch::volatility() const {
  return status_ == QuoteStatus::ok || status_ == QuoteStatus::searching
             ? volatility_
             : std::numeric_limits<double>::quiet_NaN();
}

double VolatilitySearch::black_price(double volatility) const {
  const double strike = *problem_.contract.strike;
  const double side = problem_.contract.kind == PayoffKind::call ? 1 : -1;
  const double spread = volatility * std::sqrt(problem_.contract.maturity);
  const double d = std::log(forward_ / strike) / spread + spread / 2;
  return side * discount_ * (forward_ * normal_cdf(side * d) - strike * normal_cdf(side * (d - spread)));
}

double VolatilitySearch::black_volatility(double price) const {
  Interval bracket{0, 4 * max_volatility};
  for (int n = 0; n < 36; ++n) {
    const double middle = std::midpoint(bracket.from, bracket.to);
    (black_price(middle) < price ? bracket.from : bracket.to) = middle;
  }
  return bracket.to;
}

double VolatilitySearch::price_tolerance() const {
  const double change =
      black_price(target_ + accuracy * std::clamp(slope_, 0.02, 1.0)) - black_price(target_);
  return std::min(problem_.tolerance, std::max(change, least_tolerance * problem_.market.assets[0].spot));
}

// The first trial is far off in any case, unless Black's formula is exact.
Problem VolatilitySearch::trial() const {
  Problem trial = problem_;
  trial.market.assets[0].volatility = volatility_;
  if (last_) trial.tolerance = price_tolerance();
  trial.vega_and_rho = false;
  trial.price_only = true;
  trial.quote.reset();
  return trial;
}

void VolatilitySearch::take(double price) {
  const double miss = price - *problem_.quote;
  const double tolerance = price_tolerance();
  const double price_error = last_ ? tolerance : problem_.tolerance;
  if (!std::isfinite(price) || ++trials_ == most_trials) {
    status_ = QuoteStatus::not_converged;
    return;
  }
  if (miss < -price_error && volatility_ == max_volatility) {
    status_ = QuoteStatus::above_upper_bound;
    return;
  }

  // A price within its own error of the quote tells neither the side of the root nor the slope.
  const Trial trial{volatility_, black_volatility(price) - target_};
  if (last_ || std::abs(miss) > price_error) (miss < 0 ? bracket_.from : bracket_.to) = volatility_;
  const bool is_flat = price <= bounds_.from + price_error && miss < -price_error;
  if (last_ && std::abs(trial.volatility - last_->volatility) > 10 * accuracy) {
    const double slope = (trial.excess - last_->excess) / (trial.volatility - last_->volatility);
    if (slope > 0) slope_ = slope;
  }
  const double next = std::min(volatility_ - trial.excess / slope_, max_volatility);
  const bool is_inside = next >= bracket_.from && next <= bracket_.to && !is_flat;
  const bool is_accurate = price_error <= 2 * price_tolerance();
  const bool has_arrived = std::abs(miss) <= tolerance || bracket_.to - bracket_.from < accuracy;
  if (is_accurate && has_arrived) {
    status_ = QuoteStatus::ok;
    if (is_inside && std::abs(next - volatility_) < 10 * accuracy) volatility_ = next;
    return;
  }
  // Where the option is exercised at once, its price is flat, and the secant method would creep.
  const bool bisects = !is_inside || (trials_ > 6 && trials_ % 2 == 1);
  volatility_ = bisects ? std::min(std::midpoint(bracket_.from, bracket_.to), 2 * volatility_ + 0.05) : next;
  last_ = trial;
}

}  // namespace heptad::option
