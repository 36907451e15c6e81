# yaml-language-server: $schema=../schema.json
# The Brusselator in one dimension, as in Hairer and Wanner (1996). The expected values are extrapolated from finite
# differences on 100, 200 and 400 intervals.
model: diffusion
grid:
  x: {from: 0, to: 1, cells: 100}
species:
  u: {diffusivity: 0.02, reaction: 1 + u^2*v - 4*u, initial: 1 + sin(2*pi*x)}
  v: {diffusivity: 0.02, reaction: 3*u - u^2*v, initial: 3}
boundaries:
  ends_of_u: {species: u, side: [x_min, x_max], concentration: 1}
  ends_of_v: {species: v, side: [x_min, x_max], concentration: 3}
time: {end: 10, tolerance: 1e-5}
results:
  u: {probe: u, at: [0.25, 0.5], expect: [0.527389, 0.429855], within: 0.001}
  v: {probe: v, at: [0.25, 0.5], expect: [3.584440, 3.688137], within: 0.001}
output: {every: 0.5}
