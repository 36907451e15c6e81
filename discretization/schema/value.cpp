#include "discretization/schema/value.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <numeric>
#include <set>

#include "discretization/formula/tokens.hpp"
#include "discretization/schema/table_section.hpp"
#include "solvers/io/dates.hpp"

namespace heptad::input {
namespace {

bool contains(const Words& words, std::string_view word) { return std::ranges::count(words, word) > 0; }

std::string describe(const Node& node) {
  if (node.shape == Shape::map) return "a map";
  if (node.shape == Shape::list) return fmt::format("a list of {}", node.items.size());
  return node.text.empty() ? "an empty value" : excerpt(node.text);
}

// YAML reads `cells:64` as one word, and also a colon that is followed by a special space.
std::string spacing_advice(std::string_view text) {
  if (std::string advice = hidden_character_advice(text); !advice.empty()) return advice;
  return text.find(':') == std::string_view::npos ? "" : " (a colon needs a space after it)";
}

std::string advice_on(std::string_view unknown, const Words& known) {
  const std::string advice = spacing_advice(unknown);
  return advice.empty() ? suggestion(unknown, known) : advice;
}

[[noreturn]] void refuse(const SourceLocation& location, const std::string& found, const Type& type) {
  location.refuse(fmt::format("found {}; expected {}", found, describe(type)));
}

// Spells a literal so that every YAML reader takes it for the same number, unlike `030` and `1e-8`.
std::string spelling_of(const std::string& text, double value) {
  double literal = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), literal).ptr != text.data() + text.size())
    return text;
  std::string spelling = fmt::format("{}", value);
  const std::size_t exponent = spelling.find('e');
  if (exponent != std::string::npos && spelling.find('.') == std::string::npos)
    spelling.insert(exponent, ".0");
  return spelling;
}

void read_flag(Value& value, const Type& type) {
  const bool on = contains({"true", "True", "TRUE", "yes", "Yes", "YES", "on", "On", "ON"}, value.text);
  const bool off = contains({"false", "False", "FALSE", "no", "No", "NO", "off", "Off", "OFF"}, value.text);
  if (!on && !off) refuse(value.location, excerpt(value.text) + hidden_character_advice(value.text), type);
  value.text = on ? "true" : "false";
  value.formula = truth(on);
}

void read_choice(Value& value, const Type& type) {
  const auto found = std::ranges::find(type.choices, value.text);
  if (found == type.choices.end())
    refuse(value.location, excerpt(value.text) + advice_on(value.text, type.choices), type);
  value.formula = static_cast<double>(found - type.choices.begin());
}

void check_keys_are_known(const Node& map, const Type& type, const std::string& path) {
  const Words known = key_names(type);
  for (const Node& entry : map.items) {
    if (contains(known, entry.name)) continue;
    const SourceLocation location{entry.place, path_to(path, entry.name)};
    location.refuse(fmt::format("unknown key{}; expected {}", advice_on(entry.name, known), listing(known)));
  }
}

void check_one_alternative(const Node& map, const Type& type, const SourceLocation& location) {
  const Words options = alternatives(type);
  Words given = options;
  std::erase_if(given, [&](std::string_view key) { return map.find(key) == nullptr; });
  if (options.empty() || given.size() == 1) return;
  location.refuse(
      fmt::format("{}; expected exactly one of {}",
                  given.empty() ? "a key is missing" : "found " + listing(given, "and") + " together",
                  listing(options, "and")));
}

// An entry without a value passes here, because `read_items` gives it advice on its spacing.
void check_parameter_name(const Node& entry, const std::string& path) {
  check_name(entry.name, {entry.place, path});
  if (is_parameter_name(entry.name) || entry.shape == Shape::empty) return;
  SourceLocation{entry.place, path_to(path, entry.name)}.refuse(
      "this cannot name a parameter; expected a letter, then letters, digits or underscores, and none of the "
      "reserved x, y, z, t, pi, and, or, not");
}

// Finds a cycle by following the unresolved definitions until one repeats.
[[noreturn]] void refuse_cycle(const Node& constants, const std::string& path,
                               const std::vector<std::set<std::size_t>>& waits_for) {
  std::size_t n = std::ranges::find_if_not(waits_for, &std::set<std::size_t>::empty) - waits_for.begin();
  for (std::set<std::size_t> seen; seen.insert(n).second;) n = *waits_for[n].begin();
  const Node& entry = constants.items[n];
  const std::size_t next = *waits_for[n].begin();
  SourceLocation{entry.place, path_to(path, entry.name)}.refuse(
      fmt::format("the parameter is defined by itself{}; expected a number, or a formula of other parameters",
                  next == n ? "" : ", through " + excerpt(constants.items[next].name)));
}

bool holds_formula(Kind kind) {
  return kind == Kind::number || kind == Kind::whole_number || kind == Kind::formula ||
         kind == Kind::schedule || kind == Kind::integrand;
}

