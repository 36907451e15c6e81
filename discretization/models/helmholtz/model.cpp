// `model: helmholtz`: the response to sources, natural modes, or the states at the surface of a crystal. The
// matrices are assembled and measured on the host, since factoring them on the back end costs hundreds of
// times as much.
#include <fmt/format.h>

#include <numeric>

#include "discretization/model/host_quantities.hpp"
#include "discretization/models/helmholtz/system.hpp"
#include "heptad/errors.hpp"
#include "solvers/blocks/eigenvalues.hpp"
#include "solvers/krylov/refinement.hpp"

namespace heptad::helmholtz {
namespace {

constexpr double two_pi = 2 * std::numbers::pi;

// Beyond these estimates of the relative error, a run fails.
constexpr double hopeless_response = 0.25;
constexpr double hopeless_frequency = 0.1;

Number product_of(const Vector& a, const Vector& b) {
  return std::transform_reduce(a.begin(), a.end(), b.begin(), Number(), std::plus(),
                               [](Number x, Number y) { return std::conj(x) * y; });
}

double mean_by_energy(const std::vector<double>& values, const Vector& unknowns) {
  double sum = 0;
  for (std::size_t n = 0; n < values.size(); ++n) sum += values[n] * std::norm(unknowns[n]);
  return sum / product_of(unknowns, unknowns).real();
}

HostRows<double> real_part(const HostRows<Complex>& matrix) {
  HostRows<double> real{matrix.starts, matrix.columns, std::vector<double>(matrix.values.size())};
  std::ranges::transform(matrix.values, real.values.begin(), &Complex::re);
  return real;
}

bool has_real_modes(const Problem& problem) {
  for (int a = 0; a < 3; ++a) {
    if (problem.phases[a] != 0 && problem.grid.axes[a].cells() > 1) return false;
  }
  return true;
}

// Modes of one frequency come mixed with complex weights. Of each, this keeps the part that adds most to
// those before it.
Vector real_mode(const Vector& mixed, const std::vector<Vector>& before) {
  std::array<Vector, 2> parts;
  for (const Number value : mixed) {
    parts[0].emplace_back(value.real());
    parts[1].emplace_back(value.imag());
  }
  for (Vector& part : parts) {
    for (const Vector& other : before) {
      const Number along = product_of(other, part) / product_of(other, other);
      std::ranges::transform(part, other, part.begin(), [&](Number a, Number b) { return a - along * b; });
    }
  }
  return std::ranges::max(parts, {}, [](const Vector& part) { return product_of(part, part).real(); });
}

// About a tenth of the square of the lowest angular frequency in an empty box.
double lowest_square(const Problem& problem, double speed) {
  double size = 0;
  for (const Axis& axis : problem.grid.axes) size += axis.given ? axis.length() : 0;
  return std::pow(speed / size, 2);
}

// The shift begins a little below 0, which is the frequency of a uniform pressure between rigid walls.
EigenRequest request_for(const Problem& problem, int block, double slowest = 0) {
  const double near = std::pow(two_pi * problem.modes->near, 2);
  const double lowest = lowest_square(problem, slowest);
  return {{block, problem.compression}, problem.modes->count, near, near < lowest ? -near - lowest : 0, true};
}

class HelmholtzModel final : public Model {
 public:
  HelmholtzModel(Context& context, std::shared_ptr<const Problem> problem)
      : context_(context), shared_(std::move(problem)) {
    const auto timed = context.timers().time(Phase::assembly);
    system_ = std::make_unique<System>(problem_);
  }

  void solve() override {
    const auto timed = context_.timers().time(Phase::assembly);
    if (problem_.modes) return find_modes();
    problem_.repeated_side ? find_states() : respond();
  }

  std::unique_ptr<Quantities> quantities() override { return std::make_unique<Measurements>(*this); }
  const SolverStats& stats() const override { return stats_; }
  std::vector<NamedField> fields() const override;
  std::vector<NamedField> constant_fields() const override;
  std::optional<std::string> inaccuracy() override;

 private:
  class Measurements final : public HostQuantities {
   public:
    explicit Measurements(HelmholtzModel& model)
        : HostQuantities(model.context_, model.problem_.grid), model_(model) {}

