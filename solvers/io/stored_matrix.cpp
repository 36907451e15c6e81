#include "solvers/io/stored_matrix.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

#include "heptad/errors.hpp"
#include "solvers/runtime/context.hpp"

namespace heptad::io {
namespace {

void check_diagonal(const Lines& lines, Symmetry symmetry, double real_part, double imaginary_part) {
  if (symmetry == Symmetry::skew && (real_part != 0 || imaginary_part != 0)) {
    lines.refuse("found a value on the diagonal; a skew-symmetric matrix has zeros there");
  }
  if (symmetry == Symmetry::hermitian && imaginary_part != 0) {
    lines.refuse("found an imaginary part on the diagonal; a Hermitian matrix is real there");
  }
}

// A stable counting sort. `list(emit)` calls emit(row, column, value) for each entry, and is run twice.
template <class List>
HostCsr grouped_by_row(int rows, int cols, const List& list) {
  HostCsr a{.cols = cols, .starts = std::vector<int>(rows + std::size_t{1}), .columns = {}, .values = {}};
  list([&](int i, int, double) { ++a.starts[i + 1]; });
  std::partial_sum(a.starts.begin(), a.starts.end(), a.starts.begin());
  a.columns.resize(a.entries());
  a.values.resize(a.entries());
  std::vector<int> next = a.starts;
  list([&](int i, int j, double value) {
    a.columns[next[i]] = j;
    a.values[next[i]++] = value;
  });
  return a;
}

// The rows of the transpose are sorted, whether or not the rows of `a` are.
HostCsr transposed(const HostCsr& a) {
  return grouped_by_row(a.cols, a.rows(), [&](const auto& emit) {
    for (int i = 0; i < a.rows(); ++i) {
      for (int n = a.starts[i]; n < a.starts[i + 1]; ++n) emit(a.columns[n], i, a.values[n]);
    }
  });
}

const double* find_entry(const HostCsr& a, int row, int column) {
  const std::span<const int> columns = a.columns_of(row);
  const auto found = std::ranges::lower_bound(columns, column);
  if (found == columns.end() || *found != column) return nullptr;
  return &a.values[a.starts[row] + (found - columns.begin())];
}

template <class Test>
std::optional<Position> first_entry_where(const HostCsr& a, const Test& test) {
  for (int i = 0; i < a.rows(); ++i) {
    for (int n = a.starts[i]; n < a.starts[i + 1]; ++n) {
      if (test(i, a.columns[n], a.values[n])) return Position{i, a.columns[n]};
    }
  }
  return std::nullopt;
}

// Transposing twice sorts the rows. Files that are ordered by rows or by columns, as most are, skip it.
void sort_rows(HostCsr& a) {
  int i = 0;
  while (i < a.rows() && std::ranges::is_sorted(a.columns_of(i))) ++i;
  if (i == a.rows()) return;
  a = transposed(a);
  a = transposed(a);
}

// Returns the least of each entry's duplicates, or nothing if there are none.
std::vector<double> sum_duplicates(HostCsr& a) {
  std::vector<double> least;
  int kept = 0;
  for (int i = 0, n = 0; i < a.rows(); ++i) {
    for (; n < a.starts[i + 1]; ++n) {
      if (kept > a.starts[i] && a.columns[kept - 1] == a.columns[n]) {
        if (least.empty()) least = a.values;
        least[kept - 1] = std::min(least[kept - 1], a.values[n]);
        a.values[kept - 1] += a.values[n];
      } else {
        if (!least.empty()) least[kept] = a.values[n];
        a.columns[kept] = a.columns[n];
        a.values[kept++] = a.values[n];
      }
    }
    a.starts[i + 1] = kept;
  }
  a.columns.resize(kept);
  a.values.resize(kept);
  if (!least.empty()) least.resize(kept);
  return least;
}

// Each entry off the diagonal has a mirror image of `mirror` times its value, unless that factor is 0.
HostCsr compressed(const StoredMatrix& stored, std::span<const double> values, int mirror,
                   std::vector<double>* least = nullptr) {
  HostCsr a = grouped_by_row(stored.rows, stored.cols, [&](const auto& emit) {
    for (std::size_t n = 0; n < values.size(); ++n) {
      const auto [i, j] = stored.positions[n];
      emit(i, j, values[n]);
      if (mirror != 0 && i != j) emit(j, i, mirror * values[n]);
    }
  });
  sort_rows(a);
  std::vector<double> of_duplicates = sum_duplicates(a);
  if (least != nullptr) *least = std::move(of_duplicates);
  return a;
}

struct MirrorFactors {
  int real;
  int imaginary;
};

MirrorFactors mirror_factors(Symmetry symmetry) {
  if (symmetry == Symmetry::general) return {0, 0};
  if (symmetry == Symmetry::skew) return {-1, -1};
  return {1, symmetry == Symmetry::hermitian ? -1 : 1};
}

bool is_above(Position at) { return at.row < at.column; }
bool is_below(Position at) { return at.row > at.column; }

void check_size(const StoredMatrix& stored, std::string_view file) {
  const std::int64_t listed = std::ssize(stored.positions);
  const std::int64_t side = std::max(stored.rows, stored.cols);
  if (side > listed + max_surplus) {
    refuse_at(file, stored.size_line,
              fmt::format("found {} rows and {} columns for {} entries; rows and columns may outnumber the "
                          "entries by at most {}, so number them without gaps",
                          stored.rows, stored.cols, listed, max_surplus));
  }
  std::int64_t entries = listed;
  if (stored.symmetry != Symmetry::general) {
    entries += std::ranges::count_if(stored.positions, [](Position at) { return at.row != at.column; });
  }
  if (entries > max_count) {
    refuse_at(file, stored.size_line,
              fmt::format("found {} entries in all; at most {} are accepted", entries, max_count));
  }
  // Sorting holds a matrix and its transpose, and the real parts wait while the imaginary ones are sorted.
  const int copies = stored.is_complex ? 3 : 2;
  require_memory(file, copies * (entries * (sizeof(int) + sizeof(double)) + 2 * side * sizeof(int)));
}

// Rejects a full matrix that is labelled symmetric, whose off-diagonal values would be doubled.
void check_stored_once(const StoredMatrix& stored, std::string_view file) {
  if (stored.symmetry == Symmetry::general || stored.symmetry == Symmetry::undirected) return;
  if (std::ranges::none_of(stored.positions, is_above)) return;
  if (std::ranges::none_of(stored.positions, is_below)) return;
  const HostCsr a = compressed(stored, stored.real, 0);
  if (const auto at =
          first_entry_where(a, [&](int i, int j, double) { return i < j && find_entry(a, j, i); })) {
    refuse_at(file, stored.size_line,
              fmt::format("found both ({0}, {1}) and ({1}, {0}) in a matrix with a symmetry; store one of "
                          "each pair, or label the matrix general",
                          at->row + 1, at->column + 1));
  }
}

}  // namespace

void StoredMatrix::read_size(Lines& lines) {
  size_line = lines.number();
  rows = lines.integer("the number of rows", 1, max_count);
  cols = lines.integer("the number of columns", 1, max_count);
  if (symmetry != Symmetry::general && rows != cols) {
    lines.refuse(fmt::format("found {} rows and {} columns; a matrix with a symmetry is square", rows, cols));
  }
}

void StoredMatrix::reserve(const Lines& lines, std::int64_t declared, int entry_bytes) {
  const std::size_t count = std::min<std::size_t>(declared, lines.unread().size() / entry_bytes + 1);
  require_memory(lines.file(), count * (sizeof(Position) + (is_complex ? 2 : 1) * sizeof(double)));
  positions.reserve(count);
  real.reserve(count);
  if (is_complex) imaginary.reserve(count);
}

void StoredMatrix::add(const Lines& lines, Position at, double real_part, double imaginary_part) {
  if (at.row == at.column) check_diagonal(lines, symmetry, real_part, imaginary_part);
  positions.push_back(at);
  real.push_back(real_part);
  if (is_complex) imaginary.push_back(imaginary_part);
}

void require_memory(std::string_view file, std::size_t bytes) {
  // Asking the system takes longer than reading a small file.
  constexpr std::size_t negligible = 1 << 20;
  if (bytes <= negligible) return;
  if (const std::size_t available = available_host_bytes(); bytes > available) {
    throw MachineError(fmt::format("{}: the matrix needs another {} MiB of memory; {} MiB are available",
                                   file, bytes >> 20U, available >> 20U));
  }
}

MatrixFile assemble(StoredMatrix stored, std::string_view file) {
  check_size(stored, file);
  check_stored_once(stored, file);
  const auto part = [&](std::span<const double> values, int mirror, std::vector<double>* least) {
    HostCsr a = compressed(stored, values, mirror, least);
    if (const auto at = first_entry_where(a, [](int, int, double value) { return !std::isfinite(value); })) {
      refuse_at(file, stored.size_line,
                fmt::format("the duplicates in row {}, column {} overflow; their sum must be finite",
                            at->row + 1, at->column + 1));
    }
    return a;
  };

  const MirrorFactors mirror = mirror_factors(stored.symmetry);
  MatrixFile result;
  result.matrix = part(stored.real, mirror.real, &result.least);
  if (stored.is_complex) result.imaginary = part(stored.imaginary, mirror.imaginary, nullptr).values;
  result.is_complex = stored.is_complex;
  result.is_array = stored.is_array;
  result.is_pattern = stored.is_pattern;
  result.rhs = std::move(stored.rhs);
  return result;
}

std::optional<Position> find_asymmetry(const HostCsr& matrix) {
  return first_entry_where(matrix, [&](int i, int j, double value) {
    const double* const mirror = find_entry(matrix, j, i);
    return !mirror || *mirror != value;
  });
}

}  // namespace heptad::io
