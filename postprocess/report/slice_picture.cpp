#include "postprocess/report/slice_picture.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "postprocess/graphics/plot.hpp"

namespace heptad {
namespace {

using namespace svg;

constexpr double margin = 58;  // pixels to the left of each plane
constexpr double top = 30;
constexpr double least_side = 48;
constexpr double full_side = 320;  // so that two pictures stand side by side

struct Colouring {
  Colours colours;
  bool is_clipped;
};

// A singular corner or a point source would take all the colours, so rare extremes are clipped. A field that
// swings both ways has white at 0.
Colouring colouring_of(const SlicedField& field) {
  Range whole;
  std::vector<double> values;
  for (const Raster& raster : field.rasters) {
    for (const double value : raster.values) whole.admit(value);
    // A prime stride visits every column.
    const std::size_t stride = raster.values.size() > 50000 ? 7 : 1;
    for (std::size_t n = 0; n < raster.values.size(); n += stride) {
      if (is_drawable(raster.values[n])) values.push_back(raster.values[n]);
    }
  }
  if (whole.is_point() || values.empty()) return {{whole.opened()}, false};
  const auto ranked = [&](std::size_t n) {
    std::ranges::nth_element(values, values.begin() + n);
    return values[n];
  };
  const std::size_t rare = values.size() / 500;
  const Range usual{ranked(rare), ranked(values.size() - 1 - rare)};
  const double share = (usual.high - usual.low) / (whole.high - whole.low);
  const bool is_clipped = share < 0.25 && share > 1e-3 && !usual.is_point();
  const Range shown = is_clipped ? usual : whole;
  const double amplitude = std::max(-shown.low, shown.high);
  if (std::min(-shown.low, shown.high) > 0.1 * amplitude)
    return {{{-amplitude, amplitude}, true}, is_clipped};
  return {{shown}, is_clipped};
}

// Returns the pixels per unit of length, shared by all planes, at which they fit side by side.
double magnification(const Grid& grid, const std::vector<Slice>& slices) {
  double across = 0;
  double up = 0;
  for (const Slice& slice : slices) {
    across += grid.axes[slice.across].length();
    up = std::max(up, grid.axes[slice.up].length());
  }
  if (slices.size() > 1) return std::min(740 / across, 300 / up);
  return std::min(across > 1.4 * up ? 840 / across : full_side / across, full_side / up);
}

std::string range_text(const SlicedField& field) {
  const auto [low, high] = field.range;
  if (low > high) return field.name + ", which has no finite value";
  if (field.range.is_point()) return fmt::format("{}, which is {:.5g} everywhere", field.name, low + 0.0);
  const int digits = std::max(5, 3 + static_cast<int>(std::log10(std::max(-low, high) / (high - low))));
  return fmt::format("{0}, from {1:.{3}g} to {2:.{3}g}", field.name, low + 0.0, high + 0.0, digits);
}

Picture curve_of(const Grid& grid, const Slice& line, const SlicedField& field,
                 const AxisLabels& coordinates) {
  const std::vector<int>& cells = line.cells[line.across];
  Curve curve;
  for (std::size_t n = 0; n < cells.size(); ++n)
    curve.samples.push_back({grid.axes[line.across].centre(cells[n]), field.rasters.front().values[n]});
  return {svg_of({{coordinates.names[line.across]}, {}, {curve}}), range_text(field)};
}

// Planes side by side, with their ticks. `draw(n, across, up, area)` gives the content of plane n.
struct Planes {
  std::string content;
  double right = 0;
  double bottom = top + 2 * least_side;
  bool is_to_scale = true;

