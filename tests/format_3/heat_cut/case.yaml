format: 1
model: heat
parameters: {}
grid:
  x: {from: 0, to: 1, cells: 18, periodic: false}
  y: {from: 0, to: 1, cells: 14, periodic: false}
materials:
  stone: {conductivity: [1 + 200*t*x, 5], density: 1, specific_heat: 1 + t}
regions:
  - {boundary: hole, where: (x - 0.5)^2 + (y - 0.47)^2 < 0.04}
  - {x: [0, 0.3], source: 50*sin(9*t)}
boundaries:
  hole: {convection: {h: 5 + 20*t, ambient: 1}}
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
  preconditioner: auto
  triangular: auto
  tolerance: 1.0e-08
  max_iterations: 20000
  lines: auto
results:
  cooled: {heat_flow: hole}
output:
  every: 0.2
  formats: []
  checkpoints: true
  checkpoint_seconds: 600
