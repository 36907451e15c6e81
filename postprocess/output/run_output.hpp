// Everything that a run writes: the case as run, the history, the frames, checkpoints, gathers, the summary
// and the report. A checkpoint follows all earlier output, and records the length of each growing file, so a
// restart can truncate them to that moment. Only frames and checkpoints are written by all ranks.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "discretization/mesh/grid.hpp"
#include "discretization/model/model.hpp"
#include "postprocess/diagnostics/diagnostics.hpp"
#include "postprocess/diagnostics/summary.hpp"
#include "postprocess/files/writer_thread.hpp"
#include "postprocess/output/checkpoint_file.hpp"
#include "postprocess/output/sample_log.hpp"
#include "postprocess/output/series.hpp"
#include "postprocess/output/traces.hpp"

namespace heptad {

inline constexpr const char* resolved_case_name = "case.yaml";
inline constexpr const char* summary_name = "summary.json";
inline constexpr const char* report_name = "report.html";

// A stop signal and the wall clock each cause a checkpoint, unless the mode is `never`.
enum class Checkpoints : std::uint8_t { never, by_clock, at_output_times };

struct OutputPlan {
  std::filesystem::path folder;
  std::string resolved_case;
  std::vector<std::string> columns;  // the history's columns after the time
  bool vtk = true;
  bool hdf5 = true;
  bool surface = false;     // whether frames hold the true surface too
  std::size_t samples = 0;  // samples per step, starting with the gathers' receivers
  std::vector<Gather> gathers{};
  GatherFormats gather_formats{};
  bool is_survey = false;  // whether each set of receivers has a gather for each shot
  EarlierFiles earlier{};
  Checkpoints checkpoints = Checkpoints::never;
  double checkpoint_seconds = 0;                  // the longest wall-clock time between checkpoints
  std::map<std::string, std::string> identity{};  // texts that each checkpoint carries
  Communicator comm{};
};

class RunOutput {
 public:
  // The most frames, and the most checkpoints, in memory at once: the writer's queue plus one that waits.
  static constexpr Count most_in_memory = 3;

  // Clears the folder of the last run, or continues its files from a checkpoint. The grid must outlive this.
  RunOutput(OutputPlan plan, const Grid& grid, const SavedState* checkpoint = nullptr);

  const OutputPlan& plan() const { return plan_; }

  // Passes the logged samples to the diagnostics, to rebuild their statistics over time after a restart.
  void replay(Diagnostics& diagnostics) const;

  void add_row(double time, std::span<const double> values);
  void add_samples(double time, std::span<const double> samples);

  // In a serial run, these three return before the file is written. Without a format, no fields are copied.
  void add_frame(double time, const Model& model);
  void add_checkpoint(SavedState state);
  void add_gather(std::size_t n, Traces traces);

  // Waits until all frames are written and the last checkpoint is on the disk, and then writes the gathers of
  // the logged samples.
  void finish();

  // After `finish`, this gives up the fields of the last frame if that is of this time, to spare a download.
  std::optional<std::vector<NamedField>> take_fields_at(double time);

  void write_summary(const Summary& summary);

  // Only the root calls the functions below.
  void write_report(std::string_view html) { folder_.write(report_name, html); }
  void seal(std::string_view identity) { folder_.seal(identity); }
  const std::optional<std::filesystem::path>& kept_run() const { return folder_.kept_run(); }
  std::filesystem::path history() const;
  std::filesystem::path gather_picture(std::size_t n) const;

 private:
  void write(WriterThread::Job job);
  void write_frame(const Frame& frame);
  void write_gather(std::size_t n, const Traces& traces);
  void write_and_commit(SavedState& state, Count number);

  OutputPlan plan_;
  std::map<std::string, std::optional<FilePrefix>> earlier_;  // the prefix of each continued file
  OutputFolder folder_;
  std::optional<GrowingFile> history_;
  std::optional<SampleLog> samples_;
  std::vector<std::unique_ptr<Series>> series_;
  std::optional<std::vector<NamedField>> constant_fields_;
  std::shared_ptr<Frame> last_frame_;
  Count frames_ = 0;
  Count checkpoints_ = 0;
  CheckpointCommitter committer_;
  WriterThread writer_;
};

}  // namespace heptad
