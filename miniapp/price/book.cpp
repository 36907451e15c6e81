// Turns the cells of a book into text that the declarations of the columns can check. An ambiguous row is
// refused, and never priced as the likeliest option.
#include "miniapp/price/book.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "miniapp/input/yaml.hpp"
#include "miniapp/price/book_columns.hpp"
#include "miniapp/price/chain.hpp"
#include "solvers/io/cell_numbers.hpp"
#include "solvers/io/file_text.hpp"

namespace heptad::input {
namespace {

using io::CellNumber;
using io::is_blank_cell;
using io::Rows;
using Texts = std::span<const std::string_view>;

constexpr std::string_view digits = "0123456789";

// A longer maturity is more likely in days or months, unless the heading says years.
constexpr double longest_likely_years = 10;

bool has_only(std::string_view text, std::string_view allowed) {
  return !text.empty() && text.find_first_not_of(allowed) == std::string_view::npos;
}

bool is_rate(const Key& key) { return key.name == "rate" || key.name.starts_with("dividend_yield"); }
bool is_volatility(const Key& key) { return key.name.starts_with("vol"); }
bool is_money(const Key& key) {
  return key.name.starts_with("spot") || key.name == "strike" || key.name.starts_with("barrier") ||
         key.name == "bid" || key.name == "ask" || key.name == "quote";
}

// Whether a number with no per cent sign is too large for a fraction. The bounds are tighter in a column that
// is known to hold such numbers.
bool lacks_percent_sign(const Key& key, double value, bool has_others) {
  if (is_rate(key)) return value >= (has_others ? 0.15 : 0.5) || value < (has_others ? -0.1 : -0.2);
  return is_volatility(key) && value > (has_others ? 2 : key.type.range.to);
}

// A 0 stands for a blank cell in a column where 0 is not a valid value.
bool stands_for_blank(const std::string& text, const Key& key) {
  if (key.presence == Presence::required) return false;
  return key.type.kind == Kind::number ? !key.type.range.holds(0) && text == "0"
                                       : text == "0" || io::lower_case(text) == "none";
}

// An id such as #12 starts a row, and any other # starts a comment.
bool is_comment(const Rows& row, const BookLayout& layout) {
  const std::string_view first = row.cell(0);
  if (!first.starts_with('#') || io::starts_with_spreadsheet_error(first)) return false;
  const bool may_be_label = layout.columns[0].key == nullptr && first != "#" && !first.starts_with("# ");
  return !may_be_label || std::ranges::count_if(row.cells(), io::is_number) < 2;
}

void check_row_count(const BookLayout& layout) {
  std::size_t count = 0;
  for (Rows row(layout.rows); row.next();) {
    if (++count > max_book_rows)
      row.line().refuse(fmt::format("the book has too many rows; at most {} are accepted", max_book_rows));
  }
}

io::NumberReader number_reader(const BookLayout& layout) {
  std::vector<std::size_t> numeric;
  for (std::size_t n = 0; n < layout.columns.size(); ++n) {
    const Key* const key = layout.columns[n].key;
    if (key != nullptr && key->type.kind == Kind::number && !layout.columns[n].holds_dates)
      numeric.push_back(n);
  }
  return {layout.rows, std::move(numeric), layout.rows.separator == ','};
}

void set(Node& row, std::string_view key, std::string text) {
  row.items.push_back({Shape::scalar, row.place, std::string(key), std::move(text)});
}

// A column `type` may repeat or sum up what another column says, but not contradict it.
void set_or_confirm(Node& row, std::string_view key, const std::string& word, const BookColumn& column) {
  if (word.empty()) return;
  const Node* const given = row.find(key);
  if (given == nullptr) return set(row, key, word);
  const bool is_formula = key == "payoff" && !option_words(given->text).is_understood;
  if (is_formula || given->text.find(word) != std::string::npos) return;
  SourceLocation{row.place, std::string(key)}.refuse(fmt::format(
      "found {}, but the column {} says {}; make them agree", given->text, excerpt(column.heading), word));
}

// A column `type` may hold anything except a kind of option that the row's other cells do not describe.
void check_other_type(const Node& row, const BookColumn& column, std::string_view cell) {
  const auto text_of = [&](std::string_view key) {
    return row.find(key) != nullptr ? row.find(key)->text : "";
  };
  for (const std::string& word : io::words_in(cell.substr(0, max_name_bytes))) {
    const auto is_among = [&](const Words& words) { return std::ranges::count(words, word) > 0; };
    const bool is_american = word == "am" || (word.size() > 5 && !suggestion(word, {"american"}).empty());
    if (is_among({"asian", "lookback", "bermudan"}) || (is_american && text_of("exercise") != "american") ||
        (is_among({"digital", "binary"}) && (text_of("payoff") == "call" || text_of("payoff") == "put")) ||
        (is_among({"barrier", "knock", "knockout", "knockin", "up", "down"}) &&
         text_of("barrier_type").empty())) {
      SourceLocation{row.place, column.heading}.refuse(fmt::format(
          "found {}, which is not the option that the other cells describe; expected a payoff or an exercise",
          excerpt(cell)));
    }
  }
}

class RowReader {
 public:
  RowReader(const BookLayout& layout, const Type& type, const BookDefaults& defaults)
      : layout_(layout),
        type_(type),
        defaults_(defaults),
        numbers_(number_reader(layout)),
        summaries_(layout.columns.size()) {
    for (std::size_t n = 0; n < layout.columns.size(); ++n) {
      const BookColumn& column = layout.columns[n];
      summaries_[n].is_only_source = column.is_type && !layout.has_own_column(column.key->name);
      if (!column.heading.empty()) named_columns_ = n + 1;
      if (n != layout.symbol_column && !(column.key != nullptr && column.holds_dates)) continue;
      if (!defaults.calendar && (column.holds_dates || !layout.has_own_column("maturity_years"))) {
        throw InputError(
            fmt::format("{}:{}: the dates in the column {} need a day of valuation; give --market with a "
                        "file that has a date, or give years under maturity_years",
                        layout.rows.lines.file(), layout.heading_line, excerpt(column.heading)));
      }
      if (column.holds_dates)
        expiries_ = read_expiries(layout.rows, n, column.heading, defaults.calendar->today);
    }
    summarise_columns();
    if (defaults.market) require_one_market(layout, defaults);
  }

