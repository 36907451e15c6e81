// Dates, curves, quotes, local volatility, and barriers with two levels or with dates.
#include <fmt/format.h>

#include <random>

#include "discretization/models/option/calendar.hpp"
#include "discretization/models/option/rates.hpp"
#include "tests/discretization/models/option/problems.hpp"

namespace heptad::option {
namespace {

using namespace std::chrono_literals;

TEST(Calendar, CountsDaysByEachConvention) {
  using std::chrono::sys_days;
  const auto years = [](DayCount count, sys_days from, sys_days to) {
    return Calendar{from, count}.years_to(to);
  };
  EXPECT_EQ(years(DayCount::actual_365_fixed, 2028y / 1 / 1, 2029y / 1 / 1), 366.0 / 365);
  EXPECT_EQ(years(DayCount::actual_360, 2027y / 3 / 1, 2027y / 2 / 1), -28.0 / 360);
  EXPECT_EQ(years(DayCount::thirty_360, 2027y / 1 / 31, 2027y / 3 / 31), 60.0 / 360);
  EXPECT_EQ(years(DayCount::thirty_360, 2027y / 2 / 28, 2027y / 3 / 31), 33.0 / 360);
}

TEST(Calendar, ForwardRatesGiveBackTheirZeroRates) {
  const Samples zero{{0.5, 1, 3}, {0.05, 0.04, 0.045}};
  const auto zero_rate = [&](CurveInterpolation interpolation, double t) {
    return mean_rates({forward_rate(zero, interpolation), {{100}}}, {0, t}).interest;
  };
  for (const auto interpolation :
       {CurveInterpolation::linear_zero, CurveInterpolation::log_linear_discount}) {
    for (const auto& [t, rate] : {std::pair(0.1, 0.05), {0.5, 0.05}, {1, 0.04}, {3, 0.045}, {7, 0.045}})
      EXPECT_NEAR(zero_rate(interpolation, t), rate, 1e-14);
  }
  EXPECT_NEAR(zero_rate(CurveInterpolation::linear_zero, 2), 0.0425, 1e-14);
  EXPECT_NEAR(2 * zero_rate(CurveInterpolation::log_linear_discount, 2), (0.04 + 3 * 0.045) / 2, 1e-14);
}

TEST(PayoffKinks, AreFoundOnTheSideThatPaysMore) {
  const Formula payoff = Formula::parse("min(max(x - 90, 0), 20) + (x < 70) + x * x / 1000");
  std::vector<double> kinks = kinks_of(payoff, {10, 1000}, 100);
  std::ranges::sort(kinks);
  EXPECT_THAT(kinks, testing::Pointwise(testing::DoubleNear(1e-9), {70, 90, 110}));
  EXPECT_LT(kinks[0], 70);
  EXPECT_EQ(kinks_of(Formula::parse("floor(x)"), {10, 1000}, 100.5).size(), 12);
}

class DeskOptions : public OptionTest {};
INSTANTIATE_TEST_SUITE_P(On, DeskOptions, each_backend(), backend_label);

// The chance of staying between two levels, as a sine series in the log price.
double survival(const Plain& plain, double lower, double upper) {
  const double width = std::log(upper / lower);
  const double x = std::log(plain.spot / lower);
  const double variance = plain.sigma * plain.sigma;
  const double tilt = (plain.r - plain.q) / variance - 0.5;
  double sum = 0;
  for (int n = 1; n < 200; ++n) {
    const double k = n * std::numbers::pi / width;
    const double weight =
        2 / width * k * (1 - std::pow(-1, n) * std::exp(tilt * width)) / (tilt * tilt + k * k);
    sum +=
        weight * std::sin(k * x) * std::exp(-tilt * x - variance * (tilt * tilt + k * k) * plain.years / 2);
  }
  return sum;
}

TEST_P(DeskOptions, DoubleBarriersAndTouchesFollowTheSineSeries) {
  std::mt19937 random(28);
  const auto between = [&](double from, double to) {
    return std::uniform_real_distribution(from, to)(random);
  };
  for (int n = 0; n < 6; ++n) {
    const Plain plain{100, 100, between(0.1, 1), 0, between(-0.05, 0.05), between(0.1, 0.3)};
    const double lower = between(70, 97);
    const double upper = between(103, 140);
    const double stays = survival(plain, lower, upper);
    Problem problem = with_formula(problem_of(plain, PayoffKind::call), "10");
    problem.contract.barrier = {false, lower, upper, 3};
    EXPECT_NEAR(value(problem), 10 * stays + 3 * (1 - stays), 1e-4);
    problem.contract.barrier->knocks_in = true;
    EXPECT_NEAR(value(problem), 10 * (1 - stays) + 3 * stays, 1e-4);
    const std::string touch = fmt::format("x <= {} or x >= {}", lower, upper);
    EXPECT_NEAR(
        value(with_formula(problem_of(plain, PayoffKind::call, Exercise::american), touch.c_str()), 1e-3),
        1 - stays, 1e-3);
  }
}

TEST_P(DeskOptions, ABarrierCountsOnlyOnItsDates) {
  const Plain plain{100, 100, 1, 0.05, 0.01, 0.25};
  Problem problem = problem_of(plain, PayoffKind::call);
  problem.contract.barrier = {.upper = 120, .rebate = 2, .dates = {1}};
  const Plain above = plain.with(&Plain::strike, 120);
  EXPECT_NEAR(value(problem), plain.call() - above.call() - 18 * above.digital(), 1e-4);

  // The spot lies beyond the level, and must have fallen below it at 0.4 years.
  problem.contract.barrier = {.upper = 97, .dates = {0.4}};
  const Plain first = plain.with(&Plain::years, 0.4).with(&Plain::strike, 97);
  const double bound = first.deviation() - first.d1();
  const auto weighted = [&](double z) {
    return std::exp(-z * z / 2) * plain.with(&Plain::years, 0.6)
                                      .with(&Plain::spot, 97 * std::exp(first.deviation() * (z - bound)))
                                      .call();
  };
  EXPECT_NEAR(value(problem),
              std::exp(-0.02) * integral(weighted, -9, bound, 2000) / std::sqrt(2 * std::numbers::pi), 1e-4);
}

// Below its peak, a butterfly is an up-and-out call whose rebate is that peak.
TEST_P(DeskOptions, AnAmericanButterflyIsExercisedAtItsPeak) {
  for (const double spot : {93.0, 97.0, 99.9}) {
    Problem call = problem_of({spot, 90, 1, 0.05, 0.02, 0.25}, PayoffKind::call);
    call.contract.barrier = Barrier::single(BarrierKind::up_and_out, 100, 10);
    const Greeks exact = with_greeks(call, 1e-5);
    // The second peak is higher, but out of reach.
    for (const char* payoff :
         {"max(10 - abs(x - 100), 0)", "max(10 - abs(x - 100), 0) + max(11 - abs(x - 400), 0)"}) {
      const Greeks found = with_greeks(with_formula(
          problem_of({spot, 90, 1, 0.05, 0.02, 0.25}, PayoffKind::call, Exercise::american), payoff));
      EXPECT_NEAR(found[Greeks::price], exact[Greeks::price], 1e-3) << spot << payoff;
      for (const int place : {Greeks::delta, Greeks::theta, Greeks::vega, Greeks::rho})
        EXPECT_NEAR(found[place], exact[place], 0.02 * std::abs(exact[place]) + 0.02)
            << spot << payoff << place;
    }
  }
}

// Without a rate, x + 50 is lognormal, and likewise with a volatility that varies in time.
TEST_P(DeskOptions, ALocalVolatilityGivesTheDisplacedDiffusion) {
  const Plain displaced{150, 160, 1, 0, 0, std::sqrt(0.3 * 0.04 + 0.7 * 0.01)};
  Problem problem = problem_of({100, 110, 1, 0, 0, 0}, PayoffKind::call);
  problem.market.assets[0].volatility = Formula::parse("if(t < 0.3, 0.2, 0.1) * (x + 50) / x");
  const Greeks found = greeks(problem);
  EXPECT_NEAR(found[Greeks::price], displaced.call(), 1e-4);
  EXPECT_NEAR(found[Greeks::delta], displaced.slope(&Plain::spot), 1e-4);
}

// Given the number of jumps, Bates's price is Heston's at a moved spot, if all jumps have one size.
TEST_P(DeskOptions, BatesIsHestonAfterEachNumberOfJumps) {
  const Plain plain{100, 95, 0.5, 0.03, 0.01, 0};
  const Heston heston{0.05, 1.5, 0.04, 0.4, -0.6};
  Problem problem = problem_of(plain, PayoffKind::call);
  problem.market.heston = heston;
  problem.market.jumps = {0.8, {-0.15}, {0}};
  double exact = 0;
  double chance = std::exp(-0.4);
  for (int n = 0; n < 8; chance *= 0.4 / ++n)
    exact +=
        chance *
        plain.with(&Plain::spot, 100 * std::exp(-0.15 * n - 0.4 * std::expm1(-0.15))).heston_call(heston);
  EXPECT_NEAR(value(problem, 1e-3), exact, 1e-3);
}

TEST_P(DeskOptions, ABatchOfHestonCallsFollowsTheFourierPrices) {
  const Heston heston{0.05, 1.5, 0.04, 0.4, -0.6};
  std::vector<Plain> plains;
  std::vector<Problem> problems;
  for (int strike = 70; strike < 130; ++strike) {
    problems.push_back(problem_of(plains.emplace_back(100, strike, 0.5, 0.03, 0.01, 0), PayoffKind::call));
    problems.back().market.heston = heston;
  }
  const std::vector<Quote> quotes = price(context(), problems);
  for (std::size_t n = 0; n < quotes.size(); n += 7)
    EXPECT_NEAR(quotes[n].greeks[Greeks::price], plains[n].heston_call(heston), 1e-3);
}

TEST_P(DeskOptions, QuotesGiveBackTheirVolatilities) {
  std::mt19937 random(5);
  const auto between = [&](double from, double to) {
    return std::uniform_real_distribution(from, to)(random);
  };
  std::vector<Plain> plains;
  std::vector<Problem> problems;
  for (int n = 0; n < 24; ++n) {
    const Plain& plain = plains.emplace_back(100, between(85, 115), between(0.2, 2), between(0, 0.06),
                                             between(0, 0.03), between(0.2, 0.9));
    problems.push_back(problem_of(plain, n % 2 == 0 ? PayoffKind::call : PayoffKind::put,
                                  n < 8 ? Exercise::european : Exercise::american));
    if (n >= 16) problems.back().market.assets[0].dividends = {{0.15, between(0, 3)}};
    problems.back().tolerance = 2e-4;
  }
  const std::vector<Quote> prices = price(context(), problems);
  for (std::size_t n = 0; n < problems.size(); ++n) {
    const double closed_form = n % 2 == 0 ? plains[n].call() : plains[n].put();
    problems[n].quote = n < 8 ? closed_form : prices[n].greeks[Greeks::price];
    problems[n].market.assets[0].volatility = 0;
    problems[n].tolerance = default_tolerance;
  }
  const std::vector<Quote> found = price(context(), problems);
  for (std::size_t n = 0; n < problems.size(); ++n)
    EXPECT_NEAR(found[n].greeks[Greeks::implied_volatility], plains[n].sigma, 1e-4) << n;
}

TEST_P(DeskOptions, AQuoteBeyondItsBoundsGetsAStatus) {
  const auto status = [&](double quote, Exercise exercise) {
    Problem problem = problem_of({100, 120, 1, 0.05, 0, 0}, PayoffKind::put, exercise);
    problem.quote = quote;
    const Quote found = price(context(), {&problem, 1})[0];
    EXPECT_EQ(std::isnan(found.greeks[Greeks::implied_volatility]), found.status != QuoteStatus::ok);
    return found.status;
  };
  EXPECT_EQ(status(19, Exercise::european), QuoteStatus::ok);
  EXPECT_EQ(status(14, Exercise::european), QuoteStatus::below_lower_bound);
  EXPECT_EQ(status(20, Exercise::american), QuoteStatus::below_lower_bound);
  EXPECT_EQ(status(20.01, Exercise::american), QuoteStatus::ok);
  EXPECT_EQ(status(114.1, Exercise::european), QuoteStatus::above_upper_bound);
  EXPECT_EQ(status(121, Exercise::american), QuoteStatus::above_upper_bound);
}

}  // namespace
}  // namespace heptad::option
