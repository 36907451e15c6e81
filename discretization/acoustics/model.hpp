// Acoustic waves on the cells of a grid, by an explicit scheme or by ADI.
#pragma once

#include <memory>

#include "discretization/acoustics/plan.hpp"
#include "discretization/model/any_problem.hpp"

namespace heptad::acoustics {

std::shared_ptr<AnyProblem> as_any(Problem problem);

// Plans a run without building the model; only the medium is allocated. It raises the same input errors.
Plan plan_of(Context& context, const Problem& problem);

class WaveModel final : public Model, public Transient, public Shots {
 public:
  WaveModel(Context& context, std::shared_ptr<const Problem> problem);

  Transient* transient() override { return this; }
  Shots* shots() override { return problem_->shots.empty() ? nullptr : this; }
  StepLimit limit() const override { return {.queue_depth = 64}; }
  void enqueue_step(double t, double dt) override;
  double finish_step() override;
  std::unique_ptr<Quantities> quantities() override;
  void checkpoint(const Archive& archive) override;
  std::vector<NamedField> fields() const override;
  std::vector<NamedField> constant_fields() const override;
  const SolverStats& stats() const override { return plan_.solver; }

  int batch() const override { return medium_.domain().batch(); }
  void fire(const std::vector<Point>& shots) override;
  void checkpoint_plan(const Archive& archive) const override;
  std::vector<double> peak() const override;
  void raise_peak(const std::vector<double>& values) override;

  const Plan& plan() const { return plan_; }
  const Medium& medium() const { return medium_; }
  Pressure pressure() const { return stepper_->pressure(); }

  // Writes the energy within the grid to `energy`, which is in the back end's memory or in a Readback.
  void measure_energy(double* energy) const;

 private:
  void note_peak();
  NamedField sampled(int field) const;

  Context& context_;
  std::shared_ptr<const Problem> problem_;
  Medium medium_;
  Plan plan_;
  std::optional<Sources> sources_;
  std::unique_ptr<Stepper> stepper_;
  Field<> peak_;  // the largest magnitude of the pressure so far, on the grid
  double time_ = 0;
  bool checked_ = true;  // whether the pressure at `time_` is known to be finite
};

}  // namespace heptad::acoustics
