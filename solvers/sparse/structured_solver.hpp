// Solves a sparse system by a method that needs a certain structure of bands or blocks.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "solvers/krylov/krylov.hpp"
#include "solvers/matrix/host_csr.hpp"

namespace heptad {

enum class StructuredMethod : std::uint8_t { block_cr, splitting, lines, ldlt, householder, eigen };

inline constexpr std::array structured_names{"block_cr", "splitting",   "lines",
                                             "ldlt",     "householder", "eigen"};

inline const char* name_of(StructuredMethod method) {
  return structured_names[static_cast<std::size_t>(method)];
}
inline bool is_batched(StructuredMethod method) { return method >= StructuredMethod::ldlt; }

struct StructuredOptions {
  std::optional<int> block{};  // by default the smallest that fits
  double compression = 0;
  bool is_single = false;
};

struct StructuredSolution {
  std::vector<double> x{};
  SolveReport report{};
  int block = 1;
  Count fallbacks = 0;  // the blocks of a batch that had to be diagonalised
};

// Returns the size of the blocks in which the matrices are tridiagonal. One that is given and does not fit is
// an InputError.
int checked_block(std::span<const HostCsr* const> matrices, std::optional<int> given);

// A matrix without the structure is an InputError, and a solve that does not succeed a NumericalError.
StructuredSolution solve_structured(Context& context, const HostCsr& matrix, const std::vector<double>& b,
                                    StructuredMethod method, const StructuredOptions& options,
                                    const StoppingRule& rule);

// A structure that one of the methods can use, as in "block tridiagonal", and the options that select that
// method.
struct NamedStructure {
  std::string name;
  std::string options;
};

std::optional<NamedStructure> structure_of(const HostCsr& matrix);

}  // namespace heptad
