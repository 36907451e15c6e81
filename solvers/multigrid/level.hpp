// One grid of a multigrid hierarchy as kernels see it: a stencil in conservation form, its right-hand side r
// and its solution z, all in single precision.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>

#include "solvers/runtime/halo.hpp"

namespace heptad::multigrid {

using Flags = std::array<bool, 3>;

// A Place holds the storage offsets of a cell and its two neighbours along x.
struct Place {
  Count own;
  Count before;  // the lower neighbour; the upper one is at before + 1
};

// A row stores its even cells and then its odd ones, so that cells of one colour are adjacent. Pair h of a
// row is its cells 2 h and 2 h + 1. There is one layer of ghosts, and y or z has stride 0 if it has only one
// cell. Indices count from the first cell of this rank's block.
struct RedBlackLayout {
  Box box;
  Index first;  // the block's first cell, in the whole level
  Index whole;  // the extents of the whole level
  Count half = 0;
  Count row = 0;
  Count plane = 0;
  Count origin = 0;
  Count size = 0;

  RedBlackLayout() = default;
  explicit RedBlackLayout(const Partition& partition)
      : box(partition.own().from(partition.own().lo)),
        first(partition.own().lo),
        whole(partition.whole().hi) {
    const Count alignment = box.extent(0) < 64 ? 1 : 8;
    const auto stored = [&](int axis) { return whole[axis] == 1 ? 1 : box.extent(axis) + 2; };
    half = divide_up<Count>(divide_up(box.extent(0), 2) + 2, alignment) * alignment;
    row = whole.j == 1 ? 0 : 2 * half;
    plane = whole.k == 1 ? 0 : 2 * half * stored(1);
    origin = row + plane;
    size = 2 * half * stored(1) * stored(2);
  }

  // The parity is the colour of the block's first cell.
  HEPTAD_KERNEL int parity() const { return (first.i + first.j + first.k) & 1; }

  // In a row of odd length, the last pair ends in a ghost.
  HEPTAD_KERNEL Box pairs() const { return box.with(0, 0, divide_up(box.extent(0), 2)); }

  HEPTAD_KERNEL Place place(Index pair, int odd) const {
    const Count even = origin + pair.j * row + pair.k * plane + pair.i;
    return {even + odd * half, even + (1 - odd) * (half - 1)};
  }
  HEPTAD_KERNEL Place place(Index c) const { return place(c.with(0, c.i >> 1), c.i & 1); }
  HEPTAD_KERNEL Count at(Index c) const { return place(c).own; }
};

// Packed holds two coefficients, each as the leading 16 bits of a float (bfloat16). In conservation form,
// rounding them by 0.4 % changes no eigenvalue by more than that.
using Packed = std::uint32_t;

template <class To, class From>
HEPTAD_KERNEL To same_bits(From from) {
  To to{};
  std::memcpy(&to, &from, sizeof(To));
  return to;
}

HEPTAD_KERNEL Packed pack(float first, float second) {
  return ((same_bits<Packed>(first) + 0x8000) & 0xffff0000) | (same_bits<Packed>(second) + 0x8000) >> 16;
}
HEPTAD_KERNEL float first_of(Packed both) { return same_bits<float>(both & 0xffff0000); }
HEPTAD_KERNEL float second_of(Packed both) { return same_bits<float>(both << 16); }

struct Couplings {
  std::array<float, 3> lower;
  std::array<float, 3> upper;
  float row_sum;

  HEPTAD_KERNEL float along(int axis) const { return lower[axis] + upper[axis]; }
  HEPTAD_KERNEL float total() const { return along(0) + along(1) + along(2); }
  HEPTAD_KERNEL float diagonal() const { return total() + row_sum; }
};

struct Level : RedBlackLayout {
  Flags wrapped{};  // axes that are periodic within this rank
  Flags distributed{};
  Packed* x_and_row_sum = nullptr;  // the conductance of the lower x face, and the row sum
  Packed* y_and_z = nullptr;
  float* r = nullptr;
  float* z = nullptr;

  // Along each axis, these map a cell to its coarse parent and to its first fine child.
  std::array<const int*, 3> parents{};
  std::array<const int*, 3> children{};

  HEPTAD_KERNEL Couplings couplings(Place p) const {
    const Packed x = x_and_row_sum[p.own];
    const Packed across = y_and_z[p.own];
    return {{first_of(x), first_of(across), second_of(across)},
            {first_of(x_and_row_sum[p.before + 1]), first_of(y_and_z[p.own + row]),
             second_of(y_and_z[p.own + plane])},
            second_of(x)};
  }

  HEPTAD_KERNEL void set(Count n, const std::array<float, 3>& lower, float row_sum) const {
    x_and_row_sum[n] = pack(lower[0], row_sum);
    y_and_z[n] = pack(lower[1], lower[2]);
  }

  // Returns the inflow along an axis for a cell value `own`. Differences keep weak couplings from being lost.
  HEPTAD_KERNEL float inflow(Place p, const Couplings& g, int axis, float own) const {
    const Count stride = axis == 1 ? row : plane;
    return g.lower[axis] * (z[axis == 0 ? p.before : p.own - stride] - own) +
           g.upper[axis] * (z[axis == 0 ? p.before + 1 : p.own + stride] - own);
  }

  HEPTAD_KERNEL float residual(Place p, const Couplings& g) const {
    const float own = z[p.own];
    return r[p.own] - g.row_sum * own + (inflow(p, g, 0, own) + inflow(p, g, 1, own) + inflow(p, g, 2, own));
  }

  HEPTAD_KERNEL Index parent(Index c) const { return {parents[0][c.i], parents[1][c.j], parents[2][c.k]}; }

  // Returns the cells of the finer level that make up cell c: one or two along each axis.
  HEPTAD_KERNEL Box aggregate(Index c) const {
    return {{children[0][c.i], children[1][c.j], children[2][c.k]},
            {children[0][c.i + 1], children[1][c.j + 1], children[2][c.k + 1]}};
  }
};

inline bool is_gathered(const Level& level, const Level& next) {
  return level.distributed != next.distributed;
}

HEPTAD_KERNEL Index corner(int n) { return {n & 1, n >> 1 & 1, n >> 2}; }

// Fills the two periodic ghosts of the line that starts at `first`.
template <class T>
HEPTAD_KERNEL void wrap_line(Index first, RedBlackLayout layout, int axis, T* values) {
  const int length = layout.box.extent(axis);
  values[layout.at(first.with(axis, -1))] = values[layout.at(first.with(axis, length - 1))];
  values[layout.at(first.with(axis, length))] = values[layout.at(first)];
}

// Exchanges the halo of floats or packed coefficients with the neighbouring ranks along the flagged axes.
template <class T>
void exchange_across(Context& context, const Partition& partition, const RedBlackLayout& layout, T* values,
                     const Flags& axes = {true, true, true});

// Gives every rank the values of all blocks of a level.
template <class T>
void gather(Context& context, const Partition& partition, const RedBlackLayout& block, T* own,
            const RedBlackLayout& whole, T* all);

}  // namespace heptad::multigrid
