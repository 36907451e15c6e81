#include "solvers/lines/line_solver.hpp"

#include <algorithm>

#include "solvers/lines/cyclic_reduction.hpp"
#include "solvers/lines/thomas.hpp"

#ifdef __CUDACC__
#include "solvers/lines/thomas_pcr.cuh"
#endif

namespace heptad {
namespace {

constexpr int longest_in_a_block = 4096;
constexpr int hybrid_pcr_rows = 64;

int work_fields(const Box& box, LineMethod method, Backend backend) {
  int fields = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const LineMethod used = resolved(method, box, axis, backend);
    if (used == LineMethod::thomas) fields = std::max(fields, 1);
    if (used == LineMethod::cr) fields = std::max(fields, 3);
    if (used == LineMethod::pcr || used == LineMethod::cr_pcr) fields = 6;
  }
  return fields;
}

bool any(const Periodicity& periodic) { return periodic[0] || periodic[1] || periodic[2]; }

// A periodic line is an open one less its last unknown, s. If the open line gives y for the right-hand side
// and z for its coupling to s, then x = y - s z, and the last row fixes s.
template <class Rows>
HEPTAD_KERNEL void close_line(Index last, Rows rows, int axis, int length, In z, Out y) {
  const Row row = rows(last, axis);
  const Index before = last - unit(axis);
  const Index first = last - (length - 1) * unit(axis);
  y[last] = length == 1 ? row.rhs / (row.lower + row.diagonal + row.upper)
                        : (row.rhs - row.lower * y[before] - row.upper * y[first]) /
                              (row.diagonal - row.lower * z[before] - row.upper * z[first]);
}

HEPTAD_KERNEL void subtract_coupling(Index c, int axis, int last, In z, Out y) {
  y[c] -= y[c.with(axis, last)] * z[c];
}

}  // namespace

LineMethod resolved(LineMethod method, const Box& box, int axis, Backend backend) {
  if (method != LineMethod::automatic && method != LineMethod::thomas_pcr) return method;
  if (backend == Backend::cpu) return LineMethod::thomas;
  constexpr int shortest_to_share = 9;
  constexpr Count lines_that_fill_a_gpu = 8192;
  const int length = box.extent(axis);
  if (method == LineMethod::automatic && length < shortest_to_share) return LineMethod::thomas;
  if (length <= longest_in_a_block) return LineMethod::thomas_pcr;
  return axis != 0 && box.size() / length >= lines_that_fill_a_gpu ? LineMethod::thomas : LineMethod::cr_pcr;
}

LineSolver::LineSolver(Context& context, const Box& box, const Periodicity& periodic, LineMethod method)
    : box_(box), periodic_(periodic), method_(method) {
  for (int n = work_fields(box, method, context.backend()); n > 0; --n) work_.emplace_back(context, box);
  if (any(periodic)) coupling_ = Field<>(context, box);
}

std::size_t LineSolver::bytes(const Box& box, const Periodicity& periodic, LineMethod method,
                              Backend backend) {
  return (work_fields(box, method, backend) + (any(periodic) ? 1 : 0)) * Layout(box).size() * sizeof(double);
}

template <class Rows>
void LineSolver::solve_open(Context& context, const OpenLines<Rows>& lines, Out x) {
  const auto rows = [&](std::size_t n) {
    return UnitRows{work_[n].out(), work_[n + 1].out(), work_[n + 2].out()};
  };
  switch (resolved(method_, box_, lines.axis, context.backend())) {
#ifdef __CUDACC__
    case LineMethod::thomas_pcr:
      return solve_by_thomas_pcr(context, lines, x);
#endif
    case LineMethod::cr:
      return solve_by_reduction(context, lines, 1, rows(0), {}, x);
    case LineMethod::pcr:
      return solve_by_reduction(context, lines, lines.length(), rows(0), rows(3), x);
    case LineMethod::cr_pcr:
      return solve_by_reduction(context, lines, hybrid_pcr_rows, rows(0), rows(3), x);
    default:
      return solve_by_thomas(context, lines, work_[0].out(), x);
  }
}

template <class Rows>
void LineSolver::solve(Context& context, const Rows& rows, int axis, Out x) {
  if (!periodic_[axis]) return solve_open<Rows>(context, {rows, box_, axis, false}, x);

  const int last = box_.hi[axis] - 1;
  const Box open = box_.with(axis, box_.lo[axis], last);
  if (open.size() > 0) {
    solve_open<Rows>(context, {rows, open, axis, true}, coupling_.out());
    solve_open<Rows>(context, {rows, open, axis, false}, x);
  }
  for_each<close_line<Rows>>(context, box_.last_layer(axis), rows, axis, box_.extent(axis), coupling_.in(),
                             x);
  for_each<subtract_coupling>(context, open, axis, last, coupling_.in(), x);
}

template void LineSolver::solve(Context&, const StoredRows&, int, Out);
template void LineSolver::solve(Context&, const DiffusionRows&, int, Out);

}  // namespace heptad
