// The measurements of a wave, which leave out the absorbing layers.
#include "discretization/acoustics/interpolation.hpp"
#include "discretization/acoustics/model.hpp"
#include "discretization/acoustics/wide_differences.hpp"
#include "discretization/model/cell_measures.hpp"
#include "solvers/runtime/team.hpp"

namespace heptad::acoustics {
namespace {

// The positions in `Problem::names`.
enum FieldIndex : std::uint8_t { of_pressure, of_speed, of_density };

// Both samplers take the grid's indices. `corner` is where the grid begins in the padded domain.
struct PressureSampler {
  Metric x;
  Index corner;
  Pressure pressure;
  Materials materials;

  HEPTAD_KERNEL double weight(Index c) const { return x.volume(c) * materials.share(c + corner); }
  HEPTAD_KERNEL double value(Index c, int /*n*/) const { return pressure[c + corner]; }
};

struct FieldSampler {
  PressureSampler grid;
  double unit_density;
  bool shows_compliance;
  std::array<int, max_variables> fields;

  HEPTAD_KERNEL double weight(Index c) const { return grid.weight(c); }
  HEPTAD_KERNEL double value(Index c, int n) const {
    if (fields[n] == of_pressure) return grid.value(c, n);
    const double speed = grid.materials.speed(c + grid.corner);
    const double density = unit_density * grid.materials.density(c + grid.corner);
    if (fields[n] == of_density) return density;
    return shows_compliance && speed > 0 ? 1 / (density * speed * speed) : speed;
  }
};

HEPTAD_KERNEL void receive(Count thread, int team_size, const InterpolationStencil* stencils, Box own,
                           Pressure pressure, double* values) {
  const Team team = Team::of(team_size);
  const InterpolationStencil& stencil = stencils[thread / team_size];
  double value = 0;
  for (int n = team.member; n < stencil.size(); n += team.size) {
    const auto [cell, weight] = stencil[n];
    if (own.contains(cell)) value += weight * pressure[cell];
  }
  value = team.total(value);
  if (team.member == 0) values[thread / team_size] = value;
}

// A cell has half the kinetic energy of each difference that it takes part in. The mean of the potentials at
// two half steps lacks dt^2 / 12 of its second derivative in time, which the last term restores.
template <class D>
HEPTAD_KERNEL Sum energy_of(Index c, D differences, In stiffness, double mean_volume, EnergyTerms terms) {
  const double dt = terms.fourth_order_step;
  double kinetic = 0;
  double divergence = 0;
  double volume = mean_volume;
  for (int axis = 0; axis < 3; ++axis) {
    const AnyView& a = terms.a[axis];
    const AnyView& b = terms.b[axis];
    volume /= differences.axes[axis].inv_jacobian[c[axis]];
    if (differences.axes[axis].weights[0] == 0) continue;
    const auto of_mean = [&](Index other) { return 0.5 * (a[other] - a[c] + b[other] - b[c]); };
    kinetic += differences.sum_along(c, axis, [&](double coupling, Index other) {
      return 0.5 * coupling *
             (dt > 0 ? of_mean(other) * of_mean(other) : (a[other] - a[c]) * (b[other] - b[c]));
    });
    if (dt > 0)
      divergence += differences.sum_along(
          c, axis, [&](double coupling, Index other) { return coupling * of_mean(other); });
  }
  kinetic += dt * dt / 6 * stiffness[c] * divergence * divergence;
  const double potential = stiffness[c] > 0 ? terms.pressure[c] * terms.pressure[c] / stiffness[c] : 0;
  return {0.5 * (potential + kinetic) * volume};
}

struct StoreScaled {
  double* to;
  double scale;

