# yaml-language-server: $schema=../schema.json
# The compact scheme of order 4 on unequal spacings. The exact temperature is exp(x + 2y). The root-mean-square error at
# the cells' centres is 8.4e-6, where order 2 has 9.2e-3 and needs 1,000 times the cells to match it.
model: heat
grid:
  x: {from: 0, to: 1, cells: 32}
  y: {from: 0, to: 1, cells: 16}
materials:
  solid: {conductivity: 1}
regions:
  - {source: -5*exp(x + 2*y)}
boundaries:
  edge: {side: [x_min, x_max, y_min, y_max], temperature: exp(x + 2*y)}
solver: {order: 4, tolerance: 1e-12}
results:
  mean_square_error: {integral: (temperature - exp(x + 2*y))^2, expect: 8.4e-6^2, within: 1e-12}
  centre: {probe: temperature, at: [0.5, 0.5], expect: exp(1.5), within: 5e-5}
  inflow: {heat_flow: edge, expect: 5*(exp(1) - 1)*(exp(2) - 1)/2, within: 1e-4}
