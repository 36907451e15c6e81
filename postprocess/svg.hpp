// The parts that pictures are made of.
#pragma once

#include <fmt/core.h>

#include <string>

#include "postprocess/escape.hpp"

namespace heptad::svg {

inline constexpr double width = 860;

inline std::string text(double x, double y, const char* anchor, const std::string& words) {
  return fmt::format("<text x='{:.1f}' y='{:.1f}' text-anchor='{}'>{}</text>\n", x, y + 4, anchor,
                     xml_text(words));
}

inline std::string rectangle(double x, double y, double across, double down, const char* fill) {
  return fmt::format("<rect x='{:.1f}' y='{:.1f}' width='{:.1f}' height='{:.1f}' fill='{}'/>\n", x, y, across,
                     down, fill);
}

inline std::string document(const std::string& title, double height, const std::string& body) {
  return fmt::format(
      "<svg xmlns='http://www.w3.org/2000/svg' width='{0}' height='{1}' viewBox='0 0 {0} {1}' "
      "font-family='sans-serif' "
      "font-size='13'>\n{2}<g font-weight='bold'>{3}</g>\n{4}</svg>\n",
      width, height, rectangle(0, 0, width, height, "white"), text(width / 2, 18, "middle", title), body);
}

}  // namespace heptad::svg
