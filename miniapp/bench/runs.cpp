// Times whole runs of the program itself, from start to exit and with default settings.
#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <tiffio.h>
#include <unistd.h>

#include <cmath>
#include <cstdlib>
#include <nlohmann/json.hpp>
#include <numbers>

#include "heptad/errors.hpp"
#include "miniapp/bench/bench.hpp"
#include "miniapp/driver/stopwatch.hpp"
#include "postprocess/output/run_output.hpp"

namespace heptad {
namespace {

// Each case has the parameter n, its cells along a side. The laser's spot widens on a grid that would not
// resolve it.
constexpr const char* sink_with_frames = R"yaml(model: heat
grid:
  x: {from: 0, to: 0.06, cells: n}
  y: {from: 0, to: 0.04, cells: ceil(2*n/3)}
  z: {from: 0, to: 0.03, cells: ceil(15*n/32)}
materials:
  compound: {conductivity: 3, density: 1900, specific_heat: 900}
  aluminium: {conductivity: 200, density: 2700, specific_heat: 900}
regions:
  - {material: compound}
  - {material: aluminium, z: [0, 0.005]}
  - {material: aluminium, z: [0.005, 0.027], where: "abs(mod(x, 0.01) - 0.005) < 0.0025 and abs(mod(y, 0.01) - 0.005) < 0.0025"}
boundaries:
  chip: {side: z_min, x: [0.025, 0.035], y: [0, 0.01], power: 60}
  water: {side: z_max, convection: {h: 5000, ambient: 20}}
initial: 20
time: {end: 30, step: 1, scheme: crank_nicolson}
results: {hottest: {maximum: temperature, boundary: chip}}
output: {every: 3}
)yaml";

constexpr const char* wall_through_a_year = R"yaml(model: heat
grid:
  x: {from: 0, to: 0.3, cells: n}
  y: {from: 0, to: 0.6, cells: ceil(2*n/3)}
materials:
  brick: {conductivity: 0.7, density: 1700, specific_heat: 850}
  wool: {conductivity: 0.04, density: 30, specific_heat: 1000}
regions: [{material: brick}, {material: wool, x: [0.1, 0.2], y: [0, 0.5]}]
boundaries:
  inside: {side: x_min, convection: {h: 7.7, ambient: 20}}
  outside: {side: x_max, convection: {h: 25, ambient: 10 - 10*cos(2*pi*t/31536000) - 5*cos(2*pi*t/86400)}}
initial: 10
time: {end: 31536000, step: 3600, scheme: crank_nicolson}
results: {loss: {heat_flow: inside}}
output: {formats: []}
)yaml";

constexpr const char* moving_laser = R"yaml(model: heat
grid:
  x: {from: 0, to: 0.004, cells: n}
  y: {from: 0, to: 0.004, cells: n}
  z: {from: 0, to: 0.002, cells: ceil(n/2)}
materials: {steel: {conductivity: 25, density: 7800, specific_heat: 600}}
regions: [{source: "2e13*exp(-((x - 0.0005 - 0.5*t)^2 + (y - 0.002)^2 + (z - 0.002)^2)/max(1e-8, (0.008/n)^2))"}]
boundaries: {top: {side: z_max, convection: {h: 20, ambient: 20}}}
initial: 20
time: {end: 0.005, step: 0.00256/n, scheme: adi}
results: {hottest: {maximum: temperature}}
output: {formats: [], checkpoints: false}
)yaml";

constexpr const char* rough_cube = R"yaml(model: heat
grid:
  x: {from: 0, to: 1, cells: n}
  y: {from: 0, to: 1, cells: n}
  z: {from: 0, to: 1, cells: n}
materials:
  mix: {conductivity: "if(mod(43758.5453*sin(1298.98*x + 7823.3*y + 3771.9*z), 1) < 0.2, 1e4, 1)"}
boundaries: {hot: {side: x_min, temperature: 1}, cold: {side: x_max, temperature: 0}}
output: {formats: []}
)yaml";

constexpr const char* rod_in_a_channel = R"yaml(model: flow
grid:
  x: {from: 0, to: 2.2, cells: ceil(220*n/41)}
  y: {from: 0, to: 0.41, cells: n}
fluid: {viscosity: 0.001}
regions: [{boundary: rod, where: (x - 0.2)^2 + (y - 0.2)^2 < 0.05^2}]
boundaries:
  inlet: {side: x_min, velocity: [6*y*(0.41 - y)/0.41^2, 0]}
  outlet: {side: x_max, outflow: true}
  rod: {velocity: [0, 0]}
time: {end: 2}
results: {drag: {force: rod}}
output: {formats: [], checkpoints: false}
)yaml";

constexpr const char* ball_in_a_stream = R"yaml(model: flow
grid:
  x: {from: -3, to: 13, cells: 4*n}
  y: {from: -2, to: 2, cells: n}
  z: {from: -2, to: 2, cells: n}
fluid: {viscosity: 1/300}
regions: [{boundary: ball, where: x^2 + y^2 + z^2 < 0.25}]
boundaries:
  inlet: {side: x_min, velocity: [1, 0, 0]}
  outlet: {side: x_max, outflow: true}
  far: {side: [y_min, y_max, z_min, z_max], slip: true}
  ball: {velocity: [0, 0, 0]}
