// Mistakes that users of conduction codes report, each as a small case with a known answer.
#include "tests/miniapp/invoke.hpp"

namespace heptad {
namespace {

using testing::HasSubstr;

class ConductionFaults : public CommandTest {
 protected:
  // The case is a slab of 1 m. Exit status 0 means that it met its expectations.
  Reply slab(int cells, const std::string& rest, const Arguments& more = {}) const {
    const std::string start =
        "model: heat\ngrid: {x: {from: 0, to: 1, cells: " + std::to_string(cells) + "}}\n";
    return heptad(
        {"run", scratch.write("slab.yaml", start + rest), "--out", scratch.path("out"), "--overwrite"}, more);
  }
};

TEST_P(ConductionFaults, LayersConductInSeriesAtAnyScaleOfConductivity) {
  const char* layers = R"(parameters: {k: 1}
materials: {poor: {conductivity: k}, good: {conductivity: 100*k}}
regions: [{material: poor}, {material: good, x: [0.5, 1]}]
boundaries: {hot: {side: x_min, temperature: 1}, cold: {side: x_max, temperature: 0}}
results:
  flux: {heat_flow: hot, expect: 1.980198*k, within: 1e-6*k}
  inside: {probe: temperature, at: [0.25, 0.5, 0.75], expect: [0.5049505, 0.0099010, 0.0049505], within: 1e-7}
)";
  EXPECT_THAT(slab(10, layers), exits(0));
  EXPECT_THAT(slab(10, layers, {"--set", "parameters.k=1e-15"}), exits(0));
}

TEST_P(ConductionFaults, ASurfaceIsNotReadFromItsCell) {
  EXPECT_THAT(slab(4, R"(materials: {solid: {conductivity: 1}}
boundaries: {held: {side: x_min, temperature: 0}, heated: {side: x_max, flux: 1}}
results:
  probed: {probe: temperature, at: 1, expect: 1, within: 1e-9}
  hottest: {maximum: temperature, boundary: heated, expect: 1, within: 1e-9}
)"),
              exits(0));
}

TEST_P(ConductionFaults, HeatSuppliedIsStoredInTheCapacity) {
  for (const std::string scheme : {"crank_nicolson", "backward_euler", "adi"}) {
    EXPECT_THAT(slab(10, R"(materials: {solid: {conductivity: 3, density: 2000, specific_heat: 1000}}
boundaries: {heated: {side: x_min, flux: 1000}}
initial: 7
time: {end: 2000, step: 130}
results: {average: {mean: temperature, expect: 8, within: 1e-10}}
)",
                     {"--set", "time.scheme=" + scheme}),
                exits(0));
  }
}

TEST_P(ConductionFaults, APureNeumannSteadyStateNeedsBalanceAndStatesItsMean) {
  const char* floating = R"(materials: {solid: {conductivity: 1}}
boundaries: {heated: {side: x_min, flux: 1}}
results: {ends: {probe: temperature, at: [0, 1], expect: [0.5, -0.5], within: 1e-8}}
)";
  EXPECT_THAT(slab(10, floating), exits(2, "imbalance of 1;"));
  EXPECT_THAT(slab(10, floating, {"--set", "boundaries.cooled={side: x_max, flux: -1}"}),
              exits(0, "its mean was set to 0"));
}

TEST_P(ConductionFaults, ASwitchInMidRunDoesNotRing) {
  for (const std::string scheme : {"crank_nicolson", "adi"}) {
    for (const std::string before : {"t < 0.01", "t <= 0.01"}) {
      EXPECT_THAT(slab(1000, "boundaries: {bath: {side: x_min, temperature: 'if(" + before + R"(, 20, 100)'}}
materials: {solid: {conductivity: 1, density: 1, specific_heat: 1}}
initial: 20
time: {end: 0.03, step: 0.001}
results: {flow: {heat_flow: bath, expect: 80/sqrt(pi*0.02), within: 1}}
)",
                       {"--set", "time.scheme=" + scheme}),
                  exits(0));
    }
  }
}

TEST_P(ConductionFaults, ASpikeIsResolvedOrDamped) {
  const char* spike = R"(materials: {solid: {conductivity: 1/41^2, density: 1, specific_heat: 1}}
initial: abs(x - 0.5) < 0.01
time: {end: 20, step: 5}
results: {peak: {maximum: temperature, expect: 1/sqrt(4*pi*20), within: 0.002}}
)";
  EXPECT_THAT(slab(41, spike), testing::FieldsAre(0, testing::_, ""));
  EXPECT_THAT(slab(41, spike, {"--set", "time.scheme=crank_nicolson"}),
              testing::FieldsAre(0, testing::_, ""));
  EXPECT_THAT(slab(41, spike, {"--set", "time.scheme=crank_nicolson", "--set", "time.damped_steps=0"}),
              exits(1));
}

