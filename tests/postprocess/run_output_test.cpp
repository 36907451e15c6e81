#include "postprocess/output/run_output.hpp"

#include <gmock/gmock.h>

#include <sys/syscall.h>
#include <unistd.h>

#include <limits>
#include <nlohmann/json.hpp>

#include "heptad/errors.hpp"
#include "postprocess/diagnostics/diagnostics.hpp"
#include "postprocess/output/checkpoint_file.hpp"
#include "tests/scratch.hpp"

namespace {

// If set, this hook is called with each file before fsync, and may make the call fail.
std::function<bool(const std::filesystem::path&)> on_fsync;

}  // namespace

// This takes the place of the C library's function in this test program.
extern "C" int fsync(int fd) {
  if (on_fsync && !on_fsync(std::filesystem::read_symlink("/proc/self/fd/" + std::to_string(fd)))) {
    errno = EIO;
    return -1;
  }
  return static_cast<int>(syscall(SYS_fsync, fd));
}

namespace heptad {
namespace {

using Json = nlohmann::json;
using testing::ElementsAre;

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

ResultRequest single(const std::string& name) {
  ResultRequest request;
  request.name = name;
  return request;
}

ResultRequest list(const std::string& name, std::size_t points) {
  ResultRequest request = single(name);
  request.kind = ResultKind::probe;
  request.points.resize(points);
  request.is_list = true;
  return request;
}

std::string history_of(const std::vector<std::string>& columns, const std::vector<double>& values) {
  const Scratch scratch;
  const Grid grid;
  RunOutput output({scratch.path(), "", columns}, grid);
  output.add_row(0.25, values);
  return scratch.read("history.csv");
}

TEST(History, KeepsEveryDigit) {
  EXPECT_EQ(history_of({"a", "b"}, {0.1 + 0.2, -1e-300}), "time,a,b\n0.25,0.30000000000000004,-1e-300\n");
}

TEST(History, NamesStayText) {
  EXPECT_EQ(history_of({"a,b", "6\" pipe", "温度", "a-b"}, {1, 2, 3, 4}),
            "time,\"a,b\",\"6\"\" pipe\",温度,a-b\n0.25,1,2,3,4\n");
  EXPECT_EQ(history_of({"=1+1", "-x", " @a", "+"}, {1, 2, 3, 4}),
            "time,\"'=1+1\",\"'-x\",\"' @a\",\"'+\"\n0.25,1,2,3,4\n");
}

struct OneCell final : Model {
  std::vector<NamedField> fields() const override { return {{"u", {0}}}; }
  const SolverStats& stats() const override { return report; }
  std::unique_ptr<Quantities> quantities() override { return nullptr; }
  SolverStats report;
};

class Checkpointing : public testing::Test {
 protected:
  ~Checkpointing() override { on_fsync = nullptr; }

  void add_output_time(double time) {
    output.add_row(time, {});
    output.add_frame(time, OneCell());
    SavedState state;
    state.numbers["time"] = time;
    output.add_checkpoint(state);
    output.finish();
  }
  double time_on_disk() const { return read_checkpoint(scratch.path(checkpoint_name)).numbers.at("time"); }

  Scratch scratch;
  Grid grid;
  RunOutput output{{.folder = scratch.path(),
                    .resolved_case = "",
                    .columns = {},
                    .checkpoints = Checkpoints::at_output_times},
                   grid};
};

TEST_F(Checkpointing, ForcesItselfAndItsFramesOnAnotherThreadBeforeItDropsTheOneBefore) {
  add_output_time(1);
  const std::string first = scratch.read(checkpoint_name);
  std::vector<std::string> forced;
  on_fsync = [&, solver = std::this_thread::get_id()](const std::filesystem::path& file) {
    EXPECT_NE(std::this_thread::get_id(), solver);
    if (scratch.read(checkpoint_name) == first) forced.push_back(file.filename());
    return true;
  };
  add_output_time(2);
  EXPECT_THAT(forced,
              testing::IsSupersetOf({"checkpoint_000001.new", "frame_000001.h5", "frame_000001.vtr", "fields",
                                     "fields.pvd", "fields.xdmf", "history.csv", ".heptad"}));
  EXPECT_EQ(time_on_disk(), 2);
}

TEST_F(Checkpointing, KeepsTheOneBeforeIfTheDiskFails) {
  add_output_time(1);
  on_fsync = [](const std::filesystem::path& file) { return file.extension() != ".vtr"; };
  EXPECT_THROW(add_output_time(2), MachineError);
  EXPECT_EQ(time_on_disk(), 1);
}

TEST(Readings, AListNumbersItsValuesEvenIfThereIsOne) {
  EXPECT_THAT(value_names({list("a", 2), single("b"), list("c", 1)}), ElementsAre("a_0", "a_1", "b", "c_0"));
}

TEST(Readings, MissBeyondTheirMarginOrWhenNotANumber) {
  ResultRequest request = list("a", 4);
  request.expect = {1, 2, 3, 4};
  request.within = 0.5;
  std::vector<bool> missed;
  for (const ResultValue& result :
       result_values({single("b"), request}, std::vector{9.0, 1.5, 1.4, 3.6, not_a_number})) {
    missed.push_back(result.missed());
  }
  EXPECT_THAT(missed, ElementsAre(false, false, true, true, true));
}

TEST(Summary, GivesListsAsListsAndNullForWhatIsNotFinite) {
  Summary summary;
  summary.requests = {list("line", 2), single(R"("q"\)"), list("one", 1), single("lost")};
  summary.values = {1.0 / 3, std::numeric_limits<double>::infinity(), 2, 3, not_a_number};
  EXPECT_EQ(Json::parse(json_of(summary))["results"],
            Json::parse(R"({"line": [0.3333333333333333, null], "\"q\"\\": 2, "one": [3], "lost": null})"));
}

TEST(Summary, OfAFailureHoldsItsMessageWhateverTheBytes) {
  Summary summary;
  summary.error = "cannot write caf\xe9/";
  const Json json = Json::parse(json_of(summary));
  EXPECT_EQ(json["status"], "failed");
  EXPECT_EQ(json["error"], "cannot write caf\uFFFD/");
  EXPECT_EQ(json["results"], Json::object());
}

}  // namespace
}  // namespace heptad
