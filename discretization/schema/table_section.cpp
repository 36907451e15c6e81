#include "discretization/schema/table_section.hpp"

#include <fmt/format.h>

#include "discretization/time/signal.hpp"

namespace heptad::input {
namespace {

Samples read_points(const Value& points, bool repeats) {
  Samples samples;
  std::vector<double>& times = samples.times;
  for (const Value& point : points.items) {
    const double time = point.items[0].number();
    if (!times.empty() && time < times.back())
      point.location.refuse(
          fmt::format("found {} after {}; expected the points in order", time, times.back()));
    times.push_back(time);
    samples.values.push_back(point.items[1].number());
  }
  const double interval = (times.back() - times.front()) / static_cast<double>(times.size() - 1);
  if (interval == 0) points.location.refuse("all points have one argument; expected at least two");
  const auto is_uneven = [&](double before, double next) {
    return std::fabs(next - before - interval) > 0.1 * interval;
  };
  if (repeats && std::ranges::adjacent_find(times, is_uneven) != times.end()) {
    points.location.refuse(
        "the points are unevenly spaced, so the period of `repeat` is unclear; "
        "leave `repeat` out, and call the table with mod(t, PERIOD)");
  }
  return samples;
}

void collect_formulas(const Value& value, std::vector<const Formula*>& formulas) {
  if (value.kind == Kind::functions) return;
  if (!value.formula.tables().empty()) formulas.push_back(&value.formula);
  for (const Value& item : value.items) collect_formulas(item, formulas);
}

// Returns the largest argument at which the formula depends on the table, at the ends of its smooth pieces. A
// call in a branch of `if` that is not taken does not count.
double largest_argument(const Formula& formula, const Table& table, const Formula& argument,
                        const Bounds& space, double end) {
  const Table low({{{0, 1}, {-1e100, -1e100}}}, false, false);
  const Table high({{{0, 1}, {1e100, 1e100}}}, false, false);
  const std::array trials{formula.redirected(table, low), formula.redirected(table, high)};
  double largest = -unbounded;
  const auto try_at = [&](double t) {
    const auto differs = [&](const Formula& trial) {
      const auto [own, other] = std::pair(enclose(formula, space, {t, t}), enclose(trial, space, {t, t}));
      return own.lo != other.lo || own.hi != other.hi || std::isinf(own.width());
    };
    if (std::ranges::any_of(trials, differs))
      largest = std::max(largest, enclose(argument, space, {t, t}).hi);
  };
  for (Formula& term : formula.time_terms()) {
    Signal signal(std::move(term));
    for (const Break& piece : signal.breaks({0, end})) try_at(piece.time);
  }
  try_at(end);
  return largest;
}

void require_cover(const Value& entry, const Formula& formula, const Formula& argument, const Bounds& space,
                   double end) {
  if (argument.uses_fields()) return;
  const Table& table = *entry.formula.tables().front();
  const double first = table.view().arguments()[0];
  const double last = first + table.view().span();
  const Enclosure used = enclose(argument, space, {0, end});
  const std::string user = argument.location().key;
  const bool may_mix_units = table.seconds_per_unit != 1 && argument.code().size() == 1;
  const std::string scaling =
      fmt::format("if the case is in seconds, write {}(t/{:g})", entry.name, table.seconds_per_unit);
  if (entry["repeat"].flag()) {
    if (!may_mix_units || used.hi < 50 * table.view().span()) return;
    entry.location.refuse(fmt::format(
        "the file's times are not in seconds, and {} would repeat them {:.0f} times; {}, or else give "
        "`every` instead of `time`",
        user, used.hi / table.view().span(), scaling));
  }
  const double latest = last + 1e-9 * (last - first);
  if (const double needed =
          used.hi > latest ? largest_argument(formula, table, argument, space, end) : used.hi;
      needed > latest) {
    entry.location.refuse(
        fmt::format("the file ends at {:.10g}, but {} needs it until {:.10g}; {}", last, user, needed,
                    may_mix_units ? scaling : "shorten time.end, give a longer file, or add `repeat: true`"));
  }
  if (used.hi <= first) {
    entry.location.refuse(fmt::format(
        "the file begins at {0:.10g}, but {1} needs it only until {2:.10g}; write {3}(t + {0:.10g})", first,
        user, used.hi, entry.name));
  }
}

}  // namespace

Type tables_type() {
  const Type entry = record(
      "table",
      {
          alternative("points", list(list(number(), {2, 2}), {2}),
                      "Pairs of an argument and a value, in order. A repeated argument makes a jump."),
          alternative("file", path(), "A CSV file with a row for each time."),
          optional("time", name(), "The column of times or dates, by its heading or its number from 1.")
              .beside({"file"}),
          optional("every", number(positive), "The time between rows, instead of `time`.").beside({"file"}),
          optional("value", name(), "The column of values, by its heading or its number from 1.")
              .beside({"file"}),
          defaulted("hold", flag(), "false",
                    "Whether each value holds until the next, instead of changing linearly."),
          defaulted("repeat", flag(), "false",
                    "Whether the table is periodic, with a period of its span plus one interval."),
      });
  Type tables = table(entry);
  tables.kind = Kind::functions;
  return tables;
}

std::shared_ptr<const Table> read_table(const Value& entry, const SampleReader& read) {
  const bool repeats = entry["repeat"].flag();
  TimeSeries series{{{0, 1}, {0, 0}}};
  if (const Value* points = entry.find("points")) {
    series.samples = read_points(*points, repeats);
  } else if (read) {
    series = read(entry);
  }
  return std::make_shared<Table>(series, entry["hold"].flag(), repeats);
}

Tables tables_of(const Value& root) {
  Tables tables;
  if (const Value* section = root.find("tables")) {
    for (const Value& entry : section->items) tables[entry.name] = entry.formula.tables().front();
  }
  return tables;
}

void require_tables_cover_run(const Value& root, const Grid& grid, std::vector<const Formula*> others) {
  const Value* const time = root.find("time");
  if (root.find("tables") == nullptr || time == nullptr || time->find("end") == nullptr) return;
  collect_formulas(root, others);
  Bounds space;
  for (int a = 0; a < 3; ++a) space[a] = {grid.axes[a].faces.front(), grid.axes[a].faces.back()};
  for (const Value& entry : root["tables"].items) {
    if (entry.find("file") == nullptr) continue;
    for (const Formula* formula : others) {
      for (const Formula& argument : formula->arguments_of(*entry.formula.tables().front())) {
        if (argument.varies_in_time())
          require_cover(entry, *formula, argument, space, (*time)["end"].number());
      }
    }
  }
}

}  // namespace heptad::input
