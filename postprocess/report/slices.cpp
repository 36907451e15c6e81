#include "postprocess/report/slices.hpp"

#include <algorithm>
#include <numeric>

namespace heptad {
namespace {

constexpr int most_across_a_plane = 720;
constexpr int most_along_a_line = 2000;

// Returns every cell if the axis is uniform and fits the pixels, or else the cell under each pixel.
std::vector<int> cells_across(const Axis& axis, int pixels) {
  bool are_alike = axis.cells() <= pixels;
  for (int n = 0; n < axis.cells() && are_alike; ++n)
    are_alike =
        std::fabs(axis.faces[n] - axis.faces[0] - n * axis.mean_width()) < 0.1 * axis.length() / pixels;
  std::vector<int> cells(are_alike ? axis.cells() : pixels);
  for (std::size_t n = 0; n < cells.size(); ++n)
    cells[n] = axis.cell_at(axis.faces[0] + (n + 0.5) * axis.length() / cells.size());
  return cells;
}

std::vector<int> cells_along(const Axis& axis) {
  std::vector<int> cells(std::min(axis.cells(), most_along_a_line));
  for (Count n = 1; n < std::ssize(cells); ++n) cells[n] = n * (axis.cells() - 1) / (std::ssize(cells) - 1);
  return cells;
}

// One component of a field on a rank's block.
struct Component {
  const NamedField& field;
  int number;
  const NamedField* material;  // the material field, if any, which is negative in inactive cells

