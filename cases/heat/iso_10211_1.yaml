# yaml-language-server: $schema=../schema.json
# ISO 10211 validation case 1: half of a square column, at 20 C on top and 0 C on its side and base.
# The standard gives the temperature at 28 points, to be met within 0.1 K.
model: heat
grid:
  x: {from: 0, to: 1, cells: 32}
  y: {from: 0, to: 2, cells: 64}
materials:
  column: {conductivity: 1}
boundaries:
  top: {side: y_max, temperature: 20}
  cold: {side: [x_min, y_min], temperature: 0}
results:
  table:
    probe: temperature
    at: [
      [0.25, 1.75], [0.5, 1.75], [0.75, 1.75], [1, 1.75],
      [0.25, 1.50], [0.5, 1.50], [0.75, 1.50], [1, 1.50],
      [0.25, 1.25], [0.5, 1.25], [0.75, 1.25], [1, 1.25],
      [0.25, 1.00], [0.5, 1.00], [0.75, 1.00], [1, 1.00],
      [0.25, 0.75], [0.5, 0.75], [0.75, 0.75], [1, 0.75],
      [0.25, 0.50], [0.5, 0.50], [0.75, 0.50], [1, 0.50],
      [0.25, 0.25], [0.5, 0.25], [0.75, 0.25], [1, 0.25]]
    expect: [
      9.7, 13.4, 14.7, 15.1,
      5.3, 8.6, 10.3, 10.8,
      3.2, 5.6, 7.0, 7.5,
      2.0, 3.6, 4.7, 5.0,
      1.3, 2.3, 3.0, 3.2,
      0.7, 1.4, 1.8, 1.9,
      0.3, 0.6, 0.8, 0.9]
    within: 0.1
