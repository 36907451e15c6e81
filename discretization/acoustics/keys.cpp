// The keys that the models of waves share.
#include "discretization/acoustics/input.hpp"

namespace heptad::acoustics {

using namespace input;

namespace {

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

}  // namespace

Type medium_type() {
  return record("medium", {
                              required("speed", formula(positive), "The speed of sound."),
                              defaulted("density", formula(positive), "1", "Mass per volume."),
                              optional("q", quality_type(), "Attenuation. Without it, waves lose no energy."),
                          });
}

Type region_type(std::string_view title, Cells cells) {
  return region_record(title,
                       {
                           optional("speed", formula(positive), "The speed of sound in the region."),
                           optional("density", formula(positive), "The density in the region."),
                           optional("q", quality_type(), "The attenuation in the region."),
                           optional("boundary", name(),
                                    "Makes the region an obstacle. It is rigid, unless `boundaries` gives "
                                    "this name `pressure: 0`."),
                       },
                       cells);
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

Key tolerance_key() {
  return defaulted("tolerance", number({1e-8, 10}), "0.01",
                   "The error aimed at in a trace, as a share of its peak.");
}

Key sources_key() {
  const Type source =
      record("source", with_wavelet({optional("at", one_or_list(number()),
                                              "The point. A `formula` without one is a volume source.")},
                                    "A formula of t with `at`, or else of x, y, z and t per volume."));
  return defaulted("sources", list(source, {0, max_sources}), "[]", "Their sum is the equation's source.");
}

std::vector<Key> boundary_keys(const Words& sides, bool may_be_free) {
  std::vector<Key> keys{
      (may_be_free ? optional : required)(
          "side", one_or_list(choice(sides)),
          may_be_free ? "Whole sides of the grid; optional if a region names the boundary."
                      : "Whole sides of the grid."),
      optional("absorbing", flag(), "Adds a layer outside the grid that lets waves leave.").beside({"side"}),
      optional("cells", whole_number({4, 1000}),
               "The thickness of that layer, if heptad is not to choose it.")
          .beside({"absorbing"}),
  };
  if (may_be_free) keys.push_back(optional("pressure", number(), "Only 0, which is a free surface."));
  return keys;
}

Key time_key(std::string_view title, const char* split_name) {
  Words schemes = words_of(scheme_names);
  schemes.back() = split_name;
  const Type time =
      record(title, {
                        required("end", number(positive), "The time at which the run ends; it starts at 0."),
                        optional("step", number(positive),
                                 "The longest time step, or with a named scheme the step itself."),
                        defaulted("scheme", choice(schemes), "auto",
                                  "`auto` takes the cheaper of the explicit schemes, of order 2 and 4 in "
                                  "time. The last scheme is implicit, and stable at any step."),
                    });
  return required("time", time, "How long, and by which scheme.");
}

Key solver_key() {
  const Type solver = record(
      "wave-solver",
      {
          defaulted("order", choice({"auto", "2", "4", "6", "8"}), "auto",
                    "The order in space. `auto` is 8, or 2 for the implicit scheme, which also takes 4."),
          defaulted("lines", choice(words_of(line_method_names)), "auto",
                    "How the implicit scheme solves its lines."),
      });
  return defaulted("solver", solver, "{}", "The options of each scheme.");
}

}  // namespace heptad::acoustics
