# yaml-language-server: $schema=../schema.json
# A double knock-out call. The expected value is from Haug's table, as QuantLib's tests give it.
model: option
market:
  rate: 0.1
  assets: [{spot: 100, volatility: 0.25}]
contract:
  payoff: call
  strike: 100
  maturity: 0.25
  barrier: {type: knock_out, lower: 80, upper: 120}
tolerance: {relative: 5e-7}
results:
  price: {expect: 2.6387, within: 1e-4}
