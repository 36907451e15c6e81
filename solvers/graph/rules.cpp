// The rules that choose a structure. `heptad bench graph` measures how well they do.
#include "solvers/graph/algorithms.hpp"

namespace heptad::graph {

Choice choose_storage(const Algorithm& algorithm, const Graph& graph) {
  const double vertices = graph.vertices();
  const double arcs = graph.arcs();
  const auto diagonals = static_cast<double>(graph.diagonals.size());
  const ListProfile& entering = graph.is_directed ? graph.entering : graph.leaving;
  const bool is_dense = !graph.is_weighted() && 32 * arcs > vertices * vertices;

  // On a CPU, a conversion costs as much as several passes, and compressed lists are the fastest to read.
  if (!graph.context.on_gpu()) {
    if (algorithm.run == triangles && is_dense && vertices >= 512)
      return {Storage::bitmap, "over 1/32 of all pairs are joined"};
    if (algorithm.run == pagerank && graph.is_directed)
      return {Storage::csc, "the algorithm gathers along the arcs into each vertex"};
    return {Storage::csr, "no conversion repays its time on a CPU"};
  }
  if (!objection(graph, Storage::stencil) && 2 * arcs > diagonals * vertices)
    return {Storage::stencil, "the arcs fill a few diagonals, as on a grid"};
  if (is_dense) return {Storage::bitmap, "over 1/32 of all pairs are joined, and no weights are needed"};
  if (algorithm.run == components || algorithm.run == forest)
    return {Storage::coo, "the algorithm takes each arc by itself"};
  if (algorithm.run == pagerank && static_cast<double>(entering.sliced_slots) < 1.2 * arcs)
    return {Storage::sliced_ellpack,
            "the algorithm reads all arcs many times, and the padding is below 20 %"};
  if (algorithm.run == pagerank)
    return {Storage::csc, "the algorithm gathers along the arcs into each vertex, whose numbers vary"};
  return {Storage::csr, "the algorithm reads the lists of single vertices, which need no conversion"};
}

}  // namespace heptad::graph
