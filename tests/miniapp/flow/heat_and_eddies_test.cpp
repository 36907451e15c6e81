// Heat in flows and their solids, and the models of eddy viscosity.
#include <fmt/format.h>

#include <numeric>
#include <random>

#include "tests/miniapp/shapes/shape_test.hpp"

namespace heptad {
namespace {

class FlowHeat : public ShapeTest {};
INSTANTIATE_TEST_SUITE_P(On, FlowHeat, each_backend(), backend_label);

// Far from the inlet, the temperature decays by the first eigenvalue of Graetz's problem with axial
// conduction. Nusselt numbers take the hydraulic diameter, and the mixing-cup temperature from x = 10 to 15.
TEST_P(FlowHeat, ADuctHasGraetzsDecayAndNusseltNumbersWithThinOrThickWalls) {
  const std::string duct = R"(model: flow
grid: {x: {from: 0, to: 24, cells: 48}, y: {from: 0, to: 1, cells: 16}}
fluid: {viscosity: 0.3, diffusivity: 0.1}
boundaries:
  inlet: {side: x_min, velocity: [1.5*(1 - y^2), 0], temperature: 1}
  outlet: {side: x_max, outflow: true}
  middle: {side: y_min, slip: true}
  wall: {side: y_max, temperature: 0}
  part: {side: y_max, x: [10, 15], temperature: 0}
initial: {temperature: 0}
time: steady
results:
  core: {probe: temperature, at: [[10, 0], [15, 0]]}
  heat: {heat_flow: part}
  surface: {probe: temperature, at: [[10.5, 1], [11.5, 1], [12.5, 1], [13.5, 1], [14.5, 1]]}
  carried: {integral: velocity_x*temperature*(10 < x < 15)}
  flow: {integral: velocity_x*(10 < x < 15)}
)";
  const auto decay = [&] {
    const std::vector<double> core = summary()["results"]["core"];
    return std::log(core[0] / core[1]) / 5;
  };
  const auto nusselt = [&] {
    const std::vector<double> surface = summary()["results"]["surface"];
    const double wall = std::reduce(surface.begin(), surface.end()) / 5;
    return 4 * result("heat") / 5 / (0.1 * (wall - result("carried") / result("flow")));
  };
  ASSERT_THAT(run(duct), passes_silently());
  EXPECT_NEAR(decay() / 0.185887, 1, 0.005);
  EXPECT_NEAR(nusselt() / 7.5484, 1, 0.005);
  ASSERT_THAT(run(duct, {"boundaries.wall={side: y_max, flux: 0.1}",
                         "boundaries.part={side: y_max, x: [10, 15], flux: 0.1}"}),
              passes_silently());
  EXPECT_NEAR(nusselt() / (140.0 / 17), 1, 0.005);
  ASSERT_THAT(run(duct, {"grid.y={from: 0, to: 1.5, cells: 25}", "materials={steel: {conductivity: 0.2}}",
                         "regions=[{material: steel, y: [1, 1.5]}]"}),
              passes_silently());
  EXPECT_NEAR(decay() / 0.129269, 1, 0.005);
  EXPECT_NEAR(nusselt() / 7.7738, 1, 0.005);
}

TEST_P(FlowHeat, APipeOfCutCellsHasGraetzsNusseltNumbers) {
  const auto nusselt = [&](const std::string& wall) {
    EXPECT_THAT(run(R"(model: flow
grid: {x: {from: 0, to: 20, cells: 32}, y: {from: 0, to: 1.05, cells: 10}, z: {from: 0, to: 1.05, cells: 10}}
fluid: {viscosity: 0.3, diffusivity: 0.1}
regions: [{boundary: wall, where: y^2 + z^2 > 1}, {boundary: part, x: [10, 15], where: y^2 + z^2 > 1}]
boundaries:
  inlet: {side: x_min, velocity: [2*(1 - y^2 - z^2), 0, 0], temperature: 1}
  outlet: {side: x_max, outflow: true}
  middle: {side: [y_min, z_min], slip: true}
initial: {temperature: 0}
time: steady
solver: {tolerance: 1e-3}
results:
  heat: {heat_flow: part}
  surface: {mean: temperature, boundary: part}
  carried: {integral: velocity_x*temperature*(10 < x < 15)}
  flow: {integral: velocity_x*(10 < x < 15)}
)",
                    {"boundaries.wall=" + wall, "boundaries.part=" + wall}),
                passes_silently());
    return 2 * result("heat") / (2.5 * std::numbers::pi) /
           (0.1 * (result("surface") - result("carried") / result("flow")));
  };
  EXPECT_NEAR(nusselt("{temperature: 0}") / 3.6675, 1, 0.01);
  EXPECT_NEAR(nusselt("{flux: 0.1}") / (48.0 / 11), 1, 0.01);
}