  template <class Draw>
  Planes(const Grid& grid, const std::vector<Slice>& slices, const AxisLabels& coordinates, Draw draw) {
    const auto& names = coordinates.names;
    const double scale = magnification(grid, slices);
    const auto side = [&](int axis) {
      if (!coordinates.share_a_unit) return slices.size() > 1 ? 0.7 * full_side : full_side;
      const double pixels = scale * grid.axes[axis].length();
      is_to_scale &= pixels >= least_side;
      // A side too thin to draw to scale is made wide enough to read easily.
      return pixels < least_side / 4 ? 4 * least_side : std::max(pixels, least_side);
    };
    for (std::size_t n = 0; n < slices.size(); ++n) {
      const Slice& slice = slices[n];
      const std::vector<double>& xs = grid.axes[slice.across].faces;
      const std::vector<double>& ys = grid.axes[slice.up].faces;
      const Area area{right + margin, top, right + margin + side(slice.across), top + side(slice.up)};
      std::string label = names[slice.across];
      if (const int normal = slice.normal(); slices.size() > 1)
        label += fmt::format(", at {} = {:.4g}", names[normal],
                             grid.axes[normal].centre(slice.cells[normal].front()));
      const Scale across{xs.front(), xs.back(), area.left, area.right};
      const Scale up{ys.front(), ys.back(), area.bottom, area.top};
      content += draw(n, across, up, area) + ticks_below(across, area, label) +
                 ticks_left(up, area, names[slice.up]);
      right = area.right;
      bottom = std::max(bottom, area.bottom);
    }
  }
};

// Arrows stand on a lattice, and the fastest spans its spacing. `components` are those across and up, or null
// if 0.
std::string arrows_over(const Raster& speed, double fastest, std::array<const Raster*, 2> components,
                        const Area& area) {
  constexpr double spacing = 16;  // pixels
  const std::array sides{area.right - area.left, area.bottom - area.top};
  const std::array counts{static_cast<int>(sides[0] / spacing), static_cast<int>(sides[1] / spacing)};
  std::string path;
  for (int n = 0; n < counts[0] * counts[1]; ++n) {
    const auto [row, column] = std::div(n, counts[0]);
    const std::array share{(column + 0.5) / counts[0], (row + 0.5) / counts[1]};
    const std::size_t cell = static_cast<std::size_t>(share[1] * speed.rows) * speed.columns +
                             static_cast<std::size_t>(share[0] * speed.columns);
    const auto part = [&](int k) {
      return components[k] != nullptr ? components[k]->values[cell] / fastest : 0;
    };
    const double size = std::hypot(part(0), part(1));
    if (!is_drawable(speed.values[cell]) || !(size > 0.003)) continue;
    // The length grows with the root of the speed, so that slow eddies show too.
    const double dx = 0.9 * spacing * part(0) / std::sqrt(size);
    const double dy = -0.9 * spacing * part(1) / std::sqrt(size);
    path += fmt::format("M{:.1f} {:.1f}l{:.1f} {:.1f}m{:.1f} {:.1f}l{:.1f} {:.1f}l{:.1f} {:.1f}",
                        area.left + share[0] * sides[0] - dx / 2, area.top + share[1] * sides[1] - dy / 2, dx,
                        dy, -0.3 * dx - 0.17 * dy, -0.3 * dy + 0.17 * dx, 0.3 * dx + 0.17 * dy,
                        0.3 * dy - 0.17 * dx, -0.3 * dx + 0.17 * dy, -0.3 * dy - 0.17 * dx);
  }
  return fmt::format("<path d='{}' stroke='white' fill='none'/>\n", path);
}

}  // namespace

std::optional<Picture> picture_of_flow(const Grid& grid, const SlicedFrame& frame) {
  std::array<const SlicedField*, 3> velocity{};
  std::optional<SlicedField> speed;
  for (int a = 0; a < 3; ++a) {
    const auto found =
        std::ranges::find(frame.fields, std::string("velocity_") + axis_names[a], &SlicedField::name);
    if (found != frame.fields.end()) speed = *(velocity[a] = &*found);
  }
  if (!speed || speed->slices.front().is_line()) return std::nullopt;
  Range range{0, 0};
  for (std::size_t n = 0; n < speed->rasters.size(); ++n) {
    for (std::size_t cell = 0; double& value : speed->rasters[n].values) {
      const auto part = [&](int a) {
        return velocity[a] != nullptr ? velocity[a]->rasters[n].values[cell] : 0;
      };
      const bool is_solid = frame.geometry && frame.geometry->materials.rasters[n].values[cell] != 0;
      range.admit(value = is_solid ? std::nan("") : std::hypot(part(0), part(1), part(2)));
      ++cell;
    }
  }
  const Colours colours{range.opened()};
  const Planes planes(grid, speed->slices, {},
                      [&](std::size_t n, const Scale& /*across*/, const Scale& /*up*/, const Area& area) {
                        const auto raster = [&](int a) {
                          return velocity[a] != nullptr ? &velocity[a]->rasters[n] : nullptr;
                        };
                        return image(speed->rasters[n], colours, area) +
                               arrows_over(speed->rasters[n], range.high,
                                           {raster(speed->slices[n].across), raster(speed->slices[n].up)},
                                           area);
                      });
  const std::string bar = colour_bar(colours, {planes.right + 20, top, planes.right + 34, planes.bottom});
  return Picture{
      document("", planes.bottom + 46, planes.content + bar, planes.right + 112),
      std::string("speed, with arrows along the velocity") + (planes.is_to_scale ? "" : "; not to scale")};
}

Picture picture_of(const Grid& grid, const SlicedField& field, const AxisLabels& coordinates) {
  if (field.slices.front().is_line()) return curve_of(grid, field.slices.front(), field, coordinates);
  const Colouring colouring = colouring_of(field);
  const Planes planes(grid, field.slices, coordinates,
                      [&](std::size_t n, const Scale& /*across*/, const Scale& /*up*/, const Area& area) {
                        return image(field.rasters[n], colouring.colours, area);
                      });
  const std::string bar =
      colour_bar(colouring.colours, {planes.right + 20, top, planes.right + 34, planes.bottom});
  return {document("", planes.bottom + 46, planes.content + bar, planes.right + 112),
          range_text(field) + (colouring.is_clipped ? "; the extremes lie beyond the colour bar" : "") +
              (planes.is_to_scale ? "" : "; not to scale")};
}

Picture picture_of(const Grid& grid, const SlicedGeometry& geometry, const AxisLabels& coordinates) {
  constexpr std::size_t most_keys = 12;  // of the materials, and of the boundaries
  const std::vector<Slice>& slices = geometry.materials.slices;
  Planes planes(
      grid, slices, coordinates, [&](std::size_t n, const Scale& across, const Scale& up, const Area& area) {
        // Strokes are rounded to pixels, so that a fine grid makes no larger a page.
        std::map<int, std::set<std::string>> paths;
        for (const auto& [slice, boundary, ends] : geometry.strokes) {
          if (slice != static_cast<int>(n)) continue;
          const auto pixel = [&](const Point& p) {
            return fmt::format("{:.0f} {:.0f}", across.at(p[slices[n].across]), up.at(p[slices[n].up]));
          };
          paths[boundary].insert(fmt::format("M{}L{}", pixel(ends[0]), pixel(ends[1])));
        }
        std::string content = image_of_classes(geometry.materials.rasters[n], area);
        for (const auto& [boundary, strokes] : paths)
          content += fmt::format("<path d='{}' stroke='{}' stroke-width='3' stroke-linecap='round'/>\n",
                                 fmt::join(strokes, ""), colour(boundary));
        return content;
      });
  double y = top + 6;
  const auto add_keys = [&](const std::vector<std::string>& names, const auto& fill) {
    for (std::size_t n = 0; n < std::min(names.size(), most_keys); ++n, y += 18)
      planes.content += key(planes.right + 16, y, fill(n).c_str(), names[n]);
    y += 10;
  };
  add_keys(geometry.material_names, class_colour);
  add_keys(geometry.boundary_names, [](std::size_t n) { return std::string(colour(n)); });
  return {document("", std::max(planes.bottom + 46, y), planes.content, planes.right + 150),
          std::string("materials as areas, and boundaries as lines") +
              (planes.is_to_scale ? "" : "; not to scale")};
}

}  // namespace heptad
