// heptad: partial differential equations on rectilinear grids, on GPUs or on CPU threads.
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <ctime>
#include <iostream>

#include "heptad/errors.hpp"
#include "miniapp/cli/stop_signals.hpp"
#include "miniapp/command_line.hpp"
#include "postprocess/files/files.hpp"
#include "postprocess/files/hdf5_file.hpp"

int main(int argc, char** argv) try {
  // So far the process has been busy loading its libraries, which is part of start-up.
  const heptad::Stopwatch since_launch(static_cast<double>(std::clock()) / CLOCKS_PER_SEC);
  // With these ignored, a file size limit or a closed pipe fails a write instead of killing the process.
  std::signal(SIGXFSZ, SIG_IGN);
  std::signal(SIGPIPE, SIG_IGN);

  // A run has one stream, and setting up the default of eight work queues takes 0.08 s.
  setenv("CUDA_DEVICE_MAX_CONNECTIONS", "1", 0);

  const std::vector<std::string> arguments(argv + 1, argv + argc);
  const heptad::Launch launch = heptad::Launch::from_environment();
  const bool uses_ranks = heptad::uses_ranks(arguments);
  if (!uses_ranks && launch.rank > 0) return 0;
  heptad::hdf5::prepare();
  const heptad::Communicator comm = uses_ranks ? heptad::Communicator(launch) : heptad::Communicator();
  heptad::Console console(std::cout, std::cerr, isatty(STDERR_FILENO) == 1);
  if (!comm.is_root()) console.be_silent();
  if (!uses_ranks && launch.count > 1 && launch.offers_mpi)
    console.note("this command uses only the first rank");

  const heptad::ExitStatus status = heptad::run_command_line(arguments, console, since_launch, comm);
  // NFS reports a full disk only when the file is closed.
  if (status == heptad::ExitStatus::done && close(STDOUT_FILENO) != 0 && errno != EBADF)
    heptad::fail_to_write("standard output");
  // mpirun would take a rank that ends by a signal for one that has crashed.
  if (!comm.is_parallel()) heptad::pass_on_signal(status);
  return static_cast<int>(status);
} catch (const heptad::MachineError& error) {
  std::cerr << "error: " << error.what() << '\n';
  return static_cast<int>(heptad::ExitStatus::machine_failed);
}
