// `model: denoise`: its keys, and their reader.
#include "discretization/model/model_type.hpp"
#include "discretization/models/denoise/problem.hpp"

namespace heptad::denoise {
namespace {

using namespace input;

std::vector<Key> keys() {
  const Type solver = record(
      "denoise-solver", {defaulted("iterations", whole_number({1, 1e9}), "2000", "How many are taken.")});
  return {
      optional("grid", grid_type(),
               "Equal cells along x and y. Without it, each pixel of the array is a unit square."),
      required("image", formula(), "The noisy image, which is sampled at the centres of the cells."),
      required("weight", number(not_negative), "Multiplies the curvature. A larger one smooths more."),
      defaulted("solver", solver, "{}", "How the augmented Lagrangian method runs."),
      defaulted("results", table(named_result_record("denoise-result", words_of(field_names))), "{}",
                "What to expect of `objective` and `initial_objective`, and measurements of the images."),
  };
}

Grid grid_of_pixels(const Value& root, const DataSource& data) {
  if (root["image"].shape != Shape::map)
    SourceLocation{root.location.place, "grid"}.refuse(
        "the key is missing; it is needed where no array, such as image: {file: photo.tif}, gives the size");
  const Index pixels = data.extents(root["image"]);
  Grid grid;
  for (int a = 0; a < 3; ++a) {
    if (pixels[a] > 1) grid.axes[a] = {uniform_faces({0, 1.0 * pixels[a]}, pixels[a]), false, true};
  }
  return grid;
}

ModelInput read_input(const Value& root, Grid&& grid, const DataSource& /*data*/,
                      const Communicator& /*comm*/) {
  const Value& image = root["image"];
  const SourceLocation& of_grid = (root.find("grid") != nullptr ? root["grid"] : image).location;
  if (grid.dimensions() != 2 || grid.axes[2].given)
    of_grid.refuse("expected an image of two or more cells along both x and y, and no axis z");
  if (!grid.is_uniform())
    of_grid.refuse("found cells of different widths; expected equal ones along each axis");
  if (image.formula.varies_in_time())
    image.location.refuse("the formula uses t, but an image has no time; expected a formula of x and y");
  std::vector<ResultRequest> results = read_results(root, grid, {field_names.begin(), field_names.end()},
                                                    words_of(result_names), "this case gives no such result");
  return {as_any({std::move(grid), image.formula, root["weight"].number(),
                  root["solver"]["iterations"].whole_number()}),
          std::move(results)};
}

}  // namespace

// NOLINTNEXTLINE(misc-use-internal-linkage): the registry calls it
ModelType type() {
  return {.name = "denoise",
          .tables = {{"denoise-case", "denoising", keys}},
          .read = read_input,
          .implied_grid = grid_of_pixels,
          .accepts_mirror_image = true};
}

}  // namespace heptad::denoise
