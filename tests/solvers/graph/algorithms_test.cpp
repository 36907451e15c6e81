#include "solvers/graph/algorithms.hpp"

#include <gmock/gmock.h>

#include <random>

#include "solvers/matrix/structure.hpp"
#include "solvers/sparse/levels.hpp"
#include "tests/backends.hpp"
#include "tests/solvers/graph/plain_graph.hpp"

namespace heptad::graph {
namespace {

using plain::Lists;
using plain::Values;

struct Found {
  std::map<std::string, double> facts;
  std::vector<Values> columns;

  Found(const Algorithm& algorithm, const Graph& loaded, Storage storage, Request request) {
    const Result result = algorithm.run(StoredGraph(loaded, storage), request);
    for (const Fact& fact : result.facts) facts[fact.name] = fact.value;
    columns.reserve(result.columns.size());
    for (const Column& column : result.columns) columns.push_back(column.values.to_host());
  }
};

const Algorithm& algorithm_named(std::string_view name) {
  return *std::ranges::find(algorithms, name,
                            [](const Algorithm& one) { return std::string_view(one.name); });
}

Values finite(Values values) {
  std::erase(values, INFINITY);
  return values;
}

double total(const Values& values) { return std::accumulate(values.begin(), values.end(), 0.0); }

// Arcs between random vertices. The first vertex has `hub` more that leave it, and as many that enter.
Lists random_lists(int vertices, int arcs, int hub, const Values& weights) {
  std::mt19937 random(vertices);
  Lists lists(vertices);
  const auto add = [&](unsigned tail, unsigned head) {
    if (tail != head) lists[tail][static_cast<int>(head)] = weights[random() % weights.size()];
  };
  for (int n = 0; n < arcs; ++n) {
    const unsigned tail = random() % vertices;
    add(tail, random() % vertices);
  }
  for (int n = 1; n <= hub; ++n) {
    add(0, n);
    add(vertices - n, 0);
  }
  return lists;
}

// Most of the arcs on some diagonals.
Lists diagonal_lists(int vertices, const std::vector<int>& diagonals, const Values& weights) {
  std::mt19937 random(vertices);
  Lists lists(vertices);
  for (int tail = 0; tail < vertices; ++tail) {
    for (const int head : diagonals) {
      if (tail + head >= 0 && tail + head < vertices && random() % 8 != 0)
        lists[tail][tail + head] = weights[random() % weights.size()];
    }
  }
  return lists;
}

class GraphAlgorithms : public OnEachBackend {
 protected:
  // Returns the result on the CPU in csr, after checking that every structure here gives the same bits.
  Found in_every_structure(const char* name) {
    const Algorithm& algorithm = algorithm_named(name);
    Context host(Backend::cpu);
    const Found first(algorithm, {host, matrix_, algorithm.form, algorithm.uses_weights}, Storage::csr,
                      {source_, true});
    for (const bool in_teams : {false, true}) {
      const Graph loaded(context(), matrix_, algorithm.form, algorithm.uses_weights, in_teams);
      for (std::size_t n = 0; n < storage_names.size(); ++n) {
        const auto storage = static_cast<Storage>(n);
        if (objection(loaded, storage)) continue;
        const Found found(algorithm, loaded, storage, {source_, in_teams});
        EXPECT_EQ(found.facts, first.facts) << name << " in " << name_of(storage) << ", teams " << in_teams;
        EXPECT_TRUE(!in_teams || found.columns == first.columns) << name << " in " << name_of(storage);
        pairs_.emplace(name, storage);
      }
    }
    return first;
  }

  void expect_paths(const Lists& arcs) {
    for (const bool counts_hops : {true, false}) {
      const Found found = in_every_structure(counts_hops ? "bfs" : "distances");
      const Values expected = plain::dijkstra(arcs, source_, counts_hops);
      EXPECT_EQ(found.columns[0], expected);
      EXPECT_EQ(found.facts.at("reached"), finite(expected).size());
      EXPECT_EQ(found.facts.at("maximum"), std::ranges::max(finite(expected)));
      EXPECT_NEAR(found.facts.at("sum"), total(finite(expected)), 1e-9);
    }
    Values maxima(arcs.size());
    double sum = 0;
    for (int source = 0; source < std::ssize(arcs); ++source) {
      const Values reached = finite(plain::dijkstra(arcs, source));
      maxima[source] = std::ranges::max(reached);
      sum += total(reached);
    }
    const Found found = in_every_structure("all_pairs");
    EXPECT_EQ(found.columns[0], maxima);
    EXPECT_EQ(found.facts.at("maximum"), std::ranges::max(maxima));
    EXPECT_NEAR(found.facts.at("sum"), sum, 1e-12 * sum);
  }

  void expect_trees(const Lists& edges) {
    const plain::Forest kruskal(edges);
    std::map<double, double> sizes;
    double largest = 0;
    for (const double component : kruskal.components) largest = std::max(largest, ++sizes[component]);
    const Found parts = in_every_structure("components");
    EXPECT_EQ(parts.columns[0], kruskal.components);
    EXPECT_EQ(parts.facts.at("count"), sizes.size());
    EXPECT_EQ(parts.facts.at("largest"), largest);

    const Found boruvka = in_every_structure("forest");
    std::set<std::tuple<double, double, double>> chosen;
    for (std::size_t n = 0; n < edges.size(); ++n) {
      if (!std::isinf(boruvka.columns[0][n]))
        chosen.emplace(boruvka.columns[0][n], boruvka.columns[1][n], boruvka.columns[2][n]);
    }
    EXPECT_EQ(chosen, kruskal.edges);
    EXPECT_NEAR(boruvka.facts.at("weight"), total(finite(boruvka.columns[2])), 1e-9);

    const plain::Spanner expected(edges, source_);
    const Found found = in_every_structure("spanner");
    EXPECT_EQ(found.columns[0], expected.parents);
    EXPECT_EQ(found.facts.at("stretch"), expected.stretch);
  }

