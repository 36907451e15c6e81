#include "discretization/models/option/sweeps.hpp"
#include "solvers/lines/paired.hpp"
#include "solvers/lines/solve.hpp"
#include "solvers/runtime/for_each.hpp"

namespace heptad::option {
namespace {

template <int axis>
struct UpwindedBands {
  Sweep sweep;

  HEPTAD_KERNEL double operator()(Index c, int band) const { return sweep.band<axis>(c, band - 2); }
  static void prefetch_row(Index /*c*/) {}
};

template <int axis>
struct UpwindedLines : PairedLines<axis, UpwindedBands<axis>> {
  static constexpr bool any_method = false;
};

using FactorRow = SharedFactor::Row;

HEPTAD_KERNEL void assemble_row(Count place, int count, const Sweep& sweep, FactorRow* rows) {
  const Index c{0, static_cast<int>(place % count), static_cast<int>(place / count)};
  rows[place] = {{sweep.band<1>(c, -1), sweep.band<1>(c, -2)},
                 {sweep.band<1>(c, 1), sweep.band<1>(c, 2)},
                 sweep.band<1>(c, 0)};
}

HEPTAD_KERNEL void factor_rows(Count member, int count, FactorRow* all_rows) {
  FactorRow* const rows = all_rows + member * count;
  FactorRow last{};
  FactorRow before{};
  FactorRow next = rows[0];
  for (int n = 0; n < count; ++n) {
    FactorRow row = next;
    next = rows[std::min(n + 1, count - 1)];
    row.lower[1] *= before.inverse_diagonal;
    row.lower[0] = (row.lower[0] - row.lower[1] * before.upper[0]) * last.inverse_diagonal;
    row.upper[0] -= row.lower[0] * last.upper[1];
    row.inverse_diagonal =
        1 / (row.inverse_diagonal - row.lower[1] * before.upper[1] - row.lower[0] * last.upper[0]);
    rows[n] = row;
    before = last;
    last = row;
  }
}

// Several values are loaded before the first is stored, so that their latencies overlap.
template <bool forward>
HEPTAD_KERNEL void substitute(Index line, int count, const FactorRow* rows, const Out& x) {
  constexpr int together = 8;
  const auto node = [&](int n) { return forward ? std::min(n, count - 1) : std::max(count - 1 - n, 0); };
  double last = 0;
  double before = 0;
  for (int first = 0; first < count; first += together) {
    std::array<double, together> values;
    for (int n = 0; n < together; ++n) values[n] = x[line.with(1, node(first + n))];
    for (int n = 0; n < together; ++n) {
      const FactorRow& row = rows[node(first + n)];
      values[n] = forward ? values[n] - row.lower[1] * before - row.lower[0] * last
                          : (values[n] - row.upper[1] * before - row.upper[0] * last) * row.inverse_diagonal;
      before = last;
      last = values[n];
    }
    for (int n = 0; n < together; ++n) {
      if (first + n < count) x[line.with(1, node(first + n))] = values[n];
    }
  }
}

HEPTAD_KERNEL void solve_line(Count place, int lines, int count, const FactorRow* all_rows, const Out& x) {
  const Index line{static_cast<int>(place) % lines, 0, static_cast<int>(place) / lines};
  const FactorRow* const rows = all_rows + Count{line.k} * count;
  substitute<true>(line, count, rows, x);
  substitute<false>(line, count, rows, x);
}

}  // namespace

SharedFactor::SharedFactor(Context& context, Box box)
    : box_(box), rows_(context, Count{box.extent(1)} * box.extent(2)) {}

void SharedFactor::factor(Context& context, const Operator& equation, double theta) {
  for_each<assemble_row>(context, rows_.size(), box_.extent(1), Sweep{equation, theta, {}, {}}, rows_.data());
  for_each<factor_rows>(context, Count{box_.extent(2)}, box_.extent(1), rows_.data());
}

void SharedFactor::solve(Context& context, Out x) const {
  for_each<solve_line>(context, Count{box_.extent(0)} * box_.extent(2), box_.extent(0), box_.extent(1),
                       rows_.data(), x);
}

void sweep_upwinded(Context& context, LineSolver& solver, int axis, Box box, const Sweep& sweep) {
  with_axis(axis, [&](auto along) {
    solver.solve(context, UpwindedLines<along>{{{}, box, {sweep}, sweep.rhs, sweep.x}});
  });
}

}  // namespace heptad::option
