// The messages of a GPU sweep travel between lanes through buffers in shared memory, and between tiles
// through global memory, a chunk of steps at a time.
#pragma once

#include "solvers/ilu/sweep_space.hpp"
#include "solvers/runtime/warp_reduction.cuh"

namespace heptad::gpu_sweep {

// Offsets in a step's buffer: from u for each lane's two lines, from v for its first, and to the next tiles.
inline constexpr int from_u = 0;
inline constexpr int from_v = 2 * warp_lanes;
inline constexpr int outgoing = 3 * warp_lanes;
inline constexpr int unread = outgoing + Tiling::edge_width;  // spares a lane with no successor a branch
inline constexpr int message_buffer_size = unread + 2;

// A poll takes longer than a chunk's steps, so several warps receive the chunks in turn.
inline constexpr int receivers = 2;

// The buffers span the chunk that is computed, one for each receiver, and the one that is being sent.
inline constexpr int buffered_steps = (receivers + 2) * Tiling::chunk;

template <class Value>
struct MessageBuffers {
  Value by_step[buffered_steps][message_buffer_size];

  __device__ Value* at(unsigned step) { return by_step[step % buffered_steps]; }
};

// A lane writes its messages at these offsets in the next step's buffer.
struct Addresses {
  int first_u = unread;
  int second_u = unread;
  int v = unread;

  __device__ explicit Addresses(const Tiling& t) {
    const int lane_u = lane() % t.lanes_u;
    const int lane_v = lane() / t.lanes_u;
    if (lane_u + 1 < t.lanes_u) {
      first_u = from_u + lane() + 1;
      second_u = first_u + warp_lanes;
    } else if (t.tiles_u > 1) {
      first_u = outgoing + 2 * lane_v;
      second_u = first_u + 1;
    }
    if (lane_v + 1 < t.lanes_v) {
      v = from_v + lane() + t.lanes_u;
    } else if (t.tiles_v > 1) {
      v = outgoing + t.edge_count_u() + lane_u;
    }
    asm("" : "+r"(first_u), "+r"(second_u), "+r"(v));  // otherwise every step computes them anew
  }
};

// These loads and stores are visible to other multiprocessors while the kernel runs.
__device__ inline void load_from_tile(Message<1>& to, const Message<1>* from) {
  asm volatile("ld.relaxed.gpu.global.f64 %0, [%1];" : "=d"(to.value[0]) : "l"(from));
}
__device__ inline void load_from_tile(Message<2>& to, const Message<2>* from) {
  asm volatile("ld.relaxed.gpu.global.v2.f64 {%0, %1}, [%2];"
               : "=d"(to.value[0]), "=d"(to.value[1])
               : "l"(from));
}
__device__ inline void store_for_tile(Message<1>* to, Message<1> from) {
  asm volatile("st.relaxed.gpu.global.f64 [%0], %1;" ::"l"(to), "d"(from[0]));
}
__device__ inline void store_for_tile(Message<2>* to, Message<2> from) {
  asm volatile("st.relaxed.gpu.global.v2.f64 [%0], {%1, %2};" ::"l"(to), "d"(from[0]), "d"(from[1]));
}

// An Edge moves one value of a tile's edge between the message buffers and global memory. Two lanes share
// each value, and take alternate steps.
template <class Value>
class Edge {
  static constexpr int stride = warp_lanes / Tiling::edge_width;
  static constexpr int turns = Tiling::chunk / stride;

 public:
  __device__ Edge(const SweepView& space, int tile)
      : place_(lane() % Tiling::edge_width), first_(lane() / Tiling::edge_width) {
    const Tiling& t = space.tiling;
    const bool in_u = place_ < t.edge_count_u();
    const bool used = place_ < t.edge_count_u() + t.edge_count_v();
    const int position = in_u ? tile % t.tiles_u : tile / t.tiles_u;
    const int sender = tile - (in_u ? 1 : t.tiles_u);
    // The sender's last lane lags its first by one step per lane in between.
    const int lag = (in_u ? t.lanes_u : t.lanes_v) - 1;
    receive_until_ = used && position > 0 ? t.steps - lag : 0;
    send_from_ = used && position + 1 < (in_u ? t.tiles_u : t.tiles_v) ? lag : t.steps;
    Value* const edges = reinterpret_cast<Value*>(space.edges) + place_;
    incoming_ = edges + (Count{sender} * t.steps + lag) * Tiling::edge_width;
    outgoing_ = edges + Count{tile} * t.steps * Tiling::edge_width;
    slot_ =
        in_u ? from_u + place_ % 2 * warp_lanes + place_ / 2 * t.lanes_u : from_v + place_ - t.edge_count_u();
  }

  // Starts loading a chunk's messages, without waiting for them.
  __device__ void request(int start) {
    for (int n = 0; n < turns; ++n) {
      const int step = start + first_ + n * stride;
      requested_[n] = {};
      if (step < receive_until_) load_from_tile(requested_[n], incoming_ + step * Tiling::edge_width);
    }
  }

  // A poll that missed the cache would wait for the memory, and make the sender's store wait too.
  __device__ void prefetch(int start) const {
    for (int n = 0; n < turns; ++n) {
      const int step = start + first_ + n * stride;
      if (step < receive_until_)
        asm volatile("prefetch.global.L2 [%0];" ::"l"(incoming_ + step * Tiling::edge_width));
    }
  }

  __device__ void receive(int start, MessageBuffers<Value>& buffers) {
    while (__any_sync(whole_warp, missing())) request(start);
    for (int n = 0; n < turns; ++n) {
      const int step = start + first_ + n * stride;
      if (receive_until_ > 0) buffers.at(step)[slot_] = requested_[n];
      if (step < receive_until_) incoming_[step * Tiling::edge_width] = unsent();
    }
  }

  __device__ void send(int start, MessageBuffers<Value>& buffers) const {
    for (int n = 0; n < turns; ++n) {
      const int step = start + first_ + n * stride;
      Value message = buffers.at(step + 1)[outgoing + place_];
      for (double& value : message.value) value = never_pending(value);
      if (step >= send_from_) store_for_tile(outgoing_ + step * Tiling::edge_width, message);
    }
  }

 private:
  __device__ static Value unsent() {
    Value message;
    for (double& value : message.value) value = pending_value();
    return message;
  }

  __device__ bool missing() const {
    bool any = false;
    for (const Value& message : requested_) {
      for (const double value : message.value) any |= is_pending(value);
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

}  // namespace heptad::gpu_sweep
