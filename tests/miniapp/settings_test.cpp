// No setting of a case is silently overridden, and the order of no map matters.
#include <random>

#include "miniapp/driver/case.hpp"
#include "miniapp/input/yaml.hpp"
#include "tests/miniapp/case_test.hpp"

namespace heptad {
namespace {

using testing::AllOf;

// All that enters through x_min leaves through the sink.
constexpr const char* plate = R"(model: heat
grid: {x: {from: 0, to: 1, cells: 4}, y: {from: 0, to: 1, cells: 10}}
materials: {stone: {conductivity: 1, density: 1, specific_heat: 1}}
results: {out: {heat_flow: sink}}
)";

constexpr const char* sink = "sink: {side: x_max, temperature: 0}";

constexpr const char* tank = R"(model: flow
grid: {x: {from: 0, to: 1, cells: 8}, y: {from: 0, to: 1, cells: 8}}
fluid: {viscosity: 1}
time: {end: 0.01}
)";

constexpr const char* pipe = R"(model: wave
grid: {x: {from: 0, to: 1, cells: 40}}
medium: {speed: 1}
initial: {pressure: 1}
time: {end: 0.3}
results: {ends: {probe: pressure, at: [0, 1]}}
)";

// The tree as JSON, whose objects have their keys sorted, as PyYAML writes them.
nlohmann::json sorted_json(const input::Node& node) {
  if (node.shape == input::Shape::scalar) return node.text;
  nlohmann::json json = node.shape == input::Shape::map ? nlohmann::json::object() : nlohmann::json::array();
  for (const input::Node& item : node.items)
    (json.is_object() ? json[item.name] : json.emplace_back()) = sorted_json(item);
  return json;
}

class Settings : public CaseTest {
 protected:
  static std::string boundaries(const Arguments& entries) {
    std::string text;
    for (const std::string& entry : entries) text += (text.empty() ? "" : ", ") + entry;
    return "boundaries={" + text + '}';
  }
};
INSTANTIATE_TEST_SUITE_P(On, Settings, each_backend(), backend_label);

TEST_P(Settings, NestedBoundariesKeepTheirFacesInAnyOrder) {
  Arguments entries{sink, "a: {side: x_min, flux: 1}", "b: {side: x_min, y: [0.2, 0.8], flux: 10}",
                    "c: {side: x_min, y: [0.2, 0.4], flux: 100}",
                    "d: {side: x_min, y: [0.4, 0.5], flux: 1000}"};
  std::mt19937 random(3);
  for (int trial = 0; trial < 8; ++trial) {
    std::ranges::shuffle(entries, random);
    ASSERT_THAT(run(plate, {boundaries(entries)}), passes_silently());
    EXPECT_NEAR(result("out"), -(0.4 * 1 + 0.3 * 10 + 0.2 * 100 + 0.1 * 1000), 1e-6);
  }
}

TEST_P(Settings, BoundariesThatTouchWithinAFaceShareItInEitherOrder) {
  Arguments entries{sink, "a: {side: x_min, y: [0, 0.25], flux: 1}",
                    "b: {side: x_min, y: [0.25, 1], flux: 10}"};
  for (int turn = 0; turn < 2; ++turn, std::ranges::reverse(entries)) {
    ASSERT_THAT(run(plate, {boundaries(entries)}), passes_silently());
    EXPECT_NEAR(result("out"), -(0.25 * 1 + 0.75 * 10), 1e-6);
  }
}

