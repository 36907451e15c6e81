# yaml-language-server: $schema=../schema.json
# A European put under Bates's model. The expected value is of QuantLib's Fourier integral.
model: option
market:
  rate: 0.03
  assets: [{spot: 100}]
  heston: {v0: 0.04, kappa: 2, theta: 0.04, vol_of_var: 0.25, rho: -0.5}
  jumps: {intensity: 0.2, log_mean: -0.5, log_sd: 0.4}
contract: {payoff: put, strike: 100, maturity: 0.5}
results:
  price: {expect: 6.589911, within: 1e-3}
