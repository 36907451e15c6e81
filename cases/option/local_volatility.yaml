# yaml-language-server: $schema=../schema.json
# A call under a constant elasticity of variance. The expected value is of the non-central chi-square formula.
model: option
market:
  rate: 0.1
  assets: [{spot: 100, volatility: 0.25*(x/100)^(-2)}]
contract: {payoff: call, strike: 100, maturity: 0.5}
tolerance: 5e-5
results:
  price: {expect: 9.6206, within: 1e-4}
