// Where the line solvers get their equations. For the line along an axis through cell c, rows(c, axis) gives
//   lower x(c - e) + diagonal x(c) + upper x(c + e) = rhs.
// The first row's `lower` and the last row's `upper` close a periodic line, and are ignored otherwise.
#pragma once

#include <array>

#include "solvers/runtime/field.hpp"

namespace heptad {

struct Row {
  double lower;
  double diagonal;
  double upper;
  double rhs;
};

struct StoredRows {
  In lower;
  In diagonal;
  In upper;
  In rhs;

  HEPTAD_KERNEL Row operator()(Index c, int /*axis*/) const {
    return {lower[c], diagonal[c], upper[c], rhs[c]};
  }
};

// One factor of a split diffusion step, formed on the fly:  (shift C + K) x = b,  or  = shift C b.
// K holds the conductances along the axis, as in a Stencil, and those of its two walls.
struct DiffusionRows {
  Box box;
  double shift;
  In capacity;
  In faces;
  std::array<In, 2> walls;  // on the first and last layers; without data where there is none
  In b;
  bool times_capacity;

  HEPTAD_KERNEL Row operator()(Index c, int axis) const {
    const double mass = shift * capacity[c];
    const double lower = faces[c];
    const double upper = faces[c + unit(axis)];
    double excess = mass;
    if (walls[0].data != nullptr && c[axis] == box.lo[axis]) excess += walls[0][c];
    if (walls[1].data != nullptr && c[axis] == box.hi[axis] - 1) excess += walls[1][c];
    return {-lower, excess + lower + upper, -upper, (times_capacity ? mass : 1) * b[c]};
  }
};

// What a method solves: the rows within a box, cut off from whatever lies beyond its ends.
template <class Rows>
struct OpenLines {
  Rows rows;
  Box box;
  int axis;
  bool for_coupling;  // take as right-hand side the entries that were cut

  HEPTAD_KERNEL int length() const { return box.extent(axis); }

  HEPTAD_KERNEL Row operator()(Index c) const {
    const Row row = rows(c, axis);
    const double lower = c[axis] == box.lo[axis] ? 0 : row.lower;
    const double upper = c[axis] == box.hi[axis] - 1 ? 0 : row.upper;
    return {lower, row.diagonal, upper, for_coupling ? (row.lower - lower) + (row.upper - upper) : row.rhs};
  }
};

}  // namespace heptad
