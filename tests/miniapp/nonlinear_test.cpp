// Properties that depend on the temperature, radiation, melting and reactions, against exact answers.
#include <fmt/format.h>

#include <random>

#include "tests/miniapp/case_test.hpp"

namespace heptad {
namespace {

using testing::AllOf;

class Nonlinear : public CaseTest {
 protected:
  void expect_balance(double heat) const {
    EXPECT_LT(std::fabs(summary()["energy"]["imbalance"].get<double>()), 1e-6 * heat);
  }
};
INSTANTIATE_TEST_SUITE_P(On, Nonlinear, each_backend(), backend_label);

// Exact by Kirchhoff's transform.
constexpr const char* warming_slab = R"yaml(model: heat
grid: {x: {from: 0, to: 0.1, cells: 50}}
materials: {m: {conductivity: 10*(1 + 0.01*temperature)}}
boundaries: {hot: {side: x_min, temperature: 500}, cold: {side: x_max, temperature: 0}}
results:
  q: {heat_flow: hot, expect: 175000, within: 1}
  inside: {probe: temperature, at: [0.025, 0.05, 0.075], expect: [422.015, 330.116, 212.250], within: 0.5}
)yaml";

TEST_P(Nonlinear, AConductivityByFormulaOrTableFollowsKirchhoff) {
  EXPECT_THAT(run(warming_slab), passes_silently());
  EXPECT_GT(summary()["solver"]["nonlinear_iterations"], 1);
  EXPECT_THAT(run(warming_slab,
                  {"tables.k={points: [[0, 10], [500, 60]]}", "materials.m.conductivity=k(temperature)"}),
              passes_silently());
}

TEST_P(Nonlinear, AnySmoothConductivityCarriesItsIntegral) {
  std::mt19937 random(26);
  std::uniform_real_distribution rate(-0.008, 0.008);
  for (int n = 0; n < 6; ++n) {
    const double b = rate(random);
    const double flux = 10 * std::expm1(500 * b) / b;
    EXPECT_THAT(run(warming_slab, {fmt::format("materials.m.conductivity=exp({}*temperature)", b),
                                   "grid.x.cells=200", "results={q: {heat_flow: hot}}"}),
                passes_silently());
    EXPECT_NEAR(result("q") / flux, 1, 2e-3) << b;
  }
}

// Between two temperatures, any shape carries the integral of the conductivity times its own factor.
TEST_P(Nonlinear, ASteadyStateIsFoundWhereTheConductivityJumps) {
  const std::string patch = "boundaries.hot.y=[0, 0.04]";
  const std::string rows = "grid.y={from: 0, to: 0.1, cells: 10}";
  const std::string flow = "results={q: {heat_flow: hot}}";
  ASSERT_THAT(run(warming_slab, {rows, patch, flow, "materials.m.conductivity=1"}), passes_silently());
  const double factor = result("q") / 500;
  for (const auto& [below, above] : {std::pair(1, 1000), std::pair(1000, 1)}) {
    const std::string k = fmt::format("materials.m.conductivity=if(temperature > 200, {}, {})", above, below);
    const double integral = 200.0 * below + 300.0 * above;
    ASSERT_THAT(run(warming_slab, {rows, patch, flow, k}), passes_silently());
    EXPECT_NEAR(result("q") / (factor * integral), 1, 1e-7) << k;
  }
}

// With the resistance R behind the slab, its flux q obeys 0.1 q = 100 + 100 (900 - R q).
TEST_P(Nonlinear, AJumpOfConductivityMayLieBesideALayerOrAFilm) {
  const std::string wall = R"yaml(model: heat
grid: {x: {from: 0, to: 0.1, cells: 20}}
materials: {m: {conductivity: "if(temperature > 900, 1, 100)"}}
boundaries: {hot: {side: x_min, temperature: 1000}, cold: {side: x_max, convection: {h: 100, ambient: 0}}}
results: {q: {heat_flow: hot, expect: 90100/1.1, within: 0.01}}
)yaml";
  EXPECT_THAT(run(wall), passes_silently());
  EXPECT_THAT(
      run(wall, {"grid.x={from: 0, to: 0.15, cells: 30}", "materials.n={conductivity: 5}",
                 "regions=[{material: m}, {material: n, x: [0.1, 0.15]}]", "results.q.expect=90100/2.1"}),
      passes_silently());
}

