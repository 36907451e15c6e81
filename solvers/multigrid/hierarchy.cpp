#include "solvers/multigrid/hierarchy.hpp"

#include <algorithm>
#include <cmath>

#include "solvers/runtime/reduce.hpp"

namespace heptad::multigrid {
namespace {

// A large box is sampled at every third cell along each axis.
struct Sample {
  explicit Sample(const Partition& partition) : stride(partition.whole().size() > (1 << 18) ? 3 : 1) {
    const auto [lo, hi] = partition.own();
    for (int axis = 0; axis < 3; ++axis)
      box = box.with(axis, divide_up(lo[axis], stride), divide_up(hi[axis], stride));
  }

  int stride;
  Box box;
};

// Sums the log couplings along each axis, and counts the cells. A cell with an uncoupled axis is skipped.
HEPTAD_KERNEL Reduction<4> add_logarithms(Index n, int stride, Box box, Conductances g) {
  const Index c = stride * n;
  Reduction<4> sums{};
  for (int axis = 0; axis < 3; ++axis) {
    if (box.extent(axis) == 1) continue;
    const double coupling = std::max(g.lower[axis][c], g.lower[axis][c + unit(axis)]);
    if (!(coupling > 0)) return {};
    // The bits of a double approximate its base-2 logarithm, plus a constant, to within 0.09.
    sums.value[axis] = static_cast<double>(same_bits<Count>(coupling) >> 40) / (1 << 12);
  }
  sums.value[3] = 1;
  return sums;
}

HEPTAD_KERNEL Reduction<0, 1> diagonal_at(Index n, int stride, In row_sum, Conductances g) {
  return {row_sum[stride * n] + g.total(stride * n)};
}

HEPTAD_KERNEL void copy_matrix(Index pair, Level level, const Reduction<0, 1>* largest, In row_sum,
                               Conductances g) {
  const double scale = (*largest)[0] > 0 ? 1 / (*largest)[0] : 1;
  for (int odd = 0; odd < 2; ++odd) {
    const Index c = level.first + pair.with(0, 2 * pair.i + odd);
    const auto scaled = [&](In values) { return static_cast<float>(scale * values[c]); };
    level.set(level.place(pair, odd).own, {scaled(g.lower[0]), scaled(g.lower[1]), scaled(g.lower[2])},
              scaled(row_sum));
  }
}

// Halves describes an aggregate that is split in two across an axis.
struct Halves {
  float entering = 0;  // the conductance of the aggregate's lower faces
  float inner = 0;     // the conductance between the halves
  std::array<float, 2> weight{};
  std::array<float, 2> row_sum{};

