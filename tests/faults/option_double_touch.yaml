# Both jumps of the payoff need nodes. The value is that of a sine series.
model: option
market: {rate: 0, assets: [{spot: 100, volatility: 0.15}]}
contract: {payoff: "x<=85 or x>=120", maturity: 1, exercise: american}
