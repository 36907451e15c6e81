// The steps from maturity back to today. They land on every date of exercise, of a dividend and of a barrier.
#pragma once

#include <array>
#include <compare>
#include <optional>
#include <vector>

#include "discretization/models/option/rates.hpp"

namespace heptad::option {

// What a step does, and then what happens at the time that it reaches, in this order.
struct Action {
  bool damped = false;
  bool american = false;
  bool exercise_date = false;
  bool barrier_date = false;
  std::array<bool, 3> dividend{};
  bool exercise_just_before = false;

  auto operator<=>(const Action&) const = default;
};

// The members of a batch share their actions, and nothing else.
struct TimeGrid {
  std::vector<Action> actions;
  std::vector<double> times;  // maturity, and then the time that each step reaches
  std::vector<Rates> rates;   // of each step, or one for all
  Shift shift{};
};

// Today, maturity and the times between at which something happens, in order.
std::vector<double> dates_of(const Problem& problem);

double dividend_at(const Asset& asset, double t);

// The counts of steps from each date to the next, for a resolution or for an approximate total.
std::vector<Count> steps_at_resolution(const Problem& problem, int resolution, bool close_up = false);
std::vector<Count> steps_in_total(const Problem& problem, int total);

// With the zoom of a close-up's mesh, the steps shrink toward today as the squares of its cells do.
TimeGrid make_time_grid(const Problem& problem, const std::vector<Count>& counts,
                        std::optional<double> zoom = {});

// Gives the steps the rates of a shifted market.
void set_rates(TimeGrid& time_grid, const Market& market, const Shift& shift);

}  // namespace heptad::option