initial: {velocity: [1, 0, 0]}
time: {end: 2}
results: {drag: {force: ball}}
output: {formats: [], checkpoints: false}
)yaml";

constexpr const char* scan_of_spheres = R"yaml(model: effective_conductivity
voxels: {file: scan.tif}
conductivity: {255: 1}
axes: z
)yaml";

constexpr const char* unit_grid = R"yaml(grid:
  x: {from: 0, to: 1, cells: n}
  y: {from: 0, to: 1, cells: n}
  z: {from: 0, to: 1, cells: n}
)yaml";

constexpr std::array<std::array<const char*, 2>, 3> swept_cases{{
    {"heat", R"yaml(model: heat
materials:
  stone: {conductivity: 1, density: 1, specific_heat: 1}
  metal: {conductivity: 50, density: 2, specific_heat: 1}
regions: [{material: stone}, {material: metal, x: [0.2, 0.6], y: [0.2, 0.6], z: [0, 0.6]}]
boundaries: {air: {side: z_min, convection: {h: 5, ambient: 1}}}
initial: 0
time: {end: 0.2}
)yaml"},
    {"flow", R"yaml(model: flow
fluid: {viscosity: 0.002}
boundaries: {lid: {side: z_max, velocity: [1, 0, 0]}}
time: {end: 1}
)yaml"},
    {"wave", R"yaml(model: wave
medium: {speed: 1}
initial: {pressure: cos(pi*x)*cos(pi*y)*cos(pi*z)}
time: {end: 1, step: 0.25/n, scheme: leapfrog}
)yaml"},
}};

// The scan is a cubic array of insulating spheres, each with this radius as a share of the pitch.
constexpr int spheres_along_a_side = 5;
constexpr double sphere_radius = 0.35;

void write_scan(const std::filesystem::path& file, int n) {
  const std::unique_ptr<TIFF, decltype(&TIFFClose)> tiff(TIFFOpen(file.c_str(), "w"), TIFFClose);
  if (!tiff) fail_to_write(file);
  std::vector<double> squares(n);
  for (int i = 0; i < n; ++i)
    squares[i] = std::pow(std::fmod((i + 0.5) * spheres_along_a_side / n, 1) - 0.5, 2);
  std::vector<std::uint8_t> page;
  for (const double z : squares) {
    page.clear();
    for (const double y : squares) {
      for (const double x : squares) page.push_back(x + y + z < sphere_radius * sphere_radius ? 0 : 255);
    }
    for (const int tag : {TIFFTAG_IMAGEWIDTH, TIFFTAG_IMAGELENGTH, TIFFTAG_ROWSPERSTRIP})
      TIFFSetField(tiff.get(), tag, n);
    TIFFSetField(tiff.get(), TIFFTAG_BITSPERSAMPLE, 8);
    TIFFSetField(tiff.get(), TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
    if (TIFFWriteEncodedStrip(tiff.get(), 0, page.data(), std::ssize(page)) < 0 ||
        TIFFWriteDirectory(tiff.get()) != 1)
      fail_to_write(file);
  }
}

// Rayleigh's conductivity of the array of spheres.
double error_of_scan(const nlohmann::json& summary) {
  const double share = 4 * std::numbers::pi / 3 * std::pow(sphere_radius, 3);
  const double exact = 1 - 3 * share / (2 + share - 0.3938 * std::pow(share, 10.0 / 3));
  return std::fabs(summary["results"]["conductivity_z"].get<double>() / exact - 1);
}

// The heat or mass that is not accounted for, as a share of all that has moved.
double imbalance_of(const nlohmann::json& summary) {
  double net = 0;
  double gross = 0;
  for (const auto& boundary : summary["balance"]["boundaries"]) {
    net += boundary["flow"].get<double>();
    gross += std::fabs(boundary["flow"].get<double>());
  }
  if (!summary.contains("energy") || summary["steps"] == 0) return std::fabs(net) / gross;
  return std::fabs(summary["energy"]["imbalance"].get<double>() / summary["energy"]["stored"].get<double>());
}

// A folder beside the user's own output, and so on the same disk. It is removed with all that the runs wrote.
class RunFolder {
 public:
  RunFolder() {
    std::string name = "heptad-bench-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) fail_to_write(std::filesystem::current_path());
    path_ = name;
  }
  ~RunFolder() {
    std::error_code ignored;
    remove_all(path_, ignored);
  }
  RunFolder(const RunFolder&) = delete;
  RunFolder& operator=(const RunFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }
  nlohmann::json summary() const { return nlohmann::json::parse(read_text(path_ / "out" / summary_name)); }

  // Returns the seconds from the start of the process to its exit.
  double time(const std::string& text, int n, std::string_view backend) const {
    remove_all(path_ / "out");
    write_text(path_ / "case.yaml", fmt::format("parameters: {{n: {}}}\n{}", n, text));
    std::vector<std::string> words{std::filesystem::read_symlink("/proc/self/exe"),
                                   "run",
                                   path_ / "case.yaml",
                                   "--out",
                                   path_ / "out",
                                   "--backend",
                                   std::string(backend),
                                   "--quiet"};
    std::vector<char*> arguments(words.size() + 1);
    for (std::size_t m = 0; m < words.size(); ++m) arguments[m] = words[m].data();
    const std::filesystem::path log = path_ / "log";
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log.c_str(), O_WRONLY | O_CREAT | O_TRUNC,
                                     0600);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    const Stopwatch running;
    pid_t process = 0;
    int status = posix_spawn(&process, arguments[0], &actions, nullptr, arguments.data(), environ);
    if (status == 0) waitpid(process, &status, 0);
    const double seconds = running.seconds();
    posix_spawn_file_actions_destroy(&actions);
    if (status != 0) throw MachineError("a timed run failed: " + read_text(log));
    return seconds;
  }

 private:
  std::filesystem::path path_;
};

