// Each benchmark times code that the other commands use, beside a peer library, and checks its result.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "solvers/base/box.hpp"
#include "solvers/matrix/host_csr.hpp"
#include "solvers/runtime/context.hpp"

namespace heptad {

struct NamedMatrix {
  std::string name;
  HostCsr matrix;
};

struct BenchRequest {
  std::optional<int> grid;            // cells along each side of a cube; none: the standard sizes
  std::optional<NamedMatrix> matrix;  // the user's, instead of generated ones
  std::vector<NamedMatrix> graphs{};  // the user's, for the suite `graph`
  int iterations = 10;                // the length of a short solve
  bool sweep = false;
  bool dense = false;
  bool is_brief = false;  // whether other suites run too
  bool has_gpu = false;   // for whole runs, which are other processes
};

// One row of the report's first table.
struct BenchRow {
  std::string name;
  double ms = 0;
  std::string peer;  // empty if there is none
  std::optional<double> peer_ms;
  std::optional<double> floor_ms;  // the time of the minimum memory traffic, at the measured copy rate
  double error = 0;                // against an independent result; absolute for a price, else relative
};

struct BenchTable {
  struct Column {
    std::string key;  // in JSON
    std::string heading;
    const char* format = "{}";
  };
  using Cell = std::variant<std::monostate, double, std::string>;

  std::string name;
  std::string title;
  std::vector<Column> columns;
  std::vector<std::vector<Cell>> rows{};
  std::vector<std::string> notes{};
};

inline BenchTable::Cell cell_of(std::optional<double> value) {
  return value ? BenchTable::Cell(*value) : BenchTable::Cell();
}

struct BenchReport {
  std::vector<BenchRow> rows;
  std::vector<BenchTable> tables;
  std::string svg;                    // the picture of the first suite that has one
  std::vector<std::string> faults;    // results that were wrong
  std::optional<std::string> device;  // if the work ran on another than the context's

  void judge(const std::string& name, double error, double allowed = 1e-10);
  void add(const BenchRow& row, double allowed = 1e-10) {
    judge(row.name, row.error, allowed);
    rows.push_back(row);
  }
};

void bench_ilu(Context& context, const BenchRequest& request, BenchReport& report);
void bench_lines(Context& context, const BenchRequest& request, BenchReport& report);
void bench_blocks(Context& context, const BenchRequest& request, BenchReport& report);
void bench_adi(Context& context, const BenchRequest& request, BenchReport& report);
void bench_poisson(Context& context, const BenchRequest& request, BenchReport& report);
void bench_shapes(Context& context, const BenchRequest& request, BenchReport& report);
void bench_heat(Context& context, const BenchRequest& request, BenchReport& report);
void bench_flow(Context& context, const BenchRequest& request, BenchReport& report);
void bench_wave(Context& context, const BenchRequest& request, BenchReport& report);
void bench_options(Context& context, const BenchRequest& request, BenchReport& report);
void bench_spmv(Context& context, const BenchRequest& request, BenchReport& report);
void bench_triangles(Context& context, const BenchRequest& request, BenchReport& report);
void bench_graph(Context& context, const BenchRequest& request, BenchReport& report);
void bench_denoise(Context& context, const BenchRequest& request, BenchReport& report);
void bench_runs(Context& context, const BenchRequest& request, BenchReport& report);

inline constexpr const char* bench_page_title = "heptad bench";

std::string report_text(const std::string& device, const BenchReport& report);
std::string report_json(const std::string& device, const BenchReport& report);
std::string report_html(const std::string& device, const BenchReport& report);

// Times every triangular method on a square matrix. A relative error above `allowed` is a fault.
void compare_methods(Context& context, const NamedMatrix& given, int iterations, double allowed,
                     BenchReport& report);

// Times the direct methods on n^3 cells, and on a square of as many.
void bench_separable(Context& context, int n, BenchReport& report);

// Times analysis and triangular solves on cubes of up to `largest` cells a side.
void sweep_sizes(Context& context, int largest, BenchReport& report);

// Finds the size up to which dense triangular solves beat sparse ones.
void find_dense_limit(Context& context, BenchReport& report);

}  // namespace heptad
