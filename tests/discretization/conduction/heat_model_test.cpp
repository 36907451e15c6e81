#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "discretization/conduction/plan.hpp"
#include "discretization/conduction/uniform_materials.hpp"
#include "heptad/errors.hpp"
#include "tests/backends.hpp"
#include "tests/discretization/conduction/problems.hpp"

namespace heptad::conduction {
namespace {

using testing::DoubleNear;
using testing::HasSubstr;
using testing::Pointwise;

constexpr std::array schemes{Scheme::crank_nicolson, Scheme::backward_euler, Scheme::adi};

// A problem with two materials, a source and every kind of boundary, on a grid of any small shape.
Problem random_problem(std::mt19937& random) {
  const auto between = [&](double from, double to) {
    return std::uniform_real_distribution(from, to)(random);
  };
  Problem problem;
  for (Axis& axis : problem.grid.axes) {
    axis = graded_axis(1, 1 + static_cast<int>(random() % 13), between(0, 1), between(1, 3));
  }
  problem.grid.axes[2].periodic = random() % 2 == 0;
  add_region(problem, "1", between(0.5, 2), between(1, 3)).source = Formula::parse("3*x - y*t");
  add_region(problem, "x + y + z > 0.1 and x < 0.8", between(0.5, 2), between(1, 3));
  add_boundary(problem, {0}, BoundaryKind::temperature, "5 + y + sin(9*t)");
  add_boundary(problem, {1}, BoundaryKind::convection, "z - t").h = Formula::parse("2 + t");
  add_boundary(problem, {2}, BoundaryKind::flux, "x*cos(4*t)");
  add_boundary(problem, {3}, BoundaryKind::power, "2 + t");
  problem.initial = Formula::parse("x*y");
  problem.stopping.tolerance = 1e-12;
  return problem;
}

Problem rough_cube(int cells) {
  Problem problem;
  problem.grid.axes.fill(graded_axis(1, cells));
  problem.initial = Formula::parse("sin(1e4*(x + 2)*(y + 3)*(z + 5))");
  problem.scheme = Scheme::adi;
  return problem;
}

using Heat = OnEachBackend;

TEST_P(Heat, EverySchemeConservesEnergy) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 12; ++trial) {
    Problem problem = random_problem(random);
    problem.scheme = schemes[trial % 3];
    ConductionModel model(context(), std::make_shared<Problem>(problem));
    march(model, 0.05, 6);
    const EnergyBalance energy = model.energy_balance().value();
    EXPECT_GT(energy.stored, 0.1);
    EXPECT_NEAR(energy.supplied(), energy.stored, 1e-10) << "trial " << trial;
  }
}

TEST_P(Heat, NeitherPreconditionerNorLineMethodChangesTheAnswer) {
  std::mt19937 random(2);
  for (int trial = 0; trial < 4; ++trial) {
    Problem problem = random_problem(random);
    const auto solve = [&] { return final_temperature(context(), problem, 0.05, 3); };
    problem.scheme = Scheme::crank_nicolson;
    const std::vector<double> unsplit = solve();
    for (const auto kind : {PreconditionerKind::none, PreconditionerKind::jacobi}) {
      problem.solver.preconditioner = kind;
      EXPECT_THAT(solve(), Pointwise(DoubleNear(1e-9), unsplit));
    }
    problem.scheme = Scheme::adi;
    const std::vector<double> split = solve();
    for (std::size_t method = 0; method < line_method_names.size(); ++method) {
      problem.lines = static_cast<LineMethod>(method);
      EXPECT_THAT(solve(), Pointwise(DoubleNear(1e-12), split));
    }
  }
}

