// From a file as it was saved or downloaded to the text that it holds.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>

namespace heptad::files {

struct FileText {
  std::string text;   // without a byte-order mark, and with '\n' for every kind of line end
  std::size_t bytes;  // after decompression, before those changes
};

// Inflates gzip, and refuses whatever else is not text. More than `max_bytes` is a MachineError.
FileText read_file_text(const std::filesystem::path& path, std::size_t max_bytes);

}  // namespace heptad::files