// The expected values are those of biquadratic finite elements. The real capacity would take 1e7 units of
// time.
TEST_P(FlowHeat, AHeatedBlockSettlesAtThePaceOfTheFluid) {
  ASSERT_THAT(run(R"(model: flow
grid: {x: {from: 0, to: 10, cells: 100}, y: {from: 0, to: 1, cells: 24}}
fluid: {viscosity: 0.02, diffusivity: 0.02/0.71}
materials: {block: {conductivity: 0.2/0.71, density: 1e4, specific_heat: 1e3}}
regions: [{material: block, x: [2, 3], y: [0, 0.25], power: 1}]
boundaries: {inlet: {side: x_min, velocity: [6*y*(1 - y), 0], temperature: 0}, outlet: {side: x_max, outflow: true}}
initial: {temperature: 0}
time: steady
solver: {tolerance: 1e-3}
results:
  mean: {mean: temperature, material: block, expect: 5.251, within: 0.05}
  peak: {maximum: temperature, material: block, expect: 5.744, within: 0.05}
  size: {integral: 1, material: block, expect: 0.25, within: 1e-12}
  out: {heat_flow: outlet, expect: -1, within: 1e-3}
  exit: {mean: temperature, boundary: outlet, weight: flow, expect: 1, within: 2e-3}
)"),
              passes_silently());
  EXPECT_LT(summary()["time"], 50);
}

TEST_P(FlowHeat, QuickFormsOfTheConductingCavityAndTheHeatSinkAreMet) {
  ASSERT_LE(run_file("cases/flow/conducting_cavity.yaml", {"parameters.n=24", "time={steady: 1e-3}"}).status,
            1);
  EXPECT_NEAR(result("heat") / 3.7294, 1, 0.025);
  // Pins that are two cells across give no junction temperature, but the air still carries off the power.
  EXPECT_THAT(run_file("cases/flow/heat_sink.yaml", {"parameters.cell=0.002", "time.steady=3e-3"}),
              exits(3, "aluminium: the thermal boundary layer"));
  EXPECT_NEAR((result("exit") - 25) * 1.18 * 1005 * 0.15 * 0.044 * 0.031 / 1.5, 1, 1e-3);
}

constexpr const char* water =
    "fluid={density: 1000, dynamic_viscosity: 1e-3, conductivity: 0.6, specific_heat: 4180}";

