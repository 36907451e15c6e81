#include "postprocess/files/output_folder.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "heptad/errors.hpp"
#include "postprocess/files/kept_runs.hpp"

namespace heptad {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse(const fs::path& path, std::string_view fault) {
  throw InputError(fmt::format("{} {}; move it, or choose another folder with --out", path.string(), fault));
}

bool matches(std::string_view name, std::string_view pattern) {
  const std::size_t number = pattern.find('#');
  if (number == std::string_view::npos) return name == pattern;
  const std::size_t rest = name.find_first_not_of("0123456789", number);
  return name.starts_with(pattern.substr(0, number)) && rest > number && rest < name.size() &&
         matches(name.substr(rest), pattern.substr(number + 1));
}

// Returns the files whose names match the pattern, and their temporary files.
Paths files_named(const fs::path& pattern) {
  const fs::path parent = pattern.parent_path();
  if (!fs::exists(fs::symlink_status(parent))) return {};
  if (!fs::is_directory(parent)) refuse(parent, "is not a folder");
  Paths files;
  for (const fs::directory_entry& entry : fs::directory_iterator(parent)) {
    const fs::path name =
        entry.path().extension() == temporary_suffix ? entry.path().stem() : entry.path().filename();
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

// Returns the files that a restart continues, without their temporary files.
Paths files_that_stay(const fs::path& folder, const std::vector<std::string>& continued, const Paths& own) {
  Paths staying;
  for (const std::string& name : continued) {
    for (const fs::path& file : files_named(folder / name)) {
      if (file.extension() != temporary_suffix && own.contains(file)) staying.insert(file);
    }
  }
  return staying;
}

}  // namespace

void restore_list(const fs::path& folder, const std::vector<std::string>& names) {
  if (fs::exists(fs::symlink_status(folder / list_name))) return;
  Paths files;
  for (const std::string& name : names) files.merge(files_named(folder / name));
  write_text(folder / list_name, list_text(folder, files));
}

OutputFolder::OutputFolder(fs::path path, const std::vector<std::string>& names, const EarlierFiles& earlier,
                           Communicator comm)
    : path_(std::move(path)), comm_(std::move(comm)) {
  try {
    if (comm_.is_root()) clear(names, earlier);
  } catch (const fs::filesystem_error& error) {
    throw MachineError(fmt::format("cannot write {}: {}", error.path1().string(), error.code().message()));
  }
}

void OutputFolder::clear(const std::vector<std::string>& names, const EarlierFiles& earlier) {
  remove_temporary_list(path_);
  const bool keeps = earlier.fate == EarlierFiles::Fate::moved_aside;
  auto [own, edited] = read_list(path_);
  for (const fs::path& file : edited) {
    if (std::error_code absent; keeps && !fs::equivalent(file, earlier.case_file, absent)) own.insert(file);
  }
  const Paths staying = files_that_stay(path_, earlier.continued, own);
  for (const fs::path& file : earlier.data_files) {
    if (std::ranges::any_of(own, [&](const fs::path& old) { return fs::equivalent(old, file); }))
      refuse(file, "is read by this case, but this run would take it away with the last run's output");
  }
  refuse_collisions(path_ / list_name, own);
  for (const std::string& name : names) refuse_collisions(path_ / name, own);

  for (const fs::path& file : staying) own.erase(file);
  if (const bool has_more_than_the_list = own.size() > 1; keeps && has_more_than_the_list) {
    kept_run_ = move_aside(path_, own);
  } else {
    remove_listed(path_, own);
  }
  for (const std::string& name : names) fs::create_directories((path_ / name).parent_path());
  list_.emplace(path_ / list_name, list_text(path_, staying));
}

fs::path OutputFolder::claim(const std::string& name) {
  add_to_list(name, "");
  return path_ / name;
}

void OutputFolder::write(const std::string& name, std::string_view text) {
  add_to_list(name, '\t' + fingerprint(text));
  write_text(path_ / name, text);
}

Paths OutputFolder::take_new_files() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(new_files_, {});
}

void OutputFolder::seal(std::string_view identity) { list_->append(seal_line(path_, identity) + '\n'); }

void OutputFolder::add_to_list(const std::string& name, const std::string& remark) {
  const std::scoped_lock lock(mutex_);
  if (!list_) return;
  list_->append(name + remark + '\n');
  new_files_.insert(path_ / name);
}

FolderLock::FolderLock(const fs::path& folder) : path_(folder / ".heptad.lock") {
  std::error_code fault;
  fs::create_directories(folder, fault);
  if (std::error_code ignored; fault && exists(symlink_status(folder, ignored)))
    throw InputError(
        fmt::format("{} is not a folder; move it, or choose another with --out", folder.string()));
  if (fault) throw MachineError(fmt::format("cannot write {}: {}", folder.string(), fault.message()));
  while (!has_locked_the_named_file()) close(descriptor_);
}

FolderLock::~FolderLock() {
  unlink(path_.c_str());
  close(descriptor_);
}

// A run that ends meanwhile removes the lock file, and a lock on the removed file would keep nobody out.
bool FolderLock::has_locked_the_named_file() {
  descriptor_ = open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
  if (descriptor_ < 0) fail_to_write(path_);
  // Any other failure means that the file system has no locks, and the run continues without one.
  if (flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    close(descriptor_);
    throw InputError(
        fmt::format("{} is in use by another run; wait for it, or choose another folder with --out",
                    path_.parent_path().string()));
  }
  struct stat held{};
  struct stat named{};
  return fstat(descriptor_, &held) == 0 && stat(path_.c_str(), &named) == 0 && held.st_ino == named.st_ino;
}

}  // namespace heptad