  // Takes the row's cells from the cursor. A copy of the reader may then `complete` the row on another
  // thread.
  BookRow begin(const Rows& cells) {
    const std::string line = std::to_string(cells.line().number());
    BookRow row{line, fmt::format("{}:{}", cells.line().file(), line)};
    if (layout_.id_column < cells.cells().size()) row.id = cells.cell(layout_.id_column);
    row.cells.assign(cells.cells().begin(), cells.cells().end());
    try {
      check_alignment(cells, {row.place, ""});
    } catch (const InputError& error) {
      row.fault = error.what();
    }
    return row;
  }

  // Returns whether the row names its exercise.
  bool complete(BookRow& row) {
    std::vector<std::string> cells = std::exchange(row.cells, {});
    cells.resize(layout_.columns.size());
    for (std::size_t n = 0; n < cells.size(); ++n) {
      if (is_repeated(n)) row.cells.push_back(cells[n]);
    }
    if (!row.fault.empty()) return false;
    try {
      const Node node = node_of(std::vector<std::string_view>(cells.begin(), cells.end()), row.place);
      read_book_row(check(node, type_), defaults_, is_chain_, row);
      return node.find("exercise") != nullptr;
    } catch (const InputError& error) {
      row.fault = error.what();
      return false;
    }
  }

  // Whether the output repeats a column.
  bool is_repeated(std::size_t n) const {
    return n != layout_.id_column && (!layout_.columns[n].heading.empty() || summaries_[n].has_content);
  }

  // Lists the unused columns. The text is empty if every column is used.
  std::string unused_columns() const {
    Words absent = key_names(type_);
    std::erase_if(absent, [&](std::string_view key) { return layout_.has_own_column(key); });
    std::string names;
    for (std::size_t n = 0; n < summaries_.size(); ++n) {
      const BookColumn& column = layout_.columns[n];
      const ColumnSummary& found = summaries_[n];
      const bool is_used = column.is_type ? found.describes_options : column.key != nullptr;
      if (is_used || n == layout_.id_column || n == layout_.symbol_column ||
          (column.heading.empty() && !found.has_content))
        continue;
      names += names.empty() ? "" : ", ";
      names += column.heading.empty() ? fmt::format("column {}", n + 1)
                                      : excerpt(column.heading) + suggestion(column.heading, absent);
    }
    return names;
  }

