#include "discretization/geometry/clusters.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <ranges>
#include <set>
#include <utility>

#include "discretization/mesh/grid.hpp"
#include "solvers/runtime/domain.hpp"

namespace heptad {
namespace {

// Sets with fewer words than this are not worth waking threads for.
constexpr Count threaded_words = 8192;

Word starts_of_runs(Word bits) { return bits & ~(bits << 1U); }

constexpr Count no_id = -1;

using Touching = std::array<Count, 2>;

// The id of the cluster at a cell's face on a side, or `no_id`.
using IdOnFace = std::function<Count(Index, int)>;

// Returns the pairs of cluster ids that touch across the lower ends of this rank's block.
std::vector<Touching> touching_clusters(const Communicator& comm, const Partition& partition,
                                        const IdOnFace& id_at) {
  const auto ids_in = [&](const Box& layer, int side) {
    std::vector<Count> ids(layer.size());
    for (unsigned n = 0; n < ids.size(); ++n) ids[n] = id_at(layer.cell(n), side);
    return ids;
  };
  std::set<Touching> pairs;
  for (int axis = 0; axis < 3; ++axis) {
    if (!partition.is_distributed(axis)) continue;
    const std::vector<Count> first = ids_in(partition.own().first_layer(axis), 2 * axis);
    std::vector<Count> last = ids_in(partition.own().last_layer(axis), 2 * axis + 1);
    std::vector<Count> before(last.size(), no_id);
    const auto message = [&](int end, std::vector<Count>& ids) {
      const std::optional<int> rank = partition.neighbour(axis, end);
      return rank ? std::vector<network::Message>{{*rank, ids.data(), ids.size() * sizeof(Count)}}
                  : std::vector<network::Message>();
    };
    comm.exchange(message(1, last), message(0, before));
    for (std::size_t n = 0; n < first.size(); ++n) {
      if (first[n] != no_id && before[n] != no_id) pairs.insert({before[n], first[n]});
    }
  }
  return {pairs.begin(), pairs.end()};
}

// `id_at` gives each cell's cluster an id that no other rank uses. For each cluster that touches a cluster of
// another rank, this returns the least id among all the clusters connected to it.
std::map<Count, Count> join_across_ranks(const Communicator& comm, const Partition& partition,
                                         const IdOnFace& id_at) {
  std::map<Count, Count> least;
  const auto root_of = [&](Count id) {
    least.try_emplace(id, id);
    while (least[id] != id) id = least[id] = least[least[id]];
    return id;
  };
  for (const auto [one, other] : comm.allgatherv(touching_clusters(comm, partition, id_at))) {
    const auto [lower, higher] = std::minmax({root_of(one), root_of(other)});
    least[higher] = lower;
  }
  for (auto& [id, root] : least) root = least[root];
  return least;
}

}  // namespace

Clusters::Clusters(const Communicator& comm, const Partition& partition, std::vector<Word> set,
                   ClosedFaces closed)
    : first_voxel_(partition.own().lo),
      first_id_(Count{comm.number()} << 32),
      words_(words_of(partition.own())),
      set_(std::move(set)),
      closed_(std::move(closed)),
      first_run_(set_.size() + 1) {
  for (Count n = 0; n < std::ssize(set_); ++n)
    first_run_[n + 1] = first_run_[n] + std::popcount(starts_in(n));
  parent_.resize(first_run_.back());
  std::iota(parent_.begin(), parent_.end(), Run{0});
  join_all();
  for (int axis = 0; axis < 3; ++axis) {
    if (partition.wraps_within(axis)) join_ends(partition.own(), axis);
  }
  for (Run& parent : parent_) parent = parent_[parent];
  sides_.resize(parent_.size());
  for (int side = 0; side < side_count; ++side) {
    if (partition.is_at(axis_of(side), end_of(side))) mark(side, (partition.own().extent(0) - 1) % word_bits);
  }
  share_sides(comm, partition);
}

Word Clusters::starts_in(Count word) const {
  return starts_of_runs(set_[word]) | (set_[word] & closed_in(word, 0));
}

bool Clusters::is_closed(Index voxel, int axis) const {
  const Index c = voxel - first_voxel_;
  return (closed_in(words_.number(c.with(0, c.i / word_bits)), axis) >> c.i % word_bits & 1U) != 0;
}

Clusters::Run Clusters::run_of(Index voxel) const {
  const Index c = voxel - first_voxel_;
  return run_at(words_.number(c.with(0, c.i / word_bits)), c.i % word_bits);
}

void Clusters::join_ends(const Box& box, int axis) {
  const VoxelSet members(box, set_.data());
  visit_cells(box.first_layer(axis), [&](Index first) {
    const Index last = first.with(axis, box.hi[axis] - 1);
    if (members.holds(first) && members.holds(last) && !is_closed(first, axis))
      unite(run_of(first), run_of(last));
  });
}

Count Clusters::id_of(Index voxel) const {
  const Count id = local_id(voxel);
  const auto joined = common_id_.find(id);
  return joined == common_id_.end() ? id : joined->second;
}

void Clusters::share_sides(const Communicator& comm, const Partition& partition) {
  const VoxelSet members(partition.own(), set_.data());
  common_id_ = join_across_ranks(comm, partition, [&](Index voxel, int side) {
    return members.holds(voxel) && !(is_lower(side) && is_closed(voxel, axis_of(side))) ? local_id(voxel)
                                                                                        : no_id;
  });
  const std::ranges::subrange own(common_id_.lower_bound(first_id_),
                                  common_id_.lower_bound(first_id_ + std::ssize(parent_)));
  std::vector<std::array<Count, 2>> reached;
  for (const auto& [id, cluster] : own) reached.push_back({cluster, sides_[id - first_id_]});
  std::map<Count, Count> sides;
  for (const auto [cluster, some] : comm.allgatherv(reached)) sides[cluster] |= some;
  for (const auto& [id, cluster] : own) sides_[id - first_id_] = sides[cluster];
}

Clusters::Run Clusters::run_at(Count word, int bit) const {
  return first_run_[word] + std::popcount(starts_in(word) << (word_bits - 1 - bit)) - 1;
}

Clusters::Run Clusters::root_of(Run run) {
  while (parent_[run] != run) run = parent_[run] = parent_[parent_[run]];
  return run;
}

void Clusters::unite(Run a, Run b) {
  a = root_of(a);
  b = root_of(b);
  parent_[std::max(a, b)] = std::min(a, b);
}

void Clusters::join(Count word, int axis, Count lower) {
  const Word open = set_[word] & ~closed_in(word, axis);
  if (axis == 0) {
    if ((open & (set_[lower] >> (word_bits - 1))) != 0) unite(first_run_[word], first_run_[word] - 1);
    return;
  }
  const Word shared = open & set_[lower];
  for (Word touching = starts_of_runs(shared) | (shared & (closed_in(word, 0) | closed_in(lower, 0)));
       touching != 0; touching &= touching - 1) {
    const int bit = std::countr_zero(touching);
    unite(run_at(word, bit), run_at(lower, bit));
  }
}

// Until the seams between slabs are joined, no tree leaves its slab, so threads share nothing.
void Clusters::join_all() {
  constexpr int slabs = 16;
  const Count size = words_.size();
  const std::array<Count, 3> strides{1, words_.extent(0), Count{words_.extent(0)} * words_.extent(1)};
  const auto join_slab = [&](int slab, bool seam) {
    const Count from = size * slab / slabs;
    const Count to = size * (slab + 1) / slabs;
    for (Count word = from; word < (seam ? std::min(to, from + strides[2]) : to); ++word) {
      const Index c = words_.cell(static_cast<unsigned>(word));
      for (int axis = 0; axis < 3; ++axis) {
        const Count lower = word - strides[axis];
        if (c[axis] > 0 && (lower < from) == seam) join(word, axis, lower);
      }
    }
  };
#pragma omp parallel for schedule(dynamic) if (size >= threaded_words)
  for (int slab = 0; slab < slabs; ++slab) join_slab(slab, false);
  for (int slab = 1; slab < slabs; ++slab) join_slab(slab, true);
}

void Clusters::mark(int side, int last_bit) {
  const Box layer = is_lower(side) ? words_.first_layer(axis_of(side)) : words_.last_layer(axis_of(side));
  const View<const Word> words = Layout::plain(words_).view<const Word>(set_.data());
  for (Count n = 0; n < layer.size(); ++n) {
    const Count word = &words[layer.cell(static_cast<unsigned>(n))] - set_.data();
    const Word on_side = side >= 2 ? starts_in(word) : set_[word] & Word{1} << (side * last_bit);
    for (Word bits = on_side; bits != 0; bits &= bits - 1)
      sides_[parent_[run_at(word, std::countr_zero(bits))]] |= 1U << side;
  }
}

std::vector<Word> Clusters::reaching(Sides sides) const {
  std::vector<Word> found = set_;
  const Count size = words_.size();
#pragma omp parallel for schedule(static) if (size >= threaded_words)
  for (Count word = 0; word < size; ++word) {
    Word starts = starts_in(word);
    for (Run run = first_run_[word]; starts != 0; ++run) {
      const Word first = starts & -starts;
      starts ^= first;
      if ((sides_[parent_[run]] & sides) != sides) found[word] &= ~((starts & -starts) - first);
    }
  }
  return found;
}

std::vector<ConnectedPart> connected_parts(const Communicator& comm, const Partition& partition,
                                           const std::function<bool(Index)>& is_member,
                                           const std::function<Reduction<3>(Index)>& terms_of,
                                           const std::function<bool(Index, int)>& is_closed) {
  const Box& box = partition.own();
  const auto visit_in_blocks = [&](const auto& use) {
    visit_rows_in_blocks(box, [&](Index c, int block) {
      for (; c.i < box.hi.i; ++c.i) use(c, block);
    });
  };
  const auto set_of = [&](const auto& holds) {
    std::vector<Word> set(words_of(box).size());
    visit_in_blocks([&](Index voxel, int /*block*/) {
      const Index c = voxel - box.lo;
      if (holds(voxel)) set[words_of(box).number(c.with(0, c.i / word_bits))] |= Word{1} << c.i % word_bits;
    });
    return set;
  };
  Clusters::ClosedFaces closed;
  for (int axis = 0; axis < 3 && is_closed; ++axis)
    closed[axis] = set_of([&](Index c) { return is_closed(c, axis); });
  const Clusters clusters(comm, partition, set_of(is_member), std::move(closed));

  struct CutPiece {
    Count id;
    ConnectedPart part;
  };
  std::vector<std::map<Count, ConnectedPart>> of_blocks(count_row_blocks(box));
  visit_in_blocks([&](Index c, int block) {
    if (is_member(c))
      of_blocks[block]
          .try_emplace(clusters.id_of(c), ConnectedPart{c, {}})
          .first->second.sums.add(terms_of(c));
  });
  std::vector<CutPiece> own;
  for (const auto& of_block : of_blocks) {
    for (const auto& [id, part] : of_block) own.push_back({id, part});
  }
  std::map<Count, ConnectedPart> by_id;
  const auto order = [&](Index c) { return partition.whole().number(c); };
  for (const auto& [id, piece] : comm.allgatherv(own)) {
    ConnectedPart& part = by_id.try_emplace(id, ConnectedPart{piece.first, {}}).first->second;
    part.first = std::ranges::min(part.first, piece.first, {}, order);
    part.sums.add(piece.sums);
  }
  std::vector<ConnectedPart> parts(by_id.size());
  std::ranges::transform(by_id, parts.begin(), [](const auto& entry) { return entry.second; });
  std::ranges::sort(parts, {}, [&](const ConnectedPart& part) { return order(part.first); });
  return parts;
}

}  // namespace heptad
