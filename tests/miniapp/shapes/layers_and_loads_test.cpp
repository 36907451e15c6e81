// Layers, patches and loads whose edges lie within cells.
#include <fmt/format.h>

#include <random>

#include "discretization/mesh/grid.hpp"
#include "tests/miniapp/shapes/shape_test.hpp"

namespace heptad {
namespace {

class WithinCells : public ShapeTest {};
INSTANTIATE_TEST_SUITE_P(On, WithinCells, each_backend(), backend_label);

// Five random layers, from several cells to a millionth of one, with a contact between each two.
struct RandomLayers {
  RandomLayers(std::mt19937& random, const std::string& axis, bool by_formula) {
    const auto draw = [&](double from, double to) {
      return std::uniform_real_distribution(from, to)(random);
    };
    edges = {draw(0.02, 0.15)};
    for (int n = 0; n < 5; ++n) {
      edges.push_back(edges.back() + std::pow(10, n == 2 ? draw(-1, -0.7) : draw(-6, -0.8)));
      conductivities.push_back(std::pow(10, draw(-4, 2)));
      contacts.push_back(n == 0 ? 0 : draw(0, 0.3));
      materials += fmt::format("m{}: {{conductivity: {}, density: {}, specific_heat: 1}}, ", n,
                               conductivities[n], n + 1);
      regions += fmt::format(fmt::runtime(by_formula ? ", {{material: m{0}, where: {2} <= {1} < {3}}}"
                                                     : ", {{material: m{0}, {1}: [{2}, {3}]}}"),
                             n, axis, edges[n], edges[n + 1]);
      if (n > 0) joints += fmt::format("{{between: [m{}, m{}], resistance: {}}}, ", n - 1, n, contacts[n]);
    }
  }

  double thickness(int n) const { return edges[n + 1] - edges[n]; }

  // The resistance from the first surface to a share of the way through layer n.
  double resistance_to(int n, double share) const {
    return (n > 0 ? resistance_to(n - 1, 1) : 0) + contacts[n] + share * thickness(n) / conductivities[n];
  }

  std::vector<double> edges;
  std::vector<double> conductivities;
  std::vector<double> contacts;
  std::string materials;
  std::string regions;
  std::string joints;
};

TEST_P(WithinCells, LightThatASkinAbsorbsKeepsItsPower) {
  for (const double depth : {0.2, 0.03, 0.005}) {
    ASSERT_THAT(run(fmt::format(R"(model: heat
grid: {{x: {{from: 0, to: 1, cells: 16}}, y: {{from: 0, to: 1, cells: 16}}, z: {{from: 0, to: 1, cells: 16}}}}
materials: {{glass: {{conductivity: 1}}}}
regions: [{{source: exp(-z/{0})/{0}}}]
boundaries: {{back: {{side: z_max, temperature: 0}}}}
results: {{lost: {{heat_flow: back}}}}
)",
                                depth)),
                exits(0));
    EXPECT_NEAR(result("lost"), std::expm1(-1 / depth), 1e-4) << depth;
  }
}

TEST_P(WithinCells, LayersAcrossTheFlowAreExactHoweverThin) {
  std::mt19937 random(22);
  for (int trial = 0; trial < 24; ++trial) {
    const RandomLayers layers(random, "x", trial % 3 == 0);
    const double film = trial % 2 == 0 ? 0 : 0.13;
    const double flux = 100 / (film + layers.resistance_to(4, 1) + 0.04);
    double mass = 0;
    for (int n = 0; n < 5; ++n) mass += (n + 1) * layers.thickness(n);
    const int probed = trial % 5;
    ASSERT_THAT(run(fmt::format(R"(model: heat
grid: {{x: {{from: 0, to: 1.1, cells: 11, stretch: {{toward: 0, ratio: 1.5}}}}, y: {{from: 0, to: 1, cells: 2}}}}
materials: {{{}}}
regions: [{{boundary: cold}}, {{boundary: hot, x: [0, {}]}}{}]
contacts: [{}]
boundaries: {{hot: {{convection: {{resistance: {}, ambient: 100}}}}, cold: {{convection: {{h: 25, ambient: 0}}}}}}
solver: {{tolerance: 1e-13}}
results:
  flux: {{heat_flow: hot}}
  inside: {{probe: temperature, at: [{}, 0.3]}}
  lowest: {{minimum: temperature}}
  mass: {{integral: density}}
)",
                                layers.materials, layers.edges[1], layers.regions, layers.joints, film,
                                layers.edges[probed] + 0.3 * layers.thickness(probed))),
                passes_silently())
        << trial;
    EXPECT_NEAR(result("flux") / flux, 1, 1e-6) << trial;
    EXPECT_NEAR(result("inside"), 100 - flux * (film + layers.resistance_to(probed, 0.3)), 1e-4) << trial;
    EXPECT_NEAR(result("lowest"), 0.04 * flux, 1e-4) << trial;
    EXPECT_NEAR(result("mass") / mass, 1, 1e-7) << trial;
  }
}

