# yaml-language-server: $schema=../schema.json
# Insulating spheres on a simple cubic lattice, filling a fifth of the volume. By symmetry, an eighth of one
# lattice cell is enough. The expected values are of Rayleigh's series, to the term in f^(10/3). Voxels make the
# surface a staircase, whose error halves with their side.
model: effective_conductivity
parameters:
  n: 48
  f: 0.2
  radius: (3*f/(4*pi))^(1/3)
  rayleigh: 1 - 3*f/(2 + f - 0.9785*f^(10/3))
grid:
  x: {from: 0, to: 0.5, cells: n}
  y: {from: 0, to: 0.5, cells: n}
  z: {from: 0, to: 0.5, cells: n}
voxels: x^2 + y^2 + z^2 < radius^2    # 1 in the sphere, 0 in the pore
conductivity: {0: 1}
axes: [z]
results:
  porosity: {expect: 1 - f, within: 0.001}
  conductivity_z: {expect: rayleigh, within: 0.01*rayleigh}
  tortuosity_z: {expect: (1 - f)/rayleigh, within: 0.01}
