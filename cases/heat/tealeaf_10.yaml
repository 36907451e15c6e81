# yaml-language-server: $schema=../schema.json
# TeaLeaf's benchmark (github.com/UK-MAC/TeaLeaf_ref): a hot spot at the end of a winding channel. The capacity is 1
# and the conductivity 1 / density. The sum is published, to be met within 0.001 %.
model: heat
parameters:
  n: 10
  published: 157.55084183279294
grid:
  x: {from: 0, to: 10, cells: n}
  y: {from: 0, to: 10, cells: n}
materials:
  dense: {conductivity: 1/100, density: 100, specific_heat: 1/100}
  light: {conductivity: 1/0.1, density: 0.1, specific_heat: 1/0.1}
face_mean: arithmetic
regions:
  - {material: dense, initial: 0.01}
  - {material: light, initial: 2.5, x: [0, 1], y: [1, 2]}
  - {material: light, initial: 0.01, x: [1, 6], y: [1, 2]}
  - {material: light, initial: 0.01, x: [5, 6], y: [1, 8]}
  - {material: light, initial: 0.01, x: [5, 10], y: [7, 8]}
time: {end: 0.04, step: 0.004, scheme: backward_euler}
results:
  sum: {integral: density*temperature, expect: published, within: 1e-5*published}
