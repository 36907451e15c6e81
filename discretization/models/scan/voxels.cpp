// Reads the voxels of a scan: as byte labels if a table can give their conductivity, or else as doubles.
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <set>
#include <span>
#include <utility>

#include "discretization/models/scan/input.hpp"
#include "solvers/runtime/field.hpp"

namespace heptad::scan {
namespace {

using namespace input;

// The cells of a grid that are kept, numbered [z][y][x].
struct Voxels {
  const Grid& grid;
  Box box;
  const Communicator& comm;

  Index cell(Count n) const { return box.cell(static_cast<unsigned>(n)); }
  Point centre(Index c) const {
    return {grid.axes[0].centre(c.i), grid.axes[1].centre(c.j), grid.axes[2].centre(c.k)};
  }
  std::string name(Count n) const {
    const Index c = cell(n);
    return fmt::format("the voxel [{}][{}][{}], counted [z][y][x] from 0", c.k, c.j, c.i);
  }

  // An array on the very same cells is not copied. Other values are put in `storage`.
  std::span<const double> view(const Formula& formula, std::vector<double>& storage) const {
    const CellArray* const array = formula.array();
    const bool is_on_grid = array != nullptr && !comm.is_parallel() && array->cells == grid.box().hi;
    if (is_on_grid && box.size() == grid.cells()) return std::span(array->data).last(box.size());
    storage = host_vector<double>(box.size());
    const Layout whole = Layout::plain(grid.box());
    const Count width = box.extent(0);
#pragma omp parallel for schedule(static) if (box.size() > 8192)
    for (Count n = 0; n < box.size(); n += width) {
      const Index c = cell(n);
      if (is_on_grid) {
        std::copy_n(&whole.view(&array->data.back() + 1 - whole.size())[c], width, &storage[n]);
      } else {
        for (int i = 0; i < width; ++i) storage[n + i] = formula(centre(c.with(0, c.i + i)));
      }
    }
    return storage;
  }

  std::vector<double> sample(const Formula& formula) const {
    std::vector<double> storage;
    const std::span<const double> values = view(formula, storage);
    if (storage.empty()) storage.assign(values.begin(), values.end());
    return storage;
  }
};

void require_steady(const Value& value) {
  if (value.formula.varies_in_time())
    value.location.refuse("the formula uses t, but a scan is steady; expected a formula of x, y and z");
  for (const Value& item : value.items) require_steady(item);
}

// An entry of `conductivity`.
struct Constituent {
  Interval labels;
  const Value* entry;
};

double read_label(std::string_view text, const Value& entry) {
  if (text == "true" || text == "True") return 1;
  if (text == "false" || text == "False") return 0;
  double label = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), label);
  if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(label)) {
    entry.location.refuse(
        fmt::format("{} is no label; expected a number, or a range such as 0..89{}", excerpt(entry.name),
                    entry.name == "file" ? "; for an array of conductivities, leave `voxels` out" : ""));
  }
  return label;
}

// Returns the phases sorted by label.
std::vector<Constituent> read_phases(const Value& table) {
  std::vector<Constituent> phases;
  for (const Value& entry : table.items) {
    const std::string_view name = entry.name;
    const std::size_t dots = name.find("..");
    const double from = read_label(name.substr(0, dots), entry);
    const double to = dots == std::string_view::npos ? from : read_label(name.substr(dots + 2), entry);
    if (to < from) entry.location.refuse("the range runs backwards; write its lower end first");
    phases.push_back({{from, to}, &entry});
  }
  std::ranges::stable_sort(phases, {}, [](const Constituent& phase) { return phase.labels.from; });
  for (std::size_t n = 1; n < phases.size(); ++n) {
    if (phases[n].labels.from > phases[n - 1].labels.to) continue;
    phases[n].entry->location.refuse(fmt::format("this overlaps {}; give each label one conductivity",
                                                 excerpt(phases[n - 1].entry->name)));
  }
  return phases;
}

