# yaml-language-server: $schema=../schema.json
# A billet, 100 mm across and 80 mm long, cools from 900 C in a bath at 30 C. SI units. The expected values are the
# product of the exact series for a long cylinder and for a slab.
model: heat
grid:
  r: {from: 0, to: 0.05, cells: 40}
  z: {from: 0, to: 0.08, cells: 64}
materials:
  steel: {conductivity: 15, density: 8000, specific_heat: 480}
boundaries:
  bath: {side: [r_max, z_min, z_max], convection: {h: 500, ambient: 30}}
initial: 900
time: {end: 300, step: 5}
results:
  points:    # the centre, the middle of the side, and the rim
    probe: temperature
    at: [[0, 0.04], [0.05, 0.04], [0.05, 0.08]]
    expect: [259.307, 146.193, 97.485]
    within: 0.3
  mean: {mean: temperature, expect: 175.466, within: 0.3}
