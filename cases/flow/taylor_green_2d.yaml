# yaml-language-server: $schema=../schema.json
# The Taylor-Green vortex in 2D, carried by a uniform stream. It keeps its shape, and decays as exp(-2 nu t).
model: flow
parameters: {n: 64, nu: 0.1}
grid:
  x: {from: 0, to: 2*pi, cells: n, periodic: true}
  y: {from: 0, to: 2*pi, cells: n, periodic: true}
fluid: {viscosity: nu}
initial: {velocity: [1 + sin(x)*cos(y), -cos(x)*sin(y)]}
time: {end: 1, step: 2/n}
results:
  squared_error: {integral: (velocity_y + cos(x - t)*sin(y)*exp(-2*nu*t))^2, expect: 0, within: (25/n^2)^2}
  divergence: {maximum: divergence, expect: 0, within: 1e-10}
