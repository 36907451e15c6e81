// Each kind of market and contract against a closed form or a quadrature.
#include <gmock/gmock.h>

#include "tests/discretization/models/option/problems.hpp"

namespace heptad::option {
namespace {

using enum PayoffKind;
using enum Exercise;
using Options = OptionTest;
INSTANTIATE_TEST_SUITE_P(On, Options, each_backend(), backend_label);

constexpr Plain usual{100, 105, 1.5, 0.04, 0.01, 0.25};

TEST_P(Options, GreeksAreThoseOfBlackAndScholes) {
  Problem problem = problem_of(usual, call);
  problem.vega_and_rho = true;
  const Greeks found = greeks(problem, 1e-6);
  EXPECT_NEAR(found[Greeks::price], usual.call(), 1e-6);
  EXPECT_NEAR(found[Greeks::delta], usual.slope(&Plain::spot), 1e-6);
  EXPECT_NEAR(found[Greeks::gamma], usual.slope(&Plain::sigma) / (1e4 * usual.sigma * usual.years), 1e-6);
  EXPECT_NEAR(found[Greeks::theta], -usual.slope(&Plain::years), 1e-4);
  EXPECT_NEAR(found[Greeks::vega], usual.slope(&Plain::sigma), 1e-4);
  EXPECT_NEAR(found[Greeks::rho], usual.slope(&Plain::r), 1e-3);
}

TEST_P(Options, AnExchangeHasMargrabesPriceAndGreeks) {
  Problem problem = problem_of({0.03, {{100, 0.3, 0.02}, {90, 0.2, 0.05}}, {-0.6}}, exchange, 1, 2);
  problem.vega_and_rho = true;
  const Plain one{100, 90, 2, 0.05, 0.02, std::sqrt(0.09 + 0.04 + 2 * 0.6 * 0.06)};
  const Greeks found = greeks(problem);
  EXPECT_NEAR(found[Greeks::price], one.call(), 1e-4);
  EXPECT_NEAR(found[Greeks::delta + 1], one.slope(&Plain::strike), 1e-5);
  EXPECT_NEAR(found[Greeks::cross_gamma], -one.slope(&Plain::sigma) / (9000 * one.sigma * 2), 1e-6);
  EXPECT_NEAR(found[Greeks::vega + 1], one.slope(&Plain::sigma) * (0.2 + 0.6 * 0.3) / one.sigma, 1e-2);
  EXPECT_NEAR(found[Greeks::rho], 0, 1e-2);
}

TEST_P(Options, CloselyTiedOrOpposedAssetsKeepTheirSharpKinks) {
  const Plain across{100, 100, 1, 0, 0, 0.2 * std::sqrt(2 - 2 * 0.95)};
  EXPECT_NEAR(value(problem_of({0.05, {{100, 0.2}, {100, 0.2}}, {0.95}}, exchange, 1, 1), 1e-3),
              across.call(), 1e-3);
  const Plain mean{100, 100, 1, 0.02, 0.02 - 0.0005, std::sqrt(0.001)};
  EXPECT_NEAR(value(problem_of({0.02, {{100, 0.2}, {100, 0.2}}, {-0.95}}, call_geometric, 100, 1), 1e-3),
              mean.call(), 1e-3);
}

TEST_P(Options, ThreeAssetsGeometricMeanIsOneAsset) {
  const Market market{0.03, {{90, 0.2}, {100, 0.3}, {110, 0.4}}, {0.6, -0.3, 0.2}};
  const double variance = (0.04 + 0.09 + 0.16 + 2 * (0.6 * 0.06 - 0.3 * 0.08 + 0.2 * 0.12)) / 9;
  const Plain one{std::cbrt(990000), 100, 1, 0.03, 0.29 / 6 - variance / 2, std::sqrt(variance)};
  EXPECT_NEAR(value(problem_of(market, put_geometric, 100, 1), 3e-3), one.put(), 3e-3);
  EXPECT_NEAR(value(problem_of(market, put_geometric, 100, 1, american), 2e-2),
              value(problem_of(one, put, american)), 2e-2);
}

TEST_P(Options, HestonsPriceAndVegaHoldWhereFellersConditionFails) {
  Heston heston{0.03, 0.8, 0.05, 0.9, -0.7};
  Problem problem =
      problem_of({usual.r, {{usual.spot, 0, usual.q}}, {}, heston}, call, usual.strike, usual.years);
  problem.vega_and_rho = true;
  const Greeks found = greeks(problem, 1e-3);
  const double exact = usual.heston_call(heston);
  EXPECT_NEAR(found[Greeks::price], exact, 1e-3);
  heston.v0 = std::pow(std::sqrt(heston.v0) + 1e-6, 2);
  EXPECT_NEAR(found[Greeks::vega], (usual.heston_call(heston) - exact) / 1e-6, 1e-2);
}

TEST_P(Options, JumpsOfAnyWidthFollowMertonsSeries) {
  for (const double sd : {0.0, 0.01, 0.5}) {
    Problem problem = problem_of(usual, call);
    problem.market.jumps = {3, {-0.15}, {sd}};
    EXPECT_NEAR(value(problem), usual.call_with_jumps(3, -0.15, sd), 1e-4) << sd;
  }
}

TEST_P(Options, TwoAssetsThatJumpHaveAGeometricMeanThatJumps) {
  const Jumps jumps{1.5, {-0.2, 0.1}, {0.3, 0.1}, -0.5};
  const double sd = std::sqrt(0.09 + 0.01 - 0.03) / 2;
  const double variance = (0.04 + 0.09 + 2 * 0.4 * 0.06) / 4;
  const double yield =
      0.13 / 4 - variance / 2 +
      1.5 * ((std::expm1(-0.2 + 0.045) + std::expm1(0.1 + 0.005)) / 2 - std::expm1(-0.05 + sd * sd / 2));
  const Plain one{100, 95, 1, 0.05, yield, std::sqrt(variance)};
  EXPECT_NEAR(
      value(problem_of({0.05, {{100, 0.2}, {100, 0.3}}, {0.4}, {}, jumps}, call_geometric, 95, 1), 1e-3),
      one.call_with_jumps(1.5, -0.05, sd), 1e-3);
}

TEST_P(Options, RatesThatVaryInTimeActAsTheirMeans) {
  Problem problem = problem_of(usual, call);
  problem.market.rate = Formula::parse("0.04 + 0.1 * (t - 0.75)");
  problem.market.assets[0].yield = Formula::parse("if(t < 0.3, 0.05, 0)");
  problem.market.assets[0].volatility = Formula::parse("if(t < 0.4, 0.4, 0.1)");
  EXPECT_NEAR(value(problem), usual.with(&Plain::sigma, std::sqrt((0.16 * 0.4 + 0.01 * 1.1) / 1.5)).call(),
              1e-4);
}

TEST_P(Options, ASingleVolatileDayCounts) {
  Problem problem = problem_of(usual, call);
  problem.market.assets[0].volatility = Formula::parse("if(30 < 365 * t < 31, 3, 0.25)");
  EXPECT_NEAR(value(problem), usual.with(&Plain::sigma, std::sqrt(0.0625 + (9 - 0.0625) / 365 / 1.5)).call(),
              1e-4);
}

TEST_P(Options, TheDomainReachesWhatIsRareButLarge) {
  Problem problem = problem_of(usual, call);
  problem.contract.strike.reset();
  EXPECT_NEAR(value(with_formula(problem, "1e6 * max(x - 600, 0)"), 1e-3),
              1e6 * usual.with(&Plain::strike, 600).call(), 1e-3);
  problem.contract.barrier = Barrier::single(BarrierKind::down_and_out, 18, 1e6);
  EXPECT_NEAR(value(with_formula(problem, "0"), 1e-3), 1e6 * usual.first_passage(18, usual.r), 1e-3);
}

TEST_P(Options, BarriersAndTheirRebatesFollowTheReflectionPrinciple) {
  Problem problem = problem_of(usual, call);
  problem.contract.barrier = Barrier::single(BarrierKind::down_and_out, 83.7, 3);
  EXPECT_NEAR(value(problem), usual.call() - usual.down_and_in(83.7) + 3 * usual.first_passage(83.7, usual.r),
              1e-4);
  problem.contract.barrier->knocks_in = true;
  EXPECT_NEAR(
      value(problem),
      usual.down_and_in(83.7) + 3 * std::exp(-usual.r * usual.years) * (1 - usual.first_passage(83.7, 0)),
      1e-4);
}

// Without interest, a rebate and a payoff of 5 are worth 5 wherever a jump lands.
TEST_P(Options, AJumpOverABarrierPaysTheRebate) {
  Problem problem = with_formula(problem_of(usual.with(&Plain::r, 0), call), "5");
  problem.market.jumps = {2, {0.2}, {0.2}};
  problem.contract.barrier = Barrier::single(BarrierKind::up_and_out, 120, 5);
  EXPECT_NEAR(value(problem), 5, 1e-9);

  // Every jump crosses the barrier, so only paths without one survive. They drift as if there were a yield.
  problem = problem_of(usual, call);
  problem.market.jumps = {0.2, {-3}, {0}};
  problem.contract.barrier = Barrier::single(BarrierKind::down_and_out, 90);
  const Plain between = usual.with(&Plain::q, usual.q + 0.2 * std::expm1(-3));
  EXPECT_NEAR(value(problem), std::exp(-0.2 * usual.years) * (between.call() - between.down_and_in(90)),
              1e-4);
}

TEST_P(Options, AnAmericanDigitalIsPaidAtTheFirstPassage) {
  const Plain plain = usual.with(&Plain::strike, 88);
  EXPECT_NEAR(value(problem_of(plain, digital_put, american)), plain.first_passage(88, plain.r), 1e-4);
}

TEST_P(Options, ABermudanTakesTheBetterOnItsDate) {
  Problem problem = problem_of(usual, put, bermudan);
  problem.contract.exercise_dates = {0.6};
  const Plain rest = usual.with(&Plain::years, 0.9);
  EXPECT_NEAR(value(problem),
              usual.expected(0.6,
                             [&](double spot) {
                               return std::max(usual.strike - spot, rest.with(&Plain::spot, spot).put());
                             }),
              1e-4);
}

TEST_P(Options, ACashDividendLowersThePriceAndInvitesExercise) {
  const Plain plain = usual.with(&Plain::q, 0);
  const auto held = [&](double spot) {
    return spot > 8 ? plain.with(&Plain::years, 0.4).with(&Plain::spot, spot - 8).call() : 0;
  };
  Problem problem = problem_of(plain, call);
  problem.market.assets[0].dividends = {{1.1, 8}, {2, 50}};
  EXPECT_NEAR(value(problem), plain.expected(1.1, held), 1e-4);
  problem.contract.exercise = american;
  EXPECT_NEAR(value(problem),
              plain.expected(1.1, [&](double spot) { return std::max(spot - plain.strike, held(spot)); }),
              1e-4);

  problem.market.assets[0].dividends = {{plain.years, 8}};
  EXPECT_NEAR(value(problem), plain.call(), 1e-4);
  problem.contract.exercise = european;
  EXPECT_NEAR(value(problem), plain.with(&Plain::strike, plain.strike + 8).call(), 1e-4);
}

TEST_P(Options, APayoffMayBeAnyFormula) {
  Problem problem = problem_of(usual, call);
  problem.contract.strike.reset();
  const auto digital = [](double strike) { return usual.with(&Plain::strike, strike).digital(); };
  EXPECT_NEAR(value(with_formula(problem, "10 * (131 < x < 132)")), 10 * (digital(131) - digital(132)), 1e-4);
  EXPECT_NEAR(value(with_formula(problem, "x^3 / 1e4")),
              usual.expected(usual.years, [](double spot) { return spot * spot * spot / 1e4; }), 1e-4);
}

TEST_P(Options, APayoffThatOverflowsOrIsUndefinedHasNoPrice) {
  const Problem plain = problem_of(usual, call);
  const Problem deterministic = problem_of(usual.with(&Plain::sigma, 0).with(&Plain::spot, 700), call);
  const std::vector problems{with_formula(plain, "exp(x)"), with_formula(plain, "log(x - 90)"),
                             on_grid(with_formula(plain, "1e306 * x"), {0, 400}, 20, 10),
                             with_formula(deterministic, "exp(x)")};
  for (const Quote& quote : price(context(), problems)) {
    EXPECT_THAT(quote.failure.value_or(""), testing::HasSubstr("not finite"));
    EXPECT_TRUE(std::isnan(quote.greeks[Greeks::price]));
  }
}

// The spots are chosen so that the forward is at or near the strike. Early exercise gains nothing here.
TEST_P(Options, TinyVolatilitiesAndMaturitiesFollowBlackAndScholes) {
  for (const Plain& tiny : {Plain{0, 100, 1, 0, 0, 1e-6}, Plain{0, 100, 1, 0.05, 0.02, 1e-4},
                            Plain{0, 100, 2, 0.05, 0, 1e-7}, Plain{0, 100, 1e-9, 0.05, 0.02, 0.2}}) {
    for (const double deviations : {0.0, 0.7, -2.0}) {
      const Plain plain = tiny.with(
          &Plain::spot, 100 * std::exp((tiny.q - tiny.r) * tiny.years + deviations * tiny.deviation()));
      SCOPED_TRACE(testing::Message() << plain.sigma << ' ' << deviations);
      for (const Exercise exercise : {european, american})
        expect_greeks(problem_of(plain, call, exercise), greeks_of(plain, &Plain::call, 0.02));
      EXPECT_NEAR(value(problem_of(plain, digital_call), 1e-3), plain.digital(), 1e-3);
    }
  }
}

TEST_P(Options, TinySpreadsHoldForFormulasDividendsJumpsAndTwoAssets) {
  const Plain plain{100 * std::exp(-0.05), 100, 1, 0.05, 0, 1e-6};
  Problem problem = with_formula(problem_of(plain, call), "x > 100");
  problem.contract.strike.reset();
  EXPECT_NEAR(value(problem, 1e-3), plain.digital(), 1e-3);

  problem = problem_of(plain.with(&Plain::spot, plain.spot + 2 * std::exp(-0.025)), digital_call);
  problem.market.assets[0].dividends = {{0.5, 2}};
  EXPECT_NEAR(value(problem, 1e-3), plain.digital(), 1e-3);

  const Plain instant{100, 100, 1e-9, 0.05, 0, 0.2};
  problem = problem_of(instant, call);
  problem.market.jumps = {0.5, {-0.1}, {0.2}};
  EXPECT_NEAR(value(problem, 1e-6), instant.call_with_jumps(0.5, -0.1, 0.2), 1e-6);

  const Plain across{100, 100, 1, 0, 0, 1e-6};
  EXPECT_NEAR(value(problem_of({0.05, {{100, 1e-6}, {100, 1e-6}}, {0.5}}, exchange, 1, 1), 1e-6),
              across.call(), 1e-6);
}

// A Bermudan with no dates is worth as much as a European, but is not solved on the forward price.
TEST_P(Options, DriftThatDominatesIsUpwinded) {
  const Plain plain{100, 110.4, 1, 0.1, 0, 0.002};
  EXPECT_NEAR(value(with_formula(problem_of(plain, call, bermudan), "max(x - 110.4, 0)")), plain.call(),
              1e-4);

  // An asset with no volatility acts as a strike, whichever axis it is on.
  const Asset risky{usual.spot, usual.sigma, usual.q};
  const Asset deterministic{usual.strike * std::exp(-usual.r * usual.years)};
  EXPECT_NEAR(value(problem_of({usual.r, {risky, deterministic}}, exchange, 1, usual.years, bermudan), 1e-3),
              usual.call(), 1e-3);
  const Problem third =
      problem_of({usual.r, {risky, risky, deterministic}}, call_max, 100, usual.years, bermudan);
  EXPECT_NEAR(value(with_formula(third, "max(x - z, 0)"), 1e-2), usual.call(), 1e-2);
}

TEST_P(Options, NoTimeOrNoVolatilityHasADefinedPrice) {
  const Greeks expired = greeks(problem_of(usual.with(&Plain::years, 0), put));
  EXPECT_EQ(expired[Greeks::price], 5);
  EXPECT_NEAR(expired[Greeks::delta], -1, 1e-9);

  EXPECT_EQ(greeks(problem_of(Plain{100, 100, 0, 0, 0, 0.2}, digital_call))[Greeks::delta], 0);

  const Plain still = usual.with(&Plain::sigma, 0).with(&Plain::strike, 90);
  EXPECT_NEAR(value(problem_of(still, call)), still.forward(), 1e-12);
  // S exp(-q t) - K exp(-r t) is greatest where q S exp(-q t) = r K exp(-r t).
  const Plain patient{100, 80, 30, 0.1, 0.05, 0};
  EXPECT_NEAR(value(problem_of(patient, call, american)),
              patient.with(&Plain::years, std::log(1.6) / 0.05).forward(), 1e-6);
  Problem knocked = problem_of(still, call);
  knocked.contract.barrier = Barrier::single(BarrierKind::up_and_out, 103, 2);
  EXPECT_NEAR(value(knocked), 2 * std::exp(-still.r * std::log(1.03) / 0.03), 1e-8);
}

}  // namespace
}  // namespace heptad::option
