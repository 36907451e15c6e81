// Seeded matrices of the kinds that suit different storage formats.
#pragma once

#include "solvers/matrix/host_csr.hpp"

namespace heptad {

// A 7-point cube with a dense block of so many unknowns in each cell, and `scattered` more entries in each
// row.
HostCsr block_matrix(int side, int unknowns, int scattered = 0);

// The symmetric graph of preferential attachment, each vertex bringing eight edges, in a shuffled numbering.
HostCsr power_law_matrix(int rows);

// From 8 to 24 entries in each row, anywhere.
HostCsr random_matrix(int rows);

}  // namespace heptad
