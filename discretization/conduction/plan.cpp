#include "discretization/conduction/plan.hpp"

#include <fmt/format.h>

#include <cmath>
#include <type_traits>

#include "discretization/conduction/adi_stepper.hpp"
#include "discretization/conduction/compact_stepper.hpp"
#include "discretization/conduction/fused_adi_stepper.hpp"
#include "discretization/conduction/implicit_stepper.hpp"
#include "discretization/conduction/model.hpp"
#include "discretization/conduction/probe.hpp"
#include "discretization/model/min_traffic.hpp"

namespace heptad::conduction {
namespace {

// Calls use(type) with the kind of stepper that the problem gets.
template <class Use>
void with_stepper_for(const Problem& problem, Use use) {
  if (problem.solver.order == 4) return use(std::type_identity<CompactStepper>{});
  if (!problem.is_split()) return use(std::type_identity<ImplicitStepper>{});
  if (problem.is_fused()) return use(std::type_identity<FusedAdiStepper>{});
  use(std::type_identity<AdiStepper>{});
}

bool mentions_time(const Problem& problem) {
  const auto varies = [](const Formula& formula) { return formula.varies_in_time(); };
  return varies(problem.decay) || std::ranges::any_of(problem.contacts, varies, &Contact::resistance) ||
         std::ranges::any_of(
             problem.materials,
             [&](const Material& m) { return std::ranges::any_of(m.conductivity, varies); }) ||
         std::ranges::any_of(problem.boundaries,
                             [&](const Boundary& b) {
                               return varies(b.value) || varies(b.h) || varies(b.added) ||
                                      varies(b.profile.value_or(0)) ||
                                      (b.radiation && varies(b.radiation->ambient));
                             }) ||
         std::ranges::any_of(problem.regions, [&](const Region& r) {
           return varies(r.source.value_or(0)) || varies(r.power.value_or(0)) ||
                  varies(r.profile.value_or(0)) || varies(r.supply.value_or(0)) || varies(r.saturation) ||
                  varies(r.uptake.value_or(0));
         });
}

// Warnings about a problem that is valid, but probably not what its author meant.
std::vector<std::string> advice_on(const Problem& problem) {
  std::vector<std::string> advice;
  if (!problem.scheme && mentions_time(problem)) {
    advice.emplace_back("the case has no `time`, so it is steady, and its formulas are taken at t = 0");
  }
  if (problem.ignores_tolerance)
    advice.emplace_back(
        "a named scheme with a `step` takes exactly those steps, so time.tolerance is not used");
  if (problem.is_split()) {
    if (!is_left_open(problem.solver) || is_direct(problem.solver.method))
      advice.emplace_back("a split scheme does not iterate, so it ignores all keys of `solver` but `lines`");
  } else if (problem.lines != LineMethod::automatic) {
    advice.emplace_back("only the scheme adi uses solver.lines, and in a case of diffusion lod");
  } else if (is_direct(problem.solver.method) && !is_left_open(problem.solver)) {
    advice.emplace_back("a direct method has no preconditioner, so the one given is not used");
  }
  if (problem.solver.radix != SolverOptions().radix && problem.solver.method != GridMethod::pscr)
    advice.emplace_back("only the method pscr uses solver.radix");
  if (problem.solver.host_share > 0 && problem.solver.method != GridMethod::direct &&
      problem.solver.method != GridMethod::automatic)
    advice.emplace_back("only the method direct uses solver.host_share");
  return advice;
}

RunPlan plan_field(const Problem& problem, const Context& context) {
  const Backend backend = context.backend();
  RunPlan plan{
      .scheme = name_of(problem.scheme), .warnings = advice_on(problem), .tolerance = problem.tolerance};
  with_stepper_for(problem, [&]<class Kind>(std::type_identity<Kind>) {
    plan.solver = Kind::plan(problem, problem.grid.partition(context.comm()), backend);
  });
  if (!plan.solver.triangular.empty()) {
    const TriangularMethod requested = problem.solver.triangular;
    if (const auto warning = substitution_warning(requested, stencil_method(requested, backend)))
      plan.warnings.push_back(*warning);
  }
  return plan;
}

class ConductionProblem final : public ProblemOf<Problems> {
 public:
  using ProblemOf::ProblemOf;

  FrameValues frame_values() const override {
    const bool has_material = data_->fields.back().shows_materials();
    return {static_cast<int>(data_->fields.size()) + (first().melts() ? 1 : 0),
            (has_material ? 1 : 0) + (has_own_surface() ? 1 : 0), has_material};
  }

