# yaml-language-server: $schema=../schema.json
# A point source in an unbounded plane.
# Exactly, p = (i / 4) H0(omega r), with Hankel's function of the first kind.
model: helmholtz
grid:
  x: {from: -1, to: 1, cells: 200}
  y: {from: -1, to: 1, cells: 200}
medium: {speed: 1}
boundaries:
  open: {side: [x_min, x_max, y_min, y_max], absorbing: true}
frequency: 2
sources: [{at: [0, 0]}]
results:
  in_phase: {probe: real, at: [0.6, 0], expect: -0.03188, within: 0.001}
  in_quadrature: {probe: imaginary, at: [0.6, 0], expect: 0.06519, within: 0.001}
