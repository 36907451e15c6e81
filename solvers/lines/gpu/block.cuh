// Moves the rows of a GPU block between memory and registers. A block holds `width` lines, or one piece of
// each, and a thread computes one chunk of consecutive rows. Neighbouring threads have neighbouring lines,
// which matches the storage of interleaved lines. Contiguous lines are read and written in memory order, and
// transposed in shared memory.
#pragma once

#include <cuda_pipeline_primitives.h>

#include "solvers/lines/pieces.hpp"
#include "solvers/runtime/launch.cuh"
#include "solvers/runtime/warp_reduction.cuh"

namespace heptad::gpu_lines {

inline constexpr std::size_t double_bytes = sizeof(double);

template <class T>
__device__ T* shared() {
  extern __shared__ __align__(16) std::byte memory[];
  return reinterpret_cast<T*>(memory);
}

template <class L>
constexpr KernelSize size_for(Kernel kernel) {
  return size_of(kernel, block_size<typename L::Coefficient>, L::constant_bands, L::axis);
}

// Registers cannot be indexed, so `pick` and `put` test every element against a one-bit mask.
template <class T, int rows>
__device__ T pick(const T (&values)[rows], unsigned bit) {
  T value = values[0];
#pragma unroll
  for (int n = 1; n < rows; ++n) value = (bit >> n & 1) != 0 ? values[n] : value;
  return value;
}

template <class T, int rows>
__device__ void put(T (&values)[rows], unsigned bit, const T& value) {
#pragma unroll
  for (int n = 0; n < rows; ++n) values[n] = (bit >> n & 1) != 0 ? value : values[n];
}

// The block's threads are `width` by `chunks`.
__device__ inline int chunk() { return static_cast<int>(threadIdx.y); }
__device__ inline int thread() { return static_cast<int>(threadIdx.y * blockDim.x + threadIdx.x); }

// A Seat is a thread's rows of a piece: first, first + step, and so on. Spare threads repeat the last line.
template <int axis, int rows>
struct Seat {
  int slot;  // the line's number within the block
  int first;
  int step;
  Piece piece;
  bool live;

  __device__ static Seat for_computing(const NumberedPlan& plan) {
    return of(plan, threadIdx.x, chunk() * rows, 1);
  }

  __device__ static Seat in_memory(const NumberedPlan& plan) {
    if (axis != 0) return for_computing(plan);
    const Divisor& chunks = plan.chunks_of_a_piece;
    return of(plan, chunks.quotient(thread()), chunks.remainder(thread()), plan.chunks);
  }

  __device__ int position(int n) const { return first + n * step; }
  __device__ bool holds(int n) const { return position(n) < piece.count; }

  // Rows past the end reread the last row, because a branch would delay the loads after it.
  __device__ Index cell(int n) const { return piece.start + min(position(n), piece.count - 1) * unit(axis); }

  // These masks mark which of the thread's rows is the first, or the last, of the line.
  __device__ unsigned first_of_line() const { return first == 0 && piece.number == 0 ? 1 : 0; }
  __device__ unsigned last_of_line(const NumberedPlan& plan) const {
    const unsigned ahead = plan.set.box.hi[axis] - 1 - piece.start[axis] - first;
    const unsigned n = axis == 0 ? plan.chunks_of_a_piece.quotient(ahead) : ahead;
    return n < rows && n * step == ahead ? 1U << n : 0;
  }

 private:
  __device__ static Seat of(const NumberedPlan& plan, int slot, int first, int step) {
    const unsigned line = plan.pieces_of_a_line.quotient(blockIdx.x) * plan.width + slot;
    const unsigned number = plan.pieces_of_a_line.remainder(blockIdx.x);
    return {slot, first, step, Piece::of<axis>(plan, min(line, plan.lines - 1), number), line < plan.lines};
  }
};

// Padding after each chunk, and staggered line starts, put a warp's threads on different memory banks.
HEPTAD_KERNEL int line_pitch(const LinePlan& plan) {
  constexpr int banks = 16;
  const int values = plan.chunks * (plan.rows + 1);
  return plan.width < banks ? divide_up(values, banks) * banks + banks / plan.width : values | 1;
}

// Transposes the rows of contiguous lines from one Seat to another, one double at a time.
template <int axis, int rows, class T, int batch>
__device__ void transpose_rows(const LinePlan& plan, const Seat<axis, rows>& from, const Seat<axis, rows>& to,
                               T (&values)[batch]) {
  if (axis != 0) return;
  const int pitch = line_pitch(plan);
  const auto place = [&](const Seat<axis, rows>& seat, int n) {
    const unsigned position = seat.position(n);
    return shared<double>() + (seat.slot * pitch + position + position / rows);
  };
  constexpr int parts = sizeof(T) / double_bytes;
#pragma unroll(parts <= 64 ? parts : 1)
  for (int part = 0; part < parts; ++part) {
#pragma unroll
    for (int n = 0; n < batch; ++n) *place(from, n) = reinterpret_cast<double*>(&values[n])[part];
    __syncthreads();
#pragma unroll
    for (int n = 0; n < batch; ++n) reinterpret_cast<double*>(&values[n])[part] = *place(to, n);
    __syncthreads();
  }
}

// The inputs of `result` are staged at the end of shared memory, interleaved across the threads.
template <class L, int rows>
__device__ double& needed(int row, int value) {
  unsigned bytes = 0;
  asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(bytes));
  const int threads = static_cast<int>(blockDim.x * blockDim.y);
  return (shared<double>() + bytes / double_bytes +
          thread())[(row * L::needs + value - rows * L::needs) * threads];
}

