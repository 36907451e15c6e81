// `model: flow`, against exact solutions, observed orders, budgets and quick forms of the published cases.
#include <random>

#include "miniapp/driver/case.hpp"
#include "tests/miniapp/case_test.hpp"

namespace heptad {
namespace {

class Flow : public CaseTest {
 protected:
  // Returns the observed order, from the square root of `squared_error` at resolutions n and 2 n.
  double order_of(const std::string& file, int n, Arguments settings = {}) {
    settings.emplace_back("results.squared_error.within=1");
    std::array<double, 2> errors{};
    for (int level = 0; level < 2; ++level) {
      settings.push_back("parameters.n=" + std::to_string(n << level));
      EXPECT_THAT(run_file(file, settings), exits(0));
      errors[level] = std::sqrt(result("squared_error"));
    }
    return std::log2(errors[0] / errors[1]);
  }

  // Extrapolates the results of two coarse grids at second order, and holds them to the shipped tolerances.
  void expect_extrapolation_to_pass(const std::string& name, std::array<int, 2> cells,
                                    const std::string& steady) {
    const std::string file = "cases/flow/" + name + ".yaml";
    std::array<nlohmann::json, 2> found;
    for (int level = 0; level < 2; ++level) {
      // A coarse grid alone may miss what the case expects.
      ASSERT_LE(
          run_file(file, {"parameters.n=" + std::to_string(cells[level]), "time.steady=" + steady}).status,
          1);
      found[level] = summary()["results"];
    }
    const double gain = std::pow(1.0 * cells[1] / cells[0], 2) - 1;
    for (const ResultRequest& request : read_case(file).results) {
      for (std::size_t n = 0; n < request.expect.size(); ++n) {
        const auto value = [&](int level) -> double {
          return request.is_list ? found[level][request.name][n] : found[level][request.name];
        };
        EXPECT_NEAR(value(1) + (value(1) - value(0)) / gain, request.expect[n], request.within)
            << name << ' ' << request.name;
      }
    }
  }
};

TEST_P(Flow, TheStokesLayerIsOfSecondOrderOnUnequalCells) {
  EXPECT_NEAR(order_of("cases/flow/stokes_layer.yaml", 32), 2, 0.1);
}

TEST_P(Flow, TheTaylorGreenVortexIsOfSecondOrderWithEitherDiffusionOnAnyGrid) {
  const std::string file = "cases/flow/taylor_green_2d.yaml";
  EXPECT_NEAR(order_of(file, 16), 2, 0.1);
  EXPECT_NEAR(order_of(file, 24,
                       {"time.diffusion=implicit", "grid.x.stretch={toward: pi, ratio: 2}",
                        "grid.y.stretch={toward: pi, ratio: 3}"}),
              2, 0.15);
}

// Ethier and Steinman's Beltrami flow, which passes through all six sides.
TEST_P(Flow, AFlowThroughMovingBoundariesIsOfSecondOrderIn3d) {
  const std::string decay = "*exp(-t)";
  const std::string u = "-(exp(x)*sin(y + z) + exp(z)*cos(x + y))" + decay;
  const std::string all = "[" + u + ", -(exp(y)*sin(z + x) + exp(x)*cos(y + z))" + decay +
                          ", -(exp(z)*sin(x + y) + exp(y)*cos(z + x))" + decay + "]";
  const std::string file =
      scratch.write("beltrami.yaml", R"(model: flow
parameters: {n: 8}
grid:
  x: {from: 0, to: 1, cells: n, stretch: {toward: 0, ratio: 2}}
  y: {from: 0, to: 1, cells: n}
  z: {from: 0, to: 1, cells: n, stretch: {toward: 1, ratio: 2}}
fluid: {viscosity: 1}
time: {end: 0.1, step: 0.05/n}
boundaries: {all: {side: [x_min, x_max, y_min, y_max, z_min, z_max], velocity: )" +
                                         all + "}}\ninitial: {velocity: " + all +
                                         "}\nresults: {squared_error: {integral: (velocity_x - " + u +
                                         ")^2, expect: 0, within: 1}}\n");
  EXPECT_NEAR(order_of(file, 8), 2, 0.15);
}

TEST_P(Flow, QuickFormsOfThePublishedCasesAreMet) {
  for (const std::string name : {"cavity_100", "heated_cavity_1e3", "heated_cavity_1e4"})
    EXPECT_THAT(run_file("cases/flow/" + name + ".yaml"), passes_silently()) << name;
  expect_extrapolation_to_pass("cavity_1000", {36, 72}, "2e-3");
  expect_extrapolation_to_pass("cavity_cube", {16, 32}, "1e-2");
  expect_extrapolation_to_pass("heated_cavity_1e6", {24, 32}, "3e-3");
  expect_extrapolation_to_pass("step", {16, 32}, "5e-3");
  EXPECT_THAT(run_file("cases/flow/taylor_green.yaml", {"parameters.n=48"}), passes_silently());
}

// No Strouhal number is published for this confined block: 0.15 is a regression value from heptad itself.
TEST_P(Flow, ABlockShedsVorticesAndKeepsItsTemperatureBounded) {
  EXPECT_THAT(
      run_file("cases/flow/heated_block.yaml",
               {"grid.fit={finest: 0.15, coarsest: 0.6, growth: 1.2, x: [-6, 10], y: [-6, 6]}", "time.end=60",
                "results={strouhal: {probe: velocity_y, at: [3, 0], over_time: frequency, from: 30, expect: "
                "0.15, within: 0.02},"
                " hottest: {maximum: temperature, over_time: maximum, expect: 0.5, within: 0.5},"
                " coldest: {minimum: temperature, over_time: minimum, expect: 0, within: 1e-9}}"}),
      exits(0, "boundaries.block: the thermal boundary layer is about 1."));
}

TEST_P(Flow, AdvectionConservesEnergyOnSeededStretchedGrids) {
  std::mt19937 random(8);
  const auto axis = [&] {
    return "{from: 0, to: 1, cells: " + std::to_string(5 + random() % 8) +
           ", periodic: " + (random() % 2 == 0 ? "true" : "false") + ", stretch: {toward: 0." +
           std::to_string(random() % 10) + ", ratio: 3}}";
  };
  const char* rough = R"(model: flow
fluid: {viscosity: 1e-14, diffusivity: 1e-14, advection: central}
initial: {velocity: [sin(91*y + 53*z), sin(77*z + 37*x), sin(83*x + 29*y)], temperature: sin(61*x*y + 43*z)}
time: {end: 0.02, step: 1e-3}
regions: [{boundary: block, where: {file: block.raw, type: uint8, shape: [3, 3, 3], resample: true}}]
results:
  least: {integral: kinetic_energy + temperature^2, over_time: minimum}
  most: {integral: kinetic_energy + temperature^2, over_time: maximum}
)";
  // An array takes each cell whole, so the integrals are the sums that the scheme conserves.
  scratch.write("block.raw", std::string(13, 0) + std::string(1, 1) + std::string(13, 0));
  for (int trial = 0; trial < 4; ++trial) {
    ASSERT_THAT(run(rough, {"grid.x=" + axis(), "grid.y=" + axis(), "grid.z=" + axis()}), exits(0));
    EXPECT_NEAR(result("least") / result("most"), 1, 1e-7);
  }
}

// The fluid's volume is 1.875.
constexpr const char* channel_with_block = R"(model: flow
grid: {x: {from: 0, to: 2, cells: 32, periodic: true}, y: {from: 0, to: 1, cells: 16}}
fluid: {viscosity: 0.1, force: [1, 0]}
regions: [{boundary: block, x: [0, 0.5], y: [0.25, 0.5]}]
boundaries: {walls: {side: [y_min, y_max]}}
time: {end: 50, steady: 1e-9}
results:
  on_block: {force: block}
  on_walls: {force: walls}
  level: {mean: pressure, expect: 0, within: 1e-12}
  drive: {mean: driving_force}
  bulk: {integral: velocity_x/2}
)";

TEST_P(Flow, RoughProjectionsCostFarLessThanTheStepsErrorAtAnyLevelOfPressure) {
  constexpr const char* duct = R"yaml(model: flow
parameters: {level: 0}
grid: {x: {from: 0, to: 3, cells: 48}, y: {from: 0, to: 1, cells: 20}}
fluid: {viscosity: 0.01}
regions: [{boundary: rod, where: (x - 1)^2 + (y - 0.45)^2 < 0.15^2}]
boundaries:
  inlet: {side: x_min, pressure: level + 3}
  outlet: {side: x_max, pressure: level}
time: {end: 1}
solver: {method: pcg}
results: {speed: {probe: velocity_x, at: [1.5, 0.8]}}
)yaml";
  for (const std::string level : {"parameters.level=0", "parameters.level=101325"}) {
    ASSERT_THAT(run(duct, {level, "solver.tolerance=1e-8"}), exits(0));
    const nlohmann::json tight = summary();
    ASSERT_THAT(run(duct, {level}), exits(0));
    EXPECT_NEAR(result("speed") / tight["results"]["speed"].get<double>(), 1, 1e-4) << level;
    EXPECT_NEAR(summary()["steps"], tight["steps"], 2) << level;
    EXPECT_LT(summary()["solver"]["iterations"], 0.6 * tight["solver"]["iterations"].get<double>()) << level;
  }
}