// All the power must leave with the water, of which a little conducts back to the inlet.
TEST_P(FlowHeat, AnInletHasTheInitialTemperatureAndLeavesSolidsInsulated) {
  const std::string plate = R"(model: flow
grid: {x: {from: 0, to: 0.03, cells: 20}, y: {from: 0, to: 0.005, cells: 20}}
materials: {copper: {conductivity: 400}}
regions: [{material: copper}, {material: fluid, where: 0.002 < y < 0.00305}]
boundaries:
  inlet: {side: x_min, velocity: [0.01, 0]}
  outlet: {side: x_max, pressure: 0}
  chip: {side: y_min, x: [0.01, 0.02], power: 200}
initial: {temperature: 20}
time: steady
results: {exit: {mean: temperature, boundary: outlet, weight: flow, expect: 20 + 200/(4.18e4*0.00105), within: 0.05}}
)";
  EXPECT_THAT(run(plate, {water}), passes_silently());
  EXPECT_THAT(run(plate, {water, "boundaries.inlet.temperature=20"}), passes_silently());
  EXPECT_THAT(run(R"(model: flow
grid: {x: {from: -0.01, to: 0.01, cells: 32}, y: {from: -0.01, to: 0.01, cells: 32}}
regions: [{boundary: sparger, where: x^2 + y^2 < 0.002^2}, {power: 100}]
boundaries: {sparger: {velocity: [0.5*x, 0.5*y]}, out: {side: [x_min, x_max, y_min, y_max], pressure: 0}}
initial: {temperature: 20}
time: steady
results: {exit: {mean: temperature, boundary: out, weight: flow, expect: 20 + 100/(4180*pi*0.004), within: 0.015}}
)",
                  {water}),
              passes_silently());
}

// The water's own time constant is 8400 s.
TEST_P(FlowHeat, ASealedBoxFindsTheLevelThatItsFilmNeeds) {
  EXPECT_THAT(
      run(R"(model: flow
grid: {x: {from: 0, to: 0.02, cells: 16, stretch: {toward: [0, 0.02], ratio: 4}}, y: {from: 0, to: 0.02, cells: 12}}
boundaries: {heater: {side: x_min, power: 1}, cool: {side: x_max, convection: {h: 10, ambient: 20}}}
time: steady
results: {surface: {mean: temperature, boundary: cool, expect: 25, within: 1e-3}}
)",
          {water, "fluid.gravity=[0, -9.81]", "fluid.expansion=2e-4", "fluid.reference_temperature=20"}),
      passes_silently());
  EXPECT_LT(summary()["time"], 8400);
}

// A rod that conducts 10,000 times as well as the still fluid has one temperature, P ln(R / r) / (2 pi k).
TEST_P(FlowHeat, TheFilmOfAGoodConductorIsOfSecondOrder) {
  const auto error = [&](int cells) {
    EXPECT_THAT(run(R"(model: flow
grid: {x: {from: -1.02, to: 1.05, cells: n}, y: {from: -1.06, to: 1.03, cells: n}}
fluid: {viscosity: 1, diffusivity: 1}
materials: {metal: {conductivity: 1e4}}
regions: [{boundary: cold, where: x^2 + y^2 > 1}, {material: metal, where: x^2 + y^2 < 0.09}, {power: 2*pi, where: x^2 + y^2 < 0.02}]
boundaries: {cold: {temperature: 0}}
initial: {temperature: 0}
time: {steady: 1e-6}
results: {rod: {mean: temperature, material: metal}}
)",
                    {fmt::format("parameters.n={}", cells)}),
                passes_silently());
    return result("rod") + std::log(0.3);
  };
  EXPECT_GT(order_of({16, 23, 32, 45, 64}, error), 1.6);
  EXPECT_LT(std::fabs(error(32)), 0.006);
}

constexpr const char* rod_in_a_stream = R"(model: flow
grid: {x: {from: -1.53, to: 2.47, cells: 64}, y: {from: -1.52, to: 1.48, cells: 48}}
fluid: {viscosity: 1/40, diffusivity: 1/280}
regions: [{boundary: rod, where: x^2 + y^2 < 0.25}]
boundaries:
  inlet: {side: x_min, velocity: [1, 0], temperature: 0}
  outlet: {side: x_max, outflow: true}
  sides: {side: [y_min, y_max], slip: true}
  rod: {temperature: 1}
initial: {temperature: 0}
time: {end: 8}
solver: {tolerance: 1e-2}
results:
  heat: {heat_flow: rod}
  coldest: {minimum: temperature, over_time: minimum, expect: 0, within: 1e-12}
)";