TEST_P(Settings, OverlappingBoundariesAreRefusedInEveryModel) {
  const auto names_both = [](const char* fault) {
    return AllOf(exits(2, "boundaries.a"), exits(2, "boundaries.b"), exits(2, fault));
  };
  EXPECT_THAT(
      run(plate, {boundaries({sink, "a: {side: x_min, flux: 1}", "b: {side: x_min, y: [0, 1], flux: 2}"})}),
      names_both("the same faces"));
  EXPECT_THAT(
      run(plate,
          {boundaries({sink, "a: {side: [x_min, y_min], flux: 1}", "b: {side: [x_min, y_max], flux: 2}"})}),
      names_both("overlaps part"));
  EXPECT_THAT(
      run(tank, {boundaries({"a: {side: y_max, x: [0, 0.6]}", "b: {side: y_max, x: [0.4, 1], slip: true}"})}),
      names_both("overlaps part"));
  EXPECT_THAT(run(pipe, {boundaries({"a: {side: x_min, pressure: 0}", "b: {side: x_min, absorbing: true}"})}),
              names_both("the same faces"));
}

TEST_P(Settings, AnInnerBoundaryOfAFlowOrAWaveMayComeFirst) {
  ASSERT_THAT(run(tank, {boundaries({"in: {side: x_min, y: [0.25, 0.5], velocity: [2, 0]}",
                                     "out: {side: x_max, outflow: true}",
                                     "walls: {side: [x_min, x_max, y_min, y_max]}"}),
                         "results={q: {flow_rate: in}}"}),
              exits(0));
  EXPECT_NEAR(result("q"), 0.5, 1e-12);
  ASSERT_THAT(run(pipe, {boundaries({"open: {side: x_min, pressure: 0}",
                                     "shut: {side: [x_min, x_max], absorbing: false}"})}),
              exits(0));
  EXPECT_NEAR(summary()["results"]["ends"][0], 0, 1e-9);
  EXPECT_NEAR(summary()["results"]["ends"][1], 1, 1e-3);
}

TEST_P(Settings, ARegionWithNoEffectIsRefusedInEveryModel) {
  const auto names = [](const char* region) {
    return exits(2, std::string(region) + ": the region has no effect");
  };
  const auto heat = [&](const std::string& regions) {
    return run(plate, {boundaries({sink}), "regions=" + regions});
  };
  EXPECT_THAT(heat("[{x: [0, 0.5], source: 1}, {source: 2}]"), names("regions[0]"));
  EXPECT_THAT(heat("[{source: 1}, {y: [0.4, 0.6], initial: 5}, {where: y < 0.5, initial: 1}, {where: y > "
                   "0.5, initial: 2}]"),
              names("regions[1]"));
  EXPECT_THAT(run(pipe, {"regions=[{x: [0.2, 0.4], speed: 2}, {x: [0, 0.5], speed: 3, density: 2}]"}),
              names("regions[0]"));
  EXPECT_THAT(run(tank, {"regions=[{boundary: a, x: [0.3, 0.5], y: [0, 0.3]}, {boundary: b, y: [0, 0.5]}]"}),
              names("regions[0]"));

  // An earlier region is accepted if one of its settings survives, or is overwritten with the same value.
  EXPECT_THAT(heat("[{x: [0, 0.5], source: 1, initial: 3}, {source: 2}]"), exits(0));
  ASSERT_THAT(heat("[{x: [0, 0.5], source: 2}, {source: 2}]"), exits(0));
  EXPECT_NEAR(result("out"), -2, 1e-6);
}

TEST_P(Settings, SpeciesDoNotOverrideEachOther) {
  const char* const two = R"(model: diffusion
grid: {x: {from: 0, to: 1, cells: 10}}
species: {a: {diffusivity: 1}, b: {diffusivity: 1}}
regions: [{species: a, x: [0, 0.5], source: 2}, {species: b, source: 3}]
boundaries: {of_a: {side: x_min, species: a, concentration: 0}, of_b: {side: x_min, species: b, concentration: 0}}
results: {a: {flow: of_a, expect: -1, within: 1e-6}, b: {flow: of_b, expect: -3, within: 1e-6}}
)";
  EXPECT_THAT(run(two), passes_silently());
  EXPECT_THAT(run(two, {"regions.1.species=a"}), exits(2, "regions[0]: the region has no effect"));
}

