#include "solvers/graph/visit.hpp"

namespace heptad::graph {

Pass plan_pass(const StoredGraph& stored, const Selection& selection) {
  const Arcs& arcs = stored.in();
  const bool takes_single_arcs = arcs.tails != nullptr && selection.list == nullptr && selection.copies == 1;
  const bool has_teams = !takes_single_arcs || arcs.width > 0 || arcs.listed == 0;
  const auto hub_warps = static_cast<int>(takes_single_arcs ? 0 : stored.hubs().size());
  const Count lists =
      selection.list != nullptr ? selection.expected_size : selection.copies * stored.vertices();
  return {.selection = selection,
          .hubs = stored.hubs().data(),
          .hub_warps = hub_warps,
          .longest_for_a_team = stored.graph().longest_for_a_team(),
          .team_bits = stored.team_bits(),
          .hub_threads = Count{hub_warps} * warp_size * selection.copies,
          .arc_threads = takes_single_arcs ? arcs.listed : 0,
          .team_threads = has_teams ? lists << stored.team_bits() : 0};
}

Frontier::Frontier(const StoredGraph& stored, int copies)
    : graph_(stored.graph()),
      copies_(copies),
      rounds_(graph_.context, copies * stored.vertices()),
      lists_(graph_.context, 2 * rounds_.size()),
      tallies_(graph_.context, std::vector<Tally>(3)) {}

// A wait costs as much as three empty rounds. The gaps grow with the round, so that at most a fifth of a
// search is empty, and a small world, whose frontier changes fast, is checked every time.
bool Frontier::advance(bool must_know) {
  ++round_;
  const int gap = graph_.in_teams && !is_large() ? std::min(last_check_ / 4, 32) : 1;
  if (!must_know && round_ < last_check_ + gap) return true;
  last_check_ = round_;
  size_ = fetch(graph_.context, &tally_of(round_)->size);
  return size_ > 0;
}

FrontierView Frontier::in() {
  return {round_, rounds_.data(), list_of(round_ + 1), tally_of(round_), tally_of(round_ + 1)};
}

// Teams take several vertices each if the frontier has outgrown the guess.
Selection Frontier::selection() {
  const Count expected = round_ == last_check_ ? size_ : std::min(2 * Count{size_} + 8192, rounds_.size());
  return {copies_, list_of(round_), &tally_of(round_)->size, expected, tally_of(round_ + 2)};
}

}  // namespace heptad::graph
