// What only the cut cells can show: features that the grid cannot carry, and how shaped patches nest.
#pragma once

#include "discretization/geometry/body.hpp"

namespace heptad {

// Refuses a feature, as in "the gap at x = 1 is about 0.1 wide", and names the cells that would carry it.
[[noreturn]] void refuse_feature(const Grid& grid, const SourceLocation& location, const std::string& feature,
                                 double widest_cell);

// The largest width of a cell along the axes that are divided.
double largest_width(const Geometry& geometry, Index c);

// Sums what cutting has left unresolved of each region, and refuses one of which that is more than its
// volume.
class UnresolvedVolumes {
 public:
  explicit UnresolvedVolumes(const Body& body)
      : body_(body), volumes_(body.shapes().size() + 1), places_(volumes_.size()) {}

  void add(Index c, std::span<const CutPiece> pieces);
  void require_small(const Communicator& comm, const std::function<double(Label)>& volume_of);

 private:
  const Body& body_;
  std::vector<double> volumes_;
  std::vector<std::optional<Index>> places_;
};

// Refuses sheets too thin to be found, gaps that cells would bridge, and patches that overlap in part.
void require_resolution(Context& context, const Body& body);

// Sorts the patches so that the smaller of two that overlap comes later. Returns whether that changes any
// owner.
bool reorder_patches(const Communicator& comm, const Body& body, std::vector<std::size_t>& order);

}  // namespace heptad
