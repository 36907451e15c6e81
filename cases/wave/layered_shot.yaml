# yaml-language-server: $schema=../schema.json
# A marine shot over two flat beds: water, sediment from 300 m, and rock from 600 m. Depth is -y, and the sea's
# surface is free. The receivers' gather shows the direct wave, the echoes of both beds, and their multiples.
# The expected values are exact, by summing the layers' plane waves over wavenumber and frequency.
model: wave
tolerance: 0.02
grid:
  x: {from: 0, to: 2000, cells: 400}
  y: {from: -900, to: 0, cells: 180}
medium: {speed: 1500, density: 1000}
regions:
  - {y: [-600, -300], speed: 2100, density: 1900}
  - {y: [-900, -600], speed: 3200, density: 2400}
sources:
  - {at: [400, -15], ricker: {frequency: 15}}
boundaries:
  surface: {side: y_max, pressure: 0}
  far: {side: [x_min, x_max, y_min], absorbing: true}
time: {end: 1.2}
receivers:
  - {from: [0, -20], to: [2000, -20], count: 201}
results:
  streamer: {probe: pressure, at: [[1900, -20], [1950, -20]], expect: [0.019612, -0.020727], within: 5e-4}
output: {every: 0.1}
