#include "postprocess/files/escape.hpp"

#include <map>

namespace heptad {

std::string csv_quoted(std::string_view text) {
  std::string cell = "\"";
  for (const char letter : text) cell.append(letter == '"' ? 2 : 1, letter);
  return cell + '"';
}

std::string csv_text(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" \t\r\n");
  const bool like_formula = first != std::string_view::npos && first == text.find_first_of("=+-@");
  if (!like_formula && text.find_first_of("\",;\t\r\n") == std::string_view::npos) return std::string(text);
  return csv_quoted(std::string(like_formula ? "'" : "").append(text));
}

std::string xml_text(std::string_view text) {
  static const std::map<char, std::string> entities{
      {'&', "&amp;"}, {'<', "&lt;"}, {'>', "&gt;"}, {'"', "&quot;"}};
  std::string escaped;
  for (const char letter : text) {
    escaped += entities.contains(letter) ? entities.at(letter) : std::string(1, letter);
  }
  return escaped;
}

}  // namespace heptad
