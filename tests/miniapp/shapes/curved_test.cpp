// Curved surfaces against exact solutions. The numbered problems are those of the engineering reference set.
#include <fmt/format.h>

#include "tests/miniapp/shapes/shape_test.hpp"

namespace heptad {
namespace {

class CurvedShapes : public ShapeTest {};
INSTANTIATE_TEST_SUITE_P(On, CurvedShapes, each_backend(), backend_label);

TEST_P(CurvedShapes, AQuenchedSphereFollowsItsSeries) {
  EXPECT_THAT(run_file("cases/heat/quenched_sphere.yaml"), passes_silently());
  const auto error_of_mean = [&](int n) {
    run_file("cases/heat/quenched_sphere.yaml",
             {fmt::format("parameters.n={}", n), "time={end: 30, step: 0.5, scheme: tr_bdf2}"});
    return result("mean") - 327.019;
  };
  EXPECT_NEAR(order_of({16, 24, 32}, error_of_mean), 2, 0.15);
}

constexpr const char* shell_case = R"(model: heat
parameters: {n: 64, a: 0.0013, b: -0.0007}
grid: {x: {from: -0.11, to: 0.11, cells: n}, y: {from: -0.11, to: 0.11, cells: n}}
materials: {lagging: {conductivity: 0.5}}
regions: [{boundary: air, where: (x - a)^2 + (y - b)^2 > 0.1^2}, {boundary: pipe, where: (x - a)^2 + (y - b)^2 < 0.05^2}]
boundaries: {pipe: {temperature: 150}, air: {convection: {h: 10, ambient: 20}}}
results:
  loss: {heat_flow: pipe, expect: 342.294, within: 0.68}
  skin: {mean: temperature, boundary: air, expect: 74.478, within: 0.2}
  points: {probe: temperature, at: [[a + 0.075, b], [a + 0.06, b + 0.08], [a + 0.03, b - 0.04]],
           expect: [105.822, 74.478, 150], within: 0.2}
)";

TEST_P(CurvedShapes, AShellLosesItsHeatAndConvergeKnowsTheError) {
  EXPECT_THAT(run(shell_case), passes_silently());
  const Reply reply = heptad({"converge", scratch.path("case.yaml"), "--set", "parameters.n=32", "--json"});
  ASSERT_THAT(reply, exits(0));
  const nlohmann::json loss = nlohmann::json::parse(reply.out)["results"]["loss"];
  const double exact = 2 * std::numbers::pi * 130 / (std::numbers::ln2 / 0.5 + 1);
  const double error = std::fabs(loss["values"].back().get<double>() - exact);
  EXPECT_NEAR(loss["order"], 2, 0.2);
  EXPECT_THAT(loss["error"].get<double>(), testing::AllOf(testing::Ge(error), testing::Le(5 * error)));
}

// T = exp(x) sin(y) is harmonic. Each kind of wall carries it, on a disc and on a turned square.
TEST_P(CurvedShapes, EveryKindOfWallIsOfSecondOrderOnAStretchedGrid) {
  const std::string exact = "exp(x)*sin(y)";
  const std::string on_circle = "exp(x)*(x*sin(y) + y*cos(y))/sqrt(x^2 + y^2)";
  const std::string convection =
      fmt::format("{{convection: {{h: 2, ambient: {} + {}/2}}}}", exact, on_circle);
  const std::string held = fmt::format("{{temperature: {}}}", exact);
  const std::string disc = "x^2 + y^2 < 0.81";
  const std::string square = "abs(0.8*x + 0.6*y) < 0.65 and abs(0.8*y - 0.6*x) < 0.65";
  for (const auto& [shape, wall] :
       {std::pair(disc, held), {square, held}, {disc, convection}, {disc, "{flux: " + on_circle + "}"}}) {
    const auto error = [&, &shape = shape, &wall = wall](int n) {
      EXPECT_THAT(run(fmt::format(R"(model: heat
grid:
  x: {{from: -1.03, to: 1, cells: {0}, stretch: {{toward: 0.3, ratio: 2}}}}
  y: {{from: -1, to: 1.07, cells: {0}}}
materials: {{solid: {{conductivity: 1}}}}
regions: [{{boundary: wall, outside: true, where: {1}}}, {{boundary: core, where: (x - 0.1)^2 + y^2 < 0.04}}]
boundaries: {{wall: {2}, core: {3}}}
solver: {{tolerance: 1e-12}}
results: {{error: {{integral: abs(temperature - {4})}}}}
)",
                                  n, shape, wall, held, exact)),
                  passes_silently());
      return result("error");
    };
    EXPECT_GT(order_of({24, 48, 96, 192}, error), 1.8) << shape << ", " << wall;
  }
}

