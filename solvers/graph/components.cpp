// Connected components, and the minimum spanning forest by Boruvka's method: in each round, every tree hooks
// itself to another by its lightest edge. Ties go to the edge with the lowest ends, so the forest is unique.
#include "solvers/graph/totals.hpp"
#include "solvers/graph/union_find.hpp"

namespace heptad::graph {
namespace {

struct Hook : Visitor {
  int* parents;

  // Each edge is listed at both its ends, and neighbours are sorted, so the lower ones are enough.
  HEPTAD_KERNEL bool visit(const Arc& arc) const {
    if (arc.to < arc.from) unite(arc.from, arc.to, parents);
    return arc.to < arc.from;
  }
};

constexpr int counted_together = 16;

// A thread adds neighbours of one component at once, so that fewer queue at the root of a giant one.
HEPTAD_KERNEL void count_members(Count group, Count vertices, const int* roots, int* sizes) {
  const Count end = std::min((group + 1) * counted_together, vertices);
  int run = 0;
  for (Count vertex = group * counted_together; vertex < end; ++vertex) {
    ++run;
    if (vertex + 1 < end && roots[vertex + 1] == roots[vertex]) continue;
    Atomic<int>(sizes[roots[vertex]]).add(run);
    run = 0;
  }
}

HEPTAD_KERNEL double size_at_root(int vertex, const int* sizes) {
  return sizes[vertex] > 0 ? sizes[vertex] : infinity;
}

// An edge is its lower end in the high bits, and its higher end in the low ones.
constexpr Unsigned64 no_edge = ~Unsigned64{0};

HEPTAD_KERNEL int end_of_edge(Unsigned64 edge, int end) {
  return static_cast<int>(static_cast<unsigned>(edge >> (end == 0 ? 32U : 0U)));
}

// A root that has hooked itself keeps the weight and the edge by which it did. These make up the forest.
struct Trees {
  int* roots;  // as they were when the round began
  int* parents;
  double* weights;
  Unsigned64* edges;
};

struct FindLightest : Visitor {
  Trees trees;
  double least = infinity;

  HEPTAD_KERNEL bool visit(const Arc& arc) {
    if (arc.weight < least && trees.roots[arc.to] != trees.roots[arc.from]) least = arc.weight;
    return true;
  }
  HEPTAD_KERNEL void leave(int vertex) const {
    if (least != infinity) Atomic<double>(trees.weights[trees.roots[vertex]]).lower_to(least);
  }
};

// Neighbours are sorted, so the first edge of the right weight is the lowest that the thread sees.
struct FindEdge : Visitor {
  Trees trees;

  HEPTAD_KERNEL bool visit(const Arc& arc) const {
    const int root = trees.roots[arc.from];
    if (arc.weight != trees.weights[root] || trees.roots[arc.to] == root) return true;
    const Unsigned64 lower = std::min(arc.from, arc.to);
    Atomic<Unsigned64>(trees.edges[root]).lower_to(lower << 32U | std::max(arc.from, arc.to));
    return false;
  }
};

// Of two trees that choose the same edge, the lower stays a root. Returns the number of hooks.
HEPTAD_KERNEL Sum hook_tree(Count root, Trees trees) {
  const Unsigned64 edge = trees.edges[root];
  if (trees.roots[root] != root || edge == no_edge) return {0};
  const int first = trees.roots[end_of_edge(edge, 0)];
  const int other = first != root ? first : trees.roots[end_of_edge(edge, 1)];
  if (trees.edges[other] == edge && root < other) return {0};
  trees.parents[root] = other;
  return {1};
}

HEPTAD_KERNEL void begin_round(Count vertex, Trees trees) {
  trees.roots[vertex] = root_of(static_cast<int>(vertex), trees.parents);
  if (trees.roots[vertex] != vertex) return;
  trees.weights[vertex] = infinity;
  trees.edges[vertex] = no_edge;
}

HEPTAD_KERNEL double end_in_forest(int vertex, const Unsigned64* edges, int end) {
  return edges[vertex] != no_edge ? end_of_edge(edges[vertex], end) : infinity;
}

}  // namespace

Buffer<int> component_roots(const StoredGraph& stored) {
  Buffer<int> parents(stored.context(), stored.vertices());
  for_each<stand_alone>(stored.context(), stored.vertices(), parents.data());
  visit_arcs(stored, Hook{{}, parents.data()});
  flatten(stored.context(), parents);
  return parents;
}

Result components(const StoredGraph& stored, const Request& request) {
  Context& context = stored.context();
  const Count n = stored.vertices();
  const Buffer<int> roots = component_roots(stored);
  Buffer<int> sizes(context, n);
  for_each<count_members>(context, divide_up<Count>(n, counted_together), n, roots.data(), sizes.data());
  const Totals totals = totals_of(tabulate<size_at_root>(context, n, sizes.data()));
  Result result{{{"count", totals.count}, {"largest", totals.maximum}}};
  if (!request.with_columns) return result;
  return std::move(result).with({"component", tabulate<element>(context, n, roots.data()), true});
}

Result forest(const StoredGraph& stored, const Request& request) {
  Context& context = stored.context();
  const Count n = stored.vertices();
  Buffer<int> links(context, 2 * n);
  Buffer<double> weights(context, n);
  Buffer<Unsigned64> edges(context, n);
  const Trees trees{links.data(), links.data() + n, weights.data(), edges.data()};
  for_each<stand_alone>(context, n, trees.parents);
  int passes = 0;
  do {
    for_each<begin_round>(context, n, trees);
    visit_arcs(stored, FindLightest{{}, trees});
    visit_arcs(stored, FindEdge{{}, trees});
    passes += 2;
  } while (reduce_apart<hook_tree>(context, n, trees)[0] > 0);

  Result result{{{"weight", totals_of(weights).sum}}, {}, passes};
  if (!request.with_columns) return result;
  return std::move(result)
      .with({"vertex", tabulate<end_in_forest>(context, n, trees.edges, 0), true})
      .with({"neighbour", tabulate<end_in_forest>(context, n, trees.edges, 1), true})
      .with({"weight", std::move(weights)});
}

}  // namespace heptad::graph
