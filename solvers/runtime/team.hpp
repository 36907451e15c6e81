// The threads that share a row, edge or probe: 2^k lanes of a warp on a GPU, and one thread on the CPU.
#pragma once

#include "solvers/base/kernel.hpp"

namespace heptad {

struct Team {
  int size = 1;
  int member = 0;
  unsigned lanes = 1;  // the members, as a mask of the warp

  HEPTAD_KERNEL static Team of([[maybe_unused]] int size) {
#ifdef __CUDA_ARCH__
    const int lane = static_cast<int>(threadIdx.x % 32);
    return {size, lane & (size - 1), (0xffffffffU >> (32 - size)) << (lane & -size)};
#else
    return {};
#endif
  }

  // NOLINTBEGIN(*-to-static): only a GPU has more than one member.

  // Whatever a member wrote before `sync` is visible to all members after it.
  HEPTAD_KERNEL void sync() const {
#ifdef __CUDA_ARCH__
    if (size > 1) __syncwarp(lanes);
#endif
  }

  template <class T>
  HEPTAD_KERNEL T total(T value) const {
#ifdef __CUDA_ARCH__
    for (int distance = size / 2; distance > 0; distance /= 2)
      value += __shfl_xor_sync(lanes, value, distance);
#endif
    return value;
  }

  // NOLINTEND(*-to-static)
};

}  // namespace heptad
