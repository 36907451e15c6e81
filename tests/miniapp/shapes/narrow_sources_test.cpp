// The temperature at a narrow source is within 10 % of its exact rise, or the run fails.
#include <fmt/format.h>

#include <random>
#include <regex>

#include "tests/miniapp/shapes/shape_test.hpp"

namespace heptad {
namespace {

class NarrowSources : public ShapeTest {
 protected:
  // Returns whether the run was refused.
  bool expect_right_or_refused(const std::string& text, const Arguments& settings) const {
    const Reply reply = run(text, settings);
    EXPECT_THAT(reply, testing::AnyOf(passes_silently(), is_refused())) << testing::PrintToString(settings);
    return testing::Value(reply, is_refused());
  }

  static testing::Matcher<Reply> is_refused() { return exits(3, "is too narrow for the cells"); }
};
INSTANTIATE_TEST_SUITE_P(On, NarrowSources, each_backend(), backend_label);

// The wire is d cells across on the grid of 32 cells.
constexpr const char* wire_case = R"(model: heat
parameters: {n: 32, d: 0.2, k: 1000, a: 0.013, b: d/16, rise: log(1.8/b)/(2*pi) + 1/(4*pi*k)}
grid: {x: {from: -2 - a, to: 2 - a, cells: n}, y: {from: -1.979, to: 2.021, cells: n}}
materials: {foam: {conductivity: 1, density: 1, specific_heat: 1}, wire: {conductivity: k, density: 1, specific_heat: 1}}
regions:
  - {material: foam}
  - {material: wire, where: x^2 + y^2 < b^2, power: 1}
  - {boundary: rim, where: x^2 + y^2 > 1.8^2}
boundaries: {rim: {temperature: 0}}
results: {hottest: {maximum: temperature, expect: rise, within: 0.1*rise}}
)";

TEST_P(NarrowSources, AWireOfAnySizeIsRightOrRefused) {
  std::mt19937 random(30);
  for (int n = 0; n < 24; ++n) {
    const double cells = 0.1 * std::pow(40, n / 23.0);
    const bool is_refused = expect_right_or_refused(
        wire_case,
        {fmt::format("parameters.d={}", cells), n % 2 == 0 ? "parameters.k=1" : "parameters.k=1000",
         fmt::format("parameters.a={}", std::uniform_real_distribution(0.0, 0.125)(random))});
    if (cells < 1 || cells > 1.6) {
      EXPECT_EQ(is_refused, cells < 1) << cells;
    }
  }
}

TEST_P(NarrowSources, TheCellsThatTheMessageAsksForSuffice) {
  const auto [status, out, err] = run(wire_case, {"parameters.d=0.4"});
  std::smatch factor;
  ASSERT_TRUE(std::regex_search(err, factor, std::regex(R"(regions\[1\]: .* needs (\d+) times)"))) << err;
  EXPECT_LE(std::stoi(factor[1]), 8);
  EXPECT_THAT(run(wire_case, {"parameters.d=0.4", "parameters.n=32*" + factor.str(1)}), passes_silently());
}

TEST_P(NarrowSources, OnlyResultsThatReadTheSourceAreRefused) {
  for (const char* spoilt : {"mean: temperature, material: wire", "maximum: temperature, material: foam",
                             "integral: temperature, material: wire", "probe: temperature, at: [0, 0]"})
    EXPECT_THAT(run(wire_case, {fmt::format("results={{a: {{{}}}}}", spoilt)}), is_refused()) << spoilt;
  EXPECT_THAT(run(wire_case, {R"(results={
  lost: {heat_flow: rim, expect: -1, within: 1e-6},
  far: {probe: temperature, at: [0.6, 0.8], expect: log(1.8)/(2*pi), within: 0.002},
  foam: {mean: temperature, material: foam, expect: 1/(4*pi), within: 0.001},
  coldest: {minimum: temperature, expect: 0, within: 1e-9}})"}),
              passes_silently());
  EXPECT_THAT(run(wire_case, {"results={}"}), exits(0, "is too narrow for the cells"));
}

TEST_P(NarrowSources, AWireThatMattersLittleBesideAFilmPasses) {
  EXPECT_THAT(run(wire_case, {"boundaries.rim={convection: {h: 0.005, ambient: 0}}",
                              "parameters.rise=1/(2*pi*1.8*0.005) + log(1.8/b)/(2*pi)"}),
              passes_silently());
}

TEST_P(NarrowSources, AWeakWireInAStrongTransientPasses) {
  EXPECT_THAT(run(wire_case, {"regions[1].power=0.001", "boundaries.rim.temperature=1", "initial=0",
                              "time={end: 0.3}", "results={centre: {probe: temperature, at: [0, 0]}}"}),
              passes_silently());
}

// The heat goes straight down the tie, which is a fifth of a cell wide.
TEST_P(NarrowSources, APatchOnTheEndOfAThinConductorPasses) {
  EXPECT_THAT(run(R"(model: heat
grid: {x: {from: 0, to: 1, cells: 20}, y: {from: 0, to: 1, cells: 20}}
materials: {foam: {conductivity: 0.001}, steel: {conductivity: 50}}
regions: [{material: foam}, {material: steel, x: [0.51, 0.52]}]
boundaries: {cold: {side: y_min, temperature: 0}, end: {side: y_max, x: [0.51, 0.52], temperature: 1}}
results: {q: {heat_flow: end, expect: 0.5, within: 0.002}}
)"),
              passes_silently());
}

TEST_P(NarrowSources, WiresThatAreSquareSlantedOrOnAnAxisAreRefusedToo) {
  const char* const square =
      "regions=[{material: foam}, {material: wire, x: [-b, b], y: [-b, b], power: 1}, "
      "{boundary: rim, where: x^2 + y^2 > 1.8^2}]";
  EXPECT_THAT(run(wire_case, {square}), is_refused());
  const std::string rod = R"(model: heat
grid: {r: {from: 0, to: 1, cells: 20}, z: {from: 0, to: 1, cells: 10}}
materials: {foam: {conductivity: 1}}
regions: [{r: [0, 0.005], power: 1}]
boundaries: {rim: {side: r_max, temperature: 0}}
results: {hottest: {maximum: temperature, expect: (log(200) + 0.5)/(2*pi), within: 0.03}}
)";
  EXPECT_THAT(run(rod), is_refused());
  EXPECT_THAT(run(rod, {"grid.z.cells=1"}), is_refused());
  EXPECT_THAT(run(rod, {"grid.r.cells=400"}), passes_silently());
  EXPECT_THAT(run(R"(model: heat
grid: {x: {from: -1, to: 1, cells: 16}, y: {from: -1, to: 1, cells: 16}, z: {from: -1, to: 1, cells: 16}}
materials: {foam: {conductivity: 1}}
regions: [{where: (x - 0.7*z)^2 + (y - 0.4*z)^2 < 0.045^2, power: 1}]
boundaries: {rim: {side: [x_min, x_max, y_min, y_max], temperature: 0}}
results: {hottest: {maximum: temperature}}
)"),
              is_refused());
}

