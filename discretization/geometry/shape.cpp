#include "discretization/geometry/shape.hpp"

#include <fmt/format.h>

#include <numbers>

#include "solvers/runtime/reduce.hpp"

namespace heptad {
namespace {

// Blocks of so many cells along each axis are surveyed first, which spares most cells their own survey.
constexpr int block_cells = 4;

// What a shape holds of a box of cells. Any surface counts as sharp.
[[gnu::noinline]] HEPTAD_KERNEL Cover cover_of_cells(const Metric& x, const Box& cells,
                                                     const ShapeView& shape) {
  Cover cover = Cover::whole;
  Bounds box;
  for (int a = 0; a < 3; ++a) {
    const Interval first = x.span(cells.lo, a);
    const Interval last = x.span(cells.hi - unit(a), a);
    const Interval inner{first.from + rounding_of(first), last.to - rounding_of(last)};
    if (shape.bounds[a].to <= inner.from || shape.bounds[a].from >= inner.to) cover = Cover::none;
    if (cover == Cover::whole && (shape.bounds[a].from > inner.from || shape.bounds[a].to < inner.to))
      cover = Cover::sharp;
    box[a] = {inner.from + shape.tolerance() * first.length(), inner.to - shape.tolerance() * last.length()};
  }
  if (cover != Cover::none) {
    const bool needs_cells = shape.where.array != nullptr && cells.size() > 1;
    const Cover within = needs_cells ? Cover::sharp : shape.survey(box, x.centre(cells.lo)).cover;
    if (within != Cover::whole) cover = within == Cover::none ? Cover::none : Cover::sharp;
  }
  if (!shape.is_outside || cover == Cover::sharp) return cover;
  return cover == Cover::none ? Cover::whole : Cover::none;
}

HEPTAD_KERNEL void survey_block(Count n, Metric x, Box cells, Box blocks, ShapeView shape, Cover* covers) {
  const Index first = cells.lo + block_cells * blocks.cell(static_cast<unsigned>(n));
  Box block{first, first};
  for (int a = 0; a < 3; ++a) block.hi = block.hi.with(a, std::min(first[a] + block_cells, cells.hi[a]));
  covers[n] = cover_of_cells(x, block, shape);
}

// Returns the numbers of cut cells and of those without a value, and the maxima of the marked cells' indices
// and of their negatives.
HEPTAD_KERNEL Reduction<2, 6> mark_by_cover(Index c, Metric x, Box cells, Box blocks, ShapeView shape,
                                            const Cover* covers, View<Label> labels) {
  const Index d = c - cells.lo;
  Cover cover = covers[blocks.number({d.i / block_cells, d.j / block_cells, d.k / block_cells})];
  if (cover == Cover::sharp) cover = cover_of_cells(x, {c, c + Index{1, 1, 1}}, shape);
  if (cover == Cover::none) return Reduction<2, 6>::empty();
  labels[c] = cover == Cover::whole ? shape.label : labels[c] | cut_bit;
  return {truth(cover != Cover::whole),
          truth(cover != Cover::whole && std::isnan(shape.where(x.centre(c), 0))),
          1.0 * c.i,
          1.0 * c.j,
          1.0 * c.k,
          -1.0 * c.i,
          -1.0 * c.j,
          -1.0 * c.k};
}

}  // namespace

ShapeView ShapeStore::add(Context& context, const Grid& grid, const RegionShape& shape, Label label) {
  const Formula where = shape.where.on_given_axes(grid);
  ShapeView view{shape.bounds, shape.bounds, programs_.add(context, where),
                 {},           where.axes(), shape.is_outside,
                 label,        within_grid};
  for (int a = 0; a < 3; ++a) {
    if (grid.axes[a].given) continue;
    const double middle = grid.axes[a].centre(0);
    if (shape.bounds[a].from > middle || shape.bounds[a].to < middle) view.where = {};
    view.bounds[a] = view.reach[a] = {};
  }
  if (const Polyhedron* part = shape.part.get()) {
    auto& [triangles, nodes] = parts_[part];
    view.part = part->view();
    view.axes = 7;
    if (context.on_gpu() && triangles.size() == 0) {
      triangles = Buffer<SurfaceTriangle>(context, part->triangles());
      nodes = Buffer<Bounds>(context, part->nodes());
    }
    if (context.on_gpu()) view.part = {triangles.data(), nodes.data(), view.part.count, view.part.leaves};
  }
  if (shape.is_outside) view.reach = {};
  return view;
}

TableRow facts_of_part(const RegionShape& region) {
  const Polyhedron& part = *region.part;
  const Bounds& box = part.bounds();
  return {
      "part",
      fmt::format(
          "{}: {:.6g} x {:.6g} x {:.6g}, volume {:.7g}, area {:.7g}{}", region.location.key, box[0].length(),
          box[1].length(), box[2].length(), part.volume(), part.area(),
          part.filled_holes() > 0 ? ", with " + count_text(part.filled_holes(), "hole") + " filled" : "")};
}

Box cells_meeting(const Grid& grid, const Bounds& bounds) {
  Box box = grid.box();
  for (int a = 0; a < 3; ++a) {
    const std::vector<double>& faces = grid.axes[a].faces;
    const auto first = std::ranges::upper_bound(faces, bounds[a].from) - faces.begin() - 1;
    const auto last = std::ranges::lower_bound(faces, bounds[a].to) - faces.begin();
    box = box.with(a, static_cast<int>(first), static_cast<int>(last));
  }
  return overlap(box, grid.box());
}

Count estimate_cut_cells(const Geometry& geometry, const RegionShape& region, ShapeView shape) {
  if (shape.where.array != nullptr) return 0;
  const Formula where = region.where.on_given_axes(geometry.grid());
  shape.where = {where.code().data(), static_cast<int>(where.code().size())};
  if (region.part) shape.part = region.part->view();
  const Box cells = geometry.clip(cells_meeting(geometry.grid(), shape.reach));
  const Count samples = std::min<Count>(cells.size(), 4096);
  Count cut = 0;
  for (Count n = 0; n < samples; ++n) {
    // Irrational steps spread the sample evenly along each axis.
    const auto along = [&](int a, double step) {
      return static_cast<int>(std::fmod(n * step, 1) * cells.extent(a));
    };
    const Index c = cells.lo + Index{along(0, std::numbers::phi), along(1, std::numbers::sqrt2),
                                     along(2, std::numbers::sqrt3)};
    cut += cover_of_cells(geometry.on_host(), {c, c + Index{1, 1, 1}}, shape) == Cover::sharp ? 1 : 0;
  }
  return cut * cells.size() / std::max<Count>(samples, 1);
}

bool mark_region(Context& context, const Geometry& geometry, const RegionShape& region, ShapeView& shape,
                 View<Label> labels) {
  const Grid& grid = geometry.grid();
  const Box cells = geometry.clip(cells_meeting(grid, shape.reach));
  const Box blocks = box_of(divide_up(cells.extent(0), block_cells), divide_up(cells.extent(1), block_cells),
                            divide_up(cells.extent(2), block_cells));
  Buffer<Cover> covers(context, blocks.size() + 1);
  for_each<survey_block>(context, Tasks{blocks.size()}, geometry.in(), cells, blocks, shape, covers.data());
  const auto found =
      reduce<mark_by_cover>(context, cells, geometry.in(), cells, blocks, shape, covers.data(), labels);
  if (found[1] > 0) {
    require(context, geometry, {cells_meeting(grid, shape.reach)}, region.where, shape.where, Allowed::finite,
            0);
  }
  if (std::isinf(found[2])) {
    const bool has_part = region.part != nullptr;
    region.location.refuse(
        fmt::format("holds no volume within the grid; {}",
                    has_part ? fmt::format("the part spans {} to {}, so check its `scale` and `translate`",
                                           grid.describe(corner_of(region.part->bounds(), 0)),
                                           grid.describe(corner_of(region.part->bounds(), 7)))
                             : "move or widen the region"));
  }
  for (int a = 0; a < 3; ++a) {
    const std::vector<double>& faces = grid.axes[a].faces;
    shape.reach[a] = {faces[static_cast<int>(-found[5 + a])], faces[static_cast<int>(found[2 + a]) + 1]};
  }
  return found[0] > 0;
}

}  // namespace heptad