TEST_P(WithinCells, TheExtremesOfAMaterialIncludeItsInterfaces) {
  for (const char* edge : {"0.5", "0.53", "0.58"}) {
    EXPECT_THAT(run(R"(model: heat
parameters: {edge: 0.5, between: (1 - edge)/(1 - 0.9*edge)}
grid: {x: {from: 0, to: 1, cells: 10}}
materials: {brick: {conductivity: 10}, foam: {conductivity: 1}}
regions: [{material: brick}, {material: foam, x: [edge, 1]}]
boundaries: {hot: {side: x_min, temperature: 1}, cold: {side: x_max, temperature: 0}}
results:
  foam: {maximum: temperature, material: foam, expect: between, within: 1e-8}
  brick: {minimum: temperature, material: brick, expect: between, within: 1e-8}
)",
                    {std::string("parameters.edge=") + edge}),
                passes_silently())
        << edge;
  }
}

TEST_P(WithinCells, LayersAlongTheFlowAreExactHoweverThin) {
  std::mt19937 random(23);
  for (int trial = 0; trial < 12; ++trial) {
    const RandomLayers layers(random, "z", trial % 3 == 0);
    double conductance = 0;
    for (int n = 0; n < 5; ++n) conductance += layers.conductivities[n] * layers.thickness(n) * 0.5 / 2;
    ASSERT_THAT(run(fmt::format(R"(model: heat
grid: {{x: {{from: 0, to: 2, cells: 5}}, y: {{from: 0, to: 0.5, cells: 3}}, z: {{from: 0, to: 1.1, cells: 9}}}}
materials: {{{}}}
regions: [{{boundary: air}}{}]
contacts: [{}]
boundaries: {{hot: {{side: x_min, temperature: 1}}, cold: {{side: x_max, temperature: 0}}, air: {{flux: 0}}}}
solver: {{tolerance: 1e-13}}
results: {{flow: {{heat_flow: hot}}, inside: {{probe: temperature, at: [0.1, 0.2, {}], expect: 0.95, within: 1e-6}}}}
)",
                                layers.materials, layers.regions, layers.joints, layers.edges[2] + 0.01)),
                passes_silently())
        << trial;
    EXPECT_NEAR(result("flow") / conductance, 1, 1e-6) << trial;
  }
}

// The grid of ISO 10211's second case has no face on any edge, and cells thicker than its aluminium.
TEST_P(WithinCells, AThinProfileBridgesAnInsulatorOnAnyGrid) {
  ASSERT_THAT(run_file("cases/heat/iso_10211_2.yaml",
                       {"grid={x: {from: 0, to: 0.5, cells: 217}, y: {from: 0, to: 0.0475, cells: 23}}",
                        "results={loss: {heat_flow: room}}"}),
              passes_silently());
  EXPECT_NEAR(result("loss"), 9.5, 0.5);
}

constexpr const char* plate_case = R"(model: heat
grid: {x: {from: 0, to: 1, cells: 11}, y: {from: 0, to: 1, cells: 10}, z: {from: 0, to: 0.2, cells: 4}}
materials: {steel: {conductivity: 30, density: 1, specific_heat: 1}}
boundaries: {table: {side: z_min, convection: {h: 5, ambient: 0}}}
results: {out: {heat_flow: table}}
)";

