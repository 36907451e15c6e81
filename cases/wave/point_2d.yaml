# yaml-language-server: $schema=../schema.json
# A Ricker pulse from a point in open water, in two dimensions. The source and the receivers lie off the grid.
# Exactly, p is the integral of q(t - (r/c) cosh s) / (2 pi) over s from 0 to infinity. The receivers catch its
# first trough, its peak and its second trough, each to 1 % of the peak.
model: wave
tolerance: 0.009
grid:
  x: {from: 0, to: 400, cells: 100}
  y: {from: 0, to: 400, cells: 100}
medium: {speed: 1500}
sources:
  - {at: [200, 200], ricker: {frequency: 20, delay: 0.075}}
boundaries:
  far: {side: [x_min, x_max, y_min, y_max], absorbing: true}
time: {end: 0.18}
results:
  receivers:
    probe: pressure
    at: [[381, 200], [290, 320], [200, 80]]
    expect: [-0.030764, 0.054627, -0.011586]
    within: 5e-4
output: {every: 0.01}
