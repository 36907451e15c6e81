#include "discretization/conduction/adi_stepper.hpp"

#include "discretization/conduction/flows.hpp"
#include "solvers/lines/solve.hpp"
#include "solvers/runtime/reduce.hpp"

namespace heptad::conduction {
namespace {

// A step's record holds the heat through the walls of each axis, then the reactions of each stage, then those
// before them.
constexpr int stage_slot = 3;
constexpr int start_slot = stage_slot + 3;

template <int axis>
struct InPlace : Lines<axis> {
  static constexpr bool may_be_distributed = true;

  In g;
  In row_sum;
  Out x;

  HEPTAD_KERNEL Row<> row(Index c) const {
    const double lower = at<axis>(g, c);
    const double upper = at<axis>(g, c + unit(axis));
    return {-lower, at<axis>(row_sum, c) + lower + upper, -upper, at<axis>(x, c)};
  }
  HEPTAD_KERNEL void store(Index c, double value) const { at<axis>(x, c) = value; }

  void prefetch_row(Index c) const {
    prefetch(g[c + unit(axis)]);
    prefetch(row_sum[c]);
    prefetch(x[c]);
  }
};

// Each stage carries these fractions of the exchange and of the decay.
struct StageShare {
  ReactionView reactions;
  double of_exchange;
  double of_decay;

