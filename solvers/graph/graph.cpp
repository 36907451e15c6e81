#include "solvers/graph/graph.hpp"

#include <cmath>
#include <numeric>

#include "solvers/matrix/structure.hpp"

namespace heptad::graph {
namespace {

constexpr int threaded_vertices = 4096;

template <class Keeps>
HostCsr arcs_where(const HostCsr& all, bool with_weights, Keeps keeps) {
  HostCsr kept;
  kept.cols = all.cols;
  kept.starts.reserve(all.starts.size());
  kept.columns.reserve(all.entries());
  kept.values.reserve(with_weights ? all.entries() : 0);
  for (int tail = 0; tail < all.rows(); ++tail) {
    for (int n = all.starts[tail]; n < all.starts[tail + 1]; ++n) {
      if (!keeps(tail, all.columns[n])) continue;
      kept.columns.push_back(all.columns[n]);
      // Adding 0 turns -0 into 0, whose bits a GPU would otherwise tell apart.
      if (with_weights) kept.values.push_back(all.values[n] + 0.0);
    }
    kept.starts.push_back(static_cast<int>(kept.columns.size()));
  }
  return kept;
}

// Whether every arc has an opposite one, of the same weight.
bool is_mirrored(const HostCsr& arcs) {
  const CsrView lists{arcs.rows(), arcs.starts.data(), arcs.columns.data(), arcs.values.data()};
  bool mirrored = true;
#pragma omp parallel for schedule(dynamic, 1024) reduction(&& : mirrored) if (lists.rows > threaded_vertices)
  for (int tail = 0; tail < lists.rows; ++tail) {
    for (int n = arcs.starts[tail]; mirrored && n < arcs.starts[tail + 1]; ++n) {
      const int opposite = lists.place(arcs.columns[n], tail);
      mirrored = lists.holds(arcs.columns[n], tail, opposite) &&
                 (arcs.values.empty() || arcs.values[opposite] == arcs.values[n]);
    }
  }
  return mirrored;
}

HostCsr undirected(HostCsr arcs) {
  if (is_mirrored(arcs)) return arcs;
  HostCsr edges = graph_of(arcs);
  if (arcs.values.empty()) return edges;
  edges.values.resize(edges.entries());
#pragma omp parallel for schedule(dynamic, 1024) if (edges.rows() > threaded_vertices)
  for (int one = 0; one < edges.rows(); ++one) {
    for (int n = edges.starts[one]; n < edges.starts[one + 1]; ++n) {
      edges.values[n] = std::min(entry(arcs, one, edges.columns[n]).value_or(INFINITY),
                                 entry(arcs, edges.columns[n], one).value_or(INFINITY));
    }
  }
  return edges;
}

std::vector<int> diagonals_of(const HostCsr& arcs) {
  std::vector<int> found;
  for (int tail = 0; tail < arcs.rows(); ++tail) {
    auto place = found.begin();
    for (const int head : arcs.columns_of(tail)) {
      while (place != found.end() && *place < head - tail) ++place;
      if (place == found.end() || *place != head - tail) place = found.insert(place, head - tail);
      if (found.size() > most_diagonals) return found;
    }
  }
  return found;
}

ListProfile profile_of(const Graph& graph, const std::vector<int>& lengths) {
  constexpr int arcs_for_a_warp = 8 * warp_size;
  ListProfile profile;
  for (auto slice = lengths.begin(); slice != lengths.end();) {
    const auto end = slice + std::min<Count>(warp_size, lengths.end() - slice);
    const int width = *std::max_element(std::exchange(slice, end), end);
    profile.longest = std::max(profile.longest, width);
    profile.sliced_slots += Count{warp_size} * width;
  }
  const int limit = graph.longest_for_a_team();
  if (!graph.in_teams || profile.longest <= limit) return profile;
  std::vector<HubWarp> hubs;
  for (int vertex = 0; vertex < std::ssize(lengths); ++vertex) {
    const int members = lengths[vertex] > limit ? warp_size * divide_up(lengths[vertex], arcs_for_a_warp) : 0;
    for (int first = 0; first < members; first += warp_size) hubs.push_back({vertex, first, members});
  }
  profile.hubs = Buffer<HubWarp>(graph.context, hubs);
  return profile;
}

}  // namespace

HostCsr arcs_of(const HostCsr& matrix, Form form, bool with_weights) {
  HostCsr arcs = arcs_where(matrix, with_weights, [](int tail, int head) { return tail != head; });
  if (std::ranges::all_of(arcs.values, [](double weight) { return weight == 1; })) arcs.values = {};
  if (form == Form::outgoing || form == Form::incoming) return arcs;
  arcs = undirected(std::move(arcs));
  if (form == Form::undirected) return arcs;
  const auto rank = [&](int vertex) { return std::pair(arcs.columns_of(vertex).size(), vertex); };
  return arcs_where(arcs, !arcs.values.empty(), [&](int tail, int head) { return rank(tail) < rank(head); });
}

Graph::Graph(Context& owner, const HostCsr& matrix, Form wanted, bool with_weights, bool teams)
    : context(owner), form(wanted), in_teams(teams) {
  const HostCsr host = arcs_of(matrix, form, with_weights);
  lists = Csr(context, host);
  diagonals = diagonals_of(host);
  if (is_weighted()) mean_weight = std::reduce(host.values.begin(), host.values.end()) / arcs();

  std::vector<int> lengths(vertices());
  for (int tail = 0; tail < host.rows(); ++tail) lengths[tail] = host.starts[tail + 1] - host.starts[tail];
  leaving = profile_of(*this, lengths);
  is_directed = (form == Form::outgoing || form == Form::incoming) && !is_mirrored(host);
  if (!is_directed) return;
  std::ranges::fill(lengths, 0);
  for (const int head : host.columns) ++lengths[head];
  entering = profile_of(*this, lengths);
}

}  // namespace heptad::graph
