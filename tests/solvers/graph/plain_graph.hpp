// The textbook's sequential graph algorithms, on maps. Each gives the columns that heptad's own should.
#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>
#include <tuple>
#include <vector>

#include "solvers/matrix/host_csr.hpp"

namespace heptad::plain {

using Values = std::vector<double>;
using Lists = std::vector<std::map<int, double>>;

inline HostCsr matrix_of(const Lists& lists) {
  HostCsr matrix;
  matrix.cols = static_cast<int>(lists.size());
  for (const auto& list : lists) {
    std::vector<std::pair<int, double>> row(list.begin(), list.end());
    matrix.add_row(row);
  }
  return matrix;
}

inline Lists undirected(const Lists& arcs) {
  Lists edges = arcs;
  for (int tail = 0; tail < std::ssize(arcs); ++tail) {
    for (const auto& [head, weight] : arcs[tail]) {
      double& opposite = edges[head].try_emplace(tail, weight).first->second;
      opposite = std::min(opposite, weight);
    }
  }
  return edges;
}

inline Values dijkstra(const Lists& arcs, int source, bool counts_hops = false) {
  Values distances(arcs.size(), INFINITY);
  distances[source] = 0;
  for (std::set<std::pair<double, int>> queue{{0, source}}; !queue.empty();) {
    const auto [distance, tail] = queue.extract(queue.begin()).value();
    for (const auto& [head, weight] : arcs[tail]) {
      const double through = distance + (counts_hops ? 1 : weight);
      if (through >= distances[head]) continue;
      distances[head] = through;
      queue.emplace(through, head);
    }
  }
  return distances;
}

inline Values pagerank(const Lists& arcs) {
  const auto n = static_cast<double>(arcs.size());
  Values ranks(arcs.size(), 1 / n);
  for (int iteration = 0; iteration < 200; ++iteration) {
    Values next(arcs.size());
    double of_sinks = 0;
    for (std::size_t tail = 0; tail < arcs.size(); ++tail) {
      of_sinks += arcs[tail].empty() ? ranks[tail] : 0;
      for (const auto& arc : arcs[tail])
        next[arc.first] += ranks[tail] / static_cast<double>(arcs[tail].size());
    }
    for (std::size_t v = 0; v < arcs.size(); ++v) ranks[v] = 0.15 / n + 0.85 * (next[v] + of_sinks / n);
  }
  return ranks;
}

// Kruskal's method, which ends with the least vertex of each component too.
struct Forest {
  Values components;
  std::set<std::tuple<double, double, double>> edges;  // the ends and the weight

  explicit Forest(const Lists& lists) : components(lists.size()) {
    std::iota(components.begin(), components.end(), 0);
    std::set<std::tuple<double, int, int>> sorted;
    for (int one = 0; one < std::ssize(lists); ++one) {
      for (const auto& [other, weight] : lists[one])
        sorted.emplace(weight, std::min(one, other), std::max(one, other));
    }
    for (const auto& [weight, one, other] : sorted) {
      const auto [lower, higher] = std::minmax({components[one], components[other]});
      if (lower == higher) continue;
      std::ranges::replace(components, higher, lower);
      edges.emplace(one, other, weight);
    }
  }
};

// The vertices of colour 0 are the greedy independent set.
inline Values greedy_colours(const Lists& edges) {
  std::vector<unsigned> order(edges.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [](unsigned v) { return v * 2654435761U; });
  Values colours(edges.size(), -1);
  for (const unsigned v : order) {
    std::set<double> taken;
    for (const auto& edge : edges[v]) taken.insert(colours[edge.first]);
    for (colours[v] = 0; taken.contains(colours[v]);) ++colours[v];
  }
  return colours;
}

struct Spanner {
  Values parents;
  double stretch = 0;

  Spanner(const Lists& edges, int source) : parents(edges.size(), INFINITY) {
    const int n = static_cast<int>(edges.size());
    Values levels = dijkstra(edges, source, true);
    for (int root = 0; root < n; ++root) {
      if (!std::isinf(levels[root])) continue;
      std::ranges::transform(levels, dijkstra(edges, root, true), levels.begin(), std::ranges::min);
    }
    for (int v = 0; v < n; ++v) {
      const auto above =
          std::ranges::find_if(edges[v], [&](const auto& edge) { return levels[edge.first] < levels[v]; });
      if (above != edges[v].end()) parents[v] = above->first;
    }
    for (int v = 0; v < n; ++v) {
      for (const auto& edge : edges[v]) {
        double hops = 0;
        for (int a = v, b = edge.first; a != b; ++hops) {
          int& deeper = levels[a] > levels[b] ? a : b;
          deeper = static_cast<int>(parents[deeper]);
        }
        stretch = std::max(stretch, hops);
      }
    }
  }
};

inline Values triangles(const Lists& edges) {
  Values counts(edges.size());
  for (std::size_t v = 0; v < edges.size(); ++v) {
    for (const auto& a : edges[v]) {
      for (const auto& b : edges[v])
        counts[v] += a.first < b.first && edges[a.first].contains(b.first) ? 1 : 0;
    }
  }
  return counts;
}

}  // namespace heptad::plain
