#include "solvers/lines/banded.hpp"

#include "solvers/lines/solve.hpp"
#include "solvers/lines/stored.hpp"

namespace heptad {
namespace {

template <int axis, int count>
struct StoredBands {
  std::array<In, count> bands;

  HEPTAD_KERNEL double operator()(Index c, int band) const { return at<axis>(bands[band], c); }

  void prefetch_row(Index c) const {
    for (const In& band : bands) prefetch(band[c]);
  }
};

template <int axis, int n>
using StoredGroups = BandedLines<axis, n, StoredBands<axis, 2 * n + 1>>;

// A periodic line of seven bands has no end at which to fill a group. So its blocks are 4 x 4, and each takes
// three rows or four.
template <int axis>
struct HeptadiagonalRings : Lines<axis, Row<Block<4>>, Block<4>> {
  static constexpr bool any_method = false;

  Box box;
  StoredBands<axis, 7> bands;
  In rhs;
  Out x;

  // The first row of a group, counted on through the turns of the ring.
  HEPTAD_KERNEL int start(int group) const {
    const int groups = divide_up(box.extent(axis), 4);
    return static_cast<int>(Count{group + groups} * box.extent(axis) / groups) - box.extent(axis);
  }

  HEPTAD_KERNEL Row<Block<4>> row(Index group) const {
    const int own = group[axis];
    const std::array starts{start(own - 1), start(own), start(own + 1), start(own + 2)};
    const auto cell = [&](int i) { return group.with(axis, box.lo[axis] + starts[1] + i); };
    const auto block = [&](int place) {
      return block_of<4>([&](int i, int j) -> double {
        if (starts[1] + i == starts[2]) return place == 1 && i == j ? 1 : 0;
        const int offset = starts[place] + j - starts[1] - i;
        return starts[place] + j < starts[place + 1] && std::abs(offset) <= 3 ? bands(cell(i), offset + 3)
                                                                              : 0;
      });
    };
    return {block(0), block(1), block(2),
            Column<4>::of([&](int i) { return starts[1] + i < starts[2] ? rhs[cell(i)] : 0; })};
  }

  HEPTAD_KERNEL void store(Index group, const Column<4>& values) const {
    const int first = start(group[axis]);
    const int count = start(group[axis] + 1) - first;
    for_indices<4>([&](int i) {
      if (i < count) x[group.with(axis, box.lo[axis] + first + i)] = values[i];
    });
  }
};

}  // namespace

void solve_pentadiagonal(Context& context, LineSolver& solver, const LineSet& set,
                         const std::array<In, 5>& bands, In rhs, Out x) {
  if (set.axis == 0) return solver.solve(context, StoredGroups<0, 2>{{}, set.box, {bands}, rhs, x});
  solver.solve(context, StoredGroups<1, 2>{{}, set.box, {bands}, rhs, x});
}

void solve_heptadiagonal(Context& context, LineSolver& solver, const LineSet& set,
                         const std::array<In, 7>& bands, In rhs, Out x) {
  if (set.periodic && set.axis == 0)
    return solver.solve(context, HeptadiagonalRings<0>{{}, set.box, {bands}, rhs, x});
  if (set.periodic) return solver.solve(context, HeptadiagonalRings<1>{{}, set.box, {bands}, rhs, x});
  if (set.axis == 0) return solver.solve(context, StoredGroups<0, 3>{{}, set.box, {bands}, rhs, x});
  solver.solve(context, StoredGroups<1, 3>{{}, set.box, {bands}, rhs, x});
}

}  // namespace heptad
