// The shape of a region or a patch: the points within its ranges, its formula and its part from CAD.
#pragma once

#include <memory>

#include "discretization/formula/enclosure.hpp"
#include "discretization/geometry/cell_set.hpp"
#include "discretization/geometry/polyhedron.hpp"
#include "solvers/base/phrases.hpp"

namespace heptad {

// The base of each model's region.
struct RegionShape {
  Bounds bounds{};
  Formula where = 1;  // a formula of the coordinates, which is not 0 inside
  SourceLocation location{};
  std::shared_ptr<const Polyhedron> part{};
  bool is_outside = false;  // whether the region is all that the rest leaves out

  // This runs on the host.
  bool holds(const Point& at) const {
    return (meet(bounds, bounds_at(at)) && where(at) != 0 && (!part || part->view().contains(at))) !=
           is_outside;
  }

  // A region without effect usually means that the list is in the wrong order.
  [[noreturn]] void refuse_as_overwritten() const {
    location.refuse(
        "the region has no effect, since other regions overwrite it in all its cells; a later region wins, "
        "so list it after those that contain it, or remove it");
  }
};

// The size, volume and area of a region's part from CAD, for `check` and the report.
TableRow facts_of_part(const RegionShape& region);

// Each region's formula for one property, or null where a region does not set it.
using RegionValues = std::vector<const Formula*>;

template <class Region>
RegionValues values_of(const std::vector<Region>& regions, std::optional<Formula> Region::* property) {
  RegionValues values;
  values.reserve(regions.size());
  for (const Region& region : regions) values.push_back(region.*property ? &*(region.*property) : nullptr);
  return values;
}

struct Survey {
  Cover cover = Cover::none;
  int comparison = -1;  // if one inequality makes the surface, its position in the formula's code
};

// A shape in the memory of a back end. The functions leave its ranges and `is_outside` to the caller, who
// treats planes exactly.
struct ShapeView {
  Bounds bounds;
  Bounds reach;  // the shape holds no point beyond this box
  Program where;
  PolyhedronView part;
  AxisSet axes = 0;  // those along which the formula and the part vary
  bool is_outside = false;
  Label label = no_label;
  unsigned places = 0;  // for a patch, a bit for each side that it lies on, and `within_grid`

  // The share of a cell within which its surface counts as lying on a face. STL holds single precision.
  HEPTAD_KERNEL double tolerance() const { return part.count > 0 ? 1e-4 : 1e-9; }

  // An array has one value in a cell, which is that at its centre.
  HEPTAD_KERNEL bool contains(const Point& at, const Point& centre) const {
    return where(where.array != nullptr ? centre : at, 0) != 0 && (part.count == 0 || part.contains(at));
  }

  HEPTAD_KERNEL Survey survey(const Bounds& box, const Point& centre) const {
    const Enclosure e =
        enclose(where.array != nullptr ? Program{.constant = where(centre, 0)} : where, box, {0, 0});
    if (e.lo == 0 && e.hi == 0) return {Cover::none};
    const Cover of_part = part.count == 0 ? Cover::whole : part.cover(box);
    if (of_part == Cover::none || e.lo > 0 || e.hi < 0) return {of_part};
    const bool is_smooth = of_part == Cover::whole && e.switches == 1 && e.comparison >= 0 && !e.is_rough;
    return is_smooth ? Survey{Cover::smooth, e.comparison} : Survey{Cover::sharp};
  }

  // The left side of an inequality less its right side, which is a level set of the surface.
  HEPTAD_KERNEL double level(int comparison, const Point& at) const {
    double difference = 0;
    for (int end = comparison, term = 0; term < 2; ++term) {
      int first = end;
      for (int missing = 1; missing > 0;) missing += operand_count(where.code[--first].operation) - 1;
      difference = Program{where.code + first, end - first}(at, 0) - difference;
      end = first;
    }
    return difference;
  }
};

inline constexpr unsigned within_grid = 1U << side_count;

// Copies shapes into the memory of a back end, and owns the copies.
class ShapeStore {
 public:
  // An axis that the grid leaves out is judged at its middle.
  ShapeView add(Context& context, const Grid& grid, const RegionShape& shape, Label label);

 private:
  ProgramStore programs_;
  std::map<const Polyhedron*, std::pair<Buffer<SurfaceTriangle>, Buffer<Bounds>>> parts_;
};

// A cell that a shape's surface may pass through has this bit beside its label.
inline constexpr Label cut_bit = 1U << 14U;

// Gives the shape's label to each cell that it holds whole, and `cut_bit` to each that its surface may cut.
// Narrows the shape's reach to those cells, and returns whether any is cut. Refuses a region that misses the
// grid.
bool mark_region(Context& context, const Geometry& geometry, const RegionShape& region, ShapeView& shape,
                 View<Label> labels);

// Estimates, from a sample on the host, how many of this rank's cells the region's surface cuts.
Count estimate_cut_cells(const Geometry& geometry, const RegionShape& region, ShapeView shape);

// Returns the box of cells that share a volume with the bounds.
Box cells_meeting(const Grid& grid, const Bounds& bounds);

}  // namespace heptad
