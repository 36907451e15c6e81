// Everything said to the user. Results go to standard output, and all else to standard error.
#pragma once

#include <optional>
#include <ostream>
#include <string>
#include <string_view>

namespace heptad {

class Console {
 public:
  Console(std::ostream& out, std::ostream& err, bool err_is_terminal)
      : out_(out), err_(err), err_is_terminal_(err_is_terminal) {}
  virtual ~Console() = default;
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;

  // A quiet console shows only warnings and errors. A silent one, on the other ranks, shows nothing.
  void be_quiet() { quiet_ = true; }
  void be_silent() { quiet_ = silent_ = true; }

  // Adds no line end. A failed write does not throw, so that a run still finishes its output folder.
  void print(std::string_view text);

  const std::optional<std::string>& write_failure() const { return write_failure_; }

  void note(std::string_view message);
  void warn(std::string_view message) { say("warning", message); }
  void error(std::string_view message) { say("error", message); }

  // Shows a line, on a terminal only, until the next output replaces it.
  virtual void show_status(std::string_view line);
  virtual void clear_status();

  // Shows a bar for a share from 0 to 1, and then the text.
  void show_progress(double done, std::string_view text);

 private:
  virtual void say(std::string_view label, std::string_view message);

  std::ostream& out_;
  std::ostream& err_;
  bool err_is_terminal_;
  std::optional<std::string> write_failure_;
  bool quiet_ = false;
  bool silent_ = false;
  bool status_shown_ = false;
};

}  // namespace heptad
