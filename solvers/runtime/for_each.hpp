// for_each<kernel>(context, domain, arguments...) calls kernel(point, arguments...) at every point, in no
// order. The kernel is a named function, since nvcc calls a host-device lambda indirectly on the host. Only
// sources added with heptad_add_folder as KERNELS may include this.
#pragma once

#include <utility>

#include "solvers/runtime/context.hpp"
#include "solvers/runtime/domain.hpp"

#if defined(HEPTAD_CUDA) && !defined(__CUDACC__)
#error \
    "add this source with heptad_add_folder as KERNELS, or its kernels would read device memory on the host"
#endif

#ifdef __CUDACC__
#include "solvers/runtime/launch.cuh"
#endif

namespace heptad {
namespace detail {

inline constexpr int block_threads = 256;

template <auto kernel, class Run, class... Arguments>
[[gnu::flatten]] void for_each_in_run(Run run, Arguments... arguments) {
#pragma omp simd
  for (int n = 0; n < run.length; ++n) kernel(domain::point(run, n), arguments...);
}

#ifdef __CUDACC__
template <std::size_t place, class T>
struct Argument {
  T value;
};

// A kernel's arguments as one __grid_constant__ parameter, which nvcc does not allow a parameter pack to be.
// Otherwise each thread would copy to local memory every argument whose address is taken.
template <class... Arguments>
struct Packed : Arguments... {
  template <auto kernel, class Point>
  __device__ __forceinline__ auto call(Point point) const {
    return kernel(point, static_cast<const Arguments&>(*this).value...);
  }
};

template <std::size_t... places, class... Ts>
auto pack(std::index_sequence<places...> /*places*/, const Ts&... values) {
  return Packed<Argument<places, Ts>...>{{values}...};
}

template <auto kernel, class Domain, class Arguments>
__global__ void __launch_bounds__(block_threads)
    for_each_thread(Domain points, const __grid_constant__ Arguments arguments) {
  follow_last_kernel();
  const Count n = Count{blockIdx.x} * block_threads + threadIdx.x;
  if (n < domain::size(points)) arguments.template call<kernel>(domain::point(points, n));
}
#endif

}  // namespace detail

template <auto kernel, class Domain, class... Arguments>
void for_each(Context& context, Domain points, Arguments... arguments) {
  const Count size = domain::size(points);
  if (size == 0 || context.is_dry_run()) return;
#ifdef __CUDACC__
  if (context.on_gpu()) {
    const auto blocks = static_cast<unsigned>(divide_up<Count>(size, detail::block_threads));
    auto packed = detail::pack(std::index_sequence_for<Arguments...>(), arguments...);
    return launch_kernel(context, detail::for_each_thread<kernel, Domain, decltype(packed)>,
                         {blocks, detail::block_threads}, points, packed);
  }
#endif
  if constexpr (std::is_same_v<Domain, Tasks>) {
#pragma omp parallel for schedule(dynamic, 64) if (size > 256)
    for (Count n = 0; n < size; ++n) kernel(n, arguments...);
  } else {
    const Count runs = domain::run_count(points);
#pragma omp parallel for schedule(static) if (size >= domain::threaded_size)
    for (Count n = 0; n < runs; ++n) detail::for_each_in_run<kernel>(domain::run(points, n), arguments...);
  }
}

}  // namespace heptad