// In oil the thermal boundary layer is far thinner than these cells. Churchill and Bernstein's correlation
// gives a Nusselt number of 35, and streams that took the temperature of cut cells would give 400.
TEST_P(FlowHeat, StreamsDrawNoHeatThatConductionCannotDeliver) {
  ASSERT_THAT(
      run(rod_in_a_stream, {"grid.x.cells=48", "grid.y.cells=36", "fluid.diffusivity=1/28000", "time.end=6"}),
      exits(3, "boundaries.rod: the thermal boundary layer"));
  EXPECT_THAT(result("heat") * 28000 / std::numbers::pi, testing::AllOf(testing::Gt(15), testing::Lt(70)));
}

// Leveque's solution for a plate of length 2 in a unit shear gives the heat 0.8075 (4 / D)^(1/3) D.
TEST_P(FlowHeat, ALayerThatIsThinnerThanTheCellsIsRefusedWhereAResultDependsOnIt) {
  const std::string plate = R"(model: flow
grid: {x: {from: 0, to: 4, cells: 32}, y: {from: 0, to: 1, cells: 6}}
fluid: {viscosity: 0.1, diffusivity: 1e-4}
boundaries:
  inlet: {side: x_min, velocity: [y, 0], temperature: 0}
  outlet: {side: x_max, outflow: true}
  lid: {side: y_max, velocity: [1, 0]}
  plate: {side: y_min, x: [1, 3], temperature: 1}
initial: {velocity: [y, 0], temperature: 0}
time: {steady: 1e-3}
results: {heat: {heat_flow: plate}}
)";
  const std::string refusal = "boundaries.plate: the thermal boundary layer is about 0.5 cells thick or less";
  EXPECT_THAT(run(plate), exits(3, refusal));
  EXPECT_THAT(run(plate, {"initial.temperature=-9"}), exits(3, refusal));
  EXPECT_THAT(run(plate, {"results={hottest: {maximum: temperature}}"}), exits(0, refusal));
  const std::string heated = "boundaries.plate={side: y_min, x: [1, 3], power: 2e-4}";
  EXPECT_THAT(run(plate, {heated, "boundaries.lid.convection={h: 1e-5, ambient: -1}",
                          "results={lost: {heat_flow: lid}, out: {heat_flow: outlet}}"}),
              exits(0, refusal));
  EXPECT_THAT(run(plate, {heated, "results={coldest: {minimum: temperature}}"}), exits(0, refusal));
  EXPECT_THAT(run(plate, {heated, "results={hottest: {maximum: temperature}}"}), exits(3, refusal));
  EXPECT_THAT(run(plate, {"boundaries.plate.temperature=0", "boundaries.lid.temperature=1",
                          "grid.y={from: 0, to: 1, cells: 24, stretch: {toward: 1, ratio: 30}}"}),
              passes_silently());
  ASSERT_THAT(run(plate, {"grid.y={from: 0, to: 1, cells: 16, stretch: {toward: 0, ratio: 8}}"}),
              passes_silently());
  EXPECT_NEAR(result("heat") / 0.0027616, 1, 0.03);
}

// De Vahl Davis's cavity at Ra 1e6 has a Nusselt number of 8.825. Buoyancy makes the layer of velocity as
// thin as that of temperature.
TEST_P(FlowHeat, ABuoyantLayerIsRefusedWhereItsHeatIsOverATenthOff) {
  for (const int cells : {16, 24, 32, 40}) {
    const std::string axis = fmt::format("{{from: 0, to: 1, cells: {}}}", cells);
    const int status =
        run_file("cases/flow/heated_cavity_1e6.yaml", {"grid.x=" + axis, "grid.y=" + axis, "time.steady=1e-2",
                                                       "results={nusselt: {heat_flow: hot}}"})
            .status;
    EXPECT_EQ(status, std::fabs(result("nusselt") / 8.825 - 1) > 0.1 ? 3 : 0) << cells;
  }
}

