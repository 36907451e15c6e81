#include "miniapp/case/difference.hpp"

#include <fmt/format.h>

#include <map>

#include "discretization/spelling.hpp"
#include "miniapp/case/sections.hpp"

namespace heptad::input {
namespace {

// Every scalar of a case by its key, in order.
using Settings = std::vector<std::pair<std::string, std::string>>;

bool may_differ(const Value& value, int depth) {
  const std::string& key = value.origin.key;
  if (depth == 3 && key.starts_with("results.")) return value.name == "expect" || value.name == "within";
  return key == "format" || key == "time.end" || key == "solver.max_iterations" ||
         key == "output.checkpoints";
}

void collect(const Value& value, int depth, Settings& settings) {
  if (may_differ(value, depth)) return;
  if (value.shape == Shape::scalar)
    settings.emplace_back(value.origin.key, value.kind == Kind::path ? "a file" : value.text);
  for (const Value& item : value.items) collect(item, depth + 1, settings);
}

// Reading it anew fills in the defaults of keys that its release lacked.
Settings settings_of(const std::string& resolved, const std::string& file_name) {
  Settings settings;
  collect(read_values(resolved, file_name, {}), 0, settings);
  // A parameter counts only where something that counts may use it.
  Settings used;
  std::ranges::copy_if(settings, std::back_inserter(used), [&](const auto& setting) {
    constexpr std::string_view section = "parameters.";
    return !setting.first.starts_with(section) || std::ranges::any_of(settings, [&](const auto& other) {
      return other.second.find(setting.first.substr(section.size())) != std::string::npos;
    });
  });
  return used;
}

}  // namespace

std::optional<std::string> first_difference(const std::string& before, const std::string& its_file,
                                            const std::string& now) {
  if (before == now) return std::nullopt;
  const Settings earlier = settings_of(before, its_file);
  const Settings later = settings_of(now, "");
  const std::map<std::string, std::string> was(earlier.begin(), earlier.end());
  const std::map<std::string, std::string> is(later.begin(), later.end());
  for (const auto& [key, text] : later) {
    if (!was.contains(key)) return fmt::format("it had no {}", key);
    if (was.at(key) != text)
      return fmt::format("{} was {}, and is now {}", key, excerpt(was.at(key)), excerpt(text));
  }
  for (const auto& [key, text] : earlier) {
    if (!is.contains(key)) return fmt::format("{} was {}, and is now left out", key, excerpt(text));
  }
  const auto [first, second] = std::ranges::mismatch(earlier, later);
  if (first == earlier.end()) return std::nullopt;
  return fmt::format("{} stood before {}", first->first, second->first);
}

}  // namespace heptad::input
