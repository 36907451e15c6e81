#include "solvers/graph/triangles.hpp"

#include "solvers/graph/totals.hpp"

#ifdef __CUDACC__
#include "solvers/runtime/warp_reduction.cuh"
#endif

namespace heptad {
namespace {

struct Edges {
  Count count;
  const int* starts;
  const int* tails;
  const int* heads;

  HEPTAD_KERNEL Entries from(int vertex) const { return {starts[vertex], starts[vertex + 1]}; }
};

struct Counter {
  unsigned count = 0;
  HEPTAD_KERNEL void operator()(int /*a*/, int /*b*/) { ++count; }
};

HEPTAD_KERNEL unsigned triangles_on(Count edge, Edges edges, Team team) {
  Counter counter;
  intersect(edges.heads, edges.from(edges.tails[edge]), edges.from(edges.heads[edge]), team, counter);
  return counter.count;
}

#ifdef __CUDACC__
__global__ void count_by_teams(Edges edges, int team_size, unsigned long long* total) {
  const Count edge = (Count{blockIdx.x} * blockDim.x + threadIdx.x) / team_size;
  unsigned count = edge < edges.count ? triangles_on(edge, edges, Team::of(team_size)) : 0;
  for (int distance = warp_lanes / 2; distance > 0; distance /= 2)
    count += __shfl_xor_sync(whole_warp, count, distance);
  if (lane() == 0 && count > 0) atomicAdd(total, count);
}
#endif

// The triangles that an arc closes are counted at its tail, and at their other corners too if asked.
struct CloseTriangles : graph::Visitor {
  graph::Arcs arcs;
  bool at_every_corner;
  Unsigned64* counts;
  Unsigned64 found = 0;

  HEPTAD_KERNEL void count_corner(int second, int third) {
    ++found;
    if (!at_every_corner) return;
    Atomic<Unsigned64>(counts[second]).add(1);
    Atomic<Unsigned64>(counts[third]).add(1);
  }

  HEPTAD_KERNEL bool visit(const graph::Arc& arc) {
    if (arcs.words == nullptr && arcs.slot_heads == nullptr) {
      auto count = [&](int n, int /*in_other_list*/) { count_corner(arc.to, arcs.heads[n]); };
      intersect(arcs.heads, arcs.listed_of(arc.from), arcs.listed_of(arc.to), Team{}, count);
      return true;
    }
    arcs.visit_list(arc.to, {}, true, [&](const graph::Arc& next) {
      if (arcs.holds(arc.from, next.to)) count_corner(arc.to, next.to);
      return true;
    });
    return true;
  }

  HEPTAD_KERNEL void leave(int vertex) const {
    if (found > 0) Atomic<Unsigned64>(counts[vertex]).add(found);
  }
};

HEPTAD_KERNEL double triangles_at(int vertex, const Unsigned64* counts) {
  return static_cast<double>(counts[vertex]);
}

}  // namespace

graph::Result graph::triangles(const StoredGraph& stored, const Request& request) {
  Buffer<Unsigned64> counts(stored.context(), stored.vertices());
  visit_arcs(stored, CloseTriangles{{}, stored.in(), request.with_columns, counts.data()});
  Buffer<double> at_vertices = tabulate<triangles_at>(stored.context(), stored.vertices(), counts.data());
  const double sum = totals_of(at_vertices).sum;
  if (!request.with_columns) return {{{"count", sum}}};
  return Result{{{"count", sum / 3}}}.with({"triangles", std::move(at_vertices)});
}

TriangleCounter::TriangleCounter(Context& context, const HostCsr& matrix) : total_(context, 1) {
  const HostCsr edges = graph::arcs_of(matrix, graph::Form::by_degree, false);
  std::vector<int> tails;
  tails.reserve(edges.entries());
  for (int tail = 0; tail < edges.rows(); ++tail) tails.resize(edges.starts[tail + 1], tail);
  starts_ = Buffer<int>(context, edges.starts);
  tails_ = Buffer<int>(context, tails);
  heads_ = Buffer<int>(context, edges.columns);
}

Count TriangleCounter::count([[maybe_unused]] Context& context, [[maybe_unused]] TriangleLaunch launch) {
  const Edges edges{tails_.size(), starts_.data(), tails_.data(), heads_.data()};
#ifdef __CUDACC__
  if (context.on_gpu() && edges.count > 0) {
    total_.clear();
    const auto blocks =
        static_cast<unsigned>(divide_up<Count>(edges.count * launch.team_size, launch.block_size));
    count_by_teams<<<blocks, launch.block_size, 0, context.stream()>>>(edges, launch.team_size,
                                                                       total_.data());
    device::check_launch();
    return static_cast<Count>(total_.front_to_host());
  }
#endif
  Count total = 0;
#pragma omp parallel for schedule(dynamic, 4096) reduction(+ : total)
  for (Count edge = 0; edge < edges.count; ++edge) total += triangles_on(edge, edges, Team{});
  return total;
}

}  // namespace heptad
