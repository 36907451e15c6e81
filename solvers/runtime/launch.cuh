// On Hopper and later, a kernel is launched while the one before it still runs (programmatic dependent
// launch), which hides most of the gap between short kernels. Every kernel that starts early must call
// `follow_last_kernel` before it touches memory that an earlier kernel uses.
#pragma once

#include <array>

#include "solvers/runtime/context.hpp"

namespace heptad {

struct LaunchShape {
  unsigned blocks;
  dim3 threads;
  std::size_t shared_bytes = 0;
  unsigned blocks_of_a_cluster = 1;
  bool starts_early = true;
};

// Lets the next kernel start, and waits for the results of the previous one.
__device__ inline void follow_last_kernel() {
#if __CUDA_ARCH__ >= 900
  cudaTriggerProgrammaticLaunchCompletion();
  cudaGridDependencySynchronize();
#endif
}

template <class... Parameters, class... Arguments>
void launch_kernel(Context& context, void (*kernel)(Parameters...), const LaunchShape& shape,
                   const Arguments&... arguments) {
  std::array<cudaLaunchAttribute, 2> hopper{};
  hopper[0].id = cudaLaunchAttributeProgrammaticStreamSerialization;
  hopper[0].val.programmaticStreamSerializationAllowed = shape.starts_early && context.overlaps_kernels();
  hopper[1].id = cudaLaunchAttributeClusterDimension;
  hopper[1].val.clusterDim = {shape.blocks_of_a_cluster, 1, 1};
  const cudaLaunchConfig_t config{.gridDim = shape.blocks,
                                  .blockDim = shape.threads,
                                  .dynamicSmemBytes = shape.shared_bytes,
                                  .stream = context.stream(),
                                  .attrs = hopper.data(),
                                  .numAttrs = shape.blocks_of_a_cluster > 1 ? 2U : 1U};
  cudaLaunchKernelEx(&config, kernel, arguments...);
  device::check_launch();
}

}  // namespace heptad
