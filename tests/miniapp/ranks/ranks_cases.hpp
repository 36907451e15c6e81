// Small cases with a feature on or across the boundaries between ranks. The restart cases are used too.
#pragma once

#include "tests/miniapp/restart/restart_cases.hpp"

namespace heptad {

// The probes lie where rank boundaries meet, and around the periodic axis. k.bin has a value for each cell.
inline constexpr const char* mixed_block = R"yaml(model: heat
grid:
  x: {from: 0, to: 1, cells: 16, periodic: true}
  y: {from: 0, to: 1, cells: 9, stretch: {toward: [0], ratio: 3}}
  z: {from: 0, to: 1, cells: 8}
materials:
  rock: {conductivity: {file: k.bin, type: float64}, density: 1, specific_heat: 1}
  iron: {conductivity: 30, density: 2, specific_heat: 1}
regions:
  - {material: rock}
  - {material: iron, x: [0.5, 1], z: [0, 0.5], power: 3}
contacts: [{between: [rock, iron], resistance: 0.1}]
boundaries:
  floor: {side: y_min, z: [0, 0.5], temperature: 1 + x}
  air: {side: [z_max, y_max], convection: {h: 2, ambient: 0}}
results:
  seams: {probe: temperature, at: [[0.5, 0.33, 0.5], [0.01, 0.3, 0.49], [0.99, 0, 0.51], [0.49, 0.35, 1]]}
  coldest: {minimum: temperature, boundary: air}
  held: {integral: conductivity*temperature}
)yaml";

// With one material and uniform boundary conditions, ADI has constant bands.
inline constexpr const char* even_block = R"yaml(model: heat
grid:
  x: {from: 0, to: 1, cells: 17}
  y: {from: 0, to: 1, cells: 8, stretch: {toward: [1], ratio: 2}}
  z: {from: 0, to: 1, cells: 9}
materials:
  stone: {conductivity: 1, density: 2, specific_heat: 1}
boundaries:
  oven: {side: [x_min, z_max], temperature: 3 + t}
  air: {side: [x_max, y_min, z_min], convection: {h: 3, ambient: 0}}
initial: x*y*z
time: {end: 0.1, step: 0.01, scheme: adi}
results:
  corner: {probe: temperature, at: [0.5, 0.6, 0]}
  lost: {energy: imbalance}
)yaml";

// No boundary fixes the temperature of the lower strip.
inline constexpr const char* parted_plate = R"yaml(model: heat
grid: {x: {from: 0, to: 1, cells: 16}, y: {from: 0, to: 1, cells: 12}}
materials:
  stone: {conductivity: 1}
regions:
  - {boundary: slot, y: [0.3, 0.5]}
boundaries:
  slot: {flux: 0}
  hot: {side: x_min, y: [0.9, 1], temperature: 1}
  cold: {side: x_max, y: [0.5, 1], temperature: 0}
results:
  edge: {probe: temperature, at: [0.5, 0.5]}
)yaml";

// The scan is near percolation, so paths wind through several blocks. The first page of k.bin is cropped.
inline constexpr const char* random_scan = R"yaml(model: effective_conductivity
voxels: {file: k.bin, type: float64, shape: [8, 9, 16]}
conductivity: {0..1.3: 1, 1.3001..1.45: [2, 3, 4], 7: 1}
crop: {x: [1, 16]}
)yaml";

inline constexpr const char* wave_in_a_box = R"yaml(model: wave
grid:
  x: {from: 0, to: 2, cells: 16}
  y: {from: 0, to: 1, cells: 9, periodic: true}
  z: {from: 0, to: 1, cells: 8}
medium: {speed: 1, density: {file: k.bin, type: float64}}
sources:
  - {at: [1.01, 0.02, 0.49], formula: sin(6*t)}
boundaries:
  far: {side: [x_min, z_max], absorbing: true}
  top: {side: z_min, pressure: 0}
initial: {pressure: z*cos(2*pi*y)}
time: {end: 0.5, step: 0.02, scheme: leapfrog}
receivers:
  - {from: [0, 0, 0], to: [2, 1, 1], count: 9}
results:
  held: {energy: stored}
  loudest: {maximum: pressure}
)yaml";

// Fluid passes through the block's surface, which lies on a rank boundary along each axis.
inline constexpr const char* blowing_block = R"yaml(model: flow
grid:
  x: {from: 0, to: 2, cells: 16}
  y: {from: 0, to: 1, cells: 8}
  z: {from: 0, to: 1, cells: 8, periodic: true}
