// The commands for matrices of bands and blocks, against closed forms and known solutions.
#include <nlohmann/json.hpp>
#include <numbers>
#include <random>

#include "solvers/io/matrix_file.hpp"
#include "tests/miniapp/invoke.hpp"

namespace heptad {
namespace {

using testing::DoubleNear;
using testing::Pointwise;

class StructuredMatrices : public CommandTest {
 protected:
  using Entry = std::function<double(int, int)>;

  std::string file_of(int rows, const Entry& entry, const std::string& name = "a.mtx") const {
    HostCsr matrix{rows, {0}, {}, {}};
    for (int i = 0; i < rows; ++i) {
      std::vector<std::pair<int, double>> row;
      for (int j = 0; j < rows; ++j) {
        if (const double value = entry(i, j); value != 0) row.emplace_back(j, value);
      }
      matrix.add_row(row);
    }
    write_matrix_market(scratch.path(name), matrix);
    return scratch.path(name);
  }

  static Entry bands(const std::map<int, double>& values) {
    return [=](int i, int j) { return values.contains(j - i) ? values.at(j - i) : 0; };
  }

  std::string ones(int rows) const {
    write_vector_file(scratch.path("b.mtx"), std::vector<double>(rows, 1));
    return scratch.path("b.mtx");
  }

  static nlohmann::json json(const Arguments& words) {
    const Reply reply = heptad(words, {"--json"});
    EXPECT_THAT(reply, exits(0));
    return nlohmann::json::parse(reply.out);
  }

  // b is A times ones.
  void expect_ones(const std::string& file, int rows, const Arguments& options, double within) const {
    ASSERT_THAT(heptad({"solve", file, "--solution", scratch.path("x.mtx")}, options), exits(0))
        << rows << " rows";
    EXPECT_THAT(read_vector_file(scratch.path("x.mtx"), rows), testing::Each(DoubleNear(1, within)));
  }

  double draw() { return std::uniform_real_distribution(-1.0, 1.0)(random); }