TEST_P(CurvedShapes, ASphereInAnotherMaterialIsOfFirstOrder) {
  const auto error = [&](int n) {
    EXPECT_THAT(run(fmt::format(R"(model: heat
grid:
  x: {{from: -2.013, to: 1.987, cells: {0}}}
  y: {{from: -1.979, to: 2.021, cells: {0}}}
  z: {{from: -2.007, to: 1.993, cells: {0}}}
materials: {{matrix: {{conductivity: 1}}, ball: {{conductivity: 10}}}}
regions: [{{material: matrix}}, {{material: ball, where: x^2 + y^2 + z^2 < 1}}]
boundaries:
  far: {{side: [x_min, x_max, y_min, y_max, z_min, z_max], temperature: (0.8*x + 0.6*y)*(1 - 0.75/(x^2 + y^2 + z^2)^1.5)}}
results: {{a: {{probe: temperature, at: [0.32, 0.24, 0]}}, b: {{probe: temperature, at: [-0.32, -0.24, 0]}}}}
)",
                                n)),
                passes_silently());
    return (result("a") - result("b")) / 0.8 / 0.25 - 1;
  };
  // The errors change sign, so they are held under a bound of first order, and no order is fitted.
  for (const int n : {16, 32, 64}) EXPECT_NEAR(error(n), 0, 0.05 / n) << n;
}

// The reference is Rayleigh's conductivity of a cubic array. The sphere is 12 cells across.
TEST_P(CurvedShapes, AnArrayOfSpheresConductsRightAtAnyContrast) {
  for (const char* contrast : {"1e5", "100", "0.01", "1e-5"}) {
    EXPECT_THAT(run(R"(model: heat
parameters: {k: 1, f: 4/3*pi*0.3^3}
grid: {x: {from: 0, to: 1, cells: 20}, y: {from: 0, to: 1, cells: 20}, z: {from: 0, to: 1, cells: 20}}
materials: {matrix: {conductivity: 1}, ball: {conductivity: k}}
regions: [{material: matrix}, {material: ball, where: (x - 0.513)^2 + (y - 0.513)^2 + (z - 0.5)^2 < 0.3^2}]
boundaries: {hot: {side: x_min, temperature: 1}, cold: {side: x_max, temperature: 0}}
results:
  q: {heat_flow: hot, expect: 1 + 3*f/((k + 2)/(k - 1) - f - 1.305*(k - 1)/(k + 4/3)*f^(10/3)), within: 0.003}
)",
                    {std::string("parameters.k=") + contrast}),
                passes_silently())
        << contrast;
  }
}

TEST_P(CurvedShapes, TheInsulationOfACableHasItsProfileAndItsHottestPoint) {
  EXPECT_THAT(run(R"(model: heat
parameters: {rise: 10/(2*pi*0.3)}
grid: {x: {from: -2.013, to: 1.987, cells: 48}, y: {from: -1.979, to: 2.021, cells: 48}}
materials: {copper: {conductivity: 400}, plastic: {conductivity: 0.3}}
regions:
  - {material: plastic}
  - {material: copper, where: x^2 + y^2 < 0.6^2, power: 10}
  - {boundary: air, where: x^2 + y^2 > 1.5^2}
boundaries: {air: {temperature: 0}}
results:
  hottest: {maximum: temperature, material: plastic, expect: rise*log(2.5), within: 0.005}
  mean: {mean: temperature, material: plastic, expect: rise*(0.5 - 0.36*log(2.5)/1.89), within: 0.01}
  near: {probe: temperature, at: [0.5, 0.4], expect: rise*log(1.5/sqrt(0.41)), within: 0.04}
)"),
              passes_silently());
}