  void expect_neighbourhoods(const Lists& edges) {
    Values colours = plain::greedy_colours(edges);
    const Found coloured = in_every_structure("colouring");
    EXPECT_EQ(coloured.columns[0], colours);
    EXPECT_EQ(coloured.facts.at("count"), std::ranges::max(colours) + 1);
    for (double& colour : colours) colour = colour == 0 ? 1 : 0;
    const Found independent = in_every_structure("independent_set");
    EXPECT_EQ(independent.columns[0], colours);
    EXPECT_EQ(independent.facts.at("count"), total(colours));
    const Values corners = plain::triangles(edges);
    const Found counted = in_every_structure("triangles");
    EXPECT_EQ(counted.columns[0], corners);
    EXPECT_EQ(3 * counted.facts.at("count"), total(corners));
  }

  void expect_sequential_results(const Lists& arcs) {
    load(arcs);
    expect_paths(arcs);
    const Found ranked = in_every_structure("pagerank");
    const Values ranks = plain::pagerank(arcs);
    EXPECT_THAT(ranked.columns[0], testing::Pointwise(testing::DoubleNear(1e-11), ranks));
    EXPECT_NEAR(ranks[static_cast<int>(ranked.facts.at("top"))], std::ranges::max(ranks), 1e-11);
    expect_trees(plain::undirected(arcs));
    expect_neighbourhoods(plain::undirected(arcs));
  }

  // The matrix has a loop too, which must change nothing.
  void load(Lists arcs) {
    source_ = static_cast<int>(arcs.size() / 3);
    arcs[source_][source_] = -5;
    matrix_ = plain::matrix_of(arcs);
  }

  HostCsr matrix_;
  int source_ = 0;
  std::set<std::pair<std::string, Storage>> pairs_;
};

TEST_P(GraphAlgorithms, AllEightyPairsEqualSequentialOnesOnADirectedGrid) {
  expect_sequential_results(diagonal_lists(100, {-10, -1, 1, 10, 11}, {1}));
  EXPECT_EQ(pairs_.size(), 80);
}

TEST_P(GraphAlgorithms, EqualSequentialOnesWithWeightsThatTieOrAreZero) {
  expect_sequential_results(diagonal_lists(70, {-7, -1, 2, 7}, {0, 0.1, 0.7, 3, 500}));
  expect_sequential_results(random_lists(90, 110, 0, {0.3, 1, 1, 2.5}));
}

TEST_P(GraphAlgorithms, EqualSequentialOnesAroundAHub) {
  expect_sequential_results(random_lists(150, 100, 140, {0.1, 1, 7}));
  expect_sequential_results(plain::undirected(random_lists(150, 100, 70, {1})));
}

TEST_P(GraphAlgorithms, EqualSequentialOnesOnADenseGraphWithOver32Colours) {
  expect_sequential_results(random_lists(50, 5000, 0, {1}));
}

TEST_P(GraphAlgorithms, EqualSequentialOnesWithoutArcs) {
  expect_sequential_results(Lists(1));
  expect_sequential_results(Lists(33));
}

TEST_P(GraphAlgorithms, AForestTakesNegativeWeights) {
  const Lists arcs = random_lists(80, 200, 0, {-3, -0.5, -0.0, 0, 2});
  load(arcs);
  expect_trees(plain::undirected(arcs));
}

// The frontier outgrows the threads that were guessed for it, and the hub needs many warps.
TEST_P(GraphAlgorithms, ABroomHasItsClosedForms) {
  constexpr int handle = 41;
  constexpr int bristles = 20000;
  Lists arcs(handle + bristles + 1);
  for (int v = 1; v < handle + bristles; ++v) arcs[std::min(v, handle) - 1][v] = 2;
  for (int v = handle; v < handle + bristles; ++v) arcs[v][handle + bristles] = 2;
  const HostCsr matrix = plain::matrix_of(arcs);
  const auto fact = [&](const char* name, const char* key, Storage storage) {
    const Algorithm& algorithm = algorithm_named(name);
    return Found(algorithm, {context(), matrix, algorithm.form, algorithm.uses_weights, true}, storage, {})
        .facts.at(key);
  };
  constexpr int levels = handle * (handle - 1) / 2 + bristles * handle + handle + 1;
  for (const Storage storage : {Storage::csr, Storage::ellpack_coo}) {
    EXPECT_EQ(fact("bfs", "sum", storage), levels);
    EXPECT_EQ(fact("distances", "sum", storage), 2 * levels);
    EXPECT_EQ(fact("forest", "weight", storage), 2 * (handle + bristles));
    EXPECT_EQ(fact("spanner", "stretch", storage), 3);
  }
}

// The path has too many levels for the natural order, and takes scattered priorities.
TEST_P(GraphAlgorithms, MulticolouringGivesALongPathFewLevels) {
  Lists arcs(3000);
  for (int v = 1; v < std::ssize(arcs); ++v) arcs[v][v - 1] = arcs[v - 1][v] = 1;
  const HostCsr path = plain::matrix_of(arcs);
  const Csr ordered(context(), permuted(path, multicolour_order(context(), path)));
  EXPECT_LE(count_levels(context(), ordered, Triangle::lower), 3);
}

INSTANTIATE_TEST_SUITE_P(On, GraphAlgorithms, each_backend(), backend_label);

}  // namespace
}  // namespace heptad::graph
