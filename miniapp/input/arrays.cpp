#include "miniapp/input/arrays.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "miniapp/input/array_meaning.hpp"
#include "miniapp/input/curve_file.hpp"
#include "miniapp/input/point_file.hpp"
#include "miniapp/input/sample_table.hpp"
#include "miniapp/input/stl_file.hpp"
#include "miniapp/input/table_file.hpp"
#include "miniapp/input/tiff_stack.hpp"
#include "solvers/runtime/context.hpp"

namespace heptad::input {
namespace {

Axes stated_axes(const Value& list) {
  Axes axes;
  for (const Value& item : list.items) {
    if (std::ranges::count(axes, item.whole_number()) > 0)
      item.location.refuse(item.text + " is repeated; name each axis once");
    axes.push_back(item.whole_number());
  }
  return axes;
}

// `shape` is the default for a raw file whose keys give none.
ArraySource source_of(const Value& keys, Extents shape) {
  ArraySource source{keys["file"].text, std::nullopt, std::nullopt, keys.location};
  if (const Value* dataset = keys.find("dataset")) source.dataset = dataset->text;
  if (const Value* stated = keys.find("shape")) {
    shape.clear();
    for (const Value& extent : stated->items) shape.push_back(extent.whole_number());
  }
  if (const Value* type = keys.find("type"))
    source.raw = {type->whole_number(), keys["byte_order"].text == "big", shape};
  return source;
}

Unpacking unpacking_of(const Value& keys) {
  Unpacking requested{.scale = keys["scale"].number()};
  if (const Value* calibrated = keys.find("calibrated")) requested.calibrated = calibrated->flag();
  if (const Value* missing = keys.find("missing")) requested.missing = missing->number();
  return requested;
}

// The first array of a scan, which no grid constrains.
struct FreeArray {
  ArrayFile file;
  Axes axes;
};

FreeArray open_free_array(const Value& keys, const ArraySource& source) {
  ArrayFile file = open_array(source);
  const Value* const stated = keys.find("axes");
  Axes axes = stated != nullptr ? stated_axes(*stated) : Axes{};
  while (stated != nullptr && file.shape.size() > axes.size() && drop_single_axis(file)) continue;
  if (stated == nullptr) {
    require_axes_in_space(source, file);
    for (int axis = std::min<int>(file.shape.size(), 3) - 1; axis >= 0; --axis) axes.push_back(axis);
    const std::optional<Axes> named = all_named_axes(file);
    axes = named ? *named : arranged_by_name(source, file, axes);
  }
  if (file.shape.empty() || file.shape.size() != axes.size()) {
    source.refuse(fmt::format("has the shape {}; expected {}", shape_text(file.shape),
                              stated != nullptr ? axes_text(axes) : "one, two or three axes"));
  }
  return {std::move(file), axes};
}

// Reads the selection with the last axis counted from its end.
std::vector<double> read_upward(const ArrayFile& file, Selection selection) {
  std::vector<Count>& positions = selection.back();
  for (Count& n : positions) n = file.shape.back() - 1 - n;
  std::ranges::reverse(positions);
  std::vector<double> values = file.read_part(selection);
  for (auto first = values.begin(); first != values.end(); first += std::ssize(positions))
    std::reverse(first, first + std::ssize(positions));
  return values;
}

class Loader {
 public:
  Loader(const Value& root, const Grid& grid, const std::optional<Box>& block, std::filesystem::path folder,
         bool accepts_mirror_image, DataFiles& files)
      : accepts_mirror_image_(accepts_mirror_image),
        is_transient_(root.find("time") != nullptr),
        grid_(grid),
        depth_(depth_of(root, grid)),
        block_(block),
        folder_(std::move(folder)),
        files_(files) {}

  // Within a boundary on one side, an array may lack the axis normal to it.
  void visit(Value& value, std::optional<int> normal) {
    const Value* const side = value.find("side");
    if (side != nullptr && side->each().size() == 1 && side->each()[0].shape == Shape::scalar)
      normal = axis_of(side_of(side->each()[0]));
    for (Value& item : value.items) visit(item, normal);
    if (value.kind == Kind::path) {
      value.text = std::filesystem::absolute(folder_ / value.text).string();
      files_[value.location.key] = value.text;
    }
    if (value.kind == Kind::formula && value.shape == Shape::map)
      value.formula = {load(value, normal), value.location};
  }

