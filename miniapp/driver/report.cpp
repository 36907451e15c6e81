#include "miniapp/driver/report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "miniapp/driver/descriptions.hpp"
#include "miniapp/driver/planning.hpp"
#include "postprocess/graphics/chart.hpp"
#include "postprocess/report/page.hpp"
#include "postprocess/report/result_plots.hpp"
#include "postprocess/report/slice_picture.hpp"

namespace heptad {
namespace {

// These limits keep the page small, whatever the case.
constexpr std::size_t most_results = 200;
constexpr std::size_t most_fields = 24;
constexpr std::size_t most_gathers = 4;
constexpr std::size_t most_letters_of_a_case = 100000;

void add_table(Page& page, const std::vector<TableRow>& rows, std::string_view alignment) {
  page.table(rows.front(), {rows.begin() + 1, rows.end()}, alignment);
}

void add_overview(Page& page, const Case& the_case, const RunPlan& plan, const Summary& summary) {
  const std::string reached = reached_phrase(summary);
  if (summary.error)
    page.alert(fmt::format("Failed{}: {}", the_case.time ? ' ' + reached : "", *summary.error));
  if (summary.stopped) page.alert(fmt::format("Stopped {}. Add --restart to go on.", reached));
  for (const std::string& warning : summary.warnings) page.alert("Warning: " + warning);

  std::vector<TableRow> rows{{"grid", grid_phrase(the_case.grid())}, {"time", steps_phrase(plan)}};
  if (summary.stepping) rows.push_back({"steps", taken_steps_phrase(summary)});
  if (summary.restarted_at)
    rows.push_back({"restarted", fmt::format("at t = {:g}; residuals and timings are those since",
                                             *summary.restarted_at)});
  // An option's plan only predicts its meshes, so its facts are left out.
  if (!summary.solver.nodes) rows.insert(rows.end(), plan.facts.begin(), plan.facts.end());
  rows.push_back({"solver", solve_phrase(summary.solver)});
  rows.push_back({"device", device_phrase(summary)});
  if (summary.ranks() > 1) rows.push_back({"ranks", ranks_phrase(summary.blocks)});
  page.table({}, rows, "<<");
}

void add_results(Page& page, const Case& the_case, const Summary& summary) {
  std::vector<ResultValue> results = result_values(summary.requests, summary.values);
  // A run may fail before it has measured its results.
  if (summary.error)
    std::erase_if(results, [](const ResultValue& result) { return std::isnan(result.value); });
  if (results.empty() && !summary.energy && !summary.balance) return;
  page.heading("Results");
  const auto missed = std::ranges::count_if(results, &ResultValue::missed);
  if (missed > 0 && !summary.error && !summary.stopped)
    page.alert(fmt::format("Missed: {}.", count_text(missed, "expected value")));
  if (results.size() > most_results) {
    page.paragraph(fmt::format("These are {} of {}, the missed ones first. All are in {}.", most_results,
                               count_text(results.size(), "value"), summary_name));
    std::ranges::stable_partition(results, &ResultValue::missed);
    results.resize(most_results);
  }
  if (!results.empty()) add_table(page, results_rows(results), results_alignment);
  for (const NamedPlot& profile : profile_plots(summary)) page.figure(svg_of(profile.plot), profile.name);
  if (summary.balance) {
    for (const auto& table : balance_tables(*summary.balance)) add_table(page, table, "<>>");
  }
  if (summary.energy) add_table(page, energy_rows(*summary.energy, !the_case.time), "<>");
}

void add_fields(Page& page, const Case& the_case, const Summary& summary, const SlicedFrame& frame) {
  const std::vector<SlicedField>& fields = frame.fields;
  if (!gives_fields(the_case)) {
    page.heading("Fields");
    return page.paragraph("A grid this large is drawn only if it writes frames: see output.formats.");
  }
  if (fields.empty()) return;
  if (summary.error) {
    page.heading("Fields, as the failure left them");
  } else {
    page.heading(the_case.time ? fmt::format("Fields at t = {:g}", summary.time) : "Fields");
  }
  if (const std::optional<Picture> flow = picture_of_flow(the_case.grid(), frame))
    page.figure(flow->svg, flow->caption);
  if (fields.size() > most_fields)
    page.paragraph(fmt::format("These are {} of {}.", most_fields, fields.size()));
  for (std::size_t n = 0; n < std::min(fields.size(), most_fields); ++n) {
    const Picture picture = picture_of(the_case.grid(), fields[n], the_case.problem->axis_labels());
    page.figure(picture.svg, picture.caption);
  }
}

void add_plots(Page& page, std::string_view heading, const std::vector<NamedPlot>& plots) {
  if (!plots.empty()) page.heading(heading);
  for (const auto& [name, plot] : plots) page.figure(svg_of(plot), name);
}

void add_gathers(Page& page, const Case& the_case, const RunOutput& output) {
  for (std::size_t n = 0; n < std::min(the_case.gathers.size(), most_gathers); ++n) {
    const std::string picture = read_text(output.gather_picture(n));
    if (picture.empty()) continue;
    page.heading(fmt::format("Gather {}{}", n, the_case.shots.empty() ? "" : ", of the first shot"));
    page.figure(picture);
  }
}

void add_timings(Page& page, const RunPlan& plan, const Summary& summary) {
  double all_bytes = 0;
  std::vector<LabelledBar> bars;
  for (std::size_t n = 0; n < phase_names.size(); ++n) {
    if (!summary.shows(static_cast<Phase>(n))) continue;
    const double seconds = summary.phase_seconds[n];
    bars.push_back({phase_names[n], seconds,
                    fmt::format("{:.4f} s, {:.1f} %", seconds, 100 * seconds / summary.total_seconds)});
    const double bytes = min_traffic_of(static_cast<Phase>(n), plan.traffic, summary);
    all_bytes += bytes;
    if (bytes > 0 && seconds > 0) bars.back().note += ", " + bandwidth_text(bytes / seconds);
  }
  page.heading("Timings");
  page.figure(bars_svg(bars), fmt::format("{:.4g} s in all", summary.total_seconds));
  if (all_bytes > 0) {
    page.paragraph(fmt::format("The bandwidth counts only what the method must read and write: {}.",
                               bytes_text(static_cast<std::size_t>(all_bytes))));
  }
}

}  // namespace

SlicedFrame last_slices(const Case& the_case, const Simulation& simulation, ExitStatus status,
                        RunOutput& output) {
  // After a numerical failure the fields may show the cause. After other failures they may not exist.
  if (!gives_fields(the_case) || status == ExitStatus::bad_input || status == ExitStatus::machine_failed)
    return {};
  std::optional<std::vector<NamedField>> fields;
  if (status != ExitStatus::numerics_failed) fields = output.take_fields_at(simulation.time());
  if (!fields) fields = simulation.model().all_fields();
  return slice_frame(the_case.grid(), the_case.comm, *fields, simulation.model().surface());
}

std::string report_of(const Case& the_case, const RunPlan& plan, const Summary& summary,
                      const SlicedFrame& frame, const RunOutput& output) {
  Page page(the_case.name);
  add_overview(page, the_case, plan, summary);
  add_results(page, the_case, summary);
  if (frame.geometry) {
    const Picture picture = picture_of(the_case.grid(), *frame.geometry, the_case.problem->axis_labels());
    page.heading("Geometry");
    page.figure(picture.svg, picture.caption);
  }
  add_fields(page, the_case, summary, frame);
  if (the_case.time && summary.steps > 0 && !summary.survey)
    add_plots(page, "Histories", history_plots(summary, output.history()));
  add_gathers(page, the_case, output);
  add_plots(page, "Steps", step_plots(summary));
  add_plots(page, "Residuals", residual_plots(summary));
  add_timings(page, plan, summary);
  if (the_case.resolved.size() <= most_letters_of_a_case) page.listing("The case as run", the_case.resolved);
  return page.html();
}

}  // namespace heptad
