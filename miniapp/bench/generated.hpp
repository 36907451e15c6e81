// Seeded matrices of the kinds that suit different storage formats.
#pragma once

#include "solvers/matrix/host_csr.hpp"

namespace heptad {

// The 7-point stencil on a cube, with dense blocks of size `unknowns` and `scattered` random entries a row.
HostCsr block_matrix(int side, int unknowns, int scattered = 0);

// A preferential-attachment graph in a shuffled numbering. Each new vertex adds eight edges.
HostCsr power_law_matrix(int rows);

// Each row has 8 to 24 entries, in random columns.
HostCsr random_matrix(int rows);

// A square lattice that lacks a quarter of its edges, numbered at random within short stretches of its rows.
HostCsr road_matrix(int side);

// A symmetric pattern that holds a quarter of the entries within `reach` of the diagonal.
HostCsr band_matrix(int rows, int reach);

}  // namespace heptad
