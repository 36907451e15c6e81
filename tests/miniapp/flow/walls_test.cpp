// Curved walls and openings of flows, against exact solutions and quick forms of the published cases.
#include <fmt/format.h>

#include <random>

#include "tests/miniapp/shapes/shape_test.hpp"

namespace heptad {
namespace {

using std::numbers::pi;

class FlowWalls : public ShapeTest {
 protected:
  double part(const std::string& name, int n) const { return summary()["results"][name][n]; }
};
INSTANTIATE_TEST_SUITE_P(On, FlowWalls, each_backend(), backend_label);

TEST_P(FlowWalls, APipeIsOfSecondOrderAndItsWallTakesTheForce) {
  const auto error = [&](int cells) {
    EXPECT_THAT(run(R"(model: flow
grid:
  x: {from: 0, to: 1, cells: 1, periodic: true}
  y: {from: -0.55, to: 0.575, cells: n*9/8}
  z: {from: -0.57, to: 0.555, cells: n*9/8}
fluid: {viscosity: 0.1, force: [0.8, 0, 0]}
regions: [{boundary: wall, outside: true, where: y^2 + z^2 < 0.25}]
time: {steady: 1e-7}
results:
  error: {integral: (velocity_x - 0.5 + 2*(y^2 + z^2))^2*(y^2 + z^2 < 0.2)}
  rate: {integral: velocity_x}
  pull: {force: wall}
)",
                    {fmt::format("parameters.n={}", cells)}),
                passes_silently());
    return std::sqrt(result("error"));
  };
  EXPECT_GT(order_of({8, 16, 64, 24, 32}, error), 1.8);
  EXPECT_NEAR(result("rate") / (pi / 16), 1, 0.005);
  EXPECT_NEAR(part("pull", 0) / (0.2 * pi), 1, 0.005);
}

// Sangani and Acrivos (1982) give the permeability.
TEST_P(FlowWalls, AnArrayOfCylindersHasItsPermeabilityAtAnyStep) {
  const std::string array = R"(model: flow
grid: {x: {from: 0, to: 1, cells: 40, periodic: true}, y: {from: 0, to: 1, cells: 40, periodic: true}}
fluid: {viscosity: 1, force: [1, 0]}
regions: [{boundary: rod, where: (x - 0.51)^2 + (y - 0.493)^2 < 0.2/pi}]
time: {steady: 1e-6}
results:
  permeability: {integral: velocity_x, expect: 0.019406, within: 1e-4}
  drag: {force: rod, expect: [0.8, 0], within: 0.003}
)";
  ASSERT_THAT(run(array), passes_silently());
  const double first = result("permeability");
  ASSERT_THAT(run(array, {"time.step=0.002"}), passes_silently());
  EXPECT_NEAR(result("permeability") / first, 1, 1e-5);
}

TEST_P(FlowWalls, CouetteFlowHasOppositeTorquesOnItsCylinders) {
  EXPECT_THAT(run(R"(model: flow
grid: {x: {from: -1.03, to: 1.05, cells: 64}, y: {from: -1.06, to: 1.02, cells: 64}}
fluid: {density: 10, dynamic_viscosity: 1}
regions: [{boundary: outer, where: x^2 + y^2 > 1}, {boundary: inner, where: x^2 + y^2 < 0.25}]
boundaries: {inner: {velocity: [-y, x]}}
time: steady
results:
  inner: {torque: inner, about: [0, 0], expect: -4*pi/3, within: 0.04}
  outer: {torque: outer, about: [0, 0], expect: 4*pi/3, within: 0.04}
  speed: {probe: speed, at: [[0.6, 0.45], [0.3, 0.4], [0.1, 0]], expect: [7/36, 0.5, 0], within: 5e-4}
)"),
              passes_silently());
}

