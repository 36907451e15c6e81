// The flow through a patch that has a fixed temperature or a strong film, against exact constrictions.
#include <fmt/format.h>

#include <random>

#include "tests/miniapp/shapes/shape_test.hpp"

namespace heptad {
namespace {

class PatchEdge : public ShapeTest {
 protected:
  double error_of(const std::string& text, const Arguments& settings) const {
    EXPECT_THAT(run(text, settings), passes_silently()) << testing::PrintToString(settings);
    return result("ratio") - 1;
  }

  std::string shifted(double width) {
    return fmt::format("parameters.c={}", std::uniform_real_distribution(0.0, width)(random_));
  }

 private:
  std::mt19937 random_{30};
};
INSTANTIATE_TEST_SUITE_P(On, PatchEdge, each_backend(), backend_label);

// Strips at the pitch p that cover the share s add the resistance of a depth of p ln(1 / sin(pi s / 2)) / pi.
// Each is 4 cells wide, and at the temperature of that whole resistance, so its flow is 1.
constexpr const char* strips_case = R"(model: heat
parameters: {n: 20, m: n, c: 0, a: 0.1, floor: 0, stretch: 1, drop: 1 + stretch*log(1/sin(pi*a))/pi}
grid: {x: {from: -0.5, to: 0.5, cells: n, periodic: true}, y: {from: floor, to: 1, cells: m}}
materials: {steel: {conductivity: 1, density: 1, specific_heat: 1}}
boundaries:
  strip: {side: y_min, x: [c - a, c + a], temperature: drop}
  far: {side: y_max, temperature: 0}
results: {ratio: {heat_flow: strip}}
)";

TEST_P(PatchEdge, AStripHasItsExactConstrictionWhereverItLiesInCellsOfAnyShape) {
  for (const char* cells : {"parameters.m=10", "parameters.m=20", "parameters.m=160"}) {
    EXPECT_NEAR(error_of(strips_case, {cells}), 0, 0.008) << cells;
    for (int trial = 0; trial < 4; ++trial)
      EXPECT_NEAR(error_of(strips_case, {cells, shifted(0.05)}), 0, 0.008) << cells;
  }
}

TEST_P(PatchEdge, TheErrorIsOfSecondOrderOnCoarseGrids) {
  EXPECT_GT(order_of({15, 30, 60},
                     [&](int n) {
                       return error_of(strips_case, {fmt::format("parameters.n={}", n), "parameters.a=1/15"});
                     }),
            1.6);
}

TEST_P(PatchEdge, AStripMayLieOnAVoidAtAnyDepthInItsCells) {
  for (const double floor : {-0.01, -0.024, -0.03, -0.045}) {
    EXPECT_NEAR(
        error_of(strips_case, {fmt::format("parameters.floor={}", floor), shifted(0.05),
                               "regions=[{boundary: air, y: [-1, 0]}]", "boundaries.air={flux: 0}",
                               "boundaries.strip={part_of: air, x: [c - a, c + a], temperature: drop}"}),
        0, 0.012)
        << floor;
  }
}

// Scaling x makes the first medium isotropic, and Kirchhoff's transform makes the second linear.
TEST_P(PatchEdge, TheMediumMayBeAnisotropicOrNonlinear) {
  EXPECT_NEAR(error_of(strips_case,
                       {"materials.steel.conductivity=[9, 1, 1]", "parameters.stretch=1/3", shifted(0.05)}),
              0, 0.003);
  EXPECT_NEAR(error_of(strips_case, {"materials.steel.conductivity=1 + temperature", shifted(0.05),
                                     "boundaries.strip.temperature=sqrt(1 + 2*drop) - 1"}),
              0, 0.008);
}

TEST_P(PatchEdge, EverySchemeEndsAtTheSameFlow) {
  for (const char* scheme : {"tr_bdf2", "adi"}) {
    EXPECT_NEAR(error_of(strips_case, {"parameters.c=0.02", "initial=0",
                                       fmt::format("time={{end: 2, step: 0.002, scheme: {}}}", scheme)}),
                0, 0.008)
        << scheme;
  }
}

// No exact answer is known for a film, so cells that resolve its length k / h stand for it.
TEST_P(PatchEdge, AFilmOfAnyStrengthAgreesWithAFineGrid) {
  for (const char* film : {"h: 5", "h: 20", "resistance: 0.02"}) {
    const std::string strip = fmt::format(
        "boundaries.strip={{side: y_min, x: [c - a, c + a], convection: {{{}, ambient: 1}}}}", film);
    const double fine = 1 + error_of(strips_case, {strip, "parameters.n=400"});
    for (const std::string& place : {std::string("parameters.c=0"), shifted(0.05)})
      EXPECT_NEAR((1 + error_of(strips_case, {strip, place})) / fine, 1, 0.005) << film;
  }
}

// The heat passes along a foil, from the patch's edge to the foil's end. The corner adds 2 ln 2 / pi of its
// thickness to that way.
TEST_P(PatchEdge, AFoilIsHeldUpToTheEdgeAndNoFurther) {
  const std::string foil = R"(model: heat
parameters: {c: 0, d: 0.002}
grid: {x: {from: 0, to: 1, cells: 10}, y: {faces: [0, d, 0.1, 0.2]}}
materials: {copper: {conductivity: 1/d}, foam: {conductivity: 1e-6}}
regions: [{material: foam}, {material: copper, where: y < d}]
boundaries:
  clamp: {side: y_min, x: [0, 0.3 + c], temperature: 0.7 - c + 2*log(2)/pi*d}
  end: {side: x_max, temperature: 0}
results: {ratio: {heat_flow: clamp}}
)";
  for (const char* place : {"parameters.c=0", "parameters.c=0.01", "parameters.c=0.09"})
    EXPECT_NEAR(error_of(foil, {place}), 0, 0.02) << place;
}

