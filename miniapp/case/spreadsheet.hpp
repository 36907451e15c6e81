// CSV as spreadsheets save it: separated by commas, semicolons or tabs, with cells in quotes where need be.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace heptad::input {

struct SheetRow {
  int line;                        // on which it begins
  std::vector<std::string> cells;  // without the spaces around them
  bool unclosed_quote = false;     // the row then ends with its line
};

struct Sheet {
  char separator;
  std::vector<SheetRow> rows;  // without the blank ones
};

// The text is as `decoded_text` gives it.
Sheet read_sheet(std::string_view text);

}  // namespace heptad::input
