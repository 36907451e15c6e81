// The parts of a quadratic's fit to scattered values, by its normal equations.
#pragma once

#include <numeric>
#include <optional>
#include <vector>

#include "discretization/mesh/grid.hpp"

namespace heptad {

// Solves a symmetric positive definite system, whose rows each end in their right-hand side, by Gauss-Jordan.
inline std::vector<double> solve_augmented(std::vector<std::vector<double>> m) {
  const std::size_t size = m.size();
  for (std::size_t pivot = 0; pivot < size; ++pivot) {
    for (std::size_t i = 0; i < size; ++i) {
      const double factor = i == pivot ? 0 : m[i][pivot] / m[pivot][pivot];
      for (std::size_t j = pivot; j <= size; ++j) m[i][j] -= factor * m[pivot][j];
    }
  }
  std::vector<double> x(size);
  for (std::size_t i = 0; i < size; ++i) x[i] = m[i][size] / m[i][i];
  return x;
}

inline double product_of(const std::vector<double>& a, const std::vector<double>& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

// The monomials of degree one and two, or with a direction their derivatives along it.
inline std::vector<double> monomials(const Point& u, const std::optional<Point>& direction = std::nullopt) {
  const Point& linear = direction ? *direction : u;
  std::vector<double> row(linear.begin(), linear.end());
  for (int a = 0; a < 3; ++a) {
    for (int b = a; b < 3; ++b) row.push_back(linear[a] * u[b] + (direction ? linear[b] * u[a] : 0));
  }
  return row;
}

}  // namespace heptad
