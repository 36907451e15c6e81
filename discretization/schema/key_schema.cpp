// The declarations as a JSON Schema of draft 7, with a definition for each record. It accepts whatever the
// reader does. Text may be a formula wherever a number stands, so only plain numbers are held to their range.
#include <cmath>
#include <nlohmann/json.hpp>

#include "discretization/schema/keys.hpp"
#include "discretization/schema/node.hpp"

namespace heptad::input {
namespace {

using Json = nlohmann::ordered_json;

Json any_of(const std::vector<Json>& schemas) { return {{"anyOf", schemas}}; }

// Writes a whole number as 2, not 2.0.
Json plain(double number) {
  return number == std::round(number) && std::abs(number) < 1e15 ? Json(std::llround(number)) : Json(number);
}

// Types a scalar as an editor does: `8` is a number, and `true` a flag.
Json scalar_of(std::string_view text) {
  const Json value = Json::parse(text, nullptr, /*allow_exceptions=*/false);
  return value.is_discarded() ? Json(text) : value;
}

Json default_of(const Node& node) {
  if (node.shape == Shape::scalar) return scalar_of(node.text);
  Json value = node.shape == Shape::list ? Json::array() : Json::object();
  for (const Node& item : node.items)
    (node.shape == Shape::list ? value[value.size()] : value[item.name]) = default_of(item);
  return value;
}

Json within(Json schema, const Range& range, const char* lower_key, const char* upper_key) {
  if (range.from != -unbounded) schema[lower_key] = plain(range.from);
  if (range.to != unbounded) schema[upper_key] = plain(range.to);
  return schema;
}

Json number_or_text(const char* number, const Range& range = {}) {
  const Json schema{{"type", Json::array({number, "string"})}};
  return range.open ? within(schema, range, "exclusiveMinimum", "exclusiveMaximum")
                    : within(schema, range, "minimum", "maximum");
}

Json enumeration(const Words& choices) {
  Json values = Json::array();
  for (const std::string_view choice : choices) {
    values.push_back(scalar_of(choice));
    if (!values.back().is_string()) values.push_back(choice);
  }
  return {{"enum", values}};
}

std::vector<Json> each_required(const Words& keys) {
  std::vector<Json> schemas;
  for (const std::string_view key : keys) schemas.push_back({{"required", Json::array({key})}});
  return schemas;
}

class Definitions {
 public:
  Json schema_of(const Type& type) {
    if (has_record_form(type)) return any_of({schema_of(scalar_form(type)), schema_of(record_form(type))});
    switch (type.kind) {
      case Kind::date:
        return {{"type", "string"}, {"pattern", R"(^\d{4}-\d\d-\d\d$)"}};
      case Kind::number:
      case Kind::schedule:
      case Kind::integrand:
        return number_or_text("number", type.range);
      case Kind::whole_number:
        return number_or_text("integer", type.range);
      case Kind::formula:
        return any_of({number_or_text("number", type.range), schema_of(array_type())});
      case Kind::flag:
        return any_of(
            {{{"type", "boolean"}},
             {{"type", "string"},
              {"pattern", "^([Tt]rue|TRUE|[Ff]alse|FALSE|[Yy]es|YES|[Nn]o|NO|[Oo]n|ON|[Oo]ff|OFF)$"}}});
      case Kind::choice:
        return enumeration(type.choices);
      case Kind::choice_or_formula:
        // A single word is a misspelt choice, unless it is a variable.
        return any_of(
            {enumeration(type.choices),
             {{"type", Json::array({"number", "string"})}, {"pattern", "\\W|^([xyzt]|pi|\\d.*)$"}}});
      case Kind::name:
      case Kind::path:
        return {{"type", Json::array({"string", "number", "boolean"})}};
      case Kind::list:
        return list_of(type);
      case Kind::one_or_list:
        return any_of({schema_of(type.item[0]), list_of(type)});
      case Kind::table:
      case Kind::constants:
      case Kind::functions:
        return within({{"type", "object"}, {"additionalProperties", schema_of(type.item[0])}}, type.range,
                      "minProperties", "maxProperties");
      case Kind::record:
        break;
    }
    const std::string title(type.title);
    if (!records_.contains(title)) {
      const Json record = record_of(type);
      records_[title] = record;
    }
    const Json reference{{"$ref", "#/definitions/" + title}};
    if (!type.main_key.empty()) return any_of({{{"type", "string"}}, {{"type", "number"}}, reference});
    return type.choices.empty() ? reference : any_of({enumeration(type.choices), reference});
  }

  const Json& records() const { return records_; }

 private:
  Json list_of(const Type& type) {
    return within({{"type", "array"}, {"items", schema_of(type.item[0])}}, type.range, "minItems",
                  "maxItems");
  }

  Json property_of(const Key& key) {
    Json property{{"description", key.help}};
    if (key.presence == Presence::defaulted) property["default"] = default_of(default_node(key.fallback, ""));
    // Draft 7 ignores whatever stands beside a reference.
    const Json schema = schema_of(key.type);
    property.update(schema.contains("$ref") ? Json{{"allOf", Json::array({schema})}} : schema);
    return property;
  }

  Json record_of(const Type& type) {
    Json record{{"type", "object"}, {"additionalProperties", false}};
    for (const Key& key : type.keys) {
      record["properties"][std::string(key.name)] = property_of(key);
      if (!key.companions.empty())
        record["dependencies"][std::string(key.name)].update(any_of(each_required(key.companions)));
      if (key.presence != Presence::required) continue;
      if (key.companions.empty()) record["required"].push_back(key.name);
      for (const std::string_view companion : key.companions)
        record["dependencies"][std::string(companion)]["required"].push_back(key.name);
    }
    if (const Words options = alternatives(type); !options.empty()) record["oneOf"] = each_required(options);
    return record;
  }

  Json records_ = Json::object();
};

}  // namespace

std::string schema_text(const Key& selector, const std::vector<Branch>& branches) {
  Definitions definitions;
  const std::string name(selector.name);
  Json schema{{"$schema", "http://json-schema.org/draft-07/schema#"},
              {"title", "A case of heptad"},
              {"type", "object"},
              {"required", Json::array({name})}};
  schema["properties"][name] = {{"description", selector.help}};
  schema["properties"][name].update(definitions.schema_of(selector.type));
  for (const Branch& branch : branches) {
    Json condition{{"required", Json::array({name})}};
    condition["properties"][name]["const"] = branch.choice;
    if (!branch.with.empty()) condition["required"].push_back(branch.with);
    if (!branch.without.empty()) condition["not"]["required"].push_back(branch.without);
    schema["allOf"].push_back({{"if", condition}, {"then", definitions.schema_of(branch.record)}});
  }
  schema["definitions"] = definitions.records();
  return schema.dump(1) + '\n';
}

}  // namespace heptad::input