TEST_P(CurvedShapes, AnInsulatingSleeveOfAnyThicknessIsNotShorted) {
  for (const char* cells : {"0.3", "0.7", "1", "1.3", "2"}) {
    EXPECT_THAT(run(R"(model: heat
parameters: {cells: 1, b: 1 + cells/12, exact: 2*pi/(log(3.6/b)/1e4 + log(b))}
grid: {x: {from: -2.013, to: 1.987, cells: 48}, y: {from: -1.979, to: 2.021, cells: 48}}
materials: {metal: {conductivity: 1e4}, sleeve: {conductivity: 1}}
regions:
  - {material: metal}
  - {material: sleeve, where: 1 < x^2 + y^2 < b^2}
  - {boundary: bore, where: x^2 + y^2 < 0.25}
  - {boundary: rim, where: x^2 + y^2 > 1.8^2}
boundaries: {bore: {temperature: 1}, rim: {temperature: 0}}
results: {q: {heat_flow: bore, expect: exact, within: 0.005*exact}}
)",
                    {std::string("parameters.cells=") + cells}),
                passes_silently())
        << cells;
  }
}

// The mean is the sum of 4 / b^2 exp(-b^2 t) over the zeros b of the Bessel function J0.
TEST_P(CurvedShapes, APoorConductorQuenchedInMetalNearsTheMeanOfItsSeriesAtSecondOrder) {
  const std::string text = R"(model: heat
parameters: {n: 18}
grid: {x: {from: -1.513, to: 1.487, cells: n}, y: {from: -1.479, to: 1.521, cells: n}}
materials:
  metal: {conductivity: 1e5, density: 1, specific_heat: 1}
  rod: {conductivity: 1, density: 1, specific_heat: 1}
regions:
  - {material: metal, initial: 0}
  - {material: rod, where: x^2 + y^2 < 1, initial: 1}
boundaries: {outside: {side: [x_min, x_max, y_min, y_max], temperature: 0}}
time: {end: 0.1}
results:
  average: {mean: temperature, material: rod}
  heat: {integral: temperature, material: rod}
)";
  constexpr double exact = 0.39418;
  ASSERT_THAT(run(text), passes_silently());
  const double coarse_error = result("average") - exact;
  EXPECT_NEAR(coarse_error, 0, 0.02 * exact);
  EXPECT_NEAR(result("heat") / result("average"), std::numbers::pi, 1e-3);
  ASSERT_THAT(run(text, {"parameters.n=36"}), passes_silently());
  EXPECT_NEAR(coarse_error / (result("average") - exact), 4, 0.5);
}

// The temperature is logarithmic in each of the three layers. The bounds are those of the manual.
TEST_P(CurvedShapes, TheCoatOfAPipeInAPoorerConductorInsulatesAndHasItsOwnTemperatures) {
  for (const char* cells : {"0.3", "0.7", "1", "1.3", "1.7"}) {
    EXPECT_THAT(run(R"(model: heat
parameters:
  cells: 1
  b: 1 + cells/12
  middle: sqrt(b)
  flux: 1/(log(2)/1000 + log(b) + log(1.8/b)/20)
  inner: 1 - flux*log(2)/1000
  drop: flux*log(b)
grid: {x: {from: -2.013, to: 1.987, cells: 48}, y: {from: -1.979, to: 2.021, cells: 48}}
materials: {pipe: {conductivity: 1000}, coat: {conductivity: 1}, ground: {conductivity: 20}}
regions:
  - {material: pipe}
  - {material: ground, where: x^2 + y^2 > 1}
  - {material: coat, where: 1 < x^2 + y^2 < b^2}
  - {boundary: bore, where: x^2 + y^2 < 0.25}
  - {boundary: rim, where: x^2 + y^2 > 1.8^2}
boundaries: {bore: {temperature: 1}, rim: {temperature: 0}}
results:
  q: {heat_flow: bore, expect: 2*pi*flux, within: 0.01*2*pi*flux}
  average: {mean: temperature, material: coat, expect: inner - drop*(b^2/(b^2 - 1) - 0.5/log(b)), within: 0.03*drop}
  at_1: {probe: temperature, at: [middle*cos(1), middle*sin(1)], expect: inner - drop/2, within: 0.1*drop}
  at_2: {probe: temperature, at: [middle*cos(2), middle*sin(2)], expect: inner - drop/2, within: 0.1*drop}
  at_4: {probe: temperature, at: [middle*cos(4), middle*sin(4)], expect: inner - drop/2, within: 0.1*drop}
)",
                    {std::string("parameters.cells=") + cells}),
                passes_silently())
        << cells;
  }
}

