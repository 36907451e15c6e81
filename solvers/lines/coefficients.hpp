// The coefficients of a tridiagonal line are numbers or n x n blocks. A line of 2 n + 1 bands, taken n rows
// at a time, is a block tridiagonal line.
#pragma once

#include <array>
#include <cmath>
#include <limits>
#include <type_traits>
#include <utility>

#include "solvers/base/kernel.hpp"

namespace heptad {

HEPTAD_KERNEL double magnitude(double x) { return std::fabs(x); }

// Returns 1 / x, or NaN unless |x| exceeds `least`.
HEPTAD_KERNEL double reciprocal(double x, double least) {
#ifdef __CUDA_ARCH__
  // A GPU's division branches, which stops a thread's rows from overlapping. This one is accurate to an ulp.
  double guess = 0;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(guess) : "d"(x));
  guess = __hiloint2double(fabs(x) > least ? __double2hiint(guess) : -1, 0);
  const double error = fma(-x, guess, 1.0);
  return fma(guess, fma(error, error, error), guess);
#else
  return (std::fabs(x) > least ? 1 : std::numeric_limits<double>::quiet_NaN()) / x;
#endif
}

struct alignas(16) Pair {
  double first;
  double second;
};

HEPTAD_KERNEL Pair operator*(double s, Pair x) { return {s * x.first, s * x.second}; }

// Blocks up to this size lie in registers, so every loop over them is unrolled.
inline constexpr int largest_unrolled_block = 4;

template <class Visit, int... indices>
HEPTAD_KERNEL void visit_each(const Visit& visit, std::integer_sequence<int, indices...> /*all*/) {
  (visit(std::integral_constant<int, indices>()), ...);
}

template <int n, class Visit>
HEPTAD_KERNEL void for_indices(const Visit& visit) {
  if constexpr (n <= largest_unrolled_block) {
    visit_each(visit, std::make_integer_sequence<int, n>());
  } else {
#ifdef __CUDA_ARCH__
#pragma unroll 1
#elif !defined(__CUDACC__)
#pragma GCC unroll 1
#endif
    for (int i = 0; i < n; ++i) visit(i);
  }
}

// A column of numbers, or a block, which is a row of columns.
template <class T, int n>
struct alignas(n % 2 == 0 ? 16 : 8) Tuple {
  std::array<T, n> parts;

  template <class Part>
  HEPTAD_KERNEL static Tuple of(const Part& part) {
    Tuple all;  // NOLINT(*-member-init)
    for_indices<n>([&](int i) { all[i] = part(i); });
    return all;
  }

  HEPTAD_KERNEL T& operator[](int i) { return parts[i]; }
  HEPTAD_KERNEL const T& operator[](int i) const { return parts[i]; }
};

template <int n>
using Column = Tuple<double, n>;
template <int n>
using Block = Tuple<Column<n>, n>;

// entry(i, j) is that of row i and column j.
template <int n, class Entry>
HEPTAD_KERNEL Block<n> block_of(const Entry& entry) {
  return Block<n>::of([&](int j) { return Column<n>::of([&](int i) -> double { return entry(i, j); }); });
}

template <class T, int n>
HEPTAD_KERNEL Tuple<T, n> operator+(const Tuple<T, n>& x, const Tuple<T, n>& y) {
  return Tuple<T, n>::of([&](int i) { return x[i] + y[i]; });
}
template <class T, int n>
HEPTAD_KERNEL Tuple<T, n> operator-(const Tuple<T, n>& x, const Tuple<T, n>& y) {
  return Tuple<T, n>::of([&](int i) { return x[i] - y[i]; });
}
template <class T, int n>
HEPTAD_KERNEL Tuple<T, n> operator-(const Tuple<T, n>& x) {
  return Tuple<T, n>::of([&](int i) { return -x[i]; });
}
template <class T, int n>
HEPTAD_KERNEL Tuple<T, n> operator*(double s, const Tuple<T, n>& x) {
  return Tuple<T, n>::of([&](int i) { return s * x[i]; });
}
template <class T, int n>
HEPTAD_KERNEL double magnitude(const Tuple<T, n>& x) {
  double sum = magnitude(x[0]);
  for_indices<n - 1>([&](int i) { sum += magnitude(x[i + 1]); });
  return sum;
}

