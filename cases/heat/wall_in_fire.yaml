# yaml-language-server: $schema=../schema.json
# A concrete wall, 100 mm thick, in the standard fire of ISO 834 for an hour. The peak of the specific heat stands for its
# moisture. The expected values are extrapolated from finite differences on 40, 80 and 160 intervals.
model: heat
temperature_unit: celsius
grid:
  x: {from: 0, to: 0.1, cells: 80}
materials:
  concrete:
    conductivity: 1.6 - 0.001*temperature
    density: 2300
    specific_heat: 900 + 0.2*temperature + 1100*exp(-((temperature - 120)/25)^2)
boundaries:
  fire:
    side: x_min
    convection: {h: 25, ambient: 20 + 345*log10(8*t/60 + 1)}
    radiation: {emissivity: 0.7, ambient: 20 + 345*log10(8*t/60 + 1)}
  room: {side: x_max, convection: {h: 9, ambient: 20}}
initial: 20
time: {end: 3600, tolerance: 1e-4}
results:
  depths: {probe: temperature, at: [0, 0.025, 0.1], expect: [888.99, 487.93, 102.29], within: 0.3}
output: {every: 600}
