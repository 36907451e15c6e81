// Properties and reorderings of a square matrix, found on the host.
#pragma once

#include <optional>
#include <vector>

#include "solvers/matrix/host_csr.hpp"

namespace heptad {

std::optional<double> entry(const HostCsr& matrix, int row, int column);

// The first entry that differs from its transpose by more than the rounding of a file's digits. A missing
// transposed entry counts as 0, or as a difference if `in_pattern_too`.
std::optional<std::pair<int, int>> first_asymmetry(const HostCsr& matrix, bool in_pattern_too);

inline bool is_symmetric(const HostCsr& matrix) { return !first_asymmetry(matrix, false); }

// The adjacency lists of the pattern of A + A', without self-loops. The result has no values.
HostCsr graph_of(const HostCsr& matrix);

// Row and column n of the result are order[n] of the matrix.
HostCsr permuted(const HostCsr& matrix, const std::vector<int>& order);

}  // namespace heptad
