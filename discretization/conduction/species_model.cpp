// `model: diffusion`: a conduction model for each species, with its own field, boundaries and solver.
#include <algorithm>

#include "discretization/conduction/model.hpp"

namespace heptad::conduction {
namespace {

template <class T>
void append(const std::vector<T>& more, std::vector<T>& all) {
  all.insert(all.end(), more.begin(), more.end());
}

class SpeciesModel final : public Model, public Transient {
 public:
  SpeciesModel(Context& context, const std::shared_ptr<const Problems>& problems) : context_(context) {
    for (const Problem& species : problems->fields)
      species_.push_back(
          std::make_unique<ConductionModel>(context, std::shared_ptr<const Problem>(problems, &species)));
    std::vector<ConductionModel*> coupled;
    for (const auto& species : species_) {
      if (species->problem().is_coupled) coupled.push_back(species.get());
      if (!species->problem().is_coupled || coupled.size() == 1) leaders_.push_back(species.get());
    }
    if (!coupled.empty()) coupled.front()->lead(coupled);
  }

  Transient* transient() override { return species_.front()->transient() != nullptr ? this : nullptr; }
  StepLimit limit() const override { return species_.front()->limit(); }

  void solve() override {
    for (ConductionModel* leader : leaders_) leader->solve();
    gather_warnings();
  }

  void enqueue_step(double t, double dt) override {
    for (ConductionModel* leader : leaders_) leader->enqueue_step(t, dt);
    gather_warnings();
  }

  double finish_step() override {
    double error = 0;
    for (const auto& species : species_) error = std::max(error, species->finish_step());
    gather_warnings();
    return error;
  }

  std::string failure() const override {
    std::string cause;
    for (const ConductionModel* leader : leaders_) cause += leader->failure();
    return cause;
  }

  Forcing forcing() override {
    Forcing all;
    for (ConductionModel* leader : leaders_) all.add(leader->forcing());
    return all;
  }

  void head_for(double horizon, bool is_end) override {
    for (const auto& species : species_) species->head_for(horizon, is_end);
  }

  void checkpoint(const Archive& archive) override {
    for (std::size_t n = 0; n < species_.size(); ++n) species_[n]->checkpoint(archive.part("species", n));
  }

  std::vector<NamedField> fields() const override {
    std::vector<NamedField> fields;
    for (const auto& species : species_) std::ranges::move(species->fields(), std::back_inserter(fields));
    return fields;
  }

  // All species have the same voids.
  std::vector<NamedField> constant_fields() const override { return species_.back()->constant_fields(); }

  // Species have other boundaries, and so other polygons. Each has no value on those of the others.
  std::optional<SurfaceMesh> surface() const override {
    SurfaceMesh all;
    all.fields.push_back({"boundary", {}});
    for (const auto& species : species_) {
      const SurfaceMesh own = *species->surface();
      const std::size_t before = all.cells.size();
      for (const double boundary : own.fields[0].values)
        all.fields[0].values.push_back(boundary < 0 ? -1 : boundary + all.boundary_names.size());
      for (const NamedField& field : std::span(own.fields).subspan(1)) {
        all.fields.push_back({field.name, std::vector(before, std::nan(""))});
        append(field.values, all.fields.back().values);
      }
      append(own.corners, all.corners);
      append(own.corner_counts, all.corner_counts);
      append(own.cells, all.cells);
      append(own.boundary_names, all.boundary_names);
      all.material_names = own.material_names;
    }
    for (NamedField& field : all.fields) field.values.resize(all.cells.size(), std::nan(""));
    return all;
  }

  std::optional<Balance> balance(double t) override {
    Balance all;
    for (const auto& species : species_) {
      const Balance own = *species->balance(t);
      append(own.boundaries, all.boundaries);
      append(own.regions, all.regions);
    }
    return all;
  }

  std::optional<std::string> inaccuracy() override {
    std::optional<std::string> first;
    for (const auto& species : species_) {
      std::optional<std::string> own = species->inaccuracy();
      if (!first) first = std::move(own);
    }
    gather_warnings();
    return first;
  }

  // The method reported is that of the species which took the most iterations.
  const SolverStats& stats() const override {
    const SolverStats* hardest = &species_.front()->stats();
    Count iterations = 0;
    Count nonlinear_iterations = 0;
    double residual = 0;
    for (const auto& species : species_) {
      const SolverStats& own = species->stats();
      if (own.iterations > hardest->iterations) hardest = &own;
      iterations += own.iterations;
      nonlinear_iterations += own.nonlinear_iterations;
      if (!(own.residual <= residual)) residual = own.residual;
    }
    stats_ = *hardest;
    stats_.iterations = iterations;
    stats_.nonlinear_iterations = nonlinear_iterations;
    stats_.residual = residual;
    return stats_;
  }

  std::unique_ptr<Quantities> quantities() override {
    std::vector<ConductionModel*> models(species_.size());
    std::ranges::transform(species_, models.begin(), [](const auto& species) { return species.get(); });
    return make_quantities(context_, std::move(models));
  }

 private:
  void gather_warnings() {
    for (const auto& species : species_) {
      for (std::string& warning : species->take_warnings()) warn(std::move(warning));
    }
  }

  Context& context_;
  std::vector<std::unique_ptr<ConductionModel>> species_;
  std::vector<ConductionModel*> leaders_;  // each species that is not coupled, and the first that is
  mutable SolverStats stats_;              // a member, so that asking at every step allocates nothing
};

}  // namespace

std::unique_ptr<Model> make_species_model(Context& context, const std::shared_ptr<const Problems>& problems) {
  return std::make_unique<SpeciesModel>(context, problems);
}

}  // namespace heptad::conduction