TEST_P(Nonlinear, ALinearCaseReportsNoIteration) {
  ASSERT_THAT(run(warming_slab, {"materials.m.conductivity=3", "results={}"}), exits(0));
  EXPECT_FALSE(summary()["solver"].contains("nonlinear_iterations"));
}

constexpr const char* panel_in_space = R"yaml(model: heat
temperature_unit: kelvin
grid: {x: {from: 0, to: 0.02, cells: 10}}
materials: {m: {conductivity: 0.2}}
boundaries: {sun: {side: x_min, flux: 400}, space: {side: x_max, radiation: {emissivity: 0.85, ambient: 3}}}
results:
  faces: {probe: temperature, at: [0, 0.02], expect: [341.826, 301.826], within: 0.01}
)yaml";

TEST_P(Nonlinear, RadiationAloneNeedsNoGuessInEitherUnit) {
  EXPECT_THAT(run(panel_in_space), passes_silently());
  EXPECT_THAT(run(panel_in_space, {"temperature_unit=celsius", "boundaries.space.radiation.ambient=-270.15",
                                   "results.faces.expect=[68.676, 28.676]"}),
              passes_silently());
}

TEST_P(Nonlinear, RadiationWithoutAUnitIsRefused) {
  std::string text = panel_in_space;
  text.erase(text.find("temperature_unit"), std::string("temperature_unit: kelvin\n").size());
  EXPECT_THAT(run(text), exits(2, "temperature_unit"));
}

TEST_P(Nonlinear, AFilmCoefficientMayDependOnTheSurface) {
  EXPECT_THAT(
      run(panel_in_space,
          {"boundaries.space={side: x_max, convection: {h: 1.5*abs(temperature - 300)^0.25, ambient: 300}}",
           "results.faces.expect=[340 + (400/1.5)^0.8, 300 + (400/1.5)^0.8]"}),
      passes_silently());
}

TEST_P(Nonlinear, ACurvedSurfaceRadiatesAtSecondOrder) {
  const auto error = [&](int cells) {
    EXPECT_THAT(run(R"yaml(model: heat
temperature_unit: kelvin
parameters: {n: 1}
grid: {x: {from: -1.1, to: 1.1, cells: n}, y: {from: -1.1, to: 1.1, cells: n}}
materials: {m: {conductivity: 0.05*temperature}}
regions: [{source: 2e5}, {boundary: sky, where: x^2 + y^2 > 1}]
boundaries: {sky: {radiation: {emissivity: 0.9, ambient: 300}}}
results: {centre: {probe: temperature, at: [0, 0]}}
)yaml",
                    {"parameters.n=" + std::to_string(cells)}),
                exits(0));
    const double surface_squared = std::sqrt(std::pow(300, 4) + 1e5 / (0.9 * 5.670374419e-8));
    return std::fabs(result("centre") - std::sqrt(surface_squared + 2e6));
  };
  const double fine = error(64);
  EXPECT_LT(fine, 0.5);
  EXPECT_GT(error(16), 9 * fine);
}

TEST_P(Nonlinear, TheWallInAFireIsRightAtHalfTimeAndBalances) {
  EXPECT_THAT(run_file("cases/heat/wall_in_fire.yaml",
                       {"time.end=1800", "results.depths.expect=[737.36, 310.57, 39.38]"}),
              passes_silently());
  expect_balance(summary()["energy"]["stored"]);
}

