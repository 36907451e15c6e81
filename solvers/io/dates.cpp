#include "solvers/io/dates.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <optional>

#include "solvers/base/spelling.hpp"
#include "solvers/io/lines.hpp"

namespace heptad::io {
namespace {

namespace chrono = std::chrono;

constexpr double day_seconds = 86400;
constexpr unsigned day_first = 1, month_first = 2, year_first = 4;
constexpr auto month_names =
    std::to_array<std::string_view>({"january", "february", "march", "april", "may", "june", "july", "august",
                                     "september", "october", "november", "december"});
constexpr auto weekday_names = std::to_array<std::string_view>(
    {"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"});

// Returns the place, from 1, of the name that the word spells or abbreviates, or else 0.
template <std::size_t size>
int place_among(const std::array<std::string_view, size>& names, std::string_view word) {
  const auto* name = std::ranges::find_if(names, [&](std::string_view n) { return n.starts_with(word); });
  return word.size() >= 3 && name != names.end() ? name - names.begin() + 1 : 0;
}

int value_of_digits(std::string_view digits) {
  int value = 0;
  for (const char digit : digits.substr(0, 9)) value = 10 * value + (digit - '0');
  return value;
}

// Reads a date, a time of day and a zone in turn, from text in lower case.
class TimestampParser {
 public:
  Timestamp stamp;
  std::string zone;  // "utc" if the offset is known, and otherwise the name as written
  bool is_valid = false;

  explicit TimestampParser(std::string_view text, unsigned stated_order = 0) {
    const std::string lower = lower_case(text.substr(0, 100));
    rest_ = lower;
    const bool is_compact = digits_ahead() >= 8;
    const bool is_clock = !is_compact && rest_.substr(digits_ahead()).starts_with(':');
    if (!is_clock && !(is_compact ? read_compact_date() : read_date(stated_order))) return;
    is_valid = rest_.empty() ? stamp.has_year : read_clock(is_compact) && read_zone();
  }

 private:
  std::size_t digits_ahead() const { return std::ranges::find_if_not(rest_, is_digit) - rest_.begin(); }

