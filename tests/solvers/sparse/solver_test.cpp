#include <gmock/gmock.h>

#include "solvers/sparse/sparse_solver.hpp"
#include "solvers/testing/random_stencil.hpp"
#include "tests/backends.hpp"
#include "tests/solvers/matrices.hpp"

namespace heptad {
namespace {

class SparseSolve : public OnEachBackend {
 protected:
  struct Solved {
    SparseOptions used;
    SolveReport report;
    double error;
  };

  Solved solve_for(const HostCsr& matrix, const std::vector<double>& x, const SparseOptions& options = {}) {
    std::vector<double> b(x.size());
    matrix.multiply(x, b);
    SparseSolver solver(context(), matrix, options);
    solver.load(b);
    solver.analyse(context());
    solver.factor(context());
    const SolveReport report = solver.solve(context(), {1e-11, 2000});
    return {solver.options(), report, relative_error(solver.solution(), x)};
  }

  std::mt19937_64 random{1};
};

// r . A r = 0 holds for every r if A is skew-symmetric, and for a load on a saddle point's constraints.
TEST_P(SparseSolve, BicgstabOutlivesABreakdownInItsFirstStep) {
  SparseOptions options;
  options.preconditioner = PreconditionerKind::none;
  for (const int rows : {2, 6, 20}) {
    Dense skew(rows, std::vector<double>(rows));
    for (int n = 1; n < rows; ++n) skew[n - 1][n] = -(skew[n][n - 1] = n % 2 == 1 ? 4 : 1);
    const Solved solved = solve_for(sparse_of(skew), random_values(rows, -1, 1, random), options);
    EXPECT_EQ(solved.report.status, SolveStatus::converged) << rows;
    EXPECT_LT(solved.error, 1e-9) << rows;
  }
  EXPECT_LT(solve_for(sparse_of({{2, 0, 1}, {0, 3, 1}, {1, 1, 0}}), {3, 2, -6}, options).error, 1e-9);
}

TEST_P(SparseSolve, FindsAKnownSolutionWithEveryPreconditionerAndOrdering) {
  for (const bool symmetric : {true, false}) {
    const HostCsr matrix = sparse_of(dominant_matrix(300, 8, symmetric, random));
    const std::vector<double> x = random_values(300, -1, 1, random);
    for (const PreconditionerKind kind : general_preconditioners) {
      if (kind == PreconditionerKind::ic0 && !symmetric) continue;
      for (const bool multicolour : {false, true}) {
        SparseOptions options;
        options.preconditioner = kind;
        options.multicolour = multicolour;
        const Solved solved = solve_for(matrix, x, options);
        EXPECT_EQ(solved.used.method, symmetric ? KrylovMethod::pcg : KrylovMethod::bicgstab);
        EXPECT_EQ(solved.report.status, SolveStatus::converged);
        EXPECT_LT(solved.error, 1e-8) << name_of(kind);
      }
    }
  }
}

TEST_P(SparseSolve, AGridTakesThePathWithNoAnalysisInTheSameIterations) {
  for (const Box& box : {box_of(23, 17, 19), box_of(40, 70), box_of(300)}) {
    const HostCsr matrix = RandomStencil(box, 2).csr();
    const std::vector<double> x = random_values(box.size(), -1, 1, random);
    for (const KrylovMethod method : {KrylovMethod::pcg, KrylovMethod::bicgstab}) {
      SparseOptions options;
      options.method = method;
      const Solved grid = solve_for(matrix, x, options);
      options.factor.triangular = TriangularMethod::levels;
      const Solved general = solve_for(matrix, x, options);
      EXPECT_EQ(grid.used.factor.triangular, TriangularMethod::grid);
      EXPECT_EQ(general.used.factor.triangular, TriangularMethod::levels);
      EXPECT_NEAR(grid.report.iterations, general.report.iterations, method == KrylovMethod::pcg ? 1 : 8);
      EXPECT_LT(std::max(grid.error, general.error), 1e-7);
    }
  }
}

TEST_P(SparseSolve, TheScaleOfTheMatrixDoesNotMatter) {
  const HostCsr grid = RandomStencil(box_of(9, 8, 7), 2).csr();
  const std::vector<double> x = random_values(grid.rows(), -1, 1, random);
  SparseOptions options;
  options.factor.triangular = TriangularMethod::sync_free;
  const int iterations = solve_for(grid, x, options).report.iterations;
  for (const double scale : {1e-200, 1e200}) {
    HostCsr scaled = grid;
    for (double& value : scaled.values) value *= scale;
    EXPECT_NEAR(solve_for(scaled, x, options).report.iterations, iterations, 1) << scale;
  }
}

TEST_P(SparseSolve, AnExactFactorNeedsOneIteration) {
  for (const bool symmetric : {true, false}) {
    const HostCsr matrix = sparse_of(dominant_matrix(50, 50, symmetric, random));
    EXPECT_EQ(solve_for(matrix, random_values(50, -1, 1, random)).report.iterations, 1);
  }
}

TEST_P(SparseSolve, AZeroRightHandSideTakesNoIteration) {
  const Solved solved = solve_for(sparse_of(dominant_matrix(20, 3, false, random)), std::vector<double>(20));
  EXPECT_EQ(solved.report.status, SolveStatus::converged);
  EXPECT_EQ(solved.report.iterations, 0);
  EXPECT_EQ(solved.error, 0);
}

// b is the first unit vector and row 1 has only its diagonal, so every later residual is orthogonal to b.
TEST_P(SparseSolve, BicgstabRestartsAfterABreakdown) {
  SparseOptions options;
  options.preconditioner = PreconditionerKind::none;
  const Solved solved = solve_for(sparse_of({{1, 0, 0}, {-3, 2, 1}, {-1, -2, 3}}), {1, 1, 1}, options);
  EXPECT_EQ(solved.report.status, SolveStatus::converged);
  EXPECT_LT(solved.error, 1e-10);
}

// The right-hand side is in the null space, so no Krylov space holds the solution.
TEST_P(SparseSolve, BicgstabWithNoWayOnFails) {
  SparseOptions options;
  options.preconditioner = PreconditionerKind::none;
  EXPECT_EQ(solve_for(sparse_of({{1, -1}, {1, -1}}), {1, 2}, options).report.status, SolveStatus::broke_down);
}

INSTANTIATE_TEST_SUITE_P(On, SparseSolve, each_backend(), backend_label);

}  // namespace
}  // namespace heptad
