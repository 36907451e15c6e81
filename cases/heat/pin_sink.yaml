# yaml-language-server: $schema=../schema.json
# An aluminium heat sink with 16 round pins takes 15 W through its underside, and gives them to air at 25 C. SI units.
# scripts/pin_sink.py wrote the STL, in millimetres. The expected rise is that of fin theory, which takes the base to
# have one temperature; spreading within the base adds about half a kelvin.
model: heat
parameters:
  h: 60
  k: 200
  section: 16*0.002^2*sin(pi/16)     # of a pin, which has 32 sides
  perimeter: 64*0.002*sin(pi/32)
  m: sqrt(h*perimeter/(k*section))
  pin: k*section*m*(tanh(0.025*m) + h/(m*k))/(1 + h/(m*k)*tanh(0.025*m))
  bare: 0.04^2 - 16*section + 4*0.04*0.004
grid: {fit: {finest: 0.0005}}
materials:
  aluminium: {conductivity: k}
regions:
  - {boundary: air}
  - {material: aluminium, stl: {file: pin_sink.stl, scale: 0.001}}
boundaries:
  air: {convection: {h: h, ambient: 25}}
  chip: {part_of: air, z: [0, 0], power: 15}
results:
  underside: {mean: temperature, boundary: chip, expect: 25 + 15/(16*pin + h*bare), within: 0.6}
  cooled: {area: air, expect: bare + 16*(0.025*perimeter + section), within: 2e-5}
  volume: {integral: 1, expect: 0.04^2*0.004 + 16*0.025*section, within: 2e-8}
