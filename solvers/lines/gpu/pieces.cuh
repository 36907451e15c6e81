// The GPU version of the methods that split lines into pieces. A block reads its rows once, keeps them in
// registers and shared memory, and writes the solution once.
#pragma once

#include "solvers/lines/gpu/block.cuh"
#include "solvers/lines/levels.hpp"

namespace heptad::gpu_lines {

// Loads the thread's chunk as prepare(row, previous result). Rows from the interface unknown on are padding.
template <class L, int rows, class Prepare>
__device__ void load_chunk(const L& lines, const NumberedPlan& plan,
                           UnitRow<typename L::Coefficient> (&row)[rows], Prepare prepare) {
  using Unit = UnitRow<typename L::Coefficient>;
  // Interleaved rows load in batches, so that only eliminated rows, which are smaller, fill the registers.
  constexpr int batch = L::axis == 0 ? rows : std::clamp(4 / block_size<typename L::Coefficient>, 1, rows);

  const auto seat = Seat<L::axis, rows>::for_computing(plan);
  Unit before = Unit::as_before();
#pragma unroll
  for (int from = 0; from < rows; from += batch) {
    typename L::Equation given[batch];
    load<rows>(lines, plan, from, given);
#pragma unroll
    for (int n = 0; n < batch; ++n) {
      const bool padding = seat.position(from + n) >= seat.piece.inner;
      row[from + n] = before = prepare(padding ? Unit::as_after().whole() : given[n], before);
    }
  }
}

template <class C>
__device__ Run<C> shared_run(const LinePlan& plan, int count) {
  return {shared<UnitRow<C>>() + threadIdx.x, plan.width, count};
}

template <class L, int rows, class C>
__device__ void express_by_chunks(const L& lines, const NumberedPlan& plan, UnitRow<C> (&row)[rows]) {
  load_chunk(lines, plan, row,
             [](const Row<C>& given, const UnitRow<C>& before) { return without_before(given, before); });
  fold_chunk(row, rows);

  const int spacing = plan.width * plan.chunks;
  const Run<C> ends = shared_run<C>(plan, plan.chunks);
  const Run<C> firsts = ends.moved(spacing);
  firsts[chunk()] = row[0];
  __syncthreads();
  ends[chunk()] = end_of_chunk(row[rows - 1], firsts.after(chunk() + 1));
  __syncthreads();
  const Run<C> expressed = levels::by_pcr({plan.chunks, chunk()}, ends, spacing);
  const UnitRow<C> end = expressed[chunk()];
  unfold_chunk(row, rows, expressed.before(chunk() - 1), end);
}

template <class L, int rows, class C>
__device__ void express_by_levels(const L& lines, const NumberedPlan& plan, UnitRow<C> (&row)[rows]) {
  load_chunk(lines, plan, row,
             [](const Row<C>& given, const UnitRow<C>& /*before*/) { return normalised(given); });
  const Run<C> run = shared_run<C>(plan, plan.piece_rows());
  for (int n = 0; n < rows; ++n) run[chunk() * rows + n] = row[n];
  __syncthreads();
  heptad::express_by_levels({plan.chunks, chunk()}, plan.method, run, plan.width * plan.piece_rows());
  for (int n = 0; n < rows; ++n) row[n] = run[chunk() * rows + n];
}

// Each of the interface's rows is written by the thread that holds it.
template <class L, int rows, class C>
__device__ void fill_interface(const L& lines, const NumberedPlan& plan, const Seat<L::axis, rows>& seat,
                               const UnitRow<C> (&row)[rows], InterfaceRows<C>& interface) {
  const Piece& piece = seat.piece;
  if (chunk() == 0) {
    interface.first = row[0];
    interface.own = normalised(complete_row(lines, plan.set.box, piece.start + piece.inner * unit(L::axis)));
    if (piece.inner == 0) interface.last = UnitRow<C>::as_before();
  }
  const int last = piece.inner - 1 - seat.first;
  if (last >= 0 && last < rows) interface.last = pick(row, 1U << last);
}

// Every block of a cluster solves its lines' reduced systems, whose rows start each block's shared memory.
template <class C>
__device__ Outside<C> join_cluster([[maybe_unused]] const LinePlan& plan, [[maybe_unused]] int piece) {
#if __CUDA_ARCH__ >= 900
  const auto sync = [] {
    __cluster_barrier_arrive();
    __cluster_barrier_wait();
  };
  const auto interface = [&](int n) -> const InterfaceRows<C>& {
    return *static_cast<InterfaceRows<C>*>(
        __cluster_map_shared_rank(shared<InterfaceRows<C>>() + threadIdx.x, n));
  };
  const int last = plan.pieces - 1;
  const Run<C> rows = shared_run<C>(plan, last).moved(rows_of_an_interface * plan.width);
  sync();
  for (int n = chunk(); n <= last; n += plan.chunks)
    rows[n] = interface(n).reduced_row(interface(n == last ? 0 : n + 1));
  sync();
  const Run<C> expressed = levels::by_pcr({plan.chunks, chunk()}, rows, plan.pieces * plan.width);
  const ValueOf<C> x = InterfaceRows<C>{expressed[0], expressed[last - 1], rows[last]}.closed().after;
  return {expressed.before(piece - 1).value(x, x), expressed.after(piece).value(x, x)};
#else
  return {};
#endif
}

template <class L, Kernel kernel>
__global__ void __launch_bounds__(size_for<L>(kernel).threads, size_for<L>(kernel).blocks)
    solve_pieces(const __grid_constant__ L lines, const __grid_constant__ LineJob job, Pass pass) {
  using C = typename L::Coefficient;
  constexpr int rows = size_for<L>(kernel).rows;
  constexpr bool chunked = kernel != Kernel::levels;
  const NumberedPlan& plan = job.plan;
  follow_last_kernel();
  if (pass == Pass::to_solution) request_needs<rows>(lines, plan);
  UnitRow<C> row[rows];
  if constexpr (chunked) {
    express_by_chunks(lines, plan, row);
  } else {
    express_by_levels(lines, plan, row);
  }

  Outside<C> outside{};
  if (plan.pieces > 1 || plan.set.periodic) {
    const auto seat = Seat<L::axis, rows>::for_computing(plan);
    if (plan.in_two_passes() && pass == Pass::to_solution) {
      outside = seat.piece.template outside<C>(job);
    } else {
      __syncthreads();
      InterfaceRows<C>& interface = shared<InterfaceRows<C>>()[seat.slot];
      fill_interface(lines, plan, seat, row, interface);
      __syncthreads();
      if (pass == Pass::to_reduced) {
        if (seat.live && chunk() == 0) ReducedSystem<C>(job).rows[seat.piece.interface(plan)] = interface;
        return;
      }
      outside = chunked && plan.pieces > 1 ? join_cluster<C>(plan, seat.piece.number) : interface.closed();
    }
  }

  typename L::Value x[rows];
#pragma unroll
  for (int n = 0; n < rows; ++n) x[n] = row[n].value(outside.before, outside.after);
  if (L::axis == 0) __syncthreads();
  store(lines, job, x);
}

template <Kernel kernel, class L>
void pass_over_pieces(Context& context, const L& lines, const LineJob& job, Pass pass) {
  const NumberedPlan& plan = job.plan;
  const int for_reduced = rows_of_an_interface + (plan.in_clusters() ? 2 * plan.pieces : 0);
  const std::size_t rows = plan.width * std::max(plan.arrays() * plan.array_rows(), for_reduced);
  launch(context, solve_pieces<L, kernel>, rows * sizeof(UnitRow<typename L::Coefficient>), lines, job, pass);
}

template <class L>
void pass_over_chunks(Context& context, const L& lines, const LineJob& job, Pass pass) {
  if constexpr (is_number<typename L::Coefficient>) {
    if (job.plan.kernel == Kernel::short_chunks)
      return pass_over_pieces<Kernel::short_chunks>(context, lines, job, pass);
  }
  pass_over_pieces<Kernel::chunks>(context, lines, job, pass);
}

}  // namespace heptad::gpu_lines
