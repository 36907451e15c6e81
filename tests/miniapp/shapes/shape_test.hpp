// What the tests of true shapes share.
#pragma once

#include <cmath>
#include <numbers>

#include "tests/miniapp/case_test.hpp"

namespace heptad {

class ShapeTest : public CaseTest {
 protected:
  // Errors on cut cells are noisy, so the order is fitted to all the grids by least squares.
  template <class Error>
  static double order_of(const std::vector<int>& cells, Error error) {
    double mean = 0;
    for (const int n : cells) mean += std::log(n) / cells.size();
    double covariance = 0;
    double variance = 0;
    for (const int n : cells) {
      covariance += (std::log(n) - mean) * std::log(std::fabs(error(n)));
      variance += std::pow(std::log(n) - mean, 2);
    }
    return -covariance / variance;
  }

  nlohmann::json balance_of(const std::string& kind, const nlohmann::json& name) const {
    const nlohmann::json rows = summary()["balance"][kind];
    return *std::ranges::find_if(rows, [&](const nlohmann::json& row) { return row["name"] == name; });
  }
};

}  // namespace heptad
