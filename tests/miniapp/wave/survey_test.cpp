// Surveys, and the files that they read and write. SEG-Y is taken apart here by its published byte positions.
#include <fmt/format.h>

#include <bit>
#include <csignal>
#include <numbers>
#include <thread>

#include "tests/miniapp/ranks/mpirun.hpp"

namespace heptad {
namespace {

constexpr const char* small_survey = R"(model: wave
grid: {x: {from: 0, to: 400, cells: 50}, z: {from: 0, to: 240, cells: 30}}
medium: {speed: 1500 + x/4, density: 1000, q: 80}
regions: [{z: [155, 240], speed: 2200, density: 2000}]
boundaries:
  surface: {side: z_min, pressure: 0}
  far: {side: [x_min, x_max, z_max], absorbing: true}
shots: {from: [60, 8], to: [340, 8], count: 5, ricker: {frequency: 12}}
receivers:
  - {from: [0, 12], to: [400, 12], count: 11, every: 0.004}
  - {from: [20, 4], to: [100, 4], count: 5, relative: true}
time: {end: 0.4}
results: {deep: {probe: pressure, at: [200, 200], over_time: maximum}}
output: {gathers: [hdf5, segy], peak: true, formats: [hdf5]}
)";

// Reads a big-endian integer, whose position counts from 1.
int field_of(std::string_view bytes, std::size_t position, std::size_t size) {
  std::uint32_t value = 0;
  for (const char byte : bytes.substr(position - 1, size))
    value = value << 8U | static_cast<unsigned char>(byte);
  return size == 2 ? static_cast<std::int16_t>(value) : static_cast<std::int32_t>(value);
}

// A model of lines of traces. Each sample is 1500 + 100 line + 10 trace + its number.
std::string segy_model(int lines, int traces, int samples, int format, bool is_little) {
  std::string file(3600, '\0');
  const auto put = [&](std::size_t position, std::size_t size, std::uint32_t value) {
    file.resize(std::max(file.size(), position + size - 1));
    for (std::size_t n = 0; n < size; ++n)
      file[position - 1 + (is_little ? n : size - 1 - n)] = static_cast<char>(value >> 8 * n);
  };
  put(3221, 2, samples);
  put(3225, 2, format);
  for (int n = 0; n < lines * traces; ++n) {
    const std::size_t header = file.size();
    file.resize(header + 240);
    put(header + 189, 4, 7 + n / traces);
    put(header + 193, 4, 20 + n % traces);
    for (int sample = 0; sample < samples; ++sample) {
      const std::uint32_t value = 1500 + 100 * (n / traces) + 10 * (n % traces) + sample;
      const std::uint32_t as_float =
          format == 1 ? 0x43000000 | value << 12U : std::bit_cast<std::uint32_t>(static_cast<float>(value));
      put(file.size() + 1, format == 3 ? 2 : 4, format == 3 ? value : as_float);
    }
  }
  return file;
}

class Surveys : public RanksTest {
 protected:
  const Variant survey{"", small_survey};

  static std::string shot_file(const std::string& folder, int line, int shot, const char* extension = "h5") {
    return fmt::format("{}/gather_{}/shot_{:06}.{}", folder, line, shot, extension);
  }

