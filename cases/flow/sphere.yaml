# yaml-language-server: $schema=../schema.json
# Steady flow past a sphere at Re 100, on a quarter of the section. In an unbounded stream the drag coefficient is
# 1.089, of which the quarter takes pi / 32, and the backflow ends 0.87 diameters behind the surface.
model: flow
parameters: {n: 16}     # cells across the sphere
grid:
  fit: {finest: 1/n, coarsest: 8/n, growth: 1 + 1.6/n, x: [-5, 12], y: [0, 5], z: [0, 5]}
fluid: {viscosity: 0.01}
regions:
  - {boundary: sphere, where: x^2 + y^2 + z^2 < 0.25, x: [-0.5, 0.5], y: [0, 0.5], z: [0, 0.5]}
boundaries:
  inlet: {side: x_min, velocity: [1, 0, 0]}
  outlet: {side: x_max, outflow: true}
  sides: {side: [y_min, y_max, z_min, z_max], slip: true}
time: {steady: 1e-3}
results:
  force: {force: sphere}
  wake: {crossing: velocity_x, along: {from: [0.6, 0, 0], to: [3, 0, 0]}, expect: 0.5 + 0.87, within: 0.07}
