// PageRank by power iteration, with damping d = 0.85 and the rank of the sinks spread evenly:
//   r(v) = (1 - d + d sum over sinks s of r(s)) / n + d sum over arcs u -> v of r(u) / degree(u).
// Ranks are integers in units of 2^-62, whose sums do not depend on their order.
#include "solvers/graph/totals.hpp"

namespace heptad::graph {
namespace {

constexpr Unsigned64 whole_rank = Unsigned64{1} << 62U;

// The iteration ends when the changes of all ranks sum to less than this.
constexpr double rank_tolerance = 1e-12;

// The sum of the changes starts below 2 and shrinks by d, so only rounding can keep it up for longer.
constexpr int most_iterations = 180;

HEPTAD_KERNEL Unsigned64 damped(Unsigned64 rank) { return rank / 20 * 17; }

// The sums of the sinks' ranks and of the changes. Each is in two parts, which doubles add without rounding.
using RankSums = Reduction<4>;
constexpr unsigned low_bits = 22;

HEPTAD_KERNEL double high_part(Unsigned64 value) { return static_cast<double>(value >> low_bits); }
HEPTAD_KERNEL double low_part(Unsigned64 value) { return static_cast<double>(value % (1U << low_bits)); }
HEPTAD_KERNEL Unsigned64 joined(double high, double low) {
  return (static_cast<Unsigned64>(high) << low_bits) + static_cast<Unsigned64>(low);
}

struct Ranks {
  Count vertices;
  const int* starts;
  Unsigned64* ranks;
  Unsigned64* shares;  // what a vertex sends along each of its arcs
  Unsigned64* received;
};

struct Gather : Visitor {
  const Unsigned64* shares;
  Unsigned64* received;
  Unsigned64 sum = 0;

  HEPTAD_KERNEL bool visit(const Arc& arc) {
    sum += shares[arc.to];
    return true;
  }
  HEPTAD_KERNEL void leave(int vertex) const {
    if (sum > 0) Atomic<Unsigned64>(received[vertex]).add(sum);
  }
};

// Without earlier sums, all the rank is spread as that of sinks is, which gives the even start.
HEPTAD_KERNEL RankSums update_rank(Count vertex, Ranks r, const RankSums* before) {
  const Unsigned64 of_sinks = before != nullptr ? joined((*before)[0], (*before)[1]) : whole_rank;
  const Unsigned64 rank =
      (whole_rank - damped(whole_rank) + damped(of_sinks)) / r.vertices + r.received[vertex];
  const Unsigned64 change = std::max(rank, r.ranks[vertex]) - std::min(rank, r.ranks[vertex]);
  const int degree = r.starts[vertex + 1] - r.starts[vertex];
  r.ranks[vertex] = rank;
  r.shares[vertex] = damped(rank) / std::max(degree, 1);
  r.received[vertex] = 0;
  const Unsigned64 sunk = degree == 0 ? rank : 0;
  return {high_part(sunk), low_part(sunk), high_part(change), low_part(change)};
}

HEPTAD_KERNEL double as_share(int vertex, const Unsigned64* ranks) {
  return static_cast<double>(ranks[vertex]) / static_cast<double>(whole_rank);
}

}  // namespace

Result pagerank(const StoredGraph& stored, const Request& /*request*/) {
  Context& context = stored.context();
  const Count n = stored.vertices();
  Buffer<Unsigned64> work(context, 3 * n);
  const Ranks r{n, stored.graph().lists.starts.data(), work.data(), work.data() + n, work.data() + 2 * n};
  Buffer<RankSums> sums(context, 2);
  const auto sums_of = [&](int iteration) { return sums.data() + iteration % 2; };
  const auto has_converged = [&](int iteration) {
    const RankSums last = fetch(context, sums_of(iteration));
    return static_cast<double>(joined(last[2], last[3])) < rank_tolerance * static_cast<double>(whole_rank);
  };

  reduce_into<update_rank>(context, n, sums_of(0), r, static_cast<RankSums*>(nullptr));
  int iteration = 0;
  do {
    // Every back end checks at the same iterations, or the last digits would differ.
    for (const int next_check = iteration + 4; iteration < next_check; ++iteration) {
      follow_arcs(stored, Gather{{}, r.shares, r.received});
      reduce_into<update_rank>(context, n, sums_of(iteration + 1), r, sums_of(iteration));
    }
  } while (iteration < most_iterations && !has_converged(iteration));

  Buffer<double> ranks = tabulate<as_share>(context, n, r.ranks);
  const Totals totals = totals_of(ranks);
  return Result{{{"top", totals.top, true}, {"maximum", totals.maximum}}, {}, iteration}.with(
      {"rank", std::move(ranks)});
}

}  // namespace heptad::graph