// `auto` factors the bands of one material, and `cr` reads them from fields.
TEST_P(Heat, FactoredBandsGiveWhatStoredOnesDo) {
  const std::vector<std::array<int, 3>> shapes{{70, 1, 1}, {1, 9, 1},    {33, 1, 20}, {21, 40, 1},
                                               {5, 3, 2},  {19, 37, 11}, {600, 2, 3}, {9, 700, 1}};
  for (int trial = 0; const auto& cells : shapes) {
    Problem problem;
    for (int axis = 0; axis < 3; ++axis)
      problem.grid.axes[axis] = graded_axis(1, cells[axis], 0, cells[axis] > 2 ? 3 : 1);
    const int periodic = trial++ % 3;
    problem.grid.axes[periodic].periodic = true;
    add_material(problem, 1);
    problem.materials.front() = {"", {2, 0.5, 3}, 7, 0.25};
    const int held = 2 * ((periodic + 1) % 3);
    add_boundary(problem, {held}, BoundaryKind::temperature, "x + y + sin(20 * t)");
    add_boundary(problem, {held + 1}, BoundaryKind::flux, "3 + x - z");
    if (trial % 2 == 0) {
      add_boundary(problem, {2 * ((periodic + 2) % 3) + 1}, BoundaryKind::convection, "2");
      problem.boundaries.back().h = 5;
      problem.regions.emplace_back().source = Formula::parse("10 * y");
    }
    problem.initial = Formula::parse("sin(7 * x + 5 * y) + z");
    problem.scheme = Scheme::adi;
    ASSERT_TRUE(UniformMaterials::describes(problem));
    const std::vector<double> factored = final_temperature(context(), problem, 0.004, 4);
    problem.lines = LineMethod::cr;
    EXPECT_THAT(factored, Pointwise(DoubleNear(1e-11), final_temperature(context(), problem, 0.004, 4)))
        << trial;
  }
}

TEST_P(Heat, WallsThatConductUnevenlyKeepTheirOwnBands) {
  Problem problem = rough_cube(6);
  add_material(problem, 1);
  add_boundary(problem, {0}, BoundaryKind::flux, "1");
  problem.boundaries.back().bounds[1] = {0, 0.5};
  EXPECT_TRUE(UniformMaterials::describes(problem));
  problem.boundaries.back().kind = BoundaryKind::temperature;
  EXPECT_FALSE(UniformMaterials::describes(problem));

  problem.boundaries.clear();
  add_boundary(problem, {3}, BoundaryKind::convection, "1");
  problem.boundaries.back().h = Formula::parse("1 + x");
  EXPECT_FALSE(UniformMaterials::describes(problem));
  problem.boundaries.back().h = 1;
  add_boundary(problem, {3}, BoundaryKind::power, "1");
  problem.boundaries.back().bounds[0] = {0, 0.5};
  EXPECT_FALSE(UniformMaterials::describes(problem));
}

// The grid is large enough for a GPU's line solver to use its long chunks and its clusters.
TEST_P(Heat, ALargeAdiStepAgreesWithThomasAndKeepsItsEnergy) {
  for (const char* conductivity : {"1", "2 + sin(9 * x * y + z)"}) {
    Problem problem = rough_cube(2);
    problem.grid.axes = {graded_axis(1, 21), graded_axis(1, 290, 0, 2), graded_axis(1, 270)};
    problem.grid.axes[1].periodic = true;
    add_material(problem, Formula::parse(conductivity));
    add_boundary(problem, {0, 4, 5}, BoundaryKind::temperature, "1");
    problem.damped_steps = 0;
    ConductionModel model(context(), std::make_shared<Problem>(problem));
    model.advance(0, 1e-4);
    EXPECT_NEAR(model.energy_balance().value().supplied() / model.energy_balance().value().stored, 1, 1e-10);
    problem.lines = GetParam() == Backend::cpu ? LineMethod::partitioned : LineMethod::thomas;
    EXPECT_THAT(model.state().temperature.to_host(),
                Pointwise(DoubleNear(1e-12), final_temperature(context(), problem, 1e-4, 1)));
  }
}

// The insulated line at y = 0.875 conducts so well that its capacity is lost to rounding.
TEST_P(Heat, AdiNamesTheLineThatBreaksDownThoughLaterStepsHaveBegun) {
  Problem problem = rough_cube(4);
  problem.grid.axes[2] = {};
  add_material(problem, Formula::parse("if(y > 0.75, 1e20, 1)"));
  problem.damped_steps = 0;
  ConductionModel model(context(), std::make_shared<Problem>(problem));
  for (int step = 0; step < 3; ++step) model.enqueue_step(step, 1);
  EXPECT_THAT([&] { model.finish_step(); }, testing::ThrowsMessage<NumericalError>(
                                                HasSubstr("t = 1 the line along x at y = 0.875 broke down")));
}

