// A queue of small records that kernels write and the host reads. They lie in host memory, so reading costs
// no copy, and one wait serves every record begun before it. Values are zeroed only at construction.
#pragma once

#include <algorithm>
#include <span>
#include <stdexcept>

#include "solvers/runtime/context.hpp"

namespace heptad {

template <class T>
class Readback {
 public:
  // Up to `depth` records of `size` values may be begun and not yet taken.
  Readback(Context& context, std::size_t size, std::size_t depth)
      : context_(context),
        size_(size),
        depth_(depth),
        values_(allocate_mapped(context.backend(), size * depth * sizeof(T))) {
    std::fill_n(record(0), size * depth, T{});
  }

  // Returns a new record, which only kernels may write. They must be queued before the next `take`.
  T* begin() {
    if (begun_ - taken_ == depth_) throw std::logic_error("too many records are waiting to be read back");
    return record(begun_++);
  }

  // Removes the oldest record, and waits for the device if it may not have been written yet.
  std::span<const T> take() {
    if (taken_ == written_) {
      context_.synchronize();
      written_ = begun_;
    }
    return {record(taken_++), size_};
  }

 private:
  T* record(std::size_t n) { return static_cast<T*>(values_.get()) + n % depth_ * size_; }

  Context& context_;
  std::size_t size_;
  std::size_t depth_;
  MappedMemory values_;
  std::size_t begun_ = 0;
  std::size_t written_ = 0;
  std::size_t taken_ = 0;
};

}  // namespace heptad
