#include <cuda_runtime.h>
#include <fmt/format.h>
#include <nvtx3/nvToolsExt.h>
#include <unistd.h>

#include "heptad/errors.hpp"
#include "solvers/runtime/device.hpp"

namespace heptad::device {
namespace {

void check(cudaError_t status) {
  if (status != cudaSuccess)
    throw MachineError(fmt::format("the GPU failed: {}", cudaGetErrorString(status)));
}

int attribute(cudaDeviceAttr name) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, name, current()));
  return value;
}

cudaDeviceProp properties() {
  cudaDeviceProp found{};
  check(cudaGetDeviceProperties(&found, current()));
  return found;
}

cudaError_t select(int number_on_node) {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status != cudaSuccess) return status;
  if (count == 0) return cudaErrorNoDevice;
  int device = number_on_node % count;
  if (number_on_node == 0) cudaGetDevice(&device);
  return cudaSetDevice(device);
}

// This kernel is compiled like any other, so it tells which code the build has for a GPU.
__global__ void probe() {}

}  // namespace

// Under WSL the GPU is /dev/dxg.
bool seems_present() { return access("/dev/nvidiactl", F_OK) == 0 || access("/dev/dxg", F_OK) == 0; }

std::optional<std::string> why_unusable(int number_on_node) {
  int driver = 0;
  if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0) return "no NVIDIA driver is installed";
  if (const cudaError_t status = select(number_on_node); status != cudaSuccess)
    return cudaGetErrorString(status);
  cudaFuncAttributes kernel{};
  const cudaError_t status = cudaFuncGetAttributes(&kernel, probe);
  if (status == cudaSuccess) return std::nullopt;
  const cudaDeviceProp gpu = properties();
  return fmt::format(
      "this build has no code that runs on the {}: {}; build with -DCMAKE_CUDA_ARCHITECTURES={}{}", gpu.name,
      cudaGetErrorString(status), gpu.major, gpu.minor);
}

int current() {
  int device = 0;
  check(cudaGetDevice(&device));
  return device;
}

std::string name() { return properties().name; }
std::array<char, 16> uuid() { return std::to_array(properties().uuid.bytes); }

std::size_t free_bytes() {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total));
  return free;
}

int multiprocessors() { return attribute(cudaDevAttrMultiProcessorCount); }
int most_shared_bytes() { return attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin); }
int single_to_double_ratio() { return attribute(cudaDevAttrSingleToDoublePrecisionPerfRatio); }

int largest_cluster() {
  cudaFuncAttributes kernel{};
  check(cudaFuncGetAttributes(&kernel, probe));
  return kernel.ptxVersion >= 90 ? 8 : 1;
}

Stream create_stream(int number_on_node) {
  check(select(number_on_node));
  Stream stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return stream;
}

void destroy(Stream stream) noexcept { cudaStreamDestroy(stream); }
void synchronize(Stream stream) { check(cudaStreamSynchronize(stream)); }
void synchronize_all_streams() { check(cudaDeviceSynchronize()); }
void check_launch() { check(cudaGetLastError()); }

void* allocate(std::size_t bytes) {
  void* memory = nullptr;
  const cudaError_t status = cudaMalloc(&memory, bytes);
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();  // clears the error, which the next launch would report again
    throw MachineError(
        fmt::format("the GPU is out of memory: {} bytes needed, {} free", bytes, free_bytes()));
  }
  check(status);
  return memory;
}

void release(void* memory) noexcept { cudaFree(memory); }

std::optional<int> holder_of(const void* address) {
  cudaPointerAttributes found{};
  check(cudaPointerGetAttributes(&found, address));
  return found.type == cudaMemoryTypeDevice || found.type == cudaMemoryTypeManaged
             ? std::optional(found.device)
             : std::nullopt;
}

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
  check(cudaEventElapsedTime(&milliseconds, start, stop));
  return 1e-3 * milliseconds;
}

Graph capture(Stream stream, const std::function<void()>& queue) {
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal));
  cudaGraph_t captured = nullptr;
  try {
    queue();
  } catch (...) {
    // A stream that still captures would refuse the waits and frees of the unwinding.
    if (cudaStreamEndCapture(stream, &captured) == cudaSuccess) cudaGraphDestroy(captured);
    throw;
  }
  check(cudaStreamEndCapture(stream, &captured));
  Graph graph = nullptr;
  const cudaError_t status = cudaGraphInstantiate(&graph, captured);
  cudaGraphDestroy(captured);
  check(status);
  return graph;
}

void launch(Stream stream, Graph graph) { check(cudaGraphLaunch(graph, stream)); }
void destroy(Graph graph) noexcept { cudaGraphExecDestroy(graph); }

void push_range(const char* label) { nvtxRangePushA(label); }
void pop_range() { nvtxRangePop(); }

}  // namespace heptad::device
