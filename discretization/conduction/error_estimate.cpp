#include "discretization/conduction/error_estimate.hpp"

#include "discretization/conduction/flows.hpp"
#include "discretization/conduction/splitting.hpp"
#include "solvers/runtime/reduce.hpp"

namespace heptad::conduction {
namespace {

// A capacity without data counts as 1.
HEPTAD_KERNEL void over_capacity(Index c, double factor, In capacity, Out values) {
  const double divisor = capacity.data != nullptr ? capacity[c] : 1;
  values[c] = divisor > 0 ? factor * values[c] / divisor : 0;
}
HEPTAD_KERNEL void times_capacity(Index c, In capacity, Out values) { values[c] *= capacity[c]; }
HEPTAD_KERNEL void add_multiple(Index c, double factor, In x, Out values) { values[c] += factor * x[c]; }

// The extremes of base + factor * values over the solid. A base without data counts as 0.
HEPTAD_KERNEL Reduction<0, 2> extremes_of_sum(Index c, MaterialsView materials, In base, double factor,
                                              In values) {
  const double value = or_zero(base, c) + factor * values[c];
  return materials.is_solid(c) ? Reduction<0, 2>{-value, value} : Reduction<0, 2>::empty();
}

Interval range_of(Context& context, const State& state, In base, double factor, In values) {
  const auto found =
      reduce<extremes_of_sum>(context, state.geometry.box(), state.materials.in(), base, factor, values);
  return {-found[0], found[1]};
}

double magnitude_of(Interval range) { return std::max(-range.from, range.to); }

struct StepView {
  SurfaceView held;
  ReactionView reactions;
  In source;
  In start;
  In end;
  double theta;
  double shift;
  bool has_walls_across_flat_axes;

