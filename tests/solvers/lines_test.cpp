#include "miniapp/bench/random_stencil.hpp"
#include "solvers/lines/line_solver.hpp"
#include "tests/backends.hpp"

namespace heptad {
namespace {

class Lines : public OnEachBackend {
 protected:
  // Chooses x, forms its right-hand side on the host, and expects every method to find x again, in place.
  void expect_solved(const Box& box, int axis, bool periodic) {
    const Count size = box.size();
    const auto lower = random_values(size, -1, 1, random_);
    const auto diagonal = random_values(size, 2.05, 3, random_);
    const auto upper = random_values(size, -1, 1, random_);
    const auto x = random_values(size, -1, 1, random_);
    std::vector<double> rhs(size);
    for (unsigned n = 0; n < size; ++n) {
      const auto beside = [&](int shift) {
        const int position = box.cell(n)[axis] + shift;
        const Index c = box.cell(n).with(axis, (position + box.hi[axis]) % box.hi[axis]);
        return periodic || c[axis] == position ? x[c.i + box.hi.i * (c.j + box.hi.j * c.k)] : 0;
      };
      rhs[n] = lower[n] * beside(-1) + diagonal[n] * x[n] + upper[n] * beside(1);
    }

    const Field<> a(context(), box, lower);
    const Field<> b(context(), box, diagonal);
    const Field<> c(context(), box, upper);
    for (std::size_t method = 0; method < line_method_names.size(); ++method) {
      Field<> d(context(), box, rhs);
      LineSolver(context(), box, {periodic, periodic, periodic}, static_cast<LineMethod>(method))
          .solve(context(), StoredRows{a.in(), b.in(), c.in(), d.in()}, axis, d.out());
      EXPECT_LT(relative_error(d.to_host(), x), 1e-13)
          << line_method_names[method] << ", length " << box.extent(axis) << ", axis " << axis
          << ", periodic " << periodic;
    }
  }

  int pick(unsigned most) { return static_cast<int>(1 + random_() % most); }

 private:
  std::mt19937_64 random_{9};
};
INSTANTIATE_TEST_SUITE_P(On, Lines, each_backend(), backend_label);

TEST_P(Lines, EveryMethodSolvesTinyOddAndLongLines) {
  for (const int length : {1, 2, 3, 5, 8, 9, 39, 177, 1025, 4096, 4097}) {
    for (int axis = 0; axis < 3; ++axis) {
      for (const bool periodic : {false, true})
        expect_solved(box_of(3, 2, 3).with(axis, 0, length), axis, periodic);
    }
  }
}

TEST_P(Lines, EveryMethodSolvesAnyBatch) {
  for (int trial = 0; trial < 18; ++trial) {
    expect_solved(Box{{}, {pick(150), pick(20), pick(20)}}, trial % 3, trial % 2 == 0);
  }
}

}  // namespace
}  // namespace heptad