TEST_P(CurvedShapes, ASleeveTooThinToHoldANodeHasItsExtremes) {
  EXPECT_THAT(run(R"(model: heat
grid: {x: {from: -2.013, to: 1.987, cells: 48}, y: {from: -1.979, to: 2.021, cells: 48}}
materials: {metal: {conductivity: 1e6}, sleeve: {conductivity: 1}}
regions:
  - {material: metal}
  - {material: sleeve, where: 1 < x^2 + y^2 < 1.025^2}
  - {boundary: bore, where: x^2 + y^2 < 0.25}
  - {boundary: rim, where: x^2 + y^2 > 1.8^2}
boundaries: {bore: {temperature: 1}, rim: {temperature: 0}}
results:
  hottest: {maximum: temperature, material: sleeve, expect: 1, within: 0.01}
  coldest: {minimum: temperature, material: sleeve, expect: 0, within: 0.01}
)"),
              passes_silently());
}

// The sleeve is odd about its centre, where the temperature is 0.5.
TEST_P(CurvedShapes, ASleeveInAGradientHasTheMeanOfAllItsParts) {
  ASSERT_THAT(run(R"(model: heat
grid: {x: {from: -2, to: 2, cells: 48}, y: {from: -1.979, to: 2.021, cells: 48}}
materials: {metal: {conductivity: 200}, sleeve: {conductivity: 1}}
regions: [{material: metal}, {material: sleeve, where: 1 < x^2 + y^2 < 1.06^2}]
boundaries: {hot: {side: x_min, temperature: 1}, cold: {side: x_max, temperature: 0}}
results:
  average: {mean: temperature, material: sleeve, expect: 0.5, within: 0.002}
  heat: {integral: temperature, material: sleeve}
)"),
              passes_silently());
  EXPECT_NEAR(result("heat") / result("average"), std::numbers::pi * (1.06 * 1.06 - 1), 1e-3);
}

// The coat is all that lies between the steel and the air. The bounds are those of the manual.
TEST_P(CurvedShapes, TheCoatOfAPipeInAirHasItsOwnTemperatures) {
  for (const char* cells : {"0.3", "0.7", "1.3"}) {
    EXPECT_THAT(run(R"(model: heat
parameters:
  cells: 1
  b: 1 + cells/12
  middle: sqrt(b)
  flux: 1/(log(2)/1000 + log(b) + 1/(10*b))
  inner: 1 - flux*log(2)/1000
  drop: flux*log(b)
grid: {x: {from: -2.013, to: 1.987, cells: 48}, y: {from: -1.979, to: 2.021, cells: 48}}
materials: {steel: {conductivity: 1000}, coat: {conductivity: 1}}
regions:
  - {material: steel}
  - {material: coat, where: x^2 + y^2 > 1}
  - {boundary: bore, where: x^2 + y^2 < 0.25}
  - {boundary: air, where: x^2 + y^2 > b^2}
boundaries: {bore: {temperature: 1}, air: {convection: {h: 10, ambient: 0}}}
results:
  q: {heat_flow: bore, expect: 2*pi*flux, within: 0.035*2*pi*flux}
  average: {mean: temperature, material: coat, expect: inner - drop*(b^2/(b^2 - 1) - 0.5/log(b)), within: 0.04*drop}
  steel: {minimum: temperature, material: steel, expect: inner, within: 0.04*drop}
  at_1: {probe: temperature, at: [middle*cos(1), middle*sin(1)], expect: inner - drop/2, within: 0.1*drop}
  at_4: {probe: temperature, at: [middle*cos(4), middle*sin(4)], expect: inner - drop/2, within: 0.1*drop}
)",
                    {std::string("parameters.cells=") + cells}),
                passes_silently())
        << cells;
  }
}

