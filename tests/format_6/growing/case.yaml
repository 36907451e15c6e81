format: 1
model: diffusion
parameters: {}
grid:
  x: {from: 0, to: 1, cells: 12, periodic: false}
species:
  a: {diffusivity: 0.1, decay: 0, reaction: -9*a*b, initial: 1}
  b: {diffusivity: 0.05, decay: 0, reaction: 9*a*b, initial: 0.1*x}
regions: []
boundaries: {}
time:
  end: 0.2
  tolerance: 0.01
  scheme: auto
  damped_steps: 2
solver:
  method: auto
  preconditioner: auto
  triangular: auto
  tolerance: 1.0e-10
  max_iterations: 20000
  lines: auto
results:
  product: {mean: b}
output:
  every: 0.2
  formats: []
  checkpoints: true
  checkpoint_seconds: 600