// A square bar in water at Re 40 gives off 0.1159 on 64 cells a side. Its front meets the stream head-on.
TEST_P(FlowHeat, ALayerUnderAStagnationPointIsRefusedWhereItsHeatIsOverATenthOff) {
  for (const int cells : {10, 14, 20}) {
    const int status =
        run(rod_in_a_stream, {"regions=[{boundary: rod, x: [-0.5, 0.5], y: [-0.5, 0.5]}]",
                              fmt::format("grid.x={{from: -1.5, to: 2.5, cells: {}}}", 4 * cells),
                              fmt::format("grid.y={{from: -1.5, to: 1.5, cells: {}}}", 3 * cells)})
            .status;
    EXPECT_EQ(status, std::fabs(result("heat") / 0.1159 - 1) > 0.1 ? 3 : 0) << cells;
  }
}

// The strip gives off 0.02025 on 24 cells along it, with the cells across stretched toward it.
// Newman (1973) gives the heat of a strip in a unit shear. The strip is n cells long, and begins the share c
// of a cell beyond a face.
constexpr const char* strip_in_shear = R"(model: flow
parameters: {n: 4, c: 0, d: 0.003, peclet: 0.25/d, exact: d*(0.8075*peclet^(1/3) + 0.7059/peclet^(1/6) - 0.1984/peclet^(1/3))}
grid: {x: {from: 0, to: 3, cells: 6*n}, y: {from: 0, to: 1, cells: 20, stretch: {toward: [0], ratio: 8}}}
fluid: {viscosity: 1, diffusivity: d}
boundaries:
  inlet: {side: x_min, velocity: [y, 0], temperature: 0}
  outlet: {side: x_max, outflow: true}
  lid: {side: y_max, velocity: [1, 0]}
  strip: {side: y_min, x: [1 + c/(2*n), 1.5 + c/(2*n)], temperature: 1/exact}
initial: {velocity: [y, 0], temperature: 0}
time: steady
results: {ratio: {heat_flow: strip}}
)";

TEST_P(FlowHeat, AShortHeaterHasItsEdgesInPlace) {
  ASSERT_THAT(run(strip_in_shear), passes_silently());
  EXPECT_NEAR(result("ratio"), 1, 0.015);
  ASSERT_THAT(run(strip_in_shear, {"parameters.c=0.4"}), passes_silently());
  EXPECT_NEAR(result("ratio"), 1, 0.04);
}

TEST_P(FlowHeat, AHeaterThatIsTooShortForItsCellsIsRefused) {
  for (const int cells : {1, 2, 6}) {
    const int status =
        run(strip_in_shear, {fmt::format("parameters.n={}", cells), "parameters.c=0.5", "parameters.d=5e-5"})
            .status;
    EXPECT_EQ(status, std::fabs(result("ratio") - 1) > 0.1 ? 3 : 0) << cells;
    EXPECT_EQ(status, cells < 6 ? 3 : 0) << cells;
  }
}

TEST_P(FlowHeat, ALayerThatWasTooThinWhileAFanRanIsRefusedAfterARestartToo) {
  const std::string duct = R"(model: flow
grid: {x: {from: 0, to: 2, cells: 12}, y: {from: 0, to: 1, cells: 6}}
fluid: {viscosity: 0.01, diffusivity: 1e-3}
boundaries:
  inlet: {side: x_min, velocity: [8*(t < 20), 0], temperature: 0}
  outlet: {side: x_max, outflow: true}
  plate: {side: y_min, temperature: 1}
initial: {temperature: 0}
time: {end: 100}
results: {heat: {heat_flow: plate, over_time: integral}}
output: {formats: [], checkpoints: true}
)";
  scratch.write("duct.yaml", duct);
  const Arguments words{"run", scratch.path("duct.yaml"), "--out", scratch.path("out")};
  const std::string refusal = "boundaries.plate: the thermal boundary layer was for a time about 0.";
  EXPECT_THAT(heptad(words), exits(3, refusal));
  EXPECT_THAT(heptad(words, {"--restart", "--set", "time.end=110"}), exits(3, refusal));
}

