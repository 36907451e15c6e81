// heptad schema: prints the JSON Schema of the case format, for editors.
#include "miniapp/case/sections.hpp"
#include "miniapp/commands.hpp"

namespace heptad {

ExitStatus schema_command(Console& console) {
  console.print(input::case_schema());
  return ExitStatus::done;
}

}  // namespace heptad
