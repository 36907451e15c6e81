#include "discretization/models/option/time_grid.hpp"

#include <cmath>
#include <numeric>

namespace heptad::option {
namespace {

template <class CountOf>
std::vector<Count> counts_by_share(const Problem& problem, CountOf count_of) {
  const std::vector<double> dates = dates_of(problem);
  std::vector<Count> counts;
  for (std::size_t n = 1; n < dates.size(); ++n)
    counts.push_back(count_of((dates[n] - dates[n - 1]) / problem.contract.maturity));
  return counts;
}

// A clock that runs from 0 today to 1 at maturity. It is fast, and so steps short, while variance is high.
class Clock {
 public:
  explicit Clock(const Problem& problem) {
    const double maturity = problem.contract.maturity;
    const int parts = volatility_varies_in_time(problem.market)
                          ? std::clamp(static_cast<int>(maturity / time_resolution), 256, 16384)
                          : 1;
    std::vector<double> variances{0};
    for (int n = 0; n < parts; ++n) {
      const Rates rates = mean_rates(problem.market, {maturity * n / parts, maturity * (n + 1) / parts});
      variances.push_back(
          std::reduce(rates.variance.begin(), rates.variance.end(), variances.back() + 1e-12));
    }
    for (int n = 0; n <= parts; ++n) {
      const double share = static_cast<double>(n) / parts;
      times_.push_back(maturity * share);
      clock_values_.push_back((share + variances[n] / variances.back()) / 2);
    }
  }

  // The time at which the clock has gone this share of the way from `from` to `to`.
  double between(double from, double to, double share) const {
    if (times_.size() == 2 || share == 0 || share == 1) return std::lerp(from, to, share);
    return look_up(
        clock_values_, times_,
        std::lerp(look_up(times_, clock_values_, from), look_up(times_, clock_values_, to), share));
  }

 private:
  static double look_up(const std::vector<double>& xs, const std::vector<double>& ys, double x) {
    const auto n = std::upper_bound(xs.begin() + 1, xs.end() - 1, x) - xs.begin() - 1;
    return std::lerp(ys[n], ys[n + 1], (x - xs[n]) / (xs[n + 1] - xs[n]));
  }