TEST_P(Nonlinear, MeltingConservesEnergyAtAnyStep) {
  EXPECT_THAT(run_file("cases/heat/melting_ice.yaml", {"time.step=10"}), passes_silently());
  expect_balance(6.65e6);
  for (const std::string scheme : {"backward_euler", "crank_nicolson", "tr_bdf2"}) {
    EXPECT_THAT(run_file("cases/heat/melting_ice.yaml",
                         {"time.step=360", "time.scheme=" + scheme,
                          "results={melted: {integral: liquid_fraction, expect: 0.0133611, within: 4e-4}}"}),
                exits(0))
        << scheme;
    expect_balance(6.65e6);
  }
}

// The insulated block takes up 3 t of heat, so its enthalpy gives its state.
TEST_P(Nonlinear, AUniformBlockFollowsItsEnthalpy) {
  constexpr const char* block = R"yaml(model: heat
grid: {x: {from: 0, to: 1, cells: 3}}
materials: {m: {conductivity: 1, density: 1, specific_heat: 2, melting: {from: 1, to: 1, latent_heat: 10}}}
regions: [{source: 3}]
initial: 0
time: {end: 1}
results: {level: {mean: temperature}, liquid: {mean: liquid_fraction}}
)yaml";
  std::mt19937 random(5);
  for (int n = 0; n < 8; ++n) {
    const double range = n % 2 == 0 ? 0 : std::uniform_real_distribution(0.1, 2.0)(random);
    const double end = std::uniform_real_distribution(0.1, 7.0)(random);
    ASSERT_THAT(
        run(block, {fmt::format("materials.m.melting.to={}", 1 + range), fmt::format("time.end={}", end)}),
        exits(0));
    const double liquid = std::clamp((3 * end - 2) / (10 + 2 * range), 0.0, 1.0);
    EXPECT_NEAR(result("liquid"), liquid, 1e-6) << range << ' ' << end;
    EXPECT_NEAR(result("level"), (3 * end - 10 * liquid) / 2, 1e-6) << range << ' ' << end;
  }
}

TEST_P(Nonlinear, TheLiquidFractionIsAFieldLikeAnyOther) {
  EXPECT_THAT(
      run(warming_slab,
          {"materials.m={conductivity: 1, melting: {from: 100, to: 300, latent_heat: 1}}", R"(results={
    at: {probe: liquid_fraction, at: [0.01, 0.0555, 0.1], expect: [1, 0.6125, 0], within: 1e-6},
    half: {crossing: liquid_fraction, level: 0.5, along: {from: 0, to: 0.1, points: 90}, expect: 0.06, within: 1e-7},
    share: {mean: liquid_fraction, expect: 0.6, within: 1e-6},
    most: {maximum: liquid_fraction, material: m, expect: 1, within: 1e-12},
    face: {minimum: liquid_fraction, boundary: hot, expect: 1, within: 1e-12}})"}),
      passes_silently());
}

TEST_P(Nonlinear, ASpotNarrowerThanAFaceDeliversItsPower) {
  const auto delivers = [&](const std::string& flux, int power) {
    return run(panel_in_space,
               {"grid.y={from: 0, to: 1, cells: 4}", "boundaries.sun.flux=" + flux,
                fmt::format("results={{q: {{heat_flow: space, expect: -{}, within: 0.1}}}}", power)});
  };
  const std::string spot = "400/(0.01*sqrt(pi))*exp(-((y - 0.5)/0.01)^2)";
  EXPECT_THAT(delivers(spot + "*(1 + 1e-12*temperature) + 1e-9*y", 400), exits(0));
  EXPECT_THAT(delivers(spot + " + if(y < 0.01, 1e4, 0)*(1 + 1e-12*temperature)", 500), exits(0));
  EXPECT_THAT(delivers("400/(3e-5*temperature*sqrt(pi))*exp(-((y - 0.5)/(3e-5*temperature))^2)", 400),
              exits(0));
}