  HEPTAD_KERNEL double middle(Index c) const { return start[c] + theta * (end[c] - start[c]); }
};

// Finds r = R(T + theta dT) - C dT / dt, and stores it if there is room. Returns the sum of |r| and the
// maximum of |r| / C, which bound its effect on flows and, by the maximum principle, on the temperature.
HEPTAD_KERNEL Reduction<1, 1> unsplit_residual(Index c, StepView step, Out residual) {
  const MaterialsView& materials = step.held.materials;
  if (!materials.is_solid(c)) return {};
  const double middle = step.middle(c);
  const double capacity = materials.capacity(c, step.held.t);
  double heat = or_zero(step.source, c) + (step.reactions.exists() ? step.reactions.net(c, middle) : 0) -
                step.shift * capacity * (middle - step.start[c]);
  bool has_walls = (materials.labels[c] & cut_bit) != 0 || materials.network.find(c) != nullptr;
  for (int side = 0; side < side_count; ++side) {
    if (materials.conducts_through(c, side)) {
      const double g = materials.x.face_area(c, side) / materials.face_resistance(c, side, step.held.t);
      heat += g * (step.middle(materials.stored(materials.beyond(c, side))) - middle);
    } else if (materials.cells[axis_of(side)] > 1 || step.has_walls_across_flat_axes) {
      has_walls = true;
    }
  }
  const Subrange walls = has_walls ? materials.network.walls_of(c) : Subrange{};
  for (int n = walls.first; n < walls.end(); ++n) heat += step.held.exchanges[n].heat_in(middle);
  if (residual.data != nullptr) residual[c] = heat;
  return {std::fabs(heat), std::fabs(heat) / capacity};
}

void copy_field(Context& context, Field<>& to, const Field<>& from) {
  context.copy(to.data(), from.data(), to.layout().size() * sizeof(double));
}

}  // namespace

ErrorEstimator::ErrorEstimator(Context& context, const Problem& problem, State& state, Stepper& stepper)
    : context_(context),
      problem_(problem),
      state_(state),
      unsplit_(dynamic_cast<ImplicitStepper*>(&stepper)),
      flow_(context, 1) {
  if (problem.scheme != Scheme::tr_bdf2) start_ = Field<>(context, state.geometry.box());
  if (!problem.tolerance) return;
  if (problem.is_split()) unsplit_ = &own_unsplit_.emplace(context, problem, state, 1);
  for (Field<>* field : {&rhs_, &error_}) *field = Field<>(context, state.geometry.box());
}

// With x the solutions of the stages, the estimate is  sqrt(2) dt R / (3 C) - 2 x1 / (3 diagonal) + 2 x2 / 3.
// It is kept times the shift, 1 / (diagonal dt). A nonlinear problem keeps it as heat, with C x for x.
void ErrorEstimator::start_embedded(const Step& start) {
  unsplit_->assemble_heat_in(context_, start, rhs_);
  for_each<over_capacity>(context_, rhs_.box(), std::numbers::sqrt2 / (3 * tr_bdf2_diagonal),
                          state_.materials.problem().is_nonlinear() ? In{} : unsplit_->capacity(),
                          rhs_.out());
}

void ErrorEstimator::add_stage(int stage, double shift, In absorbed) {
  for_each<add_multiple>(context_, rhs_.box(), shift * (stage == 0 ? -2 / (3 * tr_bdf2_diagonal) : 2.0 / 3),
                         absorbed.data == nullptr ? unsplit_->last_solution() : absorbed, rhs_.out());
}

void ErrorEstimator::pose_embedded() { copy_field(context_, unsplit_->system().rhs, rhs_); }

double ErrorEstimator::embedded_error(const std::optional<Step>& linear_stage) {
  if (!linear_stage) return magnitude_of(range_of(context_, state_, {}, 1, unsplit_->last_solution()));
  Step again = *linear_stage;
  again.same_matrix = true;
  for_each<times_capacity>(context_, rhs_.box(), unsplit_->capacity(), rhs_.out());
  unsplit_->solve_roughly(context_, again, rhs_, error_);
  return magnitude_of(range_of(context_, state_, {}, 1, error_.in()));
}

void ErrorEstimator::keep_start() { copy_field(context_, start_, state_.temperature); }

void ErrorEstimator::return_to_start() {
  copy_field(context_, error_, state_.temperature);
  copy_field(context_, state_.temperature, start_);
}

double ErrorEstimator::distance_from_coarse() {
  return magnitude_of(range_of(context_, state_, state_.temperature.in(), -1, error_.in()));
}

// Fixed steps seldom need the unsplit system, which is several times their own size, so they only borrow it.
bool ErrorEstimator::make_unsplit() {
  Context dry = Context::dry_run(context_);
  const ImplicitStepper counted(dry, problem_, state_, 1);
  const std::size_t needed = dry.peak_bytes() + 2 * start_.layout().size() * sizeof(double);
  if (context_.comm().any(needed * context_.comm().count_on_node() > context_.available_bytes()))
    return false;
  unsplit_ = &own_unsplit_.emplace(context_, problem_, state_, 1);
  for (Field<>* field : {&rhs_, &error_}) *field = Field<>(context_, state_.geometry.box());
  return true;
}

std::optional<SplittingError> ErrorEstimator::splitting_error(const Step& step,
                                                              const SplittingError& allowed) {
  const StepView view{step.surface(),
                      state_.reactions.in(),
                      state_.sources.heat().in(),
                      start_.in(),
                      state_.temperature.in(),
                      step.theta,
                      step.shift,
                      std::ranges::any_of(std::array{0, 1, 2}, [&](int a) {
                        return problem_.grid.axes[a].cells() == 1 && conducts_along(problem_, a);
                      })};
  const auto [flows, rate] = reduce<unsplit_residual>(context_, start_.box(), view, rhs_.out()).value;
  SplittingError error{rate * step.end, std::vector(allowed.of_flows.size(), flows)};
  // A bound that only just passed would keep a chosen step from growing.
  const auto passes = [&](double bound, double most) {
    return bound <= (problem_.tolerance ? 0.1 : 1) * most;
  };
  if (passes(error.of_field, allowed.of_field) &&
      std::ranges::equal(error.of_flows, allowed.of_flows, passes))
    return error;

  if (!problem_.tolerance) {
    if (!make_unsplit()) return std::nullopt;
    reduce<unsplit_residual>(context_, start_.box(), view, rhs_.out());
  }
  unsplit_->assemble(context_, state_, step.walls.time);
  unsplit_->solve_roughly(context_, {state_, step.walls, 1 / step.end}, rhs_, error_);
  error.of_field = magnitude_of(range_of(context_, state_, {}, 1, error_.in()));
  for (int n = 0; n < std::ssize(error.of_flows); ++n) {
    add_boundary_flow(context_, state_, step.surface(), n, 1, true, flow_.data(), error_.in());
    add_boundary_flow(context_, state_, step.surface(), n, -1, false, flow_.data());
    error.of_flows[n] = std::fabs(flow_.front_to_host());
  }
  if (problem_.tolerance) return error;
  own_unsplit_.reset();
  for (Field<>* field : {&rhs_, &error_}) *field = Field<>();
  return error;
}

// A small flow is judged beside the others, and beside the mean flow that the field's range stands for.
SplittingError ErrorEstimator::allowed_splitting(const Step& step, double range, double of_field,
                                                 double of_flows) {
  SplittingError allowed{of_field * range};
  if (!problem_.reports_wall_flows) return allowed;
  double least = 0.01 * state_.materials.total_capacity(context_, step.walls.time) * range / step.end;
  for (int n = 0; n < std::ssize(problem_.boundaries); ++n) {
    add_boundary_flow(context_, state_, step.surface(), n, 1, true, flow_.data());
    least = std::max(least, 0.1 * allowed.of_flows.emplace_back(std::fabs(flow_.front_to_host())));
  }
  for (double& size : allowed.of_flows) size = of_flows * std::max(size, least);
  return allowed;
}

Interval ErrorEstimator::preview(const Step& step) {
  if (own_unsplit_) unsplit_->assemble(context_, state_, step.walls.time);
  unsplit_->assemble_heat_in(context_, step, rhs_);
  unsplit_->solve_roughly(context_, step, rhs_, error_);
  return range_of(context_, state_, state_.temperature.in(), 1, error_.in());
}

void ErrorEstimator::checkpoint(const Archive& archive) {
  if (own_unsplit_) own_unsplit_->checkpoint(context_, archive.part("unsplit"));
}

}  // namespace heptad::conduction
