#include "solvers/runtime/context.hpp"

#include <fmt/format.h>
#include <omp.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <limits>
#include <utility>

#include "heptad/errors.hpp"

namespace heptad {
namespace {

constexpr std::size_t page_bytes = 4096;
constexpr std::size_t huge_page_bytes = std::size_t{2} << 20;

// Arrays that start at the same offset in a page compete for one cache set, and a kernel streams a dozen at
// once. So each array starts a few cache lines further into its first page than the one before.
void* allocate_on_host(std::size_t bytes, std::size_t serial) {
  const std::size_t stagger = serial * 320 % page_bytes;
  const bool large = bytes >= 2 * huge_page_bytes;
  void* memory = nullptr;
  if (posix_memalign(&memory, large ? huge_page_bytes : page_bytes, bytes + stagger) != 0) {
    throw MachineError(fmt::format("out of memory: {} bytes needed", bytes));
  }
  if (large) madvise(memory, bytes, MADV_HUGEPAGE);
  return static_cast<char*>(memory) + stagger;
}

void release_on_host(void* memory) {
  std::free(static_cast<char*>(memory) - reinterpret_cast<std::uintptr_t>(memory) % page_bytes);
}

// For first-touch placement, each thread fills the pages that it will later work on.
void fill_on_host(void* memory, unsigned char byte, std::size_t bytes) {
#pragma omp parallel for schedule(static) if (bytes > huge_page_bytes)
  for (std::size_t at = 0; at < bytes; at += page_bytes) {
    std::memset(static_cast<char*>(memory) + at, byte, std::min(page_bytes, bytes - at));
  }
}

}  // namespace

void touch_pages(void* memory, std::size_t bytes) {
  if (bytes < 2 * huge_page_bytes) return;
  const std::size_t misalignment = reinterpret_cast<std::uintptr_t>(memory) % page_bytes;
  madvise(static_cast<char*>(memory) - misalignment, bytes, MADV_HUGEPAGE);
#pragma omp parallel for schedule(static)
  for (std::size_t at = 0; at < bytes; at += page_bytes) static_cast<volatile char*>(memory)[at] = 0;
}

// A line of /proc/self/cgroup is "0::PATH" in version 2 of control groups, and "N:memory:PATH" in version 1.
std::size_t control_group_limit(const std::string& root) {
  std::size_t limit = std::numeric_limits<std::size_t>::max();
  std::ifstream groups(root + "/proc/self/cgroup");
  for (std::string number, controllers, path; std::getline(groups, number, ':') &&
                                              std::getline(groups, controllers, ':') &&
                                              std::getline(groups, path);) {
    if (!controllers.empty() && controllers != "memory") continue;
    const char* const file = controllers.empty() ? "memory.max" : "memory.limit_in_bytes";
    for (std::size_t end = path.size(); end != std::string::npos;
         end = end == 0 ? std::string::npos : path.rfind('/', end - 1)) {
      std::ifstream setting(
          fmt::format("{}/sys/fs/cgroup/{}{}/{}", root, controllers, path.substr(0, end), file));
      if (std::size_t bytes = 0; setting >> bytes) limit = std::min(limit, bytes);
    }
  }
  return limit;
}

std::size_t available_host_bytes(int processes) {
  std::size_t bytes = control_group_limit();
  std::size_t value = 0;
  std::ifstream meminfo("/proc/meminfo");
  for (std::string word; meminfo >> word;) {
    if (word == "MemAvailable:" && meminfo >> value) bytes = std::min(bytes, value * 1024);
  }
  bytes /= processes;
  rlimit address_space{};
  if (getrlimit(RLIMIT_AS, &address_space) == 0) bytes = std::min<std::size_t>(bytes, address_space.rlim_cur);
  return bytes;
}

void ReleaseMapped::operator()(void* memory) const {
  backend == Backend::cuda ? device::release_mapped(memory) : release_on_host(memory);
}

MappedMemory allocate_mapped(Backend backend, std::size_t bytes) {
  return {backend == Backend::cuda ? device::allocate_mapped(bytes) : allocate_on_host(bytes, 0), {backend}};
}

Context::Context(Backend backend, Communicator comm, std::optional<device::Stream> borrowed)
    : backend_(backend),
      comm_(std::move(comm)),
      own_stream_(on_gpu() && !borrowed ? device::create_stream(comm_.number_on_node()) : nullptr),
      stream_(on_gpu() ? borrowed.value_or(own_stream_.get()) : nullptr),
      overlaps_kernels_(on_gpu() && device::largest_cluster() > 1),
      single_to_double_ratio_(on_gpu() ? static_cast<int>(comm_.largest(device::single_to_double_ratio()))
                                       : 1),
      timers_(stream()),
      scratch_(allocate(scratch_bytes)),
      mapped_scratch_(allocate_mapped(backend, mapped_scratch_bytes)) {}

Context::Context(const Context& real, DryRun /*tag*/)
    : backend_(real.backend_),
      is_dry_run_(true),
      comm_(real.comm_),
      single_to_double_ratio_(real.single_to_double_ratio_),
      timers_(nullptr),
      scratch_(allocate(scratch_bytes)),
      mapped_scratch_(allocate_mapped(Backend::cpu, mapped_scratch_bytes)) {}

Context::~Context() {
  release_message_buffer();
  release(scratch_, scratch_bytes);
}

void* Context::message_buffer(std::size_t bytes) {
  if (bytes <= message_bytes_) return message_buffer_;
  synchronize();
  release_message_buffer();
  if (on_gpu() && !network::takes_device_memory()) pinned_ = allocate_mapped(backend_, bytes);
  message_buffer_ = allocate(bytes);
  message_bytes_ = bytes;
  return message_buffer_;
}

void Context::release_message_buffer() noexcept {
  if (message_bytes_ > 0) release(message_buffer_, std::exchange(message_bytes_, 0));
  pinned_.reset();
}

void Context::exchange(std::vector<network::Message> out, std::vector<network::Message> in) {
  struct Staging {
    void* on_device = nullptr;
    void* on_host = nullptr;
    std::size_t bytes = 0;
  };
  const auto move_to_host = [&](std::vector<network::Message>& messages) {
    if (pinned_ == nullptr || messages.empty()) return Staging();
    Staging all{messages.front().data};
    for (network::Message& message : messages) {
      message.data = static_cast<char*>(pinned_.get()) +
                     (static_cast<char*>(message.data) - static_cast<char*>(message_buffer_));
      all.bytes += message.bytes;
    }
    all.on_host = messages.front().data;
    return all;
  };
  const Staging sent = move_to_host(out);
  const Staging received = move_to_host(in);
  download(sent.on_host, sent.on_device, sent.bytes);
  comm_.exchange(out, in);
  copy(received.on_device, received.on_host, received.bytes);
}

std::string Context::device_name() const {
  if (on_gpu()) return device::name();
  const int threads = omp_get_max_threads();
  return fmt::format("CPU, {} thread{}", threads, threads == 1 ? "" : "s");
}

std::size_t Context::available_bytes() const {
  return on_gpu() ? device::free_bytes() : available_host_bytes();
}

void* Context::allocate(std::size_t bytes) {
  // A dry run hands out an address that is never read, since a null one would mean "no field".
  void* memory = this;
  if (!is_dry_run_) memory = on_gpu() ? device::allocate(bytes) : allocate_on_host(bytes, allocations_++);
  peak_bytes_ = std::max(peak_bytes_, bytes_ += bytes);
  fill(memory, 0, bytes);
  return memory;
}

void Context::release(void* memory, std::size_t bytes) noexcept {
  bytes_ -= bytes;
  if (!is_dry_run_) on_gpu() ? device::release(memory) : release_on_host(memory);
}

void Context::fill(void* memory, unsigned char byte, std::size_t bytes) const {
  if (bytes == 0 || is_dry_run_) return;
  on_gpu() ? device::fill(stream(), memory, byte, bytes) : fill_on_host(memory, byte, bytes);
}

void Context::copy(void* to, const void* from, std::size_t bytes) const {
  if (bytes == 0 || is_dry_run_) return;
  if (on_gpu()) {
    device::copy(stream(), to, from, bytes);
  } else {
    std::memcpy(to, from, bytes);
  }
}

void Context::download(void* to, const void* from, std::size_t bytes) const {
  copy(to, from, bytes);
  synchronize();
}

void Context::download_rows(void* to, std::size_t rows, std::size_t row_bytes,
                            const std::function<const void*(std::size_t)>& address_of) {
  if (rows == 0 || is_dry_run_) return;
  constexpr std::size_t most_staged = std::size_t{32} << 20;
  const auto row = [&](std::size_t n) { return static_cast<const char*>(address_of(n)); };
  const auto extent = [&](std::size_t first, std::size_t end) {
    return row(end - 1) - row(first) + row_bytes;
  };
  for (std::size_t first = 0, end = rows; first < rows; first = std::exchange(end, rows)) {
    const char* const origin = row(first);
    const char* on_host = origin;
    if (on_gpu()) {
      end = std::min(rows, first + std::max<std::size_t>(most_staged / row_bytes, 1));
      while (end > first + 1 && extent(first, end) > most_staged) end -= (end - first + 7) / 8;
      if (extent(first, end) > staging_bytes_) {
        staging_ = allocate_mapped(backend_, std::bit_ceil(extent(first, end)));
        staging_bytes_ = std::bit_ceil(extent(first, end));
      }
      download(staging_.get(), origin, extent(first, end));
      on_host = static_cast<const char*>(staging_.get());
    }
#pragma omp parallel for schedule(static) if ((end - first) * row_bytes > huge_page_bytes)
    for (std::size_t n = first; n < end; ++n)
      std::memcpy(static_cast<char*>(to) + n * row_bytes, on_host + (row(n) - origin), row_bytes);
  }
}

void Context::synchronize() const {
  if (on_gpu() && !is_dry_run_) device::synchronize(stream());
  poll();
}

// The last stream may have been destroyed.
void Context::move_to(device::Stream borrowed) {
  if (!on_gpu() || borrowed == stream_) return;
  device::synchronize_all_streams();
  stream_ = borrowed;
}

}  // namespace heptad
