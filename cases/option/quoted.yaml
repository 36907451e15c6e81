# yaml-language-server: $schema=../schema.json
# The volatility that a quote implies for an American call on a share with dividends, under a zero curve. The figures
# are made up, and QuantLib's finite differences gave the expected value. The market also serves chain.csv.
model: option
market:
  date: 2027-01-04
  rate: {zero: {2027-04-05: 0.046, 2027-07-06: 0.044, 2028-01-04: 0.040, 2029-01-04: 0.038}}
  assets:
    - spot: 84.2
      dividends:
        - {date: 2027-03-05, amount: 0.6}
        - {date: 2027-06-04, amount: 0.6}
        - {date: 2027-09-03, amount: 0.65}
        - {date: 2027-12-03, amount: 0.65}
contract: {payoff: call, strike: 80, maturity: 2027-09-17, exercise: american, quote: 10}
results:
  implied_volatility: {expect: 0.26552, within: 1e-4}
