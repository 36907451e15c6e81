// Counts the triangles of a matrix's graph. Each edge is directed toward its end of higher degree, which
// keeps even a hub's list short, and closes a triangle with every vertex that both its ends point to.
// TriangleCounter is tuned for lists of edges; graph::triangles takes any structure.
#pragma once

#include "solvers/matrix/csr.hpp"

namespace heptad {

// How a GPU shares out the edges. The defaults are the fastest in `heptad bench triangles` on an H100.
struct TriangleLaunch {
  int team_size = 2;  // threads per intersection: a power of two up to 32
  int block_size = 128;
};

class TriangleCounter {
 public:
  // The graph is the pattern of A + A', without self-loops.
  TriangleCounter(Context& context, const HostCsr& matrix);

  Count edges() const { return tails_.size(); }
  Count count(Context& context, TriangleLaunch launch = {});

 private:
  Buffer<int> starts_;
  Buffer<int> tails_;
  Buffer<int> heads_;
  Buffer<unsigned long long> total_;
};

}  // namespace heptad