  HEPTAD_KERNEL double loss(Index c) const {
    return of_exchange * reactions.exchange[c] + of_decay * reactions.decay[c];
  }
};

StageShare share_of_stage(const Step& step, bool is_lod, std::size_t stages) {
  const double fraction = 1 / static_cast<double>(stages);
  return {step.state.reactions.in(), is_lod ? 0 : fraction, fraction};
}

// The row of a void cell is x = 0.
HEPTAD_KERNEL void set_row_sum(Index c, double shift, In capacity, StageShare share, Out row_sum) {
  row_sum[c] = capacity[c] > 0 ? shift * capacity[c] + (share.reactions.exists() ? share.loss(c) : 0) : 1;
}

HEPTAD_KERNEL void carry(Index c, double shift, In capacity, Out x) { x[c] *= shift * capacity[c]; }

HEPTAD_KERNEL Sum gain(Index c, In gained) { return {gained[c]}; }
HEPTAD_KERNEL Sum lose(Index c, StageShare share, double base, In temperature, In x) {
  return {-share.loss(c) * (base * temperature[c] + x[c])};
}

HEPTAD_KERNEL Sum exchange_in_cell(Index c, ReactionView reactions, In source, double shift, In capacity,
                                   In temperature, Out rhs) {
  const double mass = shift * capacity[c];
  const double gained = or_zero(reactions.gain, c);
  const double exchange = or_zero(reactions.exchange, c);
  const double released = or_zero(source, c);
  const double value = (mass * temperature[c] + gained + released) / (mass > 0 ? mass + exchange : 1);
  rhs[c] = mass * value;
  return {gained - exchange * value};
}

HEPTAD_KERNEL Reduction<2> update_cell(Index c, double base, double scale, In x, In capacity, Interval usual,
                                       Out temperature) {
  const double change = scale * x[c] + (base - 1) * temperature[c];
  const double value = base * temperature[c] + scale * x[c];
  temperature[c] = value;
  const double beyond = std::fabs(value - 0.5 * (usual.from + usual.to)) - 0.5 * (usual.to - usual.from);
  return {capacity[c] * change, capacity[c] * 0.5 * (beyond + std::fabs(beyond))};
}

std::vector<LineSet> sets_of(const Problem& problem, const Partition& partition) {
  std::vector<LineSet> sets;
  for (int axis = 0; axis < 3; ++axis) {
    if (conducts_along(problem, axis) || problem.sweeps_for_others[axis] || (axis == 2 && sets.empty()))
      sets.push_back(lines_along(partition, axis));
  }
  return sets;
}

}  // namespace

AdiStepper::AdiStepper(Context& context, const Problem& problem, const State& state, int solves_ahead)
    : SplitStepper(context, problem, state, sets_of(problem, state.geometry.partition()),
                   plan(problem, state.geometry.partition(), context.backend())),
      is_lod_(problem.scheme == Scheme::lod),
      faces_(context, state.geometry.partition()),
      capacity_(context, faces_.box()),
      x_(context, faces_.box()),
      flows_(context, start_slot + 1, solves_ahead),
      held_(context, 1, solves_ahead) {
  for (const LineSet& set : sets_) row_sum_[set.axis] = Field<>(context, faces_.box());
}

SolverStats AdiStepper::plan(const Problem& problem, const Partition& partition, Backend backend) {
  return {name_of(problem.scheme), "none", method_names(sets_of(problem, partition), problem.lines, backend)};
}

void AdiStepper::assemble(Context& context, const State& state, double t) {
  state.materials.assemble_faces(context, t, faces_);
  total_capacity_ = state.materials.assemble_capacity(context, t, capacity_);
}

std::optional<std::string> AdiStepper::begin(Context& context, const Step& step) {
  start(context, step);
  for (const LineSet& set : sets_) {
    begin_stage(context, step, set.axis);
    with_axis(set.axis, [&](auto along) {
      lines_.solve(context, InPlace<along>{{}, conductances(along), row_sum(along), x_.out()});
    });
    end_stage(context, step, set.axis);
  }
  update(context, step);
  return std::nullopt;
}

void AdiStepper::start(Context& context, const Step& step) {
  for (const LineSet& set : sets_) {
    if (step.same_matrix) break;
    const auto timed = context.timers().time(Phase::assembly);
    for_each<set_row_sum>(context, x_.box(), step.shift, capacity_.in(),
                          share_of_stage(step, is_lod_, sets_.size()), row_sum_[set.axis].out());
    add_wall_conductance(context, step, set.axis, row_sum_[set.axis].out());
  }
  flows_of_step_ = flows_.begin();
  is_lod_ ? start_lod(context, step, flows_of_step_ + start_slot)
          : start_douglas(context, step, flows_of_step_ + start_slot);
}

// Douglas solves for a change, and LOD for the value.
void AdiStepper::begin_stage(Context& context, const Step& step, int axis) {
  const In temperature = step.state.temperature.in();
  const bool walls_change = &step.walls != &step.state.walls_now;
  if (is_lod_ || walls_change)
    add_wall_heat(context, step.state, step.walls, axis, 1, is_lod_ ? In{} : temperature, x_.out());
  if (!is_lod_ && walls_change)
    add_wall_heat(context, step.state, step.state.walls_now, axis, -1, temperature, x_.out());
}

void AdiStepper::end_stage(Context& context, const Step& step, int axis) {
  const In temperature = step.state.temperature.in();
  sum_wall_heat(context, step, axis, is_lod_ ? In{} : temperature, x_.in(), flows_of_step_ + axis);
  if (step.state.reactions.in().exists())
    reduce_into<lose>(context, x_.box(), flows_of_step_ + stage_slot + axis,
                      share_of_stage(step, is_lod_, sets_.size()), truth(!is_lod_), temperature, x_.in());
  if (axis != sets_.back().axis) for_each<carry>(context, x_.box(), step.shift, capacity_.in(), x_.out());
}

void AdiStepper::update(Context& context, const Step& step) {
  reduce_into<update_cell>(context, x_.box(), held_.begin(), truth(!is_lod_), 1 / step.theta, x_.in(),
                           capacity_.in(), watch(step), step.state.temperature.out());
}

void AdiStepper::start_douglas(Context& context, const Step& step, Sum* gained) {
  const State& state = step.state;
  set_to_heat_within(context, state, faces_, x_.out());
  add_wall_heat(context, state, state.walls_now, all_axes, 1, state.temperature.in(), x_.out());
  if (state.reactions.in().exists()) reduce_into<gain>(context, x_.box(), gained, state.reactions.in().gain);
}

void AdiStepper::start_lod(Context& context, const Step& step, Sum* gained) {
  reduce_into<exchange_in_cell>(context, x_.box(), gained, step.state.reactions.in(),
                                step.state.sources.heat().in(), step.shift, capacity_.in(),
                                step.state.temperature.in(), x_.out());
}

StepOutcome AdiStepper::finish() {
  const auto [stored, beyond] = held_.take().front().value;
  const std::span<const Sum> flows = flows_.take();
  StepOutcome outcome{.stored = stored, .overshot = judge(stored, beyond)};
  for (int n = 0; n <= start_slot; ++n) (n < stage_slot ? outcome.wall_heat : outcome.reacted) += flows[n][0];
  return outcome;
}

}  // namespace heptad::conduction
