// Files that a reader may open at any moment and find whole. A failure to write is a MachineError.
#pragma once

#include <filesystem>
#include <fstream>
#include <functional>
#include <string>
#include <string_view>

namespace heptad {

// Ends the name of a file until it is whole.
inline constexpr std::string_view draft_suffix = ".part";

inline std::filesystem::path draft_of(std::filesystem::path path) { return path.concat(draft_suffix); }

// `write` creates and closes the draft that it is given, and says whether it could. The draft is then
// renamed.
void write_whole(const std::filesystem::path& path,
                 const std::function<bool(const std::filesystem::path& draft)>& write);

void write_text(const std::filesystem::path& path, std::string_view text);

// Empty where the file cannot be read.
std::string read_text(const std::filesystem::path& path);

// A head, then entries, then a tail that closes what the head opened. An entry costs the same however many
// came before it, and one that does not fit on the disk leaves the file as it was.
class GrowingFile {
 public:
  GrowingFile(std::filesystem::path path, const std::string& head, std::string tail = "");

  void append(const std::string& entry);

 private:
  bool write_at(std::size_t offset, std::string_view text);

  std::filesystem::path path_;
  std::string tail_;
  std::size_t tail_offset_;
  std::fstream file_;
};

}  // namespace heptad
