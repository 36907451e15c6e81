#include "discretization/schema/sections.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace heptad::input {
namespace {

// Inserts the ranges after the first key.
std::vector<Key> with_bounds(std::vector<Key> keys, Cells cells) {
  auto position = keys.begin();
  for (const char* const key : axis_names) {
    position = keys.insert(position + 1, optional(key, list(number(), {2, 2}),
                                                  "The range `[from, to]`; left out, the whole axis."));
  }
  for (int a = 0; a < 2 && cells == Cells::cut; ++a)
    position = keys.insert(position + 1, optional(cylindrical_axis_names[a], list(number(), {2, 2}),
                                                  "The same on a cylindrical grid."));
  return keys;
}

void require_axes_of_grid(const Value& entry, const Grid& grid) {
  for (int a = 0; a < 2; ++a) {
    const Value* const range = entry.find((grid.is_cylindrical ? axis_names : cylindrical_axis_names)[a]);
    if (range != nullptr)
      range->location.refuse(
          fmt::format("the grid has no such axis; expected {}", listing(words_of(grid.names()))));
  }
  if (const Value* range = entry.find("theta"); range != nullptr && !grid.axes[1].given)
    range->location.refuse("the grid is axisymmetric; give it an axis theta, or leave this range out");
  if (const Value* range = entry.find("theta")) {
    for (const Value& end : range->items)
      read_coordinate(end, {grid.axes[1].faces.front(), grid.axes[1].faces.back()});
  }
}

Formula read_where(const Value& entry, std::string_view subject) {
  const Value* const where = entry.find("where");
  if (where != nullptr && where->formula.varies_in_time())
    where->location.refuse(
        fmt::format("the formula uses t, but a {} cannot move; expected a formula of x, y and z", subject));
  return where != nullptr ? where->formula : Formula(1, entry.location);
}

bool is_named_by_a_region(const Value& root, std::string_view boundary) {
  return std::ranges::any_of(root["regions"].items, [&](const Value& region) {
    return region.find("boundary") != nullptr && region["boundary"].text == boundary;
  });
}

// Follows `part_of` to the boundary of a void.
int void_boundary_of(const Value& root, const Value& entry) {
  const Value& all = root["boundaries"];
  const Value* parent = &entry;
  for (std::size_t depth = 0; parent->find("part_of") != nullptr && depth <= all.items.size(); ++depth)
    parent = &all.items[(*parent)["part_of"].index_in(all)];
  if (parent->find("part_of") != nullptr || !is_named_by_a_region(root, parent->name)) {
    entry["part_of"].location.refuse(
        "this leads to no boundary that a region names; on the sides of the grid, give `side` instead, since "
        "a boundary "
        "within another keeps its faces");
  }
  return static_cast<int>(parent - all.items.data());
}

Type part_type() {
  Type part = record(
      "stl",
      {
          required("file", path(), "A binary or ASCII STL file. It alone may stand for the whole map."),
          defaulted("scale", number(positive), "1",
                    "Multiplies every coordinate: 0.001 turns millimetres into metres."),
          optional("rotate", list(number(), {3, 3}),
                   "Turns the scaled part about the axes x, y and z, in that order, in degrees."),
          optional("translate", list(number(), {3, 3}), "Moves the part last, in the units of the case."),
      });
  part.main_key = "file";
  return part;
}

}  // namespace

Bounds read_bounds(const Value& record) {
  Bounds bounds;
  for (int a = 0; a < 3; ++a) {
    const Value* range = record.find(axis_names[a]);
    if (range == nullptr) range = record.find(cylindrical_axis_names[a]);
    if (range == nullptr) continue;
    bounds[a] = {range->items[0].number(), range->items[1].number()};
    if (bounds[a].from > bounds[a].to) {
      range->location.refuse(
          fmt::format("found [{}, {}]; expected the lower end first", bounds[a].from, bounds[a].to));
    }
  }
  return bounds;
}

double read_coordinate(const Value& coordinate, Interval span) {
  const double slack =
      1e-9 * (span.to - span.from) + 1e-15 * std::max(std::abs(span.from), std::abs(span.to));
  const double inside = std::clamp(coordinate.number(), span.from, span.to);
  if (std::abs(inside - coordinate.number()) > slack) {
    coordinate.location.refuse(fmt::format("{} is outside the grid; expected a coordinate from {} to {}",
                                           coordinate.number(), span.from, span.to));
  }
  return inside;
}

Point read_point(const Value& point, const Grid& grid) {
  const std::vector<int> axes = given_axes(grid);
  const auto components = point.each();
  if (components.size() != axes.size()) {
    Words names;
    for (const int a : axes) names.emplace_back(grid.names()[a]);
    point.location.refuse(fmt::format("found {} coordinate{}; expected one for each axis of the grid: {}",
                                      components.size(), components.size() == 1 ? "" : "s",
                                      listing(names, "and")));
  }
  Point at{grid.axes[0].centre(0), grid.axes[1].centre(0), grid.axes[2].centre(0)};
  for (std::size_t n = 0; n < axes.size(); ++n) {
    const std::vector<double>& faces = grid.axes[axes[n]].faces;
    at[axes[n]] = read_coordinate(components[n], {faces.front(), faces.back()});
  }
  return at;
}

