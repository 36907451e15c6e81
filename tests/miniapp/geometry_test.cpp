// Fitted grids, voids, contacts and integrals, against exact and published values.
#include "miniapp/driver/case.hpp"
#include "tests/miniapp/case_test.hpp"

namespace heptad {
namespace {

using Geometry = CaseTest;

// An L-shaped solid with convection in its inner corner. The exact solution is T = 1 + x + 2 y + 3 t.
constexpr const char* ell = R"(model: heat
grid: {fit: {finest: 0.05, coarsest: 0.2}}
materials: {solid: {conductivity: 2, density: 1, specific_heat: 4}}
regions:
  - {material: solid, x: [0, 2], y: [0, 2]}
  - {boundary: notch, x: [1, 2], y: [1, 2]}
boundaries:
  notch: {convection: {h: 4, ambient: 1 + x + 2*y + 3*t + 0.5 + 0.5*(x > y)}}
  rim: {side: [x_min, x_max, y_min, y_max], temperature: 1 + x + 2*y + 3*t}
results:
  points: {probe: temperature, at: [[1, 1.5], [1.5, 1], [1, 1], [0.99, 1.01], [0.3, 0.4]], expect: [5, 4.5, 4, 4.01, 2.1], within: 0.01}
  inward: {heat_flow: notch, expect: 6, within: 1e-6}
  surface: {mean: temperature, boundary: notch, expect: 4.75, within: 1e-6}
  average: {mean: temperature, expect: 3.5, within: 1e-6}
  volume: {integral: 1, expect: 3, within: 1e-12}
  heat: {integral: density*specific_heat*temperature/conductivity, expect: 21, within: 1e-6}
)";

TEST_P(Geometry, ALinearFieldIsExactAroundAVoidWithEverySolver) {
  for (const std::string kind : {"multigrid", "ilu0", "jacobi"})
    EXPECT_THAT(run(ell, {"solver.preconditioner=" + kind, "solver.tolerance=1e-11"}), exits(0)) << kind;
}

TEST_P(Geometry, EverySchemeFollowsChangingBoundaryValuesAroundAVoid) {
  for (const std::string scheme : {"crank_nicolson", "backward_euler", "adi"}) {
    const Arguments moving{"time={end: 0.5, step: 0.005, scheme: " + scheme + "}", "initial=1 + x + 2*y",
                           "regions.0.source=12",
                           "results={average: {mean: temperature, expect: 5, within: 1e-4}, "
                           "balance: {energy: imbalance, expect: 0, within: 1e-6}}"};
    EXPECT_THAT(run(ell, moving), passes_silently()) << scheme;
  }
}

TEST_P(Geometry, PowerIsSpreadOverTheSolidAndItsSurfaceAlone) {
  EXPECT_THAT(run(ell, {"regions.0.power=5", "boundaries.notch={power: 2}", "boundaries.rim.temperature=0",
                        "results={out: {heat_flow: rim, expect: -7, within: 1e-6}}"}),
              passes_silently());
}

TEST_P(Geometry, AVoidReachesAcrossAPeriodicEnd) {
  EXPECT_THAT(run(R"(model: heat
grid: {x: {from: 0, to: 1, cells: 10, periodic: true}}
materials: {solid: {conductivity: 1}}
regions: [{source: 1}, {boundary: gap, x: [0.8, 1]}]
boundaries: {gap: {temperature: 3}}
results:
  ends: {probe: temperature, at: [0, 0.8], expect: 3, within: 1e-12}
  middle: {probe: temperature, at: 0.4, expect: 3.08, within: 1e-8}
)"),
              passes_silently());
}

TEST_P(Geometry, AContactMakesTheTemperatureJump) {
  const char* bars = R"(model: heat
grid: {x: {from: 0, to: 0.1, cells: 10}}
materials: {left: {conductivity: 340}, right: {conductivity: 340}}
regions: [{material: left}, {material: right, x: [0.05, 0.1]}]
contacts: [{between: [right, left], resistance: 2e-4}]
boundaries: {hot: {side: x_min, temperature: 1200}, cold: {side: x_max, temperature: 350}}
results:
  flux: {heat_flow: hot, expect: 1.720238e6, within: 1}
  sides: {probe: temperature, at: [0.05 - 1e-10, 0.05 + 1e-10], expect: [775 + 344.048/2, 775 - 344.048/2], within: 1e-3}
)";
  EXPECT_THAT(run(bars), passes_silently());
  EXPECT_THAT(run(bars, {"contacts.0.resistance=4e-3*x"}), passes_silently());
  EXPECT_THAT(run(bars, {"contacts.0.resistance=x - 1"}), exits(2, "0 or above"));
  EXPECT_THAT(run(bars, {"contacts.0.between=[left, left]"}), exits(2, "one material twice"));
  EXPECT_THAT(run(bars, {"regions.1.material=left"}), exits(1, "share no face"));
  EXPECT_THAT(run(bars, {"contacts=[]", "face_mean=arithmetic", "materials.left.conductivity=1",
                         "materials.right.conductivity=100",
                         "results={flux: {heat_flow: hot, expect: 8500*2.190676, within: 0.01}}"}),
              passes_silently());
}

TEST_P(Geometry, APartThatVoidsIsolateNeedsItsOwnBalance) {
  const char* halves = R"(model: heat
grid: {x: {from: 0, to: 1, cells: 10}, y: {from: 0, to: 1, cells: 10}}
materials: {solid: {conductivity: 1}}
regions: [{boundary: gap, x: [0.4, 0.6]}, {source: 1}]
boundaries: {gap: {flux: 0}, held: {side: x_min, temperature: 5}}
)";
  EXPECT_THAT(run(halves), testing::AllOf(exits(2, "x = 0.65"), exits(2, "imbalance of 0.4")));
  EXPECT_THAT(run(halves, {"regions.1.x=[0, 0.4]"}), exits(0, "arbitrary"));
  EXPECT_THAT(run(halves, {"regions.1.x=[0.4, 0.6]"}), exits(2, "would be lost"));
  EXPECT_THAT(run(halves, {"boundaries.gap={temperature: 0}"}), passes_silently());
}

