#include "miniapp/command_line.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <charconv>
#include <sstream>

#include "heptad/errors.hpp"
#include "miniapp/commands/commands.hpp"
#include "miniapp/driver/case.hpp"
#include "miniapp/price/price.hpp"
#include "solvers/base/spelling.hpp"
#include "solvers/blocks/eigenvalues.hpp"
#include "solvers/graph/algorithms.hpp"

namespace heptad {
namespace {

constexpr const char* exit_statuses =
    "Exit status: 0 done, 1 an expected result was missed, 2 bad input, 3 the numerics failed,\n"
    "4 the machine failed (memory, disk, device).";

void add_backend_option(CLI::App& command, std::optional<Backend>& backend) {
  const auto choose = [&backend](const std::string& name) {
    if (name != "auto") backend = name == name_of(Backend::cuda) ? Backend::cuda : Backend::cpu;
  };
  command
      .add_option_function<std::string>("--backend", choose,
                                        "Where to compute; auto, the default, prefers the GPU")
      ->check(CLI::IsMember({"auto", "cpu", "cuda"}))
      ->option_text("auto|cpu|cuda");
}

void add_case_options(CLI::App& command, CaseOptions& options) {
  add_backend_option(command, options.backend);
  const auto add_override = [&options](const std::string& text) { options.overrides.push_back(text); };
  // Overrides are taken one at a time, since CLI11 would split a list option at brackets and commas.
  command
      .add_option_function<std::string>("--set", add_override, "Change one key of the case; may be repeated")
      ->trigger_on_parse()
      ->option_text("KEY.PATH=VALUE");
}

// `take` is given the place of the word.
void add_words(CLI::App& command, const std::string& option, const std::vector<std::string>& words,
               const std::function<void(std::size_t)>& take, const std::string& help) {
  const auto choose = [take, words](const std::string& word) {
    take(std::ranges::find(words, word) - words.begin());
  };
  command.add_option_function<std::string>(option, choose, help)
      ->check(CLI::IsMember(words))
      ->option_text(CLI::detail::join(words, "|"));
}

// The names are in the order of the enumeration.
template <class Choice, class Target, std::size_t count>
void add_choice(CLI::App& command, const std::string& option, Target& target,
                const std::array<const char*, count>& names, const std::string& help) {
  add_words(
      command, option, {names.begin(), names.end()},
      [&target](std::size_t n) { target = static_cast<Choice>(n); }, help);
}

// CLI11 would read 010 as eight, and refuse 1e3.
template <class Number, class Target>
void add_number(CLI::App& command, const std::string& option, Target& target, double least, double most,
                const std::string& help) {
  const auto read = [&target, option, least, most](const std::string& text) {
    double value = 0;
    const auto [end, fault] = std::from_chars(text.data(), text.data() + text.size(), value);
    constexpr bool whole = std::is_integral_v<Number>;
    if (fault != std::errc() || end != text.data() + text.size() || std::isnan(value) || value < least ||
        value > most || (whole && value != std::floor(value))) {
      throw InputError(fmt::format("{}: found '{}'; expected a {}number from {:.10g} to {:.10g}", option,
                                   text, whole ? "whole " : "", least, most));
    }
    target = static_cast<Number>(value);
  };
  command.add_option_function<std::string>(option, read, help)
      ->option_text(std::is_integral_v<Number> ? "N" : "X");
}

template <class Path>
CLI::Option* add_path(CLI::App& command, const std::string& option, Path& path, const std::string& help) {
  return command
      .add_option_function<std::string>(
          option, [&path](const std::string& text) { path = text; }, help)
      ->option_text("FILE");
}

void add_block_options(CLI::App& command, std::optional<int>& block, double& compression) {
  add_number<int>(command, "--block", block, 1, 1e6, "The rows of a block; by default the fewest that fit");
  add_number<double>(command, "--compression", compression, 0, 1e-2,
                     "Drop the singular values below this share of a block's norm, to save memory");
}

// Each command keeps its arguments in this object, and runs once the whole line has been parsed.
class CommandLine {
 public:
  CommandLine(Console& console, const Stopwatch& since_launch, const Communicator& comm)
      : console_(console), comm_(comm) {
    app_.set_version_flag("--version", "heptad " HEPTAD_VERSION, "Print the version and exit");
    app_.require_subcommand(0, 1);
    app_.footer(exit_statuses);
    add_run(since_launch);
    add_check();
    add_verify();
    add_converge();
    add_price();
    add_solve(since_launch);
    add_eigen();
    add_quadratic();
    add_inspect();
    add_graph();
    add_bench();
    add_schema();
  }

