// Breadth-first search, and the spanner that its trees make. A small frontier pushes along its arcs. When it
// is large, the vertices not yet reached pull instead, and stop at their first neighbour in it.
#include <bit>

#include "solvers/graph/totals.hpp"

namespace heptad::graph {
namespace {

struct Push : Visitor {
  FrontierView frontier;

  HEPTAD_KERNEL bool enter(int vertex) const { return frontier.holds(vertex); }
  HEPTAD_KERNEL bool visit(const Arc& arc) const {
    frontier.add_once(arc.to);
    return true;
  }
};

struct Pull : Visitor {
  FrontierView frontier;

  HEPTAD_KERNEL bool enter(int vertex) const { return frontier.round_of(vertex) == 0; }
  HEPTAD_KERNEL bool visit(const Arc& arc) const {
    if (!frontier.holds(arc.to)) return true;
    frontier.add_once(arc.from);
    return false;
  }
};

// Returns the round in which each vertex is reached: its level plus 1, or 0 for never.
Buffer<int> search(const StoredGraph& stored, Frontier& frontier) {
  while (frontier.advance()) {
    if (frontier.is_large() && !stored.graph().is_directed) {
      visit_arcs(stored, Pull{{}, frontier.in()}, {.spent = frontier.selection().spent});
    } else {
      follow_arcs(stored, Push{{}, frontier.in()}, frontier.selection());
    }
  }
  return frontier.take_rounds();
}

HEPTAD_KERNEL void add_source(Count /*n*/, int source, FrontierView frontier) { frontier.add_once(source); }

HEPTAD_KERNEL double level_of(int vertex, const int* rounds) {
  return rounds[vertex] > 0 ? rounds[vertex] - 1 : infinity;
}

// The source is the root of its component's tree, and the least vertex that of any other.
HEPTAD_KERNEL void add_root(Count n, int source, const int* least, FrontierView frontier) {
  const auto vertex = static_cast<int>(n);
  if (vertex == (least[vertex] == least[source] ? source : least[vertex])) frontier.add_once(vertex);
}

HEPTAD_KERNEL void clear_parent(Count vertex, const int* rounds, int* parents) {
  parents[vertex] = rounds[vertex] == 1 ? static_cast<int>(vertex) : std::numeric_limits<int>::max();
}

// A list rises, so the first parent that a thread finds is its lowest.
struct FindParent : Visitor {
  const int* rounds;
  int* parents;

  HEPTAD_KERNEL bool visit(const Arc& arc) const {
    if (rounds[arc.to] >= rounds[arc.from]) return true;
    Atomic<int>(parents[arc.from]).lower_to(arc.to);
    return false;
  }
};

HEPTAD_KERNEL void double_jump(Count vertex, const int* shorter, int* longer) {
  longer[vertex] = shorter[shorter[vertex]];
}

// Finds the lowest common ancestor of an edge's ends by binary lifting, since a tree may be as deep as a
// path.
struct MeasureStretch : Visitor {
  Count vertices;
  int jumps;
  const int* ancestors;  // row k has the ancestors 2^k levels up, or the root
  const int* rounds;
  int* negated_stretch;

  HEPTAD_KERNEL int hops(int deeper, int other) const {
    int count = rounds[deeper] - rounds[other];
    if (count > 0) deeper = ancestors[deeper];
    if (deeper == other) return count;
    for (int k = jumps - 1; k >= 0; --k) {
      const int* const up = ancestors + k * vertices;
      if (up[deeper] == up[other]) continue;
      deeper = up[deeper];
      other = up[other];
      count += 2 << k;
    }
    return count + 2;
  }

  HEPTAD_KERNEL bool visit(const Arc& arc) const {
    const int rise = rounds[arc.from] - rounds[arc.to];
    if (rise > 0 || (rise == 0 && arc.from < arc.to))
      Atomic<int>(negated_stretch[arc.from]).lower_to(-hops(arc.from, arc.to));
    return true;
  }
};

HEPTAD_KERNEL double negated(int vertex, const int* values) { return -values[vertex]; }

HEPTAD_KERNEL double parent_of(int vertex, const int* parents) {
  return parents[vertex] != vertex ? parents[vertex] : infinity;
}

}  // namespace

Result bfs(const StoredGraph& stored, const Request& request) {
  Frontier frontier(stored);
  for_each<add_source>(stored.context(), Count{1}, request.source, frontier.in());
  const Buffer<int> rounds = search(stored, frontier);
  Buffer<double> levels = tabulate<level_of>(stored.context(), stored.vertices(), rounds.data());
  const Totals totals = totals_of(levels);
  return Result{{{"reached", totals.count}, {"maximum", totals.maximum}, {"sum", totals.sum}}}.with(
      {"level", std::move(levels)});
}

Result spanner(const StoredGraph& stored, const Request& request) {
  Context& context = stored.context();
  const Count vertices = stored.vertices();
  const Buffer<int> least = component_roots(stored);
  Frontier frontier(stored);
  for_each<add_root>(context, vertices, request.source, least.data(), frontier.in());
  const Buffer<int> rounds = search(stored, frontier);

  const auto jumps = static_cast<int>(std::bit_width(static_cast<unsigned>(frontier.round())));
  Buffer<int> ancestors(context, jumps * vertices);
  int* const parents = ancestors.data();
  for_each<clear_parent>(context, vertices, rounds.data(), parents);
  visit_arcs(stored, FindParent{{}, rounds.data(), parents});
  for (int k = 1; k < jumps; ++k)
    for_each<double_jump>(context, vertices, parents + (k - 1) * vertices, parents + k * vertices);

  Buffer<int> stretch(context, vertices);
  visit_arcs(stored, MeasureStretch{{}, vertices, jumps, parents, rounds.data(), stretch.data()});
  Result result{
      {{"stretch", totals_of(tabulate<negated>(context, vertices, stretch.data())).maximum}}, {}, 4};
  if (!request.with_columns) return result;
  return std::move(result).with({"parent", tabulate<parent_of>(context, vertices, parents), true});
}

}  // namespace heptad::graph
