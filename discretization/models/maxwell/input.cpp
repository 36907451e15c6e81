// `model: maxwell`: Maxwell's equations in two dimensions, which are those of sound. The field along z acts
// as the pressure. With the polarisation TM it is E, the permeability acts as the density, and a conductor is
// a free surface. With TE it is H, the permittivity acts as the density, and a conductor is rigid.
#include "discretization/acoustics/input.hpp"

#include <fmt/format.h>

#include "discretization/acoustics/acquisition.hpp"
#include "discretization/acoustics/model.hpp"

namespace heptad::maxwell {
namespace {

using namespace input;
using acoustics::Problem;
using acoustics::SideKind;

constexpr const char* split_name = "lod";

std::vector<Key> keys() {
  const Type medium = record(
      "maxwell-medium",
      {
          defaulted("permittivity", formula(positive), "1", "Epsilon."),
          defaulted("permeability", formula(positive), "1", "Mu. Light has the speed 1 / sqrt(epsilon mu)."),
      });
  const Type region = region_record(
      "maxwell-region",
      {
          optional("permittivity", formula(positive), "Epsilon in the region; by default that of `medium`."),
          optional("permeability", formula(positive), "Mu in the region; by default that of `medium`."),
          optional("conductor", flag(), "Whether the region is a perfect conductor."),
      },
      Cells::staggered);
  const Type initial = record(
      "maxwell-initial", {
                             optional("electric_z", formula(), "With `tm`, the electric field at the start."),
                             optional("magnetic_z", formula(), "With `te`, the magnetic field at the start."),
                             defaulted("rate", formula(), "0", "That field's derivative in time."),
                         });
  const Type result = result_record(
      "maxwell-result", choice({"electric_z", "magnetic_z"}),
      "The integral of a formula over the grid. It may use the field, `permittivity` and `permeability`.",
      {alternative("energy", choice({"stored"}), "The electromagnetic energy within the grid.")});
  return {
      defaulted("polarization", choice({"tm", "te"}), "tm",
                "Whether the field along z is `electric_z` or `magnetic_z`."),
      acoustics::tolerance_key(),
      required("grid", grid_type(), "The cells, along x and y."),
      defaulted("medium", medium, "{}", "What fills the grid, where no region says otherwise."),
      defaulted("regions", list(region, {0, max_labels}), "[]",
                "Parts of the grid. A later one overwrites those before it."),
      acoustics::sources_key(),
      defaulted("boundaries",
                table(record("maxwell-boundary", acoustics::boundary_keys(words_of(side_names), false))),
                "{}", "The sides that absorb. All others conduct, unless their axis is periodic."),
      defaulted("initial", initial, "{}", "The initial state; by default no field."),
      acoustics::time_key("maxwell-time", split_name),
      acoustics::solver_key(),
      defaulted("results", table(result), "{}", "The numbers to report."),
  };
}

// An array can only be combined with a constant.
Formula speed_of(const Formula& permittivity, const Formula& permeability) {
  const bool is_first =
      permittivity.array() != nullptr || (permeability.array() == nullptr && !permittivity.is_constant());
  const Formula& main = is_first ? permittivity : permeability;
  const Formula& other = is_first ? permeability : permittivity;
  if (main.array() == nullptr)
    return Formula::of(Operation::power, {Formula::of(Operation::multiply, {main, other}), -0.5});
  if (!other.is_constant())
    other.location().refuse(
        "the other property is an array; expected a constant here, and regions where it differs");
  auto speeds = std::make_shared<CellArray>(*main.array());
  const Index cells = speeds->cells;
  for (double& value : std::span(speeds->data).subspan(cells.i + cells.j + cells.k + 3))
    value = 1 / std::sqrt(value * other());
  return {std::move(speeds), main.location()};
}

void read_medium(const Value& root, const DataSource& data, SideKind conductor, Problem& problem) {
  const char* const acts_as_density = problem.names[2];
  const auto properties_of = [&](const Value& entry) {
    const auto property = [&](const char* key) {
      return *acoustics::unchanging(entry.find(key) != nullptr ? entry.find(key) : root["medium"].find(key));
    };
    return std::pair(speed_of(property("permittivity"), property("permeability")), property(acts_as_density));
  };
  std::tie(problem.speed, problem.density) = properties_of(root["medium"]);
  for (const Value& entry : root["regions"].items) {
    acoustics::Region& region =
        problem.regions.emplace_back(acoustics::Region{read_region_shape(entry, problem.grid, data)});
    const bool conducts = entry.find("conductor") != nullptr && entry["conductor"].flag();
    if (conducts == (entry.find("permittivity") != nullptr || entry.find("permeability") != nullptr))
      entry.location.refuse("expected either `conductor: true`, or a permittivity or permeability");
    if (conducts) {
      region.wall = conductor;
      continue;
    }
    const auto [speed, density] = properties_of(entry);
    const double ratio = speed.is_constant() && problem.speed.is_constant() ? speed() / problem.speed() : 1;
    if (ratio < 1e-3 && problem.speed() > 1e6)
      entry.location.refuse(
          fmt::format("light would be {:.3g} times as slow here; the medium is in SI units, so expected "
                      "absolute values, such as 4*8.854e-12",
                      1 / ratio));
    region.speed = speed;
    region.density = density;
  }
  // A density that no region changes is cheaper when none sets it.
  const auto changes = [&](const Value& entry) { return entry.find(acts_as_density) != nullptr; };
  if (std::ranges::none_of(root["regions"].items, changes)) {
    for (acoustics::Region& region : problem.regions) region.density.reset();
  }
}

ModelInput read_input(const Value& root, Grid&& grid, const DataSource& data, const Communicator& comm) {
  if (grid.axes[2].given)
    root["grid"].location.refuse("found the axis z; this model has two dimensions, so expected x and y");
  const bool is_tm = root["polarization"].text == "tm";
  const SideKind conductor = is_tm ? SideKind::free : SideKind::rigid;
  const char* const other_field = is_tm ? "magnetic_z" : "electric_z";
  Problem problem = acoustics::problem_on(root, std::move(grid));
  problem.names = is_tm ? std::array{"electric_z", "permittivity", "permeability"}
                        : std::array{"magnetic_z", "permeability", "permittivity"};
  problem.shows_compliance = true;
  problem.split_name = split_name;
  const std::string no_such_field =
      fmt::format("the polarization {} has the field {}; give `polarization: {}` for {}",
                  root["polarization"].text, problem.names[0], is_tm ? "te" : "tm", other_field);
  if (const Value* other = root["initial"].find(other_field)) other->location.refuse(no_such_field);
  if (const Value* field = root["initial"].find(problem.names[0])) problem.pressure = field->formula;
  problem.rate = root["initial"]["rate"].formula;
  read_medium(root, data, conductor, problem);
  acoustics::read_boundaries(root, conductor, problem);
  acoustics::read_run(root, data, comm, problem);

  for (const Value& result : root["results"].items) {
    for (const char* key : field_keys) {
      if (const Value* field = result.find(key); field != nullptr && field->text == other_field)
        field->location.refuse(no_such_field);
    }
  }
  std::vector<ResultRequest> results =
      read_results(root, problem.grid, {problem.names.begin(), problem.names.end()});
  for (ResultRequest& result : results) result.field = 0;
  problem.rays = acoustics::longest_rays(problem, results, {});
  return {acoustics::as_any(std::move(problem)), std::move(results)};
}

}  // namespace

// NOLINTNEXTLINE(misc-use-internal-linkage): the registry calls it
ModelType type() { return {"maxwell", {{"maxwell-case", "Maxwell's equations", keys}}, read_input}; }

}  // namespace heptad::maxwell
