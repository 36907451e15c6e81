#pragma once

#include <string>
#include <string_view>

namespace heptad {

// Quotes a cell as in RFC 4180.
std::string csv_quoted(std::string_view text);

// Quotes a cell if it needs that. Text that a spreadsheet would take for a formula gains a leading
// apostrophe.
std::string csv_text(std::string_view text);

// Escapes text for an element's content, or for an attribute between double quotes.
std::string xml_text(std::string_view text);

}  // namespace heptad
