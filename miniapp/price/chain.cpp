#include "miniapp/price/chain.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "postprocess/files/escape.hpp"
#include "solvers/io/dates.hpp"

namespace heptad::input {
namespace {

// A column that only the calls (0) or only the puts (1) have, or that they share.
struct SidedColumn {
  std::string heading;
  std::optional<int> side{};
};

// "Call Bid" and "[P_ASK]" name their side. Of two equal headings, the calls' stands first, unless a heading
// of the puts has come before any of the calls.
std::vector<SidedColumn> sides_of(std::span<const std::string_view> headings) {
  std::vector<SidedColumn> columns;
  for (std::string_view heading : headings) {
    heading = unbracketed(heading);
    if (heading.ends_with(".1")) heading.remove_suffix(2);
    std::vector<std::string> words = io::words_in(heading);
    const auto drop = [&](const Words& any) {
      return std::erase_if(words,
                           [&](const std::string& word) { return std::ranges::count(any, word) > 0; }) > 0;
    };
    const bool of_calls = drop({"call", "calls", "c"});
    const bool of_puts = drop({"put", "puts", "p"});
    columns.push_back({std::string(heading)});
    if (of_calls != of_puts)
      columns.back() = {words.empty() ? "symbol" : fmt::format("{}", fmt::join(words, "_")), of_puts ? 1 : 0};
  }
  const auto named =
      std::ranges::find_if(columns, [](const SidedColumn& column) { return column.side.has_value(); });
  const int left = named == columns.end() ? 0 : *named->side;
  for (SidedColumn& column : columns) {
    const auto first = std::ranges::find(columns, column.heading, &SidedColumn::heading);
    if (&*first == &column || column.side || first->side || column.heading.empty()) continue;
    first->side = left;
    column.side = 1 - left;
  }
  return columns;
}

bool has_prices(const std::vector<SidedColumn>& columns, int side) {
  const Words prices{"bid", "ask", "offer", "quote", "mid", "mark", "last", "price", "premium"};
  return std::ranges::any_of(columns, [&](const SidedColumn& column) {
    const std::vector<std::string> words = io::words_in(column.heading);
    return column.side == side && std::ranges::find_first_of(words, prices) != words.end();
  });
}

// A line break within a cell would shift the numbers of the lines below it.
std::string on_one_line(std::string_view cell) {
  std::string text(cell);
  std::ranges::replace(text, '\n', ' ');
  return text;
}

}  // namespace

std::optional<OptionSymbol> option_symbol(std::string_view cell) {
  constexpr std::size_t length = 15;
  if (cell.size() <= length || cell.size() > length + 10) return std::nullopt;
  const std::string code(cell.substr(cell.size() - length));
  if (std::ranges::count_if(code, is_digit) != length - 1 || (code[6] != 'C' && code[6] != 'P'))
    return std::nullopt;
  const auto number = [&](int first, int digits) { return std::stoi(code.substr(first, digits)); };
  const std::chrono::year_month_day expiry =
      std::chrono::year(2000 + number(0, 2)) / number(2, 2) / number(4, 2);
  if (!expiry.ok()) return std::nullopt;
  return OptionSymbol{expiry, code[6] == 'C', number(7, 8) / 1000.0};
}

Expiries read_expiries(const io::DelimitedText& rows, std::size_t column, std::string_view heading,
                       std::chrono::sys_days today) {
  Expiries expiries;
  std::vector<std::pair<std::string, io::Lines>> distinct;
  try {
    io::DateColumn dates(heading);
    for (io::Rows row(rows); row.next();) {
      const std::string_view cell = row.cell(column);
      if (expiries.contains(cell) || !io::is_timestamp(cell)) continue;
      expiries.emplace(cell, today);
      distinct.emplace_back(cell, row.line());
      dates.add(cell);
    }
    const std::vector<std::chrono::sys_days> days = dates.days(today);
    for (std::size_t n = 0; n < days.size(); ++n) expiries[distinct[n].first] = days[n];
  } catch (const io::DateError& error) {
    const auto& [cell, line] = distinct[error.row];
    line.refuse(fmt::format("{}: found {}{}", excerpt(heading), excerpt(cell), error.what()));
  }
  return expiries;
}

bool is_vendors_export(const BookLayout& layout) {
  const Words of_trading{"openinterest",  "openint",  "oi",        "volume",
                         "lasttradedate", "lastsale", "lastprice", "last"};
  io::Rows first(layout.rows);
  return std::ranges::any_of(layout.columns,
                             [&](const BookColumn& column) {
                               return std::ranges::count(of_trading, io::Heading(column.heading).name) > 0;
                             }) ||
         (first.next() && std::ranges::any_of(first.cells(), [](std::string_view cell) {
            return option_symbol(cell).has_value();
          }));
}

void require_one_market(const BookLayout& layout, const BookDefaults& defaults) {
  const bool shares_asset =
      !defaults.market->assets.empty() &&
      (!layout.has_own_column("spot1") || !defaults.market->assets[0].dividends.empty());
  for (std::size_t n = 0; n < layout.columns.size(); ++n) {
    const BookColumn& column = layout.columns[n];
    const auto is_among = [&](const Words& names) {
      return column.key == nullptr && std::ranges::count(names, io::Heading(column.heading).name) > 0;
    };
    const bool holds_days = defaults.calendar && is_among({"quotedate", "valuationdate", "asof", "asofdate"});
    if (!holds_days && !(shares_asset && is_among({"underlying", "underlyingsymbol", "ticker", "symbol"})))
      continue;
    std::string first;
    for (io::Rows row(layout.rows); row.next();) {
      const std::string_view cell = row.cell(n);
      const auto refuse = [&](std::string_view fault) {
        row.line().refuse(fmt::format("{}: found {}, {}", excerpt(column.heading), excerpt(cell), fault));
      };
      if (holds_days && io::has_iso_form(cell.substr(0, 10)) &&
          io::iso_date(cell.substr(0, 10), {}) != defaults.calendar->today)
        refuse("which is not the market's date; price each day with its own market, or remove the column");
      if (holds_days || cell.empty() || cell.starts_with('#') || std::ranges::any_of(cell, is_digit))
        continue;
      if (first.empty()) first = cell;
      if (cell != first)
        refuse(
            "but the market has one asset for all rows; price each share with its own market, or remove the "
            "column");
    }
  }
}

std::optional<std::array<std::string, 2>> separate_calls_and_puts(const io::DelimitedText& from_headings) {
  constexpr std::size_t most_columns = 256;
  io::Rows row(from_headings);
  if (!row.next() || row.cells().size() > most_columns) return std::nullopt;
  const std::vector<SidedColumn> columns = sides_of(row.cells());
  const auto has = [&](std::string_view name) {
    return std::ranges::any_of(
        columns, [&](const SidedColumn& column) { return io::Heading(column.heading).name == name; });
  };
  if (!has_prices(columns, 0) || !has_prices(columns, 1) || has("payoff") || has("type")) return std::nullopt;

  std::array<std::string, 2> books;
  std::size_t line = 1;
  const auto add_row = [&](const std::array<std::string_view, 2>& first, const auto& cell_at) {
    for (const int side : {0, 1}) {
      books[side].append(row.line().number() - line, '\n').append(first[side]);
      for (std::size_t n = 0; n < std::max(columns.size(), row.width()); ++n) {
        if (n >= columns.size() || columns[n].side.value_or(side) == side)
          books[side] += from_headings.separator + csv_quoted(on_one_line(cell_at(n)));
      }
    }
    line = row.line().number();
  };
  add_row({"payoff", "payoff"}, [&](std::size_t n) { return columns[n].heading; });
  while (row.next()) {
    if (!row.cell(0).starts_with('#')) add_row({"call", "put"}, [&](std::size_t n) { return row.cell(n); });
  }
  return books;
}

}  // namespace heptad::input
