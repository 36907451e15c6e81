#include "solvers/separable/modes.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "heptad/errors.hpp"
#include "solvers/matrix/lapack.hpp"

namespace heptad {
namespace {

using std::numbers::pi;

bool near(double a, double b) { return std::fabs(a - b) <= 1e-10 * std::max(std::fabs(a), std::fabs(b)); }

void require_modes(int info) {
  if (info != 0) throw NumericalError("the modes of an axis could not be found; use solver.method: pcg");
}

// Returns the orthonormal modes of a uniform axis.
std::vector<double> even_vectors(int n, Ends ends) {
  std::vector<double> cosines(4 * static_cast<std::size_t>(n));
  for (int k = 0; k < 4 * n; ++k) cosines[k] = std::cos(pi * k / (2 * n));
  const auto cosine = [&](int k) { return cosines[k % (4 * n)]; };
  std::vector<double> vectors;
  for (int m = 0; m < n; ++m) {
    const double norm = std::sqrt((m == 0 || ends == Ends::periodic ? 1.0 : 2.0) / n);
    for (int i = 0; i < n; ++i) {
      const int sign = ends == Ends::held && i % 2 == 1 ? -1 : 1;
      const double wave =
          ends == Ends::periodic ? cosine(4 * m * i) + cosine(4 * m * i + 3 * n) : cosine(m * (2 * i + 1));
      vectors.push_back(sign * norm * wave);
    }
  }
  return vectors;
}

// Returns the eigenpairs of W^-1/2 K W^-1/2, in ascending order.
Modes symmetric_modes(const AxisStencil& k) {
  const int n = k.size();
  const auto size = static_cast<std::size_t>(n);
  std::vector<double> diagonal(n);
  std::vector<double> next(n);
  for (int i = 0; i < n; ++i) {
    const int after = (i + 1) % n;
    diagonal[i] = (k.row_sum[i] + k.lower[i] + k.lower[after]) / k.widths[i];
    next[i] = -k.lower[after] / std::sqrt(k.widths[i]) / std::sqrt(k.widths[after]);
  }

  Modes modes{std::vector<double>(n), std::vector<double>(size * n)};
  const int capacity = 64 * n;
  std::vector<double> work(capacity);
  int info = 0;
  if (k.lower[0] == 0) {
    std::vector<int> integers(capacity);
    std::vector<int> support(2 * size);
    const double zero = 0;
    int found = 0;
    dstevr_("V", "A", &n, diagonal.data(), next.data(), &zero, &zero, &n, &n, &zero, &found,
            modes.eigenvalues.data(), modes.vectors.data(), &n, support.data(), work.data(), &capacity,
            integers.data(), &capacity, &info, 1, 1);
  } else {
    for (std::size_t i = 0; i < size; ++i) {
      modes.vectors[i * n + i] = diagonal[i];
      modes.vectors[i * n + (i + 1) % n] += next[i];
      modes.vectors[(i + 1) % n * n + i] += next[i];
    }
    dsyev_("V", "U", &n, modes.vectors.data(), &n, modes.eigenvalues.data(), work.data(), &capacity, &info, 1,
           1);
  }
  require_modes(info);
  if (std::ranges::all_of(k.row_sum, [](double row_sum) { return row_sum == 0; })) modes.eigenvalues[0] = 0;
  return modes;
}

}  // namespace

Ends AxisStencil::ends() const {
  const int n = size();
  for (int i = 1; i < n; ++i) {
    if (!near(widths[i], widths[0]) || !near(lower[i], lower[1]) || (i + 1 < n && row_sum[i] != 0))
      return Ends::other;
  }
  if (n < 3 || !near(row_sum.front(), row_sum.back())) return Ends::other;
  if (lower[0] != 0) return row_sum[0] == 0 && near(lower[0], lower[1]) ? Ends::periodic : Ends::other;
  if (row_sum[0] == 0) return Ends::insulated;
  return near(row_sum[0], 2 * lower[1]) ? Ends::held : Ends::other;
}

bool AxisStencil::equals(const AxisStencil& other) const {
  return std::ranges::equal(widths, other.widths) && std::ranges::equal(lower, other.lower, near) &&
         std::ranges::equal(row_sum, other.row_sum, near);
}

void AxisStencil::checkpoint(const Archive& archive) {
  archive.list("widths", widths);
  archive.list("lower", lower);
  archive.list("excess", row_sum);
}

std::vector<double> even_eigenvalues(const AxisStencil& stencil) {
  const int n = stencil.size();
  const Ends ends = stencil.ends();
  std::vector<double> eigenvalues(n);
  for (int m = 0; m < n; ++m) {
    const double half_angle = pi * (ends == Ends::held ? n - m : m) / (ends == Ends::periodic ? n : 2 * n);
    eigenvalues[m] = 4 * std::pow(std::sin(half_angle), 2) * stencil.lower[1] / stencil.widths[0];
  }
  return eigenvalues;
}

Modes modes_of(const AxisStencil& stencil) {
  const Ends ends = stencil.ends();
  Modes modes = ends == Ends::other ? symmetric_modes(stencil)
                                    : Modes{even_eigenvalues(stencil), even_vectors(stencil.size(), ends)};
  for (std::size_t n = 0; n < modes.vectors.size(); ++n)
    modes.vectors[n] /= std::sqrt(stencil.widths[n % stencil.size()]);
  return modes;
}

// W^-1/2 K W^-1/2 = B B', with B bidiagonal, so the modes are the left singular vectors of B. The pivots are
// formed without a subtraction, which gives even the smallest eigenvalue to full relative precision.
Modes modes_in_rows(const AxisStencil& stencil, int first, int size, std::span<const int> rows) {
  const int count = static_cast<int>(rows.size());
  Modes modes{std::vector<double>(size), std::vector<double>(rows.size() * size)};
  std::vector<double> below(size);
  double passed_on = stencil.lower[first];
  for (int n = 0, i = first; n < size; ++n, ++i) {
    const double upper = i + 1 < stencil.size() ? stencil.lower[i + 1] : 0;
    const double excess = stencil.row_sum[i] + passed_on;
    modes.eigenvalues[n] = std::sqrt((excess + upper) / stencil.widths[i]);
    if (n + 1 == size) break;
    below[n] = -upper / std::sqrt(excess + upper) / std::sqrt(stencil.widths[i + 1]);
    passed_on = upper * (excess / (excess + upper));
  }
  for (int n = 0; n < count; ++n)
    modes.vectors[rows[n] * rows.size() + n] = 1 / std::sqrt(stencil.widths[first + rows[n]]);

  std::vector<double> work(4 * static_cast<std::size_t>(size));
  const int none = 0;
  const int one = 1;
  int info = 0;
  dbdsqr_("L", &size, &none, &count, &none, modes.eigenvalues.data(), below.data(), nullptr, &one,
          modes.vectors.data(), &count, nullptr, &one, work.data(), &info, 1);
  require_modes(info);
  for (double& value : modes.eigenvalues) value *= value;
  return modes;
}

}  // namespace heptad