  std::mt19937 random{29};
};
INSTANTIATE_TEST_SUITE_P(On, StructuredMatrices, each_backend(), backend_label);

// Each block's largest entries lie off its diagonal, so it needs pivoting. The last plane is short.
TEST_P(StructuredMatrices, BlockReductionTakesAnyNumberOfPlanes) {
  for (const auto& [block, planes] : {std::pair(1, 9),
                                      {2, 300},
                                      {3, 70},
                                      {4, 5},
                                      {5, 40},
                                      {8, 33},
                                      {9, 1},
                                      {9, 2},
                                      {11, 3},
                                      {13, 6},
                                      {16, 16},
                                      {37, 7},
                                      {70, 13},
                                      {260, 3}}) {
    const int rows = block * planes - (planes > 1 ? block / 2 : 0);
    const std::string file = file_of(rows, [&, size = block](int i, int j) {
      const int first = i / size * size;
      const bool is_large = j == first + (i - first + 1) % std::min(size, rows - first);
      return std::abs(i / size - j / size) > 1 ? 0 : draw() + (is_large ? 3 * size + 1 : 0);
    });
    for (const char* compression : {"0", "1e-8"})
      expect_ones(file, rows,
                  {"--method", "block_cr", "--block", std::to_string(block), "--compression", compression,
                   "--max-iterations", "1", "--tolerance", "1e-13"},
                  1e-11);
  }
}

TEST_P(StructuredMatrices, BlocksOfOverAThousandRowsAreInverted) {
  for (const int block : {520, 1030})
    expect_ones(file_of(2 * block, bands({{-block, -1}, {-1, 0.5}, {0, 4}, {2, -1}, {block, 1}})), 2 * block,
                {"--method", "block_cr", "--block", std::to_string(block), "--max-iterations", "1"}, 1e-11);
}

TEST_P(StructuredMatrices, CoarseCompressionIsRefined) {
  const std::string file = file_of(128 * 9, bands({{-128, -1}, {-1, -1}, {0, 3.99}, {1, -1}, {128, -1}}));
  const auto reply = json({"solve", file, "--method", "block_cr", "--compression", "1e-3"});
  EXPECT_EQ(reply["block"], 128);
  EXPECT_THAT(reply["iterations"].get<int>(), testing::AllOf(testing::Ge(1), testing::Le(5)));
  EXPECT_NEAR(reply["solution_sum"], 128 * 9, 1e-4);
}

TEST_P(StructuredMatrices, ASingularMatrixOrAWrongBlockIsRefused) {
  const std::string file = file_of(60, [](int i, int j) {
    if (i == j) return i == 0 || i == 59 ? 0.1 : 0.2;
    return std::abs(i - j) == 1 ? -0.1 : 0.0;
  });
  for (const char* block : {"1", "4", "12"})
    EXPECT_THAT(heptad({"solve", file, "--rhs", ones(60), "--method", "block_cr", "--block", block}),
                exits(3, "singular"))
        << block;
  EXPECT_THAT(heptad({"solve", file_of(60, bands({{0, 4}, {9, 1}})), "--method", "block_cr", "--block", "4"}),
              exits(2, "9 would do"));
  EXPECT_THAT(heptad({"solve", file, "--block", "4"}), exits(2, "--block goes with"));
}

TEST_P(StructuredMatrices, SplittingSolvesAQuasiTridiagonalMatrix) {
  const std::string file = file_of(1000, bands({{-500, -0.1}, {-1, -1}, {0, 2.5}, {1, -1}, {500, -0.1}}));
  EXPECT_EQ(json({"inspect", file})["structure"], "quasi-tridiagonal");
  const auto reply = json({"solve", file, "--rhs", ones(1000), "--method", "splitting"});
  EXPECT_NEAR(reply["solution_sum"], 2493.8161, 1e-4);
  EXPECT_EQ(reply["iterations"], 12);
  EXPECT_LE(json({"solve", file, "--rhs", ones(1000), "--preconditioner", "tridiagonal"})["iterations"], 8);
  EXPECT_THAT(heptad({"solve", file_of(50, bands({{-9, 3}, {0, 1}, {9, 3}})), "--method", "splitting"}),
              exits(3, "diverges"));
}

TEST_P(StructuredMatrices, StridedBandsAreInterleavedLines) {
  const std::string file = file_of(1000, bands({{-7, -1}, {0, 2}, {7, -1}}));
  EXPECT_EQ(json({"inspect", file})["structure"], "tridiagonal with stride 7");
  EXPECT_NEAR(json({"solve", file, "--rhs", ones(1000), "--method", "lines"})["solution_sum"], 1736592, 1e-4);
  EXPECT_THAT(heptad({"solve", file_of(20, bands({{-1, 1}, {0, 4}, {2, 1}})), "--method", "lines"}),
              exits(2, "bands -k, 0 and k"));
}

TEST_P(StructuredMatrices, BatchesFallBackWhereAPivotVanishes) {
  const std::string file = file_of(96, [](int i, int j) { return i / 32 == j / 32 ? std::abs(i - j) : 0; });
  EXPECT_EQ(json({"inspect", file})["solve_with"], "--method householder --block 32");
  for (const char* precision : {"double", "single"}) {
    const auto reply = json({"solve", file, "--rhs", ones(96), "--method", "householder", "--block", "32",
                             "--precision", precision});
    EXPECT_NEAR(reply["solution_sum"], 6.0 / 31, 1e-12);
    EXPECT_EQ(reply["fallbacks"], 3);
  }
  EXPECT_THAT(heptad({"solve", file, "--method", "ldlt"}), exits(3, "row 1 has a zero pivot"));
  EXPECT_THAT(heptad({"solve", file_of(8, [](int i, int j) { return i / 4 == j / 4; }), "--rhs",
                      scratch.write("b.txt", "1 2 3 4 5 6 7 8"), "--method", "householder"}),
              exits(3, "singular"));
}

TEST_P(StructuredMatrices, BatchesOfEverySizeNeedNoFallback) {
  for (const int block : {2, 5, 31, 32, 33, 64}) {
    const int rows = 9 * block - 1;
    const std::string file = file_of(rows, [&](int i, int j) {
      return i / block == j / block ? std::sin(1.0 * (i + 1) * (j + 1)) + (i == j ? block : 0) : 0;
    });
    for (const char* method : {"ldlt", "householder", "eigen"}) {
      expect_ones(file, rows, {"--method", method}, 1e-12);
      EXPECT_EQ(json({"solve", file, "--method", method})["fallbacks"], 0);
      expect_ones(file, rows, {"--method", method, "--precision", "single"}, 1e-4);
    }
  }
}

TEST_P(StructuredMatrices, EigenvaluesOfAnUnsymmetricPencil) {
  const std::string file = file_of(100, bands({{-1, -1.05}, {0, 2}, {1, -0.95}}));
  for (const char* block : {"1", "10", "33"}) {
    const auto reply = json({"eigen", file, "--block", block, "--count", "3", "--near", "1"});
    EXPECT_THAT(reply["real"].get<std::vector<double>>(),
                Pointwise(DoubleNear(6e-8), {0.9655962, 1.0192401, 1.0738328}));
    EXPECT_THAT(reply["imaginary"].get<std::vector<double>>(), testing::Each(0));
  }
  const auto halved = json(
      {"eigen", file, "--mass", file_of(100, bands({{0, 2}}), "m.mtx"), "--count", "1", "--near", "0.5"});
  EXPECT_NEAR(halved["real"][0], 1.0192401 / 2, 1e-7);
  EXPECT_THAT(
      heptad({"eigen", file_of(300, bands({{-1, -1.5}, {0, 2}, {1, -0.5}})), "--near", "1", "--count", "2"}),
      exits(3));
}

// The shift is an eigenvalue, and makes every diagonal block 0.
TEST_P(StructuredMatrices, ASingularShiftGivesConjugatePairs) {
  const auto reply =
      json({"eigen", file_of(41, bands({{-1, -1}, {0, 2}, {1, 1}})), "--count", "3", "--near", "2"});
  std::vector<double> imaginary = reply["imaginary"];
  std::ranges::sort(imaginary);
  const double next = 2 * std::sin(std::numbers::pi / 42);
  EXPECT_THAT(imaginary, Pointwise(DoubleNear(1e-8), {-next, 0.0, next}));
  EXPECT_THAT(reply["real"].get<std::vector<double>>(), testing::Each(DoubleNear(2, 1e-8)));
}

TEST_P(StructuredMatrices, AllEigenvaluesOfASmallMatrixAndOnlyFiniteOnes) {
  const std::string file = file_of(5, [](int i, int j) { return i == j ? 1 + i / 3 : 0; });
  EXPECT_THAT(json({"eigen", file})["real"].get<std::vector<double>>(),
              Pointwise(DoubleNear(1e-12), {1, 1, 1, 2, 2}));
  const std::string mass = file_of(5, [](int i, int j) { return i == j && i > 2; }, "m.mtx");
  EXPECT_THAT(json({"eigen", file, "--mass", mass, "--count", "2"})["real"].get<std::vector<double>>(),
              Pointwise(DoubleNear(1e-12), {2, 2}));
  EXPECT_THAT(heptad({"eigen", file, "--mass", mass, "--count", "3"}), exits(3, "fewer finite"));
}

TEST_P(StructuredMatrices, PenaltiesAndUnitsDoNotSpoilEigenvalues) {
  const Entry chain = bands({{-1, -1}, {0, 2}, {1, -1}});
  const auto exact = [](int n) { return 2 - 2 * std::cos(n * std::numbers::pi / 99); };
  for (const double penalty : {1e12, 1e30}) {
    const std::string file =
        file_of(100, [&](int i, int j) { return i == j && i % 99 == 0 ? penalty : chain(i, j); });
    EXPECT_THAT(json({"eigen", file, "--count", "3", "--near", "1"})["real"].get<std::vector<double>>(),
                Pointwise(DoubleNear(1e-9), {exact(32), 1.0, exact(34)}));
  }
  const auto unit = [](int i) { return i % 2 == 0 ? 1 : 1e-8; };
  const std::string mass = file_of(98, [&](int i, int j) { return i == j ? unit(i) * unit(i) : 0; }, "m.mtx");
  const std::string file = file_of(98, [&](int i, int j) { return unit(i) * chain(i, j) * unit(j); });
  EXPECT_NEAR(json({"eigen", file, "--mass", mass})["real"][5], exact(6), 1e-12);
}

TEST_P(StructuredMatrices, BatchesIgnoreTheUnitsOfTheirRows) {
  const auto unit = [](int i) { return std::pow(10, 4 * (i % 3 - 1)); };
  const std::string file = file_of(60, [&](int i, int j) {
    return i / 6 == j / 6 ? unit(i) * unit(j) * (i == j ? 7 : std::sin(i + j)) : 0;
  });
  for (const char* method : {"ldlt", "householder", "eigen"})
    expect_ones(file, 60, {"--method", method}, 1e-6);
}

TEST_P(StructuredMatrices, AQuadraticEquationHasItsMinimalSolution) {
  const std::string b = file_of(100, bands({{-1, 0.2}, {0, 0.1}, {1, 0.2}}), "b.mtx");
  const std::string c = file_of(100, bands({{0, 0.2}}), "c.mtx");
  const auto reply =
      json({"quadratic", file_of(100, bands({{0, 0.3}})), b, c, "--solution", scratch.path("x.mtx")});
  EXPECT_NEAR(reply["trace"], 45.7673004, 1e-7);
  EXPECT_EQ(reply["steps"], 7);
  EXPECT_EQ(read_matrix_file(scratch.path("x.mtx")).matrix.rows(), 100);
  EXPECT_THAT(heptad({"quadratic", file_of(100, bands({{0, 3}})), b, c}),
              exits(3, "no real minimal solution"));
}

// A queue that drains has a stochastic solution, whatever the order of its unlike matrices.
TEST_P(StructuredMatrices, AQueueThatDrainsGivesRowsThatSumToOne) {
  const auto cycle = [](int shift, double rate) {
    return [=](int i, int j) { return j == (i * i + shift) % 7 ? rate : 0; };
  };
  EXPECT_NEAR(json({"quadratic", file_of(7, cycle(1, 0.5)), file_of(7, cycle(2, 0.2), "b.mtx"),
                    file_of(7, cycle(4, 0.3), "c.mtx")})["sum"],
              7, 1e-12);
}

}  // namespace
}  // namespace heptad
