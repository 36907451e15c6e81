#include "discretization/schema/keys.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace heptad::input {
namespace {

std::string describe(const Range& range) {
  if (range.from == -unbounded) return "";
  if (range.to == unbounded && range.open) return fmt::format(" above {}", range.from);
  if (range.to == unbounded) return fmt::format(" of {} or more", range.from);
  if (range.open) return fmt::format(" above {} and below {}", range.from, range.to);
  return fmt::format(" from {} to {}", range.from, range.to);
}

std::string describe_length(const Range& length) {
  if (length.from == length.to) return fmt::format(" of {} items", length.to);
  if (length.to == unbounded) return length.from > 0 ? fmt::format(" of {} or more items", length.from) : "";
  if (length.from > 0) return fmt::format(" of {} to {} items", length.from, length.to);
  return fmt::format(" of up to {} items", length.to);
}

std::string code_listing(const Words& words, std::string_view conjunction) {
  std::vector<std::string> marked;
  for (const std::string_view word : words) marked.push_back(fmt::format("`{}`", word));
  return listing(words_of(marked), conjunction);
}

std::string default_of(const Key& key) {
  if (key.presence == Presence::defaulted) return fmt::format("`{}`", key.fallback);
  return key.presence == Presence::required ? "required" : "none";
}

std::string section_of(const Type& record) {
  std::string text = fmt::format("\n## {}\n\n", record.title);
  if (const Words options = alternatives(record); !options.empty()) {
    text += fmt::format("Give exactly one of {}.\n\n", code_listing(options, "and"));
  }
  text += "| Key | Value | Default | Meaning |\n|---|---|---|---|\n";
  for (const Key& key : record.keys) {
    const std::string condition =
        key.companions.empty() ? "" : fmt::format(" Only with {}.", code_listing(key.companions, "or"));
    text += fmt::format("| `{}` | {} | {} | {}{} |\n", key.name, describe(key.type, Markup::markdown),
                        default_of(key), key.help, condition);
  }
  return text;
}

void add_sections(const Type& type, Words& titles, std::string& text) {
  if ((type.kind == Kind::record || has_record_form(type)) && std::ranges::count(titles, type.title) == 0) {
    titles.push_back(type.title);
    text += section_of(type);
  }
  for (const Type& item : type.item) add_sections(item, titles, text);
  for (const Key& key : type.keys) add_sections(key.type, titles, text);
}

}  // namespace

Key Key::beside(Words keys) const {
  Key key = *this;
  key.companions = std::move(keys);
  return key;
}

Type number(Range range) { return {Kind::number, range}; }
Type whole_number(Range range) { return {Kind::whole_number, range}; }
Type formula(Range range) { return {Kind::formula, range}; }
Type thermal_formula(Range range) {
  return {.kind = Kind::formula, .range = range, .is_of_temperature = true};
}
Type schedule(Range range) { return {Kind::schedule, range}; }
Type integrand() { return {Kind::integrand}; }
Type date() { return {Kind::date}; }
Type number_or_date(Range range) { return {.range = range, .accepts_date = true}; }
Type flag() { return {Kind::flag}; }
Type name() { return {Kind::name}; }
Type path() { return {Kind::path}; }
Type list(Type item, Range length) {
  return {.kind = Kind::list, .range = length, .item = {std::move(item)}};
}
Type one_or_list(Type item) { return {.kind = Kind::one_or_list, .range = {1}, .item = {std::move(item)}}; }
Type table(Type item, Range length) {
  return {.kind = Kind::table, .range = length, .item = {std::move(item)}};
}
Type constants() { return {.kind = Kind::constants, .item = {number()}}; }

Type choice(Words choices) { return {.kind = Kind::choice, .choices = std::move(choices)}; }

Type choice_or_formula(Words choices) {
  return {.kind = Kind::choice_or_formula, .choices = std::move(choices)};
}

Type record(std::string_view title, std::vector<Key> keys) {
  return {.kind = Kind::record, .title = title, .keys = std::move(keys)};
}

Type or_record(Type scalar, std::string_view title, std::vector<Key> keys) {
  scalar.title = title;
  scalar.keys = std::move(keys);
  return scalar;
}

bool has_record_form(const Type& type) { return type.kind != Kind::record && !type.keys.empty(); }
Type record_form(const Type& type) { return record(type.title, type.keys); }

Type scalar_form(Type type) {
  type.keys.clear();
  return type;
}

Key required(std::string_view key, Type type, std::string_view help) {
  return {key, std::move(type), Presence::required, help};
}

Key optional(std::string_view key, Type type, std::string_view help) {
  return {key, std::move(type), Presence::optional, help};
}

Key alternative(std::string_view key, Type type, std::string_view help) {
  return {key, std::move(type), Presence::alternative, help};
}

Key defaulted(std::string_view key, Type type, std::string fallback, std::string_view help) {
  return {key, std::move(type), Presence::defaulted, help, std::move(fallback)};
}

Words key_names(const Type& record) {
  Words names;
  for (const Key& key : record.keys) names.push_back(key.name);
  return names;
}

Words alternatives(const Type& record) {
  Words names;
  for (const Key& key : record.keys) {
    if (key.presence == Presence::alternative) names.push_back(key.name);
  }
  return names;
}

std::string describe(const Type& type, Markup markup) {
  if (has_record_form(type))
    return describe(scalar_form(type), markup) + ", or " + describe(record_form(type), markup);
  const std::string item = type.item.empty() ? "" : describe(type.item[0], markup);
  switch (type.kind) {
    case Kind::number:
      return "a number" + describe(type.range) + (type.accepts_date ? ", or a date such as 2027-01-31" : "");
    case Kind::date:
      return "a date such as 2027-01-31";
    case Kind::whole_number:
      return "a whole number" + describe(type.range);
    case Kind::formula:
      return (markup == Markup::markdown ? "a number, formula or [array](#array)"
                                         : "a number, formula or array") +
             describe(type.range) + (type.is_of_temperature ? ", which may use temperature" : "");
    case Kind::schedule:
      return "a number or formula of t" + describe(type.range);
    case Kind::integrand:
      return "a formula";
    case Kind::flag:
      return "true or false";
    case Kind::choice:
      return listing(type.choices);
    case Kind::choice_or_formula:
      return listing(type.choices) + ", or a formula";
    case Kind::name:
      return "a name";
    case Kind::path:
      return "a path, absolute or from the case file's folder";
    case Kind::list:
      return fmt::format("a list{}, each {}", describe_length(type.range), item);
    case Kind::one_or_list:
      return item + ", or a list of those";
    case Kind::table:
    case Kind::constants:
    case Kind::functions:
      return fmt::format("a map{} by name, each {}", describe_length(type.range), item);
    case Kind::record:
      break;
  }
  const std::string words = type.choices.empty() ? "" : listing(type.choices) + ", or ";
  if (markup == Markup::markdown) return fmt::format("{0}a map of [{1}](#{1}) keys", words, type.title);
  return words + "a map with keys among " + listing(key_names(type), "and");
}

std::string reference_sections(const std::vector<Type>& records) {
  Words titles;
  std::string text;
  for (const Type& record : records) add_sections(record, titles, text);
  return text;
}

}  // namespace heptad::input
