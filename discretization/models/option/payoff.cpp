#include "discretization/models/option/payoff.hpp"

#include <fmt/format.h>

#include <cmath>
#include <queue>

#include "discretization/formula/enclosure.hpp"

namespace heptad::option {
namespace {

using enum PayoffKind;

const char* underlying(PayoffKind kind, int assets) {
  if (assets == 1) return "x";
  const bool two = assets == 2;
  if (kind <= put_min) return two ? "min(x, y)" : "min(x, y, z)";
  if (kind <= put_max) return two ? "max(x, y)" : "max(x, y, z)";
  if (kind <= put_average) return two ? "(x + y) / 2" : "(x + y + z) / 3";
  return two ? "sqrt(x * y)" : "(x * y * z)^(1 / 3)";
}

std::string text_of(PayoffKind kind, int assets) {
  if (kind == exchange) return "max(x - y, 0)";
  if (kind == digital_call) return "x >= K";
  if (kind == digital_put) return "x <= K";
  const bool is_call = static_cast<int>(kind) % 2 == 0;
  return fmt::format(fmt::runtime(is_call ? "max({} - K, 0)" : "max(K - {}, 0)"), underlying(kind, assets));
}

}  // namespace

Formula named_payoff(PayoffKind kind, int assets, double strike, const SourceLocation& location) {
  const char* const name = payoff_names[static_cast<std::size_t>(kind)];
  if (kind <= digital_put && assets > 1) {
    location.refuse(
        fmt::format("{} is for one asset, and there are {}; expected a payoff such as put_min or "
                    "call_average, or a formula",
                    name, assets));
  }
  if (kind == exchange && assets != 2)
    location.refuse(fmt::format("{} is for two assets, but the market has {}", name, assets));
  return Formula::parse(text_of(kind, assets), {{"K", strike}}, location);
}

// Interval arithmetic discards the smooth parts, and the rest is bisected, the nearest to the spot first.
std::vector<double> kinks_of(const Formula& payoff, Interval span, double spot) {
  constexpr std::size_t most_kinks = 12;
  constexpr int most_trials = 20000;
  const auto distance = [&](Interval part) { return std::max(part.from / spot, spot / part.to); };
  const auto is_further = [&](Interval a, Interval b) { return distance(a) > distance(b); };
  std::priority_queue<Interval, std::vector<Interval>, decltype(is_further)> parts(is_further);
  parts.push(span);
  std::vector<double> kinks;
  for (int trial = 0; trial < most_trials && !parts.empty() && kinks.size() < most_kinks; ++trial) {
    const Interval part = parts.top();
    parts.pop();
    // The parts overlap, since a kink at the very end of one does not count.
    const Interval wider{part.from * (1 - 1e-13), part.to * (1 + 1e-13)};
    if (enclose(payoff, {wider, {}, {}}, {0, 0}).switches == 0) continue;
    if (part.to > part.from * (1 + 1e-12)) {
      const double middle = std::sqrt(part.from * part.to);
      parts.push({part.from, middle});
      parts.push({middle, part.to});
    } else if (std::ranges::none_of(kinks,
                                    [&](double kink) { return std::abs(kink / part.to - 1) < 1e-8; })) {
      kinks.push_back(payoff({wider.from}) > payoff({wider.to}) ? wider.from : wider.to);
    }
  }
  return kinks;
}

Point kink_near(PayoffKind kind, int assets, double strike, const Point& spots) {
  if (kind == exchange) return spots;
  if (assets == 1 || kind < call_average || kind == formula) return {strike, strike, strike};
  const double scale = strike / Formula::parse(underlying(kind, assets))(spots);
  return {scale * spots[0], scale * spots[1], scale * spots[2]};
}

}  // namespace heptad::option