constexpr const char* sealed_rod = R"yaml(model: heat
grid: {x: {from: 0, to: 1, cells: 20}}
materials: {m: {conductivity: 1, density: 1, specific_heat: 1}}
initial: 0
time: {end: 1}
results: {total: {integral: temperature, expect: 1, within: 0.001}}
)yaml";

TEST_P(Nonlinear, ASpotWhoseWidthDependsOnTheTemperatureDeliversItsPower) {
  std::mt19937 random(26);
  std::uniform_real_distribution place(0.3, 0.7);
  for (const double width : {1e-4, 0.005, 0.04}) {
    EXPECT_THAT(run(sealed_rod, {fmt::format("regions=[{{source: exp(-((x - {0})/({1}))^2)/({1})/sqrt(pi)}}]",
                                             place(random), fmt::format("{}*(1 + 0.1*temperature)", width))}),
                passes_silently())
        << width;
  }
  // Beer's law would soar before the region, which begins within a cell.
  EXPECT_THAT(
      run(sealed_rod,
          {"regions=[{x: [0.23, 1], source: (200 + temperature)*exp((200 + temperature)*(0.23 - x))}]"}),
      passes_silently());
}

TEST_P(Nonlinear, ASpotThatCannotBeIntegratedOnACurvedSurfaceIsRefused) {
  const std::string plate = "grid.y={from: 0, to: 1, cells: 20}";
  const std::string hole = "regions=[{where: (x - 0.5)^2 + (y - 0.5)^2 < 0.22^2, boundary: hole}";
  const auto spot_at = [](double x) {
    return fmt::format("1e4/pi*exp(-((x - {})^2 + (y - 0.52)^2)/(1e-4 + 1e-12*temperature))", x);
  };
  EXPECT_THAT(run(sealed_rod, {plate, "boundaries.hole.flux=0", hole + ", {source: " + spot_at(0.1) + "}]"}),
              exits(0));
  EXPECT_THAT(run(sealed_rod, {plate, "boundaries.hole.flux=0", hole + ", {source: " + spot_at(0.28) + "}]"}),
              exits(2, "curved surface"));
  EXPECT_THAT(run(sealed_rod, {plate, "boundaries.hole.flux=" + spot_at(0.28), hole + "]"}),
              exits(2, "curved surface"));
}

TEST_P(Nonlinear, ADetachedPartWithoutASteadyStateIsNamed) {
  EXPECT_THAT(run(warming_slab, {"boundaries={hot: {side: x_min, temperature: 500}, gap: {flux: 1}}",
                                 "results={}", "regions=[{x: [0.04, 0.06], boundary: gap}]"}),
              exits(2, "voids cut off the part"));
}

constexpr const char* stirred_tank = R"yaml(model: diffusion
parameters: {seed: 0.01}
grid: {x: {from: 0, to: 1, cells: 20}}
species: {c: {diffusivity: 1, initial: seed, reaction: c*(1 - c)}}
time: {end: log(1/seed - 1)}
results: {total: {integral: c, expect: 0.5, within: 0.0005}}
)yaml";

TEST_P(Nonlinear, ASpotNarrowerThanACellReactsInFull) {
  const std::string spot = "exp(-((x - 0.5)/0.005)^2)/(0.005*sqrt(pi))";
  EXPECT_THAT(run(stirred_tank, {"time.end=0.49", "species.c.reaction=" + spot + " - 1e-9*c^2"}),
              passes_silently());
  // In a well-mixed tank, the total decays at the mean rate.
  EXPECT_THAT(run(stirred_tank,
                  {"time.end=log(2)", "species.c={diffusivity: 1e5, initial: 1, reaction: -c*" + spot + "}"}),
              passes_silently());
}

TEST_P(Nonlinear, GrowthFromAnySeedMeetsTheTolerance) {
  for (const char* seed : {"1e-2", "1e-8"})
    EXPECT_THAT(run(stirred_tank, {"grid.x.cells=2", std::string("parameters.seed=") + seed}),
                passes_silently())
        << seed;
}

