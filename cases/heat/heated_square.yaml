# yaml-language-server: $schema=../schema.json
# A unit source in a unit square that is held at 0, on two stretched axes, by partial solution cyclic reduction.
# The expected value is that of the exact series.
model: heat
grid:
  x: {from: 0, to: 1, cells: 511, stretch: {toward: [0, 1], ratio: 2}}
  y: {from: 0, to: 1, cells: 511, stretch: {toward: [0, 1], ratio: 2}}
materials:
  solid: {conductivity: 1}
regions:
  - {source: 1}
boundaries:
  edge: {side: [x_min, x_max, y_min, y_max], temperature: 0}
solver: {method: pscr, radix: 4}
results:
  centre: {probe: temperature, at: [0.5, 0.5], expect: 0.0736714, within: 5e-7}
  outflow: {heat_flow: edge, expect: -1, within: 1e-7}
