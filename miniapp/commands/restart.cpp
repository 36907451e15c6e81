#include "miniapp/commands/restart.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "discretization/formula/tokens.hpp"
#include "postprocess/output/checkpoint_file.hpp"
#include "postprocess/output/run_output.hpp"

namespace heptad {
namespace {

namespace fs = std::filesystem;

// These keys do not affect a step that has already been taken.
constexpr const char* keys_that_may_differ =
    "time.end, solver.max_iterations, output.checkpoints, output.checkpoint_seconds, and a result's expect "
    "and within";

// The key and the text of every scalar of a case, in order.
using Settings = std::vector<std::pair<std::string, std::string>>;

bool may_differ(const input::Value& value, int depth) {
  const std::string& key = value.location.key;
  if (depth == 3 && key.starts_with("results.")) return value.name == "expect" || value.name == "within";
  return key == "format" || key == "time.end" || key == "solver.max_iterations" ||
         key == "output.checkpoints" || key == "output.checkpoint_seconds";
}

void collect_settings(const input::Value& value, int depth, Settings& settings) {
  if (may_differ(value, depth)) return;
  // A flow that gives no initial temperature starts at 0.
  if (value.location.key == "initial.temperature" && value.text == "0") return;
  // Before format 5 this was the default thickness of an absorbing layer.
  if (value.location.key.starts_with("boundaries.") && value.name == "cells" && value.text == "20") return;
  if (value.shape == input::Shape::scalar)
    settings.emplace_back(value.location.key, value.kind == input::Kind::path ? "a file" : value.text);
  for (const input::Value& item : value.items) collect_settings(item, depth + 1, settings);
}

// A parameter is compared only if a compared formula uses it, directly or through other parameters.
void drop_idle_parameters(Settings& settings) {
  const std::string section = "parameters.";
  std::map<std::string, std::string> idle;
  std::vector<std::string> unread;
  for (const auto& [key, text] : settings) {
    if (key.starts_with(section)) {
      idle.emplace(key, text);
    } else {
      unread.push_back(text);
    }
  }
  for (std::size_t n = 0; n < unread.size(); ++n) {
    const std::string text = unread[n];
    for (const std::string_view name : variables_in(text)) {
      if (const auto used = idle.extract(section + std::string(name))) unread.push_back(used.mapped());
    }
  }
  std::erase_if(settings, [&](const auto& setting) { return idle.contains(setting.first); });
}

// Reading the case again fills in the defaults of keys that an older release lacked.
Settings settings_of(const std::string& resolved, const std::string& file_name) {
  Settings settings;
  collect_settings(input::read_values(resolved, file_name, {}), 0, settings);
  drop_idle_parameters(settings);
  return settings;
}

// Describes how two resolved cases first differ, as in "grid.x.cells was 48, and is now 64". The earlier case
// may come from an older release. The paths of data files are not compared.
std::optional<std::string> first_difference(const std::string& before, const std::string& its_file,
                                            const std::string& now) {
  if (before == now) return std::nullopt;
  Settings earlier = settings_of(before, its_file);
  Settings later = settings_of(now, "");
  const std::map<std::string, std::string> is(later.begin(), later.end());
  // Only a flow may lack this key. Its old default was written out, and the run goes on with today's.
  if (!is.contains("solver.tolerance"))
    std::erase(earlier, Settings::value_type("solver.tolerance", "1.0e-08"));
  const std::map<std::string, std::string> was(earlier.begin(), earlier.end());
  for (const auto& [key, text] : later) {
    if (!was.contains(key)) return fmt::format("it had no {}", key);
    if (was.at(key) != text)
      return fmt::format("{} was {}, and is now {}", key, excerpt(was.at(key)), excerpt(text));
  }
  for (const auto& [key, text] : earlier) {
    if (!is.contains(key)) return fmt::format("{} was {}, and is now left out", key, excerpt(text));
  }
  // The order of materials, species and results matters, since it numbers the fields and columns on disk.
  for (Settings* settings : {&earlier, &later}) {
    std::erase_if(*settings, [](const auto& setting) {
      return setting.first.starts_with("parameters.") || setting.first.starts_with("boundaries.");
    });
  }
  const auto [first, second] = std::ranges::mismatch(earlier, later);
  if (first == earlier.end()) return std::nullopt;
  return fmt::format("{} came before {}, and their order has changed", first->first, second->first);
}

[[noreturn]] void refuse_as_another(const fs::path& file, const std::string& difference) {
  throw InputError(fmt::format("{} is of another case: {}; a restart may change only {}", file.string(),
                               difference, keys_that_may_differ));
}

void require_same_keys(const fs::path& file, const std::string& before, const Case& the_case) {
  if (const auto difference = first_difference(before, file.string(), the_case.resolved))
    refuse_as_another(file, *difference);
}

void require_same_case(const fs::path& file, SavedState& state, const Case& the_case,
                       const Identity& identity) {
  require_same_keys(file, state.texts["case"], the_case);
  const std::string before = '\n' + state.texts["data"];
  std::istringstream lines(identity.at("data"));
  for (const auto& [key, path] : the_case.data_files) {
    std::string line;
    std::getline(lines, line);
    // A checkpoint of format 1 may list only the file that a key names, without the files that it refers to.
    const std::size_t part = key.find(" (part ");
    const bool is_unknown = part != std::string::npos &&
                            before.find('\n' + key.substr(0, part) + " (part ") == std::string::npos &&
                            before.find('\n' + key.substr(0, part) + '\t') != std::string::npos;
    if (is_unknown || before.find('\n' + line + '\n') != std::string::npos) continue;
    refuse_as_another(file, fmt::format("{}, which is {}, held other data", key, path.string()));
  }
  if (const double time = state.numbers["time"]; time > the_case.time->end) {
    throw InputError(fmt::format("{} is at t = {}, beyond time.end, which is {}; give a later end",
                                 file.string(), time, the_case.time->end));
  }
}

}  // namespace

// A data file is identified by its key, size and checksum, so it may move. Only the root reads the files, and
// it skips pipes, which cannot be read twice.
Identity identity_of(const Case& the_case) {
  std::string data;
  std::map<fs::path, FilePrefix> prefixes;
  for (const auto& [key, path] : the_case.data_files) {
    if (!prefixes.contains(path) && the_case.comm.is_root() && is_regular_file(path))
      prefixes[path] = prefix_of(path);
    const FilePrefix prefix = the_case.comm.all(prefixes[path]).front();
    data += fmt::format("{}\t{} {:08x}\n", key, prefix.bytes, prefix.checksum);
  }
  return {{"case", the_case.resolved}, {"data", data}};
}

std::optional<SavedState> checkpoint_in(const fs::path& folder, const Case& the_case,
                                        const Identity& identity, Console& console) {
  const fs::path file = folder / checkpoint_name;
  if (!the_case.comm.any(exists(file))) {
    if (const fs::path before = folder / resolved_case_name; exists(before)) {
      require_same_keys(before, read_text(before), the_case);
      if (the_case.time && says_done(read_text(folder / summary_name)))
        throw InputError(folder.string() +
                         " holds a finished run but no checkpoint; to replace it, leave out --restart");
    }
    console.warn(
        fmt::format("{} holds no checkpoint, so the run starts from the beginning", folder.string()));
    return std::nullopt;
  }

  SavedState state = read_checkpoint(file, the_case.comm);
  require_same_case(file, state, the_case, identity);
  return state;
}

void repeat_choices(const fs::path& folder, const Case& the_case) {
  const fs::path file = folder / checkpoint_name;
  if (!the_case.comm.any(exists(file))) return;
  SavedState header = read_checkpoint_header(file);
  if (!header.texts.contains("case")) return;
  require_same_keys(file, header.texts["case"], the_case);
  the_case.problem->resume_from(Archive::restoring(header).part("model"));
}

std::optional<OldDefault> old_default_in(const fs::path& folder, const Case& the_case) {
  const fs::path file = folder / checkpoint_name;
  for (const OldDefault& old : {OldDefault{"time", "scheme", "crank_nicolson", "auto"},
                                {"time", "scheme", "leapfrog", "auto"},
                                {"fluid", "advection", "central", "bounded"}}) {
    const auto has = [&](const std::string& resolved, std::string_view value) {
      return resolved.find(fmt::format("\n  {}: {}\n", old.key, value)) != std::string::npos;
    };
    if (the_case.comm.any(has(the_case.resolved, old.now) && exists(file) &&
                          has(read_checkpoint_header(file).texts["case"], old.before)))
      return old;
  }
  return std::nullopt;
}

bool could_go_on(const fs::path& folder, const Case& the_case, const Identity& identity) try {
  const fs::path file = folder / checkpoint_name;
  if (!the_case.time || !exists(file)) return false;
  SavedState header = read_checkpoint_header(file);
  require_same_case(file, header, the_case, identity);
  return header.numbers["time"] < the_case.time->end;
} catch (const InputError&) {
  return false;
}

}  // namespace heptad
