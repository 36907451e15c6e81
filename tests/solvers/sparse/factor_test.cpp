#include <gmock/gmock.h>

#include <bit>

#include "heptad/errors.hpp"
#include "solvers/sparse/incomplete_factor.hpp"
#include "solvers/testing/random_stencil.hpp"
#include "tests/backends.hpp"
#include "tests/solvers/matrices.hpp"

namespace heptad {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

// Dense elimination that drops what falls outside the pattern.
std::vector<double> dense_ilu0_solve(const Dense& a, std::vector<double> x) {
  const int size = static_cast<int>(a.size());
  Dense f = a;
  for (int k = 0; k < size; ++k) {
    for (int i = k + 1; i < size; ++i) {
      if (a[i][k] == 0) continue;
      f[i][k] /= f[k][k];
      for (int j = k + 1; j < size; ++j) f[i][j] -= a[i][j] == 0 ? 0 : f[i][k] * f[k][j];
      x[i] -= f[i][k] * x[k];
    }
  }
  for (int i = size - 1; i >= 0; --i) {
    for (int j = i + 1; j < size; ++j) x[i] -= f[i][j] * x[j];
    x[i] /= f[i][i];
  }
  return x;
}

class Factor : public OnEachBackend {
 protected:
  static std::vector<FactorOptions> every_way() {
    using enum TriangularMethod;
    std::vector<FactorOptions> ways{{levels}, {sync_free}, {sync_free_sorted}};
    if (GetParam() == Backend::cpu) {
      ways.push_back({sequential});
    } else {
      ways.insert(ways.end(),
                  {{cusparse}, {.triangular = cusparse, .cusparse_split = true, .cusparse_levels = true}});
    }
    return ways;
  }

  std::unique_ptr<IncompleteFactor> factored(const Csr& matrix, const FactorOptions& options) {
    auto factor = make_incomplete_factor(context(), matrix, options);
    factor->analyse(context());
    factor->factor(context());
    return factor;
  }

  // The output starts as NaNs.
  std::vector<double> applied(IncompleteFactor& factor, const std::vector<double>& b) {
    const Buffer<double> r(context(), b);
    Buffer<double> z(context(), std::vector<double>(b.size(), NAN));
    factor.apply(context(), r.data(), z.data());
    return z.to_host();
  }
};

TEST_P(Factor, EveryMethodEqualsDenseElimination) {
  std::mt19937_64 random(1);
  for (const auto& [rows, others] :
       {std::pair{1, 0.0}, {2, 2}, {40, 0}, {67, 2}, {130, 7}, {201, 30}, {150, 150}}) {
    for (const bool symmetric : {false, true}) {
      const Dense a = dominant_matrix(rows, others, symmetric, random);
      const std::vector<double> b = random_values(rows, -1, 1, random);
      const std::vector<double> expected = dense_ilu0_solve(a, b);
      const Csr matrix(context(), sparse_of(a));
      for (FactorOptions way : every_way()) {
        SCOPED_TRACE(testing::Message() << rows << " rows by " << name_of(way.triangular));
        EXPECT_LT(relative_error(applied(*factored(matrix, way), b), expected), 1e-13);
        way.cholesky = symmetric;
        EXPECT_LT(relative_error(applied(*factored(matrix, way), b), expected), 1e-13);
      }
    }
  }
}

TEST_P(Factor, ManyThreadsGiveTheSequentialResultAndRepeatIt) {
  const RandomStencil given(box_of(50, 45, 41), 2, {true, false, true});
  const HostCsr host = given.csr();
  PlainCsrPcg plain(host);
  plain.factor();
  std::vector<double> expected(host.rows());
  plain.apply(given.b, expected);
  const Csr matrix(context(), host);
  for (const FactorOptions& way : every_way()) {
    const auto factor = factored(matrix, way);
    const std::vector<double> first = applied(*factor, given.b);
    EXPECT_LT(relative_error(first, expected), 1e-13) << name_of(way.triangular);
    if (way.triangular != TriangularMethod::cusparse) {
      EXPECT_EQ(applied(*factored(matrix, way), given.b), first);
    }
  }
}

TEST_P(Factor, NewValuesReuseTheAnalysisAndNoStaleWork) {
  std::mt19937_64 random(3);
  HostCsr host = sparse_of(dominant_matrix(90, 6, false, random));
  const std::vector<double> b = random_values(90, -1, 1, random);
  for (const FactorOptions& way : every_way()) {
    Csr matrix(context(), host);
    const auto factor = factored(matrix, way);
    std::vector<double> expected = applied(*factor, b);
    EXPECT_LT(relative_error(applied(*factor, b), expected), 1e-15);

    for (double& value : host.values) value *= 2;
    for (double& value : expected) value /= 2;
    matrix.values.upload(host.values);
    factor->factor(context());
    EXPECT_LT(relative_error(applied(*factor, b), expected), 1e-14) << name_of(way.triangular);
  }
}

TEST_P(Factor, ANegativePivotGetsTheFirstShiftThatCuresIt) {
  const Csr matrix(context(), sparse_of(kershaw_matrix()));
  for (FactorOptions way : every_way()) {
    EXPECT_EQ(factored(matrix, way)->shift(), 0);
    way.positive_pivots = true;
    const auto factor = factored(matrix, way);
    // The last pivot is positive once the diagonal exceeds the square root of 12: a shift of 0.155.
    EXPECT_DOUBLE_EQ(factor->shift(), 0.256);
    EXPECT_EQ(factor->failed_row(), 3);
    Dense shifted = kershaw_matrix();
    for (int i = 0; i < 4; ++i) shifted[i][i] *= 1.256;
    EXPECT_LT(relative_error(applied(*factor, {1, 2, 3, 4}), dense_ilu0_solve(shifted, {1, 2, 3, 4})), 1e-13);
  }
}

TEST_P(Factor, AMissingOrIncurablePivotNamesItsRow) {
  HostCsr stored_zero = sparse_of({{1, 0, 0}, {0, 1, 1}, {0, 1, 1}});
  stored_zero.values[1] = 0;
  for (const FactorOptions& way : every_way()) {
    EXPECT_THAT([&] { factored(Csr(context(), sparse_of({{1, 0, 0}, {0, 1, 1}, {0, 1, 0}})), way); },
                ThrowsMessage<NumericalError>(HasSubstr("row 3 has no diagonal")));
    EXPECT_THAT([&] { factored(Csr(context(), stored_zero), way); },
                ThrowsMessage<NumericalError>(HasSubstr("pivot of row 2")));
  }
}

TEST_P(Factor, ANanWithEveryBitSetIsPassedOnAndNotWaitedFor) {
  const Csr matrix(context(), sparse_of(kershaw_matrix()));
  for (const auto method : {TriangularMethod::sync_free, TriangularMethod::levels}) {
    EXPECT_THAT(applied(*factored(matrix, {method}), {std::bit_cast<double>(std::int64_t{-1}), 1, 1, 1}),
                testing::Each(testing::IsNan()));
  }
}

INSTANTIATE_TEST_SUITE_P(On, Factor, each_backend(), backend_label);

}  // namespace
}  // namespace heptad
