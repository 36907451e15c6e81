// The modes of a 1D stencil K solve  K v = eigenvalue W v,  where W holds the cell widths.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "solvers/runtime/archive.hpp"

namespace heptad {

// On a uniform axis with equal ends (Neumann, Dirichlet or periodic), the modes are cosines or sines.
enum class Ends : std::uint8_t { other, insulated, held, periodic };

struct AxisStencil {
  std::vector<double> widths;
  std::vector<double> lower;  // as in a Stencil: the first is 0 unless the axis is periodic
  std::vector<double> row_sum;

  int size() const { return static_cast<int>(widths.size()); }
  Ends ends() const;

  // Compares the coefficients to within rounding.
  bool equals(const AxisStencil& other) const;
  void checkpoint(const Archive& archive);
};

struct Modes {
  std::vector<double> eigenvalues;
  std::vector<double> vectors;  // row m is mode m, with unit norm under W
};

Modes modes_of(const AxisStencil& stencil);

// Returns the modes of `size` cells from `first` on, with 0 in the cells around them. Only their values in
// `rows`, which count from `first`, are computed and stored. The stencil must not be periodic.
Modes modes_in_rows(const AxisStencil& stencil, int first, int size, std::span<const int> rows);

// Returns the eigenvalues of a stencil whose ends are not `other`. Mode m is cos(pi m (i + 1/2) / n), with
// alternating signs between held ends; on a periodic axis it has m periods.
std::vector<double> even_eigenvalues(const AxisStencil& stencil);

}  // namespace heptad
