# yaml-language-server: $schema=../schema.json
# Two species turn into each other in a sealed rod. ADI solves both at once, by lines of 2 x 2 blocks.
# The expected values are exact: each is the sum of two cosine modes, which a matrix exponential advances.
model: diffusion
grid: {x: {from: 0, to: 1, cells: 200}}
species:
  a: {diffusivity: 0.1, initial: 1 + cos(pi*x), reaction: b - 5*a}
  b: {diffusivity: 0.01, initial: 0, reaction: 5*a - b}
time: {end: 1, step: 1/200, scheme: adi}
results:
  a_at_wall: {probe: a, at: 0, expect: 0.273789, within: 2e-4}
  b_at_wall: {probe: b, at: 0, expect: 1.429995, within: 2e-4}
