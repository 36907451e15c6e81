// A line solver gets its equations from a type derived from `Lines`, and hands the solution to it. Nothing
// need be stored: the type forms each row on demand, and replaces the default members where it must.
//
// - row(c) is the row of cell c, or its right-hand side alone where the bands are constant.
// - store(c, value) takes the result of cell c. It may overwrite what no other row reads.
// - need(c, n), if `needs` > 0, refers to the n-th stored value that `result` is given for cell c.
//
// A GPU thread requests many rows before it waits for the first, so `row` and `result` must not branch.
// Boundary conditions belong in `apply_boundary` and `boundary_flux`. Unless a line is periodic, its first
// `lower` and its last `upper` must end up 0.
#pragma once

#include "solvers/base/reduction.hpp"
#include "solvers/lines/elimination.hpp"
#include "solvers/runtime/field.hpp"

namespace heptad {

// A solve accumulates these sums as it goes, so that they cost no extra pass.
using LineSums = Reduction<3>;

// Needs are the stored values that a cell's result depends on.
using Needs = std::array<double, 2>;

// Returns view[c], in a form that lets a GPU locate the line once and each row in an instruction or two.
template <int axis, class T>
HEPTAD_KERNEL T& at(const View<T>& view, Index c) {
#ifdef __CUDA_ARCH__
  using Byte = std::conditional_t<std::is_const_v<T>, const char, char>;
  T* line = &view[c.with(axis, 0)];
  std::uint64_t bytes = sizeof(T) * (axis == 1 ? view.row : view.plane);
  asm("" : "+l"(line));  // otherwise the compiler rearranges the address sum
  asm("" : "+l"(bytes));
  __builtin_assume(__isGlobal(line));
  if (axis == 0) return line[c.i];
  return *reinterpret_cast<T*>(reinterpret_cast<Byte*>(line) + bytes * static_cast<unsigned>(c[axis]));
#else
  return view[c];
#endif
}

template <class T>
HEPTAD_KERNEL void prefetch(const T& value) {
#ifdef __CUDA_ARCH__
  asm volatile("prefetch.global.L2 [%0];" ::"l"(&value));
#else
  __builtin_prefetch(&value, 0, 2);
  asm volatile("");  // otherwise GCC drops calls to a function that only prefetches
#endif
}

template <int along, class EquationType = Row<>, class CoefficientType = double>
struct Lines {
  static constexpr int axis = along;
  using Equation = EquationType;
  using Coefficient = CoefficientType;
  using Value = ValueOf<Coefficient>;
  static constexpr bool constant_bands = is_number<Equation>;

  // Set this to false if only `auto` is ever requested, to avoid compiling the other methods.
  static constexpr bool any_method = true;

  static constexpr bool may_be_periodic = true;
  static constexpr bool may_be_distributed = false;
  // These count the LineSums that `result` and `boundary_flux` add to, and the Needs that `result` reads.
  static constexpr int sums = 0;
  static constexpr int needs = 0;

  // `apply_boundary` completes the first and the last row of a line, and every row of a line for which
  // `is_interior` is false. It may be false only for lines along x.
  HEPTAD_KERNEL static void apply_boundary(Index /*c*/, Equation& /*row*/) {}
  HEPTAD_KERNEL static bool is_interior(Index /*c*/) { return true; }

  // These call `prefetch` on the memory that the cell's row, or its result, touches first. A GPU calls only
  // the first, and only for constant bands.
  HEPTAD_KERNEL static void prefetch_row(Index /*c*/) {}
  static void prefetch_result(Index /*c*/) {}

  // Turns the solution into the value to store, which may be of any type that `store` takes.
  HEPTAD_KERNEL static Value result(Index /*c*/, Value x, const Needs& /*given*/, LineSums& /*sums*/) {
    return x;
  }

  // Receives the solution at the first (end 0) and the last (end 1) row of a line, before it is stored.
  HEPTAD_KERNEL static void boundary_flux(Index /*c*/, int /*end*/, Value /*x*/, LineSums& /*sums*/) {}
};

template <class L>
HEPTAD_KERNEL typename L::Equation complete_row(const L& lines, const Box& box, Index c) {
  auto row = lines.row(c);
  if (c[L::axis] == box.lo[L::axis] || c[L::axis] == box.hi[L::axis] - 1 || !lines.is_interior(c))
    lines.apply_boundary(c, row);
  return row;
}

template <class L>
HEPTAD_KERNEL void store_result(const L& lines, Index c, typename L::Value x, LineSums& sums) {
  Needs given{};
  if constexpr (L::needs > 0) {
    for (int n = 0; n < L::needs; ++n) given[n] = lines.need(c, n);
  }
  lines.store(c, lines.result(c, x, given, sums));
}

template <class L>
HEPTAD_KERNEL void deliver(const L& lines, const Box& box, Index c, typename L::Value x, LineSums& sums) {
  if (c[L::axis] == box.lo[L::axis]) lines.boundary_flux(c, 0, x, sums);
  if (c[L::axis] == box.hi[L::axis] - 1) lines.boundary_flux(c, 1, x, sums);
  store_result(lines, c, x, sums);
}

}  // namespace heptad
