// `thomas_pcr` on a GPU for constant bands, where only right-hand sides take registers. Each thread runs the
// recurrence through its chunk from a zero start. The values carried between chunks obey a recurrence too, on
// which PCR is a prefix scan. The scan ends early where the diagonal dominates.
#pragma once

#include "solvers/lines/gpu/block.cuh"

namespace heptad::gpu_lines {

// A chunk carries  value + share * incoming  on to the next chunk.
struct alignas(16) Handover {
  double value;
  double share;
};

// Returns the value carried into this chunk from the previous chunk (direction 1) or the next one (-1).
template <int direction>
__device__ double handed(const LineJob& job, Handover own) {
  const LinePlan& plan = job.plan;
  const int upstream = direction > 0 ? chunk() : plan.chunks - 1 - chunk();
  const int threads = plan.width * plan.chunks;
  // Each direction has two arrays of its own, and uses them in turn.
  Handover* now = shared<Handover>() + (direction > 0 ? 0 : 2 * threads) + thread();
  int to_other = threads;
  for (int distance = 1;; distance *= 2) {
    *now = own;
    __syncthreads();
    if (distance >= job.factors.reach) return upstream > 0 ? now[-direction * plan.width].value : 0;
    if (upstream >= distance) {
      const Handover other = now[-direction * distance * plan.width];
      own = {own.value + own.share * other.value, own.share * other.share};
    }
    now += to_other;
    to_other = -to_other;
  }
}

template <int rows>
__device__ void close_ring(const LineJob& job, double (&x)[rows]) {
  Pair& ends = shared<Pair>()[threadIdx.x];
  const int last = job.plan.set.length() - 1 - chunk() * rows;
  if (chunk() == 0) ends.first = x[0];
  if (last >= 0 && last < rows) ends.second = pick(x, 1U << last);
  __syncthreads();
  const double amount = ends.first + job.factors.weight * ends.second;
#pragma unroll
  for (int n = 0; n < rows; ++n) x[n] -= job.factors.coupling[n * job.plan.chunks + chunk()] * amount;
}

// Interleaved lines are read in short pieces of many rows, which memory serves slowly. So the blocks of one
// sheet of lines prefetch the next sheet in whole rows, `rows` adjacent cells a thread.
template <int rows, class L>
__device__ void prefetch_next_sheet(const L& lines, const NumberedPlan& plan) {
  const Box& box = plan.set.box;
  const Index start = plan.start<L::axis>(blockIdx.x * plan.width);
  const unsigned position = ((start.i - box.lo.i) * plan.chunks + thread()) * rows;
  const Index c = start.with(0, box.lo.i + plan.side_by_side.remainder(position)) +
                  plan.side_by_side.quotient(position) * unit(L::axis) + unit(3 - L::axis);
  if (!box.contains(c)) return;
  lines.prefetch_row(c);
  if constexpr (L::needs > 0) {
    for (int n = 0; n < L::needs; ++n) prefetch(lines.need(c, n));
  }
}

template <class L, Kernel kernel>
__global__ void __launch_bounds__(size_for<L>(kernel).threads, size_for<L>(kernel).blocks)
    solve_factored(const __grid_constant__ L lines, const __grid_constant__ LineJob job) {
  constexpr int rows = size_for<L>(kernel).rows;
  const LinePlan& plan = job.plan;
  const Factors& factors = job.factors;
  const auto at = [&](int n) { return n * plan.chunks + chunk(); };

  double x[rows];
  follow_last_kernel();
  if constexpr (L::axis != 0 && kernel == Kernel::chunks) prefetch_next_sheet<rows>(lines, job.plan);
  request_needs<rows>(lines, job.plan);
  load<rows>(lines, job.plan, 0, x);

  double carried = 0;
#pragma unroll
  for (int n = 0; n < rows; ++n) {
    const Factors::Down down = factors.down[at(n)];
    x[n] = carried = down.inverse * x[n] - down.a * carried;
  }
  const double before = handed<1>(job, {carried, factors.up[at(rows - 1)].share_of_before});

  carried = 0;
#pragma unroll
  for (int n = rows - 1; n >= 0; --n) {
    const Factors::Up up = factors.up[at(n)];
    x[n] = carried = x[n] + up.share_of_before * before - up.c * carried;
  }
  const double after = handed<-1>(job, {carried, factors.share_of_after[at(0)]});
#pragma unroll
  for (int n = 0; n < rows; ++n) x[n] += factors.share_of_after[at(n)] * after;

  if (plan.set.periodic) close_ring(job, x);
  if (L::axis == 0) __syncthreads();
  store(lines, job, x);
}

template <class L>
void solve_by_factors(Context& context, const L& lines, const LineJob& job) {
  const LinePlan& plan = job.plan;
  launch(context,
         plan.kernel == Kernel::chunks ? solve_factored<L, Kernel::chunks>
                                       : solve_factored<L, Kernel::short_chunks>,
         4 * sizeof(Handover) * plan.width * plan.chunks, lines, job);
}

}  // namespace heptad::gpu_lines
