#include "miniapp/driver/descriptions.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "discretization/time/schedule.hpp"
#include "solvers/base/phrases.hpp"

namespace heptad {
namespace {

bool is_grid_method(const SolverStats& solver) {
  return std::ranges::find(grid_method_names, solver.method) != grid_method_names.end();
}

// Adding zero turns -0 into 0.
std::string value_text(double value) { return fmt::format("{:.7g}", value + 0.0); }

TableRow row_of(const ResultValue& result) {
  if (!result.expect) return {result.name, value_text(result.value)};
  return {result.name,
          value_text(result.value),
          fmt::format("{:.10g}", *result.expect),
          fmt::format("{:.2g}", result.value - *result.expect),
          fmt::format("{:g}", result.within),
          result.missed() ? "MISSED" : "ok"};
}

}  // namespace

std::string grid_phrase(const Grid& grid) {
  std::vector<int> extents;
  for (const Axis& axis : grid.axes) {
    if (axis.given) extents.push_back(axis.cells());
  }
  const std::string cells = count_text(grid.cells(), "cell");
  return extents.size() < 2 ? cells : fmt::format("{} = {}", fmt::join(extents, " x "), cells);
}

std::string ranks_phrase(Index blocks) {
  return fmt::format("{}, as {} x {} x {} blocks", blocks.i * blocks.j * blocks.k, blocks.i, blocks.j,
                     blocks.k);
}

std::string steps_phrase(const RunPlan& plan) {
  const std::optional<Schedule>& schedule = plan.schedule;
  if (!plan.own_steps.empty()) return plan.own_steps;
  if (!schedule) return "steady";
  if (plan.tolerance) {
    return fmt::format(
        "steps{} chosen for a tolerance of {:g}, by {}, to {}",
        schedule->has_step() ? fmt::format(" of up to {:g}", schedule->interval(0).dt) : "", *plan.tolerance,
        plan.scheme,
        plan.has_end ? fmt::format("t = {:g}{}", schedule->end(), plan.steady ? " or a steady state" : "")
                     : "a steady state");
  }
  const OutputInterval last = schedule->interval(schedule->intervals() - 1);
  std::string dt = fmt::format("{:g}", schedule->interval(0).dt);
  if (const std::string last_dt = fmt::format("{:g}", last.dt); last_dt != dt) {
    dt += fmt::format(" (the last {} of {})", last.steps, last_dt);
  }
  return fmt::format("{} of {} to t = {:g}, by {}", count_text(schedule->steps(), "step"), dt, last.to,
                     plan.scheme);
}

std::string taken_steps_phrase(const Summary& summary) {
  const auto [rejected, shortest, longest] = summary.stepping->counts;
  std::string phrase = count_text(summary.steps, "step");
  if (longest > 0)
    phrase += shortest < longest ? fmt::format(" of {:.3g} to {:.3g}", shortest, longest)
                                 : fmt::format(" of {:.3g}", longest);
  if (rejected > 0) phrase += fmt::format(", and {} rejected", rejected);
  if (summary.steady)
    phrase += fmt::format("; {}steady at t = {:g}", *summary.steady ? "" : "not ", summary.time);
  return phrase;
}

std::string reached_phrase(const Summary& summary) {
  if (summary.survey)
    return fmt::format("after {} of {}", summary.survey->done, count_text(summary.survey->shots, "shot"));
  return fmt::format("at t = {:g}, after {}", summary.time, count_text(summary.steps, "step"));
}

std::string solver_phrase(const SolverStats& solver) {
  if (solver.nodes) return solver.method;
  if (!solver.lines.empty()) return fmt::format("{} with lines by {}", solver.method, solver.lines);
  if (solver.order > 0) {
    SolverStats plain = solver;
    plain.order = 0;
    if (is_grid_method(solver)) return fmt::format("order {} by {}", solver.order, solver_phrase(plain));
    return fmt::format("{} of order {}", solver.method, solver.order);
  }
  if (solver.method == "direct" || solver.method == "pscr" || solver.method == "none") return solver.method;
  if (solver.preconditioner == "auto") {
    return fmt::format("{}pcg with multigrid, cholesky, ilu0 or jacobi, as suits the matrix",
                       solver.method == "auto" ? "direct if the problem is separable, or else " : "");
  }
  if (solver.preconditioner == "none") return fmt::format("{} with no preconditioner", solver.method);
  const bool plain = solver.triangular.empty() || solver.triangular == name_of(TriangularMethod::grid);
  return fmt::format("{} with {}{}", solver.method, solver.preconditioner,
                     plain ? "" : " by " + solver.triangular);
}

std::string solve_phrase(const SolverStats& solver) {
  if (solver.nodes && solver.steps == 0) return "none was needed";
  if (solver.nodes) {
    std::vector<int> counts;
    for (int a = 0; a < 3 && solver.nodes->extent(a) > 1; ++a) counts.push_back(solver.nodes->extent(a));
    return fmt::format("{}, at the finest on {} nodes in {}", solver.method, fmt::join(counts, " x "),
                       count_text(solver.steps, "step"));
  }
  if (!solver.lines.empty() || (solver.order > 0 && !is_grid_method(solver))) return solver_phrase(solver);
  if (solver.method == "none") return "none was needed";
  const Count outer = solver.nonlinear_iterations;
  return fmt::format(
      "{}{}: {}{}, {} {:.2g}", solver_phrase(solver), solver.reason.empty() ? "" : ", since " + solver.reason,
      count_text(solver.iterations, "iteration"),
      outer > 0 ? " and " + count_text(outer, "nonlinear iteration") : "",
      solver.method == "admm" ? "relative change of the objective" : "true residual", solver.residual);
}

std::string device_phrase(const Summary& summary) {
  return fmt::format("{}, using {}", summary.device, bytes_text(summary.memory_bytes));
}

std::vector<TableRow> results_rows(const std::vector<ResultValue>& results) {
  std::vector<TableRow> rows{{"result", "value"}};
  if (std::ranges::any_of(results, [](const ResultValue& result) { return result.expect.has_value(); })) {
    rows[0].insert(rows[0].end(), {"expected", "off by", "within"});
  }
  for (const ResultValue& result : results) rows.push_back(row_of(result));
  return rows;
}

std::vector<TableRow> energy_rows(const EnergyBalance& energy, bool steady) {
  std::vector<TableRow> rows{{"energy", steady ? "rate" : "total"},
                             {"from sources", value_text(energy.from_sources)},
                             {"through boundaries", value_text(energy.through_boundaries)}};
  if (!steady) rows.push_back({"stored", value_text(energy.stored)});
  rows.push_back({"imbalance", fmt::format("{:.2g}", energy.imbalance())});
  return rows;
}

std::vector<std::vector<TableRow>> balance_tables(const Balance& balance) {
  constexpr std::size_t most_rows = 40;
  const bool names_fields =
      !balance.boundaries.empty() && balance.boundaries.front().field != balance.boundaries.back().field;
  std::vector<std::vector<TableRow>> tables;
  const auto add = [&](const TableRow& headings, const std::vector<Balance::Row>& rows) {
    if (rows.empty()) return;
    std::vector<TableRow>& table = tables.emplace_back(1, headings);
    for (const auto& [name, field, size, rate] : rows) {
      if (table.size() > most_rows && !name.empty()) continue;
      table.push_back({(name.empty() ? "(in none)" : name) + (names_fields ? ", " + field : ""),
                       value_text(size), value_text(rate)});
    }
    if (table.size() <= rows.size())
      table.push_back({fmt::format("{} more in summary.json", rows.size() + 1 - table.size())});
  };
  add({"boundary", "area", "flow in"}, balance.boundaries);
  add({"region", "volume", "power"}, balance.regions);
  return tables;
}

std::string phases_table(const Summary& summary) {
  std::vector<TableRow> rows{{"phase", "seconds", "share"}};
  const auto add = [&](const char* name, double seconds) {
    rows.push_back({name, fmt::format("{:.4f}", seconds),
                    fmt::format("{:.1f}%", 100 * seconds / summary.total_seconds)});
  };
  for (std::size_t n = 0; n < phase_names.size(); ++n) {
    if (summary.shows(static_cast<Phase>(n))) add(phase_names[n], summary.phase_seconds[n]);
  }
  add("total", summary.total_seconds);
  return table_text(rows, "<>>");
}

}  // namespace heptad