TEST_P(WithinCells, PatchesNestByTheirTrueShapes) {
  const Arguments patches{
      "boundaries.dot={side: z_max, x: [0.51, 0.52], y: [0.51, 0.53], flux: 1000}",
      "boundaries.disc={side: z_max, where: (x - 0.5)^2 + (y - 0.5)^2 < 0.09, flux: 10}",
      "boundaries.strip={side: z_max, x: [0.13, 0.87], power: 2, convection: {h: 0, ambient: 9}}"};
  ASSERT_THAT(run(plate_case, patches), passes_silently());
  const double disc = std::numbers::pi * 0.09;
  EXPECT_NEAR(balance_of("boundaries", "dot")["area"], 2e-4, 1e-12);
  EXPECT_NEAR(balance_of("boundaries", "disc")["area"], disc - 2e-4, 5e-4);
  EXPECT_NEAR(balance_of("boundaries", "strip")["area"], 0.74 - disc, 5e-4);
  EXPECT_NEAR(balance_of("boundaries", "strip")["flow"], 2, 1e-12);
  EXPECT_NEAR(balance_of("boundaries", nullptr)["area"], 0.26 + 0.8, 1e-12);
  EXPECT_NEAR(result("out"), -(0.2 + 10 * (disc - 2e-4) + 2), 5e-3);
  EXPECT_THAT(run(plate_case, {patches[1], "boundaries.half={side: z_max, x: [0, 0.53], flux: 1}"}),
              exits(2, "overlaps part of"));
}

// By Archimedes, the area of a sphere between two planes is 2 pi R times their distance.
TEST_P(WithinCells, ABoundaryClaimsPartOfACurvedSurface) {
  const std::string ball = R"(model: heat
grid: {x: {from: -1.1, to: 1.13, cells: 24}, y: {from: -1.1, to: 1.1, cells: 25}, z: {from: -1.2, to: 1.1, cells: 24}}
materials: {steel: {conductivity: 30}}
regions: [{boundary: air, outside: true, where: x^2 + y^2 + z^2 < 1, z: [-0.83, 2]}]
boundaries:
  pole: {part_of: cap, where: 0.1*x + z > 0.9*sqrt(1.01), flux: 0}
  cap: {part_of: air, z: [0.31, 2], power: 7}
  foot: {part_of: air, z: [-0.83, -0.83], temperature: 0}
  air: {flux: 0}
results:
  pole: {area: pole, expect: 2*pi*0.1, within: 0.002}
  cap: {area: cap, expect: 2*pi*0.59, within: 0.003}
  foot: {area: foot, expect: pi*(1 - 0.83^2), within: 0.002}
  rest: {area: air, expect: 2*pi*1.14, within: 0.003}
  drained: {heat_flow: foot, expect: -7, within: 1e-5}
)";
  EXPECT_THAT(run(ball), passes_silently());
  EXPECT_THAT(run(ball, {"boundaries.pole.where=x > 0"}), exits(2, "overlaps part of"));
  EXPECT_THAT(run(ball, {"boundaries.pole.where=x > 5"}), exits(2, "holds no part"));
  EXPECT_THAT(run(ball, {"boundaries.cap.part_of=pole"}), exits(2, "leads to no boundary"));
}

TEST_P(WithinCells, AFluxBesideAFilmSharesItsSurface) {
  EXPECT_THAT(run(R"(model: heat
grid: {x: {from: 0, to: 0.2, cells: 3}}
materials: {brick: {conductivity: 0.8}}
boundaries:
  sunny: {side: x_min, flux: 500, convection: {h: 20, ambient: 5}}
  room: {side: x_max, temperature: 20}
results:
  through: {heat_flow: sunny, expect: 10/0.3, within: 1e-6}
  surface: {probe: temperature, at: 0, expect: 20 + 2.5/0.3, within: 1e-6}
  hottest: {maximum: temperature, expect: 20 + 2.5/0.3, within: 1e-6}
)"),
              passes_silently());
}

// `abs` changes no value, but keeps a formula from being separated by axes.
TEST_P(WithinCells, ASpotOfAnyWidthKeepsItsPowerWhereverItLies) {
  std::mt19937 random(24);
  for (int trial = 0; trial < 12; ++trial) {
    const auto draw = [&] { return std::uniform_real_distribution(0.4, 0.6)(random); };
    const double w = std::pow(10, -1.4 - 0.3 * trial);
    const std::string r2 = fmt::format("((x - {})^2 + (y - {})^2)", draw(), draw());
    for (const std::string& load :
         {fmt::format("boundaries.spot={{side: z_max, flux: exp(-{}/{})/(pi*{})}}", r2, w * w, w * w),
          fmt::format("boundaries.spot={{side: z_max, flux: exp(-abs{}/{})/(pi*{})}}", r2, w * w, w * w),
          fmt::format("regions=[{{source: exp(-abs({} + (z - 0.11)^2)/{})/(pi*{})^1.5}}]", r2, w * w / 4,
                      w * w / 4),
          fmt::format("boundaries.spot={{side: z_max, flux: ({} < {})/(pi*{})}}", r2, w * w, w * w),
          fmt::format("regions=[{{source: exp(-({} + (z - 0.11)^2)/{})/(pi*{})^1.5}}]", r2, w * w / 4,
                      w * w / 4)}) {
      ASSERT_THAT(run(plate_case, {load}), passes_silently());
      EXPECT_NEAR(result("out"), -1, 3e-3) << load;
    }
  }
}

