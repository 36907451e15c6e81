// The true shape of what is solved for. Regions divide the grid among materials and voids, and patches divide
// the surface among boundaries. Most cells are whole, and have only a label. The cells that a surface or the
// edge of a patch passes through are cut into pieces, which the host keeps for a model to build its scheme
// from.
#pragma once

#include <functional>

#include "discretization/geometry/patch.hpp"
#include "discretization/geometry/pieces.hpp"

namespace heptad {

// A solid has the label of its material. A void has this bit and the label of its boundary.
inline constexpr Label void_bit = 1U << 15U;

HEPTAD_KERNEL bool is_solid(Label label) { return (label & void_bit) == 0; }
HEPTAD_KERNEL Label without_cut_bit(Label label) { return label & static_cast<Label>(~cut_bit); }

struct BodyPlan {
  std::vector<const RegionShape*> regions;
  std::vector<Label>
      labels;  // what each region makes of its volume; no_label if it only sets other properties
  Label background = no_label;  // what no region holds; without a label, that is refused
  bool has_interfaces = false;  // whether there are several materials, and so lines are cut too
  Patches patches;
  SourceLocation location;
  bool is_fluid = false;  // whether messages call the solid a fluid, and its voids bodies
};

// A piece of the solid's surface, within a cell or on one of its faces.
struct Facet {
  Index cell;
  int side;      // the side toward which the normal points most
  int boundary;  // one past the last patch if it is in no boundary
  double area;
  Point centroid{};
  Point normal{};                   // out of the solid
  const CutPiece* piece = nullptr;  // null for a whole face of a whole cell; the members below need a piece
  bool is_on_face = false;
  Label owner = no_label;
};

// A part of a face that has solid on both sides.
struct Opening {
  Label owner;
  Label beyond;
  double area;
};

// An owner is the label of a region's index, or no_label for the background.
class Body {
 public:
  Body(Context& context, const Geometry& geometry, BodyPlan plan);

  const Geometry& geometry() const { return geometry_; }
  const BodyPlan& plan() const { return plan_; }
  bool has_voids() const { return has_voids_; }

  // A cut cell has `cut_bit` and the label of its main material, or else that of its main void.
  const Field<Label>& labels() const { return labels_; }
  Label label_of_owner(Label owner) const {
    return owner == no_label ? plan_.background : plan_.labels[owner - 1];
  }

  // Finds the label at a point from the regions' shapes, on any rank.
  Label label_at(const Point& at) const;

  // The shape of each region, with its index as its label.
  const std::vector<ShapeView>& shapes() const { return shapes_; }

  // The regions that own volume, and the patches.
  const CutShapes& cut_shapes() const { return cut_shapes_; }

  // These are totals over all ranks.
  double solid_volume() const;
  double volume_of(Label owner) const { return volumes_[owner]; }
  double area_of(std::size_t boundary) const { return areas_[boundary]; }
  double unnamed_area_on(int side) const { return unnamed_areas_[side]; }
  bool is_cut_anywhere() const { return is_cut_anywhere_; }

  // A dry run cuts nothing, and estimates this number instead.
  Count planned_cut_cells() const { return std::min(planned_cut_cells_, geometry_.box().size()); }
  const std::optional<std::string>& background_place() const { return background_place_; }

  // Twice an owner's volume over the area of its surfaces in cut cells.
  double thickness_of(Label owner) const { return 2 * volumes_[owner] / surfaces_[owner]; }

  // The functions below take a cell of this rank, or one that touches such a cell.
  std::optional<Index> neighbour(Index c, int side) const;
  bool is_cut(Index c) const { return !owners_.empty() && (owner_at(c) & cut_bit) != 0; }
  bool is_active(Index c) const;
  double solid_share(Index c) const;

  // A whole cell has no pieces.
  std::span<const CutPiece> pieces_of(Index c) const {
    return is_cut(c) ? pieces_.of_task(tasks_[position_of(c)].cell) : std::span<const CutPiece>();
  }

