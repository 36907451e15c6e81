// The vocabulary in which case keys are declared. The checks and their messages, the defaults of the resolved
// case, the key reference and the schema all follow from one declaration of each key.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "solvers/base/spelling.hpp"

namespace heptad::input {

inline constexpr double unbounded = std::numeric_limits<double>::infinity();

struct Range {
  double from = -unbounded;
  double to = unbounded;
  bool open = false;  // whether the ends are excluded

  bool holds(double value) const { return open ? from < value && value < to : from <= value && value <= to; }
};

inline constexpr Range positive{.from = 0, .open = true};
inline constexpr Range not_negative{.from = 0};

enum class Kind : std::uint8_t {
  number,  // a number or a constant formula
  whole_number,
  formula,    // a formula or an array
  schedule,   // a formula of the time, and never an array
  integrand,  // a formula of fields, which its reader parses
  date,       // as 2027-01-31; its number counts days from 1970
  flag,
  choice,
  choice_or_formula,
  name,
  path,
  list,
  one_or_list,  // a list, or its only item bare
  table,        // a map from the user's names to values of one type
  constants,    // a table of numbers that later formulas may use
  functions,    // a table of records, each a function that later formulas may call
  record,       // a map of declared keys
};

struct Key;

struct Type {
  Kind kind = Kind::number;
  Range range{};             // limits a number, a constant formula, or a list's or table's length
  Words choices{};           // in the order of their enumeration; for a record, words that may stand for it
  std::vector<Type> item;    // the one type of a list's or table's items
  std::string_view title{};  // a record's heading in the key reference
  std::vector<Key> keys;     // of a record, or of the map that may stand in place of a number or formula
  std::string_view main_key{};     // for a record, the key whose value may stand for all of it
  bool is_of_temperature = false;  // whether a formula may use `temperature`
  bool accepts_date = false;       // whether a date may stand in place of a number
};

// A case must give exactly one of a record's alternative keys.
enum class Presence : std::uint8_t { required, optional, defaulted, alternative };

struct Key {
  std::string_view name;
  Type type;
  Presence presence;
  std::string_view help;
  std::string fallback{};  // the default, in YAML
  Words companions{};      // if there are any, the key applies only beside one of them

  Key beside(Words keys) const;
};

Type number(Range range = {});
Type whole_number(Range range);
Type formula(Range range = {});
Type thermal_formula(Range range = {});
Type schedule(Range range);
Type integrand();
Type date();
Type number_or_date(Range range);
Type flag();
Type choice(Words choices);
Type choice_or_formula(Words choices);
Type name();
Type path();
Type list(Type item, Range length = {});
Type one_or_list(Type item);
Type table(Type item, Range length = {});
Type constants();
Type record(std::string_view title, std::vector<Key> keys);
Type or_record(Type scalar, std::string_view title, std::vector<Key> keys);

Key required(std::string_view key, Type type, std::string_view help);
Key optional(std::string_view key, Type type, std::string_view help);
Key alternative(std::string_view key, Type type, std::string_view help);
Key defaulted(std::string_view key, Type type, std::string fallback, std::string_view help);

Words words_of(const auto& names) { return {names.begin(), names.end()}; }

// The record that may stand in place of a number or formula, and that number or formula alone.
bool has_record_form(const Type& type);
Type record_form(const Type& type);
Type scalar_form(Type type);

Words key_names(const Type& record);
Words alternatives(const Type& record);

// Says what a type accepts, as in "a number above 0". In Markdown, a record links to its own section.
enum class Markup : std::uint8_t { plain, markdown };
std::string describe(const Type& type, Markup markup = Markup::plain);

inline constexpr std::array number_type_names{"float32", "float64", "int8",   "int16",  "int32", "int64",
                                              "uint8",   "uint16",  "uint32", "uint64", "bool"};

// The keys of an array, which may be given in place of any formula.
Type array_type();

// Returns the key reference in Markdown: a table for each record, nested records included.
std::string reference_sections(const std::vector<Type>& records);

// A document has this record if its selector has this choice, the key `with` is present and `without` absent.
struct Branch {
  std::string_view choice;
  Type record;
  std::string_view with{};
  std::string_view without{};
};

// The JSON Schema of documents whose selector picks among the branches.
std::string schema_text(const Key& selector, const std::vector<Branch>& branches);

}  // namespace heptad::input
