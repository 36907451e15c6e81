// Replays a fixed sequence of kernels as a CUDA graph, which spares the host a launch for each.
#pragma once

#include <functional>
#include <memory>

#include "solvers/runtime/context.hpp"

namespace heptad {

class Replay {
 public:
  // `queue` must launch the same kernels with the same arguments in every call, and neither allocate, wait
  // nor communicate. A borrowed stream is never captured, since its owner may be using it.
  void run(Context& context, const std::function<void()>& queue) {
    if (!context.owns_stream() || (!graph_ && ++runs_ <= runs_before_capture)) return queue();
    if (!graph_) graph_.reset(device::capture(context.stream(), queue));
    device::launch(context.stream(), graph_.get());
  }

 private:
  // Making a graph costs what about ten replays gain, so a single short solve does without.
  static constexpr int runs_before_capture = 16;

  struct Destroy {
    void operator()(device::Graph graph) const { device::destroy(graph); }
  };

  int runs_ = 0;
  std::unique_ptr<CUgraphExec_st, Destroy> graph_;
};

}  // namespace heptad
