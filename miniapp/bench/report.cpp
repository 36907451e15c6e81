#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "miniapp/bench/bench.hpp"
#include "miniapp/text.hpp"

namespace heptad {
namespace {

using Json = nlohmann::ordered_json;

BenchTable headlines(const std::vector<BenchRow>& rows) {
  BenchTable table{"rows",
                   "",
                   {{"name", "row"},
                    {"ms", "ms", "{:.3f}"},
                    {"floor_ms", "floor", "{:.3f}"},
                    {"error", "error", "{:.1e}"},
                    {"peer_ms", "peer's ms", "{:.3f}"},
                    {"speed_up", "speed-up", "{:.1f}"},
                    {"peer", "peer"}}};
  for (const BenchRow& row : rows) {
    auto& cells = table.rows.emplace_back(
        std::vector<BenchTable::Cell>{row.name, row.ms, cell_of(row.floor_ms), row.error});
    if (row.peer_ms) cells.insert(cells.end(), {*row.peer_ms, *row.peer_ms / row.ms, row.peer});
  }
  return table;
}

// Words stand at the left of their column, and numbers at the right.
std::string as_text(const BenchTable& table) {
  std::vector<TableRow> lines(1);
  std::string alignment(table.columns.size(), '<');
  for (const auto& column : table.columns) lines[0].push_back(column.heading);
  for (const auto& cells : table.rows) {
    TableRow& line = lines.emplace_back(cells.size());
    for (std::size_t n = 0; n < cells.size(); ++n) {
      if (const auto* words = std::get_if<std::string>(&cells[n])) line[n] = *words;
      if (const auto* number = std::get_if<double>(&cells[n])) {
        line[n] = fmt::format(fmt::runtime(table.columns[n].format), *number);
        alignment[n] = '>';
      }
    }
  }
  std::string text = (table.title.empty() ? "" : '\n' + table.title + '\n') + table_text(lines, alignment);
  for (const std::string& note : table.notes) text += "  " + note + '\n';
  return text;
}

Json as_json(const BenchTable::Cell& cell, const BenchTable::Column& column) {
  if (const auto* words = std::get_if<std::string>(&cell)) return *words;
  const auto* number = std::get_if<double>(&cell);
  if (number == nullptr) return nullptr;
  return std::string_view(column.format) == "{}" ? Json(static_cast<Count>(*number)) : Json(*number);
}

Json rows_as_json(const BenchTable& table) {
  Json rows = Json::array();
  for (const auto& cells : table.rows) {
    Json& row = rows.emplace_back();
    for (std::size_t n = 0; n < table.columns.size(); ++n) {
      row[table.columns[n].key] = n < cells.size() ? as_json(cells[n], table.columns[n]) : Json();
    }
  }
  return rows;
}

}  // namespace

void BenchReport::judge(const std::string& name, double error, double allowed) {
  if (!(error <= allowed))
    faults.push_back(fmt::format("{} is wrong: its error is {:.1e}, above {:.0e}", name, error, allowed));
}

std::string report_text(const std::string& device, const BenchReport& report) {
  std::string text = device + '\n' + (report.rows.empty() ? "" : as_text(headlines(report.rows)));
  for (const BenchTable& table : report.tables) text += as_text(table);
  return text;
}

std::string report_json(const std::string& device, const BenchReport& report) {
  Json tables = Json::array();
  for (const BenchTable& table : report.tables) {
    tables.push_back({{"name", table.name},
                      {"title", table.title},
                      {"rows", rows_as_json(table)},
                      {"notes", table.notes}});
  }
  const Json json{{"device", device}, {"rows", rows_as_json(headlines(report.rows))}, {"tables", tables}};
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace heptad
