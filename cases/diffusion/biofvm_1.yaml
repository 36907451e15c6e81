# yaml-language-server: $schema=../schema.json
# BioFVM's first convergence test (github.com/MathCancer/BioFVM): a cosine decays between sealed walls. Micrometres
# and minutes. The error is largest in the middle cells, and is held to within 1 % of this scheme's own.
model: diffusion
parameters:
  exact: 1 + cos(pi*10/500)*exp(-1e5*pi^2*0.5/500^2)
  error: 5.725e-3    # of lod; that of crank_nicolson is 3.249e-4
grid:
  x: {from: -500, to: 500, cells: 50}
species:
  oxygen: {diffusivity: 1e5, initial: 1 + cos(pi*x/500)}
time: {end: 0.5, step: 0.01, scheme: lod, damped_steps: 0}
results:
  middle: {probe: oxygen, at: 10, expect: exact + error, within: 0.01*error}
  amount: {integral: oxygen, expect: 1000, within: 1e-9}