// Heat flows along the axis, so the three materials act in parallel.
TEST_P(CurvedShapes, AThinCoatTakesNothingFromTheFlowAlongItsConductor) {
  for (const char* cells : {"0.2", "0.5", "1"}) {
    EXPECT_THAT(run(R"(model: heat
parameters: {cells: 1, b: 1 + cells/6, exact: (1000*pi + pi*(b^2 - 1) + 20*(16 - pi*b^2))/2}
grid: {x: {from: -2.013, to: 1.987, cells: 24}, y: {from: -1.979, to: 2.021, cells: 24}, z: {from: 0, to: 2, cells: 4}}
materials: {rod: {conductivity: 1000}, coat: {conductivity: 1}, ground: {conductivity: 20}}
regions:
  - {material: ground}
  - {material: coat, where: x^2 + y^2 < b^2}
  - {material: rod, where: x^2 + y^2 < 1}
boundaries: {hot: {side: z_min, temperature: 1}, cold: {side: z_max, temperature: 0}}
results: {q: {heat_flow: hot, expect: exact, within: 0.001*exact}}
)",
                    {std::string("parameters.cells=") + cells}),
                passes_silently())
        << cells;
  }
}

// The shell lies within the lagging, or else is the wall of the pipe. The bound is that of the manual.
TEST_P(CurvedShapes, AThinMetalShellDoesNotShortTheLaggingAroundIt) {
  const std::string text = R"(model: heat
parameters:
  cells: 1
  k: 1000
  a: 0.5
  b: 1 + cells/6
  exact: 2*pi/(1/(50*a) + log(1/a) + log(b)/k + log(1.8/b))
grid: {x: {from: -2.013, to: 1.987, cells: 24}, y: {from: -1.979, to: 2.021, cells: 24}}
materials: {lagging: {conductivity: 1}, metal: {conductivity: k}}
regions:
  - {material: lagging}
  - {material: metal, where: 0.999 < x^2 + y^2 < b^2}
  - {boundary: bore, where: x^2 + y^2 < a^2}
  - {boundary: rim, where: x^2 + y^2 > 1.8^2}
boundaries: {bore: {convection: {h: 50, ambient: 1}}, rim: {temperature: 0}}
results: {q: {heat_flow: bore, expect: exact, within: 0.015*exact}}
)";
  for (const char* bore : {"parameters.a=0.5", "parameters.a=1"}) {
    for (const char* k : {"parameters.k=20", "parameters.k=1000"}) {
      for (const char* cells : {"parameters.cells=0.05", "parameters.cells=0.5", "parameters.cells=1.2"})
        EXPECT_THAT(run(text, {bore, k, cells}), passes_silently()) << bore << ' ' << k << ' ' << cells;
    }
  }
}

// Two struts, each three quarters of a cell thick, carry nearly all the heat from one curved wall to the
// other.
TEST_P(CurvedShapes, AThinSlantedStrutReachesTheCurvedWallsAtItsEnds) {
  for (const char* cells : {"parameters.n=31", "parameters.n=32", "parameters.n=33"}) {
    EXPECT_THAT(run(R"(model: heat
parameters: {n: 32, exact: 2e4*0.097/(sqrt(1.8^2 - 0.104^2) - sqrt(0.6^2 - 0.104^2))}
grid: {x: {from: -2.013, to: 1.987, cells: n}, y: {from: -1.979, to: 2.021, cells: n}}
materials: {foam: {conductivity: 1}, metal: {conductivity: 1e4}}
regions:
  - {material: foam}
  - {material: metal, where: abs(cos(0.747)*x + sin(0.747)*y - 0.104) < 0.097/2}
  - {boundary: bore, where: x^2 + y^2 < 0.6^2}
  - {boundary: rim, where: x^2 + y^2 > 1.8^2}
boundaries: {bore: {temperature: 1}, rim: {temperature: 0}}
results: {q: {heat_flow: bore, expect: exact, within: 0.05*exact}}
)",
                    {cells}),
                passes_silently())
        << cells;
  }
}

