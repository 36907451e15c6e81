// Multigrid, the direct solver and the choice of solver, against residuals formed from CSR on the host.
#include "solvers/stencil/stencil_solver.hpp"

#include <functional>
#include <numeric>

#include "solvers/multigrid/multigrid.hpp"
#include "solvers/separable/pscr.hpp"
#include "solvers/stencil/earlier_solutions.hpp"
#include "solvers/testing/random_stencil.hpp"
#include "tests/backends.hpp"

namespace heptad {
namespace {

constexpr SolverOptions by_multigrid{.preconditioner = PreconditionerKind::multigrid};
constexpr SolverOptions by_ilu0{.preconditioner = PreconditionerKind::ilu0};
constexpr SolverOptions by_cholesky{.preconditioner = PreconditionerKind::cholesky};
constexpr SolverOptions directly{GridMethod::direct};

using Conductivity = std::function<double(Index, int axis)>;

double uniform(Index /*c*/, int /*axis*/) { return 1; }

// A finite-volume system. Each side conducts `walls[side]` times as well as one of fixed temperature would,
// and a cell with k = 0 is inactive.
struct Conduction {
  Box box;
  Conductivity k = uniform;
  std::array<double, 3> stretch{1, 1, 1};  // the last cell over the first
  std::array<double, 6> walls{1, 1, 1, 1, 1, 1};
  Periodicity periodic{};
  double capacity = 0;

  double width(int axis, int n) const {
    return std::pow(stretch[axis], static_cast<double>(n) / box.extent(axis));
  }

  RandomStencil stencil() const {
    RandomStencil given(box, 1, periodic);
    for (unsigned n = 0; n < box.size(); ++n) {
      const Index c = box.cell(n);
      const double volume = width(0, c.i) * width(1, c.j) * width(2, c.k);
      given.row_sum[n] = k(c, 0) > 0 ? capacity * volume : 0;
      given.b[n] *= k(c, 0) > 0 ? volume : 0;
      for (int axis = 0; axis < 3; ++axis) {
        const int length = box.extent(axis);
        const auto half = [&](Index at) { return 0.5 * width(axis, at[axis]) / k(at, axis); };
        const double area = volume / width(axis, c[axis]);
        const bool joined = c[axis] > 0 || wraps(box, periodic, axis);
        given.lower[axis][n] =
            joined ? area / (half(c) + half(c.with(axis, (c[axis] + length - 1) % length))) : 0;
        if (periodic[axis] || length == 1) continue;
        given.row_sum[n] +=
            area / half(c) *
            ((c[axis] == 0 ? walls[2 * axis] : 0) + (c[axis] == length - 1 ? walls[2 * axis + 1] : 0));
      }
    }
    if (std::ranges::max(given.row_sum) > 0) return given;
    const double mean = std::reduce(given.b.begin(), given.b.end()) / static_cast<double>(box.size());
    for (double& value : given.b) value -= mean;
    return given;
  }
};

struct Solution {
  SolveReport report;
  SolverChoice choice;
  std::vector<double> x;
  double residual;
};

class Stencils : public OnEachBackend {
 protected:
  Solution solve(const Conduction& conduction, const SolverOptions& requested, double tolerance = 1e-8,
                 Reuse reuse = Reuse::once) {
    const RandomStencil given = conduction.stencil();
    StencilProblem problem(context(), given);
    Widths widths;
    for (int axis = 0; axis < 3; ++axis) {
      for (int n = 0; n < given.box.extent(axis); ++n) widths[axis].push_back(conduction.width(axis, n));
    }
    problem.faces.set_widths(widths);
    problem.matrix.set_singular(std::ranges::max(given.row_sum) == 0);
    StencilSolver solver(problem.matrix, requested, reuse);
    solver.factor(context());
    const SolveReport report = solver.solve(context(), problem.b, problem.x, {tolerance});

    const std::vector<double> x = problem.x.to_host();
    return {report, solver.choice(), x, residual_of(given, x)};
  }

  static double residual_of(const RandomStencil& given, const std::vector<double>& x) {
    std::vector<double> r(x.size());
    given.csr().multiply(x, r);
    std::ranges::transform(given.b, r, r.begin(), std::minus{});
    return std::sqrt(dot(r, r) / dot(given.b, given.b));
  }

