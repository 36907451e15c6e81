#include "miniapp/cli/console.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <system_error>
#include <utility>

namespace heptad {
namespace {

constexpr const char* erase_line = "\r\x1b[K";

}  // namespace

void Console::print(std::string_view text) {
  if (quiet_ || write_failure_) return;
  clear_status();
  errno = 0;
  if (out_ << text << std::flush) return;
  write_failure_ =
      "cannot write standard output" + (errno == 0 ? "" : ": " + std::generic_category().message(errno));
}

void Console::note(std::string_view message) {
  if (!quiet_) say("note", message);
}

void Console::show_progress(double done, std::string_view text) {
  constexpr int width = 30;
  const std::string bar(static_cast<std::size_t>(width * done), '#');
  show_status(fmt::format("[{:.<{}}] {:3}%  {}", bar, width, static_cast<int>(100 * done + 1e-9), text));
}

void Console::show_status(std::string_view line) {
  if (quiet_ || !err_is_terminal_) return;
  err_ << fmt::format("{}{}", erase_line, line) << std::flush;
  status_shown_ = true;
}

void Console::clear_status() {
  if (std::exchange(status_shown_, false)) err_ << erase_line << std::flush;
}

void Console::say(std::string_view label, std::string_view message) {
  if (silent_) return;
  clear_status();
  err_ << fmt::format("{}: {}\n", label, message) << std::flush;
}

}  // namespace heptad
