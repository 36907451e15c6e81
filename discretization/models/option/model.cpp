#include "discretization/models/option/model.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "discretization/models/option/barrier_parity.hpp"
#include "discretization/models/option/deterministic.hpp"
#include "discretization/models/option/time_grid.hpp"
#include "discretization/models/option/validation.hpp"

namespace heptad::option {
namespace {

SolverStats solver_of(const Problem& problem) {
  return {.method = scheme_names[static_cast<std::size_t>(problem.stepping.scheme)],
          .preconditioner = "none",
          .lines = "",
          .nodes = Box{}};
}

// The resolution of the coarsest level of a convergence study, with one, two and three axes.
constexpr std::array option_resolution{32, 10, 6};

// Replaces the tolerance by a fixed mesh and steps, so that the pricer does not refine by itself.
void fix_mesh(Problem& problem, int parts) {
  std::vector<Leg> legs = decompose(problem);
  if (legs.empty() || is_deterministic(problem)) return;
  // Refining does not move the ends of the mesh, so their error must be too small to matter.
  Problem& widest = legs.front().problem;
  widest.tolerance *= 1e-3;
  const int resolution = option_resolution[problem.market.axes() - 1];
  const Nodes nodes = Mesh(widest).nodes(resolution * parts);
  for (int a = 0; a < problem.market.axes(); ++a) problem.grid.axes[a].faces = nodes[a];
  const std::vector<Count> steps = steps_at_resolution(problem, resolution);
  problem.steps = static_cast<int>(std::reduce(steps.begin(), steps.end()));
}

class OptionProblem final : public ProblemOf<Problem> {
 public:
  using ProblemOf::ProblemOf;

  AxisLabels axis_labels() const override {
    return data_->market.heston ? AxisLabels{{"spot", "variance", ""}, false}
                                : AxisLabels{{"spot1", "spot2", "spot3"}};
  }

  FrameValues frame_values() const override { return {static_cast<int>(field_names.size())}; }

  // Meshes are allocated during the solve, so this is an estimate. Without a given grid, refinement keeps
  // within limits of its own.
  MemoryUse memory(const Context& /*context*/, bool /*keeps_fields*/) const override {
    const Problem& problem = *data_;
    MemoryUse use{.frame = field_names.size() * grid().cells() * sizeof(double)};
    if (!problem.steps) return use;
    const std::size_t solves = problem.vega_and_rho ? 1 + problem.market.asset_count() : 1;
    const std::size_t values_of_a_node = problem.market.has_jumps() ? 24 : 8;
    use.model = sizeof(double) * (values_of_a_node * box_of(given_nodes(problem, false)).size() +
                                  32 * solves * *problem.steps);
    return use;
  }

  std::unique_ptr<Model> build(Context& context, bool /*keeps_fields*/) const override {
    return std::make_unique<OptionModel>(context, data_);
  }

  RunPlan plan(Context& /*context*/, const Model* /*built*/) const override {
    RunPlan plan{.solver = solver_of(*data_)};
    plan.scheme = plan.solver.method;
    if (data_->steps) {
      plan.own_steps = count_text(*data_->steps, "step") + " back from maturity";
    } else {
      plan.own_steps = fmt::format("solved on meshes of its own, to within {:g}", data_->tolerance);
      plan.facts = {
          {"meshes", "chosen during the run; the grid and the memory here are those of the fields"}};
    }
    return plan;
  }

  ConvergenceTraits convergence() const override {
    const int axes = data_->market.axes();
    const bool has_explicit_part = axes > 1 || data_->market.has_jumps();
    return {.orders = {.time = data_->stepping.splitting(axes).is_second_order(has_explicit_part) ? 2 : 1},
            .takes_own_steps = true};
  }

  void refine(const LevelRefinement& level) override {
    if (!data_->steps) fix_mesh(*data_, level.cell_parts);
    if (!data_->steps) return;
    level.require_accepted_steps(1.0 * *data_->steps * level.step_parts);
    *data_->steps *= level.step_parts;
  }
};

}  // namespace

std::shared_ptr<AnyProblem> as_any(Problem problem) {
  return std::make_shared<OptionProblem>(std::move(problem));
}

OptionModel::OptionModel(Context& context, std::shared_ptr<const Problem> problem)
    : context_(context), shared_problem_(std::move(problem)), stats_(solver_of(problem_)) {}

void OptionModel::solve() {
  quote_ = std::move(price(context_, {&problem_, 1}, true)[0]);
  stats_.nodes = quote_.nodes;
  stats_.steps = quote_.steps;
  if (quote_.status != QuoteStatus::ok)
    throw NumericalError(
        fmt::format("no volatility up to {} gives the quote {}", max_volatility, *problem_.quote));
  if (quote_.note) warn(*quote_.note);
  if (quote_.failure && !std::isfinite(quote_.greeks[Greeks::price])) throw NumericalError(*quote_.failure);
}

}  // namespace heptad::option