// Here the heat goes straight into the solid, and does not spread. Each edge of a patch on a layer of
// thickness d adds 2 ln 2 / pi of d to its width. In the other two cases, each adds a conductance of about a
// half.
TEST_P(PatchEdge, APatchOnAThinLayerKeepsItsTrueArea) {
  const std::string membrane = R"(model: heat
parameters: {c: 0, d: 0.005}
grid: {x: {from: 0, to: 1, cells: 20}, y: {from: 0, to: d, cells: 4}}
materials: {film: {conductivity: 1, density: 1, specific_heat: 1}}
boundaries:
  pad: {side: y_min, x: [0.3 + c, 0.6 + c], temperature: 1/(0.3/d + 4*log(2)/pi)}
  back: {side: y_max, temperature: 0}
results: {ratio: {heat_flow: pad}}
)";
  const std::string tissue = R"(model: diffusion
parameters: {c: 0, d: 0.005}
grid: {x: {from: 0, to: 1, cells: 20}, y: {from: 0, to: 8*d, cells: 40}}
species: {drug: {diffusivity: 1, decay: 1/d^2}}
boundaries: {pad: {side: y_min, x: [0.3 + c, 0.6 + c], concentration: 1/(0.3/d + 1)}}
results: {ratio: {flow: pad}}
)";
  for (const std::string& place : {shifted(0.05), shifted(0.05), shifted(0.05)}) {
    EXPECT_NEAR(error_of(membrane, {place}), 0, 0.025);
    EXPECT_NEAR(error_of(tissue, {place}), 0, 0.025);
    EXPECT_NEAR(error_of(membrane, {place, "grid.y={from: 0, to: 8*d, cells: 40}", "initial=0",
                                    "time={end: d^2/pi}", "boundaries.pad.temperature=1/(0.3/d + 1)"}),
                0, 0.035);
  }
}

