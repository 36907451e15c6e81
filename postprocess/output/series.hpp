// A time series of fields: a file for each frame, and an index that lists a frame once its file is complete.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "discretization/mesh/grid.hpp"
#include "discretization/model/model.hpp"
#include "postprocess/files/files.hpp"
#include "postprocess/files/output_folder.hpp"

namespace heptad {

struct Frame {
  Count number = 0;
  double time = 0;
  std::vector<NamedField> fields;
  std::optional<SurfaceMesh> surface{};
  std::span<const NamedField> constant_fields{};  // the same in every frame

  std::vector<const NamedField*> all_fields() const {
    std::vector<const NamedField*> all;
    for (const std::span<const NamedField> some : {std::span(fields), constant_fields}) {
      for (const NamedField& field : some) all.push_back(&field);
    }
    return all;
  }
};

// On larger grids frames are compact. HDF5 then stores the constant fields once, and VTK narrows its numbers
// if HDF5 keeps the doubles.
inline bool has_compact_frames(const Grid& grid) { return grid.cells() > 100000; }

enum class VtkNumbers : std::uint8_t { doubles, narrowed };

inline VtkNumbers vtk_numbers(const Grid& grid, bool writes_hdf5) {
  return writes_hdf5 && has_compact_frames(grid) ? VtkNumbers::narrowed : VtkNumbers::doubles;
}

// The names are relative to the output folder. A first `#` is the frame's number, and a second the rank's.
struct SeriesNames {
  const char* index;
  const char* frames;
};

inline constexpr SeriesNames vtk_names{"fields.pvd", "fields/frame_#.vtr"};
inline constexpr SeriesNames hdf5_names{"fields.xdmf", "fields/frame_#.h5"};
inline constexpr SeriesNames surface_names{"surface.pvd", "fields/surface_#.vtp"};

// Several ranks write a piece each instead of a frame, and a file that lists them.
struct VtkFiles {
  const char* frames;
  const char* pieces;
  const char* lists;
};

inline VtkFiles vtk_files_of(const Grid& grid) {
  if (grid.is_cylindrical) return {"fields/frame_#.vts", "fields/frame_#_#.vts", "fields/frame_#.pvts"};
  return {vtk_names.frames, "fields/frame_#_#.vtr", "fields/frame_#.pvtr"};
}

// Where a point is drawn. An axisymmetric grid is drawn as a wedge of 5 degrees about the plane y = 0.
inline Point drawn_at(const Grid& grid, Point point) {
  if (grid.is_cylindrical && grid.axes[1].cells() == 1 && grid.axes[1].periodic)
    point[1] = (point[1] - grid.axes[1].centre(0)) / 72;
  return grid.cartesian(point);
}

// The corners of the cells of a cylindrical grid, stored [z][theta][r][component].
inline std::vector<double> corners_of(const Grid& grid, const Box& cells) {
  std::vector<double> corners;
  visit_cells({cells.lo, cells.hi + Index{1, 1, 1}}, [&](Index c) {
    const Point at =
        drawn_at(grid, {grid.axes[0].faces[c.i], grid.axes[1].faces[c.j], grid.axes[2].faces[c.k]});
    corners.insert(corners.end(), at.begin(), at.end());
  });
  return corners;
}

inline std::string numbered(std::string name, Count number, std::size_t least_digits = 6) {
  std::string digits = std::to_string(number);
  if (digits.size() < least_digits) digits.insert(0, least_digits - digits.size(), '0');
  return name.replace(name.find('#'), 1, digits);
}

struct SeriesFormat {
  const char* index_name;
  const char* index_head;
  const char* index_tail;
  // Writes a frame's files, and returns its entry in the index.
  std::function<std::string(const Frame&)> write_frame;
};

class Series {
 public:
  Series(OutputFolder& folder, SeriesFormat format, std::optional<FilePrefix> earlier)
      : write_frame_(std::move(format.write_frame)) {
    if (folder.comm().is_root())
      index_.emplace(folder.claim(format.index_name), format.index_head, format.index_tail, earlier);
  }

  // Every rank adds its block of a frame. Only the root has the index.
  void add(const Frame& frame) {
    const std::string entry = write_frame_(frame);
    if (index_) index_->append(entry);
  }
  const GrowingFile& index() const { return *index_; }

 private:
  std::function<std::string(const Frame&)> write_frame_;
  std::optional<GrowingFile> index_;
};

// The folder and the grid must outlive the series. Given an earlier prefix, the index continues from there.
std::unique_ptr<Series> make_vtk_series(OutputFolder& folder, const Grid& grid,
                                        VtkNumbers numbers = VtkNumbers::doubles,
                                        std::optional<FilePrefix> earlier = std::nullopt);
std::unique_ptr<Series> make_surface_series(OutputFolder& folder, const Grid& grid,
                                            std::optional<FilePrefix> earlier = std::nullopt);
std::unique_ptr<Series> make_hdf5_series(OutputFolder& folder, const Grid& grid,
                                         std::optional<FilePrefix> earlier = std::nullopt);

}  // namespace heptad
