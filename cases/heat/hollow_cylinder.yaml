# yaml-language-server: $schema=../schema.json
# A hollow cylinder is heated along the middle of its bore, and held at 273.15 K outside and at both ends. SI units.
# The expected values are those of the exact series.
model: heat
grid:
  r: {from: 0.02, to: 0.1, cells: 80}
  z: {from: 0, to: 0.14, cells: 140}
materials:
  steel: {conductivity: 52}
boundaries:
  cold: {side: [r_max, z_min, z_max], temperature: 273.15}
  bore: {side: r_min, z: [0.04, 0.1], flux: 5e5}
results:
  inside: {probe: temperature, at: [0.04, 0.04], expect: 332.971, within: 0.1}
  hottest: {probe: temperature, at: [0.02, 0.07], expect: 478.227, within: 0.3}
