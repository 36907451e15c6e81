// Observed orders on manufactured solutions, in a stretched brick with graded, orthotropic properties.
#include <fmt/format.h>

#include <cmath>

#include "tests/backends.hpp"
#include "tests/discretization/conduction/problems.hpp"

namespace heptad::conduction {
namespace {

constexpr std::array kinds{BoundaryKind::temperature, BoundaryKind::flux, BoundaryKind::power,
                           BoundaryKind::convection};
constexpr std::array lengths{1.0, 1.3, 0.7};
constexpr double duration = 0.4;

// A function f of one coordinate, the conductivity k along it, k f' and (k f')'.
struct Profile {
  const char* value;
  const char* conductivity;
  const char* flux;
  const char* divergence;
};

constexpr std::array profiles{
    Profile{"sin(2*x + 0.3)", "1 + x/2", "(2 + x)*cos(2*x + 0.3)",
            "(cos(2*x + 0.3) - (4 + 2*x)*sin(2*x + 0.3))"},
    Profile{"cos(1.5*y - 0.4)", "2", "(-3*sin(1.5*y - 0.4))", "(-4.5*cos(1.5*y - 0.4))"},
    Profile{"exp(0.8*z)", "0.5", "0.4*exp(0.8*z)", "0.32*exp(0.8*z)"}};
constexpr Profile periodic_profile{"sin(2*pi*x + 0.3)", "1/pi", "2*cos(2*pi*x + 0.3)",
                                   "(-4*pi*sin(2*pi*x + 0.3))"};

struct Recipe {
  BoundaryKind kind;
  std::optional<Scheme> scheme;
  bool periodic = false;
};

// T is a function of time times the product of three profiles. For `power` it is their sum, whose flux is
// uniform over each side.
class Manufactured {
 public:
  explicit Manufactured(Recipe recipe) : recipe_(recipe) {
    if (recipe.periodic) profiles_[0] = periodic_profile;
  }

  Problem problem(int refinement) const {
    Problem problem;
    problem.grid.axes = {graded_axis(lengths[0], 6 * refinement, 0.5, 2),
                         graded_axis(lengths[1], 7 * refinement, 0, 3),
                         graded_axis(lengths[2], 5 * refinement, lengths[2], 2)};
    problem.grid.axes[0].periodic = recipe_.periodic;
    Material& material = add_material(problem, 1);
    material.density = Formula::parse("3 + y");
    for (int axis = 0; axis < 3; ++axis) {
      material.conductivity[axis] = Formula::parse(profiles_[axis].conductivity);
    }
    problem.regions.emplace_back().source = Formula::parse(source());
    for (int side = recipe_.periodic ? 2 : 0; side < side_count; ++side) add_wall(problem, side);
    problem.scheme = recipe_.scheme;
    if (recipe_.scheme) problem.initial = Formula::parse(temperature());
    problem.stopping.tolerance = 1e-11;
    return problem;
  }

  // Returns the largest error of any cell. The time step is refined together with the grid.
  double error(Context& context, int refinement) const {
    const Problem refined = problem(refinement);
    const std::vector<double> found = final_temperature(context, refined, duration, 8 * refinement);
    const Formula exact = Formula::parse(temperature());
    const auto& axes = refined.grid.axes;
    double largest = 0;
    for (unsigned n = 0; n < found.size(); ++n) {
      const Index c = refined.grid.box().cell(n);
      const Point centre{axes[0].centre(c.i), axes[1].centre(c.j), axes[2].centre(c.k)};
      largest = std::max(largest, std::fabs(found[n] - exact(centre, duration)));
    }
    return largest;
  }

 private:
  bool is_sum() const { return recipe_.kind == BoundaryKind::power; }
  const char* amplitude() const { return recipe_.scheme ? "(1 + sin(5*t + 0.5))" : "1"; }

  std::string shape() const {
    return fmt::format("({1}{0}{2}{0}{3})", is_sum() ? '+' : '*', profiles_[0].value, profiles_[1].value,
                       profiles_[2].value);
  }

  std::string temperature() const { return fmt::format("{}*{}", amplitude(), shape()); }

  // T with one profile replaced by a derivative of it.
  std::string derived(int axis, const char* derivative) const {
    if (is_sum()) return fmt::format("{}*{}", amplitude(), derivative);
    return fmt::format("{}*{}*{}*{}", amplitude(), derivative, profiles_[(axis + 1) % 3].value,
                       profiles_[(axis + 2) % 3].value);
  }