  // CLI11 takes the arguments from the back.
  ExitStatus execute(std::vector<std::string> reversed_arguments) {
    if (!reversed_arguments.empty()) require_command(reversed_arguments.back());
    try {
      app_.parse(reversed_arguments);
    } catch (const CLI::Success& help_or_version) {
      std::ostringstream text;
      app_.exit(help_or_version, text);
      console_.print(text.str());
      return ExitStatus::done;
    } catch (const CLI::ParseError& error) {
      refuse(error.what());
    }
    if (app_.get_subcommands().empty()) refuse("no command was given");
    return status_;
  }

 private:
  [[noreturn]] void refuse(const std::string& fault) const {
    std::string command = "heptad";
    for (const CLI::App* given : app_.get_subcommands()) command += ' ' + given->get_name();
    throw InputError(fault + "; see " + command + " --help");
  }

  void require_command(const std::string& word) const {
    Words known;
    for (const CLI::App* command : app_.get_subcommands({})) known.emplace_back(command->get_name());
    if (word.starts_with('-') || std::ranges::count(known, word) > 0) return;
    refuse(fmt::format("{} is not a command of this version{}; it has {}", excerpt(word),
                       suggestion(word, known), listing(known, "and")));
  }

  void add_run(const Stopwatch& since_launch) {
    CLI::App& run = *app_.add_subcommand("run", "Solve a case and write its fields, history and summary");
    add_path(run, "case", run_.file, "The case, in YAML")->required();
    add_path(run, "--out", run_.folder, "The output folder; out/<case name> by default")->option_text("DIR");
    add_case_options(run, run_);
    run.add_flag("--restart", run_.restart, "Go on from the checkpoint in the output folder");
    run.add_flag("--overwrite", run_.overwrite,
                 "Delete an earlier run in that folder, instead of moving it aside");
    add_path(run, "--export-matrix", run_.export_matrix,
             "Write the matrix of the last solve as Matrix Market");
    add_path(run, "--export-rhs", run_.export_rhs, "Write its right-hand side as Matrix Market");
    run.add_flag_callback("--quiet", [this] { console_.be_quiet(); }, "Print only warnings and errors");
    run.footer("Example: heptad run plate.yaml --set grid.x.cells=200 --out out/fine");
    run.callback([this, &since_launch] { status_ = run_command(run_, console_, since_launch, comm_); });
  }

  void add_check() {
    CLI::App& check = *app_.add_subcommand("check", "Validate a case and say what running it would take");
    check.add_option("case", file_, "The case, in YAML")->required()->option_text("FILE");
    add_case_options(check, options_);
    check.footer("Example: heptad check plate.yaml --set time.scheme=adi");
    check.callback([this] { status_ = check_command(file_, options_, console_, comm_); });
  }

  void add_verify() {
    CLI::App& verify =
        *app_.add_subcommand("verify", "Run cases and compare their results with those expected");
    verify.add_option("paths", paths_, "Case files, or folders of them")->required()->option_text("PATH...");
    add_case_options(verify, options_);
    verify.footer("Example: heptad verify cases --backend cpu");
    verify.callback(
        [this] { status_ = verify_command({paths_.begin(), paths_.end()}, options_, console_, comm_); });
  }

