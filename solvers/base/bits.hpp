// Counts of bits for kernels. Those of <bit> call built-in functions that a GPU lacks.
#pragma once

#include <bit>
#include <cstdint>

#include "solvers/base/kernel.hpp"

namespace heptad {

HEPTAD_KERNEL int count_bits(std::uint64_t bits) {
#ifdef __CUDA_ARCH__
  return __popcll(bits);
#else
  return std::popcount(bits);
#endif
}

// The place of the lowest bit that is set. There must be one.
HEPTAD_KERNEL int lowest_bit(std::uint64_t bits) {
#ifdef __CUDA_ARCH__
  return __ffsll(static_cast<long long>(bits)) - 1;
#else
  return std::countr_zero(bits);
#endif
}

}  // namespace heptad
