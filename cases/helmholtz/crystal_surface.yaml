# yaml-language-server: $schema=../schema.json
# The states at the rigid surface of an endless crystal of slow square rods, at a Bloch phase of pi / 2 along the surface.
# The expected value is SciPy's, on 200 periods of the same cells: see scripts/block_peers.py.
model: helmholtz
grid:
  x: {from: 0, to: 1, cells: 20}
  y: {from: 0, to: 1, cells: 20, periodic: true, phase: pi/2}
medium: {speed: 1}
regions: [{x: [0.1, 0.6], y: [0.25, 0.75], speed: 0.5}]
boundaries:
  bulk: {side: x_max, repeat: true}
frequency: 0.56
loss: 0.01
results:
  states: {expect: 3.7483605, within: 1e-6}
