// Times every line method on every shape, beside cuSPARSE, LAPACK and the CPU path.
#include <fmt/format.h>
#include <omp.h>

#include <algorithm>

#include "miniapp/bench/bench.hpp"
#include "miniapp/bench/cusparse_lines.hpp"
#include "miniapp/bench/measure.hpp"
#include "miniapp/commands/machine.hpp"
#include "postprocess/graphics/chart.hpp"
#include "solvers/testing/random_stencil.hpp"

namespace heptad {
namespace {

// The CPU takes fewer lines, though still more than its caches hold.
constexpr Count most_unknowns_on_cpu = 1 << 22;
constexpr Count lines_held_against_lapack = 64;
constexpr double enough_ms = 200;

struct LineResults {
  std::string name;
  LineSet set;
  double bytes = 0;
  std::string chosen{};  // the method that `auto` picks
  std::vector<LineTiming> methods{};
  std::vector<LineTiming> peers{};
  std::vector<LineTiming> on_cpu{};  // timings of `auto` on the CPU
  LineTiming lapack{};

  // Returns null if the method does not accept these lines.
  const LineTiming* of(std::string_view method) const {
    const auto found = std::ranges::find_if(methods, [&](const LineTiming& t) { return t.method == method; });
    return found == methods.end() ? nullptr : &*found;
  }
};

LineSet shrunk_for_cpu(LineSet set) {
  const int length = std::min<int>(set.length(), most_unknowns_on_cpu);
  const int count = std::min<int>(set.count(), most_unknowns_on_cpu / length);
  set.box = set.axis == 0 ? box_of(length, count) : box_of(count, length);
  return set;
}

std::vector<LineSet> shapes_of(const BenchRequest& request, Backend backend) {
  const auto contiguous = RandomLines::contiguous;
  const auto interleaved = RandomLines::interleaved;
  std::vector<LineSet> shapes;
  const auto add = [&](auto layout, int length, int count, Bands bands = Bands::three,
                       bool periodic = false) {
    const LineSet set = layout(length, count, bands, periodic);
    shapes.push_back(backend == Backend::cpu && !request.grid ? shrunk_for_cpu(set) : set);
  };
  const int n = request.grid.value_or(256);
  add(contiguous, n, n * n);
  add(interleaved, n, n * n);
  if (!request.grid) {
    add(contiguous, 300, 90000);
    add(contiguous, 512, 262144);
    add(interleaved, 512, 262144);
    add(contiguous, 512, 512);
    add(contiguous, 4096, 4096);
    add(interleaved, 4096, 4096);
    add(contiguous, 262144, 1);
  }
  add(contiguous, n * n * n, 1);
  add(interleaved, n, n * n, Bands::five);
  add(interleaved, n, n * n, Bands::three, true);
  add(interleaved, n, n * n, Bands::constant);
  return shapes;
}

std::string row_name(const LineSet& set) {
  const char* kind = set.axis == 0 ? "contiguous" : "interleaved";
  if (set.periodic) kind = "periodic";
  if (set.bands != Bands::three) kind = set.bands == Bands::five ? "penta" : "constant";
  return fmt::format("lines.{}.{}x{}", kind, set.length(), set.count());
}

// The minimum traffic reads each band and the right-hand side once, and writes the solution once.
double bytes_of(const RandomLines& lines) {
  const int arrays = 2 + (lines.set.bands == Bands::constant ? 0 : lines.band_count());
  return static_cast<double>(arrays * sizeof(double) * lines.set.box.size());
}

class Trial {
 public:
  Trial(Context& context, const RandomLines& lines)
      : context_(context), lines_(context, lines), reference_(lines.on_host(lines_held_against_lapack)) {
    solve_by_lapack(reference_);
  }

  LineTiming time(LineMethod method) {
    LineSolver solver = lines_.make_solver(context_, method);
    lines_.spoil_solution(context_);
    // The CPU solves in place, as LAPACK does. On a GPU, the copy before it would still be leaving the cache.
    const bool in_place = !context_.on_gpu();
    const auto prepare = [&] {
      if (in_place) lines_.take_rhs(context_);
    };
    const double ms =
        median_ms(context_, [&] { lines_.solve(context_, solver, in_place); }, prepare, enough_ms);
    return {name_of(solver.plan(lines_.set().axis).method), ms, error_of(lines_.solution())};
  }

  std::vector<LineTiming> time_peers() {
    return time_cusparse(context_, lines_, [this](const double* x) { return error_of(x); });
  }

