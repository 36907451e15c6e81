// Wave cases and arrays, from the command line to the output folder.
#include <nlohmann/json.hpp>

#include "miniapp/input/array_file.hpp"
#include "miniapp/input/sample_table.hpp"
#include "tests/miniapp/invoke.hpp"
#include "tests/reference.hpp"

namespace heptad {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::HasSubstr;

constexpr const char* shot_case = R"(model: wave
grid:
  x: {from: 0, to: 200, cells: 40}
  y: {from: 0, to: 150, cells: 30}
medium: {speed: 1500}
sources:
  - {at: [100, 100], ricker: {frequency: 20}}
boundaries:
  far: {side: [x_min, x_max, y_min], absorbing: true}
  top: {side: y_max, pressure: 0}
time: {end: 0.12, step: 0.001, scheme: leapfrog}
results:
  receiver: {probe: pressure, at: [150, 120]}
)";

class WaveCommand : public CommandTest {
 protected:
  Reply on(const char* command, const char* text, const Arguments& assignments) {
    Arguments words{command, scratch.write("shot.yaml", text)};
    if (words[0] == "run") words.insert(words.end(), {"--out", scratch.path("out")});
    for (const std::string& assignment : assignments) words.insert(words.end(), {"--set", assignment});
    return heptad(words);
  }
  Reply run(const Arguments& assignments = {}) { return on("run", shot_case, assignments); }
  Reply check(const Arguments& assignments) { return on("check", shot_case, assignments); }

  double result(const char* name) const {
    return nlohmann::json::parse(scratch.read("out/summary.json"))["results"][name];
  }

  std::vector<double> dataset(const std::string& file, const char* name) const {
    return input::open_array({scratch.path(file), name, std::nullopt, {}}).read();
  }

  static fs::path reference(const char* name) { return reference_folder() / "wave" / name; }
};
INSTANTIATE_TEST_SUITE_P(On, WaveCommand, each_backend(), backend_label);

TEST_P(WaveCommand, CheckReportsResolutionAndPhaseError) {
  EXPECT_THAT(check({}), testing::FieldsAre(0,
                                            AllOf(HasSubstr("15 points per wavelength"),
                                                  HasSubstr("phase error"), HasSubstr("leapfrog of order 8")),
                                            ""));
}

TEST_P(WaveCommand, AnUnderResolvedWaveIsRefusedUnlessItsStepsAreFixed) {
  Arguments coarse{"grid.x={from: 0, to: 1000, cells: 16}", "grid.y={from: 0, to: 1000, cells: 16}",
                   "sources.0.ricker.frequency=25"};
  EXPECT_THAT(check(coarse), exits(0, "0.96 points per wavelength"));
  EXPECT_THAT(run(coarse), exits(0, "0.96 points per wavelength"));
  EXPECT_GT(result("error_estimate"), 0.1);
  EXPECT_THAT(check({"time={end: 1, step: 0.01, scheme: adi}"}), exits(0, "5 steps per period"));
  coarse.emplace_back("time.scheme=auto");
  EXPECT_THAT(check(coarse), exits(2, "0.96 points per wavelength"));
  EXPECT_THAT(run(coarse), exits(2, "it needs"));
}

TEST_P(WaveCommand, TheCellsThatARefusalNamesMeetTheTolerance) {
  const Reply refusal = check({"time={end: 0.12}", "sources.0.ricker.frequency=70"});
  ASSERT_THAT(refusal, exits(2, "it needs"));
  std::istringstream words(refusal.err.substr(refusal.err.find("it needs") + 8));
  std::array<std::string, 3> cells;
  words >> cells[0] >> cells[1] >> cells[2];
  ASSERT_THAT(run({"time={end: 0.12}", "sources.0.ricker.frequency=70", "grid.x.cells=" + cells[0],
                   "grid.y.cells=" + cells[2]}),
              testing::FieldsAre(0, testing::_, ""));
  EXPECT_GT(result("error_estimate"), 0.004);
}

TEST_P(WaveCommand, AStepIsAnUpperLimitThatKeepsItsRowsUnlessASchemeIsNamed) {
  ASSERT_THAT(run({"time={end: 0.12, step: 0.02}"}), exits(0));
  EXPECT_THAT(times_in_history(), testing::IsSupersetOf({0.02, 0.04, 0.1, 0.12}));
  EXPECT_LT(result("error_estimate"), 0.01);
}