// Orders the constants so that each follows those that it uses, and refuses a circular definition. Kahn's
// algorithm needs no recursion, even where thousands depend on each other in turn.
std::vector<std::size_t> dependency_order(const Node& constants, const std::string& path) {
  const std::size_t count = constants.items.size();
  std::map<std::string_view, std::size_t> positions;
  for (std::size_t n = 0; n < count; ++n) positions[constants.items[n].name] = n;

  std::vector<std::set<std::size_t>> waits_for(count);
  std::vector<std::vector<std::size_t>> users(count);
  std::vector<std::size_t> order;
  for (std::size_t n = 0; n < count; ++n) {
    for (const std::string_view name : variables_in(constants.items[n].text)) {
      const auto used = positions.find(name);
      if (used != positions.end() && waits_for[n].insert(used->second).second)
        users[used->second].push_back(n);
    }
    if (waits_for[n].empty()) order.push_back(n);
  }
  for (std::size_t done = 0; done < order.size(); ++done) {
    for (const std::size_t user : users[order[done]]) {
      waits_for[user].erase(order[done]);
      if (waits_for[user].empty()) order.push_back(user);
    }
  }
  if (order.size() < count) refuse_cycle(constants, path, waits_for);
  return order;
}

class Checker {
 public:
  Checker(const SampleReader& read, const AxisNames& coordinates) : read_(read), coordinates_(coordinates) {}

  Value check(const Node& node, const Type& type, const std::string& path) {
    if (type.kind == Kind::one_or_list && node.shape != Shape::list) return check(node, type.item[0], path);
    if (!type.main_key.empty() && node.shape == Shape::scalar && !node.text.empty()) {
      const Node main{node.shape, node.place, std::string(type.main_key), node.text};
      return check({Shape::map, node.place, node.name, "", {main}}, type, path);
    }
    if (has_record_form(type) && node.shape == Shape::map) return check(node, record_form(type), path);
    Value value{.shape = node.shape,
                .location = {node.place, path},
                .name = node.name,
                .text = node.text,
                .kind = type.kind};
    if (type.kind == Kind::formula && (node.find("file") != nullptr || node.find("dataset") != nullptr)) {
      read_record(value, node, array_type());
      return value;
    }
    check_shape(node, type, value.location);
    if (type.accepts_date && io::has_iso_form(value.text)) value.kind = Kind::date;
    switch (value.kind) {
      case Kind::date:
        value.formula = io::iso_date(value.text, value.location).time_since_epoch().count();
        break;
      case Kind::number:
      case Kind::whole_number:
      case Kind::formula:
      case Kind::schedule:
        read_formula(value, type);
        break;
      case Kind::flag:
        read_flag(value, type);
        break;
      case Kind::choice:
        read_choice(value, type);
        break;
      case Kind::choice_or_formula:
        // A single word is taken for a choice, perhaps misspelt, unless it is a variable.
        value.kind = is_parameter_name(value.text) ? Kind::choice : Kind::formula;
        value.kind == Kind::choice ? read_choice(value, type) : read_formula(value, type);
        break;
      case Kind::integrand:
      case Kind::name:
      case Kind::path:
        break;
      case Kind::record:
        read_record(value, node, type);
        break;
      default:
        read_items(value, node, type);
    }
    return value;
  }

 private:
  static void check_shape(const Node& node, const Type& type, const SourceLocation& location) {
    const bool is_blank = node.shape == Shape::scalar && node.text.empty();
    if (node.shape != shape_of(type) || is_blank)
      refuse(location, describe(node) + spacing_advice(node.text), type);
  }

  static Shape shape_of(const Type& type) {
    if (type.kind == Kind::list || type.kind == Kind::one_or_list) return Shape::list;
    return type.kind == Kind::record || !type.item.empty() ? Shape::map : Shape::scalar;
  }

  void read_formula(Value& value, const Type& type) const {
    std::vector<std::string> fields;
    if (type.is_of_temperature && !parameters_.contains("temperature") && !tables_.contains("temperature"))
      fields.emplace_back("temperature");
    value.formula = Formula::parse(value.text, parameters_, value.location, fields, tables_, coordinates_);
    if (!read_ && !value.formula.tables().empty()) return;
    if (!value.formula.is_constant()) {
      if (type.kind != Kind::number && type.kind != Kind::whole_number) return;
      refuse(value.location, excerpt(value.text) + ", which varies with x, y, z or t", type);
    }
    const double found = value.number();
    // A count such as 0.6/0.1 misses a whole number by rounding.
    const double meant = type.kind == Kind::whole_number ? std::round(found) : found;
    if (!type.range.holds(meant) || std::abs(meant - found) > 1e-12 * std::abs(found)) {
      const bool is_literal = value.text.find_first_not_of("0123456789.eE+-") == std::string::npos;
      refuse(value.location, is_literal ? value.text : fmt::format("{} = {}", excerpt(value.text), found),
             type);
    }
    value.formula = Formula(meant, value.location);
    value.text = spelling_of(value.text, meant);
  }

