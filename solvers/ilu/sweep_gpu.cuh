// The sweep on a GPU: one launch, and one block per tile. Blocks take tiles in dependency order from a
// ticket, so whatever a block waits for is already running. The time is that of the longest chain of steps,
// so one warp does nothing but steps, and three others serve it: one loads inputs, one receives edges, and
// one sends them.
#pragma once

#include <algorithm>

#include "solvers/ilu/gpu_messages.cuh"
#include "solvers/ilu/gpu_streams.cuh"

namespace heptad {
namespace gpu_sweep {

enum Role : std::uint8_t { stepper, loader, receiver, sender, role_count };

inline constexpr int block_threads = role_count * warp_lanes;

// A chunk begins when the stepper, the loader and the receiver have met, and ends with the stepper and the
// sender.
__device__ inline void begin_chunk() { __barrier_sync_count(1, 3 * warp_lanes); }
__device__ inline void end_chunk() { __barrier_sync_count(2, 2 * warp_lanes); }

template <class Rule>
__device__ auto take_steps(const Rule& rule, const Tiling& t, Streams<Rule> streams,
                           Mailboxes<typename Rule::Value>& mail) {
  const Addresses to(t);
  typename Rule::Value along[2] = {};
  auto sums = Rule::Sums::empty();
  for (int start = 0; start < t.steps; start += Tiling::chunk) {
    begin_chunk();
    auto inputs = streams.read(0);
#pragma unroll
    for (int offset = 0; offset < Tiling::chunk; ++offset) {
      const bool last = offset + 1 == Tiling::chunk;
      const auto* const now = mail.at(start) + offset * mailbox_size + lane();
      auto* const next = last ? mail.at(start + Tiling::chunk) : mail.at(start) + (offset + 1) * mailbox_size;
      const auto first = rule.cell(inputs.first, {along[0], now[from_u], now[from_v]});
      const auto second = rule.cell(inputs.second, {along[1], now[from_u + warp_lanes], first.to.v});
      if (!last) inputs = streams.read(offset + 1);
      if (to.first_u != nowhere) {
        next[to.first_u] = first.to.u;
        next[to.second_u] = second.to.u;
      }
      if (to.v != nowhere) next[to.v] = second.to.v;
      last ? end_chunk() : __syncwarp();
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
    begin_chunk();
    streams.stage();
    streams.next_chunk();
  }
}

template <class Value>
__device__ void receive_edges(const Tiling& t, Edge<Value> edge, Mailboxes<Value>& mail) {
  constexpr int lead = 4 * Tiling::chunk;
  edge.request(0);
  for (int start = Tiling::chunk; start < lead; start += Tiling::chunk) edge.prefetch(start);
  for (int start = 0; start < t.steps; start += Tiling::chunk) {
    edge.receive(start, mail);
    edge.request(start + Tiling::chunk);
    edge.prefetch(start + lead);
    begin_chunk();
  }
}

template <class Value>
__device__ void send_edges(const Tiling& t, const Edge<Value>& edge, Mailboxes<Value>& mail) {
  for (int start = 0; start < t.steps; start += Tiling::chunk) {
    end_chunk();
    edge.send(start, mail);
  }
}

template <class Rule>
__global__ void __launch_bounds__(block_threads) sweep_tiles(SweepView space, Rule rule, int depth) {
  using Value = typename Rule::Value;
  extern __shared__ double2 ring[];
  __shared__ Mailboxes<Value> mail;
  __shared__ int tile;
  if (!rule.begin()) return;

  if (threadIdx.x == 0) tile = space.order[atomicInc(&space.counters[0], gridDim.x - 1)];
  for (auto& box : mail.boxes) {
    if (threadIdx.x < mailbox_size) box[threadIdx.x] = {};
  }
  __syncthreads();

  const Tiling& t = space.tiling;
  const Streams<Rule> streams(rule, t, tile, reinterpret_cast<typename Streams<Rule>::Chunk*>(ring), depth);
  // Roles rotate, so that the steppers of a multiprocessor spread over its schedulers.
  switch (__shfl_sync(whole_warp, (threadIdx.x / warp_lanes + tile) % role_count, 0)) {
    case loader:
      return load_inputs(t, streams, depth);
    case receiver:
      return receive_edges(t, Edge<Value>(space, tile), mail);
    case sender:
      return send_edges(t, Edge<Value>(space, tile), mail);
    default:
      finish_across_blocks(take_steps(rule, t, streams, mail), tile,
                           reinterpret_cast<typename Rule::Sums*>(space.partials), &space.counters[1],
                           [&](const typename Rule::Sums& total) { rule.finish(total); });
  }
}

// Returns the chunks in the ring. Under load, the memory's latency is hidden by about six.
template <class Rule>
int reserve_ring() {
  constexpr int deepest = 8;
  constexpr int chunk_bytes = sizeof(typename Streams<Rule>::Chunk);
  constexpr int mail_bytes = sizeof(Mailboxes<typename Rule::Value>) + 1024;
  const int depth =
      std::min(deepest, (std::min(device::most_shared_bytes(), 124 << 10) - mail_bytes) / chunk_bytes);
  cudaFuncSetAttribute(sweep_tiles<Rule>, cudaFuncAttributeMaxDynamicSharedMemorySize, depth * chunk_bytes);
  return depth;
}

}  // namespace gpu_sweep

template <class Rule>
void sweep_on_gpu(Context& context, const SweepView& space, const Rule& rule) {
  static const int depth = gpu_sweep::reserve_ring<Rule>();
  const std::size_t bytes = depth * sizeof(typename gpu_sweep::Streams<Rule>::Chunk);
  gpu_sweep::sweep_tiles<<<space.tiling.tiles(), gpu_sweep::block_threads, bytes, context.stream()>>>(
      space, rule, depth);
  device::check_launch();
}

}  // namespace heptad
