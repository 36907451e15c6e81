// The graph of a square matrix, in compressed rows on a back end. Entry (i, j) is an arc from vertex i to
// vertex j, and its value is the arc's weight. Loops are dropped.
#pragma once

#include <cstdint>
#include <vector>

#include "solvers/matrix/csr.hpp"

namespace heptad::graph {

enum class Form : std::uint8_t {
  outgoing,    // the arcs as given, for an algorithm that visits those which leave a vertex
  incoming,    // the same arcs, for one that visits those which enter it
  undirected,  // each edge as two arcs, with the lesser weight of its two directions
  by_degree,   // each edge as one arc, toward its end of higher degree
};

// The arcs of a form, on the host. The result has no values unless they are wanted and some differ from 1.
HostCsr arcs_of(const HostCsr& matrix, Form form, bool with_weights);

inline constexpr int warp_size = 32;
inline constexpr int most_diagonals = 32;

// One of the warps that share the list of a hub. Its threads are members `first` on, of `members` in all.
struct HubWarp {
  int vertex;
  int first;
  int members;
};

// What the lengths of the vertices' lists mean for storing them and for sharing them among threads.
struct ListProfile {
  int longest = 0;
  Count sliced_slots = 0;  // with the lists of each warp padded to their longest
  Buffer<HubWarp> hubs;
};

struct Graph {
  Graph(Context& owner, const HostCsr& matrix, Form wanted, bool with_weights)
      : Graph(owner, matrix, wanted, with_weights, owner.on_gpu()) {}
  // Tests give `teams` on the CPU too, where it is slower but takes the paths of a GPU.
  Graph(Context& owner, const HostCsr& matrix, Form wanted, bool with_weights, bool teams);

  int vertices() const { return lists.rows(); }
  int arcs() const { return lists.entries(); }
  bool is_weighted() const { return lists.values.size() > 0; }
  double mean_degree() const { return static_cast<double>(arcs()) / vertices(); }

  // A longer list is a hub's.
  int longest_for_a_team() const { return static_cast<int>(std::clamp(16 * mean_degree(), 128.0, 4096.0)); }

  Context& context;
  Form form;
  bool in_teams;             // whether threads share a list, and rounds are queued without waiting
  bool is_directed = false;  // whether the arcs that enter a vertex differ from those that leave it
  Csr lists;
  ListProfile leaving;
  ListProfile entering;        // only if the graph is directed
  std::vector<int> diagonals;  // the values of head - tail, rising; at most one beyond `most_diagonals`
  double mean_weight = 1;
};

}  // namespace heptad::graph