TEST_P(WaveCommand, TheStepThatIsJudgedIsTheOneTaken) {
  EXPECT_THAT(check({"time={end: 1, step: 0.5, scheme: leapfrog}", "output.every=0.001"}),
              testing::FieldsAre(0, HasSubstr("50 steps per period"), ""));
  const std::string report = check({}).out;
  const std::size_t limit = report.find("a step of ") + 10;
  EXPECT_THAT(check({"time.step=" + report.substr(limit, report.find('\n', limit) - limit)}), exits(0));
}

TEST_P(WaveCommand, ASourcePerVolumeHasAFrequencyToo) {
  EXPECT_THAT(check({"sources.0={formula: exp(-(x - 70)^2)*sin(2*pi*100*t)}"}),
              exits(0, "3 points per wavelength"));
}

TEST_P(WaveCommand, ARunInWhichNothingHappensGetsAWarning) {
  scratch.write("milliseconds.csv", "0,0\n1,1\n2,0\n");
  EXPECT_THAT(check({"sources.0={at: [1, 1], table: {file: milliseconds.csv}}"}),
              exits(0, "unit of its times"));
  EXPECT_THAT(check({"sources.0.ricker.delay=75"}), exits(0, "ends before the peak"));
  EXPECT_THAT(check({"sources=[]"}), exits(0, "no source"));
}

TEST_P(WaveCommand, AnUnstableExplicitStepIsRefusedAndWritesNothing) {
  EXPECT_THAT(check({"time.step=0.002"}), exits(2, "time.step: 0.002 is unstable"));
  EXPECT_THAT(run({"medium.speed=3000"}), exits(2, "shot.yaml:11: time.step"));
  EXPECT_FALSE(fs::exists(scratch.path("out")));
  EXPECT_THAT(run({"medium.speed=3000", "time.scheme=adi"}), exits(0));
}

TEST_P(WaveCommand, BadInputIsNamed) {
  for (const auto& [assignment, cause] : std::vector<std::pair<std::string, std::string>>{
           {"medium.speed=100 - x", "is -2.5 at x = 102.5"},
           {"medium.density=1 + t", "cannot change"},
           {"regions.0={x: [-2, -1], speed: 2}", "holds no volume"},
           {"regions.0={x: [90, 110], boundary: rock}", "within an obstacle"},
           {"regions.0={x: [0, 50], boundary: far}", "only sides of the grid absorb"},
           {"regions.0={x: [0, 50], boundary: rock, speed: 2}", "holds no fluid"},
           {"regions.0={x: [49, 51], boundary: top}", "between the centres of two cells"},
           {"boundaries.rok={pressure: 0}", "the key is missing"},
           {"medium.q=2 + x/9", "expected 5 or more"},
           {"shots={from: [1, 1], to: [9, 1], count: 2, ricker: {frequency: 9}}", "has `sources` too"},
           {"receivers.0={from: [900, 0], to: [990, 0], count: 5, relative: true}", "offsets from the shot"},
           {"regions.0={x: [0, 50]}", "sets nothing"},
           {"sources.0.at=[100, 151]", "outside the grid"},
           {"sources.0={ricker: {frequency: 1}}", "sources[0].at: the key is missing"},
           {"sources.0={at: [1, 1], formula: x*t}", "uses x, y or z"},
           {"boundaries.top.pressure=1", "expected 0"},
           {"boundaries.top.side=z_max", "one cell along z"},
           {"grid.x.periodic=true", "periodic axis"},
           {"initial.rate=log(x - 50)", "not a number"},
           {"solver.order=3", "expected auto, 2, 4, 6 or 8"},
           {"results.receiver.probe=temperature", "expected pressure"},
           {"receivers.0={from: [0, 0], to: [201, 0], count: 5}", "outside the grid"}}) {
    EXPECT_THAT(check({assignment}), exits(2, cause)) << assignment;
  }
  EXPECT_THAT(check({"precision=single", "time.scheme=adi"}), exits(2, "double precision only"));
  EXPECT_THAT(check({"medium.q=50", "time.scheme=adi"}), exits(2, "no attenuation"));
  EXPECT_THAT(
      check({"output.gathers=[segy]", "receivers.0={from: [0, 9], to: [9, 9], count: 2, every: 1/3000}"}),
      exits(2, "whole microseconds"));
}

