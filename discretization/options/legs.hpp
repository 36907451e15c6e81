// An option as a sum of ones that the equation describes directly: with no barrier, or one that knocks out.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "discretization/options/problem.hpp"

namespace heptad::option {

struct Leg {
  double weight;
  Problem problem;
};

// There are none if it has been knocked out already.
std::vector<Leg> legs_of(const Problem& problem);

// What the user should know of a spot that is at or beyond the barrier.
std::optional<std::string> barrier_note(const Problem& problem);

}  // namespace heptad::option