TEST_P(Flow, ForcesBalanceTheDriveAndThePressureDoesNotDrift) {
  const auto total = [&] {
    return summary()["results"]["on_block"][0].get<double>() +
           summary()["results"]["on_walls"][0].get<double>();
  };
  for (const std::string kind : {"multigrid", "ilu0"}) {
    ASSERT_THAT(run(channel_with_block, {"solver.preconditioner=" + kind}), passes_silently());
    EXPECT_NEAR(total(), 1.875, 1e-6);
    EXPECT_LT(summary()["time"], 50);
  }
  const nlohmann::json rate = result("bulk");
  ASSERT_THAT(run(channel_with_block, {"fluid={viscosity: 0.1, flow_rate: {x: " + rate.dump() + "}}"}),
              passes_silently());
  EXPECT_NEAR(result("drive"), 1, 1e-6);
  EXPECT_NEAR(total(), 1.875, 1e-6);
}

constexpr const char* duct = R"(model: flow
grid: {x: {from: 0, to: 4, cells: 24}, y: {from: 0, to: 1, cells: 48, stretch: {toward: 0, ratio: 6}}}
fluid: {viscosity: 0.2, diffusivity: 0.2}
boundaries:
  inlet: {side: x_min, velocity: [1, 0], temperature: 2}
  outlet: {side: x_max, outflow: true}
  floor: {side: y_min, x: [1, 2], flux: 0.5}