TEST_P(Geometry, FlowsBalanceBesideAGoodConductorOnAHeldWall) {
  EXPECT_THAT(run(R"(model: heat
grid: {x: {from: 0, to: 1, cells: 32}, y: {from: 0, to: 1, cells: 32}}
materials: {solid: {conductivity: 1 + 1e7*(y < 0.2 and x < 0.5)}}
regions: [{source: 1}]
boundaries: {base: {side: y_min, temperature: 1 + x}}
results: {lost: {heat_flow: base, expect: -1, within: 1e-5}}
)"),
              exits(0));
}

TEST_P(Geometry, AutoFallsBackWhereTheSystemIsNearlySingular) {
  EXPECT_THAT(run(R"(model: heat
grid: {x: {from: 0, to: 1, cells: 5}, y: {from: 0, to: 1, cells: 17, stretch: {toward: 0, ratio: 1000}}, z: {from: 0, to: 1, cells: 2}}
materials: {solid: {conductivity: 1 + 1e7*(sin(9*x)*sin(11*y + 1)*cos(7*z) > 0.2)}}
regions: [{source: cos(2*pi*x)}]
boundaries: {air: {side: x_max, convection: {h: 1e-4, ambient: y}}}
results: {surface: {mean: temperature, boundary: air, expect: 0.5, within: 0.01}}
)"),
              exits(0));
}

TEST_P(Geometry, MistakesAreNamed) {
  for (const auto& [setting, message] : std::vector<std::pair<std::string, std::string>>{
           {"results.points.at.4=[1.5, 1.5]", "point 5 lies within"},
           {"regions.1.boundary=notsh", "'notch'"},
           {"regions.1.source=1", "not solved for"},
           {"regions.1={material: solid}", "boundaries.notch.side: the key is missing"},
           {"regions.2={boundary: notch}", "nothing is left"},
           {"regions.2={material: solid}", "touch no solid cell"},
           {"grid.fit.coarsest=0.01", "at least 'finest'"},
           {"grid.fit={finest: 1e-12}", "more than the 16777216 cells"},
           {"grid.fit={finest: 1e-6}", "too large"},
           {"regions=[]", "nothing to fit"},
           {"results.volume.integral=temprature", "'temperature'"},
           {"materials.solid={conductivity: 1}", "uses density"},
           {"solver.method=direct", "not separable"}}) {
    EXPECT_THAT(heptad({"check", scratch.write("case.yaml", ell), "--set", setting}), exits(2, message));
  }
}

TEST_P(Geometry, TheSummarySaysWhichSolverWasChosenAndWhy) {
  EXPECT_THAT(run(ell).out, testing::HasSubstr("pcg with multigrid, since "));
  EXPECT_EQ(summary()["solver"]["preconditioner"], "multigrid");
  ASSERT_THAT(run(wall_case), passes_silently());
  EXPECT_EQ(summary()["solver"]["method"], "direct");
  EXPECT_EQ(summary()["solver"]["reason"], "the problem is separable");
}

TEST_P(Geometry, TeaLeafMatchesItsPublishedSums) {
  EXPECT_THAT(run_file("cases/heat/tealeaf_10.yaml"), passes_silently());
  EXPECT_THAT(run_file("cases/heat/tealeaf_250.yaml"), passes_silently());
  // TeaLeaf gives a rectangle every cell that it overlaps, so on this grid its ranges are rounded outward.
  const std::string rounded = R"(regions=[{material: dense, initial: 0.01},
      {material: light, initial: 2.5, x: [0, 70/64], y: [60/64, 130/64]},
      {material: light, initial: 0.01, x: [60/64, 390/64], y: [60/64, 130/64]},
      {material: light, initial: 0.01, x: [5, 390/64], y: [60/64, 520/64]},
      {material: light, initial: 0.01, x: [5, 10], y: [440/64, 520/64]}])";
  EXPECT_THAT(
      run_file("cases/heat/tealeaf_10.yaml",
               {rounded, "parameters.n=64", "parameters.published=108.4697720003111", "time.end=0.004"}),
      passes_silently());
}

INSTANTIATE_TEST_SUITE_P(On, Geometry, each_backend(), backend_label);

TEST(FittedGrid, HasAFaceOnEveryEdgeAndKeepsItsGrading) {
  const Case read =
      parse_case(ell, "ell.yaml", {"regions.1.x=[0.1 + 0.2, 2]", "boundaries.rim.x=[0.3, 0.31]"});
  const Axis& axis = read.grid().axes[0];
  EXPECT_FALSE(read.grid().axes[2].given);
  for (const double edge : {0.0, 0.3, 0.31, 2.0}) {
    EXPECT_THAT(axis.faces, testing::Contains(testing::DoubleNear(edge, 1e-15)));
    EXPECT_LE(axis.width(axis.cell_at(edge + 1e-6)), 0.05);
  }
  for (int n = 1; n < axis.cells(); ++n) {
    EXPECT_LE(axis.width(n), 0.2);
    EXPECT_GT(axis.width(n), 0.009);
    const bool is_within_a_span = axis.faces[n] > 0.32;
    EXPECT_TRUE(!is_within_a_span ||
                std::fabs(std::log(axis.width(n) / axis.width(n - 1))) < std::log(1.3001));
  }
}

}  // namespace
}  // namespace heptad
