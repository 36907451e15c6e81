# yaml-language-server: $schema=../schema.json
# A down-and-out call that is watched on 25 dates. The expected value is of Gauss quadrature from date to date.
model: option
market:
  rate: 0.1
  assets: [{spot: 100, volatility: 0.2}]
contract:
  payoff: call
  strike: 100
  maturity: 0.5
  barrier:
    type: knock_out
    lower: 95
    dates: [0.02, 0.04, 0.06, 0.08, 0.1, 0.12, 0.14, 0.16, 0.18, 0.2, 0.22, 0.24, 0.26, 0.28, 0.3, 0.32, 0.34, 0.36,
            0.38, 0.4, 0.42, 0.44, 0.46, 0.48, 0.5]
tolerance: 1e-4
results:
  price: {expect: 6.63156, within: 1e-4}