TEST_P(Nonlinear, GrowthThroughTwoSpeciesMeetsTheTolerance) {
  EXPECT_THAT(run(stirred_tank, {"grid.x.cells=2", "time.end=5",
                                 "species={a: {diffusivity: 1, initial: 1, reaction: b}, b: {diffusivity: 1, "
                                 "initial: 1, reaction: a}}",
                                 "results={a: {mean: a, expect: exp(5), within: 0.001*exp(5)}}"}),
              passes_silently());
}

// The plate conducts so well that it is uniform, and the integral of h is 1.
TEST_P(Nonlinear, AWallMayFeedGrowthOrCoolByAJetNarrowerThanAFace) {
  const auto with_top = [&](const std::string& condition, const std::string& exact) {
    return run(sealed_rod,
               {"grid.y={from: 0, to: 1, cells: 2}", "materials.m.conductivity=1e6", "initial=1",
                "time.end=3", "boundaries.top={side: y_max, " + condition + "}",
                "results.total.expect=" + exact, "results.total.within=0.001*max(1, " + exact + ")"});
  };
  const std::string jet = "exp(-((x - 0.513)/0.002)^2)/(0.002*sqrt(pi))";
  EXPECT_THAT(with_top("flux: temperature", "exp(3)"), passes_silently());
  EXPECT_THAT(with_top("convection: {ambient: 0, h: " + jet + "}", "exp(-3)"), passes_silently());
  EXPECT_THAT(with_top("convection: {ambient: 0, h: temperature*" + jet + "}", "0.25"), passes_silently());
  const std::string gap = "'if(abs(x - 0.513) < 0.01, 0.02, 1e9)";
  EXPECT_THAT(with_top("convection: {ambient: 0, resistance: " + gap + "'}", "exp(-3)"), passes_silently());
  EXPECT_THAT(with_top("convection: {ambient: 0, resistance: " + gap + "/temperature'}", "0.25"),
              passes_silently());
}

// The jet meets the circle at right angles, so its film coefficient sums to 1 over each of two arcs.
TEST_P(Nonlinear, ANarrowFilmOnACurvedWallCountsInFullOrIsRefused) {
  constexpr const char* disc = R"yaml(model: heat
grid: {x: {from: -1.13, to: 1.2, cells: 12}, y: {from: -1.1, to: 1.2, cells: 12}}
materials: {m: {conductivity: 1e3}}
regions: [{boundary: air, where: x^2 + y^2 > 1}, {power: 6}]
boundaries: {air: {convection: {ambient: 0, h: 1}}}
results: {level: {mean: temperature, expect: 3, within: 0.03}}
)yaml";
  const std::string jet = "exp(-(x/0.002)^2)/(0.002*sqrt(pi))";
  const auto with = [&](const std::string& film) {
    return run(disc, {"boundaries.air.convection={ambient: 0, " + film + "}"});
  };
  EXPECT_THAT(with("h: " + jet), passes_silently());
  EXPECT_THAT(with("resistance: 'if(abs(x) < 0.005, 0.01, 1e9)'"), passes_silently());
  EXPECT_THAT(with("h: 0.01 + temperature*" + jet), exits(2, "varies sharply within cells"));
}

// Predator and prey conserve u - log(u) + v - log(v). From rest, the first steps change u by its rounding
// alone.
TEST_P(Nonlinear, ATightToleranceCanStartFromAUniformField) {
  EXPECT_THAT(run(stirred_tank,
                  {"grid.x.cells=2", "time={end: 0.1, tolerance: 1e-6}",
                   "species={u: {diffusivity: 1, initial: 2, reaction: u*(1 - v)}, v: {diffusivity: 1, "
                   "initial: 1, reaction: v*(u - 1)}}",
                   "results={kept: {integral: u - log(u) + v - log(v), expect: 3 - log(2), within: 1e-7}}"}),
              passes_silently());
}

