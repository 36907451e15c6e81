# yaml-language-server: $schema=../schema.json
# The Taylor-Green vortex at Re 1600, against the High-Order CFD Workshop's spectral run on 512^3. As it stands, this is
# the laminar start. The turbulent peak needs a GPU:
#   --set parameters.n=512 --set parameters.peak=0.0128575 --set time.end=10 --set 'output.formats=[]'
model: flow
parameters:
  n: 96
  peak: 7.0756e-4    # until t = 2
grid:
  x: {from: 0, to: 2*pi, cells: n, periodic: true}
  y: {from: 0, to: 2*pi, cells: n, periodic: true}
  z: {from: 0, to: 2*pi, cells: n, periodic: true}
fluid: {viscosity: 1/1600}
initial: {velocity: [sin(x)*cos(y)*cos(z), -cos(x)*sin(y)*cos(z), 0]}
time: {end: 2, cfl: 1.5}
results:
  energy: {mean: kinetic_energy}
  dissipation: {mean: dissipation}
  peak: {mean: dissipation, over_time: maximum, expect: peak, within: 0.03*peak}
