// `model: denoise`: takes the iterations, and judges where they end.
#include <fmt/format.h>

#include "discretization/model/host_quantities.hpp"
#include "discretization/models/denoise/iteration.hpp"

namespace heptad::denoise {
namespace {

// The penalties change only between stages, since each change factors a matrix.
constexpr int stages = 20;

// Objectives that differ by less than this share count as equal.
constexpr double slack = 0.01;

// At slopes far above 1, lowering a peak hardly lowers its curvature.
constexpr double steep_slope = 10;

class DenoiseModel final : public Model {
 public:
  DenoiseModel(Context& context, std::shared_ptr<const Problem> problem)
      : context_(context), problem_(std::move(problem)), method_(context, *problem_) {}

  void solve() override;
  std::optional<std::string> inaccuracy() override;
  std::unique_ptr<Quantities> quantities() override { return std::make_unique<Measurements>(*this); }
  const SolverStats& stats() const override { return stats_; }
  std::vector<NamedField> fields() const override { return {{field_names[0], method_.image().to_host()}}; }
  std::vector<NamedField> constant_fields() const override {
    return {{field_names[1], method_.noisy().to_host()}};
  }

  static SolverStats solver() { return {"admm", "direct", ""}; }

 private:
  class Measurements final : public HostQuantities {
   public:
    explicit Measurements(const DenoiseModel& model)
        : HostQuantities(model.context_, model.problem_->grid), model_(model) {}

    std::vector<std::string> field_names() const override {
      return {denoise::field_names.begin(), denoise::field_names.end()};
    }

    Monitor own_result(const ResultRequest& request) override {
      const double& value = request.name == result_names[0] ? model_.objective_ : model_.start_.objective;
      return {.value = [&value](std::span<const double> /*record*/, std::size_t /*n*/) { return value; }};
    }

   private:
    std::vector<double> cell_values(int field) const override {
      return (field == 0 ? model_.method_.image() : model_.method_.noisy()).to_host();
    }

    const DenoiseModel& model_;
  };

  bool has_work() const { return start_.objective > 0; }

  Context& context_;
  std::shared_ptr<const Problem> problem_;
  AugmentedLagrangian method_;
  const ImageStatistics& start_ = method_.statistics();
  SolverStats stats_ = solver();
  double objective_ = start_.objective;
};

// The residual is the largest of three shares of the objective: its change in the last tenth of the run, the
// part that the unmet constraints cause, and its excess over that of the noisy image.
void DenoiseModel::solve() {
  if (!has_work()) return;
  const auto timed = context_.timers().time(Phase::solve);
  double earlier = 0;
  for (int stage = 0; stage < stages; ++stage) {
    if (stage == stages - stages / 10) earlier = method_.objective().value;
    method_.set_penalties(method_.penalties_at(1.0 * stage / stages));
    for (; stats_.iterations < Count{problem_->iterations} * (stage + 1) / stages; ++stats_.iterations)
      method_.iterate();
  }
  const auto [last, split] = method_.objective();
  if (!std::isfinite(last))
    throw NumericalError(
        "the weight, the cells and the image differ too much in scale for double precision; choose units in "
        "which the cells and the image's range are near 1");
  stats_.residual =
      std::max({std::fabs(last - earlier), std::fabs(last - split), last - start_.objective}) / last;
  objective_ = std::min(last, start_.objective);
  if (last > start_.objective) method_.return_to_noisy();
}

// Rounds to one digit, so that it prints as 900 rather than 9e+02.
double roughly(double value) { return std::stod(fmt::format("{:.1g}", value)); }

std::optional<std::string> DenoiseModel::inaccuracy() {
  if (!has_work()) return std::nullopt;
  // With this weight, the curvature of the noise costs more than the distance to a smooth image.
  const double usual = 0.5 * start_.slope * std::hypot(1, start_.slope) * std::pow(method_.width(), 3);
  const std::string advice =
      fmt::format("for this image and these cells, try a `weight` near {}", roughly(usual));
  if (objective_ > (1 + slack) * start_.flat_objective && problem_->weight > usual)
    return fmt::format(
        "the weight is so large that a constant image has the lower objective, {:.4g} against {:.4g}; {}",
        start_.flat_objective, objective_, advice);
  if (stats_.residual > slack)
    return fmt::format(
        "the objective has not settled in {}: it is uncertain by {:.2g} %; raise `solver.iterations`{}",
        count_text(stats_.iterations, "iteration"), 100 * stats_.residual,
        std::fabs(std::log10(problem_->weight / usual)) > 1 ? ", or, " + advice : "");
  // A steep image should be scaled first, which changes the weight that suits it.
  const bool is_steep = start_.slope > steep_slope;
  const std::string remedy = is_steep ? "" : "; " + advice;
  if (objective_ > (1 - slack) * start_.flat_objective)
    warn("the weight is so large that the result is almost constant" + remedy);
  else if (objective_ > (1 - slack) * start_.objective && problem_->weight < usual / 10)
    warn("the weight is so small that the image hardly changes" + remedy);
  if (is_steep)
    warn(fmt::format(
        "the image's typical slope is {}, at which local minima may keep specks of noise; multiply the "
        "image by about {}, as with an array's `scale`, and try a `weight` near {}",
        roughly(start_.slope), roughly(1 / start_.slope), roughly(std::pow(method_.width(), 3))));
  return std::nullopt;
}

class DenoiseProblem final : public ProblemOf<Problem> {
 public:
  using ProblemOf::ProblemOf;

  FrameValues frame_values() const override { return {1, 1}; }

  std::optional<Workload> workload(double /*steps*/) const override {
    return Workload{grid().cells(), 1.0 * data_->iterations, 40e-9, 60e-6};
  }

  // The direct solver allocates when it factors, which a dry run cannot do.
  MemoryUse memory(const Context& context, bool /*keeps_fields*/) const override {
    const Partition partition = grid().partition(context.comm());
    MemoryUse use = count_memory(context);
    use.model += sizeof(double) * DirectSolver::vector_count(partition) * Layout(partition.own()).size();
    return use;
  }

  std::unique_ptr<Model> build(Context& context, bool /*keeps_fields*/) const override {
    return std::make_unique<DenoiseModel>(context, data_);
  }

  RunPlan plan(Context& /*context*/, const Model* /*built*/) const override {
    return {.solver = DenoiseModel::solver(), .own_steps = count_text(data_->iterations, "iteration")};
  }

  std::optional<std::vector<std::string>> validate(
      const Communicator& comm, const std::vector<ResultRequest>& /*results*/) const override {
    if (grid().cells() > 1 << 22) return std::nullopt;
    Context host(Backend::cpu, comm);
    build(host, false);
    return std::vector<std::string>();
  }

  // Forward differences are of first order.
  ConvergenceTraits convergence() const override {
    return {.orders = {.space = 1}, .results_share_a_scale = false};
  }

  void refine(const LevelRefinement& level) override {
    data_->iterations = static_cast<int>(std::min(1e9, 1.0 * data_->iterations * level.cell_parts));
  }
};

}  // namespace

std::shared_ptr<AnyProblem> as_any(Problem problem) {
  return std::make_shared<DenoiseProblem>(std::move(problem));
}

}  // namespace heptad::denoise