// The curvature of this mode leaves the hottest cell 2.7 % below the peak.
TEST_P(Nonlinear, TheMaximumFindsAPeakBetweenCellsAndAtAnInsulatedWall) {
  constexpr const char* mode = R"yaml(model: heat
grid: {x: {from: 0, to: 1, cells: 8}, y: {from: 0, to: 0.5, cells: 4}}
materials: {m: {conductivity: 1}}
regions: [{source: 2*pi^2*sin(pi*x)*cos(pi*y)}]
boundaries: {cold: {side: [x_min, x_max, y_max], temperature: 0}}
results: {peak: {maximum: temperature, expect: 1, within: 0.003}}
)yaml";
  EXPECT_THAT(run(mode), passes_silently());
  EXPECT_THAT(run(mode, {"regions.0.source=2*pi^2*sin(pi*x)*cos(pi*y)*(1 + 1e-9*temperature)"}),
              passes_silently());
}

constexpr const char* lump = R"yaml(model: heat
grid: {x: {from: 0, to: 1, cells: 1}}
materials: {m: {conductivity: 1e6, density: 1, specific_heat: 1}}
initial: 0
time: {end: 100}
results: {level: {mean: temperature}}
)yaml";

// The band from 30 to 34 is crossed in 1 instead of 4, so the end is 3 higher.
TEST_P(Nonlinear, NoStepPassesOverAPeakOfALoad) {
  const std::string load = "'if(abs(temperature - 32) < 2, 4, 1)'";
  for (const std::string& heating :
       {"regions=[{source: " + load + "}]", "boundaries={face: {side: x_min, flux: " + load + "}}"}) {
    ASSERT_THAT(run(lump, {heating}), exits(0)) << heating;
    EXPECT_NEAR(result("level"), 103, 0.2) << heating;
  }
}

// The lump cools from 2 to 1 in ln 2, and then gives off its latent heat at a constant rate.
TEST_P(Nonlinear, TheToleranceCoversTheLatentHeat) {
  EXPECT_THAT(
      run(lump, {"materials.m.melting={from: 1, to: 1, latent_heat: 2}", "initial=2",
                 "boundaries={air: {side: x_min, convection: {h: 1, ambient: 0}}}", "time.end=1 + log(2)",
                 "results={liquid: {mean: liquid_fraction, expect: 0.5, within: 1e-3}}"}),
      exits(0));
}

TEST_P(Nonlinear, AConsumptionOfOrderZeroLeavesADeadCoreAndASwitchIsRefused) {
  constexpr const char* tissue = R"yaml(model: diffusion
grid: {x: {from: 0, to: 1, cells: 100}}
species: {c: {diffusivity: 1, reaction: -8*c/(1e-5 + c), initial: 0}}
boundaries: {blood: {side: x_min, concentration: 1}}
results: {taken: {flow: blood, expect: 4, within: 0.002}}
)yaml";
  EXPECT_THAT(run(tissue), exits(0));
  EXPECT_THAT(run(tissue, {"time={end: 3}"}), exits(0));
  for (const std::string reaction : {"-if(c > 0, 8, 0)", "-8*(c >= 0)*(x > 0.5)"})
    EXPECT_THAT(run(tissue, {"species.c.reaction=" + reaction}), exits(2, "multiply by c/(K + c)"))
        << reaction;
}

// Frank-Kamenetskii's slab has no steady state above d = 0.878458.
constexpr const char* reacting_slab = R"yaml(model: heat
parameters: {d: 0.8}
grid: {x: {from: -1, to: 1, cells: 100}}
materials: {m: {conductivity: 1, density: 1, specific_heat: 1}}
regions: [{source: d*exp(temperature)}]
boundaries: {cold: {side: [x_min, x_max], temperature: 0}}
initial: 0
results: {centre: {probe: temperature, at: 0}}
)yaml";