  void expect_same_survey(const std::string& folder, double share, int shots = 5) const {
    for (int n = 0; n < 2 * shots; ++n)
      expect_close(dataset(shot_file(folder, n % 2, n / 2), "pressure"),
                   dataset(shot_file("whole", n % 2, n / 2), "pressure"), share);
    expect_close(history(folder), history("whole"), share);
    const char* const frame = "/fields/frame_000000.h5";
    expect_close(dataset(folder + frame, "peak_pressure"),
                 dataset(std::string("whole") + frame, "peak_pressure"), share);
  }
};
INSTANTIATE_TEST_SUITE_P(On, Surveys, each_backend(), backend_label);

TEST_P(Surveys, EachShotEqualsARunOfItsOwn) {
  ASSERT_THAT(run(survey, "whole"), exits(0, "left out of 1 gather"));
  EXPECT_EQ(summary("whole")["shots"], 5);
  std::string text = small_survey;
  text.erase(text.find("shots:"), text.find("receivers:") - text.find("shots:"));
  std::vector<double> peak(1500);
  for (int shot = 0; shot < 5; ++shot) {
    const std::string source =
        fmt::format("sources=[{{at: [{}, 8], ricker: {{frequency: 12}}}}]", 60 + 70 * shot);
    ASSERT_THAT(run({"", text.c_str(), {source}}, "one", {"--overwrite"}), exits(0));
    for (const int line : {0, 1})
      EXPECT_EQ(dataset(shot_file("whole", line, shot), "pressure"),
                dataset(fmt::format("one/gather_{}.h5", line), "pressure"));
    EXPECT_EQ(summary("whole")["results"]["deep"][shot], summary("one")["results"]["deep"]);
    std::ranges::transform(peak, dataset("one/fields/frame_000001.h5", "peak_pressure"), peak.begin(),
                           [](double a, double b) { return std::max(a, b); });
  }
  EXPECT_EQ(dataset("whole/fields/frame_000000.h5", "peak_pressure"), peak);
  EXPECT_THAT(dataset(shot_file("whole", 1, 4), "x"), testing::ElementsAre(360, 380, 400));
}

TEST_P(Surveys, SegyHoldsTheSamplesTheirIntervalAndThePositions) {
  ASSERT_THAT(run(survey, "out"), exits(0));
  const std::string file = scratch.read(shot_file("out", 0, 1, "sgy"));
  const std::vector<double> pressure = dataset(shot_file("out", 0, 1), "pressure");
  ASSERT_EQ(file.size(), 3600 + 11 * (240 + 4 * 101));
  EXPECT_THAT((std::array{field_of(file, 3217, 2), field_of(file, 3221, 2), field_of(file, 3225, 2)}),
              testing::ElementsAre(4000, 101, 5));
  const std::string trace = file.substr(3600 + 2 * (240 + 4 * 101));
  EXPECT_THAT((std::array{field_of(trace, 9, 4), field_of(trace, 37, 4), field_of(trace, 117, 2)}),
              testing::ElementsAre(2, -50, 4000));
  const auto scaled = [&](std::size_t position, std::size_t scalar) {
    return -1.0 * field_of(trace, position, 4) / field_of(trace, scalar, 2);
  };
  EXPECT_THAT((std::array{scaled(73, 71), scaled(49, 69), scaled(81, 71), scaled(41, 69)}),
              testing::ElementsAre(130, 8, 80, -12));
  for (std::size_t n = 0; n < 101; ++n)
    EXPECT_EQ(std::bit_cast<float>(field_of(trace, 241 + 4 * n, 4)),
              static_cast<float>(pressure[11 * n + 2]));
}

// The peak of a point source in 3D is 1 / (4 pi r), and its trace is the wavelet.
TEST_P(Surveys, EvenSamplesAndThePeakAreThoseOfTheExactPulse) {
  ASSERT_THAT(heptad({"run", "cases/wave/point_3d.yaml", "--out", scratch.path("out"), "--set",
                      "time.end=0.2", "--set", "output={peak: true, formats: [hdf5]}", "--set",
                      "receivers=[{from: [90, 0, 0], to: [0, 90, 0], count: 2, every: 0.0037}]"}),
              exits(1));
  const std::vector<double> times = dataset("out/gather_0.h5", "time");
  const std::vector<double> pressure = dataset("out/gather_0.h5", "pressure");
  ASSERT_EQ(times.size(), 55);
  for (std::size_t n = 0; n < times.size(); ++n) {
    const double a = std::pow(std::numbers::pi * 20 * (0.0037 * n - 0.135), 2);
    EXPECT_NEAR(pressure[2 * n] * 4 * std::numbers::pi * 90, (1 - 2 * a) * std::exp(-a), 0.003) << n;
  }
  EXPECT_NEAR(dataset("out/fields/frame_000001.h5", "peak_pressure")[(20 * 40 + 20) * 40 + 34] * 4 *
                  std::numbers::pi * std::hypot(87, 3, 3),
              1, 0.01);
}

TEST_P(Surveys, RanksShareTheShots) {
  ASSERT_THAT(run(survey, "whole"), exits(0));
  ASSERT_THAT(run_on(3, survey, "out"), exits(0));
  EXPECT_EQ(summary("out")["ranks"], 3);
  expect_same_survey("out", 0);
}

TEST_P(Surveys, ARestartFiresOnlyTheShotsThatAreLeft) {
  const int shots = GetParam() == Backend::cuda ? 400 : 40;
  const Variant many{"", small_survey, {fmt::format("shots.count={}", shots)}};
  ASSERT_THAT(run(many, "whole"), exits(0));
  Arguments words = command(many, "out", {});
  words.insert(words.end(), {"--backend", std::string(name_of(GetParam()))});
  Process first(words, scratch.path("log"));
  for (int n = 0; n < 20000 && !std::filesystem::exists(scratch.path("out/checkpoint.h5")); ++n)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  first.send(SIGKILL);
  first.wait();
  EXPECT_THAT(run(many, "out", {"--restart", "--set", "time.end=0.5"}), exits(2, "must keep that time.end"));
  ASSERT_THAT(run(many, "out", {"--restart"}),
              testing::FieldsAre(0, testing::HasSubstr("restarted after"), testing::_));
  expect_same_survey("out", 0, shots);
}

TEST_P(Surveys, PointsComeFromFilesAsPeopleSaveThem) {
  const Variant listed{
      "", small_survey, {"shots={file: shots.csv, ricker: {frequency: 12}}", "receivers.0={file: line.txt}"}};
  scratch.write("line.txt", "0 12\n30.5 14\n");
  for (const char* text : {"60,8\n130,9.5\n",
                           "\xEF\xBB\xBF"
                           "Shot;Depth (m);X (m)\r\n1;8;60\r\n2;9,5;130\r\n",
                           "# sx sz\n60\t8\n\n130\t9.5"}) {
    scratch.write("shots.csv", text);
    ASSERT_THAT(run(listed, "out", {"--overwrite"}), exits(0)) << text;
    EXPECT_THAT(dataset(shot_file("out", 0, 1), "source"), testing::ElementsAre(130, 0.5, 9.5));
    EXPECT_THAT(dataset(shot_file("out", 0, 1), "z"), testing::ElementsAre(12, 14));
  }
  for (const auto& [text, cause] : {std::pair{"1,60,8\n2,130,8\n", "found 3 columns"},
                                    {"x,z\n60,8\n500,8\n", "shots.csv:3: the point at x = 500"},
                                    {"x,z\n60,8\n70,deep\n", "shots.csv:3"},
                                    {"x,z\n60,0\n", "radiates nothing"},
                                    {"", "shots.csv"}}) {
    scratch.write("shots.csv", text);
    EXPECT_THAT(run(listed, "out"), exits(2, cause));
  }
}

TEST_P(Surveys, AModelInSegyLiesWithItsFirstSampleAtTheTop) {
  const Variant section{"", R"(model: wave
grid: {x: {from: 0, to: 4, cells: 4}, y: {from: 0, to: 3, cells: 3}}
medium: {speed: {file: vp.sgy}}
time: {end: 1e-4}
)"};
  const auto speeds = [&](const Arguments& more) {
    EXPECT_THAT(run(section, "out", more), exits(0));
    return dataset("out/fields/frame_000000.h5", "speed");
  };
  for (const auto& [format, is_little] : {std::pair{1, false}, {5, false}, {5, true}, {3, false}}) {
    scratch.write("vp.sgy", segy_model(1, 4, 3, format, is_little));
    EXPECT_THAT(speeds({}),
                testing::ElementsAre(1500, 1510, 1520, 1530, 1501, 1511, 1521, 1531, 1502, 1512, 1522, 1532))
        << format;
  }
  EXPECT_EQ(speeds({"--set", "grid.y={from: -3, to: 0, cells: 3}"})[1], 1512);
  EXPECT_EQ(speeds({"--set", "boundaries.top={side: y_max, pressure: 0}"})[1], 1512);
  scratch.write("vp.sgy", segy_model(3, 4, 2, 5, false));
  EXPECT_EQ(speeds({"--set", "grid.z={from: 0, to: 2, cells: 2}"})[(1 * 3 + 2) * 4 + 3], 1731);
  const std::string whole = segy_model(1, 4, 3, 5, false);
  for (const std::size_t size : {std::size_t{100}, std::size_t{3600}, whole.size() - 3}) {
    scratch.write("vp.sgy", whole.substr(0, size));
    EXPECT_THAT(run(section, "out"), exits(2, "short"));
  }
}

}  // namespace
}  // namespace heptad
