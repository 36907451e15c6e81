// Sound at one frequency, as plain data. With time as exp(-i w t), and V the volume of a cell,
//   (K - w^2 M) p = s V / rho,   M = V / (rho c^2),   w = 2 pi frequency (1 + i loss).
#pragma once

#include <complex>
#include <memory>
#include <numbers>

#include "discretization/acoustics/problem.hpp"
#include "discretization/model/any_problem.hpp"
#include "solvers/krylov/settings.hpp"

namespace heptad::helmholtz {

using Number = std::complex<double>;

inline constexpr int most_repeated_cells = 4096;

inline constexpr std::array field_names{"real", "imaginary", "amplitude"};

struct Source {
  std::optional<Point> at;
  Formula density;  // per volume, if there is no point
  Number amplitude;
};

struct Modes {
  int count;
  double near;  // a frequency
};

struct Problem {
  Grid grid;
  acoustics::Problem medium;  // has the same grid, and the regions and sides
  Point phases{};             // along periodic axes
  double frequency = 0;
  double loss = 0;
  std::vector<Source> sources{};
  std::optional<Modes> modes{};  // instead of the frequency
  std::optional<int> repeated_side{};
  double compression = 0;
  StoppingRule stopping{};

  Number omega() const { return 2 * std::numbers::pi * frequency * Number(1, loss); }
  bool has_pressure() const { return modes || !sources.empty(); }
};

std::shared_ptr<AnyProblem> as_any(Problem problem);

}  // namespace heptad::helmholtz
