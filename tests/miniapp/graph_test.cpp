#include <nlohmann/json.hpp>

#include "solvers/graph/storage.hpp"
#include "tests/miniapp/invoke.hpp"
#include "tests/reference.hpp"

namespace heptad {
namespace {

class GraphCommand : public CommandTest {
 protected:
  std::string values(const std::string& algorithm, const std::string& path, const Arguments& more = {}) {
    EXPECT_THAT(heptad({"graph", algorithm, path, "--values", scratch.path("values.csv")}, more), exits(0));
    return scratch.read("values.csv");
  }

  static nlohmann::json facts(const std::string& algorithm, const std::string& path,
                              const Arguments& more = {}) {
    const Reply reply = heptad({"graph", algorithm, path, "--json"}, more);
    EXPECT_THAT(reply, exits(0));
    return nlohmann::json::parse(reply.out);
  }

  // A ring of four, with a repeated arc and a loop, beside a lone vertex.
  std::string ring() {
    return scratch.write("ring.gr", "p sp 5 6\na 1 2 7\na 1 2 3\na 2 2 -1\na 2 3 0.5\na 3 4 2\na 4 1 9\n");
  }
};

TEST_P(GraphCommand, KeepsTheFilesNumbersAndTheLeastOfRepeatedWeights) {
  EXPECT_EQ(values("distances", ring()), "vertex,distance\n1,0\n2,3\n3,3.5\n4,5.5\n5,\n");
  EXPECT_EQ(values("bfs", ring(), {"--source", "3"}), "vertex,level\n1,2\n2,3\n3,0\n4,1\n5,\n");
  EXPECT_EQ(values("components", ring()), "vertex,component\n1,1\n2,1\n3,1\n4,1\n5,5\n");
  EXPECT_EQ(values("spanner", ring()), "vertex,parent\n1,\n2,1\n3,2\n4,1\n5,\n");
  EXPECT_EQ(values("forest", ring()), "vertex,neighbour,weight\n1,2,3\n2,3,0.5\n3,4,2\n");
  EXPECT_THAT(heptad({"graph", "distances", ring()}).out,
              testing::ContainsRegex("reached +4\n +maximum +5.5\n +sum +12\n +storage +[a-z_]+\n +reason "));
}

TEST_P(GraphCommand, AnEdgeListStartsAtTheFirstNumberThatItUses) {
  const std::string edges = scratch.write("edges.txt", "source target\n2 3\n3 5\n2 3\n");
  EXPECT_EQ(values("distances", edges), "vertex,distance\n0,\n1,\n2,0\n3,1\n4,\n5,2\n");
  EXPECT_EQ(facts("pagerank", edges)["top"], 5);
  EXPECT_THAT(heptad({"graph", "components", edges}), exits(0, "no edge names 3 of the numbers from 0 to 5"));
}

TEST_P(GraphCommand, AZeroOfADenseArrayIsNoArc) {
  const std::string array =
      scratch.write("a.mtx", "%%MatrixMarket matrix array real general\n2 2\n0\n4\n0\n0\n");
  EXPECT_EQ(values("distances", array), "vertex,distance\n1,0\n2,\n");
}

TEST_P(GraphCommand, RefusesBadInputWithItsCause) {
  const auto matrix = [&](const std::string& rest) {
    return scratch.write("a.mtx", "%%MatrixMarket matrix coordinate " + rest);
  };
  EXPECT_THAT(heptad({"graph", "dfs", ring()}), exits(2, "independent_set"));
  EXPECT_THAT(heptad({"graph", "bfs", ring(), "--storage", "dense"}), exits(2, "ellpack_coo"));
  for (const char* source : {"0", "6"})
    EXPECT_THAT(heptad({"graph", "bfs", ring(), "--source", source}), exits(2, "numbered from 1 to 5"));
  EXPECT_THAT(heptad({"graph", "forest", ring(), "--source", "1"}), exits(2, "forest has none"));
  EXPECT_THAT(heptad({"graph", "bfs", ring(), "--values", ring()}), exits(2, "would be overwritten"));
  EXPECT_THAT(heptad({"graph", "forest", ring(), "--storage", "bitmap"}), exits(2, "holds no weights"));
  EXPECT_THAT(heptad({"graph", "bfs", matrix("real general\n2 3 1\n1 2 1\n")}), exits(2, "rectangular"));
  EXPECT_THAT(heptad({"graph", "bfs", matrix("complex general\n2 2 1\n1 2 1 1\n")}), exits(2, "complex"));
  EXPECT_THAT(heptad({"graph", "distances", matrix("real general\n2 2 1\n2 1 -4\n")}),
              exits(2, "from 2 to 1 has the negative weight -4"));
  EXPECT_THAT(heptad({"graph", "all_pairs", matrix("real general\n400000 400000 1\n2 1 4\n")}),
              exits(2, "too large for all_pairs"));

  std::string star;
  for (int head = 2; head < 42; ++head) star += "1 " + std::to_string(head) + '\n';
  EXPECT_THAT(heptad({"graph", "bfs", matrix("pattern general\n41 41 40\n" + star), "--storage", "stencil"}),
              exits(2, "at most 32 diagonals"));
  EXPECT_THAT(
      heptad({"graph", "bfs", matrix("pattern general\n8000000 8000000 40\n" + star), "--storage", "bitmap"}),
      exits(4, "these can hold it: coo, csr"));
}

// The values are those of networkx and SciPy.
TEST_P(GraphCommand, PublishedGraphsGiveTheirKnownValuesInEveryStructure) {
  const std::filesystem::path folder = reference_folder() / "matrices/graph";
  if (!exists(folder)) GTEST_SKIP() << folder << " is absent";
  using Known = std::map<std::string, std::array<double, 2>>;
  const std::map<std::string, Known> table{
      {"bfs", {{"reached", {34, 1513}}, {"maximum", {3, 92}}, {"sum", {58, 72643}}}},
      {"distances", {{"reached", {34, 1513}}, {"maximum", {3, 69018}}, {"sum", {58, 66895164}}}},
      {"all_pairs", {{"maximum", {5, 76593}}, {"sum", {2702, 9089026908}}}},
      {"pagerank", {{"top", {34, 2182}}, {"maximum", {0.10091918, 0.00142304}}}},
      {"components", {{"count", {1, 22}}, {"largest", {34, 3325}}}},
      {"forest", {{"weight", {33, 1215457}}}},
      {"independent_set", {{"count", {13, 1425}}}},
      {"colouring", {{"count", {5, 4}}}},
      {"spanner", {{"stretch", {6, 82}}}},
      {"triangles", {{"count", {45, 92}}}}};
  const auto expect_known = [&](const std::string& algorithm, int graph, const Arguments& more) {
    const auto found = facts(algorithm, folder / (graph == 0 ? "karate.graph" : "rome99.gr"), more);
    for (const auto& [key, known] : table.at(algorithm))
      EXPECT_NEAR(found[key], known[graph], 5e-9) << algorithm << ' ' << key << " in " << found["storage"];
  };
  for (const auto& [algorithm, known] : table) {
    for (const int graph : {0, 1}) expect_known(algorithm, graph, {});
    for (const std::string storage : graph::storage_names) {
      if (storage == "stencil") continue;
      expect_known(algorithm, 0, {"--storage", storage});
      const bool needs_weights = algorithm == "distances" || algorithm == "forest";
      if (algorithm != "all_pairs" && (storage != "bitmap" || !needs_weights))
        expect_known(algorithm, 1, {"--storage", storage});
    }
  }
}

TEST_P(GraphCommand, TheBenchmarkTimesEveryPairOnGeneratedGraphsAndOnAFolder) {
  const auto tables = [&](const Arguments& more) {
    const Reply reply = heptad({"bench", "graph", "--json"}, more);
    EXPECT_THAT(reply, exits(0));
    return nlohmann::json::parse(reply.out)["tables"];
  };
  EXPECT_EQ(tables({"--grid", "2"})[1]["rows"].size(), 60);

  ring();
  scratch.write("notes.txt", "These are no edges.\n");
  const auto of_folder = tables({scratch.path()});
  ASSERT_EQ(of_folder[1]["rows"].size(), 10);
  const auto& row = of_folder[1]["rows"][0];
  for (const char* storage : graph::storage_names)
    EXPECT_GE(row[storage], row[row["best"].get<std::string>()]) << storage;
  EXPECT_EQ(of_folder[2]["rows"].back()["graphs"], 10);
}

INSTANTIATE_TEST_SUITE_P(On, GraphCommand, each_backend(), backend_label);

}  // namespace
}  // namespace heptad
