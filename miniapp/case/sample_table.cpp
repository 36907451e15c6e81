#include "miniapp/case/sample_table.hpp"

#include <fmt/core.h>

#include <charconv>
#include <cmath>
#include <optional>
#include <sstream>

#include "discretization/spelling.hpp"
#include "miniapp/case/text.hpp"

namespace heptad::input {
namespace {

std::string_view trimmed(std::string_view text, std::string_view of) {
  text.remove_prefix(std::min(text.find_first_not_of(of), text.size()));
  return text.substr(0, text.find_last_not_of(of) + 1);
}

// A semicolon or a tab is the separator wherever it occurs, so that a decimal comma stays in its number.
Words cells_of(std::string_view line) {
  char separator = ' ';
  for (const char candidate : {',', '\t', ';'})
    separator = line.find(candidate) < line.size() ? candidate : separator;
  Words cells;
  for (std::size_t from = 0, to = 0; from < line.size(); from = to + 1) {
    to = std::min(line.find(separator, from), line.size());
    if (separator != ' ' || to > from) cells.push_back(trimmed(line.substr(from, to - from), " \t\""));
  }
  return cells;
}

std::optional<double> number_in(std::string_view cell) {
  if (cell.starts_with('+')) cell.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(cell.data(), cell.data() + cell.size(), value);
  return error == std::errc{} && end == cell.data() + cell.size() && std::isfinite(value)
             ? std::optional(value)
             : std::nullopt;
}

void add_sample(const Words& cells, std::size_t column, const Origin& line, wave::Samples& samples) {
  const auto number = [&](std::size_t n) {
    if (n > cells.size()) line.refuse(fmt::format("the line has no column {}", n));
    if (const std::optional<double> value = number_in(cells[n - 1])) return *value;
    if (cells[n - 1].empty())
      line.refuse(fmt::format("column {} is empty; put one separator between columns", n));
    line.refuse(
        fmt::format("found {}; expected a finite number{}", excerpt(cells[n - 1]),
                    cells[n - 1].find_first_of(", ") < cells[n - 1].size() ? ", with no decimal comma" : ""));
  };
  const double time = number(1);
  if (!samples.times.empty() && time <= samples.times.back()) {
    line.refuse(fmt::format("found the time {} after {}; times must increase, and have no decimal comma",
                            time, samples.times.back()));
  }
  samples.times.push_back(time);
  samples.values.push_back(number(column));
}

}  // namespace

wave::Samples read_samples(const std::filesystem::path& file, int column, const Origin& origin) try {
  std::istringstream text(decoded_text(read_bytes(file), file.string()));
  wave::Samples samples;
  bool may_be_headings = true;
  int number = 0;
  for (std::string line; std::getline(text, line);) {
    ++number;
    const std::string_view content = trimmed(std::string_view(line).substr(0, line.find('#')), " \t");
    if (trimmed(content, ",;").empty()) continue;
    const Words cells = cells_of(content);
    const Origin place{fmt::format("{}:{}", file.string(), number), ""};
    if (may_be_headings && cells[0].empty())
      place.refuse("the first column has no heading, as an index has none; the times must come first");
    const bool is_word = cells[0].find_first_of("0123456789+-.") != 0;
    if (!std::exchange(may_be_headings, false) || !is_word) add_sample(cells, column, place, samples);
  }
  if (samples.times.size() < 2)
    Origin{file.string(), ""}.refuse("expected two or more lines of a time and a value");
  return samples;
} catch (const InputError& error) {
  origin.refuse(error.what());
}

}  // namespace heptad::input
