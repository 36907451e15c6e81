// The coefficients of the equation, as means over a span of time.
#pragma once

#include <array>

#include "discretization/models/option/problem.hpp"

namespace heptad::option {

// The factors of each axis's differences that vary in time. AxisTable has those that vary by node.
struct Rates {
  double interest = 0;
  std::array<double, 3> variance{};
  std::array<double, 3> drift{};
  std::array<double, 3> covariance{};  // by pair
};

// A change of the market at all times, for a sensitivity.
struct Shift {
  double rate = 0;
  std::array<double, 3> volatility{};
};

bool varies_in_time(const Market& market);
bool volatility_varies_in_time(const Market& market);

// A formula of time is sampled at least five times in this many years, and may jump anywhere between.
inline constexpr double time_resolution = 1e-3;

// A local volatility is taken at the spot.
Rates mean_rates(const Market& market, Interval span, const Shift& shift = {});

// lambda k, by which the jumps alone would make the asset grow.
double jump_growth(const Jumps& jumps, int asset);

}  // namespace heptad::option
