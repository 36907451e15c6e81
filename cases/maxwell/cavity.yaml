# yaml-language-server: $schema=../schema.json
# The mode TM31 of a square cavity with conducting walls, through 10.2 periods, at steps in which light crosses two cells.
# Exactly, E = sin(3 pi x) sin(pi y) cos(omega t), and the energy stays 1 / 8.
model: maxwell
polarization: tm
parameters: {omega: pi*sqrt(10), period: 2*pi/omega}
grid:
  x: {from: 0, to: 1, cells: 64}
  y: {from: 0, to: 1, cells: 64}
initial: {electric_z: sin(3*pi*x)*sin(pi*y)}
time: {end: 10.2*period, step: period/20, scheme: lod}
solver: {order: 4}
results:
  crest: {probe: electric_z, at: [1/6, 1/2], expect: cos(10.2*2*pi), within: 0.02}
  energy: {energy: stored, expect: 1/8, within: 1e-9}
