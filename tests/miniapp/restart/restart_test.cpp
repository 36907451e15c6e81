#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include "miniapp/driver/planning.hpp"
#include "postprocess/files/hdf5_file.hpp"
#include "postprocess/output/checkpoint_file.hpp"
#include "tests/miniapp/restart/restart_cases.hpp"

namespace heptad {
namespace {

namespace fs = std::filesystem;

using testing::AllOf;
using testing::HasSubstr;

// The signal waits until a run listens for it, which then takes exactly one step.
class WaitingSignal {
 public:
  explicit WaitingSignal(int signal) {
    sigaddset(&signals_, signal);
    pthread_sigmask(SIG_BLOCK, &signals_, nullptr);
    std::signal(signal, SIG_DFL);
    std::raise(signal);
  }
  ~WaitingSignal() {
    const timespec at_once{};
    sigtimedwait(&signals_, nullptr, &at_once);
    pthread_sigmask(SIG_UNBLOCK, &signals_, nullptr);
  }
  WaitingSignal(const WaitingSignal&) = delete;
  WaitingSignal& operator=(const WaitingSignal&) = delete;

 private:
  sigset_t signals_{};
};

class Restart : public RestartTest {
 protected:
  Reply take_one_step(const Variant& variant, const Arguments& more = {"--restart"},
                      int signal = SIGTERM) const {
    const WaitingSignal waiting(signal);
    return run(variant, "out", more);
  }

  void expect_refusal(const Variant& variant, Arguments more, const std::string& reason) const {
    const auto before = scratch.contents("out");
    more.emplace_back("--restart");
    EXPECT_THAT(run(variant, "out", more), exits(2, reason));
    EXPECT_TRUE(scratch.contents("out") == before);
  }

  static std::vector<fs::path> samples_of_every_format() {
    std::vector<fs::path> samples;
    for (int number = 1; number <= 7; ++number) {
      const fs::path format = fmt::format("tests/format_{}", number);
      EXPECT_FALSE(fs::is_empty(format));
      samples.insert(samples.end(), fs::directory_iterator(format), {});
    }
    return samples;
  }

  void copy_sample(const fs::path& sample) const {
    fs::remove_all(scratch.path("out"));
    fs::copy(sample, scratch.path("out"));
    fs::remove(scratch.path("out/case.yaml"));
  }

