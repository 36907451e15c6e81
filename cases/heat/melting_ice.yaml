# yaml-language-server: $schema=../schema.json
# Ice at -10 C melts from a face at 20 C. Exact: Neumann's solution of the Stefan problem.
model: heat
grid:
  x: {from: 0, to: 0.4, cells: 800}
materials:
  water:
    conductivity: if(temperature > 0, 0.6, 2.2)
    density: 1000
    specific_heat: if(temperature > 0, 4200, 2100)
    melting: {from: 0, to: 0, latent_heat: 334000}
boundaries:
  warm: {side: x_min, temperature: 20}
initial: -10
time: {end: 3600}
results:
  melted: {integral: liquid_fraction, expect: 0.0133611, within: 0.01*0.0133611}
  inside: {probe: temperature, at: [0.005, 0.03], expect: [12.330, -1.686], within: 0.2}
  supplied: {energy: supplied, expect: 6.6541e6, within: 0.01*6.6541e6}
