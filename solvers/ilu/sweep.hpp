// Runs a rule over every slot, each after the three that it depends on.
#pragma once

#include "solvers/ilu/sweep_cpu.hpp"
#include "solvers/runtime/for_each.hpp"

#ifdef __CUDACC__
#include "solvers/ilu/sweep_gpu.cuh"
#endif

namespace heptad {

template <class Rule>
void sweep([[maybe_unused]] Context& context, SweepSpace& space, const Rule& rule) {
#ifdef __CUDACC__
  if (context.on_gpu()) return sweep_on_gpu(context, space.view(), rule);
#endif
  sweep_on_cpu(space.view(), rule);
}

}  // namespace heptad