  void expect_multigrid_within(int iterations, const Conduction& conduction, double tolerance = 1e-8) {
    const Solution solution = solve(conduction, by_multigrid, tolerance);
    EXPECT_LE(solution.residual, tolerance);
    EXPECT_LE(solution.report.iterations, iterations);
  }

  void expect_direct(const Conduction& conduction) {
    const Solution solution = solve(conduction, directly);
    EXPECT_LT(solution.residual, 1e-9);
    EXPECT_EQ(solution.report.iterations, 1);
  }

  static double dot(const std::vector<double>& a, const std::vector<double>& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
  }
};
INSTANTIATE_TEST_SUITE_P(On, Stencils, each_backend(), backend_label);

TEST_P(Stencils, MultigridAgreesWithIlu0OnGridsOfAnySize) {
  const auto graded = [](Index c, int /*axis*/) { return 2 + std::sin(0.3 * c.i + 0.2 * c.j * c.k); };
  for (const Box& box : {box_of(50, 50, 7), box_of(37, 53), box_of(97, 61, 33), box_of(1), box_of(1, 1, 999),
                         box_of(3, 1, 2)}) {
    const Conduction conduction{.box = box, .k = graded, .capacity = box.size() == 1 ? 1.0 : 0.0};
    const Solution solution = solve(conduction, by_multigrid, 1e-11);
    EXPECT_LT(relative_error(solution.x, solve(conduction, by_ilu0, 1e-11).x), 1e-8) << box.size();
    EXPECT_LE(solution.report.iterations, 22) << box.size();
  }
}

TEST_P(Stencils, MultigridTakesAsFewIterationsOnAFineGrid) {
  const int coarse = solve({box_of(16, 16, 16)}, by_multigrid).report.iterations;
  EXPECT_LE(coarse, 8);
  expect_multigrid_within(coarse + 2, {box_of(80, 80, 80)});
}

TEST_P(Stencils, MultigridCopesWithJumpsAndInactiveCells) {
  const auto inclusions = [](double inside) {
    return [=](Index c, int /*axis*/) { return c.i % 13 > 7 && c.j % 11 > 4 && c.k % 9 > 2 ? inside : 1; };
  };
  expect_multigrid_within(16, {box_of(41, 38, 30), inclusions(0)});
  expect_multigrid_within(16, {box_of(41, 38, 30), inclusions(1e-7)});
  expect_multigrid_within(25, {box_of(41, 38, 30), inclusions(1e7)}, 1e-6);
  for (const PreconditionerKind kind : {PreconditionerKind::jacobi, PreconditionerKind::ilu0})
    EXPECT_LE(solve({box_of(21, 18, 10), inclusions(0)}, {.preconditioner = kind}).residual, 1e-8);
}

// Without the relaxation of inclusions, these take 175 to 217 iterations.
TEST_P(Stencils, MultigridCopesWithRandomInclusions) {
  const Box box = box_of(40, 38, 36);
  for (const std::pair<double, int>& limit : {std::pair{0.1, 33}, {0.2, 50}, {0.28, 78}}) {
    const double share = limit.first;
    std::mt19937_64 random(2);
    const std::vector<double> draws = random_values(box.size(), 0, 1, random);
    expect_multigrid_within(
        limit.second, {box, [&](Index c, int /*axis*/) { return draws[box.number(c)] < share ? 1e4 : 1; }});
  }
}

TEST_P(Stencils, AResumedSolveKeepsWhatItHasGained) {
  std::mt19937_64 random(4);
  const Box box = box_of(36, 34, 32);
  const std::vector<double> draws = random_values(box.size(), 0, 1, random);
  const RandomStencil given =
      Conduction{box, [&](Index c, int /*axis*/) { return draws[box.number(c)] < 0.2 ? 1e4 : 1; }}.stencil();
  StencilProblem problem(context(), given);
  StencilSolver solver(problem.matrix, by_multigrid);
  solver.factor(context());
  const int at_once = solver.solve(context(), problem.b, problem.x, {1e-9}).iterations;
  const int first = solver.solve(context(), problem.b, problem.x, {1e-7}).iterations;
  const Guess last{.norm_of_b = std::sqrt(dot(given.b, given.b)), .resumes = true};
  const SolveReport second = solver.solve(context(), problem.b, problem.x, {1e-9}, last);
  EXPECT_LE(residual_of(given, problem.x.to_host()), 1e-9);
  EXPECT_LT(first + second.iterations, 1.2 * at_once);
}

// Such a solve reports the iteration's own residual.
TEST_P(Stencils, OneIterationFromAGuessReportsItsResidualToSixDigits) {
  const RandomStencil given(box_of(23, 18, 11), 8);
  StencilProblem problem(context(), given);
  StencilSolver solver(problem.matrix, by_multigrid);
  solver.factor(context());
  const double before = solver.solve(context(), problem.b, problem.x, {1e-2}).residual;
  const Guess last{std::sqrt(dot(given.b, given.b))};
  const SolveReport report = solver.solve(context(), problem.b, problem.x, {0.9 * before}, last);
  EXPECT_EQ(report.iterations, 1);
  EXPECT_NEAR(residual_of(given, problem.x.to_host()) / report.residual, 1, 1e-6);
}

// Each right-hand side combines four fixed ones at random, with a new part of 1e-7 of their size.
TEST_P(Stencils, EarlierSolutionsLeaveOnlyWhatIsNewToSolveAndNeverDrift) {
  const Box box = box_of(21, 14, 6);
  for (const double wall : {1.0, 0.0}) {
    const RandomStencil given(box, 3, {false, true, false}, wall);
    const HostCsr csr = given.csr();
    StencilProblem problem(context(), given);
    problem.matrix.set_singular(wall == 0);
    StencilSolver solver(problem.matrix, by_multigrid);
    solver.factor(context());
    EarlierSolutions earlier(context(), problem.matrix);
    std::mt19937_64 random(5);
    const std::vector<double> shapes = random_values(4 * box.size(), -1, 1, random);
    int iterations = 0;
    for (int n = 0; n < 200; ++n) {
      std::vector<double> exact = random_values(box.size(), -1e-7, 1e-7, random);
      const std::vector<double> weights = random_values(4, -1, 1, random);
      for (std::size_t m = 0; m < shapes.size(); ++m) exact[m / 4] += weights[m % 4] * shapes[m];
      std::vector<double> b(exact.size());
      csr.multiply(exact, b);
      problem.b = Field<>(context(), box, b);
      const SolveReport report = earlier.solve(context(), solver, problem.b, problem.x, {1e-8});
      ASSERT_EQ(report.status, SolveStatus::converged);
      iterations += report.iterations;

      std::vector<double> x = problem.x.to_host();
      const double level = wall == 0 ? x[0] - exact[0] : 0;
      ASSERT_LT(std::fabs(level), 10) << n;
      for (double& value : x) value -= level;
      ASSERT_LT(relative_error(x, exact), 1e-6) << n;
    }
    EXPECT_LT(iterations, 0.5 * 200 * solver.solve(context(), problem.b, problem.x, {1e-8}).iterations);
  }
}

TEST_P(Stencils, MultigridCopesWithFilmsWhereverTheyLie) {
  for (const int first : {9, 10, 11}) {
    const auto films = [=](Index c, int /*axis*/) { return c.k == first || c.k == first + 13 ? 1e-3 : 1; };
    expect_multigrid_within(12, {.box = box_of(34, 34, 34), .k = films, .walls = {0.02, 0, 0, 0, 0, 0}});
  }
}

TEST_P(Stencils, MultigridMergesAcrossAFilmInAThinPlate) {
  const auto plate = [](Index c, int axis) { return (c.k == 4 ? 0.1 : 1) * (axis == 2 ? 1e3 : 1); };
  expect_multigrid_within(12, {.box = box_of(64, 64, 9), .k = plate, .walls = {1, 0, 0, 1, 0, 0}});
}

TEST_P(Stencils, GeneralFactorsCopeWithInactiveCells) {
  const Conduction notched{box_of(12, 9, 7),
                           [](Index c, int /*axis*/) { return c.i > 7 && c.j > 4 ? 0 : 1; }};
  const std::vector<double> expected = solve(notched, by_multigrid, 1e-11).x;
  for (const PreconditionerKind kind : {PreconditionerKind::ilu0, PreconditionerKind::ic0}) {
    const Solution solution = solve(notched, {GridMethod::pcg, kind, TriangularMethod::levels}, 1e-11);
    EXPECT_LT(relative_error(solution.x, expected), 1e-8);
  }
}

TEST_P(Stencils, MultigridCopesWithStretchingAndAnisotropy) {
  expect_multigrid_within(14, {.box = box_of(40, 37, 33), .stretch = {1000, 1e-3, 30}});
  expect_multigrid_within(12,
                          {box_of(40, 37, 33), [](Index /*c*/, int axis) { return axis == 1 ? 1e4 : 1; }});
  // No coarsening suits both halves, so multigrid needs line smoothing.
  const auto crossed = [](Index c, int axis) { return axis == (c.k < 16 ? 0 : 1) ? 1e3 : 1; };
  expect_multigrid_within(20, {box_of(40, 37, 33), crossed});
}

TEST_P(Stencils, MultigridSolvesSingularProblems) {
  expect_multigrid_within(12, {.box = box_of(35, 30, 21), .walls = {}});
  expect_multigrid_within(12, {.box = box_of(35, 30, 21), .periodic = {true, true, true}});
  expect_multigrid_within(14,
                          {.box = box_of(75, 64), .stretch = {1, 100, 1}, .walls = {}, .periodic = {true}});
}

TEST_P(Stencils, ACycleIsSymmetricAndPositive) {
  const Box box = box_of(23, 18, 13);
  StencilProblem u(context(), RandomStencil(box, 1, {false, true, false}));
  StencilProblem v(context(), RandomStencil(box, 2));
  Multigrid cycle(u.matrix);
  cycle.analyse(context());
  cycle.factor(context());
  cycle.apply(context(), u.b.data(), u.x.data());
  cycle.apply(context(), v.b.data(), v.x.data());
  const double energy = dot(u.b.to_host(), u.x.to_host());
  EXPECT_GT(energy, 0);
  EXPECT_NEAR(dot(u.b.to_host(), v.x.to_host()), dot(v.b.to_host(), u.x.to_host()), 1e-6 * energy);
}

TEST_P(Stencils, TheDirectMethodSolvesSeededSeparableProblemsAtOnce) {
  std::mt19937 random(11);
  const auto one_of = [&](auto... choices) { return std::array{choices...}[random() % sizeof...(choices)]; };
  for (int trial = 0; trial < 40; ++trial) {
    SCOPED_TRACE(trial);
    Conduction conduction{box_of(one_of(2, 7, 24), one_of(1, 2, 9, 16), one_of(1, 3, 12))};
    for (int axis = 0; axis < 3; ++axis) {
      conduction.stretch[axis] = one_of(1.0, 1.0, 20.0);
      conduction.periodic[axis] = one_of(false, false, true);
    }
    for (double& wall : conduction.walls) wall = one_of(0.0, 1.0, 0.3);
    conduction.capacity = one_of(0.0, 0.5);
    const int layered = one_of(0, 1, 2);
    if (one_of(true, false))
      conduction.k = [=](Index c, int axis) { return 1 + axis + 50.0 * (c[layered] % 3); };
    expect_direct(conduction);
  }
}

TEST_P(Stencils, PscrAgreesWithTheDirectMethodOnSeededPlanesOfAnySize) {
  std::mt19937 random(5);
  const auto one_of = [&](auto... choices) { return std::array{choices...}[random() % sizeof...(choices)]; };
  for (int trial = 0; trial < 60; ++trial) {
    SCOPED_TRACE(trial);
    const int first = one_of(0, 1, 2);
    const int second = (first + 1) % 3;
    const int rows = trial < 24 ? trial + 1 : 1 + static_cast<int>(random() % 300);
    Conduction conduction{box_of(1, 1, 1).with(first, 0, rows).with(second, 0, one_of(2, 37, 150))};
    conduction.stretch = {one_of(1.0, 20.0), one_of(1.0, 20.0), 5};
    conduction.periodic[second] = one_of(false, false, true);
    for (double& wall : conduction.walls) wall = trial % 7 == 0 ? 0 : one_of(0.0, 1.0, 0.3);
    conduction.capacity = trial % 7 == 0 ? 0 : one_of(0.0, 0.5);
    if (one_of(true, false))
      conduction.k = [=](Index c, int axis) { return 1 + axis + 50.0 * (c[second] % 3); };
    Solution found = solve(conduction, {.method = GridMethod::pscr, .radix = one_of(2, 4)});
    EXPECT_LT(found.residual, 1e-9);
    EXPECT_EQ(found.report.iterations, 1);
    const std::vector<double> expected = solve(conduction, directly).x;
    const double offset = std::ranges::max(conduction.stencil().row_sum) > 0 ? 0 : found.x[0] - expected[0];
    for (double& value : found.x) value -= offset;
    EXPECT_LT(relative_error(found.x, expected), 1e-9);
  }
}

TEST_P(Stencils, PscrSolvesThePublishedNumberOfLines) {
  const StencilProblem problem(context(), Conduction{box_of(255, 255)}.stencil());
  for (const auto& [radix, lines] : {std::pair{2, 3331}, {4, 1623}}) {
    PscrSolver solver(problem.matrix, radix);
    solver.factor(context());
    EXPECT_EQ(solver.line_count(), lines);
  }
}

TEST_P(Stencils, TheHostsShareOfTheLinesChangesNoResult) {
  for (const Conduction& conduction :
       {Conduction{box_of(20, 17, 30), uniform, {3, 1, 9}}, Conduction{box_of(40, 33)},
        Conduction{.box = box_of(192, 192, 4), .periodic = {true, true, false}}}) {
    const std::vector<double> alone = solve(conduction, directly).x;
    for (const double share : {0.3, 1.0}) {
      const Solution shared = solve(conduction, {.method = GridMethod::direct, .host_share = share});
      EXPECT_LT(relative_error(shared.x, alone), 1e-12);
      EXPECT_EQ(shared.report.iterations, 1);
    }
  }
}

// Only axes this long take an FFT on both back ends.
TEST_P(Stencils, TheDirectMethodTransformsLongAxesOfEitherParity) {
  for (const int n : {770, 777}) {
    expect_direct({.box = box_of(n, 140), .stretch = {1, 3, 1}});
    expect_direct({.box = box_of(140, n), .stretch = {3, 1, 1}, .walls = {1, 0, 0, 0}});
    expect_direct({.box = box_of(140, 1, n), .stretch = {3, 1, 1}, .periodic = {false, false, true}});
  }
}

TEST_P(Stencils, TheDirectMethodTransformsPeriodicPlanesAtOnce) {
  const auto layered = [](Index c, int axis) { return 1 + axis + 50.0 * (c.k % 3); };
  for (const auto& [n, m] : {std::pair(192, 225), std::pair(225, 200)}) {
    expect_direct({.box = box_of(n, m), .periodic = {true, true, false}, .capacity = 0.1});
    expect_direct(
        {.box = box_of(n, m, 5), .k = layered, .stretch = {1, 1, 3}, .periodic = {true, true, false}});
    expect_direct(
        {.box = box_of(n, 6, m), .stretch = {1, 3, 1}, .walls = {}, .periodic = {true, false, true}});
  }
}

TEST_P(Stencils, CholeskySolvesSeededProblemsAtOnceEvenIfSingular) {
  std::mt19937 random(5);
  const auto one_of = [&](auto... choices) { return std::array{choices...}[random() % sizeof...(choices)]; };
  for (int trial = 0; trial < 40; ++trial) {
    SCOPED_TRACE(trial);
    Conduction conduction{box_of(one_of(2, 7, 24), one_of(1, 2, 9), one_of(1, 3, 8))};
    for (int axis = 0; axis < 3; ++axis) conduction.periodic[axis] = one_of(false, false, true);
    conduction.walls.fill(one_of(0.0, 0.3));
    conduction.capacity = one_of(0.0, 0.5);
    const double inside = conduction.capacity > 0 ? one_of(0.0, 1e3) : 1e-3;
    conduction.k = [=](Index c, int axis) { return (c.i + 2 * c.j + 3 * c.k) % 5 == 1 ? inside : 1 + axis; };
    const Solution solution = solve(conduction, by_cholesky);
    EXPECT_LT(solution.residual, 1e-9);
    EXPECT_EQ(solution.report.iterations, 1);
  }
}

TEST_P(Stencils, Ilu0SolvesALineAtOnceInLittleMemory) {
  const Box line = box_of(1, 20000);
  const auto graded = [](Index c, int /*axis*/) { return 2 + std::sin(0.3 * c.j); };
  const Solution solution = solve({.box = line, .k = graded, .capacity = 1e-3}, by_ilu0);
  EXPECT_LT(solution.residual, 1e-10);
  EXPECT_EQ(solution.report.iterations, 1);
  EXPECT_LT(StencilSolver::bytes(Partition(line, {}), by_ilu0, GetParam()), 256 * line.size());
}

TEST_P(Stencils, AutoFactorsOnlyASmallMatrixThatIsSolvedRepeatedly) {
  const auto spotted = [](Index c, int /*axis*/) { return c == Index{3, 4, 0} ? 2 : 1; };
  const auto factors = [&](const Box& box, Reuse reuse) {
    return solve({box, spotted}, {}, 1e-8, reuse).choice.preconditioner == PreconditionerKind::cholesky;
  };
  EXPECT_FALSE(factors(box_of(60, 40), Reuse::once));
  EXPECT_TRUE(factors(box_of(60, 40), Reuse::a_few_times));
  EXPECT_FALSE(factors(box_of(120, 100), Reuse::a_few_times));
  EXPECT_TRUE(factors(box_of(120, 100), Reuse::many_times));
  EXPECT_FALSE(factors(box_of(24, 24, 24), Reuse::many_times));
  const auto extreme = [](Index c, int /*axis*/) { return c.i / 4 == 3 && c.j / 4 == 3 ? 1e12 : 1; };
  EXPECT_NE(solve({box_of(60, 40), extreme}, {}, 1e-3, Reuse::many_times).choice.preconditioner,
            PreconditionerKind::cholesky);
  EXPECT_THROW(solve({box_of(44, 44, 44)}, by_cholesky), InputError);
}

// A GPU replays the cycle as a graph after its first few runs.
TEST_P(Stencils, RepeatedCyclesFollowTheMatrixToTheBit) {
  const auto crossed = [](Index c, int axis) { return axis == (c.k < 16 ? 0 : 1) ? 1e3 : 1; };
  const Conduction before{box_of(40, 37, 33), crossed};
  Conduction after = before;
  after.capacity = 1e-3;
  StencilProblem problem(context(), before.stencil());
  StencilSolver solver(problem.matrix, by_multigrid);
  for (const Conduction& conduction : {before, before, before, after}) {
    const std::vector<double> row_sum = conduction.stencil().row_sum;
    context().copy(problem.matrix.row_sum().data(), Field<>(context(), before.box, row_sum).data(),
                   problem.matrix.size() * sizeof(double));
    solver.factor(context());
    ASSERT_TRUE(solver.solve(context(), problem.b, problem.x, {}).succeeded());
    EXPECT_EQ(problem.x.to_host(), solve(conduction, by_multigrid).x);
  }
}

TEST_P(Stencils, AutoChoosesByTheProblem) {
  const auto spotted = [](Index c, int /*axis*/) { return c == Index{3, 4, 5} ? 1.001 : 1; };
  const auto choice = [&](double capacity) {
    return solve({.box = box_of(12, 11, 10), .k = spotted, .capacity = capacity}, {}).choice.preconditioner;
  };
  EXPECT_EQ(solve({box_of(12, 11, 10)}, {}).choice.method, GridMethod::direct);
  EXPECT_EQ(choice(0), PreconditionerKind::multigrid);
  EXPECT_EQ(choice(4), PreconditionerKind::ilu0);
  EXPECT_EQ(choice(100), PreconditionerKind::jacobi);
  EXPECT_THROW(solve({box_of(12, 11, 10), spotted}, directly), NotSeparable);
}

}  // namespace
}  // namespace heptad
