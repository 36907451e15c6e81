// Cyclic reduction (CR) and parallel cyclic reduction (PCR), a pass over memory per level, for any length.
// A CR level keeps every second row, and solves for the others on the way back. A PCR level doubles the reach
// of every row, until none has a neighbour. CR until few rows are left, then PCR, is the hybrid of the two.
#pragma once

#include "solvers/lines/elimination.hpp"
#include "solvers/runtime/for_each.hpp"

namespace heptad {

struct UnitRows {
  Out a;
  Out c;
  Out d;

  HEPTAD_KERNEL UnitRow at(Index cell) const { return {a[cell], c[cell], d[cell]}; }
  HEPTAD_KERNEL void set(Index cell, const UnitRow& row) const {
    a[cell] = row.a;
    c[cell] = row.c;
    d[cell] = row.d;
  }
};

namespace cyclic {

template <class Lines>
HEPTAD_KERNEL void load(Index c, Lines lines, UnitRows rows) {
  rows.set(c, normalised(lines(c)));
}

}  // namespace cyclic

// Solves the lines held in `rows`, which it overwrites. PCR takes over at `pcr_rows` rows a line, and needs
// `spare` unless that is 1.
void reduce_cyclically(Context& context, const Box& box, int axis, int pcr_rows, UnitRows rows,
                       UnitRows spare, Out x);

template <class Lines>
void solve_by_reduction(Context& context, const Lines& lines, int pcr_rows, UnitRows rows, UnitRows spare,
                        Out x) {
  for_each<cyclic::load<Lines>>(context, lines.box, lines, rows);
  reduce_cyclically(context, lines.box, lines.axis, pcr_rows, rows, spare, x);
}

}  // namespace heptad
