#include "solvers/matrix/structure.hpp"

#include <gmock/gmock.h>

#include "solvers/graph/algorithms.hpp"
#include "solvers/graph/triangles.hpp"
#include "solvers/matrix/grid_matrix.hpp"
#include "solvers/matrix/stencil_csr.hpp"
#include "solvers/sparse/levels.hpp"
#include "solvers/testing/random_stencil.hpp"
#include "tests/backends.hpp"
#include "tests/solvers/matrices.hpp"

namespace heptad {
namespace {

Count triangles_of_every_triple(const Dense& a) {
  const auto joined = [&](std::size_t i, std::size_t j) { return a[i][j] != 0 || a[j][i] != 0; };
  Count count = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      for (std::size_t k = 0; k < j && joined(i, j); ++k) count += joined(i, k) && joined(j, k) ? 1 : 0;
    }
  }
  return count;
}

using Structure = OnEachBackend;

TEST_P(Structure, AGridHasALevelForEachDiagonalPlaneAndNoTriangle) {
  const HostCsr host = RandomStencil(box_of(31, 7, 12), 1).csr();
  const Csr matrix(context(), host);
  EXPECT_EQ(count_levels(context(), matrix, Triangle::lower), 31 + 7 + 12 - 2);
  EXPECT_EQ(count_levels(context(), matrix, Triangle::upper), 31 + 7 + 12 - 2);
  EXPECT_EQ(TriangleCounter(context(), host).count(context()), 0);
  const Csr red_black(context(), permuted(host, graph::multicolour_order(context(), host)));
  EXPECT_EQ(count_levels(context(), red_black, Triangle::lower), 2);
}

TEST_P(Structure, EachTriangleOfAMatrixHasItsOwnLevels) {
  const Csr matrix(context(), sparse_of({{0, 0, 0, 1}, {1, 1, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 1}}));
  EXPECT_EQ(count_levels(context(), matrix, Triangle::lower), 4);
  EXPECT_EQ(count_levels(context(), matrix, Triangle::upper), 2);
}

TEST_P(Structure, TrianglesEqualACountOfEveryTripleAtEveryLaunch) {
  std::mt19937_64 random(2);
  for (const double others : {0.0, 3.0, 20.0, 120.0}) {
    Dense a = dominant_matrix(120, others, false, random);
    std::ranges::fill(a[17], others);
    TriangleCounter counter(context(), sparse_of(a));
    for (int team = 1; team <= 32; team *= 2) {
      EXPECT_EQ(counter.count(context(), {team, 32 * team}), triangles_of_every_triple(a));
    }
  }
}

TEST_P(Structure, AStencilBecomesTheCsrBuiltApartFromIt) {
  for (const Box& box : {box_of(1), box_of(2, 2, 2), box_of(9, 1, 3), box_of(5, 6, 7)}) {
    for (const Periodicity periodic : {Periodicity{}, {true, false, true}, {false, true, true}}) {
      const RandomStencil given(box, 3, periodic);
      const HostCsr expected = given.csr();
      const HostCsr found = csr_of(context(), StencilProblem(context(), given).matrix).to_host();
      EXPECT_EQ(found.starts, expected.starts);
      EXPECT_EQ(found.columns, expected.columns);
      EXPECT_THAT(found.values, testing::Pointwise(testing::DoubleNear(1e-14), expected.values));
    }
  }
}

INSTANTIATE_TEST_SUITE_P(On, Structure, each_backend(), backend_label);

TEST(GridRecognition, FindsTheBoxAndItsValues) {
  for (const Box& box : {box_of(9), box_of(4, 11), box_of(2, 2, 2), box_of(5, 3, 8)}) {
    const RandomStencil given(box, 4);
    const std::optional<GridMatrix> grid = recognise_grid(given.csr());
    ASSERT_TRUE(grid);
    EXPECT_EQ(grid->box.hi, box.hi);
    EXPECT_EQ(grid->lower, given.lower);
    Context host(Backend::cpu);
    const Csr stored(host, given.csr());
    FaceCoefficients faces(host, grid->box, {});
    Stencil stencil(host, faces);
    EXPECT_TRUE(gather_stencil(host, stored.in(), stored.entries(), faces, stencil));
    EXPECT_THAT(stencil.row_sum().to_host(), testing::Pointwise(testing::DoubleNear(1e-14), given.row_sum));
    EXPECT_TRUE(grid->has_positive_pivots());
  }
}

TEST(GridRecognition, IsNotFooledByALikeness) {
  EXPECT_FALSE(recognise_grid(RandomStencil(box_of(5, 6, 7), 4, {true, false, false}).csr()));
  // The bands of a 2 x 2 grid, but the first runs on from one line into the next.
  EXPECT_FALSE(recognise_grid(sparse_of({{4, 1, 1, 0}, {1, 4, 1, 1}, {1, 1, 4, 1}, {0, 1, 1, 4}})));
  HostCsr convective = RandomStencil(box_of(5, 6, 7), 4).csr();
  convective.values[1] *= 1 + 1e-9;
  EXPECT_FALSE(recognise_grid(convective));
  EXPECT_FALSE(recognise_grid(sparse_of({{1, 2}, {2, 1}}))->has_positive_pivots());
}

}  // namespace
}  // namespace heptad