std::vector<int> read_sides(const Value& list, const Grid& grid) {
  std::vector<int> sides;
  for (const Value& item : list.each()) {
    const int side = side_of(item);
    if (item.text != grid.side_name(side))
      item.location.refuse(fmt::format("the grid has no side {}; its axes are {}", item.text,
                                       listing(words_of(grid.names()), "and")));
    if (grid.is_cylindrical && side == 0 && grid.axes[0].faces.front() == 0)
      item.location.refuse(
          "r_min is the axis of the cylinder, which has no area and takes no boundary; leave it out, or "
          "begin r above 0");
    if (grid.axes[axis_of(side)].periodic) {
      item.location.refuse(
          fmt::format("{} lies on the periodic axis {}; only an axis that is not periodic has sides",
                      item.text, grid.names()[axis_of(side)]));
    }
    if (std::ranges::count(sides, side) > 0)
      item.location.refuse(item.text + " is repeated; name each side once");
    sides.push_back(side);
  }
  return sides;
}

Type boundary_record(std::string_view title, std::vector<Key> keys, Cells cells) {
  Words sides = words_of(side_names);
  if (cells == Cells::cut) {
    sides.insert(sides.end(), cylindrical_side_names.begin(), cylindrical_side_names.end() - 2);
    keys.insert(keys.begin(),
                optional("part_of", name(),
                         "Instead of `side`: claims this boundary's surface around voids, within the ranges "
                         "and `where`."));
  }
  if (cells != Cells::whole)
    keys.insert(keys.begin(),
                optional("where", formula(),
                         "Keeps only the surface where this formula of the coordinates is true."));
  keys.insert(keys.begin(),
              optional("side", one_or_list(choice(sides)),
                       "The sides of the grid that the boundary lies on; optional if a region names it."));
  return record(title, with_bounds(std::move(keys), cells));
}

Patch read_patch(const Value& root, const Value& entry, const Grid& grid) {
  require_axes_of_grid(entry, grid);
  require_at_most_one(entry, {"side", "part_of"});
  Patch patch{{}, read_bounds(entry), entry.location, read_where(entry, "boundary")};
  if (const Value* side = entry.find("side")) {
    patch.sides = read_sides(*side, grid);
    return patch;
  }
  const bool is_named = is_named_by_a_region(root, entry.name);
  const Words shape_keys{"x", "y", "z", "r", "theta", "where"};
  const auto shape_key =
      std::ranges::find_if(shape_keys, [&](std::string_view key) { return entry.find(key) != nullptr; });
  if (const Value* parent = entry.find("part_of")) {
    if (is_named)
      parent->location.refuse(
          "a region names this boundary, so it has a surface of its own; expected one or the other");
    if (shape_key == shape_keys.end())
      parent->location.refuse("nothing says which part; add a range or `where`");
    patch.part_of = void_boundary_of(root, entry);
  } else if (!is_named) {
    SourceLocation{entry.location.place, path_to(entry.location.key, "side")}.refuse(
        fmt::format("the key is missing; expected {}, or else a region {{boundary: {}}}{}",
                    listing(words_of(grid.is_cylindrical ? cylindrical_side_names : side_names)), entry.name,
                    shape_key != shape_keys.end() && root["model"].text != "flow" ? " or `part_of`" : ""));
  } else if (shape_key != shape_keys.end()) {
    entry[*shape_key].location.refuse(
        "this key has no use here; it is accepted only with side, so give the range in the region");
  }
  return patch;
}

Type region_record(std::string_view title, std::vector<Key> keys, Cells cells) {
  keys.push_back(
      optional("where", formula(), "Keeps only the points where this formula of the coordinates is true."));
  keys.push_back(optional("stl", part_type(), "Keeps only the points within this part from CAD."));
  keys.push_back(
      optional("outside", flag(), "Whether the region is all that its ranges, `where` and `stl` leave out."));
  return record(title, with_bounds(std::move(keys), cells));
}

Depth depth_of(const Value& root, const Grid& grid) {
  const std::vector<int> axes = given_axes(grid);
  const int axis = axes.empty() ? 2 : axes.back();
  std::array<bool, side_count> holds_pressure{};
  const Value* const boundaries = root.find("boundaries");
  for (const Value& boundary :
       boundaries != nullptr ? std::span(boundaries->items) : std::span<const Value>()) {
    if (boundary.find("pressure") == nullptr || boundary.find("side") == nullptr) continue;
    for (const Value& side : boundary["side"].each()) holds_pressure[side_of(side)] = true;
  }
  const bool is_told = holds_pressure[2 * axis] != holds_pressure[2 * axis + 1];
  const bool rises = is_told ? holds_pressure[2 * axis + 1] : grid.axes[axis].faces.back() <= 0;
  return {axis, rises ? -1.0 : 1.0, grid.axes[1].given};
}