 private:
  // What all the cells of a column show together.
  struct ColumnSummary {
    bool has_content = false;
    bool lacks_percent_signs = false;
    bool has_long_maturity = false;
    bool describes_options = false;
    bool is_only_source = false;  // whether this `type` column is the only one for its key
  };

  void summarise_columns() {
    const bool has_exercise_column = layout_.has_own_column("exercise");
    for (Rows row(layout_.rows); row.next();) {
      if (is_comment(row, layout_)) continue;
      bool has_exercise = has_exercise_column;
      std::optional<std::size_t> unused_exercise;
      for (std::size_t n = 0; n < std::min(row.width(), summaries_.size()); ++n) {
        const BookColumn& column = layout_.columns[n];
        const std::string_view cell = row.cell(n);
        if (is_blank_cell(cell)) continue;
        inspect_cell(column, cell, summaries_[n]);
        has_exercise = has_exercise || (column.is_type && !option_words(cell).exercise.empty());
        if (!has_exercise && column.key == nullptr && n != layout_.id_column &&
            suggests_early_exercise(column, cell))
          unused_exercise = n;
      }
      if (has_exercise || !unused_exercise) continue;
      throw InputError(fmt::format(
          "{}:{}: found {} in the column {}, which is not used; name that column exercise, or add one",
          row.line().file(), row.line().number(), excerpt(row.cell(*unused_exercise)),
          excerpt(layout_.columns[*unused_exercise].heading)));
    }
  }

  void inspect_cell(const BookColumn& column, std::string_view cell, ColumnSummary& found) {
    found.has_content = true;
    if (column.is_type && !found.describes_options) {
      const OptionWords words = option_words(cell);
      found.describes_options = found.is_only_source || !words.exercise.empty() || !words.payoff.empty();
    }
    if (column.key != nullptr && column.key->name == "maturity_years" && !column.holds_dates) {
      const std::optional<CellNumber> maturity = numbers_.read(cell);
      found.has_long_maturity =
          found.has_long_maturity || (maturity && maturity->value > longest_likely_years);
    }
    if (column.key == nullptr || column.is_percentage ||
        !(is_rate(*column.key) || is_volatility(*column.key)))
      return;
    const std::optional<CellNumber> number = numbers_.read(cell);
    if (number && number->unit.empty() && lacks_percent_sign(*column.key, number->value, false))
      found.lacks_percent_signs = true;
  }

  // A comma within a number splits it into two cells, and moves the later cells to the right.
  void check_alignment(const Rows& row, const SourceLocation& location) {
    if (row.has_unclosed_quote()) location.refuse("a quote opens a cell and does not close it");
    const char separator = layout_.rows.separator;
    const std::size_t columns = layout_.columns.size();
    const auto refuse_count = [&](std::string_view advice) {
      location.refuse(
          fmt::format("found {} cells under {} column names{}", row.cells().size(), columns, advice));
    };
    if (row.width() > columns)
      refuse_count(separator == ',' ? "; is there a decimal comma, or a comma outside quotes?" : "");
    if (separator == io::blanks && row.cells().size() < columns)
      refuse_count("; where blanks divide the cells, a blank cell needs a dash");
    if (separator != ',') return;
    const bool is_long = row.cells().size() > columns || row.width() > named_columns_;
    for (std::size_t n = row.width() - 1; n-- > 0;) {
      const Key* const key = layout_.columns[n].key;
      if (key == nullptr || key->type.kind != Kind::number || layout_.columns[n].holds_dates ||
          !may_be_one_number(row.cell(n), row.cell(n + 1)))
        continue;
      const std::string joined = fmt::format("{},{}", row.cell(n), row.cell(n + 1));
      const std::string advice =
          fmt::format("; is {} one number? Write it with a decimal point and no comma", joined);
      const bool is_padded =
          row.cell(n + 1).size() > 1 && row.cell(n + 1)[0] == '0' && is_digit(row.cell(n + 1)[1]);
      if (is_padded && layout_.columns[n + 1].key != nullptr)
        location.refuse(fmt::format("found the cell {}{}", excerpt(row.cell(n + 1)), advice));
      if (is_long && is_option_with_joined_cells(row.cells(), n)) refuse_count(advice);
    }
  }

