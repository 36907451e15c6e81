// The connected components (clusters) of a set of cells that join through faces, found on the back end by the
// union-find of solvers/graph. Its elements are the runs of set bits within a word; a scan has some twenty
// voxels for each run.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <vector>

#include "solvers/base/reduction.hpp"
#include "solvers/parallel/partition.hpp"
#include "solvers/runtime/field.hpp"

namespace heptad {

using Word = std::uint64_t;

inline constexpr int word_bits = 64;

inline Box words_of(const Box& voxels) {
  return box_of((voxels.extent(0) - 1) / word_bits + 1, voxels.extent(1), voxels.extent(2));
}

// A set of voxels as bits. A row along x fills whole words, from the lowest bit on; spare bits are 0.
struct VoxelSet {
  VoxelSet(const Box& voxels, const Word* data)
      : first(voxels.lo), words(Layout::plain(words_of(voxels)).view(data)) {}

  HEPTAD_KERNEL bool holds(Index voxel) const {
    const Index c = voxel - first;
    return ((words[c.with(0, c.i / word_bits)] >> (c.i % word_bits)) & 1U) != 0;
  }

  Index first;
  View<const Word> words;
};

// A set of the grid's sides, with a bit for each.
using Sides = unsigned;

inline Sides lower_side(int axis) { return 1U << (2 * axis); }
inline Sides both_sides(int axis) { return 3U << (2 * axis); }

class Clusters {
 public:
  // For each axis, the voxels whose lower face joins nothing. The sets may all be empty.
  using ClosedFaces = std::array<Buffer<Word>, 3>;

  // The sets cover this rank's block, and lie on one back end. Clusters may connect through the blocks of
  // other ranks.
  Clusters(const Communicator& comm, const Partition& partition, Buffer<Word> set, ClosedFaces closed = {});

  // Returns the voxels whose cluster touches all of the given sides.
  std::vector<Word> reaching(Sides sides) const;

  // Returns an id that all the voxels of a cluster share, on every rank. The back end must be the CPU.
  Count id_of(Index voxel) const;

  struct Runs;

 private:
  Runs runs() const;
  void share_sides(const Communicator& comm, const Partition& partition);

  Box voxels_;
  Count first_id_;
  std::map<Count, Count> common_id_;  // the common id of each cluster that spans ranks
  Buffer<Word> set_;
  ClosedFaces closed_;
  Buffer<int> first_run_;       // the first run of each word, then the number of runs
  Buffer<int> roots_;           // the least run of each run's cluster
  Buffer<std::uint8_t> sides_;  // the sides that each root's cluster touches
};

struct ConnectedPart {
  Index first;  // the first cell, with x running fastest
  Reduction<3> sums;
};

// Returns all components on every rank, ordered by their first cells, each with the sum of its cells' terms.
// `is_closed` may say that a cell's lower face along an axis parts it from the member behind. Several threads
// call the three functions at once.
std::vector<ConnectedPart> connected_parts(const Communicator& comm, const Partition& partition,
                                           const std::function<bool(Index)>& is_member,
                                           const std::function<Reduction<3>(Index)>& terms_of,
                                           const std::function<bool(Index, int)>& is_closed = {});

}  // namespace heptad
