// What an option case accepts, and how it refuses the rest.
#include "discretization/models/option/problem.hpp"
#include "tests/miniapp/input/samples.hpp"

namespace heptad {
namespace {

using namespace samples;
using namespace std::string_literals;

const std::string basket = R"(model: option
market:
  rate: 0.05
  assets: [{spot: 100, volatility: 0.2}, {spot: 90, volatility: 0.3}, {spot: 80, volatility: 0.1}]
  correlation: [0.1, 0.2, 0.3]
contract: {payoff: put_min, strike: 100, maturity: 1}
)";

const std::string single = R"(model: option
market: {rate: 0.05, assets: [{spot: 100, volatility: 0.2}]}
contract: {payoff: put, strike: 100, maturity: 1}
)";

TEST(OptionCase, CorrelationsAreANumberAListOrAMatrix) {
  const auto read = [](const std::string& text) {
    return data_of<option::Problem>(*parse(basket, {"market.correlation=" + text}).problem)
        ->market.correlation;
  };
  EXPECT_THAT(read("0.4"), testing::Each(0.4));
  EXPECT_THAT(read("[0.1, 0.2, 0.3]"), testing::ElementsAre(0.1, 0.2, 0.3));
  EXPECT_THAT(read("[[1, 0.1, 0.2], [0.1, 1, 0.3], [0.2, 0.3, 1]]"), testing::ElementsAre(0.1, 0.2, 0.3));
}

TEST(OptionCase, DatesThatDifferByRoundingAreOne) {
  const Case the_case =
      parse(single, {"contract.maturity=0.3", "market.assets.0.dividends=[{time: 3*0.1, amount: 5}]"});
  EXPECT_EQ(data_of<option::Problem>(*the_case.problem)->market.assets[0].dividends[0].time, 0.3);
}

TEST(OptionCase, RefusesWhatCannotBePriced) {
  expect_refusals(basket, {{"market.correlation=[0.9, 0.9, -0.9]", "not positive semi-definite"},
                           {"market.correlation=-0.6", "not positive semi-definite"},
                           {"market.correlation=1.2", "from -1 to 1"},
                           {"market.correlation=[[1, 0, 0], [0.1, 1, 0], [0, 0, 1]]", "symmetric"},
                           {"market.correlation=[0.1, 0.2]", "a list of 3"},
                           {"time.theta=0.4", "modified_craig_sneyd is unstable at 0.4 on 3 axes"},
                           {"time={scheme: douglas, theta: 0.5}", "from 0.6666 to 1"},
                           {"market.jumps={intensity: 1, log_mean: 0, log_sd: 0}", "one or two assets"},
                           {"contract.payoff=put", "put is for one asset"},
                           {"contract.payoff=putmin", "did you mean 'put_min'"}});
  expect_refusals(single,
                  {{"market.assets=[{spot: 100, volatility: 20}]", "from 0 to 5"},
                   {"market.assets.0.dividends=[{time: 20270212, amount: 1}]", "time: found 20270212"},
                   {"market.assets=[{spot: 100}]", "volatility: the key is missing"},
                   {"market.assets=[{spot: 100, volatility: 0.2 - t}]", "at t = 0.201"},
                   {"market.rate=x / 1000", "a formula of the time t"},
                   {"market.correlation=0.5", "no use here"},
                   {"contract.payoff=max(x - y, 0)", "the formula uses y"},
                   {"contract={payoff: put, maturity: 1}", "strike: the key is missing"},
                   {"contract.exercise=bermudan", "exercise_dates: the key is missing"},
                   {"contract.exercise_from=0.5", "only with exercise: american"},
                   {"time.steps=100", "only beside a grid"},
                   {"grid.x={from: 0, to: 400, cells: 100}", "steps: the key is missing"},
                   {"results.delta2={expect: 0, within: 1}", "no such result"}});
  expect_refusals(single + "grid: {x: {from: 0, to: 400, cells: 100}}\ntime: {steps: 10}\n",
                  {{"tolerance=1e-3", "only without a grid"},
                   {"grid.x.to=90", "holds today's 100"},
                   {"grid.x.cells=5", "12 or more"},
                   {"market.jumps={intensity: 50, log_mean: 0, log_sd: 0.1}", "expected 150 or more"},
                   {"contract.barrier={type: up_and_out, level: 500}", "must reach the barrier"}});
}