// The jump of `mod` lies in the cell that holds most of the wire, and the quadrature meets it first.
TEST_P(WithinCells, ASourceThatRepeatsKeepsItsPower) {
  const std::string slab = R"(model: heat
grid: {x: {from: 0, to: 3, cells: 3}, y: {from: -2, to: 2, cells: 4}, z: {from: 0, to: 1, cells: 1}}
materials: {screed: {conductivity: 1}}
boundaries: {cold: {side: [y_min, y_max], temperature: 0}}
results: {out: {heat_flow: cold, expect: -1, within: 0.007}}
)";
  for (const char* source :
       {"((mod(x + 1.7, 3) - 0.75)^2 + (y - 0.3)^2 < 0.15^2)/(pi*0.15^2)",
        "((mod(x + 1.7, 3) - 0.6)^2 + (y - 0.3)^2 + (z - 0.5)^2 < 0.3^2)/(4*pi/3*0.3^3)"})
    EXPECT_THAT(run(slab, {fmt::format("regions=[{{source: '{}'}}]", source)}), passes_silently()) << source;
}

// A Gaussian of the distance has the integral pi w^2 over a sphere through its centre, whatever the radius.
// The ball holds half of its volume integral, less w / (2 sqrt(pi) R).
TEST_P(WithinCells, ASpotOnACurvedWallKeepsItsPower) {
  const std::string ball = R"(model: heat
grid: {x: {from: -0.6, to: 0.62, cells: 12}, y: {from: -0.6, to: 0.6, cells: 13}, z: {from: -0.61, to: 0.6, cells: 12}}
materials: {steel: {conductivity: 30}}
regions: [{boundary: skin, where: x^2 + y^2 + z^2 > 0.25}]
boundaries: {skin: {convection: {h: 1, ambient: 0}}}
results: {skin: {mean: temperature, boundary: skin}}
)";
  std::mt19937 random(25);
  for (int trial = 0; trial < 8; ++trial) {
    const auto draw = [&] { return std::normal_distribution()(random); };
    const double w = std::pow(10, -1.1 - 0.3 * trial);
    Point at = trial == 4 ? Point{1, 1, 1} : Point{draw(), draw(), draw()};
    at = (0.5 / length_of(at)) * at;
    const std::string r2 =
        fmt::format("((x - {})^2 + (y - {})^2 + (z - {})^2)/{}", at[0], at[1], at[2], w * w);
    const double half = 0.5 - w / std::sqrt(std::numbers::pi);
    for (const std::string& load : {fmt::format("boundaries.skin.flux=exp(-{})/(pi*{})", r2, w * w),
                                    fmt::format("boundaries.skin.flux=({} < 1)/(pi*{})", r2, w * w),
                                    fmt::format("regions=[{{boundary: skin, where: x^2 + y^2 + z^2 > 0.25}}, "
                                                "{{source: exp(-{})/(pi*{})^1.5/{}}}]",
                                                r2, w * w, half)}) {
      ASSERT_THAT(run(ball, {load}), passes_silently());
      EXPECT_NEAR(result("skin") * balance_of("boundaries", "skin")["area"].get<double>(), 1, 7e-3) << load;
    }
  }
}

