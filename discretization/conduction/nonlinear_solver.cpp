#include "discretization/conduction/nonlinear_solver.hpp"

#include <algorithm>

#include "discretization/conduction/diagnosis.hpp"
#include "discretization/conduction/enthalpy.hpp"
#include "discretization/conduction/flows.hpp"
#include "discretization/conduction/steady_newton.hpp"
#include "solvers/runtime/reduce.hpp"

namespace heptad::conduction {
namespace {

constexpr double none = -std::numeric_limits<double>::infinity();

// A correction that leaves the range of a property is shortened, at most this often in a solve.
constexpr int most_retreats = 16;

// A steady state that lagging the conductivity has not found in so many iterations is left to Newton's
// method.
constexpr int lagged_iterations = 40;

struct StageView {
  MaterialsView materials;
  double t;
  double shift;  // 0 for a steady state
  In capacity;
  In start;
  In gain_slope;  // of the field's own sources; without data if there is none

  HEPTAD_KERNEL Enthalpy enthalpy(Index c) const { return {materials, capacity, c, t}; }
  HEPTAD_KERNEL double temperature(Index c) const { return materials.temperature[c]; }
  HEPTAD_KERNEL double number_of(Index c) const {
    return static_cast<double>(Box{{}, materials.cells}.number(c));
  }
};

// Completes the right-hand side and sets the row sum. `damping` is the inverse of a step in pseudo-time.
// Returns the square of the right-hand side, a cell where it is no number, and the fastest growth and decay.
HEPTAD_KERNEL Reduction<1, 3> complete_row(Index c, const StageView& stage, double owed, In absorbed,
                                           double damping, Out row_sum, Out rhs) {
  row_sum[c] = 0;
  if (!stage.materials.is_solid(c)) return {0, none, 0, 0};
  const double slope = or_zero(stage.gain_slope, c);
  double diagonal = std::max(-slope, 0.0) + (damping > 0 ? damping * stage.materials.volume(c) : 0);
  double capacity = stage.materials.volume(c);
  if (stage.shift > 0) {
    const Enthalpy enthalpy = stage.enthalpy(c);
    capacity = enthalpy.capacity(stage.temperature(c));
    diagonal += stage.shift * capacity;
    rhs[c] -= stage.shift *
              (enthalpy.gain(stage.start[c], stage.temperature(c)) - (owed > 0 ? owed * absorbed[c] : 0));
  }
  row_sum[c] = diagonal;
  const double square = rhs[c] * rhs[c];
  return {square, std::isfinite(square + diagonal) ? none : stage.number_of(c),
          slope > 0 ? slope / capacity : 0, slope < 0 ? -slope / capacity : 0};
}

// The size of a correction counts latent heat as the change of temperature that the same heat would make.
HEPTAD_KERNEL double size_of_correction(Index c, const StageView& stage, double x) {
  const double now = stage.temperature(c);
  const double size = std::max(std::fabs(x) - 4e-16 * std::fabs(now), 0.0);
  if (stage.shift == 0 || now <= stage.materials.melting_range.from ||
      now >= stage.materials.melting_range.to)
    return size;
  return size * stage.enthalpy(c).capacity(now) / stage.enthalpy(c).sensible_capacity(now);
}

// Returns the correction's products with the right-hand side and with the last correction, its size, and the
// negated minimum and the maximum of the corrected field.
HEPTAD_KERNEL Reduction<2, 3> measure_cell(Index c, const StageView& stage, In x, In rhs, In before) {
  if (!stage.materials.is_solid(c)) return Reduction<2, 3>::empty();
  const double now = stage.temperature(c);
  return {x[c] * rhs[c], x[c] * (now - before[c]), size_of_correction(c, stage, x[c]), -(now + x[c]),
          now + x[c]};
}

HEPTAD_KERNEL Reduction<0, 1> find_size(Index c, const StageView& stage, In x, double least) {
  return {stage.materials.is_solid(c) && !(size_of_correction(c, stage, x[c]) < least) ? stage.number_of(c)
                                                                                       : none};
}

// A cell that has melted through would soar on the heat that is meant for its neighbours, so it stops at
// twice the correction. Where surfaces radiate, the absolute temperature changes at most twofold.
HEPTAD_KERNEL void correct_cell(Index c, const StageView& stage, double share, In x, double absolute_zero,
                                Out before, Out temperature) {
  const double now = before[c] = temperature[c];
  if (!stage.materials.is_solid(c)) return;
  double change = share * x[c];
  if (now > absolute_zero)
    change = std::clamp(change, 0.5 * (absolute_zero - now), std::max(now - absolute_zero, 300.0));
  temperature[c] = now + change;
  if (stage.shift == 0 || stage.enthalpy(c).is_linear(now, now + change)) return;
  const Enthalpy enthalpy = stage.enthalpy(c);
  const double next = enthalpy.temperature_after(now, enthalpy.capacity(now) * change, now + 2 * change);
  if (!std::isnan(next)) temperature[c] = next;
}

HEPTAD_KERNEL void retreat_cell(Index c, In before, Out temperature) {
  temperature[c] = before[c] + 0.25 * (temperature[c] - before[c]);
}

HEPTAD_KERNEL Sum gain_after(Index c, In gain, In slope, In x) {
  return {gain[c] + or_zero(slope, c) * x[c]};
}

// Returns the heat stored, the square of what has been absorbed, and a cell where a property is out of range.
HEPTAD_KERNEL Reduction<2, 1> finish_cell(Index c, const StageView& stage, double owed, Out absorbed) {
  if (!stage.materials.is_solid(c)) return {0, 0, none};
  const double now = stage.temperature(c);
  double stored = 0;
  if (stage.shift > 0) {
    if (std::isnan(stage.enthalpy(c).sensible_capacity(now))) return {0, 0, stage.number_of(c)};
    stored = stage.enthalpy(c).gain(stage.start[c], now);
    absorbed[c] = stored - (owed > 0 ? owed * absorbed[c] : 0);
  }
  return {stored, stage.shift > 0 ? absorbed[c] * absorbed[c] / stage.materials.x.volume(c) : 0,
          std::isfinite(stored) && stage.materials.conducts_at(c, stage.t, now) ? none : stage.number_of(c)};
}

// Returns a cell where a property is out of range.
HEPTAD_KERNEL Reduction<0, 1> extrapolate_cell(Index c, const StageView& stage, double multiple, In absorbed,
                                               Out temperature) {
  if (!stage.materials.is_solid(c) || absorbed[c] == 0) return {none};
  const double next = stage.enthalpy(c).temperature_after(temperature[c], multiple * absorbed[c],
                                                          std::copysign(1e300, absorbed[c]));
  if (std::isnan(next)) return {stage.number_of(c)};
  temperature[c] = next;
  return {none};
}

StageView view_of(const NonlinearSolver::Unknown& field, In start) {
  const std::vector<NonlinearSources::Slope>& slopes = field.state.nonlinear_sources.slopes();
  const auto own =
      std::ranges::find(slopes, field.state.materials.problem().number, &NonlinearSources::Slope::field);
  MaterialsView materials = field.state.materials.in();
  materials.temperature = field.state.temperature.in();
  return {materials,
          field.step->walls.time,
          field.step->shift,
          field.stepper.capacity(),
          start,
          own != slopes.end() ? own->values.in() : In{}};
}

void copy_values(Context& context, Field<>& to, const Field<>& from) {
  context.copy(to.data(), from.data(), to.layout().size() * sizeof(double));
}

// A front of melting moves about a cell in each iteration.
int most_iterations(const Problem& problem, bool may_be_retried) {
  const Index cells = problem.grid.box().hi;
  return may_be_retried ? 30 : 300 + (problem.melts() ? 4 * (cells.i + cells.j + cells.k) : 0);
}

// The first solves need only keep up with the iteration, but the last must meet the case's tolerance. A step
// in pseudo-time keeps the totals of species only as well as it is solved.
double linear_tolerance(double needed, bool may_be_last, bool keeps_totals) {
  const double wanted = std::clamp(0.5 * needed, may_be_last ? 1e-14 : 1e-3, 1e-2);
  return keeps_totals ? std::min(wanted, 1e-10) : wanted;
}

// Corrections that grow again near the tolerance are rounding errors. A damped correction may be small only
// because it is damped, so it must also be shrinking, or be far below the tolerance.
bool has_converged(double size, double last_size, double tolerance, bool is_damped) {
  const bool is_small = size <= tolerance || (size <= 30 * tolerance && last_size > 0 && size > last_size);
  return is_small && (!is_damped || size <= 1e-3 * tolerance || size < 0.5 * last_size);
}

// Corrections that go back and forth are shortened, and then slowly lengthened again.
double next_share(double share, bool oscillates) {
  return oscillates ? std::max(0.5 * share, 1.0 / 64) : std::min(1.5 * share, 1.0);
}

}  // namespace

struct NonlinearSolver::Residual {
  double norm = 0;
  double growth = 0;  // the largest derivative of a source with respect to its own field, per capacity, or if
                      // steady per volume
  double decay = 0;   // the same with the other sign
  std::optional<std::pair<std::size_t, Count>> invalid{};  // a field and a cell
};

struct NonlinearSolver::Correction {
  double size = 0;  // as a share of the range of the field in which it is largest
  std::size_t field = 0;
  double absolute_size = 0;
  bool reverses = false;     // whether it goes back on the one before
  bool is_unstable = false;  // whether it goes against the heat that drives it
};

NonlinearSolver::NonlinearSolver(Context& context, const std::vector<Unknown>& unknowns) : context_(context) {
  std::vector<int> places;
  std::vector<ImplicitStepper*> steppers;
  for (const Unknown& unknown : unknowns) {
    const Problem& problem = unknown.state.materials.problem();
    const Box& box = unknown.state.geometry.box();
    fields_.push_back({unknown,
                       {context, box},
                       {context, box},
                       problem.scheme ? Field<>(context, box) : Field<>(),
                       {context, problem}});
    places.resize(problem.number + 1, static_cast<int>(steppers.size()));
    values_.resize(problem.number + 1, unknown.state.temperature.in());
    steppers.push_back(&unknown.stepper);
    starts_positive_ = starts_positive_ && problem.is_species && problem.reactions_keep_sign &&
                       unknown.state.temperature_range(context).from >= 0;
  }
  std::vector<Coupling> couplings;
  for (std::size_t n = 0; n < fields_.size(); ++n) {
    for (const auto& [field, values] : fields_[n].state.nonlinear_sources.slopes())
      couplings.push_back({static_cast<int>(n), places[field], values.in()});
  }
  if (!couplings.empty()) coupled_.emplace(context, steppers, couplings);
}

void NonlinearSolver::linearise() {
  linearise(true);
  has_faces_ = true;
}

void NonlinearSolver::linearise(bool with_faces) {
  const auto timed = context_.timers().time(Phase::nonlinear);
  const bool stays_positive = starts_positive_ && std::ranges::all_of(fields_, [](const FieldWork& field) {
                                return field.state.keeps_sign();
                              });
  for (const FieldWork& field : fields_) {
    State& state = field.state;
    if (with_faces && state.materials.conducts_by_temperature())
      state.materials.assemble_faces(context_, field.step->walls.time, field.stepper.system().faces);
    state.walls.linearise(context_, field.step->walls);
    state.nonlinear_sources.linearise(context_, values_, stays_positive);
  }
}

NonlinearSolver::Residual NonlinearSolver::assemble(double owed, double damping) {
  linearise(!std::exchange(has_faces_, false));
  Residual residual;
  for (std::size_t n = 0; n < fields_.size(); ++n) {
    FieldWork& field = fields_[n];
    StencilSystem& system = field.stepper.system();
    field.stepper.assemble_heat_in(context_, *field.step, system.rhs);
    const auto [square, cell, growth, decay] =
        reduce<complete_row>(context_, system.rhs.box(), view_of(field, field.start.in()), owed,
                             field.absorbed.in(), damping, system.matrix.row_sum().out(), system.rhs.out())
            .value;
    if (cell >= 0) return {.invalid = std::pair(n, static_cast<Count>(cell))};
    add_wall_conductance(context_, *field.step, all_axes, system.matrix.row_sum().out());
    add_reaction_loss(context_, field.state, system.matrix.row_sum().out());
    residual = {std::hypot(residual.norm, std::sqrt(square)), std::max(residual.growth, growth),
                std::max(residual.decay, decay)};
  }
  for (const FieldWork& field : fields_) field.stepper.refactor(context_);
  growth_rate_ = residual.growth;
  has_grown_ = has_grown_ || residual.growth > 0;
  return residual;
}

SolveReport NonlinearSolver::solve_linear(double tolerance) {
  if (fields_.size() == 1 && !has_grown_) return fields_[0].stepper.solve_system(context_, tolerance);
  return coupled_->solve(context_, {tolerance, fields_[0].state.materials.problem().stopping.max_iterations});
}

NonlinearSolver::Correction NonlinearSolver::measure(bool has_before) {
  std::vector<Reduction<2, 3>> found;
  double largest = 0;
  for (FieldWork& field : fields_) {
    const StencilSystem& system = field.stepper.system();
    found.push_back(reduce<measure_cell>(context_, system.x.box(), view_of(field, {}), system.x.in(),
                                         system.rhs.in(), field.before.in()));
    largest = std::max({largest, std::fabs(found.back()[3]), std::fabs(found.back()[4])});
  }
  Correction all;
  for (std::size_t n = 0; n < fields_.size(); ++n) {
    const auto [driven, along_last, size, least_negated, most] = found[n].value;
    const Interval range = fields_[n].step->shift > 0 ? fields_[n].range : Interval{most, most};
    const double scale = std::max(range.to, most) + std::max(-range.from, least_negated) +
                         1e-6 * std::max(std::fabs(most), std::fabs(least_negated)) + 1e-12 * largest +
                         1e-300;
    if (!(size / scale <= all.size))
      all = {size / scale, n, size, has_before && along_last < 0,
             fields_.size() == 1 && has_grown_ && driven < 0};
  }
  return all;
}

double NonlinearSolver::e_foldings_in_last_stage() const {
  return squared_rates_[0] > 0 && squared_rates_[1] > squared_rates_[0]
             ? 0.5 * std::log(squared_rates_[1] / squared_rates_[0])
             : 0;
}

double NonlinearSolver::size_of_solution() { return measure(false).absolute_size; }

void NonlinearSolver::correct(double share) {
  for (FieldWork& field : fields_) {
    const Problem& problem = field.state.materials.problem();
    for_each<correct_cell>(context_, field.before.box(), view_of(field, {}), share,
                           field.stepper.system().x.in(), problem.radiates() ? *problem.absolute_zero : -none,
                           field.before.out(), field.state.temperature.out());
    field.state.share_temperature(context_);
  }
}

void NonlinearSolver::retreat() {
  for (FieldWork& field : fields_) {
    for_each<retreat_cell>(context_, field.before.box(), field.before.in(), field.state.temperature.out());
    field.state.share_temperature(context_);
  }
}

// The flows are those of the last linear system, which the change of enthalpy matches.
void NonlinearSolver::finish(double owed) {
  for (FieldWork& field : fields_) {
    const In x = field.stepper.system().x.in();
    field.outcome = {.wall_heat = wall_heat_after(context_, *field.step, field.state.temperature.in(), x)};
    if (const Field<>& gain = field.state.nonlinear_sources.gain())
      field.outcome.reacted =
          reduce<gain_after>(context_, gain.box(), gain.in(), view_of(field, {}).gain_slope, x)[0];
  }
  correct(1);
  squared_rates_ = {squared_rates_[1], 0};
  for (std::size_t n = 0; n < fields_.size(); ++n) {
    FieldWork& field = fields_[n];
    const auto [stored, square, cell] =
        reduce<finish_cell>(context_, field.start.box(), view_of(field, field.start.in()), owed,
                            field.absorbed.out())
            .value;
    if (cell >= 0) fail(n, static_cast<Count>(cell), true);
    field.outcome.stored = stored;
    squared_rates_[1] += square * field.step->shift * field.step->shift;
    if (field.state.materials.problem().tolerance)
      field.skipped_error += field.skipped.error(context_, *field.step, field.start.in(),
                                                 field.stepper.system().matrix.row_sum().in());
  }
}

// The rate at which diffusion evens out the whole grid.
double NonlinearSolver::first_damping() const {
  double rate = 0;
  for (const FieldWork& field : fields_) {
    const Problem& problem = field.state.materials.problem();
    const Bounds whole = place_in(problem.grid);
    double length = 0;
    for (int a = 0; a < 3; ++a) length = std::max(length, problem.grid.axes[a].given ? whole[a].length() : 0);
    for (const Material& material : problem.materials)
      rate = std::fmax(rate, material.conductivity[0](middle_of(whole), 0, &material.typical_temperature) /
                                 (length * length));
  }
  return rate;
}

// A steady state that nothing anchors, or whose sources grow, is approached in steps of pseudo-time, which
// keep totals and lead to a stable solution. The first is shorter than any growth takes. Returns its damping.
double NonlinearSolver::begin_pseudo_time() {
  const State& state = fields_[0].state;
  const Problem& problem = state.materials.problem();
  if (problem.scheme || (!problem.is_species && state.walls_now.conductance != 0)) return 0;
  const Residual residual = assemble(0, first_damping());
  return std::max({first_damping(), 2 * residual.growth, 0.01 * residual.decay});
}

// Without a wall that anchors the field, or with a source that grows, only pseudo-time finds a stable state.
void NonlinearSolver::try_newton_if_slow(int iteration, double tolerance) {
  if (iteration != lagged_iterations) return;
  const FieldWork& field = fields_[0];
  const Materials& materials = field.state.materials;
  if (materials.problem().scheme || !materials.conducts_by_temperature() || has_grown_ ||
      field.step->walls.conductance == 0)
    return;
  const auto assemble_lagged = [&] { return !assemble(0, 0).invalid; };
  solve_by_newton(context_, field.state, field.stepper, *field.step, assemble_lagged, 0.01 * tolerance);
}

void NonlinearSolver::solve(const Request& request) {
  const auto timed = context_.timers().time(Phase::nonlinear);
  const Problem& problem = fields_[0].state.materials.problem();
  SolverStats& stats = fields_[0].stepper.stats();
  for (FieldWork& field : fields_) copy_values(context_, field.start, field.state.temperature);
  has_grown_ = false;
  // A second stage starts within the tolerance of the first one's last conductances.
  has_faces_ = has_faces_ || request.owed > 0;

  double damping = begin_pseudo_time();
  double first_norm = 0;
  double share = 1;
  int retreats = 0;
  Correction last{.size = -none};
  for (int iteration = 0; iteration < most_iterations(problem, request.may_be_retried); ++iteration) {
    ++stats.nonlinear_iterations;
    try_newton_if_slow(iteration, request.tolerance);
    const Residual residual = assemble(request.owed, damping);
    if (residual.invalid) {
      if (iteration == 0 || ++retreats > most_retreats)
        fail(residual.invalid->first, residual.invalid->second, true);
      retreat();
      continue;
    }
    if (iteration == 0) first_norm = residual.norm;
    const double needed = problem.stopping.tolerance * first_norm / (residual.norm + 1e-300);
    const SolveReport report = solve_linear(
        linear_tolerance(needed, last.size < 300 * request.tolerance, damping > 0 && problem.is_species));
    const Correction now = measure(std::isfinite(last.size));
    if (!report.succeeded() || (now.is_unstable && now.size > request.tolerance)) {
      last.field = now.field;
      if (problem.scheme) break;
      damping = std::max(8 * damping, first_damping());
      continue;
    }
    const bool is_exact = report.residual <= std::max(needed, 1e-14) || report.status == SolveStatus::stalled;
    if (is_exact && has_converged(now.size, iteration > 0 ? last.size : 0, request.tolerance, damping > 0)) {
      stats.residual = std::max(stats.residual, report.residual * residual.norm / (first_norm + 1e-300));
      return finish(request.owed);
    }
    share = next_share(share, now.reverses && now.size > 0.5 * last.size);
    correct(share);
    // Rounding errors change the totals in inverse proportion to the damping, so it falls far only if it
    // must.
    if (damping > 0 && (damping > 1e-6 * first_damping() || now.size > 0.7 * last.size)) damping /= 5;
    last = now;
  }
  fail(last.field, cell_of_largest_correction(last.field), false);
}

Count NonlinearSolver::cell_of_largest_correction(std::size_t n) {
  const FieldWork& field = fields_[n];
  const double least = 0.999 * size_of_solution();
  const double cell = reduce<find_size>(context_, field.start.box(), view_of(field, {}),
                                        field.stepper.system().x.in(), least)[0];
  return static_cast<Count>(std::max(cell, 0.0));
}

void NonlinearSolver::extrapolate(double multiple) {
  const auto timed = context_.timers().time(Phase::nonlinear);
  for (std::size_t n = 0; n < fields_.size(); ++n) {
    FieldWork& field = fields_[n];
    const double cell = reduce<extrapolate_cell>(context_, field.start.box(), view_of(field, {}), multiple,
                                                 field.absorbed.in(), field.state.temperature.out())[0];
    if (cell >= 0) fail(n, static_cast<Count>(cell), true);
    field.state.share_temperature(context_);
    field.outcome.stored *= 1 + multiple;
  }
}

void NonlinearSolver::fail(std::size_t n, Count cell, bool is_invalid) {
  const FieldWork& faulty = fields_[n];
  const Setback setback{*faulty.step, faulty.state.geometry.grid().box().cell_of_grid(cell), is_invalid,
                        has_grown_};
  const std::string cause = diagnose(context_, setback);
  for (FieldWork& field : fields_) copy_values(context_, field.state.temperature, field.start);
  throw Unsolved(cause);
}

}  // namespace heptad::conduction