  void read_items(Value& value, const Node& node, const Type& type) {
    if (!type.range.holds(static_cast<double>(node.items.size()))) {
      refuse(value.location, fmt::format("{} item{}", node.items.size(), node.items.size() == 1 ? "" : "s"),
             type);
    }
    const std::string& path = value.location.key;
    std::vector<std::size_t> order(node.items.size());
    std::iota(order.begin(), order.end(), 0);
    if (type.kind == Kind::constants) {
      for (const Node& item : node.items) check_parameter_name(item, path);
      order = dependency_order(node, path);
    }
    value.items.resize(order.size());
    for (const std::size_t n : order) {
      const Node& item = node.items[n];
      check_name(item.name, {item.place, path});
      if (item.shape == Shape::empty && !spacing_advice(item.name).empty()) {
        refuse({item.place, path}, excerpt(item.name) + spacing_advice(item.name), type);
      }
      const bool is_named = node.shape == Shape::map;
      value.items[n] = check(item, type.item[0], is_named ? path_to(path, item.name) : path_to(path, n));
      if (is_named) value.positions.emplace(item.name, n);
      if (type.kind == Kind::constants && std::ranges::count(coordinates_, item.name) > 0)
        value.items[n].location.refuse(
            "this names a coordinate of the cylindrical grid; give the parameter another name");
      if (type.kind == Kind::constants) parameters_[item.name] = value.items[n].number();
      if (type.kind == Kind::functions) declare_table(value.items[n]);
    }
  }

  void declare_table(Value& entry) {
    if (!is_parameter_name(entry.name) || is_function_name(entry.name) || parameters_.contains(entry.name)) {
      entry.location.refuse(
          "this cannot name a table; expected a letter, then letters, digits or underscores, "
          "and not the name of a parameter, variable or function");
    }
    tables_[entry.name] = read_table(entry, read_);
    entry.formula = Formula::parse(entry.name + "(t)", {}, entry.location, {}, tables_);
  }

  void read_record(Value& value, const Node& map, const Type& type) {
    check_keys_are_known(map, type, value.location.key);
    check_one_alternative(map, type, value.location);
    for (const Key& key : type.keys) {
      const Node* const entry = map.find(key.name);
      const SourceLocation location{entry != nullptr ? entry->place : map.place,
                                    path_to(value.location.key, key.name)};
      const bool applies = key.companions.empty() || std::ranges::any_of(key.companions, [&](auto other) {
                             return map.find(other) != nullptr;
                           });
      if (entry != nullptr) {
        if (!applies)
          location.refuse("this key has no use here; it is accepted only with " + listing(key.companions));
        value.items.push_back(check(*entry, key.type, location.key));
      } else if (applies && key.presence == Presence::defaulted) {
        value.items.push_back(check(default_node(key.fallback, location.place), key.type, location.key));
        value.items.back().name = key.name;
      } else if (applies && key.presence == Presence::required) {
        location.refuse("the key is missing; expected " + describe(key.type));
      }
    }
  }

  const SampleReader& read_;
  AxisNames coordinates_;
  Parameters parameters_;
  Tables tables_;
};

}  // namespace

int Value::index_in(const Value& table) const {
  if (const auto entry = table.positions.find(text); entry != table.positions.end()) return entry->second;
  Words known;
  for (const Value& entry : table.items) known.push_back(entry.name);
  location.refuse(fmt::format("{} is not among the {}{}; {}", excerpt(text), table.name,
                              advice_on(text, known),
                              known.empty() ? "the case has none" : "expected " + listing(known)));
}

Value check(const Node& node, const Type& type, const std::string& path, const SampleReader& read) {
  const Node* const grid = node.find("grid");
  const bool is_cylindrical = grid != nullptr && grid->find("r") != nullptr;
  return Checker(read, coordinate_names(is_cylindrical, is_cylindrical && grid->find("theta") != nullptr))
      .check(node, type, path);
}

void require_at_most_one(const Value& entry, Words keys) {
  std::erase_if(keys, [&](std::string_view key) {
    const Value* const value = entry.find(key);
    return value == nullptr || (value->kind == Kind::flag && !value->flag());
  });
  if (keys.size() > 1)
    entry.location.refuse(
        fmt::format("found {} together; expected at most one of them", listing(keys, "and")));
}

bool names_parameter(const Value& tree, std::string_view name) {
  return (holds_formula(tree.kind) && std::ranges::count(variables_in(tree.text), name) > 0) ||
         std::ranges::any_of(tree.items, [&](const Value& item) { return names_parameter(item, name); });
}

}  // namespace heptad::input
