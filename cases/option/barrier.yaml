# yaml-language-server: $schema=../schema.json
# The up-and-out call of BENCHOP (von Sydow and others, 2015). The expected values are of the closed form.
model: option
market:
  rate: 0.03
  assets: [{spot: 100, volatility: 0.15}]
contract:
  payoff: call
  strike: 100
  maturity: 1
  barrier: {type: up_and_out, level: 125}
tolerance: 1e-6
results:
  price: {expect: 3.2940865, within: 1e-6}
  delta1: {expect: 0.0947723, within: 1e-6}
  gamma11: {expect: -0.0169062, within: 1e-6}