TEST_P(Settings, ANameThatSetAddsMustBeUsed) {
  const std::string heated = boundaries({sink, "a: {side: x_min, flux: q}"});
  ASSERT_THAT(run(plate, {heated, "parameters.q=7"}), passes_silently());
  EXPECT_NEAR(result("out"), -7, 1e-6);
  EXPECT_THAT(run(plate, {heated, "parameters={q: 7, stone: 1}"}),
              exits(2, "parameters.stone: the case neither"));
  EXPECT_THAT(
      run(plate, {boundaries({sink}), "regions=[{material: stone}]", "materials.stoen.conductivity=2"}),
      exits(2, "did you mean 'stone'"));
}

TEST_P(Settings, ParametersMayStandInAnyOrderButNotInACircle) {
  const std::string heated = boundaries({sink, "a: {side: x_min, flux: a}"});
  ASSERT_THAT(run(std::string(plate) + "parameters: {a: 2*b + e, b: 'min(c, 1e1)', c: 3, e: c - 2, min: 1}",
                  {heated}),
              passes_silently());
  EXPECT_NEAR(result("out"), -7, 1e-6);
  EXPECT_THAT(run(std::string(plate) + "parameters: {a: b, b: c, c: 2*b}", {heated}),
              exits(2, "parameters.b: the parameter is defined by itself, through 'c'"));
}

TEST_P(Settings, AFlowStartsAtZeroOnlyBetweenItsWalls) {
  const auto between = [&](const std::string& cold, const std::string& hot) {
    return run(tank, {"fluid.diffusivity=1", boundaries({"a: {side: x_min, temperature: " + cold + "}",
                                                         "b: {side: x_max, temperature: " + hot + "}"})});
  };
  EXPECT_THAT(between("-0.5", "0.5"), exits(0, "starts at 0"));
  EXPECT_THAT(between("20", "80 + y"), exits(2, "initial.temperature"));
  EXPECT_THAT(between("-20", "-5"), exits(2, "initial.temperature"));
}

// Sampled at cell centres, the layers have the resistances 0.4 / k and 0.6.
TEST_P(Settings, TheFlowThroughAVeryGoodConductorIsResolved) {
  const char* const wall = R"yaml(model: heat
parameters: {k: 1}
grid: {x: {from: 0, to: 1, cells: 50}, y: {from: 0, to: 1, cells: 6}}
materials: {layers: {conductivity: "if(abs(x - 0.5) > 0.3, k, 1)", density: 1, specific_heat: 1}}
boundaries: {hot: {side: x_min, temperature: 301}, cold: {side: x_max, temperature: 300}}
results:
  in: {heat_flow: hot, expect: 1/(0.6 + 0.4/k), within: 1e-4}
  out: {heat_flow: cold, expect: -1/(0.6 + 0.4/k), within: 1e-4}
)yaml";
  for (const std::string k : {"1e6", "1e9", "1e12", "1e15"}) {
    for (const std::string solver : {"{}", "{preconditioner: ilu0}"}) {
      EXPECT_THAT(run(wall, {"parameters.k=" + k, "solver=" + solver}), exits(0)) << k << solver;
      EXPECT_NEAR(summary()["energy"]["imbalance"], 0, 1e-4) << k << solver;
    }
    for (const std::string scheme : {"crank_nicolson", "backward_euler"})
      EXPECT_THAT(run(wall, {"parameters.k=" + k, "initial=300",
                             "time={end: 1, step: 0.01, scheme: " + scheme + "}"}),
                  exits(0))
          << k << scheme;
  }
  EXPECT_THAT(run(wall, {"parameters.k=1e12", "initial=300", "time={end: 1, step: 0.01, scheme: adi}"}),
              exits(2, "lose the wall's flow"));
}

