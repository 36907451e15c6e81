// A move-only array in the memory of a back end. It starts zeroed, and the host sees it only through copies.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "solvers/base/box.hpp"
#include "solvers/runtime/context.hpp"

namespace heptad {

template <class T>
class Buffer {
 public:
  Buffer() = default;
  Buffer(Context& context, Count size)
      : data_(static_cast<T*>(context.allocate(size * sizeof(T))), Release{&context, size * sizeof(T)}) {}
  Buffer(Context& context, const std::vector<T>& values)
      : Buffer(context, static_cast<Count>(values.size())) {
    upload(values);
  }

  Count size() const { return static_cast<Count>(bytes() / sizeof(T)); }
  Context& context() const { return *data_.get_deleter().context; }
  T* data() { return data_.get(); }
  const T* data() const { return data_.get(); }

  void clear() { context().fill(data(), 0, bytes()); }
  void upload(std::span<const T> values) { context().copy(data(), values.data(), values.size_bytes()); }
  void download(std::span<T> values) const { context().download(values.data(), data(), values.size_bytes()); }

  std::vector<T> to_host() const {
    std::vector<T> values = host_vector<T>(size());
    download(values);
    return values;
  }

  T front_to_host() const {
    T value;
    download({&value, 1});
    return value;
  }

 private:
  struct Release {
    Context* context;
    std::size_t bytes;
    void operator()(T* memory) const { context->release(memory, bytes); }
  };

  std::size_t bytes() const { return data_ ? data_.get_deleter().bytes : 0; }

  std::unique_ptr<T, Release> data_;
};

}  // namespace heptad
