// heptad: partial differential equations on rectilinear grids, on a GPU or on CPU threads.
#include <unistd.h>

#include <csignal>
#include <ctime>
#include <iostream>

#include "miniapp/command_line.hpp"
#include "miniapp/stop_signals.hpp"

int main(int argc, char** argv) {
  // So far the process has been busy loading its libraries, which is part of start-up.
  const heptad::Stopwatch since_launch(static_cast<double>(std::clock()) / CLOCKS_PER_SEC);
  // A limit on file sizes then fails a write, as a full disk does, instead of killing the process.
  std::signal(SIGXFSZ, SIG_IGN);

  heptad::Console console(std::cout, std::cerr, isatty(STDERR_FILENO) == 1);
  const heptad::ExitStatus status = heptad::run_command_line({argv + 1, argv + argc}, console, since_launch);
  heptad::pass_on_signal(status);
  return static_cast<int>(status);
}
