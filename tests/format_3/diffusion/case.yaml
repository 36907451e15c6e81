format: 1
model: diffusion
parameters: {}
grid:
  x: {from: 0, to: 1, cells: 10, periodic: false}
  y: {from: 0, to: 1, cells: 8, periodic: false}
species:
  oxygen: {diffusivity: 0.3, decay: 1 + t, initial: 1}
  lactate: {diffusivity: 0.02, decay: 0, initial: x}
regions:
  - {species: oxygen, x: [0.5, 1], uptake: 4}
  - {species: lactate, x: [0.5, 1], source: t}
boundaries:
  blood: {side: x_min, species: oxygen, concentration: 2}
time:
  end: 0.2
  tolerance: 0.001
  step: 0.06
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
  starved: {minimum: oxygen}
  sour: {mean: lactate}
output:
  every: 0.2
  formats: []
  checkpoints: true
  checkpoint_seconds: 600
