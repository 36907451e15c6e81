// Loops whose kernel returns a Reduction, totalled over all ranks. The domain and the kind of GPU fix the
// order of summation, so the total varies neither with the number of threads nor from run to run.
#pragma once

#include <algorithm>
#include <array>

#include "solvers/base/reduction.hpp"
#include "solvers/runtime/for_each.hpp"

#ifdef __CUDACC__
#include "solvers/runtime/warp_reduction.cuh"
#endif

namespace heptad {
namespace detail {

inline constexpr int max_partials = 1024;

template <class T>
struct ReductionScratch {
  unsigned arrivals;
  std::array<T, max_partials> partials;
};

template <class T>
ReductionScratch<T>* scratch_of(Context& context) {
  static_assert(sizeof(ReductionScratch<T>) <= Context::scratch_bytes);
  return static_cast<ReductionScratch<T>*>(context.scratch());
}

template <auto kernel, class Domain, class... Arguments>
using ReductionOf = decltype(kernel(domain::point(Domain{}, 0), std::declval<Arguments>()...));

// One accumulator for each SIMD position: no addition waits for the one before, and none is reordered.
template <class T>
struct Columns {
  static constexpr int width = 128;
  std::array<std::array<double, width>, T::size> value;
};

template <auto kernel, class T, class Point, class... Arguments>
void add_to_column(Columns<T>& columns, int column, Point point, Arguments... arguments) {
  const T partial = kernel(point, arguments...);
  for (int n = 0; n < T::size; ++n)
    columns.value[n][column] = T::combine(n, columns.value[n][column], partial[n]);
}

template <auto kernel, class T, class Domain, class... Arguments>
[[gnu::flatten]] T reduce_runs(Domain points, Count from, Count to, Arguments... arguments) {
  Columns<T> columns;  // NOLINT(*-member-init)
  for (int n = 0; n < T::size; ++n) columns.value[n].fill(T::identity(n));
  int used = 0;
  for (Count r = from; r < to; ++r) {
    const auto run = domain::run(points, r);
    for (int start = 0; start < run.length; start += Columns<T>::width) {
      const int length = std::min(Columns<T>::width, run.length - start);
      used = std::max(used, length);
#pragma omp simd
      for (int c = 0; c < length; ++c)
        add_to_column<kernel>(columns, c, domain::point(run, start + c), arguments...);
    }
  }
  T total = T::empty();
  for (int c = 0; c < used; ++c) {
    for (int n = 0; n < T::size; ++n) total.value[n] = T::combine(n, total[n], columns.value[n][c]);
  }
  return total;
}

#ifdef __CUDACC__
template <auto kernel, class T, class Domain, class Finish, class Arguments>
__global__ void __launch_bounds__(block_threads)
    reduce_threads(Domain points, ReductionScratch<T>* scratch, Finish finish,
                   const __grid_constant__ Arguments arguments) {
  constexpr int warps = block_threads / warp_lanes;
  __shared__ T of_warp[warps];
  follow_last_kernel();
  T partial = T::empty();
  const Count stride = Count{gridDim.x} * block_threads;
  for (Count n = Count{blockIdx.x} * block_threads + threadIdx.x; n < domain::size(points); n += stride) {
    partial.add(arguments.template call<kernel>(domain::point(points, n)));
  }
  partial = warp_total(partial);
  if (threadIdx.x % warp_lanes == 0) of_warp[threadIdx.x / warp_lanes] = partial;
  __syncthreads();
  if (threadIdx.x >= warp_lanes) return;
  finish_across_blocks(threadIdx.x < warps ? of_warp[threadIdx.x] : T::empty(), blockIdx.x,
                       scratch->partials.data(), &scratch->arrivals, finish);
}

template <class Threads>
int resident_blocks(Threads threads) {
  int each = 1;
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, threads, block_threads, 0);
  return std::max(each, 1) * device::multiprocessors();
}
#endif

template <class T>
struct Store {
  T* to;
  HEPTAD_KERNEL void operator()(const T& total) const { *to = total; }
};

// In a parallel run, the local total is only stored, and `finish` is called after the ranks combine theirs.
template <class T, class Finish>
struct FinishIfAlone {
  Finish finish;
  T* own;

