# yaml-language-server: $schema=../schema.json
# NAFEMS thermal benchmark T2: a bar with one end at 1000 K, whose other end radiates to 300 K.
# Published: 927.0 K. The exact values are 927.004 K and 40585.8 W/m^2.
model: heat
temperature_unit: kelvin
grid:
  x: {from: 0, to: 0.1, cells: 10}
materials:
  steel: {conductivity: 55.6}
boundaries:
  hot: {side: x_min, temperature: 1000}
  open: {side: x_max, radiation: {emissivity: 0.98, ambient: 300}}
results:
  end: {probe: temperature, at: 0.1, expect: 927.004, within: 0.01}
  flux: {heat_flow: hot, expect: 40585.8, within: 1}
