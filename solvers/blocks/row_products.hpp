// The product of a dense row with a vector, which a team of threads shares. Only kernel sources may include
// this.
#pragma once

#include <algorithm>
#include <array>
#include <bit>

#include "solvers/base/complex.hpp"
#include "solvers/runtime/context.hpp"
#include "solvers/runtime/team.hpp"

namespace heptad {

inline int team_for_rows(const Context& context, int length) {
  return context.on_gpu() ? std::clamp<int>(std::bit_floor<unsigned>(length / 4), 1, 32) : 1;
}

// Returns this member's share. Four sums let the loads and the additions overlap.
template <class T, class V>
HEPTAD_KERNEL V share_of_product(const Team& team, const T* row, const V* x, int length) {
  std::array<V, 4> sums{};
  int n = team.member;
  for (; n + 3 * team.size < length; n += 4 * team.size) {
    for (int m = 0; m < 4; ++m) sums[m] = multiply_add(row[n + m * team.size], x[n + m * team.size], sums[m]);
  }
  for (; n < length; n += team.size) sums[0] = multiply_add(row[n], x[n], sums[0]);
  return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

HEPTAD_KERNEL double total_of(const Team& team, double share) { return team.total(share); }
HEPTAD_KERNEL Complex total_of(const Team& team, Complex share) {
  return {team.total(share.re), team.total(share.im)};
}

}  // namespace heptad
