// Finds the checkpoint for `run --restart`, and checks that it belongs to this case.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "miniapp/cli/console.hpp"
#include "miniapp/driver/case.hpp"
#include "solvers/runtime/archive.hpp"

namespace heptad {

// The texts that tie a checkpoint to its case: the resolved case, and the checksums of its data files.
using Identity = std::map<std::string, std::string>;

Identity identity_of(const Case& the_case);

// Reads the folder's checkpoint, or warns that the earlier run wrote none. Refuses the folder of another
// case, or of a run that finished without a checkpoint.
std::optional<SavedState> checkpoint_in(const std::filesystem::path& folder, const Case& the_case,
                                        const Identity& identity, Console& console);

// Whether `--restart` would take further steps from the checkpoint in this folder.
bool could_go_on(const std::filesystem::path& folder, const Case& the_case, const Identity& identity);

// Makes the case's problem repeat what the run of the folder's checkpoint chose, such as the thickness of its
// absorbing layers. Refuses the checkpoint of another case.
void repeat_choices(const std::filesystem::path& folder, const Case& the_case);

// A key whose default has changed since an earlier format.
struct OldDefault {
  std::string_view section;
  std::string_view key;
  std::string_view before;
  std::string_view now;
};

// Finds a key that has today's default in the case, but the earlier one in the folder's checkpoint. Such a
// run goes on as it began.
std::optional<OldDefault> old_default_in(const std::filesystem::path& folder, const Case& the_case);

}  // namespace heptad
