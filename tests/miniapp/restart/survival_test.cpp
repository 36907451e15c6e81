// What is left of a run that is killed, or whose disk fails it.
#include <fmt/format.h>
#include <sys/stat.h>
#include <vtkNew.h>
#include <vtkRectilinearGrid.h>
#include <vtkXMLRectilinearGridReader.h>

#include <random>
#include <regex>

#include "miniapp/input/array_file.hpp"
#include "postprocess/output/checkpoint_file.hpp"
#include "tests/miniapp/process.hpp"
#include "tests/miniapp/restart/restart_cases.hpp"

namespace heptad {
namespace {

namespace fs = std::filesystem;

class Survival : public RestartTest {
 protected:
  Process launch(const Variant& variant, const Arguments& more = {}, const Arguments& launcher = {}) const {
    Arguments words = command(variant, "out", more);
    words.insert(words.end(), {"--backend", std::string(name_of(GetParam()))});
    return {words, scratch.path("log"), launcher};
  }

  std::size_t history_bytes(const std::string& folder = "out") const {
    std::error_code absent;
    const std::size_t bytes = fs::file_size(scratch.path(folder + "/history.csv"), absent);
    return absent ? 0 : bytes;
  }

  std::vector<std::string> listed_in(const std::string& index, const std::string& pattern) const {
    const std::string text = scratch.read("out/" + index);
    const std::regex frame(pattern);
    return {std::sregex_token_iterator(text.begin(), text.end(), frame, 1), std::sregex_token_iterator()};
  }

  void expect_listed_frames_to_open() const {
    for (const std::string& name : listed_in("fields.pvd", "file=\"(.*)\"")) {
      const vtkNew<vtkXMLRectilinearGridReader> reader;
      reader->SetFileName(scratch.path("out/" + name).c_str());
      reader->Update();
      EXPECT_EQ(reader->GetOutput()->GetNumberOfCells(), shot_cells) << name;
    }
    for (const std::string& name : listed_in("fields.xdmf", ">(.*):/pressure"))
      EXPECT_EQ(input::open_array({scratch.path("out/" + name), "pressure", {}, {}}).read().size(),
                shot_cells);
  }

  // The shot spends most of its time writing, so that is where most faults strike.
  static constexpr int shot_cells = 120;
  const Variant shot{"", small_shot, {"time.end=12"}};
  const Variant endless{
      "", small_shot, {"time={end: 1e6, step: 1/32, scheme: leapfrog}", "output={}", "receivers=[]"}};
};
INSTANTIATE_TEST_SUITE_P(On, Survival, each_backend(), backend_label);

TEST_P(Survival, OfTwentyKillsAtSeededMoments) {
  ASSERT_THAT(run(shot, "whole"), exits(0));
  std::mt19937 random(9);
  constexpr int kills = 20;
  for (int n = 0; n < kills; ++n) {
    Process process = launch(shot, {"--restart"});
    // The first two kills strike during setup.
    const std::size_t reached = history_bytes();
    const std::size_t goal = std::max(reached + 1, history_bytes("whole") * n / (2 * kills));
    process.wait_until([&] {
      return n < 2 ? fs::exists(scratch.path(n == 0 ? "out" : "out/history.csv")) : history_bytes() >= goal;
    });
    std::this_thread::sleep_for(std::chrono::microseconds(n < 2 ? 0 : random() % 2000));
    process.send(SIGKILL);
    ASSERT_THAT(process.wait(), testing::AnyOf(-SIGKILL, 0)) << scratch.read("log");
    expect_listed_frames_to_open();
  }
  ASSERT_THAT(run(shot, "out", {"--restart"}), exits(0));
  EXPECT_GT(summary("out")["restarted_at"], 0);
  expect_same_output("out", "whole");
}

TEST_P(Survival, OfASignalWhichStillEndsTheProcess) {
  Arguments more;
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGUSR1, SIGXCPU}) {
    const std::size_t reached = history_bytes();
    Process process = launch(endless, more);
    process.wait_until([&] { return history_bytes() > reached + 100; });
    process.send(signal);
    EXPECT_EQ(process.wait(), signal == SIGXCPU ? 128 + signal : -signal) << scratch.read("log");
    EXPECT_EQ(summary("out")["status"], "stopped");
    EXPECT_EQ(summary("out").contains("restarted_at"), !more.empty());
    EXPECT_EQ(std::ranges::count(scratch.read("out/history.csv"), '\n') - 1, summary("out")["steps"]);
    more = {"--restart"};
  }
}