 private:
  Extents cells_along(const Axes& axes) const {
    Extents shape;
    for (const int axis : axes) shape.push_back(grid_.axes[axis].cells());
    return shape;
  }

  // Without `rank`, the number of axes in the file, this returns the axes of the whole grid or side.
  Axes axes_of(const Value& keys, std::optional<int> normal, std::optional<std::size_t> rank) const {
    if (const Value* stated = keys.find("axes")) return stated_axes(*stated);
    Axes axes = given_axes(grid_);
    std::ranges::reverse(axes);
    if (normal && rank != axes.size()) std::erase(axes, *normal);
    // A stack of one page is an image.
    if (rank == 2 && axes.size() == 3 && grid_.axes[2].cells() == 1) std::erase(axes, 2);
    return rank == 3 ? Axes{2, 1, 0} : axes;
  }

  Axes axes_of(const Value& keys, std::optional<int> normal, const ArraySource& source,
               const ArrayFile& file) const {
    Axes usual = axes_of(keys, normal, file.shape.size());
    if (keys.find("axes") != nullptr) return usual;
    if (file.holds_traces && file.shape.size() == 2)
      return {given_axes(grid_).front() == depth_.axis ? (depth_.axis + 1) % 3 : given_axes(grid_).front(),
              depth_.axis};
    if (usual.size() == file.shape.size()) return arranged_by_name(source, file, usual);
    return all_named_axes(file).value_or(usual);
  }

  bool fits(const Value& keys, const Extents& shape, const Axes& axes, std::optional<int> normal) const {
    if (shape.size() != axes.size()) return false;
    for (std::size_t n = 0; n < axes.size(); ++n) {
      const Axis& axis = grid_.axes[axes[n]];
      const bool is_spread = shape[n] == 1 ? axes[n] == normal || keys["resample"].flag()
                                           : shape[n] > 1 && axis.given && keys["resample"].flag();
      if (shape[n] != axis.cells() && !is_spread) return false;
    }
    return true;
  }

  // A time series has one or two columns, and feeds a boundary or a source. In a steady case, an array counts
  // as one only if it is also far longer than any axis of the grid.
  bool looks_like_a_series(const Value& keys, Extents shape) const {
    shape.resize(std::max<std::size_t>(shape.size(), 3), 1);
    std::ranges::sort(shape, std::greater{});
    const std::string& key = keys.location.key;
    const bool is_load = key.starts_with("boundaries.") || key.ends_with("source") || key.ends_with("power");
    const Index cells = grid_.box().hi;
    const Count least = is_transient_ ? 2 : Count{4} * std::max({cells.i, cells.j, cells.k});
    return is_load && shape[0] > least && shape[1] <= 2 && shape[2] == 1;
  }

  [[noreturn]] void refuse_shape(const Value& keys, const Extents& shape, const Axes& axes) const {
    const Extents needed = cells_along(axes);
    const std::string found = fmt::format("{} has the shape {}", keys["file"].text, shape_text(shape));
    const std::string expected =
        fmt::format("expected {}, the grid's cells as {}", shape_text(needed), axes_text(axes));
    const bool is_transposed = std::ranges::equal(shape, Extents(needed.rbegin(), needed.rend()));
    if (!is_transposed && looks_like_a_series(keys, shape)) {
      keys.location.refuse(
          fmt::format("{}; {}; an array varies in space, not in time: give a series in time as a formula of "
                      "t, or in `tables`",
                      found, expected));
    }
    for (std::size_t n = 0; shape.size() == axes.size() && n < axes.size(); ++n) {
      if (shape[n] == 1 || grid_.axes[axes[n]].given) continue;
      keys.location.refuse(fmt::format("{} as {}, but the grid has no axis {}; correct `axes`", found,
                                       axes_text(axes), axis_names[axes[n]]));
    }
    keys.location.refuse(fmt::format("{}; {}; {}", found, expected,
                                     is_transposed || shape.size() != axes.size()
                                         ? "`axes` names the axes that it has, in its own order"
                                         : "`resample: true` spreads another shape over the grid"));
  }