std::string labels_text(std::span<const double> labels, const Communicator& comm) {
  constexpr std::size_t most = 8;
  const auto [lowest, highest] = std::ranges::minmax(labels);
  std::set<double> found{lowest, highest};
  for (auto label = labels.begin(); label != labels.end() && found.size() <= most; ++label)
    found.insert(*label);
  for (const double label : comm.allgatherv(std::vector(found.begin(), found.end()))) found.insert(label);
  if (found.size() > most) {
    return fmt::format("many from {} to {}, for which a range such as 0..89 may stand", *found.begin(),
                       *found.rbegin());
  }
  std::vector<std::string> texts;
  texts.reserve(found.size());
  for (const double label : found) texts.push_back(fmt::format("{}", label));
  return listing(words_of(texts), "and");
}

bool conducts(const Constituent& phase) {
  return std::ranges::any_of(phase.entry->each(),
                             [](const Value& k) { return !k.formula.is_constant() || k.number() != 0; });
}

// Programs save a mask's "true" as 1 or as 255, so the table may name one where the voxels have the other.
bool mistakes_a_mask(const std::vector<Constituent>& phases, const Constituent& absent,
                     std::span<const double> labels, const Communicator& comm) {
  const double named = absent.labels.from;
  if (absent.labels.to != named || (named != 1 && named != 255) || !conducts(absent)) return false;
  const double other = 256 - named;
  const auto is_listed = [&](const Constituent& p) { return p.labels.from <= other && other <= p.labels.to; };
  return std::ranges::none_of(phases, is_listed) && comm.any(std::ranges::count(labels, other) > 0) &&
         !comm.any(std::ranges::any_of(labels, [&](double label) { return label != 0 && label != other; }));
}

// An entry that matches no voxel is only warned of, since one table may serve several scans. The table is
// refused if that leaves nothing to conduct.
void check_matches(const std::vector<Constituent>& phases, const std::vector<double>& occurs,
                   std::span<const double> labels, const Communicator& comm,
                   std::vector<std::string>& warnings) {
  Words absent;
  const SourceLocation* location = nullptr;
  bool any_conducts = false;
  bool is_mistaken = false;
  for (std::size_t n = 0; n < phases.size(); ++n) {
    any_conducts |= occurs[n] > 0 && conducts(phases[n]);
    if (occurs[n] > 0) continue;
    absent.emplace_back(phases[n].entry->name);
    if (location == nullptr) location = &phases[n].entry->location;
    is_mistaken |= mistakes_a_mask(phases, phases[n], labels, comm);
  }
  if (location == nullptr) return;
  const std::string fault = fmt::format("no voxel has the label {}; the voxels have {}", listing(absent),
                                        labels_text(labels, comm));
  if (!any_conducts || is_mistaken) location->refuse(fault + "; give the conductivity of those labels");
  warnings.push_back(location->describe(fault));
}

// The index of each voxel's phase, or the number of phases where it has none.
std::vector<std::uint16_t> classify(const Value& source, const Voxels& voxels,
                                    const std::vector<Constituent>& phases,
                                    std::vector<std::string>& warnings) {
  std::vector<double> storage;
  const std::span<const double> labels = voxels.view(source.formula, storage);
  std::vector<std::uint16_t> indices = host_vector<std::uint16_t>(labels.size());
  std::vector<double> occurs(phases.size() + 1);
  double* const found = occurs.data();
  std::size_t first_fault = labels.size();
#pragma omp parallel if (labels.size() > 8192) reduction(min : first_fault) \
    reduction(max : found[ : occurs.size()])
  {
    double before = std::numeric_limits<double>::quiet_NaN();
    std::size_t index = 0;
#pragma omp for schedule(static)
    for (std::size_t n = 0; n < labels.size(); ++n) {
      if (const double label = labels[n]; label != std::exchange(before, label)) {
        if (!std::isfinite(label)) first_fault = std::min(first_fault, n);
        const auto phase =
            std::ranges::lower_bound(phases, label, {}, [](const Constituent& p) { return p.labels.to; });
        index = phase != phases.end() && phase->labels.from <= label ? phase - phases.begin() : phases.size();
        found[index] = 1;
      }
      indices[n] = index;
    }
  }
  if (first_fault < labels.size()) {
    source.location.refuse(fmt::format("found {} in {}; expected a finite label", labels[first_fault],
                                       voxels.name(first_fault)));
  }
  voxels.comm.allreduce_sum(occurs);
  check_matches(phases, occurs, labels, voxels.comm, warnings);
  return indices;
}

