# yaml-language-server: $schema=../schema.json
# The eight lowest modes of a room of 5 m by 4 m by 2.8 m, with rigid walls.
# Exactly, f = (c / 2) sqrt((l / a)^2 + (m / b)^2 + (n / h)^2) for whole l, m and n. The first is a uniform pressure.
model: helmholtz
parameters: {a: 5, b: 4, h: 2.8, c: 343}
grid:
  x: {from: 0, to: a, cells: 25}
  y: {from: 0, to: b, cells: 16}
  z: {from: 0, to: h, cells: 12}
medium: {speed: c}
modes: {count: 8}
results:
  frequencies:
    expect: [0, c/(2*a), c/(2*b), c/2*sqrt(1/a^2 + 1/b^2), c/(2*h), c/a, c/2*sqrt(1/a^2 + 1/h^2), c/2*sqrt(1/b^2 + 1/h^2)]
    within: 0.2
