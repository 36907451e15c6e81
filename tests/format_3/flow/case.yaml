format: 1
model: flow
parameters: {}
grid:
  x: {from: 0, to: 3, cells: 15, periodic: false}
  y: {from: 0, to: 2, cells: 10, periodic: false}
fluid:
  viscosity: 0.02
  diffusivity: 0.1
  advection: central
regions:
  - {boundary: block, where: (x - 1)^2 + (y - 0.93)^2 < 0.2}
boundaries:
  inlet: {side: x_min, velocity: [1 + 0.3*sin(40*t), 0], temperature: 20}
  outlet: {side: x_max, outflow: true}
  block: {temperature: 21}
initial:
  velocity: [1, 0]
  temperature: 20
time:
  end: 0.2
  tolerance: 0.001
  diffusion: auto
  average_from: 0.1
solver:
  method: auto
  preconditioner: auto
  triangular: auto
  tolerance: 1.0e-08
  max_iterations: 20000
results:
  drag: {force: block, over_time: mean, from: 0.1}
  pulse: {probe: velocity_x, at: [0.2, 1], over_time: frequency, from: 0}
  heat: {heat_flow: block}
output:
  every: 0.2
  formats: []
  checkpoints: true
  checkpoint_seconds: 600