fluid: {viscosity: 0.05, diffusivity: 0.03, buoyancy: [0, 1, 0], advection: bounded}
regions:
  - {boundary: block, x: [1, 1.4], y: [0.5, 0.75], z: [0, 0.25]}
  - {boundary: block, x: [0.6, 1], y: [0.25, 0.5], z: [0.5, 0.75]}
boundaries:
  inlet: {side: x_min, velocity: [1, 0.1, 0.2*y], temperature: 0}
  outlet: {side: x_max, outflow: true}
  block: {velocity: [0.1, -0.2, 0.3], temperature: 1}
initial: {velocity: [1, 0, 0], temperature: 0}
time: {end: 0.1, step: 0.02}
results:
  drag: {force: block}
  swirl: {probe: q, at: [[0.99, 0.51, 0.49], [1.01, 0.49, 0.99], [0.3, 0.5, 0.01]]}
  push: {probe: pressure, at: [[0.99, 0.51, 0.49], [1, 0.5, 0]]}
  stream: {probe: velocity_z, at: [[1, 0.5, 0.5], [1.2, 0.2, 0.99]]}
  loss: {mean: dissipation}
)yaml";

// A solid, a drain, a thin plate and a round inlet cross the rank boundaries and the periodic end.
inline constexpr const char* drained_ball = R"yaml(model: flow
grid:
  x: {from: 0, to: 2, cells: 16}
  y: {from: 0, to: 1, cells: 10, stretch: {toward: [0], ratio: 2}}
  z: {from: 0, to: 1, cells: 8, periodic: true}
fluid: {viscosity: 0.5, diffusivity: 0.01, turbulence: vreman}
materials: {iron: {conductivity: 3, density: 2, specific_heat: 1}}
regions:
  - {material: iron, where: (x - 0.95)^2 + (y - 0.4)^2 + sin(pi*z)^2/9 < 0.07, source: 5}
  - {boundary: drain, x: [1, 1.25], y: [0.7, 1], z: [0.25, 0.5]}
  - {boundary: plate, x: [1.49, 1.52], y: [0, 0.5]}
boundaries:
  inlet: {side: x_min, where: (y - 0.4)^2 + (z - 0.5)^2 < 0.09, velocity: [1, 0, 0.2], temperature: 1}
  outlet: {side: x_max, pressure: 0}
  drain: {pressure: -1}
initial: {temperature: 0}
time: {end: 0.04, step: 0.02, tolerance: 0.1}
results:
  drag: {force: iron}
  turn: {torque: plate, about: [1, 0.5, 0.5]}
  lost: {flow_rate: drain}
  push: {probe: pressure, at: [[0.69, 0.4, 0], [1, 0.5, 0.5], [0.95, 0.67, 0.99]]}
  warm: {mean: temperature, material: iron}
  loss: {mean: dissipation}
)yaml";

// A plate on a rank boundary seals off half of the fluid. In the other half, a fast stream passes a hot rod,
// and leaves through a round drain and a slot that cuts faces.
inline constexpr const char* sealed_half = R"yaml(model: flow
grid: {x: {from: 0, to: 2, cells: 24}, y: {from: 0, to: 2, cells: 24}}
fluid: {viscosity: 0.02, diffusivity: 0.002}
regions:
  - {boundary: plate, x: [0.999, 1.001]}
  - {boundary: rod, where: (x - 1.45)^2 + (y - 0.97)^2 < 0.06}
  - {boundary: drain, where: (x - 1.7)^2 + (y - 1.62)^2 < 0.02}
boundaries:
  inlet: {side: y_min, x: [1, 2], velocity: [0, 1], temperature: 0}
  slot: {side: y_max, where: 1.19 < x < 1.53, pressure: 0}
  drain: {pressure: 0}
  rod: {temperature: 1}
initial: {temperature: exp(-9*(y - 0.9)^2)*(1 + sin(7*x))/2}
time: {end: 0.05, step: 0.005, tolerance: 0.1}
results:
  heat: {heat_flow: rod}
  lost: {flow_rate: drain}
  push: {force: plate}
)yaml";

// Curved walls, a slanted interface and the edges of patches cross the rank boundaries and the periodic end.
inline constexpr const char* curved_block = R"yaml(model: heat
grid:
  x: {from: 0, to: 1, cells: 12, periodic: true}
  y: {from: 0, to: 1, cells: 11, stretch: {toward: [0], ratio: 2}}
  z: {from: 0, to: 1, cells: 10}
