#include "discretization/models/scan/model.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "discretization/geometry/clusters.hpp"
#include "discretization/model/host_quantities.hpp"
#include "discretization/models/scan/system.hpp"
#include "solvers/base/spelling.hpp"
#include "solvers/runtime/domain.hpp"

namespace heptad::scan {
namespace {

std::size_t component_count(const Problem& problem) {
  return std::ranges::all_of(problem.conductivity, [&](const auto& k) { return !k.empty(); }) ? 3 : 1;
}

// Returns a power of two near the conductance of a typical face. Scaling by it causes no rounding.
double conductance_scale(const Grid& grid, const Means& means) {
  const double typical = means.conductivity[0] * std::cbrt(grid.volume() / static_cast<double>(grid.cells()));
  if (!std::isnormal(typical))
    throw NumericalError(
        "the conductivities and voxel sizes are too large or too small for double precision");
  return std::ldexp(1.0, std::ilogb(typical));
}

std::vector<double> conductivity_field(const Problem& problem, const Box& own, int axis) {
  const std::vector<double>& k = problem.component(axis);
  std::vector<double> values = host_vector<double>(own.size());
  const int width = own.extent(0);
#pragma omp parallel for schedule(static) if (own.size() >= domain::threaded_size)
  for (Count row = 0; row < own.size(); row += width) {
    const Count first = problem.held.number(own.cell(static_cast<unsigned>(row)));
    for (int i = 0; i < width; ++i) {
      const std::size_t entry = problem.labels.empty() ? first + i : problem.labels[first + i];
      values[row + i] = entry < k.size() ? k[entry] : 0;
    }
  }
  return values;
}

// A point has the value of its voxel. A potential is NaN where the voxel does not conduct.
class ScanQuantities final : public HostQuantities {
 public:
  ScanQuantities(Context& context, const ScanModel& model)
      : HostQuantities(context, model.problem().grid),
        model_(model),
        own_(model.problem().grid.partition(context.comm()).own()) {}

  std::vector<std::string> field_names() const override {
    return {scan::field_names.begin(), scan::field_names.end()};
  }

  Monitor own_result(const ResultRequest& request) override {
    return {.value = [this, name = request.name](std::span<const double> /*record*/, std::size_t /*n*/) {
      const auto all = model_.properties().named(model_.problem().axes);
      return std::ranges::find(all, name, &std::pair<std::string, double>::first)->second;
    }};
  }

 private:
  static constexpr int mean_conductivity = 6;

  std::vector<double> cell_values(int field) const override {
    std::vector<double> values = conductivity_field(model_.problem(), own_, field % 3);
    if (field == mean_conductivity) {
      const std::vector<double> y = conductivity_field(model_.problem(), own_, 1);
      const std::vector<double> z = conductivity_field(model_.problem(), own_, 2);
      for (std::size_t n = 0; n < values.size(); ++n) values[n] += (y[n] + z[n] - 2 * values[n]) / 3;
    }
    if (field >= 3) return values;
    const Buffer<float>& kept = model_.potential(field);
    const std::vector<float> potential = kept.size() > 0 ? kept.to_host() : std::vector<float>();
    for (std::size_t n = 0; n < values.size(); ++n)
      values[n] =
          values[n] > 0 && !potential.empty() ? potential[n] : std::numeric_limits<double>::quiet_NaN();
    return values;
  }

  const ScanModel& model_;
  Box own_;
};

class ScanProblem final : public ProblemOf<Problem> {
 public:
  using ProblemOf::ProblemOf;

  FrameValues frame_values() const override {
    return {static_cast<int>(component_count(*data_) + data_->axes.size())};
  }

  std::optional<Workload> workload(double /*steps*/) const override {
    return Workload{grid().cells(), static_cast<double>(data_->axes.size()), 1000e-9, 5e-3};
  }

  MemoryUse memory(const Context& context, bool keeps_fields) const override {
    Context dry = Context::dry_run(context);
    const Medium medium(dry, *data_);
    const System system(dry, medium, *data_, 1);
    const Box& box = medium.partition().own();
    const std::size_t kept = keeps_fields ? data_->axes.size() : 0;
    const std::size_t potentials = kept * sizeof(float) * box.size();
    // Each axis has two sets of voxels from the clusters, and one more is copied to the back end.
    const std::size_t solving = dry.peak_bytes() + potentials + 7 * sizeof(Word) * words_of(box).size();
    const std::size_t frame = kept == 0 ? 0 : frame_values().all() * sizeof(double) * box.size();
    // On the CPU, the frame takes the place of the solver.
    return context.on_gpu() ? MemoryUse{solving, frame} : MemoryUse{std::max(solving, potentials + frame)};
  }

