#include "postprocess/output_folder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <set>
#include <utility>

#include "solvers/runtime/errors.hpp"

namespace heptad {
namespace {

namespace fs = std::filesystem;

using Paths = std::set<fs::path>;

constexpr const char* list_name = ".heptad";
constexpr const char* list_head =
    "The next run of heptad in this folder replaces these files, and no others:";

[[noreturn]] void refuse(const fs::path& path, std::string_view fault) {
  throw InputError(fmt::format("{} {}; move it, or choose another folder with --out", path.string(), fault));
}

bool stays_inside(const fs::path& name) { return name.is_relative() && std::ranges::count(name, "..") == 0; }

std::string fingerprint(std::string_view text) {
  return fmt::format("{:x}", std::hash<std::string_view>{}(text));
}

// A link or a folder that has taken the place of a listed file is the user's.
bool is_plain_file(const fs::path& path) { return fs::is_regular_file(fs::symlink_status(path)); }

// A line of the list is a name, and perhaps a tab and the fingerprint of what was written.
Paths own_files(const fs::path& folder) {
  std::ifstream list(folder / list_name);
  std::string line;
  if (!std::getline(list, line) || line != list_head) return {};

  Paths files{folder / list_name};
  while (std::getline(list, line)) {
    const std::size_t tab = line.find('\t');
    const std::string name = line.substr(0, tab);
    if (!stays_inside(name)) continue;
    const fs::path file = folder / name;
    if (is_plain_file(file) &&
        (tab == std::string::npos || line.substr(tab + 1) == fingerprint(read_text(file)))) {
      files.insert(file);
    }
    if (is_plain_file(draft_of(file))) files.insert(draft_of(file));
  }
  return files;
}

bool matches(std::string_view name, std::string_view pattern) {
  const std::size_t number = pattern.find('#');
  if (number == std::string_view::npos) return name == pattern;
  const std::size_t rest = name.find_first_not_of("0123456789", number);
  return name.starts_with(pattern.substr(0, number)) && rest > number && rest < name.size() &&
         matches(name.substr(rest), pattern.substr(number + 1));
}

// Their drafts too.
Paths files_named(const fs::path& pattern) {
  const fs::path parent = pattern.parent_path();
  if (!fs::exists(fs::symlink_status(parent))) return {};
  if (!fs::is_directory(parent)) refuse(parent, "is not a folder");
  Paths files;
  for (const fs::directory_entry& entry : fs::directory_iterator(parent)) {
    const fs::path name =
        entry.path().extension() == draft_suffix ? entry.path().stem() : entry.path().filename();
    if (matches(name.string(), pattern.filename().string())) files.insert(entry);
  }
  return files;
}

void refuse_collisions(const fs::path& pattern, const Paths& own) {
  for (const fs::path& file : files_named(pattern)) {
    if (!own.contains(file))
      refuse(file, "was written or changed outside heptad, and this run would overwrite it");
  }
}

// Indexes and the summary go before the frames that they speak of. The list stays, in case this is cut short.
void remove_all_but(const fs::path& list, const Paths& own) {
  Paths subfolders;
  for (const fs::path& file : own) {
    if (file.parent_path() != list.parent_path()) {
      subfolders.insert(file.parent_path());
    } else if (file != list) {
      fs::remove(file);
    }
  }
  for (const fs::path& file : own) {
    if (subfolders.contains(file.parent_path())) fs::remove(file);
  }
  for (const fs::path& subfolder : subfolders) {
    if (!fs::is_symlink(subfolder) && fs::is_empty(subfolder)) fs::remove(subfolder);
  }
}

// Whole files, not drafts.
Paths files_that_stay(const fs::path& folder, const std::vector<std::string>& continued, const Paths& own) {
  Paths staying;
  for (const std::string& name : continued) {
    for (const fs::path& file : files_named(folder / name)) {
      if (file.extension() != draft_suffix && own.contains(file)) staying.insert(file);
    }
  }
  return staying;
}

std::string list_of(const fs::path& folder, const Paths& files) {
  std::string list = fmt::format("{}\n", list_head);
  for (const fs::path& file : files) list += file.lexically_relative(folder).string() + '\n';
  return list;
}

// No list can name its own draft, which a kill may leave behind.
void remove_draft_of_list(const fs::path& folder) {
  const fs::path draft = draft_of(folder / list_name);
  if (is_plain_file(draft) &&
      std::string_view(list_head).starts_with(read_text(draft).substr(0, std::strlen(list_head))))
    fs::remove(draft);
}

GrowingFile prepare(const fs::path& folder, const std::vector<std::string>& names,
                    const std::vector<fs::path>& to_keep, const std::vector<std::string>& continued) try {
  remove_draft_of_list(folder);
  Paths own = own_files(folder);
  const Paths staying = files_that_stay(folder, continued, own);
  for (const fs::path& file : to_keep) {
    if (std::ranges::any_of(own, [&](const fs::path& old) { return fs::equivalent(old, file); }))
      refuse(file, "is read by this case, but this run would remove it with the last run's output");
  }
  refuse_collisions(folder / list_name, own);
  for (const std::string& name : names) refuse_collisions(folder / name, own);

  for (const fs::path& file : staying) own.erase(file);
  remove_all_but(folder / list_name, own);
  for (const std::string& name : names) fs::create_directories((folder / name).parent_path());
  return {folder / list_name, list_of(folder, staying)};
} catch (const fs::filesystem_error& error) {
  throw MachineError(fmt::format("cannot write {}: {}", error.path1().string(), error.code().message()));
}

}  // namespace

void restore_list(const fs::path& folder, const std::vector<std::string>& names) {
  if (fs::exists(fs::symlink_status(folder / list_name))) return;
  Paths files;
  for (const std::string& name : names) files.merge(files_named(folder / name));
  write_text(folder / list_name, list_of(folder, files));
}

OutputFolder::OutputFolder(fs::path path, const std::vector<std::string>& names,
                           const std::vector<fs::path>& to_keep, const std::vector<std::string>& continued,
                           Ranks ranks)
    : path_(std::move(path)), ranks_(std::move(ranks)) {
  if (ranks_.leads()) list_ = prepare(path_, names, to_keep, continued);
}

fs::path OutputFolder::claim(const std::string& name) {
  add_to_list(name);
  return path_ / name;
}

void OutputFolder::write(const std::string& name, std::string_view text) {
  add_to_list(name + '\t' + fingerprint(text));
  write_text(path_ / name, text);
}

void OutputFolder::add_to_list(const std::string& line) {
  const std::scoped_lock lock(mutex_);
  if (list_) list_->append(line + '\n');
}

}  // namespace heptad
