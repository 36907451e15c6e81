// The keys that heat, diffusion and flows share, and their readers.
#pragma once

#include "discretization/conduction/problem.hpp"
#include "discretization/model/model_type.hpp"

namespace heptad::conduction {

input::Type time_type(std::string_view title, Words schemes);
input::Type solver_type();

input::Type material_type();
input::Type convection_type();
input::Type contact_type();

input::Key profile_key();
input::Key material_key();
input::Key boundary_key();
input::Key area_key();

// Reads the sections `time` and `solver`, and notes how the grid was made.
void read_numerics(const input::Value& root, Problem& problem);

Boundary read_boundary(const input::Value& root, const input::Value& entry, const Grid& grid);
Region read_region(const input::Value& entry, const Grid& grid, const input::DataSource& data);
std::array<Formula, 3> read_conductivity(const input::Value& conductivity, const Problem& problem);

// Reads the sections `regions`, `boundaries`, `materials` and `contacts` of a case with heat.
void read_solids(const input::Value& root, const input::DataSource& data, Problem& problem);

// Returns the coordinates along an axis on which the grid should have faces.
std::vector<double> edges_of_layers(const input::Value& root, const Grid& grid, int a);

void read_initial(const input::Value& record, Problem& problem);

}  // namespace heptad::conduction
