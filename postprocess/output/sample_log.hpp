// Logs the samples of every step, such as the pressure at receivers, so that neither memory nor a checkpoint
// grows with the steps. After one line of text, each row holds the time and the samples as doubles.
#pragma once

#include <functional>
#include <span>

#include "postprocess/files/files.hpp"

namespace heptad {

class SampleLog {
 public:
  SampleLog(std::filesystem::path path, std::size_t samples,
            std::optional<FilePrefix> earlier = std::nullopt);

  void add(double time, std::span<const double> samples);

  std::size_t rows() const;
  const GrowingFile& file() const { return file_; }

  // Calls `use` with each row, whose first value is the time.
  void read(const std::function<void(std::span<const double>)>& use) const;

 private:
  std::size_t columns_;
  GrowingFile file_;
};

}  // namespace heptad
