#include "discretization/models/flow/model.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "discretization/model/min_traffic.hpp"

namespace heptad::flow {
namespace {

constexpr std::array gammas{8.0 / 15, 5.0 / 12, 3.0 / 4};
constexpr std::array zetas{0.0, -17.0 / 60, -5.0 / 12};
constexpr std::array stage_ends{0.0, 8.0 / 15, 2.0 / 3, 1.0};

// No flow recovers from this Courant number, but its values are still finite, so the place can be reported.
constexpr double hopeless_courant = 20;

std::vector<Load> loads_of(const Problem& problem) {
  std::vector<Load> loads;
  const auto add = [&](const Formula& formula, const std::vector<Bounds>& places) {
    if (formula.varies_in_time()) loads.emplace_back(formula, places, LoadRole::sampled);
  };
  for (const Boundary& boundary : problem.boundaries) {
    std::vector<Bounds> places;
    places.reserve(boundary.sides.size());
    for (const int side : boundary.sides) places.push_back(place_in(problem.grid, boundary.bounds, side));
    for (const Obstacle& obstacle : problem.obstacles) {
      if (obstacle.boundary == &boundary - problem.boundaries.data())
        places.push_back(place_in(problem.grid, obstacle.is_outside ? Bounds{} : obstacle.bounds));
    }
    for (const Formula& velocity : boundary.velocity) add(velocity, places);
    add(boundary.pressure, places);
    add(boundary.heat, places);
    if (boundary.inflow && !boundary.holds_temperature) add(*boundary.inflow, places);
  }
  for (const Formula& force : problem.force) add(force, {place_in(problem.grid)});
  if (problem.flow_rate) add(problem.flow_rate->value, {place_in(problem.grid)});
  return loads;
}

// The most that the walls' formulas can ever give, where that is known.
double bound_wall_speed(const Problem& problem) {
  double speed = 0;
  for (const Boundary& boundary : problem.boundaries) {
    for (const Formula& component : boundary.velocity) {
      const double bound = enclose(component, place_in(problem.grid), {0, 1e300}).magnitude();
      if (component.varies_in_time() && bound < 1e30) speed = std::max(speed, bound);
    }
  }
  return speed;
}

class FlowProblem final : public ProblemOf<Problem> {
 public:
  using ProblemOf::ProblemOf;

  bool has_own_surface() const override { return !data_->obstacles.empty(); }

  FrameValues frame_values() const override {
    const int primary = data_->diffusivity ? 5 : 4;
    return {primary + 4 + (data_->timing.average_from ? primary : 0) + (data_->turbulence ? 1 : 0) +
                (data_->conduction && data_->conduction->melts() ? 1 : 0),
            has_own_surface() ? 2 : 0, has_own_surface()};
  }

  // The fastest wall or initial velocity sets the steps. Without one, the count is unknown, and often large.
  std::optional<Workload> workload(double steps) const override {
    double courant_rate = 0;
    const auto admit = [&](const Vector& velocity) {
      for (int a = 0; a < 3; ++a) {
        const double speed = enclose(velocity[a], place_in(grid()), {0, data_->timing.end}).magnitude();
        if (speed < 1e30) courant_rate = std::max(courant_rate, speed / grid().axes[a].mean_width());
      }
    };
    admit(data_->initial_velocity);
    for (const Boundary& boundary : data_->boundaries) admit(boundary.velocity);
    const double likely =
        courant_rate > 0 && data_->timing.has_end ? 30 + courant_rate * data_->timing.end : 1000;
    const bool iterates =
        has_own_surface() && !is_cholesky_likely(grid().box(), data_->solver, Reuse::many_times);
    return Workload{grid().cells(), std::max(steps, likely), iterates ? 400e-9 : 200e-9,
                    iterates ? 1.5e-3 : 0.5e-3};
  }

  // Each field passes through a buffer on its way to a frame.
  MemoryUse memory(const Context& context, bool /*keeps_fields*/) const override {
    MemoryUse use = count_memory(context);
    use.model += grid().partition(context.comm()).own().size() * sizeof(double);
    return use;
  }

  std::unique_ptr<Model> build(Context& context, bool /*keeps_fields*/) const override {
    const auto timed = context.timers().time(Phase::assembly);
    return std::make_unique<FlowModel>(context, data_);
  }