  void add_converge() {
    CLI::App& converge =
        *app_.add_subcommand("converge", "Refine a case, and give the order, limit and error of each result");
    add_path(converge, "case", converge_.file, "The case, in YAML")->required();
    add_number<int>(converge, "--levels", converge_.levels, 3, 12,
                    "How many runs, the case's own being the coarsest; 3 by default");
    add_choice<Refined>(converge, "--refine", converge_.refined, std::array{"both", "space", "time"},
                        "What each level halves: cells, steps or, by default, both");
    add_case_options(converge, converge_);
    converge.add_flag("--json", converge_.json, "Print JSON instead of a table");
    converge.footer("Example: heptad converge plate.yaml --set grid.x.cells=24 --levels 4");
    converge.callback([this] { status_ = converge_command(converge_, console_, comm_); });
  }

  void add_price() {
    CLI::App& price = *app_.add_subcommand("price", "Value a book of options, and print CSV");
    add_path(price, "book", price_.book, "CSV with an option in each row")->required();
    add_number<double>(price, "--tolerance", price_.tolerance, PriceOptions::tolerances.from,
                       PriceOptions::tolerances.to,
                       "The error allowed in each price, absolute; 1e-3 by default");
    add_number<double>(price, "--relative-tolerance", price_.relative_tolerance,
                       option::relative_tolerance_range.from, option::relative_tolerance_range.to,
                       "The same, as a share of each row's spot");
    price.get_option("--tolerance")->excludes("--relative-tolerance");
    add_path(price, "--market", price_.market,
             "YAML with the date, rates, spot and dividends that all rows share");
    add_choice<option::Exercise>(price, "--exercise", price_.exercise, std::array{"european", "american"},
                                 "For rows that name none; european by default");
    add_path(price, "--smile", price_.smile, "Draw the implied volatilities, as SVG");
    price.add_flag("--skip-vega-and-rho", price_.skip_vega_and_rho,
                   "Leave out the results that take further solves");
    add_backend_option(price, price_.backend);
    price.footer("Example: heptad price cases/option/chain.csv --market cases/option/quoted.yaml > vols.csv");
    price.callback([this] { status_ = price_command(price_, console_, comm_); });
  }

  void add_solve(const Stopwatch& since_launch) {
    CLI::App& solve = *app_.add_subcommand("solve", "Solve A x = b for a matrix in a file");
    SparseOptions& solver = solve_.solver;
    add_path(solve, "matrix", solve_.matrix, "Matrix Market or Harwell-Boeing, plain or gzipped")->required();
    add_path(solve, "--rhs", solve_.rhs, "b; A times ones by default");
    add_path(solve, "--solution", solve_.solution, "Write x as Matrix Market");
    std::vector<std::string> methods(krylov_names.begin(), krylov_names.end());
    methods.insert(methods.end(), structured_names.begin(), structured_names.end());
    const auto take_method = [this](std::size_t n) {
      if (n < krylov_names.size()) solve_.solver.method = static_cast<KrylovMethod>(n);
      if (n >= krylov_names.size())
        solve_.structured = static_cast<StructuredMethod>(n - krylov_names.size());
    };
    add_words(
        solve, "--method", methods, take_method,
        "auto: pcg if the matrix is positive definite, else bicgstab; inspect names any other that suits");
    std::vector<std::string> preconditioners;
    preconditioners.reserve(general_preconditioners.size());
    for (const PreconditionerKind kind : general_preconditioners) preconditioners.emplace_back(name_of(kind));
    add_words(
        solve, "--preconditioner", preconditioners,
        [&solver](std::size_t n) { solver.preconditioner = general_preconditioners[n]; }, "auto: ilu0");
    add_block_options(solve, solve_.structure.block, solve_.structure.compression);
    add_choice<bool>(solve, "--precision", solve_.structure.is_single, std::array{"double", "single"},
                     "That of ldlt and householder");
    add_choice<TriangularMethod>(solve, "--triangular", solver.factor.triangular, triangular_names,
                                 "The method of the triangular solves");
    add_choice<bool>(solve, "--ordering", solver.multicolour, std::array{"natural", "multicolour"},
                     "The order of the rows");
    add_choice<Format>(solve, "--storage", solver.format, format_names,
                       "The format for products; by default the one that inspect names");
    add_number<double>(solve, "--tolerance", solve_.stopping.tolerance, 1e-300, 0.99,
                       "The residual to reach, relative to b; 1e-8 by default");
    add_number<int>(solve, "--max-iterations", solve_.stopping.max_iterations, 1, 2e9,
                    "The limit on iterations; 20000 by default");
    add_backend_option(solve, solve_.backend);
    solve.add_flag("--json", solve_.json, "Print JSON instead of text");
    solve.footer("Example: heptad solve a.mtx --rhs b.mtx --solution x.mtx");
    solve.callback([this, &since_launch] { status_ = solve_command(solve_, console_, since_launch); });
  }

