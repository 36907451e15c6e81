// Cell indices and half-open boxes of them. Indices are global; 1D and 2D boxes are one cell thick.
#pragma once

#include <algorithm>
#include <cstdint>
#include <type_traits>

#include "solvers/base/kernel.hpp"

namespace heptad {

using Count = std::int64_t;

// The largest number of cells in one rank's block, since loops number them in 32 bits.
inline constexpr Count max_cells = 2'000'000'000;

struct Index {
  int i = 0;
  int j = 0;
  int k = 0;

  HEPTAD_KERNEL int operator[](int axis) const {
    if (axis == 0) return i;
    return axis == 1 ? j : k;
  }
  HEPTAD_KERNEL Index with(int axis, int value) const {
    return {axis == 0 ? value : i, axis == 1 ? value : j, axis == 2 ? value : k};
  }
  bool operator==(const Index&) const = default;
};

HEPTAD_KERNEL Index operator+(Index a, Index b) { return {a.i + b.i, a.j + b.j, a.k + b.k}; }
HEPTAD_KERNEL Index operator-(Index a, Index b) { return {a.i - b.i, a.j - b.j, a.k - b.k}; }
HEPTAD_KERNEL Index operator*(int n, Index a) { return {n * a.i, n * a.j, n * a.k}; }
HEPTAD_KERNEL Index unit(int axis) { return Index{}.with(axis, 1); }

// Calls use(axis) with a compile-time constant.
template <class Use>
void with_axis(int axis, Use use) {
  if (axis == 0) use(std::integral_constant<int, 0>{});
  if (axis == 1) use(std::integral_constant<int, 1>{});
  if (axis == 2) use(std::integral_constant<int, 2>{});
}

struct Box {
  Index lo;
  Index hi;

  HEPTAD_KERNEL int extent(int axis) const { return hi[axis] - lo[axis]; }
  HEPTAD_KERNEL Count size() const { return Count{extent(0)} * extent(1) * extent(2); }
  HEPTAD_KERNEL bool contains(Index c) const {
    return c.i >= lo.i && c.i < hi.i && c.j >= lo.j && c.j < hi.j && c.k >= lo.k && c.k < hi.k;
  }

  HEPTAD_KERNEL Box with(int axis, int from, int to) const {
    return {lo.with(axis, from), hi.with(axis, to)};
  }
  HEPTAD_KERNEL Box grown(int axis, int layers) const {
    return with(axis, lo[axis] - layers, hi[axis] + layers);
  }
  HEPTAD_KERNEL Box from(Index origin) const { return {lo - origin, hi - origin}; }
  HEPTAD_KERNEL Box first_layer(int axis) const { return with(axis, lo[axis], lo[axis] + 1); }
  HEPTAD_KERNEL Box last_layer(int axis) const { return with(axis, hi[axis] - 1, hi[axis]); }

  // The n-th cell in natural order: x runs fastest.
  HEPTAD_KERNEL Index cell(unsigned n) const {
    const auto nx = static_cast<unsigned>(extent(0));
    const auto ny = static_cast<unsigned>(extent(1));
    const unsigned row = n / nx;
    return lo + Index{static_cast<int>(n % nx), static_cast<int>(row % ny), static_cast<int>(row / ny)};
  }
  // The n-th cell of a global grid, which may need 64 bits. Kernels use `cell`, whose division is faster.
  Index cell_of_grid(Count n) const {
    const Count row = n / extent(0);
    return lo + Index{static_cast<int>(n % extent(0)), static_cast<int>(row % extent(1)),
                      static_cast<int>(row / extent(1))};
  }
  HEPTAD_KERNEL Count number(Index c) const {
    const Index d = c - lo;
    return d.i + extent(0) * (d.j + Count{extent(1)} * d.k);
  }
};

inline Box box_of(int nx, int ny = 1, int nz = 1) { return {{0, 0, 0}, {nx, ny, nz}}; }

template <class Visit>
void visit_cells(const Box& box, Visit visit) {
  for (int k = box.lo.k; k < box.hi.k; ++k) {
    for (int j = box.lo.j; j < box.hi.j; ++j) {
      for (int i = box.lo.i; i < box.hi.i; ++i) visit(Index{i, j, k});
    }
  }
}

// The smallest box that holds the cells of both.
inline Box hull_of(Box a, const Box& b) {
  if (a.size() == 0 || b.size() == 0) return a.size() == 0 ? b : a;
  for (int axis = 0; axis < 3; ++axis)
    a = a.with(axis, std::min(a.lo[axis], b.lo[axis]), std::max(a.hi[axis], b.hi[axis]));
  return a;
}

// The intersection of two boxes, or Box{} if they share no cell.
inline Box overlap(Box a, const Box& b) {
  for (int axis = 0; axis < 3; ++axis) {
    a = a.with(axis, std::max(a.lo[axis], b.lo[axis]), std::min(a.hi[axis], b.hi[axis]));
    if (a.extent(axis) <= 0) return {};
  }
  return a;
}

template <class T>
HEPTAD_KERNEL T divide_up(T n, T divisor) {
  return (n + divisor - 1) / divisor;
}

}  // namespace heptad
