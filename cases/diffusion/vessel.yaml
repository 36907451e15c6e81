# yaml-language-server: $schema=../schema.json
# Tissue around a blood vessel, which gives oxygen and takes lactate. A tumour takes up more of the first, and makes
# the second. Micrometres and minutes. In the steady state, all the lactate that is made leaves by the vessel.
model: diffusion
grid:
  x: {from: -200, to: 400, cells: 300}
  y: {from: -200, to: 200, cells: 200}
species:
  oxygen: {diffusivity: 1e5, decay: 1}
  lactate: {diffusivity: 1e4}
regions:
  - {species: oxygen, x: [150, 350], y: [-50, 150], uptake: 10}
  - {species: lactate, x: [150, 350], y: [-50, 150], source: 0.5}
  - {boundary: blood, where: x^2 + y^2 < 40^2}
  - {boundary: drain, where: x^2 + y^2 < 40^2}
boundaries:
  blood: {species: oxygen, concentration: 38}
  drain: {species: lactate, transfer: {coefficient: 100, ambient: 1}}
results:
  starved: {minimum: oxygen}
  delivered: {flow: blood}
  cleared: {flow: drain, expect: -0.5*200^2, within: 0.01}
