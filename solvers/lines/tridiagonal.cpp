#include "solvers/lines/solve.hpp"
#include "solvers/lines/stored.hpp"

namespace heptad {
namespace {

template <int axis>
struct StoredLines : Lines<axis> {
  LineSet set;
  std::array<In, 3> bands;
  In rhs;
  Out x;

  HEPTAD_KERNEL Row<> row(Index c) const {
    return {at<axis>(bands[0], c), at<axis>(bands[1], c), at<axis>(bands[2], c), at<axis>(rhs, c)};
  }
  HEPTAD_KERNEL void apply_boundary(Index c, Row<>& row) const {
    if (!set.periodic && c[axis] == set.box.lo[axis]) row.lower = 0;
    if (!set.periodic && c[axis] == set.box.hi[axis] - 1) row.upper = 0;
  }
  HEPTAD_KERNEL void store(Index c, double value) const { at<axis>(x, c) = value; }

  void prefetch_row(Index c) const {
    for (const In& band : bands) prefetch(band[c]);
    prefetch(rhs[c]);
  }
  void prefetch_result(Index c) const { prefetch(x[c]); }
};

template <int axis>
struct ConstantLines : Lines<axis, double> {
  In rhs;
  Out x;

  HEPTAD_KERNEL double row(Index c) const { return at<axis>(rhs, c); }
  HEPTAD_KERNEL void store(Index c, double value) const { at<axis>(x, c) = value; }

  HEPTAD_KERNEL void prefetch_row(Index c) const { prefetch(rhs[c]); }
  void prefetch_result(Index c) const { prefetch(x[c]); }
};

}  // namespace

void solve_tridiagonal(Context& context, LineSolver& solver, const LineSet& set,
                       const std::array<In, 3>& bands, In rhs, Out x) {
  if (set.axis == 0) return solver.solve(context, StoredLines<0>{{}, set, bands, rhs, x});
  solver.solve(context, StoredLines<1>{{}, set, bands, rhs, x});
}

void solve_constant(Context& context, LineSolver& solver, const LineSet& set, In rhs, Out x) {
  if (set.axis == 0) return solver.solve(context, ConstantLines<0>{{}, rhs, x});
  solver.solve(context, ConstantLines<1>{{}, rhs, x});
}

}  // namespace heptad
