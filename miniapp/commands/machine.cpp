#include "miniapp/commands/machine.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>

#include "heptad/errors.hpp"
#include "miniapp/driver/planning.hpp"
#include "solvers/base/phrases.hpp"

namespace heptad {

Backend choose_backend(std::optional<Backend> requested, Console& console, const Communicator& comm) {
  if (requested == Backend::cpu) return Backend::cpu;
  const std::optional<std::string> own = why_no_gpu(comm);
  if (!comm.any(own.has_value())) return Backend::cuda;
  const std::string obstacle = own.value_or("another rank has none");
  if (requested) throw MachineError(fmt::format("--backend cuda: no GPU can be used: {}", obstacle));
  console.note(fmt::format("no GPU ({}); running on the CPU with OpenMP threads", obstacle));
  return Backend::cpu;
}

Backend choose_backend(std::optional<Backend> requested, Console& console, const Case& the_case) {
  if (requested || the_case.comm.is_parallel() || the_case.shot_comm.is_parallel() ||
      !device::seems_present() || !is_sooner_on_cpu(the_case, omp_get_max_threads()))
    return choose_backend(requested, console, the_case.comm);
  console.note("a case this small ends sooner on the CPU; --backend cuda takes the GPU all the same");
  return Backend::cpu;
}

int threads_for(const Context& context, const Case& the_case) {
  const int most = omp_get_max_threads();
  return context.on_gpu() || std::getenv("OMP_NUM_THREADS") != nullptr ? most
                                                                       : useful_threads(the_case, most);
}

Disk::Disk(const std::filesystem::path& folder) : place(absolute(folder)) {
  std::error_code unknown;
  while (!exists(place, unknown) && place.has_relative_path()) place = place.parent_path();
  const std::filesystem::space_info sizes = space(place, unknown);
  if (unknown || sizes.capacity == 0) return;
  capacity = static_cast<double>(sizes.capacity);
  available = static_cast<double>(sizes.available);
}

std::optional<std::string> Disk::shortage(const Case& the_case, const RunPlan& plan, double needed,
                                          double room) const {
  if (needed <= room) return std::nullopt;
  const bool is_of_gathers = 2 * plan.gather_bytes > needed;
  return SourceLocation{the_case.grid_location.place, is_of_gathers ? "receivers" : "output"}.describe(
      fmt::format("too large for the disk: about {} are needed, and {} has room for {}; {}, or run on "
                  "another disk with --out",
                  bytes_text(std::min(needed, 1e19)), place.string(), bytes_text(room),
                  is_of_gathers ? "sample less often" : "write fewer frames or formats"));
}

bool is_standard_output(const std::filesystem::path& file) {
  struct stat named{};
  struct stat output{};
  return stat(file.c_str(), &named) == 0 && fstat(STDOUT_FILENO, &output) == 0 && !S_ISCHR(output.st_mode) &&
         named.st_dev == output.st_dev && named.st_ino == output.st_ino;
}

void require_writable(const std::filesystem::path& file, std::string_view option,
                      const std::vector<std::optional<std::filesystem::path>>& others) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  const auto refuse = [&](const char* fault) {
    throw InputError(fmt::format("{}: '{}' {}", option, file.string(), fault));
  };
  if (is_standard_output(file)) refuse("is standard output, where it would mix with the report");
  if (!file.has_filename() || file == "-" || fs::is_directory(file, ignored)) refuse("is not a file name");
  if (!fs::is_directory(fs::absolute(file).parent_path(), ignored))
    refuse("is in a folder that does not exist");
  for (const auto& other : others) {
    if (other && (*other == file || fs::equivalent(*other, file, ignored)))
      refuse("is named twice, and would be overwritten");
  }
}

}  // namespace heptad
