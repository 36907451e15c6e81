# The holder exercises at the cap, which needs a node. The value is that of an up-and-out call with a rebate of 20.
model: option
market: {rate: 0.05, assets: [{spot: 100, volatility: 0.25}]}
contract: {payoff: "min(max(x-100,0),20)", strike: 100, maturity: 1, exercise: american}
