// The parts of a case. Each has a declaration, and a reader that turns the checked values into plain structs.
#pragma once

#include <string>
#include <vector>

#include "discretization/grid.hpp"
#include "miniapp/case/case.hpp"
#include "miniapp/case/keys.hpp"
#include "miniapp/case/value.hpp"

namespace heptad::input {

Type grid_type();
Grid read_grid(const Value& grid);

// The axes along which points and vectors have a component.
std::vector<int> given_axes(const Grid& grid);

// A record's keys with the ranges `x`, `y` and `z` after the first, and the box that those describe.
std::vector<Key> with_bounds(std::vector<Key> keys);
Bounds read_bounds(const Value& record);

// A coordinate on the span, onto which one that misses by rounding is moved.
double read_coordinate(const Value& coordinate, Interval span);

Point read_point(const Value& point, const Grid& grid);
std::vector<int> read_sides(const Value& list, const Grid& grid);

// Makes every path in the tree absolute, and gives each array its values.
DataFiles load_data(Value& root, const Grid& grid, const std::filesystem::path& folder);

Type heat_result_type();
Type wave_result_type();
std::vector<ResultRequest> read_results(const Value& results, const Grid& grid, const Value& boundaries);

// The keys of each model, apart from those that every model has.
std::vector<Key> heat_keys();
HeatProblem read_heat_problem(const Value& root, Grid grid);

std::vector<Key> wave_keys();
wave::Problem read_wave_problem(const Value& root, Grid grid);
std::vector<Gather> read_receivers(const Value& lines, const Grid& grid);

std::vector<Key> option_keys();
option::Problem read_option_problem(const Value& root, Grid grid);
std::vector<ResultRequest> read_option_results(const Value& results, const option::Problem& problem);

// The text of docs/case-keys.md.
std::string key_reference();

}  // namespace heptad::input
