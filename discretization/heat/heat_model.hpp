// Heat conduction by cell-centred finite volumes:  C dT/dt = R(T, t), R being the heat that enters each cell.
// A step solves for its increment,  (C / (theta dt) + K) dT = R / theta,  whole or split by direction.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "discretization/heat/problem.hpp"
#include "discretization/model.hpp"
#include "solvers/runtime/context.hpp"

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

// Refuses, cell by cell, what HeatModel's constructor would refuse. Builds no solver, and takes 40 bytes a cell.
void survey_heat(Context& context, const HeatProblem& problem);

class HeatModel final : public Model {
 public:
  // Sets up the state at t = 0. The context and the problem must outlive the model.
  HeatModel(Context& context, const HeatProblem& problem);
  ~HeatModel() override;

  void solve_steady() override;
  void advance(double t, double dt) override;
  std::vector<NamedField> fields() const override;
  SolverReport solver_report() const override;

  EnergyBalance energy_balance() const;
};

}  // namespace heptad