  RunPlan plan(Context& context, const Model* /*built*/) const override {
    const Timing& timing = data_->timing;
    const double bytes = min_traffic::flow(grid().dimensions(), data_->diffusivity.has_value());
    std::vector<TableRow> facts;
    for (const Obstacle& obstacle : data_->obstacles) {
      if (obstacle.part) facts.push_back(facts_of_part(obstacle));
    }
    return {.scheme = "rk3",
            .solver = planned_solver(data_->solver, context.backend()),
            .traffic = {grid().cells(), bytes, Phase::assembly},
            .warnings = data_->warnings,
            .facts = facts,
            .tolerance = timing.tolerance,
            .steady = timing.steady,
            .has_end = timing.has_end};
  }

  std::optional<std::vector<std::string>> validate(
      const Communicator& comm, const std::vector<ResultRequest>& /*results*/) const override {
    if (grid().cells() > 1 << 23) return std::nullopt;
    Context host(Backend::cpu, comm);
    build(host, false);
    return std::vector<std::string>();
  }

  // The Runge-Kutta stages are of third order in time, and implicit diffusion of second order.
  ConvergenceTraits convergence() const override { return {.orders_of_time = Orders{2, 3}}; }

  // The pressure's error must stay below that of the finest level.
  // A study of convergence finds the error of thin boundary layers itself.
  void refine(const LevelRefinement& level) override {
    level.tighten(data_->stopping, 1e-8);
    data_->stage_tolerance.reset();
    if (data_->timing.steady) *data_->timing.steady /= 100;
    data_->results.clear();
  }
};

}  // namespace

std::shared_ptr<AnyProblem> as_any(Problem problem) {
  return std::make_shared<FlowProblem>(std::move(problem));
}

FlowModel::FlowModel(Context& context, std::shared_ptr<const Problem> problem)
    : context_(context),
      shared_problem_(std::move(problem)),
      mesh_(context, problem_),
      state_(context, mesh_, problem_),
      heat_(mesh_.is_conjugate() ? std::make_unique<ConjugateHeat>(context, shared_problem_, mesh_, state_)
                                 : nullptr),
      walls_(context, mesh_, problem_),
      ports_(context, mesh_, problem_),
      projection_(context, mesh_, ports_, problem_),
      sampler_(context, mesh_, problem_),
      stats_(context, mesh_, problem_),
      error_sum_(context, mesh_, state_.stage_output()),
      stability_(problem_, mesh_.is_conjugate()),
      loads_(loads_of(problem_)) {
  if (problem_.turbulence) eddies_.emplace(context, mesh_, *problem_.turbulence);
  for (Load& load : loads_) forcing_.add(load);
  if (heat_) {
    forcing_.add(heat_->model().forcing());
    for (std::string& warning : heat_->model().take_warnings()) warn(std::move(warning));
  }
  for (const Load* load : forcing_.loads) {
    if (problem_.timing.has_end || load->has_ceased(problem_.timing.end, 1e6 * problem_.timing.end, 1e-9))
      continue;
    load->formula().location().refuse(
        "the formula never stops changing, so there is no steady state; give time.end");
  }
  // The faint start of a ramp such as 1 + tanh(t - 20) is rounding, and not worth resolving.
  driven_speed_ = 1e-3 * bound_wall_speed(problem_);
  if (context.is_dry_run()) {
    implicit_.emplace(context, mesh_.partition());  // as the first step that needs it would
    return;
  }
  forcing_bounds_ = bound_forcing(context_, mesh_, state_.in(), 0);
  project_at(0);
  if (heat_) temperatures_ = heat_->model().state().temperature_range(context_);
  if (projection_.enclosures() > 0) {
    warn(fmt::format(
        "obstacles enclose {} of the fluid, where the level of pressure is arbitrary; a force that "
        "depends on such a level is null",
        count_text(projection_.enclosures(), "part")));
  }
  stats_.enqueue(context_, state_.in(), state_.stored_level());
  look_ahead(stats_.take());
}

// An incompressible fluid follows a jump of an inflow at once.
void FlowModel::project_at(double t) {
  const Stage instant{0, 0, 0, t, t, {}};
  StageOutput in_place{{state_.values(0), state_.values(1), state_.values(2), nullptr}, {}};
  ports_.set_velocities(context_, instant, state_.in(), in_place);
  ports_.require_balance(t);
  projection_.project(context_, instant, state_);
  if (eddies_) eddies_->update(context_, state_, t);
}

void FlowModel::take_stage(const Stage& stage) {
  const FlowView flow = state_.in();
  const StageOutput to = state_.stage_output();
  transport(context_, problem_, stage, flow, to);
  if (eddies_) eddies_->add_fluxes(context_, stage, flow, to);
  walls_.correct(context_, stage, flow, to);
  ports_.add_heat(context_, stage, flow, to);
  ports_.set_velocities(context_, stage, flow, to);
  if (stage.has_lines()) {
    if (!implicit_) implicit_.emplace(context_, mesh_.partition());
    implicit_->solve(context_, stage, flow, to, walls_.damping(), mesh_.layout().size());
  }
  if (heat_) heat_->complete(context_, stage, flow, to);
  state_.advance();
  ports_.open(context_, stage, state_);
  if (stage.number == 2 && flow.is_thermal && !heat_ && problem_.advection == Advection::bounded)
    state_.bound_temperature(context_, temperature_bounds({time_ - dt_, time_}));
  projection_.project(context_, stage, state_);
  if (eddies_) eddies_->update(context_, state_, stage.to);
  if (heat_ && stage.number < 2) heat_->follow_streams(context_, stage.to, state_);
}

// The maximum principle: the temperature stays within its range so far and that of its surroundings, on any
// side to which no source or flux can drive it.
Interval FlowModel::temperature_bounds(Interval step) const {
  Interval bounds = temperatures_;
  const auto admit = [&](const Formula& formula, bool is_input) {
    const Enclosure range = enclose(formula, place_in(problem_.grid), step);
    if (is_input ? !(range.lo >= 0) : std::isnan(range.lo)) bounds.from = Interval{}.from;
    if (is_input ? !(range.hi <= 0) : std::isnan(range.hi)) bounds.to = Interval{}.to;
    if (!is_input) bounds = {std::min(bounds.from, range.lo), std::max(bounds.to, range.hi)};
  };
  if (problem_.advection == Advection::central || !problem_.conduction) return {};
  for (const Boundary& boundary : problem_.boundaries) {
    if (boundary.inflow) admit(*boundary.inflow, false);
  }
  for (const conduction::Boundary& boundary : problem_.conduction->boundaries) {
    if (boundary.has_outside()) admit(boundary.value, false);
    admit(boundary.input(), true);
    if (boundary.radiation) admit(boundary.radiation->ambient, false);
    if (boundary.has_nonlinear_input()) return {};
  }
  for (const conduction::Region& region : problem_.conduction->regions) {
    if (!region.terms.empty()) return {};
  }
  for (const Formula* heating : conduction::heating_of(problem_.conduction->regions)) {
    if (heating != nullptr) admit(*heating, true);
  }
  return bounds;
}

void FlowModel::enqueue_step(double t, double dt) {
  const auto timed = context_.timers().time(Phase::assembly);
  ++steps_;
  time_ = t + dt;
  dt_ = dt;
  const Interval inner = within_jumps(forcing_.signals, {t, t + dt});
  if (has_staircase_) state_.clear_closed_faces(context_);
  if (std::exchange(has_staircase_, false) || jumps_in(forcing_.signals, {t, t + dt})) project_at(inner.from);
  const auto time_at = [&](int n) { return std::clamp(t + stage_ends[n] * dt, inner.from, inner.to); };
  const Point implicit = stability_.implicit_axes(dt);
  ports_.survey_openings(context_, state_.in(), pressure_time_);
  for (int n = 0; n < 3; ++n) {
    const double before = n == 0 ? std::exchange(pressure_time_, 0.5 * (time_at(2) + time_at(3)))
                                 : 0.5 * (time_at(n - 1) + time_at(n));
    take_stage({n, gammas[n] * dt, zetas[n] * dt, time_at(n), time_at(n + 1), implicit, before});
    if (n < 2 && steps_to_estimate_ == 0) error_sum_.add(context_, n, state_.in(), state_.stage_output());
  }
  if (heat_) conducted_ = heat_->conduct(context_, t, dt, temperature_bounds({t, t + dt}), state_);
  stats_.enqueue(context_, state_.in(), state_.stored_level());
  sampler_.add_to_averages(context_, state_.in(), time_, dt);
}

// The speed of a fluid that a force cannot move is rounding, so a trace of the driven speed stands in for it.
FieldSizes FlowModel::scales() const {
  const auto [coldest, hottest] = temperatures_;
  return {std::max(top_speed_, 1e-6 * driven_speed_) + 1e-300,
          std::max(hottest - coldest, 1e-6 * driven_rise_) +
              1e-9 * std::max(std::fabs(coldest), std::fabs(hottest)) + 1e-300};
}

double FlowModel::finish_step() {
  const auto timed = context_.timers().time(Phase::assembly);
  FlowStats stats = stats_.take();
  if (!failure().empty()) return conducted_.error;
  if (heat_) stats.temperature = conducted_.range;
  if (!loads_.empty()) ports_.require_balance(time_);
  state_.set_level(stats.mean_pressure);
  widen_ranges(stats.speed, stats.temperature);
  double error = 0;
  if (steps_to_estimate_-- == 0) {
    const auto [errors, change] = error_sum_.finish(context_, state_.in(), state_.stage_output());
    error = std::max(errors.velocity / scales().velocity,
                     (errors.temperature + conducted_.clipped) / scales().temperature) /
            problem_.timing.tolerance;
    error = std::max(error, conducted_.error);
    const bool may_skip = error < small_error && forcing_.loads.empty() && steps_ >= steps_per_estimate;
    steps_to_estimate_ = may_skip ? steps_per_estimate - 1 : 0;
    if (std::isinf(stats.courant_rate)) error = stats.courant_rate;
    const double duration = (gammas[2] + zetas[2]) * dt_;
    if (error <= 1)
      judge_steadiness({change.velocity, change.temperature + conducted_.rate * duration}, duration);
  }
  look_ahead(stats);
  if (error <= 1) {
    require_sanity(stats);
    record_layers();
  }
  return error;
}

// The linear solver is that of the pressure.
const SolverStats& FlowModel::stats() const {
  report_ = projection_.report();
  if (heat_) report_.nonlinear_iterations = heat_->model().stats().nonlinear_iterations;
  return report_;
}

void FlowModel::checkpoint(const Archive& archive) {
  state_.checkpoint(context_, archive);
  projection_.checkpoint(context_, archive);
  sampler_.checkpoint(context_, archive);
  archive.number("time", time_);
  archive.number("steps", steps_);
  if (heat_) heat_->checkpoint(context_, archive, time_, state_);
  if (eddies_ && archive.restores()) eddies_->update(context_, state_, time_);
  if (archive.holds("pressure_time")) {
    archive.number("pressure_time", pressure_time_);
    archive.number("eddy_stiffness", eddy_stiffness_);
  } else {
    pressure_time_ = time_;
    has_staircase_ = mesh_.body().is_cut_anywhere();
  }
  if (problem_.conduction) checkpoint_layers(archive.part("layers"));
  // Format 1 has none of the rest. The ranges start anew from its fields, and so does the way to a steady
  // state.
  if (!archive.holds("top_speed")) {
    stats_.enqueue(context_, state_.in(), state_.stored_level());
    return look_ahead(stats_.take());
  }
  archive.number("longest_step", longest_step_);
  archive.number("steps_to_estimate", steps_to_estimate_);
  archive.number("top_speed", top_speed_);
  archive.number("coldest", temperatures_.from);
  archive.number("hottest", temperatures_.to);
  archive.number("driven_speed", driven_speed_);
  archive.number("driven_rise", driven_rise_);
  archive.number("horizon", horizon_);
  for (std::size_t n = 0; n < 2; ++n) {
    approaches_[n].checkpoint(archive.part("approach", n));
    plateaus_[n].checkpoint(archive.part("plateau", n));
  }
  stability_.follow(top_speed_, eddy_stiffness_);
  // A restart with a later end may include a change of forcing that the first run did not reach.
  is_steady_ = problem_.timing.steady && has_settled(*problem_.timing.steady, problem_.timing.end);
}

void FlowModel::widen_ranges(double speed, Interval temperature) {
  top_speed_ = std::max(top_speed_, speed);
  temperatures_ = {std::min(temperatures_.from, temperature.from),
                   std::max(temperatures_.to, temperature.to)};
}

// Each load is sampled at its next peak, so that its first stirrings are not resolved for their own sake.
void FlowModel::head_for(double horizon, bool /*is_end*/) {
  if (time_ >= horizon || std::exchange(horizon_, horizon) == horizon) return;
  for (const Load& load : loads_) {
    const ForcingBounds ahead =
        bound_forcing(context_, mesh_, state_.in(), load.time_of_peak({time_, horizon}));
    if (!std::isfinite(ahead.courant_rate + ahead.acceleration_rate)) continue;
    driven_rise_ = std::max(driven_rise_, stability_.driven_rise(ahead, horizon - time_));
    widen_ranges(ahead.speed, ahead.temperature);
    driven_speed_ = std::max(driven_speed_, stability_.driven_speed(ahead, temperatures_));
  }
}

// A wall that starts to move with the next step must already limit it.
void FlowModel::look_ahead(FlowStats stats) {
  const Timing& timing = problem_.timing;
  if (!loads_.empty()) forcing_bounds_ = bound_forcing(context_, mesh_, state_.in(), time_ + 1e-3 * dt_);
  widen_ranges(stats.speed, stats.temperature);
  widen_ranges(forcing_bounds_.speed, forcing_bounds_.temperature);
  driven_speed_ = std::max(driven_speed_, stability_.driven_speed(forcing_bounds_, temperatures_));
  if (heat_ && mesh_.body().is_cut_anywhere())
    stats.courant_rate = std::max(stats.courant_rate, heat_->courant_rate(context_, state_.in()));
  if (eddies_) eddy_stiffness_ = eddies_->stiffness(context_, state_.in());
  stability_.follow(top_speed_, eddy_stiffness_);
  const double negligible = std::min(1e-3 * timing.tolerance, timing.steady.value_or(1));
  constexpr double never = std::numeric_limits<double>::max();
  const bool has_all_settled = has_settled(negligible, never);
  const bool is_passive = problem_.buoyancy == Point{};
  longest_step_ = stability_.longest_step(
      stats, forcing_bounds_,
      {has_all_settled || (is_passive && has_velocity_settled(negligible, never)), has_all_settled});
}

void FlowModel::require_sanity(const FlowStats& stats) const {
  const double courant = stats.courant_rate * dt_;
  const bool is_stalled = longest_step_ * max_steps < time_ ||
                          (problem_.timing.has_end && max_steps < stats.courant_rate * problem_.timing.end);
  if (courant < hopeless_courant && !is_stalled) return;
  std::string symptom = fmt::format("the Courant number has reached {:.3g}", courant);
  if (is_stalled)
    symptom =
        fmt::format("the speed is {:.3g}, and the step has shrunk to {:.3g}", stats.speed, longest_step_);
  if (!std::isfinite(courant)) symptom = "a value is beyond 1e30, or not a number";
  throw NumericalError(fmt::format(
      "the flow blew up in step {}, at t = {:g} and at {}: {}; lower time.cfl, or refine the grid there",
      steps_, time_, locate_fastest(context_, mesh_, state_.in(), stats.courant_rate), symptom));
}

// The rates of change were measured over the last 15 % of the time, so the loads must have ceased by then.
// A flow that does not change at all needs only that no load switches at this instant.
bool FlowModel::has_velocity_settled(double share, double until) const {
  const bool is_unchanging = approaches_[0].change_to_come() == 0 && approaches_[1].change_to_come() == 0;
  const double since = (is_unchanging ? 1 - 1e-9 : 0.85) * time_;
  return approaches_[0].change_to_come() <= share * scales().velocity &&
         std::ranges::all_of(forcing_.loads,
                             [&](const Load* load) { return load->has_ceased(since, until, share); });
}

bool FlowModel::has_settled(double share, double until) const {
  return approaches_[1].change_to_come() <= share * scales().temperature &&
         has_velocity_settled(share, until);
}

// A flow has no steady state if its change stays level after many passages through the domain. If it gains
// heat or speed without end, its range grows too, and only the time of diffusion tells.
void FlowModel::judge_steadiness(FieldSizes change, double duration) {
  const Timing& timing = problem_.timing;
  if (change.velocity <= 1e-14 * std::max(top_speed_, driven_speed_)) change.velocity = 0;
  if (change.temperature <= 1e-14 * std::max(-temperatures_.from, temperatures_.to)) change.temperature = 0;
  approaches_[0].add(time_, change.velocity / duration);
  approaches_[1].add(time_, change.temperature / duration);
  is_steady_ = timing.steady && has_settled(*timing.steady, timing.end);
  if (timing.has_end || is_steady_) return;

  const double rate =
      std::max(change.velocity / scales().velocity, change.temperature / scales().temperature) / duration;
  const bool is_driven_steadily = std::ranges::all_of(
      forcing_.loads, [&](const Load* load) { return load->has_ceased(time_, timing.end, *timing.steady); });
  plateaus_[0].add(time_, is_driven_steadily ? rate : 0);
  plateaus_[1].add(time_, is_driven_steadily
                              ? (change.temperature > 0 ? change.temperature : change.velocity) / duration
                              : 0);
  if ((plateaus_[0].is_reached() && time_ * top_speed_ > 30 * problem_.longest_side()) ||
      (plateaus_[1].is_reached() &&
       time_ > (heat_ ? heat_->slowest_time(context_) : problem_.diffusion_time()))) {
    throw NumericalError(
        fmt::format("the flow has no steady state: at t = {:g} it still changes by {:.2g} of its "
                    "range in a unit of time, and that has stopped falling; "
                    "give time.end, and average the results with `over_time`",
                    time_, rate));
  }
}

}  // namespace heptad::flow