  void add_eigen() {
    CLI::App& eigen =
        *app_.add_subcommand("eigen", "Find the eigenvalues of A x = lambda B x nearest to a value");
    add_path(eigen, "matrix", eigen_.matrix, "A, block tridiagonal, real or complex")->required();
    add_path(eigen, "--mass", eigen_.mass, "B; the identity by default");
    add_number<int>(eigen, "--count", eigen_.count, 1, most_eigenvalues, "How many; 6 by default");
    add_number<double>(eigen, "--near", eigen_.near, -1e100, 1e100, "The value; 0 by default");
    add_block_options(eigen, eigen_.block, eigen_.compression);
    add_backend_option(eigen, eigen_.backend);
    eigen.add_flag("--json", eigen_.json, "Print JSON instead of text");
    eigen.footer("Example: heptad eigen stiffness.mtx --mass mass.mtx --count 4 --near 1");
    eigen.callback([this] { status_ = eigen_command(eigen_, console_); });
  }

  void add_quadratic() {
    CLI::App& quadratic =
        *app_.add_subcommand("quadratic", "Find the minimal solution of X = A + B X + C X^2");
    add_path(quadratic, "A", quadratic_.matrices[0], "The constant term")->required();
    add_path(quadratic, "B", quadratic_.matrices[1], "The coefficient of X")->required();
    add_path(quadratic, "C", quadratic_.matrices[2], "The coefficient of X^2")->required();
    add_path(quadratic, "--solution", quadratic_.solution, "Write X as Matrix Market");
    add_backend_option(quadratic, quadratic_.backend);
    quadratic.add_flag("--json", quadratic_.json, "Print JSON instead of text");
    quadratic.footer("Example: heptad quadratic down.mtx level.mtx up.mtx --solution g.mtx");
    quadratic.callback([this] { status_ = quadratic_command(quadratic_, console_); });
  }

  void add_inspect() {
    CLI::App& inspect =
        *app_.add_subcommand("inspect", "Give the size, levels and triangles of a matrix or graph");
    add_path(inspect, "file", inspect_.matrix, "A matrix or graph, plain or gzipped")->required();
    add_backend_option(inspect, inspect_.backend);
    inspect.add_flag("--json", inspect_.json, "Print JSON instead of text");
    inspect.footer("Example: heptad inspect a.mtx.gz");
    inspect.callback([this] { status_ = inspect_command(inspect_, console_); });
  }

  void add_graph() {
    CLI::App& command = *app_.add_subcommand("graph", "Run an algorithm on a graph in a file");
    std::vector<std::string> names;
    names.reserve(graph::algorithms.size());
    for (const graph::Algorithm& algorithm : graph::algorithms) names.emplace_back(algorithm.name);
    add_words(command, "algorithm", names, [this](std::size_t n) { graph_.algorithm = n; }, "What to find");
    command.get_option("algorithm")->required();
    add_path(command, "file", graph_.file, "A graph or square matrix, plain or gzipped")->required();
    add_number<int>(
        command, "--source", graph_.source, 0, std::numeric_limits<int>::max(),
        "bfs, distances, spanner: where to start, as the file numbers it; by default the first vertex");
    add_choice<std::size_t>(command, "--storage", graph_.storage, graph::storage_names,
                            "The structure that holds the arcs; by default rules choose it");
    add_path(command, "--values", graph_.values, "Write the result of each vertex as CSV");
    add_backend_option(command, graph_.backend);
    command.add_flag("--json", graph_.json, "Print JSON instead of text");
    command.footer("Example: heptad graph distances roads.gr --source 17 --values distances.csv");
    command.callback([this] { status_ = graph_command(graph_, console_); });
  }

