format: 1
model: wave
parameters: {}
tolerance: 1
precision: double
grid:
  x: {from: 0, to: 1, cells: 12, periodic: false}
  y: {from: 0, to: 1, cells: 10, periodic: false}
medium:
  speed: 1 + 0.2*x
  density: 1 + y
  q: {value: 30, frequency: 2}
regions:
  - {boundary: pile, where: (x - 0.7)^2 + (y - 0.4)^2 < 0.03}
sources:
  - {at: [0.4, 0.7], ricker: {frequency: 2}, amplitude: 1}
boundaries:
  far: {side: x_min, absorbing: true}
  top: {side: y_max, pressure: 0}
initial:
  pressure: cos(pi*y/2)
  rate: 0
time:
  end: 0.2
  step: 0.02
  scheme: lax_wendroff
solver:
  order: auto
  lines: auto
results:
  heard: {probe: pressure, at: [0.9, 0.9]}
  held: {energy: stored}
receivers: []
output:
  every: 0.2
  formats: []
  checkpoints: true
  checkpoint_seconds: 600
  gathers: [hdf5]
  peak: true
