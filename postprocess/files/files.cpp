#include "postprocess/files/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <sstream>
#include <system_error>
#include <utility>
#include <vector>

#include "heptad/errors.hpp"

namespace heptad {
namespace {

namespace fs = std::filesystem;

// fsync is not available on some file systems, nor for a folder that may be written but not read.
void synchronize(const fs::path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  const int fault = descriptor >= 0 && fsync(descriptor) == 0 ? 0 : errno;
  if (descriptor >= 0) close(descriptor);
  if (fault == 0 || fault == ENOENT || fault == EACCES || fault == EINVAL || fault == ENOTSUP) return;
  errno = fault;
  fail_to_write(path);
}

}  // namespace

void fail_to_write(const fs::path& path) {
  const std::string reason = errno == 0 ? "" : ": " + std::generic_category().message(errno);
  throw MachineError(fmt::format("cannot write {}{}", path.string(), reason));
}

void write_whole(const fs::path& path, const std::function<bool(const fs::path& temporary)>& write) {
  const fs::path temporary = temporary_for(path);
  errno = 0;
  if (write(temporary) && std::rename(temporary.c_str(), path.c_str()) == 0) return;
  const int reason = errno;
  std::remove(temporary.c_str());
  errno = reason;
  fail_to_write(path);
}

void write_text(const fs::path& path, std::string_view text) {
  write_whole(path, [&](const fs::path& temporary) {
    std::ofstream file(temporary, std::ios::binary);
    file << text;
    file.close();
    return file.good();
  });
}

void force_to_disk(const Paths& files) {
  Paths folders;
  for (const fs::path& file : files) {
    synchronize(file);
    folders.insert(fs::absolute(file).parent_path());
  }
  std::ranges::for_each(folders, synchronize);
}

std::string read_text(const fs::path& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

void FilePrefix::add(std::string_view more) {
  if (more.empty()) return;
  bytes += more.size();
  const auto continued = [](uLong before, std::string_view text) {
    return crc32_z(before, reinterpret_cast<const unsigned char*>(text.data()), text.size());
  };
  constexpr std::size_t share = 1 << 22;
  std::vector<uLong> of_shares(more.size() / share);
  if (!of_shares.empty()) {
#pragma omp parallel for schedule(dynamic)
    for (std::size_t n = 0; n < of_shares.size(); ++n)
      of_shares[n] = continued(0, more.substr(n * share, share));
  }
  for (const uLong of_share : of_shares) checksum = crc32_combine(checksum, of_share, share);
  checksum = continued(checksum, more.substr(of_shares.size() * share));
}

FilePrefix prefix_of(const fs::path& path, std::size_t bytes) {
  FilePrefix prefix;
  std::string block(1 << 20, 0);
  for (std::ifstream file(path, std::ios::binary); file && prefix.bytes < bytes;) {
    file.read(block.data(), std::min(block.size(), bytes - prefix.bytes));
    prefix.add(std::string_view(block).substr(0, file.gcount()));
  }
  return prefix;
}

GrowingFile::GrowingFile(fs::path path, const std::string& head, std::string tail,
                         std::optional<FilePrefix> earlier)
    : path_(std::move(path)), tail_(std::move(tail)), prefix_(earlier.value_or(FilePrefix())) {
  if (!earlier) {
    prefix_.add(head);
    write_text(path_, head + tail_);
  } else if (!tail_.empty()) {
    write_text(path_, read_text(path_).substr(0, prefix_.bytes) + tail_);
  } else if (truncate(path_.c_str(), static_cast<off_t>(prefix_.bytes)) != 0) {
    fail_to_write(path_);
  }
  // Unbuffered, so that a write which failed is not tried again on closing.
  file_.rdbuf()->pubsetbuf(nullptr, 0);
  file_.open(path_, std::ios::in | std::ios::out | std::ios::binary);
  if (!file_) fail_to_write(path_);
}

void GrowingFile::append(std::string_view entry) {
  const std::size_t size = prefix_.bytes + tail_.size();
  // Blanks after the tail reserve the space first, so a full disk shows before the tail is overwritten.
  const bool has_space = tail_.empty() || write_at(size, std::string(entry.size(), ' '));
  if (!has_space || !write_at(prefix_.bytes, std::string(entry) + tail_)) {
    std::error_code ignored;
    fs::resize_file(path_, size, ignored);
    fail_to_write(path_);
  }
  prefix_.add(entry);
}

bool GrowingFile::write_at(std::size_t offset, std::string_view text) {
  return file_.seekp(offset).write(text.data(), text.size()).flush().good();
}

}  // namespace heptad
