// heptad bench: runs suites of timings, and prints them as a table or as JSON.
#include "miniapp/bench/bench.hpp"

#include <fmt/format.h>

#include <array>
#include <nlohmann/json.hpp>

#include "miniapp/commands.hpp"
#include "miniapp/machine.hpp"
#include "miniapp/text.hpp"

namespace heptad {
namespace {

struct Suite {
  const char* name;
  std::vector<BenchRow> (*run)(Context&, std::optional<int> size);
};

constexpr std::array suites{Suite{"ilu", bench_ilu}, Suite{"adi", bench_adi}};
constexpr const char* every_suite = "all";

std::string as_json(const std::string& device, const std::vector<BenchRow>& rows) {
  using Json = nlohmann::ordered_json;
  const auto or_null = [](std::optional<double> value) { return value ? Json(*value) : Json(); };
  Json list = Json::array();
  for (const BenchRow& row : rows) {
    list.push_back({{"name", row.name},
                    {"ms", row.ms},
                    {"peer", row.peer_ms ? Json(row.peer) : Json()},
                    {"peer_ms", or_null(row.peer_ms)},
                    {"floor_ms", or_null(row.floor_ms)},
                    {"error", row.error}});
  }
  return Json{{"device", device}, {"rows", list}}.dump(2) + '\n';
}

std::string as_table(const std::string& device, const std::vector<BenchRow>& rows) {
  const auto figure = [](std::optional<double> ms) { return ms ? fmt::format("{:.3f}", *ms) : ""; };
  std::vector<TableRow> table{{"row", "ms", "floor", "error", "peer's ms", "speed-up", "peer"}};
  for (const BenchRow& row : rows) {
    table.push_back({row.name, figure(row.ms), figure(row.floor_ms), fmt::format("{:.1e}", row.error),
                     figure(row.peer_ms), row.peer_ms ? fmt::format("{:.1f}", *row.peer_ms / row.ms) : "",
                     row.peer});
  }
  return device + '\n' + table_text(table, "<>>>>><");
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
  Context context(choose_backend(options.backend, console));
  std::vector<BenchRow> rows;
  for (const Suite& suite : suites) {
    if (options.suite != suite.name && options.suite != every_suite) continue;
    console.show_status(fmt::format("timing {}", suite.name));
    std::ranges::move(suite.run(context, options.grid), std::back_inserter(rows));
  }
  console.print((options.json ? as_json : as_table)(context.device_name(), rows));

  ExitStatus status = ExitStatus::done;
  for (const BenchRow& row : rows) {
    if (row.error <= row.error_allowed) continue;
    console.error(fmt::format("{} is wrong: its error is {:.1e}, above {:.0e}", row.name, row.error,
                              row.error_allowed));
    status = ExitStatus::numerics_failed;
  }
  return status;
}

}  // namespace heptad