TEST_P(Survival, OfAHangUpUnderNohupWhichItIgnores) {
  Process process = launch(endless, {}, {"nohup"});
  process.wait_until([&] { return history_bytes() > 100; });
  process.send(SIGHUP);
  process.wait_until([&, reached = history_bytes()] { return history_bytes() > reached + 20000; });
  process.send(SIGTERM);
  EXPECT_EQ(process.wait(), -SIGTERM) << scratch.read("log");
}

TEST_P(Survival, OfAKillWithNoOutputTimesByTheCheckpointsOfTheClock) {
  Process process = launch(endless, {"--set", "output.checkpoint_seconds=0.01"});
  process.wait_until([&] { return fs::exists(scratch.path("out/checkpoint.h5")); });
  process.send(SIGKILL);
  ASSERT_EQ(process.wait(), -SIGKILL) << scratch.read("log");
  const double time = read_checkpoint(scratch.path("out/checkpoint.h5")).numbers.at("time");
  const std::string end = "time.end=" + std::to_string(std::ceil(time + 1));
  ASSERT_THAT(run(endless, "out", {"--restart", "--set", end}), exits(0));
  ASSERT_THAT(run(endless, "whole", {"--set", end}), exits(0));
  EXPECT_EQ(summary("out")["restarted_at"], time);
  expect_same_results_to_rounding("out", "whole");
}

// Each rerun forgets --restart, and is killed while it moves the run before it, or soon after.
TEST_P(Survival, OfKilledRerunsWhichLoseNoEarlierRun) {
  ASSERT_THAT(run(shot, "out"), exits(0));
  const auto first = scratch.contents("out");
  std::mt19937 random(4);
  for (int n = 0; n < 8; ++n) {
    Process process = launch(endless);
    process.wait_until([&] { return fs::exists(scratch.path("out/.heptad.lock")); });
    std::this_thread::sleep_for(std::chrono::microseconds(random() % (500 << n)));
    process.send(SIGKILL);
    ASSERT_EQ(process.wait(), -SIGKILL) << scratch.read("log");
    fs::remove(scratch.path("out/.heptad.lock"));
  }
  ASSERT_THAT(run({"", wall_case}, "out"), exits(0));
  EXPECT_TRUE(scratch.contents("out.1") == first);
}

TEST_P(Survival, OfAStandardOutputThatIsFullOrClosed) {
  const std::string fifo = scratch.path("fifo");
  ASSERT_EQ(mkfifo(fifo.c_str(), 0600), 0);
  // The second redirection opens a pipe, and closes its only reader.
  for (const std::string& redirection : Arguments{">/dev/full", fmt::format("3<>{0} >{0} 3<&-", fifo)}) {
    const Arguments shell{"sh", "-c", "exec \"$@\" " + redirection, "sh"};
    EXPECT_EQ(launch({"", block_case}, {"--overwrite"}, shell).wait(), 4);
    EXPECT_THAT(scratch.read("log"), testing::HasSubstr("error: cannot write standard output: "));
    EXPECT_EQ(summary("out")["status"], "done");
    EXPECT_TRUE(fs::remove(scratch.path("out/report.html")));
    EXPECT_EQ(Process({"price", "cases/option/book.csv", "--tolerance", "1", "--backend", "cpu"},
                      scratch.path("log"), shell)
                  .wait(),
              4);
  }
}