// A voxel that conducted along one axis alone would make paths depend on their direction.
void check_values(const Problem& problem, const auto& refuse) {
  for (int axis = 0; axis < 3; ++axis) {
    const std::vector<double>& k = problem.conductivity[axis];
    for (std::size_t n = 0; n < k.size(); ++n) {
      if (!(k[n] >= 0) || std::isinf(k[n]))
        refuse(n, fmt::format("{}", k[n]), "a finite number of 0 or more");
      if ((k[n] > 0) != (problem.conductivity[0][n] > 0))
        refuse(n, "0 along some axes only", "components that are all positive, however small, or all 0");
    }
  }
}

bool is_list(const Value& value) { return value.shape == Shape::list; }

bool is_constant(const Value& entry) {
  return std::ranges::all_of(entry.each(), [](const Value& k) { return k.formula.is_constant(); });
}

void read_labelled(const Value& root, const Voxels& voxels, Problem& problem) {
  const Value& table = root["conductivity"];
  const std::vector<Constituent> phases = read_phases(table);
  const std::vector<std::uint16_t> indices = classify(root["voxels"], voxels, phases, problem.warnings);
  const bool by_label = phases.size() < label_count && std::ranges::all_of(table.items, is_constant);
  if (by_label) problem.labels = converted<std::uint8_t>(indices);
  for (int axis = 0; axis < (std::ranges::any_of(table.items, is_list) ? 3 : 1); ++axis) {
    std::vector<Formula> formulas;
    formulas.reserve(phases.size() + 1);
    for (const Constituent& phase : phases)
      formulas.push_back(component_of(*phase.entry, voxels.grid, axis).formula);
    formulas.emplace_back(0);
    std::vector<double>& k = problem.conductivity[axis];
    k.resize(by_label ? formulas.size() : indices.size());
    for (std::size_t n = 0; n < k.size(); ++n)
      k[n] = by_label ? formulas[n]() : formulas[indices[n]](voxels.centre(voxels.cell(n)));
  }
  check_values(problem, [&](std::size_t n, const std::string& found, const char* expected) {
    phases[by_label ? n : indices[n]].entry->location.refuse(
        fmt::format("found {}{}; expected {}", found, by_label ? "" : " in " + voxels.name(n), expected));
  });
}

}  // namespace

void read_voxels(const Value& root, const Grid& grid, const Box& box, const Communicator& comm,
                 Problem& problem) {
  require_steady(root);
  const Value& conductivity = root["conductivity"];
  if (static_cast<std::size_t>(box.size()) * 4 * sizeof(double) > available_host_bytes())
    throw MachineError(
        root.location.describe(fmt::format("{} voxels are too many for the host's memory", box.size())));
  const Voxels voxels{grid, box, comm};
  if (root.find("voxels") != nullptr) return read_labelled(root, voxels, problem);
  for (int axis = 0; axis < (is_list(conductivity) ? 3 : 1); ++axis)
    problem.conductivity[axis] = voxels.sample(component_of(conductivity, grid, axis).formula);
  check_values(problem, [&](std::size_t n, const std::string& found, const char* expected) {
    conductivity.location.refuse(fmt::format("found {} in {}; expected {}", found, voxels.name(n), expected));
  });
}

}  // namespace heptad::scan
