// Small cases that between them hold every kind of state, and what tests of restarts do with them.
// Each has a frame every 0.2 and ends at 0.5, so that its last steps are of another length.
#pragma once

#include <array>
#include <nlohmann/json.hpp>

#include "tests/miniapp/invoke.hpp"

namespace heptad {

inline constexpr const char* switched_plate = R"yaml(model: heat
grid:
  x: {from: 0, to: 1, cells: 9, stretch: {toward: [0], ratio: 3}}
  y: {from: 0, to: 1, cells: 7, stretch: {toward: [1], ratio: 2}}
  z: {from: 0, to: 1, cells: 5, periodic: true}
materials:
  stone: {conductivity: 1, density: 2, specific_heat: 1}
boundaries:
  oven: {side: x_min, temperature: "if(t < 0.25, 30 + 10*t*y, 10)"}
  air: {side: y_max, convection: {h: 3, ambient: 20}}
initial: 20 + x*sin(2*pi*z)
time: {end: 0.5, step: 0.03}
results:
  inside: {probe: temperature, at: [0.3, 0.6, 0]}
  supplied: {heat_flow: oven}
output: {every: 0.2}
)yaml";

// The best multigrid coarsening of this plate changes with time.
inline constexpr const char* drilled_plate = R"yaml(model: heat
grid: {x: {from: 0, to: 1, cells: 18}, y: {from: 0, to: 1, cells: 14}}
materials:
  stone: {conductivity: [1 + 200*t*x, 5], density: 1, specific_heat: 1 + t}
regions:
  - {boundary: hole, x: [0.4, 0.6], y: [0.4, 0.6]}
  - {x: [0, 0.3], source: 50*sin(9*t)}
boundaries:
  hole: {convection: {h: 5 + 20*t, ambient: 1}}
initial: 0
time: {end: 0.5, step: 0.06}
results:
  cooled: {heat_flow: hole}
output: {every: 0.2}
)yaml";

inline constexpr const char* two_species = R"yaml(model: diffusion
grid: {x: {from: 0, to: 1, cells: 10}, y: {from: 0, to: 1, cells: 8}}
species:
  oxygen: {diffusivity: 0.3, decay: 1 + t, initial: 1}
  lactate: {diffusivity: 0.02, initial: x}
regions:
  - {species: oxygen, x: [0.5, 1], uptake: 4}
  - {species: lactate, x: [0.5, 1], source: t}
boundaries:
  blood: {side: x_min, species: oxygen, concentration: 2}
time: {end: 0.5, step: 0.06}
results:
  starved: {minimum: oxygen}
  sour: {mean: lactate}
output: {every: 0.2}
)yaml";

inline constexpr const char* small_shot = R"yaml(model: wave
grid: {x: {from: 0, to: 1, cells: 12}, y: {from: 0, to: 1, cells: 10}}
medium: {speed: 1 + 0.2*x, density: 1 + y}
sources:
  - {at: [0.4, 0.7], formula: sin(6*t)}
  - {formula: x*y*cos(5*t)}
boundaries:
  far: {side: [x_min, y_min], absorbing: true}
  top: {side: y_max, pressure: 0}
initial: {pressure: cos(pi*y/2), rate: x}
tolerance: 1
time: {end: 0.5, step: 0.03, scheme: leapfrog}
receivers:
  - {from: [0, 0.5], to: [1, 0.5], count: 4}
  - {from: [0.5, 0], to: [0.5, 1], count: 3}
results:
  heard: {probe: pressure, at: [0.9, 0.9]}
  held: {energy: stored}
output: {every: 0.2}
)yaml";

inline constexpr const char* block_in_a_stream = R"yaml(model: flow
grid: {x: {from: 0, to: 3, cells: 15}, y: {from: 0, to: 2, cells: 10}}
fluid: {viscosity: 0.05, diffusivity: 0.08, buoyancy: [0, 1], advection: bounded}
regions:
  - {boundary: block, x: [0.8, 1.2], y: [0.6, 1.2]}
boundaries:
  inlet: {side: x_min, velocity: [1 + 0.3*sin(40*t), 0], temperature: 0}
  outlet: {side: x_max, outflow: true}
  block: {temperature: 1}