TEST_P(Heat, AgreesWithTheCpuAndRepeatsBitForBit) {
  Context cpu(Backend::cpu);
  std::mt19937 random(3);
  for (const Scheme scheme : schemes) {
    Problem problem = random_problem(random);
    problem.grid.axes = {graded_axis(1, 37, 0, 2), graded_axis(1, 29), graded_axis(1, 19)};
    problem.scheme = scheme;
    const std::vector<double> found = final_temperature(context(), problem, 0.004, 4);
    EXPECT_EQ(found, final_temperature(context(), problem, 0.004, 4));
    EXPECT_THAT(found, Pointwise(DoubleNear(1e-9), final_temperature(cpu, problem, 0.004, 4)));
  }
}

// The fused ADI step reads the walls from one layer of cells for each side.
TEST_P(Heat, WithoutVoidsEveryWallLiesOnItsSide) {
  std::mt19937 random(5);
  Problem problem = random_problem(random);
  problem.grid.axes = {graded_axis(1, 37, 0, 2), graded_axis(1, 29), graded_axis(1, 19)};
  const State state(context(), problem);
  ASSERT_FALSE(state.materials.network().walls.empty());
  for (const Wall& wall : state.materials.network().walls)
    EXPECT_TRUE(problem.grid.cells_on(wall.side).contains(wall.cell));
}

TEST_P(Heat, TheDampedStartKeepsAQuenchFromRinging) {
  Problem problem;
  problem.grid.axes[0] = graded_axis(1, 100);
  add_material(problem, 1);
  add_boundary(problem, {0}, BoundaryKind::temperature, "0");
  problem.initial = 1;
  for (const Scheme scheme : {Scheme::crank_nicolson, Scheme::adi}) {
    problem.scheme = scheme;
    const auto error_at_wall = [&](int damped_steps) {
      problem.damped_steps = damped_steps;
      return std::fabs(final_temperature(context(), problem, 0.01, 8)[0] - std::erf(0.005 / 0.2));
    };
    EXPECT_LT(error_at_wall(2), 1e-3);
    EXPECT_GT(error_at_wall(0), 0.1);
  }
}

std::shared_ptr<AnyProblem> driver_view(const Problem& problem) { return as_any({problem.grid, {problem}}); }

TEST_P(Heat, AdiThatDivergesIsStopped) {
  Problem problem = rough_cube(16);
  add_region(problem, "1", 1);
  add_region(problem, "max(abs(x - 0.5), abs(y - 0.5), abs(z - 0.5)) < 0.25", 1000);
  EXPECT_THAT([&] { final_temperature(context(), problem, 100.0 / 256, 100); },
              testing::ThrowsMessage<NumericalError>(HasSubstr("diverged")));

  problem.scheme = Scheme::crank_nicolson;
  EXPECT_THAT(final_temperature(context(), problem, 20.0 / 256, 20), testing::Each(DoubleNear(0, 1)));
}

TEST_P(Heat, AdiInOneMaterialNeitherWarnsNorFailsAtAnyStep) {
  Problem problem = rough_cube(12);
  problem.grid.axes[1] = graded_axis(1, 20, 0, 10);
  add_material(problem, 1);
  add_boundary(problem, {0, 2, 5}, BoundaryKind::temperature, "3");
  add_boundary(problem, {1}, BoundaryKind::flux, "500*sin(40*t)");
  EXPECT_THAT(driver_view(problem)->plan(context(), nullptr).warnings, testing::IsEmpty());
  for (const int damped_steps : {0, 2}) {
    problem.damped_steps = damped_steps;
    for (const double dt : {1e-4, 1e-2, 1.0, 100.0}) {
      EXPECT_NO_THROW(final_temperature(context(), problem, 40 * dt, 40)) << dt;
    }
  }
}

TEST_P(Heat, ThePlanForetellsTheMemory) {
  std::mt19937 random(4);
  for (int trial = 0; trial < 6; ++trial) {
    Problem problem = random_problem(random);
    problem.grid.axes[0] = graded_axis(1, 300);
    problem.scheme = schemes[trial % 3];
    problem.solver.preconditioner = PreconditionerKind::ilu0;
    Context fresh(GetParam());
    ConductionModel model(fresh, std::make_shared<Problem>(problem));
    model.advance(0, 1e-4);
    const auto planned = static_cast<double>(driver_view(problem)->memory(fresh, false).model);
    EXPECT_NEAR(static_cast<double>(fresh.peak_bytes()) / planned, 1, 0.02) << "trial " << trial;
  }
}

INSTANTIATE_TEST_SUITE_P(On, Heat, each_backend(), backend_label);

}  // namespace
}  // namespace heptad::conduction
