#pragma once

#include "solvers/lines/gpu/block.cuh"
#include "solvers/lines/thomas.hpp"

namespace heptad::gpu_lines {

template <bool periodic, class L>
__device__ void solve_line(const L& lines, const LineJob& job, Count line, LineSums& sums) {
  using C = typename L::Coefficient;
  const LineSet& set = job.plan.set;
  const int length = set.length();
  const Index start = set.start(line);
  const EliminatedRows<C> rows(job.work, length, set.count());

  UnitRow<C> row = UnitRow<C>::as_before();
  for (int n = 0; n < length; ++n) {
    row = without_before(complete_row(lines, set.box, start + n * unit(L::axis)), row);
    if (n + 1 < length) rows.template set<periodic>(n, line, row);
  }

  typename L::Value last = row.d;
  if (periodic) {
    UnitRow<C> first = UnitRow<C>::as_after();
    for (int n = length - 2; n >= 0; --n) first = without_after(rows.template get<true>(n, line), first);
    last = last_unknown(row, first);
  }

  typename L::Value x = last;
  for (int n = length - 1; n >= 0; --n) {
    if (n + 1 < length) x = rows.template get<periodic>(n, line).value(last, x);
    deliver(lines, set.box, start + n * unit(L::axis), x, sums);
  }
  job.check(line, magnitude(x));
}

// With 3 x 3 blocks, the compiler's own choice of registers leaves too few warps to hide the latency of
// memory.
template <class L>
constexpr int least_resident_blocks = block_size<typename L::Coefficient> == 3 && !L::may_be_periodic ? 4 : 0;

template <class L>
__global__ __launch_bounds__(thomas_threads, least_resident_blocks<L>) void solve_by_thomas(
    const __grid_constant__ L lines, const __grid_constant__ LineJob job) {
  const Count line = Count{blockIdx.x} * blockDim.x + threadIdx.x;
  LineSums sums{};
  if (line < job.plan.set.count()) {
    if (L::may_be_periodic && job.plan.set.periodic) {
      solve_line<L::may_be_periodic>(lines, job, line, sums);
    } else {
      solve_line<false>(lines, job, line, sums);
    }
  }
  store_sums<L>(job, sums);
}

}  // namespace heptad::gpu_lines
