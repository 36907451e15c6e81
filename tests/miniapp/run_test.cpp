#include <nlohmann/json.hpp>

#include "postprocess/files/output_folder.hpp"
#include "tests/miniapp/invoke.hpp"

namespace heptad {
namespace {

namespace fs = std::filesystem;

using Json = nlohmann::json;
using testing::AllOf;
using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;

class RunCommand : public CommandTest {
 protected:
  Reply run_file(const std::string& file, const Arguments& more = {}) const {
    return heptad({"run", file, "--out", scratch.path("out")}, more);
  }
  Reply run(const char* text, const Arguments& more = {}) const {
    return run_file(scratch.write("given.yaml", text), more);
  }

  Json summary() const { return Json::parse(scratch.read("out/summary.json")); }
  double number(const char* pointer) const { return summary().at(Json::json_pointer(pointer)); }

  int count(const std::string& word, const std::string& file) const {
    const std::string text = scratch.read("out/" + file);
    int found = 0;
    for (std::size_t at = text.find(word); at != std::string::npos; at = text.find(word, at + 1)) ++found;
    return found;
  }

  // Returns every output file except those that hold timings, and the list that holds their fingerprints.
  std::map<std::string, std::string> repeatable_files() const {
    auto files = scratch.contents("out");
    for (const char* name : {"summary.json", "report.html", ".heptad"}) files.erase(name);
    return files;
  }
};

TEST_P(RunCommand, ASteadyCaseFillsItsFolder) {
  const Reply reply = run(wall_case);
  ASSERT_THAT(reply, exits(0));
  EXPECT_THAT(reply.out, AllOf(HasSubstr("12 x 7 = 84 cells"), HasSubstr("profile_1"), HasSubstr(" ok\n"),
                               HasSubstr("imbalance"), HasSubstr("factorization"), HasSubstr("direct")));
  EXPECT_THAT(scratch.names("out"),
              ElementsAre(".heptad", "case.yaml", "fields.pvd", "fields.xdmf", "fields/frame_000000.h5",
                          "fields/frame_000000.vtr", "history.csv", "report.html", "summary.json"));
  EXPECT_THAT(scratch.read("out/history.csv"),
              testing::MatchesRegex("time,supplied,profile_0,profile_1\n0,[^\n]*\n"));

  EXPECT_EQ(summary()["status"], "done");
  EXPECT_EQ(summary()["backend"], std::string(name_of(GetParam())));
  EXPECT_THAT(
      (std::array{number("/format"), number("/ranks"), number("/cells"), number("/steps"), number("/time")}),
      ElementsAre(1, 1, 84, 0, 0));
  EXPECT_NEAR(number("/results/supplied"), 100, 1e-4);
  EXPECT_NEAR(number("/results/profile/1"), 25, 1e-4);
  EXPECT_GT(number("/solver/iterations"), 0);
  EXPECT_LE(number("/solver/residual"), 1e-8);
  EXPECT_GT(number("/memory_bytes"), 0);
  EXPECT_EQ(summary()["timings"].size(), 8);
}

TEST_P(RunCommand, ATransientCaseReachesItsEndByEachScheme) {
  for (const std::string scheme : {"crank_nicolson", "backward_euler", "adi"}) {
    ASSERT_THAT(run(block_case, {"--set", "time.scheme=" + scheme, "--set", "time.end=1.25"}), exits(0));
    EXPECT_EQ(number("/steps"), 10);
    EXPECT_EQ(number("/time"), 1.25);
    EXPECT_NEAR(number("/results/average"), 23.75, 1e-6);
    EXPECT_NEAR(number("/energy/stored"), 7.5, 1e-6);
    EXPECT_EQ(summary()["solver"].contains("lines"), scheme == "adi");
    EXPECT_EQ(count("\n", "history.csv"), 11);
    EXPECT_EQ(count("<DataSet", "fields.pvd"), 4);
  }
}

TEST_P(RunCommand, NoFrameIsWrittenTwice) {
  ASSERT_THAT(
      run(block_case, {"--set", "time={end: 100, step: 0.01, scheme: adi}", "--set", "output.every=0.1"}),
      exits(0));
  EXPECT_EQ(number("/steps"), 10000);
  EXPECT_EQ(count("<DataSet", "fields.pvd"), 1001);
  EXPECT_EQ(count("<Time", "fields.xdmf"), 1001);
  EXPECT_EQ(scratch.names("out/fields").size(), 2002);
}

TEST_P(RunCommand, RepeatsBitForBitFromTheCaseThatItWrote) {
  ASSERT_THAT(run(block_case, {"--set", "initial=20 + x*y"}), exits(0));
  const auto first = repeatable_files();
  ASSERT_THAT(run_file(scratch.path("out/case.yaml")), exits(0));
  EXPECT_TRUE(repeatable_files() == first);
}

TEST_P(RunCommand, RunsInPlaceTheCaseThatAReleaseWithFewerKeysWrote) {
  OutputFolder(scratch.path("out"), {"case.yaml"}).write("case.yaml", block_case);
  ASSERT_THAT(run_file(scratch.path("out/case.yaml")), exits(0));
  EXPECT_NEAR(number("/results/average"), 23, 1e-6);
}

TEST_P(RunCommand, NeverChangesTheCaseThatItRuns) {
  ASSERT_THAT(run(block_case), exits(0));
  const auto before = scratch.contents("out");
  EXPECT_THAT(run_file(scratch.path("out/case.yaml"), {"--set", "initial=5"}),
              exits(2, "is the case being run"));
  EXPECT_TRUE(scratch.contents("out") == before);
}

TEST_P(RunCommand, WritesBesideAUsersFilesButNeverOverThem) {
  scratch.write("out/fields/notes.txt", "mine");
  ASSERT_THAT(run(block_case), exits(0));
  ASSERT_THAT(run(block_case, {"--set", "output.formats=[]"}), exits(0));
  EXPECT_THAT(scratch.names("out"), ElementsAre(".heptad", "case.yaml", "checkpoint.h5", "fields/notes.txt",
                                                "history.csv", "report.html", "summary.json"));

  scratch.write("out/summary.json", "mine");
  EXPECT_THAT(run(block_case, {"--overwrite"}), exits(2, "summary.json"));
  EXPECT_EQ(scratch.read("out/summary.json"), "mine");
}

TEST_P(RunCommand, BadInputLeavesTheLastOutputAlone) {
  ASSERT_THAT(run(block_case), exits(0));
  const auto before = scratch.contents("out");
  EXPECT_THAT(run(block_case, {"--set", "time.stpe=1"}), exits(2, "stpe"));
  // This error is found only when the model is built.
  EXPECT_THAT(run(block_case, {"--set", "materials.stone.conductivity=x - 0.5"}), exits(2, "conductivity"));
  EXPECT_TRUE(scratch.contents("out") == before);
}

TEST_P(RunCommand, AnUnconvergedSolveIsNeverDone) {
  ASSERT_THAT(run(wall_case), exits(0));
  EXPECT_THAT(run(wall_case, {"--set", "solver.max_iterations=3"}), exits(3, "residual"));
  EXPECT_EQ(summary()["status"], "failed");
  EXPECT_THAT(summary()["error"].get<std::string>(), HasSubstr("residual"));
  EXPECT_GT(number("/solver/residual"), 1e-8);
  EXPECT_TRUE(summary()["results"]["supplied"].is_null());
  EXPECT_EQ(count("<DataSet", "fields.pvd"), 0);
}

TEST_P(RunCommand, AMissedExpectationIsSaidEvenWhenQuiet) {
  EXPECT_THAT(run(wall_case, {"--quiet"}), FieldsAre(0, "", ""));
  EXPECT_THAT(run(wall_case, {"--quiet", "--set", "results.supplied.expect=101"}),
              FieldsAre(1, "", HasSubstr("101 was expected")));
  EXPECT_EQ(summary()["status"], "done");
}

TEST_P(RunCommand, AFullDiskIsTheMachinesFailure) {
  const Reply reply = [&] {
    const SmallDisk disk(20000);
    return run(block_case, {"--set", "grid.x.cells=600"});
  }();
  EXPECT_THAT(reply, exits(4, "cannot write"));
  EXPECT_EQ(summary()["status"], "failed");
}

TEST_P(RunCommand, TheDefaultFolderIsNamedAfterTheCase) {
  const std::string file = scratch.write("cases/wall.yaml", wall_case);
  const fs::path before = fs::current_path();
  fs::current_path(scratch.path());
  EXPECT_THAT(heptad({"run", file}), exits(0));
  fs::current_path(before);
  EXPECT_TRUE(fs::exists(scratch.path("out/wall/summary.json")));
}

// The flows take too long for this, and flow_test.cpp holds coarser forms of them to their published values.
TEST_P(RunCommand, EveryShippedCaseButTheFlowsMeetsWhatItExpects) {
  Arguments words{"verify"};
  for (const fs::directory_entry& folder : fs::directory_iterator("cases")) {
    if (fs::is_directory(folder) && folder.path() != "cases/flow") words.push_back(folder.path());
  }
  EXPECT_THAT(heptad(words), FieldsAre(0, HasSubstr(" passed, 0 missed, 0 failed"), testing::_));
}

TEST_P(RunCommand, EveryShippedFlowRunsShortened) {
  int cases = 0;
  for (const fs::directory_entry& file : fs::directory_iterator("cases/flow")) {
    ++cases;
    Arguments words{"--set", "time={end: 3e-5, step: 1e-5}", "--set", "results={fastest: {maximum: speed}}",
                    "--overwrite"};
    if (file.path().stem() == "heat_sink") words.insert(words.end(), {"--set", "parameters.cell=0.002"});
    EXPECT_THAT(run_file(file.path(), words), exits(0)) << file;
    EXPECT_TRUE(summary()["results"]["fastest"].is_number()) << file;
  }
  EXPECT_GT(cases, 0);
}

INSTANTIATE_TEST_SUITE_P(On, RunCommand, each_backend(), backend_label);

}  // namespace
}  // namespace heptad