TEST_P(NarrowSources, ASourceThatDependsOnTheTemperatureOrReleasesASpeciesIsRefusedToo) {
  EXPECT_THAT(run(wire_case, {"regions=[{material: foam}, {material: wire, where: x^2 + y^2 < b^2, source: "
                              "exp(0.1*temperature)/(pi*b^2)}, {boundary: rim, where: x^2 + y^2 > 1.8^2}]"}),
              is_refused());
  const std::string leak = R"(model: diffusion
grid: {x: {from: -1, to: 1, cells: 21}, y: {from: -1, to: 1, cells: 21}}
species: {salt: {diffusivity: 1, decay: 1}, sugar: {diffusivity: 1, decay: 1}}
regions: [{species: sugar, source: 1}, {species: salt, source: 1e4*exp(-(x^2 + y^2)/1e-4)}]
results: {most: {maximum: salt}}
)";
  EXPECT_THAT(run(leak), is_refused());
  EXPECT_THAT(run(leak, {"results={most: {maximum: sugar, expect: 1, within: 1e-6}}"}), exits(0));
}

// A heated ring of radius 1, and a bare wire in air, spread no heat from a line.
TEST_P(NarrowSources, AThinHeatedSheetOrABareWireIsNotNarrow) {
  for (const char* k : {"parameters.k=1", "parameters.k=1000"}) {
    EXPECT_THAT(run(wire_case, {"regions=[{material: foam}, {material: wire, where: 0.99^2 < x^2 + y^2 < "
                                "1.01^2, power: 1}, {boundary: rim, where: x^2 + y^2 > 1.8^2}]",
                                k, "parameters.rise=log(1.8)/(2*pi)"}),
                passes_silently())
        << k;
  }
  EXPECT_THAT(run(R"(model: heat
grid: {x: {from: -1, to: 1, cells: 9}, y: {from: -1, to: 1, cells: 9}, z: {from: 0, to: 1, cells: 4}}
materials: {copper: {conductivity: 400}}
regions: [{power: 1}, {boundary: air, where: x^2 + y^2 > 0.1^2}]
boundaries: {air: {convection: {h: 10, ambient: 0}}}
results: {hottest: {maximum: temperature, expect: 1/(2*pi), within: 0.002}}
)"),
              passes_silently());
}

