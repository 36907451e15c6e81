#include "postprocess/output/run_output.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <future>
#include <utility>

#include "heptad/errors.hpp"
#include "postprocess/output/gather_files.hpp"
#include "postprocess/output/history.hpp"

namespace heptad {
namespace {

using Names = std::vector<std::string>;

constexpr const char* history_name = "history.csv";
constexpr const char* samples_name = "samples.bin";
// No name is used twice in a run, since an NFS client may remember the file that had it before.
constexpr const char* new_checkpoint_names = "checkpoint_#.new";

std::string gather_name(std::size_t n, const char* extension) {
  return fmt::format("gather_{}.{}", n, extension);
}

// A survey has a folder for each set of receivers.
std::string gather_names(const OutputPlan& plan, std::size_t n, const char* extension) {
  return plan.is_survey ? fmt::format("gather_{}/shot_#.{}", n, extension) : gather_name(n, extension);
}

Names gather_files(const OutputPlan& plan) {
  Names names;
  for (std::size_t n = 0; n < plan.gathers.size(); ++n) {
    names.push_back(gather_name(n, "svg"));
    if (plan.gather_formats.hdf5) names.push_back(gather_names(plan, n, "h5"));
    if (plan.gather_formats.segy) names.push_back(gather_names(plan, n, "sgy"));
  }
  return names;
}

Names growing_files(const OutputPlan& plan) {
  Names names{history_name};
  if (plan.samples > 0) names.emplace_back(samples_name);
  if (plan.vtk) names.emplace_back(vtk_names.index);
  if (plan.hdf5) names.emplace_back(hdf5_names.index);
  if (plan.surface) names.emplace_back(surface_names.index);
  return names;
}

void checkpoint_prefix(const Archive& archive, const std::string& name, FilePrefix& prefix) {
  archive.number("output." + name + ".bytes", prefix.bytes);
  archive.number("output." + name + ".checksum", prefix.checksum);
}

void note_prefix(const GrowingFile& file, SavedState& state) {
  FilePrefix prefix = file.prefix();
  checkpoint_prefix(Archive::saving(state), file.path().filename(), prefix);
}

// A restart drops the rows after the checkpoint, but must not drop notes that a user has appended.
bool goes_on_in_numbers(const std::filesystem::path& history, std::size_t from) {
  std::ifstream file(history, std::ios::binary);
  file.seekg(from);
  return std::all_of(std::istreambuf_iterator(file), {},
                     [](char c) { return std::strchr("0123456789+-.e,naif\n", c) != nullptr; });
}

// Checks each growing file against the checkpoint. A missing history or index is begun anew.
std::map<std::string, std::optional<FilePrefix>> earlier_prefixes(const OutputPlan& plan,
                                                                  const SavedState* checkpoint) {
  std::map<std::string, std::optional<FilePrefix>> prefixes;
  if (checkpoint == nullptr || !plan.comm.is_root()) return prefixes;
  for (const std::string& name : growing_files(plan)) {
    const std::filesystem::path path = plan.folder / name;
    if (name != samples_name && !exists(path)) continue;
    FilePrefix& prefix = prefixes[name].emplace();
    checkpoint_prefix(Archive::restoring(*checkpoint), name, prefix);
    if (prefix_of(path, prefix.bytes) == prefix &&
        (name != history_name || goes_on_in_numbers(path, prefix.bytes)))
      continue;
    throw InputError(
        fmt::format("{} has been changed outside heptad; put it back as it was, or {}", path.string(),
                    name == samples_name ? "start anew without --restart"
                                         : "move it away, and a new one begins at the checkpoint"));
  }
  return prefixes;
}

OutputFolder open_folder(const OutputPlan& plan, const Grid& grid, const SavedState* checkpoint) {
  Names lasting = growing_files(plan);
  if (plan.vtk) lasting.emplace_back(vtk_files_of(grid).frames);
  if (plan.hdf5) lasting.emplace_back(hdf5_names.frames);
  if (plan.surface) lasting.emplace_back(surface_names.frames);
  if (plan.checkpoints != Checkpoints::never) lasting.emplace_back(checkpoint_name);
  const Names gathers = gather_files(plan);
  if (plan.is_survey) lasting.insert(lasting.end(), gathers.begin(), gathers.end());
  Names names = lasting;
  // A restart may have another number of ranks than the run before it.
  const Names pieces = plan.vtk ? Names{vtk_files_of(grid).pieces, vtk_files_of(grid).lists} : Names();
  lasting.insert(lasting.end(), pieces.begin(), pieces.end());
  if (plan.comm.is_parallel() || checkpoint != nullptr) names = lasting;
  names.insert(names.end(), {summary_name, report_name});
  if (plan.checkpoints != Checkpoints::never) names.emplace_back(new_checkpoint_names);
  if (!plan.is_survey) names.insert(names.end(), gathers.begin(), gathers.end());
  const Names presumed = names;
  names.emplace_back(resolved_case_name);
  if (checkpoint == nullptr || !plan.comm.is_root()) return {plan.folder, names, plan.earlier, plan.comm};
  const bool is_unedited = read_text(plan.folder / resolved_case_name) == checkpoint->texts.at("case");
  restore_list(plan.folder, is_unedited ? names : presumed);
  return {plan.folder, names, {EarlierFiles::Fate::removed, lasting, plan.earlier.data_files}, plan.comm};
}

std::size_t jobs_in_line(const OutputPlan& plan) {
  const bool has_both = (plan.vtk || plan.hdf5) && plan.checkpoints == Checkpoints::at_output_times;
  return (RunOutput::most_in_memory - 1) * (has_both ? 2 : 1);
}

}  // namespace

RunOutput::RunOutput(OutputPlan plan, const Grid& grid, const SavedState* checkpoint)
    : plan_(std::move(plan)),
      earlier_(earlier_prefixes(plan_, checkpoint)),
      folder_(open_folder(plan_, grid, checkpoint)),
      committer_(plan_.folder / checkpoint_name),
      writer_(jobs_in_line(plan_)) {
  if (plan_.comm.is_root()) {
    history_.emplace(folder_.claim(history_name), history_head(plan_.columns), "", earlier_[history_name]);
    folder_.write(resolved_case_name, plan_.resolved_case);
    if (plan_.samples > 0)
      samples_.emplace(folder_.claim(samples_name), plan_.samples, earlier_[samples_name]);
  }
  if (plan_.vtk) {
    series_.push_back(
        make_vtk_series(folder_, grid, vtk_numbers(grid, plan_.hdf5), earlier_[vtk_names.index]));
  }
  if (plan_.hdf5) series_.push_back(make_hdf5_series(folder_, grid, earlier_[hdf5_names.index]));
  if (plan_.surface) series_.push_back(make_surface_series(folder_, grid, earlier_[surface_names.index]));
  if (checkpoint != nullptr) Archive::restoring(*checkpoint).number("output.frames", frames_);
}

void RunOutput::replay(Diagnostics& diagnostics) const {
  if (samples_)
    samples_->read([&](std::span<const double> row) { diagnostics.recall(row[0], row.subspan(1)); });
}

void RunOutput::add_row(double time, std::span<const double> values) {
  if (history_) history_->append(history_row(time, values));
}

void RunOutput::add_samples(double time, std::span<const double> samples) {
  if (samples_) samples_->add(time, samples);
}

void RunOutput::add_frame(double time, const Model& model) {
  if (series_.empty()) return;
  last_frame_.reset();
  if (!constant_fields_) constant_fields_ = model.constant_fields();
  last_frame_ = std::make_shared<Frame>(Frame{
      frames_++, time, model.fields(), plan_.surface ? model.surface() : std::nullopt, *constant_fields_});
  write([this, frame = last_frame_] { write_frame(*frame); });
}

// The first series is written beside the others, unless they call MPI.
void RunOutput::write_frame(const Frame& frame) {
  if (series_.size() == 1 || plan_.comm.is_parallel()) {
    for (const auto& series : series_) series->add(frame);
    return;
  }
  std::future<void> first = std::async(std::launch::async, [&] { series_.front()->add(frame); });
  for (const auto& series : std::span(series_).subspan(1)) series->add(frame);
  first.get();
}

std::optional<std::vector<NamedField>> RunOutput::take_fields_at(double time) {
  const std::shared_ptr<Frame> frame = std::exchange(last_frame_, nullptr);
  if (!frame || frame->time != time) return std::nullopt;
  std::ranges::move(*std::exchange(constant_fields_, std::nullopt), std::back_inserter(frame->fields));
  return std::move(frame->fields);
}

void RunOutput::add_checkpoint(SavedState state) {
  if (checkpoints_ == 0) folder_.claim(checkpoint_name);
  state.texts.insert(plan_.identity.begin(), plan_.identity.end());
  Archive::saving(state).number("output.frames", frames_);
  if (history_) note_prefix(*history_, state);
  if (samples_) note_prefix(samples_->file(), state);
  write([this, state = std::move(state), number = checkpoints_++]() mutable {
    write_and_commit(state, number);
  });
}

void RunOutput::add_gather(std::size_t n, Traces traces) {
  write([this, n, traces = std::move(traces)] { write_gather(n, traces); });
}

// The picture of a survey is that of its first shot.
void RunOutput::write_gather(std::size_t n, const Traces& traces) {
  const auto write_as = [&](const char* extension, auto writer) {
    const std::string names = gather_names(plan_, n, extension);
    write_whole(folder_.claim(plan_.is_survey ? numbered(names, traces.shot) : names),
                [&](const auto& temporary) { return writer(temporary, traces); });
  };
  if (plan_.gather_formats.hdf5) write_as("h5", write_gather_hdf5);
  if (plan_.gather_formats.segy) write_as("sgy", write_gather_segy);
  if (traces.shot == 0) write_text(folder_.claim(gather_name(n, "svg")), gather_svg(traces));
}

void RunOutput::write_and_commit(SavedState& state, Count number) {
  for (const auto& series : series_) {
    if (plan_.comm.is_root()) note_prefix(series->index(), state);
  }
  committer_.drop_waiting();
  const std::filesystem::path path = folder_.claim(numbered(new_checkpoint_names, number));
  write_checkpoint(path, state, plan_.comm);
  if (!plan_.comm.is_root()) return;
  Paths files = folder_.take_new_files();
  for (const std::string& name : growing_files(plan_)) files.insert(plan_.folder / name);
  files.insert(plan_.folder / list_name);
  if (number == 0) files.insert(plan_.folder);
  committer_.add(path, std::move(files));
}

// Only one thread may call MPI.
void RunOutput::write(WriterThread::Job job) {
  plan_.comm.is_parallel() ? job() : writer_.add(std::move(job));
}

void RunOutput::finish() {
  writer_.drain();
  committer_.drain();
  if (!samples_ || samples_->rows() == 0) return;
  std::size_t column = 1;
  for (std::size_t n = 0; n < plan_.gathers.size(); ++n) {
    const std::size_t count = plan_.gathers[n].receivers.size();
    TraceRecorder recorder(plan_.gathers[n]);
    samples_->read([&](std::span<const double> row) { recorder.add(row[0], row.subspan(column, count)); });
    write_gather(n, recorder.finish());
    column += count;
  }
}

void RunOutput::write_summary(const Summary& summary) {
  if (plan_.comm.is_root()) folder_.write(summary_name, json_of(summary));
}

std::filesystem::path RunOutput::history() const { return plan_.folder / history_name; }

std::filesystem::path RunOutput::gather_picture(std::size_t n) const {
  return plan_.folder / gather_name(n, "svg");
}

}  // namespace heptad
