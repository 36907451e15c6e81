# yaml-language-server: $schema=../schema.json
# A Ricker pulse q from a point in open water. Exactly, p = q(t - r/c) / (4 pi r). One receiver catches its peak,
# at r = 90, and the other a trough, at r = 60, both to 1 % of that peak.
model: wave
parameters: {peak: 1/(4*pi*90), a: (pi*20*0.02)^2, trough: (1 - 2*a)*exp(-a)/(4*pi*60)}
grid:
  x: {from: -120, to: 120, cells: 40}
  y: {from: -120, to: 120, cells: 40}
  z: {from: -120, to: 120, cells: 40}
medium: {speed: 1500}
sources:
  - {at: [0, 0, 0], ricker: {frequency: 20, delay: 0.075}}
boundaries:
  far: {side: [x_min, x_max, y_min, y_max, z_min, z_max], absorbing: true, cells: 12}
time: {end: 0.135}
results:
  receivers: {probe: pressure, at: [[30, 60, 60], [0, 0, -60]], expect: [peak, trough], within: peak/100}
output: {every: 0.015}