  std::string_view take(std::size_t length) {
    const std::string_view taken = rest_.substr(0, length);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::string_view take_letters() {
    return take(std::ranges::find_if(rest_, [](char c) { return c < 'a' || c > 'z'; }) - rest_.begin());
  }

  // Returns the mark that it takes, or else 0.
  char take_mark(std::string_view marks) {
    return !rest_.empty() && std::ranges::count(marks, rest_[0]) > 0 ? take(1)[0] : '\0';
  }

  bool skip_spaces() {
    const std::size_t size = rest_.size();
    while (!rest_.empty() && !is_digit(rest_[0]) && length_of_space(rest_) > 0) take(length_of_space(rest_));
    return rest_.size() < size;
  }

  // Only a date from 1900 to 2199 tells 20270101 from any other number.
  bool read_compact_date() {
    for (int n = 0; n < 3; ++n) stamp.fields[n] = value_of_digits(take(n == 0 ? 4 : 2));
    stamp.orders = year_first;
    stamp.has_year = true;
    const auto [year, month, day] = stamp.fields;
    return year >= 1900 && year < 2200 && month >= 1 && month <= 12 && day >= 1 && day <= 31;
  }

  bool read_date(unsigned stated_order) {
    const std::string_view whole = rest_;
    if (place_among(weekday_names, take_letters()) == 0) rest_ = whole;
    std::array<std::size_t, 3> lengths{};  // 0 for the name of a month
    std::array<char, 3> marks{};           // the mark before each field
    int count = 0;
    for (; count < 3; ++count) {
      const std::string_view before = rest_;
      marks[count] = take_mark("-/.,");
      skip_spaces();
      lengths[count] = digits_ahead();
      stamp.fields[count] = lengths[count] > 0
                                ? value_of_digits(take(std::min<std::size_t>(lengths[count], 4)))
                                : place_among(month_names, take_letters());
      const bool is_hour = lengths[count] <= 2 && rest_.starts_with(':');
      if (lengths[count] == 3 || lengths[count] > 4) return false;
      if (!is_hour && (lengths[count] > 0 || stamp.fields[count] > 0)) continue;
      rest_ = before;
      break;
    }
    if (count < 2 || (count == 3 && lengths[2] == 0)) return false;
    const bool is_named = lengths[0] == 0 || lengths[1] == 0;
    const bool has_marks = count == 3 ? marks[1] == marks[2] : marks[1] != '.' || !rest_.empty();
    if (!is_named && (!has_marks || marks[1] == 0 || marks[1] == ',')) return false;
    set_orders(lengths, count, marks[1] == '.', is_named ? 0 : stated_order);
    return count == 3 || !stamp.has_year || rest_.empty();
  }

  // A month without a day starts on the first, and a date without a year gets a leap year.
  void set_orders(const std::array<std::size_t, 3>& lengths, int count, bool has_points, unsigned stated) {
    auto& fields = stamp.fields;
    stamp.has_year = count == 3 || lengths[0] == 4 || lengths[1] == 4;
    if (count == 2) fields[2] = stamp.has_year ? 1 : 2000;
    if (count == 2 && lengths[1] == 4) std::swap(fields[0], fields[1]);
    const unsigned short_year = count == 3 && lengths[0] == 2 && lengths[2] == 2 ? year_first : 0;
    if (lengths[0] == 4 || lengths[1] == 4)
      stamp.orders = year_first;
    else if (lengths[0] == 0 || (stated == year_first && count == 2))
      stamp.orders = month_first;
    else if (stated != 0)
      stamp.orders = stated;
    else
      stamp.orders = day_first | short_year | (has_points || lengths[1] == 0 ? 0 : month_first);
  }

  // Colons may be left out after a T or a compact date, and minutes before AM or PM.
  bool read_clock(bool is_compact) {
    const char mark = take_mark("t:_,.");
    const bool is_spaced = skip_spaces();
    const std::size_t length = digits_ahead();
    const bool is_packed = length % 2 == 0 && length <= 6 && mark != '.' && mark != ',' &&
                           (mark == 't' || (is_compact && (!is_spaced || length > 2)));
    const bool has_colon = rest_.substr(length).starts_with(':');
    int hour = value_of_digits(take(is_packed ? 2 : length));
    std::array<double, 2> parts{};  // minutes and seconds
    for (int n = 0; n < 2 && (take_mark(":") != 0 || digits_ahead() > 0); ++n) {
      if (digits_ahead() < 2) return false;
      parts[n] = value_of_digits(take(2));
      if (n == 0 || take_mark(".,") == 0) continue;
      const std::string_view fraction = take(digits_ahead()).substr(0, 9);
      parts[1] += value_of_digits(fraction) / std::pow(10.0, fraction.size());
    }
    skip_spaces();
    constexpr auto halves = std::to_array<std::string_view>({"am", "pm", "a.m.", "p.m."});
    const auto* half = std::ranges::find_if(halves, [&](std::string_view h) { return rest_.starts_with(h); });
    const bool has_half = half != halves.end();
    if (has_half && hour > 12) return false;
    if (has_half) hour = hour % 12 + (take(half->size())[0] == 'p' ? 12 : 0);
    stamp.clock = 3600.0 * hour + 60 * parts[0] + parts[1];
    return length > 0 && (has_colon || is_packed || has_half) && parts[0] < 60 && parts[1] < 61 &&
           (stamp.clock <= day_seconds || stamp.orders == 0);
  }

  bool read_zone() {
    skip_spaces();
    zone = take_letters();
    if (zone == "z" || zone == "gmt") zone = "utc";
    if (const char sign = take_mark("+-"); sign != 0) {
      if (digits_ahead() == 0) return false;
      const int hours = value_of_digits(take(std::min<std::size_t>(digits_ahead(), 2)));
      take_mark(":");
      stamp.offset =
          (sign == '-' ? -1 : 1) * (60 * hours + (digits_ahead() == 2 ? value_of_digits(take(2)) : 0));
      zone = "utc";
      skip_spaces();
      take_letters();
    }
    return rest_.empty() && zone.size() <= 5 && std::abs(stamp.offset) <= 14 * 60;
  }

  std::string_view rest_;
};

// A stamp that cannot have the order of its column, such as an ISO date among others, keeps its own.
chrono::year_month_day date_in_order(const Timestamp& stamp, unsigned order) {
  if ((stamp.orders & order) == 0) order = stamp.orders & -stamp.orders;
  auto [day, month, year] = stamp.fields;
  if (order == month_first) std::swap(day, month);
  if (order == year_first) std::swap(day, year);
  if (year < 100) year += year < 69 ? 2000 : 1900;
  return chrono::year(year) / std::min<int>(month, 99) / std::min<int>(day, 99);
}

double utc_clock(const Timestamp& stamp) { return stamp.clock - 60.0 * stamp.offset; }

// A step against the run of the column passes midnight if it is half a day or more.
std::vector<double> seconds_of_clocks(const std::vector<Timestamp>& stamps) {
  const auto step = [&](std::size_t n) { return utc_clock(stamps[n]) - utc_clock(stamps[n - 1]); };
  std::size_t backward = 0;
  for (std::size_t n = 1; n < stamps.size(); ++n)
    backward += step(n) < 0 && step(n) > -day_seconds / 2 ? 1 : 0;
  const double direction = 2 * backward >= stamps.size() ? -1 : 1;
  std::vector<double> seconds(stamps.size());
  double days = 0;
  for (std::size_t n = 1; n < stamps.size(); ++n) {
    if (direction * step(n) <= -day_seconds / 2) days += direction;
    seconds[n] = days * day_seconds + (utc_clock(stamps[n]) - utc_clock(stamps[0]));
  }
  return seconds;
}

// The seconds with every date in one common year, which has a 29 February only if the column has. Returns
// nothing unless the years are absent, or jump between adjoining months as those of a typical year do.
std::optional<std::vector<double>> seconds_in_one_year(const std::vector<Timestamp>& stamps, unsigned order) {
  const auto day_of_year = [](chrono::year_month_day date) {
    return chrono::sys_days(chrono::year(1970) / date.month() / date.day()).time_since_epoch().count();
  };
  std::vector<double> seconds(stamps.size());
  chrono::year_month_day last = date_in_order(stamps[0], order);
  auto days = -day_of_year(last);
  bool is_typical = !stamps[0].has_year;
  for (std::size_t n = 1; n < stamps.size(); ++n) {
    const chrono::year_month_day date = date_in_order(stamps[n], order);
    const bool is_new_year = last.month() == chrono::December && date.month() == chrono::January;
    if (is_new_year) days += 365;
    if (last.month() / last.day() == chrono::February / 29 && date.month() > chrono::February) ++days;
    seconds[n] = (days + day_of_year(date)) * day_seconds + (utc_clock(stamps[n]) - utc_clock(stamps[0]));
    if (stamps[0].has_year && date.year() != last.year() + chrono::years(is_new_year ? 1 : 0)) {
      const double step = seconds[n] - seconds[n - 1];
      if (date.day() != chrono::day(1) || step <= 0 || step > day_seconds) return std::nullopt;
      is_typical = stamps.size() > 2;
    }
    last = date;
  }
  return is_typical ? std::optional(std::move(seconds)) : std::nullopt;
}

double span_of(const std::vector<double>& seconds) {
  const auto [least, most] = std::ranges::minmax(seconds);
  return most - least;
}

struct DateReading {
  unsigned order;
  std::vector<double> seconds;

