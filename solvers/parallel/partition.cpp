#include "solvers/parallel/partition.hpp"

#include <fmt/format.h>

#include <limits>

#include "heptad/errors.hpp"

namespace heptad {
namespace {

// Splitting along x shortens the rows that kernels stream, so it costs double. z wins a tie with y.
constexpr std::array cost_of_a_face{2.0, 1.001, 1.0};

std::optional<Index> best_blocks(const Box& whole, const Periodicity& periodic, int count, int thinnest) {
  std::optional<Index> best;
  double least = std::numeric_limits<double>::infinity();
  for (int i = 1; i <= count; ++i) {
    for (int j = 1; count % i == 0 && j <= count / i; ++j) {
      if (count / i % j != 0) continue;
      const Index blocks{i, j, count / i / j};
      double cost = 0;
      for (int axis = 0; axis < 3; ++axis) {
        if (blocks[axis] == 1) continue;
        const bool fits = whole.extent(axis) / blocks[axis] >= thinnest;
        const Count faces = (blocks[axis] - (periodic[axis] ? 0 : 1)) * whole.first_layer(axis).size();
        cost += fits ? cost_of_a_face[axis] * static_cast<double>(faces) : least;
      }
      if (cost >= least) continue;
      least = cost;
      best = blocks;
    }
  }
  return best;
}

Index blocks_for(const Box& whole, const Periodicity& periodic, int count) {
  for (const int thinnest : {2 * Partition::thinnest, +Partition::thinnest}) {
    if (const auto blocks = best_blocks(whole, periodic, count, thinnest)) return *blocks;
  }
  int fewer = count - 1;
  while (!best_blocks(whole, periodic, fewer, Partition::thinnest)) --fewer;
  throw InputError(
      fmt::format("{} x {} x {} cells have no room for {} ranks, whose blocks must be {} cells thick; use {}",
                  whole.extent(0), whole.extent(1), whole.extent(2), count, Partition::thinnest, fewer));
}

}  // namespace

Partition::Partition(const Box& whole, const Periodicity& periodic, const Communicator& comm)
    : Partition(whole, periodic, comm.number(), comm.count()) {}

Partition::Partition(const Box& whole, const Periodicity& periodic, int rank, int rank_count)
    : periodic_(periodic), rank_(rank) {
  const Index blocks = blocks_for(whole, periodic, rank_count);
  for (int axis = 0; axis < 3; ++axis) {
    for (int n = 0; n <= blocks[axis]; ++n)
      offsets_[axis].push_back(share_start(whole.lo[axis], whole.hi[axis], n, blocks[axis]));
  }
  own_ = block(rank_);
}

Partition Partition::with(Offsets offsets) const {
  Partition other = *this;
  other.offsets_ = std::move(offsets);
  other.own_ = other.block(rank_);
  return other;
}

Box Partition::block(int rank) const {
  const Index place = Box{{}, blocks()}.cell(rank);
  return {{offsets_[0][place.i], offsets_[1][place.j], offsets_[2][place.k]},
          {offsets_[0][place.i + 1], offsets_[1][place.j + 1], offsets_[2][place.k + 1]}};
}

Box Partition::whole() const {
  return {{offsets_[0].front(), offsets_[1].front(), offsets_[2].front()},
          {offsets_[0].back(), offsets_[1].back(), offsets_[2].back()}};
}

bool Partition::is_at(int axis, int end) const {
  const AxisGroup along = axis_group(axis);
  return along.place == end * (along.count - 1);
}

AxisGroup Partition::axis_group(int axis) const {
  const auto count_along = [&](int a) { return static_cast<int>(offsets_[a].size()) - 1; };
  int stride = 1;
  for (int before = 0; before < axis; ++before) stride *= count_along(before);
  const int place = rank_ / stride % count_along(axis);
  return {count_along(axis), place, rank_ - place * stride, stride};
}

std::optional<int> Partition::neighbour(int axis, int end) const {
  if (!is_distributed(axis) || (is_at(axis, end) && !periodic_[axis])) return std::nullopt;
  const AxisGroup along = axis_group(axis);
  return along.rank((along.place + 2 * end - 1 + along.count) % along.count);
}

}  // namespace heptad
