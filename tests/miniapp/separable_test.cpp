// The compact scheme, PSCR and the shared solve as cases use them, against exact solutions.
#include <fmt/format.h>

#include <cmath>

#include "tests/miniapp/case_test.hpp"

namespace heptad {
namespace {

class SeparableCases : public CaseTest {
 protected:
  // The case has the parameter n, and the result `square`, which is the mean square error.
  double observed_order(const std::string& text, Arguments settings = {}) {
    std::array<double, 2> squares{};
    settings.emplace_back();
    for (int level = 0; level < 2; ++level) {
      settings.back() = fmt::format("parameters.n={}", 12 << level);
      EXPECT_THAT(run(text, settings), passes_silently());
      squares[level] = result("square");
    }
    return std::log2(squares[0] / squares[1]) / 2;
  }
};
INSTANTIATE_TEST_SUITE_P(On, SeparableCases, each_backend(), backend_label);

TEST_P(SeparableCases, TheCompactSchemeHasThePublishedErrorsWithEverySolver) {
  const std::string file = "cases/heat/compact_square.yaml";
  for (const char* solver : {"solver.method=auto", "solver.method=pscr", "solver.method=pcg",
                             "solver.preconditioner=ilu0", "solver.preconditioner=cholesky"}) {
    EXPECT_THAT(run_file(file, {solver}), passes_silently()) << solver;
    EXPECT_EQ(summary()["solver"]["order"], 4);
  }
  EXPECT_THAT(run_file(file, {"grid.x.cells=64", "grid.y.cells=32", "solver.method=pcg"}), exits(1));
  EXPECT_NEAR(std::sqrt(result("mean_square_error")), 5.3e-7, 0.05e-7);
  EXPECT_LE(summary()["solver"]["iterations"], 20);
}

// The third derivative does not vanish at the insulated side, so its correction counts. A cubic
// extrapolates to that side with the error 0.27 h^4 times the fourth derivative, on top of the field's own.
constexpr const char* mixed_sides = R"(model: heat
parameters: {n: 12}
grid:
  x: {from: 0, to: 1, cells: n}
  y: {from: 0, to: 1, cells: 2*n, periodic: true}
  z: {from: 0, to: 0.5, cells: n}
materials: {crystal: {conductivity: [2, 0.5, 3]}}
regions:
  - source: -(2*exp(x) + (3 - 2*pi^2)*(exp(x) - x))*sin(2*pi*y)*exp(z)
boundaries:
  held: {side: [x_max, z_min, z_max], temperature: (exp(x) - x)*sin(2*pi*y)*exp(z)}
solver: {order: 4, tolerance: 1e-12}
results:
  square: {integral: (temperature - (exp(x) - x)*sin(2*pi*y)*exp(z))^2}
  seam: {probe: temperature, at: [0.5, 0.02, 0.25], expect: (exp(0.5) - 0.5)*sin(0.04*pi)*exp(0.25), within: 1/n^4}
  wall: {probe: temperature, at: [0, 0.25, 0.25], expect: exp(0.25), within: 4/n^4}
  held: {probe: temperature, at: [1, 0.25, 0.25], expect: (exp(1) - 1)*exp(0.25), within: 1e-12}
)";

TEST_P(SeparableCases, TheCompactSchemeKeepsItsOrderAtEveryKindOfSide) {
  EXPECT_NEAR(observed_order(mixed_sides), 4, 0.15);
  EXPECT_EQ(summary()["solver"]["iterations"], 1);
  EXPECT_NEAR(observed_order(mixed_sides, {"solver.method=pcg"}), 4, 0.15);
}

// The second differences of this source cancel on square cells.
constexpr const char* harmonic_source = R"(model: heat
parameters: {n: 12}
grid: {x: {from: 0, to: 1, cells: n}, y: {from: 0, to: 1, cells: n}}
materials: {plate: {conductivity: 1}}
regions: [{source: -2*exp(x)*cos(y)}]
boundaries: {held: {side: [x_min, x_max, y_min, y_max], temperature: x*exp(x)*cos(y)}}
solver: {order: 4}
results:
  square: {integral: (temperature - x*exp(x)*cos(y))^2}
  middle: {probe: temperature, at: [0.5, 0.5]}
  average: {mean: temperature}
)";

TEST_P(SeparableCases, TheCompactSchemeKeepsItsOrderWithAHarmonicSource) {
  EXPECT_NEAR(observed_order(harmonic_source), 4, 0.15);
}

