#include "solvers/lines/any_lines.hpp"

#include <fmt/format.h>

#include "heptad/errors.hpp"
#include "solvers/lines/solve.hpp"
#include "solvers/runtime/reduce.hpp"

namespace heptad {
namespace {

constexpr std::array array_names{"lower", "diagonal", "upper", "rhs"};

// A row of floats that sums to 0 but for its rounding is made to do so exactly. A singular line then has a
// pivot of 0 in double precision, and does not give a huge result.
template <class T>
HEPTAD_KERNEL Row<> without_rounding(Row<> row) {
  if constexpr (std::is_same_v<T, float>) {
    const double others = std::fabs(row.lower) + std::fabs(row.upper);
    if (std::fabs(std::fabs(row.diagonal) - others) <= std::numeric_limits<float>::epsilon() * others)
      row.diagonal = std::copysign(others, row.diagonal);
  }
  return row;
}

template <int axis, class T>
struct DominantLines : Lines<axis> {
  static constexpr bool any_method = false;

  int last;
  std::array<View<const T>, 4> given;
  View<T> x;

  // The margin admits a row that sums to 0 but for rounding.
  HEPTAD_KERNEL Row<> row(Index c) const {
    constexpr double margin = 1 + 4.0 * std::numeric_limits<T>::epsilon();
    Row<> row{at<axis>(given[0], c), at<axis>(given[1], c), at<axis>(given[2], c), at<axis>(given[3], c)};
    row.lower = c[axis] == 0 ? 0 : row.lower;
    row.upper = c[axis] == last ? 0 : row.upper;
    row = without_rounding<T>(row);
    const double excess = margin * std::fabs(row.diagonal) - std::fabs(row.lower) - std::fabs(row.upper);
    const bool is_dominant = excess >= 0 && excess < std::numeric_limits<double>::infinity();
    row.rhs = is_dominant ? row.rhs : std::numeric_limits<double>::quiet_NaN();
    return row;
  }

  HEPTAD_KERNEL void store(Index c, double value) const { at<axis>(x, c) = static_cast<T>(value); }

  void prefetch_row(Index c) const {
    for (const View<const T>& array : given) prefetch(array[c]);
  }
  void prefetch_result(Index c) const { prefetch(x[c]); }
};

// A row of U, divided by its pivot:  x[i] + next x[i + 1] + after_next x[i + 2] = rhs.
struct PivotedRow {
  double next;
  double after_next;
  double rhs;
};

// A difference that has cancelled to rounding counts as 0.
HEPTAD_KERNEL double pivot_from(double a, double b) {
  return std::fabs(a - b) > 1e-14 * std::fabs(a) ? a - b : 0;
}

// Returns the negated place of the first value that is not finite, as 4 position + array, and the negated
// number of a singular line.
template <class T>
HEPTAD_KERNEL Reduction<0, 2> solve_with_pivoting(Count line, LineSet set, LineArrays<T> arrays,
                                                  PivotedRow* u) {
  const Count first = set.box.number(set.start(line));
  const Count stride = set.axis == 0 ? 1 : set.box.extent(0);
  const int length = set.length();
  auto faults = Reduction<0, 2>::empty();
  const auto row_at = [&](int i) {
    std::array<double, 4> values{};
    for (int n = i == 0 ? 1 : 0; n < 4 && i < length; ++n) {
      if (n == 2 && i == length - 1) continue;
      values[n] = arrays.given[n][first + i * stride];
      if (!std::isfinite(values[n]))
        faults.value[0] = std::max(faults[0], -static_cast<double>(4 * (first + i * stride) + n));
    }
    return without_rounding<T>({values[0], values[1], values[2], values[3]});
  };
  Row<> own = row_at(0);
  for (int i = 0; i < length; ++i) {
    const Row<> below = row_at(i + 1);
    PivotedRow& kept = u[first + i * stride];
    if (std::fabs(own.diagonal) >= std::fabs(below.lower)) {
      kept = {own.upper / own.diagonal, 0, own.rhs / own.diagonal};
      own = {0, pivot_from(below.diagonal, below.lower * kept.next), below.upper,
             below.rhs - below.lower * kept.rhs};
    } else {
      kept = {below.diagonal / below.lower, below.upper / below.lower, below.rhs / below.lower};
      own = {0, pivot_from(own.upper, own.diagonal * kept.next), -own.diagonal * kept.after_next,
             own.rhs - own.diagonal * kept.rhs};
    }
  }
  double next = 0;
  double after_next = 0;
  for (int i = length - 1; i >= 0; --i) {
    const PivotedRow& row = u[first + i * stride];
    const double value = row.rhs - row.next * next - row.after_next * after_next;
    after_next = next;
    next = value;
    arrays.x[first + i * stride] = static_cast<T>(value);
  }
  if (!std::isfinite(next)) faults.value[1] = -static_cast<double>(line);
  return faults;
}

template <int axis, class T>
DominantLines<axis, T> dominant_lines(const LineSet& set, const LineArrays<T>& arrays) {
  const Layout layout = Layout::plain(set.box);
  const auto& [lower, diagonal, upper, rhs] = arrays.given;
  return {{},
          set.length() - 1,
          {layout.view(lower), layout.view(diagonal), layout.view(upper), layout.view(rhs)},
          layout.view(arrays.x)};
}

}  // namespace

AnyLines::AnyLines(Context& context, const LineSet& set)
    : set_(set), solver_(context, {set}, LineMethod::automatic) {}

template <class T>
void AnyLines::solve(Context& context, const LineArrays<T>& arrays) {
  set_.axis == 0 ? solver_.solve(context, dominant_lines<0>(set_, arrays))
                 : solver_.solve(context, dominant_lines<1>(set_, arrays));
  if (!solver_.breakdown()) return;
  solver_.forget_breakdown();

  Buffer<PivotedRow> u(context, set_.box.size());
  const auto [input, line] =
      reduce<solve_with_pivoting<T>>(context, set_.count(), set_, arrays, u.data()).value;
  if (std::isfinite(input)) {
    const auto place = static_cast<Count>(-input);
    throw InputError(fmt::format("{} is not finite at the flat index {}", array_names[place % 4], place / 4));
  }
  if (std::isfinite(line))
    throw NumericalError(fmt::format("the line that starts at the flat index {} is singular",
                                     set_.box.number(set_.start(static_cast<Count>(-line)))));
}

template void AnyLines::solve(Context&, const LineArrays<float>&);
template void AnyLines::solve(Context&, const LineArrays<double>&);

}  // namespace heptad