  // The cut cells in the order of the grid, with the neighbours of this rank's block.
  const std::vector<Index>& cut_cells() const { return cut_cells_; }
  std::size_t position_of(Index cut_cell) const;

  // These need cut cells on some rank.
  Label owner_of_whole(Index c) const { return owner_at(c); }
  std::span<const CutPiece> line_of(Index cut_cell, int axis) const;
  std::vector<Opening> openings(Index c, int side) const;

  // A side of an axis that the grid leaves out has facets only in boundaries. For a whole cell of another
  // rank, the side that faces away from this one must be skipped.
  void facets_of(Index c, std::vector<Facet>& facets, int skipped_side = no_side) const;
  Bounds bounds_of(const Facet& facet) const;
  Label material_under(const Facet& facet) const {
    return facet.piece != nullptr ? label_of_owner(facet.owner)
                                  : label_at(geometry_.on_host().centre(facet.cell));
  }

  // The boundary on a face of a whole cell whose neighbour is whole too. An open face is in none.
  int boundary_on(Index whole_cell, int side) const;

  // Calls `use` with the facets of each cell of this rank that has some, in the order of the grid. Threads
  // may each take one block of them.
  using FacetVisitor = std::function<void(std::span<const Facet>)>;
  void visit_facets(const FacetVisitor& use, std::optional<std::size_t> block = std::nullopt) const;
  std::size_t facet_blocks() const { return facets_.size(); }

  // The facet must have a piece. Its group is the label of its boundary.
  LoadedPiece loaded_piece(const Facet& facet) const;
  std::vector<Point> outline_of(const Facet& facet) const;

 private:
  // The tasks of a cut cell. A face between two cut cells is cut once, as the lower face of the upper cell.
  struct CellTasks {
    int cell;
    std::array<int, side_count> faces;  // -1 if a face has no task
    int first_line;
    bool is_active;
  };

  Label owner_at(Index c) const;
  bool has_side(int side) const;
  Field<Label> mark_owners(Context& context);
  void mark_patches(Context& context, Field<Label>& owners);
  void add_cut_cells_of_halo();
  std::vector<CutTask> list_cut_cells();
  void cut(Context& context, const std::vector<CutTask>& tasks);
  void list_facets();
  void label_cells(Context& context, const Field<Label>& owners);
  void measure_owners(Context& context, const Field<Label>& owners);
  void measure_boundaries(const Communicator& comm);

  template <class Use>
  void visit_face(Index c, int side, Use use) const;
  void add_facets_on(Index c, int side, std::vector<Facet>& facets) const;
  int patch_on(Label patch, Label owner) const;
  int boundary_on_void(const PieceLabels& labels, Label void_owner) const;

  const Geometry& geometry_;
  BodyPlan plan_;
  ShapeStore store_;
  std::vector<ShapeView> shapes_;
  CutShapes cut_shapes_;
  std::vector<std::size_t> patch_order_;
  std::array<bool, side_count> has_patch_{};
  std::array<std::vector<Label>, side_count>
      side_patches_;  // the patch on each whole face of this rank's sides
  bool has_voids_;
  bool has_parts_;
  bool is_cut_anywhere_ = false;
  Count planned_cut_cells_ = 0;
  Field<Label> labels_;
  std::vector<Label> owners_;  // in the layout of the labels; empty if nothing needs them
  std::vector<Index> cut_cells_;
  std::vector<std::size_t> row_starts_;  // the first cut cell of each row of the grid along x
  std::vector<CellTasks> tasks_;
  CutPieces pieces_;
  std::vector<std::vector<Facet>> facets_;
  std::vector<double> volumes_;   // by owner
  std::vector<double> surfaces_;  // by owner
  std::vector<double> areas_;     // by boundary
  std::array<double, side_count> unnamed_areas_{};
  std::optional<std::string> background_place_;
};

// Sets cells of a field to values of the host.
template <class T>
void scatter(Context& context, const std::vector<std::pair<Index, T>>& values, View<T> field);

}  // namespace heptad