  // Returns the resistance from the aggregate's centre to its lower (0) or upper (1) half.
  HEPTAD_KERNEL float resistance_to(int half) const {
    return inner > 0 ? weight[1 - half] / (weight[0] + weight[1]) / inner : 0;
  }
};

HEPTAD_KERNEL std::array<Halves, 3> halves_of(const Level& fine, const Box& aggregate) {
  std::array<Halves, 3> halves{};
  for (int n = 0; n < 8; ++n) {
    if (!aggregate.contains(aggregate.lo + corner(n))) continue;
    const Couplings g = fine.couplings(fine.place(aggregate.lo + corner(n)));
    for (int axis = 0; axis < 3; ++axis) {
      const int half = corner(n)[axis];
      (half == 0 ? halves[axis].entering : halves[axis].inner) += g.lower[axis];
      halves[axis].weight[half] += g.total();
      halves[axis].row_sum[half] += g.row_sum;
    }
  }
  return halves;
}

// Piecewise constant interpolation cannot follow a steep drop inside an aggregate. The weakening is capped,
// because much more than for a uniform material would make corrections overshoot.
HEPTAD_KERNEL float in_series(float conductance, float resistance) {
  constexpr float most = 3;
  return conductance / std::min(1 + conductance * resistance, +most);
}

HEPTAD_KERNEL float resistance_up(Index c, int axis, const Level& fine, const Level& coarse) {
  return halves_of(fine, coarse.aggregate(c))[axis].resistance_to(1);
}

// The resistance is stored in z, so that a halo exchange takes it to the neighbouring rank.
HEPTAD_KERNEL void store_resistance_up(Index c, int axis, Level fine, Level coarse) {
  coarse.z[coarse.at(c)] = resistance_up(c, axis, fine, coarse);
}

HEPTAD_KERNEL void merge_aggregate(Index c, Level fine, Level coarse) {
  const std::array<Halves, 3> own = halves_of(fine, coarse.aggregate(c));
  const float row_sum = own[0].row_sum[0] + own[0].row_sum[1];
  std::array<float, 3> lower{};
  float to_boundary = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const int length = coarse.box.extent(axis);
    const Index before = c.with(axis, (c[axis] == 0 ? length : c[axis]) - 1);
    const float from_before = c[axis] == 0 && coarse.distributed[axis]
                                  ? coarse.z[coarse.at(c - unit(axis))]
                                  : resistance_up(before, axis, fine, coarse);
    lower[axis] =
        coarse.whole[axis] > 1 ? in_series(own[axis].entering, own[axis].resistance_to(0) + from_before) : 0;

    // A row sum that lies in one half alone comes from a boundary on that side.
    const float lopsided = row_sum > 0 ? (own[axis].row_sum[1] - own[axis].row_sum[0]) / row_sum : 0;
    to_boundary +=
        lopsided * lopsided * (lopsided > 0 ? own[axis].resistance_to(1) : own[axis].resistance_to(0));
  }
  coarse.set(coarse.at(c), lower, in_series(row_sum, to_boundary));
}

void fill_ghost_coefficients(Context& context, const Partition& partition, const Level& level) {
  exchange_across(context, partition, level, level.x_and_row_sum, {true, false, false});
  exchange_across(context, partition, level, level.y_and_z, {false, true, true});
  for (int axis = 0; axis < 3; ++axis) {
    if (!level.wrapped[axis]) continue;
    for_each<wrap_line<Packed>>(context, level.box.first_layer(axis), RedBlackLayout(level), axis,
                                axis == 0 ? level.x_and_row_sum : level.y_and_z);
  }
}

// Counts the sampled cells that are strongly coupled along each axis, and then all the active ones.
HEPTAD_KERNEL Reduction<4> count_strong(Index sample, Level fine, Level coarse, int stride) {
  constexpr float ratio = 8;
  const Index c = stride * sample - fine.first;
  const Couplings g = fine.couplings(fine.place(c));
  const Box aggregate = coarse.aggregate(fine.parent(c));
  Reduction<4> counts{};
  for (int axis = 0; axis < 3; ++axis) {
    float merged = 0;
    for (int other = 0; other < 3; ++other) {
      if (other != axis && aggregate.extent(other) > 1) merged = std::max(merged, g.along(other));
    }
    const bool strong =
        merged > 0 && std::min(g.lower[axis], g.upper[axis]) > ratio * (merged + std::fabs(g.row_sum));
    counts.value[axis] = strong ? 1 : 0;
  }
  counts.value[3] = g.total() > 0 ? 1 : 0;
  return counts;
}

}  // namespace

// A coupling scales as the conductivity over the square of the width.
Widths isotropic_widths(Context& context, const Stencil& matrix) {
  const FaceCoefficients& faces = matrix.faces();
  const Sample sample(faces.partition());
  const Reduction<4> sums =
      reduce<add_logarithms>(context, sample.box, sample.stride, faces.partition().whole(), faces.in());
  const double strongest = std::max({sums[0], sums[1], sums[2]});
  Widths widths = faces.widths();
  for (int axis = 0; axis < 3 && sums[3] > 0; ++axis) {
    if (widths[axis].size() == 1) continue;
    double exponent = 0.5 * (strongest - sums[axis]) / sums[3];
    const auto taken = divide_up<std::size_t>(widths[axis].size(), sample.stride);
    for (std::size_t n = 0; n < taken; ++n)
      exponent -= std::log2(widths[axis][n * sample.stride]) / static_cast<double>(taken);
    for (double& width : widths[axis]) width *= std::exp2(exponent);
  }
  return widths;
}

// Builds the levels, and returns the maps between them: for each axis, the parents and then the children.
std::vector<int> Hierarchy::list_levels() {
  std::vector<int> maps;
  const auto add_level = [&](const Partition& coarse, const Coarsening& coarsening) {
    const Box fine = partitions_.back().own();
    const Box own = coarse.own();
    for (int axis = 0; axis < 3; ++axis) {
      const std::vector<int> parents = coarsening.parents(axis);
      for (int n = fine.lo[axis]; n < fine.hi[axis]; ++n) maps.push_back(parents[n] - own.lo[axis]);
      for (int n = own.lo[axis]; n <= own.hi[axis]; ++n)
        maps.push_back(coarsening.children[axis][n] - fine.lo[axis]);
    }
    partitions_.push_back(coarse);
  };
  partitions_ = {matrix_.faces().partition()};
  for (const Coarsening& coarsening : plan_) {
    const Partition coarse = partitions_.back().with(*coarsening.merged(partitions_.back().offsets()));
    add_level(coarse, coarsening);
    if (coarse.is_distributed() && !stays_distributed(coarse.offsets()))
      add_level(Partition(coarse.whole(), coarse.periodic()), Coarsening::none(coarse.whole()));
  }
  for (const Partition& each : partitions_) {
    levels_.push_back({RedBlackLayout(each),
                       {each.wraps_within(0), each.wraps_within(1), each.wraps_within(2)},
                       {each.is_distributed(0), each.is_distributed(1), each.is_distributed(2)}});
  }
  return maps;
}

