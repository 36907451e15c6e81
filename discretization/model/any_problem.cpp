#include "discretization/model/any_problem.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace heptad {

void LevelRefinement::tighten(StoppingRule& rule, double tolerance) const {
  const double iterations = 1.0 * cell_parts * std::max(rule.max_iterations, StoppingRule().max_iterations);
  rule = {std::min(rule.tolerance, tolerance), static_cast<int>(std::min(iterations, 2e9))};
}

void LevelRefinement::require_accepted_steps(double steps) const {
  if (steps > max_steps)
    location.refuse(fmt::format("this makes {:.3g} steps; at most {:g} are accepted", steps, max_steps));
}

MemoryUse AnyProblem::count_memory(const Context& context) const {
  Context dry = Context::dry_run(context);
  const std::unique_ptr<Model> model = build(dry, true);
  const Count cells = grid().partition(context.comm()).own().size();
  MemoryUse use{dry.peak_bytes(), cells * frame_values().all() * sizeof(double)};
  if (Transient* const transient = model->transient()) {
    const std::size_t before = dry.bytes_in_use();
    transient->allow_rejection();
    use.checkpoint = dry.bytes_in_use() - before;
    if (transient->limit().max_dt) use.model += use.checkpoint;
  }
  return use;
}

}  // namespace heptad
