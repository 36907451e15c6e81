// The elimination steps that all line methods share. None pivots: lines must be diagonally dominant or
// positive definite.
#pragma once

#include "solvers/lines/rows.hpp"

namespace heptad {

// a x(before) + x + c x(after) = d. All zeros stands for a row beyond the end of the line.
struct UnitRow {
  double a = 0;
  double c = 0;
  double d = 0;
};

HEPTAD_KERNEL UnitRow normalised(const Row& row) {
  const double inverse = 1 / row.diagonal;
  return {row.lower * inverse, row.upper * inverse, row.rhs * inverse};
}

// Removes the unknown before, so that the row reaches back as far as that one's row does.
HEPTAD_KERNEL UnitRow without_before(const Row& row, const UnitRow& before) {
  return normalised({-row.lower * before.a, row.diagonal - row.lower * before.c, row.upper,
                     row.rhs - row.lower * before.d});
}

// Removes both neighbours, which doubles the row's reach.
HEPTAD_KERNEL UnitRow without_neighbours(const UnitRow& row, const UnitRow& before, const UnitRow& after) {
  return normalised({-row.a * before.a, 1 - row.a * before.c - row.c * after.a, -row.c * after.c,
                     row.d - row.a * before.d - row.c * after.d});
}

}  // namespace heptad