  // The steps may differ as much as months do, so that 01/01, 01/02, 01/03 is even in both orders.
  bool is_even() const {
    for (std::size_t n = 1; n < seconds.size(); ++n) {
      if (!(std::abs((seconds[n] - seconds[n - 1]) / seconds[1] - 1) < 0.12)) return false;
    }
    return true;
  }
};

DateError impossible_date(std::size_t row) {
  return {row, ", which is no date in the order of the heading and the rows above; correct it"};
}

// Returns the distinct readings in which all the dates exist. If only one is evenly spaced, it is alone.
std::vector<DateReading> date_readings(const std::vector<Timestamp>& stamps) {
  if (stamps.empty() || stamps[0].orders == 0) return {{0, seconds_of_clocks(stamps)}};
  unsigned orders = 0;
  for (const Timestamp& stamp : stamps) orders |= stamp.orders;
  std::vector<DateReading> readings;
  std::size_t most_valid = 0;
  for (const unsigned order : {day_first, month_first, year_first}) {
    if ((orders & order) == 0) continue;
    std::vector<double> seconds;
    const chrono::sys_days start = date_in_order(stamps[0], order);
    for (const Timestamp& stamp : stamps) {
      const chrono::year_month_day date = date_in_order(stamp, order);
      if (!date.ok()) break;
      const chrono::days days = chrono::sys_days(date) - start;
      seconds.push_back(days.count() * day_seconds + (utc_clock(stamp) - utc_clock(stamps[0])));
    }
    most_valid = std::max(most_valid, seconds.size());
    if (seconds.size() < stamps.size()) continue;
    if (auto typical = seconds_in_one_year(stamps, order)) seconds = std::move(*typical);
    // A year of two digits seldom comes first, so that order must give the shortest span to count.
    const auto rules_out = [&](const DateReading& other) {
      return other.seconds == seconds || (order == year_first && span_of(other.seconds) < span_of(seconds));
    };
    if (std::ranges::none_of(readings, rules_out)) readings.push_back({order, std::move(seconds)});
  }
  if (readings.empty()) throw impossible_date(most_valid);
  if (std::ranges::count_if(readings, &DateReading::is_even) == 1)
    std::erase_if(readings, [](const DateReading& reading) { return !reading.is_even(); });
  return readings;
}

std::string date_in_words(const Timestamp& stamp, unsigned order) {
  const chrono::year_month_day date = date_in_order(stamp, order);
  std::string month(month_names[static_cast<unsigned>(date.month()) - 1]);
  month[0] += 'A' - 'a';
  const std::string year = stamp.has_year ? fmt::format(" {}", static_cast<int>(date.year())) : "";
  return fmt::format("{} {}{}", static_cast<unsigned>(date.day()), month, year);
}

DateError ambiguity(std::size_t row, const Timestamp& stamp, unsigned order, unsigned other) {
  return {row, fmt::format(", which may be {} or {}; write dates as 2027-01-31, or put their order in the "
                           "heading, as in Date (DD/MM/YYYY)",
                           date_in_words(stamp, order), date_in_words(stamp, other))};
}

}  // namespace

bool has_iso_form(std::string_view text) {
  return std::ranges::equal(text, std::string_view("dddd-dd-dd"),
                            [](char c, char form) { return form == 'd' ? is_digit(c) : c == form; });
}

chrono::sys_days iso_date(std::string_view text, const SourceLocation& location) {
  if (has_iso_form(text)) {
    const chrono::year_month_day date = date_in_order(TimestampParser(text).stamp, year_first);
    if (date.ok()) return date;
  }
  location.refuse(fmt::format("found {}; expected a date that exists, as year-month-day, such as 2027-01-31",
                              excerpt(text)));
}

bool is_timestamp(std::string_view text) { return TimestampParser(text).is_valid; }

bool is_time_of_day(std::string_view text) {
  const TimestampParser parsed(text);
  return parsed.is_valid && parsed.stamp.orders == 0;
}

DateColumn::DateColumn(std::string_view heading) {
  std::string letters;  // "datemdy" for `Date (MM/DD/YYYY)`
  for (const char c : lower_case(heading)) {
    if (c >= 'a' && c <= 'z' && !letters.ends_with(c)) letters += c;
  }
  const auto has = [&](const char* part) { return letters.find(part) != std::string::npos; };
  if (has("dmy") || has("tmj")) stated_order_ = day_first;
  if (has("mdy")) stated_order_ = month_first;
  if (has("ymd")) stated_order_ = year_first;
  counts_minutes_ = lower_case(heading).find("mm:ss") != std::string::npos && !has("hms");
}

void DateColumn::add(std::string_view text) {
  const TimestampParser parsed(text, stated_order_);
  const Timestamp& stamp = parsed.stamp;
  const auto refuse = [&](const std::string& clause) { throw DateError(stamps_.size(), clause); };
  if (!parsed.is_valid) refuse("; expected a date or a time such as 2027-01-31 14:30");
  if (counts_minutes_) refuse(" under a heading of minutes and seconds; write the hours too, as hh:mm:ss");
  if (stamps_.empty()) zone_ = parsed.zone;
  const Timestamp& first = stamps_.empty() ? stamp : stamps_[0];
  if (stamp.has_year != first.has_year || (stamp.orders == 0) != (first.orders == 0))
    refuse("; expected a date or a time in the form of the first row");
  if (parsed.zone != zone_)
    refuse(", whose time zone is not that of the first row; write every row in UTC, or with its offset");
  // The end of the period 00:00-01:00 looks like an offset, until the next row starts with it.
  if (stamps_.size() == 1 && stamp.offset != first.offset && first.offset < 0 &&
      stamp.clock == -60.0 * first.offset)
    refuse(", which is a period; expected one time in each row");
  stamps_.push_back(stamp);
}

std::vector<double> DateColumn::seconds() const {
  std::vector<DateReading> readings = date_readings(stamps_);
  if (readings.size() == 1) return std::move(readings[0].seconds);
  const std::size_t row =
      std::ranges::mismatch(readings[0].seconds, readings[1].seconds).in1 - readings[0].seconds.begin();
  throw ambiguity(row, stamps_[row], readings[0].order, readings[1].order);
}

std::vector<chrono::sys_days> DateColumn::days(chrono::sys_days earliest) const {
  if (!stamps_.empty() && !stamps_[0].has_year)
    throw DateError(0, "; expected a date with its year, such as 2027-01-31");
  std::vector<chrono::sys_days> found;
  unsigned found_order = 0;
  std::size_t most_valid = 0;
  for (const unsigned order : {day_first, month_first, year_first}) {
    std::vector<chrono::sys_days> days;
    while (days.size() < stamps_.size() && date_in_order(stamps_[days.size()], order).ok())
      days.emplace_back(date_in_order(stamps_[days.size()], order));
    most_valid = std::max(most_valid, days.size());
    const bool is_possible =
        std::ranges::any_of(stamps_, [&](const Timestamp& stamp) { return (stamp.orders & order) != 0; });
    if (days.size() < stamps_.size() || !is_possible) continue;
    if (found_order != 0 && order == year_first && std::ranges::min(days) < earliest) continue;
    if (found_order != 0 && days != found) {
      const std::size_t row = std::ranges::mismatch(days, found).in1 - days.begin();
      throw ambiguity(row, stamps_[row], found_order, order);
    }
    found = std::move(days);
    found_order = order;
  }
  if (found.size() < stamps_.size()) throw impossible_date(most_valid);
  return found;
}

std::vector<double> DateColumn::rough_seconds() const try {
  return date_readings(stamps_)[0].seconds;
} catch (const DateError&) {
  return {};
}

}  // namespace heptad::io
