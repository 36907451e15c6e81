# yaml-language-server: $schema=../schema.json
# ISO 10211 validation case 4: an iron bar through a wall of insulation, reaching into the room. SI units.
# The standard gives the heat flow, to be met within 1 %, and the warmest spot outside, within 0.005 K.
model: heat
grid: {fit: {finest: 0.004, coarsest: 0.05, growth: 1.3}}
materials:
  insulation: {conductivity: 0.1}
  iron: {conductivity: 50}
regions:
  - {boundary: room, x: [0, 1], y: [0.2, 0.7], z: [0, 1]}
  - {material: insulation, x: [0, 1], y: [0, 0.2], z: [0, 1]}
  - {material: iron, x: [0.45, 0.55], y: [0, 0.6], z: [0.475, 0.525]}
boundaries:
  room: {convection: {resistance: 0.1, ambient: 1}}
  outside: {side: y_min, convection: {resistance: 0.1, ambient: 0}}
results:
  loss: {heat_flow: room, expect: 0.540, within: 0.0054}
  warmest: {maximum: temperature, boundary: outside, expect: 0.805, within: 0.005}