  std::vector<double> times_;
  std::vector<double> clock_values_;
};

// Maps a share of the way to today so that even steps end in a geometric series, down to about zoom^2.
double slowed(double share, double zoom) {
  const double least = zoom * zoom;
  const auto left = [&](double rest) {
    return std::log1p(least * std::expm1(-1.5 * std::log(least) * rest));
  };
  return 1 - left(1 - share) / left(1);
}

void add_events(const Problem& problem, double t, Action& action) {
  const Contract& contract = problem.contract;
  action.exercise_date = contract.has_date_at(t) && t < contract.maturity;
  action.barrier_date = contract.barrier && contract.barrier->has_date_at(t);
  for (int a = 0; a < problem.market.asset_count(); ++a)
    action.dividend[a] = dividend_at(problem.market.assets[a], t) > 0;
  action.exercise_just_before = (action.barrier_date || std::ranges::count(action.dividend, true) > 0) &&
                                contract.is_american_at(std::nextafter(t, 0.0));
}

}  // namespace

std::vector<double> dates_of(const Problem& problem) {
  const Contract& contract = problem.contract;
  std::vector<double> dates = contract.exercise_dates;
  dates.insert(dates.end(), {0, contract.exercise_from, contract.maturity});
  if (contract.barrier)
    dates.insert(dates.end(), contract.barrier->dates.begin(), contract.barrier->dates.end());
  for (const Asset& asset : problem.market.assets) {
    for (const Dividend& dividend : asset.dividends)
      dates.push_back(std::min(dividend.time, contract.maturity));
  }
  std::ranges::sort(dates);
  dates.erase(std::ranges::unique(dates).begin(), dates.end());
  return dates;
}

double dividend_at(const Asset& asset, double t) {
  double amount = 0;
  for (const Dividend& dividend : asset.dividends) amount += dividend.time == t ? dividend.amount : 0;
  return amount;
}

std::vector<Count> steps_at_resolution(const Problem& problem, int resolution, bool close_up) {
  const Market& market = problem.market;
  const bool american = problem.contract.exercise == Exercise::american;
  const double american_steps = market.axes() == 1 ? 8 : 4;
  const double close_up_steps = market.axes() == 1 ? 3 : 4;
  // A step must be shorter than the time between jumps (which are explicit) and the variance's time scale.
  const double jumps = market.jumps.intensity * problem.contract.maturity;
  const double swings =
      market.heston ? std::min(market.heston->vol_of_var * problem.contract.maturity, 20.0) : 0;
  // The splitting error grows with the correlation, as less diffusion is left across the diagonal.
  const double ties =
      market.close_correlation() != 0 ? 0.25 / (1.005 - std::abs(market.close_correlation())) : 0;
  const double price_steps = american ? american_steps : 2;
  const double least = close_up ? close_up_steps : price_steps;
  const double base = std::floor(std::max(least, jumps / 2) + swings / 3 + ties);

  // Steps must grow in number so that their error falls as fast as the mesh's: splitting off early exercise
  // has an order of only about 3/2. A close-up's last steps are short already.
  double growth = american && !close_up ? std::max(std::cbrt(resolution / 14.0), 1.0) : 1;
  if (!problem.stepping.splitting(market.axes()).is_second_order(market.axes() > 1 || market.has_jumps()))
    growth = resolution;
  const Count factor = std::llround(growth * resolution);
  return counts_by_share(problem,
                         [&](double share) { return factor * static_cast<Count>(std::ceil(base * share)); });
}

std::vector<Count> steps_in_total(const Problem& problem, int total) {
  return counts_by_share(problem,
                         [&](double share) { return std::max<Count>(std::llround(total * share), 2); });
}

TimeGrid make_time_grid(const Problem& problem, const std::vector<Count>& counts,
                        std::optional<double> zoom) {
  const std::vector<double> dates = dates_of(problem);
  const Clock clock(problem);
  TimeGrid time_grid{{}, {dates.back()}, {}};
  const auto steps = std::reduce(counts.begin(), counts.end()) + 2 * std::ssize(counts) + 1;
  time_grid.actions.reserve(steps);
  time_grid.times.reserve(steps);
  const auto add = [&](const Action& action, double reached) {
    time_grid.actions.push_back(action);
    time_grid.times.push_back(reached);
  };

  // An event at maturity takes a step of no length.
  Action last{.damped = true};
  add_events(problem, dates.back(), last);
  if (last != Action{.damped = true}) add(last, dates.back());

  for (std::size_t part = counts.size(); part-- > 0;) {
    const bool american = problem.contract.is_american_at(dates[part]);
    // Kinks widen, and the exercise boundary moves, as the root of the time left.
    const auto time = [&](Count n) {
      const double share = static_cast<double>(n) / static_cast<double>(counts[part]);
      const double graded = problem.stepping.graded ? share * std::sqrt(share) : share;
      return clock.between(dates[part + 1], dates[part], zoom && part == 0 ? slowed(graded, *zoom) : graded);
    };
    for (Count n = 0; n < counts[part]; ++n) {
      const Action action{.damped = n < problem.stepping.damped_steps, .american = american};
      const double reached = time(n + 1);
      if (action.damped) add(action, std::midpoint(time_grid.times.back(), reached));
      add(action, reached);
    }
    if (part > 0) add_events(problem, dates[part], time_grid.actions.back());
  }
  set_rates(time_grid, problem.market, {});
  return time_grid;
}

void set_rates(TimeGrid& time_grid, const Market& market, const Shift& shift) {
  time_grid.shift = shift;
  time_grid.rates.resize(varies_in_time(market) ? time_grid.actions.size() : 1);
  for (std::size_t n = 0; n < time_grid.rates.size(); ++n)
    time_grid.rates[n] = mean_rates(market, {time_grid.times[n + 1], time_grid.times[n]}, shift);
}

}  // namespace heptad::option