  std::unique_ptr<Model> build(Context& context, bool keeps_fields) const override {
    return std::make_unique<ScanModel>(context, data_, keeps_fields ? Potentials::kept : Potentials::dropped);
  }

  RunPlan plan(Context& context, const Model* /*built*/) const override {
    Words axes;
    for (const int axis : data_->axes) axes.emplace_back(axis_names[axis]);
    return {.solver = planned_solver(data_->solver, context.backend()),
            .traffic = {grid().cells()},
            .warnings = data_->warnings,
            .own_steps = "steady, along " + listing(axes, "and")};
  }

  // A permeability is tiny beside a porosity.
  ConvergenceTraits convergence() const override { return {.results_share_a_scale = false}; }

  // The error of the results is the square of the solver's error, so the tolerance need not be tight.
  void refine(const LevelRefinement& level) override { level.tighten(data_->stopping, 1e-8); }
};

}  // namespace

std::shared_ptr<AnyProblem> as_any(Problem problem) {
  return std::make_shared<ScanProblem>(std::move(problem));
}

std::unique_ptr<Quantities> ScanModel::quantities() {
  return std::make_unique<ScanQuantities>(context_, *this);
}

void ScanModel::solve() {
  const auto timed = context_.timers().time(Phase::assembly);
  const Grid& grid = problem_.grid;
  const Medium medium(context_, problem_);
  const Means means = medium.means(context_);
  // The clusters give their memory back before the solver takes its own.
  std::array<std::vector<Word>, 3> percolating;
  std::array<std::vector<Word>, 3> at_inlet;
  {
    const Clusters clusters(context_.comm(), medium.partition(), medium.conducting(context_));
    for (const int axis : problem_.axes) {
      percolating[axis] = clusters.reaching(both_sides(axis));
      if (keeps_ == Potentials::kept) at_inlet[axis] = clusters.reaching(lower_side(axis));
    }
  }
  properties_ = {.porosity = means.porosity};
  stats_ = {"none", "none", ""};

  std::optional<System> system;
  for (const int axis : problem_.axes) {
    const std::vector<Word> active = std::move(percolating[axis]);
    if (!context_.comm().any(std::ranges::any_of(active, [](Word word) { return word != 0; }))) {
      warn(
          fmt::format("not percolating along {0}: no conducting path joins {0}_min to {0}_max, so "
                      "conductivity_{0} is 0 and tortuosity_{0} has no value",
                      axis_names[axis]));
      continue;
    }
    if (!system) system.emplace(context_, medium, problem_, conductance_scale(grid, means));
    system->assemble(context_, axis, active);
    const double length = grid.axes[axis].length();
    const double conductivity = flow_through(*system, axis) * length / (grid.volume() / length);
    properties_.along[axis] = {conductivity, means.conductivity[axis] / conductivity,
                               system->active_volume() / grid.volume()};
    system->equations().reset_solver();
    if (keeps_ == Potentials::kept) potentials_[axis] = system->potential(context_, at_inlet[axis]);
  }
}

// The first residual is as large as the flows of the linear profile. Where a barrier lets far less through, a
// residual that meets the tolerance may still be large beside the answer, so it is reduced further.
double ScanModel::flow_through(System& system, int axis) {
  StencilSystem& equations = system.equations();
  equations.factor(context_);

  constexpr double slack = 100;
  const double asked = problem_.stopping.tolerance;
  const double worst_before = stats_.residual;
  for (StoppingRule rule = problem_.stopping;;) {
    const SolveReport solve = equations.solver().solve(context_, equations.rhs, equations.x, rule);
    stats_.residual = worst_before;
    equations.record(solve, rule, stats_);
    const double flow = system.dissipation(context_);
    if (!std::isnormal(flow))
      throw NumericalError(fmt::format("along {}, the flow is beyond double precision", axis_names[axis]));
    const double needed = asked * flow / system.dissipation_of_profile();
    if (solve.residual > asked) warn(stall_warning(solve, problem_.stopping));
    if (solve.status == SolveStatus::stalled || solve.residual <= slack * needed) return flow;
    rule.tolerance = needed;
  }
}

std::vector<NamedField> ScanModel::fields() const {
  const Box own = problem_.grid.partition(context_.comm()).own();
  std::vector<NamedField> fields;
  for (const int axis : problem_.axes) {
    if (potentials_[axis].size() == 0) continue;
    fields.push_back({std::string("potential_") + axis_names[axis],
                      converted<double, float>(potentials_[axis].to_host())});
  }
  if (component_count(problem_) == 1) {
    fields.push_back({"conductivity", conductivity_field(problem_, own, 0)});
    return fields;
  }
  for (int axis = 0; axis < 3; ++axis)
    fields.push_back(
        {std::string("conductivity_") + axis_names[axis], conductivity_field(problem_, own, axis)});
  return fields;
}

}  // namespace heptad::scan
