# yaml-language-server: $schema=../schema.json
# ISO 10211 validation case 2: a roof section in which an aluminium profile bridges the insulation. SI units.
# The standard gives nine temperatures, to be met within 0.1 K, and the heat flow, within 0.1 W/m.
model: heat
grid: {fit: {finest: 0.00025, coarsest: 0.01, growth: 1.2}}
materials:
  insulation: {conductivity: 0.029}
  concrete: {conductivity: 1.15}
  wood: {conductivity: 0.12}
  aluminium: {conductivity: 230}
regions:
  - {material: insulation, x: [0, 0.5], y: [0, 0.0475]}
  - {material: concrete, x: [0, 0.5], y: [0.0415, 0.0475]}
  - {material: wood, x: [0, 0.015], y: [0.0365, 0.0415]}
  - {material: aluminium, x: [0, 0.5], y: [0, 0.0015]}
  - {material: aluminium, x: [0, 0.0015], y: [0, 0.0365]}
  - {material: aluminium, x: [0, 0.015], y: [0.035, 0.0365]}
boundaries:
  room: {side: y_min, convection: {resistance: 0.11, ambient: 20}}
  outside: {side: y_max, convection: {resistance: 0.06, ambient: 0}}
results:
  points:    # A to I
    probe: temperature
    at: [[0, 0.0475], [0.5, 0.0475], [0, 0.0415], [0.015, 0.0415], [0.5, 0.0415], [0, 0.0365], [0.015, 0.0365],
         [0, 0], [0.5, 0]]
    expect: [7.1, 0.8, 7.9, 6.3, 0.8, 16.4, 16.3, 16.8, 18.3]
    within: 0.1
  loss: {heat_flow: room, expect: 9.5, within: 0.1}
