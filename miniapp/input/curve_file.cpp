#include "miniapp/input/curve_file.hpp"

#include <fmt/format.h>

#include <cmath>

#include "solvers/io/dates.hpp"
#include "solvers/io/file_text.hpp"
#include "solvers/io/numeric_table.hpp"

namespace heptad::input {
namespace {

constexpr std::size_t max_curve_bytes = 1 << 20;

bool mentions(const std::string& heading, const Words& parts) {
  const std::string lower = io::lower_case(heading);
  return std::ranges::any_of(parts,
                             [&](std::string_view part) { return lower.find(part) != std::string::npos; });
}

class CurveTable {
 public:
  explicit CurveTable(io::NumericTable table) : table_(std::move(table)) {
    io::Rows first(table_.data);
    if (!first.next() || table_.width < 2)
      throw InputError(
          fmt::format("{}: expected rows of a date or years, and a zero rate", table_.data.lines.file()));
    const auto dated = std::ranges::find_if(first.cells(), io::is_timestamp);
    has_dates_ = dated != first.cells().end();
    time_ = has_dates_ ? dated - first.cells().begin()
                       : only_column({"year", "time", "matur", "tenor", "term"}, 0, first);
    value_ = only_column({"rate", "zero", "yield"}, table_.width == 2 ? 1 - time_ : table_.width, first);
    if (value_ == table_.width) value_ = only_column({"discount", "df"}, table_.width, first);
    if (value_ == table_.width || value_ == time_)
      first.line().refuse("expected two columns, or one headed zero_rate or discount_factor");
    if (!has_dates_ && mentions(heading(time_), {"day", "week", "month"}))
      first.line().refuse(
          fmt::format("the times are headed {}; expected dates or years", excerpt(heading(time_))));
    if (mentions(heading(value_),
                 {"par", "swap", "forward", "fwd", "bp", "annual comp", "annually", "semi", "simple"}))
      first.line().refuse(fmt::format(
          "the rates are headed {}; expected zero rates with continuous compounding, or discount factors",
          excerpt(heading(value_))));
  }

  Samples read(const YearsTo& years_to) const {
    Samples curve{has_dates_ ? years_of_dates(years_to) : std::vector<double>(), {}};
    io::NumberReader numbers =
        table_.number_reader(has_dates_ ? std::vector{value_} : std::vector{time_, value_});
    for (io::Rows row(table_.data); row.next();) {
      if (row.width() > table_.width)
        row.line().refuse("found more cells than in the first row; is there a decimal comma?");
      if (!has_dates_) {
        const std::optional<io::CellNumber> years = numbers.read(row.cell(time_));
        if (!years || years->value < 0 || years->value > 100)
          io::refuse_cell(row, time_, "a date, or years from 0 to 100");
        curve.times.push_back(years->value);
      }
      curve.values.push_back(rate_of(row, numbers.read(row.cell(value_)), curve.times[curve.values.size()]));
    }
    return curve;
  }

 private:
  std::string heading(std::size_t column) const {
    return !table_.headings.empty() && column < table_.headings[0].cells.size()
               ? table_.headings[0].cells[column]
               : "";
  }

  std::size_t only_column(const Words& parts, std::size_t otherwise, const io::Rows& first) const {
    std::optional<std::size_t> found;
    for (std::size_t n = 0; n < table_.width && table_.width > 2; ++n) {
      if (!mentions(heading(n), parts) || (has_dates_ && n == time_)) continue;
      if (found)
        first.line().refuse(fmt::format("both {} and {} could be meant; keep one of those columns",
                                        excerpt(heading(*found)), excerpt(heading(n))));
      found = n;
    }
    return found.value_or(otherwise);
  }

  std::vector<double> years_of_dates(const YearsTo& years_to) const try {
    io::DateColumn dates(heading(time_));
    for (io::Rows row(table_.data); row.next();) dates.add(row.cell(time_));
    std::vector<double> years;
    std::ranges::transform(dates.days(std::chrono::year(2020) / 1 / 1), std::back_inserter(years), years_to);
    return years;
  } catch (const io::DateError& error) {
    io::Rows row(table_.data);
    for (std::size_t n = 0; n <= error.row; ++n) row.next();
    row.line().refuse(fmt::format("found {}{}", excerpt(row.cell(time_)), error.what()));
  }

  double rate_of(const io::Rows& row, std::optional<io::CellNumber> number, double years) const {
    if (mentions(heading(value_), {"discount", "df"}) && !mentions(heading(value_), {"rate"})) {
      if (!number || !(number->value > 0) || number->value > 2)
        io::refuse_cell(row, value_, "a discount factor above 0");
      return years > 0 ? -std::log(number->value) / years : 0;
    }
    if (!number) io::refuse_cell(row, value_, "a rate such as 0.045 or 4.5%");
    if (!number->unit.empty()) return number->value;
    if (mentions(heading(value_), {"%", "pct", "percent"})) return number->value / 100;
    if (number->value >= 0.5 || number->value < -0.2)
      io::refuse_cell(row, value_,
                      "a fraction; head percentages `rate (%)`, and discount factors `discount_factor`");
    return number->value;
  }

  io::NumericTable table_;
  bool has_dates_ = false;
  std::size_t time_ = 0;
  std::size_t value_ = 1;
};

}  // namespace

Samples read_zero_curve(const std::filesystem::path& file, const YearsTo& years_to,
                        const SourceLocation& location) try {
  const std::string name = file.string();
  const std::string text = io::read_file_text(file, max_curve_bytes).text;
  return CurveTable(io::find_logged_table({name, text}, 2)).read(years_to);
} catch (const InputError& error) {
  location.refuse(error.what());
}

}  // namespace heptad::input
