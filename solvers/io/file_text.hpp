// Reads a file, plain or gzipped, as text. This is the one place where bytes are decoded: they are UTF-16 if
// they start with its byte-order mark, and UTF-8 otherwise.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

#include "heptad/errors.hpp"

namespace heptad::io {

// Returns UTF-8 without a byte-order mark, and with '\n' for every line end. Binary data is an InputError.
// Invalid UTF-8 is left for the caller to reject, so that a comment may hold any bytes.
std::string decoded_text(std::string bytes, const std::string& file_name);

bool is_utf8(std::string_view text);

struct FileTooLarge : InputError {
  FileTooLarge(const std::string& file_name, std::size_t max_bytes);
};

struct FileText {
  std::string text;
  std::size_t bytes;  // size after decompression, and before decoding
};

// Inflates gzip, and refuses whatever else is not text. More than `max_bytes` is FileTooLarge.
FileText read_file_text(const std::filesystem::path& path, std::size_t max_bytes);

}  // namespace heptad::io
