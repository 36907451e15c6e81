// A walk computes one result at each position of a list, from the results at some earlier positions. A
// triangular solve is one; so are the search for levels and the factorisation. The schedule supplies the
// order, and a rule the arithmetic:
//
//   Row begin(int position)                 with members `first` and `last`, the range of its dependencies
//   int source(int n), double weight(int n) the position of dependency n, and a number that goes with it
//   double add(double sum, double weight, double result)       from 0, over a share of the dependencies
//   double join(double sum, double sum)                        of two shares
//   double finish(const Row&, double sum, Team)                the result; all the team's members call it
//   bool writes_for_others                  whether `finish` writes memory that later positions read
#pragma once

#include <cstdint>

#include "solvers/runtime/box.hpp"

namespace heptad {

enum class WalkOrder : std::uint8_t {
  sequential,  // one CPU thread
  by_levels,   // all threads meet after each level
  sync_free,   // a position waits until its own dependencies have their results
};

struct WalkPlan {
  WalkOrder order = WalkOrder::sequential;
  int positions = 0;
  double mean_dependencies = 0;
  int levels = 0;                     // 0 unless the positions are sorted by level
  const int* level_starts = nullptr;  // on the back end
  const int* level_at = nullptr;      // likewise, by position
};

// In a sync-free walk a result is still to come while all its bits are set.
inline constexpr unsigned char pending_byte = 0xff;

}  // namespace heptad