TEST_P(Settings, WhatLiesOnAFreeSideOrBeforeTheStartIsSaid) {
  const std::string open = boundaries({"open: {side: x_min, pressure: 0}"});
  EXPECT_THAT(run(pipe, {open, "sources=[{at: 0, formula: t}, {at: 0.5, formula: t}]"}),
              exits(0, "radiates nothing"));
  EXPECT_THAT(run(pipe, {open, "receivers=[{from: 0, to: 0, count: 2}]"}), exits(0, "records nothing"));
  EXPECT_THAT(run(pipe, {"sources=[{at: 0.5, ricker: {frequency: 4, delay: 0}}]"}),
              exits(2, "50 % of the wavelet's energy"));
  EXPECT_THAT(run(pipe, {"sources=[{at: 0.5, ricker: {frequency: 4, delay: 0.25}}]"}), exits(0));
}

// The mean pressure in a closed pipe of unit length is the second integral of its sources.
TEST_P(Settings, SourcesShareTheColumnsOfOneTable) {
  scratch.write("q.csv", "t,a,b\n0,1,10\n1,1,10\n");
  ASSERT_THAT(
      run(pipe, {"sources=[{at: 0.3, table: {file: q.csv, column: 3}}, {at: 0.5, table: {file: q.csv}},"
                 " {at: 0.7, table: {file: q.csv, column: 3, delay: 0.1}}]",
                 "time.step=1e-3", "results={level: {mean: pressure}}"}),
      exits(0));
  EXPECT_NEAR(result("level"), 1 + 11 * 0.3 * 0.3 / 2 + 10 * 0.2 * 0.2 / 2, 1e-4);
}

// A transient case takes its first few steps, after which it need not meet what it expects.
TEST_P(Settings, EveryShippedCaseGivesTheSameResultsWithItsKeysSorted) {
  int cases = 0;
  std::filesystem::create_directory(scratch.path("heat"));
  for (const std::string data : {"weather.csv", "pin_sink.stl"})
    std::filesystem::copy("cases/heat/" + data, scratch.path("heat/" + data));
  for (const auto& entry : std::filesystem::recursive_directory_iterator("cases")) {
    if (entry.path().extension() != ".yaml") continue;
    SCOPED_TRACE(entry.path());
    const Case shipped = read_case(entry);
    const std::string sorted =
        scratch.write("heat/sorted.yaml", sorted_json(input::read_document(read_text(entry), "")).dump(1));
    if (shipped.grid().cells() > 100'000 || shipped.problem->convergence().takes_own_steps) {
      EXPECT_EQ(read_case(sorted).grid().cells(), shipped.grid().cells());
      continue;
    }
    ++cases;
    Arguments shortened;
    if (shipped.time &&
        std::ranges::count(shipped.results, 0.0, &ResultRequest::from) == std::ssize(shipped.results))
      shortened = {"time.end=" + nlohmann::json(1e-4 * shipped.time->end).dump()};
    const std::string name = entry.path().stem();
    if (name == "dfg_cylinder" || name == "conducting_cavity" || name == "sphere")
      shortened = {"time={end: 1e-4}"};
    if (name == "channel") shortened = {"time={end: 0.1}", "results={drive: {mean: driving_force}}"};
    if (name == "heated_block") shortened = {"time={end: 0.01}", "results={drag: {force: block}}"};
    ASSERT_LE(run_file(entry.path(), shortened).status, 1);
    const nlohmann::json expected = summary()["results"].flatten();
    ASSERT_LE(run_file(sorted, shortened).status, 1);
    const nlohmann::json found = summary()["results"].flatten();
    for (const auto& [name, value] : expected.items()) {
      const double number = value.is_null() ? 0 : value.get<double>();
      EXPECT_NEAR(found[name].is_null() ? 0 : found[name].get<double>(), number,
                  1e-9 * (1 + std::fabs(number)))
          << name;
    }
  }
  EXPECT_GT(cases, 15);
}

}  // namespace
}  // namespace heptad
