// Where the user wrote something, so that a fault found long after reading still names file, line and key.
#pragma once

#include <string>

#include "heptad/errors.hpp"

namespace heptad {

struct SourceLocation {
  std::string place;  // "plate.yaml:12", or "--set"
  std::string key;    // "materials.steel.conductivity"

  std::string describe(const std::string& fault) const {
    return (place.empty() ? "" : place + ": ") + (key.empty() ? "" : key + ": ") + fault;
  }
  [[noreturn]] void refuse(const std::string& fault) const { throw InputError(describe(fault)); }
};

}  // namespace heptad