// Once the CPU has taken three times as long as the GPU, it is spared the larger sizes.
BenchTable sweep_back_ends(bool has_gpu, const RunFolder& folder, int largest) {
  BenchTable table{"back_ends",
                   "Seconds of a whole run on each back end",
                   {{"model", "model"},
                    {"cells", "cells"},
                    {"steps", "steps"},
                    {"cpu_s", "cpu", "{:.3f}"},
                    {"cuda_s", "cuda", "{:.3f}"},
                    {"auto_s", "auto", "{:.3f}"},
                    {"auto_takes", "auto takes"},
                    {"auto_over_best", "over the best", "{:.2f}"}}};
  for (const auto& [model, rest] : swept_cases) {
    const std::string text = std::string(unit_grid) + rest;
    bool has_cpu_lost = false;
    for (const int n : {5, 10, 22, 32, 46, 68, 100, 215}) {
      if (n > std::max(largest, 5)) break;
      const auto time_if = [&](bool is_wanted, const char* backend) {
        return is_wanted ? std::optional(folder.time(text, n, backend)) : std::nullopt;
      };
      const std::optional<double> cpu = time_if(!has_cpu_lost, "cpu");
      const std::optional<double> cuda = time_if(has_gpu, "cuda");
      const double chosen = folder.time(text, n, "auto");
      has_cpu_lost = !cpu || (cuda && *cpu > 3 * *cuda);
      table.rows.push_back({model, std::pow(n, 3), folder.summary()["steps"].get<double>(), cell_of(cpu),
                            cell_of(cuda), chosen, folder.summary()["backend"].get<std::string>(),
                            chosen / std::min(cpu.value_or(INFINITY), cuda.value_or(INFINITY))});
    }
  }
  return table;
}

}  // namespace

void bench_runs(Context& /*context*/, const BenchRequest& request, BenchReport& report) {
  const RunFolder folder;
  if (request.sweep) {
    report.tables.push_back(
        sweep_back_ends(request.has_gpu, folder, request.grid.value_or(request.has_gpu ? 215 : 68)));
    report.device = folder.summary()["device"].get<std::string>();
    return;
  }
  BenchTable phases{"phases", "Seconds in each phase", {{"name", "row"}, {"backend", "back end"}}};
  for (const char* phase : phase_names) phases.columns.push_back({phase, phase, "{:.3f}"});
  const auto add = [&](const char* name, const std::string& text, int n, auto error_of, double allowed) {
    BenchRow row;
    row.name = fmt::format("run.{}.{}", name, n);
    row.ms = 1e3 * folder.time(text, n, request.has_gpu ? "auto" : "cpu");
    const nlohmann::json summary = folder.summary();
    row.error = error_of(summary);
    report.add(row, allowed);
    phases.rows.push_back({row.name, summary["backend"].get<std::string>()});
    for (const char* phase : phase_names)
      phases.rows.back().emplace_back(summary["timings"][phase].get<double>());
  };
  const auto side = [&](int on_gpu, int on_cpu) {
    return request.grid.value_or(request.has_gpu ? on_gpu : on_cpu);
  };
  add("heat_frames", sink_with_frames, side(384, 192), imbalance_of, 1e-6);
  add("wall_year", wall_through_a_year, side(60, 60), imbalance_of, 1e-6);
  add("laser", moving_laser, side(256, 128), imbalance_of, 1e-6);
  add("rough_medium", rough_cube, side(192, 96), imbalance_of, 1e-4);
  add("cylinder", rod_in_a_channel, side(82, 82), imbalance_of, 1e-5);
  add("sphere", ball_in_a_stream, side(128, 48), imbalance_of, 1e-5);

  // Voxels resolve a sphere to first order.
  const int voxels = side(500, 200);
  write_scan(folder.path() / "scan.tif", voxels);
  add("scan", scan_of_spheres, voxels, error_of_scan, 4.0 / voxels);
  add("scan_without_fields", std::string(scan_of_spheres) + "output: {formats: []}\n", voxels, error_of_scan,
      4.0 / voxels);
  report.tables.push_back(phases);
  report.device = folder.summary()["device"].get<std::string>();
}

}  // namespace heptad
