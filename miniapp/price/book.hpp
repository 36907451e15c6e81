// A book is a sheet with a row for each option, under a line of column names. See docs/text-files.md.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "discretization/models/option/calendar.hpp"
#include "discretization/models/option/problem.hpp"
#include "discretization/schema/value.hpp"

namespace heptad::input {

inline constexpr std::size_t max_book_bytes = 32 << 20;
inline constexpr std::size_t max_book_rows = 200'000;

// What all rows share, unless their own cells say otherwise.
struct BookDefaults {
  std::optional<option::Market> market{};
  std::optional<option::Calendar> calendar{};
  bool has_rate = false;
  std::array<bool, option::max_assets> has_volatility{};
  std::optional<option::Exercise> exercise{};
};

// Reads the `market` of a file that holds it with or without that key. Paths start from the file's folder.
BookDefaults parse_market(const std::string& bytes, const std::filesystem::path& file);

struct MarketQuotes {
  std::optional<double> bid{};
  std::optional<double> ask{};
  std::optional<double> quote{};
};

struct BookRow {
  std::string id;     // the line number, if the book has no id column
  std::string place;  // "book.csv:12"
  std::optional<option::Problem> problem{};
  std::string fault{};  // the error message, if `problem` is empty
  MarketQuotes quotes{};
  bool has_volatility = true;        // if not, the row is priced at the one that its quotes imply
  std::vector<std::string> cells{};  // as written, under Book::headings
};

struct Book {
  std::vector<BookRow> rows;
  std::vector<std::string> headings;  // of all columns but the id
  bool has_bid = false;
  bool has_ask = false;
  bool has_quote = false;
  std::vector<std::string> warnings;
  std::vector<std::string> notes;

  bool has_middle() const { return has_quote || (has_bid && has_ask); }
};

// A fault of the whole file is an InputError.
Book read_book(const std::filesystem::path& file, const BookDefaults& defaults = {});
Book parse_book(const std::string& bytes, const std::string& file_name, const BookDefaults& defaults = {});

// The columns, declared as the keys of a record.
Type book_row_type(const BookDefaults& defaults = {});

// The row of a chain, which is a book with a column of quotes, may have neither a quote nor a volatility.
void read_book_row(const Value& values, const BookDefaults& defaults, bool is_chain, BookRow& row);

}  // namespace heptad::input
