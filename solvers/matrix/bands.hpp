// The banded structures of a square matrix, found on the host. Stored zeros do not count.
#pragma once

#include <optional>
#include <utility>

#include "solvers/matrix/host_csr.hpp"

namespace heptad {

// The row and the column of the first entry that lies more than `reach` blocks from the diagonal.
std::optional<std::pair<int, int>> entry_beyond_blocks(const HostCsr& matrix, int block, int reach);

// The smallest blocks in which the matrix is tridiagonal. The last may be smaller.
int tridiagonal_block(const HostCsr& matrix);

// The smallest blocks, up to `largest`, in which the matrix is diagonal.
std::optional<int> diagonal_block(const HostCsr& matrix, int largest);

// The k for which the matrix has only the bands -k, 0 and k.
std::optional<int> stride_of(const HostCsr& matrix);

// Whether, in every row, the entries outside the three central bands are at most half of what the diagonal
// has to spare within them. An iteration with those bands then at least halves the error.
bool is_quasi_tridiagonal(const HostCsr& matrix);

}  // namespace heptad
