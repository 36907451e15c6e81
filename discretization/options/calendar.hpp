// The steps from maturity back to today. They land on every exercise date and dividend.
#pragma once

#include <array>
#include <compare>
#include <vector>

#include "discretization/options/rates.hpp"

namespace heptad::option {

// What a step does, and then what happens at the time that it reaches, in this order.
struct Action {
  bool damped = false;
  bool american = false;
  bool exercise_date = false;
  std::array<bool, 3> dividend{};
  bool exercise_before_dividend = false;

  auto operator<=>(const Action&) const = default;
};

// Its numbers, which differ between the members of a batch.
struct Step {
  double dt = 0;
  Rates rates{};
  std::array<double, 3> dividend{};
};

struct Calendar {
  std::vector<Action> actions;
  std::vector<Step> steps;
};

// Today, maturity and the times between at which something happens, in order.
std::vector<double> dates_of(const Problem& problem);

double dividend_at(const Asset& asset, double t);

// The steps between each date and the next: those of a fineness, or about a total.
std::vector<Count> steps_at_fineness(const Problem& problem, int fineness);
std::vector<Count> steps_in_total(const Problem& problem, int total);

Calendar calendar_of(const Problem& problem, const std::vector<Count>& counts, const Shift& shift);

}  // namespace heptad::option
