#include "solvers/blocks/compressed_blocks.hpp"

#include <numeric>
#include <optional>

#include "solvers/blocks/row_products.hpp"
#include "solvers/runtime/for_each.hpp"

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
void dgesvd_(const char* left, const char* right, const int* rows, const int* columns, double* matrix,
             const int* pitch, double* values, double* u, const int* u_pitch, double* vt, const int* vt_pitch,
             double* work, const int* work_size, int* info, std::size_t, std::size_t);
void zgesvd_(const char* left, const char* right, const int* rows, const int* columns,
             heptad::Complex* matrix, const int* pitch, double* values, heptad::Complex* u,
             const int* u_pitch, heptad::Complex* vt, const int* vt_pitch, heptad::Complex* work,
             const int* work_size, double* real_work, int* info, std::size_t, std::size_t);
}
// NOLINTEND(readability-identifier-naming)

namespace heptad {
namespace {

constexpr int most_leaf_rows = 32;

template <class T>
double squared_norm(std::span<const T> values) {
  double sum = 0;
  for (const T& value : values) sum += squared_modulus(value);
  return sum;
}

// The sum of `rank` products of a column of `left` and a row of `right`.
template <class T>
struct LowRank {
  int rank = 0;
  std::vector<T> left;
  std::vector<T> right;
};

// Gram and Schmidt's method on the largest row that is left, which costs far less than an SVD of the whole
// part. Returns nothing if the rank is too high to save memory.
template <class T>
std::optional<LowRank<T>> on_few_rows(std::vector<T> part, int rows, int columns, double least) {
  LowRank<T> found;
  const auto row_at = [&](int i) { return std::span<T>(part).subspan(Count{i} * columns, columns); };
  for (; Count{found.rank} * (rows + columns) < Count{rows} * columns; ++found.rank) {
    std::vector<double> squares(rows);
    for (int i = 0; i < rows; ++i) squares[i] = squared_norm<T>(row_at(i));
    if (std::reduce(squares.begin(), squares.end()) <= least * least) return found;
    const auto largest = std::ranges::max_element(squares);
    for (const T& value : row_at(static_cast<int>(largest - squares.begin())))
      found.right.push_back(1 / std::sqrt(*largest) * value);
    const T* const direction = &found.right[Count{found.rank} * columns];
    for (int i = 0; i < rows; ++i) {
      const std::span<T> row = row_at(i);
      T along{};
      for (int j = 0; j < columns; ++j) along = multiply_add(row[j], conjugate(direction[j]), along);
      for (int j = 0; j < columns; ++j) row[j] = row[j] - along * direction[j];
      found.left.push_back(along);
    }
  }
  return std::nullopt;
}

// The rows of `right` are orthonormal, so the singular values are those of `left`.
template <class T>
LowRank<T> truncated(LowRank<T> given, int rows, int columns, double least) {
  const int rank = given.rank;
  if (rank == 0) return given;
  const int work_size = 5 * (rank + rows);
  std::vector<double> values(rank);
  std::vector<T> turn(Count{rank} * rank);
  std::vector<T> work(work_size);
  int info = 0;
  if constexpr (std::is_same_v<T, double>) {
    dgesvd_("O", "S", &rows, &rank, given.left.data(), &rows, values.data(), nullptr, &rows, turn.data(),
            &rank, work.data(), &work_size, &info, 1, 1);
  } else {
    std::vector<double> real_work(work_size);
    zgesvd_("O", "S", &rows, &rank, given.left.data(), &rows, values.data(), nullptr, &rows, turn.data(),
            &rank, work.data(), &work_size, real_work.data(), &info, 1, 1);
  }
  LowRank<T> kept{0, std::move(given.left), {}};
  for (; kept.rank < rank && values[kept.rank] > least; ++kept.rank) {
    for (int j = 0; j < columns; ++j) {
      T sum{};
      for (int m = 0; m < rank; ++m)
        sum = multiply_add(turn[m * rank + kept.rank], given.right[Count{m} * columns + j], sum);
      kept.right.push_back(values[kept.rank] * sum);
    }
  }
  return kept;
}

template <class T, class V>
HEPTAD_KERNEL void multiply_runs(Count thread, int team_size,
                                 const typename CompressedBlocks<T, V>::OutputRow* rows,
                                 const typename CompressedBlocks<T, V>::Run* runs, const T* values,
                                 bool subtracts, V* vectors) {
  const Team team = Team::of(team_size);
  const auto& row = rows[thread / team_size];
  V sum{};
  for (const auto* run = runs + row.first_run; run != runs + row.first_run + row.runs; ++run)
    sum = sum + share_of_product(team, values + run->first, vectors + run->input, run->length);
  sum = total_of(team, sum);
  if (team.member == 0) vectors[row.output] = subtracts ? vectors[row.output] - sum : sum;
}

}  // namespace

template <class T, class V>
void CompressedBlocks<T, V>::add(std::span<const T> block, Count input, Count output) {
  RunsByRow runs(size_);
  add_part(block, {0, size_, 0, size_}, input, share_ * std::sqrt(squared_norm(block)), runs);
  for (int row = 0; row < size_; ++row) add_row(expansion_, output + row, runs[row]);
}

template <class T, class V>
void CompressedBlocks<T, V>::add_part(std::span<const T> block, const Part& part, Count input, double least,
                                      RunsByRow& runs) {
  const auto [first_row, rows, first_column, columns] = part;
  if (first_row == first_column && rows > most_leaf_rows) {
    const std::array firsts{first_row, first_row + rows / 2, first_row + rows};
    for (const int i : {0, 1}) {
      for (const int j : {0, 1})
        add_part(block, {firsts[i], firsts[i + 1] - firsts[i], firsts[j], firsts[j + 1] - firsts[j]}, input,
                 least, runs);
    }
    return;
  }
  std::vector<T> entries;
  for (int i = 0; i < rows; ++i)
    std::copy_n(&block[Count{first_row + i} * size_ + first_column], columns, std::back_inserter(entries));
  const auto reduced = first_row != first_column && std::isfinite(least)
                           ? on_few_rows(entries, rows, columns, least / 4)
                           : std::nullopt;
  if (!reduced) {
    for (int i = 0; i < rows; ++i)
      runs[first_row + i].push_back(run_of(&entries[Count{i} * columns], columns, input + first_column));
    return;
  }
  const LowRank<T> kept = truncated(*reduced, rows, columns, least);
  for (int n = 0; n < kept.rank; ++n) {
    const Run run = run_of(&kept.right[Count{n} * columns], columns, input + first_column);
    add_row(projection_, spare_ + n, std::span<const Run>(&run, 1));
  }
  for (int i = 0; i < rows && kept.rank > 0; ++i) {
    for (int n = 0; n < kept.rank; ++n) entries[n] = kept.left[Count{n} * rows + i];
    runs[first_row + i].push_back(run_of(entries.data(), kept.rank, spare_));
  }
  spare_ += kept.rank;
}

template <class T, class V>
auto CompressedBlocks<T, V>::run_of(const T* values, int length, Count input) -> Run {
  values_.insert(values_.end(), values, values + length);
  return {std::ssize(values_) - length, input, length};
}

template <class T, class V>
void CompressedBlocks<T, V>::add_row(Pass& pass, Count output, std::span<const Run> runs) {
  pass.rows.push_back({output, std::ssize(runs_), static_cast<int>(runs.size())});
  runs_.insert(runs_.end(), runs.begin(), runs.end());
}

template <class T, class V>
Count CompressedBlocks<T, V>::finish(Context& context) {
  const auto move = [&]<class Item>(std::vector<Item>& items, Buffer<Item>& to) {
    if (!items.empty()) to = Buffer<Item>(context, std::exchange(items, std::vector<Item>()));
  };
  move(values_, stored_values_);
  move(runs_, stored_runs_);
  for (Pass* pass : {&projection_, &expansion_}) move(pass->rows, pass->stored);
  return spare_;
}

template <class T, class V>
void CompressedBlocks<T, V>::apply(Context& context, V* vectors, bool subtracts) const {
  for (const Pass* pass : {&projection_, &expansion_}) {
    const int team_size = team_for_rows(context, pass == &projection_ ? size_ / 4 : most_leaf_rows);
    for_each<multiply_runs<T, V>>(context, Tasks{pass->stored.size() * team_size}, team_size,
                                  pass->stored.data(), stored_runs_.data(), stored_values_.data(),
                                  subtracts && pass == &expansion_, vectors);
  }
}

template class CompressedBlocks<double, double>;
template class CompressedBlocks<double, Complex>;
template class CompressedBlocks<Complex, Complex>;

}  // namespace heptad
