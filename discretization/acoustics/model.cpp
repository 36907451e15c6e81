#include "discretization/acoustics/model.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "discretization/model/min_traffic.hpp"
#include "solvers/runtime/reduce.hpp"

namespace heptad::acoustics {
namespace {

Medium lay_out(Context& context, const Problem& problem) {
  const auto timed = context.timers().time(Phase::assembly);
  return {context, problem};
}

// A dry run has no speeds to plan by, so it counts the scheme that takes the most memory.
Plan plan_in(Context& context, const Medium& medium) {
  const Scheme scheme = medium.domain().problem().scheme;
  if (context.is_dry_run())
    return {.scheme = scheme == Scheme::automatic ? Scheme::lax_wendroff : scheme,
            .splitting = {medium.domain().axes()}};
  const auto timed = context.timers().time(Phase::assembly);
  return plan_run(context, medium);
}

HEPTAD_KERNEL void raise_to_pressure(Index c, Pressure pressure, Index corner, Index next_shot, int batch,
                                     Out peak) {
  double largest = peak[c];
  for (int n = 0; n < batch; ++n)
    largest = std::max(largest, std::fabs(pressure[c + corner + n * next_shot]));
  peak[c] = largest;
}

// Adds what a checkpoint needs beside the fields: the choices that the next run must make again. Formats 1 to
// 4 lack them.
void checkpoint_choices(const Archive& archive, Problem& problem) {
  archive.number("scheme", problem.scheme);
  archive.number("order", problem.order);
  archive.number("band.from", problem.band.from);
  archive.number("band.to", problem.band.to);
  archive.number("speed_frequency", problem.speed_frequency);
  for (int side = 0; side < side_count; ++side) archive.number(side_names[side], problem.sides[side].layer);
}

HEPTAD_KERNEL Sum size_of(Index c, Pressure pressure) { return {std::fabs(pressure[c])}; }

std::vector<TableRow> facts_of(const Plan& plan, const Problem& problem) {
  std::vector<TableRow> facts{
      {"limit",
       fmt::format("explicit steps of order {} in space are stable up to a step of {:.4g}",
                   problem.has_wide_lines() ? 2 : plan.solver.order, rounded_down(plan.explicit_limit, 4))}};
  if (const std::optional<Resolution>& found = plan.resolution) {
    facts.push_back(
        {"resolution",
         fmt::format("{:.3g} points per wavelength and {:.0f} steps per period, at the frequency {:.3g}",
                     found->points_per_wavelength, found->steps_per_period, found->frequency)});
    facts.push_back({"phase error",
                     fmt::format("up to {:.3g} % of the speed at that frequency", 100 * found->speed_error)});
    const ErrorEstimate& error = plan.error;
    facts.push_back({"error", fmt::format("about {:.2g} % of a trace's peak: {:.2g} from the grid, {:.2g} "
                                          "from the steps, {:.2g} from absorbing layers and Q",
                                          100 * error.total(), 100 * error.of_grid, 100 * error.of_steps,
                                          100 * (error.of_layers + error.of_attenuation))});
  }
  std::vector<std::string> layers;
  for (int side = 0; side < side_count; ++side) {
    if (const int cells = problem.sides[side].layer; cells > 0)
      layers.push_back(fmt::format("{} at {}", cells, side_names[side]));
  }
  if (!layers.empty()) facts.push_back({"layers", fmt::format("cells: {}", fmt::join(layers, ", "))});
  for (const Region& region : problem.regions) {
    if (region.part) facts.push_back(facts_of_part(region));
  }
  return facts;
}

class WaveProblem final : public ProblemOf<Problem> {
 public:
  using ProblemOf::ProblemOf;

  FrameValues frame_values() const override {
    return {(data_->shots.empty() ? 1 : 0) + (data_->keeps_peak ? 1 : 0),
            (data_->shows_speed() ? 1 : 0) + (data_->density_varies() ? 1 : 0)};
  }

  // Where the speed has no known bound, the waves are taken to cross the grid once.
  std::optional<Workload> workload(double steps) const override {
    const Box whole = PaddedDomain(*data_).whole();
    const double speed = enclose(data_->speed, place_in(grid()), {0, 0}).magnitude();
    constexpr double steps_of_set_up = 30;
    double crossed = 0;
    for (const Axis& axis : grid().axes) {
      if (axis.cells() > 1)
        crossed = std::max(crossed, speed < 1e30 ? speed * data_->end / axis.mean_width() : axis.cells());
    }
    return Workload{whole.size() * std::max<Count>(std::ssize(data_->shots), 1),
                    steps_of_set_up + (data_->has_fixed_steps ? steps : std::max(steps, 4 * crossed)),
                    3e-9 * grid().dimensions(), 25e-6};
  }

  // Each field passes through a buffer on its way to a frame.
  MemoryUse memory(const Context& context, bool /*keeps_fields*/) const override {
    MemoryUse use = count_memory(context);
    use.model += grid().partition(context.comm()).own().size() * sizeof(double);
    return use;
  }

  std::unique_ptr<Model> build(Context& context, bool /*keeps_fields*/) const override {
    return std::make_unique<WaveModel>(context, data_);
  }