// The wall of the pipe is four cells thick, and far thinner than the cells are long.
TEST_P(CurvedShapes, ALongPipeHasTheResultsOfItsCrossSection) {
  const std::string text = R"(model: heat
grid: {x: {from: -2.013, to: 1.987, cells: 32}, y: {from: -1.979, to: 2.021, cells: 32}}
materials: {pipe: {conductivity: 1000}, coat: {conductivity: 1}, ground: {conductivity: 20}}
regions:
  - {material: ground}
  - {material: coat, where: x^2 + y^2 < 1.1^2}
  - {material: pipe, where: x^2 + y^2 < 1}
  - {boundary: bore, where: x^2 + y^2 < 0.25}
  - {boundary: rim, where: x^2 + y^2 > 1.8^2}
boundaries: {bore: {temperature: 1}, rim: {temperature: 0}}
results: {q: {heat_flow: bore}, average: {mean: temperature, material: coat}}
)";
  ASSERT_THAT(run(text), passes_silently());
  const std::array section{result("q"), result("average")};
  ASSERT_THAT(run(text, {"grid.z={from: 0, to: 20, cells: 4}"}), passes_silently());
  EXPECT_NEAR(result("q") / 20, section[0], 1e-3 * section[0]);
  EXPECT_NEAR(result("average"), section[1], 0.01);
}

TEST_P(CurvedShapes, APinFinMatchesItsBesselSeries) {
  EXPECT_THAT(run(R"(model: heat
parameters: {R: 0.0025}
grid:
  x: {from: -1.13*R, to: 1.12*R, cells: 18}
  y: {from: -1.1*R, to: 1.15*R, cells: 18}
  z: {from: 0, to: 0.0512, cells: 51}
materials: {aluminium: {conductivity: 200}}
regions: [{boundary: air, outside: true, z: [0, 0.05], where: x^2 + y^2 < R^2}]
boundaries: {base: {side: z_min, temperature: 100}, air: {convection: {h: 100, ambient: 25}}}
results:
  carried: {heat_flow: base, expect: 4.54579, within: 0.002}
  tip: {probe: temperature, at: [0, 0, 0.05], expect: 72.716, within: 0.02}
  skin: {area: air, expect: 2*pi*R*0.05 + pi*R^2, within: 1e-7}
)"),
              passes_silently());
}

// The film is stiff on the coarse grid, where nodes move, and soft on the fine one.
TEST_P(CurvedShapes, ATiltedSlabIsLinearUpToItsCorners) {
  for (const char* cells : {"parameters.n=80", "parameters.h=2500"}) {
    EXPECT_THAT(run(R"(model: heat
parameters: {n: 80, c: cos(pi/6), s: sin(pi/6), h: 25, q: 100/(0.05 + 1/h)}
grid: {x: {from: -0.2, to: 0.2, cells: n}, y: {from: -0.203, to: 0.197, cells: n}}
materials: {stone: {conductivity: 2}}
regions:
  - {boundary: hot, where: c*x + s*y < -0.05}
  - {boundary: cold, where: c*x + s*y > 0.05}
  - {boundary: ends, where: abs(c*y - s*x) > 0.15}
boundaries: {hot: {temperature: 100}, cold: {convection: {h: h, ambient: 0}}, ends: {flux: 0}}
results:
  through: {heat_flow: hot, expect: 0.3*q, within: 1e-4*q}
  cooled: {mean: temperature, boundary: cold, expect: q/h, within: 0.02}
  lowest: {minimum: temperature, expect: q/h, within: 0.2}
  highest: {maximum: temperature, expect: 100, within: 1e-6}
  corner: {probe: temperature, at: [0.05*c - 0.15*s, 0.05*s + 0.15*c], expect: q/h, within: 0.2}
)",
                    {cells}),
                passes_silently());
  }
}

// The lagging is a fifth of a cell thick, and has nine tenths of the resistance.
TEST_P(CurvedShapes, ACoatingThinnerThanACellInsulates) {
  EXPECT_THAT(run(R"(model: heat
parameters: {exact: 2*pi*100/(log(2)/10 + log(1.01)/0.01 + 1/(50*1.01))}
grid: {x: {from: -1.2, to: 1.21, cells: 48}, y: {from: -1.22, to: 1.2, cells: 48}}
materials: {metal: {conductivity: 10}, lagging: {conductivity: 0.01}}
regions:
  - {boundary: air}
  - {material: lagging, where: x^2 + y^2 < 1.01^2}
  - {material: metal, where: x^2 + y^2 < 1}
  - {boundary: steam, where: x^2 + y^2 < 0.25}
boundaries: {steam: {temperature: 100}, air: {convection: {h: 50, ambient: 0}}}
results: {loss: {heat_flow: steam, expect: exact, within: 0.03*exact}}
)"),
              passes_silently());
}

