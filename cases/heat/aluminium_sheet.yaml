# yaml-language-server: $schema=../schema.json
# A hot spot spreads in a 1 mm aluminium sheet, while air cools both faces. Solved by ADI, in SI units.
# Far from the edges of so thin a sheet, the spot stays a Gaussian, which gives the expected values.
model: heat
parameters:
  thickness: 0.001
  capacity: 2700*900
  h: 25
  duration: 5
  start: 0.01^2                                 # the spot's variance at first
  spread: start + 2*(200/capacity)*duration     # and at the end
  peak: 300*(start/spread)*exp(-2*h*duration/(capacity*thickness))
grid:
  x: {from: -0.2, to: 0.2, cells: 256, stretch: {toward: 0, ratio: 4}}
  y: {from: -0.15, to: 0.15, cells: 192, stretch: {toward: 0, ratio: 4}}
  z: {from: 0, to: thickness, cells: 1}
materials:
  aluminium: {conductivity: 200, density: 2700, specific_heat: 900}
boundaries:
  air: {side: [z_min, z_max], convection: {h: h, ambient: 20}}
initial: 20 + 300*exp(-(x^2 + y^2)/(2*start))
time: {end: duration, step: 0.02, scheme: adi}
results:
  centre: {probe: temperature, at: [0, 0, thickness/2], expect: 20 + peak, within: 0.02}
  aside:
    probe: temperature
    at: [0.03, 0.04, thickness/2]
    expect: 20 + peak*exp(-0.05^2/(2*spread))
    within: 0.02
  loss: {heat_flow: air}
output: {every: 0.5}