// The die spans the plate's width or a part of it. With the former, its top is at q (1/h + d/k + R + d/(2
// k)).
TEST_P(WithinCells, AChipKeepsItsContactWhereverTheFacesLie) {
  const std::string chip = R"(model: heat
parameters: {cells: 80, half: 0.005}
grid: {x: {from: -0.02, to: 0.02, cells: 40}, y: {from: 0, to: 0.005, cells: cells}}
materials: {copper: {conductivity: 400}, silicon: {conductivity: 120}}
contacts: [{between: [copper, silicon], resistance: 1e-4}]
regions:
  - {boundary: air}
  - {material: copper, y: [0, 0.003]}
  - {material: silicon, x: [-half, half], y: [0.003, 0.0035], power: 5000}
boundaries: {air: {flux: 0}, cold: {side: y_min, convection: {h: 20000, ambient: 0}}}
results: {top: {maximum: temperature}}
)";
  ASSERT_THAT(run(chip), passes_silently());
  const double on_faces = result("top");
  const Arguments by_formulas{
      "regions[1]={material: copper, where: y < 0.003}",
      "regions[2]={material: silicon, x: [-half, half], where: 0.003 <= y < 0.0035, power: 5000}"};
  for (const int cells : {4, 7, 12, 21, 24, 42, 44}) {
    const std::string grid = fmt::format("parameters.cells={}", cells);
    ASSERT_THAT(run(chip, {grid}), passes_silently());
    EXPECT_NEAR(result("top") / on_faces, 1, 2e-3) << cells;
    ASSERT_THAT(run(chip, {grid, "parameters.half=0.02"}), passes_silently());
    EXPECT_NEAR(result("top"), 125000 * (1 / 20000.0 + 0.003 / 400 + 1e-4 + 0.00025 / 120), 1e-4) << cells;
    ASSERT_THAT(run(chip, {grid, by_formulas[0], by_formulas[1]}), passes_silently());
    EXPECT_NEAR(result("top") / on_faces, 1, 0.4 / cells) << cells;
  }
  EXPECT_THAT(run(chip, {"parameters.cells=6", by_formulas[0], by_formulas[1],
                         "regions[2].where=0.003 <= y < 0.0032"}),
              exits(2, "the heated layer at"));
}

TEST_P(WithinCells, AllTheHeatOfACartridgePassesItsContact) {
  EXPECT_THAT(run(R"(model: heat
grid: {x: {from: -1.02, to: 1.05, cells: 41}, y: {from: -1.06, to: 1.03, cells: 40}}
materials: {block: {conductivity: 200}, heater: {conductivity: 100}}
contacts: [{between: [block, heater], resistance: 1}]
regions:
  - {boundary: cold}
  - {material: block, where: x^2 + y^2 < 1}
  - {material: heater, where: x^2 + y^2 < 0.04, power: 2*pi}
boundaries: {cold: {temperature: 0}}
results: {core: {maximum: temperature, expect: 5 + log(5)/200 + 0.005, within: 0.05}}
)"),
              passes_silently());
}

TEST_P(WithinCells, ASpotAboutAsWideAsItsCellKeepsItsPower) {
  const std::string cube = R"(model: heat
grid: {x: {from: -5.5, to: 5.5, cells: 11}, y: {from: -5.5, to: 5.5, cells: 11}, z: {from: -5.5, to: 5.5, cells: 11}}
materials: {glass: {conductivity: 1}}
boundaries: {table: {side: z_min, temperature: 0}}
results: {out: {heat_flow: table}}
)";
  for (const double w : {0.45, 0.51, 0.6, 0.72, 0.88, 1.1}) {
    for (const auto& [square, power] : {std::pair{"x^2", 121 * std::sqrt(std::numbers::pi) * w},
                                        {"(x^2 + y^2)", 11 * std::numbers::pi * w * w},
                                        {"abs(x^2 + y^2)", 11 * std::numbers::pi * w * w},
                                        {"(x^2 + y^2 + z^2)", std::pow(std::numbers::pi * w * w, 1.5)},
                                        {"abs(x^2 + y^2 + z^2)", std::pow(std::numbers::pi * w * w, 1.5)}}) {
      ASSERT_THAT(run(cube, {fmt::format("regions=[{{source: exp(-{}/{})}}]", square, w * w)}),
                  passes_silently());
      EXPECT_NEAR(result("out") / power, -1, 3e-3) << square << ' ' << w;
    }
  }
}

