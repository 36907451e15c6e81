// The sweep on a GPU: one launch, and one warp per tile. Warps take tiles in dependency order from a ticket,
// so whatever a warp waits for is already running. Inputs stream through shared memory some steps ahead.
// Messages pass between lanes through shared memory, and between tiles through global memory, a chunk of
// steps at a time.
#pragma once

#include <cuda_pipeline.h>

#include <cstdlib>

#include "solvers/ilu/sweep_space.hpp"
#include "solvers/runtime/warp_tally.cuh"

namespace heptad {
namespace gpu_sweep {

// A step's messages: for each lane's two lines from u, for its first line from v, and for the next tiles.
inline constexpr int from_u = 0;
inline constexpr int from_v = 2 * warp_lanes;
inline constexpr int outgoing = 3 * warp_lanes;
inline constexpr int discarded = outgoing + Tiling::edge_width;
inline constexpr int mailbox_size = discarded + 3 * warp_lanes;

template <class Rule>
using Mailboxes = typename Rule::Value[Tiling::chunk][mailbox_size];

// Accesses that other multiprocessors see while the kernel runs.
__device__ inline void load_shared_by_tiles(Message<1>& to, const Message<1>* from) {
  asm volatile("ld.relaxed.gpu.global.f64 %0, [%1];" : "=d"(to.value[0]) : "l"(from));
}
__device__ inline void load_shared_by_tiles(Message<2>& to, const Message<2>* from) {
  asm volatile("ld.relaxed.gpu.global.v2.f64 {%0, %1}, [%2];"
               : "=d"(to.value[0]), "=d"(to.value[1])
               : "l"(from));
}
__device__ inline void store_shared_by_tiles(Message<1>* to, Message<1> from) {
  asm volatile("st.relaxed.gpu.global.f64 [%0], %1;" ::"l"(to), "d"(from[0]));
}
__device__ inline void store_shared_by_tiles(Message<2>* to, Message<2> from) {
  asm volatile("st.relaxed.gpu.global.v2.f64 [%0], {%1, %2};" ::"l"(to), "d"(from[0]), "d"(from[1]));
}

// Carries one place on a tile's edge between the mailboxes and global memory. Two lanes share a place, and
// take alternate steps.
template <class Rule>
class Edge {
  using Value = typename Rule::Value;
  static constexpr int stride = warp_lanes / Tiling::edge_width;
  static constexpr int turns = Tiling::chunk / stride;

 public:
  __device__ Edge(const SweepView& space, int tile)
      : place_(threadIdx.x % Tiling::edge_width), first_(threadIdx.x / Tiling::edge_width) {
    const Tiling& t = space.tiling;
    const bool in_u = place_ < t.edge_count_u();
    const bool used = place_ < t.edge_count_u() + t.edge_count_v();
    const int position = in_u ? tile % t.tiles_u : tile / t.tiles_u;
    const int sender = tile - (in_u ? 1 : t.tiles_u);
    // The sender's last lane passes a point as many steps late as it has lanes before it.
    const int lag = (in_u ? t.lanes_u : t.lanes_v) - 1;
    receive_until_ = used && position > 0 ? t.steps - lag : 0;
    send_from_ = used && position + 1 < (in_u ? t.tiles_u : t.tiles_v) ? lag : t.steps;
    Value* const edges = reinterpret_cast<Value*>(space.edges) + place_;
    incoming_ = edges + (Count{sender} * t.steps + lag) * Tiling::edge_width;
    outgoing_ = edges + Count{tile} * t.steps * Tiling::edge_width;
    slot_ =
        in_u ? from_u + place_ % 2 * warp_lanes + place_ / 2 * t.lanes_u : from_v + place_ - t.edge_count_u();
    if (!used) slot_ = discarded + place_;
  }

  // Asks for a chunk's messages without waiting for the answer.
  __device__ void request(int start) {
    for (int n = 0; n < turns; ++n) {
      const int step = start + first_ + n * stride;
      requested_[n] = {};
      if (step < receive_until_) load_shared_by_tiles(requested_[n], incoming_ + step * Tiling::edge_width);
    }
  }

