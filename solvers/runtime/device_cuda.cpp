#include <cuda_runtime_api.h>
#include <fmt/format.h>
#include <nvtx3/nvToolsExt.h>

#include "solvers/runtime/device.hpp"
#include "solvers/runtime/errors.hpp"

namespace heptad::device {
namespace {

void check(cudaError_t status) {
  if (status != cudaSuccess)
    throw MachineError(fmt::format("the GPU failed: {}", cudaGetErrorString(status)));
}

int in_use() {
  int device = 0;
  check(cudaGetDevice(&device));
  return device;
}

int attribute(cudaDeviceAttr name) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, name, in_use()));
  return value;
}

}  // namespace

std::optional<std::string> why_unusable() {
  int driver = 0;
  if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0) return "no NVIDIA driver is installed";
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status != cudaSuccess) return cudaGetErrorString(status);
  if (count == 0) return "no CUDA device is visible";
  return std::nullopt;
}

int count() {
  int count = 0;
  check(cudaGetDeviceCount(&count));
  return count;
}

std::string name() {
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, in_use()));
  return properties.name;
}

std::size_t free_bytes() {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total));
  return free;
}

int multiprocessors() { return attribute(cudaDevAttrMultiProcessorCount); }
int most_shared_bytes() { return attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin); }

Stream create_stream(int device) {
  check(cudaSetDevice(device));
  Stream stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return stream;
}

void destroy(Stream stream) noexcept { cudaStreamDestroy(stream); }
void synchronize(Stream stream) { check(cudaStreamSynchronize(stream)); }
void check_launch() { check(cudaGetLastError()); }

void* allocate(std::size_t bytes) {
  void* memory = nullptr;
  const cudaError_t status = cudaMalloc(&memory, bytes);
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();  // or the next launch would report it again
    throw MachineError(
        fmt::format("the GPU is out of memory: {} bytes needed, {} free", bytes, free_bytes()));
  }
  check(status);
  return memory;
}

void release(void* memory) noexcept { cudaFree(memory); }

void* allocate_mapped(std::size_t bytes) {
  void* memory = nullptr;
  check(cudaHostAlloc(&memory, bytes, cudaHostAllocMapped));
  return memory;
}

void release_mapped(void* memory) noexcept { cudaFreeHost(memory); }

void fill(Stream stream, void* memory, unsigned char byte, std::size_t bytes) {
  check(cudaMemsetAsync(memory, byte, bytes, stream));
}

void copy(Stream stream, void* to, const void* from, std::size_t bytes) {
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream));
}

Event create_event() {
  Event event = nullptr;
  check(cudaEventCreate(&event));
  return event;
}

void destroy(Event event) noexcept { cudaEventDestroy(event); }
void record(Stream stream, Event event) { check(cudaEventRecord(event, stream)); }

double seconds_between(Event start, Event stop) {
  float milliseconds = 0;
  check(cudaEventSynchronize(stop));
  check(cudaEventElapsedTime(&milliseconds, start, stop));
  return 1e-3 * milliseconds;
}

void push_range(const char* label) { nvtxRangePushA(label); }
void pop_range() { nvtxRangePop(); }

}  // namespace heptad::device
