#include "solvers/sparse/substitution.hpp"

#include "heptad/errors.hpp"
#include "solvers/matrix/intersection.hpp"
#include "solvers/runtime/reduce.hpp"
#include "solvers/sparse/levels.hpp"
#include "solvers/sparse/traversal.hpp"

namespace heptad {
namespace {

int step_count(const Csr& matrix) {
  if (matrix.rows() > 1'000'000'000)
    throw InputError("an incomplete factorisation takes at most a billion rows");
  return 2 * matrix.rows();
}

HEPTAD_KERNEL Entries entries_of(int step, CsrView a, SubstitutionView s) {
  const int row = s.row_of(step);
  return s.is_forward(step) ? Entries{a.starts[row], s.diagonals[row]}
                            : Entries{s.diagonals[row], a.starts[row + 1]};
}

HEPTAD_KERNEL void find_diagonal(Count n, CsrView a, int* diagonals) {
  diagonals[n] = a.place(static_cast<int>(n), static_cast<int>(n));
}

HEPTAD_KERNEL void number(Count n, int* numbers) { numbers[n] = static_cast<int>(n); }

HEPTAD_KERNEL Sum count_against_levels(Count row, CsrView a, const int* diagonals, const double* levels) {
  double count = 0;
  for (int n = diagonals[row] + 1; n < a.starts[row + 1]; ++n)
    count += levels[a.columns[n]] <= levels[row] ? 1 : 0;
  return {count};
}

HEPTAD_KERNEL void mirror_level(Count row, SubstitutionView s, int count, double* levels) {
  levels[s.backward_step(static_cast<int>(row))] = count + 1 - levels[row];
}

HEPTAD_KERNEL void key_of_step(Count step, int rows, int lower_levels, const double* levels, int* keys) {
  keys[step] = static_cast<int>(levels[step]) - 1 + (step < rows ? 0 : lower_levels);
}

HEPTAD_KERNEL void mark_level_end(Count position, int positions, const int* levels, int* level_starts) {
  if (position + 1 == positions || levels[position + 1] != levels[position]) {
    level_starts[levels[position] + 1] = static_cast<int>(position) + 1;
  }
}

HEPTAD_KERNEL void place_step(Count position, CsrView a, SubstitutionView s, int* positions, int* counts) {
  positions[s.steps[position]] = static_cast<int>(position);
  counts[position] = entries_of(s.steps[position], a, s).size();
}

// A row's nearest dependencies finish last, so they are listed last.
HEPTAD_KERNEL int entry_of_dependency(int k, Entries entries, bool forward) {
  if (forward) return entries.first + k;
  return k == 0 ? entries.first : entries.last - k;
}

HEPTAD_KERNEL void write_sources(Count position, CsrView a, SubstitutionView s, int* sources) {
  const int step = s.steps[position];
  const Entries entries = entries_of(step, a, s);
  for (int k = 0; k < entries.size(); ++k) {
    const int column = a.columns[entry_of_dependency(k, entries, s.is_forward(step))];
    sources[s.starts[position] + k] =
        s.positions[column <= s.row_of(step) ? column : s.backward_step(column)];
  }
}

HEPTAD_KERNEL void write_weights(Count position, CsrView factors, SubstitutionView s, double* weights) {
  const int step = s.steps[position];
  const bool forward = s.is_forward(step);
  const Entries entries = entries_of(step, factors, s);
  const double scale = forward ? 1 : 1 / factors.values[entries.first];
  for (int k = 0; k < entries.size(); ++k) {
    weights[s.starts[position] + k] =
        !forward && k == 0 ? scale : -scale * factors.values[entry_of_dependency(k, entries, forward)];
  }
}

struct SolveRule {
  struct Row {
    int first;
    int last;
    double given;
    double* to;
  };

  SubstitutionView s;
  const double* r;
  double* z;

  HEPTAD_KERNEL Row begin(int position) const {
    const int step = s.steps[position];
    const bool forward = s.is_forward(step);
    return {s.starts[position], s.starts[position + 1], forward ? r[step] : 0,
            forward ? nullptr : z + s.row_of(step)};
  }
  HEPTAD_KERNEL int source(int n) const { return s.sources[n]; }
  HEPTAD_KERNEL double weight(int n) const { return s.weights[n]; }
  HEPTAD_KERNEL static double add(double sum, double weight, double result) { return sum + weight * result; }
  HEPTAD_KERNEL static double join(double a, double b) { return a + b; }
  HEPTAD_KERNEL static double finish(const Row& row, double sum, Team team) {
    if (row.to != nullptr && team.member == 0) *row.to = sum;
    return row.given + sum;
  }
};

}  // namespace

Substitution::Substitution(Context& context, const Csr& matrix, TraversalOrder order, bool sorted)
    : matrix_(matrix),
      order_(order),
      diagonals_(context, matrix.rows()),
      steps_(context, step_count(matrix)),
      positions_(context, steps_.size()),
      starts_(context, steps_.size() + 1),
      sources_(context, matrix.entries()),
      weights_(context, matrix.entries()),
      results_(context, steps_.size()),
      prefix_sum_(context, step_count(matrix) + 1) {
  if (!sorted) return;
  sorter_.emplace(context, step_count(matrix));
  levels_ = Buffer<int>(context, steps_.size());
  level_starts_ = Buffer<int>(context, steps_.size() + 1);
}

SubstitutionView Substitution::in() const {
  return {matrix_.rows(), diagonals_.data(), steps_.data(),  positions_.data(),
          starts_.data(), sources_.data(),   weights_.data()};
}

TriangularSchedule Substitution::plan(int positions, int levels) const {
  return {order_, positions, 0.5 * matrix_.entries() / matrix_.rows(), levels, level_starts_.data()};
}

void Substitution::analyse(Context& context) {
  for_each<find_diagonal>(context, diagonals_.size(), matrix_.in(), diagonals_.data());
  sorter_ ? sort_by_level(context) : for_each<number>(context, steps_.size(), steps_.data());
  for_each<place_step>(context, steps_.size(), matrix_.in(), in(), positions_.data(), starts_.data());
  prefix_sum_(context, starts_.data(), static_cast<int>(starts_.size()));
  for_each<write_sources>(context, steps_.size(), matrix_.in(), in(), sources_.data());
}

void Substitution::sort_by_level(Context& context) {
  const Count rows = matrix_.rows();
  double* const levels = results_.data();
  lower_levels_ = upper_levels_ = find_levels(context, matrix_, Triangle::lower, levels);
  // Read backwards, the levels of L serve U too if the pattern is symmetric.
  if (reduce<count_against_levels>(context, rows, matrix_.in(), diagonals_.data(), levels)[0] == 0) {
    for_each<mirror_level>(context, rows, in(), lower_levels_, levels);
  } else {
    upper_levels_ = find_levels(context, matrix_, Triangle::upper, levels + rows);
  }

  // `starts_` and `positions_` are free as scratch space until the steps are sorted.
  int* const keys = starts_.data();
  int* const numbers = positions_.data();
  for_each<key_of_step>(context, 2 * rows, matrix_.rows(), lower_levels_, levels, keys);
  for_each<number>(context, 2 * rows, numbers);
  (*sorter_)(context, keys, numbers, lower_levels_ + upper_levels_, levels_.data(), steps_.data());
  for_each<mark_level_end>(context, 2 * rows, 2 * matrix_.rows(), levels_.data(), level_starts_.data());
}

void Substitution::take_values(Context& context, const double* factors) {
  for_each<write_weights>(context, steps_.size(), matrix_.in(factors), in(), weights_.data());
}

void Substitution::solve(Context& context, const double* r, double* z) {
  traverse(context, plan(2 * matrix_.rows(), lower_levels_ + upper_levels_), SolveRule{in(), r, z},
           results_.data());
}

}  // namespace heptad
