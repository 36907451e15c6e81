# yaml-language-server: $schema=../schema.json
# A pulse in water meets a steel sheet 2 mm thick, taken as a fluid. The sheet's thin, fast cells would hold
# an explicit scheme to a step far shorter than the pulse needs; try --set time.scheme=auto.
# The expected values are exact, by summing the sheet's plane waves over wavenumber and frequency.
model: wave
grid:
  x: {from: -0.3, to: 0.3, cells: 350}
  y: {from: -0.3, to: 0.3, cells: 525, stretch: {toward: 0, ratio: 15}}
medium: {speed: 1500, density: 1000}
regions:
  - {y: [-0.001, 0.001], speed: 5900, density: 7800}
sources:
  - {at: [0, 0.1], ricker: {frequency: 10000}}
boundaries:
  far: {side: [x_min, x_max, y_min, y_max], absorbing: true}
time: {end: 3e-4, scheme: adi}
results:
  behind: {probe: pressure, at: [[0, -0.1], [0.1, -0.08]], expect: [0.060823, 0.061992], within: 6e-4}
output: {every: 2e-5}
