#include "discretization/models/wave/keys.hpp"

#include "discretization/model/model_type.hpp"
#include "discretization/models/wave/problem.hpp"

namespace heptad::wave {
namespace {

using namespace input;

Type quality_type() {
  Type type = record(
      "quality",
      {
          required("value", formula({lowest_quality}), "The quality factor Q."),
          optional(
              "frequency", number(positive),
              "The frequency at which waves have the given speeds; by default the sources' dominant one."),
      });
  type.main_key = "value";
  return type;
}

Type medium_type() {
  return record("medium", {
                              required("speed", formula(positive), "The speed of sound."),
                              defaulted("density", formula(positive), "1", "Mass per volume."),
                              optional("q", quality_type(), "Attenuation. Without it, waves lose no energy."),
                          });
}

Type region_type() {
  return region_record("wave-region",
                       {
                           optional("speed", formula(positive), "The speed of sound in the region."),
                           optional("density", formula(positive), "The density in the region."),
                           optional("q", quality_type(), "The attenuation in the region."),
                           optional("boundary", name(),
                                    "Makes the region an obstacle. It is rigid, unless `boundaries` gives "
                                    "this name `pressure: 0`."),
                       },
                       Cells::staggered);
}

std::vector<Key> with_wavelet(std::vector<Key> keys, std::string_view formula_help) {
  const Type ricker =
      record("ricker", {
                           required("frequency", number(positive), "The peak of its spectrum."),
                           optional("delay", number(), "The time of its peak; by default 1.5 / frequency."),
                       });
  const Type samples = record(
      "table",
      {
          required("file", path(), "Text with a time and one or more values on each line."),
          defaulted("column", whole_number({2, 1000}), "2", "The column of the values, counted from 1."),
          defaulted("delay", number(), "0", "A shift of all times, so that the wavelet starts after t = 0."),
      });
  keys.insert(keys.end(),
              {
                  alternative("ricker", ricker, "A Ricker wavelet, of peak 1."),
                  alternative("formula", formula(), formula_help),
                  alternative("table", samples,
                              "Samples, which are interpolated within their band, and 0 before and after."),
                  defaulted("amplitude", number(), "1", "Multiplies the source."),
              });
  return keys;
}

Type source_type() {
  return record("source", with_wavelet({optional("at", one_or_list(number()),
                                                 "The point. A `formula` without one is a volume source.")},
                                       "A formula of t with `at`, or else of x, y, z and t per volume."));
}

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

Type boundary_type() {
  return record("wave-boundary",
                {
                    optional("side", one_or_list(choice(words_of(side_names))),
                             "Whole sides of the grid; optional if a region names the boundary."),
                    optional("absorbing", flag(),
                             "Adds a layer outside the grid that lets waves leave; false is rigid.")
                        .beside({"side"}),
                    optional("cells", whole_number({4, 1000}),
                             "The thickness of that layer; by default what the tolerance needs.")
                        .beside({"absorbing"}),
                    optional("pressure", number(), "Only 0, which is a free surface."),
                });
}

Type initial_type() {
  return record("wave-initial", {
                                    defaulted("pressure", formula(), "0", "The pressure at the start."),
                                    defaulted("rate", formula(), "0", "The initial dp/dt."),
                                });
}

Type time_type() {
  return record("wave-time",
                {
                    required("end", number(positive), "The time at which the run ends; it starts at 0."),
                    optional("step", number(positive),
                             "The longest time step, or with a named scheme the step itself."),
                    defaulted("scheme", choice(words_of(scheme_names)), "auto",
                              "`auto` takes the cheaper of the explicit schemes, of order 2 and 4 in time. "
                              "`adi` is stable at any step."),
                });
}

Type solver_type() {
  return record("wave-solver", {
                                   defaulted("order", choice({"auto", "2", "4", "6", "8"}), "auto",
                                             "The order in space of the explicit schemes; `auto` is 8."),
                                   defaulted("lines", choice(words_of(line_method_names)), "auto",
                                             "How the scheme `adi` solves its tridiagonal lines."),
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

}  // namespace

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
      defaulted("tolerance", number({1e-8, 10}), "0.01",
                "The error aimed at in a trace, as a share of its peak."),
      defaulted("precision", choice({"double", "single"}), "double",
                "How the wave is stored by the explicit schemes."),
      required("grid", grid_type(), "The cells, along one, two or three axes."),
      required("medium", medium_type(), "What fills the grid, where no region says otherwise."),
      defaulted("regions", list(region_type(), {0, max_labels}), "[]",
                "Parts of the grid. A later one overwrites what it sets."),
      defaulted("sources", list(source_type(), {0, max_sources}), "[]",
                "Their sum is the equation's source."),
      optional("shots", shots_type(),
               "Instead of `sources`: a survey, in which each shot has its own run and gathers."),
      defaulted("boundaries", table(boundary_type()), "{}",
                "A boundary within another overrides it. All other sides are rigid."),
      defaulted("initial", initial_type(), "{}", "The initial state; by default at rest."),
      required("time", time_type(), "How long, and by which scheme."),
      defaulted("solver", solver_type(), "{}", "The options of each scheme."),
      defaulted("results", table(result_type()), "{}", "The numbers to report."),
      defaulted("receivers", list(receivers_type(), {0, 20}), "[]",
                "Sets of receivers, each giving a gather."),
  };
}

}  // namespace heptad::wave
