// Everything that a run writes: the case as run, the history, the series of fields, gathers and the summary.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "discretization/grid.hpp"
#include "discretization/model.hpp"
#include "postprocess/frame_writer.hpp"
#include "postprocess/output_folder.hpp"
#include "postprocess/summary.hpp"

namespace heptad {

struct OutputPlan {
  std::filesystem::path folder;
  std::filesystem::path case_file;  // as read; never changed, even where an earlier run wrote it
  std::string resolved_case;
  std::vector<std::string> columns;  // of the history, after the time
  bool vtk = true;
  bool hdf5 = true;
  std::size_t gathers = 0;
  std::vector<std::filesystem::path> data_files{};  // that the case has read, and that must stay
};

class RunOutput {
 public:
  // The writer's, and the one that waits for room among them.
  static constexpr Count max_frames_in_memory = FrameWriter::capacity + 1;

  // Replaces the last run's files; see OutputFolder. The grid must outlive the output.
  RunOutput(const OutputPlan& plan, const Grid& grid);

  void add_row(double time, std::span<const double> values);

  // Returns before the frame is written. With no format chosen, the model is not asked for its fields.
  void add_frame(double time, const Model& model);

  // Waits for the frames, and writes the gathers.
  void finish(std::span<const Gather> gathers = {});

  void write_summary(const Summary& summary);

 private:
  OutputFolder folder_;
  GrowingFile history_;
  std::optional<FrameWriter> writer_;
  Count frames_ = 0;
};

}  // namespace heptad