// The block is a half space to within 2 % of these answers, which are those of Carslaw and Jaeger: the centre
// of a Gaussian spot and of an evenly heated disc, and the constriction of a held disc.
TEST_P(NarrowSources, ASpotOrAPatchIsRightOrRefused) {
  const std::string block = R"(model: heat
parameters: {n: 40, a: 0.02}
grid:
  r: {from: 0, to: 1, cells: n}
  z: {from: 0, to: 1, cells: n}
materials: {steel: {conductivity: 1}}
boundaries: {far: {side: [r_max, z_max], temperature: 0}}
)";
  const std::array<Arguments, 3> kinds{{
      {"boundaries.spot={side: z_min, flux: 2/(pi*a^2)*exp(-2*r^2/a^2)}",
       "results={a: {maximum: temperature, expect: 1/(sqrt(2*pi)*a), within: 0.1/(sqrt(2*pi)*a)}}"},
      {"boundaries.spot={side: z_min, r: [0, a], power: 1}",
       "results={a: {maximum: temperature, boundary: spot, expect: 1/(pi*a), within: 0.1/(pi*a)}}"},
      {"boundaries.spot={side: z_min, r: [0, a], temperature: 1}",
       "results={a: {heat_flow: spot, expect: 4*a, within: 0.4*a}}"},
  }};
  for (Arguments settings : kinds) {
    settings.emplace_back("parameters.n=20");
    EXPECT_THAT(run(block, settings), is_refused()) << settings[0];
    settings.back() = "parameters.n=200";
    EXPECT_THAT(run(block, settings), passes_silently()) << settings[0];
  }
}

TEST_P(NarrowSources, ASpotThatHasPassedAProbeIsRefused) {
  const std::string track = R"(model: heat
grid: {x: {from: 0, to: 4, cells: 40}, y: {from: 0, to: 1, cells: 10}}
materials: {steel: {conductivity: 1, density: 1, specific_heat: 1}}
boundaries: {laser: {side: y_max, flux: 100*exp(-(x - 2*t)^2/1e-4)}, table: {side: y_min, temperature: 0}}
initial: 0
time: {end: 3, step: 0.01, scheme: adi}
results: {seen: {probe: temperature, at: [1.9, 1], over_time: maximum}}
)";
  EXPECT_THAT(run(track), is_refused());
  EXPECT_THAT(run(track, {"results.seen.at=[1.9, 0.5]"}), passes_silently());
}