initial: {temperature: 2}
time: {end: 100, steady: 1e-8}
results:
  divergence: {maximum: divergence, over_time: maximum, expect: 0, within: 1e-11}
  developed: {profile: velocity_x, along: {from: [4, 0], to: [4, 1], points: 5}, expect: [0, 1.125, 1.5, 1.125, 0], within: 0.005}
  leaving: {flow_rate: outlet, expect: -1, within: 1e-12}
  heat_in: {heat_flow: inlet}
  heat_out: {heat_flow: outlet}
)";

TEST_P(Flow, AChannelRefinedAtOneWallDevelopsWithoutDivergenceAndKeepsItsHeat) {
  ASSERT_THAT(run(duct), passes_silently());
  EXPECT_NEAR(result("heat_in") + result("heat_out"), -0.5, 1e-6);
}

TEST_P(Flow, StepsFollowAForceThatVariesAndNoSteadyStateComesBeforeIt) {
  const char* stream = R"(model: flow
grid: {x: {from: 0, to: 2, cells: 4, periodic: true}, y: {from: 0, to: 1, cells: 4, periodic: true}}
fluid: {viscosity: 0.001, force: [cos(20*t), 0]}
time: {end: 20}
results:
  last: {mean: velocity_x, expect: sin(400)/20, within: 1e-4}
  rate: {probe: velocity_x, at: [1, 0.5], over_time: frequency, expect: 10/pi, within: 0.01}
  square: {mean: kinetic_energy, over_time: mean, from: 20 - 4*pi, expect: 1/1600, within: 1e-5}
)";
  EXPECT_THAT(run(stream), passes_silently());
  EXPECT_THAT(run(stream, {"fluid.force=[(3 < t < 5), 0]", "time.steady=1e-6",
                           "results={last: {mean: speed, expect: 2, within: 1e-3}}"}),
              passes_silently());
  EXPECT_LT(summary()["time"], 6);
}

TEST_P(Flow, ALidThatStartsLateInALongRunOfManyFramesIsNoBlowUp) {
  for (const std::string lid : {"t > 0.05", "0.5 + 0.5*tanh(4*(t - 5))"}) {
    EXPECT_THAT(run_file("cases/flow/cavity_100.yaml",
                         {"parameters.n=8", "time={end: 1e4, steady: 1e-2}", "results={}", "output.every=0.1",
                          "boundaries.lid.velocity=['" + lid + "', 0]"}),
                exits(0));
    EXPECT_LT(summary()["steps"], 600);
  }
}

TEST_P(Flow, ForcesAreSmoothOnCoarseAndFineGrids) {
  for (const std::string n : {"1", "4"}) {
    ASSERT_THAT(run(R"(model: flow
grid: {x: {from: 0, to: 3, cells: 96*n}, y: {from: 0, to: 2, cells: 64*n}}
fluid: {viscosity: 0.01}
regions: [{boundary: block, x: [0.75, 1.25], y: [0.75, 1.25]}]
boundaries: {block: {}, inlet: {side: x_min, velocity: [t^2, 0]}, outlet: {side: x_max, outflow: true}}
time: {end: 0.01, step: 0.001, tolerance: 1}
results: {force: {force: block}}
)",
                    {"parameters.n=" + n}),
                exits(0));
    std::istringstream rows(scratch.read("out/history.csv"));
    std::vector<double> drag;
    for (std::string row; std::getline(rows, row);)
      drag.push_back(std::strtod(row.c_str() + row.find(',') + 1, nullptr));
    for (std::size_t step = 5; step + 1 < drag.size(); ++step)
      EXPECT_NEAR(drag[step + 1] - drag[step], drag[step] - drag[step - 1],
                  0.01 * (drag[step] - drag[step - 1]));
  }
}