  HEPTAD_KERNEL void operator()(const T& total) const {
    if (own != nullptr) {
      *own = total;
    } else {
      finish(total);
    }
  }
};

template <class T, class Finish>
HEPTAD_KERNEL void finish_with(Count /*n*/, Finish finish, T total) {
  finish(total);
}

template <class T>
HEPTAD_KERNEL void copy_one(Count /*n*/, const T* from, T* to) {
  *to = *from;
}

template <class T>
T await_own_total(Context& context) {
  context.synchronize();
  return context.is_dry_run() ? T::empty() : *context.mapped_scratch<T>();
}

template <class T>
T total_of_ranks(Context& context) {
  const T own = await_own_total<T>(context);
  if (!context.comm().is_parallel()) return own;
  T total = T::empty();
  for (const T& of_rank : context.comm().all(own)) total.add(of_rank);
  return total;
}

template <auto kernel, class T, class Domain, class Finish, class... Arguments>
void reduce_own(Context& context, Domain points, Finish finish, Arguments... arguments) {
  if (context.is_dry_run()) return;
  auto* const scratch = scratch_of<T>(context);
  const auto parts_of = [&](Count size) {
    return static_cast<int>(std::clamp<Count>(divide_up(domain::size(points), size), 1, max_partials));
  };
#ifdef __CUDACC__
  if (context.on_gpu()) {
    auto packed = pack(std::index_sequence_for<Arguments...>(), arguments...);
    constexpr auto threads = reduce_threads<kernel, T, Domain, Finish, decltype(packed)>;
    // Blocks beyond those that can be resident at once would run last, on a mostly idle GPU.
    static const int resident = resident_blocks(threads);
    const auto blocks = static_cast<unsigned>(std::min(parts_of(block_threads), resident));
    return launch_kernel(context, threads, {blocks, block_threads}, points, scratch, finish, packed);
  }
#endif
  const int parts = parts_of(domain::threaded_size);
  const Count runs = domain::run_count(points);
#pragma omp parallel for schedule(static) if (parts > 1)
  for (int p = 0; p < parts; ++p) {
    scratch->partials[p] =
        reduce_runs<kernel, T>(points, runs * p / parts, runs * (p + 1) / parts, arguments...);
  }
  T total = T::empty();
  for (int p = 0; p < parts; ++p) total.add(scratch->partials[p]);
  finish(total);
}

}  // namespace detail

// Waits for a small value in the back end's memory. Unlike a copy, its kernel starts early and needs no
// staging.
template <class T>
T fetch(Context& context, const T* value) {
  for_each<detail::copy_one<T>>(context, Count{1}, value, context.mapped_scratch<T>());
  context.synchronize();
  return *context.mapped_scratch<T>();
}

// Calls finish(total) once, on the back end. The host waits only if there are several ranks.
template <auto kernel, class Domain, class Finish, class... Arguments>
void reduce_then(Context& context, Domain points, Finish finish, Arguments... arguments) {
  using T = detail::ReductionOf<kernel, Domain, Arguments...>;
  T* const own = context.comm().is_parallel() ? context.mapped_scratch<T>() : nullptr;
  detail::reduce_own<kernel, T>(context, points, detail::FinishIfAlone<T, Finish>{finish, own}, arguments...);
  if (own != nullptr)
    for_each<detail::finish_with<T, Finish>>(context, Count{1}, finish, detail::total_of_ranks<T>(context));
}

// Leaves the total in the back end's memory.
template <auto kernel, class Domain, class T, class... Arguments>
void reduce_into(Context& context, Domain points, T* total, Arguments... arguments) {
  reduce_then<kernel>(context, points, detail::Store<T>{total}, arguments...);
}

// Waits for the total of all ranks, and returns it.
template <auto kernel, class Domain, class... Arguments>
auto reduce(Context& context, Domain points, Arguments... arguments) {
  using T = detail::ReductionOf<kernel, Domain, Arguments...>;
  detail::reduce_own<kernel, T>(context, points, detail::Store<T>{context.mapped_scratch<T>()}, arguments...);
  return detail::total_of_ranks<T>(context);
}

// Waits for the local total, and returns it. The other ranks need not call this.
template <auto kernel, class Domain, class... Arguments>
auto reduce_apart(Context& context, Domain points, Arguments... arguments) {
  using T = detail::ReductionOf<kernel, Domain, Arguments...>;
  detail::reduce_own<kernel, T>(context, points, detail::Store<T>{context.mapped_scratch<T>()}, arguments...);
  return detail::await_own_total<T>(context);
}

}  // namespace heptad