 private:
  double error_of(const double* x) const {
    return std::max(lines_.residual(context_, x),
                    relative_error(lines_.sample(context_, x, lines_held_against_lapack), reference_.rhs));
  }

  Context& context_;
  LaidOutLines lines_;
  HostLines reference_;
};

// LAPACK gets contiguous lines whatever the layout.
double lapack_ms(Context& cpu, const RandomLines& lines) {
  HostLines host;
  const auto refill = [&] {
    host = {};
    host = lines.on_host();
  };
  return median_ms(cpu, [&] { solve_by_lapack(host); }, refill, enough_ms);
}

LineResults time_shape(Context& context, Context& cpu, const RandomLines& lines) {
  LineResults results{.name = row_name(lines.set), .set = lines.set, .bytes = bytes_of(lines)};
  {
    Trial trial(context, lines);
    for (const LineMethod method : methods_for(lines.set, context.backend()))
      results.methods.push_back(trial.time(method));
    results.chosen = name_of(plan_lines(lines.set, LineMethod::automatic, context.backend()).method);
    results.peers = trial.time_peers();
  }
  // Beside a GPU, timing the CPU on all the lines would take most of the benchmark's time.
  const RandomLines fewer{context.on_gpu() ? shrunk_for_cpu(lines.set) : lines.set};
  const double scale = static_cast<double>(lines.set.box.size()) / fewer.set.box.size();
  const bool tridiagonal = !lines.set.periodic && lines.set.bands != Bands::five;
  results.lapack = {tridiagonal ? "LAPACK dgtsv" : "LAPACK dgbsv", scale * lapack_ms(cpu, fewer), 0};

  const auto time_on_cpu = [&] {
    results.on_cpu.push_back(Trial(cpu, fewer).time(LineMethod::automatic));
    results.on_cpu.back().ms *= scale;
    results.on_cpu.back().method = cpu.device_name();
  };
  if (context.on_gpu() && omp_get_max_threads() > 1) time_on_cpu();
  const ThreadLimit one_thread(1);
  time_on_cpu();
  return results;
}

std::vector<LineTiming> every_timing(const LineResults& results) {
  std::vector<LineTiming> timings = results.methods;
  timings.insert(timings.end(), results.peers.begin(), results.peers.end());
  timings.insert(timings.end(), results.on_cpu.begin(), results.on_cpu.end());
  timings.push_back(results.lapack);
  return timings;
}

BenchTable methods_table(const std::vector<LineResults>& all, double copy_rate) {
  BenchTable table{"line_methods",
                   "Every line method",
                   {{"name", "row"},
                    {"method", "method"},
                    {"chosen", "chosen by"},
                    {"ms", "ms", "{:.4f}"},
                    {"gb_per_s", "GB/s", "{:.1f}"},
                    {"percent_of_copy", "% of copy", "{:.1f}"},
                    {"times_lapack", "times LAPACK", "{:.1f}"},
                    {"error", "error", "{:.1e}"}}};
  for (const LineResults& results : all) {
    for (const auto& [method, ms, error] : every_timing(results)) {
      const double rate = results.bytes / ms;
      table.rows.push_back({results.name, method, method == results.chosen ? "auto" : BenchTable::Cell(), ms,
                            1e-6 * rate, 100 * rate / copy_rate, results.lapack.ms / ms,
                            method == results.lapack.method ? BenchTable::Cell() : error});
    }
  }
  table.notes = {
      fmt::format("A copy moves {:.0f} GB/s here. LAPACK has one thread, and gets every line contiguous.",
                  1e-6 * copy_rate),
      "The error is the larger of the difference from LAPACK on 64 lines and the residual of any row."};
  return table;
}

BenchTable rankings_table(const std::vector<LineResults>& all) {
  BenchTable table{"line_rankings",
                   "The rankings of Zhang, Cohen and Owens, as the speed-up of one method over another",
                   {{"name", "row"},
                    {"method", "method"},
                    {"over", "over"},
                    {"published", "published", "{:.2f}"},
                    {"measured", "measured", "{:.2f}"},
                    {"ranking", "ranking"}}};
  constexpr double noise = 1.05;
  for (const LineResults& results : all) {
    // Up to 64 rows the hybrids reduce nothing, and beyond 512 nothing was published.
    if (results.set.axis != 0 || results.set.length() <= 64 || results.set.length() > 512) continue;
    const auto rank = [&](const char* method, const LineTiming& other, double published) {
      const double measured = other.ms / results.of(method)->ms;
      const char* unless_holding = measured * noise < 1 ? "reversed" : "a tie";
      table.rows.push_back({results.name, method, other.method, published, measured,
                            measured > noise ? "holds" : unless_holding});
    };
    rank("cr_pcr", *results.of("pcr"), 1 / (1 - 0.21));
    rank("cr_pcr", *results.of("cr"), 1 / (1 - 0.61));
    rank("cr_rd", *results.of("rd"), 1 / (1 - 0.31));
    rank("cr_pcr", results.lapack, 28);
  }
  table.notes = {"Their gains of 21, 61 and 31 % are read as time saved. Within 5 % is a tie."};
  return table;
}

BenchTable accuracy_table(Context& context) {
  const LineSet set = RandomLines::contiguous(512, 256);
  BenchTable table{"line_errors",
                   "Largest difference from LAPACK's pivoted solve, relative, on 256 lines of 512 rows",
                   {{"method", "method"},
                    {"dominant", "dominant", "{:.1e}"},
                    {"weakly_dominant", "weakly dominant", "{:.1e}"},
                    {"convective", "convection-dominated", "{:.1e}"}}};
  const std::vector<LineMethod> methods = methods_for(set, context.backend());
  for (const LineMethod method : methods) table.rows.push_back({name_of(method)});
  for (const LineKind kind : {LineKind::dominant, LineKind::weakly_dominant, LineKind::convective}) {
    const RandomLines given{set, kind};
    HostLines reference = given.on_host();
    solve_by_lapack(reference);
    LaidOutLines lines(context, given);
    for (std::size_t n = 0; n < methods.size(); ++n) {
      LineSolver solver = lines.make_solver(context, methods[n]);
      lines.solve(context, solver);
      const double error = relative_error(lines.sample(context, lines.solution()), reference.rhs);
      table.rows[n].push_back(solver.breakdown() ? BenchTable::Cell("breaks down") : error);
    }
  }
  table.notes = {"No method pivots."};
  return table;
}

std::string methods_svg(const std::vector<LineResults>& all, double copy_rate, const std::string& device) {
  constexpr int peer_colour = 1;
  constexpr int chosen_colour = 2;
  constexpr int own_colour = 5;
  std::vector<BarPanel> panels;
  for (const LineResults& results : all) {
    BarPanel& panel = panels.emplace_back(BarPanel{results.name, {}});
    for (const auto& [method, ms, error] : every_timing(results)) {
      const int group = results.of(method) == nullptr ? peer_colour : own_colour;
      panel.bars.push_back(
          {method, 100 * results.bytes / ms / copy_rate, method == results.chosen ? chosen_colour : group});
    }
  }
  return bar_panels_svg(
      fmt::format("Line solvers on {}: percent of the copy rate; auto's choice is dark", device), 100,
      panels);
}

}  // namespace

void bench_lines(Context& context, const BenchRequest& request, BenchReport& report) {
  const std::vector<LineSet> shapes = shapes_of(request, context.backend());
  for (const LineSet& set : shapes) {
    // A method or a peer may need as much work space as the lines take.
    const double bytes = 2 * std::max(bytes_of({set}), 40.0 * static_cast<double>(set.box.size()));
    require_memory(context, context.on_gpu() ? bytes : 0, bytes);
  }
  const double copy_rate = copy_bytes_per_ms(context);
  Context cpu(Backend::cpu);

  std::vector<LineResults> all;
  for (const LineSet& set : shapes) {
    const LineResults& results = all.emplace_back(time_shape(context, cpu, {set}));
    const LineTiming& ours = *results.of(results.chosen);
    const LineTiming& peer = results.peers.empty() ? results.lapack : fastest(results.peers);
    report.rows.push_back(
        {results.name, ours.ms, peer.method, peer.ms, results.bytes / copy_rate, ours.error});
    for (const auto* timings : {&results.methods, &results.on_cpu}) {
      for (const LineTiming& timing : *timings)
        report.judge(results.name + " by " + timing.method, timing.error);
    }
  }
  report.tables.push_back(methods_table(all, copy_rate));
  if (context.on_gpu()) {
    report.tables.back().notes.push_back(
        fmt::format("LAPACK and the CPU solve up to {} unknowns, and their times are scaled to the whole.",
                    fmt::group_digits(most_unknowns_on_cpu)));
  }
  report.tables.push_back(accuracy_table(context));
  if (const BenchTable rankings = rankings_table(all); !rankings.rows.empty())
    report.tables.push_back(rankings);
  if (report.svg.empty()) report.svg = methods_svg(all, copy_rate, context.device_name());
}

}  // namespace heptad
