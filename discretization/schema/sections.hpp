// The sections of a case that models share: their keys, and readers that turn them into plain structs.
#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "discretization/geometry/patch.hpp"
#include "discretization/geometry/shape.hpp"
#include "discretization/schema/value.hpp"
#include "solvers/krylov/settings.hpp"

namespace heptad::input {

class DataSource;
using YearsTo = std::function<double(std::chrono::sys_days)>;

// A model that cuts cells accepts parts from CAD and shaped patches. With `cut`, it also accepts cylindrical
// grids and patches around voids.
enum class Cells : std::uint8_t { whole, staggered, cut };

Type grid_type(Cells cells = Cells::whole);
Type phased_grid_type();  // it may be cylindrical, and its axes take Bloch's `phase`
Grid read_grid(const Value& root, const DataSource& data);
std::vector<int> given_axes(const Grid& grid);
Bounds read_bounds(const Value& record);

// The side that a value of `side` names.
inline int side_of(const Value& side) { return side.whole_number() % side_count; }

inline constexpr int max_axis_cells = 1 << 24;
inline constexpr double max_grid_cells = 1e13;

// `longest` is the most cells along any axis. Both counts are doubles, so that no product overflows.
void require_accepted_size(double cells, double longest, const SourceLocation& location);
void require_accepted_block(const Box& block, const SourceLocation& location);
Axis checked_axis(std::vector<double> faces, const SourceLocation& location);

// The cells that are solved for: all of them, unless the case has a `crop`.
Box read_crop(const Value& root, const Grid& grid);

// A coordinate that misses the span by rounding is moved onto it.
double read_coordinate(const Value& coordinate, Interval span);
Point read_point(const Value& point, const Grid& grid);
std::vector<int> read_sides(const Value& list, const Grid& grid);

// The last axis of a grid points down, unless it ends at 0 or below, or only its upper side holds a pressure.
Depth depth_of(const Value& root, const Grid& grid);

// An entry of `regions` has the keys of its shape beside the model's own.
Type region_record(std::string_view title, std::vector<Key> keys, Cells cells);
RegionShape read_region_shape(const Value& region, const Grid& grid, const DataSource& data);

// Returns the index of the material that a value names. In a flow the fluid comes first, as `fluid`.
int material_named(const Value& root, const Value& name);

// An entry of `boundaries` has the keys of its patch beside the model's own.
Type boundary_record(std::string_view title, std::vector<Key> keys, Cells cells = Cells::whole);
Patch read_patch(const Value& root, const Value& entry, const Grid& grid);

// The keys of `solver` for a 7-point system.
// Given `own_tolerance`, `tolerance` has that description and no default.
std::vector<Key> stencil_solver_keys(const char* own_tolerance = nullptr);
SolverOptions read_solver_options(const Value& solver);
StoppingRule read_stopping_rule(const Value& solver);

// What a model's reader may ask of data that lies outside the case. The values of arrays are already in their
// formulas by then. `keys` is the map that stands for an array.
class DataSource {
 public:
  virtual ~DataSource() = default;

  // The array's cells along each axis, and 0 along any that it lacks.
  virtual Index extents(const Value& keys) const = 0;

  // The sides of one of its voxels, in proportion.
  virtual Point voxel_proportions(const Value& keys) const = 0;

  // The part that the keys of `stl` describe. Each is read once.
  virtual std::shared_ptr<const Polyhedron> part(const Value& keys) const = 0;

  // Up to `most` points of the grid, one from each row of a text file.
  virtual std::vector<Point> points(const std::filesystem::path& file, const Grid& grid, int most,
                                    const SourceLocation& location) const = 0;

  // Columns of a table against time, counted from 1.
  virtual std::vector<Samples> samples(const std::filesystem::path& file, const std::vector<int>& columns,
                                       const SourceLocation& location) const = 0;

  // Zero rates against time. `years_to` counts the years from today to a date.
  virtual Samples zero_curve(const std::filesystem::path& file, const YearsTo& years_to,
                             const SourceLocation& location) const = 0;
};

}  // namespace heptad::input
