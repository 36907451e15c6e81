#include "postprocess/output/sample_log.hpp"

#include <vector>

#include "heptad/errors.hpp"

namespace heptad {
namespace {

constexpr std::string_view head = "heptad samples format 1\n";

}  // namespace

SampleLog::SampleLog(std::filesystem::path path, std::size_t samples, std::optional<FilePrefix> earlier)
    : columns_(1 + samples), file_(std::move(path), std::string(head), "", earlier) {}

void SampleLog::add(double time, std::span<const double> samples) {
  file_.append(std::string(bytes_in({&time, 1})).append(bytes_in(samples)));
}

std::size_t SampleLog::rows() const {
  return (file_.prefix().bytes - head.size()) / sizeof(double) / columns_;
}

void SampleLog::read(const std::function<void(std::span<const double>)>& use) const {
  std::ifstream file(file_.path(), std::ios::binary);
  file.seekg(head.size());
  std::vector<double> row(columns_);
  for (std::size_t n = 0; n < rows(); ++n) {
    if (!file.read(reinterpret_cast<char*>(row.data()), columns_ * sizeof(double)))
      throw MachineError("cannot read back " + file_.path().string());
    use(row);
  }
}

}  // namespace heptad
