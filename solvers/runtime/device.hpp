// The few calls of the CUDA runtime that host code needs. Every failure is a MachineError.
// A build without CUDA links a version in which no GPU is ever usable.
#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <optional>
#include <string>

struct CUstream_st;
struct CUevent_st;
struct CUgraphExec_st;

namespace heptad::device {

using Stream = CUstream_st*;
using Event = CUevent_st*;
using Graph = CUgraphExec_st*;

// Whether a GPU's driver is loaded. Unlike the functions below, this does not start CUDA, which takes 0.2 s.
bool seems_present();

// GPUs go round-robin to the ranks of a node, so these functions take a rank's number on its node. The first
// rank keeps the current GPU, which is 0 unless a caller has chosen another.
std::optional<std::string> why_unusable(int number_on_node);
Stream create_stream(int number_on_node);  // also makes that GPU current

// These describe the current GPU.
int current();
std::string name();
std::size_t free_bytes();
int multiprocessors();
int most_shared_bytes();       // shared memory per thread block
int largest_cluster();         // thread blocks per cluster: 8 with code for Hopper or later, else 1
int single_to_double_ratio();  // ratio of arithmetic throughputs
std::array<char, 16> uuid();

void destroy(Stream stream) noexcept;
void synchronize(Stream stream);
void synchronize_all_streams();
void check_launch();

void* allocate(std::size_t bytes);
void release(void* memory) noexcept;

// The GPU whose memory holds the address, or nothing for the host's.
std::optional<int> holder_of(const void* address);

// Mapped memory is host memory that kernels can write.
void* allocate_mapped(std::size_t bytes);
void release_mapped(void* memory) noexcept;

// These are queued on the stream. Either end of a copy may be host memory.
void fill(Stream stream, void* memory, unsigned char byte, std::size_t bytes);
void copy(Stream stream, void* to, const void* from, std::size_t bytes);

Event create_event();
void destroy(Event event) noexcept;
void record(Stream stream, Event event);
double seconds_between(Event start, Event stop);  // both must have happened

// Returns the kernels that `queue` would put on the stream as a graph, without running them.
Graph capture(Stream stream, const std::function<void()>& queue);
void launch(Stream stream, Graph graph);
void destroy(Graph graph) noexcept;

void push_range(const char* label);
void pop_range();

}  // namespace heptad::device
