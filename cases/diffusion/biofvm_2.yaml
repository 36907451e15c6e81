# yaml-language-server: $schema=../schema.json
# BioFVM's second convergence test (github.com/MathCancer/BioFVM): oxygen decays in a cube, and is supplied in a
# shell along its walls. Micrometres and minutes. The values are those of BioFVM's scheme at this step, whose
# splitting error is large enough for a warning: exact in time, the mean would be 36.953.
model: diffusion
grid:
  x: {from: -500, to: 500, cells: 50}
  y: {from: -500, to: 500, cells: 50}
  z: {from: -500, to: 500, cells: 50}
species:
  oxygen: {diffusivity: 1e5, decay: 0.1, initial: 38}
regions:
  - {where: "max(abs(x), abs(y), abs(z)) > 460", supply: 38, saturation: 38}
time: {end: 2, step: 0.01, scheme: lod, damped_steps: 0}
results:
  centre: {probe: oxygen, at: [10, 10, 10], expect: 35.489714, within: 1e-5}
  average: {mean: oxygen, expect: 36.786896, within: 1e-5}
