// A price and its sensitivities. Theta is per year of passing time; vega and rho are per unit, not per cent.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <string>
#include <vector>

#include "discretization/models/option/problem.hpp"

namespace heptad::option {

class Greeks {
 public:
  // The index of each value. Values by asset or by pair take three indices.
  static constexpr int price = 0;
  static constexpr int error_estimate = 1;
  static constexpr int delta = 2;
  static constexpr int gamma = 5;
  static constexpr int cross_gamma = 8;
  static constexpr int theta = 11;
  static constexpr int vega = 12;
  static constexpr int rho = 15;
  static constexpr int implied_volatility = 16;
  static constexpr std::array names{"price",
                                    "error_estimate",
                                    "delta1",
                                    "delta2",
                                    "delta3",
                                    "gamma11",
                                    "gamma22",
                                    "gamma33",
                                    "gamma12",
                                    "gamma13",
                                    "gamma23",
                                    "theta",
                                    "vega1",
                                    "vega2",
                                    "vega3",
                                    "rho",
                                    "implied_volatility"};

  static std::vector<int> places(int assets, bool vega_and_rho) {
    std::vector<int> places{price, error_estimate};
    const auto add = [&](int first, int count) {
      for (int n = 0; n < count; ++n) places.push_back(first + n);
    };
    add(delta, assets);
    add(gamma, assets);
    add(cross_gamma, assets * (assets - 1) / 2);
    add(theta, 1);
    add(vega, vega_and_rho ? assets : 0);
    add(rho, vega_and_rho ? 1 : 0);
    return places;
  }

  double& operator[](int place) { return values_[place]; }
  double operator[](int place) const { return values_[place]; }

  void add(double weight, const Greeks& other) {
    for (std::size_t n = 0; n < names.size(); ++n) values_[n] += weight * other.values_[n];
  }

  // Copies everything except the price and its error estimate.
  void take_greeks(const Greeks& other) {
    std::copy(other.values_.begin() + delta, other.values_.end(), values_.begin() + delta);
  }

  bool are_finite() const {
    return std::ranges::all_of(values_, [](double value) { return std::isfinite(value); });
  }

 private:
  std::array<double, names.size()> values_{};
};

}  // namespace heptad::option
