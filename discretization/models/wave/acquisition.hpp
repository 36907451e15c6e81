// Reads where waves are made and where they are recorded: sources, shots and receivers.
#pragma once

#include "discretization/model/model_type.hpp"
#include "discretization/models/wave/problem.hpp"

namespace heptad::wave {

// The problem must have its grid, regions and sides.
void read_sources(const input::Value& root, const input::DataSource& data, const Communicator& comm,
                  Problem& problem);

// The problem must have its sources and its end.
std::vector<Gather> read_receivers(const input::Value& root, const input::DataSource& data, Problem& problem);

// Finds the longest ray from a source to a probe or receiver, and the longest along each axis.
std::vector<Ray> longest_rays(const Problem& problem, const std::vector<ResultRequest>& results,
                              const std::vector<Gather>& gathers);

}  // namespace heptad::wave
