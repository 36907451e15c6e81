#include "discretization/models/option/domain_bounds.hpp"

#include <cmath>
#include <numbers>

#include "discretization/models/option/rates.hpp"

namespace heptad::option {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

// Limits in log price: below the first, rounding swamps differences; above the second, squares overflow.
constexpr double least_spread = 1e-5;
constexpr double widest_bounds = 60;

// The distance in log price from a single asset's spot. Without a strike, only a kink at the spot is found.
double distance_to_kink(const Problem& problem) {
  const Contract& contract = problem.contract;
  const double spot = problem.market.assets[0].spot;
  if (contract.strike) return std::abs(std::log(*contract.strike / spot));
  const double below = contract.payoff({spot * (1 - least_spread)});
  const double above = contract.payoff({spot * (1 + least_spread)});
  const double bend = std::abs(above + below - 2 * contract.payoff({spot}));
  return bend > 0.01 * std::abs(above - below) + 1e-12 * std::abs(above) ? 0 : infinity;
}

// Near its kink an option is worth little, so rounding errors are small and its mesh may be narrower. Far
// from the kink, a call or put is linear, and a wider mesh keeps rounding out of its gamma.
double least_spread_of(const Problem& problem) {
  if (problem.market.asset_count() > 1) return least_spread;
  const bool bends_elsewhere = problem.contract.kind == PayoffKind::formula || problem.contract.barrier ||
                               !problem.market.assets[0].dividends.empty();
  return std::clamp(distance_to_kink(problem) / 8, least_width, (bends_elsewhere ? 1 : 20) * least_spread);
}

// The integral of exp(-kappa t) up to maturity.
double memory_of(const Heston& heston, double maturity) {
  return heston.kappa > 0 ? -std::expm1(-heston.kappa * maturity) / heston.kappa : maturity;
}

// K = A + B v0, where B' = (p^2 - p) / 2 - b B + xi^2 B^2 / 2 and A' = kappa theta B. B only grows, so
// kappa theta T B bounds A. It is infinite once the moment has exploded.
double heston_cumulant(const Heston& heston, double maturity, double p) {
  const double source = p * (p - 1);
  if (source <= 0) return 0;
  const double b = heston.kappa - heston.rho * heston.vol_of_var * p;
  const double discriminant = b * b - heston.vol_of_var * heston.vol_of_var * source;
  const double d = std::max(std::sqrt(std::abs(discriminant)), 1e-9);
  if (discriminant < 0 && d * maturity / 2 >= std::numbers::pi) return infinity;
  const double below = b + d / (discriminant < 0 ? std::tan(d * maturity / 2) : std::tanh(d * maturity / 2));
  return below > 0 ? source / below * (heston.v0 + heston.kappa * heston.theta * maturity) : infinity;
}

// K(p) for one asset, without the carry.
double cumulant(const Problem& problem, int asset, const Spread& spread, double p) {
  const double maturity = problem.contract.maturity;
  const Jumps& jumps = problem.market.jumps;
  double sum = p * (p - 1) * spread.diffusion * spread.diffusion / 2;
  if (problem.market.heston) sum = std::max(sum, heston_cumulant(*problem.market.heston, maturity, p));
  if (problem.market.has_jumps()) {
    const double exponent = p * jumps.log_mean[asset] + std::pow(p * jumps.log_sd[asset], 2) / 2;
    sum += maturity * (jumps.intensity * std::expm1(exponent) - p * jump_growth(jumps, asset));
  }
  return std::max(sum, 0.0);
}

// The ends of the mesh assume a linear value. This is the power of the price with which their error grows.
double power_of_error(const Problem& problem, int asset, int side) {
  const Contract& contract = problem.contract;
  if (contract.kind != PayoffKind::formula) return side < 0 ? 1.0 / problem.market.asset_count() : 0;
  const auto size_at = [&](double factor) {
    Point prices = problem.market.today();
    prices[asset] *= std::pow(factor, side);
    return std::abs(contract.payoff(prices));
  };
  const double growth = std::log10(size_at(1000) / size_at(100));
  return std::isfinite(growth) && growth > (side > 0 ? 1.05 : 0.2) ? side * growth : 0;
}

// Where the local volatility is higher than at the spot, the price covers a distance that much sooner.
double stretched_by_smile(const Problem& problem, int side, double lognormal) {
  constexpr int strides = 32;
  constexpr int times = 16;
  const Asset& asset = problem.market.assets[0];
  const auto variance_at = [&](double distance) {
    double sum = 0;
    for (int n = 0; n <= times; ++n)
      sum += std::pow(
          asset.volatility({asset.spot * std::exp(side * distance)}, problem.contract.maturity * n / times),
          2);
    return sum;
  };
  const double at_spot = variance_at(0);
  double distance = 0;
  for (int n = 0; n < strides && distance < widest_bounds; ++n)
    distance +=
        lognormal / strides * std::sqrt(std::fmax(variance_at(distance + lognormal / strides) / at_spot, 1));
  return distance;
}

// The distance in log price to the upper (1) or lower (-1) end of the mesh.
double distance(const Problem& problem, int asset, const Spread& spread, int side,
                double log_tail_probability) {
  const double power = side * power_of_error(problem, asset, side);
  double least = widest_bounds;
  double p = 16 / spread.total;
  for (int trial = 0; trial < 24 || p > 1; ++trial, p *= 0.7) {
    const double exponent = p + std::max(power, 0.0);
    least = std::min(least, (cumulant(problem, asset, spread, side * exponent) + log_tail_probability) /
                                (exponent - power));
  }
  const double lognormal = std::max(least, std::min(2 * spread.total, widest_bounds));
  if (!problem.market.has_local_volatility()) return lognormal;
  return std::min(stretched_by_smile(problem, side, lognormal), std::max(lognormal, log_tail_probability));
}

}  // namespace