// The probe lies within a cell, where a face added for it would make the cells unequal.
TEST_P(SeparableCases, ConvergeKeepsTheCellsOfTheCompactSchemeEqual) {
  ASSERT_THAT(run(std::string(harmonic_source) + "  point: {probe: temperature, at: [0.37, 0.61]}\n"),
              exits(0));
  const Reply reply = heptad({"converge", scratch.path("case.yaml"), "--json"});
  ASSERT_THAT(reply, exits(0));
  EXPECT_NEAR(nlohmann::json::parse(reply.out)["results"]["point"]["values"].back().get<double>(),
              0.37 * std::exp(0.37) * std::cos(0.61), 1e-7);
}

TEST_P(SeparableCases, UnusedKeysOfTheSolverAreNamed) {
  EXPECT_THAT(run(harmonic_source, {"solver.radix=2"}), exits(0, "only the method pscr uses solver.radix"));
  EXPECT_THAT(run(harmonic_source, {"solver.method=pcg", "solver.host_share=0.1"}),
              exits(0, "only the method direct uses solver.host_share"));
}

TEST_P(SeparableCases, TheCompactSchemeSolvesAnInsulatedRod) {
  const Reply reply = run(R"(model: heat
grid: {x: {from: 0, to: 1, cells: 16}}
materials: {rod: {conductivity: 1}}
regions: [{source: 6 - 12*x}]
solver: {order: 4}
results: {square: {integral: (temperature - (2*x^3 - 3*x^2 + 0.5))^2, expect: 0, within: 1e-20}}
)");
  EXPECT_THAT(reply, exits(0, "no boundary fixes the level"));
}

// No centre lies within the spot or near the strip's edges.
TEST_P(SeparableCases, TheCompactSchemeLosesNoHeatOfASourceThatSamplesWouldMiss) {
  const std::string text = R"(model: heat
grid: {x: {from: 0, to: 1, cells: 10}, y: {from: 0, to: 1, cells: 10}}
materials: {plate: {conductivity: 1}}
boundaries: {edge: {side: [x_min, y_max], temperature: 300}}
solver: {order: 4}
results:
  out: {heat_flow: edge, expect: -1, within: 1e-4}
  lost: {energy: imbalance, expect: 0, within: 1e-4}
)";
  for (const char* region :
       {"{power: 1, profile: exp(-((x - 0.5)^2 + (y - 0.5)^2)/1e-4)}", "{x: [0.21, 0.44], power: 1}"}) {
    EXPECT_THAT(run(text, {fmt::format("regions=[{}]", region)}),
                exits(0, "only of order 2, since a source has"));
    EXPECT_EQ(summary()["solver"]["order"], 2);
  }
  EXPECT_THAT(run(text, {"regions=[{power: 1, profile: 1 + x*y^2}]"}), passes_silently());
}

TEST_P(SeparableCases, TheCompactSchemeRefusesWhatItCannotSolve) {
  for (const auto& [setting, need] : std::vector<std::pair<std::string, std::string>>{
           {"materials.solid.conductivity=1 + x", "one material of constant conductivity"},
           {"materials.solid.conductivity=1 + temperature", "a linear case"},
           {"grid.x.stretch={toward: [0], ratio: 2}", "a Cartesian grid with equal cells"},
           {"boundaries.edge={side: x_min, convection: {h: 1, ambient: 0}}", "each whole side"},
           {"boundaries.edge={side: x_min, y: [0, 0.5], temperature: 0}", "each whole side"},
           {"grid.y.cells=2", "at least 3 cells"}})
    EXPECT_THAT(run_file("cases/heat/compact_square.yaml", {setting}),
                exits(2, "solver.order: order 4 needs " + need));
  EXPECT_THAT(run_file("cases/heat/nafems_t3.yaml", {"solver.order=4"}), exits(2, "a steady case"));
}

TEST_P(SeparableCases, PscrTakesTwoLongStretchedAxesAndRefusesThreeDimensions) {
  const std::string file = "cases/heat/heated_square.yaml";
  EXPECT_THAT(run_file(file, {"solver.radix=2"}), passes_silently());
  EXPECT_EQ(summary()["solver"]["method"], "pscr");
  EXPECT_THAT(run_file(file, {"grid.z={from: 0, to: 1, cells: 2}", "results={}"}),
              exits(2, "pscr solves problems in two"));
  EXPECT_THAT(run_file(file, {"materials.solid.conductivity=1 + x*y"}), exits(2, "not separable"));
  EXPECT_THAT(run_file(file, {"solver.radix=3"}), exits(2, "expected 2 or 4"));
}

}  // namespace
}  // namespace heptad
