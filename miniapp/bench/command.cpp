// heptad bench: runs suites of timings, and reports them as tables, JSON or an HTML page.
#include "miniapp/bench/bench.hpp"

#include <fmt/format.h>

#include <array>

#include "heptad/errors.hpp"
#include "miniapp/commands/commands.hpp"
#include "miniapp/commands/machine.hpp"
#include "miniapp/commands/matrix_input.hpp"
#include "postprocess/output/run_output.hpp"
#include "postprocess/report/page.hpp"

namespace heptad {
namespace {

struct Suite {
  const char* name;
  void (*run)(Context&, const BenchRequest&, BenchReport&);
  bool is_in_all = true;
};

constexpr std::array suites{
    Suite{"ilu", bench_ilu},         Suite{"lines", bench_lines},         Suite{"adi", bench_adi},
    Suite{"spmv", bench_spmv},       Suite{"triangles", bench_triangles}, Suite{"wave", bench_wave},
    Suite{"options", bench_options}, Suite{"poisson", bench_poisson},     Suite{"flow", bench_flow},
    Suite{"shapes", bench_shapes},   Suite{"heat", bench_heat},           Suite{"blocks", bench_blocks},
    Suite{"denoise", bench_denoise}, Suite{"graph", bench_graph},         Suite{"runs", bench_runs, false}};
constexpr const char* every_suite = "all";

void refuse_unused_options(const BenchOptions& options) {
  const bool ilu = options.suite == "ilu";
  if (options.matrix && !ilu && options.suite != "spmv" && options.suite != "triangles" &&
      options.suite != "graph")
    throw InputError(fmt::format("bench {} takes no file; ilu, spmv, triangles and graph do", options.suite));
  if (options.matrix && (options.grid || options.sweep || options.dense))
    throw InputError("--grid, --sweep and --dense are for generated grids, and do not go with a file");
  if (!ilu && options.suite != "runs" && options.sweep)
    throw InputError("--sweep is an option of bench ilu and bench runs");
  if (!ilu && options.dense) throw InputError("--dense is an option of bench ilu");
  if (!ilu && options.suite != every_suite && options.iterations)
    throw InputError("--iterations is an option of bench ilu");
  if (!ilu && options.suite != every_suite && options.suite != "lines" && options.svg)
    throw InputError("--svg is an option of bench ilu and bench lines");
  if (options.grid && options.dense && !options.sweep)
    throw InputError("--dense chooses its own sizes, and takes no --grid");
  if (options.svg && options.dense && !options.sweep) throw InputError("--dense has no picture for --svg");
  if (options.folder && options.folder->empty()) throw InputError("--out: the folder's name is empty");
  if (options.svg) require_writable(*options.svg, "--svg", {options.matrix});
}

NamedMatrix matrix_for(const BenchOptions& options) {
  MatrixInput input(*options.matrix);
  const std::string command = "bench " + options.suite;
  if (options.suite != "triangles") input.require_real(command);
  if (options.suite != "spmv") input.require_square(command);
  return {input.path.filename().string(), std::move(input.file.matrix)};
}

// The path is a graph, or a folder with graphs anywhere below it, beside other files.
std::vector<NamedMatrix> graphs_in(const std::filesystem::path& path, Console& console) {
  const auto read = [](const std::filesystem::path& file) {
    return MatrixInput(file).take_graph("bench graph");
  };
  std::error_code fault;
  if (!is_directory(path, fault)) return {{path.filename().string(), read(path)}};
  Paths files;
  for (std::filesystem::recursive_directory_iterator entry(path, fault), end; !fault && entry != end;
       entry.increment(fault)) {
    if (std::error_code ignored; entry->is_regular_file(ignored)) files.insert(entry->path());
  }
  if (fault) throw InputError(fmt::format("cannot read {}: {}", path.string(), fault.message()));
  std::vector<NamedMatrix> graphs;
  for (const std::filesystem::path& file : files) {
    try {
      HostCsr arcs = read(file);
      graphs.push_back({file.lexically_relative(path).string(), std::move(arcs)});
    } catch (const InputError& error) {
      console.note(fmt::format("skipping {}", error.what()));
    }
  }
  if (graphs.empty())
    throw InputError(path.string() + ": the folder holds no graph and no real square matrix");
  return graphs;
}

// Returns the path of the report in the folder. Only an earlier benchmark report may be replaced.
std::filesystem::path page_in(const std::filesystem::path& folder) {
  std::error_code fault;
  create_directories(folder, fault);
  if (fault) throw MachineError(fmt::format("cannot write {}: {}", folder.string(), fault.message()));
  std::filesystem::path page = folder / report_name;
  if (exists(symlink_status(page)) && !Page::begins(read_text(page), bench_page_title))
    throw InputError(page.string() +
                     " is no page of heptad bench; move it, or choose another folder with --out");
  return page;
}

// The user did not ask for this page, so a failure to write it is only a warning.
void write_default_page(const std::string& html, Console& console) try {
  const std::filesystem::path page = page_in("out/bench");
  write_text(page, html);
  console.note("wrote " + page.string());
} catch (const std::runtime_error& error) {
  console.warn(error.what());
}

}  // namespace

std::vector<std::string> bench_suites() {
  std::vector<std::string> names;
  names.reserve(suites.size() + 1);
  for (const Suite& suite : suites) names.emplace_back(suite.name);
  names.emplace_back(every_suite);
  return names;
}

ExitStatus bench_command(const BenchOptions& options, Console& console) {
  refuse_unused_options(options);
  BenchRequest request{.grid = options.grid, .matrix = {}, .sweep = options.sweep, .dense = options.dense};
  request.iterations = options.iterations.value_or(request.iterations);
  request.is_brief = options.suite == every_suite;
  if (options.matrix && options.suite == "graph") {
    request.graphs = graphs_in(*options.matrix, console);
  } else if (options.matrix) {
    request.matrix = matrix_for(options);
  }

  const OptionalPath page = options.folder ? OptionalPath(page_in(*options.folder)) : std::nullopt;

  // Whole runs must start CUDA as a user's do, and it starts faster while another process holds the GPU.
  const bool times_other_processes = options.suite == "runs";
  request.has_gpu = options.backend ? options.backend == Backend::cuda : device::seems_present();
  Context context(times_other_processes ? Backend::cpu : choose_backend(options.backend, console));
  BenchReport report;
  for (const Suite& suite : suites) {
    if (options.suite != suite.name && (options.suite != every_suite || !suite.is_in_all)) continue;
    console.show_status(fmt::format("timing {}", suite.name));
    suite.run(context, request, report);
  }
  const std::string device = report.device.value_or(context.device_name());
  console.print((options.json ? report_json : report_text)(device, report));
  for (const std::string& fault : report.faults) console.error(fault);
  if (options.svg) write_text(*options.svg, report.svg);
  if (page) write_text(*page, report_html(device, report));
  if (!page && options.suite == every_suite) write_default_page(report_html(device, report), console);
  return report.faults.empty() ? ExitStatus::done : ExitStatus::numerics_failed;
}

}  // namespace heptad
