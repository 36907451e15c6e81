#include "solvers/io/lines.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "heptad/errors.hpp"

namespace heptad::io {
namespace {

constexpr auto spaces = std::to_array<std::string_view>({" ", "\t", "\u00A0", "\u202F", "\u2009"});

template <class Number>
bool parse_whole_word(std::string_view word, Number& value) {
  const auto [end, fault] = std::from_chars(word.begin(), word.end(), value);
  return fault == std::errc{} && end == word.end();
}

// Parses the spellings and tiny magnitudes that from_chars does not accept as a double.
std::optional<double> parse_unusual_real(std::string_view word) {
  if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
  std::string plain = lower_case(word);
  std::ranges::replace(plain, 'd', 'e');
  if (double value = 0; parse_whole_word(plain, value)) return value;
  if (long double wide = 0; parse_whole_word(plain, wide) && std::abs(wide) < 1) return wide;
  return std::nullopt;
}

std::string_view likely_cause(std::string_view field) {
  if (std::ranges::any_of(field, [](unsigned char c) { return c > 127; })) return ", which is not ASCII";
  if (field.find(';') != std::string_view::npos &&
      field.find_first_not_of("0123456789+-eE.,;") == std::string_view::npos)
    return ", with semicolons";
  const bool has_comma = std::ranges::count(field, ',') == 1 && !field.ends_with(',');
  const bool is_numeric = field.find_first_not_of("0123456789+-eEdD,.") == std::string_view::npos;
  return has_comma && is_numeric ? ", with a decimal comma or a comma between numbers" : "";
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return without_indent(text);
}

std::size_t length_of_space(std::string_view text) {
  for (const std::string_view space : spaces) {
    if (text.starts_with(space)) return space.size();
  }
  return 0;
}

std::string_view without_spaces(std::string_view text) {
  while (const std::size_t length = length_of_space(text)) text.remove_prefix(length);
  for (std::size_t size = 0; size != text.size();) {
    size = text.size();
    for (const std::string_view space : spaces) {
      if (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return text;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
  return lower;
}

std::string in_quotes(std::string_view text) {
  if (text.empty()) return "nothing";
  constexpr std::size_t longest = 60;
  std::string shown;
  for (const unsigned char c : text.substr(0, longest)) {
    const bool is_printable = c == '\t' || (c >= ' ' && c <= '~');
    shown += is_printable ? std::string(1, c) : fmt::format("\\x{:02X}", c);
  }
  return fmt::format("'{}{}'", shown, text.size() > longest ? "..." : "");
}

bool starts_with_spreadsheet_error(std::string_view text) {
  constexpr std::array errors{"#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!"};
  return std::ranges::any_of(errors, [&](const char* error) { return text.starts_with(error); });
}

std::optional<double> parse_real(std::string_view word) {
  double value = 0;
  if (!parse_whole_word(word, value)) value = parse_unusual_real(word).value_or(NAN);
  return std::isfinite(value) ? std::optional(value) : std::nullopt;
}

void refuse_at(std::string_view file, std::size_t line, std::string_view fault) {
  throw InputError(fmt::format("{}:{}: {}", file, std::max<std::size_t>(line, 1), fault));
}

bool Lines::next() {
  rest_ = unread_.substr(0, unread_.find('\n'));
  if (unread_.empty()) return false;
  unread_.remove_prefix(std::min(rest_.size() + 1, unread_.size()));
  ++number_;
  return true;
}

bool Lines::next_data(std::string_view comment_marks) {
  while (next()) {
    if (has_word() && !is_comment(comment_marks)) return true;
  }
  return false;
}

bool Lines::is_comment(std::string_view comment_marks) const {
  const std::string_view text = without_indent(rest_);
  return !text.empty() && std::ranges::find(comment_marks, text.front()) != comment_marks.end();
}

bool Lines::skip_if_word(std::size_t length) {
  const bool is_word = length > 0 && (length == rest_.size() || is_blank(rest_[length]));
  if (is_word) rest_.remove_prefix(length);
  return is_word;
}

// `integer` and `real` parse a plain number in place, since finding its end first would double the cost.
int Lines::integer(std::string_view what, int least, int most) {
  rest_ = without_indent(rest_);
  const std::size_t longest = std::min<std::size_t>(rest_.size(), std::numeric_limits<int>::digits10);
  std::size_t length = 0;
  int value = 0;
  for (; length < longest && is_digit(rest_[length]); ++length) value = 10 * value + (rest_[length] - '0');
  if (value >= least && value <= most && skip_if_word(length)) return value;
  return to_integer(word(), what, least, most);
}

double Lines::real(std::string_view what) {
  rest_ = without_indent(rest_);
  double value = 0;
  const auto [end, fault] = std::from_chars(rest_.begin(), rest_.end(), value);
  if (fault == std::errc{} && std::isfinite(value) && skip_if_word(end - rest_.begin())) return value;
  return to_real(word(), what);
}

void Lines::expect_end(std::string_view what) {
  if (has_word()) refuse_field(word(), fmt::format("the line to end after {}", what));
}

int Lines::to_integer(std::string_view field, std::string_view what, int least, int most) const {
  if (int value = 0; parse_whole_word(field, value) && value >= least && value <= most) return value;
  // NumPy and R write whole numbers as 3.000e+00 and 1e+05.
  const std::optional<double> value = parse_real(field);
  if (value && *value >= least && *value <= most && *value == std::floor(*value)) return *value;
  refuse_field(field, fmt::format("{}, a whole number from {} to {}", what, least, most));
}

double Lines::to_real(std::string_view field, std::string_view what) const {
  if (const std::optional<double> value = parse_real(field)) return *value;
  refuse_field(field, fmt::format("{}, a finite number such as -1.5e3", what));
}

void Lines::refuse(std::string_view fault) const { refuse_at(file_, number_, fault); }

void Lines::refuse_field(std::string_view field, std::string_view expected) const {
  refuse(fmt::format("found {}{}; expected {}", in_quotes(field), likely_cause(field), expected));
}

void Lines::refuse_too_few(std::string_view things, std::int64_t found, std::int64_t declared) const {
  refuse(fmt::format("the file ends after {} {}; its header declares {}", found, things, declared));
}

void Lines::refuse_too_many(std::string_view things, std::int64_t declared) const {
  refuse(fmt::format("found too many {}; the header declares {}", things, declared));
}

}  // namespace heptad::io
