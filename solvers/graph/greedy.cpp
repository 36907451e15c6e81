// Luby's independent set and the colouring of Jones and Plassmann, with fixed priorities. A vertex decides
// once the neighbours that come before it have, so the results equal those of the sequential greedy methods.
// Each vertex counts the neighbours that it waits for, which makes two passes over the arcs in all.
#include <numeric>

#include "solvers/graph/totals.hpp"

namespace heptad::graph {
namespace {

// Vertex i has the priority i * factor mod 2^32, and the lowest comes first. An odd factor leaves no ties.
struct Order {
  unsigned factor;

  HEPTAD_KERNEL bool precedes(int a, int b) const {
    return static_cast<unsigned>(a) * factor < static_cast<unsigned>(b) * factor;
  }
};

constexpr Order natural_order{1};
constexpr Order scattered_order{2654435761U};

struct CountEarlier : Visitor {
  Order order;
  int* waiting;
  int count = 0;

  HEPTAD_KERNEL bool visit(const Arc& arc) {
    count += order.precedes(arc.to, arc.from) ? 1 : 0;
    return true;
  }
  HEPTAD_KERNEL void leave(int vertex) const {
    if (count > 0) Atomic<int>(waiting[vertex]).add(count);
  }
};

HEPTAD_KERNEL void add_if_first(Count vertex, const int* waiting, FrontierView frontier) {
  if (waiting[vertex] == 0) frontier.add_once(static_cast<int>(vertex));
}

// Returns the number of neighbours before each vertex, and starts the frontier with those that have none.
Buffer<int> count_earlier(const StoredGraph& stored, Order order, Frontier& frontier) {
  Buffer<int> waiting(stored.context(), stored.vertices());
  visit_arcs(stored, CountEarlier{{}, order, waiting.data()});
  for_each<add_if_first>(stored.context(), stored.vertices(), waiting.data(), frontier.in());
  return waiting;
}

// A member excludes its later neighbours at once, and never releases them. So exactly the members end with
// no neighbour to wait for.
struct Decide : Visitor {
  FrontierView frontier;
  Order order;
  int* waiting;
  bool is_member = false;

  HEPTAD_KERNEL bool enter(int vertex) {
    is_member = Atomic<int>(waiting[vertex]).load() == 0;
    return frontier.holds(vertex);
  }
  HEPTAD_KERNEL bool visit(const Arc& arc) const {
    if (order.precedes(arc.from, arc.to) && (is_member || Atomic<int>(waiting[arc.to]).add(-1) == 1))
      frontier.add_once(arc.to);
    return true;
  }
};

HEPTAD_KERNEL double membership(int vertex, const int* waiting) { return waiting[vertex] == 0 ? 1 : 0; }

// The colours that a vertex's earlier neighbours took, as bits. There are more bits than neighbours.
struct TakenColours {
  const int* starts;
  unsigned* words;

  HEPTAD_KERNEL Count first_word(int vertex) const { return Count{starts[vertex] / 32} + vertex; }

  HEPTAD_KERNEL void add(int vertex, int colour) const {
    const Count word = first_word(vertex) + colour / 32;
    if (word < first_word(vertex + 1)) Atomic<unsigned>(words[word]).set_bits(1U << colour % 32);
  }
};

HEPTAD_KERNEL int least_free_colour(int vertex, TakenColours taken) {
  const unsigned* const words = taken.words + taken.first_word(vertex);
  int full = 0;
  while (words[full] == ~0U) ++full;
  return 32 * full + lowest_bit(~words[full]);
}

struct Colour : Visitor {
  FrontierView frontier;
  Order order;
  int* waiting;
  TakenColours taken;
  int colour = 0;

  HEPTAD_KERNEL bool enter(int vertex) {
    if (!frontier.holds(vertex)) return false;
    colour = least_free_colour(vertex, taken);
    return true;
  }
  HEPTAD_KERNEL bool visit(const Arc& arc) const {
    if (!order.precedes(arc.from, arc.to)) return true;
    taken.add(arc.to, colour);
    if (Atomic<int>(waiting[arc.to]).add(-1) == 1) frontier.add_once(arc.to);
    return true;
  }
};

// Returns each vertex's colour, counted from 0, or nothing if that takes more than `most_rounds`.
std::optional<Buffer<double>> greedy_colours(const StoredGraph& stored, Order order,
                                             int most_rounds = std::numeric_limits<int>::max()) {
  Frontier frontier(stored);
  Buffer<int> waiting = count_earlier(stored, order, frontier);
  Buffer<unsigned> words(stored.context(), stored.graph().arcs() / 32 + stored.vertices());
  const TakenColours taken{stored.in().starts, words.data()};
  while (frontier.advance(frontier.round() == most_rounds)) {
    if (frontier.round() > most_rounds) return std::nullopt;
    visit_arcs(stored, Colour{{}, frontier.in(), order, waiting.data(), taken}, frontier.selection());
  }
  return tabulate<least_free_colour>(stored.context(), stored.vertices(), taken);
}

}  // namespace

Result independent_set(const StoredGraph& stored, const Request& /*request*/) {
  Frontier frontier(stored);
  Buffer<int> waiting = count_earlier(stored, scattered_order, frontier);
  while (frontier.advance())
    visit_arcs(stored, Decide{{}, frontier.in(), scattered_order, waiting.data()}, frontier.selection());
  Buffer<double> members = tabulate<membership>(stored.context(), stored.vertices(), waiting.data());
  return Result{{{"count", totals_of(members).sum}}, {}, 2}.with({"member", std::move(members)});
}

Result colouring(const StoredGraph& stored, const Request& /*request*/) {
  Buffer<double> colours = *greedy_colours(stored, scattered_order);
  return Result{{{"count", totals_of(colours).maximum + 1}}, {}, 2}.with({"colour", std::move(colours)});
}

// The natural order gives a grid two colours, where scattered priorities give it up to seven. But it takes a
// round for each level of the matrix, so it is given up well beyond the levels of a square grid.
std::vector<int> multicolour_order(Context& context, const HostCsr& matrix) {
  if (matrix.rows() == 0) return {};
  const Graph graph(context, matrix, Form::undirected, false);
  const StoredGraph stored(graph, Storage::csr);
  auto found = greedy_colours(stored, natural_order, 2048 + static_cast<int>(4 * std::sqrt(matrix.rows())));
  if (!found) found = greedy_colours(stored, scattered_order);

  const std::vector<int> colours = converted<int, double>(found->to_host());
  std::vector<int> next(std::ranges::max(colours) + 1);
  for (const int colour : colours) ++next[colour];
  std::exclusive_scan(next.begin(), next.end(), next.begin(), 0);
  std::vector<int> order(colours.size());
  for (int row = 0; row < matrix.rows(); ++row) order[next[colours[row]]++] = row;
  return order;
}

}  // namespace heptad::graph
