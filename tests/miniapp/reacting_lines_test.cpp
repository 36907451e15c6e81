// Split steps of species that react, against exact answers.
#include <fmt/format.h>

#include "tests/miniapp/case_test.hpp"

namespace heptad {
namespace {

// A mode of the first species decays by diffusion, while each species turns into the next.
class ReactingLines : public CaseTest {
 protected:
  double error_of_chain(int species, int dimensions, const std::string& time) {
    std::string text = "model: diffusion\nspecies:\n";
    std::string mode = "1";
    std::string axes;
    for (const char axis : std::string("xyz").substr(0, dimensions)) {
      mode += fmt::format("*cos(2*pi*{})", axis);
      axes += fmt::format("{}: {{from: 0, to: 1, cells: 10, periodic: {}}}, ", axis, axis != 'y');
    }
    for (int n = 0; n < species; ++n)
      text += fmt::format("  s{0}: {{diffusivity: 0.01, initial: {1}, reaction: {2} - 2*s{0}}}\n", n,
                          n == 0 ? "2 + " + mode : "0", n == 0 ? "0" : fmt::format("2*s{}", n - 1));
    const double in_tank = std::pow(2, species - 1) / std::tgamma(species) * std::exp(-2);
    const double kept = std::exp(-0.01 * dimensions * std::pow(20 * std::sin(std::acos(-1) / 10), 2));
    EXPECT_THAT(run(text, {"grid={" + axes + "}", "time=" + time,
                           fmt::format("results.mode={{integral: s{}*{}}}", species - 1, mode)}),
                passes_silently());
    return std::fabs(result("mode") * std::pow(2, dimensions) / (in_tank * kept) - 1);
  }
};
INSTANTIATE_TEST_SUITE_P(On, ReactingLines, each_backend(), backend_label);

TEST_P(ReactingLines, AdiIsOfSecondOrderForBlocksOfEverySize) {
  for (int species = 1; species <= 8; ++species) {
    const double coarse = error_of_chain(species, 2, "{end: 1, step: 0.01, scheme: adi, damped_steps: 0}");
    EXPECT_LT(coarse, 5e-3) << species;
    EXPECT_NEAR(coarse / error_of_chain(species, 2, "{end: 1, step: 0.005, scheme: adi, damped_steps: 0}"), 4,
                0.3)
        << species;
  }
}

TEST_P(ReactingLines, LodIsOfFirstOrderInThreeDimensions) {
  const double coarse = error_of_chain(3, 3, "{end: 1, step: 0.02, scheme: lod}");
  EXPECT_LT(coarse, 0.02);
  EXPECT_NEAR(coarse / error_of_chain(3, 3, "{end: 1, step: 0.01, scheme: lod}"), 2, 0.1);
}

TEST_P(ReactingLines, ChosenStepsMeetTheirTolerance) {
  EXPECT_LT(error_of_chain(2, 2, "{end: 1, scheme: adi, tolerance: 1e-4}"), 1e-3);
  EXPECT_THAT(run_file("cases/diffusion/reacting_rod.yaml",
                       {"species={a: {diffusivity: 1, initial: 0.001, reaction: a*(1 - a)}}",
                        "time={end: 8, scheme: adi}",
                        "results={level: {mean: a, expect: 1/(1 + 999*exp(-8)), within: 1e-3}}"}),
              passes_silently());
}

// With k = 4 D, the steady profile is cosh(2 (1 - x)) / cosh(2).
TEST_P(ReactingLines, WallsFeedAReaction) {
  EXPECT_THAT(run_file("cases/diffusion/reacting_rod.yaml",
                       {"species={a: {diffusivity: 1, initial: 0, reaction: -4*a}, b: {diffusivity: 1, "
                        "initial: 0, reaction: 4*a}}",
                        "boundaries={feed: {side: x_min, species: a, concentration: 1}, drain: {side: x_max, "
                        "species: b, concentration: 0}}",
                        "time={end: 8, step: 0.004, scheme: adi}",
                        "results={fed: {flow: feed, expect: 2*tanh(2), within: 1e-3}, drained: {flow: drain, "
                        "expect: -2*tanh(2), within: 1e-3}}"}),
              passes_silently());
}

TEST_P(ReactingLines, AFixedStepThatOutrunsAReactionIsNoAnswer) {
  const auto with = [&](const std::string& species, const std::string& time) {
    return run_file("cases/diffusion/reacting_rod.yaml",
                    {"species={a: {diffusivity: 0.01, " + species + "}}", "time=" + time, "results={}"});
  };
  const std::string fisher = "initial: exp(-100*x^2), reaction: 5*a*(1 - a)";
  for (const char* time : {"{end: 3, step: 0.5, scheme: lod}", "{end: 0.9, step: 0.3, scheme: lod}",
                           "{end: 3, step: 0.5, scheme: adi}"})
    EXPECT_THAT(with(fisher, time), exits(3, "too long for the reaction")) << time;
  EXPECT_THAT(with("initial: 1, reaction: -10*a/(0.01 + a)", "{end: 0.3, step: 0.06, scheme: lod}"),
              exits(3, "too long for the reaction"));
  EXPECT_THAT(with(fisher, "{end: 3, step: 0.02, scheme: adi}"), passes_silently());
}

TEST_P(ReactingLines, AdiIsRefusedInThreeDimensions) {
  EXPECT_THAT(
      run_file("cases/diffusion/reacting_rod.yaml",
               {"grid.y={from: 0, to: 1, cells: 4}", "grid.z={from: 0, to: 1, cells: 4}", "results={}"}),
      exits(2, "unstable for species that react in three dimensions"));
}

}  // namespace
}  // namespace heptad
