// On a small level a launch would take longer than its work, so one block runs a whole sequence of steps.
#pragma once

#include "solvers/multigrid/steps.hpp"
#include "solvers/runtime/launch.cuh"

namespace heptad::multigrid {

inline constexpr Count small_level = 4096;
inline constexpr int small_level_threads = 512;

template <auto kernel, class... Arguments>
__device__ void for_each_in_block(Box box, const Arguments&... arguments) {
  for (unsigned n = threadIdx.x; n < box.size(); n += small_level_threads) kernel(box.cell(n), arguments...);
}

template <int threads>
__global__ void __launch_bounds__(threads)
    take_small_steps(const Level* __restrict__ levels, const Step* __restrict__ steps, int count) {
  follow_last_kernel();
  for (int n = 0; n < count; ++n) {
    const Step step = steps[n];
    const Level& level = levels[step.level];
    const Level* const coarse = &level + 1;
    if (step.pass == Pass::start) for_each_in_block<start>(level.pairs(), level, step.weight);
    if (step.pass == Pass::relax) for_each_in_block<relax>(level.pairs(), level, step.colour, step.weight);
    if (step.pass == Pass::wrap)
      for_each_in_block<wrap_line<float>>(level.box.first_layer(step.axis), level, step.axis, level.z);
    if (step.pass == Pass::restrict_residual)
      for_each_in_block<restrict_residual<FreshResidual>>(coarse->box, level, *coarse, step.weight,
                                                          FreshResidual{});
    if (step.pass == Pass::correct) for_each_in_block<correct>(level.pairs(), level, *coarse);
    __syncthreads();
  }
}

}  // namespace heptad::multigrid
