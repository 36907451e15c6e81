# yaml-language-server: $schema=../schema.json
# Clarke and Parrott's American put under Heston's model. The price is that of Ikonen and Toivanen.
model: option
market:
  rate: 0.1
  assets: [{spot: 10}]
  heston: {v0: 0.0625, kappa: 5, theta: 0.16, vol_of_var: 0.9, rho: 0.1}
contract: {payoff: put, strike: 10, maturity: 0.25, exercise: american}
tolerance: 1e-4
results:
  price: {expect: 0.520038, within: 1e-4}