  // The count of cells includes the absorbing layers, which are stepped too.
  RunPlan plan(Context& context, const Model* built) const override {
    const Plan plan =
        built != nullptr ? dynamic_cast<const WaveModel&>(*built).plan() : plan_of(context, *data_);
    double bytes =
        min_traffic::leapfrog * (plan.scheme == Scheme::lax_wendroff ? 2 : 1) / (data_->is_single ? 2 : 1);
    if (plan.scheme == Scheme::adi) bytes = min_traffic::wave_adi(grid().dimensions());
    return {.scheme = plan.solver.method,
            .solver = plan.solver,
            .traffic = {PaddedDomain(*data_).whole().size(), bytes},
            .warnings = plan.warnings,
            .facts = facts_of(plan, *data_),
            .step = plan.step,
            .error_estimate = plan.error.total(),
            .refusal = plan.refusal};
  }

  // Before format 5, layers were 20 cells thick by default, and a stretched grid was of order 2.
  void resume_from(const Archive& archive) override {
    Problem& problem = *data_;
    problem.accepts_any_error = true;
    if (archive.holds("scheme")) return checkpoint_choices(archive, problem);
    for (Side& side : problem.sides) side.layer = side.is_chosen ? 20 : side.layer;
    if (!problem.grid.is_uniform()) problem.order = 2;
  }

  void share_shots(int most) override { data_->most_shots_at_once = most; }

  ConvergenceTraits convergence() const override {
    return {.orders = {.space = data_->has_wide_lines() ? 4 : data_->order_used()}};
  }

  // An absorbing layer keeps its thickness. All levels take one scheme, whatever their errors.
  void refine(const LevelRefinement& level) override {
    Problem& problem = *data_;
    problem.every.reset();
    problem.step = level.step;
    problem.has_fixed_steps = problem.accepts_any_error = true;
    if (problem.scheme == Scheme::automatic) problem.scheme = Scheme::lax_wendroff;
    for (Side& side : problem.sides) side.layer *= side.is_chosen ? 1 : level.cell_parts;
  }

  std::optional<double> stability_limit(Context& context) const override {
    if (data_->scheme == Scheme::adi) return std::nullopt;
    return statistics_of_medium(context, lay_out(context, *data_)).explicit_limit;
  }
};

}  // namespace

std::shared_ptr<AnyProblem> as_any(Problem problem) {
  return std::make_shared<WaveProblem>(std::move(problem));
}

Plan plan_of(Context& context, const Problem& problem) { return plan_in(context, lay_out(context, problem)); }

WaveModel::WaveModel(Context& context, std::shared_ptr<const Problem> problem)
    : context_(context),
      problem_(std::move(problem)),
      medium_(lay_out(context, *problem_)),
      plan_(plan_in(context, medium_)) {
  if (problem_->keeps_peak) peak_ = Field<>(context, medium_.geometry().box());
  fire({});
}

// The old fields go first, so that the memory never holds both.
void WaveModel::fire(const std::vector<Point>& shots) {
  const auto timed = context_.timers().time(Phase::assembly);
  stepper_.reset();
  sources_.emplace(context_, medium_, plan_.scheme, shots);
  stepper_ = plan_.scheme == Scheme::adi
                 ? std::make_unique<Strang>(context_, medium_, plan_.splitting)
                 : make_explicit_stepper(context_, medium_, plan_.scheme, plan_.crossing_rates);
  time_ = 0;
  note_peak();
}

void WaveModel::enqueue_step(double t, double dt) {
  const auto timed = context_.timers().time(Phase::solve);
  sources_.value().advance_to(context_, t + dt / 2, dt);
  stepper_->step(context_, dt, sources_.value());
  note_peak();
  time_ = t + dt;
  checked_ = false;
}

void WaveModel::note_peak() {
  if (!peak_) return;
  const PaddedDomain& domain = medium_.domain();
  for_each<raise_to_pressure>(context_, peak_.box(), pressure(), domain.inner().lo,
                              unit(domain.batch_axis().value_or(2)), domain.batch(), peak_.out());
}

std::vector<double> WaveModel::peak() const { return peak_ ? peak_.to_host() : std::vector<double>(); }

void WaveModel::raise_peak(const std::vector<double>& values) {
  std::vector<double> raised = peak();
  if (raised.empty()) return;
  std::ranges::transform(raised, values, raised.begin(), [](double a, double b) { return std::max(a, b); });
  peak_ = Field<>(context_, peak_.box(), raised);
}

// All schemes are stable, so one check suffices for all the queued steps.
double WaveModel::finish_step() {
  if (std::exchange(checked_, true)) return 0;
  const auto timed = context_.timers().time(Phase::solve);
  if (std::isfinite(
          reduce<size_of>(context_, medium_.domain().batched(medium_.domain().own_inner()), pressure())[0]))
    return 0;
  throw NumericalError(
      fmt::format("by t = {:g} the {} is not finite; check that the sources are finite, and "
                  "that speeds and densities are not extremely unequal",
                  time_, problem_->names[0]));
}

void WaveModel::checkpoint_plan(const Archive& archive) const {
  Problem chosen = *problem_;
  chosen.scheme = plan_.scheme;
  checkpoint_choices(archive, chosen);
}

void WaveModel::checkpoint(const Archive& archive) {
  if (!archive.restores()) checkpoint_plan(archive);
  sources_.value().checkpoint(context_, archive.part("sources"));
  stepper_->checkpoint(context_, archive);
  if (peak_) archive.field(context_, "peak", problem_->grid.box(), peak_);
}

}  // namespace heptad::acoustics
