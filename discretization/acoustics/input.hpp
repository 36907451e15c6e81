// The keys and readers that the models of waves share.
#pragma once

#include "discretization/acoustics/problem.hpp"
#include "discretization/model/model_type.hpp"

namespace heptad::acoustics {

// The most shots, and the most receivers in a file.
inline constexpr int max_points = 100000;

input::Type medium_type();
input::Type region_type(std::string_view title, input::Cells cells);

// The keys of an absorbing side, and with `may_be_free` those of a free surface.
std::vector<input::Key> boundary_keys(const Words& sides, bool may_be_free);

std::vector<input::Key> with_wavelet(std::vector<input::Key> keys, std::string_view formula_help);
input::Key tolerance_key();
input::Key sources_key();

// `split_name` is what the model calls the scheme adi.
input::Key time_key(std::string_view title, const char* split_name);
input::Key solver_key();

// Refuses a formula of t.
std::optional<Formula> unchanging(const input::Value* value);

// The problem has the grid, and nothing else yet.
Problem problem_on(const input::Value& root, Grid grid);

// Reads `medium` and `regions`, as the keys above describe them.
void read_medium(const input::Value& root, const input::DataSource& data, Problem& problem);

// A side that no boundary makes free or absorbing has the `usual` kind.
void read_boundaries(const input::Value& root, SideKind usual, Problem& problem);

// Reads `sources` or `shots`, `time`, `solver` and `tolerance`, and designs the absorbing layers. The problem
// must have its medium, sides and initial fields.
void read_run(const input::Value& root, const input::DataSource& data, const Communicator& comm,
              Problem& problem);

}  // namespace heptad::acoustics
