#include "discretization/acoustics/input.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "discretization/acoustics/acquisition.hpp"
#include "discretization/acoustics/layer_design.hpp"
#include "discretization/acoustics/padded_domain.hpp"
#include "discretization/acoustics/spectrum.hpp"

namespace heptad::acoustics {

using namespace input;

namespace {

// All parts of the medium have their speeds at one frequency.
std::optional<Formula> read_quality(const Value& entry, Problem& problem) {
  const Value* const quality = entry.find("q");
  if (quality == nullptr) return std::nullopt;
  problem.quality_location = quality->location;
  if (const Value* frequency = quality->find("frequency")) {
    if (problem.speed_frequency > 0 && frequency->number() != problem.speed_frequency) {
      frequency->location.refuse(
          fmt::format("found {}, but another `q` has {:g}; expected one frequency for the whole medium",
                      frequency->text, problem.speed_frequency));
    }
    problem.speed_frequency = frequency->number();
  }
  return unchanging(quality->find("value"));
}

Side read_side(const Value& boundary, SideKind usual) {
  require_at_most_one(boundary, {"absorbing", "pressure"});
  if (const Value* pressure = boundary.find("pressure")) {
    if (pressure->number() != 0) {
      pressure->location.refuse(
          fmt::format("found {}; expected 0, a free surface; to drive waves, use `sources`", pressure->text));
    }
    return {SideKind::free};
  }
  if (boundary.find("absorbing") == nullptr || !boundary["absorbing"].flag()) return {usual};
  const Value* const cells = boundary.find("cells");
  return {SideKind::absorbing, cells != nullptr ? cells->whole_number() : 0, cells == nullptr};
}

Region read_region(const Value& root, const Value& entry, const DataSource& data, Problem& problem) {
  Region region{read_region_shape(entry, problem.grid, data), unchanging(entry.find("speed")),
                unchanging(entry.find("density")), read_quality(entry, problem)};
  const bool is_fluid = region.speed || region.density || region.quality;
  const Value* const name = entry.find("boundary");
  if (name == nullptr && !is_fluid)
    entry.location.refuse("the region sets nothing; expected speed, density, q or boundary");
  if (name == nullptr) return region;
  if (is_fluid)
    name->location.refuse("an obstacle holds no fluid; expected boundary, or else speed, density and q");
  const Value* const boundary = root["boundaries"].find(name->text);
  region.wall = boundary != nullptr ? read_side(*boundary, SideKind::rigid).kind : SideKind::rigid;
  if (region.wall == SideKind::absorbing)
    name->location.refuse("only sides of the grid absorb; expected a boundary that is rigid or free");
  return region;
}

void read_numerics(const Value& root, Problem& problem) {
  const Value& time = root["time"];
  const Value* const step = time.find("step");
  problem.end = time["end"].number();
  if (step != nullptr) problem.step = step->number();
  if (const Value* every = root["output"].find("every")) problem.every = every->number();
  problem.step_location = step != nullptr ? step->location : time.location;
  problem.scheme = time["scheme"].choice<Scheme>();
  problem.lines = root["solver"]["lines"].choice<LineMethod>();

  problem.tolerance = root["tolerance"].number();
  problem.has_fixed_steps = problem.accepts_any_error = problem.step && problem.scheme != Scheme::automatic;

  const Value& order = root["solver"]["order"];
  if (order.text == "auto") return;
  problem.order = std::stoi(order.text);
  if (problem.scheme == Scheme::adi && problem.order != 2 && !problem.has_wide_lines())
    problem.warnings.push_back(fmt::format(
        "the scheme {} has the order 2, or 4 on a uniform grid, so it takes 2 here", problem.split_name));
}

// Attenuation moves a pulse to low frequencies, so the band reaches further down than the sources do.
void choose_band(const Value& root, Problem& problem) {
  Spectrum spectrum = spectrum_of_sources(problem);
  if (problem.speed_frequency == 0) problem.speed_frequency = spectrum.frequency;
  if (problem.speed_frequency == 0)
    root["medium"].location.refuse("no source gives the frequency at which Q acts; give `q` a `frequency`");
  if (spectrum.frequency == 0) spectrum = spectrum_of(Ricker{problem.speed_frequency, 0}, problem.end);
  const double highest = std::min(1.1 * spectrum.quantile(0.99), 8 * std::numbers::pi * spectrum.frequency);
  problem.band = {std::clamp(spectrum.quantile(0.01) / 3, highest / 100, highest / 25), highest};
}

}  // namespace

std::optional<Formula> unchanging(const Value* value) {
  if (value == nullptr) return std::nullopt;
  if (value->formula.varies_in_time())
    value->location.refuse(
        "the formula uses t, but the medium cannot change; expected a formula of x, y and z");
  return value->formula;
}

Problem problem_on(const Value& root, Grid grid) {
  if (grid.cells() == 1) root["grid"].location.refuse("found one cell; a wave needs two or more");
  Problem problem;
  problem.grid = std::move(grid);
  problem.grid_location = root["grid"].location;
  return problem;
}

void read_medium(const Value& root, const DataSource& data, Problem& problem) {
  problem.speed = *unchanging(root["medium"].find("speed"));
  problem.density = *unchanging(root["medium"].find("density"));
  problem.quality = read_quality(root["medium"], problem);
  for (const Value& entry : root["regions"].items)
    problem.regions.push_back(read_region(root, entry, data, problem));
}

void read_boundaries(const Value& root, SideKind usual, Problem& problem) {
  for (int side = 0; side < side_count; ++side) {
    const Axis& axis = problem.grid.axes[axis_of(side)];
    if (!axis.periodic && axis.cells() > 1) problem.sides[side].kind = usual;
  }
  std::vector<Patch> all;
  std::vector<Side> kinds;
  for (const Value& boundary : root["boundaries"].items) {
    Patch patch = read_patch(root, boundary, problem.grid);
    if (patch.sides.empty()) continue;
    all.push_back(std::move(patch));
    kinds.push_back(read_side(boundary, usual));
    for (const int side : all.back().sides) {
      if (problem.grid.axes[axis_of(side)].cells() > 1) continue;
      boundary["side"].location.refuse(
          fmt::format("no wave travels toward {}, since the grid has one cell along {}; leave that side out",
                      problem.grid.side_name(side), problem.grid.names()[axis_of(side)]));
    }
  }
  for (const std::size_t n : marking_order(problem.grid, patches_of(all))) {
    for (const int side : all[n].sides) problem.sides[side] = kinds[n];
  }
}

void read_run(const Value& root, const DataSource& data, const Communicator& comm, Problem& problem) {
  read_sources(root, data, comm, problem);
  read_numerics(root, problem);
  if (problem.has_wide_lines() && comm.is_parallel())
    root["solver"]["order"].location.refuse(
        fmt::format("at order 4 the scheme {} runs on one rank only; leave out `order` or `scheme`, or start "
                    "without mpirun",
                    problem.split_name));
  if (problem.attenuates()) choose_band(root, problem);
  choose_layers(problem, comm);
  require_accepted_block(PaddedDomain(problem, comm).box(), root["boundaries"].location);
}

}  // namespace heptad::acoustics
