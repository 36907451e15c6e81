// heptad: partial differential equations on rectilinear grids, on GPUs or on CPU threads.
#include <unistd.h>

#include <csignal>
#include <ctime>
#include <iostream>

#include "miniapp/command_line.hpp"
#include "miniapp/stop_signals.hpp"
#include "postprocess/hdf5_file.hpp"
#include "solvers/runtime/errors.hpp"

int main(int argc, char** argv) try {
  // So far the process has been busy loading its libraries, which is part of start-up.
  const heptad::Stopwatch since_launch(static_cast<double>(std::clock()) / CLOCKS_PER_SEC);
  // A limit on file sizes then fails a write, as a full disk does, instead of killing the process.
  std::signal(SIGXFSZ, SIG_IGN);

  heptad::hdf5::prepare();
  const heptad::Ranks ranks = heptad::Ranks::of_launcher();
  std::ostream unheard(nullptr);
  heptad::Console console(ranks.leads() ? std::cout : unheard, ranks.leads() ? std::cerr : unheard,
                          isatty(STDERR_FILENO) == 1);
  const heptad::ExitStatus status =
      heptad::run_command_line({argv + 1, argv + argc}, console, since_launch, ranks);
  // mpirun would take a rank that ends by a signal for one that has crashed.
  if (!ranks.are_several()) heptad::pass_on_signal(status);
  return static_cast<int>(status);
} catch (const heptad::MachineError& error) {
  std::cerr << "error: " << error.what() << '\n';
  return static_cast<int>(heptad::ExitStatus::machine_failed);
}
