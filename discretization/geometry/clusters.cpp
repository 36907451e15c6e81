#include "discretization/geometry/clusters.hpp"

#include <algorithm>
#include <array>
#include <ranges>
#include <set>
#include <utility>

#include "discretization/mesh/grid.hpp"
#include "solvers/base/bits.hpp"
#include "solvers/graph/union_find.hpp"
#include "solvers/runtime/reduce.hpp"
#include "solvers/runtime/sorter.hpp"

namespace heptad {
namespace {

HEPTAD_KERNEL Word starts_of_runs(Word bits) { return bits & ~(bits << 1U); }

}  // namespace

struct Clusters::Runs {
  Box voxels;
  Box words;
  const Word* set;
  std::array<const Word*, 3> closed;
  const int* first_run;

  HEPTAD_KERNEL Word closed_in(Count word, int axis) const {
    return closed[axis] != nullptr ? closed[axis][word] : 0;
  }
  HEPTAD_KERNEL Word starts_in(Count word) const {
    return starts_of_runs(set[word]) | (set[word] & closed_in(word, 0));
  }
  HEPTAD_KERNEL int run_at(Count word, int bit) const {
    return first_run[word] + count_bits(starts_in(word) << (word_bits - 1 - bit)) - 1;
  }

  // Returns -1 if the voxel is not in the set, or if `side` is a lower one and the face there is closed.
  HEPTAD_KERNEL int run_of(Index voxel, int side) const {
    const Index c = voxel - voxels.lo;
    const Count word = words.number(c.with(0, c.i / word_bits));
    const Word open = set[word] & ~(side % 2 == 0 ? closed_in(word, side / 2) : 0);
    return (open >> c.i % word_bits & 1U) != 0 ? run_at(word, c.i % word_bits) : -1;
  }
};

namespace {

using VoxelRuns = Clusters::Runs;

// No upper face is closed, so every voxel of the set has a run at this side.
constexpr int open_side = 1;

HEPTAD_KERNEL void count_runs(Count word, const VoxelRuns& runs, int* counts) {
  counts[word] = count_bits(runs.starts_in(word));
}

HEPTAD_KERNEL void join_runs(Count word, const VoxelRuns& runs, int* parents) {
  const Index c = runs.words.cell(static_cast<unsigned>(word));
  if (c.i > 0 && (runs.set[word] & ~runs.closed_in(word, 0) & (runs.set[word - 1] >> (word_bits - 1))) != 0)
    graph::unite(runs.first_run[word], runs.first_run[word] - 1, parents);
  for (int axis = 1; axis < 3; ++axis) {
    if (c[axis] == 0) continue;
    const Count lower = runs.words.number(c - unit(axis));
    const Word shared = runs.set[word] & ~runs.closed_in(word, axis) & runs.set[lower];
    for (Word touching =
             starts_of_runs(shared) | (shared & (runs.closed_in(word, 0) | runs.closed_in(lower, 0)));
         touching != 0; touching &= touching - 1) {
      const int bit = lowest_bit(touching);
      graph::unite(runs.run_at(word, bit), runs.run_at(lower, bit), parents);
    }
  }
}

HEPTAD_KERNEL void join_periodic_ends(Index first, int axis, const VoxelRuns& runs, int* parents) {
  const int one = runs.run_of(first, 2 * axis);
  const int other = runs.run_of(first.with(axis, runs.voxels.hi[axis] - 1), open_side);
  if (one >= 0 && other >= 0) graph::unite(one, other, parents);
}

// The threads of one side all store the same value at a root.
HEPTAD_KERNEL void mark_side(Index voxel, int side, const VoxelRuns& runs, const int* roots,
                             std::uint8_t* sides) {
  const int run = runs.run_of(voxel, open_side);
  if (run < 0) return;
  const Atomic<std::uint8_t> touched(sides[roots[run]]);
  if (const unsigned before = touched.load(); (before >> side & 1U) == 0) touched.store(before | 1U << side);
}

HEPTAD_KERNEL void keep_reaching(Count word, Sides wanted, const VoxelRuns& runs, const int* roots,
                                 const std::uint8_t* sides, Word* found) {
  Word kept = runs.set[word];
  Word starts = runs.starts_in(word);
  for (int run = runs.first_run[word]; starts != 0; ++run) {
    const Word first = starts & -starts;
    starts ^= first;
    if ((sides[roots[run]] & wanted) != wanted) kept &= ~((starts & -starts) - first);
  }
  found[word] = kept;
}

constexpr Count no_id = -1;

HEPTAD_KERNEL void store_id(Index voxel, Box layer, int side, Count first_id, const VoxelRuns& runs,
                            const int* roots, Count* ids) {
  const int run = runs.run_of(voxel, side);
  ids[layer.number(voxel)] = run >= 0 ? first_id + roots[run] : no_id;
}

using Touching = std::array<Count, 2>;

// The id of the cluster at each face of a layer of cells on a side, or `no_id`.
using IdsOnFaces = std::function<std::vector<Count>(const Box&, int)>;

// Returns the pairs of cluster ids that touch across the lower ends of this rank's block.
std::vector<Touching> touching_clusters(const Communicator& comm, const Partition& partition,
                                        const IdsOnFaces& ids_in) {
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

// `ids_in` gives each cell's cluster an id that no other rank uses. For each cluster that touches a cluster
// of another rank, this returns the least id among all the clusters connected to it.
std::map<Count, Count> join_across_ranks(const Communicator& comm, const Partition& partition,
                                         const IdsOnFaces& ids_in) {
  std::map<Count, Count> least;
  const auto root_of = [&](Count id) {
    least.try_emplace(id, id);
    while (least[id] != id) id = least[id] = least[least[id]];
    return id;
  };
  for (const auto [one, other] : comm.allgatherv(touching_clusters(comm, partition, ids_in))) {
    const auto [lower, higher] = std::minmax({root_of(one), root_of(other)});
    least[higher] = lower;
  }
  for (auto& [id, root] : least) root = least[root];
  return least;
}

}  // namespace

Clusters::Clusters(const Communicator& comm, const Partition& partition, Buffer<Word> set, ClosedFaces closed)
    : voxels_(partition.own()),
      first_id_(Count{comm.number()} << 32),
      set_(std::move(set)),
      closed_(std::move(closed)),
      first_run_(set_.context(), set_.size() + 1) {
  Context& context = set_.context();
  const auto words = static_cast<int>(set_.size());
  for_each<count_runs>(context, Count{words}, runs(), first_run_.data());
  PrefixSum(context, words + 1)(context, first_run_.data(), words + 1);
  const Count count = fetch(context, first_run_.data() + words);
  roots_ = Buffer<int>(context, count);
  sides_ = Buffer<std::uint8_t>(context, count);

  for_each<graph::stand_alone>(context, count, roots_.data());
  for_each<join_runs>(context, Count{words}, runs(), roots_.data());
  for (int axis = 0; axis < 3; ++axis) {
    if (partition.wraps_within(axis))
      for_each<join_periodic_ends>(context, voxels_.first_layer(axis), axis, runs(), roots_.data());
  }
  graph::flatten(context, roots_);

  for (int side = 0; side < side_count; ++side) {
    const int axis = axis_of(side);
    if (!partition.is_at(axis, end_of(side))) continue;
    for_each<mark_side>(context, is_lower(side) ? voxels_.first_layer(axis) : voxels_.last_layer(axis), side,
                        runs(), roots_.data(), sides_.data());
  }
  if (comm.is_parallel()) share_sides(comm, partition);
}

Clusters::Runs Clusters::runs() const {
  return {voxels_,
          words_of(voxels_),
          set_.data(),
          {closed_[0].data(), closed_[1].data(), closed_[2].data()},
          first_run_.data()};
}

Count Clusters::id_of(Index voxel) const {
  const Count id = first_id_ + roots_.data()[runs().run_of(voxel, open_side)];
  const auto joined = common_id_.find(id);
  return joined == common_id_.end() ? id : joined->second;
}

void Clusters::share_sides(const Communicator& comm, const Partition& partition) {
  common_id_ = join_across_ranks(comm, partition, [&](const Box& layer, int side) {
    Buffer<Count> ids(set_.context(), layer.size());
    for_each<store_id>(set_.context(), layer, layer, side, first_id_, runs(), roots_.data(), ids.data());
    return ids.to_host();
  });
  const std::ranges::subrange own(common_id_.lower_bound(first_id_),
                                  common_id_.lower_bound(first_id_ + roots_.size()));
  std::vector<std::uint8_t> own_sides = sides_.to_host();
  std::vector<std::array<Count, 2>> reached;
  for (const auto& [id, cluster] : own) reached.push_back({cluster, own_sides[id - first_id_]});
  std::map<Count, Count> sides;
  for (const auto [cluster, some] : comm.allgatherv(reached)) sides[cluster] |= some;
  for (const auto& [id, cluster] : own) own_sides[id - first_id_] = sides[cluster];
  sides_.upload(own_sides);
}

std::vector<Word> Clusters::reaching(Sides sides) const {
  Buffer<Word> found(set_.context(), set_.size());
  for_each<keep_reaching>(set_.context(), set_.size(), sides, runs(), roots_.data(), sides_.data(),
                          found.data());
  return found.to_host();
}

std::vector<ConnectedPart> connected_parts(const Communicator& comm, const Partition& partition,
                                           const std::function<bool(Index)>& is_member,
                                           const std::function<Reduction<3>(Index)>& terms_of,
                                           const std::function<bool(Index, int)>& is_closed) {
  // The three functions run on the host, so the clusters are found there too.
  Context host(Backend::cpu);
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
    return Buffer<Word>(host, set);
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