  static bool may_be_one_number(std::string_view left, std::string_view right) {
    return !left.empty() && is_digit(left.back()) && left.find('.') == std::string_view::npos &&
           has_only(right.substr(0, 1), digits) && io::is_number(fmt::format("{},{}", left, right));
  }

  // A row that merely ends in a comma describes no option once two of its cells are joined.
  bool is_option_with_joined_cells(Texts cells, std::size_t n) {
    const bool has_point = cells[n + 1].find('.') != std::string_view::npos;
    const std::string joined = fmt::format("{}{}{}", cells[n], has_point ? "" : ".", cells[n + 1]);
    std::vector<std::string_view> fewer(cells.begin(), cells.end());
    fewer.erase(fewer.begin() + static_cast<std::ptrdiff_t>(n));
    fewer[n] = joined;
    try {
      BookRow row;
      read_book_row(check(node_of(fewer, ""), type_), defaults_, is_chain_, row);
    } catch (const InputError&) {
      return false;
    }
    return true;
  }

  Node node_of(Texts cells, const std::string& place) {
    Node row{.shape = Shape::map, .place = place};
    row.items.reserve(cells.size());
    std::vector<std::size_t> described;
    std::optional<CellNumber> first_price;
    for (std::size_t n = 0; n < std::min(cells.size(), layout_.columns.size()); ++n) {
      const BookColumn& column = layout_.columns[n];
      if (is_blank_cell(cells[n]) || is_missing_quote(column, cells[n])) continue;
      if (column.key == nullptr) {
        check_unused(column, cells[n], place);
      } else if (column.holds_dates) {
        const auto expiry = expiries_.find(cells[n]);
        set_maturity(row, expiry != expiries_.end() ? std::optional(expiry->second) : std::nullopt, column,
                     cells[n]);
      } else if (column.key->name == "payoff" || column.key->name == "exercise") {
        described.insert(column.is_type ? described.end() : described.begin(), n);
      } else {
        const SourceLocation location{place, std::string(column.key->name)};
        std::string text = column.key->type.kind == Kind::number
                               ? number_text(n, cells[n], first_price, location)
                               : choice_text(cells[n], column.key->type);
        if (!stands_for_blank(text, *column.key)) set(row, column.key->name, std::move(text));
      }
    }
    add_payoff_and_exercise(row, cells, described);
    if (layout_.symbol_column < cells.size()) add_from_symbol(row, cells[layout_.symbol_column]);
    for (const Key& key : type_.keys) {
      if (key.presence == Presence::required && row.find(key.name) == nullptr)
        SourceLocation{place, std::string(key.name)}.refuse(
            "the cell is blank; every row is an option, and needs it");
    }
    return row;
  }

  // Vendors write N/A or -- where nobody quotes a price.
  static bool is_missing_quote(const BookColumn& column, std::string_view cell) {
    return column.key != nullptr &&
           (column.key->name == "bid" || column.key->name == "ask" || column.key->name == "quote") &&
           (cell == "--" || io::is_missing(cell));
  }

  void set_maturity(Node& row, std::optional<std::chrono::sys_days> expiry, const BookColumn& column,
                    std::string_view cell) const {
    if (!expiry || *expiry < defaults_.calendar->today)
      SourceLocation{row.place, column.heading}.refuse(
          fmt::format("found {}; expected a date of expiry from the market's date on", excerpt(cell)));
    set(row, "maturity_years", fmt::format("{}", defaults_.calendar->years_to(*expiry)));
  }

  void add_from_symbol(Node& row, std::string_view cell) const {
    const BookColumn& column = layout_.columns[layout_.symbol_column];
    const std::optional<OptionSymbol> symbol = option_symbol(cell);
    if (!symbol)
      SourceLocation{row.place, column.heading}.refuse(
          fmt::format("found {}; expected a symbol such as XYZ270618C00060000", excerpt(cell)));
    set_or_confirm(row, "payoff", symbol->is_call ? "call" : "put", column);
    if (row.find("strike") == nullptr) set(row, "strike", fmt::format("{}", symbol->strike));
    if (row.find("maturity_years") == nullptr && defaults_.calendar)
      set_maturity(row, symbol->expiry, column, cell);
  }

