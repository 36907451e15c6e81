// The parts of a flow's step, each against a closed form.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>
#include <numbers>

#include "discretization/models/flow/model.hpp"
#include "tests/backends.hpp"

namespace heptad::flow {
namespace {

using std::numbers::pi;

Problem periodic_square(int cells) {
  Problem problem;
  for (int axis = 0; axis < 2; ++axis)
    problem.grid.axes[axis] = {uniform_faces({0, 2 * pi}, cells), true, true};
  problem.stopping.tolerance = 1e-12;
  return problem;
}

class FlowParts : public OnEachBackend {
 protected:
  std::vector<double> values_of(FlowModel& model, Quantity quantity) {
    Buffer<double> values(context(), model.mesh().box().size());
    model.quantities()->evaluate(static_cast<int>(quantity), 0, values.data());
    return values.to_host();
  }

  double largest_error(FlowModel& model, Quantity quantity, const std::string& exact) {
    const std::vector<double> values = values_of(model, quantity);
    const Formula formula = Formula::parse(exact);
    const Box& box = model.mesh().box();
    double error = 0;
    visit_cells(box, [&](Index c) {
      error = std::max(
          error, std::fabs(values[box.number(c)] - formula(model.mesh().geometry().on_host().centre(c))));
    });
    return error;
  }
};
INSTANTIATE_TEST_SUITE_P(On, FlowParts, each_backend(), backend_label);

// The velocity is a shear plus the gradient of sin(x) sin(y), which is a discrete gradient too.
TEST_P(FlowParts, TheProjectionRemovesAGradientAndKeepsTheRest) {
  Problem problem = periodic_square(24);
  problem.initial_velocity = {Formula::parse("cos(2*y) + cos(x)*sin(y)"), Formula::parse("sin(x)*cos(y)"), 0};
  FlowModel model(context(), std::make_shared<Problem>(problem));
  EXPECT_LT(largest_error(model, Quantity::velocity_x, "cos(2*y)"), 1e-12);
  EXPECT_LT(largest_error(model, Quantity::velocity_y, "0"), 1e-12);
}

TEST_P(FlowParts, TheProjectionLeavesNoDivergenceAroundAnObstacleOnAStretchedGrid) {
  Problem problem = periodic_square(20);
  problem.grid.axes[1] = {stretched_faces({0, 3}, 17, std::array{1.0}, 4), false, true};
  problem.boundaries.emplace_back();
  problem.obstacles.push_back({{{}, Formula::parse("(x - 3)^2 + (y - 1.2)^2 < 0.5")}, 0});
  problem.initial_velocity = {Formula::parse("1 + sin(3*x*y)"), Formula::parse("cos(x + y)"), 0};
  FlowModel model(context(), std::make_shared<Problem>(problem));
  std::vector<double> divergence = values_of(model, Quantity::divergence);
  EXPECT_GT(std::erase_if(divergence, [](double value) { return std::isnan(value); }), 10);
  EXPECT_THAT(divergence, testing::Each(testing::Lt(1e-9)));
}

TEST_P(FlowParts, TransportCarriesAndDiffusesATemperatureAtSecondOrder) {
  Advection advection = Advection::central;
  const auto error_on = [&](int cells) {
    Problem problem = periodic_square(cells);
    problem.advection = advection;
    problem.viscosity = 0.01;
    problem.diffusivity = 0.1;
    problem.initial_velocity = {1, 0.5, 0};
    problem.initial_temperature = Formula::parse("sin(x)*cos(y)");
    FlowModel model(context(), std::make_shared<Problem>(problem));
    for (int n = 0; n < cells; ++n) model.advance(1.0 * n / cells, 1.0 / cells);
    return largest_error(model, Quantity::temperature, "exp(-0.2)*sin(x - 1)*cos(y - 0.5)");
  };
  const double coarse = error_on(16);
  EXPECT_LT(coarse, 0.03);
  EXPECT_NEAR(std::log2(coarse / error_on(32)), 2, 0.1);
  advection = Advection::bounded;
  EXPECT_GT(std::log2(error_on(16) / error_on(32)), 1.9);
}

TEST(Stability, TheFasterOfFluidAndWallsSetsTheCourantLimit) {
  Problem problem = periodic_square(16);
  problem.viscosity = 1e-6;
  problem.timing.cfl = 0.8;
  const auto step_at = [&](double of_fluid, double of_walls) {
    return Stability(problem).longest_step({of_fluid, 1, {0, 0}, 0}, {of_walls, 1, 0, {0, 0}});
  };
  EXPECT_DOUBLE_EQ(step_at(2, 0), 0.8 / 2);
  EXPECT_DOUBLE_EQ(step_at(2, 50), 0.8 / 50);
  problem.timing.cfl = 5;
  EXPECT_DOUBLE_EQ(step_at(2, 0), 1.73 / 2);
}

// Samples a rate of change until the change to come seems below 1e-4, and returns that time.
double time_of_verdict(const std::string& rate, double dt) {
  const Formula formula = Formula::parse(rate);
  Approach approach;
  int n = 0;
  while (approach.change_to_come() > 1e-4 && ++n < 1000000) approach.add(n * dt, formula({}, n * dt));
  return n * dt;
}

TEST(Approach, IsNeitherEarlyNorMuchTooLateInAnyUnits) {
  for (const double tau : {1e-6, 1.0, 1e9}) {
    const std::string in_tau = "(t/" + std::to_string(tau) + ")";
    const std::string per_tau = "/" + std::to_string(tau);
    const auto verdict = [&](const std::string& rate) {
      return time_of_verdict(rate + per_tau, tau / 20) / tau;
    };
    EXPECT_THAT(verdict("exp(-" + in_tau + ")"), testing::AllOf(testing::Gt(9.21), testing::Lt(12)));
    EXPECT_THAT(verdict(fmt::format("abs(sin(3*{0}))*exp(-{0}/5)/5", in_tau)),
                testing::AllOf(testing::Gt(43.8), testing::Lt(70)));
    EXPECT_THAT(verdict("2/(1 + " + in_tau + ")^3"), testing::AllOf(testing::Gt(99), testing::Lt(140)));
  }
}

// Explicit diffusion is stable up to 1.65 / sum(4 nu / h^2).
TEST(Stability, DiffusionIsImplicitOnlyAlongAxesThatWouldLimitTheStep) {
  Problem problem;
  problem.grid.axes[0] = {uniform_faces({0, 1}, 10), false, true};
  problem.grid.axes[1] = {uniform_faces({0, 1}, 100), false, true};
  const Stability stability(problem);
  EXPECT_EQ(stability.implicit_axes(1.6 / 40400), (Point{0, 0, 0}));
  EXPECT_EQ(stability.implicit_axes(1.7 / 40400), (Point{0, 1, 0}));
  EXPECT_EQ(stability.implicit_axes(1.7 / 400), (Point{1, 1, 0}));
}

}  // namespace
}  // namespace heptad::flow
