// How a command ends. A higher status is a worse one.
#pragma once

#include <cstdint>
#include <exception>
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

Failure failure_of(const std::exception_ptr& thrown);

}  // namespace heptad