  double operator[](Count cell) const {
    if (material != nullptr && material->values[cell] < 0) return std::numeric_limits<double>::quiet_NaN();
    return field.values[cell * field.components + number];
  }
};

svg::Range range_of(const Component& values, const Box& own, const Communicator& comm) {
  double low = svg::Range().low;
  double high = svg::Range().high;
#pragma omp parallel for reduction(min : low) reduction(max : high) if (own.size() > 100000)
  for (Count n = 0; n < own.size(); ++n) {
    const double value = values[n];
    if (!svg::is_drawable(value)) continue;
    low = std::min(low, value);
    high = std::max(high, value);
  }
  return {-comm.largest(-low), comm.largest(high)};
}

svg::Raster raster_of(const Component& values, const Slice& slice, const Box& own, const Communicator& comm) {
  const std::vector<int>& columns = slice.cells[slice.across];
  const std::vector<int>& rows = slice.cells[slice.up];
  svg::Raster raster{columns.size(), rows.size(), {}};
  raster.values.reserve(columns.size() * rows.size());
  const Index plane = Index{}.with(slice.normal(), slice.cells[slice.normal()].front());
  for (std::size_t row = rows.size(); row-- > 0;) {
    for (const int column : columns) {
      const Index cell = plane.with(slice.up, rows[row]).with(slice.across, column);
      const Index at = cell - own.lo;
      raster.values.push_back(
          own.contains(cell) ? values[(Count{at.k} * own.extent(1) + at.j) * own.extent(0) + at.i] : 0);
    }
  }
  comm.allreduce_sum(raster.values);
  return raster;
}

// Of the cells that are about as high as the highest, as on a wall of one temperature, this takes the most
// central.
Index highest_cell(const Grid& grid, const Communicator& comm, const Component& values) {
  const Box own = grid.partition(comm).own();
  const auto [low, high] = range_of(values, own, comm);
  const Index cells = grid.box().hi;
  std::pair<double, Count> best{Interval{}.to, grid.box().number({cells.i / 2, cells.j / 2, cells.k / 2})};
  for (Count n = 0; n < own.size(); ++n) {
    if (!(values[n] >= high - 1e-6 * (high - low))) continue;
    const Index c = own.cell(static_cast<unsigned>(n));
    const Index d = 2 * c + Index{1, 1, 1} - cells;
    best = std::min(best, {length_of({1.0 * d.i, 1.0 * d.j, 1.0 * d.k}), grid.box().number(c)});
  }
  return grid.box().cell_of_grid(std::ranges::min(comm.all(best)).second);
}

// A polygon of a cell in the plane is drawn as its longest chord, unless it lies along the plane.
std::vector<BoundaryStroke> strokes_of(const SurfaceMesh& surface, const std::vector<Slice>& slices) {
  std::vector<BoundaryStroke> strokes;
  std::span corners(surface.corners);
  for (std::size_t n = 0; n < surface.cells.size(); corners = corners.subspan(surface.corner_counts[n++])) {
    const std::span polygon = corners.first(surface.corner_counts[n]);
    for (int s = 0; s < std::ssize(slices) && surface.fields[0].values[n] >= 0; ++s) {
      const int normal = slices[s].normal();
      if (surface.cells[n][normal] != slices[s].cells[normal].front()) continue;
      Point area{};
      for (std::size_t m = 2; m < polygon.size(); ++m)
        area = area + cross(polygon[m - 1] - polygon[0], polygon[m] - polygon[0]);
      if (std::fabs(area[normal]) > 0.95 * length_of(area)) continue;
      const auto [first, last] = std::ranges::minmax(
          polygon, {}, [&](const Point& p) { return dot(p, cross(area, normal_of(2 * normal))); });
      strokes.push_back({s, static_cast<int>(surface.fields[0].values[n]), {first, last}});
    }
  }
  return strokes;
}

}  // namespace

SlicedFrame slice_frame(const Grid& grid, const Communicator& comm, const std::vector<NamedField>& fields,
                        const std::optional<SurfaceMesh>& surface) {
  if (!surface) return {slice_fields(grid, comm, fields), {}};
  const auto found = std::ranges::find(fields, "material", &NamedField::name);
  const NamedField* const material = found == fields.end() ? nullptr : &*found;
  const bool is_flow = std::ranges::count(fields, "velocity", &NamedField::name) > 0;
  const auto leading = is_flow ? std::ranges::find(fields, "temperature", &NamedField::name) : fields.begin();
  std::optional<Index> through;
  if (leading != fields.end()) through = highest_cell(grid, comm, {*leading, 0, material});
  SlicedFrame frame{slice_fields(grid, comm, fields, through), {}};
  if (grid.dimensions() < 2) return frame;

  SlicedField materials = frame.fields.front();
  for (svg::Raster& raster : materials.rasters) {
    for (double& value : raster.values) value = std::isnan(value) ? value : 0;
  }
  if (const auto own = std::ranges::find(frame.fields, "material", &SlicedField::name);
      own != frame.fields.end())
    materials = *own;
  std::erase_if(frame.fields, [](const SlicedField& field) {
    return field.name == "material" || field.name == "solid_fraction" || field.name == "fluid_fraction";
  });
  frame.geometry = {materials, comm.allgatherv(strokes_of(*surface, materials.slices)),
                    surface->material_names, surface->boundary_names};
  return frame;
}

std::vector<Slice> slices_of(const Grid& grid, std::optional<Index> through) {
  Slice middle{};
  std::vector<int> long_axes;
  for (int a = 0; a < 3; ++a) {
    const Axis& axis = grid.axes[a];
    middle.cells[a] = {through ? (*through)[a]
                               : axis.cell_at(std::midpoint(axis.faces.front(), axis.faces.back()))};
    if (axis.cells() > 1) long_axes.push_back(a);
  }
  if (long_axes.size() < 2) {
    middle.across = long_axes.empty() ? 0 : long_axes.front();
    middle.up = (middle.across + 1) % 3;
    middle.cells[middle.across] = cells_along(grid.axes[middle.across]);
    return {middle};
  }
  const int pixels = most_across_a_plane / (long_axes.size() == 3 ? 2 : 1);
  std::vector<Slice> slices;
  for (const int across : long_axes) {
    for (const int up : long_axes) {
      if (up <= across) continue;
      Slice& slice = slices.emplace_back(Slice{across, up, middle.cells});
      for (const int a : {across, up}) slice.cells[a] = cells_across(grid.axes[a], pixels);
    }
  }
  return slices;
}

std::vector<SlicedField> slice_fields(const Grid& grid, const Communicator& comm,
                                      const std::vector<NamedField>& fields, std::optional<Index> through) {
  const std::vector<Slice> slices = slices_of(grid, through);
  const Box own = grid.partition(comm).own();
  const auto material = std::ranges::find(fields, "material", &NamedField::name);
  std::vector<SlicedField> sliced;
  for (const NamedField& field : fields) {
    for (int n = 0; n < field.components; ++n) {
      const Component values{field, n, material == fields.end() ? nullptr : &*material};
      const svg::Range range = range_of(values, own, comm);
      const bool is_vector = field.components > 1;
      if ((is_vector || &field == values.material) && range.low == 0 && range.high == 0) continue;
      sliced.push_back({is_vector ? field.name + '_' + axis_names[n] : field.name, range, {}, slices});
      for (const Slice& slice : slices) sliced.back().rasters.push_back(raster_of(values, slice, own, comm));
    }
  }
  return sliced;
}

}  // namespace heptad
