// A run within another program, as heptad::CaseRun and the Python module share it. It takes the steps of the
// command `run`, but leaves the terminal and the signals to the caller.
#pragma once

#include <sstream>

#include "heptad/run.hpp"
#include "miniapp/cli/console_observer.hpp"
#include "miniapp/commands/run.hpp"

namespace heptad {

std::optional<Backend> backend_named(const std::string& name);

// A console that hands its messages to functions, and drops the tables that a command prints.
class RelayConsole final : public Console {
 public:
  struct Listener {
    std::function<void(std::string_view label, std::string_view message)> on_message;
    std::function<void(std::string_view line)> on_status{};  // an empty line clears the last
  };

  explicit RelayConsole(Listener listener)
      : Console(dropped_, dropped_, false), listener_(std::move(listener)) {}

  void show_status(std::string_view line) override {
    if (listener_.on_status) listener_.on_status(line);
  }
  void clear_status() override { show_status(""); }

 private:
  void say(std::string_view label, std::string_view message) override {
    listener_.on_message(label, message);
  }

  std::ostringstream dropped_;
  Listener listener_;
};

class EmbeddedRun : private ConsoleObserver {
 public:
  // The console must outlive the run.
  EmbeddedRun(const CaseSource& source, RunSettings settings, Console& console);

  void advance_to(double t);
  std::string finish();

  const Case& the_case() const { return case_; }
  double time() const { return simulation_->time(); }
  Box block() const { return case_.grid().partition(case_.comm).own(); }

  // These three first solve a case that has no time. A field is complete on return, and needs the context.
  std::vector<ResultValue> results();
  CellField field(std::string_view name);
  std::vector<NamedField> frame();

  const std::shared_ptr<Context>& context() const { return context_; }

  // Each row of the history holds the time and then the results.
  const std::vector<double>& history() const { return history_; }
  std::vector<Traces> traces() const;

 private:
  void on_row(double t, std::span<const double> values) override;
  void on_samples(double t, std::span<const double> samples) override;
  bool wants_stop() const override { return settings_.wants_stop && settings_.wants_stop(); }

  void work(const std::function<void()>& task);
  void solve_if_steady();

  Stopwatch since_start_;
  RunSettings settings_;
  RunOptions options_;
  Console& console_;
  Case case_;
  std::shared_ptr<Context> context_;
  std::optional<Simulation> simulation_;
  std::vector<double> history_;
  std::vector<TraceRecorder> recorders_;
  std::optional<std::string> summary_;  // once the run has reached its end
  bool has_failed_ = false;
};

}  // namespace heptad
