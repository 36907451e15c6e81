// What the series of every format share: a frame's file is written whole, and only then listed in the index.
#pragma once

#include "postprocess/files.hpp"
#include "postprocess/series.hpp"

namespace heptad {

struct SeriesFormat {
  SeriesNames names;
  const char* index_head;
  const char* index_tail;
  bool (*write_frame)(const std::filesystem::path& path, const Grid& grid, const Frame& frame);
  std::string (*index_entry)(const std::string& file, const Grid& grid, const Frame& frame);
};

class FileSeries final : public Series {
 public:
  FileSeries(OutputFolder& folder, const Grid& grid, const SeriesFormat& format,
             std::optional<Extent> earlier)
      : folder_(folder),
        grid_(grid),
        format_(format),
        index_(folder.claim(format.names.index), format.index_head, format.index_tail, earlier) {}

  void add(const Frame& frame) override {
    const std::string name = format_.names.of(frame);
    write_whole(folder_.claim(name),
                [&](const auto& draft) { return format_.write_frame(draft, grid_, frame); });
    index_.append(format_.index_entry(name, grid_, frame));
  }

  const GrowingFile& index() const override { return index_; }

 private:
  OutputFolder& folder_;
  const Grid& grid_;
  SeriesFormat format_;
  GrowingFile index_;
};

}  // namespace heptad