// The plate is insulated and starts at 0, so the integral of its temperature is the heat that it was given.
TEST_P(WithinCells, MovingBeamsGiveTheirExactHeat) {
  const std::string gaussian = "exp(-((x - 0.3 - 0.4*t)^2 + (y - 0.5)^2)/0.02^2)/(pi*0.02^2)";
  const std::string square = "if(abs(x - 0.5) < 0.013 and abs(y - 0.43) < 0.2, 2*t, 0)";
  for (const auto& [load, heat] : std::initializer_list<std::pair<std::string, double>>{
           {"boundaries.laser={side: z_max, flux: " + gaussian + "}", 1},
           {"boundaries.laser={side: z_max, flux: '" + square + "'}", 0.0104},
           {"regions=[{source: " + gaussian + "*exp((z - 0.2)/0.001)/0.001}]", 1},
           {fmt::format("regions=[{{source: '3*{} - {}'}}]", gaussian, square), 0.2 * (3 - 0.0104)},
           {"regions=[{source: 'if(x > 0.5, sqrt(x - 0.5)*y, 0)'}]", 0.2 * std::sqrt(0.125) / 3},
           {"regions=[{source: 'if(t < 0.5, x*(y*sqrt(0.5 - t)), 0)'}]", 0.1 * std::sqrt(0.125) / 3},
           {fmt::format("regions=[{{source: 'if(x > 0.3 + 0.4*t, 3*{0}, {0})'}}]", gaussian), 0.4},
           {"regions=[{source: exp(800 + x - (y + 800))}]", 0.2 * std::expm1(1) * -std::expm1(-1)}}) {
    ASSERT_THAT(run(plate_case, {load, "boundaries.table={side: z_min, flux: 0}", "initial=0",
                                 "time={end: 1, step: 0.1, scheme: crank_nicolson}",
                                 "results={heat: {integral: temperature}}"}),
                passes_silently());
    EXPECT_NEAR(result("heat") / heat, 1, 5e-4) << load;
  }
}

TEST_P(WithinCells, ASeparableSourceInACylinderIsWeightedByTheRadius) {
  EXPECT_THAT(run(R"(model: heat
grid: {r: {from: 0, to: 1, cells: 5}, z: {from: 0, to: 1, cells: 4}}
materials: {glass: {conductivity: 1}}
regions: [{source: exp(-r^2/0.01 - z/0.02)/(0.01*0.02*pi)}]
boundaries: {back: {side: z_max, temperature: 0}}
results: {lost: {heat_flow: back, expect: -1, within: 1e-4}}
)"),
              passes_silently());
}

TEST_P(WithinCells, AProfileSpreadsExactlyItsPowerAsItMoves) {
  const std::string profile = "power: 20*t, profile: exp(-((x - 0.2 - 0.5*t)^2 + y^2)/0.03^2)";
  for (const std::string& load :
       {"boundaries.laser={side: z_max, " + profile + "}", "regions=[{z: [0.17, 0.2], " + profile + "}]"}) {
    for (const char* time : {"time={end: 1}", "time={end: 1, step: 0.1, scheme: crank_nicolson}"}) {
      ASSERT_THAT(run(plate_case, {load, "boundaries.table={side: z_min, flux: 0}", "initial=0", time,
                                   "results={heat: {integral: temperature}}"}),
                  passes_silently());
      EXPECT_NEAR(result("heat"), 10, 1e-6) << load << time;
    }
  }
  EXPECT_NEAR(balance_of("regions", "regions[0]")["volume"], 0.03, 1e-12);
  EXPECT_NEAR(balance_of("regions", "regions[0]")["power"], 20, 1e-9);
  EXPECT_THAT(run(plate_case, {"regions=[{power: 1, profile: x - 0.3}]"}), exits(2, "is negative"));
  EXPECT_THAT(run(plate_case, {"regions=[{power: 1, profile: x > 2}]"}), exits(2, "would be lost"));
}

TEST_P(WithinCells, ACutCellStartsWithTheHeatOfItsParts) {
  EXPECT_THAT(run(R"(model: heat
grid: {x: {from: 0, to: 1, cells: 7}, y: {from: 0, to: 1, cells: 5}}
materials: {water: {conductivity: 1, density: 4, specific_heat: 1}, iron: {conductivity: 2, density: 9, specific_heat: 1}}
regions: [{material: water, initial: 10}, {material: iron, initial: 90, x: [0.2, 0.53], y: [0.1, 0.7]}]
time: {end: 200}
results: {mixed: {mean: temperature, expect: (0.802*40 + 0.198*810)/(0.802*4 + 0.198*9), within: 1e-3}}
)"),
              passes_silently());
}

}  // namespace
}  // namespace heptad
