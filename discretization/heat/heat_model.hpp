// Heat conduction by cell-centred finite volumes:  C dT/dt = R(T, t),  R being the heat that enters each
// cell.
#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "discretization/heat/body.hpp"
#include "discretization/heat/growth.hpp"
#include "discretization/heat/stepper.hpp"
#include "discretization/heat/switches.hpp"
#include "discretization/model.hpp"

namespace heptad {

// Totals since the start, or rates in a steady state, where nothing is stored.
struct EnergyBalance {
  double stored = 0;
  double from_sources = 0;
  double through_boundaries = 0;

  double supplied() const { return from_sources + through_boundaries; }
  double imbalance() const { return supplied() - stored; }
};

// What a run would do, found without allocating a field.
struct HeatPlan {
  SolverReport solver;    // with `auto` resolved
  std::size_t bytes = 0;  // in the back end's memory
  std::vector<std::string> warnings;
};

HeatPlan plan_heat(const HeatProblem& problem, Backend backend);

// Refuses, cell by cell, what HeatModel's constructor would refuse. Builds no matrix and no solver.
void survey_heat(Context& context, const HeatProblem& problem);

class HeatModel final : public Model {
 public:
  // Sets up the state at t = 0. The context and the problem must outlive the model.
  HeatModel(Context& context, const HeatProblem& problem);

  void solve_steady() override;
  void advance(double t, double dt) override;
  std::vector<NamedField> fields() const override;
  SolverReport solver_report() const override { return stepper_->report(); }
  std::optional<LinearSystem> last_system() const override;

  const Body& body() const { return *body_; }
  EnergyBalance energy_balance() const { return energy_; }

 private:
  // What a step leaves on the back end, for the host to fetch at once.
  struct Totals {
    std::array<Sum, side_count> wall_heat;
    Tally<3> cells;  // heat stored, heat beyond the usual range, capacity
  };

  void assemble_medium(double t);
  const WallState& hold_data(Period period);
  void take_step(double t, double dt, double theta);
  void solve_for_increment(const WallState& walls, double shift);
  Totals book_energy(double duration);

  Context& context_;
  const HeatProblem& problem_;
  std::unique_ptr<Body> body_;
  Faces faces_;
  Field<> capacity_;
  Field<> increment_;
  std::optional<WallState> walls_held_;  // only if they vary in time
  Buffer<Totals> totals_;
  std::unique_ptr<Stepper> stepper_;
  std::optional<GrowthLimit> growth_limit_;
  EnergyBalance energy_;
  std::optional<double> last_shift_;
  Switches switches_;
  int damped_steps_left_;
  double first_guess_ = 0;  // of a steady state
};

}  // namespace heptad