RegionShape read_region_shape(const Value& region, const Grid& grid, const DataSource& data) {
  require_axes_of_grid(region, grid);
  RegionShape shape{read_bounds(region), read_where(region, "region"), region.location};
  shape.is_outside = region.find("outside") != nullptr && region["outside"].flag();
  if (const Value* part = region.find("stl")) {
    if (grid.is_cylindrical || given_axes(grid).size() < 3)
      part->location.refuse("a part from CAD needs a grid with the axes x, y and z");
    shape.part = data.part(*part);
  }
  return shape;
}

int material_named(const Value& root, const Value& name) {
  if (root.find("fluid") == nullptr) return name.index_in(root["materials"]);
  return name.text == "fluid" && root["materials"].find("fluid") == nullptr
             ? 0
             : name.index_in(root["materials"]) + 1;
}

Box read_crop(const Value& root, const Grid& grid) {
  const Value* const crop = root.find("crop");
  if (crop == nullptr) return grid.box();
  const Box box = grid.cells_within(read_bounds(*crop));
  for (int a = 0; a < 3; ++a) {
    if (box.extent(a) > 0) continue;
    crop->location.refuse(
        fmt::format("no voxel has its centre in this range of {}; the voxels span {:g} to {:g}",
                    axis_names[a], grid.axes[a].faces.front(), grid.axes[a].faces.back()));
  }
  return box;
}

Type array_type() {
  return record(
      "array",
      {
          required(
              "file", path(),
              "HDF5 or netCDF-4, NumPy's `.npy`, a TIFF stack, a folder or pattern of TIFF slices, SEG-Y, or "
              "raw numbers."),
          optional("dataset", name(), "The dataset to read, if an HDF5 file has several."),
          optional("type", choice(words_of(number_type_names)), "The type of the numbers in a raw file."),
          defaulted("byte_order", choice({"little", "big"}), "little", "A raw file's byte order.")
              .beside({"type"}),
          optional("shape", list(whole_number({1, max_cells}), {1, 3}),
                   "A raw file's extents, slowest first; by default the grid's.")
              .beside({"type"}),
          optional(
              "axes", list(choice(words_of(axis_names)), {1, 3}),
              "The array's axes in its own order: by default as the file names them, or z, y, x. The array "
              "is constant along any other axis."),
          optional("calibrated", flag(),
                   "Whether the file's own scaling of its numbers is applied; it is, unless this is false."),
          optional("missing", number(),
                   "Stands for each value that the file marks as missing, or that is NaN."),
          defaulted("scale", number(), "1", "Multiplies every value."),
          defaulted("resample", flag(), "false",
                    "Whether an extent other than the grid's is spread evenly over the axis."),
      });
}

std::vector<Key> stencil_solver_keys(const char* own_tolerance) {
  const StoppingRule stopping;
  return {
      defaulted("method", choice(words_of(grid_method_names)), "auto",
                "Conjugate gradients or, where the problem is separable, transforms and lines (`direct`) or "
                "partial solution cyclic reduction in 2D (`pscr`)."),
      defaulted("radix", choice({"2", "4"}), "4", "How many strips each level of `pscr` merges."),
      defaulted("host_share", number({0, 1}), "0",
                "The share of the lines of `direct` that the CPU solves beside a GPU."),
      defaulted("preconditioner", choice(words_of(grid_preconditioner_names)), "auto",
                "The preconditioner of conjugate gradients."),
      defaulted("triangular", choice(words_of(triangular_names)), "auto",
                "How `ilu0` and `ic0` solve with their factors. All but `grid`, which `auto` "
                "takes, treat the matrix as a general one."),
      own_tolerance != nullptr
          ? optional("tolerance", number({0, 1, true}), own_tolerance)
          : defaulted("tolerance", number({0, 1, true}), fmt::format("{}", stopping.tolerance),
                      "The residual at which a solve ends, relative to the one it starts from."),
      defaulted("max_iterations", whole_number({1, std::numeric_limits<int>::max()}),
                std::to_string(stopping.max_iterations), "A solve that needs more iterations fails."),
  };
}

SolverOptions read_solver_options(const Value& solver) {
  auto method = solver["method"].choice<GridMethod>();
  // A user who lowers max_iterations expects it to apply, which rules out the direct method.
  if (method == GridMethod::automatic &&
      read_stopping_rule(solver).max_iterations < StoppingRule().max_iterations)
    method = GridMethod::pcg;
  return {.method = method,
          .preconditioner = solver["preconditioner"].choice<PreconditionerKind>(),
          .triangular = solver["triangular"].choice<TriangularMethod>(),
          .radix = std::stoi(solver["radix"].text),
          .host_share = solver["host_share"].number()};
}

StoppingRule read_stopping_rule(const Value& solver) {
  const Value* const tolerance = solver.find("tolerance");
  return {tolerance != nullptr ? tolerance->number() : StoppingRule().tolerance,
          solver["max_iterations"].whole_number()};
}

}  // namespace heptad::input
