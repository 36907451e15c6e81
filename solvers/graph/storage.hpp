// Eight structures that store a graph's arcs as a list for each vertex, and the one view that kernels take of
// them. The view branches at run time, which costs little since all threads go the same way, and saves
// compiling each algorithm eight times.
#pragma once

#include <array>
#include <optional>
#include <string>

#include "solvers/base/bits.hpp"
#include "solvers/graph/graph.hpp"
#include "solvers/matrix/intersection.hpp"
#include "solvers/runtime/atomic.hpp"

namespace heptad::graph {

enum class Storage : std::uint8_t { coo, csr, csc, ellpack, sliced_ellpack, ellpack_coo, bitmap, stencil };

inline constexpr std::array storage_names{"coo",         "csr",    "csc",    "ellpack", "sliced_ellpack",
                                          "ellpack_coo", "bitmap", "stencil"};

inline const char* name_of(Storage storage) { return storage_names[static_cast<std::size_t>(storage)]; }

struct Arc {
  int from;  // the vertex whose list holds the arc
  int to;
  double weight;
  Count place;  // in the arrays of the structure
};

// The part of a list that one thread takes: every `members`-th arc or word, from `member` on.
struct Share {
  int member = 0;
  int members = 1;
};

// The slots of a vertex are `stride` apart.
struct Slots {
  Count first;
  int count;
  int stride;

  HEPTAD_KERNEL Count operator[](int k) const { return first + Count{k} * stride; }
};

// Every list rises by vertex. An array of weights is null if they are all 1.
struct Arcs {
  Storage storage;
  int vertices;
  const int* starts;  // of the lists in compressed rows, which also tell the hubs in any structure

  // Arcs one after the other: all those of coo, csr and csc, and the overflow of ellpack_coo.
  int listed = 0;
  int* tails = nullptr;  // null in compressed rows
  const int* heads = nullptr;
  const double* weights = nullptr;

  // The same number of slots for each vertex, or for each vertex of a slice.
  int width = 0;
  const int* slice_starts = nullptr;  // in units of a slot for every vertex of a slice
  int* slot_heads = nullptr;          // the head plus 1, so that fresh memory is padding
  double* slot_weights = nullptr;

  // A bitmap has `width` words for each vertex. A stencil has one, with a bit for each diagonal.
  unsigned* words = nullptr;
  const int* diagonals = nullptr;

  HEPTAD_KERNEL Slots slots_of(int vertex) const {
    if (slice_starts == nullptr) return {vertex, width, vertices};
    const int* const slice = slice_starts + vertex / warp_size;
    return {Count{slice[0]} * warp_size + vertex % warp_size, slice[1] - slice[0], warp_size};
  }

  HEPTAD_KERNEL Entries listed_of(int vertex) const {
    if (tails == nullptr) return {starts[vertex], starts[vertex + 1]};
    const int first = lower_bound(tails, 0, listed, vertex);
    return {first, lower_bound(tails, first, listed, vertex + 1)};
  }

  HEPTAD_KERNEL Arc listed_arc(int from, Count n) const { return {from, heads[n], weight_in(weights, n), n}; }

  // Calls visit(arc) for a share of a vertex's arcs, until it returns false.
  template <class Visit>
  HEPTAD_KERNEL void visit_list(int from, Share share, bool with_listed, Visit visit) const {
    if (words != nullptr) return visit_bits(from, share, visit);
    const Slots slots = slots_of(from);
    for (int k = share.member; k < slots.count; k += share.members) {
      const int to = slot_heads[slots[k]] - 1;
      if (to < 0 || !visit(Arc{from, to, weight_in(slot_weights, slots[k]), slots[k]})) return;
    }
    if (!with_listed || listed == 0) return;
    const Entries list = listed_of(from);
    for (Count n = Count{list.first} + share.member; n < list.last; n += share.members) {
      if (!visit(listed_arc(from, n))) return;
    }
  }

  HEPTAD_KERNEL bool holds(int from, int to) const {
    if (storage == Storage::bitmap) return (words[Count{from} * width + to / 32] >> to % 32 & 1U) != 0;
    if (storage == Storage::stencil) {
      const int k = lower_bound(diagonals, 0, width, to - from);
      return k < width && diagonals[k] == to - from && (words[from] >> k & 1U) != 0;
    }
    const Slots slots = slots_of(from);
    for (int low = 0, high = slots.count; low < high;) {
      const int middle = low + (high - low) / 2;
      const int head = slot_heads[slots[middle]] - 1;
      if (head == to) return true;
      if (head >= 0 && head < to) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    if (listed == 0) return false;
    const Entries list = listed_of(from);
    const int n = lower_bound(heads, list.first, list.last, to);
    return n < list.last && heads[n] == to;
  }

 private:
  HEPTAD_KERNEL static double weight_in(const double* array, Count n) {
    return array != nullptr ? array[n] : 1;
  }

  template <class Visit>
  HEPTAD_KERNEL void visit_bits(int from, Share share, Visit visit) const {
    const bool is_bitmap = storage == Storage::bitmap;
    const int count = is_bitmap ? width : 1;
    for (int word = share.member; word < count; word += share.members) {
      for (unsigned bits = words[Count{from} * count + word]; bits != 0; bits &= bits - 1) {
        const int k = lowest_bit(bits);
        const Count slot = from + Count{k} * vertices;
        const int to = is_bitmap ? 32 * word + k : from + diagonals[k];
        if (!visit(Arc{from, to, weight_in(slot_weights, slot), slot})) return;
      }
    }
  }
};

// Says why a structure cannot hold a graph at any size, or returns nothing if it can.
std::optional<std::string> objection(const Graph& graph, Storage storage);

// An upper bound on the memory that a structure adds to the graph's own.
double bytes_of(const Graph& graph, Storage storage);

// A graph converted to a structure, on its back end. The graph must outlive it.
class StoredGraph {
 public:
  StoredGraph(const Graph& source, Storage storage);

  const Graph& graph() const { return graph_; }
  Context& context() const { return graph_.context; }
  Count vertices() const { return graph_.vertices(); }
  const Arcs& in() const { return arcs_; }
  const Buffer<HubWarp>& hubs() const { return profile_->hubs; }

  // Whether the lists are those of the other end than the form asks for, as in csc for a search.
  bool is_reversed() const { return is_reversed_; }

  // The threads that share an ordinary list are 2 to this power.
  int team_bits() const;

 private:
  void transpose();
  void convert(Storage storage);

  const Graph& graph_;
  const ListProfile* profile_;
  bool is_reversed_;
  Arcs arcs_;
  Csr transposed_;
  Buffer<int> tails_;
  Buffer<int> heads_;
  Buffer<double> weights_;
  Buffer<int> offsets_;  // of the slices, of each vertex's overflow, or of the diagonals
  Buffer<int> slot_heads_;
  Buffer<double> slot_weights_;
  Buffer<unsigned> words_;
};

}  // namespace heptad::graph
