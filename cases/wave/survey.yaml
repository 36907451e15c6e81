# yaml-language-server: $schema=../schema.json
# Three shots over a bed that doubles the density, with a gather for each in SEG-Y. Such a bed returns a third of the
# wave at every angle, so the exact pressure is that of the shot and of its mirror image.
model: wave
grid:
  x: {from: 0, to: 1000, cells: 150}
  z: {from: 0, to: 400, cells: 60}
medium: {speed: 1500, density: 1000}
regions:
  - {z: [304, 400], density: 2000}
boundaries:
  far: {side: [x_min, x_max, z_min, z_max], absorbing: true}
shots: {from: [200, 100], to: [600, 100], count: 3, ricker: {frequency: 15}}
receivers:
  - {from: [0, 100], to: [1000, 100], count: 101, every: 0.004}
time: {end: 0.6}
results:
  loudest: {probe: pressure, at: [800, 100], over_time: maximum, expect: [0.031485, 0.038582, 0.054627], within: 3e-4}
  echo: {probe: pressure, at: [800, 100], expect: [0.0053435, -0.0001454, -0.0000544], within: 3e-4}
output: {gathers: [hdf5, segy], peak: true}
