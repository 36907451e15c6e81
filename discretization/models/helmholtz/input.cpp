// `model: helmholtz`: its keys, and their reader.
#include "discretization/acoustics/input.hpp"

#include <fmt/format.h>

#include "discretization/acoustics/acquisition.hpp"
#include "discretization/acoustics/padded_domain.hpp"
#include "discretization/models/helmholtz/problem.hpp"
#include "solvers/blocks/eigenvalues.hpp"

namespace heptad::helmholtz {
namespace {

using namespace input;
using acoustics::SideKind;

// Such a layer reflects about 3e-4 of a wave, from 10 to 600 points per wavelength.
constexpr int usual_layer = 12;

std::vector<Key> keys() {
  const Type source =
      record("helmholtz-source",
             {
                 alternative("at", one_or_list(number()), "The point of a point source."),
                 alternative("formula", formula(), "A source per volume."),
                 defaulted("amplitude", number(), "1", "Multiplies the source."),
                 defaulted("phase", number(), "0", "Multiplies the source by exp(i phase), which delays it."),
             });
  const Type modes =
      record("modes", {
                          defaulted("count", whole_number({1, most_eigenvalues}), "4", "How many modes."),
                          defaulted("near", number(not_negative), "0",
                                    "The frequency to which they are nearest, in their squares."),
                      });
  const Type solver =
      record("helmholtz-solver",
             {
                 defaulted("tolerance", number({1e-15, 1e-3}), "1e-10",
                           "The true residual to reach, relative to the sources."),
                 defaulted("compression", number({0, 1e-2}), "0",
                           "Drops the singular values below this share of a block's norm, to save memory."),
             });
  Words sides = words_of(side_names);
  sides.insert(sides.end(), cylindrical_side_names.begin(), cylindrical_side_names.begin() + 4);
  std::vector<Key> boundary = acoustics::boundary_keys(sides, true);
  boundary.push_back(
      optional("repeat", flag(), "The grid repeats endlessly beyond this one side.").beside({"side"}));
  return {
      required("grid", phased_grid_type(), "The cells, along one, two or three axes."),
      required("medium", acoustics::medium_type(), "What fills the grid, where no region says otherwise."),
      defaulted("regions", list(acoustics::region_type("helmholtz-region", Cells::cut), {0, max_labels}),
                "[]", "Parts of the grid. A later one overwrites what it sets."),
      defaulted("boundaries", table(record("helmholtz-boundary", boundary)), "{}",
                "A boundary within another overrides it. All other sides are rigid."),
      alternative("frequency", number(positive), "The frequency of the sources, in cycles per unit time."),
      defaulted("loss", number({0, 1}), "0", "Multiplies the frequency by 1 + i loss.").beside({"frequency"}),
      defaulted("sources", list(source, {0, acoustics::max_sources}), "[]",
                "Their sum is the equation's source.")
          .beside({"frequency"}),
      alternative("modes", modes, "Finds natural frequencies and their modes instead."),
      defaulted("solver", solver, "{}", "How block cyclic reduction solves."),
      defaulted("results", table(named_result_record("helmholtz-result", words_of(field_names))), "{}",
                "What to expect of `frequencies` or `states`, and measurements of the pressure or of the "
                "first mode."),
  };
}

void read_phases(const Value& root, Problem& problem) {
  for (int a = 0; a < 3; ++a) {
    const Value* const axis = root["grid"].find(problem.grid.names()[a]);
    if (axis == nullptr || axis->find("phase") == nullptr) continue;
    if (!problem.grid.axes[a].periodic)
      (*axis)["phase"].location.refuse(
          "the axis is not periodic; add `periodic: true`, or leave this key out");
    problem.phases[a] = (*axis)["phase"].number();
  }
}

void read_repeat(const Value& root, Problem& problem) {
  for (const Value& boundary : root["boundaries"].items) {
    const Value* const repeat = boundary.find("repeat");
    if (repeat == nullptr || !repeat->flag()) continue;
    require_at_most_one(boundary, {"repeat", "absorbing", "pressure"});
    if (problem.repeated_side || boundary["side"].each().size() > 1)
      repeat->location.refuse(
          "the grid can repeat beyond only one side; for a crystal without a surface, make the axis "
          "periodic");
    if (problem.loss == 0)
      repeat->location.refuse(
          "waves would never die away in an endless crystal; give the case a `frequency` and a `loss`, such "
          "as 0.01");
    const int side = side_of(boundary["side"].each().front());
    if (problem.medium.sides[side ^ 1].kind == SideKind::absorbing ||
        (problem.grid.is_cylindrical && axis_of(side) == 0))
      repeat->location.refuse("expected a side that is not radial, and whose opposite is rigid or free");
    if (const Count cells = acoustics::PaddedDomain(problem.medium).whole().size();
        cells > most_repeated_cells)
      repeat->location.refuse(
          fmt::format("the grid has {} cells with its layers; at most {} can repeat, so give one period only",
                      cells, most_repeated_cells));
    problem.repeated_side = side;
  }
}

void read_sources(const Value& root, Problem& problem) {
  std::vector<Point> points;
  std::vector<SourceLocation> locations;
  for (const Value& entry : root["sources"].items) {
    Source& source = problem.sources.emplace_back(
        Source{{}, 0, entry["amplitude"].number() * std::polar(1.0, entry["phase"].number())});
    if (const Value* at = entry.find("at")) {
      source.at = points.emplace_back(read_point(*at, problem.grid));
      locations.push_back(at->location);
      continue;
    }
    source.density = entry["formula"].formula;
    if (source.density.varies_in_time())
      entry["formula"].location.refuse(
          "the formula uses t, but every source oscillates at `frequency`; expected a formula of the "
          "coordinates");
  }
  acoustics::check_places(points, locations, problem.sources.size(), {}, problem.medium);
  if (problem.sources.empty() && !problem.repeated_side)
    root["frequency"].location.refuse(
        "nothing sounds at this frequency; give the case `sources`, or ask for `modes` instead");
}

void read_modes(const Value& modes, Problem& problem) {
  const acoustics::Problem& medium = problem.medium;
  if (medium.attenuates() ||
      std::ranges::count(medium.sides, SideKind::absorbing, &acoustics::Side::kind) > 0)
    modes.location.refuse(
        "only a space that loses no sound has such modes; leave out `absorbing` and `q`, or give a "
        "`frequency` and `sources`");
  if (modes["count"].whole_number() > problem.grid.cells())
    modes["count"].location.refuse(
        fmt::format("the grid has only {} cells, and so no more modes", problem.grid.cells()));
  problem.modes = {modes["count"].whole_number(), modes["near"].number()};
}

acoustics::Problem read_medium(const Value& root, const Grid& grid, const DataSource& data) {
  acoustics::Problem medium = acoustics::problem_on(root, grid);
  medium.is_time_harmonic = true;
  acoustics::read_medium(root, data, medium);
  acoustics::read_boundaries(root, SideKind::rigid, medium);
  for (acoustics::Side& side : medium.sides) side.layer = side.is_chosen ? usual_layer : side.layer;
  if (grid.is_cylindrical && medium.sides[0].layer + medium.sides[2].layer + medium.sides[3].layer > 0)
    root["boundaries"].location.refuse("on a cylindrical grid only r_max, z_min and z_max can absorb");
  if (grid.is_cylindrical && grid.axes[1].cells() > 1 && medium.has_obstacles())
    root["regions"].location.refuse(
        "a cylindrical grid can have obstacles only if it has one cell along theta; use a grid of x, y and "
        "z");
  constexpr Count most_cells = 100'000'000;
  if (acoustics::PaddedDomain(medium).whole().size() > most_cells)
    root["grid"].location.refuse(fmt::format(
        "the grid is too large to hold in memory; this model accepts at most {} cells", most_cells));
  return medium;
}

ModelInput read_input(const Value& root, Grid&& grid, const DataSource& data, const Communicator& comm) {
  if (comm.is_parallel())
    root["model"].location.refuse("block cyclic reduction runs on one rank; start this case without mpirun");
  Problem problem{.grid = grid, .medium = read_medium(root, grid, data)};
  read_phases(root, problem);
  problem.compression = root["solver"]["compression"].number();
  problem.stopping.tolerance = root["solver"]["tolerance"].number();
  if (const Value* modes = root.find("modes")) {
    read_modes(*modes, problem);
  } else {
    problem.frequency = root["frequency"].number();
    problem.loss = root["loss"].number();
    problem.medium.band = {problem.omega().real() / 5, 5 * problem.omega().real()};
    if (problem.medium.speed_frequency == 0) problem.medium.speed_frequency = problem.frequency;
  }
  read_repeat(root, problem);
  if (!problem.modes) read_sources(root, problem);

  Words named{"error_estimate"};
  if (problem.modes || problem.repeated_side)
    named.insert(named.begin(), problem.modes ? "frequencies" : "states");
  std::vector<ResultRequest> results =
      read_results(root, grid, {field_names.begin(), field_names.end()}, named,
                   "this case gives no such result", 0, problem.modes ? problem.modes->count : 0);
  if (!problem.has_pressure() && results.size() > named.size())
    results.back().location.refuse("the case has no `sources`, and so no pressure to measure");
  return {as_any(std::move(problem)), std::move(results)};
}

}  // namespace

// NOLINTNEXTLINE(misc-use-internal-linkage): the registry calls it
ModelType type() { return {"helmholtz", {{"helmholtz-case", "sound at one frequency", keys}}, read_input}; }

}  // namespace heptad::helmholtz
