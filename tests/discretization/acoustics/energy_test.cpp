// Energy stays in a closed box, and leaves through absorbing sides for good.
#include <fmt/format.h>

#include <random>

#include "tests/discretization/acoustics/problems.hpp"

namespace heptad::acoustics {
namespace {

class WaveEnergy : public OnEachBackend {
 protected:
  // Returns the largest relative change of the energy, sampled after each tenth of the steps.
  double drift(const Problem& problem, double times_the_limit, int steps) {
    WaveModel model(context(), std::make_shared<Problem>(problem));
    const double dt = times_the_limit * model.plan().explicit_limit;
    model.advance(0, dt);
    const double first = energy_of(context(), model);
    std::vector<double> changes;
    for (int n = 1; n <= steps; ++n) {
      model.enqueue_step(n * dt, dt);
      if (n % (steps / 10) == 0) changes.push_back(energy_of(context(), model) / first - 1);
    }
    return largest_difference(changes);
  }

  // Runs two layers, of speeds 1 and 2, for twenty times the slower one's transit time.
  void expect_no_late_growth(Scheme scheme, int dimensions, double times_the_limit) {
    SCOPED_TRACE(testing::Message() << name_of(scheme) << ", " << dimensions << "D, " << times_the_limit);
    Problem problem = unit_box(scheme, cube(dimensions == 2 ? 40 : 12, dimensions));
    add_region(problem, "y < 0.4", 2);
    absorb_all_round(problem, dimensions == 2 ? 20 : 8);
    const double frequency = dimensions == 2 ? 3 : 1.5;
    problem.point_sources.push_back({{0.45, 0.6, 0.5}, Ricker{frequency, 1.5 / frequency}});
    const int steps =
        static_cast<int>(std::ceil(1 / (times_the_limit * plan_of(context(), problem).explicit_limit)));
    problem.step = 1.0 / steps;
    problem.has_fixed_steps = true;
    WaveModel model(context(), std::make_shared<Problem>(problem));

    march(model, 0, 1, steps);
    const double early = energy_of(context(), model);
    march(model, 1, 2, steps);
    double lowest = energy_of(context(), model);
    for (int t = 2; t < 22; ++t) {
      march(model, t, t + 1, steps);
      const double energy = energy_of(context(), model);
      ASSERT_LT(energy, lowest + 1e-6 * early) << "at t = " << t + 1;
      lowest = std::min(lowest, energy);
    }
    EXPECT_LT(lowest, (times_the_limit <= 2 ? 1e-6 : 1) * early);
  }
};
INSTANTIATE_TEST_SUITE_P(On, WaveEnergy, each_backend(), backend_label);

Problem box_with_a_fast_block(Scheme scheme, int dimensions) {
  Problem problem = unit_box(scheme, dimensions == 2 ? Index{33, 28, 0} : Index{13, 12, 11});
  add_region(problem, "0.4 < x < 0.7 and 0.3 < y < 0.6 and 0.2 < z < 0.6", 4);
  problem.pressure = Formula::parse("exp(-40*((x - 0.3)^2 + (y - 0.6)^2 + (z - 0.5)^2))");
  return problem;
}

TEST_P(WaveEnergy, IsConservedAroundAFastBlockForTenThousandSteps) {
  for (const int dimensions : {2, 3}) {
    EXPECT_LT(drift(box_with_a_fast_block(Scheme::adi, dimensions), 20, 10000), 1e-10) << dimensions << "D";
    EXPECT_LT(drift(box_with_a_fast_block(Scheme::leapfrog, dimensions), 1, 10000), 1e-10)
        << dimensions << "D";
  }
}

// The shapes cut cells into slivers, and reach the sides.
TEST_P(WaveEnergy, IsConservedAroundAnyObstacleOrInterfaceAtAlmostTheUsualStep) {
  std::mt19937 random(24);
  const auto between = [&](double from, double to) {
    return std::uniform_real_distribution(from, to)(random);
  };
  for (int trial = 0; trial < 24; ++trial) {
    Problem problem =
        unit_box(both_schemes[trial % 4 / 3], trial % 3 == 0 ? Index{12, 11, 10} : Index{25, 22, 0});
    problem.pressure = Formula::parse("sin(1e3*(x + 2)*(y + 3)*(z + 5))");
    problem.grid.axes[0].periodic = trial % 5 == 0;
    problem.sides[3].kind = SideKind::free;
    const double usual = plan_of(context(), problem).explicit_limit;
    add_region(problem, fmt::format("y < {} + {}*x", between(0.1, 0.4), between(-0.3, 0.3)), between(0.3, 1),
               std::pow(10, between(-3, 3)));
    add_region(problem,
               fmt::format("(x - {})^2 + (y - {})^2 + (z - 0.5)^2 < 0.06", between(0, 1), between(0.3, 1)),
               {});
    problem.regions.back().wall = trial % 2 == 0 ? SideKind::rigid : SideKind::free;
    if (problem.scheme == Scheme::leapfrog) {
      EXPECT_GT(plan_of(context(), problem).explicit_limit, 0.4 * usual) << trial;
    }
    EXPECT_LT(drift(problem, 0.999, 300), 1e-9) << trial;
    EXPECT_LT(largest_difference(
                  final_pressure(context(), problem, 300 * plan_of(context(), problem).explicit_limit, 301)),
              1e3)
        << trial;
  }
}

TEST_P(WaveEnergy, IsThatOfTheInitialPressure) {
  for (const Scheme scheme : both_schemes) {
    Problem problem = unit_box(scheme, {16, 12, 0});
    problem.speed = 2;
    problem.density = 5;
    problem.pressure = Formula::parse("3*cos(pi*x)*cos(pi*y)");
    WaveModel model(context(), std::make_shared<Problem>(problem));
    march(model, 0, 0.2, scheme == Scheme::adi ? 2 : 1000);
    EXPECT_NEAR(energy_of(context(), model), 9.0 / 4 / (2 * 5 * 4), 1e-7) << name_of(scheme);
  }
}

TEST_P(WaveEnergy, IsConservedInAnyClosedBox) {
  std::mt19937 random(5);
  const auto pick = [&](unsigned count) { return static_cast<int>(random() % count); };
  for (int trial = 0; trial < 60; ++trial) {
    const Index cells = Index{pick(10), pick(10), pick(6)}.with(pick(3), 2 + pick(20));
    Problem problem = unit_box(both_schemes[trial % 2], cells, pick(3) == 0 ? 6 : 1);
    problem.order = 2 + 2 * pick(4);
    for (int axis = 0; axis < 3; ++axis) {
      if (cells[axis] < 2) continue;
      problem.grid.axes[axis].periodic = pick(3) == 0;
      for (const int side : {2 * axis, 2 * axis + 1})
        problem.sides[side].kind =
            !problem.grid.axes[axis].periodic && pick(2) == 0 ? SideKind::free : SideKind::rigid;
    }
    problem.speed = Formula::parse("2 + sin(977*x + 613*y + 419*z)");
    if (pick(2) == 0) problem.density = Formula::parse("30^sin(811*x + 547*y + 353*z)");
    problem.pressure = Formula::parse("sin(1e3*(x + 2)*(y + 3)*(z + 5))");
    EXPECT_LT(drift(problem, problem.scheme == Scheme::adi ? 1 + pick(50) : 0.999, 200), 1e-10)
        << "trial " << trial;
    EXPECT_LT(largest_difference(
                  final_pressure(context(), problem, 300 * plan_of(context(), problem).explicit_limit, 301)),
              1e4)
        << "trial " << trial;
  }
}

// A Gaussian splits in two. Once both halves have left, what remains has been reflected.
TEST_P(WaveEnergy, AbsorbingSidesReturnUnderAThousandthAtNormalIncidence) {
  for (const Scheme scheme : both_schemes) {
    for (int axis = 0; axis < 3; ++axis) {
      Problem problem = unit_box(scheme, Index{2, 2, 2}.with(axis, 150));
      problem.sides[2 * axis] = problem.sides[2 * axis + 1] = {SideKind::absorbing, 20};
      problem.pressure = Formula::parse(std::string("2*exp(-((") + axis_names[axis] + " - 0.5)/0.05)^2)");
      EXPECT_LT(largest_difference(final_pressure(context(), problem, 0.9, 200)), 1e-3)
          << name_of(scheme) << " along " << axis_names[axis];
    }
  }
}

TEST_P(WaveEnergy, SpongesReturnUnderAHundredthAtNormalIncidence) {
  Problem problem = unit_box(Scheme::adi, {600, 2, 2});
  for (const int axis : {1, 2}) problem.grid.axes[axis].faces = {0, 1e-4, 2e-4};
  problem.sides[0] = problem.sides[1] = {SideKind::absorbing, 20};
  problem.pressure = Formula::parse("2*exp(-((x - 0.5)/0.08)^2)");
  problem.step = 0.005;
  problem.has_fixed_steps = true;
  ASSERT_EQ(plan_of(context(), problem).splitting.layers, LayerKind::sponge);
  EXPECT_LT(largest_difference(final_pressure(context(), problem, 1, 200)), 1e-2);
}

TEST_P(WaveEnergy, NeverGrowsOnceTheSourceHasEnded) {
  expect_no_late_growth(Scheme::leapfrog, 2, 1);
  expect_no_late_growth(Scheme::leapfrog, 3, 1);
  expect_no_late_growth(Scheme::lax_wendroff, 2, 1);
  for (const double times_the_limit : {2, 20}) {
    expect_no_late_growth(Scheme::adi, 2, times_the_limit);
    expect_no_late_growth(Scheme::adi, 3, times_the_limit);
  }
}

}  // namespace
}  // namespace heptad::acoustics