  // A run of chosen steps takes about a hundred solves, or three for each step that the case asks for.
  std::optional<Workload> workload(double steps) const override {
    const Problem& problem = first();
    const double solves = data_->fields.size() * (problem.tolerance ? std::max(100.0, 3 * steps) : steps);
    if (std::ranges::any_of(data_->fields, &Problem::is_nonlinear))
      return Workload{grid().cells(), problem.scheme ? 4 * solves : 10, 400e-9, 800e-6};
    if (problem.is_split()) return Workload{grid().cells(), solves, 20e-9, 50e-6};
    const bool is_plain = problem.materials.size() == 1 && !problem.has_voids();
    if (is_cholesky_likely(grid().box(), problem.solver, reuse_of(problem)) || (is_plain && problem.scheme))
      return Workload{grid().cells(), solves, 60e-9, 300e-6};
    return Workload{grid().cells(), solves, problem.scheme ? 250e-9 : 500e-9, 800e-6};
  }

  MemoryUse memory(const Context& context, bool /*keeps_fields*/) const override {
    return count_memory(context);
  }

  bool has_own_surface() const override { return first().has_voids(); }

  std::unique_ptr<Model> build(Context& context, bool /*keeps_fields*/) const override {
    if (first().is_species) return make_species_model(context, data_);
    return std::make_unique<ConductionModel>(context, std::shared_ptr<const Problem>(data_, &first()));
  }

  RunPlan plan(Context& context, const Model* /*built*/) const override {
    RunPlan all;
    std::vector<std::string> warnings;
    for (const Problem& field : data_->fields) {
      all = plan_field(field, context);
      for (const std::string& warning : all.warnings) {
        if (std::ranges::count(warnings, warning) == 0) warnings.push_back(warning);
      }
    }
    all.warnings = warnings;
    for (const Problem& field : data_->fields) {
      for (const Region& region : field.regions) {
        if (region.part && region.boundary != no_boundary) all.facts.push_back(facts_of_part(region));
      }
    }
    const double of_a_field = min_traffic::heat_adi(grid().dimensions(), first().materials.size() == 1);
    all.traffic = {grid().cells(), first().is_split() ? data_->fields.size() * of_a_field : 0};
    return all;
  }

  // Only the direct method needs a matrix. The largest grid that is checked takes a few seconds and 1.3 GB.
  std::optional<std::vector<std::string>> validate(const Communicator& comm,
                                                   const std::vector<ResultRequest>& results) const override {
    if (grid().cells() > 1 << 25) return std::nullopt;
    Context host(Backend::cpu, comm);
    std::vector<std::string> warnings;
    for (const Problem& problem : data_->fields) {
      State state(host, problem);
      if (is_direct(problem.solver.method) && !problem.is_split() && !problem.is_nonlinear()) {
        ImplicitStepper stepper(host, problem, state, 1);
        stepper.assemble(host, state, 0);
        stepper.factor(host, {state, state.walls_now, problem.scheme ? 1.0 : 0.0});
      }
      for (const ResultRequest& request : results) {
        if (request.field == &problem - &first()) const Probes placed(host, state, {&request});
      }
      warnings.insert(warnings.end(), state.warnings.begin(), state.warnings.end());
    }
    return warnings;
  }

  void require_matrix_to_export() const override {
    if (first().is_species) AnyProblem::require_matrix_to_export();
    if (first().solver.order == 4)
      throw InputError("the compact scheme has no sparse matrix to export; add --set solver.order=2");
    if (first().is_split())
      throw InputError("the scheme adi assembles no matrix to export; add --set time.scheme=auto");
  }

  // A steady study accepts both orders: the compact scheme has probes of order 4, and means of order 2.
  ConvergenceTraits convergence() const override {
    return {.orders = {first().solver.order, first().order()},
            .accepts_thin_cells = first().solver.order == 2};
  }

  // A study of convergence finds the error at a narrow source itself. Without results, that source only gets
  // a warning.
  void refine(const LevelRefinement& level) override {
    for (Problem& field : data_->fields) {
      level.tighten(field.stopping, 1e-12);
      field.results.clear();
    }
  }

 private:
  const Problem& first() const { return data_->fields.front(); }
};

}  // namespace

std::shared_ptr<AnyProblem> as_any(Problems problems) {
  for (const Problem& field : problems.fields) {
    if (field.solver.order == 4) require_compact_problem(field);
  }
  return std::make_shared<ConductionProblem>(std::move(problems));
}

std::unique_ptr<Stepper> make_stepper(Context& context, const Problem& problem, const State& state,
                                      int solves_ahead) {
  std::unique_ptr<Stepper> stepper;
  with_stepper_for(problem, [&]<class Kind>(std::type_identity<Kind>) {
    stepper = std::make_unique<Kind>(context, problem, state, solves_ahead);
  });
  return stepper;
}

}  // namespace heptad::conduction
