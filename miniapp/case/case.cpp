// A case is read in stages: bytes to text, text to a tree, overrides, the tree checked against the
// declarations of its keys, and the checked values into plain structs.
#include "miniapp/case/case.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "miniapp/case/sections.hpp"
#include "miniapp/case/text.hpp"

namespace heptad {
namespace input {
namespace {

constexpr int current_format = 1;
constexpr double max_steps = 1e9;
constexpr double max_frames = 1e6;

Type format_type() { return whole_number({1}); }
Type model_type() {
  return choice({"heat"}, {"effective_conductivity", "flow", "wave", "option", "diffusion"});
}

Type output_type() {
  return record("output",
                {
                    optional("every", number(positive), "The time between the frames of a transient case."),
                    defaulted("formats", list(choice({"vtk", "hdf5"})), "[vtk, hdf5]",
                              "The formats of the fields; `[]` writes none."),
                });
}

// Keys are checked in this order, so `parameters` stands before every formula.
Type case_type() {
  std::vector<Key> keys{
      defaulted("format", format_type(), std::to_string(current_format), "The version of the case format."),
      required("model", model_type(), "The equation to solve."),
      defaulted("parameters", constants(), "{}",
                "Named constants for formulas. Each may use those before it."),
  };
  for (const Key& key : heat_keys()) keys.push_back(key);
  keys.push_back(defaulted("output", output_type(), "{}", "When and how fields are written."));
  return record("case", keys, {"contacts", "face_mean"});
}

// Another format or model has other keys, and calling those unknown would hide the cause.
void check_format_and_model(const Node& root) {
  if (const Node* node = root.find("format")) {
    const Value format = check(*node, format_type(), "format");
    if (format.number() > current_format) {
      format.origin.refuse(fmt::format("format {} needs a newer version of heptad; this one reads format {}",
                                       format.text, current_format));
    }
  }
  if (const Node* model = root.find("model")) check(*model, model_type(), "model");
}

void check_count(const Value& interval, double end, double limit, std::string_view things) {
  if (end / interval.number() <= limit) return;
  interval.origin.refuse(fmt::format("{} makes {:.3g} {} until the end at {}; at most {} are accepted",
                                     interval.number(), end / interval.number(), things, end, limit));
}

TimeSpan read_time(const Value& time) {
  const TimeSpan span{time["end"].number(), time["step"].number()};
  check_count(time["step"], span.end, max_steps, "steps");
  return span;
}

OutputRequest read_output(const Value& output, const std::optional<TimeSpan>& time) {
  const auto writes = [&](std::string_view format) {
    return std::ranges::count(output["formats"].items, format, &Value::text) > 0;
  };
  OutputRequest request{.every = std::nullopt, .vtk = writes("vtk"), .hdf5 = writes("hdf5")};
  if (const Value* every = output.find("every")) {
    request.every = every->number();
    if (time) check_count(*every, time->end, max_frames, "frames");
  }
  return request;
}

Value read_values(const std::string& text, const std::string& file_name,
                  const std::vector<std::string>& overrides) {
  Node root = read_document(plain_text(text, file_name), file_name);
  if (root.shape == Shape::empty)
    Origin{file_name, ""}.refuse("the file is empty; a case starts with 'model: heat'");
  if (root.shape == Shape::map) {
    for (const std::string& assignment : overrides) apply_override(root, assignment);
  }
  check_format_and_model(root);
  return check(root, case_type());
}

}  // namespace

std::string key_reference() {
  return "# Case keys\n\n"
         "Every key of a case file. [Case files](cases.md) explains the format with examples.\n"
         "Wherever a number stands, a formula of the parameters may stand too.\n\n"
         "This page is generated from the declarations in `miniapp/case/`. To regenerate it, run the tests "
         "with\n"
         "`HEPTAD_UPDATE_DOCS=1` in the environment.\n" +
         reference_sections(case_type());
}

}  // namespace input

Case parse_case(const std::string& text, const std::string& file_name,
                const std::vector<std::string>& overrides) {
  const input::Value root = input::read_values(text, file_name, overrides);
  Case result;
  result.name = std::filesystem::path(file_name).stem().string();
  result.heat = input::read_heat_problem(root);
  if (const input::Value* time = root.find("time")) result.time = input::read_time(*time);
  result.results = input::read_results(root["results"], result.heat.grid, root["boundaries"]);
  result.output = input::read_output(root["output"], result.time);
  result.resolved = input::to_yaml(root);
  result.grid_origin = root["grid"].origin;
  return result;
}

Case read_case(const std::filesystem::path& file, const std::vector<std::string>& overrides) {
  return parse_case(input::read_bytes(file), file.string(), overrides);
}

}  // namespace heptad