  __device__ void receive(int start, Mailboxes<Rule>& mail) {
    while (__any_sync(whole_warp, missing())) request(start);
    for (int n = 0; n < turns; ++n) {
      const int offset = first_ + n * stride;
      mail[offset][slot_] = requested_[n];
      if (start + offset < receive_until_) incoming_[(start + offset) * Tiling::edge_width] = unsent();
    }
  }

  __device__ void send(int start, const Mailboxes<Rule>& mail) const {
    for (int n = 0; n < turns; ++n) {
      const int offset = first_ + n * stride;
      Value message = mail[(offset + 1) % Tiling::chunk][outgoing + place_];
      // A NaN that looked unsent would be waited for for ever. It stays a NaN.
      for (double& value : message.value) {
        value = __hiloint2double(min(static_cast<unsigned>(__double2hiint(value)), 0xfffffffeU),
                                 __double2loint(value));
      }
      if (start + offset >= send_from_)
        store_shared_by_tiles(outgoing_ + (start + offset) * Tiling::edge_width, message);
    }
  }

 private:
  __device__ static Value unsent() {
    Value message;
    for (double& value : message.value) value = __longlong_as_double(-1);
    return message;
  }

  __device__ bool missing() const {
    bool any = false;
    for (const Value& message : requested_) {
      for (const double value : message.value) any |= __double2hiint(value) == -1;
    }
    return any;
  }

  int place_;
  int first_;
  int slot_;
  int receive_until_;
  int send_from_;
  Value* incoming_;
  Value* outgoing_;
  Value requested_[turns];
};

// A lane's two lines of every input and output. Each lane reads only what it staged itself.
template <class Rule, int depth>
class Streams {
  static constexpr int pitch = Rule::backward ? -warp_lanes : warp_lanes;

 public:
  using Ring = double2[depth][Rule::input_count][warp_lanes];
  struct Inputs {
    typename Rule::Inputs first;
    typename Rule::Inputs second;
  };

  __device__ Streams(const Rule& rule, const Tiling& t, int tile, Ring& ring)
      : rule_(rule), ring_(ring), steps_(t.steps) {
    const Count pair = Count{tile} * t.steps * warp_lanes + threadIdx.x;
    origin_ = Rule::backward ? t.slots().size() / 2 - 1 - pair : pair;
  }

  __device__ void stage(int step) {
    if (step < steps_) {
      for (int n = 0; n < Rule::input_count; ++n) {
        __pipeline_memcpy_async(&ring_[static_cast<unsigned>(step) % depth][n][threadIdx.x],
                                reinterpret_cast<const double2*>(rule_.in[n]) + origin_ + Count{step} * pitch,
                                sizeof(double2));
      }
    }
    __pipeline_commit();
  }

  // Steps up to step + depth - 2 must have been staged.
  __device__ Inputs read(int step) const {
    __pipeline_wait_prior(depth - 2);
    Inputs inputs;
    for (int n = 0; n < Rule::input_count; ++n) {
      const double2 pair = ring_[static_cast<unsigned>(step) % depth][n][threadIdx.x];
      inputs.first[n] = Rule::backward ? pair.y : pair.x;
      inputs.second[n] = Rule::backward ? pair.x : pair.y;
    }
    return inputs;
  }

  __device__ void write(int step, const typename Rule::Outcome& first,
                        const typename Rule::Outcome& second) const {
    for (int n = 0; n < Rule::output_count; ++n) {
      (reinterpret_cast<double2*>(rule_.out[n]) + origin_)[Count{step} * pitch] =
          Rule::backward ? double2{second.out[n], first.out[n]} : double2{first.out[n], second.out[n]};
    }
  }

 private:
  const Rule& rule_;
  Ring& ring_;
  int steps_;
  Count origin_;
};

// Where in the next step's mailbox a lane's three messages go.
struct Addresses {
  int first_u;
  int second_u;
  int v;

