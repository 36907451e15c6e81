// Cyclic reduction of a block tridiagonal matrix without end, whose blocks (L, D, U) repeat after a first
// diagonal block S. Each step reduces them as in block_reduction.hpp, subtracts U D^-1 L from S, and so
// doubles the depth that S accounts for.
#pragma once

#include <optional>
#include <vector>

#include "solvers/blocks/sparse_rows.hpp"

namespace heptad {

template <class T>
struct EndlessMatrix {
  HostRows<T> first;
  HostRows<T> lower;
  HostRows<T> diagonal;
  HostRows<T> upper;
};

template <class T>
struct EndlessInverse {
  std::vector<T> corner;  // the first block of the inverse, by rows
  int steps = 0;
  double residual = 0;  // of  Y = U (D - Y)^-1 L,  relative to D, where Y is what S has lost
};

inline double endless_bytes(double size, std::size_t of_an_entry) {
  return 8 * size * size * static_cast<double>(of_an_entry);
}

// Returns nothing if a block is singular, or the couplings do not vanish.
template <class T>
std::optional<EndlessInverse<T>> invert_endless(Context& context, const EndlessMatrix<T>& matrix);

}  // namespace heptad
