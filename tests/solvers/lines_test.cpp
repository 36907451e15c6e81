#include <cmath>
#include <limits>

#include "heptad/errors.hpp"
#include "solvers/lines/stored.hpp"
#include "solvers/testing/random_lines.hpp"
#include "solvers/testing/random_stencil.hpp"
#include "tests/backends.hpp"

namespace heptad {
namespace {

constexpr std::array layouts{RandomLines::contiguous, RandomLines::interleaved};

std::string label(const LineSet& set, LineMethod method) {
  return (testing::Message() << name_of(method) << ", " << set.count() << " lines of " << set.length()
                             << " along " << set.axis << ", bands " << static_cast<int>(set.bands)
                             << ", periodic " << set.periodic)
      .GetString();
}

class LineMethods : public OnEachBackend {
 protected:
  void expect_as_lapack(const LineSet& set, LineKind kind = LineKind::dominant, double within = 1e-13) {
    const RandomLines given{set, kind, static_cast<unsigned>(pick(1000))};
    HostLines reference = given.on_host();
    solve_by_lapack(reference);
    LaidOutLines lines(context(), given);
    for (const LineMethod method : methods_for(set, GetParam())) {
      LineSolver solver = lines.make_solver(context(), method);
      lines.spoil_solution(context());
      lines.solve(context(), solver);
      EXPECT_LT(relative_error(lines.sample(context(), lines.solution()), reference.rhs), within)
          << label(set, method);
      EXPECT_FALSE(solver.breakdown()) << label(set, method);
    }
  }

  void expect_every_kind_as_lapack(int length, int count) {
    for (const auto layout : layouts) {
      expect_as_lapack(layout(length, count, Bands::five, false));
      for (const bool periodic : {false, true}) {
        expect_as_lapack(layout(length, count, Bands::three, periodic));
        expect_as_lapack(layout(length, count, Bands::constant, periodic));
      }
    }
  }

  // Solves in place, in fields, the lines whose rows are given by row(line, position).
  template <class RowOf>
  std::pair<std::vector<double>, std::optional<Breakdown>> solve(const LineSet& set, LineMethod method,
                                                                 RowOf row) {
    std::array<std::vector<double>, 4> values;
    for (unsigned n = 0; n < set.box.size(); ++n) {
      const Index c = set.box.cell(n);
      const auto [lower, diagonal, upper, rhs] = row(c[1 - set.axis], c[set.axis]);
      const std::array parts{lower, diagonal, upper, rhs};
      for (int part = 0; part < 4; ++part) values[part].push_back(parts[part]);
    }
    std::array<Field<>, 4> fields;
    for (int n = 0; n < 4; ++n) fields[n] = Field<>(context(), set.box, values[n]);
    LineSolver solver(context(), {set}, method);
    solve_tridiagonal(context(), solver, set, {fields[0].in(), fields[1].in(), fields[2].in()},
                      fields[3].in(), fields[3].out());
    return {fields[3].to_host(), solver.breakdown()};
  }

  // From line 13 on, the rows are faulty(position).
  template <class RowOf>
  void expect_breakdown(int length, RowOf faulty) {
    const auto row = [&](int line, int n) { return line < 13 ? Row<>{1, 4, 1, 1} : faulty(n); };
    for (const auto layout : layouts) {
      const LineSet set = layout(length, 20, Bands::three, false);
      for (const LineMethod method : methods_for(set, GetParam())) {
        const Breakdown broken = solve(set, method, row).second.value_or(Breakdown{});
        EXPECT_EQ(broken.axis, set.axis) << label(set, method);
        EXPECT_EQ(broken.start, 13 * unit(1 - set.axis)) << label(set, method);
      }
    }
  }

  int pick(unsigned most) { return static_cast<int>(1 + random_() % most); }