// The sheet is a fifth of a cell thick, and its paint as thin again.
TEST_P(CurvedShapes, AThinSlantedSheetConductsAlongItselfBareOrPainted) {
  const std::string strip = R"(model: heat
parameters: {c: cos(0.5), s: sin(0.5), paint: 0}
grid: {x: {from: -0.0103, to: 0.06, cells: 30}, y: {from: -0.0107, to: 0.06, cells: 30}}
materials: {metal: {conductivity: 200}, paint: {conductivity: 0.2}}
regions:
  - {boundary: air}
  - {material: metal, where: abs(y*c - x*s) < 0.00025}
  - {boundary: root, where: x*c + y*s < 0}
  - {boundary: tip, where: x*c + y*s > 0.05}
boundaries: {air: {flux: 0}, root: {temperature: 100}, tip: {temperature: 0}}
results:
  carried: {heat_flow: root, expect: 200, within: 1}
  middle: {probe: temperature, at: [0.025*c, 0.025*s], expect: 50, within: 0.5}
)";
  EXPECT_THAT(run(strip), passes_silently());
  EXPECT_THAT(run(strip, {"regions.1={material: paint, where: abs(y*c - x*s) < 0.0007}",
                          "regions.2={material: metal, where: abs(y*c - x*s) < 0.00025}",
                          "regions.4={boundary: root, where: x*c + y*s < 0}", "results.carried.within=10",
                          "results.middle.within=2.5"}),
              passes_silently());
}

TEST_P(CurvedShapes, AContactAroundACoreHasItsTrueArea) {
  EXPECT_THAT(run(R"(model: heat
grid: {x: {from: -1.2, to: 1.21, cells: 64}, y: {from: -1.22, to: 1.2, cells: 64}}
materials: {core: {conductivity: 500}, shell: {conductivity: 400}}
regions:
  - {material: core, where: sqrt(x^2 + y^2) < 0.6}
  - {power: 10, where: x^2 + y^2 < 0.25}
  - {material: shell, where: x^2 + y^2 >= 0.36}
  - {boundary: rim, where: x^2 + y^2 > 1}
contacts: [{between: [core, shell], resistance: 1}]
boundaries: {rim: {temperature: 0}}
results: {core: {probe: temperature, at: [0, 0], expect: 10/(2*pi*0.6) + 0.0042, within: 0.005}}
)"),
              passes_silently());
}

TEST_P(CurvedShapes, EverySchemeKeepsTheHeatAndTheBoundsOfABar) {
  for (const std::string time :
       {"{end: 120}", "{end: 120, step: 2, scheme: crank_nicolson}", "{end: 120, scheme: adi}",
        "{end: 120, step: 0.1, scheme: backward_euler}"}) {
    ASSERT_THAT(run_file("tests/faults/cylinder_quench.yaml",
                         {"time=" + time, "parameters.n=20",
                          "results.top={maximum: temperature, over_time: maximum}"}),
                exits(0))
        << time;
    EXPECT_NEAR(result("centre"), 312.16, 0.9) << time;
    EXPECT_NEAR(result("top"), 850, 1e-3) << time;
    EXPECT_NEAR(summary()["energy"]["imbalance"].get<double>() / summary()["energy"]["stored"].get<double>(),
                0, 1e-7)
        << time;
  }
}

// Oxygen in a tissue cylinder of uptake 4 falls to 1 / I0(2) at its centre.
TEST_P(CurvedShapes, ASpeciesIsTakenUpWithinItsTrueRegion) {
  EXPECT_THAT(run(R"(model: diffusion
grid: {x: {from: -1.1, to: 1.13, cells: 48}, y: {from: -1.12, to: 1.1, cells: 48}}
species: {oxygen: {diffusivity: 1}, waste: {diffusivity: 1, decay: 2}}
regions:
  - {boundary: bath, where: x^2 + y^2 > 1}
  - {species: oxygen, uptake: 4}
  - {species: waste, source: 3, where: x^2 + y^2 < 0.25}
boundaries: {bath: {species: oxygen, concentration: 1}}
results:
  centre: {probe: oxygen, at: [0, 0], expect: 0.4386763, within: 3e-4}
  held: {integral: waste, expect: 3*pi*0.25/2, within: 3e-4}
)"),
              passes_silently());
}