TEST_P(Survival, OfSlurmTasksThatMpiDoesNotConnect) {
  EXPECT_EQ(launch(shot, {}, {"env", "SLURM_STEP_NUM_TASKS=2"}).wait(), 4);
  EXPECT_FALSE(fs::exists(scratch.path("out")));
  // No server stands behind this rank, so starting MPI would fail.
  EXPECT_EQ(Process({"--version"}, scratch.path("log"), {"env", "PMIX_RANK=0", "OMPI_MCA_pml=none"}).wait(),
            0);
  EXPECT_THAT(scratch.read("log"), testing::MatchesRegex("heptad [0-9.]+\n"));
  EXPECT_EQ(launch({"", wall_case}, {}, {"env", "PMIX_RANK=0", "OMPI_MCA_pml=none", "SLURM_STEP_NUM_TASKS=1"})
                .wait(),
            0);
}

// Each size limit is reached in a different file: the case, a frame, the checkpoint, an index.
TEST_P(Survival, OfAFullDisk) {
  ASSERT_THAT(run(shot, "whole"), exits(0));
  const auto checkpoint_bytes = static_cast<int>(fs::file_size(scratch.path("whole/checkpoint.h5")));
  for (const int bytes : {0, 300, 4000, checkpoint_bytes - 1, checkpoint_bytes + 3000, 4000}) {
    const Arguments words = command(shot, "out", {"--restart"});
    const Reply reply = [&] {
      const SmallDisk disk(bytes);
      return heptad(words);
    }();
    EXPECT_THAT(reply, exits(4, "cannot write")) << bytes;
    EXPECT_EQ(reply.err.find("error:"), reply.err.rfind("error:")) << reply;
    expect_listed_frames_to_open();
  }
  ASSERT_THAT(run(shot, "out", {"--restart"}), exits(0));
  EXPECT_GT(summary("out")["restarted_at"], 0);
  expect_same_output("out", "whole");
}

TEST_P(Survival, OfAFolderThatCannotBeWritten) {
  ASSERT_THAT(run(shot, "whole"), exits(0));
  ASSERT_THAT(run(shot, "out", {"--set", "time.end=1"}), exits(0));
  // Root ignores permissions, so under root the test acts as another user for a while.
  const bool is_root = geteuid() == 0;
  const Arguments words = command(shot, "out", {"--restart"});
  for (const char* name : {".", "given.yaml"}) chmod(scratch.path(name).c_str(), 0755);
  chmod(scratch.path("out").c_str(), 0555);
  if (is_root && seteuid(65534) != 0) GTEST_SKIP() << "root cannot give up its rights here";
  const Reply reply = heptad(words);
  ASSERT_TRUE(!is_root || seteuid(0) == 0);
  EXPECT_THAT(reply, exits(4, "Permission denied"));
  chmod(scratch.path("out").c_str(), 0755);
  ASSERT_THAT(heptad(words), exits(0));
  expect_same_output("out", "whole");
}

TEST_P(Survival, OfASecondRunInTheSameFolder) {
  Process first = launch(endless);
  first.wait_until([&] { return history_bytes() > 100; });
  EXPECT_THAT(run(shot, "out"), exits(2, "is in use by another run"));
  EXPECT_THAT(run(endless, "out", {"--restart"}), exits(2, "is in use by another run"));
  first.send(SIGKILL);
  EXPECT_EQ(first.wait(), -SIGKILL);
  EXPECT_THAT(run(shot, "out"), exits(0));
}

TEST_P(Survival, OfGathersThatNoDiskCouldHold) {
  if (fs::space(scratch.path()).capacity > 100'000'000'000'000) GTEST_SKIP() << "this disk might hold them";
  const Variant vast{
      "",
      small_shot,
      {"time={end: 2e7, step: 0.02, scheme: leapfrog}", "output={}", "receivers.0.count=10000"}};
  EXPECT_THAT(run(vast, "out"), exits(4, "receivers: too large for the disk"));
  EXPECT_FALSE(fs::exists(scratch.path("out")));
}

}  // namespace
}  // namespace heptad
