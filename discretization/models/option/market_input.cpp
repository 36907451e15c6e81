// The key `market`, of a case or of the file that a book's rows share.
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <map>

#include "discretization/models/option/input.hpp"
#include "solvers/io/dates.hpp"

namespace heptad::option {
namespace {

using namespace input;

Type rate_type() {
  return or_record(
      schedule(rate_range), "zero-curve",
      {
          alternative(
              "zero", table(number({-0.2, 0.5}), {1, max_dates}),
              "Zero rates with continuous compounding, as fractions, by date or by years from today."),
          alternative("file", path(),
                      "The same, or discount factors, from [a text file](text-files.md#curves)."),
          defaulted("interpolation", choice(words_of(curve_interpolation_names)), "log_linear_discount",
                    "Between the dates. Outside them, the zero rate is constant."),
      });
}

Type volatility_type() {
  return or_record(schedule(volatility_range), "local-volatility",
                   {
                       required("times", list(number_or_date(maturity_range), {1, 200}),
                                "Increasing years from today, or dates."),
                       required("spots", list(number(price_range), {2, 10000}), "Increasing prices."),
                       required("values", list(list(number(volatility_range))),
                                "A row of volatilities for each time. They are bilinear between these "
                                "points, and constant outside."),
                   });
}

Type asset_type() {
  const Type dividend = record(
      "dividend",
      {
          alternative("time", number({0, 1000, true}),
                      "When the price falls, in years from today. One after maturity has no effect."),
          alternative("date", date(), "The ex-dividend date. One on or before `market.date` has no effect."),
          required("amount", number(amount_range), "The cash amount."),
      });
  return record("asset", {
                             required("spot", number(price_range), "The price today."),
                             optional("volatility", volatility_type(),
                                      "The annual volatility, as a fraction. For a single asset it may also "
                                      "depend on the price x. Needed without `heston` or a `quote`."),
                             defaulted("dividend_yield", schedule(rate_range), "0",
                                       "Continuously compounded, per year."),
                             defaulted("dividends", list(dividend, {0, max_dates}), "[]", "Cash dividends."),
                         });
}

Type heston_type() {
  return record("heston", {
                              required("v0", number(variance_range), "The variance today."),
                              required("kappa", number(kappa_range), "The rate at which it reverts."),
                              required("theta", number(variance_range), "The level to which it reverts."),
                              required("vol_of_var", number(volatility_range), "Its own volatility."),
                              required("rho", number(correlation_range), "Its correlation with the asset."),
                          });
}

Type jumps_type() {
  return record("jumps", {
                             required("intensity", number(intensity_range),
                                      "The mean number of jumps a year. The assets jump together."),
                             required("log_mean", one_or_list(number(log_mean_range)),
                                      "The mean of the log of a jump, for each asset."),
                             required("log_sd", one_or_list(number(log_sd_range)),
                                      "Its standard deviation, for each asset."),
                             optional("correlation", number(correlation_range),
                                      "The correlation of the jumps. Needed for two assets."),
                         });
}

double years_to(std::chrono::sys_days date, const std::optional<Calendar>& calendar,
                const SourceLocation& location) {
  if (!calendar) location.refuse("a date needs the day of valuation; add market.date, as in 2027-01-04");
  return calendar->years_to(date);
}

double time_named(const Value& entry, const std::optional<Calendar>& calendar) {
  const std::string& name = entry.name;
  double years = 0;
  const bool is_number =
      std::from_chars(name.data(), name.data() + name.size(), years).ptr == name.data() + name.size();
  if (is_number && maturity_range.holds(years)) return years;
  return years_to(io::iso_date(name, entry.location), calendar, entry.location);
}

Formula read_rate(const Value& value, const std::optional<Calendar>& calendar, const DataSource& data) {
  if (value.shape != Shape::map) return value.formula;
  Samples given;
  if (const Value* file = value.find("file")) {
    given = data.zero_curve(
        file->text, [&](std::chrono::sys_days date) { return years_to(date, calendar, {}); }, file->location);
  } else {
    for (const Value& entry : value["zero"].items) {
      given.times.push_back(time_named(entry, calendar));
      given.values.push_back(entry.number());
    }
  }
  std::map<double, double> by_time;
  for (std::size_t n = 0; n < given.times.size(); ++n) {
    if (given.times[n] < 0)
      value.location.refuse("the curve has a date before market.date; expected the curve of that day");
    if (given.times[n] > 0 &&
        by_time.emplace(given.times[n], given.values[n]).first->second != given.values[n])
      value.location.refuse(
          fmt::format("the curve has two rates at {:.6g} years; expected one", given.times[n]));
  }
  if (by_time.empty()) value.location.refuse("the curve has no date after today; expected one or more");
  Samples zero;
  for (const auto& [time, rate] : by_time) {
    zero.times.push_back(time);
    zero.values.push_back(rate);
  }
  return forward_rate(zero, value["interpolation"].choice<CurveInterpolation>(), value.location);
}

std::vector<double> increasing(const Value& list, const std::optional<Calendar>& calendar) {
  std::vector<double> values;
  for (const Value& item : list.items) {
    const double value = years_of(item, calendar);
    if (!values.empty() && value <= values.back())
      item.location.refuse(fmt::format("found {}; expected the values to increase", item.text));
    values.push_back(value);
  }
  return values;
}

// A table becomes the sum of its rows, each weighted by a hat function of the time.
Formula read_volatility(const Value& value, const std::optional<Calendar>& calendar) {
  if (value.shape != Shape::map) return value.formula;
  const std::vector<double> times = increasing(value["times"], calendar);
  const std::vector<double> spots = increasing(value["spots"], calendar);
  const Value& rows = value["values"];
  if (rows.items.size() != times.size())
    rows.location.refuse(
        fmt::format("found {} rows; expected {}, one for each time", rows.items.size(), times.size()));
  Tables tables;
  const auto call = [&](const Samples& samples, char argument) {
    const std::string name = fmt::format("f{}", tables.size());
    tables[name] = std::make_shared<Table>(TimeSeries{samples}, false, false);
    return fmt::format("{}({})", name, argument);
  };
  std::string sum;
  for (std::size_t n = 0; n < times.size(); ++n) {
    const Value& row = rows.items[n];
    if (row.items.size() != spots.size())
      row.location.refuse(
          fmt::format("found {} values; expected {}, one for each spot", row.items.size(), spots.size()));
    Samples smile{spots, {}};
    std::ranges::transform(row.items, std::back_inserter(smile.values), &Value::number);
    sum += (n > 0 ? " + " : "") + call(smile, 'x');
    Samples hat;
    for (std::size_t m = std::max<std::size_t>(n, 1) - 1; m < std::min(n + 2, times.size()); ++m) {
      hat.times.push_back(times[m]);
      hat.values.push_back(truth(m == n));
    }
    if (times.size() > 1) sum += " * " + call(hat, 't');
  }
  return Formula::parse(sum, {}, value.location, {}, tables);
}

Asset read_asset(const Value& value, const std::optional<Calendar>& calendar) {
  Asset asset{.spot = value["spot"].number(), .yield = value["dividend_yield"].formula};
  if (const Value* volatility = value.find("volatility"))
    asset.volatility = read_volatility(*volatility, calendar);
  for (const Value& dividend : value["dividends"].items) {
    const double time = years_of(dividend[dividend.find("date") != nullptr ? "date" : "time"], calendar);
    if (time > 0) asset.dividends.push_back({time, dividend["amount"].number()});
  }
  return asset;
}

std::array<double, 3> read_correlation(const Value& value, int assets) {
  const auto is_number = [](const Value& item) { return item.shape == Shape::scalar; };
  const auto is_row = [&](const Value& item) { return std::ssize(item.items) == assets; };
  const int pairs = assets * (assets - 1) / 2;
  std::array<double, 3> correlation{};
  if (is_number(value) || (std::ssize(value.items) == pairs && std::ranges::all_of(value.items, is_number))) {
    for (int n = 0; n < pairs; ++n) correlation[n] = (is_number(value) ? value : value.items[n]).number();
    return correlation;
  }
  if (!is_row(value) || !std::ranges::all_of(value.items, is_row)) {
    value.location.refuse(
        fmt::format("expected a number, a list of {} for the pairs of assets, or a matrix of {} by {}", pairs,
                    assets, assets));
  }
  for (int a = 0; a < assets; ++a) {
    for (int b = 0; b <= a; ++b) {
      const Value& entry = value.items[a].items[b];
      const double mirrored = a == b ? 1 : value.items[b].items[a].number();
      if (entry.number() != mirrored) {
        entry.location.refuse(fmt::format(
            "found {}; expected {}, since a correlation matrix is symmetric with ones on its diagonal",
            entry.number(), mirrored));
      }
      if (b < a) correlation[pair_of(b, a)] = mirrored;
    }
  }
  return correlation;
}

Jumps read_jumps(const Value& value, const Market& market) {
  const int assets = std::max(market.asset_count(), 1);
  if (assets > 2) value.location.refuse("jumps are accepted for one or two assets");
  const auto each_asset = [&](const Value& list) {
    if (std::ssize(list.each()) != assets)
      list.location.refuse(
          fmt::format("found {} values; expected {}, one for each asset", list.each().size(), assets));
    return std::array{list.each()[0].number(), assets == 2 ? list.each()[1].number() : 0};
  };
  const Value* const correlation = find_if_needed(value, "correlation", assets == 2, "with two assets");
  return {value["intensity"].number(), each_asset(value["log_mean"]), each_asset(value["log_sd"]),
          correlation != nullptr ? correlation->number() : 0};
}

}  // namespace

Type market_type() {
  return record(
      "market",
      {
          optional("date", date(), "The day of valuation, from which all other dates are counted."),
          defaulted("day_count", choice(words_of(day_count_names)), "act/365f",
                    "How dates become years, for rates and volatilities alike.")
              .beside({"date"}),
          required("rate", rate_type(), "The short rate, continuously compounded, per year; or a curve."),
          required("assets", list(asset_type(), {1, max_assets}), "Their prices are x, y and z."),
          optional("correlation", one_or_list(one_or_list(number(correlation_range))),
                   "One for all pairs, a list for the pairs 12, 13 and 23, or the matrix. Needed for several "
                   "assets."),
          optional("heston", heston_type(), "A variance that is itself random, for one asset."),
          optional("jumps", jumps_type(),
                   "Merton's jumps, for one or two assets. Beside `heston`, they make Bates's model."),
      });
}

double years_of(const Value& time, const std::optional<Calendar>& calendar) {
  if (time.kind != Kind::date) return time.number();
  return years_to(std::chrono::sys_days(std::chrono::days(time.whole_number())), calendar, time.location);
}

std::optional<Calendar> read_calendar(const Value& market) {
  const Value* const today = market.find("date");
  if (today == nullptr) return std::nullopt;
  return Calendar{std::chrono::sys_days(std::chrono::days(today->whole_number())),
                  market["day_count"].choice<DayCount>()};
}

Market read_market(const Value& value, const DataSource& data) {
  const std::optional<Calendar> calendar = read_calendar(value);
  Market market;
  if (const Value* rate = value.find("rate")) market.rate = read_rate(*rate, calendar, data);
  if (const Value* assets = value.find("assets")) {
    for (const Value& asset : assets->items) market.assets.push_back(read_asset(asset, calendar));
  }
  if (const Value* heston = value.find("heston")) {
    if (market.asset_count() > 1) heston->location.refuse("Heston's model is accepted for one asset only");
    const auto number = [&](std::string_view key) { return (*heston)[key].number(); };
    market.heston = {number("v0"), number("kappa"), number("theta"), number("vol_of_var"), number("rho")};
    if (!market.assets.empty())
      find_if_needed(value["assets"].items[0], "volatility", false, "without market.heston");
  }
  if (const Value* correlation =
          find_if_needed(value, "correlation", market.asset_count() > 1, "with several assets")) {
    market.correlation = read_correlation(*correlation, market.asset_count());
    require_possible_correlations(market, correlation->location);
  }
  if (const Value* jumps = value.find("jumps")) market.jumps = read_jumps(*jumps, market);
  return market;
}

}  // namespace heptad::option
