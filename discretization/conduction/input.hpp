// The keys that heat and diffusion share, and their readers.
#pragma once

#include "discretization/conduction/problem.hpp"
#include "discretization/model/model_type.hpp"

namespace heptad::conduction {

input::Type time_type(std::string_view title, Words schemes);
input::Type solver_type();

input::Key boundary_key();
input::Key area_key();

// Reads the sections `time` and `solver`, and notes how the grid was made.
void read_numerics(const input::Value& root, Problem& problem);

Boundary read_boundary(const input::Value& root, const input::Value& entry, const Grid& grid);
Region read_region(const input::Value& entry, const Grid& grid, const input::DataSource& data);
std::array<Formula, 3> read_conductivity(const input::Value& conductivity, const Problem& problem);
void read_initial(const input::Value& record, Problem& problem);

}  // namespace heptad::conduction
