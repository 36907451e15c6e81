#include "discretization/models/option/sweeps.hpp"
#include "solvers/lines/banded.hpp"
#include "solvers/lines/solve.hpp"

namespace heptad::option {
namespace {

template <int axis>
struct UpwindedBands {
  Sweep sweep;

  HEPTAD_KERNEL double operator()(Index c, int band) const { return sweep.band<axis>(c, band - 2); }
  static void prefetch_row(Index /*c*/) {}
};

template <int axis>
struct UpwindedLines : BandedLines<axis, 2, UpwindedBands<axis>> {
  static constexpr bool any_method = false;
};

}  // namespace

void sweep_upwinded(Context& context, LineSolver& solver, int axis, Box box, const Sweep& sweep) {
  with_axis(axis, [&](auto along) {
    solver.solve(context, UpwindedLines<along>{{{}, box, {sweep}, sweep.rhs, sweep.x}});
  });
}

}  // namespace heptad::option
