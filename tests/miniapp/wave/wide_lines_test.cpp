// Maxwell's equations, and the scheme adi at order 4, against closed forms.
#include <numbers>

#include "tests/miniapp/case_test.hpp"

namespace heptad {
namespace {

class WideLines : public CaseTest {
 protected:
  static constexpr const char* cavity = "cases/maxwell/cavity.yaml";

  // A pulse runs along x from a vacuum into glass of index 2.
  static constexpr const char* glass = R"yaml(model: maxwell
grid: {x: {from: 0, to: 4, cells: 320}}
regions: [{x: [2, 4], permittivity: 4}]
boundaries: {open: {side: [x_min, x_max], absorbing: true}}
initial: {rate: 2*(x - 1)/0.2^2*exp(-((x - 1)/0.2)^2)}
time: {end: 2, step: 0.01, scheme: lod}
solver: {order: 4}
)yaml";
};
INSTANTIATE_TEST_SUITE_P(On, WideLines, each_backend(), backend_label);

TEST_P(WideLines, TheOrderFourCancelsTheErrorOfLongSteps) {
  for (const char* lines :
       {"solver.lines=auto", "solver.lines=thomas", "solver.lines=pcr", "solver.lines=partitioned"})
    EXPECT_THAT(run_file(cavity, {lines}), exits(0)) << lines;
  EXPECT_THAT(run_file(cavity, {"solver.order=2"}), exits(1));
  EXPECT_NEAR(result("crest"), 0.72, 0.01);
}

// Light crosses dozens of cells in a step, which is more than the differences make up for.
TEST_P(WideLines, ChosenStepsMeetTheToleranceOnAFineGrid) {
  EXPECT_THAT(run_file(cavity, {"grid={x: {from: 0, to: 1, cells: 2000}}", "initial={electric_z: sin(pi*x)}",
                                "time={end: 20.5, scheme: lod}",
                                "results={middle: {probe: electric_z, at: 0.5, expect: 0, within: 0.01}}"}),
              passes_silently());
}

TEST_P(WideLines, BothPolarizationsMeetFresnelsFormulas) {
  for (const auto& [polarization, field, reflected] :
       {std::tuple("tm", "electric_z", -1.0 / 3), {"te", "magnetic_z", 1.0 / 3}}) {
    for (const char* scheme : {"time.scheme=lod", "time.scheme=auto"}) {
      ASSERT_THAT(run(glass, {std::string("polarization=") + polarization, scheme,
                              std::string("initial.") + field + "=exp(-((x - 1)/0.2)^2)",
                              std::string("results.peaks={at: [1, 2.5], probe: ") + field + "}"}),
                  exits(0));
      EXPECT_NEAR(summary()["results"]["peaks"][0], reflected, 3e-3) << polarization << scheme;
      EXPECT_NEAR(summary()["results"]["peaks"][1], 1 + reflected, 3e-3) << polarization << scheme;
    }
  }
}

TEST_P(WideLines, LayersAbsorbAtLongSteps) {
  ASSERT_THAT(run(glass, {"grid={x: {from: -1, to: 1, cells: 60}, y: {from: -1, to: 1, cells: 60}}",
                          "regions=[]", "boundaries.open.side=[x_min, x_max, y_min, y_max]",
                          "initial={electric_z: x/0.2*exp(-(x^2 + y^2)/0.2^2)}",
                          "time={end: 60, step: 0.05, scheme: lod}", "results.left={maximum: electric_z}"}),
              exits(0));
  EXPECT_LT(result("left"), 1e-4);
}

// The lengths leave each remainder of 3 and of 4.
TEST_P(WideLines, PeriodicAxesOfAnyLengthCarryAPlaneWave) {
  constexpr const char* plane = R"yaml(model: wave
grid:
  x: {from: 0, to: 1, cells: 21, periodic: true}
  y: {from: 0, to: 1, cells: 22, periodic: true}
  z: {from: 0, to: 1, cells: 23, periodic: true}
medium: {speed: 1}
initial: {pressure: sin(2*pi*(x + y + z))}
time: {end: 1.25/sqrt(3), step: 0.25/sqrt(3)/12, scheme: adi}
solver: {order: 4}
results: {node: {maximum: pressure, expect: 0, within: 0.006}, energy: {energy: stored, expect: 0.25, within: 1e-10}}
)yaml";
  EXPECT_THAT(run(plane), exits(0));
  EXPECT_THAT(run(plane, {"grid.x.cells=24"}), exits(0));
}

TEST_P(WideLines, EnergyIsConservedAroundConductorsAndDielectrics) {
  const std::string regions =
      "[{where: (x - 0.7)^2 + (y - 0.6)^2 < 0.02, conductor: true}, {x: [0, 0.21], permittivity: 12}]";
  for (const auto& [polarization, field] : {std::pair("tm", "electric_z"), {"te", "magnetic_z"}}) {
    ASSERT_THAT(
        run_file(cavity, {std::string("polarization=") + polarization,
                          std::string("initial={") + field + ": exp(-((x - 0.3)^2 + (y - 0.3)^2)/0.01)}",
                          "regions=" + regions, "time={end: 20, step: 0.2, scheme: lod}",
                          "results={most: {energy: stored, over_time: maximum, from: 1}}",
                          "results.least={energy: stored, over_time: minimum, from: 1}"}),
        exits(0));
    EXPECT_NEAR(result("most") / result("least"), 1, 1e-8) << polarization;
  }
}

// The formula goes on within the conductors, where it does not fit the sides of the grid.
TEST_P(WideLines, AModeBetweenConductorsIsNotTakenForAnEdge) {
  EXPECT_THAT(run(glass, {"boundaries={}",
                          "regions=[{x: [0, 1.003], conductor: true}, {x: [2.003, 4], conductor: true}]",
                          "time={end: 0.3}", "solver={}",
                          "initial={electric_z: cos(pi*(x - 1.503)) + 0.2*sin(3*pi*(x - 1.003))}",
                          "results.crest={probe: electric_z, at: 1.503, within: 1e-3}",
                          "results.crest.expect=cos(0.3*pi) - 0.2*cos(0.9*pi)"}),
              passes_silently());
}

TEST_P(WideLines, ARestartEndsAsTheWholeRunDoes) {
  const Arguments words{"run",   cavity,
                        "--out", scratch.path("out"),
                        "--set", "results={crest: {probe: electric_z, at: [0.2, 0.4]}}",
                        "--set", "boundaries.open={side: x_max, absorbing: true}",
                        "--set", "output.every=5*period/20",
                        "--set"};
  ASSERT_THAT(heptad(words, {"time.end=period"}), exits(0));
  const double whole = result("crest");
  ASSERT_THAT(heptad(words, {"time.end=period/2", "--overwrite"}), exits(0));
  ASSERT_THAT(heptad(words, {"time.end=period", "--restart"}), exits(0));
  EXPECT_NEAR(result("crest"), whole, 1e-12);
}

TEST_P(WideLines, TheFieldMustBeThatOfThePolarization) {
  EXPECT_THAT(run_file(cavity, {"polarization=te"}), exits(2, "has the field magnetic_z"));
  EXPECT_THAT(run_file(cavity, {"grid.z={from: 0, to: 1, cells: 4}"}), exits(2, "two dimensions"));
}

}  // namespace
}  // namespace heptad
