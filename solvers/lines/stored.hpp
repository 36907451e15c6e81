// Solves lines with stored bands, contiguous (along x) or interleaved (along y). The solution may overwrite
// the right-hand side. Entries that couple past the end of an open line are ignored.
#pragma once

#include <array>

#include "solvers/lines/line_solver.hpp"
#include "solvers/runtime/field.hpp"

namespace heptad {

// Bands are given from the lowest to the highest.
void solve_tridiagonal(Context& context, LineSolver& solver, const LineSet& set,
                       const std::array<In, 3>& bands, In rhs, Out x);
void solve_pentadiagonal(Context& context, LineSolver& solver, const LineSet& set,
                         const std::array<In, 5>& bands, In rhs, Out x);
void solve_heptadiagonal(Context& context, LineSolver& solver, const LineSet& set,
                         const std::array<In, 7>& bands, In rhs, Out x);

// The arrays of lines with b x b blocks. Each view is the first of several, which lie `spacing` values apart:
// b for a vector, and for the entries 3 b^2, in the order [band][row][column].
struct BlockBands {
  In entries;
  In rhs;
  Out x;
  Count spacing;
};

void solve_block_tridiagonal(Context& context, LineSolver& solver, const LineSet& set,
                             const BlockBands& bands);

// Lines along z are solved as lines along y, with both the set and its views turned.
inline LineSet turned(LineSet set) {
  if (set.axis != 2) return set;
  std::swap(set.box.lo.j, set.box.lo.k);
  std::swap(set.box.hi.j, set.box.hi.k);
  set.axis = 1;
  return set;
}

template <class T>
View<T> turned(View<T> view, int axis) {
  if (axis == 2) std::swap(view.row, view.plane);
  return view;
}

// Solves with the bands given to LineSolver::factor.
void solve_constant(Context& context, LineSolver& solver, const LineSet& set, In rhs, Out x);

}  // namespace heptad
