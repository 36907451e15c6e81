// The keys that make a problem nonlinear, and their readers: melting, radiation, formulas of the temperature,
// and reactions.
#pragma once

#include "discretization/conduction/problem.hpp"
#include "discretization/model/model_type.hpp"

namespace heptad::conduction {

input::Type melting_type();
input::Key radiation_key();
input::Key temperature_unit_key();

Melting read_melting(const input::Value& material);
void read_radiation(const input::Value& radiation, Boundary& boundary);

// These take what depends on the temperature out of a source, a flux or a power.
void split_heating(Region& region);
void split_input(Boundary& boundary);

// Reads the unit of temperature, and chooses where the iteration starts. Call it once all else is read.
void prepare_nonlinear(const input::Value& root, Problem& problem);

void read_reactions(const input::Value& root, Problems& problems);

}  // namespace heptad::conduction