    std::vector<std::string> field_names() const override {
      return {helmholtz::field_names.begin(), helmholtz::field_names.end()};
    }

    Monitor own_result(const ResultRequest& request) override {
      return {.value = [this, is_error = request.name == "error_estimate"](std::span<const double> /*record*/,
                                                                           std::size_t n) {
        return is_error ? model_.error_ : model_.values_.at(n);
      }};
    }

   private:
    std::vector<double> cell_values(int field) const override {
      std::vector<double> values = model_.part(field, 0);
      std::ranges::transform(values, model_.system_->speeds(), values.begin(),
                             [](double value, double speed) { return speed > 0 ? value : std::nan(""); });
      return values;
    }
    double value_at(int field, const Point& point) override {
      return part_of(model_.system_->pressure_at(model_.solutions_.at(0), point), field);
    }

    HelmholtzModel& model_;
  };

  static double part_of(Number value, int field) {
    return std::array{value.real(), value.imag(), std::abs(value)}[field];
  }
  std::vector<double> part(int field, std::size_t solution) const;
  void respond();
  void find_modes();
  void find_states();

  Context& context_;
  std::shared_ptr<const Problem> shared_;
  const Problem& problem_ = *shared_;
  std::unique_ptr<System> system_;
  SolverStats stats_{"block_cr", "none", ""};
  std::vector<Vector> solutions_;
  std::vector<double> values_;  // the frequencies, or the states
  std::vector<double> state_density_;
  double error_ = 0;
  double dispersion_ = 0;  // a mean of System::dispersion, for the highest frequency
};

// The error is the response to the stencil's own error, so it shows a nearby resonance too.
void HelmholtzModel::respond() {
  const Number omega = problem_.omega();
  const HostRows<Complex> rows = system_->matrix(omega);
  const SparseRows<Complex> matrix(context_, rows);
  BlockReduction<Complex> factors(context_, rows, {system_->block(), problem_.compression});
  factors.factor(context_);
  Buffer<Number> b(context_, system_->sources());
  Buffer<Number> x(context_, b.size());
  const auto solve = [&](const StoppingRule& rule) {
    const SolveReport report = solve_refined(context_, matrix, factors, reinterpret_cast<double*>(b.data()),
                                             reinterpret_cast<double*>(x.data()), rule);
    if (report.succeeded() && report.residual < std::max(rule.tolerance, 1e-5)) return report;
    throw NumericalError(fmt::format(
        "the frequency {:g} is a resonance of the grid, or of a slab of it: the true relative residual stays "
        "at {:.2g}; give a `loss`, or another frequency{}",
        problem_.frequency, report.residual, problem_.compression > 0 ? ", or a lower `compression`" : ""));
  };
  const SolveReport report = solve(problem_.stopping);
  stats_.iterations = report.iterations;
  stats_.residual = report.residual;
  const Vector& p = solutions_.emplace_back(x.to_host());

  const std::vector<double> shares = system_->dispersion(omega.real(), &p);
  const auto within_grid = [&](Vector values) {
    for (std::size_t n = 0; n < values.size(); ++n) values[n] *= shares[n] > 0 ? 1 : 0;
    return values;
  };
  const Vector inner = within_grid(p);
  if (product_of(inner, inner) == 0.0) return;
  dispersion_ = mean_by_energy(shares, inner);
  Vector defect(p.size());
  std::ranges::transform(p, shares, defect.begin(),
                         [&](Number value, double share) { return share * omega * omega * value; });
  b.upload(defect);
  std::ignore = solve({1e-3});
  const Vector error = within_grid(x.to_host());
  error_ = std::sqrt(product_of(error, error).real() / product_of(inner, inner).real());
}

void HelmholtzModel::find_modes() {
  if (problem_.modes->count > system_->active_cells())
    problem_.medium.grid_location.refuse(
        fmt::format("only {} cells hold fluid, so there are no more modes", system_->active_cells()));
  std::vector<double> speeds = system_->speeds();
  std::erase(speeds, 0.0);
  const double slowest = std::ranges::min(speeds);
  const EigenRequest request = request_for(problem_, system_->block(), slowest);
  const HostRows<Complex> stiffness = system_->matrix(0);
  const bool is_real = has_real_modes(problem_);
  const Eigenpairs found =
      is_real ? nearest_eigenvalues(context_, real_part(stiffness), real_part(system_->mass()), request)
              : nearest_eigenvalues(context_, stiffness, system_->mass(), request);
  stats_.iterations = found.solves;
  stats_.residual = found.residual;
  std::vector<double> row_sums(stiffness.rows());
  for (int row = 0; row < stiffness.rows(); ++row) row_sums[row] = stiffness.sum_of_moduli(row);
  for (std::size_t n = 0; n < found.values.size(); ++n) {
    Vector mode(system_->rows());
    std::ranges::transform(found.vectors[n], mode.begin(), &Complex::standard);
    const double square = found.values[n].real();
    const double rounding = std::numeric_limits<double>::epsilon() * mean_by_energy(row_sums, mode);
    if (rounding > 0.01 * std::max(square, lowest_square(problem_, slowest)))
      throw NumericalError(
          "the frequencies are lost in rounding, since the cells are far thinner than the waves are long; "
          "leave out an axis along which nothing varies, or widen its cells");
    values_.push_back(square > 8 * rounding ? std::sqrt(square) / two_pi : 0);
    if (is_real) mode = real_mode(mode, solutions_);
    const Number largest =
        std::ranges::max(system_->pressure(mode), {}, [](Number value) { return std::abs(value); });
    for (Number& value : mode) value /= largest;
    dispersion_ =
        std::max(dispersion_, mean_by_energy(system_->dispersion(two_pi * values_.back(), &mode), mode));
    solutions_.push_back(std::move(mode));
  }
  error_ = dispersion_ / 2;
}

void HelmholtzModel::find_states() {
  const auto found = invert_endless(context_, system_->repeated(problem_.omega()));
  if (!found || !(found->residual < 1e-8))
    throw NumericalError(
        "the reduction of the endless crystal does not converge, since one of its slabs resonates; give a "
        "larger `loss`");
  stats_.iterations = found->steps;
  stats_.residual = found->residual;
  state_density_ = system_->spectral_density(found->corner);
  const Geometry geometry(context_, problem_.grid);
  double states = 0;
  for (unsigned n = 0; double& density : state_density_) {
    density *= 4 * problem_.frequency;
    states += density * geometry.on_host().volume(problem_.grid.box().cell(n++));
  }
  values_ = {states};
  dispersion_ = std::ranges::max(system_->dispersion(problem_.omega().real(), nullptr));
  error_ = dispersion_ / 2;
  if (problem_.sources.empty()) return;
  const Vector rhs = system_->sources();
  Vector& p = solutions_.emplace_back(rhs.size());
  for (std::size_t n = 0; n < found->corner.size(); ++n)
    p[n / p.size()] += found->corner[n].standard() * rhs[n % p.size()];
}

std::optional<std::string> HelmholtzModel::inaccuracy() {
  const bool is_response = !problem_.modes && !problem_.repeated_side;
  if (error_ < (is_response ? 0.05 : 0.01)) return std::nullopt;
  std::string fault = fmt::format(
      "with {:.3g} points per wavelength, {} off by about {:.0f} %; {}{:.2g} times the cells along each axis "
      "would make that 1 %",
      two_pi / std::sqrt(12 * dispersion_), is_response ? "the pressure is" : "frequencies are",
      100 * std::min(error_, 1.0),
      is_response && error_ > 100 * dispersion_
          ? "waves travel far, or the frequency is near a resonance, which a `loss` would damp; otherwise "
          : "",
      std::sqrt(error_ / 0.01));
  if (error_ > (is_response ? hopeless_response : hopeless_frequency)) return fault;
  warn(fault);
  return std::nullopt;
}

std::vector<double> HelmholtzModel::part(int field, std::size_t solution) const {
  if (solution >= solutions_.size()) return std::vector<double>(problem_.grid.cells());
  const Vector pressure = system_->pressure(solutions_[solution]);
  std::vector<double> values(pressure.size());
  std::ranges::transform(pressure, values.begin(), [&](Number value) { return part_of(value, field); });
  return values;
}

std::vector<NamedField> HelmholtzModel::fields() const {
  std::vector<NamedField> fields;
  for (int field = 0; field < 3 && !problem_.sources.empty(); ++field)
    fields.push_back({field_names[field], part(field, 0)});
  for (int n = 0; problem_.modes && n < problem_.modes->count; ++n) {
    fields.push_back({fmt::format("mode_{}", n + 1), part(0, n)});
    if (!has_real_modes(problem_)) fields.push_back({fmt::format("mode_{}_imaginary", n + 1), part(1, n)});
  }
  if (!state_density_.empty()) fields.push_back({"state_density", state_density_});
  return fields;
}

std::vector<NamedField> HelmholtzModel::constant_fields() const {
  std::vector<NamedField> fields;
  if (problem_.medium.shows_speed()) fields.push_back({"speed", system_->speeds()});
  if (problem_.medium.density_varies()) fields.push_back({"density", system_->densities()});
  return fields;
}

class HelmholtzProblem final : public ProblemOf<Problem> {
 public:
  using ProblemOf::ProblemOf;

