// What sets a vendor's chain apart from a book: dates of expiry, symbols, and calls beside puts.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "miniapp/price/book.hpp"
#include "miniapp/price/book_columns.hpp"
#include "solvers/io/delimited_text.hpp"

namespace heptad::input {

// Some vendors put every heading in square brackets.
inline std::string_view unbracketed(std::string_view heading) {
  return heading.starts_with('[') && heading.ends_with(']') ? heading.substr(1, heading.size() - 2) : heading;
}

// The parts of an OCC symbol, such as XYZ270618C00060000.
struct OptionSymbol {
  std::chrono::sys_days expiry;
  bool is_call;
  double strike;
};

std::optional<OptionSymbol> option_symbol(std::string_view cell);

// The day of each cell of a column that holds a date. An order of day and month that stays open is an
// InputError.
using Expiries = std::map<std::string, std::chrono::sys_days, std::less<>>;
Expiries read_expiries(const io::DelimitedText& rows, std::size_t column, std::string_view heading,
                       std::chrono::sys_days today);

// Whether the book has an exchange's symbols or figures of its trading. Its author has then not chosen
// heptad's defaults.
bool is_vendors_export(const BookLayout& layout);

// Refuses a book whose unused columns show another day than the market's, or several shares for its one spot.
void require_one_market(const BookLayout& layout, const BookDefaults& defaults);

// If each row holds a call and a put, returns the text of a book of the calls and of one of the puts. Their
// rows keep their line numbers.
std::optional<std::array<std::string, 2>> separate_calls_and_puts(const io::DelimitedText& from_headings);

}  // namespace heptad::input
