// The rules that choose a structure. `heptad bench graph` measures how well they do. Compressed rows need no
// conversion, so another structure must win that time back.
#include "solvers/graph/algorithms.hpp"

namespace heptad::graph {
namespace {

// With fewer vertices than this, a team of threads for each leaves much of a GPU idle.
constexpr double vertices_to_fill_a_gpu = 1e5;

std::optional<Choice> choice_on_a_cpu(const Algorithm& algorithm, const Graph& graph) {
  const double vertices = graph.vertices();
  if (algorithm.run == triangles && vertices >= 512 && 32.0 * graph.arcs() > vertices * vertices)
    return Choice{Storage::bitmap, "over 1/32 of all pairs are joined"};
  if (algorithm.run == pagerank && graph.is_directed)
    return Choice{Storage::csc, "the algorithm gathers along the arcs into each vertex"};
  return std::nullopt;
}

std::optional<Choice> choice_on_a_gpu(const Algorithm& algorithm, const Graph& graph) {
  const double vertices = graph.vertices();
  const double mean_length = graph.arcs() / vertices;
  const int longest = graph.leaving.longest;
  const auto is_one_of = [&](auto... runs) { return ((algorithm.run == runs) || ...); };
  if (vertices >= vertices_to_fill_a_gpu) {
    const bool is_grid =
        !objection(graph, Storage::stencil) && 2 * mean_length > static_cast<double>(graph.diagonals.size());
    if (is_grid && is_one_of(bfs, pagerank, spanner))
      return Choice{Storage::stencil, "the arcs fill a few diagonals, and the algorithm takes many rounds"};
    return std::nullopt;
  }
  if (algorithm.run == triangles && (mean_length >= 4.5 || longest >= 16))
    return Choice{Storage::coo, "the vertices are few and their lists long, so each arc gets a thread"};
  if (longest < 100 || longest < 10 * mean_length) return std::nullopt;
  if (is_one_of(pagerank, components, spanner))
    return Choice{Storage::coo, "the vertices are few and some are hubs, so each arc gets a thread"};
  if (algorithm.run == colouring && vertices <= 10000)
    return Choice{Storage::bitmap,
                  "the graph is small and has hubs, whose lists the algorithm reads many times"};
  return std::nullopt;
}

}  // namespace

Choice choose_storage(const Algorithm& algorithm, const Graph& graph) {
  return (graph.context.on_gpu() ? choice_on_a_gpu : choice_on_a_cpu)(algorithm, graph)
      .value_or(Choice{Storage::csr, "no conversion would repay its time"});
}

}  // namespace heptad::graph