  const Variant plate{"", switched_plate};
};
INSTANTIATE_TEST_SUITE_P(On, Restart, each_backend(), backend_label);

TEST_P(Restart, AfterEveryStepGivesTheBitsOfAnUnbrokenRun) {
  for (const Variant& variant : every_kind_of_state()) {
    SCOPED_TRACE(variant.name);
    ASSERT_THAT(run(variant, "whole"), exits(0));
    const int steps = summary("whole")["steps"];
    ASSERT_THAT(take_one_step(variant, {}), exits(143));
    for (int step = 2; step < steps; ++step) ASSERT_THAT(take_one_step(variant), exits(143));
    ASSERT_THAT(take_one_step(variant), exits(0));
    expect_same_output("out", "whole");
    EXPECT_EQ(summary("out")["warnings"], summary("whole")["warnings"]);
  }
}

TEST_P(Restart, CheckpointsByTheClockChangeNoBit) {
  for (const Variant& variant : every_kind_of_state()) {
    SCOPED_TRACE(variant.name);
    ASSERT_THAT(run(variant, "whole"), exits(0));
    ASSERT_THAT(run(variant, "out", {"--set", "output.checkpoint_seconds=1e-9"}), exits(0));
    scratch.write("out/case.yaml", scratch.read("whole/case.yaml"));
    expect_same_output("out", "whole");
  }
}

TEST_P(Restart, TakesTheBoundariesInAnotherOrder) {
  const auto in_order = [](const std::string& first, const std::string& second) {
    return Variant{"", block_case, {"boundaries={" + first + ", " + second + "}"}};
  };
  const std::string heater = "heater: {side: z_max, x: [0, 0.5], power: 6}";
  const std::string lid = "lid: {side: z_max, flux: 0}";
  ASSERT_THAT(run(in_order(lid, heater), "out"), exits(0));
  ASSERT_THAT(run(in_order(heater, lid), "out", {"--restart", "--set", "time.end=2"}), exits(0));
  EXPECT_NEAR(summary("out")["results"]["average"], 20 + 3 * 2, 1e-6);
}

TEST_P(Restart, WithALaterEndGivesTheBitsOfARunThatLongFromTheStart) {
  for (const Variant& variant : every_kind_of_state()) {
    SCOPED_TRACE(variant.name);
    ASSERT_THAT(run(variant, "whole", {"--set", "time.end=1.1"}), exits(0));
    ASSERT_THAT(run(variant, "out", {"--set", "time.end=0.2"}), exits(0));
    ASSERT_THAT(run(variant, "out", {"--set", "time.end=0.6", "--restart"}), exits(0));
    ASSERT_THAT(run(variant, "out", {"--set", "time.end=1.1", "--restart"}), exits(0));
    EXPECT_EQ(summary("out")["restarted_at"], 0.6);
    expect_same_output("out", "whole");
  }
}

TEST_P(Restart, FromAnEndBetweenOutputTimesKeepsItsFrameAndLeavesNoGap) {
  const Variant block{"", block_case};
  ASSERT_THAT(run(block, "out", {"--set", "time.end=0.7"}), exits(0));
  ASSERT_THAT(run(block, "out", {"--set", "time.end=1.5", "--restart"}), exits(0));
  EXPECT_THAT(times_in_history(),
              testing::ElementsAre(0.125, 0.25, 0.375, 0.5, 0.6, 0.7, 0.8, 0.9, 1, 1.125, 1.25, 1.375, 1.5));
  EXPECT_THAT(scratch.read("out/fields.pvd"), AllOf(HasSubstr(R"("0.7" file="fields/frame_000002.vtr")"),
                                                    HasSubstr(R"("1" file="fields/frame_000003.vtr")")));
  EXPECT_NEAR(summary("out")["results"]["average"], 20 + 3 * 1.5, 1e-6);
  EXPECT_NEAR(summary("out")["energy"]["stored"], 6 * 1.5, 1e-6);
}

TEST_P(Restart, WithoutOutputTimesTakesTheStepsOfTheLongerRun) {
  const Variant block{"", block_case, {"output={}", "time.step=0.01"}};
  ASSERT_THAT(run(block, "whole", {"--set", "time.end=2"}), exits(0));
  ASSERT_THAT(run(block, "out"), exits(0));
  ASSERT_THAT(run(block, "out", {"--set", "time.end=2", "--restart"}), exits(0));
  EXPECT_EQ(scratch.read("out/history.csv"), scratch.read("whole/history.csv"));
  EXPECT_TRUE(scratch.read("out/fields/frame_000002.h5") == scratch.read("whole/fields/frame_000001.h5"));
}

TEST_P(Restart, OfAFinishedRunTakesNoStepAndGivesItsResults) {
  const Variant until_steady{
      "",
      driven_channel,
      {"time.end=100", "time.steady=0.1", "boundaries.roof={side: y_max, temperature: 0}"}};
  for (const Variant& variant : {plate, Variant{"", small_shot}, until_steady}) {
    ASSERT_THAT(run(variant, "whole"), exits(0));
    ASSERT_THAT(run(variant, "out"), exits(0));
    ASSERT_THAT(run(variant, "out", {"--restart"}), exits(0));
    expect_same_output("out", "whole");
  }
  EXPECT_LT(summary("out")["time"], 100);
}

TEST_P(Restart, AStopIsSaidAndJudgesNoResult) {
  const Variant shot{
      "", small_shot, {"results.heard.expect=9", "results.heard.within=1", "output.checkpoints=false"}};
  EXPECT_THAT(take_one_step(shot, {"--quiet"}, SIGINT), exits(130, "after 1 step; add --restart"));
  EXPECT_EQ(summary("out")["status"], "stopped");
  EXPECT_TRUE(fs::exists(scratch.path("out/gather_1.svg")));
  EXPECT_THAT(run(shot, "out", {"--restart"}), exits(1, "9 was expected"));
  EXPECT_EQ(summary("out")["restarted_at"], times_in_history().front());
}

TEST_P(Restart, WithoutACheckpointStartsAnewButOnlyOverItsOwnCase) {
  EXPECT_THAT(run(plate, "out", {"--restart", "--set", "output.checkpoints=false"}),
              exits(0, "no checkpoint"));
  EXPECT_FALSE(fs::exists(scratch.path("out/checkpoint.h5")));
  expect_refusal(plate, {"--set", "initial=5"}, "case.yaml is of another case: initial was");
  expect_refusal(plate, {}, "holds a finished run but no checkpoint");
  for (int n = 0; n < 2; ++n)
    EXPECT_THAT(run({"", wall_case}, "steady", {"--restart"}), exits(0, "no checkpoint"));
}

TEST_P(Restart, OfAnotherCaseIsRefusedWithWhatDiffers) {
  ASSERT_THAT(run(plate, "out"), exits(0));
  for (const auto& [setting, reason] : std::map<std::string, std::string>{
           {"grid.x.cells=10", "grid.x.cells was '9', and is now '10'"},
           {"materials.stone.density=3", "materials.stone.density was '2'"},
           {"time.step=0.01", "time.step was"},
           {"results.within={mean: temperature}", "it had no results.within.mean"},
           {"output.formats=[vtk]", "was 'hdf5', and is now left out"},
           {"time.end=0.3", "is at t = 0.5, beyond time.end"}}) {
    expect_refusal(plate, {"--set", setting}, reason);
  }
  expect_refusal({"", small_shot}, {}, "model was 'heat', and is now 'wave'");
  expect_refusal({"", wall_case}, {}, "is of another case");
}

TEST_P(Restart, ReadsAFormulaToItsEndAndAParameterOnlyWhereItCounts) {
  const std::string initial =
      "initial=warm + 0.123456789*x + 0.123456789*y + 0.123456789*z + 0.123456789*x*y + ";
  const std::string text =
      std::string(block_case) + "parameters: {base: 10, warm: 2*base, n: 1, duration: n}\n";
  const Variant block{"", text.c_str(), {"time.end=duration", initial + "1"}};
  ASSERT_THAT(run(block, "out"), exits(0));
  expect_refusal(block, {"--set", initial + "2"}, "initial was");
  expect_refusal(block, {"--set", "parameters.warm=21"}, "parameters.warm was '2*base'");
  expect_refusal(block, {"--set", "parameters.base=11"}, "parameters.base was '10'");
  ASSERT_THAT(run(block, "out", {"--set", "parameters.n=2", "--restart"}), exits(0));
  EXPECT_EQ(summary("out")["time"], 2);
}

TEST_P(Restart, ThatEndsWhereItWasStoppedWritesTheLastFrameOnce) {
  const Variant block{"", block_case, {"time.scheme=crank_nicolson"}};
  ASSERT_THAT(run(block, "whole", {"--set", "time.end=0.125"}), exits(0));
  ASSERT_THAT(take_one_step(block), exits(143));
  for (int n = 0; n < 2; ++n) {
    ASSERT_THAT(run(block, "out", {"--set", "time.end=0.125", "--restart"}), exits(0));
    expect_same_output("out", "whole");
  }
}

TEST_P(Restart, GoesOnInACopyThatLacksTheHiddenFilesButSparesAnEditedCase) {
  const Variant shot{"", small_shot};
  ASSERT_THAT(run(shot, "whole"), exits(0));
  ASSERT_THAT(run(shot, "out", {"--set", "time.end=0.2"}), exits(0));
  fs::remove(scratch.path("out/.heptad"));
  ASSERT_THAT(run(shot, "out", {"--restart"}), exits(0));
  expect_same_output("out", "whole");

  fs::remove(scratch.path("out/.heptad"));
  scratch.write("out/case.yaml", "mine");
  EXPECT_THAT(run(shot, "out", {"--restart"}), exits(2, "case.yaml was written or changed"));
  EXPECT_EQ(scratch.read("out/case.yaml"), "mine");
}

TEST_P(Restart, KnowsADataFileByItsBytesAndNotItsPlace) {
  const auto starting_from = [&](const std::string& file, char value) {
    const std::string path = scratch.write(file, std::string(6 * 5 * 4, value));
    return Variant{"", block_case, {"initial={file: '" + path + "', type: uint8}"}};
  };
  ASSERT_THAT(run(starting_from("first.raw", 7), "out"), exits(0));
  expect_refusal(starting_from("first.raw", 8), {}, "first.raw, held other data");
  ASSERT_THAT(run(starting_from("moved.raw", 7), "out", {"--restart", "--set", "time.end=2"}), exits(0));
  EXPECT_NEAR(summary("out")["results"]["average"], 7 + 3 * 2, 1e-6);
}

TEST_P(Restart, MayAllowMoreIterationsAfterASolveRanOutOfThem) {
  const Variant variant{"",
                        drilled_plate,
                        {"time.scheme=crank_nicolson", "solver.preconditioner=jacobi",
                         "materials.stone.conductivity=0.01 + 1e3*t^8"}};
  ASSERT_THAT(run(variant, "whole"), exits(0));
  ASSERT_THAT(run(variant, "out", {"--set", "solver.max_iterations=20"}), exits(3));
  ASSERT_THAT(run(variant, "out", {"--restart"}), exits(0));
  EXPECT_EQ(summary("out")["restarted_at"], 0.2);
  expect_same_output("out", "whole");
}

TEST_P(Restart, FromADamagedCheckpointOrALaterFormatIsRefused) {
  ASSERT_THAT(run(plate, "out"), exits(0));
  const std::string whole = scratch.read("out/checkpoint.h5");
  const std::vector<double> field =
      read_checkpoint(scratch.path("out/checkpoint.h5")).arrays.at("model.field").values;
  std::string one_bit_off = whole;
  one_bit_off.at(whole.find(bytes_in(field))) ^= 1;
  for (const std::string& bytes : {one_bit_off, whole.substr(0, whole.size() / 2), std::string(),
                                   scratch.read("out/fields/frame_000001.h5")}) {
    scratch.write("out/checkpoint.h5", bytes);
    expect_refusal(plate, {}, "checkpoint.h5 is damaged");
  }
  ASSERT_TRUE(hdf5::Writer(scratch.path("out/checkpoint.h5"), 8).close());
  expect_refusal(plate, {}, "has format 8, which needs a newer version");
}

TEST_P(Restart, NeverTruncatesAHistoryThatWasEditedButBeginsOneThatIsGone) {
  ASSERT_THAT(run(plate, "out", {"--set", "time.end=0.4"}), exits(0));
  const std::string history = scratch.read("out/history.csv");
  for (const std::string& edited : {"my notes\n" + history, history + "my notes\n"}) {
    scratch.write("out/history.csv", edited);
    expect_refusal(plate, {}, "history.csv has been changed");
  }
  fs::remove(scratch.path("out/history.csv"));
  ASSERT_THAT(run(plate, "out", {"--restart"}), exits(0));
  EXPECT_THAT(times_in_history(), testing::ElementsAre(0.425, 0.45, 0.475, 0.5));
}

TEST_P(Restart, LeavesItsFilesToBeReplacedByTheNextRun) {
  ASSERT_THAT(run({"", small_shot}, "out", {"--set", "time.end=0.2"}), exits(0));
  ASSERT_THAT(heptad({"run", scratch.path("out/case.yaml"), "--out", scratch.path("out/"), "--restart",
                      "--set", "time.end=1"}),
              exits(0));
  ASSERT_THAT(run({"", wall_case}, "out", {"--set", "output.formats=[]"}), exits(0));
  EXPECT_THAT(scratch.names("out"),
              testing::ElementsAre(".heptad", "case.yaml", "history.csv", "report.html", "summary.json"));
}

TEST_P(Restart, IsNotStoppedByAViewerThatHoldsEveryFile) {
  ASSERT_THAT(run(plate, "whole"), exits(0));
  ASSERT_THAT(run(plate, "out", {"--set", "time.end=0.2"}), exits(0));
  std::vector<int> held;
  for (const std::string& name : scratch.names("out")) {
    held.push_back(open(scratch.path("out/" + name).c_str(), O_RDWR));
    ASSERT_EQ(flock(held.back(), LOCK_EX | LOCK_NB), 0);
  }
  EXPECT_THAT(run(plate, "out", {"--restart"}), exits(0));
  expect_same_output("out", "whole");
  EXPECT_THAT(run(plate, "out"), exits(0));
  for (const int descriptor : held) close(descriptor);
}

TEST_P(Restart, CheckpointsDoNotGrowWithTheSteps) {
  for (const Variant& variant : {Variant{"", small_shot}, Variant{"", block_in_a_stream}}) {
    ASSERT_THAT(run(variant, "out", {"--set", "time.end=0.4"}), exits(0));
    const auto early = fs::file_size(scratch.path("out/checkpoint.h5"));
    ASSERT_THAT(run(variant, "out", {"--set", "time.end=2.4", "--restart"}), exits(0));
    EXPECT_EQ(fs::file_size(scratch.path("out/checkpoint.h5")), early);
  }
}

// These folders were written on the CPU by the first release of each format, and must never change.
TEST_P(Restart, FromEveryFormatRestoresTheStoredFieldsExactly) {
  int fields = 0;
  for (const fs::path& sample : samples_of_every_format()) {
    SCOPED_TRACE(sample);
    const SavedState stored = read_checkpoint(sample / "checkpoint.h5");
    const Case the_case = read_case(sample / "case.yaml");
    the_case.problem->resume_from(Archive::restoring(stored).part("model"));
    const std::unique_ptr<Model> model = build_model(context(), the_case);
    model->transient()->checkpoint(Archive::restoring(stored).part("model"));
    SavedState restored;
    model->transient()->checkpoint(Archive::saving(restored).part("model"));
    for (const auto& [name, array] : stored.arrays) {
      if (!name.starts_with("model.")) continue;
      ++fields;
      // A cell that was a void before cut cells, and now holds some solid, takes a value of the solid beside
      // it.
      std::vector<double> expected = array.values;
      const std::vector<double>& found = restored.arrays[name].values;
      ASSERT_EQ(found.size(), expected.size()) << name;
      const bool is_of_staircase = name == "model.field"
                                       ? !stored.numbers.contains("model.has_cut_cells")
                                       : name == "model.temperature" && sample == "tests/format_3/flow";
      if (is_of_staircase) {
        std::vector<double> solid = expected;
        std::erase(solid, 0.0);
        const auto [low, high] = std::ranges::minmax(solid);
        for (std::size_t n = 0; n < found.size(); ++n) {
          if (expected[n] == 0 && found[n] != 0) expected[n] = std::clamp(found[n], low, high);
        }
      }
      EXPECT_EQ(found, expected) << name;
    }
  }
  EXPECT_GT(fields, 20);
}

TEST_P(Restart, AFlowOfFormatOneGoesOnThoughItsThermalLayerIsTooThin) {
  const fs::path sample = "tests/format_1/flow";
  const Arguments words{"run", sample / "case.yaml", "--out", scratch.path("out"), "--set"};
  EXPECT_THAT(heptad(words, {"time.end=2"}), exits(3, "over 10 %"));
  copy_sample(sample);
  EXPECT_THAT(heptad(words, {"time.end=2", "--restart"}), exits(0, "over 10 %"));
  EXPECT_THAT(heptad(words, {"time.end=3", "--restart"}), exits(0, "over 10 %"));
}

// The first 0.2 of a sample of format 1 had other steps, if it is a flow, and loads that were sampled.
TEST_P(Restart, FromEveryFormatAgreesWithAnUnbrokenRun) {
  for (const fs::path& sample : samples_of_every_format()) {
    SCOPED_TRACE(sample);
    copy_sample(sample);
    const Arguments words{"run", sample / "case.yaml", "--set", "time.end=0.5", "--out"};
    ASSERT_THAT(heptad(words, {scratch.path("whole")}), exits(0));
    ASSERT_THAT(heptad(words, {scratch.path("out"), "--restart"}), exits(0));
    EXPECT_EQ(summary("out")["restarted_at"], 0.2);
    const std::string name = sample.filename();
    const bool is_corrected = sample == "tests/format_2/heat_adi" || name == "flow" || name == "conjugate";
    if (sample.parent_path() == "tests/format_1" ? name == "heat_adi" || name == "heat_direct"
                                                 : !is_corrected) {
      expect_same_results_to_rounding("out", "whole");
      continue;
    }
    const auto difference = [&](const std::string& key, const std::string& other = "out") {
      return std::fabs(summary(other)["results"].flatten()[key].get<double>() -
                       summary("whole")["results"].flatten()[key].get<double>());
    };
    std::map<std::string, double> at_end;
    const nlohmann::json results = summary("out")["results"].flatten();
    for (const auto& [key, value] : results.items()) at_end[key] = difference(key);
    if (name.starts_with("wave") || name == "conjugate" ||
        (name == "flow" && sample.parent_path() != "tests/format_3")) {
      // The outlet, the limiter or the absorbing layers have changed too, so the bound is the error that
      // halving the cells reveals.
      const Index cells = read_case(sample / "case.yaml").problem->grid().box().hi;
      ASSERT_THAT(heptad(words, {scratch.path("fine"), "--set", fmt::format("grid.x.cells={}", 2 * cells.i),
                                 "--set", fmt::format("grid.y.cells={}", 2 * cells.j), "--overwrite", "--set",
                                 name.starts_with("wave") ? "time.step=0.015" : "time.end=0.5"}),
                  exits(0));
      for (const auto& [key, found] : at_end) EXPECT_LE(found, difference(key, "fine") + 1e-4) << key;
      continue;
    }
    // The error that the stored steps, or a staircase, left at t = 0.2 must not grow.
    copy_sample(sample);
    ASSERT_THAT(heptad({"run", sample / "case.yaml", "--out", scratch.path("whole")}), exits(0));
    ASSERT_THAT(heptad({"run", sample / "case.yaml", "--out", scratch.path("out"), "--restart"}), exits(0));
    // A frequency needs more than the stored time.
    at_end.erase("/pulse");
    for (const auto& [key, found] : at_end) EXPECT_LE(found, difference(key) + 1e-4) << key;
  }
}

TEST_P(Restart, FromFormat1KeepsItsSchemeUnderACaseThatNamesNone) {
  const Variant unnamed{"", switched_plate, {"output.formats=[]"}};
  ASSERT_THAT(run(unnamed, "whole", {"--set", "time.scheme=crank_nicolson"}), exits(0));
  copy_sample("tests/format_1/heat_direct");
  ASSERT_THAT(run(unnamed, "out", {"--restart", "--set", "time.end=0.4"}),
              exits(0, "goes on with the scheme"));
  ASSERT_THAT(run(unnamed, "out", {"--restart"}), exits(0));
  expect_same_results_to_rounding("out", "whole");
}

TEST_P(Restart, FromAnOldFlowKeepsItsAdvectionUnderACaseThatNamesNone) {
  copy_sample("tests/format_3/flow");
  std::string text = read_text("tests/format_3/flow/case.yaml");
  const std::string named = "  advection: central\n";
  text.erase(text.find(named), named.size());
  EXPECT_THAT(run({"", text.c_str()}, "out", {"--restart", "--set", "time.end=0.3"}),
              exits(0, "goes on with the advection of its checkpoint, central"));
}

TEST_P(Restart, FromAnOldFlowNeedsNoToleranceInItsCase) {
  copy_sample("tests/format_4/conjugate");
  const Arguments words{"run", "tests/format_4/conjugate/case.yaml", "--out", scratch.path("out"),
                        "--restart"};
  EXPECT_THAT(heptad(words, {"--set", "solver={tolerance: 1e-6}"}), exits(2, "solver.tolerance was"));
  EXPECT_THAT(heptad(words, {"--set", "solver={}", "--set", "time.end=0.3"}), exits(0));
}

TEST_P(Restart, GoesOnOnTheCpu) {
  for (const Variant& variant : every_kind_of_state()) {
    SCOPED_TRACE(variant.name);
    ASSERT_THAT(run(variant, "whole"), exits(0));
    ASSERT_THAT(run(variant, "out", {"--set", "time.end=0.2"}), exits(0));
    ASSERT_THAT(invoke(command(variant, "out", {"--restart", "--backend", "cpu"})), exits(0));
    expect_same_results_to_rounding("out", "whole");
  }
}

}  // namespace
}  // namespace heptad
