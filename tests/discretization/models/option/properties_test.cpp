// What holds of any option: parity, bounds, orders of convergence and an honest estimate.
#include <random>

#include "tests/discretization/models/option/problems.hpp"

namespace heptad::option {
namespace {

using enum PayoffKind;
using enum Exercise;

class OptionProperties : public OptionTest {
 protected:
  double between(double from, double to) { return std::uniform_real_distribution(from, to)(random_); }

  Plain any_plain() {
    return {between(70, 130),          100, std::exp(between(-4, 2.5)), between(-0.02, 0.1), between(0, 0.08),
            std::exp(between(-3.5, 0))};
  }

  std::vector<Greeks> all_greeks(const std::vector<Problem>& problems) {
    std::vector<Greeks> all;
    for (const Quote& quote : price(context(), problems)) all.push_back(quote.greeks);
    return all;
  }

  // The order comes from three prices, each with twice the steps or cells of the last.
  template <class ProblemAt>
  double observed_order(ProblemAt problem_at) {
    const double middle = value(problem_at(2));
    return std::log2((value(problem_at(1)) - middle) / (middle - value(problem_at(4))));
  }

 private:
  std::mt19937 random_{2026};
};
INSTANTIATE_TEST_SUITE_P(On, OptionProperties, each_backend(), backend_label);

TEST_P(OptionProperties, TheEstimateBoundsTheErrorAndTheToleranceBoundsBoth) {
  std::vector<Problem> problems;
  std::vector<double> exact;
  for (int n = 0; n < 200; ++n) {
    const Plain plain = any_plain();
    problems.push_back(problem_of(plain, n % 2 == 0 ? put : digital_call));
    problems.back().tolerance = std::pow(10, between(-6, -2));
    exact.push_back(n % 2 == 0 ? plain.put() : plain.digital());
  }
  const std::vector<Greeks> found = all_greeks(problems);
  int exceeded = 0;
  for (std::size_t n = 0; n < found.size(); ++n) {
    EXPECT_NEAR(found[n][Greeks::price], exact[n], problems[n].tolerance) << n;
    EXPECT_LE(found[n][Greeks::error_estimate], problems[n].tolerance) << n;
    exceeded += std::abs(found[n][Greeks::price] - exact[n]) > found[n][Greeks::error_estimate] ? 1 : 0;
  }
  EXPECT_LE(exceeded, 4);
}

TEST_P(OptionProperties, CallLessPutIsTheForwardInEveryModel) {
  for (int n = 0; n < 9; ++n) {
    const Plain plain = any_plain().with(&Plain::years, between(0.1, 2));
    std::vector pair{problem_of(plain, call), problem_of(plain, put)};
    if (n % 3 == 1) pair[0].market.jumps = {between(0.1, 3), {between(-0.3, 0.2)}, {between(0, 0.4)}};
    if (n % 3 == 2)
      pair[0].market.heston = {between(0.01, 0.2), between(0.3, 4), between(0.01, 0.2), between(0.1, 1),
                               between(-0.9, 0.5)};
    pair[1].market = pair[0].market;
    const std::vector<Greeks> found = all_greeks(pair);
    EXPECT_NEAR(found[0][Greeks::price] - found[1][Greeks::price], plain.forward(),
                found[0][Greeks::error_estimate] + found[1][Greeks::error_estimate])
        << n;
  }
}

TEST_P(OptionProperties, MoreRightsAreWorthMoreAndAnAmericanAtLeastItsPayoff) {
  for (int n = 0; n < 30; ++n) {
    const Plain plain = any_plain();
    const PayoffKind kind = n % 2 == 0 ? put : call;
    std::vector problems{problem_of(plain, kind), problem_of(plain, kind, bermudan),
                         problem_of(plain, kind, american)};
    problems[1].contract.exercise_dates = {0.3 * plain.years, 0.7 * plain.years};
    const std::vector<Greeks> found = all_greeks(problems);
    for (const int more : {1, 2}) {
      const double slack = found[more][Greeks::error_estimate] + found[more - 1][Greeks::error_estimate];
      EXPECT_GE(found[more][Greeks::price], found[more - 1][Greeks::price] - slack) << n;
    }
    EXPECT_GE(found[2][Greeks::price], problems[2].contract.payoff({plain.spot})) << n;
  }
}

// McDonald and Schroder's symmetry swaps spot and strike, and rate and yield.
TEST_P(OptionProperties, AnAmericanCallIsAPutInAnotherCurrency) {
  for (int n = 0; n < 10; ++n) {
    const Plain plain = any_plain();
    const Plain swapped{plain.strike, plain.spot, plain.years, plain.q, plain.r, plain.sigma};
    EXPECT_NEAR(value(problem_of(plain, call, american), 5e-4),
                value(problem_of(swapped, put, american), 5e-4), 1e-3)
        << n;
  }
}

TEST_P(OptionProperties, ABatchGivesWhatEachOptionWouldAlone) {
  std::vector<Problem> problems;
  for (int n = 0; n < 12; ++n) {
    problems.push_back(problem_of(any_plain().with(&Plain::years, 0.5), put, american));
    Market& market = problems.back().market;
    if (n % 3 == 0) market.heston = {between(0.01, 0.2), 2, 0.04, 0.5, between(-0.9, 0)};
    if (n % 3 == 1) market.jumps = {between(0.1, 1), {between(-0.3, 0)}, {0.2}};
    if (n % 4 == 0)
      problems.back().contract.barrier = Barrier::single(BarrierKind::up_and_out, 140, between(0, 2));
    problems.back().tolerance = 1e-2;
  }
  const std::vector<Greeks> together = all_greeks(problems);
  for (std::size_t n = 0; n < problems.size(); ++n)
    EXPECT_NEAR(together[n][Greeks::price], value(problems[n], 1e-2), 1e-10) << n;
}

TEST_P(OptionProperties, EachSchemeHasItsOrderInTimeWithMixedDerivativesAndJumps) {
  const Market market{0.05, {{100, 0.2}, {100, 0.3}}, {0.6}, {}, {0.5, {-0.1, 0.1}, {0.2, 0.1}, 0.3}};
  for (std::size_t n = 0; n < scheme_names.size(); ++n) {
    Problem problem = problem_of(market, put_average, 100, 1);
    problem.stepping = {.scheme = static_cast<Scheme>(n), .damped_steps = 0};
    const double order =
        observed_order([&](int finer) { return on_grid(problem, {20, 300}, 28, 100 * finer); });
    EXPECT_NEAR(order, problem.stepping.scheme == Scheme::douglas ? 1 : 2, 0.15) << scheme_names[n];
  }
}

TEST_P(OptionProperties, EachSchemeMeetsTheTolerance) {
  const Plain one{100, 90, 1, 0, 0, std::sqrt(0.09 + 0.04 - 2 * 0.5 * 0.06)};
  for (std::size_t n = 0; n < scheme_names.size(); ++n) {
    Problem problem = problem_of({0.03, {{100, 0.3}, {90, 0.2}}, {0.5}}, exchange, 1, 1);
    problem.stepping.scheme = static_cast<Scheme>(n);
    EXPECT_NEAR(value(problem, 1e-3), one.call(), 1e-3) << scheme_names[n];
  }
}

TEST_P(OptionProperties, SpaceIsOfSecondOrderWithCentralOrUpwindDifferences) {
  const Problem plain = problem_of(Plain{97.3, 100, 1, 0.03, 0, 0.2}, call);
  EXPECT_NEAR(observed_order([&](int finer) { return on_grid(plain, {0, 400}, 200 * finer, 200); }), 2, 0.1);
  // The error depends on where the payoff's jump lies: here a third of a cell from a node, on each grid.
  const Problem digital = problem_of(Plain{100, 340.0 / 3, 1, 0.03, 0, 0.2}, digital_call);
  EXPECT_NEAR(observed_order([&](int finer) { return on_grid(digital, {0, 400}, 100 * finer, 200); }), 2,
              0.1);
  // Upwind differences have an error of third order too, which fades slowly. The order observed from 300
  // cells is 2.13, and from 900 it is 2.05.
  const Problem drifting =
      with_formula(problem_of(Plain{100, 100, 1, 0.2, 0, 1e-3}, call), "exp(-(x / 20 - 6)^2)");
  EXPECT_NEAR(observed_order([&](int finer) { return on_grid(drifting, {50, 200}, 900 * finer, 200); }), 2,
              0.1);
}

TEST_P(OptionProperties, AnAmericanPutIsCloseToSecondOrderInTime) {
  const Problem problem = problem_of(Plain{100, 100, 1, 0.03, 0, 0.15}, put, american);
  EXPECT_GT(observed_order([&](int finer) { return on_grid(problem, {40, 240}, 200, 40 * finer); }), 1.8);
}

}  // namespace
}  // namespace heptad::option
