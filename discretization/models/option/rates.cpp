#include "discretization/models/option/rates.hpp"

#include <cmath>
#include <numeric>

namespace heptad::option {
namespace {

// Adaptive Simpson's rule for the mean of f.
template <class Function>
double mean_of(const Function& f, Interval span, double allowed = 1e-10, int halvings = 16) {
  const auto at = [&](double share) { return f(std::lerp(span.from, span.to, share)); };
  const double ends = at(0) + at(1);
  const double middle = at(0.5);
  const double coarse = (ends + 4 * middle) / 6;
  const double fine = (ends + 2 * middle + 4 * (at(0.25) + at(0.75))) / 12;
  if (halvings == 0 || !(std::abs(fine - coarse) > allowed)) return fine;
  const double half = std::midpoint(span.from, span.to);
  return (mean_of(f, {span.from, half}, 2 * allowed, halvings - 1) +
          mean_of(f, {half, span.to}, 2 * allowed, halvings - 1)) /
         2;
}

// Equal samples of a long span would hide a short event, such as a day of earnings.
template <class Function>
double mean_by_panels(const Function& f, Interval span) {
  const double panels = std::max(std::ceil((span.to - span.from) / time_resolution), 1.0);
  const auto edge = [&](int n) { return std::lerp(span.from, span.to, n / panels); };
  double sum = 0;
  for (int n = 0; n < panels; ++n) sum += mean_of(f, {edge(n), edge(n + 1)});
  return sum / panels;
}

// A table of the time, such as a curve of forward rates, is straight between its points.
double mean_of_table(TableView table, Interval span) {
  double sum = 0;
  double from = span.from;
  for (int n = table.point_before(from) + 1; from < span.to; ++n) {
    const double to = n < table.count() ? std::min(table.arguments()[n], span.to) : span.to;
    sum += (to - from) * table(std::midpoint(from, to));
    from = to;
  }
  return sum / (span.to - span.from);
}

double mean_over(const Formula& formula, Interval span) {
  if (!formula.varies_in_time() || span.from == span.to) return formula({}, span.from);
  const std::vector<Instruction>& code = formula.code();
  if (code.size() == 2 && code[1].operation == Operation::look_up &&
      code[1].table.data[TableView::repeat_setting] == 0)
    return mean_of_table(code[1].table, span);
  return mean_by_panels([&](double t) { return formula({}, t); }, span);
}

}  // namespace

bool volatility_varies_in_time(const Market& market) {
  return std::ranges::any_of(market.assets,
                             [](const Asset& asset) { return asset.volatility.varies_in_time(); });
}

bool varies_in_time(const Market& market) {
  return market.rate.varies_in_time() || volatility_varies_in_time(market) ||
         std::ranges::any_of(market.assets, [](const Asset& asset) { return asset.yield.varies_in_time(); });
}

Rates mean_rates(const Market& market, Interval span, const Shift& shift) {
  const bool varies = volatility_varies_in_time(market);
  const auto volatility = [&](int a, double t) {
    return market.assets[a].volatility({market.assets[a].spot}, t) + shift.volatility[a];
  };
  const auto product = [&](int a, int b) {
    const auto at = [&](double t) { return volatility(a, t) * volatility(b, t); };
    return varies ? mean_by_panels(at, span) : at(0);
  };

  Rates rates{.interest = mean_over(market.rate, span) + shift.rate};
  for (int a = 0; a < market.asset_count(); ++a) {
    rates.drift[a] = rates.interest - mean_over(market.assets[a].yield, span) - jump_growth(market.jumps, a);
    rates.variance[a] = product(a, a);
    for (int b = 0; b < a; ++b)
      rates.covariance[pair_of(b, a)] = market.correlation[pair_of(b, a)] * product(a, b);
  }
  if (const std::optional<Heston>& heston = market.heston) {
    rates.variance = {1, heston->vol_of_var * heston->vol_of_var};
    rates.drift[1] = heston->kappa;
    rates.covariance[0] = heston->rho * heston->vol_of_var;
  }
  return rates;
}

double jump_growth(const Jumps& jumps, int asset) {
  if (jumps.intensity == 0) return 0;
  return jumps.intensity * std::expm1(jumps.log_mean[asset] + jumps.log_sd[asset] * jumps.log_sd[asset] / 2);
}

}  // namespace heptad::option
