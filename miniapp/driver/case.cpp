// A case is read in stages: bytes to text, text to a tree, overrides, the tree checked against the
// declarations of its keys, and the checked values into plain structs.
#include "miniapp/driver/case.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "discretization/models/registry.hpp"
#include "discretization/schema/table_section.hpp"
#include "miniapp/driver/split.hpp"
#include "miniapp/input/yaml.hpp"

namespace heptad {
namespace input {
namespace {

constexpr int current_format = 1;
constexpr double max_frames = 1e6;

void check_count(const Value& interval, double end, double limit, std::string_view things) {
  if (end / interval.number() <= limit) return;
  interval.location.refuse(fmt::format("{} makes {:.3g} {} until the end at {}; at most {} are accepted",
                                       interval.number(), end / interval.number(), things, end, limit));
}

std::optional<TimeSpan> read_time(const Value& root, std::optional<double> latest_end) {
  const Value* const time = root.find("time");
  if (time == nullptr || (time->find("end") == nullptr && !latest_end)) return std::nullopt;
  TimeSpan span{latest_end ? *latest_end : (*time)["end"].number()};
  const Value* const step = time->find("step");
  if (step != nullptr) span.step = step->number();
  if (!latest_end) {
    if (step != nullptr) check_count(*step, span.end, max_steps, "steps");
    return span;
  }
  if (step != nullptr) span.end = std::min(span.end, max_steps * step->number());
  if (const Value* every = root["output"].find("every"))
    span.end = std::min(span.end, 0.99 * max_frames * every->number());
  return span;
}

Type format_type() { return whole_number({1}); }
Key model_key() {
  Words names;
  for (const ModelType& model : model_types()) names.push_back(model.name);
  return required("model", choice(names), "The equation to solve.");
}

Type output_type(const KeyTable& table) {
  Type type =
      record(table.output_title,
             {
                 optional("every", number(positive), "The time between the frames of a transient case."),
                 defaulted("formats", list(choice({"vtk", "hdf5"})), "[vtk, hdf5]",
                           "The formats of the fields; `[]` writes none."),
                 defaulted("checkpoints", flag(), "true",
                           "Whether a checkpoint goes with each output time of a transient case."),
                 defaulted("checkpoint_seconds", number(positive), "600",
                           "The longest wall-clock time between two checkpoints of a transient case."),
             });
  if (table.output_keys != nullptr) std::ranges::copy(table.output_keys(), std::back_inserter(type.keys));
  return type;
}

// Keys are checked in this order, so `parameters` and `tables` stand before every formula.
Type case_type(const KeyTable& table) {
  std::vector<Key> keys{
      defaulted("format", format_type(), std::to_string(current_format), "The version of the case format."),
      model_key(),
      defaulted("parameters", constants(), "{}",
                "Named constants for formulas. Each may use the others, in any order."),
      optional("tables", tables_type(), "Functions of one argument for formulas, such as `outdoor(t)`."),
  };
  for (const Key& key : table.keys()) keys.push_back(key);
  keys.push_back(defaulted("output", output_type(table), "{}", "When and how fields are written."));
  return record(table.title, keys);
}

// The format and the model are checked first. Otherwise a mistake in either would show as unknown keys.
const ModelType& model_of(const Node& root) {
  if (const Node* node = root.find("format")) {
    const Value format = check(*node, format_type(), "format");
    if (format.number() > current_format) {
      format.location.refuse(
          fmt::format("format {} needs a newer version of heptad; this one reads format {}", format.text,
                      current_format));
    }
  }
  if (root.shape != Shape::map) return model_types().front();
  Node alone{Shape::map, root.place};
  std::ranges::copy_if(root.items, std::back_inserter(alone.items), [&](const Node& entry) {
    return root.find("model") != nullptr ? entry.name == "model" : !suggestion(entry.name, {"model"}).empty();
  });
  return model_types()[check(alone, record("case", {model_key()}))["model"].whole_number()];
}

OutputRequest read_output(const Value& output, const std::optional<TimeSpan>& time) {
  const auto writes = [&](std::string_view format, const char* key = "formats") {
    return std::ranges::count(output[key].items, format, &Value::text) > 0;
  };
  OutputRequest request{.every = std::nullopt,
                        .vtk = writes("vtk"),
                        .hdf5 = writes("hdf5"),
                        .checkpoints = output["checkpoints"].flag(),
                        .checkpoint_seconds = output["checkpoint_seconds"].number()};
  if (output.find("gathers") != nullptr)
    request.gathers = {writes("hdf5", "gathers"), writes("segy", "gathers")};
  if (const Value* every = output.find("every")) {
    request.every = every->number();
    if (time) check_count(*every, time->end, max_frames, "frames");
  }
  return request;
}

std::vector<std::string> names_in(const Node& root, std::string_view section) {
  std::vector<std::string> names;
  if (const Node* map = root.find(section))
    std::ranges::transform(map->items, std::back_inserter(names), &Node::name);
  return names;
}

// A misspelt name in --set would add an unused parameter or material, and a sweep over it would do nothing.
template <class IsUsed>
void refuse_idle_additions(const Value* section, const std::vector<std::string>& in_file, IsUsed is_used) {
  if (section == nullptr) return;
  const Words declared = words_of(in_file);
  for (const Value& entry : section->items) {
    if (entry.location.place != "--set" || std::ranges::count(declared, entry.name) > 0 ||
        is_used(entry.name))
      continue;
    entry.location.refuse(
        fmt::format("the case neither declares nor uses this name{}; {}", suggestion(entry.name, declared),
                    declared.empty() ? "it has no " + section->name : "expected " + listing(declared)));
  }
}

bool places_material(const Value& root, std::string_view name) {
  return root["materials"].items.size() == 1 ||
         std::ranges::any_of(root["regions"].items, [&](const Value& region) {
           return region.find("material") != nullptr && region["material"].text == name;
         });
}

// Returns this rank's block, or nothing if the grid is not distributed.
std::optional<Box> block_of(const Value& root, const Grid& grid, const Case& the_case) {
  if (!the_case.comm.is_parallel()) return std::nullopt;
  const Box solved = read_crop(root, grid);
  try {
    return Partition(solved, grid.periodic(), the_case.comm).own();
  } catch (const InputError& fault) {
    the_case.grid_location.refuse(fault.what());
  }
}

// Returns the cells of `grid` that contain a block of its refinement `split`.
Box cells_under(Box block, const Grid& grid, const Grid& split) {
  for (int a = 0; a < 3; ++a) {
    const auto under = [&](int cell) { return grid.axes[a].cell_at(split.axes[a].faces[cell]); };
    block = block.with(a, under(block.lo[a]), under(block.hi[a] - 1) + 1);
  }
  return block;
}

bool accepts_array(const Type& type, std::span<const std::string> path) {
  if (type.kind == Kind::one_or_list)
    return accepts_array(type.item[0], path.subspan(!path.empty() && path[0].empty() ? 1 : 0));
  if (path.empty()) return type.kind == Kind::formula;
  if (!type.item.empty()) return accepts_array(type.item[0], path.subspan(1));
  const auto key = std::ranges::find(type.keys, path[0], &Key::name);
  return key != type.keys.end() && accepts_array(key->type, path.subspan(1));
}

}  // namespace

bool accepts_array(const std::vector<std::string>& path) {
  return std::ranges::any_of(model_types(), [&](const ModelType& model) {
    return std::ranges::any_of(model.tables,
                               [&](const KeyTable& table) { return accepts_array(case_type(table), path); });
  });
}

Value read_values(const std::string& text, const std::string& file_name,
                  const std::vector<std::string>& overrides, const SampleReader& read) {
  Node root = read_document(plain_text(text, file_name), file_name);
  if (root.shape == Shape::empty)
    SourceLocation{file_name, ""}.refuse("the file is empty; a case starts with 'model: heat'");
  const std::vector<std::string> parameters = names_in(root, "parameters");
  const std::vector<std::string> materials = names_in(root, "materials");
  if (root.shape == Shape::map) {
    for (const std::string& assignment : overrides) apply_override(root, assignment);
  }
  const ModelType& model = model_of(root);
  const KeyTable& table = model.tables[model.prepare != nullptr ? model.prepare(root) : 0];
  Value values = check(root, case_type(table), "", read);
  refuse_idle_additions(values.find("parameters"), parameters,
                        [&](std::string_view name) { return names_parameter(values, name); });
  refuse_idle_additions(values.find("materials"), materials,
                        [&](std::string_view name) { return places_material(values, name); });
  return values;
}

std::string key_reference(const Type& book_row) {
  std::vector<Type> records;
  std::string links;
  for (const ModelType& model : model_types()) {
    for (const KeyTable& table : model.tables) {
      records.push_back(case_type(table));
      links += fmt::format("[{}](#{}), ", table.subject, table.title);
    }
  }
  records.insert(records.end(), {array_type(), book_row});
  return "# Case keys\n\nEvery key of a case of\n" + links +
         "\nand every column of a [book](#book). [Case files](cases.md) explains the format with examples.\n"
         "Wherever a number stands, a formula of the parameters may stand too.\n\n"
         "`heptad schema` prints the same as a JSON Schema, which `cases/schema.json` holds too. An editor "
         "with\n"
         "yaml-language-server then completes and checks the keys of a case that begins with this line, in "
         "which the\n"
         "path starts from the case's folder:\n\n"
         "```yaml\n# yaml-language-server: $schema=../schema.json\n```\n\n"
         "The schema does not look into formulas, nor at how values bear on each other; `heptad check` "
         "does.\n\n"
         "This page and that file are generated from the declarations in each model's `input.cpp`, by\n"
         "`HEPTAD_UPDATE_DOCS=1 scripts/test -R CaseDocs`.\n" +
         reference_sections(records);
}

std::string case_schema() {
  std::vector<Branch> branches;
  for (const ModelType& model : model_types()) {
    for (const KeyTable& table : model.tables)
      branches.push_back({model.name, case_type(table), table.with, table.without});
  }
  return schema_text(model_key(), branches);
}

}  // namespace input

Case parse_split_case(const CaseSource& source, const Subdivision& subdivision, const Communicator& comm) {
  const auto& [text, file_name, overrides] = source;
  const input::FileSource data(std::filesystem::path(file_name).parent_path());
  input::Value root = input::read_values(text, file_name, overrides,
                                         [&](const input::Value& entry) { return data.table(entry); });
  Case result;
  result.name = std::filesystem::path(file_name).stem().string();
  const input::Value* const given = root.find("grid");
  const ModelType& model = model_types()[root["model"].whole_number()];
  Grid grid = given != nullptr ? input::read_grid(root, data) : Grid{};
  if (given == nullptr && model.implied_grid != nullptr) grid = model.implied_grid(root, data);
  if (model.align_grid != nullptr) model.align_grid(root, grid);
  result.grid_location = (given != nullptr ? *given : root).location;
  if (model.is_distributed) result.comm = comm;
  if (root.find("shots") != nullptr) result.shot_comm = std::exchange(result.comm, comm.apart());
  Grid split = input::split_grid(grid, subdivision, result.grid_location);
  if (subdivision.parts > 1) input::align_crop(root, grid);
  std::optional<Box> block = input::block_of(root, split, result);
  input::require_accepted_block(block.value_or(split.box()), result.grid_location);
  if (block) block = input::cells_under(*block, grid, split);
  result.data_files = data.load(root, grid, block, model.accepts_mirror_image);
  ModelInput read = model.read(root, std::move(split), data, result.comm);
  result.problem = std::move(read.problem);
  result.results = std::move(read.results);
  result.gathers = std::move(read.gathers);
  result.shots = std::move(read.shots);
  if (!result.shots.empty())
    result.problem->share_shots(divide_up(static_cast<int>(result.shots.size()), comm.count()));
  result.time = input::read_time(root, read.latest_end);
  std::vector<const Formula*> integrands(result.results.size());
  std::ranges::transform(result.results, integrands.begin(),
                         [](const ResultRequest& request) { return &request.integrand; });
  input::require_tables_cover_run(root, result.grid(), integrands);
  result.output = input::read_output(root["output"], result.time);
  result.resolved = input::to_yaml(root);
  return result;
}

Case parse_case(const std::string& text, const std::string& file_name,
                const std::vector<std::string>& overrides, const Communicator& comm) {
  return parse_split_case({text, file_name, overrides}, {}, comm);
}

Case read_case(const std::filesystem::path& file, const std::vector<std::string>& overrides,
               const Communicator& comm) {
  return parse_case(input::read_bytes(file), file.string(), overrides, comm);
}

}  // namespace heptad
