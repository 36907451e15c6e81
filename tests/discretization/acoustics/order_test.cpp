// Observed orders, against exact and manufactured solutions.
#include <numbers>

#include "tests/discretization/acoustics/problems.hpp"

namespace heptad::acoustics {
namespace {

using std::numbers::pi;

// p = f(x) g(y) h(z) cos(3t + 1), with a rigid wall, a free surface or a period at each end. The density is
// exp(b . r), so that  rho div(grad p / rho) = laplacian(p) - b . grad p.
Problem manufactured(Scheme scheme, int cells, int dimensions, Formula& exact) {
  Problem problem = unit_box(scheme, cube(cells, dimensions), 2);
  problem.order = 2;
  const std::string x = "cos(pi*x/2)";
  const std::string y = dimensions > 1 ? "sin(pi*y)" : "1";
  const std::string z = dimensions > 2 ? "cos(2*pi*z + 1)" : "1";
  problem.sides[1].kind = SideKind::free;
  if (dimensions > 1) problem.sides[2].kind = problem.sides[3].kind = SideKind::free;
  problem.grid.axes[2].periodic = dimensions > 2;

  const std::string shape = x + "*" + y + "*" + z;
  const std::string speed = "(1 + 0.3*x*y + 0.2*sin(2*pi*z))";
  const std::string slope =
      "(-pi/2*sin(pi*x/2)*" + y + (dimensions > 1 ? " - 0.5*pi*cos(pi*y)*" + x : "") + ")*" + z;
  const std::string wavenumber = std::array{"0.25", "1.25", "5.25"}[dimensions - 1];
  problem.speed = Formula::parse(speed);
  problem.density = Formula::parse("exp(x - 0.5*y)");
  problem.volume_sources.push_back({Formula::parse("((" + wavenumber + "*pi^2 - 9/" + speed + "^2)*" + shape +
                                                   " + " + slope + ")*cos(3*t + 1)")});
  problem.pressure = exact = Formula::parse(shape + "*cos(3*t + 1)");
  problem.rate = Formula::parse("-3*sin(1)*" + shape);
  return problem;
}

double rms_difference(const std::vector<double>& a, const std::vector<double>& b) {
  double sum = 0;
  for (std::size_t n = 0; n < a.size(); ++n) sum += std::pow(a[n] - b[n], 2);
  return std::sqrt(sum / static_cast<double>(a.size()));
}

class WaveOrder : public OnEachBackend {
 protected:
  // The steps of the second half are shorter or longer than those of the first.
  double observed_order(Scheme scheme, int dimensions, int first_steps, int last_steps) {
    const auto error = [&](int refinement) {
      Formula exact;
      const Problem problem =
          manufactured(scheme, (dimensions == 3 ? 10 : 20) * refinement, dimensions, exact);
      WaveModel model(context(), std::make_shared<Problem>(problem));
      march(model, 0, 0.3, first_steps * refinement);
      march(model, 0.3, 0.6, last_steps * refinement);
      return rms_difference(pressure_of(model), at_centres(problem.grid, exact, 0.6));
    };
    return std::log2(error(1) / error(2));
  }
};
INSTANTIATE_TEST_SUITE_P(On, WaveOrder, each_backend(), backend_label);

TEST_P(WaveOrder, BothSchemesAreOfSecondOrderOnAStretchedGridInAGradedMedium) {
  for (int dimensions = 1; dimensions <= 3; ++dimensions) {
    EXPECT_NEAR(observed_order(Scheme::leapfrog, dimensions, 20, 20), 2, 0.15) << dimensions << "D";
    EXPECT_NEAR(observed_order(Scheme::adi, dimensions, 5, 5), 2, 0.15) << dimensions << "D";
  }
}

TEST_P(WaveOrder, AChangeOfStepKeepsSecondOrder) {
  EXPECT_NEAR(observed_order(Scheme::leapfrog, 2, 40, 20), 2, 0.15);
  EXPECT_NEAR(observed_order(Scheme::adi, 2, 5, 12), 2, 0.15);
}

// The reference is exact for the scheme's time steps, so only the error in space is left.
TEST_P(WaveOrder, LeapfrogHasEachOfItsOrdersInSpaceUpToTheWalls) {
  constexpr double dt = 0.005;
  const double turn = 2 * std::asin(0.5 * dt * pi * std::sqrt(1.5 * 1.5 + 2 * 2 + 2 * 2));
  for (const int order : {2, 4, 6, 8}) {
    const auto error = [&](int cells) {
      Problem problem = unit_box(Scheme::leapfrog, {cells, cells + cells / 4, cells});
      problem.order = order;
      problem.sides[1].kind = problem.sides[2].kind = problem.sides[3].kind = SideKind::free;
      problem.grid.axes[2].periodic = true;
      problem.pressure = Formula::parse("cos(1.5*pi*x)*sin(2*pi*y)*cos(2*pi*z + 1)");
      std::vector<double> exact = at_centres(problem.grid, problem.pressure);
      for (double& value : exact) value *= std::cos(30 * turn);
      return largest_difference(final_pressure(context(), problem, 30 * dt, 30), exact);
    };
    EXPECT_NEAR(std::log2(error(12) / error(24)), order, 0.15);
  }
}

// The grid's error is far below that of these steps.
TEST_P(WaveOrder, LaxWendroffIsOfFourthOrderInTimeWithASourceAndLayers) {
  Problem problem = unit_box(Scheme::lax_wendroff, {80, 0, 0});
  absorb_all_round(problem, 30);
  problem.point_sources.push_back({{0.2, 0.5, 0.5}, Ricker{2, 0.9}});
  const std::vector<double> exact =
      at_centres(problem.grid, Formula::parse("(0.45 - x + 0.2)*exp(-(2*pi*(0.45 - x + 0.2))^2)/2"));
  const auto far_half = [](const std::vector<double>& all) {
    return std::vector(all.begin() + 30, all.end());
  };
  const std::vector<double> finest = far_half(final_pressure(context(), problem, 1.35, 1200));
  EXPECT_LT(largest_difference(finest, far_half(exact)), 1e-6);
  const auto error = [&](int steps) {
    return largest_difference(far_half(final_pressure(context(), problem, 1.35, steps)), finest);
  };
  EXPECT_NEAR(std::log2(error(150) / error(300)), 4, 0.15);
}

// The widths are a smooth periodic function, and the steps are so short that only the error in space is left.
TEST_P(WaveOrder, ASmoothlyStretchedAxisKeepsAHighOrder) {
  const auto error = [&](int cells) {
    Problem problem = unit_box(Scheme::lax_wendroff, {cells, 0, 0});
    problem.grid.axes[0].periodic = true;
    for (double& face : problem.grid.axes[0].faces) face += 0.05 * std::sin(2 * pi * face);
    problem.pressure = Formula::parse("cos(6*pi*x + 1)");
    return largest_difference(final_pressure(context(), problem, 0.75, 1500));
  };
  EXPECT_NEAR(std::log2(error(24) / error(48)), 8, 0.7);
}

}  // namespace
}  // namespace heptad::acoustics