  static void check_unused(const BookColumn& column, std::string_view cell, const std::string& place) {
    if (column.remedy.empty() || cell.find_first_of("123456789") == std::string_view::npos) return;
    SourceLocation{place, ""}.refuse(
        fmt::format("found {} in the column {}, which is not used but may change the price; {}, or remove it",
                    excerpt(cell), excerpt(column.heading), column.remedy));
  }

  // "Up-and-out" is up_and_out.
  static std::string choice_text(std::string_view cell, const Type& type) {
    const std::string name = io::Heading(cell).name;
    const auto choice =
        std::ranges::find(type.choices, name, [](std::string_view word) { return io::Heading(word).name; });
    return std::string(choice != type.choices.end() ? *choice : cell);
  }

  // Words that are not understood are applied last, and left for the key's declaration to check.
  void add_payoff_and_exercise(Node& row, Texts cells, const std::vector<std::size_t>& columns) const {
    std::vector<std::size_t> others;
    for (const std::size_t n : columns) {
      const BookColumn& column = layout_.columns[n];
      const OptionWords words = option_words(cells[n]);
      set_or_confirm(row, "payoff", words.payoff, column);
      set_or_confirm(row, "exercise", words.exercise, column);
      if (words.is_understood || stands_for_blank(std::string(cells[n]), *column.key)) continue;
      if (column.is_type) {
        others.push_back(n);
      } else {
        set_own(row, *column.key, cells[n]);
      }
    }
    for (const std::size_t n : others) {
      const BookColumn& column = layout_.columns[n];
      if (summaries_[n].is_only_source && row.find(column.key->name) == nullptr) {
        set(row, column.key->name, std::string(cells[n]));
      } else {
        check_other_type(row, column, cells[n]);
      }
    }
  }

  static void set_own(Node& row, const Key& key, std::string_view cell) {
    std::erase_if(row.items, [&](const Node& item) { return item.name == key.name; });
    set(row, key.name, std::string(cell));
  }

  // Unlike a value in a case, a cell is never a formula, since a date would then be read as a division.
  std::string number_text(std::size_t n, std::string_view cell, std::optional<CellNumber>& first_price,
                          const SourceLocation& location) {
    const BookColumn& column = layout_.columns[n];
    const Key& key = *column.key;
    const auto refuse = [&](const std::string& fault) {
      location.refuse(fmt::format("found {}{}", excerpt(cell), fault));
    };
    std::optional<CellNumber> number = numbers_.read(cell);
    if (!number) {
      refuse(fmt::format("{}{}; expected {}", io::NumberReader::fault_of(cell), hidden_character_advice(cell),
                         describe(key.type)));
    }
    if (number->unit.empty() && column.is_percentage) {
      if (is_volatility(key) && number->value > 0 && number->value < 1)
        refuse(fmt::format(" under a heading in per cent; write {:g}% or {}%", 100 * number->value, cell));
      number = {number->value / 100, "%"};
    }
    const auto [value, unit] = *number;
    if (unit.empty() && lacks_percent_sign(key, value, summaries_[n].lacks_percent_signs)) {
      refuse(fmt::format(
          ", which looks like a percentage without its sign; write {}% or {:g}{}", cell, value / 100,
          key.type.range.holds(value) ? fmt::format(", or {:g}% if that is meant", 100 * value) : ""));
    }
    const bool may_count_months = value > longest_likely_years || value == std::round(value);
    if (summaries_[n].has_long_maturity && !column.says_years && may_count_months)
      refuse(", which may be days or months; give years, under the heading maturity_years");
    if (!is_money(key) && !unit.empty() && unit != "%")
      refuse("; expected a number that is no amount of money");
    if (is_money(key) && value != 0) {
      const std::string_view first = first_price ? first_price->unit : unit;
      if (unit != first && (unit == "%" || first == "%" || (!unit.empty() && !first.empty())))
        refuse(", but another price of the row is in another unit; give them all in one");
      if (!first_price || first.empty()) first_price = number;
    }
    return fmt::format("{}", value + 0.0);
  }