// Starts copying the inputs of `result`, so that the block does not wait for memory a second time.
template <int rows, class L>
__device__ void request_needs(const L& lines, const NumberedPlan& plan) {
  if constexpr (L::needs > 0) {
    const auto seat = Seat<L::axis, rows>::in_memory(plan);
#pragma unroll
    for (int n = 0; n < rows; ++n) {
      for (int value = 0; value < L::needs; ++value)
        __pipeline_memcpy_async(&needed<L, rows>(n, value), &lines.need(seat.cell(n), value), sizeof(double));
    }
    __pipeline_commit();
  }
}

// Loads the thread's rows, starting at `from`. Contiguous lines must be loaded in one batch.
template <int rows, class L, int batch>
__device__ void load(const L& lines, const NumberedPlan& plan, int from, typename L::Equation (&row)[batch]) {
  const auto seat = Seat<L::axis, rows>::in_memory(plan);
#pragma unroll
  for (int n = 0; n < batch; ++n) row[n] = lines.row(seat.cell(from + n));

  const unsigned special =
      lines.is_interior(seat.piece.start) ? seat.first_of_line() | seat.last_of_line(plan) : ~0U;
  for (unsigned left = special >> from & ((1U << batch) - 1); left != 0; left &= left - 1) {
    const unsigned bit = left & -left;
    auto completed = pick(row, bit);
    lines.apply_boundary(seat.cell(from + __ffs(bit) - 1), completed);
    put(row, bit, completed);
  }
  transpose_rows(plan, seat, Seat<L::axis, rows>::for_computing(plan), row);
}

template <class L>
__device__ void store_sums(const LineJob& job, const LineSums& sums) {
  if constexpr (L::sums > 0) {
    Reduction<L::sums> used;
    for (int n = 0; n < L::sums; ++n) used.value[n] = sums[n];
    used = warp_total(used);
    LineSums total{};
    for (int n = 0; n < L::sums; ++n) total.value[n] = used[n];
    const Count warps = blockDim.x * blockDim.y / warp_lanes;
    if (thread() % warp_lanes == 0) job.parts[blockIdx.x * warps + thread() / warp_lanes] = total;
  }
}

template <class L, int rows>
__device__ void deliver_rows(const L& lines, const LineJob& job, const Seat<L::axis, rows>& seat,
                             typename L::Value (&x)[rows], LineSums& sums) {
  const unsigned last = seat.last_of_line(job.plan);
  if (seat.first_of_line() != 0) lines.boundary_flux(seat.cell(0), 0, x[0], sums);
  if (last != 0) lines.boundary_flux(seat.cell(__ffs(last) - 1), 1, pick(x, last), sums);
  double size = 0;
#pragma unroll
  for (int n = 0; n < rows; ++n) size += magnitude(x[n]);
  job.check(seat.piece.line, size);

  decltype(lines.result(Index{}, x[0], Needs{}, sums)) results[rows];
#pragma unroll
  for (int n = 0; n < rows; ++n) {
    Needs given{};
    for (int value = 0; value < L::needs; ++value) given[value] = needed<L, rows>(n, value);
    LineSums with_row = sums;
    results[n] = lines.result(seat.cell(n), x[n], given, with_row);
    sums = seat.holds(n) ? with_row : sums;
  }
#pragma unroll
  for (int n = 0; n < rows; ++n) {
    if (seat.holds(n)) lines.store(seat.cell(n), results[n]);
  }
}

// Stores a solution x that is laid out as the threads computed it. Shared memory must be free.
template <class L, int rows>
__device__ void store(const L& lines, const LineJob& job, typename L::Value (&x)[rows]) {
  auto seat = Seat<L::axis, rows>::in_memory(job.plan);
  asm volatile("" : "+r"(seat.first));  // otherwise the load addresses stay in registers until here

  transpose_rows(job.plan, Seat<L::axis, rows>::for_computing(job.plan), seat, x);
  if (L::needs > 0) __pipeline_wait_prior(0);
  LineSums sums{};
  if (seat.live) deliver_rows(lines, job, seat, x, sums);
  store_sums<L>(job, sums);
}

// `bytes` is the shared memory that the kernel needs for its own arrays.
template <class L, class... More>
void launch(Context& context, void (*kernel)(L, LineJob, More...), std::size_t bytes, const L& lines,
            const LineJob& job, More... more) {
  const LinePlan& plan = job.plan;
  if (plan.method != LineMethod::thomas) {
    if (L::axis == 0) bytes = std::max(bytes, plan.width * line_pitch(plan) * sizeof(double));
    bytes += L::needs * sizeof(double) * plan.piece_rows() * plan.width;
  }
  constexpr std::size_t given_unasked = 48 << 10;
  if (bytes > given_unasked)
    cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, static_cast<int>(bytes));

  const LaunchShape shape{.blocks = static_cast<unsigned>(plan.bundles()),
                          .threads = dim3(plan.width, plan.chunks),
                          .shared_bytes = bytes,
                          .blocks_of_a_cluster = plan.in_clusters() ? static_cast<unsigned>(plan.pieces) : 1,
                          .starts_early = plan.kernel == Kernel::short_chunks};
  launch_kernel(context, kernel, shape, lines, job, more...);
}

}  // namespace heptad::gpu_lines
