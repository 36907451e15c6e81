// A GPU sweep is one launch with a block per tile. Blocks draw tiles in dependency order from a counter, so
// any tile that a block waits for is already running. The critical path sets the time, so the warp that
// computes never waits for memory: other warps load its inputs, and receive and send its edges.
#pragma once

#include <cuda_pipeline.h>

#include <algorithm>

#include "solvers/ilu/gpu_messages.cuh"
#include "solvers/runtime/launch.cuh"

namespace heptad {
namespace gpu_sweep {

// Streams gives a lane its two lines of each array, a step at a time. Inputs come through a ring of chunks in
// shared memory, which is filled ahead of their use.
template <class Rule>
class Streams {
  static constexpr int pitch = Rule::backward ? -warp_lanes : warp_lanes;

 public:
  using Chunk = double2[Tiling::chunk][Rule::input_count][warp_lanes];
  struct Inputs {
    typename Rule::Inputs first;
    typename Rule::Inputs second;
  };

  __device__ Streams(const Rule& rule, const Tiling& t, int tile, Chunk* ring, int depth)
      : rule_(rule), ring_(ring), depth_(depth), steps_left_(t.steps) {
    const Count pair = Count{tile} * t.steps * warp_lanes + lane();
    position_ = Rule::backward ? t.slots().size() / 2 - 1 - pair : pair;
    for (int n = 0; n < Rule::output_count; ++n)
      out_[n] = reinterpret_cast<double2*>(rule.out[n]) + position_;
  }

  __device__ void next_chunk() {
    position_ += Tiling::chunk * pitch;
    steps_left_ -= Tiling::chunk;
    for (double2*& out : out_) out += Tiling::chunk * pitch;
    place_ = place_ + 1 < depth_ ? place_ + 1 : 0;
  }

  // Starts copying the current chunk into the ring, as one batch of the pipeline.
  __device__ void stage() const {
    if (steps_left_ > 0) {
      for (int offset = 0; offset < Tiling::chunk; ++offset) {
        for (int n = 0; n < Rule::input_count; ++n) {
          const double2* const from = reinterpret_cast<const double2*>(rule_.in[n]) + position_;
          __pipeline_memcpy_async(&ring_[place_][offset][n][lane()], from + offset * pitch, sizeof(double2));
        }
      }
    }
    __pipeline_commit();
  }

  __device__ Inputs read(int offset) const {
    Inputs inputs;
    for (int n = 0; n < Rule::input_count; ++n) {
      const double2 pair = ring_[place_][offset][n][lane()];
      inputs.first[n] = Rule::backward ? pair.y : pair.x;
      inputs.second[n] = Rule::backward ? pair.x : pair.y;
    }
    return inputs;
  }

  __device__ void write(int offset, const typename Rule::Outcome& first,
                        const typename Rule::Outcome& second) const {
    for (int n = 0; n < Rule::output_count; ++n) {
      out_[n][offset * pitch] =
          Rule::backward ? double2{second.out[n], first.out[n]} : double2{first.out[n], second.out[n]};
    }
  }

