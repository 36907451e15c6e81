// The tile layout turns a triangular sweep over a 7-point grid into a stream of independent, adjacent cells.
//
// Cell (i, j, k) depends only on its three lower neighbours, so its level is i + j + k and no analysis is
// needed. A tile is a bundle of grid lines along one axis, spread over lanes in the two cross directions u
// and v. Each lane runs one step behind its lower neighbours, so all the cells of a step are on one level:
//
//   lane 0:  0 1 2 3 . .
//   lane 1:  . 0 1 2 3 .
//   lane 2:  . . 0 1 2 3
//
// Values are stored by (tile, step, lane, line). Slots marked `.` or beyond the grid are padding, with zero
// coefficients. Read backwards, the storage is the layout of the mirrored grid: the backward sweep's order.
#pragma once

#include <vector>

#include "solvers/base/box.hpp"
#include "solvers/runtime/context.hpp"

namespace heptad {

struct Tiling {
  // Tiles exchange edges once per chunk of this many steps. `steps` is a multiple of it.
  static constexpr int chunk = 2;

  // A tile sends at most this many messages in one step.
  static constexpr int edge_width = 16;
  static constexpr int max_width = 64;

  Box box;
  int along = 0;  // the axis of the lines; u and v are the cross axes
  int u = 1;
  int v = 2;
  int lanes_u = 1;  // a power of two
  int lanes_v = 1;
  int lines = 1;  // per lane, adjacent in v and in the same step: 2 on a GPU, for 16-byte accesses
  int tiles_u = 1;
  int tiles_v = 1;
  int steps = 0;

  HEPTAD_KERNEL int tiles() const { return tiles_u * tiles_v; }
  HEPTAD_KERNEL int width() const { return lanes_u * lanes_v * lines; }

  // A step's edge holds the messages for the next tile in u, then those for the next tile in v.
  HEPTAD_KERNEL int edge_count_u() const { return tiles_u > 1 ? lanes_v * lines : 0; }
  HEPTAD_KERNEL int edge_count_v() const { return tiles_v > 1 ? lanes_u : 0; }

  // Slots are indexed (position in the step, step, tile).
  HEPTAD_KERNEL Box slots() const { return {{0, 0, 0}, {width(), steps, tiles()}}; }
  HEPTAD_KERNEL Count position(Index slot) const {
    return (Count{slot.k} * steps + slot.j) * width() + slot.i;
  }

  // A padding slot maps to a cell outside the box.
  HEPTAD_KERNEL Index cell(Index slot) const {
    const int lane = lines == 2 ? slot.i / 2 : slot.i;
    const int lane_u = lane & (lanes_u - 1);
    const int lane_v = lane / lanes_u;
    return box.lo + (slot.j - lane_u - lane_v) * unit(along) +
           (slot.k % tiles_u * lanes_u + lane_u) * unit(u) +
           ((slot.k / tiles_u * lanes_v + lane_v) * lines + (slot.i & (lines - 1))) * unit(v);
  }
};

// Chooses the axes and tile shape with the least estimated time. A 2D grid gets flat tiles.
Tiling choose_tiling(const Box& box, Backend backend);

// Lists the tiles by antidiagonals, so that each follows the two that it depends on.
std::vector<int> tile_order(const Tiling& tiling);

}  // namespace heptad
