format: 1
model: flow
parameters: {}
grid:
  x: {from: 0, to: 3, cells: 15, periodic: false}
  y: {from: 0, to: 2, cells: 10, periodic: false}
fluid:
  viscosity: 0.02
materials: {}
regions:
  - {boundary: block, x: [0.8, 1.2], y: [0.6, 1.2]}
contacts: []
boundaries:
  inlet: {side: x_min, velocity: [1 + 0.3*sin(9*t), 0]}
  outlet: {side: x_max, outflow: true}
  block: {}
initial:
  velocity: [1, 0]
time:
  end: 0.2
  tolerance: 0.001
  diffusion: auto
solver:
  method: auto
  preconditioner: multigrid
  triangular: auto
  tolerance: 1.0e-10
  max_iterations: 20000
results:
  drag: {force: block}
output:
  every: 0.2
  formats: []
  checkpoints: true
  checkpoint_seconds: 600
