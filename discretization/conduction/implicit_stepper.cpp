#include "discretization/conduction/implicit_stepper.hpp"

#include <limits>

#include "discretization/conduction/flows.hpp"
#include "solvers/matrix/stencil_csr.hpp"
#include "solvers/runtime/reduce.hpp"

namespace heptad::conduction {
namespace {

// The sums of heat that a solve leaves.
enum HeatSum : std::uint8_t { through_walls, by_reactions, in_capacity, sum_count };

HEPTAD_KERNEL void set_scaled(Index c, double shift, In capacity, Out row_sum) {
  row_sum[c] = shift * capacity[c];
}

HEPTAD_KERNEL void withdraw(Index c, MaterialsView materials, double per_volume, Out r) {
  r[c] -= per_volume * materials.volume(c);
}

HEPTAD_KERNEL Sum net_reaction(Index c, ReactionView reactions, In temperature, In x) {
  return {reactions.net(c, temperature[c] + x[c])};
}

HEPTAD_KERNEL void add(Index c, In x, Out temperature) { temperature[c] += x[c]; }

HEPTAD_KERNEL Sum store_heat(Index c, double scale, In x, In capacity, Out temperature) {
  const double change = scale * x[c];
  temperature[c] += change;
  return {capacity[c] * change};
}

// The size of the flow through a wall, and that of the two terms whose difference it is.
HEPTAD_KERNEL Reduction<2> size_of_flow(Count n, SurfaceView surface, In temperature) {
  const Index c = surface.wall(n).cell;
  const Exchange& wall = surface.exchanges[n];
  return {std::fabs(wall.heat_in(temperature[c])), wall.conductance * std::fabs(temperature[c])};
}

HEPTAD_KERNEL Reduction<side_count> flow_by_side(Count n, SurfaceView surface, In temperature, In rise) {
  const Wall& wall = surface.wall(n);
  const double flow = surface.exchanges[n].heat_in(temperature[wall.cell]) -
                      surface.exchanges[n].conductance * rise[wall.cell];
  Reduction<side_count> flows{};
  for (int side = 0; side < side_count; ++side) flows.value[side] = side == wall.side ? flow : 0;
  return flows;
}

HEPTAD_KERNEL void settle(Count n, SurfaceView surface, Conductances g, In row_sum, In rhs, double* settled,
                          Out x) {
  const Index c = surface.materials.network.wall_cells[n].cell;
  x[c] = settled[n] = row_sum[c] > 2 * g.total(c) ? rhs[c] / (row_sum[c] + g.total(c)) : 0;
}

HEPTAD_KERNEL void add_settled_cell(Count n, NetworkView network, double sign, const double* settled, Out x) {
  x[network.wall_cells[n].cell] += sign * settled[n];
}

HEPTAD_KERNEL Sum square_of(Index c, In values) { return {values[c] * values[c]}; }

HEPTAD_KERNEL void withdraw_stored(Index c, double shift, In capacity, In x, Out r) {
  r[c] -= shift * capacity[c] * x[c];
}

// Moves into the temperature as much of the remainder as it can hold.
HEPTAD_KERNEL void absorb(Index c, Out temperature, Out remainder) {
  const double sum = temperature[c] + remainder[c];
  remainder[c] -= sum - temperature[c];
  temperature[c] = sum;
}

}  // namespace

ImplicitStepper::ImplicitStepper(Context& context, const Problem& problem, const State& state,
                                 int solves_ahead)
    : problem_(problem),
      system_(
          context, state.geometry.partition(), problem.is_split() ? SolverOptions{} : problem.solver,
          problem.solver_location,
          state.has_constant_matrix() ? reuse_of(problem) : std::min(reuse_of(problem), Reuse::a_few_times)),
      stats_(planned_solver(problem.solver, context.backend())),
      capacity_(problem.scheme ? Field<>(context, state.geometry.box()) : Field<>()),
      state_(state),
      sums_(context, sum_count, solves_ahead) {
  const Network& network = state.materials.network();
  const auto is_held = [&](const Wall& wall) {
    return wall.cut >= 0 && wall.boundary < problem.boundaries.size() &&
           problem.boundaries[wall.boundary].kind == BoundaryKind::temperature;
  };
  if (!context.is_dry_run() && !problem.is_nonlinear() &&
      context.comm().any(std::ranges::any_of(network.walls, is_held)))
    settled_ = Buffer<double>(context, std::ssize(network.wall_cells) + 1);
}

SolverStats ImplicitStepper::plan(const Problem& problem, const Partition& /*partition*/, Backend backend) {
  return planned_solver(problem.solver, backend);
}

std::optional<LinearSystem> ImplicitStepper::last_system(Context& context) const {
  if (!assembled_) return std::nullopt;
  LinearSystem system{csr_of(context, system_.matrix).to_host(), system_.rhs.to_host()};
  if (settled_.size() == 0) return system;
  const std::vector<double> settled = settled_.to_host();
  std::vector<double> guess(system.rhs.size());
  for (std::size_t n = 0; const WallCell& cell : state_.materials.network().wall_cells)
    guess[system_.x.box().number(cell.cell)] = settled[n++];
  std::vector<double> of_guess(guess.size());
  system.matrix.multiply(guess, of_guess);
  std::ranges::transform(system.rhs, of_guess, system.rhs.begin(), std::plus{});
  return system;
}

void ImplicitStepper::assemble(Context& context, const State& state, double t) {
  state.materials.assemble_faces(context, t, system_.faces);
  if (capacity_) total_capacity_ = state.materials.assemble_capacity(context, t, capacity_);
}

void ImplicitStepper::assemble_matrix(Context& context, const Step& step) {
  const auto timed = context.timers().time(Phase::assembly);
  Field<>& row_sum = system_.matrix.row_sum();
  if (capacity_) {
    for_each<set_scaled>(context, row_sum.box(), step.shift, capacity_.in(), row_sum.out());
  } else {
    row_sum.clear();
  }
  add_wall_conductance(context, step, all_axes, row_sum.out());
  add_reaction_loss(context, step.state, row_sum.out());
  system_.matrix.set_singular(step.shift == 0 && step.state.is_pure_neumann());
}

void ImplicitStepper::assemble_heat_in(Context& context, const Step& step, Field<>& heat) const {
  const auto timed = context.timers().time(Phase::assembly);
  set_to_heat_within(context, step.state, system_.faces, heat.out());
  add_wall_heat(context, step.state, step.walls, all_axes, 1, step.state.temperature.in(), heat.out());
  if (step.shift == 0 && step.state.is_pure_neumann()) {
    const Materials& materials = step.state.materials;
    for_each<withdraw>(context, heat.box(), materials.in(),
                       step.state.supply().net / materials.body().solid_volume(), heat.out());
    system_.matrix.project_on_range(context, heat.data());
  }
}

void ImplicitStepper::factor(Context& context, const Step& step) {
  assemble_matrix(context, step);
  refactor(context);
}

void ImplicitStepper::refactor(Context& context) {
  if (problem_.tolerance) system_.solver().reconsider(context);
  system_.factor(context);
}

SolveReport ImplicitStepper::solve_system(Context& context, double tolerance) {
  const StoppingRule rule{tolerance, problem_.stopping.max_iterations};
  const SolveReport report = system_.solver().solve(context, system_.rhs, system_.x, rule);
  assembled_ = true;
  // Only the last solve of a nonlinear iteration is exact, so the largest residual would say nothing.
  if (report.succeeded()) system_.record({report.status, report.iterations, 0}, rule, stats_);
  return report;
}

void ImplicitStepper::solve_roughly(Context& context, const Step& step, Field<>& rhs, Field<>& x) {
  if (!step.same_matrix) factor(context, step);
  const StoppingRule rule{.tolerance = 1e-4};
  SolverStats rough;
  system_.record(system_.solver().solve(context, rhs, x, rule), rule, rough);
  stats_.iterations += rough.iterations;
}

std::optional<std::string> ImplicitStepper::begin(Context& context, const Step& step) {
  if (!step.same_matrix) factor(context, step);
  assemble_heat_in(context, step, system_.rhs);
  assembled_ = true;
  if (settled_.size() > 0) settle_held_cells(context, step);
  auto warning = judge(solve(context, step));
  update(context, step);
  return warning;
}

// A node very near a wall of fixed temperature would make nearly all of the first residual, and so loosen the
// tolerance for the rest. One step of Jacobi's iteration settles such nodes first.
void ImplicitStepper::settle_held_cells(Context& context, const Step& step) {
  system_.x.clear();
  for_each<settle>(context, settled_.size() - 1, step.surface(), system_.faces.in(),
                   system_.matrix.row_sum().in(), system_.rhs.in(), settled_.data(), system_.x.out());
  system_.matrix.residual(context, system_.rhs.data(), system_.x.data(), system_.rhs.data());
}

void ImplicitStepper::add_settled(Context& context, double sign) {
  if (settled_.size() > 0)
    for_each<add_settled_cell>(context, settled_.size() - 1, state_.materials.in().network, sign,
                               settled_.data(), system_.x.out());
}

SolveReport ImplicitStepper::solve_for_the_rest(Context& context, const StoppingRule& rule,
                                                std::optional<Guess> guess) {
  if (guess) add_settled(context, -1);
  const SolveReport report = system_.solver().solve(context, system_.rhs, system_.x, rule, guess);
  add_settled(context, 1);
  return report;
}

// A good conductor on a wall of fixed temperature makes the first residual far larger than any steady flow. A
// residual that meets the tolerance may then be large beside those flows, so it is reduced further.
SolveReport ImplicitStepper::solve(Context& context, const Step& step) {
  const StoppingRule& rule = problem_.stopping;
  const SolveReport first = solve_for_the_rest(context, rule);
  if (capacity_ || first.status != SolveStatus::converged || step.state.is_pure_neumann()) return first;
  Supply all = step.state.sources.supply();
  const auto add_flow = [&](double flow) { all = {all.net + flow, all.gross + std::fabs(flow)}; };
  const In temperature = step.state.temperature.in();
  std::ranges::for_each(reduce<flow_by_side>(context, step.state.materials.wall_count(), step.surface(),
                                             temperature, system_.x.in())
                            .value,
                        add_flow);
  if (const ReactionView reactions = step.state.reactions.in(); reactions.exists())
    add_flow(reduce<net_reaction>(context, system_.x.box(), reactions, temperature, system_.x.in())[0]);
  const double needed = first.residual * rule.tolerance * all.gross / std::fabs(all.net);
  if (!(first.residual > std::max(1000 * needed, 1e-15))) return first;

  const double norm = std::sqrt(reduce<square_of>(context, system_.rhs.box(), system_.rhs.in())[0]);
  SolveReport second = solve_for_the_rest(context, {std::max(needed, 1e-16), rule.max_iterations},
                                          Guess{.norm_of_b = norm, .resumes = true});
  if (!(second.residual <= first.residual)) second = solve_for_the_rest(context, rule);
  return {SolveStatus::converged, first.iterations + second.iterations, second.residual};
}

void ImplicitStepper::sum_flows(Context& context, const Step& step, In rise, Sum* sums) const {
  const In temperature = step.state.temperature.in();
  sum_wall_heat(context, step, all_axes, temperature, rise, sums + through_walls);
  if (const ReactionView reactions = step.state.reactions.in(); reactions.exists())
    reduce_into<net_reaction>(context, system_.x.box(), sums + by_reactions, reactions, temperature, rise);
}

void ImplicitStepper::update(Context& context, const Step& step) {
  Sum* const sums = last_sums_ = sums_.begin();
  Field<>& temperature = step.state.temperature;
  sum_flows(context, step, system_.x.in(), sums);
  if (capacity_) {
    reduce_into<store_heat>(context, system_.x.box(), sums + in_capacity, 1 / step.theta, system_.x.in(),
                            capacity_.in(), temperature.out());
  } else {
    for_each<add>(context, system_.x.box(), system_.x.in(), temperature.out());
  }
}

// Rounding can hide a transient case's wall flows only if the walls would drain the solid's capacity a
// million times in a step. Testing that first spares ordinary steps a wait for the device.
bool ImplicitStepper::rounding_hides_wall_flows(Context& context, const Step& step) const {
  constexpr double accuracy = 1e-6;
  if (step.walls.conductance * accuracy <= step.shift * total_capacity_) return false;
  const auto sizes = reduce<size_of_flow>(context, step.state.materials.wall_count(), step.surface(),
                                          step.state.temperature.in());
  return std::numeric_limits<double>::epsilon() * sizes[1] > accuracy * sizes[0];
}

// A very good conductor differs from a wall of fixed temperature by less than the rounding error. Iterative
// refinement finds the missing digits, because the residual is formed from differences, which are exact. A
// steady state adds the correction to its temperature, and is refined twice.
void ImplicitStepper::resolve_wall_flows(Context& context, const Step& step) {
  State& state = step.state;
  if (!rounding_hides_wall_flows(context, step)) {
    state.remainder = Field<>();
    return;
  }
  if (!state.remainder) state.remainder = Field<>(context, system_.faces.box());
  Field<> residual(context, system_.faces.box());
  for (int pass = 0; pass < (capacity_ ? 1 : 2); ++pass) {
    assemble_heat_in(context, step, residual);
    if (capacity_)
      for_each<withdraw_stored>(context, system_.x.box(), step.shift, capacity_.in(), system_.x.in(),
                                residual.out());
    system_.record(system_.solver().solve(context, residual, state.remainder, problem_.stopping),
                   problem_.stopping, stats_);
    if (capacity_) return;
    for_each<absorb>(context, system_.x.box(), state.temperature.out(), state.remainder.out());
    state.share_temperature(context);
  }
  sum_flows(context, step, state.remainder.in(), last_sums_);
}

StepOutcome ImplicitStepper::finish() {
  const std::span<const Sum> sums = sums_.take();
  return {sums[in_capacity][0], sums[through_walls][0], sums[by_reactions][0]};
}

void ImplicitStepper::checkpoint(Context& context, const Archive& archive) {
  system_.checkpoint(context, archive, stats_);
  archive.number("stall_reported", stall_reported_);
  if (problem_.is_nonlinear() && !archive.is_snapshot())
    archive.number("nonlinear_iterations", stats_.nonlinear_iterations);
}

std::optional<std::string> ImplicitStepper::judge(const SolveReport& solve) {
  system_.record(solve, problem_.stopping, stats_);
  // A run that stalls in every step says so once, and again only if it gets much worse.
  if (solve.status == SolveStatus::converged || solve.residual < 10 * stall_reported_) return std::nullopt;
  stall_reported_ = solve.residual;
  return stall_warning(solve, problem_.stopping);
}

}  // namespace heptad::conduction
