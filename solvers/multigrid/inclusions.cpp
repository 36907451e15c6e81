// Inclusions are the components of the strong faces, found by a union-find without locks. A root is its
// component's least cell, so the result does not depend on the threads' order.
#include "solvers/multigrid/inclusions.hpp"

#include <algorithm>

#include "solvers/graph/union_find.hpp"
#include "solvers/runtime/for_each.hpp"
#include "solvers/runtime/sorter.hpp"

namespace heptad::multigrid {
namespace {

// A face is strong if it conducts at least this share of the best face of either cell.
constexpr float strong_share = 0.1F;

// The coarse grids see a larger component well enough.
constexpr int largest_inclusion = 4096;

HEPTAD_KERNEL float best_face(const Couplings& g) {
  float best = 0;
  for (int axis = 0; axis < 3; ++axis) best = std::max({best, g.lower[axis], g.upper[axis]});
  return best;
}

HEPTAD_KERNEL void join_strong_faces(Count n, const Level& level, int* parents) {
  const Index c = level.box.cell(static_cast<unsigned>(n));
  const Couplings g = level.couplings(level.place(c));
  for (int axis = 0; axis < 3; ++axis) {
    const Index before = c - unit(axis);
    if (c[axis] == 0 || !(g.lower[axis] > strong_share * best_face(g)) ||
        !(g.lower[axis] > strong_share * best_face(level.couplings(level.place(before)))))
      continue;
    graph::unite(static_cast<int>(n), static_cast<int>(level.box.number(before)), parents);
  }
}

// Counting stops beyond the limit, so that the threads do not all queue at the root of the background.
HEPTAD_KERNEL void count_at_root(Count n, int limit, int* parents, int* sizes) {
  graph::point_to_root(n, parents);
  const Atomic<int> size(sizes[parents[n]]);
  if (size.load() <= limit) size.add(1);
}

HEPTAD_KERNEL void flag_member(Count n, int limit, const int* roots, const int* sizes, int* flags) {
  flags[n] = sizes[roots[n]] > 1 && sizes[roots[n]] <= limit ? 1 : 0;
}

HEPTAD_KERNEL void list_member(Count n, const int* places, const int* roots, int* members, int* their_roots) {
  if (places[n + 1] == places[n]) return;
  members[places[n]] = static_cast<int>(n);
  their_roots[places[n]] = roots[n];
}

// The flags' prefix sum is then the number of each member's inclusion.
HEPTAD_KERNEL void flag_last(Count m, Count count, const int* sorted_roots, int* flags) {
  flags[m] = m + 1 == count || sorted_roots[m + 1] != sorted_roots[m] ? 1 : 0;
}

HEPTAD_KERNEL void note_end(Count m, const int* owners, int* starts) {
  if (owners[m + 1] != owners[m]) starts[owners[m + 1]] = static_cast<int>(m + 1);
}

HEPTAD_KERNEL void store_leak(Count m, const Level& level, const int* cells, const int* roots, float* terms) {
  const Index c = level.box.cell(cells[m]);
  const Couplings g = level.couplings(level.place(c));
  const auto is_outside = [&](Index other) {
    return !level.box.contains(other) || roots[level.box.number(other)] != roots[cells[m]];
  };
  float leak = g.row_sum;
  for (int axis = 0; axis < 3; ++axis)
    leak +=
        (is_outside(c - unit(axis)) ? g.lower[axis] : 0) + (is_outside(c + unit(axis)) ? g.upper[axis] : 0);
  terms[m] = leak;
}

HEPTAD_KERNEL void sum_terms(Count n, const int* starts, const float* terms, float* sums) {
  double sum = 0;
  for (int m = starts[n]; m < starts[n + 1]; ++m) sum += terms[m];
  sums[n] = static_cast<float>(sum);
}

HEPTAD_KERNEL void store_member_residual(Count m, const Level& level, const int* cells, float* terms) {
  const Place p = level.place(level.box.cell(cells[m]));
  terms[m] = level.residual(p, level.couplings(p));
}

HEPTAD_KERNEL void shift_member(Count m, const Level& level, const int* cells, const int* owners,
                                const float* sums, const float* leakage) {
  const float leak = leakage[owners[m]];
  level.z[level.at(level.box.cell(cells[m]))] += leak > 0 ? sums[owners[m]] / leak : 0;
}

// Replaces the flags by their prefix sums, and returns the total, which takes the place after the last flag.
int total_of_flags(Context& context, Buffer<int>& flags) {
  const auto size = static_cast<int>(flags.size());
  PrefixSum(context, size)(context, flags.data(), size);
  int total = 0;
  context.download(&total, flags.data() + size - 1, sizeof(int));
  return total;
}

}  // namespace

Inclusions::Inclusions(Context& context, const Level& level) {
  const Count size = level.box.size();
  const int limit = static_cast<int>(std::min<Count>(largest_inclusion, size / 4));
  Buffer<int> roots(context, size);
  Buffer<int> sizes(context, size);
  Buffer<int> places(context, size + 1);
  for_each<graph::stand_alone>(context, size, roots.data());
  for_each<join_strong_faces>(context, Tasks{size}, level, roots.data());
  for_each<count_at_root>(context, Tasks{size}, limit, roots.data(), sizes.data());
  for_each<flag_member>(context, size, limit, roots.data(), sizes.data(), places.data());
  const int count = total_of_flags(context, places);
  if (count == 0) return;

  Buffer<int> members(context, count);
  int* const their_roots = sizes.data();
  int* const sorted_roots = places.data();
  for_each<list_member>(context, size, places.data(), roots.data(), members.data(), their_roots);
  cells_ = Buffer<int>(context, count);
  Sorter(context, count)(context, their_roots, members.data(), static_cast<int>(size), sorted_roots,
                         cells_.data());
  owners_ = Buffer<int>(context, count + 1);
  for_each<flag_last>(context, Count{count}, Count{count}, sorted_roots, owners_.data());
  const int inclusions = total_of_flags(context, owners_);
  starts_ = Buffer<int>(context, inclusions + 1);
  for_each<note_end>(context, Count{count}, owners_.data(), starts_.data());

  terms_ = Buffer<float>(context, count);
  leakage_ = Buffer<float>(context, inclusions);
  sums_ = Buffer<float>(context, inclusions);
  for_each<store_leak>(context, Count{count}, level, cells_.data(), roots.data(), terms_.data());
  for_each<sum_terms>(context, Count{inclusions}, starts_.data(), terms_.data(), leakage_.data());
}

void Inclusions::relax(Context& context, const Level& level) {
  for_each<store_member_residual>(context, cell_count(), level, cells_.data(), terms_.data());
  for_each<sum_terms>(context, sums_.size(), starts_.data(), terms_.data(), sums_.data());
  for_each<shift_member>(context, cell_count(), level, cells_.data(), owners_.data(), sums_.data(),
                         leakage_.data());
}

}  // namespace heptad::multigrid
