# yaml-language-server: $schema=../schema.json
# A steel ball of 50 mm is quenched from 850 C in oil at 50 C, with a Biot number of 2. SI units. The expected values
# are those of the exact series. The grid has n cells across the ball, and lies off its centre.
model: heat
parameters: {n: 32, R: 0.025}
grid:
  x: {from: -1.137*R, to: 1.113*R, cells: 9*n/8}
  y: {from: -1.109*R, to: 1.141*R, cells: 9*n/8}
  z: {from: -1.132*R, to: 1.118*R, cells: 9*n/8}
materials:
  steel: {conductivity: 20, density: 7800, specific_heat: 500}
regions:
  - {boundary: oil, where: x^2 + y^2 + z^2 > R^2}
boundaries:
  oil: {convection: {h: 1600, ambient: 50}}
initial: 850
time: {end: 30}
results:
  centre: {probe: temperature, at: [0, 0, 0], expect: 478.076, within: 0.5}
  surface: {probe: temperature, at: [0.6*R, 0.8*R, 0], expect: 240.295, within: 0.5}
  mean: {mean: temperature, expect: 327.019, within: 0.5}
  lost: {heat_flow: oil, expect: -2391.32, within: 7}
