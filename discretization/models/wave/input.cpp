// `model: wave`: its keys, and their reader.
#include "discretization/acoustics/input.hpp"

#include "discretization/acoustics/acquisition.hpp"
#include "discretization/acoustics/model.hpp"

namespace heptad::wave {
namespace {

using namespace input;
using namespace acoustics;

Type shots_type() {
  return record(
      "shots",
      with_wavelet(
          {
              optional("count", whole_number({1, max_points}), "How many shots lie evenly spaced on a line."),
              required("from", one_or_list(number()), "The point of the first shot.").beside({"count"}),
              required("to", one_or_list(number()), "The point of the last shot.").beside({"count"}),
              optional("file", path(), "Instead of a line: text with the coordinates of a shot in each row."),
          },
          "A formula of t."));
}

Type initial_type() {
  return record("wave-initial", {
                                    defaulted("pressure", formula(), "0", "The pressure at the start."),
                                    defaulted("rate", formula(), "0", "The initial dp/dt."),
                                });
}

Type receivers_type() {
  return record(
      "receivers",
      {
          alternative("count", whole_number({2, 10000}), "How many receivers lie evenly spaced on a line."),
          required("from", one_or_list(number()), "The point of the first receiver.").beside({"count"}),
          required("to", one_or_list(number()), "The point of the last receiver.").beside({"count"}),
          alternative("file", path(), "Text with the coordinates of a receiver in each row."),
          optional("every", number(positive),
                   "The time between samples, from t = 0; by default each step is recorded."),
          defaulted("relative", flag(), "false",
                    "Whether the coordinates are offsets from the shot, and move with it."),
      });
}

Type result_type() {
  return result_record(
      "wave-result", choice({"pressure"}),
      "The integral of a formula over the grid. It may use `pressure`, `speed` and `density`.",
      {alternative("energy", choice({"stored"}), "The acoustic energy within the grid.")});
}

std::vector<Key> output_keys() {
  return {
      defaulted("gathers", list(choice({"hdf5", "segy"}), {1, 2}), "[hdf5]",
                "The formats of the receivers' gathers."),
      defaulted("peak", flag(), "false",
                "Whether frames hold `peak_pressure`, the largest magnitude so far."),
  };
}

std::vector<Key> keys() {
  return {
      tolerance_key(),
      defaulted("precision", choice({"double", "single"}), "double",
                "How the wave is stored by the explicit schemes."),
      required("grid", grid_type(), "The cells, along one, two or three axes."),
      required("medium", medium_type(), "What fills the grid, where no region says otherwise."),
      defaulted("regions", list(region_type("wave-region", Cells::staggered), {0, max_labels}), "[]",
                "Parts of the grid. A later one overwrites what it sets."),
      sources_key(),
      optional("shots", shots_type(),
               "Instead of `sources`: a survey, in which each shot has its own run and gathers."),
      defaulted("boundaries", table(record("wave-boundary", boundary_keys(words_of(side_names), true))), "{}",
                "A boundary within another overrides it. All other sides are rigid."),
      defaulted("initial", initial_type(), "{}", "The initial state; by default at rest."),
      time_key("wave-time", "adi"),
      solver_key(),
      defaulted("results", table(result_type()), "{}", "The numbers to report."),
      defaulted("receivers", list(receivers_type(), {0, 20}), "[]",
                "Sets of receivers, each giving a gather."),
  };
}

Problem read_problem(const Value& root, Grid grid, const DataSource& data, const Communicator& comm) {
  Problem problem = problem_on(root, std::move(grid));
  problem.pressure = root["initial"]["pressure"].formula;
  problem.rate = root["initial"]["rate"].formula;
  read_medium(root, data, problem);
  read_boundaries(root, SideKind::rigid, problem);
  problem.keeps_peak = root["output"]["peak"].flag();
  problem.is_single = root["precision"].text == "single";
  if (root["time"]["scheme"].choice<Scheme>() == Scheme::adi) {
    if (problem.is_single)
      root["precision"].location.refuse("the scheme adi has double precision only; leave out one of the two");
    if (problem.attenuates())
      root["time"]["scheme"].location.refuse("the scheme adi has no attenuation; leave out `scheme`");
  }
  read_run(root, data, comm, problem);
  return problem;
}

ModelInput read_input(const Value& root, Grid&& grid, const DataSource& data, const Communicator& comm) {
  Problem problem = read_problem(root, std::move(grid), data, comm);
  ModelInput input{.problem = nullptr,
                   .results = read_results(root, problem.grid, {problem.names.begin(), problem.names.end()},
                                           {}, "", static_cast<int>(problem.shots.size())),
                   .gathers = read_receivers(root, data, problem),
                   .shots = problem.shots};
  for (const ResultRequest& result : input.results) {
    if (!input.shots.empty() && result.points.empty())
      result.location.refuse("a survey measures only at points; expected probe, profile or crossing");
  }
  if (!input.shots.empty() && input.results.empty() && input.gathers.empty() && !problem.keeps_peak)
    root["shots"].location.refuse("nothing records the shots; give the case `receivers`");
  if (const Value* every = root["output"].find("every"); every != nullptr && !input.shots.empty())
    every->location.refuse(
        "a survey writes no frames of its shots; leave this key out, or run one shot as a source");
  problem.rays = longest_rays(problem, input.results, input.gathers);
  input.problem = as_any(std::move(problem));
  return input;
}

}  // namespace

// NOLINTNEXTLINE(misc-use-internal-linkage): the registry calls it
ModelType type() {
  return {"wave",
          {{.title = "wave-case",
            .subject = "waves",
            .keys = keys,
            .output_keys = output_keys,
            .output_title = "wave-output"}},
          read_input};
}

}  // namespace heptad::wave