 private:
  const Rule& rule_;
  Chunk* ring_;
  int depth_;
  int place_ = 0;
  int steps_left_;
  Count position_;
  double2* out_[Rule::output_count];
};

enum Role : std::uint8_t { stepper, loader, sender, first_receiver };

inline constexpr int block_threads = (first_receiver + receivers) * warp_lanes;

// The stepper meets the loader and the chunk's receiver before a chunk, and the sender after it.
__device__ inline void begin_chunk(unsigned start) {
  __barrier_sync_count(2 + start / Tiling::chunk % receivers, 3 * warp_lanes);
}
__device__ inline void end_chunk() { __barrier_sync_count(1, 2 * warp_lanes); }

template <class Rule>
__device__ auto take_steps(const Rule& rule, const Tiling& t, Streams<Rule> streams,
                           MessageBuffers<typename Rule::Value>& buffers) {
  const Addresses to(t);
  typename Rule::Value along[2] = {};
  auto sums = Rule::Sums::empty();
  for (int start = 0; start < t.steps; start += Tiling::chunk) {
    begin_chunk(start);
    auto inputs_after = streams.read(0);
#pragma unroll
    for (int offset = 0; offset < Tiling::chunk; ++offset) {
      const bool last = offset + 1 == Tiling::chunk;
      const auto* const now = buffers.at(start) + offset * message_buffer_size + lane();
      auto* const next =
          last ? buffers.at(start + Tiling::chunk) : buffers.at(start) + (offset + 1) * message_buffer_size;
      const typename Rule::Value from[]{now[from_u], now[from_u + warp_lanes], now[from_v]};
      const auto inputs = inputs_after;
      if (!last) inputs_after = streams.read(offset + 1);
      const auto first = rule.cell(inputs.first, {along[0], from[0], from[2]});
      const auto second = rule.cell(inputs.second, {along[1], from[1], first.to.v});
      next[to.first_u] = first.to.u;
      next[to.second_u] = second.to.u;
      next[to.v] = second.to.v;
      __syncwarp();
      if (last) end_chunk();
      streams.write(offset, first, second);
      along[0] = first.to.along;
      along[1] = second.to.along;
      sums.add(first.sum);
      sums.add(second.sum);
    }
    streams.next_chunk();
  }
  return sums;
}

template <class Rule>
__device__ void load_inputs(const Tiling& t, Streams<Rule> streams, int depth) {
  for (int n = 1; n < depth; ++n) {
    streams.stage();
    streams.next_chunk();
  }
  for (int start = 0; start < t.steps; start += Tiling::chunk) {
    __pipeline_wait_prior(depth - 2);
    begin_chunk(start);
    streams.stage();
    streams.next_chunk();
  }
}

template <class Value>
__device__ void receive_edges(const Tiling& t, Edge<Value> edge, MessageBuffers<Value>& buffers, int first) {
  constexpr int stride = receivers * Tiling::chunk;
  constexpr int lead = 4 * stride;
  edge.request(first);
  for (int start = first + stride; start < first + lead; start += stride) edge.prefetch(start);
  for (int start = first; start < t.steps; start += stride) {
    edge.receive(start, buffers);
    edge.request(start + stride);
    edge.prefetch(start + lead);
    begin_chunk(start);
  }
}

template <class Value>
__device__ void send_edges(const Tiling& t, const Edge<Value>& edge, MessageBuffers<Value>& buffers) {
  for (int start = 0; start < t.steps; start += Tiling::chunk) {
    end_chunk();
    edge.send(start, buffers);
  }
}

// Without the bound of one block, the compiler saves registers at the cost of the stepper's latency.
template <class Rule>
__global__ void __launch_bounds__(block_threads, 1) sweep_tiles(SweepView space, Rule rule, int depth) {
  using Value = typename Rule::Value;
  extern __shared__ double2 ring[];
  __shared__ MessageBuffers<Value> buffers;
  __shared__ int tile;

  // The sweep before has drawn all its tiles by the time that it lets this one start.
  if (threadIdx.x == 0) tile = space.order[atomicInc(&space.counters[0], gridDim.x - 1)];
  for (auto& buffer : buffers.by_step) {
    for (unsigned n = threadIdx.x; n < message_buffer_size; n += block_threads) buffer[n] = {};
  }
  __syncthreads();
  follow_last_kernel();
  if (!rule.begin()) return;

  const Tiling& t = space.tiling;
  const Streams<Rule> streams(rule, t, tile, reinterpret_cast<typename Streams<Rule>::Chunk*>(ring), depth);
  const Edge<Value> edge(space, tile);
  const int role = __shfl_sync(whole_warp, threadIdx.x / warp_lanes, 0);
  if (role == loader) return load_inputs(t, streams, depth);
  if (role == sender) return send_edges(t, edge, buffers);
  if (role != stepper) return receive_edges(t, edge, buffers, (role - first_receiver) * Tiling::chunk);
  [[maybe_unused]] const auto sums = take_steps(rule, t, streams, buffers);
  if constexpr (takes_total<Rule>) {
    finish_across_blocks(sums, tile, reinterpret_cast<typename Rule::Sums*>(space.partials),
                         &space.counters[1], [&](const typename Rule::Sums& total) { rule.finish(total); });
  }
}

// Returns the number of chunks in the ring. Under load, about 24 steps hide the memory's latency.
template <class Rule>
int reserve_ring() {
  constexpr int deepest = 32 / Tiling::chunk;
  constexpr int chunk_bytes = sizeof(typename Streams<Rule>::Chunk);
  constexpr int buffer_bytes = sizeof(MessageBuffers<typename Rule::Value>) + 1024;
  const int depth =
      std::min(deepest, (std::min(device::most_shared_bytes(), 124 << 10) - buffer_bytes) / chunk_bytes);
  cudaFuncSetAttribute(sweep_tiles<Rule>, cudaFuncAttributeMaxDynamicSharedMemorySize, depth * chunk_bytes);
  return depth;
}

}  // namespace gpu_sweep

template <class Rule>
void sweep_on_gpu(Context& context, const SweepView& space, const Rule& rule) {
  static const int depth = gpu_sweep::reserve_ring<Rule>();
  const std::size_t bytes = depth * sizeof(typename gpu_sweep::Streams<Rule>::Chunk);
  launch_kernel(context, gpu_sweep::sweep_tiles<Rule>,
                {static_cast<unsigned>(space.tiling.tiles()), gpu_sweep::block_threads, bytes}, space, rule,
                depth);
}

}  // namespace heptad