// Only the pin conducts, so nothing is constricted.
TEST_P(PatchEdge, APatchMayEndWithAConductor) {
  EXPECT_NEAR(error_of(R"(model: heat
grid: {x: {from: -1, to: 1, cells: 9}, y: {from: -1, to: 1, cells: 9}, z: {from: 0, to: 0.5, cells: 3}}
materials: {foam: {conductivity: 1e-5}, steel: {conductivity: 1}}
regions: [{material: foam}, {material: steel, where: x^2 + y^2 < 0.4^2}]
boundaries: {end: {side: z_min, where: x^2 + y^2 < 0.4^2, temperature: 0.5/(pi*0.4^2)}, far: {side: z_max, temperature: 0}}
results: {ratio: {heat_flow: end}}
)",
                       {}),
              0, 0.005);
}

TEST_P(PatchEdge, AHeaterBesideASinkCoolsNothingEvenInTallCells) {
  EXPECT_THAT(run(R"(model: heat
grid: {x: {from: 0, to: 1, cells: 60, stretch: {toward: [0.5], ratio: 10}}, y: {from: 0, to: 1, cells: 5}}
materials: {steel: {conductivity: 1}}
boundaries: {sink: {side: y_min, x: [0, 0.5], temperature: 20}, heater: {side: y_min, x: [0.5, 0.55], power: 100}}
results: {coldest: {minimum: temperature, expect: 20, within: 1e-6}}
)"),
              passes_silently());
}

TEST_P(PatchEdge, TheSurfaceStaysBetweenTheAmbientTemperaturesOfTwoFilms) {
  const std::string ball = R"(model: heat
parameters: {c: 0}
grid: {x: {from: -1, to: 1, cells: 5}, y: {from: -1, to: 1, cells: 5}, z: {from: -1, to: 1, cells: 5}}
materials: {steel: {conductivity: 1, density: 1, specific_heat: 1}}
regions: [{boundary: air, where: x^2 + y^2 + z^2 > 0.72}]
boundaries:
  air: {convection: {h: 3, ambient: 0}}
  jet: {part_of: air, where: x + 0.6*y > 0.1 + c, convection: {h: 100, ambient: 1}}
initial: 0
time: {end: 0.01}
results: {hottest: {maximum: temperature}, coldest: {minimum: temperature}}
)";
  for (int trial = 0; trial < 6; ++trial) {
    ASSERT_THAT(run(ball, {shifted(0.3)}), passes_silently());
    EXPECT_LE(result("hottest"), 1);
    EXPECT_GE(result("coldest"), -1e-6);
  }
}

TEST_P(PatchEdge, ATemperatureThatVariesAlongACurvedPatchStaysWithinItsRange) {
  const std::string rod = R"(model: heat
parameters: {c: 0}
grid: {x: {from: -1, to: 1, cells: 40}, y: {from: -1, to: 1, cells: 8}}
materials: {steel: {conductivity: 1}}
regions: [{boundary: air, where: x^2 + y^2 > 0.735}]
boundaries:
  air: {convection: {h: 18, ambient: 0}}
  hot: {part_of: air, where: x + 0.55*y > 0.643 - c, temperature: 0.75 + 0.25*sin(x)}
results: {hottest: {maximum: temperature}, coldest: {minimum: temperature}}
)";
  for (const std::string& place : {std::string("parameters.c=0"), shifted(0.3), shifted(0.3), shifted(0.3)}) {
    ASSERT_THAT(run(rod, {place}), passes_silently());
    EXPECT_LE(result("hottest"), 0.94);
    EXPECT_GE(result("coldest"), 0);
  }
}