Spread spread_of(const Problem& problem, int asset) {
  const Market& market = problem.market;
  const double maturity = problem.contract.maturity;
  const int parts = varies_in_time(market) ? 32 : 1;
  Spread spread{0, 0, {0, 0}, 0};
  double variance = 0;
  for (int n = 1; n <= parts; ++n) {
    const Rates rates = mean_rates(market, {maturity * (n - 1) / parts, maturity * n / parts});
    variance += rates.variance[asset] * maturity / parts;
    spread.drift += rates.drift[asset] * maturity / parts;
    const double carry = spread.drift + jump_growth(market.jumps, asset) * maturity * n / parts;
    spread.carry = {std::min(spread.carry.from, carry), std::max(spread.carry.to, carry)};
  }
  if (const std::optional<Heston>& heston = market.heston)
    variance = heston->theta * maturity + (heston->v0 - heston->theta) * memory_of(*heston, maturity);
  spread.diffusion = std::sqrt(std::max(variance, 0.0));
  const Jumps& jumps = market.jumps;
  const double jumped = market.has_jumps() ? std::sqrt(jumps.intensity * maturity) *
                                                 std::hypot(jumps.log_mean[asset], jumps.log_sd[asset])
                                           : 0;
  spread.total =
      std::max({std::hypot(spread.diffusion, jumped), std::abs(spread.drift) / 50, least_spread_of(problem)});
  return spread;
}

Interval bounds_along(const Problem& problem, int axis, double log_tail_probability) {
  const double maturity = problem.contract.maturity;
  if (const std::optional<Heston>& heston = problem.market.heston; heston && axis == 1) {
    // The variance is a scaled, non-central chi-square.
    const double tail = heston->vol_of_var * heston->vol_of_var * memory_of(*heston, maturity) / 2;
    const double usual = std::max({heston->v0, heston->theta, least_spread});
    return {0, std::pow(std::sqrt(usual) * 1.2 + std::sqrt(tail * log_tail_probability), 2)};
  }
  const Asset& asset = problem.market.assets[axis];
  const Spread spread = spread_of(problem, axis);
  const double lowest =
      asset.spot * std::exp(spread.carry.from - distance(problem, axis, spread, -1, log_tail_probability));
  double paid = 0;
  for (const Dividend& dividend : asset.dividends) paid += dividend.time <= maturity ? dividend.amount : 0;
  return {std::max(lowest - paid, lowest / 50),
          asset.spot * std::exp(spread.carry.to + distance(problem, axis, spread, 1, log_tail_probability))};
}

// Every power of a lognormal price has an expectation, with jumps too, but no exponential has, nor do high
// powers under Heston's model. The payoff's power is measured at the furthest prices where it is finite.
bool outgrows_tails(const Problem& problem, Index way) {
  constexpr double stride = 0.125;
  constexpr double most_power = 100;
  const auto size_at = [&](double distance) {
    Point prices = problem.market.today();
    for (int a = 0; a < max_assets; ++a) prices[a] *= std::exp(way[a] * distance);
    return std::abs(problem.contract.payoff(prices));
  };
  double distance = stride;
  while (distance < widest_bounds && std::isfinite(size_at(distance + stride))) distance += stride;
  const double power = std::log(size_at(distance) / size_at(distance - stride)) / stride;
  if (distance < widest_bounds && power > most_power) return true;
  const std::optional<Heston>& heston = problem.market.heston;
  return heston && std::isfinite(power) && power > (way[0] > 0 ? 1.05 : 0.2) &&
         std::isinf(heston_cumulant(*heston, problem.contract.maturity, way[0] * power));
}

}  // namespace heptad::option