TEST_P(Nonlinear, IgnitionIsFoundOnTheRightSideOfItsThreshold) {
  ASSERT_THAT(run(reacting_slab), passes_silently());
  EXPECT_NEAR(result("centre"), 0.746459, 0.002 * 0.746459);
  EXPECT_THAT(run(reacting_slab, {"parameters.d=0.875"}), passes_silently());
  EXPECT_THAT(run(reacting_slab, {"parameters.d=0.9"}),
              AllOf(exits(3, "no steady state"), exits(3, "thermal runaway")));
}

TEST_P(Nonlinear, RunawayHasItsTimeAndPlace) {
  const auto centre_at = [&](double end) {
    EXPECT_THAT(
        run(reacting_slab, {"parameters.d=1.2", fmt::format("time={{end: {}, tolerance: 1e-5}}", end)}),
        exits(0));
    return result("centre");
  };
  EXPECT_LT(centre_at(0.998 * 1.81653), 5);
  EXPECT_GT(centre_at(1.002 * 1.81653), 5);
  EXPECT_THAT(run(reacting_slab, {"parameters.d=1.2", "time={end: 3}"}),
              AllOf(exits(3, "at t = 1.8"), exits(3, "thermal runaway near x = ")));
}

TEST_P(Nonlinear, APropertyThatTurnsNegativeIsNamed) {
  EXPECT_THAT(run(panel_in_space, {"materials.m.conductivity=0.4 - 0.0013*temperature"}),
              AllOf(exits(3, "the temperature reaches 307.7"), exits(3, "materials.m.conductivity")));
  EXPECT_THAT(run(reacting_slab,
                  {"regions.0.source=50", "materials.m.specific_heat=3 - temperature", "time={end: 1}"}),
              AllOf(exits(3, "at t = 0.09"), exits(3, "materials.m.specific_heat")));
}

TEST_P(Nonlinear, SplitSchemesAreRefused) {
  EXPECT_THAT(run_file("cases/heat/melting_ice.yaml", {"time.scheme=adi", "time.step=10"}),
              exits(2, "scheme"));
}

TEST_P(Nonlinear, FishersWaveTravels) {
  EXPECT_THAT(run(R"yaml(model: diffusion
parameters: {c: 5/sqrt(6)}
grid: {x: {from: 0, to: 60, cells: 300}}
species: {u: {diffusivity: 1, reaction: u*(1 - u), initial: (1 + exp((x - 20)/sqrt(6)))^-2}}
boundaries: {ends: {side: [x_min, x_max], concentration: (1 + exp((x - 20 - c*t)/sqrt(6)))^-2}}
time: {end: 5, step: 0.05}
results:
  value: {probe: u, at: 30, expect: 0.271476, within: 0.001}
  front: {crossing: u, level: 0.5, along: {from: 0, to: 60, points: 601}, expect: 28.0473, within: 0.01}
)yaml"),
              passes_silently());
}

// The expected values are those of Robertson's problem in the SUNDIALS example cvRoberts_dns.
TEST_P(Nonlinear, StiffKineticsTakeFewSteps) {
  EXPECT_THAT(run(R"yaml(model: diffusion
grid: {x: {from: 0, to: 1, cells: 4}}
species:
  a: {diffusivity: 0.01, initial: 1, reaction: -0.04*a + 1e4*b*c}
  b: {diffusivity: 0.01, initial: 0, reaction: 0.04*a - 1e4*b*c - 3e7*b^2}
  c: {diffusivity: 0.01, initial: 0, reaction: 3e7*b^2}
time: {end: 4e5}
results:
  a: {mean: a, expect: 4.938e-3, within: 5e-4}
  b: {mean: b, expect: 1.985e-8, within: 2e-9}
  all: {integral: a + b + c, expect: 1, within: 1e-6}
)yaml"),
              passes_silently());
  EXPECT_LT(summary()["steps"], 300);
}