  HEPTAD_KERNEL void operator()(const Sum& total) const { *to = scale * total[0]; }
};

PressureSampler pressure_sampler(const WaveModel& model) {
  return {model.medium().geometry().in(), model.medium().domain().inner().lo, model.pressure(),
          model.medium().in()};
}

FieldSampler field_sampler(const WaveModel& model, const std::vector<int>& fields) {
  FieldSampler sampler{pressure_sampler(model),
                       model.medium().unit_density(),
                       model.medium().domain().problem().shows_compliance,
                       {}};
  std::ranges::copy(fields, sampler.fields.begin());
  return sampler;
}

// Only the pressure has values at points and statistics.
class WaveQuantities final : public Quantities {
 public:
  WaveQuantities(Context& context, const WaveModel& model)
      : context_(context), model_(model), geometry_(model.medium().geometry()) {}

  std::vector<std::string> field_names() const override {
    const auto& names = model_.medium().domain().problem().names;
    return {names.begin(), names.end()};
  }

  void evaluate(int field, double /*t*/, double* values) override {
    evaluate_cells(context_, geometry_.box(), field_sampler(model_, {field}), values);
  }

  Measure at_points(int /*field*/, const Requests& requests) override {
    const PaddedDomain& domain = model_.medium().domain();
    std::vector<InterpolationStencil> all =
        interpolation_stencils(context_, model_.medium(), points_of(requests));
    for (auto stencil = all.begin(); const ResultRequest* request : requests) {
      for (std::size_t n = 0; n < request->points.size(); ++n, ++stencil)
        *stencil = stencil->in_batch(domain, request->shot);
    }
    const auto stencils = std::make_shared<Buffer<InterpolationStencil>>(context_, all);
    return [this, stencils, own = domain.batched(domain.box())](double /*t*/, double* record) {
      const int team_size = context_.on_gpu() ? 32 : 1;
      for_each<receive>(context_, team_size * stencils->size(), team_size, stencils->data(), own,
                        model_.pressure(), record);
    };
  }

  Measure statistics(int /*field*/, std::optional<int> /*boundary*/) override {
    return [this](double /*t*/, double* record) {
      measure_statistics(context_, geometry_.box(), pressure_sampler(model_), record);
    };
  }

  Measure integral(const Formula& integrand) override {
    return integral_over(context_, geometry_, integrand, [this, fields = integrand.fields()](double /*t*/) {
      return field_sampler(model_, fields);
    });
  }

  Monitor own_result(const ResultRequest& /*energy*/) override {
    return {1, [this](double /*t*/, double* record) { model_.measure_energy(record); }};
  }

 private:
  Context& context_;
  const WaveModel& model_;
  const Geometry& geometry_;
};

}  // namespace

std::unique_ptr<Quantities> WaveModel::quantities() {
  return std::make_unique<WaveQuantities>(context_, *this);
}

NamedField WaveModel::sampled(int field) const {
  const Box& box = medium_.geometry().box();
  Buffer<double> values(context_, box.size());
  evaluate_cells(context_, box, field_sampler(*this, {field}), values.data());
  return {problem_->names[field], values.to_host()};
}

std::vector<NamedField> WaveModel::fields() const {
  std::vector<NamedField> fields;
  if (problem_->shots.empty()) fields.push_back(sampled(of_pressure));
  if (peak_) fields.push_back({"peak_pressure", peak()});
  return fields;
}

std::vector<NamedField> WaveModel::constant_fields() const {
  std::vector<NamedField> fields;
  if (problem_->shows_speed()) fields.push_back(sampled(of_speed));
  if (problem_->density_varies()) fields.push_back(sampled(of_density));
  return fields;
}

void WaveModel::measure_energy(double* energy) const {
  const auto measure = [&]<class D>(const D& differences) {
    reduce_then<energy_of<D>>(
        context_, medium_.domain().own_inner(), StoreScaled{energy, 1 / medium_.unit_density()}, differences,
        medium_.stiffness().in(), problem_->grid.volume() / static_cast<double>(problem_->grid.cells()),
        stepper_->energy_terms());
  };
  if (problem_->has_wide_lines())
    return measure(WideDifferences::of(medium_, stepper_->energy_terms().outer_weights));
  medium_.with_differences(measure);
}

}  // namespace heptad::acoustics
