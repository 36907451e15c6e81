// The `results` of a case: what to measure, and what to expect of it.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "discretization/model/model_type.hpp"
#include "discretization/schema/table_section.hpp"

namespace heptad::input {
namespace {

constexpr std::array energy_kinds{ResultKind::energy_stored, ResultKind::energy_supplied,
                                  ResultKind::energy_imbalance};

ResultKind kind_of(const Value& result) {
  if (const Value* energy = result.find("energy")) return energy_kinds[energy->whole_number()];
  if (result.find("probe") != nullptr || result.find("profile") != nullptr) return ResultKind::probe;
  if (result.find("crossing") != nullptr) return ResultKind::crossing;
  if (result.find("area") != nullptr) return ResultKind::area;
  if (result.find("force") != nullptr) return ResultKind::force;
  if (result.find("torque") != nullptr) return ResultKind::torque;
  if (result.find("flow_rate") != nullptr) return ResultKind::flow_rate;
  if (result.find("heat_flow") != nullptr || result.find("flow") != nullptr) return ResultKind::heat_flow;
  if (result.find("integral") != nullptr) return ResultKind::integral;
  if (result.find("minimum") != nullptr) return ResultKind::minimum;
  return result.find("maximum") != nullptr ? ResultKind::maximum : ResultKind::mean;
}

// On a grid of one axis, a number is a point, so several numbers are a list of points.
bool is_list_of_points(const Value& at, const Grid& grid) {
  return std::ranges::count(at.items, Shape::list, &Value::shape) > 0 ||
         (given_axes(grid).size() == 1 && at.items.size() > 1);
}

std::vector<double> read_expected(const Value& expect, std::size_t count) {
  std::vector<double> values;
  for (const Value& value : expect.each()) values.push_back(value.number());
  if (expect.shape == Shape::scalar) values.resize(count, expect.number());
  if (values.size() != count) {
    expect.location.refuse(fmt::format(
        "found a list of {}; expected a number, or a list of {} to match the result", values.size(), count));
  }
  return values;
}

// The surfaces of a flow's materials count as boundaries after the case's own. A torque in 2D has one
// component.
void read_place(const Value& root, const Value& result, const Grid& grid, ResultRequest& request) {
  require_at_most_one(result, {"boundary", "material"});
  const bool is_force = request.kind == ResultKind::force || request.kind == ResultKind::torque;
  for (const char* key : {"heat_flow", "flow", "area", "force", "torque", "flow_rate", "boundary"}) {
    const Value* const name = result.find(key);
    if (name == nullptr) continue;
    const Value& all = root["boundaries"];
    const bool is_solid =
        is_force && all.find(name->text) == nullptr && root["materials"].find(name->text) != nullptr;
    request.boundary = is_solid ? static_cast<int>(all.items.size()) + name->index_in(root["materials"])
                                : name->index_in(all);
  }
  if (const Value* material = result.find("material")) request.material = material_named(root, *material);
  request.is_weighted_by_flow = result.find("weight") != nullptr && result["weight"].text == "flow";
  if (is_force) request.axes = given_axes(grid);
  if (request.kind != ResultKind::torque) return;
  request.about = read_point(result["about"], grid);
  if (request.axes.size() == 2) request.axes = {3 - request.axes[0] - request.axes[1]};
}

ResultRequest read_result(const Value& root, const Value& result, const Grid& grid,
                          const std::vector<std::string>& names, int shots) {
  ResultRequest request;
  request.shots = std::max(shots, 1);
  request.name = result.name;
  request.kind = kind_of(result);
  request.location = result.location;
  if (const Value* integral = result.find("integral"))
    request.integrand = formula_of_fields(root, *integral, grid, names);
  if (const Value* at = result.find("at")) {
    request.is_list = is_list_of_points(*at, grid);
    for (const Value& point : request.is_list ? at->each() : std::span(at, 1))
      request.points.push_back(read_point(point, grid));
  }
  read_place(root, result, grid, request);
  for (const char* key : field_keys) {
    if (const Value* field = result.find(key); field != nullptr && field->kind == Kind::choice)
      request.field = field->whole_number();
  }
  if (const Value* line = result.find("along")) {
    request.points = evenly_spaced(read_point((*line)["from"], grid), read_point((*line)["to"], grid),
                                   (*line)["points"].whole_number());
    request.is_line = true;
  }
  if (const Value* level = result.find("level")) request.level = level->number();
  if (request.axes.size() > 1 || request.kind == ResultKind::force || result.find("profile") != nullptr ||
      shots > 0)
    request.is_list = true;
  if (const Value* statistic = result.find("over_time")) {
    if (root.find("time") == nullptr)
      statistic->location.refuse("the case is steady; give it `time`, or leave this key out");
    require_before_end(result["from"], root["time"]);
    request.over_time = statistic->choice<OverTime>();
    request.from = result["from"].number();
  }
  if (const Value* expect = result.find("expect")) {
    request.expect = read_expected(*expect, request.value_count());
    request.within = result["within"].number();
  }
  return request;
}

void claim_columns(const ResultRequest& request, const SourceLocation& location,
                   std::set<std::string>& columns) {
  for (std::size_t n = 0; n < request.value_count(); ++n) {
    const std::string column = request.is_list ? fmt::format("{}_{}", request.name, n) : request.name;
    if (!columns.insert(column).second) {
      location.refuse(
          fmt::format("history.csv already has a column {}; give this result another name", excerpt(column)));
    }
  }
}

std::vector<Key> field_result_keys(const Type& field, std::string_view integral_help) {
  const Type line = record(
      "line", {
                  required("from", one_or_list(number()), "The first point."),
                  required("to", one_or_list(number()), "The last point."),
                  defaulted("points", whole_number({2, 1e5}), "101", "The number of evenly spaced points."),
              });
  return {
      alternative("probe", field, "The field's value at points."),
      required("at", one_or_list(one_or_list(number())),
               "A point, with a coordinate for each axis of the grid, or a list of points.")
          .beside({"probe"}),
      alternative("minimum", field, "The field's lowest value."),
      alternative("maximum", field, "The field's highest value."),
      alternative("mean", field, "The field's mean by volume."),
      alternative("profile", field, "The field's values along a line."),
      alternative("crossing", field,
                  "Where the field first passes `level` along a line, as the coordinate that changes most."),
      required("along", line, "The line of a profile or crossing.").beside({"profile", "crossing"}),
      optional("level", number(), "The value that a crossing passes; by default 0.").beside({"crossing"}),
      alternative("integral", integrand(), integral_help),
  };
}

Type with_expectation(std::string_view title, std::vector<Key> keys) {
  keys.push_back(optional("expect", one_or_list(number()),
                          "The right final value: one for all points, or one for each."));
  keys.push_back(
      required("within", number(not_negative), "The largest absolute error that meets the expectation.")
          .beside({"expect"}));
  return record(title, std::move(keys));
}

// Reads an entry that only gives the expected value of a named result. Returns false for a measurement.
bool read_expectation(const Value& result, const Words& named, std::string_view if_unknown,
                      std::vector<ResultRequest>& requests) {
  Words measures = words_of(field_keys);
  measures.emplace_back("integral");
  require_at_most_one(result, measures);
  if (std::ranges::any_of(measures, [&](std::string_view key) { return result.find(key) != nullptr; }))
    return false;
  const auto name = std::ranges::find(named, result.name);
  if (name == named.end())
    result.location.refuse(
        fmt::format("{}{}; expected {}", if_unknown, suggestion(result.name, named), listing(named)));
  if (result.find("expect") == nullptr)
    SourceLocation{result.location.place, path_to(result.location.key, "expect")}.refuse(
        "the key is missing; expected a number");
  ResultRequest& request = requests[name - named.begin()];
  request.expect = read_expected(result["expect"], request.value_count());
  request.within = result["within"].number();
  return true;
}

}  // namespace

Type result_record(std::string_view title, const Type& field, std::string_view integral_help,
                   const std::vector<Key>& own) {
  std::vector<Key> keys = field_result_keys(field, integral_help);
  keys.insert(keys.end(), own.begin(), own.end());
  keys.push_back(optional("over_time", choice({"mean", "minimum", "maximum", "frequency", "integral"}),
                          "Gives this statistic of the result's values so far, in a transient case."));
  keys.push_back(defaulted("from", number(not_negative), "0", "The time at which that statistic starts.")
                     .beside({"over_time"}));
  return with_expectation(title, std::move(keys));
}

Type named_result_record(std::string_view title, const Words& fields) {
  std::vector<Key> keys =
      field_result_keys(choice(fields), "The integral of a formula, which may use the names of the fields.");
  for (Key& key : keys) {
    if (key.presence == Presence::alternative) key.presence = Presence::optional;
  }
  return with_expectation(title, std::move(keys));
}

Formula formula_of_fields(const Value& root, const Value& text, const Grid& grid,
                          const std::vector<std::string>& fields) {
  Parameters parameters;
  for (const Value& constant : root["parameters"].items) parameters[constant.name] = constant.number();
  return Formula::parse(text.text, parameters, text.location, fields, tables_of(root),
                        coordinate_names(grid.is_cylindrical, grid.axes[1].given));
}

std::vector<ResultRequest> read_results(const Value& root, const Grid& grid,
                                        const std::vector<std::string>& field_names, const Words& named,
                                        std::string_view if_unknown, int shots, int first_length) {
  std::vector<ResultRequest> requests;
  std::set<std::string> columns{"time"};
  for (const std::string_view name : named) {
    ResultRequest& request = requests.emplace_back();
    request.name = *columns.emplace(name).first;
    request.kind = ResultKind::named;
    request.is_list = requests.size() == 1 && first_length > 0;
    if (request.is_list) request.length = first_length;
  }
  for (const Value& result : root["results"].items) {
    if (!named.empty() && read_expectation(result, named, if_unknown, requests)) continue;
    requests.push_back(read_result(root, result, grid, field_names, shots));
    claim_columns(requests.back(), result.location, columns);
  }
  return requests;
}

void require_before_end(const Value& from, const Value& time) {
  if (time.find("end") != nullptr && from.number() >= time["end"].number())
    from.location.refuse(fmt::format("found {}; expected a time before time.end, which is {}", from.number(),
                                     time["end"].number()));
}

}  // namespace heptad::input