TEST_P(WaveCommand, ALineOfReceiversGivesAGatherAndItsPicture) {
  ASSERT_THAT(run({"receivers.0={from: [0, 120], to: [200, 120], count: 5}", "output.every=0.05"}), exits(0));
  const std::vector<double> pressure = dataset("out/gather_0.h5", "pressure");
  ASSERT_EQ(pressure.size(), 120 * 5);
  EXPECT_EQ(pressure[119 * 5 + 3], result("receiver"));
  EXPECT_NEAR(pressure[119 * 5 + 1], result("receiver"), 1e-12);
  EXPECT_EQ(dataset("out/gather_0.h5", "time").back(), 0.12);
  EXPECT_THAT(dataset("out/gather_0.h5", "x"), testing::ElementsAre(0, 50, 100, 150, 200));
  EXPECT_THAT(scratch.read("out/gather_0.svg"), HasSubstr("base64,iVBORw0KGgo"));
  ASSERT_THAT(run(), exits(0));
  EXPECT_FALSE(fs::exists(scratch.path("out/gather_0.h5")));
}

TEST_P(WaveCommand, AFrameServesAsAnArrayAndIsNeverRemovedByTheRunThatReadsIt) {
  ASSERT_THAT(run({"medium.speed=1500 + x + 2*y"}), exits(0));
  const double from_formula = result("receiver");
  fs::copy(scratch.path("out/fields/frame_000000.h5"), scratch.path("rock.h5"));
  EXPECT_THAT(run({"medium.speed={file: out/fields/frame_000000.h5, dataset: /speed}"}),
              exits(2, "would take it away"));
  ASSERT_THAT(run({"medium.speed={file: rock.h5, dataset: /speed}"}), exits(0));
  EXPECT_NEAR(result("receiver"), from_formula, 1e-12);
}

// Twelve layers in series, of conductivity 1 to 12, between 100 and 0.
TEST_P(WaveCommand, HeatTakesArraysToo) {
  scratch.write("k.bin", "\1\2\3\4\5\6\7\10\11\12\13\14");
  const Arguments layers{"grid.x={from: 0, to: 12, cells: 12}", "results={supplied: {heat_flow: hot}}",
                         "materials.brick.conductivity={file: k.bin, type: uint8, axes: [x]}"};
  ASSERT_THAT(on("run", wall_case, layers), exits(0));
  EXPECT_NEAR(result("supplied"), 100 * 27720.0 / 86021, 1e-5);
  scratch.write("k.bin", std::string("\1\2\0\4\5\6\7\10\11\12\13\14", 12));
  EXPECT_THAT(on("run", wall_case, layers), exits(2, "is 0 at x = 2.5"));
}

TEST_P(WaveCommand, ATabulatedSourceGivesTheReferenceTrace) {
  const fs::path table = reference("wave_point_source_ricker.csv");
  if (!fs::exists(table)) GTEST_SKIP() << "HEPTAD_REFERENCE holds no " << table.filename();
  ASSERT_THAT(run({"grid={x: {from: 0, to: 90, cells: 60}, y: {from: 0, to: 90, cells: 60}}",
                   "sources.0={at: [15, 15], table: {file: '" + table.string() + "'}}",
                   "boundaries.top={side: y_max, absorbing: true}", "results.receiver.at=[75, 75]",
                   "time={end: 0.1, step: 5e-5}"}),
              exits(0));
  const std::vector<double> found =
      input::read_samples(scratch.path("out/history.csv"), {2}, {}).front().values;
  const std::vector<double> exact = input::read_samples(table, {3}, {}).front().values;
  for (std::size_t n = 1; n <= 1000; ++n)
    ASSERT_NEAR(found[2 * n - 1], exact[n], 0.01 * std::ranges::max(exact)) << n;
}

TEST_P(WaveCommand, TheManualsMarmousiCaseReadsThePublishedValues) {
  const fs::path model = reference("marmousi_vp_1601x401_f32le.bin");
  if (!fs::exists(model)) GTEST_SKIP() << "HEPTAD_REFERENCE holds no " << model.filename();
  const std::string manual = read_text("docs/surveys.md");
  const std::size_t start = manual.find("model: wave", manual.find("## Example"));
  ASSERT_THAT(
      on("run", manual.substr(start, manual.find("```", start) - start).c_str(),
         {"medium.speed.file=" + model.string(), "time.end=0.002", "shots.count=1", "output.formats=[hdf5]"}),
      exits(0));
  const std::vector<double> speed = dataset("out/fields/frame_000000.h5", "speed");
  EXPECT_NEAR(speed[0], 1500, 1e-3);
  EXPECT_NEAR(speed[200 * 1601 + 800], 2760.7126, 1e-3);
  EXPECT_NEAR(speed[400 * 1601 + 1600], 3380, 1e-3);
}

}  // namespace
}  // namespace heptad
