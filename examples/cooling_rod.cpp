// Cools a rod twice: by a heptad case, and by the program's own implicit steps with heptad's line solver. The
// exact temperature is exp(-t) cos(x).
#include <cmath>
#include <iostream>
#include <vector>

#include "heptad/run.hpp"
#include "heptad/solvers.hpp"

namespace {

constexpr int cells = 100;
const double width = std::acos(-1.0) / cells;

constexpr const char* rod = R"(model: heat
grid: {x: {from: 0, to: pi, cells: 100}}
materials: {metal: {conductivity: 1, density: 1, specific_heat: 1}}
initial: cos(x)
time: {end: 2}
)";

std::vector<double> by_case() {
  heptad::CaseRun run = heptad::CaseRun::from_text(rod);
  run.advance_to(1);
  std::vector<double> temperature(run.block().count[0]);
  run.copy_field("temperature", temperature.data());
  return temperature;
}

std::vector<double> by_lines() {
  constexpr int steps = 1000;
  const double fourier = 1 / (steps * width * width);
  const std::vector<double> coupling(cells, -fourier);
  std::vector<double> diagonal(cells, 1 + 2 * fourier);
  diagonal.front() = diagonal.back() = 1 + fourier;
  std::vector<double> now(cells);
  std::vector<double> next(cells);
  for (int i = 0; i < cells; ++i) now[i] = std::cos((i + 0.5) * width);

  heptad::TridiagonalSolver lines({heptad::Memory::host}, {1, cells, 1});
  for (int step = 0; step < steps; ++step) {
    lines.solve(coupling.data(), diagonal.data(), coupling.data(), now.data(), next.data());
    now.swap(next);
  }
  return now;
}

}  // namespace

int main() try {
  const double exact = std::exp(-1.0) * std::cos(0.5 * width);
  const double of_case = by_case().front();
  const double of_lines = by_lines().front();
  std::cout << "first cell at t = 1: " << of_case << " by the case, " << of_lines << " by lines, and exactly "
            << exact << '\n';
  return std::fabs(of_case - exact) < 2e-3 && std::fabs(of_lines - exact) < 2e-3 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "error: " << error.what() << '\n';
  return 1;
}
