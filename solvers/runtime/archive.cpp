#include "solvers/runtime/archive.hpp"

#include <fmt/format.h>

#include "heptad/errors.hpp"

namespace heptad {
namespace {

template <class Entry>
const Entry& entry_of(const std::map<std::string, Entry>& entries, const std::string& name) {
  const auto found = entries.find(name);
  if (found == entries.end()) throw InputError(fmt::format("the checkpoint lacks '{}'", name));
  return found->second;
}

}  // namespace

double Archive::transfer(const std::string& name, double value) const {
  if (!restores()) to_->numbers[prefix_ + name] = value;
  return entry_of(from_.numbers, prefix_ + name);
}

std::vector<double> Archive::transfer(const std::string& name, std::vector<double> values) const {
  if (!restores()) to_->arrays[prefix_ + name] = {{std::ssize(values)}, std::move(values)};
  return entry_of(from_.arrays, prefix_ + name).values;
}

void Archive::text(const std::string& name, std::string& text) const {
  if (!restores()) to_->texts[prefix_ + name] = text;
  text = entry_of(from_.texts, prefix_ + name);
}

void Archive::cells(Context& context, const std::string& name, const Box& whole, const Box& own,
                    const Layout& layout, double* stored) const {
  if (is_snapshot()) {
    Buffer<double>& copy =
        snapshot_->fields.try_emplace(prefix_ + name, context, layout.size()).first->second;
    const std::size_t bytes = layout.size() * sizeof(double);
    return restores() ? context.copy(stored, copy.data(), bytes) : context.copy(copy.data(), stored, bytes);
  }
  const std::vector<Count> shape{whole.extent(2), whole.extent(1), whole.extent(0)};
  const Box block = own.size() > 0 ? own.from(whole.lo) : Box{};
  if (!restores()) {
    to_->arrays[prefix_ + name] = {shape, cells_to_host(context, own, layout.view<const double>(stored)),
                                   context.comm().is_parallel() ? std::optional(block) : std::nullopt};
    return;
  }
  const SavedState::Array& saved = entry_of(from_.arrays, prefix_ + name);
  if (saved.shape != shape)
    throw InputError(fmt::format("the checkpoint holds '{}{}' for another grid", prefix_, name));
  const std::vector<double> read = saved.read ? saved.read(block) : std::vector<double>();
  const std::vector<double>& found = saved.read ? read : saved.values;
  std::vector<double> values = host_vector<double>(layout.size());
  context.download(values.data(), stored, values.size() * sizeof(double));
  for (unsigned n = 0; n < own.size(); n += own.extent(0))
    std::copy_n(&found[n], own.extent(0), &layout.view(values.data())[own.cell(n)]);
  context.copy(stored, values.data(), values.size() * sizeof(double));
}

}  // namespace heptad
