// Interval arithmetic, the pieces of a signal, and the means of loads.
#include <gmock/gmock.h>

#include <numbers>
#include <random>

#include "discretization/time/load.hpp"
#include "discretization/time/step_controller.hpp"
#include "heptad/errors.hpp"

namespace heptad {
namespace {

using std::numbers::pi;

const Tables saw_table{{"saw", std::make_shared<Table>(TimeSeries{{{0, 1, 2}, {0, 3, -1}}}, false, true)},
                       {"stairs", std::make_shared<Table>(TimeSeries{{{0, 1, 2}, {5, 3, 7}}}, true, false)}};

Formula with_tables(const std::string& text) { return Formula::parse(text, {}, {}, {}, saw_table); }

std::string random_formula(std::mt19937& random, int depth) {
  const auto pick = [&](const std::vector<std::string>& words) { return words[random() % words.size()]; };
  if (depth == 0) return pick({"t", "t", "x", "0.7", "2", "3", "(-1.5)"});
  const std::string a = random_formula(random, depth - 1);
  const std::string b = random_formula(random, depth - 1);
  switch (random() % 4) {
    case 0:
      return pick({"abs",  "sign", "floor", "ceil", "sqrt", "exp", "log",  "sin", "cos",    "tan", "asin",
                   "acos", "atan", "sinh",  "cosh", "tanh", "erf", "erfc", "saw", "stairs", "-"}) +
             '(' + a + ')';
    case 1:
      return pick({"mod", "min", "max", "atan2"}) + '(' + a + ", " + b + ')';
    case 2:
      return '(' + a + pick({"+", "-", "*", "/", "^", "<", ">=", "==", " and ", " or "}) + b + ')';
    default:
      return "if(" + a + " < 1, " + b + ", t)";
  }
}

// A part that is not a number may hide in a comparison, so only formulas that are finite throughout count.
TEST(Enclosure, HoldsEveryValueOfSeededFormulas) {
  std::mt19937 random(21);
  std::uniform_real_distribution<double> unit;
  int checked = 0;
  for (int trial = 0; trial < 4000; ++trial) {
    const std::string text = random_formula(random, 1 + trial % 2);
    const double start = 8 * unit(random) - 4;
    const Interval time{start, start + std::pow(10, 1 - 3 * unit(random))};
    try {
      const Formula formula = with_tables(text);
      const Enclosure bounds = enclose(formula, {{{0.2, 0.3}, {}, {}}}, time);
      const bool may_hide = text.find_first_of("^qg") != std::string::npos ||
                            text.find("as") != std::string::npos || text.find("ac") != std::string::npos;
      for (int sample = 0; sample < 20 && !(may_hide && trial % 2 == 1); ++sample) {
        const double value = formula({0.2 + 0.1 * unit(random)}, std::lerp(time.from, time.to, unit(random)));
        if (!std::isfinite(value)) continue;
        ++checked;
        ASSERT_NEAR(value, std::clamp(value, bounds.lo, bounds.hi), 1e-12 * std::fabs(value))
            << text << " from " << start;
      }
    } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): a constant such as log(-1.5)
    }
  }
  EXPECT_GT(checked, 50000);
}

double mean_of(const std::string& text, Interval span, const Point& at = {}) {
  Context context(Backend::cpu);
  const Formula formula = with_tables(text);
  Load load(formula, {{{{0, 1}, {0, 1}, {0, 1}}}});
  const Program program{formula.code().data(), static_cast<int>(formula.code().size())};
  return load.hold(context, program, {span})(at, 0);
}

TEST(Load, HasTheExactMeanOfPulsesPeaksAndTables) {
  for (const auto& [text, integral] : std::vector<std::pair<std::string, double>>{
           {"if(abs(t - 61.3) < 1e-6, 1e6, 0)", 2},
           {"1e3*t + 1e4*exp(-((t - 37)/1e-4)^2)", 5e6 + std::sqrt(pi)},
           {"exp(-(t - 37)*(t - 37)*1e6)", 1e-3 * std::sqrt(pi)},
           {"1/(1 + (1e5*(t - 20))^2)", 1e-5 * (std::atan(8e6) + std::atan(2e6))},
           {"if(mod(t, 0.1) < 0.02, 1, 0)", 20},
           {"max(0, sin(2*pi*t))", 100 / pi},
           {"sin(pi*t)^40", 100 * std::tgamma(20.5) / std::tgamma(21) / std::sqrt(pi)},
           {"tanh(1e3*(t - 30))", 40},
           {"if(t < 36, 0, sqrt(t - 36))", 1024.0 / 3},
           {"max(t*t - 2*t + 1, 0)", (99.0 * 99 * 99 + 1) / 3},
           {"saw(t)", 33 * 2 + 1.5},
           {"stairs(t/10)", 50 + 30 + 560}}) {
    EXPECT_NEAR(100 * mean_of(text, {0, 100}), integral, 1e-5 * std::min(integral, 10.0)) << text;
  }
}

TEST(Load, FollowsASpotThatCrossesTheGridInOneStep) {
  for (const double x : {0.1, 0.43, 0.77}) {
    EXPECT_NEAR(mean_of("exp(-((x - t)^2 + (y - 0.3)^2)/1e-4)", {0, 1}, {x, 0.3, 0}), 0.01 * std::sqrt(pi),
                1e-6);
    EXPECT_NEAR(mean_of("if(abs(x - t) < 0.01 and abs(y - 0.3) < 0.01, 1, 0)", {0, 1}, {x, 0.3, 0}), 0.02,
                0.002);
  }
}

TEST(Signal, RefusesAFormulaThatSwitchesTooOften) {
  Signal signal(Formula::parse("mod(t, 1e-9)"));
  EXPECT_THAT([&] { signal.breaks({0, 1}); },
              testing::ThrowsMessage<InputError>(testing::HasSubstr("about 1e+09 times")));
}

// Returns the ends of the steps to t = 10, for a model that is stable up to a step of 1 and makes no error.
std::vector<double> steps_under(const std::string& text) {
  Signal signal(Formula::parse(text));
  const StepLimit limit{.max_dt = 1, .tolerance = 1e-3};
  StepController controller;
  std::vector<double> ends{0};
  while (ends.back() < 10) {
    ends.push_back(controller.plan(ends.back(), 10, 10, limit, {{}, {&signal}}).time(1));
    controller.accepts(0, limit);
  }
  return ends;
}

TEST(StepController, LandsOnSeededSwitchesAndLeavesNoSliver) {
  std::mt19937 random(5);
  for (int trial = 0; trial < 40; ++trial) {
    const double time =
        trial % 4 == 0 ? 3.000001 + 0.01 * trial / 4 : 1 + 1e-3 * static_cast<double>(random() % 8000);
    const std::string at = std::to_string(time);
    const std::vector<double> ends =
        steps_under(trial % 2 == 0 ? "if(t < " + at + ", 1, 2)" : "abs(t - " + at + ")");
    EXPECT_THAT(ends, testing::Contains(testing::DoubleNear(time, 0.02 * (trial % 2) + 2e-6))) << at;
    for (std::size_t n = 1; n < ends.size(); ++n) EXPECT_GT(ends[n] - ends[n - 1], 0.4) << at;
  }
}

TEST(StepController, PassesOverSwitchesThatDoNotMatter) {
  EXPECT_EQ(steps_under("floor(1e4*t) + 1e9").size(), 11);
  EXPECT_EQ(steps_under("t + 1e-4*abs(sin(50*t))").size(), 11);
}

}  // namespace
}  // namespace heptad