initial: {velocity: [1, 0], temperature: 0}
time: {end: 0.5, average_from: 0.1}
results:
  drag: {force: block, over_time: mean, from: 0.1}
  pulse: {probe: velocity_x, at: [0.2, 1], over_time: frequency, from: 0}
  heat: {heat_flow: block}
output: {every: 0.2}
)yaml";

inline constexpr const char* driven_channel = R"yaml(model: flow
grid:
  x: {from: 0, to: 1, cells: 6, periodic: true}
  y: {from: 0, to: 1, cells: 8, stretch: {toward: [0, 1], ratio: 4}}
  z: {from: 0, to: 1, cells: 4, periodic: true}
fluid: {viscosity: 0.1, diffusivity: 0.1, flow_rate: {x: 0.5}, advection: bounded}
boundaries:
  floor: {side: y_min, temperature: 1}
initial: {velocity: [y*(1 - y), 0.3*sin(2*pi*x), 0.2*cos(2*pi*x)], temperature: z}
time: {end: 0.5, step: 0.03, diffusion: implicit}
results:
  energy: {mean: kinetic_energy}
  push: {mean: pressure}
output: {every: 0.2}
)yaml";

inline constexpr const char* pin_in_a_duct = R"yaml(model: flow
grid: {x: {from: 0, to: 3, cells: 18}, y: {from: 0, to: 2, cells: 12}}
fluid: {density: 2, dynamic_viscosity: 0.02, conductivity: 1.5, specific_heat: 3, gravity: [0, -10], expansion: 0.1,
        reference_temperature: 20, turbulence: smagorinsky}
materials: {steel: {conductivity: 5, density: 4, specific_heat: 2}}
regions:
  - {material: steel, where: (x - 1.03)^2 + (y - 0.95)^2 < 0.15, power: 9*(t < 0.3)}
  - {boundary: roller, where: (x - 2.1)^2 + (y - 1.1)^2 < 0.1}
boundaries:
  inlet: {side: x_min, pressure: 30 + 9*sin(9*t), temperature: 21}
  outlet: {side: x_max, y: [0.2, 1.9], pressure: 0}
  roller: {velocity: [1.1 - y, x - 2.1], temperature: 19}
time: {end: 0.5, tolerance: 0.01}
results:
  drag: {force: steel}
  turn: {torque: roller, about: [2.1, 1.1]}
  core: {maximum: temperature, material: steel}
  exit: {mean: temperature, boundary: outlet, weight: flow}
  push: {mean: pressure, boundary: roller}
output: {every: 0.2}
)yaml";

struct Variant {
  const char* name;
  const char* text;
  Arguments settings{};
};