template <int n>
HEPTAD_KERNEL Column<n> operator*(const Block<n>& m, const Column<n>& x) {
  Column<n> sum = x[0] * m[0];
  for_indices<n - 1>([&](int j) { sum = sum + x[j + 1] * m[j + 1]; });
  return sum;
}
template <int n>
HEPTAD_KERNEL Block<n> product_of(const Block<n>& a, const Block<n>& b) {
  return Block<n>::of([&](int j) { return a * b[j]; });
}

// Inlining the work on larger blocks would take minutes to compile, and gains nothing.
#ifdef __CUDA_ARCH__
inline constexpr int largest_inlined_block = largest_unrolled_block;
#else
inline constexpr int largest_inlined_block = 2;
#endif

template <auto function, class... Arguments>
[[gnu::noinline]] HEPTAD_KERNEL auto call_apart(const Arguments&... arguments) {
  return function(arguments...);
}

template <int n, auto function, class... Arguments>
HEPTAD_KERNEL auto call_on_blocks(const Arguments&... arguments) {
  if constexpr (n <= largest_inlined_block) {
    return function(arguments...);
  } else {
    return call_apart<function>(arguments...);
  }
}

template <int n>
HEPTAD_KERNEL Block<n> operator*(const Block<n>& a, const Block<n>& b) {
  return call_on_blocks<n, product_of<n>>(a, b);
}

template <class Coefficient>
inline constexpr int block_size = 1;
template <int n>
inline constexpr int block_size<Block<n>> = n;

template <class Coefficient>
inline constexpr bool is_number = std::is_same_v<Coefficient, double>;

template <class Coefficient>
using ValueOf = std::conditional_t<is_number<Coefficient>, double, Column<block_size<Coefficient>>>;

template <class Coefficient>
HEPTAD_KERNEL Coefficient one() {
  if constexpr (is_number<Coefficient>) {
    return 1;
  } else {
    return block_of<block_size<Coefficient>>([](int i, int j) { return i == j ? 1 : 0; });
  }
}

HEPTAD_KERNEL Block<2> reciprocal(const Block<2>& m, double least) {
  const Block<2> adjugate = block_of<2>([&](int i, int j) { return i == j ? m[1 - i][1 - i] : -m[j][i]; });
  return reciprocal(m[0][0] * m[1][1] - m[1][0] * m[0][1], least * magnitude(m)) * adjugate;
}

// Gauss-Jordan elimination on the columns. It pivots by selecting, since a branch would divide a warp.
template <int n>
HEPTAD_KERNEL Block<n> inverse_by_elimination(Block<n> m, double least) {
  auto inverse = one<Block<n>>();
  const auto exchange = [](bool does, Column<n>& a, Column<n>& b) {
    for_indices<n>([&](int i) {
      const double first = a[i];
      a[i] = does ? b[i] : first;
      b[i] = does ? first : b[i];
    });
  };
  for_indices<n>([&](auto k) {
    for_indices<n>([&](auto j) {
      if (j <= k) return;
      const bool is_larger = std::fabs(m[j][k]) > std::fabs(m[k][k]);
      exchange(is_larger, m[k], m[j]);
      exchange(is_larger, inverse[k], inverse[j]);
    });
    const double scale = reciprocal(m[k][k], least);
    m[k] = scale * m[k];
    inverse[k] = scale * inverse[k];
    for_indices<n>([&](auto j) {
      if (j == k) return;
      inverse[j] = inverse[j] - m[j][k] * inverse[k];
      m[j] = m[j] - m[j][k] * m[k];
    });
  });
  return inverse;
}

template <int n>
HEPTAD_KERNEL Block<n> reciprocal(const Block<n>& m, double least) {
  return call_on_blocks<n, inverse_by_elimination<n>>(m, least);
}

}  // namespace heptad
