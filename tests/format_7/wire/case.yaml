format: 1
model: heat
parameters: {}
grid:
  x: {from: -1, to: 1, cells: 9, periodic: false}
  y: {from: -1, to: 1, cells: 9, periodic: false}
materials:
  foam: {conductivity: 1, density: 1, specific_heat: 1}
regions:
  - {x: [-0.02, 0.02], y: [-0.02, 0.02], power: 0.002*(t < 0.1)}
boundaries:
  warm: {side: x_min, temperature: 1}
contacts: []
face_mean: harmonic
initial: 0
time:
  end: 0.2
  tolerance: 0.001
  scheme: auto
  damped_steps: 2
solver:
  method: auto
  radix: 4
  host_share: 0
  preconditioner: auto
  triangular: auto
  tolerance: 1.0e-08
  max_iterations: 20000
  lines: auto
  order: 2
results:
  centre: {probe: temperature, at: [0, 0]}
output:
  every: 0.2
  formats: []
  checkpoints: true
  checkpoint_seconds: 600
