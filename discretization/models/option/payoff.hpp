// The payoffs that have names. Each is a formula of the assets' prices x, y and z.
#pragma once

#include <array>
#include <cstdint>

#include "discretization/formula/formula.hpp"

namespace heptad::option {

enum class PayoffKind : std::uint8_t {
  call,
  put,
  digital_call,
  digital_put,
  call_min,
  put_min,
  call_max,
  put_max,
  call_average,
  put_average,
  call_geometric,
  put_geometric,
  exchange,
  formula,
};

inline constexpr std::array payoff_names{
    "call",    "put",          "digital_call", "digital_put",    "call_min",      "put_min", "call_max",
    "put_max", "call_average", "put_average",  "call_geometric", "put_geometric", "exchange"};

inline bool needs_strike(PayoffKind kind) { return kind < PayoffKind::exchange; }

Formula named_payoff(PayoffKind kind, int assets, double strike, const SourceLocation& location = {});

// The prices within a span at which a formula of x bends or jumps, or the twelve of those nearest to the
// spot. At a jump, the price is on the side that pays more.
std::vector<double> kinks_of(const Formula& payoff, Interval span, double spot);

// The prices nearest to the spots at which the payoff bends.
Point kink_near(PayoffKind kind, int assets, double strike, const Point& spots);

}  // namespace heptad::option
