#include "postprocess/chart.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "postprocess/svg.hpp"

namespace heptad {
namespace {

using svg::document;
using svg::rectangle;
using svg::text;
using svg::width;

constexpr double top = 44;
constexpr double line_height = 24;

// Okabe and Ito's palette, which colour-blind readers can tell apart.
const char* colour(std::size_t n) {
  constexpr std::array colours{"#d55e00", "#e69f00", "#0072b2", "#009e73", "#cc79a7", "#56b4e9", "#000000"};
  return colours[n % colours.size()];
}

std::string key(double x, double y, std::size_t n, const std::string& name) {
  return rectangle(x, y - 6, 12, 12, colour(n)) + text(x + 18, y, "start", name);
}

// Whole decades around the values.
struct LogScale {
  double from = 0;
  double to = 0;
  double lowest = INFINITY;
  double highest = -INFINITY;

  void admit(const ChartSeries& series) {
    for (const double value : series.values) {
      if (value <= 0) continue;
      lowest = std::min(lowest, std::floor(std::log10(value)));
      highest = std::max(highest, std::floor(std::log10(value)) + 1);
    }
  }
  double at(double value) const {
    return from + (to - from) * (std::log10(value) - lowest) / (highest - lowest);
  }

  std::vector<double> ticks() const {
    std::vector<double> values;
    for (int n = 0; n <= highest - lowest; ++n) values.push_back(std::pow(10, lowest + n));
    return values;
  }
};

}  // namespace

std::string stacked_bars_svg(const std::string& title, const std::string& unit,
                             const std::vector<std::string>& labels, const std::vector<ChartSeries>& parts) {
  constexpr double left = 260;
  std::vector<double> totals(labels.size());
  std::string body;
  for (std::size_t n = 0; n < parts.size(); ++n) {
    std::ranges::transform(totals, parts[n].values, totals.begin(), std::plus{});
    body += key(left + 150.0 * n, top, n, parts[n].name);
  }
  const double scale = (width - left - 90) / std::max(std::ranges::max(totals), 1e-300);
  double y = top + 6;
  for (std::size_t bar = 0; bar < labels.size(); ++bar) {
    y += line_height;
    double x = left;
    for (std::size_t n = 0; n < parts.size(); ++n) {
      body += rectangle(x, y - 8, scale * parts[n].values[bar], 16, colour(n));
      x += scale * parts[n].values[bar];
    }
    body += text(left - 8, y, "end", labels[bar]);
    body += text(x + 6, y, "start", fmt::format("{:.{}f} {}", totals[bar], totals[bar] < 10 ? 2 : 0, unit));
  }
  return document(title, y + line_height, body);
}

std::string bar_panels_svg(const std::string& title, double full, const std::vector<BarPanel>& panels) {
  constexpr std::size_t columns = 2;
  constexpr double bar_height = 16;
  constexpr double bar_length = 210;
  std::string body;
  double row_top = top;
  double bottom = top;
  for (std::size_t n = 0; n < panels.size(); ++n) {
    if (n % columns == 0) row_top = bottom;
    const double left = 160 + width / columns * (n % columns);
    double y = row_top + 6;
    body += "<g font-weight='bold'>" + text(left, y, "start", panels[n].name) + "</g>\n";
    for (const BarPanel::Bar& bar : panels[n].bars) {
      y += bar_height;
      body += text(left - 8, y, "end", bar.label) + rectangle(left, y - 6, bar_length, 12, "#eee");
      body += rectangle(left, y - 6, bar_length * std::min(bar.value / full, 1.0), 12, colour(bar.colour));
      body += text(left + bar_length + 44, y, "end", fmt::format("{:.1f}", bar.value));
    }
    bottom = std::max(bottom, y + line_height);
  }
  return document(title, bottom, body);
}

std::string log_lines_svg(const std::string& title, const ChartSeries& x, const std::string& unit,
                          const std::vector<ChartSeries>& lines) {
  LogScale across{.from = 70, .to = width - 250};
  LogScale up{.from = 400, .to = top + line_height};
  across.admit(x);
  for (const ChartSeries& line : lines) up.admit(line);

  std::string body =
      text((across.from + across.to) / 2, up.from + 38, "middle", x.name) + text(12, top, "start", unit);
  for (const double tick : across.ticks()) {
    body += rectangle(across.at(tick), up.to, 1, up.from - up.to, "#ddd");
    body += text(across.at(tick), up.from + 16, "middle", fmt::format("{:g}", tick));
  }
  for (const double tick : up.ticks()) {
    body += rectangle(across.from, up.at(tick), across.to - across.from, 1, "#ddd");
    body += text(across.from - 8, up.at(tick), "end", fmt::format("{:g}", tick));
  }
  for (std::size_t n = 0; n < lines.size(); ++n) {
    std::string points;
    for (std::size_t k = 0; k < lines[n].values.size(); ++k) {
      const double value = lines[n].values[k];
      if (value <= 0) continue;
      points += fmt::format("{:.1f},{:.1f} ", across.at(x.values[k]), up.at(value));
      body += rectangle(across.at(x.values[k]) - 2.5, up.at(value) - 2.5, 5, 5, colour(n));
    }
    body +=
        fmt::format("<polyline points='{}' fill='none' stroke='{}' stroke-width='2'/>\n", points, colour(n));
    body += key(across.to + 20, up.to + line_height * n, n, lines[n].name);
  }
  return document(title, up.from + 56, body);
}

}  // namespace heptad
