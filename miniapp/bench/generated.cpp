#include "miniapp/bench/generated.hpp"

#include <numeric>
#include <random>

#include "solvers/base/box.hpp"

namespace heptad {
namespace {

// fill(row, add, random) calls add(column) for each entry.
template <class Fill>
HostCsr generate(int rows, Fill fill) {
  std::mt19937_64 random(11);
  std::uniform_real_distribution value(0.5, 1.5);
  HostCsr matrix;
  matrix.cols = rows;
  std::vector<std::pair<int, double>> entries;
  const auto add = [&](auto column) { entries.emplace_back(static_cast<int>(column), value(random)); };
  for (int row = 0; row < rows; ++row) {
    entries.clear();
    fill(row, add, random);
    matrix.add_row(entries);
  }
  return matrix;
}

// A number from 0 to 3 that looks random, and is the same for both ends of an edge.
unsigned quarter_of(int one, int other) {
  std::uint64_t bits = (Count{std::min(one, other)} << 32 | std::max(one, other)) * 0x9e3779b97f4a7c15U;
  bits = (bits ^ bits >> 32U) * 0xbf58476d1ce4e5b9U;
  return bits >> 62U;
}

}  // namespace

HostCsr block_matrix(int side, int unknowns, int scattered) {
  const Box box = box_of(side, side, side);
  const auto rows = static_cast<int>(box.size() * unknowns);
  return generate(rows, [&](int row, auto add, auto& random) {
    const Index c = box.cell(row / unknowns);
    for (const Index n : {c - unit(2), c - unit(1), c - unit(0), c, c + unit(0), c + unit(1), c + unit(2)}) {
      for (int k = 0; k < unknowns && box.contains(n); ++k)
        add((n.i + side * (n.j + side * n.k)) * unknowns + k);
    }
    for (int k = 0; k < scattered; ++k) add(random() % rows);
  });
}

HostCsr power_law_matrix(int rows) {
  constexpr int edges_each = 8;
  std::mt19937_64 random(12);
  std::vector<int> label(rows);
  std::iota(label.begin(), label.end(), 0);
  std::ranges::shuffle(label, random);

  // A vertex appears in `ends` once for each of its edges, so a uniform draw is proportional to degree.
  std::vector<int> ends{label[0]};
  std::vector<std::vector<int>> neighbours(rows);
  for (int n = 1; n < rows; ++n) {
    const std::size_t earlier = ends.size();
    for (int k = 0; k < edges_each; ++k) {
      const int other = ends[random() % earlier];
      neighbours[label[n]].push_back(other);
      neighbours[other].push_back(label[n]);
      ends.insert(ends.end(), {label[n], other});
    }
  }
  return generate(rows,
                  [&](int row, auto add, auto& /*random*/) { std::ranges::for_each(neighbours[row], add); });
}

HostCsr random_matrix(int rows) {
  return generate(rows, [&](int /*row*/, auto add, auto& random) {
    for (auto count = 8 + random() % 17; count > 0; --count) add(random() % rows);
  });
}

HostCsr road_matrix(int side) {
  constexpr int stretch = 64;
  const Box box = box_of(side, side);
  const int rows = side * side;
  std::mt19937_64 random(13);
  std::vector<int> place(rows);
  std::iota(place.begin(), place.end(), 0);
  for (int first = 0; first < rows; first += stretch)
    std::shuffle(place.begin() + first, place.begin() + std::min(first + stretch, rows), random);
  std::vector<int> row_at(rows);
  for (int row = 0; row < rows; ++row) row_at[place[row]] = row;
  return generate(rows, [&](int row, auto add, auto& /*random*/) {
    const Index c = box.cell(place[row]);
    for (const Index n : {c - unit(1), c - unit(0), c + unit(0), c + unit(1)}) {
      if (box.contains(n) && quarter_of(row, row_at[box.number(n)]) != 0) add(row_at[box.number(n)]);
    }
  });
}

HostCsr band_matrix(int rows, int reach) {
  return generate(rows, [&](int row, auto add, auto& /*random*/) {
    for (int column = std::max(row - reach, 0); column < std::min(row + reach + 1, rows); ++column) {
      if (quarter_of(row, column) == 0) add(column);
    }
  });
}

}  // namespace heptad
