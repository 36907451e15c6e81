# yaml-language-server: $schema=../schema.json
# A pore of 2 by 2 voxels that moves one voxel along x and y in each plane of z. The tortuosity is the one
# published in TauFactor's tests (github.com/tldr-group/taufactor).
model: effective_conductivity
grid:
  x: {from: 0, to: 21, cells: 21}
  y: {from: 0, to: 21, cells: 21}
  z: {from: 0, to: 20, cells: 20}
voxels: abs(x - floor(z) - 1) < 1 and abs(y - floor(z) - 1) < 1
conductivity: {1: 1}
axes: [z]
results:
  porosity: {expect: 4/21^2, within: 1e-12}
  tortuosity_z: {expect: 7.51667, within: 1e-5}