TEST_P(FlowWalls, QuickFormsOfTheCylinderAndTheSphereAreMet) {
  ASSERT_LE(run_file("cases/flow/dfg_cylinder.yaml",
                     {"parameters.n=10", "time={steady: 3e-3}", "solver.tolerance=0.01"})
                .status,
            1);
  EXPECT_NEAR(500 * part("force", 0), 5.579535, 0.08);
  EXPECT_NEAR(part("pressure", 0) - part("pressure", 1), 0.11752, 0.006);
  ASSERT_LE(
      run_file("cases/flow/sphere.yaml", {"parameters.n=8", "time.steady=0.01", "solver.tolerance=0.01"})
          .status,
      1);
  EXPECT_NEAR(32 / pi * part("force", 0), 1.089, 0.07);
}

// The gap's pressure drop is 12 nu Q / b^3. The plate, where there is one, halves b.
TEST_P(FlowWalls, GapsAndThinPlatesLieWhereTheyAreGiven) {
  std::mt19937 random(23);
  for (int trial = 0; trial < 6; ++trial) {
    const double floor = std::uniform_real_distribution(0.05, 0.2)(random);
    const double roof = trial == 0 ? 0.9125 : std::uniform_real_distribution(0.8, 0.95)(random);
    const double middle = 0.5 * (floor + roof);
    const bool is_split = trial % 2 == 1;
    ASSERT_THAT(
        run(fmt::format(
            R"(model: flow
grid: {{x: {{from: 0, to: 1, cells: 3}}, y: {{from: 0, to: 1, cells: 40}}}}
fluid: {{viscosity: 1}}
regions: [{{boundary: walls, y: [{}, {}], outside: true}}{}]
boundaries: {{from: {{side: x_min, pressure: 13}}, to: {{side: x_max, pressure: 1}}}}
time: steady
results: {{rate: {{flow_rate: from}}, pull: {{force: walls}}}}
)",
            floor, roof,
            is_split ? fmt::format(", {{boundary: walls, y: [{}, {}]}}", middle - 1e-4, middle + 1e-4) : "")),
        passes_silently());
    EXPECT_NEAR(result("rate") / std::pow(roof - floor, 3), is_split ? 0.25 : 1, 0.004) << trial;
    EXPECT_NEAR(part("pull", 0) / (12 * (roof - floor)), 1, 1e-3) << trial;
  }
}

// A free jet has the pressure of its surroundings, so Bernoulli's law gives its speed. The hole is small
// beside its side, or the whole end of a short duct.
TEST_P(FlowWalls, AJetFromAPressureDoesNotFeedItself) {
  constexpr const char* jet = R"(model: flow
grid: {x: {from: 0, to: 2, cells: 20}, y: {from: 0, to: 1, cells: 20}}
fluid: {viscosity: 0.005}
boundaries: {in: {side: x_min, y: [0.4, 0.6], pressure: 1}, out: {side: x_max, pressure: 0}}
time: {end: 10}
results: {rate: {flow_rate: in}}
)";
  const double bernoulli = 0.2 * std::numbers::sqrt2;
  ASSERT_THAT(run(jet, {"boundaries.out.side=[x_max, y_min, y_max]"}), passes_silently());
  EXPECT_NEAR(result("rate") / bernoulli, 1, 0.05);
  ASSERT_THAT(run(jet, {"boundaries.out.y=[0.4, 0.6]"}), passes_silently());
  EXPECT_THAT(result("rate") / bernoulli, testing::AllOf(testing::Gt(0.6), testing::Lt(1)));
  ASSERT_THAT(run(jet, {"regions=[{boundary: wall, x: [0, 0.2], y: [0, 0.4]}, {boundary: wall, x: [0, 0.2], "
                        "y: [0.6, 1]}]"}),
              passes_silently());
  EXPECT_THAT(result("rate") / bernoulli, testing::AllOf(testing::Gt(0.8), testing::Lt(1.5)));
}