TEST_P(NarrowSources, APulseThatHasEndedIsRefusedAfterARestartToo) {
  const Arguments words{"run", scratch.write("case.yaml", R"(model: heat
grid: {x: {from: -1, to: 1, cells: 21}, y: {from: -1, to: 1, cells: 21}}
materials: {foam: {conductivity: 1, density: 1, specific_heat: 1}}
regions: [{where: x^2 + y^2 < 0.01^2, power: 1 < t < 1.1}]
boundaries: {rim: {side: [x_min, x_max], temperature: 0}}
initial: 0
time: {end: 2}
results: {hottest: {maximum: temperature, over_time: maximum}}
)"),
                        "--out", scratch.path("out")};
  EXPECT_THAT(heptad(words), is_refused());
  EXPECT_THAT(heptad(words, {"--restart", "--set", "time.end=3"}), is_refused());
}

constexpr const char* square_case = R"(model: heat
parameters: {b: 0.004, n: 32, m: n}
grid: {x: {from: -1, to: 1, cells: n}, y: {from: -1, to: 1, cells: m}}
materials: {foam: {conductivity: 1, density: 1, specific_heat: 1}}
regions: [{where: (x - 0.031)^2 + (y - 0.02)^2 < b^2, power: 1}]
boundaries: {cold: {side: [x_min, y_min, y_max], temperature: 0}, end: {side: x_max, temperature: 0}}
results: {hottest: {maximum: temperature}}
)";

TEST_P(NarrowSources, OtherSourcesDoNotHideAWire) {
  const std::string wire = "regions=[{where: (x - 0.031)^2 + (y - 0.02)^2 < b^2, power: 1}, ";
  const char* const probe = "results={wire: {probe: temperature, at: [0.031, 0.02]}}";
  EXPECT_THAT(run(square_case, {wire + "{where: (x + 0.6)^2 + y^2 < b^2, power: 1.5}]", probe}),
              is_refused());
  EXPECT_THAT(
      run(square_case, {wire + "{where: (abs(x - 0.031) - 0.125)^2 + (y - 0.02)^2 < b^2, power: 2}]"}),
      is_refused());
  EXPECT_THAT(run(square_case, {wire + "{x: [-1, -0.5], power: 5}]", "regions[0].power=0.7 < t < 0.9",
                                "initial=0", "time={end: 1.2, step: 0.01, scheme: adi}", probe}),
              is_refused());
}

// Wires of radius b at the pitch 1 lie ln(1 / (2 pi b)) / (2 pi) above a sheet of the same power.
TEST_P(NarrowSources, WiresInNeighbouringCellsAreNoSheet) {
  const std::string row = R"(model: heat
parameters: {b: 0.05, d: 4, n: 1, rise: (d^2 - 0.09)/(2*d) + log(1/(2*pi*b))/(2*pi) + 1/(4*pi)}
grid: {x: {from: 0, to: 6, cells: 6*n, periodic: true}, y: {from: -d, to: d, cells: 2*d*n}}
materials: {screed: {conductivity: 1}}
regions: [{where: "(mod(x, 1) - 0.4)^2 + (y - 0.3)^2 < b^2", power: 6}]
boundaries: {cold: {side: [y_min, y_max], temperature: 0}}
results: {hottest: {maximum: temperature, expect: rise, within: 0.03*rise}}
)";
  const auto [status, out, err] = run(row);
  std::smatch factor;
  ASSERT_TRUE(std::regex_search(err, factor, std::regex(R"(regions\[0\]: .* needs (\d+) times)"))) << err;
  EXPECT_EQ(status, 3);
  EXPECT_THAT(run(row, {"parameters.n=" + factor.str(1)}), passes_silently());
  for (const char* regions :
       {"regions=[{source: '((mod(x, 1) - 0.4)^2 + (y - 0.3)^2 < b^2)/(pi*b^2)'}]",
        "regions=[{source: 'exp(-((mod(x, 1) - 0.4)^2 + (y - 0.3)^2)/b^2)/(pi*b^2)'}]",
        "regions=[{source: 1e-3}, {where: '(mod(x, 1) - 0.4)^2 + (y - 0.3)^2 < b^2', power: 6}]"})
    EXPECT_THAT(run(row, {regions}), is_refused()) << regions;
  EXPECT_THAT(run(row, {"parameters.d=40"}), passes_silently());
  for (const char* sheet : {"y: [0.2999, 0.3001]", "where: abs(y - 0.3) < 0.004"}) {
    EXPECT_THAT(run(row, {fmt::format("regions=[{{{}, power: 6}}]", sheet), "parameters.rise=(16 - 0.09)/8",
                          "results.hottest.within=0.12"}),
                passes_silently());
  }
}

