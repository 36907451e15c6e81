# yaml-language-server: $schema=../schema.json
# A laser of 58.5 W melts a track in a nickel alloy at 0.8 m/s, on half of the plate. The set-up is the example
# single_line of ORNL's Finch. The expected values are those of an explicit enthalpy method on cells down to 3.3 um.
# Temperatures are in kelvin. The pool is 217 um long from tail to front, and is widest and deepest near x = 0.74 mm.
model: heat
temperature_unit: kelvin
parameters: {cell: 1e-5, s: 3e-5, latent: 2e5}
grid:
  x: {from: -2e-4, to: 1e-3, cells: 1.2e-3/cell}
  y: {from: 0, to: 2.4e-4, cells: 2.4e-4/cell}
  z: {from: -2.4e-4, to: 0, cells: 2.4e-4/cell}
materials:
  alloy: {conductivity: 25, density: 7500, specific_heat: 750, melting: {from: 1410, to: 1620, latent_heat: latent}}
regions:
  - {source: 2*58.5/((2*pi)^1.5*s^3)*exp(-((x - 0.8*t)^2 + y^2 + z^2)/(2*s^2))}
initial: 300
time: {end: 1e-3}
results:
  peak: {maximum: temperature, expect: 2838, within: 28}
  tail: {crossing: temperature, level: 1620, along: {from: [0, 0, 0], to: [1e-3, 0, 0], points: 1001}}
  front: {crossing: temperature, level: 1620, along: {from: [1e-3, 0, 0], to: [0, 0, 0], points: 1001}}
  half_width:
    crossing: temperature
    level: 1620
    along: {from: [7.4e-4, 0, 0], to: [7.4e-4, 1e-4, 0], points: 101}
    expect: 83.7e-6/2
    within: 0.03*83.7e-6/2
  bottom:
    crossing: temperature
    level: 1620
    along: {from: [7.4e-4, 0, 0], to: [7.4e-4, 0, -1e-4], points: 101}
    expect: -41.8e-6
    within: 0.03*41.8e-6