TEST_P(Nonlinear, ASealedEquilibriumKeepsItsTotalsAtAnyRate) {
  constexpr const char* vessel = R"yaml(model: diffusion
parameters: {k: 1, rate: 1}
grid: {x: {from: 0, to: 1, cells: 30}}
species:
  a: {diffusivity: 1, initial: 2*x, reaction: rate*(c - k*a*b)}
  b: {diffusivity: 0.1, initial: 2, reaction: rate*(c - k*a*b)}
  c: {diffusivity: 0.1, initial: 0, reaction: rate*(k*a*b - c)}
results: {bound: {mean: c, expect: (3 + 1/k - sqrt((3 + 1/k)^2 - 8))/2, within: 1e-6}}
)yaml";
  for (const char* parameters :
       {"{k: 10, rate: 1}", "{k: 1e7, rate: 1}", "{k: 10, rate: 1e-8}", "{k: 0.1, rate: 1e6}"})
    EXPECT_THAT(run(vessel, {std::string("parameters=") + parameters}), exits(0)) << parameters;
}

// The flux solves three equations in series: radiation, Kirchhoff's transform, and the still fluid.
TEST_P(Nonlinear, ASolidInAFlowRadiatesAndConductsByItsTemperature) {
  ASSERT_THAT(run(R"yaml(model: flow
temperature_unit: kelvin
grid: {x: {from: -0.01, to: 0.02, cells: 24}, y: {from: 0, to: 0.02, cells: 4, periodic: true}}
fluid: {density: 1, dynamic_viscosity: 1e-3, conductivity: 0.5, specific_heat: 1000}
materials:
  m: {conductivity: 0.002*temperature, density: 100, specific_heat: 500 + temperature, melting: {from: 400, to: 400, latent_heat: 1e4}}
regions: [{material: m, x: [-0.01, 0]}]
boundaries: {oven: {side: x_min, radiation: {emissivity: 0.8, ambient: 900}}, cold: {side: x_max, temperature: 300}}
initial: {temperature: 300}
time: steady
results: {q: {heat_flow: oven}}
)yaml"),
              exits(0));
  const double flux = result("q") / 0.02;
  const double inner = 300 + flux * 0.02 / 0.5;
  const double outer_squared = inner * inner + flux * 0.01 / 0.001;
  EXPECT_NEAR(0.8 * 5.670374419e-8 * (std::pow(900, 4) - outer_squared * outer_squared) / flux, 1, 2e-3);
  EXPECT_GT(summary()["solver"]["nonlinear_iterations"], 1);
}

// The fluid insulates, so all the heat melts the solid, which is half of the grid.
TEST_P(Nonlinear, AFlowMeasuresItsMelt) {
  constexpr const char* wax = R"yaml(model: flow
grid: {x: {from: 0, to: 2, cells: 8}, y: {from: 0, to: 1, cells: 4, periodic: true}}
fluid: {density: 1, dynamic_viscosity: 1, conductivity: 1e-9, specific_heat: 1}
materials: {m: {conductivity: 1, density: 1, specific_heat: 1, melting: {from: 0, to: 0, latent_heat: 4}}}
regions: [{material: m, x: [0, 1], source: 1}]
initial: {temperature: 0}
time: {end: 1}
results:
  molten: {integral: liquid_fraction, expect: 0.25, within: 1e-4}
  share: {mean: liquid_fraction, material: m, expect: 0.25, within: 1e-4}
  there: {probe: liquid_fraction, at: [[0.5, 0.5], [1.5, 0.5]], expect: [0.25, 0], within: 1e-4}
)yaml";
  EXPECT_THAT(run(wax), exits(0));
  EXPECT_THAT(run(wax, {"results.molten.integral=liquid_fraction*speed"}), exits(2, "a solid has only"));
  EXPECT_THAT(run(wax, {"time=steady"}), exits(2, "nothing melts"));
}

}  // namespace
}  // namespace heptad
