// The visitor of arcs, over which each algorithm is written once for all structures.
//
// A thread copies the visitor, calls `enter(vertex)`, and if that returns true, `visit(arc)` for some of the
// vertex's arcs until that returns false, and then `leave(vertex)`. Any number of threads may share a vertex:
// a team, the warps of a hub, or one for each arc of a coordinate list. So visitors combine what they find by
// atomic operations that commute, and their results depend on neither the structure nor the back end.
#pragma once

#include <limits>

#include "solvers/graph/storage.hpp"
#include "solvers/runtime/reduce.hpp"

namespace heptad::graph {

inline constexpr double infinity = std::numeric_limits<double>::infinity();

struct Visitor {
  HEPTAD_KERNEL static bool enter(int /*vertex*/) { return true; }
  HEPTAD_KERNEL static void leave(int /*vertex*/) {}
};

// The vertices that one round has collected for the next.
struct Tally {
  int size = 0;
  double least_distance = infinity;
};

// The vertices that a pass visits. It may cover several copies of the graph, whose vertices are numbered on.
// A list only saves work: `enter` must still refuse every vertex that is not on it.
struct Selection {
  int copies = 1;
  const int* list = nullptr;  // null for all vertices
  const int* size = nullptr;
  Count expected_size = 0;
  Tally* spent = nullptr;  // a tally that the pass resets
};

// The threads of a pass are the hubs' warps, then those of single arcs, and then the teams.
struct Pass {
  Selection selection;
  const HubWarp* hubs;
  int hub_warps;
  int longest_for_a_team;
  int team_bits;
  Count hub_threads;
  Count arc_threads;
  Count team_threads;
};

Pass plan_pass(const StoredGraph& stored, const Selection& selection);

template <class V>
HEPTAD_KERNEL void visit_share(int vertex, int copy_start, Share share, const Arcs& arcs, bool with_listed,
                               V visitor) {
  if (!visitor.enter(copy_start + vertex)) return;
  arcs.visit_list(vertex, share, with_listed, [&](const Arc& arc) {
    return visitor.visit({copy_start + arc.from, copy_start + arc.to, arc.weight, arc.place});
  });
  visitor.leave(copy_start + vertex);
}

template <class V>
HEPTAD_KERNEL void visit_alone(const Arc& arc, V visitor) {
  if (!visitor.enter(arc.from)) return;
  visitor.visit(arc);
  visitor.leave(arc.from);
}

template <class V>
HEPTAD_KERNEL void visit_as_thread(Count thread, const Arcs& arcs, const Pass& pass, const V& visitor) {
  const Selection& selected = pass.selection;
  if (thread == 0 && selected.spent != nullptr) *selected.spent = {};
  if (thread < pass.hub_threads) {
    const auto warp = static_cast<int>(thread / warp_size);
    const HubWarp hub = pass.hubs[warp % pass.hub_warps];
    const Share share{hub.first + static_cast<int>(thread % warp_size), hub.members};
    return visit_share(hub.vertex, warp / pass.hub_warps * arcs.vertices, share, arcs, true, visitor);
  }
  thread -= pass.hub_threads;
  if (thread < pass.arc_threads) return visit_alone(arcs.listed_arc(arcs.tails[thread], thread), visitor);
  thread -= pass.arc_threads;

  const int members = 1 << pass.team_bits;
  const Count size = selected.list != nullptr ? *selected.size : Count{selected.copies} * arcs.vertices;
  for (; thread < size * members; thread += pass.team_threads) {
    const auto n = static_cast<int>(thread >> pass.team_bits);
    const int numbered = selected.list != nullptr ? selected.list[n] : n;
    const int vertex = selected.copies > 1 ? numbered % arcs.vertices : numbered;
    if (pass.hub_warps > 0 && arcs.starts[vertex + 1] - arcs.starts[vertex] > pass.longest_for_a_team)
      continue;
    visit_share(vertex, numbered - vertex, {static_cast<int>(thread & (members - 1)), members}, arcs,
                pass.arc_threads == 0, visitor);
  }
}

// Visits the lists as they are stored. A vertex without arcs may never be entered.
template <class V>
void visit_arcs(const StoredGraph& stored, const V& visitor, const Selection& selection = {}) {
  const Pass pass = plan_pass(stored, selection);
  for_each<visit_as_thread<V>>(stored.context(),
                               Tasks{pass.hub_threads + pass.arc_threads + pass.team_threads}, stored.in(),
                               pass, visitor);
}

template <class V>
struct Reversed : Visitor {
  V visitor;

  HEPTAD_KERNEL bool visit(const Arc& arc) const {
    visit_alone({arc.to, arc.from, arc.weight, arc.place}, visitor);
    return true;
  }
};

// Visits the lists that the graph's form asks for. If the structure has those of the other ends, every list
// is searched for the selected vertices, so that a push becomes a pull and a pull a push.
template <class V>
void follow_arcs(const StoredGraph& stored, const V& visitor, Selection selection = {}) {
  if (!stored.is_reversed()) return visit_arcs(stored, visitor, selection);
  selection.list = nullptr;
  visit_arcs(stored, Reversed<V>{{}, visitor}, selection);
}

struct FrontierView {
  int round;
  int* rounds;  // the last round for which each vertex was added, or 0
  int* next_list;
  const Tally* tally;
  Tally* next_tally;

  HEPTAD_KERNEL int round_of(int vertex) const { return Atomic<int>(rounds[vertex]).load(); }
  HEPTAD_KERNEL bool holds(int vertex) const { return round_of(vertex) == round; }

  // Adds a vertex to the next round, unless it has ever been added.
  HEPTAD_KERNEL void add_once(int vertex) const {
    if (round_of(vertex) == 0) move(vertex, 0);
  }

  // Adds a vertex to the next round, unless it is there already.
  HEPTAD_KERNEL void add(int vertex) const {
    if (const int last = round_of(vertex); last <= round) move(vertex, last);
  }

 private:
  HEPTAD_KERNEL void move(int vertex, int last) const {
    if (Atomic<int>(rounds[vertex]).replace(last, round + 1))
      next_list[Atomic<int>(next_tally->size).add(1)] = vertex;
  }
};

// The vertices that are active in each round. Round 0 only adds the first ones; every later round must make
// exactly one pass with `selection()`.
class Frontier {
 public:
  explicit Frontier(const StoredGraph& stored, int copies = 1);

  // Begins the next round, and returns false if it is empty. A GPU is asked only now and then, so a few
  // empty rounds may pass first, unless `must_know`.
  bool advance(bool must_know = false);

  int round() const { return round_; }
  bool is_large() const { return Count{size_} * 16 > rounds_.size(); }
  FrontierView in();
  Selection selection();
  Buffer<int> take_rounds() { return std::move(rounds_); }

 private:
  int* list_of(int round) { return lists_.data() + round % 2 * rounds_.size(); }
  Tally* tally_of(int round) { return tallies_.data() + round % 3; }

  const Graph& graph_;
  int copies_;
  int round_ = 0;
  int last_check_ = 0;
  int size_ = 0;  // at the last check
  Buffer<int> rounds_;
  Buffer<int> lists_;
  Buffer<Tally> tallies_;  // a round reads one, fills the next and resets the third
};

}  // namespace heptad::graph
