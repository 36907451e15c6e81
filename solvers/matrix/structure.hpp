// Properties and reorderings of a square matrix, found on the host.
#pragma once

#include <optional>
#include <vector>

#include "solvers/matrix/host_csr.hpp"

namespace heptad {

// Empty where none is stored.
std::optional<double> entry(const HostCsr& matrix, int row, int column);

// The first row and column whose mirror differs by more than the rounding of a file's digits. A missing
// mirror counts as 0, unless the pattern must be symmetric too.
std::optional<std::pair<int, int>> first_asymmetry(const HostCsr& matrix, bool in_pattern_too);

inline bool is_symmetric(const HostCsr& matrix) { return !first_asymmetry(matrix, false); }

// The neighbours of each row in the pattern of A + A', without itself. It has no values.
HostCsr graph_of(const HostCsr& matrix);

// The rows by colour, each having the first colour that none of its earlier neighbours has. Rows of one
// colour are independent, so a triangular solve in this order has at most a level per colour.
std::vector<int> multicolour_order(const HostCsr& matrix);

// Row and column n of the result are order[n] of the matrix.
HostCsr permuted(const HostCsr& matrix, const std::vector<int>& order);

}  // namespace heptad