// Beside Crank-Nicolson, two steps leave the first case 3 % of its range off, and the second case reaches 73.
TEST_P(ConductionFaults, AdiAcrossALargeJumpStopsOnlyIfItsAnswerIsAbsurd) {
  const char* square = R"(materials:
  poor: {conductivity: 1, density: 1, specific_heat: 1}
  good: {conductivity: 1000, density: 1, specific_heat: 1}
regions: [{material: poor}, {material: good, x: [0.3, 0.7], y: [0.3, 0.7]}]
boundaries: {hot: {side: x_min, temperature: 1}}
initial: 0
time: {end: 0.1, step: 0.05, scheme: adi}
)";
  const auto with = [&](const char* setting) {
    return slab(40, square, {"--set", "grid.y={from: 0, to: 1, cells: 40}", "--set", setting});
  };
  EXPECT_THAT(with("time.step=0.05"), testing::FieldsAre(0, testing::_, ""));
  EXPECT_THAT(slab(40, square,
                   {"--set", "grid.y={from: 0, to: 1, cells: 40}", "--set", "boundaries.hot.side=y_min",
                    "--set", "time.step=0.01", "--set", "regions.1={material: good, x: [0.5, 1]}"}),
              exits(3, "leave `scheme` out"));
  EXPECT_THAT(with("time.step=0.001"), testing::FieldsAre(0, testing::_, ""));
  EXPECT_THAT(with("time.scheme=crank_nicolson"), testing::FieldsAre(0, testing::_, ""));
}

TEST_P(ConductionFaults, PulsesKeepTheirEnergy) {
  EXPECT_THAT(slab(10, R"yaml(materials: {solid: {conductivity: 1, density: 1, specific_heat: 1}}
boundaries: {heater: {side: x_min, power: "if(mod(t, 1) < 0.3, 10, 0)"}}
initial: 0
time: {end: 4, step: 0.1}
results: {average: {mean: temperature, expect: 12, within: 1e-7}}
)yaml"),
              exits(0));
}

TEST_P(ConductionFaults, ASteadyAnswerDoesNotDependOnTheZeroOfTheScale) {
  const char* lagged = R"(parameters: {zero: 1e6}
materials: {copper: {conductivity: 400}, wool: {conductivity: 0.04}}
regions: [{material: copper}, {material: wool, x: [0.5, 1]}]
boundaries:
  hot: {side: x_min, temperature: zero + 20}
  air: {side: x_max, convection: {resistance: 0*x, ambient: zero}}
results: {loss: {heat_flow: air, expect: -20/(0.5/400 + 0.5/0.04), within: 1e-4}}
)";
  EXPECT_THAT(slab(20, lagged, {"--set", "solver.preconditioner=jacobi"}), exits(0));
}

TEST_P(ConductionFaults, ALikelyMistakeIsWarnedOf) {
  const char* held =
      "materials: {solid: {conductivity: 1}}\nboundaries: {held: {side: y_min, temperature: 1}}\n";
  EXPECT_THAT(slab(10, held, {"--set", "boundaries.held.temperature=sin(t)"}), exits(0, "no `time`"));
  EXPECT_THAT(slab(10, held, {"--set", "solver.lines=pcr"}), exits(0, "only the scheme adi"));
  EXPECT_EQ(slab(10, held).err, "");
}

TEST_P(ConductionFaults, NoSettingIsIgnored) {
  EXPECT_THAT(slab(4, "materials:\n  solid: {conductivty: 1}\n"),
              testing::AllOf(exits(2, "slab.yaml:4"), exits(2, "'conductivity'")));
  EXPECT_THAT(slab(4, R"(materials: {solid: {conductivity: 1}}
boundaries:
  patch: {side: y_min, x: [1.2, 1.3], temperature: 1}
)"),
              testing::AllOf(exits(2, "slab.yaml:5"), exits(2, "no face"), exits(2, "widen the patch")));
}

TEST_P(ConductionFaults, AMissingStartValueIsNeverTakenAsZero) {
  const Reply reply = slab(4, R"(materials: {solid: {conductivity: 1, density: 1, specific_heat: 1}}
regions: [{x: [0, 0.5], initial: 5}, {x: [0.5, 1], source: 1}]
time: {end: 1, step: 1}
)");
  EXPECT_THAT(reply, exits(2, "initial"));
  EXPECT_THAT(reply.err, HasSubstr("0.625"));
}

INSTANTIATE_TEST_SUITE_P(On, ConductionFaults, each_backend(), backend_label);

}  // namespace
}  // namespace heptad
