# yaml-language-server: $schema=../schema.json
# A mode of a rectangular membrane, held at its edges, through ten and an eighth periods.
# Exactly, p = sin(2 pi x / a) sin(pi y / b) cos(omega t), and the energy stays a b / (8 c^2).
model: wave
tolerance: 0.003
parameters:
  a: 1.5
  b: 1
  c: 2
  omega: c*pi*sqrt((2/a)^2 + (1/b)^2)
  last: 10.125*2*pi/omega
grid:
  x: {from: 0, to: a, cells: 48}
  y: {from: 0, to: b, cells: 32}
medium: {speed: c}
boundaries:
  edge: {side: [x_min, x_max, y_min, y_max], pressure: 0}
initial: {pressure: sin(2*pi*x/a)*sin(pi*y/b)}
time: {end: last}
results:
  crest: {probe: pressure, at: [a/4, b/2], expect: cos(omega*last), within: 0.003}
  energy: {energy: stored, expect: a*b/(8*c^2), within: 2e-5}
output: {every: last/81}
