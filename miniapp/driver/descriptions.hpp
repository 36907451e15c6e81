// Texts about a case and its outcome, for the terminal and the report. A phrase has no line end, a table ends
// with one, and a list of rows begins with the headings.
#pragma once

#include <string>
#include <vector>

#include "miniapp/driver/planning.hpp"
#include "postprocess/diagnostics/diagnostics.hpp"
#include "postprocess/diagnostics/summary.hpp"

namespace heptad {

// "48 x 80 = 3,840 cells".
std::string grid_phrase(const Grid& grid);
std::string ranks_phrase(Index blocks);

// "400 steps of 0.005 to t = 2, by adi", or "steady".
std::string steps_phrase(const RunPlan& plan);

// As in "48 steps of 0.01 to 2, and 3 rejected". The run must have chosen its steps.
std::string taken_steps_phrase(const Summary& summary);
std::string reached_phrase(const Summary& summary);

// "pcg with ilu0".
std::string solver_phrase(const SolverStats& solver);

// "pcg with ilu0: 12 iterations, true residual 8e-09".
std::string solve_phrase(const SolverStats& solver);

// "CPU, 16 threads, using 1.5 GiB".
std::string device_phrase(const Summary& summary);

std::vector<TableRow> results_rows(const std::vector<ResultValue>& results);
inline constexpr const char* results_alignment = "<>>>><";
inline std::string results_table(const std::vector<ResultValue>& results) {
  return table_text(results_rows(results), results_alignment);
}

std::vector<TableRow> energy_rows(const EnergyBalance& energy, bool steady);
std::vector<std::vector<TableRow>> balance_tables(const Balance& balance);
std::string phases_table(const Summary& summary);

}  // namespace heptad