  const BookLayout& layout_;
  const Type& type_;
  const BookDefaults& defaults_;
  bool is_chain_ =
      layout_.has_own_column("bid") || layout_.has_own_column("ask") || layout_.has_own_column("quote");
  Expiries expiries_;
  io::NumberReader numbers_;
  std::vector<ColumnSummary> summaries_;
  std::size_t named_columns_ = 0;  // the number of columns up to the last with a heading
};

// `is_one_side` says that the text holds the calls or the puts of a chain that had them side by side.
Book rows_of(const io::Lines& lines, const io::DelimitedText& from_headings, const Type& type,
             const BookDefaults& defaults, bool is_one_side) {
  const BookLayout layout = read_book_layout(lines, from_headings, type, defaults.market.has_value());
  check_row_count(layout);
  RowReader reader(layout, type, defaults);

  Book book;
  const SourceLocation headings{fmt::format("{}:{}", lines.file(), layout.heading_line), ""};
  if (layout.has_title)
    book.warnings.push_back(headings.describe("what stands above these column names is ignored"));
  if (const std::string names = reader.unused_columns(); !names.empty())
    book.notes.push_back(headings.describe("these columns are not used: " + names));
  for (std::size_t n = 0; n < layout.columns.size(); ++n) {
    const std::string& heading = layout.columns[n].heading;
    if (reader.is_repeated(n))
      book.headings.push_back(heading.empty() ? fmt::format("column_{}", n + 1) : heading);
  }
  book.has_bid = layout.has_own_column("bid");
  book.has_ask = layout.has_own_column("ask");
  book.has_quote = layout.has_own_column("quote");

  for (Rows row(layout.rows); row.next();) {
    if (!is_comment(row, layout)) book.rows.push_back(reader.begin(row));
  }
  int naming_exercise = 0;
#pragma omp parallel for firstprivate(reader) reduction(+ : naming_exercise) if (book.rows.size() > 256)
  for (BookRow& row : book.rows) naming_exercise += reader.complete(row) ? 1 : 0;
  const auto is_implied = [](const BookRow& row) { return row.problem && !row.has_volatility; };
  if (naming_exercise > 0 || defaults.exercise || std::ranges::none_of(book.rows, is_implied)) return book;
  if (is_one_side || is_vendors_export(layout))
    headings.refuse(
        "this chain of listed options does not say how they are exercised; give --exercise american, as most "
        "options on shares "
        "need, or --exercise european, or add a column exercise");
  book.notes.push_back(headings.describe("no column gives the exercise, so the options are European"));
  return book;
}

// Each line gives a call and then a put, whose cells go under the calls' headings.
Book interleaved(Book calls, const Book& puts) {
  std::vector<BookRow> rows;
  for (std::size_t n = 0; n < std::min(calls.rows.size(), puts.rows.size()); ++n) {
    rows.insert(rows.end(), {calls.rows[n], puts.rows[n]});
    for (std::size_t column = 0; column < calls.headings.size(); ++column) {
      const std::size_t own =
          std::ranges::find(puts.headings, calls.headings[column]) - puts.headings.begin();
      rows.back().cells.resize(calls.headings.size());
      rows.back().cells[column] = own < puts.headings.size() ? puts.rows[n].cells[own] : "";
    }
  }
  calls.rows = std::move(rows);
  return calls;
}

Book book_of(const std::string& text, const std::string& file_name, const BookDefaults& defaults) {
  const Type type = book_row_type(defaults);
  const io::DelimitedText headings = find_book_headings({file_name, text}, type);
  const auto sides = separate_calls_and_puts(headings);
  if (!sides) return rows_of({file_name, text}, headings, type, defaults, false);
  const auto rows_of_side = [&](int side) {
    const io::Lines lines{file_name, (*sides)[side]};
    return rows_of(lines, find_book_headings(lines, type), type, defaults, true);
  };
  Book calls = rows_of_side(0);
  return interleaved(std::move(calls), rows_of_side(1));
}

}  // namespace

Book parse_book(const std::string& bytes, const std::string& file_name, const BookDefaults& defaults) {
  return book_of(io::decoded_text(bytes, file_name), file_name, defaults);
}

Book read_book(const std::filesystem::path& file, const BookDefaults& defaults) {
  return book_of(io::read_file_text(file, max_book_bytes).text, file.string(), defaults);
}

}  // namespace heptad::input
