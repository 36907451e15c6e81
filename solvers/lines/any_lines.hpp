// Solves open tridiagonal lines of which nothing is known beforehand, such as a caller's. The usual methods
// run first, and a row that is not diagonally dominant spoils their result. Gaussian elimination with partial
// pivoting then solves every line again.
#pragma once

#include <array>

#include "solvers/lines/line_solver.hpp"

namespace heptad {

// The arrays have the plain layout of the set's box.
template <class T>
struct LineArrays {
  std::array<const T*, 4> given;  // lower, diagonal, upper and rhs
  T* x;
};

class AnyLines {
 public:
  // The lines run along x or y.
  AnyLines(Context& context, const LineSet& set);

  // T is float or double. A value that is not finite is an InputError, and a singular line a NumericalError.
  template <class T>
  void solve(Context& context, const LineArrays<T>& arrays);

 private:
  LineSet set_;
  LineSolver solver_;
};

}  // namespace heptad
