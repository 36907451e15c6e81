#include "miniapp/driver/split.hpp"

#include <cmath>

namespace heptad {
namespace input {
namespace {

std::vector<double> split_faces(const std::vector<double>& faces, int parts) {
  std::vector<double> split{faces.front()};
  for (std::size_t n = 1; n < faces.size(); ++n) {
    for (int part = 1; part <= parts; ++part)
      split.push_back(std::lerp(faces[n - 1], faces[n], static_cast<double>(part) / parts));
  }
  return split;
}

}  // namespace

Grid split_grid(Grid grid, const Subdivision& subdivision, const SourceLocation& location) {
  for (int a = 0; a < 3; ++a) {
    std::vector<double>& faces = grid.axes[a].faces;
    faces.insert(faces.end(), subdivision.faces[a].begin(), subdivision.faces[a].end());
    if (!subdivision.faces[a].empty()) std::ranges::sort(faces);
  }
  const int parts = subdivision.parts;
  if (parts == 1) return grid;
  double cells = 1;
  double longest = 1;
  for (const Axis& axis : grid.axes) {
    const double along = axis.cells() > 1 ? 1.0 * parts * axis.cells() : 1;
    cells *= along;
    longest = std::max(longest, along);
  }
  require_accepted_size(cells, longest, location);
  for (Axis& axis : grid.axes) {
    if (axis.cells() > 1) axis.faces = checked_axis(split_faces(axis.faces, parts), location).faces;
  }
  return grid;
}

void align_crop(Value& root, const Grid& grid) {
  const auto crop = std::ranges::find(root.items, "crop", &Value::name);
  if (crop == root.items.end()) return;
  const Box kept = read_crop(root, grid);
  for (Value& range : crop->items) {
    const int a = static_cast<int>(std::ranges::find(axis_names, range.name) - axis_names.begin());
    range.items[0].formula = grid.axes[a].faces[kept.lo[a]];
    range.items[1].formula = grid.axes[a].faces[kept.hi[a]];
  }
}

}  // namespace input

std::vector<Edge> edges_of(const CaseSource& source) {
  const input::Value root = input::read_values(source.text, source.file_name, source.overrides);
  std::vector<Edge> edges;
  for (const input::Value& section : root.items) {
    if (section.name != "regions" && section.name != "boundaries") continue;
    for (const input::Value& entry : section.items) {
      for (int a = 0; a < 3; ++a) {
        if (entry.find(axis_names[a]) == nullptr) continue;
        for (const input::Value& end : entry[axis_names[a]].items)
          edges.push_back({a, end.number(), end.location});
      }
    }
  }
  return edges;
}

std::optional<Edge> side_of_an_unsplit_axis(const CaseSource& source, const Grid& grid) {
  const input::Value root = input::read_values(source.text, source.file_name, source.overrides);
  const input::Value* const boundaries = root.find("boundaries");
  if (boundaries == nullptr) return std::nullopt;
  for (const input::Value& boundary : boundaries->items) {
    if (boundary.find("side") == nullptr) continue;
    for (const input::Value& side : boundary["side"].each()) {
      const int a = axis_of(input::side_of(side));
      if (grid.axes[a].cells() == 1)
        return Edge{a, grid.axes[a].faces[end_of(input::side_of(side))], side.location};
    }
  }
  return std::nullopt;
}

bool lies_within_a_cell(double coordinate, const Axis& axis, double margin) {
  const int cell = axis.cell_at(coordinate);
  return axis.cells() > 1 && std::min(coordinate - axis.faces[cell], axis.faces[cell + 1] - coordinate) >
                                 margin * axis.width(cell);
}

}  // namespace heptad
