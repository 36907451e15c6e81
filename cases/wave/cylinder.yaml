# yaml-language-server: $schema=../schema.json
# A pulse in water passes a rigid pile, at 15 points per wavelength. The probes lie behind the pile, in its shadow and
# at its edge. The expected peaks are those of the exact series of Hankel functions, summed over frequency.
# Without the pile the first would be 0.0381.
model: wave
tolerance: 0.03
grid:
  x: {from: -280, to: 240, cells: 78}
  y: {from: -140, to: 180, cells: 48}
medium: {speed: 1500}
regions:
  - {boundary: pile, where: x^2 + y^2 < 80^2}
sources:
  - {at: [-230, 0], ricker: {frequency: 15}}
boundaries:
  far: {side: [x_min, x_max, y_min, y_max], absorbing: true}
time: {end: 0.45}
results:
  peaks:
    probe: pressure
    at: [[180, 0], [180*cos(0.3), 180*sin(0.3)], [180*cos(0.7), 180*sin(0.7)]]
    over_time: maximum
    expect: [0.018497, 0.0098997, 0.024954]
    within: 5e-4
output: {every: 0.05, peak: true}