// Around a disc of radius a, the isotherms are oblate spheroids. The one whose half axis is b lies
// 2 atan(b / a) / pi below the disc, whose flow is 4 a. The disc is 4 cells across.
TEST_P(PatchEdge, ADiscHasItsExactConstriction) {
  const std::string disc = R"(model: heat
parameters: {c: 0, a: 0.25, b: 0.9}
grid: {x: {from: -1, to: 1, cells: 16}, y: {from: -1, to: 1, cells: 16}, z: {from: 0, to: 1, cells: 8}}
materials: {steel: {conductivity: 1}}
regions: [{boundary: far, where: ((x - c)^2 + y^2)/(a^2 + b^2) + z^2/b^2 > 1}]
boundaries:
  disc: {side: z_min, where: (x - c)^2 + y^2 < a^2, temperature: atan(b/a)/(2*pi*a)}
  far: {temperature: 0}
results: {ratio: {heat_flow: disc}}
)";
  for (int trial = 0; trial < 3; ++trial) EXPECT_NEAR(error_of(disc, {shifted(0.0625)}), 0, 0.02);
  EXPECT_NEAR(
      error_of(disc, {"grid={r: {from: 0, to: 1, cells: 30}, z: {from: 0, to: 1, cells: 30}}",
                      "regions[0].where=r^2/(a^2 + b^2) + z^2/b^2 > 1", "boundaries.disc.where=r < a"}),
      0, 0.005);
}

// The logarithm maps four arcs on a tube onto strips.
TEST_P(PatchEdge, ArcsOnACurvedWallHaveTheirExactConstriction) {
  const std::string tube = R"(model: heat
parameters: {c: 0, a: 0.2}
grid: {x: {from: -1.2 + c, to: 1.1 + c, cells: 25}, y: {from: -1.1 - c/3, to: 1.2 - c/3, cells: 25}}
materials: {steel: {conductivity: 1}}
regions: [{boundary: air, where: x^2 + y^2 > 1}, {boundary: bore, where: x^2 + y^2 < 0.25^2}]
boundaries:
  air: {flux: 0}
  arcs:
    part_of: air
    where: abs(x) > cos(a) or abs(y) > cos(a)
    temperature: (log(4) + log(1/sin(2*a))/2)/(2*pi)
  bore: {temperature: 0}
results: {ratio: {heat_flow: arcs}}
)";
  for (int trial = 0; trial < 6; ++trial) EXPECT_NEAR(error_of(tube, {shifted(0.09)}), 0, 0.01);
}

// The temperature 2 + x - y meets all these conditions, and has no singularity.
TEST_P(PatchEdge, ALinearFieldStaysExact) {
  const std::string slab = R"(model: heat
parameters: {c: 0}
grid: {x: {from: 0, to: 1, cells: 10}, y: {from: 0, to: 1, cells: 8}}
materials: {steel: {conductivity: 1}}
boundaries:
  rim: {side: [x_min, x_max, y_max], temperature: 2 + x - y}
  floor: {side: y_min, flux: 1}
  strip: {side: y_min, x: [0.2 + c, 0.6 + c], temperature: 2 + x}
results: {ratio: {probe: temperature, at: [0.15, 0.0625], expect: 2.0875, within: 1e-7}, q: {heat_flow: strip, expect: 0.4, within: 1e-7}}
solver: {tolerance: 1e-12}
)";
  for (const char* place : {"parameters.c=0", "parameters.c=0.03"}) {
    EXPECT_THAT(run(slab, {place}), passes_silently());
    EXPECT_THAT(run(slab, {place, "boundaries.floor={side: y_min, convection: {h: 2, ambient: 2.5 + x}}"}),
                passes_silently());
  }
}

TEST_P(PatchEdge, ATemperatureThatEndsWithItsPatchIsNotReadBeyondIt) {
  const double plain = error_of(strips_case, {});
  for (const char* formula : {"drop*(abs(x) < a)", "drop + 0*sqrt(a^2 - x^2)"})
    EXPECT_NEAR(error_of(strips_case, {fmt::format("boundaries.strip.temperature={}", formula)}), plain,
                1e-6);
}

}  // namespace
}  // namespace heptad