  // Returns the grid axis for each axis of the array. Axes of length 1 are dropped until the array fits.
  Axes lay_on_grid(const Value& keys, std::optional<int> normal, const ArraySource& source,
                   ArrayFile& file) const {
    if (keys.find("axes") == nullptr) {
      require_axes_in_space(source, file);

      if (!accepts_mirror_image_) require_increasing_coordinates(source, file);
    }
    const Extents shape = file.shape;
    const Axes first_choice = axes_of(keys, normal, source, file);
    for (Axes axes = first_choice;; axes = axes_of(keys, normal, source, file)) {
      if (fits(keys, file.shape, axes, normal)) return axes;
      if (!drop_single_axis(file)) refuse_shape(keys, shape, first_choice);
    }
  }

  void require_memory(const Value& keys, const Extents& shape) const {
    double size =
        static_cast<double>(block_.value_or(grid_.box()).size()) / static_cast<double>(grid_.cells());
    for (const Count extent : shape) size *= static_cast<double>(extent);
    if (2 * size * sizeof(double) > static_cast<double>(available_host_bytes()))
      throw MachineError(
          keys.location.describe(fmt::format("{:.0f} numbers are too many for the host's memory", size)));
  }

  // Each key holds the number of files, so that a restart notices when the last one has gone.
  void list_files(const Value& path, const ArrayFile& file) {
    if (names_slices(path.text)) files_.erase(path.location.key);
    const std::size_t count = file.other_files.size();
    for (std::size_t n = 0; n < count; ++n)
      files_[fmt::format("{} (part {} of {})", path.location.key, n + 1, count)] = file.other_files[n];
  }

  // Returns the array's cells along an axis that this rank may sample.
  std::vector<Count> needed_along(int axis, int cells) const {
    const Axis& given = grid_.axes[axis];
    const Axis of_array{faces_of(axis, cells)};
    const Box block = block_.value_or(grid_.box());
    std::vector<bool> is_needed(cells);
    for (int n = block.lo[axis] - 1; n <= block.hi[axis]; ++n) {
      const int cell =
          given.periodic ? (n + given.cells()) % given.cells() : std::clamp(n, 0, given.cells() - 1);
      std::fill(is_needed.begin() + of_array.cell_at(given.faces[cell]),
                is_needed.begin() + of_array.cell_at(given.faces[cell + 1]) + 1, true);
    }
    std::vector<Count> needed;
    for (int n = 0; n < cells; ++n) {
      if (is_needed[n]) needed.push_back(n);
    }
    return needed;
  }

  std::shared_ptr<const CellArray> load(const Value& keys, std::optional<int> normal) {
    const ArraySource source = source_of(keys, cells_along(axes_of(keys, normal, std::nullopt)));
    ArrayFile file = open_array(source);
    list_files(keys["file"], file);
    Axes axes = lay_on_grid(keys, normal, source, file);
    require_memory(keys, file.shape);

    Index in_file{1, 1, 1};
    for (std::size_t n = 0; n < axes.size(); ++n)
      in_file = in_file.with(axes[n], static_cast<int>(file.shape[n]));
    // An array cell that this rank does not need is merged into the cell before it.
    auto array = std::make_shared<CellArray>();
    std::array<std::vector<Count>, 3> needed;
    for (int axis = 0; axis < 3; ++axis) {
      needed[axis] = needed_along(axis, in_file[axis]);
      array->cells = array->cells.with(axis, static_cast<int>(needed[axis].size()));
      const std::vector<double> faces = faces_of(axis, in_file[axis]);
      for (const Count n : needed[axis]) array->data.push_back(faces[n]);
      array->data.push_back(faces.back());
    }

    Selection selection;
    for (const int axis : axes) selection.push_back(needed[axis]);
    const bool is_upside_down = file.holds_traces && axes.back() == depth_.axis && depth_.sign < 0;
    std::vector<double> values = is_upside_down ? read_upward(file, selection) : file.read_part(selection);
    unpack(source, file.packing, unpacking_of(keys), values);

    // The strides are built up from the fastest axis.
    if (!file.first_axis_fastest) std::ranges::reverse(axes);
    std::array<Count, 3> strides{};
    for (Count size = 1; const int axis : axes)
      strides[axis] = std::exchange(size, size * array->cells[axis]);
    const std::vector<double> faces =
        std::exchange(array->data, host_vector<double>(array->data.size() + values.size()));
    double* const cells = std::ranges::copy(faces, array->data.data()).out;
    const Index extents = array->cells;
#pragma omp parallel for schedule(static) if (values.size() > 100000)
    for (Count row = 0; row < Count{extents.j} * extents.k; ++row) {
      const double* const from = &values[row % extents.j * strides[1] + row / extents.j * strides[2]];
      for (Count i = 0; i < extents.i; ++i) cells[row * extents.i + i] = from[i * strides[0]];
    }
    return array;
  }

