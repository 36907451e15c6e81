# yaml-language-server: $schema=../schema.json
# A disc of height 2 under noise of amplitude 0.2, cleaned by minimising the L1 norm of its mean curvature.
# Reweighted Gauss-Newton takes the objective from 265.89 to 63.11. Other local minima lie within 0.4 of that.
model: denoise
grid:
  x: {from: 0, to: 32, cells: 32}
  y: {from: 0, to: 32, cells: 32}
image: 2*((x - 16)^2 + (y - 16)^2 < 81) + 0.2*sin(7*x*y)
weight: 0.5
results:
  objective: {expect: 63.11, within: 0.4}
  initial_objective: {expect: 265.89, within: 0.005}
