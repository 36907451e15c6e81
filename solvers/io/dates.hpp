// Dates and times of day, as loggers, spreadsheets and weather services write them. Where a cell alone leaves
// the order of day and month open, as 01/02/2027 does, the whole column decides. docs/text-files.md lists the
// forms.
#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "heptad/errors.hpp"
#include "solvers/base/source_location.hpp"

namespace heptad::io {

// Whether the text has the form of a date, a time of day or both. The number 20270101 has.
bool is_timestamp(std::string_view text);

bool is_time_of_day(std::string_view text);

// Cases write dates in this form alone, as 2027-01-31. `iso_date` refuses any other text.
bool has_iso_form(std::string_view text);
std::chrono::sys_days iso_date(std::string_view text, const SourceLocation& location);

// A fault in a row of a DateColumn, counted from 0. The message is a clause that follows the cell.
struct DateError : InputError {
  DateError(std::size_t row, const std::string& clause) : InputError(clause), row(row) {}
  std::size_t row;
};

// A timestamp as it is written, before the order of its fields is known.
struct Timestamp {
  double clock = 0;  // seconds since midnight
  std::array<std::int16_t, 3> fields{};
  std::int16_t offset = 0;  // minutes ahead of UTC
  std::uint8_t orders = 0;  // a bit for each order that the fields may have; none for a time of day alone
  bool has_year = false;
};

class DateColumn {
 public:
  // A heading such as `Date (MM/DD/YYYY)` gives the order of the fields.
  explicit DateColumn(std::string_view heading);

  // A text that is no timestamp, or of another kind than the first, is a DateError.
  void add(std::string_view text);

  // The seconds from the first row to each row, whether or not they increase. A date that does not exist, or
  // an order that stays open, is a DateError.
  std::vector<double> seconds() const;

  // The seconds in any order of the fields that fits, or none. They show in which direction the column runs.
  std::vector<double> rough_seconds() const;

  // The day of each row, as for the expiries of options: they need no even spacing, but a year. Two digits
  // are taken for a leading year only if no date then lies before `earliest`. Faults are those of `seconds`.
  std::vector<std::chrono::sys_days> days(std::chrono::sys_days earliest) const;

 private:
  std::vector<Timestamp> stamps_;
  std::string zone_;
  unsigned stated_order_ = 0;
  bool counts_minutes_ = false;
};

}  // namespace heptad::io