  std::vector<double> faces_of(int axis, int cells) const {
    const Axis& given = grid_.axes[axis];
    return cells == given.cells() ? given.faces
                                  : uniform_faces({given.faces.front(), given.faces.back()}, cells);
  }

  bool accepts_mirror_image_;
  bool is_transient_;
  const Grid& grid_;
  Depth depth_;
  std::optional<Box> block_;
  std::filesystem::path folder_;
  DataFiles& files_;
};

}  // namespace

std::shared_ptr<const Polyhedron> FileSource::part(const Value& keys) const {
  std::shared_ptr<const Polyhedron>& part = parts_[keys.location.key];
  if (!part) part = read_part(folder_ / keys["file"].text, keys);
  return part;
}

Index FileSource::extents(const Value& keys) const {
  if (keys.find("type") != nullptr && keys.find("shape") == nullptr)
    keys.location.refuse("a raw file does not state its size; add `shape: [nz, ny, nx]`");
  ArraySource source = source_of(keys, {});
  source.file = std::filesystem::absolute(folder_ / source.file);
  const auto [file, axes] = open_free_array(keys, source);
  const Extents& shape = file.shape;
  Index cells;
  double size = 1;
  for (std::size_t n = 0; n < axes.size(); ++n) {
    if (shape[n] < 1 || shape[n] > max_axis_cells || size * shape[n] > max_grid_cells) {
      source.refuse(
          fmt::format("has the shape {}; expected 1 to {} voxels along an axis, and at most {:g} in all",
                      shape_text(shape), max_axis_cells, max_grid_cells));
    }
    size *= shape[n];
    cells = cells.with(axes[n], static_cast<int>(shape[n]));
  }
  return cells;
}

Point FileSource::voxel_proportions(const Value& keys) const {
  const ArraySource source = source_of(keys, {});
  const auto [file, axes] = open_free_array(keys, source);
  return input::voxel_proportions(source, file, axes);
}

std::vector<Samples> FileSource::samples(const std::filesystem::path& file, const std::vector<int>& columns,
                                         const SourceLocation& location) const {
  return read_samples(file, columns, location);
}

Samples FileSource::zero_curve(const std::filesystem::path& file, const YearsTo& years_to,
                               const SourceLocation& location) const {
  return read_zero_curve(folder_ / file, years_to, location);
}

std::vector<Point> FileSource::points(const std::filesystem::path& file, const Grid& grid, int most,
                                      const SourceLocation& location) const {
  return read_points(file, grid, most, location);
}

TimeSeries FileSource::table(const Value& entry) const {
  TableColumns columns;
  if (const Value* time = entry.find("time")) columns.time = time->text;
  if (const Value* value = entry.find("value")) columns.value = value->text;
  if (const Value* every = entry.find("every")) columns.every = every->number();
  return read_time_series(folder_ / entry["file"].text, columns, entry.location);
}

DataFiles FileSource::load(Value& root, const Grid& grid, const std::optional<Box>& block,
                           bool accepts_mirror_image) const {
  DataFiles files;
  Loader(root, grid, block, folder_, accepts_mirror_image, files).visit(root, std::nullopt);
  return files;
}

}  // namespace heptad::input
