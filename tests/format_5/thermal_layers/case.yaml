format: 1
model: flow
parameters: {}
grid:
  x: {from: 0, to: 1.5, cells: 12, periodic: false}
  y: {from: 0, to: 0.5, cells: 8, periodic: false}
fluid:
  viscosity: 0.1
  diffusivity: 0.05
  advection: bounded
materials: {}
regions: []
contacts: []
boundaries:
  inlet: {side: x_min, velocity: [6, 0], temperature: 0}
  outlet: {side: x_max, outflow: true}
  plate: {side: y_min, temperature: 1}
initial:
  temperature: 0
time:
  end: 0.2
  tolerance: 0.001
  diffusion: auto
solver:
  method: auto
  preconditioner: auto
  triangular: auto
  max_iterations: 20000
results:
  heat: {heat_flow: plate}
output:
  every: 0.2
  formats: []
  checkpoints: true
  checkpoint_seconds: 600
