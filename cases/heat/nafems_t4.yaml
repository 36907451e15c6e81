# yaml-language-server: $schema=../schema.json
# NAFEMS thermal benchmark T4: a plate held at 100 C along its base, and cooled by convection on two edges.
# Published: 18.3 C on the right edge, 0.2 m up. The series solution is 18.254, with 10288 W/m entering.
model: heat
grid:
  x: {from: 0, to: 0.6, cells: 96, stretch: {toward: 0.6, ratio: 4}}
  y: {from: 0, to: 1.0, cells: 160, stretch: {toward: 0, ratio: 4}}
materials:
  steel: {conductivity: 52}
boundaries:
  base: {side: y_min, temperature: 100}
  air: {side: [x_max, y_max], convection: {h: 750, ambient: 0}}
results:
  edge: {probe: temperature, at: [0.6, 0.2], expect: 18.254, within: 0.05}
  supplied: {heat_flow: base, expect: 10288, within: 20}