TEST_P(Flow, AdaptiveStepsLandOnFramesWithNoSliver) {
  ASSERT_THAT(run(duct, {"time={end: 1}", "output={every: 0.137, formats: [hdf5]}", "results={}"}), exits(0));
  std::istringstream rows(scratch.read("out/history.csv"));
  std::vector<double> times;
  for (std::string row; std::getline(rows, row);) times.push_back(std::strtod(row.c_str(), nullptr));
  EXPECT_THAT(times, testing::IsSupersetOf({0.137, 0.959, 1.0}));
  for (std::size_t n = 2; n < times.size(); ++n)
    EXPECT_GT(times[n] - times[n - 1], 0.45 * (times[n - 1] - times[n - 2]));
  EXPECT_THAT(scratch.read("out/fields.xdmf"),
              testing::HasSubstr(R"(Name="velocity" AttributeType="Vector")"));
}

TEST_P(Flow, AnUnstableStepIsOnlyAnUpperLimit) {
  const auto speed_with = [&](const std::string& time) {
    EXPECT_THAT(run_file("cases/flow/cavity_1000.yaml",
                         {"parameters.n=32", time, "results={u: {minimum: velocity_x}}"}),
                passes_silently());
    return result("u");
  };
  const double exact = speed_with("time={end: 5, cfl: 0.3}");
  EXPECT_NEAR(speed_with("time={end: 5, step: 0.25}"), exact, 1e-4);
  EXPECT_NEAR(speed_with("time={end: 5, cfl: 9}"), exact, 1e-4);
}

TEST_P(Flow, ABlowUpNamesItsStepAndPlaceAndKeepsItsFrames) {
  const Reply reply =
      run_file("cases/flow/cavity_1000.yaml",
               {"parameters.n=32", "time={end: 50}", "boundaries.lid.velocity=['if(t < 0.6, 1, 1e9)', 0]",
                "output={every: 0.25, formats: [hdf5]}"});
  EXPECT_EQ(reply.status, 3);
  EXPECT_THAT(reply.err, testing::ContainsRegex("blew up in step [0-9]+, .* x = [0-9.]+, y = 0.[89]"));
  EXPECT_EQ(summary()["status"], "failed");
  EXPECT_EQ(scratch.names("out/fields").size(), 3);
}

TEST_P(Flow, AForceThatDependsOnAnArbitraryLevelOfPressureIsNull) {
  EXPECT_THAT(run_file("cases/flow/cavity_100.yaml",
                       {"parameters.n=16", "time={end: 0.1}", "results={on: {force: shelf}}",
                        "regions=[{boundary: shelf, y: [0.4, 0.6]}]"}),
              exits(0, "enclose 2 parts of the fluid"));
  EXPECT_TRUE(summary()["results"]["on"][0].is_number());
  EXPECT_TRUE(summary()["results"]["on"][1].is_null());
}

TEST_P(Flow, MistakesAreNamed) {
  for (const auto& [setting, message] : std::vector<std::pair<std::string, std::string>>{
           {"boundaries.outlet={side: x_max}", "let 1 in and 0 out"},
           {"boundaries.outlet.slip=true", "slip and outflow together"},
           {"boundaries.inlet.velocity=[1, 0, 1]", "one for each axis of the grid: x and y"},
           {"boundaries.floor.side=z_min", "nothing varies along z"},
           {"boundaries.floor.x=[9, 10]", "no face"},
           {"fluid={viscosity: 1}", "no temperature without fluid.diffusivity"},
           {"fluid.density=2", "specific_heat: the key is missing"},
           {"fluid={dynamic_viscosity: 1}", "needs fluid.density"},
           {"fluid.turbulence={model: vreman, length: 1}", "only Smagorinsky's"},
           {"results.leaving={maximum: speed, boundary: outlet, weight: flow}", "only a mean"},
           {"fluid.flow_rate={x: 1}", "not periodic"},
           {"regions=[{boundary: rock}]", "no fluid is left"},
           {"regions=[{boundary: floor, x: [2, 2.5]}]", "1 more enters than can leave"},
           {"results.leaving={flow_rate: outlet, over_time: mean, from: 100}", "before time.end"},
           {"initial.velocity=[1/(x - x), 0]", "finite"}}) {
    EXPECT_THAT(heptad({"check", scratch.write("case.yaml", duct), "--set", setting}), exits(2, message));
  }
}

INSTANTIATE_TEST_SUITE_P(On, Flow, each_backend(), backend_label);

}  // namespace
}  // namespace heptad
