// Reads where waves are made and where they are recorded: sources, shots and receivers.
#pragma once

#include "discretization/acoustics/problem.hpp"
#include "discretization/model/model_type.hpp"

namespace heptad::acoustics {

// Refuses a point within an obstacle. An array may end on a free side, but it is an error if all of the
// case's `sources` lie on one, or any shot.
void check_places(const std::vector<Point>& points, const std::vector<SourceLocation>& locations,
                  std::size_t sources, const Communicator& comm, Problem& problem);

// The problem must have its grid, regions and sides.
void read_sources(const input::Value& root, const input::DataSource& data, const Communicator& comm,
                  Problem& problem);

// The problem must have its sources and its end.
std::vector<Gather> read_receivers(const input::Value& root, const input::DataSource& data, Problem& problem);

// Finds the longest ray from a source to a probe or receiver, and the longest along each axis.
std::vector<Ray> longest_rays(const Problem& problem, const std::vector<ResultRequest>& results,
                              const std::vector<Gather>& gathers);

}  // namespace heptad::acoustics
