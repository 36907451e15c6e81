// Shortest paths by near and far piles. The vertices of the frontier that lie within a window of its least
// distance relax their arcs, and the far ones wait for a later round. Rounded addition is monotone, so the
// distances do not depend on the order of the relaxations.
#include "solvers/graph/totals.hpp"

namespace heptad::graph {
namespace {

struct Relax : Visitor {
  FrontierView frontier;
  double window;
  double* distances;
  double own = 0;

  HEPTAD_KERNEL void add(int vertex, double distance) const {
    frontier.add(vertex);
    Atomic<double>(frontier.next_tally->least_distance).lower_to(distance);
  }

  // Another thread may already have moved the vertex on to the next round.
  HEPTAD_KERNEL bool enter(int vertex) {
    if (frontier.round_of(vertex) < frontier.round) return false;
    own = Atomic<double>(distances[vertex]).load();
    const bool is_near = own <= frontier.tally->least_distance + window;
    if (!is_near) add(vertex, own);
    return is_near;
  }

  HEPTAD_KERNEL bool visit(const Arc& arc) const {
    if (Atomic<double>(distances[arc.to]).lower_to(own + arc.weight)) add(arc.to, own + arc.weight);
    return true;
  }
};

HEPTAD_KERNEL void start_copy(Count copy, Count vertices, int first_source, Relax relax) {
  const auto source = static_cast<int>(copy * vertices + first_source + copy);
  relax.distances[source] = 0;
  relax.add(source, 0);
}

// Searches a copy of the graph from each of some consecutive sources, all in the same rounds.
Buffer<double> distances_from(const StoredGraph& stored, int first_source, int sources) {
  const Graph& graph = stored.graph();
  // A GPU would rather repeat some work than leave its threads idle.
  const double window = (graph.in_teams ? 32 : 4) * graph.mean_weight / std::max(graph.mean_degree(), 1.0);
  Buffer<double> found = tabulate<no_value>(graph.context, sources * stored.vertices());
  Frontier frontier(stored, sources);
  const auto relax = [&] { return Relax{{}, frontier.in(), window, found.data()}; };
  for_each<start_copy>(graph.context, Count{sources}, stored.vertices(), first_source, relax());
  while (frontier.advance()) follow_arcs(stored, relax(), frontier.selection());
  return found;
}

}  // namespace

Result distances(const StoredGraph& stored, const Request& request) {
  Buffer<double> found = distances_from(stored, request.source, 1);
  const Totals totals = totals_of(found);
  return Result{{{"reached", totals.count}, {"maximum", totals.maximum}, {"sum", totals.sum}}}.with(
      {"distance", std::move(found)});
}

Result all_pairs(const StoredGraph& stored, const Request& /*request*/) {
  // A batch fills a GPU, or stays in the caches of a CPU.
  const int vertices = stored.graph().vertices();
  const int batch = std::max((stored.context().on_gpu() ? 1 << 23 : 1 << 16) / vertices, 1);
  Totals all;
  std::vector<double> maxima;
  std::vector<double> sums;
  maxima.reserve(vertices);
  sums.reserve(vertices);
  for (int first = 0; first < vertices; first += batch) {
    const int sources = std::min(batch, vertices - first);
    for (const Totals& of_source : totals_of_copies(distances_from(stored, first, sources), sources)) {
      all.add(of_source);
      maxima.push_back(of_source.maximum);
      sums.push_back(of_source.sum);
    }
  }
  return Result{{{"maximum", all.maximum}, {"sum", all.sum}}, {}, vertices}
      .with({"maximum", {stored.context(), maxima}})
      .with({"sum", {stored.context(), sums}});
}

}  // namespace heptad::graph
