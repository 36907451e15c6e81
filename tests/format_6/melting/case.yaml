format: 1
model: heat
parameters: {}
grid:
  x: {from: 0, to: 1, cells: 12, periodic: false}
  y: {from: 0, to: 0.5, cells: 5, periodic: false}
temperature_unit: celsius
materials:
  wax: {conductivity: 1 + 0.2*temperature, density: 1, specific_heat: 1, melting: {from: 0.3, to: 0.5, latent_heat: 1}}
regions: []
boundaries:
  warm: {side: x_min, temperature: 1}
  sky: {side: y_max, radiation: {emissivity: 0.1, ambient: 0}}
contacts: []
face_mean: harmonic
initial: 0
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
  molten: {integral: liquid_fraction}
output:
  every: 0.2
  formats: []
  checkpoints: true
  checkpoint_seconds: 600
