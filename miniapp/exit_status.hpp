// How a command ends. A higher status is a worse one.
#pragma once

#include <cstdint>
#include <string>

namespace heptad {

enum class ExitStatus : std::uint8_t {
  done = 0,
  expectation_missed = 1,
  bad_input = 2,
  numerics_failed = 3,
  machine_failed = 4,
  interrupted = 130,  // as a shell reports SIGINT
  terminated = 143,   // and SIGTERM
};

struct Failure {
  ExitStatus status;
  std::string message;
};

// The exception that is being handled.
Failure current_failure();

}  // namespace heptad