TEST_P(CurvedShapes, MultigridNeedsAtMostHalfAsManyIterationsAgainAsOnVoxels) {
  for (const std::string wall : {"{temperature: 5*x}", "{convection: {h: 10, ambient: 0}}"}) {
    const auto iterations = [&](const std::string& coordinate) {
      const auto wave = [&](const char* axis) {
        return fmt::format(fmt::runtime("(mod(" + coordinate + ", 0.5) - 0.243)^2"), axis);
      };
      EXPECT_THAT(run(fmt::format(R"(model: heat
grid: {{x: {{from: 0, to: 1, cells: 48}}, y: {{from: 0, to: 1, cells: 48}}, z: {{from: 0, to: 1, cells: 48}}}}
materials: {{solid: {{conductivity: 1}}}}
regions: [{{source: 1}}, {{boundary: pores, where: "{} + {} + {} < 0.17^2"}}]
boundaries: {{pores: {}}}
)",
                                  wave("x"), wave("y"), wave("z"), wall)),
                  passes_silently());
      EXPECT_EQ(summary()["solver"]["preconditioner"], "multigrid");
      return summary()["solver"]["iterations"].get<double>();
    };
    EXPECT_LE(iterations("{}"), 1.5 * iterations("(floor(48*{}) + 0.5)/48")) << wall;
  }
}

TEST_P(CurvedShapes, AFeatureThatTheGridCannotCarryIsRefusedWithItsCells) {
  const auto with = [&](const std::string& regions) {
    return run(R"(model: heat
grid: {x: {from: 0, to: 1, cells: 20}, y: {from: 0, to: 1, cells: 20}}
materials: {foam: {conductivity: 0.03}, steel: {conductivity: 50}}
boundaries: {hot: {side: x_min, temperature: 1}, cold: {side: x_max, temperature: 0}, gap: {side: y_max, flux: 0}}
)",
               {"regions=[{material: foam}, " + regions + "]"});
  };
  EXPECT_THAT(with("{boundary: gap, x: [0.51, 0.52]}"),
              testing::AllOf(exits(2, "the void at x = 0.51"), exits(2, "143 x 143 cells")));
  EXPECT_THAT(with("{boundary: gap, where: abs(x - 0.4*y - 0.3) < 0.004}"),
              exits(2, "would join the solid across it"));
  EXPECT_THAT(with("{material: steel, where: abs(y - 0.7*x - 0.1) < 1e-6}"),
              testing::AllOf(exits(2, "the sheet at"), exits(2, "cells no wider")));
  EXPECT_THAT(with("{material: steel, where: (x - 0.52)^2 + (y - 0.52)^2 < 1e-10}"), exits(2, "too fine"));
  EXPECT_THAT(with("{material: steel, where: sin(100*(x + 0.6*y)) > 0}"), exits(2, "slanted conductor"));
  EXPECT_THAT(with("{boundary: gap, x: [0.51, 0.52], y: [0.4, 0.45]}"),
              exits(2, "would join the solid across it"));
  EXPECT_THAT(with("{boundary: gap, where: (x - 0.5)^2 + (y - 0.5)^2 < 0.01^2}"),
              exits(2, "has a radius or width of only about 0.01"));
  EXPECT_THAT(with("{material: steel, x: [0.5, 0.5]}"), exits(2, "no volume"));
  // Two discs that touch leave a thin gap on any grid.
  EXPECT_THAT(with("{boundary: gap, y: [0.11, 0.89], x: [0.11, 0.89]}, {material: steel, where: (x - 0.3)^2 "
                   "+ (y - 0.52)^2 < 0.22^2}, "
                   "{material: steel, where: (x - 0.74)^2 + (y - 0.52)^2 < 0.22^2}"),
              exits(0));
}

}  // namespace
}  // namespace heptad
