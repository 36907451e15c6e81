# yaml-language-server: $schema=../schema.json
# Vortices shed by a hot square block at Re 100, between slip walls 20 sides apart. With a side and a speed of 1, the
# frequency is the Strouhal number, and twice the force its coefficient. A nudge at the start breaks the symmetry.
model: flow
grid:
  fit: {finest: 0.04, coarsest: 0.25, growth: 1.07, x: [-10, 20], y: [-10, 10]}
fluid: {viscosity: 1/100, diffusivity: 1/71, advection: bounded}
regions:
  - {boundary: block, x: [-0.5, 0.5], y: [-0.5, 0.5]}
boundaries:
  inlet: {side: x_min, velocity: [1, 0], temperature: 0}
  outlet: {side: x_max, outflow: true}
  sides: {side: [y_min, y_max], slip: true}
  block: {temperature: 1}
initial: {velocity: [1, 0.5*exp(-(x - 1.5)^2 - y^2)], temperature: 0}
time: {end: 100}
solver: {tolerance: 1e-3}
results:
  strouhal: {probe: velocity_y, at: [3, 0], over_time: frequency, from: 60}
  force: {force: block}
  mean_force: {force: block, over_time: mean, from: 60}
  heat: {heat_flow: block, over_time: mean, from: 60}
output: {every: 10}
