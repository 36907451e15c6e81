#include "postprocess/files.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <cstdio>
#include <sstream>
#include <system_error>
#include <utility>

#include "solvers/runtime/errors.hpp"

namespace heptad {
namespace {

namespace fs = std::filesystem;

// Streams, VTK and HDF5 all leave the reason in `errno`.
[[noreturn]] void fail_to_write(const fs::path& path) {
  const std::string reason = errno == 0 ? "" : ": " + std::generic_category().message(errno);
  throw MachineError(fmt::format("cannot write {}{}", path.string(), reason));
}

}  // namespace

void write_whole(const fs::path& path, const std::function<bool(const fs::path& draft)>& write) {
  const fs::path draft = draft_of(path);
  errno = 0;
  if (write(draft) && std::rename(draft.c_str(), path.c_str()) == 0) return;
  const int reason = errno;
  std::remove(draft.c_str());
  errno = reason;
  fail_to_write(path);
}

void write_text(const fs::path& path, std::string_view text) {
  write_whole(path, [&](const fs::path& draft) {
    std::ofstream file(draft, std::ios::binary);
    file << text;
    file.close();
    return file.good();
  });
}

std::string read_text(const fs::path& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

GrowingFile::GrowingFile(fs::path path, const std::string& head, std::string tail)
    : path_(std::move(path)), tail_(std::move(tail)), tail_offset_(head.size()) {
  write_text(path_, head + tail_);
  // Unbuffered, so that a write which failed is not tried again on closing.
  file_.rdbuf()->pubsetbuf(nullptr, 0);
  file_.open(path_, std::ios::in | std::ios::out | std::ios::binary);
  if (!file_) fail_to_write(path_);
}

void GrowingFile::append(const std::string& entry) {
  const std::size_t size = tail_offset_ + tail_.size();
  // Blanks after the tail take the room first, so a full disk shows before the tail is overwritten.
  const bool has_room = tail_.empty() || write_at(size, std::string(entry.size(), ' '));
  if (!has_room || !write_at(tail_offset_, entry + tail_)) {
    std::error_code ignored;
    fs::resize_file(path_, size, ignored);
    fail_to_write(path_);
  }
  tail_offset_ += entry.size();
}

bool GrowingFile::write_at(std::size_t offset, std::string_view text) {
  return file_.seekp(offset).write(text.data(), text.size()).flush().good();
}

}  // namespace heptad