// A rod in water at Re 40 gives off 0.1063, by central differences on 48 and 64 cells a diameter. Upwind
// values in the cut cells would give a fifth more.
TEST_P(FlowHeat, AThinLayerOnACurvedWallKeepsItsHeatOrIsRefused) {
  ASSERT_THAT(run(rod_in_a_stream), exits(0, "boundaries.rod: the thermal boundary layer is about 1."));
  EXPECT_NEAR(result("heat") / 0.1063, 1, 0.07);
  EXPECT_THAT(
      run(rod_in_a_stream,
          {"fluid.diffusivity=1/2800", "time.end=4",
           "materials={metal: {conductivity: 10, density: 1e-3, specific_heat: 1}}",
           "regions=[{material: metal, where: x^2 + y^2 < 0.25}, {boundary: rod, where: x^2 + y^2 < 0.04}]"}),
      exits(3, "metal: the thermal boundary layer"));
}

// The nozzle's velocity has a divergence of 4. Its heat is all carried, and it has no boundary layer.
TEST_P(FlowHeat, AHotInletOnAnObstacleGivesItsHeatAtTheStepsOfTheFlow) {
  for (const auto& [shape, volume] :
       {std::pair{"x: [0.42, 0.63], y: [0.41, 0.62]", 0.0441},
        {"where: (x - 0.5)^2 + (y - 0.48)^2 < 0.0225", 0.0225 * std::numbers::pi}}) {
    ASSERT_THAT(run(R"(model: flow
grid: {x: {from: 0, to: 2, cells: 40}, y: {from: 0, to: 1, cells: 20}}
fluid: {viscosity: 0.02, diffusivity: 1e-5}
boundaries:
  inlet: {side: x_min, velocity: [1, 0], temperature: 20}
  nozzle: {velocity: [2*(x - 0.5), 2*(y - 0.48)], temperature: 80}
  outlet: {side: x_max, pressure: 0}
initial: {temperature: 20}
time: {end: 2}
results: {heat: {heat_flow: nozzle}}
)",
                    {fmt::format("regions=[{{boundary: nozzle, {}}}]", shape)}),
                passes_silently());
    EXPECT_NEAR(result("heat") / (80 * 4 * volume), 1, 0.005) << shape;
    EXPECT_LT(summary()["steps"], 600) << shape;
  }
}

// A wave travels with a uniform stream, and decays. The region makes the conduction model take the
// temperature.
TEST_P(FlowHeat, SplitConductionIsOfSecondOrder) {
  const auto error = [&](int cells) {
    EXPECT_THAT(run(R"(model: flow
grid: {x: {from: 0, to: 2*pi, cells: n, periodic: true}, y: {from: 0, to: 2*pi, cells: n, periodic: true}}
fluid: {viscosity: 0.01, diffusivity: 0.3}
regions: [{source: 2*t}]
initial: {velocity: [1, 0.5], temperature: sin(x)*cos(y)}
time: {end: 1, step: 2/n, tolerance: 0.1}
results: {error: {integral: (temperature - 1 - exp(-0.6)*sin(x - 1)*cos(y - 0.5))^2}}
)",
                    {fmt::format("parameters.n={}", cells)}),
                passes_silently());
    return std::sqrt(result("error"));
  };
  EXPECT_NEAR(order_of({16, 32, 64}, error), 2, 0.15);
}

// A stirred, insulated tank holds a block with a pulse of power. The fluid's capacity is 2, and the
// block's 6.
TEST_P(FlowHeat, AClosedTankKeepsItsHeat) {
  ASSERT_THAT(run(R"(model: flow
grid: {x: {from: 0, to: 1, cells: 20}, y: {from: 0, to: 1, cells: 20}}
fluid: {density: 4, specific_heat: 0.5, dynamic_viscosity: 0.01, conductivity: 0.01}
materials: {iron: {conductivity: 1, density: 2, specific_heat: 3}}
regions: [{material: iron, x: [0.4, 0.6], y: [0.5, 0.7], power: 5*(0.1 < t < 0.3)}]
boundaries: {lid: {side: y_max, velocity: [1, 0]}}
initial: {temperature: 300}
time: {end: 3}
solver: {tolerance: 1e-11}
results: {fluid: {integral: 2*(temperature - 300)}, iron: {integral: 6*(temperature - 300), material: iron}}
)"),
              passes_silently());
  EXPECT_NEAR(result("fluid") + result("iron"), 1, 1e-4);
  EXPECT_GT(result("fluid"), 0.1);
}

