// Walks depth first through the parts of a box that is halved again and again along some of its axes: a
// binary tree, a quadtree or an octree. It needs no stack, so a kernel can use it.
#pragma once

#include <cstdint>

#include "discretization/mesh/grid.hpp"

namespace heptad {

// A set of axes, with a bit for each.
using AxisSet = unsigned;

HEPTAD_KERNEL bool has_bit(unsigned bits, int n) { return (bits >> n & 1U) != 0; }
HEPTAD_KERNEL int count_axes(AxisSet axes) {
  return static_cast<int>((axes & 1U) + (axes >> 1 & 1U) + (axes >> 2));
}

class BoxWalk {
 public:
  HEPTAD_KERNEL BoxWalk(const Bounds& root, AxisSet axes) : root_(root), axes_(axes) {}

  HEPTAD_KERNEL int level() const { return level_; }

  // The halves are slightly unequal, so that no cut falls on a plane that a user has placed at a round
  // number.
  HEPTAD_KERNEL Bounds box() const {
    Bounds box = root_;
    const double share = 1 / static_cast<double>(std::uint64_t{1} << level_);
    for (int axis = 0; axis < 3; ++axis) {
      if (!has_bit(axes_, axis)) continue;
      const auto at = [&](std::uint64_t n) {
        const double u = static_cast<double>(n) * share;
        return u == 1 ? root_[axis].to : root_[axis].from + root_[axis].length() * (u + 0.0371 * u * (1 - u));
      };
      box[axis] = {at(position_[axis]), at(position_[axis] + 1)};
    }
    return box;
  }

  HEPTAD_KERNEL void descend() {
    for (std::uint64_t& position : position_) position *= 2;
    ++level_;
  }

  // Passes over whatever lies within the present part. Returns false at the end of the walk.
  HEPTAD_KERNEL bool advance() {
    for (; level_ > 0; --level_) {
      for (int axis = 0; axis < 3; ++axis) {
        if (!has_bit(axes_, axis)) continue;
        position_[axis] ^= 1U;
        if (position_[axis] % 2 == 1) return true;
      }
      for (std::uint64_t& position : position_) position /= 2;
    }
    return false;
  }

 private:
  Bounds root_;
  AxisSet axes_;
  std::array<std::uint64_t, 3> position_{};
  int level_ = 0;
};

// The corner of a box that lies at the upper end of the given axes.
HEPTAD_KERNEL Point corner_of(const Bounds& box, AxisSet upper) {
  Point corner{};
  for (int axis = 0; axis < 3; ++axis) corner[axis] = has_bit(upper, axis) ? box[axis].to : box[axis].from;
  return corner;
}

HEPTAD_KERNEL AxisSet axes_with_length(const Bounds& box) {
  AxisSet axes = 0;
  for (int axis = 0; axis < 3; ++axis) axes |= box[axis].length() > 0 ? 1U << axis : 0;
  return axes;
}

}  // namespace heptad
