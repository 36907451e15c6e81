// What the columns of a book hold, as their headings say, and the words with which cells describe an option.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "discretization/schema/keys.hpp"
#include "solvers/io/delimited_text.hpp"

namespace heptad::input {

inline constexpr std::size_t max_book_columns = 16'384;

struct BookColumn {
  std::string heading;
  const Key* key = nullptr;  // null if the column is the id, or is not used

  // A column `type` or `style` may hold the payoff, the exercise or both. Any other word in it is used only
  // if the book has no column of its own for the key.
  bool is_type = false;

  bool is_percentage = false;  // whether the heading has the per cent sign that the cells lack
  bool says_years = false;     // whether a maturity's heading says years
  bool holds_dates = false;

  // Advice for the user, if the column is unused but its heading suggests that it affects the price.
  std::string remedy{};
};

struct BookLayout {
  io::DelimitedText rows;  // the text below the headings
  std::size_t heading_line = 0;
  bool has_title = false;
  std::vector<BookColumn> columns{};
  std::size_t id_column = std::string::npos;
  std::size_t symbol_column = std::string::npos;  // if the payoff, strike or expiry must come from it

  bool has_own_column(std::string_view key) const;
};

// The text from the row of headings on. A text without a row is an InputError.
io::DelimitedText find_book_headings(io::Lines lines, const Type& row_type);

// `from_headings` is what `find_book_headings` found in the lines. The keys are those of `row_type`, which
// must outlive the layout. A column that is missing, repeated or in another unit is an InputError.
BookLayout read_book_layout(io::Lines lines, const io::DelimitedText& from_headings, const Type& row_type,
                            bool has_market);

// A cell such as "American put" or "C", as values of the keys `exercise` and `payoff`.
struct OptionWords {
  std::string exercise{};
  std::string payoff{};
  bool is_understood = true;  // if not, both are empty
};

OptionWords option_words(std::string_view cell);

// Whether a cell of an unused column says that its option may be exercised early.
bool suggests_early_exercise(const BookColumn& column, std::string_view cell);

}  // namespace heptad::input
