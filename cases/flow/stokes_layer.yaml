# yaml-language-server: $schema=../schema.json
# Stokes's second problem: a wall that oscillates in its own plane, under cells that widen away from it.
# Exactly, u = exp(-y) cos(2 t - y).
model: flow
parameters: {n: 64}
grid:
  x: {from: 0, to: 1, cells: 1, periodic: true}
  y: {from: 0, to: 6, cells: n, stretch: {toward: 0, ratio: 10}}
fluid: {viscosity: 1}
boundaries:
  walls: {side: [y_min, y_max], velocity: [exp(-y)*cos(2*t - y), 0]}
initial: {velocity: [exp(-y)*cos(y), 0]}
time: {end: 4, step: 2/n}
results:
  squared_error: {integral: (velocity_x - exp(-y)*cos(2*t - y))^2, expect: 0, within: (2/n^2)^2}