  void add_bench() {
    CLI::App& bench =
        *app_.add_subcommand("bench", "Time the solvers beside a peer, and check their results");
    bench.add_option("suite", bench_.suite, "What to time")->required()->check(CLI::IsMember(bench_suites()));
    add_path(bench, "file", bench_.matrix,
             "Your matrix or graph, instead of generated ones; graph takes a folder too");
    add_number<int>(bench, "--grid", bench_.grid, 2, 640, "Generate N^3 rows instead of the standard sizes");
    add_number<int>(bench, "--iterations", bench_.iterations, 1, 10000,
                    "ilu: the iterations of a short solve; 10 by default");
    bench.add_flag("--sweep", bench_.sweep,
                   "ilu: time analysis and solves on grids of many sizes; runs: compare the back ends");
    bench.add_flag("--dense", bench_.dense, "ilu: find the size below which dense triangular solves win");
    add_path(bench, "--svg", bench_.svg, "ilu, lines: draw the times");
    add_path(bench, "--out", bench_.folder, "The folder of report.html; out/bench by default for bench all")
        ->option_text("DIR");
    add_backend_option(bench, bench_.backend);
    bench.add_flag("--json", bench_.json, "Print JSON instead of tables");
    bench.footer("Example: heptad bench ilu a.mtx --iterations 20 --svg times.svg");
    bench.callback([this] { status_ = bench_command(bench_, console_); });
  }

  void add_schema() {
    CLI::App& schema =
        *app_.add_subcommand("schema", "Print the JSON Schema of the case format, for editors");
    schema.footer(
        "Example: heptad schema > schema.json\n"
        "Then begin a case with the line: # yaml-language-server: $schema=schema.json");
    schema.callback([this] { console_.print(input::case_schema()); });
  }

  CLI::App app_{"Partial differential equations on rectilinear grids, on a GPU or on CPU threads.", "heptad"};
  Console& console_;
  const Communicator& comm_;
  ExitStatus status_ = ExitStatus::done;

  std::string file_;
  std::vector<std::string> paths_;
  CaseOptions options_;
  RunOptions run_;
  ConvergeOptions converge_;
  PriceOptions price_;
  SolveOptions solve_;
  EigenOptions eigen_;
  QuadraticOptions quadratic_;
  InspectOptions inspect_;
  GraphOptions graph_;
  BenchOptions bench_;
};

}  // namespace

bool uses_ranks(const std::vector<std::string>& arguments) {
  const auto asks_for_help = [](const std::string& word) { return word == "--help" || word == "-h"; };
  return !arguments.empty() && std::ranges::none_of(arguments, asks_for_help) &&
         std::ranges::count(Words{"run", "check", "verify", "converge", "price"}, arguments.front()) > 0;
}

ExitStatus run_command_line(const std::vector<std::string>& arguments, Console& console,
                            const Stopwatch& since_launch, const Communicator& comm) {
  ExitStatus status{};
  const std::exception_ptr thrown = comm.attempt([&] {
    status = CommandLine(console, since_launch, comm).execute({arguments.rbegin(), arguments.rend()});
    if (const auto& failure = console.write_failure()) {
      console.error(*failure);
      status = std::max(status, ExitStatus::machine_failed);
    }
    status = comm.all(status).front();
  });
  if (!thrown) return status;
  const Failure failure = failure_of(thrown);
  console.error(failure.message);
  return failure.status;
}

}  // namespace heptad
