#include "miniapp/driver/exit_status.hpp"

#include <new>

#include "heptad/errors.hpp"

namespace heptad {

Failure failure_of(const std::exception_ptr& thrown) {
  try {
    std::rethrow_exception(thrown);
  } catch (const InputError& error) {
    return {ExitStatus::bad_input, error.what()};
  } catch (const NumericalError& error) {
    return {ExitStatus::numerics_failed, error.what()};
  } catch (const std::bad_alloc&) {
    return {ExitStatus::machine_failed, "out of memory on the host"};
  } catch (const std::exception& error) {
    // This catches MachineError, and failures of the standard library such as to start a thread.
    return {ExitStatus::machine_failed, error.what()};
  }
}

}  // namespace heptad