TEST(OptionCase, DatesBecomeYearsAndPastOnesAreDropped) {
  const Case the_case = parse(
      single, {"market.date=2027-01-04", "market.day_count=act/360", "contract.maturity=2027-07-03",
               "tolerance={relative: 1e-4}",
               "market.assets.0.dividends=[{date: 2027-01-04, amount: 1}, {date: 2027-04-04, amount: 2}]",
               "contract.barrier={type: knock_out, lower: 80, dates: [2026-12-01, 2027-07-03]}"});
  const option::Problem& problem = *data_of<option::Problem>(*the_case.problem);
  EXPECT_EQ(problem.contract.maturity, 0.5);
  EXPECT_THAT(problem.market.assets[0].dividends, testing::ElementsAre(testing::FieldsAre(0.25, 2)));
  EXPECT_THAT(problem.contract.barrier->dates, testing::ElementsAre(0.5));
  EXPECT_DOUBLE_EQ(problem.tolerance, 0.01);
}

TEST(OptionCase, RefusesMistakesInDatesCurvesQuotesAndBarriers) {
  expect_refusals(
      single,
      {{"contract.maturity=2027-07-03", "add market.date"},
       {"market.date=2027-02-30", "a date that exists"},
       {"market.date=04/01/2027", "year-month-day"},
       {"market.day_count=act/360", "only with date"},
       {"market.rate={zero: {1: 4.5}}", "from -0.2 to 0.5"},
       {"market.rate={zero: {3M: 0.04}}", "found '3M'"},
       {"market.assets.0.volatility=0.2 - 0.01*(x - 100)", "bound the formula"},
       {"market.assets.0.volatility={times: [0], spots: [2, 1], values: [[0.1, 0.2]]}", "to increase"},
       {"market.assets.0.volatility={times: [0, 1], spots: [1, 2], values: [[0.1, 0.2]]}",
        "one for each time"},
       {"contract.quote=5", "volatility: this key has no use here"},
       {"contract.quote=96", "below 95.12"},
       {"contract={payoff: digital_put, strike: 100, maturity: 1, quote: 0.5}", "a call or put"},
       {"contract.barrier={type: knock_out}", "lower, upper or both"},
       {"contract.barrier={type: knock_in, lower: 120, upper: 80}", "a level below upper"},
       {"contract.barrier={type: up_and_out, level: 120, lower: 80}", "only with knock_out"}});
  EXPECT_THAT(refusal(single, {"market.date=2027-01-04", "contract.maturity=2026-12-18"}),
              testing::HasSubstr("a date from market.date"));
  expect_refusals(basket, {{"market.assets.0.volatility=x/500", "for a single asset"}});
}

TEST(OptionCase, RefusesAPayoffThatHasNoExpectation) {
  expect_refusals(single, {{"contract.payoff=exp(x)", "as x rises that it has no expected value"},
                           {"contract.payoff=exp(x / 1000)", "with a cap"},
                           {"contract.payoff=-2^(100 / x)", "as x falls"}});
  expect_refusals(basket, {{"contract.payoff=exp(min(x, z))", "as x rises and z rises"}});
  // The Riccati equation of this fourth moment, 2 B' = B^2 + 2 B + 12, blows up after 0.77 years.
  const std::string heston = R"(model: option
market: {rate: 0, assets: [{spot: 1}], heston: {v0: 0.04, kappa: 1, theta: 0.04, vol_of_var: 1, rho: 0.5}}
contract: {payoff: x^4, maturity: 0.6}
)";
  EXPECT_NO_THROW(parse(heston, {}));
  expect_refusals(heston, {{"contract.maturity=0.85", "no expected value"}});

  for (const char* payoff : {"x^20", "min(exp(x), 5)", "log(1 + exp(x - 100))"})
    EXPECT_NO_THROW(parse(single, {"contract.payoff="s + payoff})) << payoff;
  EXPECT_NO_THROW(
      parse(single, {"contract.payoff=exp(x / 100)", "contract.barrier={type: up_and_out, level: 150}"}));
}

}  // namespace
}  // namespace heptad
