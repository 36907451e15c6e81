#include "miniapp/input/point_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "discretization/schema/sections.hpp"
#include "solvers/io/file_text.hpp"
#include "solvers/io/numeric_table.hpp"

namespace heptad::input {
namespace {

constexpr std::size_t max_bytes = 64 << 20;

// A name may have the prefix of a source or a receiver. The last axis may also be headed as z or as a depth.
std::optional<std::size_t> column_headed(const io::HeadingRow& row, int axis, bool is_last) {
  Words names{axis_names[axis]};
  if (is_last) names.insert(names.end(), {"z", "depth"});
  for (const std::string_view name : names) {
    for (std::size_t n = 0; n < row.cells.size(); ++n) {
      const auto has_prefix = [&](const std::string& prefix) {
        return io::Heading(row.cells[n]).name == prefix + std::string(name);
      };
      if (std::ranges::any_of(std::array{"", "s", "r", "g", "source", "shot", "receiver"}, has_prefix))
        return n;
    }
  }
  return std::nullopt;
}

std::vector<std::size_t> columns_of(const io::NumericTable& table, const std::vector<int>& axes) {
  for (const io::HeadingRow& row : table.headings) {
    std::vector<std::size_t> columns;
    for (const int axis : axes) {
      const auto column = column_headed(row, axis, axis == axes.back());
      if (!column) break;
      columns.push_back(*column);
    }
    if (columns.size() < axes.size() || row.cells.size() < table.width) continue;
    if (axes.size() == 2 && axes[1] == 1 && column_headed(row, 1, false) && column_headed(row, 2, true))
      row.line.refuse("the file has both y and z, but the grid has only x and y; keep two columns");
    return columns;
  }
  if (table.width != axes.size()) {
    io::refuse_at(
        table.data.lines.file(), table.data.lines.number() + 1,
        fmt::format("found {}; expected one for each of the grid's {} axes, or headings such as x and z",
                    count_text(table.width, "column"), axes.size()));
  }
  std::vector<std::size_t> columns(axes.size());
  std::iota(columns.begin(), columns.end(), 0);
  return columns;
}

}  // namespace

std::vector<Point> read_points(const std::filesystem::path& file, const Grid& grid, int most,
                               const SourceLocation& location) try {
  const std::string text = io::read_file_text(file, max_bytes).text;
  const std::vector<int> axes = given_axes(grid);
  const io::NumericTable table =
      io::find_numeric_table({file.native(), text}, std::min<std::size_t>(axes.size(), 2));
  if (table.width == 0)
    SourceLocation{file.string(), ""}.refuse("expected a row of coordinates for each point");
  const std::vector<std::size_t> columns = columns_of(table, axes);
  io::NumberReader numbers = table.number_reader(columns);
  std::vector<Point> points;
  for (io::Rows row(table.data); row.next();) {
    if (row.width() > table.width)
      row.line().refuse(fmt::format("found {} cells, but the first row has {}; look for a decimal comma",
                                    row.width(), table.width));
    if (std::ssize(points) == most) row.line().refuse(fmt::format("at most {} points are accepted", most));
    Point point{grid.axes[0].centre(0), grid.axes[1].centre(0), grid.axes[2].centre(0)};
    for (std::size_t n = 0; n < axes.size(); ++n) {
      const std::optional<io::CellNumber> number = numbers.read(row.cell(columns[n]));
      if (!number)
        io::refuse_cell(row, columns[n], fmt::format("a finite number in column {}", columns[n] + 1));
      point[axes[n]] = number->value;
    }
    const std::optional<Point> within = grid.point_within(point);
    if (!within)
      row.line().refuse(fmt::format("the point at {} lies outside the grid", grid.describe(point)));
    points.push_back(*within);
  }
  return points;
} catch (const InputError& error) {
  location.refuse(error.what());
}

}  // namespace heptad::input
