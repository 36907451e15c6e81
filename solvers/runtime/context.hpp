// Where a run computes: the back end, its memory, its one stream of work, its timers and its ranks.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "solvers/parallel/communicator.hpp"
#include "solvers/runtime/device.hpp"
#include "solvers/runtime/timers.hpp"

namespace heptad {

enum class Backend : std::uint8_t { cpu, cuda };

inline std::string_view name_of(Backend backend) { return backend == Backend::cuda ? "cuda" : "cpu"; }

// The reason why the CUDA back end cannot run, or nothing if it can.
inline std::optional<std::string> why_no_gpu(const Communicator& comm = {}) {
  return device::why_unusable(comm.number_on_node());
}

// The host memory still available within the control group's limit, divided evenly among `processes`.
std::size_t available_host_bytes(int processes = 1);

// The lowest memory limit of this process's control group and its ancestors, where a scheduler sets a job's
// limit. `root` is prefixed to /proc and /sys.
std::size_t control_group_limit(const std::string& root = "");

// Has all threads fault in the pages of fresh memory, as huge pages where the system allows.
void touch_pages(void* memory, std::size_t bytes);

// Returns a vector of zeros. On one thread, the page faults of a large one would take longer than its use.
template <class T>
std::vector<T> host_vector(std::size_t size) {
  std::vector<T> values;
  values.reserve(size);
  touch_pages(values.data(), size * sizeof(T));
  values.resize(size);
  return values;
}

template <class To, class From>
std::vector<To> converted(const std::vector<From>& from) {
  std::vector<To> to = host_vector<To>(from.size());
#pragma omp parallel for schedule(static) if (from.size() > 100000)
  for (std::size_t n = 0; n < from.size(); ++n) to[n] = static_cast<To>(from[n]);
  return to;
}

struct ReleaseMapped {
  Backend backend;
  void operator()(void* memory) const;
};

// Host memory that kernels can write. It starts unset.
using MappedMemory = std::unique_ptr<void, ReleaseMapped>;
MappedMemory allocate_mapped(Backend backend, std::size_t bytes);

class Context {
 public:
  // GPUs go round-robin to the ranks of a node. Given a `borrowed` stream, which remains the caller's, the
  // context queues all its work there instead, on the current GPU.
  explicit Context(Backend backend, Communicator comm = {}, std::optional<device::Stream> borrowed = {});

  // A context that counts the memory which `real` would allocate, but holds none and launches no kernel. Its
  // reductions give their identity, so code that judges their results must return early in a dry run.
  static Context dry_run(const Context& real) { return {real, DryRun{}}; }

  ~Context();
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;

  Backend backend() const { return backend_; }
  bool on_gpu() const { return backend_ == Backend::cuda; }
  bool is_dry_run() const { return is_dry_run_; }
  device::Stream stream() const { return stream_; }
  bool overlaps_kernels() const { return overlaps_kernels_; }  // see launch.cuh
  bool owns_stream() const { return own_stream_ != nullptr; }
  Timers& timers() { return timers_; }
  const Communicator& comm() const { return comm_; }

  // Borrows another stream, once the work on the last is done. The timers keep to the first.
  void move_to(device::Stream borrowed);

  // A caller's function that may throw to cancel a long solve. Every wait for the back end calls it.
  void set_poll(std::function<void()> function) { poll_ = std::move(function); }
  void poll() const {
    if (poll_) poll_();
  }

  // "NVIDIA H100 80GB HBM3", or "CPU, 16 threads".
  std::string device_name() const;
  // The ratio of single- to double-precision throughput: the largest over the GPUs of all ranks.
  int single_to_double_ratio() const { return single_to_double_ratio_; }
  std::size_t available_bytes() const;
  std::size_t bytes_in_use() const { return bytes_; }
  std::size_t peak_bytes() const { return peak_bytes_; }

  // Allocates zeroed memory on the back end. Use a Buffer to own it.
  void* allocate(std::size_t bytes);
  void release(void* memory, std::size_t bytes) noexcept;

  // These run in stream order. A host source may be reused on return, and `download` waits for its result.
  void fill(void* memory, unsigned char byte, std::size_t bytes) const;
  void copy(void* to, const void* from, std::size_t bytes) const;
  void download(void* to, const void* from, std::size_t bytes) const;
  void synchronize() const;

  // Downloads rows of `row_bytes` each, and packs them without gaps. Their addresses must increase.
  void download_rows(void* to, std::size_t rows, std::size_t row_bytes,
                     const std::function<const void*(std::size_t)>& address_of);

  static constexpr std::size_t scratch_bytes = std::size_t{1} << 17;
  void* scratch() const { return scratch_; }  // for the partial results of reductions

  // Kernels write a small result here, and the host reads it without a copy once it has waited for them.
  template <class T>
  T* mapped_scratch() const {
    static_assert(sizeof(T) <= mapped_scratch_bytes);
    return static_cast<T*>(mapped_scratch_.get());
  }

  // Returns back-end memory for messages, which is valid until the next call.
  void* message_buffer(std::size_t bytes);
  // The messages of each direction must be contiguous in the message buffer. On a GPU they are staged through
  // pinned host memory, unless MPI takes device memory.
  void exchange(std::vector<network::Message> out, std::vector<network::Message> in);

 private:
  struct DestroyStream {
    void operator()(device::Stream stream) const { device::destroy(stream); }
  };

  struct DryRun {};

  static constexpr std::size_t mapped_scratch_bytes = 256;

  Context(const Context& real, DryRun /*tag*/);
  void release_message_buffer() noexcept;

  Backend backend_;
  bool is_dry_run_ = false;
  Communicator comm_;
  std::unique_ptr<CUstream_st, DestroyStream> own_stream_;
  device::Stream stream_ = nullptr;
  bool overlaps_kernels_ = false;
  int single_to_double_ratio_;
  Timers timers_;
  std::function<void()> poll_;
  std::atomic<std::size_t> bytes_ = 0;  // a caller may drop a field on any thread
  std::size_t peak_bytes_ = 0;
  std::size_t allocations_ = 0;
  void* scratch_;
  MappedMemory mapped_scratch_;
  MappedMemory pinned_;  // the host's staging copy of the message buffer
  void* message_buffer_ = nullptr;
  std::size_t message_bytes_ = 0;
  MappedMemory staging_;  // pinned memory through which rows are downloaded
  std::size_t staging_bytes_ = 0;
};

}  // namespace heptad