  __device__ explicit Addresses(const Tiling& t) {
    const int lane = threadIdx.x;
    const int lane_u = lane % t.lanes_u;
    const int lane_v = lane / t.lanes_u;
    if (lane_u + 1 < t.lanes_u) {
      first_u = from_u + lane + 1;
      second_u = first_u + warp_lanes;
    } else {
      first_u = t.tiles_u > 1 ? outgoing + 2 * lane_v : discarded + Tiling::edge_width + 2 * lane_v;
      second_u = first_u + 1;
    }
    if (lane_v + 1 < t.lanes_v) {
      v = from_v + lane + t.lanes_u;
    } else {
      v = t.tiles_v > 1 ? outgoing + t.edge_count_u() + lane_u : mailbox_size - 1 - lane_u;
    }
  }
};

template <class Rule, int depth>
__global__ void __launch_bounds__(warp_lanes) sweep_tiles(SweepView space, Rule rule) {
  extern __shared__ double2 staging[];
  __shared__ Mailboxes<Rule> mail;
  if (!rule.begin()) return;

  const int lane = threadIdx.x;
  const int ticket = lane == 0 ? atomicInc(&space.counters[0], gridDim.x - 1) : 0;
  const int tile = space.order[__shfl_sync(whole_warp, ticket, 0)];
  Streams<Rule, depth> streams(rule, space.tiling, tile,
                               *reinterpret_cast<typename Streams<Rule, depth>::Ring*>(staging));
  for (int step = 0; step < depth - 1; ++step) streams.stage(step);
  Edge<Rule> edge(space, tile);
  edge.request(0);
  const Addresses to(space.tiling);
  for (auto& mailbox : mail) {
    for (int n = lane; n < discarded; n += warp_lanes) mailbox[n] = {};
  }
  __syncwarp();

  typename Rule::Value along[2] = {};
  auto sums = Rule::Sums::empty();
  auto inputs = streams.read(0);
  for (int start = 0; start < space.tiling.steps; start += Tiling::chunk) {
    edge.receive(start, mail);
    edge.request(start + Tiling::chunk);
    __syncwarp();
#pragma unroll
    for (int offset = 0; offset < Tiling::chunk; ++offset) {
      const auto* const now = mail[offset] + lane;
      auto* const next = mail[(offset + 1) % Tiling::chunk];
      const auto first = rule.cell(inputs.first, {along[0], now[from_u], now[from_v]});
      const auto second = rule.cell(inputs.second, {along[1], now[from_u + warp_lanes], first.to.v});
      streams.stage(start + offset + depth - 1);
      inputs = streams.read(start + offset + 1);
      next[to.first_u] = first.to.u;
      next[to.second_u] = second.to.u;
      next[to.v] = second.to.v;
      __syncwarp();
      if (offset + 1 == Tiling::chunk) edge.send(start, mail);
      streams.write(start + offset, first, second);
      along[0] = first.to.along;
      along[1] = second.to.along;
      sums.add(first.sum);
      sums.add(second.sum);
    }
  }
  finish_across_blocks(sums, tile, reinterpret_cast<typename Rule::Sums*>(space.partials), &space.counters[1],
                       [&](const typename Rule::Sums& total) { rule.finish(total); });
}

template <int depth, class Rule>
void launch(Context& context, const SweepView& space, const Rule& rule) {
  constexpr int staging_bytes = sizeof(typename Streams<Rule, depth>::Ring);
  [[maybe_unused]] static const cudaError_t allowed = cudaFuncSetAttribute(
      sweep_tiles<Rule, depth>, cudaFuncAttributeMaxDynamicSharedMemorySize, staging_bytes);
  sweep_tiles<Rule, depth>
      <<<space.tiling.tiles(), warp_lanes, staging_bytes, context.stream()>>>(space, rule);
  device::check_launch();
}

}  // namespace gpu_sweep

template <class Rule>
void sweep_on_gpu(Context& context, const SweepView& space, const Rule& rule) {
  static const int depth = std::getenv("DEPTH") ? std::atoi(std::getenv("DEPTH")) : 8;
  if (depth == 16) return gpu_sweep::launch<16>(context, space, rule);
  if (depth == 4) return gpu_sweep::launch<4>(context, space, rule);
  gpu_sweep::launch<8>(context, space, rule);
}

}  // namespace heptad