constexpr const char* water_duct = R"(model: flow
grid: {x: {from: 0, to: 0.02, cells: 20}, y: {from: 0, to: 0.002, cells: 24}}
fluid: {density: 1000, dynamic_viscosity: 1e-3}
boundaries: {inlet: {side: x_min, pressure: 101325 + 6}, outlet: {side: x_max, pressure: 101325}, walls: {side: [y_min, y_max]}}
time: steady
results:
  rate: {flow_rate: inlet}
  middle: {probe: pressure, at: [0.01, 0.001]}
  pull: {force: walls}
)";

TEST_P(FlowWalls, PressuresDriveAFlowInItsOwnUnits) {
  ASSERT_THAT(run(water_duct), passes_silently());
  EXPECT_NEAR(result("rate") / 2e-4, 1, 0.005);
  EXPECT_NEAR(result("middle"), 101328, 1e-3);
  EXPECT_NEAR(part("pull", 0) / (6 * 0.002), 1, 1e-3);
  EXPECT_EQ(summary()["solver"]["method"], "direct");
  EXPECT_NEAR(balance_of("boundaries", "outlet")["flow"], -1000 * result("rate"), 1e-9);

  // Between walls that slip, the pressure only accelerates the fluid.
  for (const std::string diffusion : {"explicit", "implicit"}) {
    ASSERT_THAT(
        run(water_duct, {"boundaries.walls.slip=true", "boundaries.inlet.pressure=101325 + 6*cos(9*t)",
                         "time={end: 1, diffusion: " + diffusion + "}"}),
        passes_silently());
    EXPECT_NEAR(result("rate"), 0.002 * 0.3 * std::sin(9) / 9, 2e-7);
  }
}

// The jet's vortices leave through three open sides, and draw fluid in through them.
TEST_P(FlowWalls, BackflowStaysBounded) {
  EXPECT_THAT(run(R"(model: flow
grid: {x: {from: 0, to: 2, cells: 48}, y: {from: -1, to: 1, cells: 48}}
fluid: {viscosity: 3e-4}
boundaries:
  jet: {side: x_min, y: [-0.13, 0.13], velocity: [1, 0.2*sin(2*t)]}
  around: {side: [x_max, y_min, y_max], pressure: 0}
time: {end: 40, tolerance: 0.01}
results:
  fastest: {maximum: speed, over_time: maximum, expect: 1.5, within: 0.7}
  back: {minimum: velocity_y, boundary: around, over_time: minimum, expect: -0.6, within: 0.58}
  out: {flow_rate: around, expect: -0.26, within: 1e-7}
)"),
              passes_silently());
}

// The faces move onto the ends of a range, but not onto those of a `where`. Whole faces would be up to 30 %
// off here.
TEST_P(FlowWalls, AnOpeningWithinFacesHasTheResistanceOfItsTrueWidth) {
  const std::string slot = R"(model: flow
grid: {x: {from: 0, to: 1, cells: 32}, y: {from: 0, to: 1, cells: 32}}
fluid: {viscosity: 1}
boundaries: {inlet: {side: x_min, velocity: [1, 0]}, sides: {side: [y_min, y_max], slip: true}}
time: steady
results: {drop: {mean: pressure, boundary: inlet}, out: {flow_rate: slot, expect: -1, within: 1e-6}, speed: {mean: velocity_x, boundary: slot}}
)";
  std::mt19937 random(23);
  for (int trial = 0; trial < 4; ++trial) {
    const double from = std::uniform_real_distribution(0.3, 0.38)(random);
    const double to = std::uniform_real_distribution(0.62, 0.7)(random);
    ASSERT_THAT(
        run(slot, {fmt::format("boundaries.slot={{side: x_max, y: [{}, {}], pressure: 0}}", from, to)}),
        passes_silently());
    const double on_faces = result("drop");
    ASSERT_THAT(run(slot, {fmt::format("boundaries.slot={{side: x_max, where: {} < y < {}, pressure: 0}}",
                                       from, to)}),
                passes_silently());
    EXPECT_NEAR(result("drop") / on_faces, 1, 0.06) << trial;
    EXPECT_NEAR(result("speed") * (to - from), 1, 1e-5) << trial;
  }
  EXPECT_THAT(run(slot, {"boundaries.slot={side: x_max, where: 0.505 < y < 0.515, pressure: 0}"}),
              exits(2, "narrower than the cells"));
  ASSERT_THAT(run(slot, {"boundaries.slot={side: x_max, where: y < 0.23, pressure: 0}",
                         "boundaries.rest={side: x_max, where: y > 0.23, pressure: 0}",
                         "results={out: {flow_rate: slot}}"}),
              passes_silently());
  EXPECT_NEAR(result("out"), -0.23, 1e-6);
}

