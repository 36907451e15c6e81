# yaml-language-server: $schema=../schema.json
# Steady flow past a cylinder in a channel at Re 20: the case 2D-1 of Schaefer and Turek (1996). Their drag and lift
# coefficients, 5.579535 and 0.010619, are 500 times the force.
model: flow
parameters: {n: 20}     # cells across the cylinder
grid:
  x: {from: 0, to: 2.2, cells: 22*n}
  y: {from: 0, to: 0.41, cells: floor(4.1*n + 0.5)}
fluid: {viscosity: 0.001}
regions:
  - {boundary: cylinder, where: (x - 0.2)^2 + (y - 0.2)^2 < 0.05^2}
boundaries:
  inlet: {side: x_min, velocity: [1.2*y*(0.41 - y)/0.41^2, 0]}
  outlet: {side: x_max, outflow: true}
time: steady
results:
  force: {force: cylinder, expect: [5.579535/500, 0.010619/500], within: 0.01*5.579535/500}
  pressure: {probe: pressure, at: [[0.15, 0.2], [0.25, 0.2]]}     # they differ by 0.117520
