#include "solvers/graph/storage.hpp"

#include "solvers/graph/union_find.hpp"
#include "solvers/graph/visit.hpp"
#include "solvers/runtime/sorter.hpp"

namespace heptad::graph {
namespace {

// coo and csr list the arcs that leave a vertex, and csc those that enter it. The others follow the form.
bool is_transposed(const Graph& graph, Storage storage) {
  if (!graph.is_directed || storage == Storage::coo || storage == Storage::csr) return false;
  return storage == Storage::csc || graph.form == Form::incoming;
}

int width_of(const Graph& graph, const ListProfile& profile, Storage storage) {
  if (storage == Storage::ellpack) return profile.longest;
  if (storage == Storage::ellpack_coo) return static_cast<int>(std::ceil(graph.mean_degree()));
  if (storage == Storage::bitmap) return static_cast<int>(divide_up<Count>(graph.vertices(), 32));
  return storage == Storage::stencil ? static_cast<int>(graph.diagonals.size()) : 0;
}

Count slots_in(const Graph& graph, const ListProfile& profile, Storage storage) {
  return storage == Storage::sliced_ellpack ? profile.sliced_slots
                                            : Count{width_of(graph, profile, storage)} * graph.vertices();
}

Arcs compressed(const Csr& lists) {
  return {.storage = Storage::csr,
          .vertices = lists.rows(),
          .starts = lists.starts.data(),
          .listed = lists.entries(),
          .heads = lists.columns.data(),
          .weights = lists.values.size() > 0 ? lists.values.data() : nullptr};
}

struct NoteTail : Visitor {
  int* tails;

  HEPTAD_KERNEL bool visit(const Arc& arc) const {
    tails[arc.place] = arc.from;
    return true;
  }
};

// Copies the arcs of compressed rows into a structure with slots or words.
struct Place : Visitor {
  Arcs to;
  const int* overflow_starts;
  int* overflow_heads;
  double* overflow_weights;

