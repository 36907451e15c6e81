# yaml-language-server: $schema=../schema.json
# An American put on the lesser of two assets that jump together: set 1 of Zhou and Dang (2025), who give 9.620.
# The expected price is that of Bermudan options by FFT, extrapolated in their dates, and is good to 3e-4.
model: option
market:
  rate: 0.05
  assets: [{spot: 100, volatility: 0.12}, {spot: 100, volatility: 0.15}]
  correlation: 0.3
  jumps: {intensity: 0.6, log_mean: [-0.1, 0.1], log_sd: [0.17, 0.13], correlation: -0.2}
contract: {payoff: put_min, strike: 100, maturity: 1, exercise: american}
tolerance: 1e-3
results:
  price: {expect: 9.61997, within: 1.3e-3}