TEST_P(FlowHeat, TemperatureKeepsItsBoundsAtAnyStepAndPecletNumber) {
  std::mt19937 random(23);
  for (int trial = 0; trial < 8; ++trial) {
    const auto draw = [&](double from, double to) {
      return std::uniform_real_distribution(from, to)(random);
    };
    EXPECT_THAT(run(R"(model: flow
grid: {x: {from: 0, to: 3, cells: 30}, y: {from: 0, to: 1, cells: 14, stretch: {toward: 0, ratio: 4}}}
boundaries: {inlet: {side: x_min, velocity: [1, 0], temperature: 20 + 40*(y < 0.5)}, outlet: {side: x_max, outflow: true}}
initial: {temperature: 20}
results:
  hottest: {maximum: temperature, over_time: maximum, expect: 59.5, within: 0.5}
  coldest: {minimum: temperature, over_time: minimum, expect: 20, within: 1e-12}
)",
                    {fmt::format("fluid={{viscosity: 0.003, diffusivity: {}}}", std::pow(10, draw(-6, -2))),
                     fmt::format("time={{end: 3, step: {}}}", draw(0.01, 1)),
                     trial % 2 == 0
                         ? "regions=[]"
                         : fmt::format("regions=[{{boundary: rod, where: (x - {})^2 + (y - {})^2 < 0.04}}]",
                                       draw(0.8, 1), draw(0.4, 0.6))}),
                passes_silently())
        << trial;
  }
}

// The stress (nu + l^2 |du/dy|) du/dy is linear across the channel, which gives the profile in closed form.
TEST_P(FlowHeat, SmagorinskysModelThickensALaminarChannelAndVremansLeavesIt) {
  const std::string channel = R"(model: flow
grid: {x: {from: 0, to: 1, cells: 1, periodic: true}, y: {from: -1, to: 1, cells: 64}}
fluid: {viscosity: 0.01, force: [0.05, 0], turbulence: {model: smagorinsky, length: 0.1}}
time: steady
results: {mean: {mean: velocity_x}, peak: {maximum: velocity_x}}
)";
  ASSERT_THAT(run(channel), passes_silently());
  EXPECT_NEAR(result("mean") / 0.680596, 1, 0.003);
  EXPECT_NEAR(result("peak") / 1.087235, 1, 0.003);
  ASSERT_THAT(run(channel, {"fluid.turbulence=vreman"}), passes_silently());
  EXPECT_NEAR(result("mean") / (5.0 / 3), 1, 0.001);
}

// The energies at t = 5 are those of another staggered code on the same grid.
TEST_P(FlowHeat, TheTaylorGreenVortexLosesEachModelsEnergy) {
  const auto settings = [](const std::string& model, double end) {
    return Arguments{"parameters.n=64", "fluid.turbulence=" + model, fmt::format("time={{end: {}}}", end),
                     "results={energy: {mean: kinetic_energy}, loss: {mean: dissipation}}"};
  };
  const std::string file = "cases/flow/taylor_green.yaml";
  ASSERT_THAT(run_file(file, settings("{model: smagorinsky, length: 0.1}", 1e-3)), passes_silently());
  EXPECT_NEAR((result("loss") - 0.75 / 1600) / 0.00837368, 1, 0.02);
  ASSERT_THAT(run_file(file, settings("vreman", 5)), passes_silently());
  EXPECT_NEAR(result("energy"), 0.11434, 3e-4);
}

}  // namespace
}  // namespace heptad
