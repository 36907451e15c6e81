#include "miniapp/command_line.hpp"

#include <CLI/CLI.hpp>
#include <sstream>

#include "miniapp/commands.hpp"
#include "solvers/runtime/errors.hpp"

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
  // Taken one at a time, since CLI11 would split the values of a list option at brackets and commas.
  command
      .add_option_function<std::string>("--set", add_override, "Change one key of the case; may be repeated")
      ->trigger_on_parse()
      ->option_text("KEY.PATH=VALUE");
}

// Each command keeps its arguments in this object, and runs once the whole line has been parsed.
class CommandLine {
 public:
  CommandLine(Console& console, const Stopwatch& since_launch) : console_(console) {
    app_.set_version_flag("--version", "heptad " HEPTAD_VERSION, "Print the version and exit");
    app_.require_subcommand(0, 1);
    app_.footer(exit_statuses);
    add_run(since_launch);
    add_check();
    add_verify();
    add_bench();
  }

  // CLI11 takes the arguments from the back.
  ExitStatus execute(std::vector<std::string> reversed_arguments) {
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

  void add_run(const Stopwatch& since_launch) {
    CLI::App& run = *app_.add_subcommand("run", "Solve a case and write its fields, history and summary");
    run.add_option("case", file_, "The case, in YAML")->required()->option_text("FILE");
    run.add_option("--out", folder_, "The output folder; out/<case name> by default")->option_text("DIR");
    add_case_options(run, options_);
    run.add_flag_callback("--quiet", [this] { console_.be_quiet(); }, "Print only warnings and errors");
    run.footer("Example: heptad run plate.yaml --set grid.x.cells=200 --out out/fine");
    run.callback(
        [this, &since_launch] { status_ = run_command(file_, folder_, options_, console_, since_launch); });
  }

  void add_check() {
    CLI::App& check = *app_.add_subcommand("check", "Validate a case and say what running it would take");
    check.add_option("case", file_, "The case, in YAML")->required()->option_text("FILE");
    add_case_options(check, options_);
    check.footer("Example: heptad check plate.yaml --set time.scheme=adi");
    check.callback([this] { status_ = check_command(file_, options_, console_); });
  }

  void add_verify() {
    CLI::App& verify =
        *app_.add_subcommand("verify", "Run cases and compare their results with those expected");
    verify.add_option("paths", paths_, "Case files, or folders of them")->required()->option_text("PATH...");
    add_case_options(verify, options_);
    verify.footer("Example: heptad verify cases --backend cpu");
    verify.callback([this] { status_ = verify_command({paths_.begin(), paths_.end()}, options_, console_); });
  }

  void add_bench() {
    CLI::App& bench =
        *app_.add_subcommand("bench", "Time the solvers beside a peer, and check their results");
    bench.add_option("suite", bench_.suite, "What to time")->required()->check(CLI::IsMember(bench_suites()));
    add_backend_option(bench, bench_.backend);
    bench
        .add_option("--grid", bench_.grid, "Time an N x N x N grid, 8 to 1024, instead of the standard ones")
        ->check(CLI::Range(8, 1024))
        ->option_text("N");
    bench.add_flag("--json", bench_.json, "Print JSON instead of a table");
    bench.footer("Example: heptad bench ilu --grid 128");
    bench.callback([this] { status_ = bench_command(bench_, console_); });
  }

  CLI::App app_{"Partial differential equations on rectilinear grids, on a GPU or on CPU threads.", "heptad"};
  Console& console_;
  ExitStatus status_ = ExitStatus::done;

  std::string file_;
  std::optional<std::string> folder_;
  std::vector<std::string> paths_;
  CaseOptions options_;
  BenchOptions bench_;
};

}  // namespace

ExitStatus run_command_line(const std::vector<std::string>& arguments, Console& console,
                            const Stopwatch& since_launch) {
  try {
    return CommandLine(console, since_launch).execute({arguments.rbegin(), arguments.rend()});
  } catch (const std::exception&) {
    const Failure failure = current_failure();
    console.error(failure.message);
    return failure.status;
  }
}

}  // namespace heptad
