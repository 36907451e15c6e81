// Where boundaries lie: on the sides of the grid, or on part of a void's surface.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "discretization/formula/formula.hpp"

namespace heptad {

struct Patch {
  std::vector<int> sides{};
  Bounds bounds{};
  SourceLocation location{};
  Formula where = 1;
  std::optional<int> part_of{};   // the boundary of the voids whose surface the patch claims
  bool is_on_background = false;  // whether it leaves out the other materials, as an inlet does the solids

  // Whether only cutting can tell how the patch nests with others.
  bool is_shaped() const { return part_of || !where.is_constant() || where() == 0; }

  // Whether it may end within a side, or within the surface of a void.
  bool is_limited() const {
    const auto has_an_end = [](Interval range) {
      return std::isfinite(range.from) || std::isfinite(range.to);
    };
    return is_shaped() || (!sides.empty() && std::ranges::any_of(bounds, has_an_end));
  }
};

using Patches = std::vector<const Patch*>;

template <class Boundary>
Patches patches_of(const std::vector<Boundary>& boundaries) {
  Patches patches(boundaries.size());
  std::ranges::transform(boundaries, patches.begin(), [](const Boundary& boundary) { return &boundary; });
  return patches;
}

// Returns the box of cells whose faces on that side have their centres within the bounds. It may be empty.
Box patch_cells(const Grid& grid, Bounds bounds, int side);

// Throws an InputError that says why a patch is empty.
[[noreturn]] void refuse_untouched(const Grid& grid, const Bounds& bounds, int side,
                                   const SourceLocation& location);

// Returns the order in which to mark boundaries, so that a boundary within another keeps its faces. The order
// given does not matter. Refuses two that overlap in part or have the same faces. Where two only touch, a
// face centred on their common edge goes to the boundary at higher coordinates.
std::vector<std::size_t> marking_order(const Grid& grid, const Patches& boundaries);

// The same order by the patches' true ranges, whatever the cells. Shaped patches come last, unchecked.
std::vector<std::size_t> nesting_order(const Grid& grid, const Patches& boundaries);

}  // namespace heptad