  FrameValues frame_values() const override {
    const int of_modes = data_->modes ? data_->modes->count * (has_real_modes(*data_) ? 1 : 2) : 0;
    return {of_modes + (data_->sources.empty() ? 0 : 3) + (data_->repeated_side ? 1 : 0),
            (data_->medium.shows_speed() ? 1 : 0) + (data_->medium.density_varies() ? 1 : 0)};
  }

  // The work is counted in entries of the blocks, in place of cells. On a GPU, loading cuBLAS is most of a
  // small case's time.
  std::optional<Workload> workload(double /*steps*/) const override {
    const double of_solves = data_->modes ? (3e-7 + 3e-6 / block()) * (data_->modes->count + 4) : 0;
    return Workload{cells().size() * block(), 1,
                    (data_->repeated_side ? 2e-8 : 1e-9) * block() + 3e-8 + of_solves, 0.15};
  }

  MemoryUse memory(const Context& /*context*/, bool /*keeps_fields*/) const override {
    const Count rows = cells().size();
    double bytes = BlockLayout{block(), data_->compression}.bytes(rows, sizeof(Complex));
    if (data_->modes)
      bytes =
          request_for(*data_, block()).bytes(rows, has_real_modes(*data_) ? sizeof(double) : sizeof(Complex));
    if (data_->repeated_side) bytes = endless_bytes(block(), sizeof(Complex));
    return {static_cast<std::size_t>(std::min(bytes, 1e19)),
            grid().cells() * frame_values().all() * sizeof(double)};
  }

