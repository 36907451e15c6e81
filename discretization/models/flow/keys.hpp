// The keys of `model: flow`.
#pragma once

#include "discretization/schema/keys.hpp"
#include "discretization/schema/node.hpp"

namespace heptad::flow {

std::vector<input::Key> keys();

// Spells out the short forms of a case, before it is checked. Returns the index of its table of keys.
std::size_t complete_case(input::Node& root);

}  // namespace heptad::flow