materials: {rock: {conductivity: 1 + y, density: 1, specific_heat: 1}, iron: {conductivity: 30, density: 2, specific_heat: 1}}
regions:
  - {material: rock}
  - {material: iron, where: z + 0.3*y > 0.93, power: 3, profile: 1 + x}
  - {boundary: bubble, where: (x - 0.47)^2 + (y - 0.42)^2 + (z - 0.52)^2 < 0.07}
  - {boundary: pipe, where: "(mod(x + 0.48, 1) - 0.5)^2 + (y - 0.7)^2 < 0.03"}
boundaries:
  bubble: {temperature: 1 + x*z}
  pipe: {convection: {h: 40, ambient: 0}}
  ring: {part_of: pipe, z: [0.43, 0.56], flux: 5}
  floor: {side: y_min, where: (x - 0.5)^2 + (z - 0.5)^2 < 0.1, flux: exp(-20*x^2)}
results:
  seams: {probe: temperature, at: [[0.5, 0.1, 0.5], [0.47, 0.42, 0.2554], [0.99, 0.5, 0.51], [0.49, 0.35, 0.83]]}
  coldest: {minimum: temperature}
  held: {integral: conductivity*temperature}
  ring: {area: ring}
)yaml";

inline constexpr const char* heated_disc = R"yaml(model: heat
grid: {r: {from: 0, to: 1, cells: 10}, theta: {from: 0, to: 2*pi, cells: 12}, z: {from: 0, to: 1, cells: 8}}
materials: {stone: {conductivity: 1}}
regions: [{r: [0.13, 0.55], source: 1 + cos(theta)}]
boundaries: {rim: {side: r_max, convection: {h: 2, ambient: z}}}
results: {seams: {probe: temperature, at: [[0.01, 3.1, 0.5], [0.5, 0, 0.49]]}}
)yaml";

inline constexpr const char* smooth_box = R"yaml(model: heat
grid: {x: {from: 0, to: 1, cells: 12}, y: {from: 0, to: 1, cells: 10, periodic: true}, z: {from: 0, to: 1, cells: 9}}
materials: {stone: {conductivity: [1, 2, 3]}}
regions: [{source: exp(x + z)*(2 + sin(2*pi*y))}]
boundaries: {held: {side: [x_min, z_max], temperature: x^2 + cos(2*pi*y)}}
solver: {order: 4}
results: {out: {heat_flow: held}, seams: {probe: temperature, at: [[0.5, 0.01, 0.5], [0, 0.3, 0.2]]}}
)yaml";

inline std::vector<Variant> rank_boundary_cases() {
  const Arguments in_time{"initial=y", "time={end: 0.02, step: 0.005}"};
  return {
      {"steady_multigrid", mixed_block},
      {"steady_ilu0", mixed_block, {"solver.preconditioner=ilu0"}},
      {"steady_jacobi", mixed_block, {"solver.preconditioner=jacobi"}},
      {"steady_cholesky", mixed_block, {"solver.preconditioner=cholesky"}},
      {"mixed_adi", mixed_block, {in_time[0], in_time[1], "time.scheme=adi"}},
      {"curved", curved_block},
      {"cylindrical", heated_disc},
      {"compact_shared", smooth_box, {"solver.host_share=0.4"}},
      {"compact_pscr", smooth_box, {"grid.y.cells=1", "solver.method=pscr"}},
      {"even_adi", even_block},
      {"even_direct", even_block, {"time.scheme=crank_nicolson", "solver.method=direct"}},
      {"uneven_levels",
       wall_case,
       {"grid={x: {from: 0, to: 2, cells: 21}}", "results={}", "solver.triangular=levels"}},
      {"parted", parted_plate, {"output.formats=[]"}},
      {"scan", random_scan},
      {"boxed_leapfrog", wave_in_a_box},
      {"boxed_adi", wave_in_a_box, {"time.scheme=adi"}},
      {"boxed_obstacles",
       wave_in_a_box,
       {"time.scheme=lax_wendroff", "boundaries.hole={pressure: 0}",
        "regions=[{where: z > 0.3 + 0.2*x, density: 20}, {boundary: rock, where: (x - 1.1)^2 + (y - 0.5)^2 + "
        "(z - 0.45)^2 < 0.07},"
        " {boundary: hole, x: [0.3, 0.55], z: [0.4, 0.7]}]"}},
      {"boxed_plates",
       wave_in_a_box,
       {"regions=[{boundary: plate, x: [1.04, 1.045]}, {boundary: plate, y: [0.03, 0.035], x: [0.2, 1.3]}]"}},
      {"blowing", blowing_block},
      {"drained", drained_ball, {"solver.method=pcg"}},
      {"sealed", sealed_half},
      {"blowing_implicit", blowing_block, {"time.diffusion=implicit"}},
  };
}

}  // namespace heptad