  std::unique_ptr<Model> build(Context& context, bool /*keeps_fields*/) const override {
    return std::make_unique<HelmholtzModel>(context, data_);
  }

  RunPlan plan(Context& /*context*/, const Model* /*built*/) const override {
    const std::string planes =
        data_->repeated_side ? "no end" : count_text(divide_up<Count>(cells().size(), block()), "plane");
    return {.solver = {"block_cr", "none", ""},
            .warnings = data_->medium.warnings,
            .facts = {{"blocks", fmt::format("{} rows each, and {}", block(), planes)}},
            .own_steps = data_->modes ? count_text(data_->modes->count, "mode")
                                      : fmt::format("one solve at the frequency {:g}", data_->frequency)};
  }

  std::optional<std::vector<std::string>> validate(
      const Communicator& /*comm*/, const std::vector<ResultRequest>& /*results*/) const override {
    if (cells().size() > 1 << 22) return std::nullopt;
    System(*data_).sources();
    return std::vector<std::string>();
  }

  ConvergenceTraits convergence() const override {
    return {.accepts_thin_cells = true, .results_share_a_scale = false};
  }

  // A layer whose cells are given keeps its thickness.
  void refine(const LevelRefinement& level) override {
    for (acoustics::Side& side : data_->medium.sides) side.layer *= side.is_chosen ? 1 : level.cell_parts;
  }

 private:
  Box cells() const { return acoustics::PaddedDomain(data_->medium).whole(); }
  int block() const {
    return data_->repeated_side ? static_cast<int>(cells().size())
                                : Planes(cells(), grid().periodic()).block();
  }
};

}  // namespace

std::shared_ptr<AnyProblem> as_any(Problem problem) {
  return std::make_shared<HelmholtzProblem>(std::move(problem));
}

}  // namespace heptad::helmholtz
