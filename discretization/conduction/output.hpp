// What frames, reports and summaries show of a state: its fields, its true surface and its balance.
#pragma once

#include "discretization/conduction/state.hpp"
#include "discretization/model/model.hpp"

namespace heptad::conduction {

// A void shows the outside temperature of its boundary, or NaN if that has none. A cell whose node lies
// outside the solid shows the temperature of its surface.
NamedField solved_field_of(Context& context, const State& state);

// That field, and the liquid fraction if anything melts.
std::vector<NamedField> solved_fields_of(Context& context, const State& state);

// The fields `material`, which is -1 in a void, and `solid_fraction`. Each is left out if it would be
// uniform.
std::vector<NamedField> shape_fields_of(const State& state);

SurfaceMesh surface_of(Context& context, const State& state);

// Evaluates the sources just before t, which is the time of the state.
Balance balance_of(Context& context, State& state, double t);

}  // namespace heptad::conduction
