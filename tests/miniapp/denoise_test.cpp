// Denoising by mean curvature, against the objective as it is defined and against closed forms.
#include <fmt/format.h>

#include <cmath>

#include "discretization/models/denoise/problem.hpp"
#include "miniapp/driver/case.hpp"
#include "postprocess/files/files.hpp"
#include "tests/miniapp/case_test.hpp"

namespace heptad {
namespace {

class Denoise : public CaseTest {
 protected:
  static constexpr const char* disc = R"yaml(model: denoise
parameters: {h: 1, height: 1}
grid: {x: {from: 0, to: 32*h, cells: 32}, y: {from: 0, to: 32*h, cells: 32}}
image: height*(2*((x/h - 16)^2 + (y/h - 16)^2 < 81) + 0.2*sin(7*x*y/h^2))
weight: 0.5
results: {change: {integral: (image - noisy)^2}}
)yaml";

  // The objective as the manual defines it. Only y may be periodic.
  static double objective_of(const denoise::Problem& problem, const std::vector<double>& u) {
    const Axis& x = problem.grid.axes[0];
    const Axis& y = problem.grid.axes[1];
    const auto at = [&](int i, int j) {
      const int row = y.periodic ? (j + y.cells()) % y.cells() : std::clamp(j, 0, y.cells() - 1);
      return u[row * x.cells() + std::clamp(i, 0, x.cells() - 1)];
    };
    const auto normal = [&](int i, int j) {
      const Point p{(at(i + 1, j) - at(i, j)) / x.width(0), (at(i, j + 1) - at(i, j)) / y.width(0), 1};
      return 1 / length_of(p) * p;
    };
    double sum = 0;
    visit_cells(problem.grid.box(), [&](Index c) {
      const double curvature = (normal(c.i, c.j)[0] - normal(c.i - 1, c.j)[0]) / x.width(0) +
                               (normal(c.i, c.j)[1] - normal(c.i, c.j - 1)[1]) / y.width(0);
      sum += problem.weight * std::fabs(curvature) +
             std::pow(at(c.i, c.j) - problem.image({x.centre(c.i), y.centre(c.j), 0.5}), 2) / 2;
    });
    return sum * x.width(0) * y.width(0);
  }

  // The objective of the image that the model leaves.
  double recomputed(const Arguments& settings) {
    const Case the_case = parse_case(disc, "", settings);
    const std::unique_ptr<Model> model = the_case.problem->build(context(), true);
    model->solve();
    return objective_of(*data_of<denoise::Problem>(*the_case.problem), model->fields().at(0).values);
  }
};
INSTANTIATE_TEST_SUITE_P(On, Denoise, each_backend(), backend_label);

TEST_P(Denoise, TheDiscHasItsKnownObjectiveInAnyUnitOfLength) {
  for (const double h : {1.0, 1.0 / 32, 1e-6}) {
    ASSERT_THAT(run(disc, {fmt::format("parameters={{h: {0}, height: {0}}}", h), "weight=0.5*h^3"}),
                passes_silently());
    EXPECT_NEAR(result("initial_objective") / std::pow(h, 4), 265.89, 0.005) << h;
    EXPECT_NEAR(result("objective") / std::pow(h, 4), 63.11, 0.005) << h;
  }
}

TEST_P(Denoise, TheObjectiveIsThatOfTheImage) {
  for (const char* y : {"grid.y.cells=32", "grid.y={from: 10, to: 27, cells: 13, periodic: true}"}) {
    ASSERT_THAT(run(disc, {y}), passes_silently());
    EXPECT_NEAR(result("objective"), recomputed({y}), 1e-10) << y;
    EXPECT_LT(result("objective"), 0.4 * result("initial_objective")) << y;
  }
}

// A row of two cells with the slope p has the objective  2 weight N(p) + (p - p0)^2 / 4.  It is least where
// p0 = p + 4 weight / (1 + p^2)^1.5, which p = 0.75 and p0 = 1.262 satisfy.
TEST_P(Denoise, AStepShrinksByItsClosedForm) {
  ASSERT_THAT(run(disc, {"grid={x: {from: 0, to: 2, cells: 2}, y: {from: 0, to: 3, cells: 3}}",
                         "image=7 + 1.262*(x - 1)", "weight=0.25", "results={top: {maximum: image}}"}),
              passes_silently());
  EXPECT_NEAR(result("top"), 7.375, 1e-9);
  EXPECT_NEAR(result("objective"), 3 * (0.5 * 0.6 + 0.512 * 0.512 / 4), 1e-9);
}

TEST_P(Denoise, AConstantImageOrNoWeightChangesNothing) {
  for (const char* setting : {"image=0.1", "weight=0"}) {
    ASSERT_THAT(run(disc, {setting}), passes_silently());
    EXPECT_EQ(result("objective"), 0) << setting;
    EXPECT_EQ(result("change"), 0) << setting;
  }
}

// With the fixed penalties 5, 5 and 2, the objective of the steep image rises.
TEST_P(Denoise, ThePenaltiesFollowTheImagesRange) {
  ASSERT_THAT(run(disc, {"parameters.height=128", "weight=3000"}), exits(0, "specks of noise"));
  EXPECT_LT(result("objective"), 0.2 * result("initial_objective"));
  ASSERT_THAT(run(disc, {"parameters.height=1e-4", "weight=5e-5"}), passes_silently());
  EXPECT_LT(result("objective"), 0.2 * result("initial_objective"));
}

TEST_P(Denoise, AnArrayGivesTheGrid) {
  scratch.write("step.bin", std::string(bytes_in(std::array{0.0, 1.262, 0.0, 1.262, 0.0, 1.262})));
  ASSERT_THAT(run("model: denoise\nimage: {file: step.bin, type: float64, shape: [3, 2]}\nweight: 0.25\n",
                  {"results={right: {probe: image, at: [1.5, 2.5]}}"}),
              passes_silently());
  EXPECT_NEAR(result("right"), 0.631 + 0.375, 1e-9);
}

TEST_P(Denoise, SaysWhenTheResultIsOfNoUse) {
  EXPECT_THAT(run(disc, {"solver.iterations=20"}), exits(3, "raise `solver.iterations`"));
  EXPECT_THAT(run(disc, {"parameters.h=1/256"}), exits(3, "a constant image has the lower objective"));
  EXPECT_THAT(run(disc, {"weight=100"}), exits(0, "almost constant"));
  EXPECT_THAT(run(disc, {"parameters.height=128"}), exits(0, "hardly changes"));
  EXPECT_LE(result("objective"), result("initial_objective"));
}

TEST_P(Denoise, RefusesWhatIsNoImage) {
  EXPECT_THAT(run(disc, {"weight=-1"}), exits(2, "weight"));
  EXPECT_THAT(run(disc, {"grid.y.cells=1"}), exits(2, "both x and y"));
  EXPECT_THAT(run(disc, {"grid.z={from: 0, to: 1, cells: 2}"}), exits(2, "no axis z"));
  EXPECT_THAT(run(disc, {"grid.x.stretch={toward: [0], ratio: 2}"}), exits(2, "different widths"));
  EXPECT_THAT(run(disc, {"image=x*t"}), exits(2, "uses t"));
  EXPECT_THAT(run(disc, {"image=sqrt(x - 3)"}), exits(2, "not finite"));
  EXPECT_THAT(heptad({"check", scratch.path("case.yaml"), "--set", "image=sqrt(x - 3)"}),
              exits(2, "not finite"));
  EXPECT_THAT(run("model: denoise\nimage: x\nweight: 1\n"), exits(2, "grid"));
}

}  // namespace
}  // namespace heptad
