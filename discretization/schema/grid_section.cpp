// The `grid` section of a case. `grid.fit` spans the regions, with a face on every edge of a region or patch.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "discretization/schema/sections.hpp"

namespace heptad::input {
namespace {

double cells_along(const Value& axis) {
  const Value* const faces = axis.find("faces");
  return faces != nullptr ? static_cast<double>(faces->items.size() - 1) : axis["cells"].number();
}

const Value* find_axis(const Value& grid, int a) {
  return grid.find((grid.find("r") != nullptr ? cylindrical_axis_names : axis_names)[a]);
}

void check_size(const Value& grid, const Grid& fitted) {
  double cells = 1;
  double longest = 1;
  const SourceLocation* location = &grid.location;
  for (int a = 0; a < 3; ++a) {
    const Value* const axis = find_axis(grid, a);
    const double along = axis != nullptr ? cells_along(*axis) : fitted.axes[a].cells();
    cells *= along;
    longest = std::max(longest, along);
    if (axis != nullptr && along > max_axis_cells) location = &(*axis)["cells"].location;
  }
  require_accepted_size(cells, longest, *location);
}

std::vector<double> listed_faces(const Value& list) {
  std::vector<double> faces;
  for (const Value& face : list.items) {
    if (!faces.empty() && face.number() <= faces.back()) {
      face.location.refuse(
          fmt::format("found {} after {}; the faces must increase", face.number(), faces.back()));
    }
    faces.push_back(face.number());
  }
  return faces;
}

std::vector<double> spaced_faces(const Value& axis) {
  const Interval span{axis["from"].number(), axis["to"].number()};
  if (span.to <= span.from) {
    axis["to"].location.refuse(
        fmt::format("found {}; expected a number above 'from', which is {}", span.to, span.from));
  }
  const int cells = axis["cells"].whole_number();
  const Value* const stretch = axis.find("stretch");
  if (stretch == nullptr || !std::isfinite(span.to - span.from)) return uniform_faces(span, cells);
  std::vector<double> toward;
  for (const Value& point : (*stretch)["toward"].each()) toward.push_back(read_coordinate(point, span));
  return stretched_faces(span, cells, toward, (*stretch)["ratio"].number());
}

Axis read_axis(const Value& keys) {
  const Value* const list = keys.find("faces");
  Axis axis = checked_axis(list != nullptr ? listed_faces(*list) : spaced_faces(keys), keys.location);
  axis.periodic = keys["periodic"].flag();
  return axis;
}

std::vector<double> ends_of_ranges(const Value* entries, int axis) {
  std::vector<double> ends;
  if (entries == nullptr) return ends;
  for (const Value& entry : entries->items) {
    const Interval range = read_bounds(entry)[axis];
    if (entry.find(axis_names[axis]) != nullptr) ends.insert(ends.end(), {range.from, range.to});
  }
  return ends;
}

// A part gets a margin of one cell, so that a void can surround it. Where a range cuts it off, it gets none.
std::vector<double> ends_of_parts(const Value* regions, int axis, double margin, const DataSource& data) {
  std::vector<double> ends;
  for (const Value& region : regions != nullptr ? std::span(regions->items) : std::span<const Value>()) {
    if (region.find("stl") == nullptr) continue;
    const Interval range = read_bounds(region)[axis];
    const auto [from, to] = data.part(region["stl"])->bounds()[axis];
    for (const double end : {from - margin, from, to, to + margin})
      ends.push_back(std::clamp(end, range.from, range.to));
  }
  return ends;
}

// A whole turn is periodic. Its span may be written to five digits.
void make_cylindrical(const Value& keys, Grid& grid) {
  for (const char* key : {"x", "y", "fit"}) {
    if (const Value* other = keys.find(key))
      other->location.refuse("a grid with r is cylindrical; expected only r, theta and z");
  }
  if (grid.axes[0].faces.front() < 0 || grid.axes[0].periodic)
    keys["r"].location.refuse("a radius begins at 0 or above, and is not periodic");
  grid.is_cylindrical = true;
  constexpr double turn = 2 * std::numbers::pi;
  Axis& theta = grid.axes[1];
  if (!theta.given) theta.faces = {0, turn};
  if (theta.length() > turn * (1 + 1e-4))
    keys["theta"].location.refuse(fmt::format(
        "the axis spans {:g}; expected radians, and at most a whole turn of 2*pi", theta.length()));
  theta.periodic = theta.periodic || theta.length() > turn * (1 - 1e-4);
}

Type fit_type() {
  std::vector<Key> keys{
      required("finest", number(positive), "The largest width of a cell at an edge."),
      optional("coarsest", number(positive),
               "The largest width of any cell; by default, 20 times `finest`, or with an `stl` equal to it."),
      defaulted("growth", number({1, 10}), "1.3",
                "The largest ratio of a width to the one before, between two edges."),
  };
  for (const char* axis : axis_names)
    keys.push_back(optional(axis, list(number(), {2, 2}),
                            "The span of the grid, if not that of the regions. Its ends are not refined."));
  return record("fit", keys);
}

// Returns no faces if neither `fit` nor any region has a range along the axis.
std::vector<double> faces_fitted_to(const Value& root, int axis, const DataSource& data) {
  const Value& fit = root["grid"]["fit"];
  const double finest = fit["finest"].number();
  const Value* const coarsest = fit.find("coarsest");
  if (coarsest != nullptr && coarsest->number() < finest)
    coarsest->location.refuse(
        fmt::format("found {}; expected at least 'finest', which is {}", coarsest->number(), finest));

  std::vector<double> edges = ends_of_ranges(root.find("regions"), axis);
  const std::vector<double> of_parts = ends_of_parts(root.find("regions"), axis, finest, data);
  edges.insert(edges.end(), of_parts.begin(), of_parts.end());
  const bool has_span = fit.find(axis_names[axis]) != nullptr;
  const Interval span = read_bounds(fit)[axis];
  for (double& edge : edges) edge = std::clamp(edge, span.from, span.to);
  const std::array fine_ends{!has_span || std::ranges::count(edges, span.from) > 0,
                             !has_span || std::ranges::count(edges, span.to) > 0};
  if (has_span) edges.insert(edges.end(), {span.from, span.to});
  if (edges.empty()) return {};
  const auto [from, to] = std::ranges::minmax(edges);
  if (from == to) fit.location.refuse(fmt::format("the regions have no extent along {}", axis_names[axis]));
  for (const double edge : ends_of_ranges(root.find("boundaries"), axis))
    edges.push_back(std::clamp(edge, from, to));

  // Edges that differ only by rounding, such as 0.1 + 0.2 and 0.3, are merged. An STL has single precision.
  std::ranges::sort(edges);
  const double slack =
      of_parts.empty() ? 1e-9 * (to - from) : single_rounding * std::max({to - from, -from, to});
  edges.erase(std::ranges::unique(edges, [&](double a, double b) { return b - a <= slack; }).begin(),
              edges.end());

  const Grading grading{finest,
                        coarsest != nullptr ? coarsest->number() : (of_parts.empty() ? 20 : 1) * finest,
                        fit["growth"].number()};
  std::vector<double> faces = fitted_faces(edges, fine_ends, grading, max_axis_cells);
  if (faces.empty()) {
    fit.location.refuse(fmt::format(
        "this makes more than the {} cells that are accepted along {}; raise `finest` or `coarsest`",
        max_axis_cells, axis_names[axis]));
  }
  return faces;
}

// A part in millimetres that is taken for metres has a billion times the cells.
void require_plausible_parts(const Value& root, const Grid& grid, const DataSource& data) {
  const double cells = 1.0 * grid.axes[0].cells() * grid.axes[1].cells() * grid.axes[2].cells();
  const Value* const regions = root.find("regions");
  for (const Value& region :
       regions != nullptr && cells > 5e10 ? std::span(regions->items) : std::span<const Value>()) {
    if (region.find("stl") == nullptr) continue;
    const Bounds& box = data.part(region["stl"])->bounds();
    region["stl"].location.refuse(
        fmt::format("the part measures {:.6g} x {:.6g} x {:.6g}, which makes {:.2g} cells; if its file is in "
                    "millimetres, give `scale: 0.001`",
                    box[0].length(), box[1].length(), box[2].length(), cells));
  }
}

Grid fitted_axes(const Value& root, const DataSource& data) {
  Grid grid;
  const Value* const fit = root["grid"].find("fit");
  for (int a = 0; a < 3 && fit != nullptr; ++a) {
    if (root["grid"].find(axis_names[a]) != nullptr) continue;
    if (std::vector<double> faces = faces_fitted_to(root, a, data); !faces.empty())
      grid.axes[a] = checked_axis(std::move(faces), fit->location);
  }
  if (fit != nullptr && given_axes(grid).empty())
    fit->location.refuse(
        "there is nothing to fit: no region has a range, such as x: [0, 1], along an axis that is left out");
  if (fit != nullptr) require_plausible_parts(root, grid, data);
  return grid;
}

}  // namespace

void require_accepted_size(double cells, double longest, const SourceLocation& location) {
  if (longest <= max_axis_cells && cells <= max_grid_cells) return;
  location.refuse(
      fmt::format("a grid of {} cells is too large to hold in memory; at most {} along an axis and {:g} in "
                  "all are accepted",
                  cells, max_axis_cells, max_grid_cells));
}

void require_accepted_block(const Box& block, const SourceLocation& location) {
  const double cells = 1.0 * block.extent(0) * block.extent(1) * block.extent(2);
  if (cells <= max_cells) return;
  location.refuse(
      fmt::format("{:.0f} cells are too large a block to hold in memory; at most {} are accepted on one "
                  "rank, so use fewer cells or more ranks",
                  cells, max_cells));
}

Axis checked_axis(std::vector<double> faces, const SourceLocation& location) {
  const auto is_degenerate = [](double lower, double upper) {
    return upper <= lower || !std::isnormal(upper - lower);
  };
  if (std::ranges::adjacent_find(faces, is_degenerate) != faces.end())
    location.refuse(
        "a cell is too thin or too wide for double precision; move the origin or change the units");
  return {.faces = std::move(faces), .given = true};
}

Type grid_type(Cells cells) {
  const Type stretch = record(
      "stretch",
      {
          required("toward", one_or_list(number()), "The coordinates at which cells are smallest."),
          required("ratio", number({1, 1e6}), "The width of the largest cell over that of the smallest."),
      });
  const Type axis = record(
      "axis",
      {
          required("from", number(), "The coordinate of the first face.").beside({"cells"}),
          required("to", number(), "The coordinate of the last face.").beside({"cells"}),
          alternative("cells", whole_number({1}), "The number of cells."),
          optional("stretch", stretch, "Grades the cells, which are otherwise equal.").beside({"cells"}),
          alternative("faces", list(number(), {2}), "The coordinate of every face, increasing."),
          defaulted("periodic", flag(), "false", "Whether the two ends are joined."),
      });
  std::vector<Key> axes{
      optional("fit", fit_type(), "Fits the axes that are left out to the ranges of the regions.")};
  for (const char* const key : axis_names)
    axes.push_back(optional(key, axis, "The cells along this axis; by default, one cell from 0 to 1."));
  if (cells == Cells::whole) return record("grid", axes);
  axes.push_back(optional(
      "r", axis, "The cells along the radius, instead of `x` and `y`. It makes the grid cylindrical."));
  axes.push_back(
      optional("theta", axis, "The cells around the axis, in radians; by default, the whole turn in one.")
          .beside({"r"}));
  return record("conduction-grid", axes);
}

Type phased_grid_type() {
  Type grid = grid_type(Cells::cut);
  grid.title = "helmholtz-grid";
  for (Key& key : grid.keys) {
    if (key.name == "fit") continue;
    key.type.title = "helmholtz-axis";
    key.type.keys.push_back(
        optional("phase", number(), "On a periodic axis, one period multiplies the field by exp(i phase)."));
  }
  return grid;
}

Grid read_grid(const Value& root, const DataSource& data) {
  const Value& grid = root["grid"];
  if (grid.items.empty()) grid.location.refuse("found no axis; expected at least one of x, y and z");
  Grid result = grid.find("r") == nullptr ? fitted_axes(root, data) : Grid{};
  check_size(grid, result);
  for (int a = 0; a < 3; ++a) {
    if (const Value* axis = find_axis(grid, a)) result.axes[a] = read_axis(*axis);
  }
  if (grid.find("r") != nullptr) make_cylindrical(grid, result);
  return result;
}

std::vector<int> given_axes(const Grid& grid) {
  std::vector<int> axes{0, 1, 2};
  std::erase_if(axes, [&](int a) { return !grid.axes[a].given; });
  return axes;
}

}  // namespace heptad::input
