#include "miniapp/case/spreadsheet.hpp"

#include <algorithm>

namespace heptad::input {
namespace {

constexpr std::string_view separators = ",;\t";
constexpr auto nowhere = std::string_view::npos;

std::string trimmed(std::string_view cell) {
  for (std::size_t size = nowhere; size != cell.size();) {
    size = cell.size();
    for (const std::string_view space : {" ", "\t", "\u00A0"}) {
      if (cell.starts_with(space)) cell.remove_prefix(space.size());
      if (cell.ends_with(space)) cell.remove_suffix(space.size());
    }
  }
  return std::string(cell);
}

// The commonest in the first line that has words.
char separator_of(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(",;\t \"\n"), text.size()));
  const std::string_view head = text.substr(0, text.find('\n'));
  return std::ranges::max(separators, {},
                          [&](char separator) { return std::ranges::count(head, separator); });
}

class Reader {
 public:
  Reader(std::string_view text, char separator, int line)
      : rest_(text), ends_{separator, '\n'}, line_(line) {}

  bool at_end() const { return rest_.empty(); }

  SheetRow row() {
    SheetRow row{line_, {}};
    for (char end = 0; end != '\n'; rest_.remove_prefix(1)) {
      row.cells.push_back(cell(row));
      end = rest_[0];
    }
    ++line_;
    return row;
  }

 private:
  std::string cell(SheetRow& row) {
    rest_.remove_prefix(rest_.find_first_not_of(' '));
    if (rest_[0] == '"') {
      const std::size_t closing = closing_quote();
      if (closing != nowhere) return quoted(closing);
      row.unclosed_quote = true;
    }
    const std::string_view bare = rest_.substr(0, rest_.find_first_of(ends_));
    rest_.remove_prefix(bare.size());
    return trimmed(bare);
  }

  // It must end the cell, or else a stray quote would swallow the rows up to the next.
  std::size_t closing_quote() const {
    std::size_t at = rest_.find('"', 1);
    while (at != nowhere && rest_[at + 1] == '"') at = rest_.find('"', at + 2);
    return at != nowhere && ends_.find(rest_[rest_.find_first_not_of(' ', at + 1)]) != nowhere ? at : nowhere;
  }

  std::string quoted(std::size_t closing) {
    std::string text;
    for (std::size_t n = 1; n < closing; n += rest_[n] == '"' ? 2 : 1) text += rest_[n];
    line_ += static_cast<int>(std::ranges::count(text, '\n'));
    rest_.remove_prefix(rest_.find_first_not_of(' ', closing + 1));
    return trimmed(text);
  }

  std::string_view rest_;  // ends in '\n', unless it is empty
  std::string ends_;
  int line_;
};

}  // namespace

Sheet read_sheet(std::string_view text) {
  // Excel's way to name the separator.
  constexpr std::string_view announcement = "sep=";
  const bool announces = text.starts_with(announcement) && text.find('\n') == announcement.size() + 1;
  Sheet sheet{announces ? text[announcement.size()] : separator_of(text), {}};
  Reader reader(text.substr(announces ? announcement.size() + 2 : 0), sheet.separator, announces ? 2 : 1);
  while (!reader.at_end()) {
    SheetRow row = reader.row();
    if (!std::ranges::all_of(row.cells, &std::string::empty)) sheet.rows.push_back(std::move(row));
  }
  return sheet;
}

}  // namespace heptad::input
