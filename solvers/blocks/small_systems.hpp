// Solves many small symmetric systems, each by one warp or one CPU thread, and checks each residual.
// - Householder's reflections make a block tridiagonal, and parallel cyclic reduction solves that.
// - L D L' is quicker, but does not pivot.
#pragma once

#include <cstdint>

#include "solvers/base/box.hpp"
#include "solvers/runtime/context.hpp"

namespace heptad {

inline constexpr int largest_small_system = 64;

enum class SmallMethod : std::uint8_t { householder, ldlt };

// The arrays lie in the back end's memory, one system after another. T is float or double.
template <class T>
struct SmallSystems {
  int size;
  Count count;
  const T* blocks;
  const T* rhs;
  T* x;

  // A system's verdict is 0 if the sum of its residuals is within `tolerance` of that of its right-hand side.
  // Otherwise it is the row of a zero pivot, counted from 1, or else -1.
  double tolerance;
  int* verdicts;
};

template <class T>
void solve_small_systems(Context& context, SmallMethod method, const SmallSystems<T>& systems);

}  // namespace heptad