// The speed is 1 / r, so Bernoulli's equation gives the pressure. The drain holds it less the viscous stress.
TEST_P(FlowWalls, ARoundDrainHoldsItsPressureOnAnyGrid) {
  for (const int cells : {32, 41, 48}) {
    EXPECT_THAT(run(R"(model: flow
grid: {x: {from: -1.03, to: 1.05, cells: n}, y: {from: -1.06, to: 1.02, cells: n}}
fluid: {viscosity: 0.01}
regions: [{boundary: rim, where: x^2 + y^2 > 1}, {boundary: drain, where: x^2 + y^2 < 0.09}]
boundaries: {rim: {velocity: [-x, -y]}, drain: {pressure: 0}}
time: steady
results:
  pressure: {probe: pressure, at: [0.8, 0], expect: 0.51/0.09 - 0.5/0.64, within: 0.3}
  out: {flow_rate: drain, expect: -2*pi, within: 0.01}
)",
                    {fmt::format("parameters.n={}", cells)}),
                passes_silently())
        << cells;
  }
}

// The stream passes on one side of the plate, and the fluid on the other side is sealed.
TEST_P(FlowWalls, APlateThinnerThanTheCellsSealsOffFluid) {
  ASSERT_THAT(run(R"(model: flow
grid: {x: {from: 0, to: 2, cells: 8}, y: {from: 0, to: 2, cells: 63}}
fluid: {viscosity: 1}
regions: [{boundary: plate, y: [1, 1.001]}]
boundaries: {from: {side: x_min, y: [0, 1], pressure: 24}, to: {side: x_max, y: [0, 1], pressure: 0}}
time: steady
results: {rate: {flow_rate: from, expect: 1, within: 0.005}, push: {force: plate}}
)"),
              exits(0, "enclose 1 part of the fluid"));
  EXPECT_NEAR(part("push", 0), 12, 0.05);
  EXPECT_TRUE(summary()["results"]["push"][1].is_null());
  EXPECT_LT(summary()["steps"], 400) << "the ends of the openings and the plate have made a sliver";
}

TEST_P(FlowWalls, ARoundInletInAPipePassesItsTrueFlow) {
  const std::string pipe = R"(model: flow
grid: {x: {from: 0, to: 1, cells: 4}, y: {from: -0.55, to: 0.58, cells: 15}, z: {from: -0.57, to: 0.55, cells: 14}}
fluid: {viscosity: 0.1}
regions: [{boundary: wall, where: y^2 + z^2 > 0.25}]
boundaries: {inlet: {side: x_min, velocity: [2, 0, 0]}, outlet: {side: x_max, outflow: true}}
time: {end: 0.01}
results: {out: {flow_rate: outlet}}
)";
  ASSERT_THAT(run(pipe), passes_silently());
  EXPECT_NEAR(result("out") / (-pi / 2), 1, 1e-3);
  ASSERT_THAT(run(pipe, {"boundaries.inlet.where=(y - 0.1)^2 + z^2 < 0.04"}), passes_silently());
  EXPECT_NEAR(result("out") / (-0.08 * pi), 1, 3e-3);
  EXPECT_THAT(run(pipe, {"boundaries.wall={slip: true}"}), exits(2, "only a wall along the axes can slip"));
}

}  // namespace
}  // namespace heptad
