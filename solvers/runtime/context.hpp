// Where a run computes: the back end, its memory, its one stream of work and its timers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "solvers/runtime/device.hpp"
#include "solvers/runtime/timers.hpp"

namespace heptad {

enum class Backend : std::uint8_t { cpu, cuda };

inline std::string_view name_of(Backend backend) { return backend == Backend::cuda ? "cuda" : "cpu"; }

// Empty where the CUDA back end can run.
inline std::optional<std::string> why_no_gpu() { return device::why_unusable(); }

// What this process may still allocate on the host, within the limits of its control group.
std::size_t available_host_bytes();

class Context {
 public:
  explicit Context(Backend backend);
  ~Context();
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;

  Backend backend() const { return backend_; }
  bool on_gpu() const { return backend_ == Backend::cuda; }
  device::Stream stream() const { return stream_.get(); }
  Timers& timers() { return timers_; }

  // "NVIDIA H100 80GB HBM3", or "CPU, 16 threads".
  std::string device_name() const;
  std::size_t available_bytes() const;
  std::size_t peak_bytes() const { return peak_bytes_; }

  // Memory of the back end, zeroed. Buffer is its owner.
  void* allocate(std::size_t bytes);
  void release(void* memory, std::size_t bytes) noexcept;

  // In stream order. A host source may be reused on return, and `download` waits for its result.
  void fill(void* memory, unsigned char byte, std::size_t bytes) const;
  void copy(void* to, const void* from, std::size_t bytes) const;
  void download(void* to, const void* from, std::size_t bytes) const;
  void synchronize() const;

  // Where a reduction keeps its partial results.
  static constexpr std::size_t scratch_bytes = std::size_t{1} << 17;
  void* scratch() const { return scratch_; }

 private:
  struct DestroyStream {
    void operator()(device::Stream stream) const { device::destroy(stream); }
  };

  Backend backend_;
  std::unique_ptr<CUstream_st, DestroyStream> stream_;
  Timers timers_;
  std::size_t bytes_ = 0;
  std::size_t peak_bytes_ = 0;
  std::size_t allocations_ = 0;
  void* scratch_;
};

}  // namespace heptad