  HEPTAD_KERNEL bool visit(const Arc& arc) const {
    if (to.storage == Storage::bitmap) {
      Atomic<unsigned>(to.words[Count{arc.from} * to.width + arc.to / 32]).set_bits(1U << arc.to % 32);
      return true;
    }
    const Slots slots = to.slots_of(arc.from);
    int k = static_cast<int>(arc.place - to.starts[arc.from]);
    if (to.storage == Storage::stencil) {
      k = lower_bound(to.diagonals, k, to.width, arc.to - arc.from);
      Atomic<unsigned>(to.words[arc.from]).set_bits(1U << k);
    } else if (k < slots.count) {
      to.slot_heads[slots[k]] = arc.to + 1;
    } else {
      const int n = overflow_starts[arc.from] + (k - slots.count);
      to.tails[n] = arc.from;
      overflow_heads[n] = arc.to;
      if (overflow_weights != nullptr) overflow_weights[n] = arc.weight;
      return true;
    }
    if (to.slot_weights != nullptr) to.slot_weights[slots[k]] = arc.weight;
    return true;
  }
};

HEPTAD_KERNEL void measure_slice(Count slice, int vertices, const int* starts, int* widths) {
  int width = 0;
  for (Count v = slice * warp_size; v < std::min<Count>((slice + 1) * warp_size, vertices); ++v)
    width = std::max(width, starts[v + 1] - starts[v]);
  widths[slice] = width;
}

HEPTAD_KERNEL void measure_overflow(Count vertex, int width, const int* starts, int* lengths) {
  lengths[vertex] = std::max(starts[vertex + 1] - starts[vertex] - width, 0);
}

HEPTAD_KERNEL void find_start(Count vertex, int arcs, const int* sorted_heads, int* starts) {
  starts[vertex] = lower_bound(sorted_heads, 0, arcs, static_cast<int>(vertex));
}

// `heads` comes with the place that each arc had before the sort.
HEPTAD_KERNEL void reverse_arc(Count n, const int* tails, const double* from, int* heads, double* weights) {
  if (from != nullptr) weights[n] = from[heads[n]];
  heads[n] = tails[heads[n]];
}

// Gives a view an array of its own, or null if that is empty.
template <class T>
T* allocate(Context& context, Buffer<T>& owner, Count size) {
  if (size == 0) return nullptr;
  owner = Buffer<T>(context, size);
  return owner.data();
}

void sum_prefixes(Context& context, Buffer<int>& values) {
  const auto count = static_cast<int>(values.size());
  PrefixSum(context, count)(context, values.data(), count);
}

}  // namespace

std::optional<std::string> objection(const Graph& graph, Storage storage) {
  if (storage == Storage::bitmap && graph.is_weighted())
    return "it holds no weights, and this graph has some other than 1";
  if (storage == Storage::stencil && graph.diagonals.size() > most_diagonals) {
    return "it holds arcs on at most " + std::to_string(most_diagonals) +
           " diagonals of the matrix, as on a grid, and this graph has more";
  }
  return std::nullopt;
}

double bytes_of(const Graph& graph, Storage storage) {
  const bool transposes = is_transposed(graph, storage);
  const double weight = graph.is_weighted() ? sizeof(double) : 0;
  const auto slots =
      static_cast<double>(slots_in(graph, transposes ? graph.entering : graph.leaving, storage));
  // Sorting the arcs takes six integers for each.
  double for_an_arc = transposes ? 6 * sizeof(int) + weight : 0;
  if (storage == Storage::coo) for_an_arc += sizeof(int);
  if (storage == Storage::ellpack_coo) for_an_arc += 2 * sizeof(int) + weight;
  const double for_a_slot = storage == Storage::stencil ? weight : sizeof(int) + weight;
  return slots * for_a_slot + for_an_arc * graph.arcs() + 2.0 * sizeof(int) * graph.vertices();
}

StoredGraph::StoredGraph(const Graph& source, Storage storage)
    : graph_(source),
      profile_(&source.leaving),
      is_reversed_(source.is_directed && is_transposed(source, storage) != (source.form == Form::incoming)),
      arcs_(compressed(source.lists)) {
  if (is_transposed(source, storage)) transpose();
  if (storage == Storage::coo) {
    visit_arcs(*this, NoteTail{{}, allocate(context(), tails_, graph_.arcs())});
    arcs_.tails = tails_.data();
  } else if (storage != Storage::csr && storage != Storage::csc) {
    convert(storage);
  }
  arcs_.storage = storage;
}

// The sort by heads is stable, so each new list rises too.
void StoredGraph::transpose() {
  const int count = graph_.arcs();
  Buffer<int> work(context(), 3 * Count{count});
  int* const tails = work.data();
  int* const places = tails + count;
  int* const sorted_heads = places + count;
  visit_arcs(*this, NoteTail{{}, tails});
  for_each<stand_alone>(context(), Count{count}, places);
  int* const heads = allocate(context(), transposed_.columns, count);
  Sorter(context(), count)(context(), arcs_.heads, places, arcs_.vertices, sorted_heads, heads);
  for_each<find_start>(context(), vertices() + 1, count, sorted_heads,
                       allocate(context(), transposed_.starts, vertices() + 1));
  for_each<reverse_arc>(context(), Count{count}, tails, arcs_.weights, heads,
                        allocate(context(), transposed_.values, graph_.lists.values.size()));
  arcs_ = compressed(transposed_);
  profile_ = &graph_.entering;
}

void StoredGraph::convert(Storage storage) {
  Arcs to{.storage = storage, .vertices = arcs_.vertices, .starts = arcs_.starts};
  to.width = width_of(graph_, *profile_, storage);
  const Count slots = slots_in(graph_, *profile_, storage);
  if (graph_.is_weighted()) to.slot_weights = allocate(context(), slot_weights_, slots);
  if (storage == Storage::bitmap) {
    to.words = allocate(context(), words_, slots);
  } else if (storage == Storage::stencil) {
    to.words = allocate(context(), words_, vertices());
    std::vector<int> diagonals = graph_.diagonals;
    if (profile_ == &graph_.entering)
      std::ranges::transform(graph_.diagonals, diagonals.rbegin(), std::negate());
    offsets_ = Buffer<int>(context(), diagonals);
    to.diagonals = offsets_.data();
  } else {
    to.slot_heads = allocate(context(), slot_heads_, slots);
  }

  if (storage == Storage::sliced_ellpack) {
    const auto slices = divide_up<Count>(vertices(), warp_size);
    to.slice_starts = allocate(context(), offsets_, slices + 1);
    for_each<measure_slice>(context(), slices, to.vertices, to.starts, offsets_.data());
    sum_prefixes(context(), offsets_);
  } else if (storage == Storage::ellpack_coo && profile_->longest > to.width) {
    for_each<measure_overflow>(context(), vertices(), to.width, to.starts,
                               allocate(context(), offsets_, vertices() + 1));
    sum_prefixes(context(), offsets_);
    to.listed = fetch(context(), offsets_.data() + vertices());
    to.tails = allocate(context(), tails_, to.listed);
    to.heads = allocate(context(), heads_, to.listed);
    if (graph_.is_weighted()) to.weights = allocate(context(), weights_, to.listed);
  }
  visit_arcs(*this, Place{{}, to, offsets_.data(), heads_.data(), weights_.data()});
  arcs_ = to;
}

// A member of a team takes about four arcs. Slots lie side by side for neighbouring vertices, so their lists
// are shared only when they are long.
int StoredGraph::team_bits() const {
  if (!graph_.in_teams || arcs_.storage == Storage::stencil) return 0;
  const double length = arcs_.storage == Storage::bitmap ? 4.0 * arcs_.width : graph_.mean_degree();
  const double members = length / (arcs_.slot_heads != nullptr ? 16 : 4);
  return std::ilogb(std::clamp<double>(members, 1, warp_size));
}

}  // namespace heptad::graph
