# yaml-language-server: $schema=../schema.json
# Air at 25 C is blown through the aluminium pin sink of ../heat/pin_sink.stl, which stands in a duct and takes 1.5 W from
# a chip under its base. SI units. The air must carry off all that heat, which fixes its temperature at the outlet.
model: flow
parameters:
  cell: 0.001/3     # the width of the cells across the pins
  speed: 0.15
  watts: 1.5
  rise: watts/(1.18*1005*speed*0.044*0.031)
grid:
  x: {from: -0.012, to: 0.068, cells: floor(0.06/cell + 0.5), stretch: {toward: [0.005, 0.015, 0.025, 0.035], ratio: 2.5}}
  y: {from: -0.002, to: 0.042, cells: floor(0.044/cell + 0.5)}
  z: {from: 0, to: 0.031, cells: floor(0.031/(1.5*cell) + 0.5)}
fluid: {density: 1.18, dynamic_viscosity: 1.85e-5, conductivity: 0.026, specific_heat: 1005,
        gravity: [0, 0, -9.81], expansion: 1/298, reference_temperature: 25}
materials:
  aluminium: {conductivity: 200, density: 2700, specific_heat: 900}
regions:
  - {material: aluminium, stl: {file: ../heat/pin_sink.stl, scale: 0.001}}
boundaries:
  inlet: {side: x_min, velocity: [speed, 0, 0], temperature: 25}
  outlet: {side: x_max, pressure: 0}
  chip: {side: z_min, x: [0.01, 0.03], y: [0.01, 0.03], power: watts}
time: {steady: 1e-3}
solver: {tolerance: 1e-2}
results:
  junction: {maximum: temperature, material: aluminium}
  exit: {mean: temperature, boundary: outlet, weight: flow, expect: 25 + rise, within: 0.001*rise}
  drop: {mean: pressure, boundary: inlet}
  drag: {force: aluminium}
