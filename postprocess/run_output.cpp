#include "postprocess/run_output.hpp"

#include <fmt/format.h>

#include <utility>

#include "postprocess/escape.hpp"
#include "postprocess/gather_files.hpp"
#include "solvers/runtime/errors.hpp"

namespace heptad {
namespace {

constexpr const char* case_name = "case.yaml";
constexpr const char* history_name = "history.csv";
constexpr const char* summary_name = "summary.json";

// The case that a run left in its folder may be run there again, as long as the run does not change it.
void protect_case_file(const OutputPlan& plan) {
  std::error_code absent;
  if (!std::filesystem::equivalent(plan.case_file, plan.folder / case_name, absent)) return;
  if (read_text(plan.case_file) == plan.resolved_case) return;
  throw InputError(fmt::format(
      "{} is the case being run, and this run would overwrite it; choose another folder with --out",
      plan.case_file.string()));
}

std::string gather_name(std::size_t n, const char* extension) {
  return fmt::format("gather_{}.{}", n, extension);
}

OutputFolder open_folder(const OutputPlan& plan) {
  protect_case_file(plan);
  std::vector<std::string> names{case_name, history_name, summary_name};
  if (plan.vtk) names.insert(names.end(), {vtk_names.index, std::string(vtk_names.frames)});
  if (plan.hdf5) names.insert(names.end(), {hdf5_names.index, std::string(hdf5_names.frames)});
  for (std::size_t n = 0; n < plan.gathers; ++n)
    names.insert(names.end(), {gather_name(n, "h5"), gather_name(n, "svg")});
  return {plan.folder, names, plan.data_files};
}

std::string history_head(const std::vector<std::string>& columns) {
  std::string head = "time";
  for (const std::string& column : columns) head += ',' + csv_text(column);
  return head + '\n';
}

}  // namespace

RunOutput::RunOutput(const OutputPlan& plan, const Grid& grid)
    : folder_(open_folder(plan)), history_(folder_.claim(history_name), history_head(plan.columns)) {
  folder_.write(case_name, plan.resolved_case);
  std::vector<std::unique_ptr<Series>> series;
  if (plan.vtk) series.push_back(make_vtk_series(folder_, grid));
  if (plan.hdf5) series.push_back(make_hdf5_series(folder_, grid));
  if (!series.empty()) writer_.emplace(std::move(series));
}

void RunOutput::add_row(double time, std::span<const double> values) {
  // fmt writes the fewest digits that read back as the same double.
  std::string row = fmt::format("{}", time);
  for (const double value : values) row += fmt::format(",{}", value);
  history_.append(row + '\n');
}

void RunOutput::add_frame(double time, const Model& model) {
  if (writer_) writer_->add({frames_++, time, model.fields()});
}

void RunOutput::finish(std::span<const Gather> gathers) {
  if (writer_) writer_->drain();
  for (std::size_t n = 0; n < gathers.size(); ++n) {
    write_whole(folder_.claim(gather_name(n, "h5")),
                [&](const auto& draft) { return write_gather(draft, gathers[n]); });
    write_text(folder_.claim(gather_name(n, "svg")), gather_svg(gathers[n]));
  }
}

void RunOutput::write_summary(const Summary& summary) { folder_.write(summary_name, json_of(summary)); }

}  // namespace heptad