// Strips at the pitch 1 that cover the share s add the resistance of a depth of ln(1 / sin(pi s / 2)) / pi.
TEST_P(NarrowSources, PatchesInNeighbouringCellsAreRightOrRefused) {
  const std::string strips = R"(model: heat
parameters: {s: 0.2, n: 1, flow: 6/(8 + log(1/sin(pi*s/2))/pi)}
grid: {x: {from: 0, to: 6, cells: 6*n, periodic: true}, y: {from: 0, to: 8, cells: 8*n}}
materials: {silicon: {conductivity: 1}}
boundaries:
  fingers: {side: y_min, where: "mod(x + 0.13, 1) < s", temperature: 1}
  back: {side: y_max, temperature: 0}
results: {q: {heat_flow: fingers, expect: flow, within: 0.05*flow}}
)";
  for (const char* share : {"parameters.s=0.1", "parameters.s=0.3", "parameters.s=0.5"})
    EXPECT_THAT(run(strips, {share}), is_refused()) << share;
  EXPECT_THAT(run(strips, {"parameters.s=0.9"}), passes_silently());
  EXPECT_THAT(run(strips, {"parameters.n=10"}), passes_silently());
}

TEST_P(NarrowSources, FlatCellsDoNotResolveAWire) {
  EXPECT_THAT(run(square_case, {"parameters.b=0.02", "parameters.n=16", "parameters.m=200"}), is_refused());
}

TEST_P(NarrowSources, AMaximumOrACrossingAwayFromTheWirePasses) {
  EXPECT_THAT(run(square_case, {"boundaries.end.temperature=5",
                                "results.hottest={maximum: temperature, expect: 5, within: 1e-9}"}),
              passes_silently());
  const char* const crossing =
      "results={edge: {crossing: temperature, along: {from: [0.031, 0.02], to: [1, 0.02]}, level: 0.65}}";
  EXPECT_THAT(run(square_case, {crossing}), is_refused());
  EXPECT_THAT(run(square_case, {crossing, "results.edge.level=0.2"}), passes_silently());
}

// A vessel of radius b that is held at 1 supplies 2 pi b K1(b) / K0(b) to an unbounded tissue.
TEST_P(NarrowSources, AVesselWhoseSupplyFollowsItsOwnConcentrationIsRightOrRefused) {
  const std::string vessel = R"(model: diffusion
parameters: {n: 32}
grid: {r: {from: 0, to: 8, cells: n}}
species: {oxygen: {diffusivity: 1, decay: 1}}
regions: [{species: oxygen, r: [0, 0.05], supply: 1e7, saturation: 1}]
results: {held: {integral: oxygen, expect: 2.016, within: 0.04}}
)";
  EXPECT_THAT(run(vessel), is_refused());
  EXPECT_THAT(run(vessel, {"parameters.n=1600"}), passes_silently());
}

TEST_P(NarrowSources, ConvergeMayStartFromAGridThatIsRefused) {
  EXPECT_THAT(heptad({"converge", scratch.write("case.yaml", wire_case), "--set", "parameters.d=1"}),
              exits(0));
}

}  // namespace
}  // namespace heptad
