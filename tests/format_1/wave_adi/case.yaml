format: 1
model: wave
parameters: {}
grid:
  x: {from: 0, to: 1, cells: 12, periodic: false}
  y: {from: 0, to: 1, cells: 10, periodic: false}
medium:
  speed: 1 + 0.2*x
  density: 1 + y
regions: []
sources:
  - {at: [0.4, 0.7], formula: sin(6*t), amplitude: 1}
  - {formula: x*y*cos(5*t), amplitude: 1}
boundaries:
  far: {side: [x_min, y_min], absorbing: true, cells: 20}
  top: {side: y_max, pressure: 0}
initial:
  pressure: cos(pi*y/2)
  rate: x
time:
  end: 0.2
  step: 0.03
  scheme: adi
solver:
  order: auto
  lines: auto
results:
  heard: {probe: pressure, at: [0.9, 0.9]}
  held: {energy: stored}
receivers:
  - {from: [0, 0.5], to: [1, 0.5], count: 4}
  - {from: [0.5, 0], to: [0.5, 1], count: 3}
output:
  every: 0.2
  formats: []
  checkpoints: true
