format: 1
model: flow
parameters: {}
grid:
  x: {from: 0, to: 3, cells: 18, periodic: false}
  y: {from: 0, to: 2, cells: 12, periodic: false}
fluid:
  dynamic_viscosity: 0.02
  density: 2
  conductivity: 0.06
  specific_heat: 3
  gravity: [0, -10]
  expansion: 0.1
  reference_temperature: 20
  advection: bounded
  turbulence: {model: smagorinsky, prandtl: 0.9}
materials:
  steel: {conductivity: 5, density: 4, specific_heat: 2}
regions:
  - {material: steel, power: 9*(t < 0.3), where: (x - 1.03)^2 + (y - 0.95)^2 < 0.15}
  - {boundary: roller, where: (x - 2.1)^2 + (y - 1.1)^2 < 0.1}
contacts: []
boundaries:
  inlet: {side: x_min, pressure: 30 + 9*sin(9*t), temperature: 21}
  outlet: {side: x_max, y: [0.2, 1.9], pressure: 0}
  roller: {velocity: [1.1 - y, x - 2.1], temperature: 19}
initial: {}
time:
  end: 0.2
  tolerance: 0.01
  diffusion: auto
solver:
  method: auto
  preconditioner: auto
  triangular: auto
  tolerance: 1.0e-08
  max_iterations: 20000
results:
  drag: {force: steel}
  turn: {torque: roller, about: [2.1, 1.1]}
  core: {maximum: temperature, material: steel}
  exit: {mean: temperature, boundary: outlet, weight: flow}
  push: {mean: pressure, boundary: roller}
output:
  every: 0.2
  formats: []
  checkpoints: true
  checkpoint_seconds: 600
