#include "discretization/formula/formula.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <numbers>
#include <random>
#include <string>

#include "discretization/formula/derivative.hpp"
#include "discretization/formula/field_terms.hpp"
#include "discretization/formula/separation.hpp"
#include "tests/solvers/io/mutation.hpp"

namespace heptad {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

double at(const std::string& text, double x = 0) { return Formula::parse(text)({x, 0, 0}); }

std::string refusal(const std::string& text, const Parameters& parameters = {}) {
  try {
    Formula::parse(text, parameters, {"plate.yaml:3", "initial"});
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

const std::vector<std::string> formulas_of_a_field{"3*u^2 - x/u",
                                                   "exp(-2/u)*sin(x*u)",
                                                   "sqrt(u)*log(u) + log10(u)",
                                                   "x^u + u^u",
                                                   "tanh(u)*cos(t*u)",
                                                   "max(u, 1)*abs(u - x)",
                                                   "if(u > 1, u^3, -u) + x*t",
                                                   "(1 + x)*(2 - u)*exp(-t)/(1 + u) + y",
                                                   "tan(u/3) - min(u, x)"};

TEST(Formula, ItsDerivativeIsThatOfCentralDifferences) {
  std::mt19937 random(7);
  std::uniform_real_distribution any(0.2, 2.0);
  for (const std::string& text : formulas_of_a_field) {
    const Formula formula = Formula::parse(text, {}, {}, {"u"});
    for (int n = 0; n < 20; ++n) {
      const Point point{any(random), any(random), 0};
      const double u = any(random);
      const auto value = [&](double field) { return formula(point, 0.7, &field); };
      const Dual found =
          differentiate({formula.code().data(), static_cast<int>(formula.code().size())}, point, 0.7, &u);
      EXPECT_NEAR(found.value, value(u), 1e-12) << text;
      EXPECT_NEAR(found.slope, (value(u + 1e-6) - value(u - 1e-6)) / 2e-6, 1e-6) << text;
    }
  }
}

TEST(Formula, ACubicHasTheMeanOfSimpsonsRuleAndNothingElseIsOne) {
  for (const char* text : {"3", "u", "-(u - 2)^3/4 + u*u", "(1 + u)^2*(2 - u) - 5"}) {
    const Formula formula = Formula::parse(text, {}, {}, {"u"});
    const auto value = [&](double u) { return formula({}, 0, &u); };
    EXPECT_NEAR(as_cubic(formula).value_or(Cubic{}).mean(1, 4), (value(1) + 4 * value(2.5) + value(4)) / 6,
                1e-12)
        << text;
  }
  for (const char* text :
       {"u^4", "u^2*u^2", "1/u", "u^0.5", "u^u", "x*u", "u + t", "max(u, 2)", "u > 2", "exp(u)"})
    EXPECT_FALSE(as_cubic(Formula::parse(text, {}, {}, {"u"}))) << text;
}

TEST(Formula, ItsFieldTermsSumToIt) {
  const Point point{0.6, 1.3, 0};
  const double u = 1.4;
  for (const std::string& text : formulas_of_a_field) {
    const Formula formula = Formula::parse(text, {}, {}, {"u"});
    const auto [free, terms] = split_by_fields(formula);
    double sum = free(point, 0.7);
    for (const auto& [weight, factor] : terms) sum += weight(point, 0.7) * factor(point, 0.7, &u);
    EXPECT_NEAR(sum, formula(point, 0.7, &u), 1e-12) << text;
  }
}

TEST(Formula, TakesNoDateForArithmetic) {
  for (const char* date : {"18/06/2027", "6/18/27", "2027-02-12", "1-2-3", "06/2027", "2027-11",
                           "18 / 06 / 27", " 18 / 6 / 2027", "(2027-06-18 - 2027-01-04)/365"})
    EXPECT_THAT(refusal(date), HasSubstr("is a date")) << date;
  EXPECT_EQ(at("1/12"), 1.0 / 12);
  EXPECT_EQ(at("(1/24)/365"), 1.0 / 24 / 365);
  EXPECT_EQ(at("x*8/2/4", 3), 3);
  EXPECT_EQ(at("2000/4/25*x", 3), 60);
  EXPECT_EQ(at("1/2000"), 0.0005);
  EXPECT_EQ(at("10 - 3 - 2"), 5);
  EXPECT_EQ(at("1e-3-1-2"), 1e-3 - 1 - 2);
  EXPECT_EQ(at("1.5/3/2"), 0.25);
}

std::string repeated(const std::string& text, int times) {
  std::string whole;
  for (int n = 0; n < times; ++n) whole += text;
  return whole;
}

TEST(Formula, FollowsTheUsualPrecedence) {
  EXPECT_EQ(at("1 + 2*x - 8/4/2", 3), 6);
  EXPECT_EQ(at("10 - x - 2", 3), 5);
  EXPECT_EQ(at("-x^2", 3), -9);
  EXPECT_EQ(at("2^x**2", 3), 512);
  EXPECT_EQ(at("2^-x*4", 1), 2);
  EXPECT_EQ(at("x + 1 > 2*x", 0.5), 1);
  EXPECT_EQ(at("x > 0 or x > 5 and x < 0", 1), 1);
  EXPECT_EQ(at("not x > 2 and x > 0", 1), 1);
  EXPECT_EQ(at("!(x > 0) || x == 1 && x != 2", 1), 1);
}

TEST(Formula, ChainsComparisonsAsOnPaper) {
  EXPECT_EQ(at("0 < x < 1", -1), 0);
  EXPECT_EQ(at("0 < x < 1", 0.5), 1);
  EXPECT_EQ(at("3 >= x > 2 > 1", 3), 1);
}

TEST(Formula, ReadsNumbersInDecimal) {
  EXPECT_EQ(at("030"), 30);
  EXPECT_EQ(at("+.5e1 + 2."), 7);
  EXPECT_EQ(at("1E-3"), 0.001);
}

TEST(Formula, KnowsItsFunctions) {
  const double x = 0.3;
  const std::map<std::string, double> values{{"abs(-x)", x},
                                             {"sign(-x)", -1},
                                             {"floor(x)", 0},
                                             {"ceil(x)", 1},
                                             {"sqrt(x)", std::sqrt(x)},
                                             {"exp(x)", std::exp(x)},
                                             {"log(x)", std::log(x)},
                                             {"ln(e)", 1},
                                             {"log10(x)", std::log10(x)},
                                             {"sin(x)", std::sin(x)},
                                             {"cos(x)", std::cos(x)},
                                             {"tan(x)", std::tan(x)},
                                             {"asin(x)", std::asin(x)},
                                             {"acos(x)", std::acos(x)},
                                             {"atan(x)", std::atan(x)},
                                             {"sinh(x)", std::sinh(x)},
                                             {"cosh(x)", std::cosh(x)},
                                             {"tanh(x)", std::tanh(x)},
                                             {"erf(x)", std::erf(x)},
                                             {"erfc(x)", std::erfc(x)},
                                             {"pow(x, 3)", x * x * x},
                                             {"mod(-x, 1)", 1 - x},
                                             {"min(1, 2, x)", x},
                                             {"max(x, 7, 2)", 7},
                                             {"atan2(x, 0)", std::numbers::pi / 2},
                                             {"if(x > 1, 4, 5)", 5},
                                             {"if(x < 1, 4, 5)", 4}};
  for (const auto& [text, value] : values) EXPECT_NEAR(at(text, x), value, 1e-15) << text;
}

TEST(Formula, TakesCoordinatesTimeAndParametersInAnyScript) {
  const Formula formula = Formula::parse("λ*x + 温度*y + e*z + t", {{"λ", 1000}, {"温度", 100}, {"e", 10}});
  EXPECT_EQ(formula({1, 2, 3}, 4), 1234);
  EXPECT_TRUE(is_parameter_name("λ_1"));
  for (const char* name : {"", "x", "pi", "and", "1a", "a-b", "a b"})
    EXPECT_FALSE(is_parameter_name(name)) << name;
}

TEST(Formula, FoldsConstantParts) {
  EXPECT_EQ(Formula::parse("sin(pi/2) * (1 + 2) * x").code().size(), 3U);
  EXPECT_TRUE(Formula::parse("if(a > 0, t/a + 1/a, 2)", {{"a", 0}}).is_constant());
}

TEST(Formula, SeparatesIntoProductsOfTheSameValue) {
  std::mt19937 random(26);
  const auto draw = [&] { return std::uniform_real_distribution(-1.0, 1.0)(random); };
  for (const char* text :
       {"3*exp(-((x - t)^2 + y^2 + (z - 1)^2)/0.7)", "sin(x)*cos(y*t)/(2 + z)/(3 + x*t)",
        "-(x - 2*y)*exp(t - z)", "exp(-x^2/if(x > t, 1, 4) - 3*y^2)*t - exp(y - z)",
        "if(abs(x) < 0.7 and y*z, x + y, 0)", "1/exp(x + y)", "if(x > t, sqrt(x - t)*y, z)"}) {
    const Formula formula = Formula::parse(text);
    const std::vector<Product> terms = separate(formula);
    for (int trial = 0; trial < 50; ++trial) {
      const auto [x, y, z, t] = std::array{draw(), draw(), draw(), draw()};
      double sum = 0;
      for (const auto& [f, g, h] : terms) sum += f({x, 9, 9}, t) * g({9, y, 9}, t) * h({9, 9, z}, t);
      EXPECT_NEAR(sum, formula({x, y, z}, t), 1e-13) << text;
    }
  }
  for (const char* text : {"exp(x*y)", "x^2 + y^2 < 1", "1/(x + y)", "(x - y)*(x - y)", "exp(sin(x + y))",
                           "if(x > y, y, 1)", "z + exp(-(x^2 + y^2)^2)", "x + y and z"})
    EXPECT_TRUE(separate(Formula::parse(text)).empty()) << text;
}

TEST(Formula, NamesTheCauseOfARefusal) {
  EXPECT_THAT(refusal("2*widht", {{"width", 1}}),
              AllOf(StartsWith("plate.yaml:3: initial: "), HasSubstr("did you mean 'width'")));
  const std::map<std::string, std::string> causes{{"sqr(x)", "did you mean 'sqrt'"},
                                                  {"0,5", "decimal comma"},
                                                  {"sin(0,5)", "decimal comma"},
                                                  {"20 mm", "unit"},
                                                  {"20°C", "unit"},
                                                  {"2x", "write 2*x"},
                                                  {"2(x + 1)", "to multiply"},
                                                  {"x(1 - x)", "to multiply"},
                                                  {"1 000", "thousands"},
                                                  {"(x", "')'"},
                                                  {"", "ends"},
                                                  {"x = 1", "'=='"},
                                                  {"\u22125", "write '-'"},
                                                  {"x\u00B2", "'^2'"},
                                                  {"\u201Cx\u201D", "straight quotes"},
                                                  {"5\u200B", "zero-width space"},
                                                  {"min(x)", "2 or more"},
                                                  {"sin", "sin(...)"},
                                                  {"1/0", "not finite"},
                                                  {"x + sqrt(-1)", "not finite"},
                                                  {"log(0) < 1", "not finite"},
                                                  {".nan", "not finite"},
                                                  {"-.inf", "not finite"},
                                                  {"inf", "not finite"},
                                                  {"1e999", "finite"}};
  for (const auto& [text, cause] : causes) EXPECT_THAT(refusal(text), HasSubstr(cause)) << text;
}

TEST(Formula, RefusesWhatWouldExhaustAStack) {
  const auto depth = [](int n) { return repeated("x+(", n - 1) + "x" + repeated(")", n - 1); };
  EXPECT_EQ(at(depth(max_stack_depth), 1), max_stack_depth);
  EXPECT_THAT(refusal(depth(max_stack_depth + 1)), HasSubstr("nested too deeply"));
  EXPECT_THAT(refusal(repeated("(", 9000)), HasSubstr("nested too deeply"));
  EXPECT_THAT(refusal(repeated("-", 9000) + "1"), HasSubstr("nested too deeply"));
  EXPECT_THAT(refusal(repeated("x+", 9000) + "1"), HasSubstr("bytes long"));
  EXPECT_THAT(refusal(repeated("(0<", 60) + "x" + repeated("<1)", 60)), HasSubstr("chained"));
}

TEST(Formula, AnyTextIsRefusedOrLeavesOneValueOnTheStack) {
  const std::array pieces{"x", "t", "2", "1e", ".",     "(",    ")",   ",",
                          "-", "*", "^", "<",  " not ", "max(", "if(", "\xE2"};
  std::mt19937 random(1);
  int accepted = 0;
  for (int trial = 0; trial < 20000; ++trial) {
    std::string text;
    for (auto n = random() % 8; n > 0; --n) text += pieces[random() % pieces.size()];
    if (refusal(text) != "accepted") continue;
    ++accepted;
    const Formula formula = Formula::parse(text);
    int depth = 0;
    for (const Instruction& instruction : formula.code()) depth += 1 - operand_count(instruction.operation);
    ASSERT_EQ(depth, 1) << text;
  }
  EXPECT_GT(accepted, 100);
}

// Checks what a kernel relies on: the stack neither underflows nor overflows, and one value is left.
bool is_sound(const std::vector<Instruction>& code) {
  int depth = 0;
  for (const Instruction& instruction : code) {
    depth += 1 - operand_count(instruction.operation);
    if (depth < 1 || depth > max_stack_depth || !std::isfinite(instruction.value)) return false;
  }
  return depth == 1;
}

TEST(Fuzz, ADamagedFormulaIsRefusedOrSound) {
  constexpr std::array pieces{"x",    "t",   "2",    "0",    "1e", "1e308", ".",     "(",
                              ")",    ",",   "-",    "*",    "/",  "^",     "<",     " not ",
                              "max(", "if(", "mod(", "\xE2", "L",  "!",     " and ", " "};
  const int rounds = samples::fuzz_rounds(1500);
  for (const char* sample :
       {"", "100*sin(pi*t/40) + L", "-2^-x**2/(1.5e-3 - y)", "0 < x <= L and not (y > 1 || z != 2)",
        "if(x < 1, max(1, y, atan2(z, 2)), mod(floor(t), 3))", "sqrt(abs(-2))*exp(log10(3)) - pow(2, 1/3)"}) {
    std::mt19937 random(1);
    int accepted = 0;
    for (int round = 0; round < rounds; ++round) {
      const std::string text = samples::mutated(sample, random, pieces);
      try {
        const Formula formula = Formula::parse(text, {{"L", 2}}, {"plate.yaml:3", "initial"});
        ASSERT_TRUE(is_sound(formula.code())) << text;
        ASSERT_TRUE(std::isfinite(formula({0.5, -2, 1e300}, 7)) || !formula.is_constant()) << text;
        ++accepted;
      } catch (const InputError& error) {
        ASSERT_THAT(error.what(), StartsWith("plate.yaml:3: initial: ")) << text;
      }
    }
    EXPECT_GT(accepted, rounds / 100) << sample;
  }
}

}  // namespace
}  // namespace heptad
