#include <nlohmann/json.hpp>

#include "solvers/io/matrix_file.hpp"
#include "tests/miniapp/invoke.hpp"
#include "tests/miniapp/process.hpp"
#include "tests/solvers/matrices.hpp"

namespace heptad {
namespace {

using BenchCommand = CommandTest;

TEST_P(BenchCommand, EveryRowIsNamedAndAgreesWithItsReference) {
  const Reply reply = heptad({"bench", "all", "--grid", "21", "--json", "--out", scratch.path()});
  ASSERT_THAT(reply, exits(0));
  const auto report = nlohmann::json::parse(reply.out);
  EXPECT_EQ(report["device"], context().device_name());
  Arguments names;
  for (const auto& row : report["rows"]) {
    names.push_back(row["name"]);
    EXPECT_THAT(scratch.read("report.html"), testing::HasSubstr(names.back()));
    // A price or iterative solution is only as accurate as its tolerance, and a flow's budget as its grid.
    const std::map<std::string, double> looser{
        {"options", 1e-2}, {"poisson", 1e-8}, {"flow", 1e-6}, {"heat", 1e-8}};
    const bool is_batch = names.back().starts_with("solve.batch");
    const auto suite = looser.find(names.back().substr(0, names.back().find('.')));
    const double of_rounding = names.back().ends_with(".single") ? 1e-6 : 1e-12;
    // Sixty reflections in single precision leave a few dozen roundings.
    const double allowed = suite != looser.end() ? suite->second : std::max(of_rounding, is_batch ? 1e-5 : 0);
    // A curved volume is of second order in the cell's width.
    const bool is_curved = names.back() == "poisson.spheres.21" || names.back() == "geometry.stl.21";
    EXPECT_LT(row["error"].get<double>(), is_curved ? 4.0 / (21 * 21) : allowed) << names.back();
    for (const char* key : {"ms", "peer", "peer_ms", "floor_ms"}) EXPECT_TRUE(row.contains(key)) << key;
  }
  EXPECT_THAT(names, testing::IsSupersetOf({"ilu.apply.21",
                                            "ilu.iteration.21",
                                            "ilu.short_solve.21",
                                            "ilu.csr_apply.21",
                                            "ilu.csr_short_solve.21",
                                            "adi.uniform.21",
                                            "adi.variable.21",
                                            "adi.uniform.21x21",
                                            "lines.contiguous.21x441",
                                            "lines.interleaved.21x441",
                                            "lines.contiguous.9261x1",
                                            "lines.penta.21x441",
                                            "lines.hepta.21x441",
                                            "lines.block4.21x441",
                                            "helmholtz.factor.21x84",
                                            "helmholtz.solve.21x84",
                                            "solve.batch.32x441",
                                            "denoise.21x21",
                                            "spmv.stencil.21",
                                            "triangles.power_law",
                                            "graph.bfs.power_law",
                                            "graph.forest.power_law",
                                            "wave.adi.21x21",
                                            "wave.leapfrog.21",
                                            "wave.leapfrog.21.single",
                                            "options.merton_american",
                                            "options.heston_book",
                                            "poisson.multigrid.21",
                                            "poisson.jumps.21",
                                            "poisson.direct.21",
                                            "poisson.compact.21",
                                            "poisson.shared.21",
                                            "poisson.cylinder.21",
                                            "poisson.pscr.95x95",
                                            "poisson.spheres.21",
                                            "geometry.stl.21",
                                            "flow.taylor_green.21",
                                            "flow.channel.21x21x21"}));
}

TEST_P(BenchCommand, ComparesMethodsOnAUsersMatrixWhoseNameStaysText) {
  const std::string file = scratch.path("<a&b>.mtx");
  write_matrix_market(file, sparse_of(kershaw_matrix()));
  const Reply reply =
      heptad({"bench", "ilu", file, "--iterations", "2", "--svg", scratch.path("times.svg"), "--json"});
  ASSERT_THAT(reply, exits(0));
  const auto table = nlohmann::json::parse(reply.out)["tables"][0];
  const auto& first = table["rows"].front();
  EXPECT_EQ(first["levels"], 4);
  EXPECT_DOUBLE_EQ(first["analysis_over_solve"],
                   first["analysis_ms"].get<double>() / first["solve_ms"].get<double>());
  EXPECT_THAT(table["rows"].back()["method"].get<std::string>(), testing::StartsWith("quoted"));
  EXPECT_EQ(table["notes"].dump().find("No GPU") != std::string::npos, GetParam() == Backend::cpu);
  EXPECT_THAT(scratch.read("times.svg"), testing::HasSubstr("&lt;a&amp;b&gt;.mtx"));
}

TEST_P(BenchCommand, SweepsSizesAndChecksDenseSolves) {
  const Reply reply =
      heptad({"bench", "ilu", "--sweep", "--dense", "--grid", "12", "--svg", scratch.path("sweep.svg")});
  ASSERT_THAT(reply, exits(0));
  EXPECT_THAT(reply.out, testing::AllOf(testing::HasSubstr("1728"), testing::HasSubstr("Dense ")));
  EXPECT_THAT(scratch.read("sweep.svg"), testing::HasSubstr("<polyline"));
}

TEST_P(BenchCommand, TimesEveryLineMethodAndTabulatesItsErrors) {
  const Reply reply = heptad({"bench", "lines", "--grid", "9", "--svg", scratch.path("lines.svg"), "--json"});
  ASSERT_THAT(reply, exits(0));
  const auto tables = nlohmann::json::parse(reply.out)["tables"];
  Arguments methods;
  for (const auto& row : tables[0]["rows"]) {
    if (row["name"] == "lines.contiguous.9x81") methods.push_back(row["method"]);
  }
  EXPECT_THAT(methods, testing::IsSupersetOf({"thomas", "cr", "pcr", "rd", "cr_pcr", "cr_rd", "thomas_pcr",
                                              "partitioned", "CPU, 1 thread", "LAPACK dgtsv"}));
  ASSERT_EQ(tables[1]["rows"].size(), 8);
  for (const auto& row : tables[1]["rows"]) {
    EXPECT_LT(row["dominant"].get<double>(), 1e-14) << row;
    EXPECT_LT(row["weakly_dominant"].get<double>(), 1e-10) << row;
    EXPECT_LT(row["convective"].get<double>(), 1e-10) << row;
  }
  EXPECT_THAT(scratch.read("lines.svg"), testing::HasSubstr("lines.penta.9x81"));
}

// The program times itself, so it must run as a process.
TEST_P(BenchCommand, TimesWholeRunsAndLeavesNothingBehind) {
  const auto bench = [&](Arguments words) {
    words.insert(words.begin(), {"bench", "runs", "--json", "--backend", std::string(name_of(GetParam()))});
    EXPECT_EQ(Process(words, scratch.path("log"), {"env", "-C", scratch.path()}).wait(), 0)
        << scratch.read("log");
    return nlohmann::json::parse(scratch.read("log"));
  };
  const auto rows = bench({"--grid", "20"})["rows"];
  ASSERT_EQ(rows.size(), 8);
  EXPECT_EQ(rows[1]["name"], "run.wall_year.20");
  const auto sweep = bench({"--sweep", "--grid", "5"})["tables"][0]["rows"];
  ASSERT_EQ(sweep.size(), 3);
  for (const auto& row : sweep) EXPECT_EQ(row["auto_takes"], "cpu") << row;
  EXPECT_THAT(scratch.names(), testing::ElementsAre("log"));
}

TEST_P(BenchCommand, RefusesAnUnknownSuiteOrSize) {
  EXPECT_THAT(heptad({"bench", "ilo"}), exits(2, "ilu"));
  EXPECT_THAT(heptad({"bench", "ilu", "--grid", "0"}), exits(2, "--grid"));
  EXPECT_THAT(heptad({"bench", "adi", "--sweep"}), exits(2, "bench ilu"));
}

INSTANTIATE_TEST_SUITE_P(On, BenchCommand, each_backend(), backend_label);

}  // namespace
}  // namespace heptad
