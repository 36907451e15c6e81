#include "solvers/lines/cyclic_reduction.hpp"

#include <utility>

namespace heptad {
namespace {

// Rows first, first + stride, ... of every line, each coupled to the rows `reach` away.
struct Level {
  Box box;
  int axis;
  int first;
  int stride;
  int reach;

  Box domain() const { return box.with(axis, 0, divide_up(box.extent(axis) - first, stride)); }
  HEPTAD_KERNEL Index cell(Index n) const { return n.with(axis, box.lo[axis] + first + n[axis] * stride); }
  HEPTAD_KERNEL bool has_before(Index c) const { return c[axis] - reach >= box.lo[axis]; }
  HEPTAD_KERNEL bool has_after(Index c) const { return c[axis] + reach < box.hi[axis]; }
  HEPTAD_KERNEL Index step() const { return reach * unit(axis); }
};

HEPTAD_KERNEL void double_reach(Index n, Level level, UnitRows from, UnitRows to) {
  const Index c = level.cell(n);
  const UnitRow before = level.has_before(c) ? from.at(c - level.step()) : UnitRow{};
  const UnitRow after = level.has_after(c) ? from.at(c + level.step()) : UnitRow{};
  to.set(c, without_neighbours(from.at(c), before, after));
}

HEPTAD_KERNEL void substitute(Index n, Level level, UnitRows rows, Out x) {
  const Index c = level.cell(n);
  const double before = level.has_before(c) ? x[c - level.step()] : 0;
  const double after = level.has_after(c) ? x[c + level.step()] : 0;
  x[c] = rows.d[c] - rows.a[c] * before - rows.c[c] * after;
}

}  // namespace

void reduce_cyclically(Context& context, const Box& box, int axis, int pcr_rows, UnitRows rows,
                       UnitRows spare, Out x) {
  const int length = box.extent(axis);
  int stride = 1;
  for (; length / stride > pcr_rows; stride *= 2) {
    const Level kept{box, axis, 2 * stride - 1, 2 * stride, stride};
    for_each<double_reach>(context, kept.domain(), kept, rows, rows);
  }

  Level left{box, axis, stride - 1, stride, stride};
  UnitRows reduced = rows;
  for (; left.first + left.reach < length; left.reach *= 2) {
    for_each<double_reach>(context, left.domain(), left, reduced, spare);
    std::swap(reduced, spare);
  }
  for_each<substitute>(context, left.domain(), left, reduced, x);

  for (stride /= 2; stride >= 1; stride /= 2) {
    const Level dropped{box, axis, stride - 1, 2 * stride, stride};
    for_each<substitute>(context, dropped.domain(), dropped, rows, x);
  }
}

}  // namespace heptad
