# yaml-language-server: $schema=../schema.json
# Large-eddy simulation of a turbulent channel of half width 1, whose bulk velocity is held at 1. The mean driving force
# is the square of the friction velocity. Moser, Kim and Mansour (1999) found Re_tau = 178.12 by direct simulation.
model: flow
parameters: {re: 2792.7, re_tau: 178.12, n: 32, layers: 48, ratio: 8}
grid:
  x: {from: 0, to: 2*pi, cells: n, periodic: true}
  y: {from: -1, to: 1, cells: layers, stretch: {toward: [-1, 1], ratio: ratio}}
  z: {from: 0, to: pi, cells: n, periodic: true}
fluid: {viscosity: 1/re, flow_rate: {x: 2*pi}, turbulence: vreman}
initial:
  velocity:
    - 1.5*(1 - y^2)*(1 + 0.3*sin(6*z + sin(x)))
    - 0.3*(1 - y^2)^2*(cos(4*z + 2*x) + sin(3*x + 3*y + 1))
    - 0.3*(1 - y^2)*(sin(2*x + 5*y) + cos(x + 2*z))
time: {end: 300, average_from: 150, tolerance: 0.01}
results:
  friction: {mean: driving_force, over_time: mean, from: 150, expect: (re_tau/re)^2, within: 0.16*(re_tau/re)^2}
