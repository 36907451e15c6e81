#include "solvers/lines/line_solver.hpp"

#include <algorithm>
#include <stdexcept>

#include "solvers/runtime/reduce.hpp"

namespace heptad {
namespace {

HEPTAD_KERNEL LineSums part_at(Count n, const LineSums* parts) { return parts[n]; }

// Distributed lines store every eliminated row, and one partial sum per line.
std::size_t work_bytes(const LinePlan& plan) {
  return plan.set.is_distributed() ? plan.set.box.size() * sizeof(UnitRow<>) : plan.work_bytes();
}
Count parts_of(const LinePlan& plan) { return plan.set.is_distributed() ? plan.set.count() : plan.parts(); }

}  // namespace

LineSolver::LineSolver(Context& context, const std::vector<LineSet>& sets, LineMethod method)
    : comm_(context.comm()), breakdown_(context, 1) {
  std::size_t work = 1;
  Count parts = 0;
  for (const LineSet& set : sets) {
    const LinePlan plan = plan_lines(set, method, context.backend());
    axes_.push_back({plan, FactoredBands(context, plan), parts, std::nullopt});
    if (set.is_distributed()) axes_.back().distributed.emplace(context, set);
    work = std::max(work, work_bytes(plan));
    parts += parts_of(plan);
  }
  work_ = Buffer<std::byte>(context, static_cast<Count>(work));
  parts_ = Buffer<LineSums>(context, parts);
}

void LineSolver::factor(int axis, std::span<const Row<>> rows) {
  Along& along = axes_[index_of(axis)];
  along.distributed ? along.distributed->set_bands(rows) : along.bands.factor(along.plan, rows);
}

void LineSolver::sum_into(Context& context, LineSums* total) const {
  reduce_into<part_at>(context, parts_.size(), total, parts_.data());
}

std::optional<Breakdown> LineSolver::breakdown() const {
  struct Found {
    std::uint64_t solve = ~std::uint64_t{0};
    Breakdown line{};
  };
  Found own;
  if (const std::uint64_t first = ~fetch(breakdown_.context(), breakdown_.data()); ~first != 0) {
    own.solve = first >> LineJob::line_bits;
    const int axis = static_cast<int>(own.solve % (1 << LineJob::axis_bits));
    own.line = {axis,
                plan(axis).set.start(static_cast<Count>(first % (std::uint64_t{1} << LineJob::line_bits)))};
  }
  const Found first = std::ranges::min(comm_.all(own), {}, &Found::solve);
  return ~first.solve != 0 ? std::optional(first.line) : std::nullopt;
}

std::size_t LineSolver::index_of(int axis) const {
  for (std::size_t n = 0; n < axes_.size(); ++n) {
    if (axes_[n].plan.set.axis == axis) return n;
  }
  throw std::logic_error("the line solver has no lines along this axis");
}

LineJob LineSolver::job_along(int axis) {
  const Along& along = axes_[index_of(axis)];
  return {NumberedPlan(along.plan),         work_.data(),      along.bands.in(),
          parts_.data() + along.first_part, breakdown_.data(), solves_++ << LineJob::axis_bits | axis};
}

}  // namespace heptad
