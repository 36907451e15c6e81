// Times every graph algorithm in every structure, and judges the rules that choose among them. A time runs
// from compressed rows on the back end to the printed facts, so it includes conversion and allocation.
#include <fmt/format.h>

#include <cmath>
#include <map>
#include <ranges>

#include "miniapp/bench/bench.hpp"
#include "miniapp/bench/generated.hpp"
#include "miniapp/bench/measure.hpp"
#include "solvers/graph/algorithms.hpp"

namespace heptad {
namespace {

constexpr double close_to_best = 1.15;

class StorageContest {
 public:
  StorageContest(Context& context, BenchReport& report) : context_(context), report_(report) {
    for (const char* name : graph::storage_names) times_.columns.push_back({name, name, "{:.3f}"});
  }

  // all_pairs takes `small` instead, and is left out if that is too large.
  void add(const std::string& name, const HostCsr& matrix, const HostCsr& small, bool with_rows = false);
  void finish();

 private:
  BenchRow compare(const std::string& name, const graph::Graph& loaded, const graph::Algorithm& algorithm,
                   int source);
  bool is_worth_timing(const graph::Graph& loaded, graph::Storage storage) const;

  Context& context_;
  BenchReport& report_;
  BenchTable graphs_{"graphs",
                     "The graphs, with their arcs as given",
                     {{"graph", "graph"},
                      {"vertices", "vertices"},
                      {"arcs", "arcs"},
                      {"longest", "longest list"},
                      {"sliced_slots", "sliced slots"},
                      {"diagonals", "diagonals"},
                      {"directed", "directed"}}};
  BenchTable times_{"graph_times",
                    "Milliseconds in each structure, with conversion",
                    {{"graph", "graph"},
                     {"algorithm", "algorithm"},
                     {"best", "best"},
                     {"chosen", "chosen"},
                     {"ratio", "ratio", "{:.2f}"}}};
  std::map<std::string, std::vector<double>> ratios_;  // of the chosen time to the best, by algorithm
};

// A structure that is nearly all padding cannot win, and filling it would take most of the benchmark's time.
bool StorageContest::is_worth_timing(const graph::Graph& loaded, graph::Storage storage) const {
  const double useful = 200.0 * (loaded.arcs() + 1.0 * loaded.vertices());
  const double room = 0.5 * static_cast<double>(context_.available_bytes());
  return !objection(loaded, storage) && bytes_of(loaded, storage) <= std::min(std::max(useful, 1e7), room);
}

// The row has the time of a pass in the chosen structure. Its error is the largest difference of any fact
// between structures, which should be none.
BenchRow StorageContest::compare(const std::string& name, const graph::Graph& loaded,
                                 const graph::Algorithm& algorithm, int source) {
  const graph::Storage chosen = choose_storage(algorithm, loaded).storage;
  const auto run = [&](graph::Storage storage) {
    return algorithm.run(graph::StoredGraph(loaded, storage), {source});
  };
  const graph::Result expected = run(graph::Storage::csr);
  BenchRow row;
  row.name = fmt::format("graph.{}.{}", algorithm.name, name);
  std::array<double, graph::storage_names.size()> ms{};
  for (std::size_t n = 0; n < ms.size(); ++n) {
    const auto storage = static_cast<graph::Storage>(n);
    // An undirected graph's columns are its rows, and a second time for the same work would only add noise.
    if (storage == graph::Storage::csc && !loaded.is_directed) {
      ms[n] = ms[static_cast<std::size_t>(graph::Storage::csr)];
      continue;
    }
    const auto run_and_check = [&] {
      const std::vector<graph::Fact> facts = run(storage).facts;
      for (std::size_t k = 0; k < facts.size(); ++k) {
        const double value = expected.facts[k].value;
        if (facts[k].value != value) row.error = std::max(row.error, std::fabs(facts[k].value / value - 1));
      }
    };
    const bool is_timed =
        storage == chosen || storage == graph::Storage::csr || is_worth_timing(loaded, storage);
    ms[n] = is_timed ? median_ms(context_, run_and_check, [] {}, context_.on_gpu() ? 20 : 3) : INFINITY;
  }
  const auto best = std::ranges::min_element(ms) - ms.begin();
  row.ms = ms[static_cast<std::size_t>(chosen)];
  ratios_[algorithm.name].push_back(row.ms / ms[best]);
  auto& cells = times_.rows.emplace_back(std::vector<BenchTable::Cell>{
      name, algorithm.name, graph::storage_names[best], name_of(chosen), row.ms / ms[best]});
  for (const double time : ms) cells.push_back(std::isinf(time) ? BenchTable::Cell() : time);
  row.ms /= expected.passes;
  return row;
}

void StorageContest::add(const std::string& name, const HostCsr& matrix, const HostCsr& small,
                         bool with_rows) {
  const double copy_rate = with_rows ? copy_bytes_per_ms(context_) : 0;
  const int source = static_cast<int>(std::ranges::max(std::views::iota(0, matrix.rows()), {},
                                                       [&](int v) { return matrix.columns_of(v).size(); }));
  std::map<std::pair<graph::Form, bool>, graph::Graph> forms;
  for (const graph::Algorithm& algorithm : graph::algorithms) {
    std::optional<graph::Graph> of_small;
    if (algorithm.run == graph::all_pairs) {
      if (graph::work_of_all_pairs(small.rows(), small.entries()) > (context_.on_gpu() ? 3e8 : 1e7)) continue;
      of_small.emplace(context_, small, algorithm.form, true);
    }
    const graph::Graph& loaded = of_small
                                     ? *of_small
                                     : forms
                                           .try_emplace({algorithm.form, algorithm.uses_weights}, context_,
                                                        matrix, algorithm.form, algorithm.uses_weights)
                                           .first->second;
    BenchRow row = compare(name, loaded, algorithm, source);
    report_.judge(row.name, row.error, 0);
    if (!with_rows) continue;
    row.floor_ms = (4.0 * loaded.arcs() + 20.0 * loaded.vertices()) / copy_rate;
    report_.rows.push_back(row);
  }
  const graph::Graph& given = forms.at({graph::Form::outgoing, false});
  const bool is_stencil = !objection(given, graph::Storage::stencil);
  graphs_.rows.push_back({name, 1.0 * given.vertices(), 1.0 * given.arcs(), 1.0 * given.leaving.longest,
                          static_cast<double>(given.leaving.sliced_slots),
                          is_stencil ? static_cast<double>(given.diagonals.size()) : BenchTable::Cell(),
                          given.is_directed ? "yes" : "no"});
}

void StorageContest::finish() {
  BenchTable rules{"graph_rules",
                   "How often the chosen structure is within 15 % of the best",
                   {{"algorithm", "algorithm"},
                    {"graphs", "graphs"},
                    {"within", "within"},
                    {"share", "share", "{:.2f}"},
                    {"worst_ratio", "worst ratio", "{:.2f}"}}};
  const auto add_row = [&](const char* name, const std::vector<double>& ratios) {
    const auto count = static_cast<double>(ratios.size());
    const auto within =
        static_cast<double>(std::ranges::count_if(ratios, [](double r) { return r <= close_to_best; }));
    if (count > 0) rules.rows.push_back({name, count, within, within / count, std::ranges::max(ratios)});
  };
  std::vector<double> all;
  for (const graph::Algorithm& algorithm : graph::algorithms) {
    const std::vector<double>& ratios = ratios_[algorithm.name];
    add_row(algorithm.name, ratios);
    all.insert(all.end(), ratios.begin(), ratios.end());
  }
  add_row("all", all);
  times_.notes = {"A structure has no time if it cannot hold the graph, or would be nearly all padding.",
                  "all_pairs takes a smaller graph of each generated kind, and leaves out large files."};
  report_.tables.insert(report_.tables.end(), {graphs_, times_, rules});
}

}  // namespace

void bench_graph(Context& context, const BenchRequest& request, BenchReport& report) {
  StorageContest contest(context, report);
  for (const NamedMatrix& given : request.graphs) {
    // Most matrices have negative entries, which distances would refuse.
    HostCsr arcs = given.matrix;
    for (double& weight : arcs.values) weight = std::min(std::fabs(weight), 1e270);
    contest.add(given.name, arcs, arcs);
  }
  if (!request.graphs.empty()) return contest.finish();

  const int side = request.grid.value_or(context.on_gpu() ? 102 : 32);
  const int small_side = std::min(side, context.on_gpu() ? 12 : 6);
  const auto cube = [](int n) { return n * n * n; };
  require_memory(context, 1500.0 * cube(side), 1000.0 * cube(side));
  const auto add = [&](const char* name, const auto& generate, bool with_rows = false) {
    contest.add(name, generate(side), generate(small_side), with_rows);
  };
  add("power_law", [&](int n) { return power_law_matrix(cube(n)); }, true);
  if (!request.is_brief) {
    add("grid", [&](int n) { return block_matrix(n, 1); });
    add("road", [&](int n) { return road_matrix(static_cast<int>(std::sqrt(0.5 * cube(n)))); });
    add("random", [&](int n) { return random_matrix(cube(n) / 2); });
    add("dense", [&](int n) { return band_matrix(20 * n, 20 * n); });
    add("banded", [&](int n) { return band_matrix(cube(n) / 8, 128); });
  }
  contest.finish();
}

}  // namespace heptad