inline std::vector<Variant> every_kind_of_state() {
  return {
      {"direct", switched_plate},
      {"fixed", switched_plate, {"time.scheme=crank_nicolson"}},
      {"pulses",
       switched_plate,
       {"time={end: 0.5, tolerance: 0.01}",
        "tables.lamp={points: [[0, 0], [0.07, 90], [0.14, -30]], repeat: true}",
        "regions=[{source: 'lamp(t)*y + if(mod(t, 0.15) < 0.01, 900, 0)*exp(-((x - t)/0.2)^2)'}]"}},
      {"chosen_adi", drilled_plate, {"time={end: 0.5, scheme: adi, tolerance: 0.02}"}},
      {"ilu0", switched_plate, {"solver.preconditioner=ilu0"}},
      {"levels", switched_plate, {"solver.triangular=levels", "time.scheme=backward_euler"}},
      {"adi", switched_plate, {"time.scheme=adi"}},
      {"multigrid", drilled_plate, {"time.scheme=crank_nicolson", "solver.method=pcg"}},
      {"changing_solver", drilled_plate, {"time.tolerance=0.01", "solver.method=pcg"}},
      {"staged_adi", drilled_plate, {"time.scheme=adi", "time.step=0.015"}},
      {"melting",
       drilled_plate,
       {"temperature_unit=celsius",
        "materials.stone={conductivity: 2 + temperature, density: 1, specific_heat: 1 + temperature^2, "
        "melting: {from: 0.3, to: 0.5, latent_heat: 1}}",
        "boundaries.hole.radiation={emissivity: 0.5, ambient: 3}", "time={end: 0.5, tolerance: 0.01}"}},
      {"species", two_species},
      {"reacting",
       two_species,
       {"species.oxygen.reaction=-9*oxygen*lactate", "species.lactate.reaction=oxygen^2"}},
      {"lod", two_species, {"time.scheme=lod"}},
      {"leapfrog", small_shot},
      {"pscr", switched_plate, {"grid.z.cells=1", "solver.method=pscr"}},
      {"wave_adi", small_shot, {"time.scheme=adi"}},
      {"wave_in_rock",
       small_shot,
       {"time.scheme=lax_wendroff", "medium.q={value: 20 + 9*x, frequency: 1}",
        "sources.0={at: [0.3, 0.7], ricker: {frequency: 3}}",
        "regions.0={y: [0, 0.33], speed: 1.1, density: 9}",
        "regions.1={boundary: pile, where: (x - 0.6)^2 + (y - 0.5)^2 < 0.03}", "receivers.0.every=0.04",
        "output.peak=true"}},
      {"wave_single", small_shot, {"precision=single"}},
      {"wave_adi_3d",
       small_shot,
       {"time.scheme=adi", "grid.z={from: 0, to: 1, cells: 4, periodic: true}", "receivers=[]",
        "sources=[{at: [0.4, 0.7, 0.1], formula: t}]", "results.heard.at=[0.9, 0.9, 0.9]"}},
      {"obstacle", block_in_a_stream, {"solver.method=pcg"}},
      {"conjugate", pin_in_a_duct},
      {"channel", driven_channel},
      {"heat_over_time",
       drilled_plate,
       {"results.cooled.over_time=integral", "results.peak={maximum: temperature, over_time: minimum}",
        "results.line={profile: temperature, along: {from: [0, 0.2], to: [1, 0.3], points: 3}, over_time: "
        "mean}"}},
      {"wave_over_time",
       small_shot,
       {"results.heard.over_time=maximum",
        "results.dose={integral: pressure^2/density, over_time: integral, from: 0.1}"}},
  };
}

class RestartTest : public CommandTest {
 protected:
  Arguments command(const Variant& variant, const std::string& folder, const Arguments& more = {}) const {
    Arguments words{"run", scratch.write("given.yaml", variant.text), "--out", scratch.path(folder)};
    for (const std::string& setting : variant.settings) words.insert(words.end(), {"--set", setting});
    words.insert(words.end(), more.begin(), more.end());
    return words;
  }
  Reply run(const Variant& variant, const std::string& folder, const Arguments& more = {}) const {
    return heptad(command(variant, folder, more));
  }

  nlohmann::json summary(const std::string& folder) const {
    return nlohmann::json::parse(scratch.read(folder + "/summary.json"));
  }

  // Compares every byte, except for timings and the bookkeeping of restarts.
  void expect_same_output(const std::string& first, const std::string& second) const {
    ASSERT_EQ(scratch.names(first), scratch.names(second));
    const auto others = scratch.contents(second);
    for (const auto& [name, bytes] : scratch.contents(first)) {
      const bool may_differ =
          name == "summary.json" || name == "report.html" || name == ".heptad" || name == "checkpoint.h5";
      EXPECT_TRUE(may_differ || bytes == others.at(name)) << name;
    }
    for (const char* key : {"status", "steps", "stepping", "time", "results", "solver", "energy"})
      EXPECT_EQ(summary(first)[key], summary(second)[key]) << key;
  }

  void expect_same_results_to_rounding(const std::string& first, const std::string& second) const {
    EXPECT_EQ(summary(first)["steps"], summary(second)["steps"]);
    const nlohmann::json found = summary(first)["results"].flatten();
    const nlohmann::json expected = summary(second)["results"].flatten();
    // Each iterative solve ends somewhere within its tolerance.
    for (const auto& [key, value] : expected.items())
      EXPECT_NEAR(found[key], value, 1e-7 * (1 + std::fabs(value.get<double>()))) << key;
  }
};

}  // namespace heptad
