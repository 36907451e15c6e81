#include "discretization/conduction/model.hpp"

#include <fmt/format.h>

#include <limits>

#include "discretization/conduction/flows.hpp"
#include "discretization/conduction/plan.hpp"

namespace heptad::conduction {
namespace {

// A check of splitting takes as long as twenty to two hundred of the quickest steps.
constexpr Count steps_between_checks = 200;

// Fixed steps stop if splitting has changed the field or a flow by more than this share.
constexpr double absurd_splitting = 0.1;

constexpr const char* remedy_for_splitting =
    "leave `scheme` out, or leave out `step` so that the error sets it";

// The size of a range, which is never below the rounding of its values.
double size_of(Interval range) {
  return range.to - range.from + 1e-9 * std::max(std::fabs(range.from), std::fabs(range.to)) + 1e-300;
}

// Conduction forgets an error after the time scale of its mode, within which a scheme of order p takes
// tolerance^(-1/p) steps. The factors make the error of a decaying or oscillating mode about the tolerance.
double tolerance_of_a_step(double tolerance, int order) {
  return tolerance * std::min(0.8, order == 1 ? 12 * tolerance : 20 * std::sqrt(tolerance));
}

// A field that grows exponentially forgets no error, so a step may have only its share of the errors of all
// the e-foldings. The factor is bounded, since conduction may hold the growth in check for ever.
double weight_of_growth(double e_foldings) { return std::min(std::pow(1 + 3 * e_foldings, 2), 300.0); }

std::unique_ptr<State> make_state(Context& context, const Problem& problem) {
  const auto timed = context.timers().time(Phase::assembly);
  return std::make_unique<State>(context, problem);
}

// If the walls would drain the solid's capacity a billion times in a step, the rounding of a temperature
// shows in their flows. Only the unsplit schemes can find the missing digits.
void require_resolved_wall_flows(Context& context, const Problem& problem, const State& state, double dt) {
  if (!problem.is_split() || !problem.reports_wall_flows ||
      state.walls_now.conductance * dt <= 1e9 * state.materials.total_capacity(context, 0))
    return;
  problem.boundaries_location.refuse(
      fmt::format("the solid conducts so well beside a wall of fixed temperature that the scheme {} would "
                  "lose the wall's flow to rounding; leave `scheme` out, or lower the conductivity",
                  name_of(problem.scheme)));
}

}  // namespace

ConductionModel::ConductionModel(Context& context, std::shared_ptr<const Problem> problem)
    : context_(context),
      shared_problem_(std::move(problem)),
      state_(make_state(context, problem_)),
      damped_steps_left_(problem_.damped_steps),
      range_(problem_.scheme ? state_->temperature_range(context) : Interval{}),
      previewed_range_(range_) {
  for (const std::string& warning : state_->warnings) warn(warning);
  state_->walls.add_loads(forcing_);
  wall_signals_ = forcing_.signals;
  state_->materials.add_loads(forcing_);
  state_->sources.add_loads(forcing_);
  state_->reactions.add_loads(forcing_);
  state_->nonlinear_sources.add_loads(forcing_);
  if (problem_.scheme && state_->walls.varies_in_time()) walls_held_ = state_->walls.make_faces(context);
  const int solves_ahead = 2 * ConductionModel::limit().queue_depth;  // a step has up to two
  stepper_ = make_stepper(context, problem_, *state_, solves_ahead);
  if (problem_.tolerance || problem_.is_split()) estimator_.emplace(context, problem_, *state_, *stepper_);
  assemble_materials(0);
  if (problem_.is_nonlinear() && !problem_.is_species) lead({this});
}

void ConductionModel::lead(std::vector<ConductionModel*> coupled) {
  coupled_ = std::move(coupled);
  std::vector<NonlinearSolver::Unknown> unknowns;
  std::vector<CoupledAdi::Species> species;
  for (ConductionModel* model : coupled_) {
    if (problem_.is_split()) {
      species.push_back({*model->state_, dynamic_cast<AdiStepper&>(*model->stepper_), model->stage_});
    } else {
      unknowns.push_back(
          {*model->state_, dynamic_cast<ImplicitStepper&>(*model->stepper_), model->stage_, model->range_});
    }
    if (model == this) continue;
    forcing_.add(model->forcing_);
    wall_signals_.insert(wall_signals_.end(), model->wall_signals_.begin(), model->wall_signals_.end());
  }
  if (problem_.is_split()) {
    coupled_adi_.emplace(context_, species);
  } else {
    nonlinear_.emplace(context_, unknowns);
  }
}

void ConductionModel::solve() {
  const auto timed = context_.timers().time(Phase::solve);
  if (nonlinear_) {
    for (ConductionModel* model : coupled_)
      model->stage_.emplace(Step{*model->state_, model->state_->walls_now});
    solve_nonlinear(0, true);
    state_->walls.linearise(context_, state_->walls_now);
    for (ConductionModel* model : coupled_) model->finish_solves();
    return;
  }
  const double initial_mean = state_->is_pure_neumann() ? state_->mean_temperature(context_) : 0;
  // Starting from 0 would make the first residual, and so the accuracy, depend on the temperature scale.
  if (!state_->is_pure_neumann() && !problem_.gives_initial()) {
    first_guess_ = state_->walls_now.mean_outside;
    state_->raise_temperature(context_, first_guess_);
  }
  stage_.emplace(Step{*state_, state_->walls_now});
  begin_solves(true);
  stepper_->resolve_wall_flows(context_, {*state_, state_->walls_now});
  finish_solves();
  if (!state_->is_pure_neumann()) return;

  state_->raise_temperature(context_, initial_mean - state_->mean_temperature(context_));
  warn(fmt::format(
      "no boundary fixes the level of the {}, so its mean was set to {:g}; `initial` chooses another",
      problem_.field, initial_mean));
  if (const auto [net, gross] = state_->supply(); std::fabs(net) > balanced_to_rounding * gross) {
    warn(fmt::format("on this grid, the inputs leave an imbalance of {:g}, which was withdrawn evenly", net));
  }
}

// Progress and failures show only between batches of steps, so batches are short. PCG and MPI wait anyway.
StepLimit ConductionModel::limit() const {
  constexpr Count cells_per_batch = 1 << 23;
  if (problem_.tolerance) {
    return {.max_dt = std::numeric_limits<double>::infinity(),
            .tolerance = *problem_.tolerance,
            .error_order = problem_.order() + 1};
  }
  if (!problem_.is_split() || context_.comm().is_parallel()) return {};
  return {.queue_depth = static_cast<int>(std::clamp<Count>(cells_per_batch / problem_.grid.cells(), 1, 32))};
}

const double* ConductionModel::track_flow(int boundary) {
  return tracked_flows_.try_emplace(boundary, context_, 1).first->second.data();
}

void ConductionModel::add_tracked_flows(const BoundaryFaces& walls, double weight) {
  if (weight == 0) return;
  const bool is_first = !std::exchange(has_tracked_in_step_, true);
  for (auto& [boundary, mean] : tracked_flows_)
    add_boundary_flow(context_, *state_, state_->walls.in(walls), boundary, weight, is_first, mean.data());
}

void ConductionModel::head_for(double horizon, bool is_end) {
  horizon_ = horizon;
  ends_at_horizon_ = is_end;
}

void ConductionModel::enqueue_step(double t, double dt) {
  if (t == 0) require_resolved_wall_flows(context_, problem_, *state_, dt);
  for (ConductionModel* model : coupled_) model->has_tracked_in_step_ = false;
  failure_.clear();
  if (problem_.tolerance) {
    try {
      take_estimated_step(t, dt);
    } catch (const Unsolved& unsolved) {
      failure_ = unsolved.what();
      for (std::size_t n = 0; ConductionModel * model : coupled_) {
        model->queued_ = {};
        nonlinear_->take_skipped_error(n++);
      }
      error_ = std::numeric_limits<double>::infinity();
      return;
    }
  } else if (problem_.scheme == Scheme::tr_bdf2) {
    take_tr_bdf2_step(t, dt);
  } else {
    take_fixed_step(t, dt);
  }
  for (ConductionModel* model : coupled_) model->narrow_sources_.follow_step(context_, forcing_, {t, t + dt});
}

// A wall's value jumps, or bends by a quarter of its range so far at a kink or within a single step.
bool ConductionModel::walls_change_abruptly(Interval step) {
  const auto bends = [&](Signal* signal) {
    const auto [from, to] = signal->within_jumps(step);
    const double dt = to - from;
    const std::span<const Break> breaks = signal->breaks({from - 1e-4 * dt, to - 1e-4 * dt});
    if (breaks.size() < 3 && std::ranges::none_of(breaks, &Break::is_switch)) return false;
    const Signal& f = *signal;
    return from >= dt && std::fabs(f(to) - 2 * f(from) + f(from - dt)) > 0.25 * signal->range_until(to);
  };
  return jumps_in(wall_signals_, step) || std::ranges::any_of(wall_signals_, bends);
}

void ConductionModel::take_fixed_step(double t, double dt) {
  if (coupled_adi_ && steps_to_check_ == 0) {
    for (ConductionModel* model : coupled_) model->range_ = model->state_->temperature_range(context_);
  }
  --steps_to_check_;
  const bool ends_frame = problem_.is_split() && t + 1.5 * dt > horizon_;
  const bool checks = ends_frame && !coupled_adi_ && (ends_at_horizon_ || steps_to_check_ < 0);
  if (problem_.order() == 2 && walls_change_abruptly({t, t + dt})) damped_steps_left_ = problem_.damped_steps;
  const bool is_damped = problem_.order() == 2 && damped_steps_left_ > 0;
  if (is_damped) {
    --damped_steps_left_;
    take_theta_step(t, dt / 2, 1, {0, 0.5});
  }
  if (checks) estimator_->keep_start();
  if (is_damped) {
    take_theta_step(t + dt / 2, dt / 2, 1, {0.5, 1});
  } else {
    take_theta_step(t, dt, 1.0 / problem_.order());
  }
  if (ends_frame && coupled_adi_) require_nearly_linear_reactions(t + dt);
  if (ends_frame && !coupled_adi_) range_ = hull_of(range_, state_->temperature_range(context_));
  if (checks) require_small_splitting_error(*stage_);
}

// A species that starts at 0 has no range to speak of in its first steps. A step may also leap over the
// concentration at which a reaction would have stopped.
void ConductionModel::require_nearly_linear_reactions(double t) {
  if (!ends_at_horizon_ && steps_to_check_ > -steps_between_checks) return;
  const auto is_negative = [](Interval range) { return range.from < -absurd_splitting * range.to; };
  const bool stays_positive = std::ranges::all_of(coupled_, [&](const ConductionModel* model) {
    return model->state_->keeps_sign() && !is_negative(model->range_);
  });
  for (std::size_t n = 0; n < coupled_.size(); ++n) {
    ConductionModel* const model = coupled_[n];
    const Interval range = model->range_ = hull_of(model->range_, model->state_->temperature_range(context_));
    if (coupled_adi_->linearisation_error(n) <= absurd_splitting * size_of(hull_of(range, {0, 0})) &&
        !(stays_positive && is_negative(range)))
      continue;
    throw NumericalError(fmt::format(
        "by t = {:g} a step has been too long for the reaction of '{}', which the scheme {} linearises; {}",
        t, model->problem_.field, name_of(problem_.scheme), remedy_for_splitting));
  }
}

void ConductionModel::require_small_splitting_error(const Step& step) {
  steps_to_check_ = steps_between_checks;
  const SplittingError allowed =
      estimator_->allowed_splitting(step, size_of(range_), absurd_splitting, absurd_splitting);
  const std::optional<SplittingError> error = estimator_->splitting_error(step, allowed);
  if (!error)
    return warn(
        "the memory does not suffice to estimate the error of splitting; heptad converge --refine time "
        "measures it");
  const auto require = [&](double found, double most, const std::string& victim) {
    if (found <= most) return;
    throw NumericalError(fmt::format("at t = {:g} the splitting of {} has changed {} by about {:.0f} %; {}",
                                     step.end, name_of(problem_.scheme), victim,
                                     100 * absurd_splitting * found / most, remedy_for_splitting));
  };
  require(error->of_field, allowed.of_field, fmt::format("'{}', beside its range,", problem_.field));
  for (std::size_t n = 0; n < allowed.of_flows.size(); ++n)
    require(error->of_flows[n], allowed.of_flows[n],
            fmt::format("the flow through '{}'", problem_.boundaries[n].name));
}

// A wall on a good conductor turns a small error of the temperature into a large one of its flow.
double ConductionModel::relative_splitting_error(const Step& step) {
  const double range =
      size_of(hull_of(hull_of(range_, previewed_range_), state_->temperature_range(context_)));
  const SplittingError allowed =
      estimator_->allowed_splitting(step, range, *problem_.tolerance, 5 * *problem_.tolerance);
  const SplittingError error = *estimator_->splitting_error(step, allowed);
  double relative = error.of_field / allowed.of_field;
  for (std::size_t n = 0; n < allowed.of_flows.size(); ++n)
    relative = std::max(relative, error.of_flows[n] / allowed.of_flows[n]);
  return relative;
}

void ConductionModel::take_estimated_step(double t, double dt) {
  const bool was_positive =
      problem_.is_species && std::ranges::all_of(coupled_, [&](const ConductionModel* model) {
        return model->state_->temperature_range(context_).from >= 0 &&
               (model == this || model->state_->keeps_sign());
      });
  if (problem_.scheme == Scheme::tr_bdf2) {
    take_tr_bdf2_step(t, dt);
  } else {
    take_doubled_step(t, dt);
  }
  if (nonlinear_ && problem_.scheme == Scheme::tr_bdf2) {
    for (ConductionModel* model : coupled_) model->estimator_->pose_embedded();
    if (!nonlinear_->solve_linear(1e-3).succeeded())
      throw Unsolved(fmt::format(
          "at t = {:g} the linear solver fails; look for values that double precision cannot hold", t));
  }
  const double latent =
      problem_.melts() && problem_.scheme == Scheme::tr_bdf2 ? nonlinear_->size_of_solution() : 0;
  if (problem_.is_nonlinear()) e_foldings_ += e_foldings_in_step(dt);
  const double weight = weight_of_growth(e_foldings_);
  for (std::size_t n = 0; ConductionModel * model : coupled_)
    model->error_ = model->judge_step({t, t + dt}, was_positive, weight,
                                      nonlinear_ ? std::max(latent, nonlinear_->take_skipped_error(n++)) : 0);
}

// Growth through a wall, or through several species together, shows only in the rate of change itself. A load
// or a melting front also makes that grow, but amplifies no error.
double ConductionModel::e_foldings_in_step(double dt) {
  if (coupled_adi_) return coupled_adi_->growth_rate() * dt;
  const bool walls_may_grow = std::ranges::any_of(problem_.boundaries, &Boundary::has_nonlinear_input) &&
                              forcing_.loads.empty() && !problem_.melts();
  const double seen = coupled_.size() > 1 || walls_may_grow ? 2 * nonlinear_->e_foldings_in_last_stage() : 0;
  return std::max(nonlinear_->growth_rate() * dt, seen);
}

// The tolerance refers to the range of the whole run, of which a run that is warming up has seen only a part.
double ConductionModel::judge_step(Interval step, bool was_positive, double weight, double least_error) {
  double error = problem_.scheme == Scheme::tr_bdf2
                     ? estimator_->embedded_error(problem_.is_nonlinear() ? std::nullopt : stage_)
                     : estimator_->distance_from_coarse() / ((1 << problem_.order()) - 1);
  // The estimate of a nonlinear step holds the rounding of the field, which no shorter step reduces.
  const double rounding = problem_.is_nonlinear() ? 1e-14 * std::max(-range_.from, range_.to) : 0;
  error = std::max(weight * (error - rounding), least_error);
  const double splitting =
      problem_.is_split() && !problem_.is_coupled ? relative_splitting_error(*stage_) : 0;
  Interval now = state_->temperature_range(context_);
  if (now.from < 0 && was_positive && state_->keeps_sign()) {
    state_->clip_negative_values(context_);
    error = std::max(error, -std::exchange(now.from, 0));
  }
  const double range_before = size_of(hull_of(range_, previewed_range_));
  range_ = hull_of(range_, now);
  const auto relative = [&] {
    return error / (tolerance_of_a_step(*problem_.tolerance, problem_.order()) *
                    size_of(hull_of(range_, previewed_range_)));
  };
  if (relative() > 1 && size_of(range_) > 1.25 * range_before) preview_range(step);
  return std::max(relative(), splitting);
}

// Takes the step whole, discards it, and takes it in two halves.
void ConductionModel::take_doubled_step(double t, double dt) {
  const double theta = 1.0 / problem_.order();
  std::vector<double> times_of_walls;
  for (ConductionModel* model : coupled_) {
    times_of_walls.push_back(model->state_->walls_now.time);
    model->estimator_->keep_start();
  }
  take_theta_step(t, dt, theta);
  for (std::size_t n = 0; ConductionModel * model : coupled_) {
    const EnergyBalance energy = model->energy_;
    model->finish_solves();
    model->energy_ = energy;
    model->has_tracked_in_step_ = false;
    model->estimator_->return_to_start();
    model->move_walls_to(times_of_walls[n++]);
  }

  take_theta_step(t, dt / 2, theta, {0, 0.5});
  for (ConductionModel* model : coupled_) model->estimator_->keep_start();
  take_theta_step(t + dt / 2, dt / 2, theta, {0.5, 1});
}

// One backward Euler step with the mean loads gives a weighted mean of the temperatures to come. It is tried
// once for each output time. With materials that vary in time, or a nonlinear problem, it would be no such
// mean.
void ConductionModel::preview_range(Interval step) {
  const double t = step.to;
  if (previewed_until_ >= horizon_ || !(t < horizon_) || std::isinf(horizon_) ||
      state_->materials.varies_in_time() || problem_.is_nonlinear())
    return;
  previewed_until_ = horizon_;
  last_shift_.reset();
  previewed_range_ = hull_of(previewed_range_,
                             estimator_->preview({*state_, hold_data({{t, horizon_}}), 1 / (horizon_ - t)}));
  // The preview has replaced the loads' tables by those of their means, but results read the present ones.
  hold_data(Period::at(period_of(step, 1).inner.to));
}

void ConductionModel::take_theta_step(double t, double dt, double theta, Interval share) {
  take_stage(period_of({t, t + dt}, theta), theta, dt, share);
}

// The first stage takes whatever of each load's mean the second, at the step's end, leaves over.
void ConductionModel::take_tr_bdf2_step(double t, double dt) {
  constexpr double d = tr_bdf2_diagonal;
  Period first = period_of({t, t + dt}, d);
  first.is_first_stage = true;
  const auto add_to_estimate = [&](int stage) {
    for (std::size_t n = 0; n < coupled_.size() && estimator_; ++n)
      coupled_[n]->estimator_->add_stage(stage, 1 / (d * dt), nonlinear_ ? nonlinear_->absorbed(n) : In{});
  };
  if (estimator_) {
    for (ConductionModel* model : coupled_)
      model->stage_.emplace(
          Step{*model->state_, model->hold_data(Period::at(first.inner.from)), 1 / (d * dt)});
    if (nonlinear_) nonlinear_->linearise();
    for (ConductionModel* model : coupled_) model->estimator_->start_embedded(*model->stage_);
  }
  take_stage(first, d / (1 - d), (1 - d) * dt, {0, 1 - d});
  add_to_estimate(0);
  take_stage(Period::at(first.inner.to), 1, d * dt, {1 - d, 1});
  add_to_estimate(1);
}

void ConductionModel::take_stage(const Period& period, double theta, double duration, Interval share) {
  for (ConductionModel* model : coupled_)
    model->stage_.emplace(Step{*model->state_, model->hold_data(period), 1 / (theta * duration), theta,
                               duration, period.whole.to});
  if (nonlinear_) return solve_nonlinear_stage(period, share);
  const auto timed = context_.timers().time(Phase::solve);
  // The two stages of TR-BDF2 differ by rounding.
  if (last_shift_ && std::fabs(stage_->shift / *last_shift_ - 1) < 1e-15 && period.is_instant())
    stage_->shift = *last_shift_;
  const bool ends_step = share.to == 1;
  for (ConductionModel* model : coupled_)
    model->add_tracked_flows(model->stage_->walls, share.length() * (1 - theta));
  begin_solves(ends_step);
  for (ConductionModel* model : coupled_) {
    if (!period.is_first_stage && !period.is_instant()) model->move_walls_to(period.inner.to);
    if (ends_step)
      model->stepper_->resolve_wall_flows(context_,
                                          {*model->state_, model->state_->walls_now, stage_->shift});
    model->add_tracked_flows(model->stage_->walls, share.length() * theta);
  }
}

// The first stage of TR-BDF2 hands its extrapolation on as heat, since its temperature could lie beyond the
// range of a property.
void ConductionModel::solve_nonlinear_stage(const Period& period, Interval share) {
  const bool is_second_stage = problem_.scheme == Scheme::tr_bdf2 && !period.is_first_stage;
  solve_nonlinear(is_second_stage ? 1 / tr_bdf2_diagonal - 2 : 0, share.to == 1);
  for (ConductionModel* model : coupled_) model->add_tracked_flows(model->stage_->walls, share.length());
  if (period.is_first_stage) return;
  if (stage_->theta < 1) nonlinear_->extrapolate(1 / stage_->theta - 1);
  for (std::size_t n = 0; ConductionModel * model : coupled_) {
    model->queued_.back().outcome = nonlinear_->outcome(n++);
    if (!period.is_instant()) model->move_walls_to(period.inner.to);
    model->state_->walls.linearise(context_, model->state_->walls_now);
  }
}

// Chosen steps need the iteration only to stay well below their own error.
void ConductionModel::solve_nonlinear(double owed, bool ends_step) {
  const double tolerance = problem_.tolerance
                               ? 0.03 * tolerance_of_a_step(*problem_.tolerance, problem_.order())
                               : 10 * problem_.stopping.tolerance;
  nonlinear_->solve({std::max(tolerance, 1e-10), problem_.tolerance.has_value(), owed});
  for (std::size_t n = 0; ConductionModel * model : coupled_)
    model->queued_.push({stage_->duration, stage_->end, model->state_->sources.supply().net, ends_step,
                         nonlinear_->outcome(n++)});
}

void ConductionModel::assemble_materials(double t) {
  const auto timed = context_.timers().time(Phase::assembly);
  stepper_->assemble(context_, *state_, t);
}

void ConductionModel::move_walls_to(double t) {
  if (!walls_held_) return;
  const auto timed = context_.timers().time(Phase::assembly);
  state_->walls.evaluate(context_, Period::at(t), state_->walls_now);
}

BoundaryFaces& ConductionModel::hold_data(const Period& period) {
  if (forcing_.loads.empty() && !walls_held_) return state_->walls_now;
  const auto timed = context_.timers().time(Phase::assembly);
  if (state_->materials.varies_in_time()) {
    state_->materials.check(context_, period.time());
    assemble_materials(period.time());
  }
  if (state_->sources.varies_in_time()) state_->sources.evaluate(context_, period);
  if (state_->reactions.varies_in_time()) state_->reactions.evaluate(context_, period);
  state_->nonlinear_sources.hold(context_, period);
  if (!walls_held_) return state_->walls_now;
  BoundaryFaces& walls = period.is_instant() ? state_->walls_now : *walls_held_;
  state_->walls.evaluate(context_, period, walls);
  return walls;
}

void ConductionModel::begin_solves(bool ends_step) {
  for (ConductionModel* model : coupled_)
    model->stage_->same_matrix = last_shift_ == stage_->shift && model->state_->has_constant_matrix();
  last_shift_ = stage_->shift;
  if (coupled_adi_) {
    coupled_adi_->begin();
  } else if (auto warning = stepper_->begin(context_, *stage_)) {
    warn(std::move(*warning));
  }
  for (ConductionModel* model : coupled_) {
    model->state_->share_temperature(context_);
    model->queued_.push({stage_->duration, stage_->end, model->state_->sources.supply().net, ends_step});
  }
}

// Finishes the solves of the oldest step. A chosen step that overshoots is rejected for its error.
void ConductionModel::finish_solves() {
  const QueuedSolve solve = queued_.front();
  queued_.pop();
  const StepOutcome outcome = solve.outcome ? *solve.outcome : stepper_->finish();
  energy_.stored += outcome.stored;
  energy_.from_sources += solve.duration * (solve.from_sources + outcome.reacted);
  energy_.through_boundaries += solve.duration * outcome.wall_heat;
  if (!std::isfinite(outcome.stored))
    throw NumericalError(fmt::format("the {} is not finite at t = {:g}", problem_.field, solve.end));
  if (outcome.overshot && !problem_.tolerance) {
    throw NumericalError(
        fmt::format("the {} scheme diverged: at t = {:g} its splitting error has taken the {} beyond what "
                    "the inputs can explain; {}",
                    name_of(problem_.scheme), solve.end, problem_.field, remedy_for_splitting));
  }
  if (!solve.ends_step) finish_solves();
}

double ConductionModel::finish_step() {
  if (!queued_.empty()) finish_solves();
  return error_;
}

void ConductionModel::checkpoint(const Archive& archive) {
  archive.field(context_, "field", problem_.grid.box(), state_->temperature);
  if (archive.restores()) state_->share_temperature(context_);
  if (bool has_cut_cells = true; archive.holds("has_cut_cells")) {
    archive.number("has_cut_cells", has_cut_cells);
  } else {
    state_->continue_into_cut_cells(context_);
  }
  archive.number("stored", energy_.stored);
  archive.number("from_sources", energy_.from_sources);
  archive.number("through_boundaries", energy_.through_boundaries);
  archive.number("damped_steps_left", damped_steps_left_);
  archive.number("steps_to_review", steps_to_check_);
  stepper_->checkpoint(context_, archive);
  if (archive.holds("range.from")) {
    archive.number("range.from", range_.from);
    archive.number("range.to", range_.to);
  }
  if (problem_.tolerance) estimator_->checkpoint(archive);
  if ((nonlinear_ || coupled_adi_) && archive.holds("e_foldings")) archive.number("e_foldings", e_foldings_);
  narrow_sources_.checkpoint(archive.part("narrow_sources"));
  // The previewed range outlasts a rejected step, so a snapshot leaves it out.
  if (problem_.tolerance && !archive.is_snapshot()) {
    archive.number("previewed.from", previewed_range_.from);
    archive.number("previewed.to", previewed_range_.to);
    archive.number("previewed.until", previewed_until_);
  }

  double t = state_->walls_now.time;
  archive.number("time_of_walls", t);
  if (!archive.restores()) return;
  move_walls_to(t);
  state_->walls.linearise(context_, state_->walls_now);
}

std::optional<std::string> ConductionModel::inaccuracy() {
  narrow_sources_.examine(context_);
  std::optional<std::string> fault = narrow_sources_.fault(problem_.scheme ? range_ : no_range);
  if (!fault || narrow_sources_.may_refuse()) return fault;
  warn(std::move(*fault));
  return std::nullopt;
}

std::optional<LinearSystem> ConductionModel::last_system() const {
  std::optional<LinearSystem> system = stepper_->last_system(context_);
  if (!system || first_guess_ == 0) return system;
  std::vector<double> of_guess(system->rhs.size());
  system->matrix.multiply(std::vector(of_guess.size(), first_guess_), of_guess);
  std::ranges::transform(system->rhs, of_guess, system->rhs.begin(), std::plus{});
  return system;
}

std::unique_ptr<Quantities> ConductionModel::quantities() { return make_quantities(context_, {this}); }

}  // namespace heptad::conduction
