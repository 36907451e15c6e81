# yaml-language-server: $schema=../schema.json
# Natural convection at Ra 1e5 in a square cavity, heated through a wall that conducts five times as well as the fluid.
# The expected values are those of biquadratic finite elements on graded meshes.
model: flow
parameters: {n: 64}
grid:
  x: {from: -0.2, to: 1, cells: floor(1.2*n), stretch: {toward: [0, 1], ratio: 3}}
  y: {from: 0, to: 1, cells: n, stretch: {toward: [0, 1], ratio: 3}}
fluid: {viscosity: 0.71, diffusivity: 1, buoyancy: [0, 71000]}
materials: {wall: {conductivity: 5, density: 1, specific_heat: 1}}
regions:
  - {material: wall, x: [-0.2, 0]}
boundaries:
  hot: {side: x_min, temperature: 1}
  cold: {side: x_max, temperature: 0}
initial: {temperature: 0.5}
time: steady
results:
  heat: {heat_flow: hot, expect: 3.7294, within: 0.005*3.7294}
  interface: {probe: temperature, at: [[0, 0.1], [0, 0.5], [0, 0.9]], expect: [0.7904, 0.8422, 0.9286], within: 0.003}
