// A sweep applies a rule to every slot of a tiling, each after the three neighbours that it depends on.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <thread>

#include "solvers/ilu/sweep_space.hpp"
#include "solvers/runtime/domain.hpp"
#include "solvers/runtime/for_each.hpp"

#ifdef __CUDACC__
#include "solvers/ilu/sweep_gpu.cuh"
#endif

namespace heptad {

// In a CPU sweep, each thread takes the next tile and vectorises each step across its lanes. It stays behind
// the two tiles that it depends on by polling their counts of completed steps.
template <class Rule>
class CpuTile {
 public:
  CpuTile(const SweepView& space, int tile) : space_(space), t_(space.tiling), tile_(tile) {}

  [[gnu::flatten]] typename Rule::Sums run(Rule rule) {
    constexpr int steps_between_signals = 32;
    for (int from = 0; from < t_.steps; from += steps_between_signals) {
      const int to = std::min(from + steps_between_signals, t_.steps);
      if (follows_in_u()) await(tile_ - 1, to + t_.lanes_u - 1);
      if (follows_in_v()) await(tile_ - t_.tiles_u, to + t_.lanes_v - 1);
      for (int step = from; step < to; ++step) take_step(rule, step);
      steps_done(tile_).store(to, std::memory_order_release);
    }
    auto total = Rule::Sums::empty();
    for (int n = 0; n < Rule::Sums::size; ++n) {
      for (int lane = 0; lane < t_.width(); ++lane) total.value[n] += sums_[n][lane];
    }
    return total;
  }

 private:
  static constexpr int size = Rule::message_size;

  // Messages are indexed by receiving lane. Those past the end of a row or tile belong to the next tile.
  using LaneMessages = std::array<std::array<double, std::size_t{2} * Tiling::max_width>, size>;
  struct Inbox {
    LaneMessages u;
    LaneMessages v;
  };

  bool follows_in_u() const { return tile_ % t_.tiles_u > 0; }
  bool follows_in_v() const { return tile_ >= t_.tiles_u; }
  std::atomic_ref<unsigned> steps_done(int tile) const { return std::atomic_ref(space_.counters[2 + tile]); }
  double* edge(int tile, int step) const {
    return space_.edges + (Count{tile} * t_.steps + step) * (t_.edge_count_u() + t_.edge_count_v()) * size;
  }

  void await(int tile, int steps) const {
    const auto needed = static_cast<unsigned>(std::min(steps, t_.steps));
    while (steps_done(tile).load(std::memory_order_acquire) < needed) std::this_thread::yield();
  }

  void take_step(const Rule& rule, int step) {
    Inbox& now = inboxes_[step % 2];
    Inbox& next = inboxes_[1 - step % 2];
    const int lanes = t_.width();
    const int shift = t_.lanes_u;
    const Count first = t_.position({0, step, tile_});
    const Count last_slot = t_.slots().size() - 1;
    receive(now, step);
#pragma omp simd
    for (int lane = 0; lane < lanes; ++lane) {
      visit(rule, Rule::backward ? last_slot - first - lane : first + lane, lane, shift, now, next);
    }
    send(next, step);
  }

  void visit(const Rule& rule, Count slot, int lane, int shift, const Inbox& now, Inbox& next) {
    typename Rule::Inputs inputs{};
    typename Rule::Messages from{};
    for (int n = 0; n < Rule::input_count; ++n) inputs[n] = rule.in[n][slot];
    for (int n = 0; n < size; ++n) {
      from.along.value[n] = along_[n][lane];
      from.u.value[n] = now.u[n][lane];
      from.v.value[n] = now.v[n][lane];
    }
    const auto outcome = rule.cell(inputs, from);
    for (int n = 0; n < Rule::output_count; ++n) rule.out[n][slot] = outcome.out[n];
    for (int n = 0; n < Rule::Sums::size; ++n) sums_[n][lane] += outcome.sum[n];
    for (int n = 0; n < size; ++n) {
      along_[n][lane] = outcome.to.along[n];
      next.u[n][lane + 1] = outcome.to.u[n];
      next.v[n][lane + shift] = outcome.to.v[n];
    }
  }

  // The neighbouring tile's last lane lags its first by one step per lane in between.
  void receive(Inbox& inbox, int step) const {
    const int step_u = step + t_.lanes_u - 1;
    const int step_v = step + t_.lanes_v - 1;
    const double* u = follows_in_u() && step_u < t_.steps ? edge(tile_ - 1, step_u) : nullptr;
    const double* v = follows_in_v() && step_v < t_.steps ? edge(tile_ - t_.tiles_u, step_v) : nullptr;
    for (int n = 0; n < size; ++n) {
      for (int l = 0; l < t_.lanes_v; ++l) inbox.u[n][l * t_.lanes_u] = u != nullptr ? u[l * size + n] : 0;
      for (int l = 0; l < t_.lanes_u; ++l)
        inbox.v[n][l] = v != nullptr ? v[(t_.edge_count_u() + l) * size + n] : 0;
    }
  }

  void send(const Inbox& inbox, int step) const {
    double* const to = edge(tile_, step);
    for (int n = 0; n < size; ++n) {
      for (int l = 0; l < t_.edge_count_u(); ++l) to[l * size + n] = inbox.u[n][(l + 1) * t_.lanes_u];
      for (int l = 0; l < t_.edge_count_v(); ++l)
        to[(t_.edge_count_u() + l) * size + n] = inbox.v[n][t_.width() + l];
    }
  }

  const SweepView& space_;
  Tiling t_;
  int tile_;
  alignas(64) std::array<Inbox, 2> inboxes_{};
  LaneMessages along_{};
  std::array<std::array<double, Tiling::max_width>, Rule::Sums::size> sums_{};
};

template <class Rule>
void sweep_on_cpu(const SweepView& space, Rule rule) {
  if (!rule.begin()) return;
  const int tiles = space.tiling.tiles();
  auto* const partials = reinterpret_cast<typename Rule::Sums*>(space.partials);
  std::fill_n(space.counters, 2 + tiles, 0);
  const std::atomic_ref started(space.counters[0]);
#pragma omp parallel if (tiles > 1 && space.tiling.box.size() >= domain::threaded_size)
  for (auto n = static_cast<int>(started++); n < tiles; n = static_cast<int>(started++)) {
    partials[space.order[n]] = CpuTile<Rule>(space, space.order[n]).run(rule);
  }
  auto total = Rule::Sums::empty();
  for (int tile = 0; tile < tiles; ++tile) total.add(partials[tile]);
  if constexpr (takes_total<Rule>) rule.finish(total);
}

template <class Rule>
void sweep([[maybe_unused]] Context& context, SweepSpace& space, const Rule& rule) {
#ifdef __CUDACC__
  if (context.on_gpu()) return sweep_on_gpu(context, space.view(), rule);
#endif
  sweep_on_cpu(space.view(), rule);
}

}  // namespace heptad
