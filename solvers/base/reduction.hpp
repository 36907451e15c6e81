// The value of a reduction: some sums, then some maxima. A minimum is the maximum of the negated values.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>

#include "solvers/base/kernel.hpp"

namespace heptad {

template <int sums, int maxima = 0>
struct Reduction {
  static constexpr int size = sums + maxima;

  std::array<double, size> value;

  HEPTAD_KERNEL double operator[](int n) const { return value[n]; }

  HEPTAD_KERNEL static double identity(int n) {
    return n < sums ? 0 : -std::numeric_limits<double>::infinity();
  }

  HEPTAD_KERNEL static double combine(int n, double a, double b) {
    if (n < sums) return a + b;
    return a > b ? a : b;
  }

  HEPTAD_KERNEL static Reduction empty() {
    Reduction partial{};
    for (int n = 0; n < size; ++n) partial.value[n] = identity(n);
    return partial;
  }

  HEPTAD_KERNEL void add(const Reduction& other) {
    for (int n = 0; n < size; ++n) value[n] = combine(n, value[n], other.value[n]);
  }
};

using Sum = Reduction<1>;

// The first of some places is found as the maximum of their marks, which are their negated numbers.
HEPTAD_KERNEL double mark_if(bool found, std::int64_t place) {
  return found ? -static_cast<double>(place) : -std::numeric_limits<double>::infinity();
}

inline std::optional<int> first_marked(double mark) {
  return std::isinf(mark) ? std::nullopt : std::optional(static_cast<int>(-mark));
}

}  // namespace heptad
