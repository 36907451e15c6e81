#include "discretization/models/option/deterministic.hpp"

#include <cmath>

#include "discretization/models/option/domain_bounds.hpp"
#include "discretization/models/option/time_grid.hpp"

namespace heptad::option {
namespace {

// At a kink, delta is the mean of the slopes on either side, and an infinite Greek is reported as 0.
template <class Value>
Greeks differenced(const Market& market, Value value) {
  const Point spots = market.today();
  const auto moved = [&](Index by, double share) {
    Point prices = spots;
    for (int a = 0; a < market.asset_count(); ++a) prices[a] *= 1 + share * by[a];
    return value(prices);
  };
  const auto curvature = [&](int a, int b, double share) {
    const Index sum = unit(a) + unit(b);
    const Index difference = unit(a) - unit(b);
    return (moved(sum, share) + moved(sum, -share) - moved(difference, share) - moved(difference, -share)) /
           (4 * share * share * spots[a] * spots[b]);
  };
  const auto slope = [&](int a, double share) {
    return (moved(unit(a), share) - moved(unit(a), -share)) / (2 * share * spots[a]);
  };
  const auto if_finite = [](double fine, double coarse) {
    return std::abs(fine - coarse) < 0.01 * std::abs(fine) ? fine : 0;
  };
  const auto gamma = [&](int a, int b) { return if_finite(curvature(a, b, 1e-4), curvature(a, b, 2e-4)); };

  Greeks greeks;
  greeks[Greeks::price] = value(spots);
  for (int a = 0; a < market.asset_count(); ++a) {
    greeks[Greeks::delta + a] = if_finite(slope(a, 1e-6), slope(a, 2e-6));
    greeks[Greeks::gamma + a] = gamma(a, a);
    for (int b = 0; b < a; ++b) greeks[Greeks::cross_gamma + pair_of(b, a)] = gamma(a, b);
  }
  return greeks;
}

}  // namespace

bool is_deterministic(const Problem& problem) {
  if (problem.contract.maturity == 0) return true;
  for (int a = 0; a < problem.market.asset_count(); ++a) {
    if (spread_of(problem, a).diffusion > 0) return false;
  }
  return !problem.market.has_jumps();
}

DeterministicPath::DeterministicPath(const Problem& problem, int samples, const Shift& shift)
    : contract_(problem.contract), moments_{{1, {1, 1, 1}, {}, contract_.may_exercise_at(0)}} {
  const auto is_barrier_date = [&](double t) {
    return contract_.barrier && contract_.barrier->has_date_at(t);
  };
  moments_[0].is_barrier_date = is_barrier_date(0);
  const std::vector<double> dates = dates_of(problem);
  const std::vector<Count> counts = steps_in_total(problem, samples);
  double discount = 1;
  for (std::size_t part = 0; part < counts.size(); ++part) {
    const auto time = [&](Count n) {
      return std::lerp(dates[part], dates[part + 1],
                       static_cast<double>(n) / static_cast<double>(counts[part]));
    };
    for (Count n = 0; n < counts[part]; ++n) {
      const double dt = time(n + 1) - time(n);
      const Rates rates = mean_rates(problem.market, {time(n), time(n + 1)}, shift);
      discount *= std::exp(-rates.interest * dt);
      Moment& moment =
          moments_.emplace_back(Moment{discount, {1, 1, 1}, {}, contract_.is_american_at(dates[part])});
      for (int a = 0; a < problem.market.asset_count(); ++a) moment.growth[a] = std::exp(rates.drift[a] * dt);
    }
    Moment& date = moments_.emplace_back(Moment{discount,
                                                {1, 1, 1},
                                                {},
                                                contract_.may_exercise_at(dates[part + 1]),
                                                is_barrier_date(dates[part + 1])});
    for (int a = 0; a < problem.market.asset_count(); ++a)
      date.dividend[a] = dividend_at(problem.market.assets[a], dates[part + 1]);
  }
}

double DeterministicPath::value(const Point& spots) const {
  const std::optional<Barrier>& barrier = contract_.barrier;
  bool alive = !barrier || !barrier->knocks_in;
  double best = -std::numeric_limits<double>::infinity();
  double discount = 1;
  Point prices = spots;
  for (const Moment& moment : moments_) {
    const double before = prices[0];
    for (int a = 0; a < 3; ++a) prices[a] = std::max(prices[a] * moment.growth[a] - moment.dividend[a], 0.0);
    if (barrier && barrier->is_hit_at(prices[0]) && (barrier->dates.empty() || moment.is_barrier_date)) {
      if (!barrier->knocks_in) {
        const double level = std::clamp(prices[0], barrier->lower, barrier->upper);
        const double share = barrier->is_hit_at(before) ? 0 : (level - before) / (prices[0] - before);
        return std::max(best, barrier->rebate * std::lerp(discount, moment.discount, share));
      }
      alive = true;
    }
    discount = moment.discount;
    if (alive && moment.may_exercise) best = std::max(best, discount * contract_.payoff(prices));
  }
  return alive ? best : discount * barrier->rebate;
}

Greeks deterministic_greeks(const Problem& problem) {
  const bool path_matters = problem.contract.exercise == Exercise::american || problem.contract.barrier;
  const int samples = path_matters || varies_in_time(problem.market) ? 8192 : 1;
  const Point spots = problem.market.today();
  const DeterministicPath path(problem, samples);
  Greeks greeks = differenced(problem.market, [&](const Point& prices) { return path.value(prices); });
  const double price = greeks[Greeks::price];
  greeks[Greeks::error_estimate] = 2 * std::abs(price - DeterministicPath(problem, samples / 3).value(spots));

  constexpr double bump = 1e-6;
  const auto at_rate = [&](double shift) {
    return DeterministicPath(problem, samples, {.rate = shift}).value(spots);
  };
  greeks[Greeks::rho] = (at_rate(bump) - at_rate(-bump)) / (2 * bump);

  // While the option is held, it earns the rate.
  if (!problem.contract.may_exercise_at(0) ||
      (problem.contract.maturity > 0 && price > problem.contract.payoff(spots))) {
    const Rates rates = mean_rates(problem.market, {0, 0});
    greeks[Greeks::theta] = rates.interest * price;
    for (int a = 0; a < problem.market.asset_count(); ++a)
      greeks[Greeks::theta] -= rates.drift[a] * spots[a] * greeks[Greeks::delta + a];
  }
  return greeks;
}

Greeks payoff_greeks(const Problem& problem) {
  return differenced(problem.market, [&](const Point& prices) { return problem.contract.payoff(prices); });
}

}  // namespace heptad::option
