// heptad graph: one algorithm on the graph in a file, in the structure that is asked for or that rules
// choose.
#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "heptad/errors.hpp"
#include "miniapp/commands/commands.hpp"
#include "miniapp/commands/machine.hpp"
#include "miniapp/commands/matrix_input.hpp"
#include "solvers/base/phrases.hpp"
#include "solvers/graph/algorithms.hpp"

namespace heptad {
namespace {

constexpr double most_work_of_all_pairs = 1e11;

// No algorithm keeps more for a vertex. The spanner comes nearest, with up to 31 ancestors.
constexpr double most_bytes_for_a_vertex = 192;

struct GraphInput {
  std::string name;
  HostCsr arcs;
  int first_number;  // the file's number of vertex 0

  explicit GraphInput(MatrixInput input)
      : name(input.path.string()),
        arcs(input.take_graph("graph")),
        first_number(input.file.format == "edge list" ? 0 : 1) {}
};

// An edge list need not use every number from 0 on. Returns the first that it uses.
int first_vertex(const GraphInput& input, Console& console) {
  if (input.first_number > 0) return 0;
  std::vector<bool> is_named(input.arcs.rows());
  for (int tail = 0; tail < input.arcs.rows(); ++tail) {
    for (const int head : input.arcs.columns_of(tail)) is_named[tail] = is_named[head] = true;
  }
  if (const Count unnamed = std::ranges::count(is_named, false); unnamed > 0) {
    console.note(
        fmt::format("no edge names {} of the numbers from 0 to {}; each counts as an isolated vertex",
                    unnamed, input.arcs.rows() - 1));
  }
  return static_cast<int>(std::ranges::find(is_named, true) - is_named.begin());
}

int source_in(const GraphInput& input, std::optional<int> number, Console& console) {
  const int first = first_vertex(input, console);
  if (!number) return first;
  const int vertex = *number - input.first_number;
  if (vertex >= 0 && vertex < input.arcs.rows()) return vertex;
  throw InputError(fmt::format("--source: found {}; the vertices of {} are numbered from {} to {}", *number,
                               input.name, input.first_number, input.arcs.rows() - 1 + input.first_number));
}

void check_weights(const GraphInput& input, const graph::Algorithm& algorithm) {
  // No path or forest has more edges than there are vertices, and no sum more paths than there are pairs.
  constexpr double heaviest = 1e270;
  const bool adds_paths = algorithm.run != graph::forest;
  const HostCsr& arcs = input.arcs;
  for (int tail = 0; tail < arcs.rows(); ++tail) {
    for (int n = arcs.starts[tail]; n < arcs.starts[tail + 1]; ++n) {
      const double weight = arcs.values[n];
      if (arcs.columns[n] == tail || (std::fabs(weight) <= heaviest && (weight >= 0 || !adds_paths)))
        continue;
      throw InputError(fmt::format(
          "{}: the arc from {} to {} has the {}weight {}; {} takes weights from {} to {}", input.name,
          tail + input.first_number, arcs.columns[n] + input.first_number, weight < 0 ? "negative " : "",
          weight, algorithm.name, adds_paths ? 0 : -heaviest, heaviest));
    }
  }
}

void check_size_for_all_pairs(const GraphInput& input) {
  const double work = graph::work_of_all_pairs(input.arcs.rows(), input.arcs.entries());
  if (work <= most_work_of_all_pairs) return;
  throw InputError(fmt::format(
      "{}: too large for all_pairs: vertices x (vertices + arcs) is {:.3g}, and at most {:.0e} is "
      "accepted; use distances with --source for the vertices that matter",
      input.name, work, most_work_of_all_pairs));
}

// A structure that the rules choose gives way to csr if it does not fit. One that the user names is refused.
graph::Choice storage_for(const graph::Graph& loaded, const GraphOptions& options) {
  const double room =
      static_cast<double>(loaded.context.available_bytes()) - most_bytes_for_a_vertex * loaded.vertices();
  const auto fits = [&](graph::Storage storage) {
    return storage == graph::Storage::csr || bytes_of(loaded, storage) <= room;
  };
  if (!options.storage) {
    graph::Choice choice = choose_storage(graph::algorithms[options.algorithm], loaded);
    if (fits(choice.storage)) return choice;
    return {graph::Storage::csr, fmt::format("{} would not fit in memory", name_of(choice.storage))};
  }
  const auto asked = static_cast<graph::Storage>(*options.storage);
  std::vector<const char*> possible;
  for (std::size_t n = 0; n < graph::storage_names.size(); ++n) {
    const auto storage = static_cast<graph::Storage>(n);
    if (!objection(loaded, storage) && fits(storage)) possible.push_back(name_of(storage));
  }
  const auto refusal = [&](const std::string& fault) {
    return fmt::format("--storage {}: {}; these can hold it: {}", name_of(asked), fault,
                       fmt::join(possible, ", "));
  };
  if (const auto fault = objection(loaded, asked)) throw InputError(refusal(*fault));
  if (fits(asked)) return {asked, "--storage names it"};
  throw MachineError(refusal(fmt::format("the graph would take {} of memory, and there is room for {}",
                                         bytes_text(std::min(bytes_of(loaded, asked), 1e19)),
                                         bytes_text(std::max(room, 0.0)))));
}

bool is_whole(double value) { return value == std::floor(value) && std::fabs(value) < 0x1p53; }

// A row for each vertex, with an empty cell where it has no value. A result that brings its own column of
// vertices is a list of edges, and has rows only for those.
void write_values(const std::filesystem::path& path, const graph::Result& result, int first_number) {
  const bool lists_edges = std::string_view(result.columns[0].name) == "vertex";
  std::string heading = lists_edges ? "" : ",vertex";
  std::vector<std::vector<double>> columns;
  columns.reserve(result.columns.size());
  for (const graph::Column& column : result.columns) {
    heading += std::string(",") + column.name;
    columns.push_back(column.values.to_host());
  }
  write_lines(path, static_cast<int>(columns[0].size()), [&](int vertex) {
    std::string text = vertex == 0 ? heading.substr(1) + '\n' : "";
    if (lists_edges && std::isinf(columns[0][vertex])) return text;
    if (!lists_edges) text += fmt::format("{},", vertex + first_number);
    for (std::size_t n = 0; n < columns.size(); ++n) {
      const double value = columns[n][vertex] + (result.columns[n].holds_vertices ? first_number : 0);
      text += std::isinf(value) ? "," : fmt::format("{},", value);
    }
    text.back() = '\n';
    return text;
  });
}

std::string report_of(const nlohmann::ordered_json& facts) {
  std::vector<TableRow> rows;
  for (const auto& [name, value] : facts.items()) {
    if (value.is_number_float()) {
      rows.push_back(
          {name, fmt::format(fmt::runtime(name == "ms" ? "{:.3f}" : "{:.12g}"), value.get<double>())});
    } else if (name != "algorithm") {
      rows.push_back({name, value.is_string() ? value.get<std::string>() : value.dump()});
    }
  }
  return table_text(rows, "<<");
}

}  // namespace

ExitStatus graph_command(const GraphOptions& options, Console& console) {
  const graph::Algorithm& algorithm = graph::algorithms[options.algorithm];
  if (options.source && !algorithm.has_source)
    throw InputError(fmt::format("--source: {} has none; bfs, distances and spanner do", algorithm.name));
  if (options.values) require_writable(*options.values, "--values", {options.file});
  const GraphInput input{MatrixInput(options.file)};
  const graph::Request request{source_in(input, options.source, console), options.values.has_value()};
  if (algorithm.uses_weights) check_weights(input, algorithm);
  if (algorithm.run == graph::all_pairs) check_size_for_all_pairs(input);

  Context context(choose_backend(options.backend, console));
  const graph::Graph loaded(context, input.arcs, algorithm.form, algorithm.uses_weights);
  const graph::Choice choice = storage_for(loaded, options);
  const Stopwatch stopwatch;
  const graph::Result result = algorithm.run(graph::StoredGraph(loaded, choice.storage), request);
  const double ms = 1e3 * stopwatch.seconds();
  if (options.values) write_values(*options.values, result, input.first_number);

  nlohmann::ordered_json facts{{"algorithm", algorithm.name}, {"vertices", loaded.vertices()}};
  const bool follows_arcs =
      algorithm.form == graph::Form::outgoing || algorithm.form == graph::Form::incoming;
  facts[follows_arcs ? "arcs" : "edges"] =
      loaded.arcs() / (algorithm.form == graph::Form::undirected ? 2 : 1);
  if (algorithm.has_source) facts["source"] = request.source + input.first_number;
  for (const auto& [name, value, is_vertex] : result.facts) {
    facts[name] = value;
    if (is_whole(value)) facts[name] = static_cast<Count>(value) + (is_vertex ? input.first_number : 0);
  }
  facts["storage"] = name_of(choice.storage);
  facts["reason"] = choice.reason;
  facts["device"] = context.device_name();
  facts["ms"] = ms;
  console.print(options.json ? facts.dump(2) + '\n'
                             : fmt::format("{} of {}\n{}", algorithm.name, input.name, report_of(facts)));
  return ExitStatus::done;
}

}  // namespace heptad
