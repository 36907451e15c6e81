# yaml-language-server: $schema=../schema.json
# A pulse crosses 15 wavelengths of a medium with Q = 30, and so widens and loses most of its height. The expected
# peaks are those of Kjartansson's constant-Q medium (1979), summed over frequency.
model: wave
grid:
  x: {from: 0, to: 1600, cells: 200}
  y: {from: -80, to: 80, cells: 20}
medium: {speed: 1500, q: {value: 30, frequency: 15}}
sources:
  - {at: [50, 0], ricker: {frequency: 15}}
boundaries:
  far: {side: [x_min, x_max, y_min, y_max], absorbing: true}
time: {end: 1.25}
results:
  near: {probe: pressure, at: [550, 0], over_time: maximum, expect: 0.019799, within: 2e-4}
  far: {probe: pressure, at: [1550, 0], over_time: maximum, expect: 0.0042773, within: 4e-5}
