// A value that the other threads of a kernel read and write at the same time. The operations are relaxed:
// they order no other memory, so whatever depends on their result must wait for the next kernel.
#pragma once

#include <atomic>
#include <type_traits>

#include "solvers/base/kernel.hpp"

namespace heptad {

// CUDA's atomic functions take this type, which std::uint64_t is not.
using Unsigned64 = unsigned long long;

template <class T>
class Atomic {
 public:
  HEPTAD_KERNEL explicit Atomic(T& shared) : value_(shared) {}

  // `replace` and `lower_to` return whether they changed the value, and `add` returns the value before.
#ifdef __CUDA_ARCH__
  __device__ T load() const { return *const_cast<volatile T*>(&value_); }
  __device__ void store(T next) const { *const_cast<volatile T*>(&value_) = next; }
  __device__ bool replace(T expected, T next) const { return atomicCAS(&value_, expected, next) == expected; }
  __device__ T add(T term) const { return atomicAdd(&value_, term); }
  __device__ void set_bits(T bits) const { atomicOr(&value_, bits); }

  __device__ bool lower_to(T next) const {
    if (!(next < load())) return false;
    if constexpr (std::is_same_v<T, double>) {
      // The bits of positive doubles rise with them, and those of negative ones fall.
      const long long bits = __double_as_longlong(next);
      if (bits >= 0) return bits < atomicMin(reinterpret_cast<long long*>(&value_), bits);
      const auto magnitude = static_cast<Unsigned64>(bits);
      return magnitude > atomicMax(reinterpret_cast<Unsigned64*>(&value_), magnitude);
    } else {
      return next < atomicMin(&value_, next);
    }
  }
#else
  T load() const { return std::atomic_ref(value_).load(std::memory_order_relaxed); }
  void store(T next) const { std::atomic_ref(value_).store(next, std::memory_order_relaxed); }
  bool replace(T expected, T next) const {
    return std::atomic_ref(value_).compare_exchange_strong(expected, next, std::memory_order_relaxed);
  }
  T add(T term) const { return std::atomic_ref(value_).fetch_add(term, std::memory_order_relaxed); }
  void set_bits(T bits) const { std::atomic_ref(value_).fetch_or(bits, std::memory_order_relaxed); }

  bool lower_to(T next) const {
    for (T seen = load(); next < seen; seen = load()) {
      if (replace(seen, next)) return true;
    }
    return false;
  }
#endif

 private:
  T& value_;
};

}  // namespace heptad