Hierarchy::Hierarchy(Context& context, const Stencil& matrix, std::vector<Coarsening> plan)
    : matrix_(matrix), plan_(std::move(plan)), largest_(context, 1) {
  const std::vector<int> maps = list_levels();
  counts_ = Buffer<Reduction<4>>(context, std::ssize(levels_));

  // Each array starts on a GPU cache line, and at a different offset in its page than the previous one.
  const auto storage_of = [](const Level& level) { return (level.size / 32 | 1) * 32 + 64; };
  Count total = 0;
  for (const Level& level : levels_) total += 2 * storage_of(level);
  coefficients_ = Buffer<Packed>(context, total);
  vectors_ = Buffer<float>(context, total);
  maps_ = Buffer<int>(context, maps);

  Count used = 0;
  const int* map = maps_.data();
  for (std::size_t n = 0; n < levels_.size(); ++n) {
    Level& level = levels_[n];
    level.x_and_row_sum = coefficients_.data() + used;
    level.y_and_z = level.x_and_row_sum + storage_of(level);
    level.r = vectors_.data() + used;
    level.z = level.r + storage_of(level);
    used += 2 * storage_of(level);
    for (int axis = 0; axis < 3 && n > 0; ++axis) {
      levels_[n - 1].parents[axis] = map;
      level.children[axis] = map + levels_[n - 1].box.extent(axis);
      map = level.children[axis] + level.box.extent(axis) + 1;
    }
  }
}

// The estimate assumes roughly cubic cells, which are merged along every axis.
std::size_t Hierarchy::bytes(const Box& box) {
  const std::size_t own =
      2 * (sizeof(Packed) + sizeof(float)) * RedBlackLayout(Partition(box.from(box.lo))).size;
  const auto halved = [&](int axis) { return divide_up(box.extent(axis), 2); };
  return own + (box.size() > 1 ? bytes(box_of(halved(0), halved(1), halved(2))) : 0);
}

void Hierarchy::assemble(Context& context) {
  const Sample sample(partitions_[0]);
  reduce_into<diagonal_at>(context, sample.box, largest_.data(), sample.stride, matrix_.row_sum().in(),
                           matrix_.faces().in());
  for_each<copy_matrix>(context, levels_[0].pairs(), levels_[0], largest_.data(), matrix_.row_sum().in(),
                        matrix_.faces().in());
  for (std::size_t n = 1; n < levels_.size(); ++n) merge(context, n);
}

void Hierarchy::merge(Context& context, std::size_t n) {
  const Level& fine = levels_[n - 1];
  const Level& coarse = levels_[n];
  if (is_gathered(fine, coarse)) {
    gather(context, partitions_[n - 1], fine, fine.x_and_row_sum, coarse, coarse.x_and_row_sum);
    gather(context, partitions_[n - 1], fine, fine.y_and_z, coarse, coarse.y_and_z);
    return;
  }
  fill_ghost_coefficients(context, partitions_[n - 1], fine);
  for (int axis = 0; axis < 3; ++axis) {
    if (!coarse.distributed[axis]) continue;
    for_each<store_resistance_up>(context, coarse.box.last_layer(axis), axis, fine, coarse);
    exchange_across(context, partitions_[n], coarse, coarse.z, {axis == 0, axis == 1, axis == 2});
  }
  for_each<merge_aggregate>(context, coarse.box, fine, coarse);
}

std::vector<Flags> Hierarchy::strong_axes(Context& context) {
  for (std::size_t n = 0; n + 1 < levels_.size(); ++n) {
    if (is_gathered(levels_[n], levels_[n + 1])) continue;
    const Sample sample(partitions_[n]);
    reduce_into<count_strong>(context, sample.box, counts_.data() + n, levels_[n], levels_[n + 1],
                              sample.stride);
  }
  constexpr double notable_share = 0.02;
  std::vector<Flags> strong;
  for (const Reduction<4>& counts : counts_.to_host()) {
    const double notable = notable_share * counts[3];
    strong.push_back({counts[0] > notable, counts[1] > notable, counts[2] > notable});
  }
  return strong;
}

}  // namespace heptad::multigrid