  std::string source() const {
    std::string sum = recipe_.scheme ? "(3 + y)*5*cos(5*t + 0.5)*" + shape() : "0";
    for (int axis = 0; axis < 3; ++axis) sum += " - " + derived(axis, profiles_[axis].divergence);
    return sum;
  }

  void add_wall(Problem& problem, int side) const {
    const int axis = side / 2;
    const std::string flux = (side % 2 == 0 ? "-" : "") + derived(axis, profiles_[axis].flux);
    const std::string h = recipe_.scheme ? "(3 + x + y + t)" : "(3 + x + y)";
    const bool fixes_level = !recipe_.scheme && side == 2 && recipe_.kind != BoundaryKind::convection;
    if (recipe_.kind == BoundaryKind::temperature || fixes_level) {
      add_boundary(problem, {side}, BoundaryKind::temperature, temperature());
    } else if (recipe_.kind == BoundaryKind::convection) {
      const std::string ambient = fmt::format("{} + {}/{}", temperature(), flux, h);
      add_boundary(problem, {side}, recipe_.kind, ambient).h = Formula::parse(h);
    } else {
      const double area = is_sum() ? lengths[(axis + 1) % 3] * lengths[(axis + 2) % 3] : 1;
      add_boundary(problem, {side}, recipe_.kind, fmt::format("{}*{}", flux, area));
    }
  }

  Recipe recipe_;
  std::array<Profile, 3> profiles_ = profiles;
};

double distance(const std::vector<double>& a, const std::vector<double>& b) {
  double squares = 0;
  for (std::size_t n = 0; n < a.size(); ++n) squares += (a[n] - b[n]) * (a[n] - b[n]);
  return std::sqrt(squares);
}

class Order : public OnEachBackend {
 protected:
  double against_exact(Recipe recipe, int refinement = 2) {
    const Manufactured solution(recipe);
    return std::log2(solution.error(context(), refinement) / solution.error(context(), 2 * refinement));
  }

  // Returns the observed order in time, from three step sizes on one grid, each half the one before.
  double in_time(Recipe recipe) {
    const Problem problem = Manufactured(recipe).problem(1);
    const auto solve = [&](int steps) { return final_temperature(context(), problem, duration, steps); };
    const std::vector<double> middle = solve(512);
    return std::log2(distance(solve(256), middle) / distance(middle, solve(1024)));
  }
};

TEST_P(Order, SteadyStatesAreSecondOrderForEveryBoundaryKind) {
  for (const BoundaryKind kind : kinds) {
    EXPECT_NEAR(against_exact({kind, std::nullopt}, 6), 2, 0.1) << "kind " << static_cast<int>(kind);
  }
}

TEST_P(Order, CrankNicolsonIsSecondOrderInSpaceAndTimeForEveryBoundaryKind) {
  for (const BoundaryKind kind : kinds) {
    SCOPED_TRACE(static_cast<int>(kind));
    EXPECT_NEAR(against_exact({kind, Scheme::crank_nicolson}), 2, 0.15);
    EXPECT_NEAR(in_time({kind, Scheme::crank_nicolson}), 2, 0.1);
  }
}

TEST_P(Order, AdiIsSecondOrderInSpaceAndTimeForEveryBoundaryKind) {
  for (const BoundaryKind kind : kinds) {
    SCOPED_TRACE(static_cast<int>(kind));
    EXPECT_NEAR(against_exact({kind, Scheme::adi}), 2, 0.15);
    EXPECT_NEAR(in_time({kind, Scheme::adi}), 2, 0.1);
  }
}

TEST_P(Order, BackwardEulerIsFirstOrderInTime) {
  for (const BoundaryKind kind : kinds) {
    EXPECT_NEAR(in_time({kind, Scheme::backward_euler}), 1, 0.1) << "kind " << static_cast<int>(kind);
  }
}

TEST_P(Order, APeriodicAxisKeepsSecondOrder) {
  EXPECT_NEAR(against_exact({BoundaryKind::temperature, std::nullopt, true}), 2, 0.15);
  EXPECT_NEAR(against_exact({BoundaryKind::convection, Scheme::crank_nicolson, true}), 2, 0.15);
  EXPECT_NEAR(against_exact({BoundaryKind::flux, Scheme::adi, true}), 2, 0.15);
}

INSTANTIATE_TEST_SUITE_P(On, Order, each_backend(), backend_label);

}  // namespace
}  // namespace heptad::conduction