 private:
  std::mt19937_64 random_{9};
};
INSTANTIATE_TEST_SUITE_P(On, LineMethods, each_backend(), backend_label);

TEST_P(LineMethods, MatchLapackOnTinyAndOddLines) {
  for (const int length : {1, 2, 3, 4, 5, 7, 8, 9, 16, 17, 33, 39, 177, 1025})
    expect_every_kind_as_lapack(length, pick(9));
}

TEST_P(LineMethods, MatchLapackOnRandomShapes) {
  for (int trial = 0; trial < 12; ++trial) {
    const int length = pick(2U << trial);
    expect_every_kind_as_lapack(length, pick(std::min(700, 30000 / length)));
  }
}

// Some of these lengths leave a piece of one row.
TEST_P(LineMethods, MatchLapackOnLinesLongerThanABlock) {
  for (const int length : {2049, 4096, 4097, 8193}) expect_every_kind_as_lapack(length, 5);
}

TEST_P(LineMethods, MatchLapackWhereTheReducedSystemIsPartitionedAgain) {
  expect_as_lapack(RandomLines::interleaved(1'200'001, 1, Bands::three, true));
}

// The two ends of a piece stay coupled in these lines, unlike in strongly dominant ones. The condition number
// is the square of the length.
TEST_P(LineMethods, MatchLapackOnWeaklyDominantLines) {
  for (const auto layout : layouts) {
    for (const int length : {50, 700, 9000}) {
      for (const Bands bands : {Bands::three, Bands::constant})
        expect_as_lapack(layout(length, 5, bands, false), LineKind::weakly_dominant,
                         1e-16 * length * length * 4);
    }
  }
}

// The batches are too large for a GPU's short chunks.
TEST_P(LineMethods, MatchLapackOnLargeBatches) {
  for (const auto layout : layouts) {
    const int length = 300 + pick(3000);
    expect_as_lapack(layout(length, 540'000 / length, Bands::three, length % 2 == 0));
    expect_as_lapack(layout(length / 2, 1'080'000 / length, Bands::constant, true));
  }
}

TEST_P(LineMethods, CarryAWaveAroundAPeriodicLine) {
  constexpr double shift = 1e-4;
  for (const auto layout : layouts) {
    for (const int length : {3, 100, 5000}) {
      const LineSet set = layout(length, 3, Bands::three, true);
      const double k = 2 * M_PI / length;
      const auto wave = [&](int line, int n) { return std::sin(k * n + line); };
      std::vector<double> exact(set.box.size());
      for (unsigned n = 0; n < exact.size(); ++n)
        exact[n] = wave(set.box.cell(n)[1 - set.axis], set.box.cell(n)[set.axis]);
      const auto row = [&](int line, int n) {
        return Row<>{-1, 2 + shift, -1, (shift + 2 - 2 * std::cos(k)) * wave(line, n)};
      };
      for (const LineMethod method : methods_for(set, GetParam()))
        EXPECT_LT(relative_error(solve(set, method, row).first, exact), 1e-10) << label(set, method);
    }
  }
}

// Unscaled, the products of recursive doubling would overflow within two rows.
TEST_P(LineMethods, IgnoreTheScaleOfRowsAndWhatLiesPastTheEnds) {
  const double nan = std::numeric_limits<double>::quiet_NaN();
  for (const auto layout : layouts) {
    const LineSet set = layout(1500, 3, Bands::three, false);
    const auto row = [&](int line, int n) {
      const double scale = std::pow(1e200, (n + line) % 3 - 1);
      const bool first = n == 0;
      const bool last = n == set.length() - 1;
      return Row<>{first ? nan : scale, 5 * scale, last ? nan : 2 * scale,
                   (5 + (first ? 0 : 1) + (last ? 0 : 2)) * scale};
    };
    for (const LineMethod method : methods_for(set, GetParam()))
      EXPECT_LT(relative_error(solve(set, method, row).first, std::vector(4500, 1.0)), 1e-14)
          << label(set, method);
  }
}

TEST_P(LineMethods, NameTheFirstLineWithAVanishingPivot) {
  for (const int length : {2, 40, 5000}) {
    for (const double pivot : {0.0, 1e-18})
      expect_breakdown(length, [&](int n) { return Row<>{1, n == 0 ? pivot : 4, 1, 1}; });
  }
}

// The last pivot of a singular line is rounding error.
TEST_P(LineMethods, NameTheFirstSingularLine) {
  for (const int length : {2, 40}) {
    expect_breakdown(
        length, [&](int n) { return Row<>{-0.1, (n > 0 ? 0.1 : 0) + (n < length - 1 ? 0.1 : 0), -0.1, 1}; });
  }
}

// The longest lines need two levels of pieces.
TEST_P(LineMethods, SolveSevenBandsAndBlocksAsLapackDoes) {
  for (const auto& [length, count] :
       {std::pair(1, 3), {2, 40}, {6, 5}, {7, 33}, {8, 2}, {101, 9}, {515, 5}, {9001, 1}}) {
    for (const auto layout : layouts) {
      for (const bool periodic : {false, true}) {
        if (length >= 6 || !periodic) expect_as_lapack(layout(length, count, Bands::seven, periodic));
        LineSet set = layout(length, count, Bands::blocks, periodic);
        for (const int block : {2, 3, 4, length < 1000 ? 5 + length % 4 : 5}) {
          set.block = block;
          expect_as_lapack(set);
        }
      }
    }
  }
}

TEST_P(LineMethods, RefuseWhatFiveBandsCannotDo) {
  EXPECT_THROW(LineSolver(context(), {RandomLines::contiguous(8, 1, Bands::five)}, LineMethod::rd),
               InputError);
  EXPECT_THROW(LineSolver(context(), {RandomLines::contiguous(8, 1, Bands::five, true)}, LineMethod::pcr),
               InputError);
}

}  // namespace
}  // namespace heptad
