// Solves every line of a box, along one axis or several in turn: of any length, open or periodic, with three
// to seven bands or with blocks. No method pivots between rows of blocks, so check `breakdown` unless the
// lines are diagonally dominant.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "solvers/lines/distributed_lines.hpp"
#include "solvers/lines/job.hpp"

namespace heptad {

struct Breakdown {
  int axis;
  Index start;
};

class LineSolver {
 public:
  // Takes at most one set per axis. The sets share one work space.
  LineSolver(Context& context, const std::vector<LineSet>& sets, LineMethod method);

  const LinePlan& plan(int axis) const { return axes_[index_of(axis)].plan; }

  // Factors constant bands, given one row per local cell of a line. Call it before solving with new bands.
  void factor(int axis, std::span<const Row<>> rows);

  // L must match the set along its axis. Only distributed lines make the host wait. Defined in solve.hpp.
  template <class L>
  void solve(Context& context, const L& lines);

  // Totals the sums of the last solve along every axis, into the back end's memory or a Readback.
  void sum_into(Context& context, LineSums* total) const;

  // Returns the first line with a vanishing pivot or non-finite value. Waits for the back end and all ranks.
  std::optional<Breakdown> breakdown() const;
  void forget_breakdown() { breakdown_.clear(); }

 private:
  struct Along {
    LinePlan plan;
    FactoredBands bands;
    Count first_part;
    std::optional<DistributedLines> distributed;
  };

  std::size_t index_of(int axis) const;
  LineJob job_along(int axis);

  Communicator comm_;
  std::vector<Along> axes_;
  Buffer<std::byte> work_;
  Buffer<LineSums> parts_;
  Buffer<unsigned long long> breakdown_;  // see LineJob::breakdown
  std::uint64_t solves_ = 0;
};

}  // namespace heptad
