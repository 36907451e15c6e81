// The folder of a run's files. A hidden list in it names each file that heptad wrote, and no other file is
// ever deleted or overwritten. The first rank keeps the list, and the others only know the path.
#pragma once

#include <filesystem>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "postprocess/files.hpp"
#include "solvers/runtime/ranks.hpp"

namespace heptad {

// A copy of a folder may lack the hidden list. This gives it one, of all the files that have these names.
void restore_list(const std::filesystem::path& folder, const std::vector<std::string>& names);

class OutputFolder {
 public:
  // Creates the folder, or removes the last run's files from it. `names` are those that this run will write,
  // relative to the folder, with `#` for a number. If another's file has such a name, or one of the last
  // run's is among those to keep, nothing is touched and InputError is thrown. Files whose names are also
  // among the `continued` stay, and are this run's.
  OutputFolder(std::filesystem::path path, const std::vector<std::string>& names,
               const std::vector<std::filesystem::path>& to_keep = {},
               const std::vector<std::string>& continued = {}, Ranks ranks = {});

  const Ranks& ranks() const { return ranks_; }
  const std::filesystem::path& path() const { return path_; }

  // Lists a file as heptad's, before it is written, and gives its path. Any thread may call it.
  std::filesystem::path claim(const std::string& name);

  // Lists and writes a file, which stays heptad's only until someone edits it.
  void write(const std::string& name, std::string_view text);

 private:
  void add_to_list(const std::string& line);

  std::filesystem::path path_;
  Ranks ranks_;
  std::mutex mutex_;
  std::optional<GrowingFile> list_;
};

}  // namespace heptad
